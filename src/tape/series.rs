//! Sines, logarithms and their like for eight numbers at once. Each gives `None` for numbers outside its range.

use fearless_simd::{f64x8, prelude::*};
use std::f64::consts::{FRAC_1_PI, FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, PI, SQRT_2};

/// Adding this rounds to a whole number, which is left in the low bits.
pub const WHOLE: f64 = 6_755_399_441_055_744.0;

/// `sign^k / (first + stride * k)` for each `k`, with or without the factorial of the divisor.
const fn taylor<const N: usize>(first: usize, stride: usize, sign: f64, factorial: bool) -> [f64; N] {
    let (mut terms, mut k, mut signed) = ([0.0; N], 0, 1.0);
    while k < N {
        let mut n = first + stride * k;
        terms[k] = signed;
        while n > 1 {
            terms[k] /= n as f64;
            n = if factorial { n - 1 } else { 0 };
        }
        (k, signed) = (k + 1, signed * sign);
    }
    terms
}

/// The even and the odd terms are summed side by side, which halves the wait.
#[inline(always)]
fn polynomial<S: Simd, const N: usize>(x: f64x8<S>, terms: [f64; N]) -> f64x8<S> {
    let (square, mut even, mut odd) = (x * x, f64x8::splat(x.simd, terms[N - 2]), f64x8::splat(x.simd, terms[N - 1]));
    for pair in (0..N / 2 - 1).rev() {
        (even, odd) = (even.mul_add(square, terms[2 * pair]), odd.mul_add(square, terms[2 * pair + 1]));
    }
    odd.mul_add(x, even)
}

/// The sine of `x` and so many half turns more.
#[inline(always)]
pub fn sine<S: Simd>(x: f64x8<S>, half_turns: f64) -> Option<f64x8<S>> {
    if !x.abs().simd_lt(1e6).all_true() {
        return None;
    }
    let rounded = x.mul_add(FRAC_1_PI, half_turns) + WHOLE;
    let turns = rounded - WHOLE - half_turns;
    // The first part of pi is short, so that its product is exact.
    const SHORT: f64 = f64::from_bits(PI.to_bits() & !0xff_ffff);
    let rest = turns.mul_add(SHORT - PI - 1.224_646_799_147_353_2e-16, turns.mul_add(-SHORT, x));
    let value = rest * polynomial(rest * rest, const { taylor::<10>(1, 2, -1.0, true) });
    Some(f64x8::from_bits(value.to_bits() ^ (rounded.to_bits() << 63u32)))
}

#[inline(always)]
pub fn exp<S: Simd>(x: f64x8<S>) -> Option<f64x8<S>> {
    if !x.simd_lt(700.0).all_true() {
        return None;
    }
    let rounded = x.mul_add(LOG2_E, WHOLE + 1023.0);
    let value = polynomial((rounded - (WHOLE + 1023.0)).mul_add(-LN_2, x), const { taylor::<12>(0, 1, 1.0, true) });
    Some(x.simd_lt(-700.0).select(f64x8::splat(x.simd, 0.0), value * f64x8::from_bits(rounded.to_bits() << 52u32)))
}

#[inline(always)]
pub fn log<S: Simd>(x: f64x8<S>) -> Option<f64x8<S>> {
    if !(x.simd_gt(1e-300) & x.simd_lt(1e300)).all_true() {
        return None;
    }
    let exponent = (x * SQRT_2).to_bits() >> 52u32;
    let near_one = f64x8::from_bits(x.to_bits() + 1f64.to_bits() - (exponent << 52u32));
    let (power, s) =
        (f64x8::from_bits(exponent | WHOLE.to_bits()) - (WHOLE + 1023.0), (near_one - 1.0) / (near_one + 1.0));
    Some(power.mul_add(LN_2, (s + s) * polynomial(s * s, const { taylor::<10>(1, 2, 1.0, false) })))
}

#[inline(always)]
pub fn atan2<S: Simd>(y: f64x8<S>, x: f64x8<S>) -> Option<f64x8<S>> {
    let (up, along) = (y.abs(), x.abs());
    if !((up + along).simd_gt(0.0) & (up + along).simd_lt(1e300)).all_true() {
        return None;
    }
    let (small, large) = (up.min(along), up.max(along));
    let is_wide = small.simd_gt(large * (SQRT_2 - 1.0));
    let t = is_wide.select(small - large, small) / is_wide.select(small + large, large);
    let angle = t * polynomial(t * t, const { taylor::<18>(1, 2, -1.0, false) });
    let angle = is_wide.select(angle + FRAC_PI_4, angle);
    let angle = up.simd_gt(along).select(-angle + FRAC_PI_2, angle);
    Some(x.simd_lt(0.0).select(-angle + PI, angle).copysign(y))
}
