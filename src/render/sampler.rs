//! Well-spread numbers that depend on the pixel, the sample and the seed alone.

use crate::math::random::stir;
use glam::Vec4;

#[derive(Default)]
pub struct Sampler {
    seed: u64,
    index: u32,
}

impl Sampler {
    #[inline]
    pub fn new(x: u32, y: u32, index: u32, seed: u32) -> Self {
        // The library's sequence ends at 65,536 points; past that, a fresh one begins.
        let round = u64::from(seed) << 32 | u64::from(index >> 16);
        Self { seed: stir(u64::from(x) << 32 | u64::from(y)) ^ stir(!round), index: index & 0xffff }
    }

    /// The next four dimensions of an Owen-scrambled Sobol point.
    #[inline]
    pub fn draw(&mut self) -> Vec4 {
        self.seed = self.seed.wrapping_mul(0xd134_2543_de82_ef95).wrapping_add(1);
        sobol_burley::sample_4d(self.index, 0, (self.seed >> 32) as u32).into()
    }
}
