//! Vectors whose coordinates are lanes.

use super::{Doubles, Floats, fours, narrow, twos, widen};
use fearless_simd::{ExtractToken, prelude::*};
use glam::{DAffine3, DVec3, Vec3A};
use std::ops::{Add, Mul, Neg, Sub};

#[derive(Clone, Copy, Default)]
pub struct Triple<T> {
    pub x: T,
    pub y: T,
    pub z: T,
}

pub type Vectors<S> = Triple<Floats<S>>;
pub type Colors<S> = Triple<Floats<S>>;
/// In 64 bits.
pub type Points<S> = Triple<Doubles<S>>;

/// The triple of what an expression gives for each coordinate.
macro_rules! by_axis {
    ($($name:ident = $triple:expr),* => $value:expr) => {
        Triple {
            x: { $(let $name = $triple.x;)* $value },
            y: { $(let $name = $triple.y;)* $value },
            z: { $(let $name = $triple.z;)* $value },
        }
    };
}

macro_rules! operators {
    ($($name:ident $method:ident),*) => {$(
        impl<T: $name<Output = T>> $name for Triple<T> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                by_axis!(a = self, b = other => a.$method(b))
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul);

impl<T: Mul<Output = T> + Copy> Mul<T> for Triple<T> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: T) -> Self {
        by_axis!(a = self => a * factor)
    }
}

impl<T: Neg<Output = T>> Neg for Triple<T> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        by_axis!(a = self => -a)
    }
}

impl<S: Simd, T: SimdFloat<S> + ExtractToken<S = S>> Triple<T> {
    #[inline(always)]
    pub fn even(value: T) -> Self {
        Self { x: value, y: value, z: value }
    }

    #[inline(always)]
    pub fn splat(simd: S, value: impl Into<[T::Element; 3]>) -> Self {
        let [x, y, z] = value.into();
        Self { x: T::splat(simd, x), y: T::splat(simd, y), z: T::splat(simd, z) }
    }

    #[inline(always)]
    pub fn lane<V: From<[T::Element; 3]>>(&self, lane: usize) -> V {
        [self.x[lane], self.y[lane], self.z[lane]].into()
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, value: impl Into<[T::Element; 3]>) {
        [self.x[lane], self.y[lane], self.z[lane]] = value.into();
    }

    /// Itself where the mask is on, and elsewhere `other`.
    #[inline(always)]
    pub fn or(self, other: Self, unless: T::Mask) -> Self {
        by_axis!(a = self, b = other => unless.select(a, b))
    }

    /// Itself where the mask is on, and elsewhere zero.
    #[inline(always)]
    pub fn only(self, mask: T::Mask) -> Self {
        self.or(Self::splat(mask.token(), [0u8.into(); 3]), mask)
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> T {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - other.y * self.z,
            y: self.z * other.x - other.z * self.x,
            z: self.x * other.y - other.x * self.y,
        }
    }

    #[inline(always)]
    pub fn length_squared(self) -> T {
        self.dot(self)
    }

    #[inline(always)]
    pub fn normalize(self) -> Self {
        self * self.length_squared().sqrt().recip()
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        by_axis!(a = self => a.abs())
    }

    #[inline(always)]
    pub fn recip(self) -> Self {
        by_axis!(a = self => a.recip())
    }

    #[inline(always)]
    pub fn max_element(self) -> T {
        self.x.max(self.y).max(self.z)
    }

    /// As [`crate::math::magnitude`].
    #[inline(always)]
    pub fn magnitude(self) -> T {
        self.abs().max_element()
    }

    /// Where any coordinate is above zero.
    #[inline(always)]
    pub fn is_any(self) -> T::Mask {
        let zero = T::splat(self.x.token(), 0u8.into());
        self.x.simd_gt(zero) | self.y.simd_gt(zero) | self.z.simd_gt(zero)
    }

    /// A direction whose z is along this one, which has length 1. The frame is that of Duff and others.
    #[inline(always)]
    pub fn about(self, local: Self) -> Self {
        let sign = T::splat(self.x.token(), 1u8.into()).copysign(self.z);
        let a = -(sign + self.z).recip();
        let b = self.x * self.y * a;
        let across = Self { x: sign * self.x * self.x * a + T::Element::from(1u8), y: sign * b, z: -sign * self.x };
        let up = Self { x: b, y: sign + self.y * self.y * a, z: -self.y };
        across * local.x + up * local.y + self * local.z
    }
}

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub fn gather(simd: S, of: impl Fn(usize) -> Vec3A) -> Self {
        let [x, y, z, _] = fours(
            simd,
            #[inline(always)]
            |lane| of(lane).extend(0.0).to_array(),
        );
        Self { x, y, z }
    }

    #[inline(always)]
    pub fn widen(self) -> Points<S> {
        by_axis!(a = self => widen(a))
    }
}

impl<S: Simd> Points<S> {
    #[inline(always)]
    pub fn gather(simd: S, of: impl Fn(usize) -> DVec3) -> Self {
        let [x, y] = twos(
            simd,
            #[inline(always)]
            |lane| of(lane).truncate().into(),
        );
        Self { x, y, z: Doubles::from_fn(simd, |lane| of(lane).z) }
    }

    #[inline(always)]
    pub fn narrow(self) -> Vectors<S> {
        by_axis!(a = self => narrow(a))
    }
}

/// A transform for each lane: the three columns of its matrix, and its translation.
pub struct Affines<S: Simd>([Points<S>; 4]);

impl<S: Simd> Affines<S> {
    #[inline(always)]
    pub fn splat(simd: S, DAffine3 { matrix3: m, translation }: &DAffine3) -> Self {
        Self([
            Points::splat(simd, m.x_axis),
            Points::splat(simd, m.y_axis),
            Points::splat(simd, m.z_axis),
            Points::splat(simd, *translation),
        ])
    }

    #[inline(always)]
    pub fn gather(simd: S, all: &[&DAffine3; super::LANES]) -> Self {
        if super::is_one(all) {
            return Self::splat(simd, all[0]);
        }
        Self([
            Points::gather(simd, |lane| all[lane].matrix3.x_axis),
            Points::gather(simd, |lane| all[lane].matrix3.y_axis),
            Points::gather(simd, |lane| all[lane].matrix3.z_axis),
            Points::gather(simd, |lane| all[lane].translation),
        ])
    }

    #[inline(always)]
    pub fn vectors(&self, v: Points<S>) -> Points<S> {
        self.0[0] * v.x + self.0[1] * v.y + self.0[2] * v.z
    }

    #[inline(always)]
    pub fn points(&self, p: Points<S>) -> Points<S> {
        self.vectors(p) + self.0[3]
    }

    /// Takes normals the other way, and leaves them at any length.
    #[inline(always)]
    pub fn normals_back(&self, n: Points<S>) -> Points<S> {
        Triple { x: self.0[0].dot(n), y: self.0[1].dot(n), z: self.0[2].dot(n) }
    }
}
