//! Sorts objects into classes, by what is done with them.

use super::{Body, Object};
use crate::geometry::Shape;
use crate::shading::{Finish, Material};

/// The class of a ray that hits nothing. It is the last.
pub const MISS: u8 = 63;
/// The classes from here on are meshes.
const MESHES: u8 = 48;

/// Objects of one class are of one kind of shape, and mostly of one kind of material.
pub(super) fn class_of(object: &Object) -> u8 {
    let shape = match &object.body {
        Body::Shape(Shape::Mesh(mesh)) => return MESHES + (mesh.count() % 13) as u8,
        Body::Shape(Shape::Sphere(_)) => 0,
        Body::Shape(Shape::Quad(_)) if object.is_quick() => 1,
        Body::Shape(Shape::Cuboid(_)) => 2,
        Body::Shape(Shape::Plane(_)) => 3,
        Body::Shape(Shape::Cone(_)) => 4,
        _ => 5,
    };
    let material = match &object.material {
        Some(Material::Pattern(_)) => 1,
        Some(Material::Plain(finish)) => match **finish {
            Finish::Matte(_) | Finish::Unlit(_) | Finish::Emissive(..) => 2,
            Finish::Phong(_) => 3,
            Finish::Metal(_) => 4,
            Finish::Glass(_) => 5,
            Finish::Plastic(_) => 6,
        },
        _ => 7 * u8::from(object.to_local.is_some()),
    };
    shape * 8 + material
}

/// The first of the classes that are traced in the same way as this one.
#[inline(always)]
pub(super) fn traced_as(class: u8) -> u8 {
    if class < MESHES { class & !7 } else { class }
}
