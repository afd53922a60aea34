//! Well-spread numbers that depend on the pixel, the sample and the seed alone.
//!
//! A table holds sets of Owen-scrambled Sobol points, each shuffled in its own way. Every draw takes the next set, and
//! flips the point's bits by a mask of the pixel's own. That keeps the spread, and makes each point exactly uniform.

use crate::tracer::lanes::{Float, Lanes, Mask, One, Table, Word, record};
use crate::tracer::math::random;
use crate::tracer::sampling::stir;
use std::sync::LazyLock;

const SETS: u32 = 32;
/// Past this many samples, the points come again under other masks.
const POINTS: u32 = 1024;
/// It is odd, so the low bits of a state go through every set.
const STEP: u32 = 0x9e37_79b9;

/// By point, then set. The coordinates are floats from 1 to 2, so that their low bits are their digits.
static TABLE: LazyLock<Table<[Word<One>; 4]>> = LazyLock::new(|| {
    let digits = |value: f32| ((value * (1 << 23) as f32) as u32 | 1f32.to_bits()).into();
    (0..SETS * POINTS).map(|at| sobol_burley::sample_4d(at / SETS, 0, at % SETS).map(digits)).collect()
});

record! {
    pub struct Sampler {
        /// The number of the sample in its pixel, below [`POINTS`].
        pub point: Word<L>,
        state: Word<L>,
    }
}

impl<L: Lanes> Sampler<L> {
    /// For one sample of the pixel at `x` and `y`.
    #[inline(always)]
    pub fn new(x: Word<L>, y: Word<L>, index: Word<L>, seed: u32) -> Self {
        let round = (index >> POINTS.ilog2()) * STEP + x.lanes().given(random::stir(u64::from(seed) + 1) as u32);
        Self { point: index & (POINTS - 1), state: stir(stir(round + y * 0x85eb_ca6b) + x) }
    }

    /// For a second path from the same place, whose numbers have nothing to do with the first's.
    #[inline(always)]
    pub fn fork(self) -> Self {
        Self { state: stir(self.state ^ STEP), ..self }
    }

    /// Four numbers in [0, 1). Only the lanes that are `wanted` move on, so that no lane depends on the others.
    #[inline(always)]
    pub fn draw(&mut self, wanted: Mask<L>) -> [Float<L>; 4] {
        self.state = wanted.select(self.state + STEP, self.state);
        let [a, b, c, d]: [Word<L>; 4] =
            wanted.lanes().gather(&TABLE, self.point * SETS + (self.state & (SETS - 1)), wanted);
        [self.flipped(a, 0), self.flipped(b, 0x68bc_21eb), self.flipped(c, 0x02e5_be93), self.flipped(d, 0x967a_889b)]
    }

    #[inline(always)]
    fn flipped(&self, coordinate: Word<L>, salt: u32) -> Float<L> {
        (coordinate ^ (stir(self.state ^ salt) >> 9)).as_float() - 1.0
    }
}
