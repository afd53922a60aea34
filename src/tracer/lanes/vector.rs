//! Vectors, rays and transforms whose coordinates are lanes.

use super::backend::RealOps;
use super::{Double, Lanes, Mask, One, Operand, Real, record};
use glam::{DAffine3, DVec3, Vec3A};
use std::ops::{Add, Mul, Neg, Sub};

pub struct Vec3<L: RealOps<E>, E> {
    pub x: Real<L, E>,
    pub y: Real<L, E>,
    pub z: Real<L, E>,
}

/// A direction while shading.
pub type Vector<L> = Vec3<L, f32>;
/// Linear red, green and blue.
pub type Color<L> = Vec3<L, f32>;
/// A place, or the way from one place to another.
pub type Point<L> = Vec3<L, f64>;

impl<L: RealOps<E>, E> Copy for Vec3<L, E> {}

impl<L: RealOps<E>, E> Clone for Vec3<L, E> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

/// The vector of what an expression gives for each coordinate.
macro_rules! by_axis {
    ($($name:ident = $vector:expr),* => $value:expr) => {
        $crate::tracer::lanes::Vec3 {
            x: { $(let $name = $vector.x;)* $value },
            y: { $(let $name = $vector.y;)* $value },
            z: { $(let $name = $vector.z;)* $value },
        }
    };
}
pub(crate) use by_axis;

macro_rules! operators {
    ($($name:ident $method:ident),*) => {$(
        impl<L: RealOps<E>, E, T: Operand<Self>> $name<T> for Vec3<L, E> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: T) -> Self {
                let other = other.like(self);
                by_axis!(a = self, b = other => a.$method(b))
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul);

impl<L: RealOps<E>, E> Neg for Vec3<L, E> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        by_axis!(a = self => -a)
    }
}

impl<L: RealOps<E>, E> Operand<Vec3<L, E>> for Real<L, E> {
    #[inline(always)]
    fn like(self, _: Vec3<L, E>) -> Vec3<L, E> {
        Vec3::even(self)
    }
}

macro_rules! plain_operands {
    ($($element:ident),*) => {$(
        impl<L: RealOps<$element>> Operand<Vec3<L, $element>> for $element {
            #[inline(always)]
            fn like(self, other: Vec3<L, $element>) -> Vec3<L, $element> {
                Vec3::even(Real::splat(other.x.lanes(), self))
            }
        }
    )*};
}
plain_operands!(f32, f64);

impl<L: RealOps<E>, E> Vec3<L, E> {
    #[inline(always)]
    pub fn new(x: Real<L, E>, y: Real<L, E>, z: Real<L, E>) -> Self {
        Self { x, y, z }
    }

    #[inline(always)]
    pub fn even(value: Real<L, E>) -> Self {
        Self::new(value, value, value)
    }

    #[inline(always)]
    pub fn splat(lanes: L, value: impl Into<[E; 3]>) -> Self {
        let [x, y, z] = value.into();
        Self::new(Real::splat(lanes, x), Real::splat(lanes, y), Real::splat(lanes, z))
    }

    #[inline(always)]
    pub fn lanes(self) -> L {
        self.x.lanes()
    }
}

