//! Eight numbers at once, and vectors of them.
//!
//! Only code that is inlined into a [`kernel!`] or a `dispatch!` gets the processor's best instructions, hence all the
//! `inline(always)`. Neither this module nor shading fuses a product with a sum, so they give the same bits everywhere.

mod column;
mod triple;

pub use column::{Column, Packing, Rows, WAVE};
pub use triple::{Affines, Colors, Points, Triple, Vectors};

use fearless_simd::{f32x4, f32x8, f64x2, f64x8, mask32x8, mask64x8, prelude::*, u32x8};

pub const LANES: usize = 8;
pub type Floats<S> = f32x8<S>;
pub type Doubles<S> = f64x8<S>;
pub type Words<S> = u32x8<S>;
pub type Mask<S> = mask32x8<S>;

/// Works an expression out in a function of its own, which is compiled once for each instruction set.
macro_rules! kernel {
    ($simd:expr, $work:expr) => {
        $crate::math::wide::call(
            $simd,
            #[inline(always)]
            || $work,
        )
    };
}
pub(crate) use kernel;

#[inline(never)]
pub fn call<S: Simd, T>(simd: S, work: impl FnOnce() -> T) -> T {
    simd.vectorize(work)
}

/// The places of the bits that are set.
#[inline(always)]
pub fn each_bit(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        place
    })
}

/// The lanes that are on.
#[inline(always)]
pub fn each<S: Simd>(mask: Mask<S>) -> impl Iterator<Item = usize> {
    each_bit(mask.to_bitmask()).map(|lane| lane % LANES)
}

/// A bit for each lane of which something holds.
#[inline(always)]
pub fn bits_where(holds: impl Fn(usize) -> bool) -> u64 {
    let mut bits = 0;
    for lane in 0..LANES {
        bits |= u64::from(holds(lane)) << lane;
    }
    bits
}

/// Whether all the lanes have the very same thing.
#[inline(always)]
pub fn is_one<T>(all: &[&T; LANES]) -> bool {
    bits_where(|lane| !std::ptr::eq(all[lane], all[0])) == 0
}

/// Each lane's own number.
#[inline(always)]
pub fn numbers<S: Simd>(simd: S) -> Words<S> {
    Words::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7])
}

/// Turns the first `count` lanes on.
#[inline(always)]
pub fn first<S: Simd>(simd: S, count: usize) -> Mask<S> {
    numbers(simd).cast_signed().simd_lt(count as i32)
}

/// Eight items at a time, and how many of them count. The last item fills the lanes that are left over.
#[inline(always)]
pub fn batches<T: Copy>(items: &[T]) -> impl Iterator<Item = ([T; LANES], usize)> {
    items.chunks(LANES).map(
        #[inline(always)]
        |batch| match batch.try_into() {
            Ok(full) => (full, LANES),
            Err(_) => (std::array::from_fn(|lane| batch[lane.min(batch.len() - 1)]), batch.len()),
        },
    )
}

/// What some lanes have, and a bit for each of those. The first of them stands in for the other lanes.
#[inline(always)]
pub fn some<'a, T>(of: impl Fn(usize) -> Option<&'a T>) -> Option<([&'a T; LANES], u64)> {
    let stand_in = (0..LANES).find_map(&of)?;
    let (mut all, mut bits) = ([stand_in; LANES], 0);
    for (lane, place) in all.iter_mut().enumerate() {
        if let Some(own) = of(lane) {
            (*place, bits) = (own, bits | 1 << lane);
        }
    }
    Some((all, bits))
}

#[inline(always)]
pub fn widen<S: Simd>(values: Floats<S>) -> Doubles<S> {
    let (low, high) = values.widen();
    low.combine(high)
}

#[inline(always)]
pub fn narrow<S: Simd>(values: Doubles<S>) -> Floats<S> {
    let (low, high) = values.split();
    low.narrow(high)
}

#[inline(always)]
pub fn widen_mask<S: Simd>(mask: Mask<S>) -> mask64x8<S> {
    let (low, high) = mask.widen();
    mask.token().combine_mask64x4(low, high)
}

#[inline(always)]
pub fn narrow_mask<S: Simd>(mask: mask64x8<S>) -> Mask<S> {
    let (low, high) = mask.token().split_mask64x8(mask);
    low.narrow(high)
}

/// A choice by lane between values and one number.
pub trait Either<S: Simd>: SimdBase<S> {
    /// The values where the mask is on, and elsewhere `other`.
    #[inline(always)]
    fn or(self, other: Self::Element, unless: Self::Mask) -> Self {
        unless.select(self, Self::splat(self.token(), other))
    }

    /// The smaller, or `other` if either is no number: which `min` leaves to the processor.
    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        self.simd_lt(other).select(self, other)
    }

    /// Likewise the greater.
    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        self.simd_gt(other).select(self, other)
    }
}

