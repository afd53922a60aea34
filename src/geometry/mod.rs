//! Shapes, each in its own space, behind one contract: [`Primitive`].

mod cuboid;
mod plane;
mod quad;
mod sdf;
mod sphere;
mod triangle;

pub use plane::Plane;
pub use quad::Quad;
pub use sdf::Sdf;
pub use sphere::Sphere;
pub use triangle::Triangle;

use crate::math::{Bounds, Ray};
use glam::{DAffine3, DVec2, DVec3};
use std::sync::Arc;

/// Where a ray crosses a surface.
#[derive(Clone, Copy, Debug)]
pub struct Crossing {
    pub t: f64,
    /// Which face or triangle, as the shape counts them.
    pub part: u32,
}

impl Crossing {
    /// The crossing at `t`, if that lies strictly between `near` and `far`.
    #[inline]
    fn within(t: f64, part: u32, near: f64, far: f64) -> Option<Self> {
        (t > near && t < far).then_some(Self { t, part })
    }
}

/// What a surface is like at one point.
#[derive(Clone, Copy, Debug)]
pub struct Patch {
    /// Outward, of length 1.
    pub normal: DVec3,
    /// How far from the true surface the shape's own rounding may put a hit.
    pub error: f64,
}

impl Patch {
    #[inline(always)]
    fn new(normal: DVec3, error: f64) -> Self {
        Self { normal, error }
    }
}

pub trait Primitive {
    /// The first crossing strictly between `near` and `far`.
    fn cross(&self, ray: &Ray, near: f64, far: f64) -> Option<Crossing>;

    /// Whether there is any crossing before `far`.
    #[inline(always)]
    fn blocks(&self, ray: &Ray, far: f64) -> bool {
        self.cross(ray, 0.0, far).is_some()
    }

    fn patch(&self, point: DVec3, part: u32) -> Patch;

    /// Where a point on or near the surface lies in a texture.
    fn uv(&self, point: DVec3, part: u32) -> DVec2;

    fn bounds(&self) -> Bounds;

    /// The transformed shape, where that is again a shape of this kind. It spares each ray a transform.
    fn baked(&self, _transform: &DAffine3) -> Option<Shape> {
        None
    }
}

macro_rules! shapes {
    ($($name:ident($stored:ty)),* $(,)?) => {
        /// Any shape. Cheap to clone.
        #[derive(Clone)]
        pub enum Shape {
            $($name($stored)),*
        }

        $(impl From<$name> for Shape {
            #[inline]
            fn from(shape: $name) -> Self {
                Self::$name(shape.into())
            }
        })*

        impl Shape {
            /// As [`Primitive::cross`], without the indirect call.
            #[inline(always)]
            pub fn cross(&self, ray: &Ray, near: f64, far: f64) -> Option<Crossing> {
                match self {
                    $(Self::$name(shape) => shape.cross(ray, near, far)),*
                }
            }
        }

        impl Shape {
            #[inline(always)]
            pub fn blocks(&self, ray: &Ray, far: f64) -> bool {
                match self { $(Self::$name(shape) => shape.blocks(ray, far)),* }
            }

            /// As [`Primitive::patch`], without the indirect call.
            #[inline(always)]
            pub fn patch(&self, point: DVec3, part: u32) -> Patch {
                match self { $(Self::$name(shape) => shape.patch(point, part)),* }
            }
        }

        impl std::ops::Deref for Shape {
            type Target = dyn Primitive;

            #[inline(always)]
            fn deref(&self) -> &Self::Target {
                match self {
                    $(Self::$name(shape) => std::borrow::Borrow::<$name>::borrow(shape)),*
                }
            }
        }
    };
}

shapes! {
    Sphere(Sphere),
    Quad(Arc<Quad>),
    Triangle(Arc<Triangle>),
    Plane(Arc<Plane>),
    Sdf(Arc<Sdf>),
}
