//! How much of even light gets away from rough facets after meeting one of them. The rest meets another.
//!
//! There is no closed form, so it is tabulated. A slice has a row for each roughness and a column for each root of the
//! view's cosine, both from 0 to 1. The slices run evenly over [`place_of`] an index ratio. `tests/suite/albedos.rs`
//! checks and writes the file.

use crate::tracer::lanes::{Float, Lanes, One, Table, Word, kernel};
use std::ops::Range;
use std::sync::LazyLock;

const SIDE: u32 = 16;
/// The steps from a ratio of 0 to one of 1, and from there to an endless one.
const STEPS: u32 = 16;
const GLASS_SLICES: u32 = 2 * STEPS + 1;
const COAT_SLICES: u32 = STEPS + 1;

/// Sixteen bits for each, the low byte first: the slices of glass, and then those of a coat.
static ALBEDOS: &[u8; (2 * SIDE * SIDE * (GLASS_SLICES + COAT_SLICES)) as usize] = include_bytes!("albedo.bin");

/// A row holds the four corners of a cell, so that one gather serves a slice.
type Cells = Table<[Float<One>; 4]>;

/// At a ratio of 0, glass mirrors everything.
static MIRRORS: LazyLock<Cells> = LazyLock::new(|| cells(0..1));
static GLASS: LazyLock<Cells> = LazyLock::new(|| cells(0..GLASS_SLICES));
static COAT: LazyLock<Cells> = LazyLock::new(|| cells(GLASS_SLICES..GLASS_SLICES + COAT_SLICES));

/// Of facets that mirror all light.
#[inline(always)]
pub fn of_mirrors<L: Lanes>(cosine: Float<L>, roughness: Float<L>) -> Float<L> {
    kernel!(cosine.lanes(), in_slice(&MIRRORS, cosine.lanes().word(0), cosine, roughness))
}

/// Mirrored and refracted light together. `ior_ratio` is the index on the viewer's side, divided by that on the other.
#[inline(always)]
pub fn of_glass<L: Lanes>(cosine: Float<L>, roughness: Float<L>, ior_ratio: Float<L>) -> Float<L> {
    between_slices(&GLASS, cosine, roughness, ior_ratio)
}

/// The mirrored light alone, for a ratio of up to 1.
#[inline(always)]
pub fn of_coat<L: Lanes>(cosine: Float<L>, roughness: Float<L>, ior_ratio: Float<L>) -> Float<L> {
    between_slices(&COAT, cosine, roughness, ior_ratio)
}

fn cells(slices: Range<u32>) -> Cells {
    let (entries, _) = ALBEDOS.as_chunks();
    // The cells of the last row and column are never read.
    let albedo = |at: u32| entries.get(at as usize).map_or(0, |bytes| u16::from_le_bytes(*bytes));
    let corners = |at: u32| [0, 1, SIDE, SIDE + 1].map(|step| (f32::from(albedo(at + step)) / 65_535.0).into());
    (slices.start * SIDE * SIDE..slices.end * SIDE * SIDE).map(corners).collect()
}

/// From -1 to 1. The root spreads out the ratios near 1, where the albedos change the fastest.
#[inline(always)]
fn place_of<L: Lanes>(ior_ratio: Float<L>) -> Float<L> {
    let contrast = (ior_ratio - 1.0) / (ior_ratio + 1.0);
    contrast.abs().sqrt().copysign(contrast)
}

#[inline(always)]
fn between_slices<L: Lanes>(cells: &Cells, cosine: Float<L>, roughness: Float<L>, ior_ratio: Float<L>) -> Float<L> {
    kernel!(cosine.lanes(), {
        let slices = cells.len() as u32 / (SIDE * SIDE);
        let (slice, onward) = interval((place_of(ior_ratio) + 1.0) * STEPS as f32, slices);
        blend(in_slice(cells, slice, cosine, roughness), in_slice(cells, slice + 1, cosine, roughness), onward)
    })
}

#[inline(always)]
fn in_slice<L: Lanes>(cells: &Cells, slice: Word<L>, cosine: Float<L>, roughness: Float<L>) -> Float<L> {
    let (column, across) = interval(cosine.sqrt() * (SIDE - 1) as f32, SIDE);
    let (row, down) = interval(roughness * (SIDE - 1) as f32, SIDE);
    let index = (slice * SIDE + row) * SIDE + column;
    // Lanes that are idle may hold anything.
    let [a, b, c, d]: [Float<L>; 4] = cosine.lanes().gather(cells, index, index.lt(cells.len() as u32));
    blend(blend(a, b, across), blend(c, d, across), down)
}

/// Among the whole numbers below `count`, the first of the two that a value lies between, and how far past that it is.
#[inline(always)]
fn interval<L: Lanes>(value: Float<L>, count: u32) -> (Word<L>, Float<L>) {
    let first = (value - 0.5).clamp(0.0, (count - 2) as f32).nearest_word();
    (first, value - first.to_float())
}

#[inline(always)]
fn blend<L: Lanes>(from: Float<L>, to: Float<L>, share: Float<L>) -> Float<L> {
    from + (to - from) * share
}
