//! Closes in on the roots that a march has bracketed, by the secant method, with bisection where that strays.

use super::march::Rays;
use super::sampler::Sampler;
use crate::tracer::tape::{LaneSet, Lanes, halves, to_lanes, to_mask};
use fearless_simd::prelude::*;

/// How far from a root the result may be, as a share of the field's size.
pub const PRECISION: f64 = 2e-11;
/// After so many rounds, every other one bisects, so that even a jump is found.
const PATIENCE: u32 = 6;

/// For each ray, two distances at which the function has different signs.
pub struct Brackets {
    /// The nearer first.
    pub ends: [Lanes; 2],
    pub values: [Lanes; 2],
    /// The field's size, as a distance along the ray.
    pub sizes: Lanes,
}

impl Brackets {
    #[inline(always)]
    pub fn close<S: Simd>(self, simd: S, rays: &Rays, sampler: &mut Sampler, mut open: LaneSet) -> Lanes {
        let Self { ends: [mut low, mut high], values: [first, _], sizes } = self;
        // The last two samples.
        let [mut older, mut newer] = self.ends;
        let [mut older_value, mut newer_value] = self.values;
        let mut roots = Lanes::default();
        for round in 0.. {
            for half in halves(open) {
                let low = low.load(simd, half);
                let high = high.load(simd, half);
                let last = newer.load(simd, half);
                let value = newer_value.load(simd, half);
                let before = older.load(simd, half);
                let secant = last - value * (last - before) / (value - older_value.load(simd, half));
                let is_within = secant.simd_ge(low) & secant.simd_le(high);

                let size = sizes.load(simd, half);
                let tolerance = (size * PRECISION).max(high.abs() * 1e-15);
                // The secant's error is the product of the errors of its two samples, over the radius of the bend. That
                // holds only if the errors fall fast, as they do not at a jump.
                let last_error = (secant - last).abs();
                let error_before = (secant - before).abs();
                let has_converged = is_within
                    & (last_error * error_before).simd_le(tolerance * size)
                    & last_error.simd_le((error_before * 2e-3).max(tolerance));
                let is_tight = !(high - low).simd_gt(tolerance);
                let must_bisect = round >= PATIENCE && round % 2 == 0;
                let middle = (low + high) * 0.5;
                let guess = if must_bisect { has_converged } else { is_within }.select(secant, middle);

                roots.store(half, to_mask(simd, open, half).select(guess, roots.load(simd, half)));
                rays.aim(sampler, half, guess);
                open &= !to_lanes(is_tight | has_converged, half);
            }
            if open == 0 {
                break;
            }
            sampler.sample(simd, open);
            older = std::mem::replace(&mut newer, roots);
            older_value = std::mem::replace(&mut newer_value, sampler.values);
            for half in halves(open) {
                let guess = roots.load(simd, half);
                let is_past = sampler.values.load(simd, half).simd_lt(0.0) ^ first.load(simd, half).simd_lt(0.0);
                low.store(half, is_past.select(low.load(simd, half), guess));
                high.store(half, is_past.select(guess, high.load(simd, half)));
            }
        }
        roots
    }
}
