//! What a smooth boundary does to light.

/// The unpolarised reflectance of a dielectric, and the cosine of the bent ray (0 if it cannot leave).
/// `ratio` is the index on the ray's side divided by that on the other.
#[inline]
pub fn fresnel(cos_in: f32, ratio: f32) -> (f32, f32) {
    let sin_squared = ratio * ratio * (1.0 - cos_in * cos_in);
    if sin_squared >= 1.0 {
        return (1.0, 0.0);
    }
    let cos_out = (1.0 - sin_squared).sqrt();
    let across = (ratio * cos_in - cos_out) / (ratio * cos_in + cos_out);
    let along = (cos_in - ratio * cos_out) / (cos_in + ratio * cos_out);
    ((across * across + along * along) / 2.0, cos_out)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fresnel_meets_its_closed_forms() {
        assert!((fresnel(1.0, 1.0 / 1.5).0 - 0.04).abs() < 1e-6);
        assert_eq!(fresnel(0.5, 1.5), (1.0, 0.0));
        // At Brewster's angle only one polarisation is reflected.
        let brewster = fresnel(1.5f32.atan().cos(), 1.0 / 1.5).0;
        assert!((brewster - (1.25f32 / 3.25).powi(2) / 2.0).abs() < 1e-6);
    }
}
