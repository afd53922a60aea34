//! Floating-point numbers, in two precisions.

use super::backend::RealOps;
use super::{Lanes, Mask, Word};
use std::ops::{Add, Div, Mul, Neg, Sub};

/// An `f32` or an `f64` for each lane.
pub struct Real<L: RealOps<E>, E> {
    pub(super) raw: L::Raw,
    lanes: L,
}

/// For colours, densities and directions while shading.
pub type Float<L> = Real<L, f32>;
/// For places and distances, whose precision must hold at any scale.
pub type Double<L> = Real<L, f64>;

impl<L: RealOps<E>, E> Copy for Real<L, E> {}

impl<L: RealOps<E>, E> Clone for Real<L, E> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

/// A `T`, or a plain number that stands for the same in all its lanes.
pub trait Operand<T> {
    fn like(self, other: T) -> T;
}

impl<T> Operand<T> for T {
    #[inline(always)]
    fn like(self, _: T) -> T {
        self
    }
}

impl<L: RealOps<E>, E> Real<L, E> {
    #[inline(always)]
    pub(super) fn new(lanes: L, raw: L::Raw) -> Self {
        Self { raw, lanes }
    }

    #[inline(always)]
    pub(super) fn splat(lanes: L, value: E) -> Self {
        Self::new(lanes, lanes.splat_real(value))
    }

    #[inline(always)]
    pub fn lanes(self) -> L {
        self.lanes
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self::new(self.lanes, self.lanes.abs(self.raw))
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self::new(self.lanes, self.lanes.sqrt(self.raw))
    }

    #[inline(always)]
    pub fn square(self) -> Self {
        self * self
    }

    #[inline(always)]
    pub fn copysign(self, sign: Self) -> Self {
        Self::new(self.lanes, self.lanes.copysign(self.raw, sign.raw))
    }

    /// The lesser, or `other` if either is no number.
    #[inline(always)]
    pub fn min(self, other: impl Operand<Self>) -> Self {
        Self::new(self.lanes, self.lanes.min(self.raw, other.like(self).raw))
    }

    /// The greater, or `other` if either is no number.
    #[inline(always)]
    pub fn max(self, other: impl Operand<Self>) -> Self {
        Self::new(self.lanes, self.lanes.max(self.raw, other.like(self).raw))
    }

    /// What is no number becomes `low`.
    #[inline(always)]
    pub fn clamp(self, low: impl Operand<Self>, high: impl Operand<Self>) -> Self {
        self.max(low).min(high)
    }

    #[inline(always)]
    pub fn lt(self, other: impl Operand<Self>) -> Mask<L> {
        Mask::new(self.lanes, self.lanes.less(self.raw, other.like(self).raw))
    }

    #[inline(always)]
    pub fn le(self, other: impl Operand<Self>) -> Mask<L> {
        Mask::new(self.lanes, self.lanes.at_most(self.raw, other.like(self).raw))
    }

    #[inline(always)]
    pub fn gt(self, other: impl Operand<Self>) -> Mask<L> {
        other.like(self).lt(self)
    }

    #[inline(always)]
    pub fn ge(self, other: impl Operand<Self>) -> Mask<L> {
        other.like(self).le(self)
    }

    #[inline(always)]
    pub fn eq(self, other: impl Operand<Self>) -> Mask<L> {
        Mask::new(self.lanes, self.lanes.equal(self.raw, other.like(self).raw))
    }
}

impl<L: RealOps<E>, E: From<f32>> Real<L, E> {
    /// A constant of the same precision.
    #[inline(always)]
    pub fn constant(self, value: f32) -> Self {
        Self::splat(self.lanes, value.into())
    }

    #[inline(always)]
    pub fn recip(self) -> Self {
        self.constant(1.0) / self
    }

    /// 1 or -1, by the sign bit.
    #[inline(always)]
    pub fn sign(self) -> Self {
        self.constant(1.0).copysign(self)
    }

    /// The root, or 0 for what rounding has made negative.
    #[inline(always)]
    pub fn safe_sqrt(self) -> Self {
        self.max(self.constant(0.0)).sqrt()
    }
}

impl<L: Lanes> Float<L> {
    #[inline(always)]
    pub fn widen(self) -> Double<L> {
        Real::new(self.lanes, self.lanes.widen(self.raw))
    }

    /// It goes by the bits, since a GPU's driver may take every number to be finite.
    #[inline(always)]
    pub fn has_finite_bits(self) -> Mask<L> {
        (self.to_bits() << 1).lt(f32::INFINITY.to_bits() << 1)
    }

    #[inline(always)]
    pub fn to_bits(self) -> Word<L> {
        Word::new(self.lanes, self.lanes.bits_of(self.raw))
    }

    /// The nearest whole number, for a size below four million. A negative one wraps round.
    #[inline(always)]
    pub fn nearest_word(self) -> Word<L> {
        // Adding this rounds to a whole number, which then stands in the low bits.
        const ROUNDER: f32 = 12_582_912.0;
        (self + ROUNDER).to_bits() - ROUNDER.to_bits()
    }
}

impl<L: Lanes> Double<L> {
    #[inline(always)]
    pub fn narrow(self) -> Float<L> {
        Real::new(self.lanes, self.lanes.narrow(self.raw))
    }

    #[inline(always)]
    pub fn is_finite(self) -> Mask<L> {
        self.abs().lt(f64::INFINITY)
    }
}

impl<L: RealOps<E>, E> Neg for Real<L, E> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(self.lanes, self.lanes.neg(self.raw))
    }
}

macro_rules! operators {
    ($($name:ident $method:ident),*) => {
        $(impl<L: RealOps<E>, E, T: Operand<Self>> $name<T> for Real<L, E> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: T) -> Self {
                Self::new(self.lanes, self.lanes.$method(self.raw, other.like(self).raw))
            }
        })*
        operators!(@plain f32: $($name $method),*);
        operators!(@plain f64: $($name $method),*);
    };
    (@plain $element:ident: $($name:ident $method:ident),*) => {
        impl<L: RealOps<$element>> Operand<Real<L, $element>> for $element {
            #[inline(always)]
            fn like(self, other: Real<L, $element>) -> Real<L, $element> {
                Real::splat(other.lanes, self)
            }
        }

        $(impl<L: RealOps<$element>> $name<Real<L, $element>> for $element {
            type Output = Real<L, $element>;

            #[inline(always)]
            fn $method(self, other: Self::Output) -> Self::Output {
                Real::<L, $element>::splat(other.lanes, self).$method(other)
            }
        })*
    };
}
operators!(Add add, Sub sub, Mul mul, Div div);
