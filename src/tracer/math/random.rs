//! Chance that is the same on every run.

/// The shift and the factor of each round of [`stir`].
pub const STIRRERS: [(u32, u64); 3] = [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb), (31, 1)];

/// Stirs the bits of `x`, so that neighbouring inputs give unrelated outputs (the finaliser of SplitMix64).
#[inline]
pub fn stir(x: u64) -> u64 {
    STIRRERS.iter().fold(x, |x, (shift, factor)| (x ^ (x >> shift)).wrapping_mul(*factor))
}

/// The top bits of `bits` as a number in [0, 1).
#[inline]
pub fn unit(bits: u64) -> f64 {
    (bits >> 11) as f64 / (1u64 << 53) as f64
}

/// A fixed sequence of numbers in [0, 1). Scenes depend on it, so it must never change.
#[derive(Clone, Default)]
pub struct Sequence(pub u64);

impl Sequence {
    #[inline]
    pub fn draw(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        unit(stir(self.0))
    }

    /// A point in the cube from -1 to 1.
    pub fn point(&mut self) -> glam::DVec3 {
        glam::DVec3::new(self.draw(), self.draw(), self.draw()) * 2.0 - 1.0
    }
}
