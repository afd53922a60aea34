//! From numbers that are uniform in [0, 1) to points and directions.

use super::wide::Floats;
use fearless_simd::prelude::*;
use glam::Vec2;
use std::ops::{Add, Div, Mul, Sub};

/// One number, or eight.
pub trait Number:
    Copy + Add<f32, Output = Self> + Mul<f32, Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
}
impl Number for f32 {}
impl<S: Simd> Number for Floats<S> {}

/// The cosine and the sine of a share of a turn. It is accurate to 1e-6, and has no branch.
#[inline(always)]
pub fn circle<T: Number>(turn: T) -> [T; 2] {
    #[inline(always)]
    fn series<T: Number>(s: T, [a, b, c, d, e]: [f32; 5]) -> T {
        s * (s * (s * (s * (s * e + d) + c) + b) + a) + 1.0
    }
    let x = (turn + -0.5) * std::f32::consts::PI;
    let sine = x * series(x * x, [-1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0, -1.0 / 39_916_800.0]);
    let cosine = series(x * x, [-0.5, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40_320.0, -1.0 / 3_680_000.0]);
    [sine * sine - cosine * cosine, sine * cosine * -2.0]
}

/// Uniform over the unit disc.
#[inline(always)]
pub fn disc(u: Vec2) -> Vec2 {
    Vec2::from(circle(u.y)) * u.x.sqrt()
}

/// The point at a height on the unit sphere, and a share of a turn round it. `level` is its distance from the axis.
#[inline(always)]
pub fn on_sphere<S: Simd>(height: Floats<S>, level: Floats<S>, turn: Floats<S>) -> super::wide::Vectors<S> {
    let [x, y] = circle(turn);
    super::wide::Triple { x: x * level, y: y * level, z: height }
}

/// A direction whose z is along `axis`.
#[inline(always)]
pub fn about(axis: glam::Vec3A, local: glam::Vec3A) -> glam::Vec3A {
    let (across, up) = axis.any_orthonormal_pair();
    across * local.x + up * local.y + axis * local.z
}

/// The weight of a sample that was drawn with density `own`, beside another way to draw it: Veach's power heuristic.
#[inline(always)]
pub fn share<T: Number>(own: T, other: T) -> T
where
    f32: Div<T, Output = T>,
{
    let ratio = other / own;
    1.0 / (ratio * ratio + 1.0)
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
