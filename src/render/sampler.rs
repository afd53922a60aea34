//! Well-spread numbers that depend on the pixel, the sample and the seed alone.
//!
//! A table holds sets of Owen-scrambled Sobol points, each shuffled in its own way. Every draw takes the next set, and
//! flips the point's bits by a mask of the pixel's own. That keeps the spread, and makes each point exactly uniform.

use crate::math::wide::{Either, Floats, Mask, Words, fours};
use fearless_simd::prelude::*;
use std::sync::LazyLock;

const SETS: u32 = 32;
/// Past this many samples, the points come again under other masks.
pub const POINTS: u32 = 1024;
const SIZE: usize = (SETS * POINTS) as usize;
/// It is odd, so the low bits of a state go through every set.
const STEP: u32 = 0x9e37_79b9;

/// By point, then set. The coordinates are from 1 to 2, so that their bits are their digits.
static TABLE: LazyLock<Box<[[f32; 4]; SIZE]>> = LazyLock::new(|| {
    let digits = |value: f32| f32::from_bits((value * (1 << 23) as f32) as u32 | 1f32.to_bits());
    let points = (0..SETS * POINTS).map(|at| sobol_burley::sample_4d(at / SETS, 0, at % SETS).map(digits));
    points.collect::<Box<[_]>>().try_into().expect("there is a point for each place")
});

#[derive(Clone, Copy)]
pub struct Sampler<S: Simd> {
    /// Below [`POINTS`].
    pub point: Words<S>,
    pub state: Words<S>,
}

/// Wellons's `lowbias32`.
#[inline(always)]
fn stir<S: Simd>(x: Words<S>) -> Words<S> {
    let x = (x ^ (x >> 16u32)) * 0x7feb_352d;
    let x = (x ^ (x >> 15u32)) * 0x846c_a68b;
    x ^ (x >> 16u32)
}

impl<S: Simd> Sampler<S> {
    #[inline(always)]
    pub fn new(x: Words<S>, y: Words<S>, index: Words<S>, seed: u32) -> Self {
        let round = (index >> POINTS.ilog2()) * STEP + crate::math::random::stir(u64::from(seed) + 1) as u32;
        Self { point: index & (POINTS - 1), state: stir(stir(round + y * 0x85eb_ca6b) + x) }
    }

    /// For a second path from the same place, whose numbers have nothing to do with the first's.
    #[inline(always)]
    pub fn branch(self) -> Self {
        Self { state: stir(self.state ^ STEP), ..self }
    }

    /// Four numbers in [0, 1). Only the lanes that are `wanted` move on, so that no lane depends on the others.
    #[inline(always)]
    pub fn draw(&mut self, wanted: Mask<S>) -> [Floats<S>; 4] {
        self.state += Words::splat(wanted.token(), STEP).or(0, wanted);
        let (table, places) = (&**TABLE, self.point * SETS + (self.state & (SETS - 1)));
        let mut point = fours(wanted.token(), |lane| table[places[lane] as usize % SIZE]);
        for (coordinate, salt) in point.iter_mut().zip([0, 0x68bc_21eb, 0x02e5_be93, 0x967a_889b]) {
            *coordinate = Floats::from_bits(coordinate.to_bits() ^ (stir(self.state ^ salt) >> 9u32)) - 1.0;
        }
        point
    }
}
