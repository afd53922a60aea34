//! Well-spread numbers that depend on the pixel, the sample and the seed alone.
//!
//! A table holds sets of Owen-scrambled Sobol points, each shuffled in its own way. Every draw takes the next set, and
//! flips the point's bits by a mask of the pixel's own. That keeps the spread, and makes each point exactly uniform.

use crate::math::random::stir;
use glam::{UVec4, Vec4};
use std::sync::LazyLock;

const SETS: usize = 32;
/// Past this many samples, the points come again under other masks.
const POINTS: u32 = 1024;

static TABLE: LazyLock<Vec<[UVec4; SETS]>> = LazyLock::new(|| {
    let point = |index: u32, set: usize| Vec4::from(sobol_burley::sample_4d(index, 0, set as u32));
    (0..POINTS).map(|index| std::array::from_fn(|set| (point(index, set) * (1 << 23) as f32).as_uvec4())).collect()
});

#[derive(Clone, Copy)]
pub struct Sampler {
    points: &'static [UVec4; SETS],
    state: u64,
}

impl Sampler {
    #[inline]
    pub fn new(x: u32, y: u32, index: u32, seed: u32) -> Self {
        let round = u64::from(seed) << 32 | u64::from(index / POINTS);
        let state = (u64::from(x) << 32 | u64::from(y)).wrapping_add(round.wrapping_mul(0xd134_2543_de82_ef95));
        Self { points: &TABLE[(index % POINTS) as usize], state: stir(state) }
    }

    /// Four numbers in [0, 1).
    #[inline(always)]
    pub fn draw(&mut self) -> Vec4 {
        // The step is odd, so the low bits go through every set.
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let low = stir(self.state);
        let high = low.rotate_left(19).wrapping_mul(0xd134_2543_de82_ef95);
        let mask = UVec4::new(low as u32, (low >> 32) as u32, high as u32, (high >> 32) as u32) >> 9u32;
        let bits = (self.points[self.state as usize % SETS] ^ mask) | 1f32.to_bits();
        Vec4::from_array(bits.to_array().map(f32::from_bits)) - 1.0
    }
}