impl<S: Simd, T: SimdBase<S>> Either<S> for T {}

/// Swaps the rows and the columns.
#[inline(always)]
fn turned<S: Simd>([a, b, c, d]: [f32x4<S>; 4]) -> [f32x4<S>; 4] {
    let ((a, b), (c, d)) = (a.interleave(c), b.interleave(d));
    let ((a, b), (c, d)) = (a.interleave(c), b.interleave(d));
    [a, b, c, d]
}

/// Gathers four numbers for each lane.
#[inline(always)]
pub fn fours<S: Simd>(simd: S, of: impl Fn(usize) -> [f32; 4]) -> [Floats<S>; 4] {
    let mut rows = [[f32x4::splat(simd, 0.0); 4]; 2];
    for (lane, row) in rows.as_flattened_mut().iter_mut().enumerate() {
        *row = f32x4::load_array(simd, of(lane));
    }
    let ([a, b, c, d], [e, f, g, h]) = (turned(rows[0]), turned(rows[1]));
    [a.combine(e), b.combine(f), c.combine(g), d.combine(h)]
}

/// Gives each lane its four numbers.
#[inline(always)]
pub fn by_lane<S: Simd>([a, b, c, d]: [Floats<S>; 4]) -> [[f32; 4]; LANES] {
    let ((a, e), (b, f), (c, g), (d, h), mut all) = (a.split(), b.split(), c.split(), d.split(), [[0.0; 4]; LANES]);
    for (row, lane) in [turned([a, b, c, d]), turned([e, f, g, h])].as_flattened().iter().zip(&mut all) {
        row.store_array(lane);
    }
    all
}

/// Gathers two numbers for each lane.
#[inline(always)]
pub fn twos<S: Simd>(simd: S, of: impl Fn(usize) -> [f64; 2]) -> [Doubles<S>; 2] {
    let mut pairs = [(f64x2::splat(simd, 0.0), f64x2::splat(simd, 0.0)); 4];
    for (index, pair) in pairs.iter_mut().enumerate() {
        *pair = f64x2::load_array(simd, of(2 * index)).interleave(f64x2::load_array(simd, of(2 * index + 1)));
    }
    let [a, b, c, d] = pairs;
    [a.0.combine(b.0).combine(c.0.combine(d.0)), a.1.combine(b.1).combine(c.1.combine(d.1))]
}

/// Powers of bases from 0 to 1, to about six digits. They are never below 1e-30.
#[inline(always)]
pub fn power<S: Simd>(base: Floats<S>, exponent: Floats<S>) -> Floats<S> {
    use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};
    let octave = (base.to_bits() - FRAC_1_SQRT_2.to_bits()).cast_signed() >> 23u32;
    let rest = Floats::from_bits(base.to_bits() - (octave.cast_unsigned() << 23u32));
    let z = (rest - 1.0) / (rest + 1.0);
    let s = z * z;
    let log = z * (2.0 * LOG2_E) * (1.0 + s * (1.0 / 3.0 + s * (0.2 + s * (1.0 / 7.0))));
    let scaled = ((octave.to_float::<Floats<S>>() + log) * exponent).max(-99.0);
    // Adding this rounds to a whole number, which then stands in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let whole = scaled + ROUNDER;
    let x = (scaled - (whole - ROUNDER)) * LN_2;
    let series =
        1.0 + x * (1.0 + x * (0.5 + x * (1.0 / 6.0 + x * (1.0 / 24.0 + x * (1.0 / 120.0 + x * (1.0 / 720.0))))));
    Floats::from_bits(series.to_bits() + (whole.to_bits() << 23u32))
}

#[cfg(test)]
mod tests;
