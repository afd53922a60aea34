//! What a smooth boundary does to light.

use crate::math::wide::{Either, Floats};
use fearless_simd::prelude::*;

/// The unpolarised reflectance of a dielectric, and the cosine of the bent ray (0 if it cannot leave).
/// `ratio` is the index on the ray's side divided by that on the other.
#[inline(always)]
pub fn fresnel<S: Simd>(cos_in: Floats<S>, ratio: Floats<S>) -> (Floats<S>, Floats<S>) {
    let sin_squared = ratio * ratio * (1.0 - cos_in * cos_in);
    let cos_out = (1.0 - sin_squared).max(0.0).sqrt();
    let across = (ratio * cos_in - cos_out) / (ratio * cos_in + cos_out);
    let along = (cos_in - ratio * cos_out) / (cos_in + ratio * cos_out);
    (((across * across + along * along) * 0.5).or(1.0, sin_squared.simd_lt(1.0)), cos_out)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fresnel_meets_its_closed_forms() {
        let at = |cosine: f32, ratio: f32| {
            fearless_simd::dispatch!(crate::math::simd::level(), simd => {
                let (reflectance, cos_out) = fresnel(Floats::splat(simd, cosine), Floats::splat(simd, ratio));
                (reflectance[0], cos_out[0])
            })
        };
        assert!((at(1.0, 1.0 / 1.5).0 - 0.04).abs() < 1e-6);
        assert_eq!(at(0.5, 1.5), (1.0, 0.0));
        // At Brewster's angle only one polarisation is reflected.
        let brewster = at(1.5f32.atan().cos(), 1.0 / 1.5).0;
        assert!((brewster - (1.25f32 / 3.25).powi(2) / 2.0).abs() < 1e-6);
    }
}
