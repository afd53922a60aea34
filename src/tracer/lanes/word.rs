//! Truths and whole numbers.

use super::backend::WordOps;
use super::{Float, Lanes, Operand, Real, Record};
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Not, Shl, Shr, Sub};

/// A truth for each lane.
#[derive(Clone, Copy)]
pub struct Mask<L: WordOps> {
    pub(super) raw: L::Bool,
    lanes: L,
}

/// A `u32` for each lane. Its arithmetic wraps round.
#[derive(Clone, Copy)]
pub struct Word<L: WordOps> {
    pub(super) raw: L::U32,
    lanes: L,
}

impl<L: WordOps> Mask<L> {
    #[inline(always)]
    pub(super) fn new(lanes: L, raw: L::Bool) -> Self {
        Self { raw, lanes }
    }

    #[inline(always)]
    pub fn lanes(self) -> L {
        self.lanes
    }
}

impl<L: Lanes> Mask<L> {
    /// It is false only if every lane is off, so that work can be left out. A shader seldom knows that.
    #[inline(always)]
    pub fn may_be_any(self) -> bool {
        self.lanes.may_be_any(self)
    }

    /// `yes` where the mask is on, and elsewhere `no`.
    #[inline(always)]
    pub fn select<R: Record<L>>(self, yes: R, no: impl Operand<R>) -> R {
        R::select(self, yes, no.like(yes))
    }
}

impl<L: Lanes> Word<L> {
    #[inline(always)]
    pub(super) fn new(lanes: L, raw: L::U32) -> Self {
        Self { raw, lanes }
    }

    #[inline(always)]
    pub fn lanes(self) -> L {
        self.lanes
    }

    #[inline(always)]
    pub fn eq(self, other: impl Operand<Self>) -> Mask<L> {
        Mask::new(self.lanes, self.lanes.words_equal(self.raw, other.like(self).raw))
    }

    #[inline(always)]
    pub fn ne(self, other: impl Operand<Self>) -> Mask<L> {
        !self.eq(other)
    }

    #[inline(always)]
    pub fn lt(self, other: impl Operand<Self>) -> Mask<L> {
        Mask::new(self.lanes, self.lanes.words_less(self.raw, other.like(self).raw))
    }

    #[inline(always)]
    pub fn gt(self, other: impl Operand<Self>) -> Mask<L> {
        other.like(self).lt(self)
    }

    /// Where any of these bits is set.
    #[inline(always)]
    pub fn has(self, bits: u32) -> Mask<L> {
        (self & bits).ne(0)
    }

    /// Its value, taken as signed.
    #[inline(always)]
    pub fn to_float(self) -> Float<L> {
        Real::new(self.lanes, self.lanes.to_float(self.raw))
    }

    /// The float that has these bits.
    #[inline(always)]
    pub fn as_float(self) -> Float<L> {
        Real::new(self.lanes, self.lanes.with_bits(self.raw))
    }
}

impl<L: Lanes> Operand<Word<L>> for u32 {
    #[inline(always)]
    fn like(self, other: Word<L>) -> Word<L> {
        other.lanes.word(self)
    }
}

macro_rules! mask_operators {
    ($($name:ident $method:ident $raw:ident),*) => {$(
        impl<L: WordOps> $name for Mask<L> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self::new(self.lanes, self.lanes.$raw(self.raw, other.raw))
            }
        }
    )*};
}
mask_operators!(BitAnd bitand and_masks, BitOr bitor or_masks, BitXor bitxor xor_masks);

impl<L: WordOps> Not for Mask<L> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self::new(self.lanes, self.lanes.not_mask(self.raw))
    }
}

macro_rules! word_operators {
    ($($name:ident $method:ident $raw:ident),*) => {$(
        impl<L: Lanes, T: Operand<Self>> $name<T> for Word<L> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: T) -> Self {
                Self::new(self.lanes, self.lanes.$raw(self.raw, other.like(self).raw))
            }
        }
    )*};
}
word_operators!(Add add add_words, Sub sub sub_words, Mul mul mul_words);
word_operators!(BitAnd bitand and_words, BitOr bitor or_words, BitXor bitxor xor_words);

macro_rules! shifts {
    ($($name:ident $method:ident $raw:ident),*) => {$(
        impl<L: Lanes> $name<u32> for Word<L> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, by: u32) -> Self {
                Self::new(self.lanes, self.lanes.$raw(self.raw, by))
            }
        }
    )*};
}
shifts!(Shl shl shift_left, Shr shr shift_right);
