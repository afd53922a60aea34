//! From numbers that are uniform in [0, 1) to points and directions.

use glam::Vec2;

/// The cosine and the sine of a share of a turn. It is accurate to 1e-6, and has no branch.
#[inline(always)]
pub fn circle(turn: f32) -> Vec2 {
    let x = (turn - 0.5) * std::f32::consts::PI;
    let s = x * x;
    let sine = x
        * (1.0
            + s * (-1.0 / 6.0
                + s * (1.0 / 120.0 + s * (-1.0 / 5040.0 + s * (1.0 / 362_880.0 - s * (1.0 / 39_916_800.0))))));
    let cosine =
        1.0 + s * (-0.5 + s * (1.0 / 24.0 + s * (-1.0 / 720.0 + s * (1.0 / 40_320.0 - s * (1.0 / 3_680_000.0)))));
    Vec2::new(sine * sine - cosine * cosine, -2.0 * sine * cosine)
}

/// Uniform over the unit disc.
#[inline(always)]
pub fn disc(u: Vec2) -> Vec2 {
    circle(u.y) * u.x.sqrt()
}

/// A direction whose z is along `axis`.
#[inline(always)]
pub fn about(axis: glam::Vec3A, local: glam::Vec3A) -> glam::Vec3A {
    let (across, up) = axis.any_orthonormal_pair();
    across * local.x + up * local.y + axis * local.z
}

/// The weight of a sample that was drawn with density `own`, beside another way to draw it: Veach's power heuristic.
#[inline(always)]
pub fn share(own: f32, other: f32) -> f32 {
    let ratio = other / own;
    1.0 / (1.0 + ratio * ratio)
}

/// The index that `u` picks among weights that are given as running sums, and a fresh number from what is left of `u`.
#[inline]
pub fn pick(sums: &[f64], u: f64) -> (usize, f64) {
    let target = u * sums[sums.len() - 1];
    let index = sums.partition_point(|sum| *sum <= target).min(sums.len() - 1);
    let before = index.checked_sub(1).map_or(0.0, |before| sums[before]);
    (index, ((target - before) / (sums[index] - before)).clamp(0.0, 1.0))
}

pub fn running_sums(weights: impl IntoIterator<Item = f64>) -> Vec<f64> {
    weights
        .into_iter()
        .scan(0.0, |sum, weight| {
            *sum += weight;
            Some(*sum)
        })
        .collect()
}
