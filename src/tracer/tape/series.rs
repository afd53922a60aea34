//! Sines, logarithms and their like for eight numbers at once.
//!
//! A series is good to about fourteen digits, and only within its range. Each therefore marks the lanes that the
//! standard library must work out instead: those outside the range, and those where the last digit shows, as in
//! `floor(10 ^ k)`. A lane is marked for its own numbers alone, so it never depends on its neighbours.

use fearless_simd::{f64x8, mask64x8, prelude::*};
use std::f64::consts::{FRAC_1_PI, FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, PI, SQRT_2};

/// Adding this rounds to a whole number, which is left in the low bits.
pub const WHOLE: f64 = 6_755_399_441_055_744.0;

/// What a series makes of eight numbers.
pub struct Estimate<S: Simd> {
    pub values: f64x8<S>,
    /// The lanes whose values must not be used.
    pub out_of_range: mask64x8<S>,
    /// Those, and the lanes whose last digit may show.
    pub doubtful: mask64x8<S>,
}

impl<S: Simd> Estimate<S> {
    #[inline(always)]
    fn new(values: f64x8<S>, out_of_range: mask64x8<S>) -> Self {
        Self { values, out_of_range, doubtful: out_of_range }
    }

    #[inline(always)]
    fn doubting(self, lanes: mask64x8<S>) -> Self {
        Self { doubtful: self.doubtful | lanes, ..self }
    }

    /// A value that is all but round is likely meant to be exactly that.
    #[inline(always)]
    fn doubting_round_values(self) -> Self {
        let lanes = is_nearly_round(self.values);
        self.doubting(lanes)
    }
}

/// Which numbers are within a series' error of one that has at most 21 significant bits. Zero is not among them.
#[inline(always)]
fn is_nearly_round<S: Simd>(x: f64x8<S>) -> mask64x8<S> {
    const UNITS_IN_THE_LAST_PLACE: u64 = 1 << 12;
    let middle_bits = (x.to_bits() + UNITS_IN_THE_LAST_PLACE) & ((1 << 32) - 2 * UNITS_IN_THE_LAST_PLACE);
    middle_bits.simd_eq(0) & x.simd_ne(0.0)
}

/// Which numbers have at most six decimals, as those do that people write.
#[inline(always)]
fn is_decimal<S: Simd>(x: f64x8<S>) -> mask64x8<S> {
    let millionths = x * 1e6;
    (millionths - (millionths + 0.5).floor()).abs().simd_le(millionths.abs() * 1e-15)
}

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
pub fn sine<S: Simd>(x: f64x8<S>, half_turns: f64) -> Estimate<S> {
    let rounded = x.mul_add(FRAC_1_PI, half_turns) + WHOLE;
    let turns = rounded - WHOLE - half_turns;
    // The first part of pi is short, so that its product is exact.
    const SHORT: f64 = f64::from_bits(PI.to_bits() & !0xff_ffff);
    let rest = turns.mul_add(SHORT - PI - 1.224_646_799_147_353_2e-16, turns.mul_add(-SHORT, x));
    let value = rest * polynomial(rest * rest, const { taylor::<10>(1, 2, -1.0, true) });
    let values = f64x8::from_bits(value.to_bits() ^ (rounded.to_bits() << 63u32));
    Estimate::new(values, !x.abs().simd_lt(1e6)).doubting_round_values()
}

#[inline(always)]
pub fn exp<S: Simd>(x: f64x8<S>) -> Estimate<S> {
    let rounded = x.mul_add(LOG2_E, WHOLE + 1023.0);
    let value = polynomial((rounded - (WHOLE + 1023.0)).mul_add(-LN_2, x), const { taylor::<12>(0, 1, 1.0, true) });
    let underflows = x.simd_lt(-750.0);
    let values = underflows.select(f64x8::splat(x.simd, 0.0), value * f64x8::from_bits(rounded.to_bits() << 52u32));
    Estimate::new(values, !(x.abs().simd_lt(700.0) | underflows)).doubting_round_values()
}

#[inline(always)]
pub fn power<S: Simd>(base: f64x8<S>, exponent: f64x8<S>) -> Estimate<S> {
    let log = rough_log(base);
    let power = exp(log.values * exponent);
    Estimate::new(power.values, power.out_of_range | log.out_of_range)
        .doubting(power.doubtful | is_decimal(base) & is_decimal(exponent))
}

/// The logarithms of round numbers are divided by one another to count digits and octaves.
#[inline(always)]
pub fn log<S: Simd>(x: f64x8<S>) -> Estimate<S> {
    rough_log(x).doubting(is_decimal(x) | is_nearly_round(x)).doubting_round_values()
}

#[inline(always)]
fn rough_log<S: Simd>(x: f64x8<S>) -> Estimate<S> {
    let exponent = (x * SQRT_2).to_bits() >> 52u32;
    let near_one = f64x8::from_bits(x.to_bits() + 1f64.to_bits() - (exponent << 52u32));
    let (power, s) =
        (f64x8::from_bits(exponent | WHOLE.to_bits()) - (WHOLE + 1023.0), (near_one - 1.0) / (near_one + 1.0));
    let values = power.mul_add(LN_2, (s + s) * polynomial(s * s, const { taylor::<10>(1, 2, 1.0, false) }));
    Estimate::new(values, !(x.simd_gt(1e-300) & x.simd_lt(1e300)))
}

#[inline(always)]
pub fn asin<S: Simd>(x: f64x8<S>) -> Estimate<S> {
    atan2(x, other_leg(x)).doubting(is_decimal(x))
}

#[inline(always)]
pub fn acos<S: Simd>(x: f64x8<S>) -> Estimate<S> {
    atan2(other_leg(x), x).doubting(is_decimal(x))
}

/// Of a right triangle whose hypotenuse is 1.
#[inline(always)]
fn other_leg<S: Simd>(leg: f64x8<S>) -> f64x8<S> {
    ((-leg + 1.0) * (leg + 1.0)).sqrt()
}

#[inline(always)]
pub fn atan2<S: Simd>(y: f64x8<S>, x: f64x8<S>) -> Estimate<S> {
    let (up, along) = (y.abs(), x.abs());
    let (small, large) = (up.min(along), up.max(along));
    let is_wide = small.simd_gt(large * (SQRT_2 - 1.0));
    let t = is_wide.select(small - large, small) / is_wide.select(small + large, large);
    let angle = t * polynomial(t * t, const { taylor::<18>(1, 2, -1.0, false) });
    let angle = is_wide.select(angle + FRAC_PI_4, angle);
    let angle = up.simd_gt(along).select(-angle + FRAC_PI_2, angle);
    let values = x.simd_lt(0.0).select(-angle + PI, angle).copysign(y);
    Estimate::new(values, !((up + along).simd_gt(0.0) & (up + along).simd_lt(1e300))).doubting_round_values()
}
