//! Shapes, each in its own space and its own file. A new one implements [`Formulas`] and [`Extent`], and gets a line in
//! [`with_kinds!`].

mod batch;
mod capsule;
pub mod cloud;
mod cone;
mod cuboid;
mod disk;
pub mod extrusion;
mod field;
mod formulas;
mod lathe;
mod mapping;
pub mod mesh;
mod outline;
mod parallelogram;
mod plane;
pub mod polygon;
mod prism;
mod quad;
pub mod region;
mod rounded;
mod sdf;
mod sphere;
mod spline;
mod store;
mod torus;
mod triangle;
pub mod tube;

pub use capsule::Capsule;
pub use cloud::Cloud;
pub use cone::Cone;
pub use cuboid::Cuboid;
pub use disk::Disk;
pub use formulas::{Chart, Crossing, Extent, Formulas, NO_PART, Patch, Rounded, Search, Span, Spot, Uv};
pub use lathe::Lathe;
pub use mesh::Mesh;
pub use parallelogram::Parallelogram;
pub use plane::Plane;
pub use prism::Prism;
pub use quad::Quad;
pub use rounded::{RoundedCuboid, RoundedCylinder};
pub use sdf::{Marches, Sdf};
pub use sphere::Sphere;
pub use store::{Shape, ShapeId, ShapeKind, Shapes};
pub(crate) use store::{by_shape, with_shape};
pub use torus::Torus;
pub use triangle::Triangle;

use super::bvh::Walks;
use super::materials::pattern::Evaluates;

/// Lanes that have all which is written once for each device: walks through trees, runs of tapes, and marches.
pub trait Device: Walks + Evaluates + Marches {}

impl<L: Walks + Evaluates + Marches> Device for L {}

/// Hands the list of all the kinds of shape to another macro, in front of that macro's own arguments.
///
/// A closed-form shape is a record of numbers, and each lane may have another. A stored shape has lists of its own, and is
/// traced one at a time. Each has the name of its array in [`Shapes`], and a closed-form one how a [`Shape`] holds it.
macro_rules! with_kinds {
    ($($callback:ident)::+ ! { $($arguments:tt)* }) => {
        $($callback)::+! {
            closed_form {
                Sphere spheres: Sphere,
                Parallelogram parallelograms: Arc<Parallelogram>,
                Quad quads: Arc<Quad>,
                Triangle triangles: Arc<Triangle>,
                Plane planes: Arc<Plane>,
                Disk disks: Arc<Disk>,
                Cuboid cuboids: Arc<Cuboid>,
                Cone cones: Arc<Cone>,
                Torus tori: Arc<Torus>,
                Capsule capsules: Arc<Capsule>,
                RoundedCuboid rounded_cuboids: Arc<RoundedCuboid>,
                RoundedCylinder rounded_cylinders: Arc<RoundedCylinder>,
            }
            stored {
                Lathe lathes,
                Prism prisms,
                Mesh meshes,
                Sdf fields,
                Cloud clouds,
            }
            $($arguments)*
        }
    };
}
pub(crate) use with_kinds;
