//! Shapes, each in its own space, behind one contract: [`Primitive`].

mod cone;
mod cuboid;
mod disk;
mod lathe;
pub mod mesh;
mod plane;
pub mod polygon;
mod prism;
mod quad;
mod sdf;
mod sheet;
mod sphere;
mod torus;
mod triangle;

pub use cone::Cone;
pub use cuboid::Cuboid;
pub use disk::Disk;
pub use lathe::Lathe;
pub use mesh::Mesh;
pub use plane::Plane;
pub use prism::Prism;
pub use quad::Quad;
pub use sdf::Sdf;
pub use sheet::Sheet;
pub use sphere::Sphere;
pub use torus::Torus;
pub use triangle::Triangle;

use crate::bvh::Bvh;
use crate::math::wide::{Doubles, LANES, Points};
use crate::math::{Bounds, Ray, Rays};
use crate::shading::Material;
use fearless_simd::Simd;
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
        ((t > near) & (t < far)).then_some(Self { t, part })
    }

    /// The first crossing of the parts in a tree. `cross` takes a part and the distance to look up to.
    #[inline(always)]
    fn nearest(tree: &Bvh, ray: &Ray, near: f64, far: f64, cross: impl Fn(usize, f64) -> Option<f64>) -> Option<Self> {
        let mut found = None;
        tree.nearest(
            ray,
            near,
            far,
            #[inline(always)]
            |part, far| {
                cross(part, far).map_or(far, |t| {
                    found = Some(Self { t, part: part as u32 });
                    t
                })
            },
        );
        found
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

/// The curved surface that a flat facet stands for.
#[derive(Clone, Copy, Debug)]
pub struct Rounded {
    /// Of any length, on the side of the facet's own.
    pub normal: DVec3,
    /// From the facet up to the curved surface, on the outer and on the inner side. Shadow rays start there, so that the
    /// facets beside it cast no shadow.
    pub lifts: [DVec3; 2],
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

    fn rounded(&self, _point: DVec3, _part: u32) -> Option<Rounded> {
        None
    }

    /// Where a point on or near the surface lies in a texture.
    fn uv(&self, point: DVec3, part: u32) -> DVec2;

    /// Whether `u`, and whether `v`, runs from 0 to 1 between two edges or poles, and does not go round or on.
    fn uv_ends(&self, _part: u32) -> [bool; 2] {
        [true; 2]
    }

    /// If a point lies on a flat face: a point of that face's plane, taken from the shape's own numbers.
    fn anchor(&self, _point: DVec3, _part: u32) -> Option<DVec3> {
        None
    }

    fn bounds(&self) -> Bounds;

    /// The box round the transformed shape, as tight as is known.
    fn bounds_under(&self, transform: &DAffine3) -> Bounds {
        self.bounds().transformed(transform)
    }

    /// Whether it has an inside.
    fn is_solid(&self) -> bool {
        true
    }

    fn contains(&self, point: DVec3) -> bool;

    /// How far its surface may lie from where its maker meant, because of how it is stored.
    fn grain(&self) -> f64 {
        0.0
    }

    /// What a part is made of where the scene does not say.
    fn material(&self, _part: u32) -> Option<&Material> {
        None
    }

    /// The colour that its maker painted on a point.
    fn color(&self, _point: DVec3, _part: u32) -> DVec3 {
        DVec3::ONE
    }

    /// The transformed shape, where that is again a shape of this kind. It spares each ray a transform.
    fn baked(&self, _transform: &DAffine3) -> Option<Shape> {
        None
    }
}

/// A [`Patch`] for each lane.
pub struct Patches<S: Simd> {
    pub normal: Points<S>,
    pub error: Doubles<S>,
}

/// A common shape that is also traced eight at a time: one shape, and one ray or point, for each lane.
pub trait Quick: Primitive {
    /// The shape, if it is one of these.
    fn of(shape: &Shape) -> Option<&Self>;

    /// How far the first crossings are. Where there is none, that is not above zero, or is no number.
    fn distances<S: Simd>(all: &[&Self; LANES], rays: &Rays<S>) -> Doubles<S>;

    fn patches<S: Simd>(all: &[&Self; LANES], points: Points<S>) -> Patches<S>;
}

/// Works `$quick` out with `$own` as the shape's [`Quick`] form, if it has one, and else `$other`.
macro_rules! if_quick {
    ($shape:expr, |$own:pat_param| $quick:expr, $other:expr) => {
        $crate::geometry::if_quick!(@ [Sphere Quad Cuboid Plane] $shape, $own, $quick, $other)
    };
    (@ [$($kind:ident)*] $shape:expr, $own:pat_param, $quick:expr, $other:expr) => {
        $(if let Some($own) = <$crate::geometry::$kind as $crate::geometry::Quick>::of($shape) { $quick } else)* { $other }
    };
}
pub(crate) use if_quick;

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
                // Taken apart in each arm, it stays in registers.
                let (x, y, z, error) = match self {
                    $(Self::$name(shape) => {
                        let Patch { normal, error } = shape.patch(point, part);
                        (normal.x, normal.y, normal.z, error)
                    })*
                };
                Patch::new(DVec3::new(x, y, z), error)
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
    Disk(Arc<Disk>),
    Cuboid(Arc<Cuboid>),
    Cone(Arc<Cone>),
    Torus(Arc<Torus>),
    Lathe(Arc<Lathe>),
    Prism(Arc<Prism>),
    Mesh(Arc<Mesh>),
    Sdf(Arc<Sdf>),
}
