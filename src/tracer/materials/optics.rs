//! What a smooth boundary does to light.

use crate::tracer::lanes::{Float, Lanes};

/// The unpolarised reflectance of a dielectric, and the cosine of the refracted ray (0 if it cannot leave).
/// `ior_ratio` is the index on the ray's side divided by that on the other.
#[inline(always)]
pub fn fresnel<L: Lanes>(cos_in: Float<L>, ior_ratio: Float<L>) -> (Float<L>, Float<L>) {
    let sin_squared = ior_ratio.square() * (1.0 - cos_in.square());
    let cos_out = (1.0 - sin_squared).safe_sqrt();
    let across = (ior_ratio * cos_in - cos_out) / (ior_ratio * cos_in + cos_out);
    let along = (cos_in - ior_ratio * cos_out) / (cos_in + ior_ratio * cos_out);
    (sin_squared.lt(1.0).select((across.square() + along.square()) * 0.5, 1.0), cos_out)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fresnel_meets_its_closed_forms() {
        let at = |cosine: f32, ior_ratio: f32| {
            let (reflectance, cos_out) = fresnel(cosine.into(), ior_ratio.into());
            (reflectance.get(), cos_out.get())
        };
        assert!((at(1.0, 1.0 / 1.5).0 - 0.04).abs() < 1e-6);
        assert_eq!(at(0.5, 1.5), (1.0, 0.0));
        // At Brewster's angle only one polarisation is reflected.
        let brewster = at(1.5f32.atan().cos(), 1.0 / 1.5).0;
        assert!((brewster - (1.25f32 / 3.25).powi(2) / 2.0).abs() < 1e-6);
    }
}
