//! Sines, logarithms and their like, from sums and products alone.

use super::{Double, Float, Lanes};
use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, SQRT_2};

/// The cosine and the sine of a share of a turn, from 0 to 1. They are accurate to 1e-6.
#[inline(always)]
pub fn circle<L: Lanes>(turn: Float<L>) -> [Float<L>; 2] {
    #[inline(always)]
    fn series<L: Lanes>(s: Float<L>, [a, b, c, d, e]: [f32; 5]) -> Float<L> {
        s * (s * (s * (s * (s * e + d) + c) + b) + a) + 1.0
    }
    let half_angle = (turn - 0.5) * std::f32::consts::PI;
    let square = half_angle.square();
    let sine =
        half_angle * series(square, [-1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0, -1.0 / 39_916_800.0]);
    let cosine = series(square, [-0.5, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40_320.0, -1.0 / 3_680_000.0]);
    [sine * sine - cosine * cosine, sine * cosine * -2.0]
}

/// The cosine and the sine of an angle of up to two turns either way, to nearly all 64 bits.
#[inline(always)]
pub fn cos_sin<L: Lanes>(angle: Double<L>) -> [Double<L>; 2] {
    const HALVINGS: i32 = 4;
    let small = angle * 0.5f64.powi(HALVINGS);
    let square = small.square();
    let mut sine = angle.lanes().double(1.0);
    let mut cosine = sine;
    for term in (1..=8).rev().map(f64::from) {
        sine = 1.0 - sine * square * (2.0 * term * (2.0 * term + 1.0)).recip();
        cosine = 1.0 - cosine * square * (2.0 * term * (2.0 * term - 1.0)).recip();
    }
    sine = sine * small;
    for _ in 0..HALVINGS {
        (cosine, sine) = (1.0 - sine.square() * 2.0, sine * cosine * 2.0);
    }
    [cosine, sine]
}

/// The angle of the point `(x, y)`, from -pi to pi. It is 0 at the origin.
#[inline(always)]
pub fn atan2<L: Lanes>(y: Double<L>, x: Double<L>) -> Double<L> {
    let small = y.abs().min(x.abs());
    let large = y.abs().max(x.abs()).max(f64::MIN_POSITIVE);
    // Past a sixteenth of a turn the series is slow, so the angle is measured from the diagonal.
    let is_wide = small.gt(large * (SQRT_2 - 1.0));
    let tangent = is_wide.select(small - large, small) / is_wide.select(small + large, large);
    let square = tangent.square();
    let mut sum = x.lanes().double(0.0);
    for term in (0..if L::IS_NARROW { 8 } else { 18 }).rev().map(f64::from) {
        sum = (2.0 * term + 1.0).recip() - sum * square;
    }
    let angle = tangent * sum;
    let angle = is_wide.select(angle + FRAC_PI_4, angle);
    let angle = y.abs().gt(x.abs()).select(FRAC_PI_2 - angle, angle);
    x.lt(0.0).select(PI - angle, angle).copysign(y)
}

/// For a positive number, to about six digits.
#[inline(always)]
pub fn log2<L: Lanes>(x: Float<L>) -> Float<L> {
    // The bias keeps the exponent positive, so that a plain shift will do.
    const BIAS: u32 = 127;
    let octave = ((x.to_bits() - FRAC_1_SQRT_2.to_bits() + (BIAS << 23)) >> 23) - BIAS;
    let rest = (x.to_bits() - (octave << 23)).as_float();
    let z = (rest - 1.0) / (rest + 1.0);
    let s = z.square();
    octave.to_float() + z * (2.0 * LOG2_E) * (1.0 + s * (1.0 / 3.0 + s * (0.2 + s * (1.0 / 7.0))))
}

/// For a number below 100, to about six digits. Below -99 it is 0.
#[inline(always)]
pub fn exp2<L: Lanes>(x: Float<L>) -> Float<L> {
    let whole = x.nearest_word();
    let y = (x - whole.to_float()) * LN_2;
    let series =
        1.0 + y * (1.0 + y * (0.5 + y * (1.0 / 6.0 + y * (1.0 / 24.0 + y * (1.0 / 120.0 + y * (1.0 / 720.0))))));
    x.gt(-99.0).select((series.to_bits() + (whole << 23)).as_float(), 0.0)
}

/// For a base from 0 to 1 and an exponent that is not negative.
#[inline(always)]
pub fn power<L: Lanes>(base: Float<L>, exponent: Float<L>) -> Float<L> {
    exp2(log2(base.max(f32::MIN_POSITIVE)) * exponent)
}
