//! How much of even light gets away from rough facets after meeting one of them. The rest meets another.
//!
//! There is no closed form, so it is tabulated. A slice has a row for each roughness and a column for each root of the
//! view's cosine, both from 0 to 1. The slices run evenly over [`place_of`] an index ratio. `tests/suite/albedos.rs`
//! checks and writes the file.

use crate::tracer::lanes::{Float, Lanes, One, Table, Word, inlined, kernel};
use std::ops::Range;
use std::sync::LazyLock;

const SIDE: u32 = 16;
/// The steps from a ratio of 0 to one of 1, and from there to an endless one.
const STEPS: u32 = 16;
const GLASS_SLICES: u32 = 2 * STEPS + 1;
const COAT_SLICES: u32 = STEPS + 1;
/// The slices of brushed mirrors go by the ratio of the two roughnesses, and then by the cosine between the grain and the
/// view. Both run evenly from 0 to 1.
const RATIOS: u32 = 6;
const HEADINGS: u32 = 6;
const FIRST_BRUSHED: u32 = GLASS_SLICES + COAT_SLICES;
const SLICES: u32 = FIRST_BRUSHED + RATIOS * HEADINGS;

/// Sixteen bits for each, the low byte first: the slices of glass, those of a coat, and those of brushed mirrors.
static ALBEDOS: &[u8; (2 * SIDE * SIDE * SLICES) as usize] = include_bytes!("albedo.bin");

/// A row holds the four corners of a cell, so that one gather serves a slice.
type Cells = Table<[Float<One>; 4]>;

/// At a ratio of 0, glass mirrors everything.
static MIRRORS: LazyLock<Cells> = LazyLock::new(|| cells(0..1));
static GLASS: LazyLock<Cells> = LazyLock::new(|| cells(0..GLASS_SLICES));
static COAT: LazyLock<Cells> = LazyLock::new(|| cells(GLASS_SLICES..FIRST_BRUSHED));
static BRUSHED: LazyLock<Cells> = LazyLock::new(|| cells(FIRST_BRUSHED..SLICES));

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

/// Of mirrors whose roughness along a grain is greater than that across it. `heading` is the square of the cosine between
/// the grain and the view, as seen from above.
#[inline(always)]
pub fn of_brushed<L: Lanes>(cosine: Float<L>, [along, across]: [Float<L>; 2], heading: Float<L>) -> Float<L> {
    kernel!(cosine.lanes(), {
        let (turn, turned) = interval(heading.sqrt() * (HEADINGS - 1) as f32, HEADINGS);
        let (ratio, onward) = interval(across / along * (RATIOS - 1) as f32, RATIOS);
        let of_ratio = inlined!(|ratio: Word<L>| {
            let slice = ratio * HEADINGS + turn;
            blend(in_slice(&BRUSHED, slice, cosine, along), in_slice(&BRUSHED, slice + 1, cosine, along), turned)
        });
        blend(of_ratio(ratio), of_ratio(ratio + 1), onward)
    })
}

/// One slice that is worked out as the program runs.
pub struct Slice(Cells);

impl Slice {
    /// `albedo` takes the view's cosine and the roughness.
    pub fn of(albedo: impl Fn(f32, f32) -> f32) -> Self {
        let share = |step: u32| step as f32 / (SIDE - 1) as f32;
        let entries: Vec<f32> = (0..SIDE * SIDE).map(|at| albedo(share(at % SIDE).powi(2), share(at / SIDE))).collect();
        Self(cells_of(0..1, |at| entries.get(at).copied()))
    }

    #[inline(always)]
    pub fn at<L: Lanes>(&self, cosine: Float<L>, roughness: Float<L>) -> Float<L> {
        kernel!(cosine.lanes(), in_slice(&self.0, cosine.lanes().word(0), cosine, roughness))
    }
}

fn cells(slices: Range<u32>) -> Cells {
    let (entries, _) = ALBEDOS.as_chunks();
    cells_of(slices, |at| entries.get(at).map(|bytes| f32::from(u16::from_le_bytes(*bytes)) / 65_535.0))
}

fn cells_of(slices: Range<u32>, entry: impl Fn(usize) -> Option<f32>) -> Cells {
    // The cells of the last row and column are never read.
    let corners = |at: u32| [0, 1, SIDE, SIDE + 1].map(|step| entry((at + step) as usize).unwrap_or(0.0).into());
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
