//! Smooth noise and cells. Scenes depend on their values, so these must never change.

use super::series::WHOLE;
use super::{Number, Op};
use fearless_simd::{f32x8, f64x8, i32x8, prelude::*, u32x8};
use glam::DVec3;

const PRIMES: [u32; 3] = [0x8da6_b343, 0xd816_3841, 0xcb1a_b31f];
const SALT: u32 = 0x68e3_1da4;
const STIRS: [u32; 2] = [0x7feb_352d, 0x846c_a68b];
const GAIN: f64 = 1.5;
/// Bounds the slope along an axis: 1 from the corners' own, and the steepest fade times the most that corners differ.
pub const STEEPEST: f64 = GAIN * (1.0 + 1.875 * 3.0);

/// Three numbers in (0, 1) for a point of the lattice.
#[inline(always)]
fn chance(x: f64, y: f64, z: f64) -> [f64; 3] {
    let whole = |v: f64| (v + WHOLE).to_bits() as u32;
    let h =
        whole(x).wrapping_mul(PRIMES[0]) ^ whole(y).wrapping_mul(PRIMES[1]) ^ whole(z).wrapping_mul(PRIMES[2]) ^ SALT;
    let h = (h ^ h >> 16).wrapping_mul(STIRS[0]);
    let h = (h ^ h >> 15).wrapping_mul(STIRS[1]);
    let h = h ^ h >> 16;
    let part = |bits: u32| (f64::from((bits & 1023) as i32) + 0.5) / 1024.0;
    [part(h), part(h >> 10), part(h >> 20)]
}

/// Gradient noise at an offset from a cell's lowest corner.
#[inline(always)]
pub fn in_cell<T: Number>(corner: [f64; 3], [x, y, z]: [T; 3]) -> T {
    macro_rules! ramp {
        ($i:literal, $j:literal, $k:literal) => {{
            let [a, b, c] = chance(corner[0] + $i, corner[1] + $j, corner[2] + $k);
            rise(x, $i, a).binary(Op::Add, rise(y, $j, b)).binary(Op::Add, rise(z, $k, c))
        }};
    }
    let (u, v, w) = (x.unary(Op::Fade), y.unary(Op::Fade), z.unary(Op::Fade));
    let near = T::apply(
        Op::Blend,
        v,
        T::apply(Op::Blend, u, ramp!(1.0, 1.0, 0.0), ramp!(0.0, 1.0, 0.0)),
        T::apply(Op::Blend, u, ramp!(1.0, 0.0, 0.0), ramp!(0.0, 0.0, 0.0)),
    );
    let far = T::apply(
        Op::Blend,
        v,
        T::apply(Op::Blend, u, ramp!(1.0, 1.0, 1.0), ramp!(0.0, 1.0, 1.0)),
        T::apply(Op::Blend, u, ramp!(1.0, 0.0, 1.0), ramp!(0.0, 0.0, 1.0)),
    );
    T::apply(Op::Blend, w, far, near).binary(Op::Min, T::real(1.0)).binary(Op::Max, T::real(-1.0))
}

#[inline(always)]
fn rise<T: Number>(offset: T, from: f64, chance: f64) -> T {
    offset.binary(Op::Sub, T::real(from)).binary(Op::Mul, T::real((chance - 0.5) * (2.0 * GAIN)))
}

#[inline(always)]
pub fn noise([x, y, z]: [f64; 3]) -> f64 {
    let corner = [x.floor(), y.floor(), z.floor()];
    in_cell(corner, [x - corner[0], y - corner[1], z - corner[2]])
}

/// [`noise`] at eight points.
#[inline(always)]
pub fn together<S: Simd>(x: f64x8<S>, y: f64x8<S>, z: f64x8<S>) -> f64x8<S> {
    let (x, y, z) = (Axis::new(x, 0), Axis::new(y, 1), Axis::new(z, 2));
    macro_rules! ramp {
        ($i:literal, $j:literal, $k:literal) => {{
            let h = x.hashes[$i] ^ y.hashes[$j] ^ z.hashes[$k] ^ SALT;
            let h = (h ^ h >> 16u32) * STIRS[0];
            let h = (h ^ h >> 15u32) * STIRS[1];
            let h = h ^ h >> 16u32;
            centered(h).mul_add(
                x.offsets[$i],
                centered(h >> 10u32).mul_add(y.offsets[$j], centered(h >> 20u32) * z.offsets[$k]),
            )
        }};
    }
    let near = y.blend(x.blend(ramp!(0, 0, 0), ramp!(1, 0, 0)), x.blend(ramp!(0, 1, 0), ramp!(1, 1, 0)));
    let far = y.blend(x.blend(ramp!(0, 0, 1), ramp!(1, 0, 1)), x.blend(ramp!(0, 1, 1), ramp!(1, 1, 1)));
    (z.blend(near, far) * (GAIN / 512.0)).min_precise(1.0).max_precise(-1.0)
}

/// Where eight points lie along one axis, from the low and from the high side of their cells.
struct Axis<S: Simd> {
    hashes: [u32x8<S>; 2],
    offsets: [f64x8<S>; 2],
    fade: f64x8<S>,
}

impl<S: Simd> Axis<S> {
    #[inline(always)]
    fn new(at: f64x8<S>, axis: usize) -> Self {
        let (t, (low, high)) = (at - at.floor(), (at.floor() + WHOLE).to_bits().split());
        let hash = low.narrow(high) * PRIMES[axis];
        Self {
            hashes: [hash, hash + PRIMES[axis]],
            offsets: [t, t - 1.0],
            fade: t * t * t * t.mul_add(t.mul_add(6.0, -15.0), 10.0),
        }
    }

    #[inline(always)]
    fn blend(&self, low: f64x8<S>, high: f64x8<S>) -> f64x8<S> {
        self.fade.mul_add(high - low, low)
    }
}

/// The low ten bits, less their mean.
#[inline(always)]
fn centered<S: Simd>(bits: u32x8<S>) -> f64x8<S> {
    let whole: i32x8<S> = (bits & 1023u32).cast_signed();
    let (low, high) = (whole.to_float::<f32x8<S>>() - 511.5).widen();
    low.combine(high)
}

/// The way to the nearest of one site in each unit cell.
pub fn to_nearest_site(point: DVec3) -> DVec3 {
    let (corner, within) = (point.floor(), point - point.floor());
    let (mut nearest, mut least) = (DVec3::NAN, f64::INFINITY);
    // Each step, and the squared distance to the cells that it leads to.
    let steps = |at: f64| {
        [(0.0, 0.0), (-1.0, at), (1.0, 1.0 - at), (-2.0, 1.0 + at), (2.0, 2.0 - at)]
            .map(|(step, gap): (f64, f64)| (step, gap * gap))
    };
    let (xs, ys, zs) = (steps(within.x), steps(within.y), steps(within.z));
    for (i, a) in xs {
        for (j, b) in ys {
            if a + b >= least {
                continue;
            }
            for (k, c) in zs {
                if a + b + c < least {
                    let offset =
                        DVec3::from(chance(corner.x + i, corner.y + j, corner.z + k)) + DVec3::new(i, j, k) - within;
                    if offset.length_squared() < least {
                        (nearest, least) = (offset, offset.length_squared());
                    }
                }
            }
        }
    }
    nearest
}
