//! From numbers that are uniform in [0, 1) to points and directions.

use glam::Vec2;

/// The cosine and the sine of a share of a turn. It is accurate to 1e-7, and has no branch.
#[inline(always)]
pub fn circle(turn: f32) -> Vec2 {
    let x = (turn - 0.5) * std::f32::consts::PI;
    let s = x * x;
    let sine = x * (1.0 + s * (-0.166_666_57 + s * (0.008_333_017 + s * (-0.000_198_066_15 + s * 2.600_054_8e-6))));
    let cosine = 1.0 + s * (-0.499_999_32 + s * (0.041_663_99 + s * (-0.001_385_592_7 + s * 2.319_438_7e-5)));
    Vec2::new(sine * sine - cosine * cosine, -2.0 * sine * cosine)
}

/// Uniform over the unit disc.
#[inline(always)]
pub fn disc(u: Vec2) -> Vec2 {
    circle(u.y) * u.x.sqrt()
}