impl<L: RealOps<E>, E: From<f32>> Vec3<L, E> {
    #[inline(always)]
    pub fn dot(self, other: Self) -> Real<L, E> {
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
    pub fn length_squared(self) -> Real<L, E> {
        self.dot(self)
    }

    #[inline(always)]
    pub fn length(self) -> Real<L, E> {
        self.length_squared().sqrt()
    }

    #[inline(always)]
    pub fn normalize(self) -> Self {
        self * self.length().recip()
    }

    /// At length 1, or `fallback` where it has no direction.
    #[inline(always)]
    pub fn normalize_or(self, fallback: Self) -> Self {
        let lanes = self.lanes();
        let length = self.length();
        let has_direction = length.gt(length.constant(0.0));
        let unit = self * length.recip();
        by_axis!(a = unit, b = fallback => Real::new(lanes, lanes.select(has_direction.raw, a.raw, b.raw)))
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
    pub fn element_sum(self) -> Real<L, E> {
        self.x + self.y + self.z
    }

    #[inline(always)]
    pub fn max_element(self) -> Real<L, E> {
        self.x.max(self.y).max(self.z)
    }

    #[inline(always)]
    pub fn min_element(self) -> Real<L, E> {
        self.x.min(self.y).min(self.z)
    }

    /// The largest absolute coordinate, which is what rounding errors grow with.
    #[inline(always)]
    pub fn magnitude(self) -> Real<L, E> {
        self.abs().max_element()
    }

    /// Where any coordinate is above zero.
    #[inline(always)]
    pub fn is_any(self) -> Mask<L> {
        let zero = self.x.constant(0.0);
        self.x.gt(zero) | self.y.gt(zero) | self.z.gt(zero)
    }

    /// Two directions that are square to this one, which has length 1, and to each other. The frame is that of Duff and
    /// others.
    #[inline(always)]
    pub fn tangents(self) -> [Self; 2] {
        let sign = self.z.sign();
        let a = -(sign + self.z).recip();
        let b = self.x * self.y * a;
        let across = Self::new(sign * self.x * self.x * a + sign.constant(1.0), sign * b, -sign * self.x);
        let up = Self::new(b, sign + self.y * self.y * a, -self.y);
        [across, up]
    }

    /// Takes a direction out of the frame whose z is along this one, which has length 1.
    #[inline(always)]
    pub fn about(self, local: Self) -> Self {
        let [across, up] = self.tangents();
        across * local.x + up * local.y + self * local.z
    }
}

impl<L: Lanes> Vector<L> {
    #[inline(always)]
    pub fn widen(self) -> Point<L> {
        by_axis!(a = self => a.widen())
    }
}

impl<L: Lanes> Point<L> {
    #[inline(always)]
    pub fn narrow(self) -> Vector<L> {
        by_axis!(a = self => a.narrow())
    }
}

record! {
    /// A half line. In the world its direction has length 1; in a shape's own space it need not.
    pub struct Ray {
        pub origin: Point<L>,
        pub direction: Point<L>,
    }

    /// The three columns of a matrix, and a translation.
    pub struct Affine {
        pub columns: [Point<L>; 3],
        pub translation: Point<L>,
    }
}

impl<L: Lanes> Ray<L> {
    #[inline(always)]
    pub fn at(&self, t: Double<L>) -> Point<L> {
        self.origin + self.direction * t
    }

    /// The same ray in another space. A given `t` names the same point in both.
    #[inline(always)]
    pub fn transformed(&self, transform: &Affine<L>) -> Self {
        Self { origin: transform.point(self.origin), direction: transform.vector(self.direction) }
    }
}

impl<L: Lanes> Affine<L> {
    #[inline(always)]
    pub fn vector(&self, v: Point<L>) -> Point<L> {
        self.columns[0] * v.x + self.columns[1] * v.y + self.columns[2] * v.z
    }

    #[inline(always)]
    pub fn point(&self, p: Point<L>) -> Point<L> {
        self.vector(p) + self.translation
    }

    /// Takes a normal the same way, and leaves it at any length.
    #[inline(always)]
    pub fn normal(&self, n: Point<L>) -> Point<L> {
        let [a, b, c] = self.columns;
        (b.cross(c) * n.x + c.cross(a) * n.y + a.cross(b) * n.z) * self.determinant().recip()
    }

    /// Takes a normal the other way, and leaves it at any length.
    #[inline(always)]
    pub fn normal_back(&self, n: Point<L>) -> Point<L> {
        Vec3::new(self.columns[0].dot(n), self.columns[1].dot(n), self.columns[2].dot(n))
    }

    /// Takes a vector the other way, by Cramer's rule.
    #[inline(always)]
    pub fn vector_back(&self, v: Point<L>) -> Point<L> {
        let [a, b, c] = self.columns;
        Vec3::new(v.dot(b.cross(c)), v.dot(c.cross(a)), v.dot(a.cross(b))) * self.determinant().recip()
    }

    #[inline(always)]
    pub fn determinant(&self) -> Double<L> {
        self.columns[0].dot(self.columns[1].cross(self.columns[2]))
    }

    /// The transform that applies `first` and then this one.
    #[inline(always)]
    pub fn after(&self, first: &Self) -> Self {
        let [a, b, c] = first.columns;
        Self { columns: [self.vector(a), self.vector(b), self.vector(c)], translation: self.point(first.translation) }
    }
}

impl Point<One> {
    #[inline(always)]
    pub fn get(self) -> DVec3 {
        DVec3::new(self.x.get(), self.y.get(), self.z.get())
    }
}

impl Vector<One> {
    #[inline(always)]
    pub fn get(self) -> Vec3A {
        Vec3A::new(self.x.get(), self.y.get(), self.z.get())
    }
}

impl From<DVec3> for Point<One> {
    #[inline(always)]
    fn from(point: DVec3) -> Self {
        Self::splat(One, point)
    }
}

impl From<Vec3A> for Vector<One> {
    #[inline(always)]
    fn from(vector: Vec3A) -> Self {
        Self::splat(One, vector)
    }
}

impl From<&DAffine3> for Affine<One> {
    #[inline(always)]
    fn from(DAffine3 { matrix3, translation }: &DAffine3) -> Self {
        let columns = [matrix3.x_axis.into(), matrix3.y_axis.into(), matrix3.z_axis.into()];
        Self { columns, translation: (*translation).into() }
    }
}

impl Affine<One> {
    pub fn get(&self) -> DAffine3 {
        let [x, y, z] = self.columns;
        DAffine3::from_cols(x.get(), y.get(), z.get(), self.translation.get())
    }
}

impl Ray<One> {
    #[inline(always)]
    pub fn new(origin: DVec3, direction: DVec3) -> Self {
        Self { origin: origin.into(), direction: direction.into() }
    }

    #[inline(always)]
    pub fn get(&self) -> crate::tracer::math::Ray {
        crate::tracer::math::Ray::new(self.origin.get(), self.direction.get())
    }
}
