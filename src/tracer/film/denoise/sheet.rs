//! Planes of numbers over a region of the picture, read and written a batch of neighbouring pixels at a time.

use super::{APRON, CORE};
use crate::tracer::lanes::{Color, Float, Wide, kernel};
use glam::UVec2;
use rayon::prelude::*;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The zeros round a region, which spare its stages any test for the edge. No tap reaches further.
const MARGIN: usize = 24;
/// The length of a row of one plane. As a constant, it lets one check of the bounds serve all the planes.
const STRIDE: usize = (CORE.x + 2 * APRON) as usize + 2 * MARGIN;

/// A rectangle of the picture.
pub struct Region<'a, L> {
    pub lanes: L,
    pub origin: UVec2,
    pub size: UVec2,
    pub stop: &'a AtomicBool,
}

/// The pixels from one on to the right, a lane for each.
#[derive(Clone, Copy)]
pub struct Batch<L> {
    pub lanes: L,
    /// These two count from the corner of the margin.
    column: usize,
    row: usize,
}

/// A step to a neighbour, and how much that counts.
#[derive(Clone, Copy)]
pub struct Tap {
    pub x: i32,
    pub y: i32,
    pub weight: f32,
}

pub const fn tap(x: i32, y: i32, weight: f32) -> Tap {
    Tap { x, y, weight }
}

impl Tap {
    #[inline(always)]
    pub fn opposite(self) -> Self {
        tap(-self.x, -self.y, self.weight)
    }

    /// Each of the taps in its four quarter turns.
    pub fn all_round(taps: &[Self]) -> Vec<Self> {
        let turned = |one: &Self| [*one, tap(-one.y, one.x, one.weight)];
        taps.iter().flat_map(turned).flat_map(|one| [one, one.opposite()]).collect()
    }
}

/// The eight pixels that touch one.
pub const ADJACENT: [Tap; 8] = [
    tap(-1, -1, 1.0),
    tap(0, -1, 1.0),
    tap(1, -1, 1.0),
    tap(-1, 0, 1.0),
    tap(1, 0, 1.0),
    tap(-1, 1, 1.0),
    tap(0, 1, 1.0),
    tap(1, 1, 1.0),
];
/// A step to the right, and one down.
pub const AXES: [Tap; 2] = [tap(1, 0, 1.0), tap(0, 1, 1.0)];

impl<L: Wide> Batch<L> {
    #[inline(always)]
    pub fn step(self, Tap { x, y, .. }: Tap) -> Self {
        Self {
            column: self.column.wrapping_add_signed(x as isize),
            row: self.row.wrapping_add_signed(y as isize),
            ..self
        }
    }

    /// Where its first pixel is in the region.
    #[inline(always)]
    pub fn place(self) -> UVec2 {
        UVec2::new((self.column - MARGIN) as u32, (self.row - MARGIN) as u32)
    }
}

/// `N` floats for each pixel, as their bits. A row of each plane comes before the next row of any.
pub struct Sheet<const N: usize>(Vec<u32>);

impl<const N: usize> Sheet<N> {
    #[inline(always)]
    pub fn get<L: Wide>(&self, at: Batch<L>) -> [Float<L>; N] {
        let window = &self.0[at.row * N * STRIDE + at.column..][..(N - 1) * STRIDE + L::WIDTH];
        let mut values = [at.lanes.float(0.0); N];
        for (plane, value) in values.iter_mut().enumerate() {
            *value = at.lanes.load_words(&window[plane * STRIDE..]).as_float();
        }
        values
    }

    pub fn pixel(&self, place: UVec2) -> [f32; N] {
        let first = (place.y as usize + MARGIN) * N * STRIDE + place.x as usize + MARGIN;
        std::array::from_fn(|plane| f32::from_bits(self.0[first + plane * STRIDE]))
    }
}

impl Sheet<4> {
    /// A colour, and what goes with it.
    #[inline(always)]
    pub fn color<L: Wide>(&self, at: Batch<L>) -> (Color<L>, Float<L>) {
        let [r, g, b, more] = self.get(at);
        (Color::new(r, g, b), more)
    }
}

#[inline(always)]
pub fn planes<L: Wide>(color: Color<L>, more: Float<L>) -> [Float<L>; 4] {
    [color.x, color.y, color.z, more]
}

#[inline(always)]
pub fn brightness<L: Wide>(color: Color<L>) -> Float<L> {
    color.element_sum() * (1.0 / 3.0)
}

impl<L: Wide> Region<'_, L> {
    pub fn blank<const N: usize>(&self) -> Sheet<N> {
        Sheet(vec![0; (self.size.y as usize + 2 * MARGIN) * N * STRIDE])
    }

    /// Works out every pixel on all threads, unless it is stopped. `values` must be inlined.
    pub fn fill<const N: usize>(
        &self,
        sheet: &mut Sheet<N>,
        values: impl Fn(Batch<L>) -> [Float<L>; N] + Sync,
    ) -> Option<()> {
        let (lanes, end) = (self.lanes, MARGIN + self.size.x as usize);
        let rows = sheet.0.par_chunks_mut(N * STRIDE).enumerate().skip(MARGIN).take(self.size.y as usize);
        rows.with_min_len(4).try_for_each(|(row, words)| {
            kernel!(lanes, {
                for column in (MARGIN..end).step_by(L::WIDTH) {
                    let is_inside = lanes.first(end - column);
                    let values = values(Batch { lanes, column, row });
                    for (plane, value) in values.iter().enumerate() {
                        L::store_words(is_inside.select(*value, 0.0).to_bits(), &mut words[plane * STRIDE + column..]);
                    }
                }
            });
            (!self.stop.load(Relaxed)).then_some(())
        })
    }

    /// As [`Self::fill`], into a new sheet.
    pub fn map<const N: usize>(&self, values: impl Fn(Batch<L>) -> [Float<L>; N] + Sync) -> Option<Sheet<N>> {
        let mut sheet = self.blank();
        self.fill(&mut sheet, values).map(|()| sheet)
    }
}
