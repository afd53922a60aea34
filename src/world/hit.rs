//! From a crossing in a shape's own space to a surface in the world.

use super::Object;
use crate::geometry::{Crossing, Shape};
use crate::math::{ROUNDING, Ray, magnitude};
use crate::shading::Material;
use glam::{DAffine3, DVec3};

static DEFAULT_MATERIAL: Material = Material::DEFAULT;

/// The nearest crossing so far, and what the groups round it have added.
pub struct Hit<'w> {
    shape: &'w Shape,
    crossing: Crossing,
    material: Option<&'w Material>,
    to_local: Option<&'w DAffine3>,
    /// In place of `to_local`, where there are several on the way.
    composed: Option<Box<DAffine3>>,
    order: u32,
    tag: u32,
}

impl<'w> Hit<'w> {
    #[inline(always)]
    pub(super) fn new(object: &'w Object, shape: &'w Shape, crossing: Crossing) -> Self {
        let (material, to_local) = (object.material.as_ref(), object.to_local.as_deref());
        Self { shape, crossing, material, to_local, composed: None, order: object.order, tag: object.tag }
    }

    /// Goes out through the object that places the group in which the hit lies.
    pub(super) fn leave(&mut self, outer: &'w Object) {
        self.material = self.material.or(outer.material.as_ref());
        self.order = self.order.wrapping_add(outer.order);
        match (outer.to_local.as_deref(), &mut self.composed, self.to_local) {
            (None, ..) => {}
            (Some(outer), Some(composed), _) => **composed *= *outer,
            (Some(outer), None, Some(inner)) => self.composed = Some(Box::new(*inner * *outer)),
            (outer, None, None) => self.to_local = outer,
        }
    }

    #[inline(always)]
    pub fn surface(&self, ray: &Ray) -> Surface<'w> {
        let Crossing { t, part } = self.crossing;
        let position = ray.at(t);
        let to_local = self.composed.as_deref().or(self.to_local);
        let local = to_local.map_or(position, |to_local| to_local.transform_point3(position));
        let patch = self.shape.patch(local, part);
        let (normal, error) = match to_local {
            None => (patch.normal, patch.error),
            Some(to_local) => {
                let normal = to_local.matrix3.transpose() * patch.normal;
                let stretch = normal.length_recip();
                (normal * stretch, (patch.error + magnitude(local) * ROUNDING) * stretch)
            }
        };
        Surface {
            distance: t,
            position,
            normal,
            error: error + (magnitude(ray.origin) + t) * ROUNDING,
            material: self.material.unwrap_or(&DEFAULT_MATERIAL),
            order: self.order,
            tag: self.tag,
        }
    }
}

/// Where a ray has landed, in world space.
pub struct Surface<'w> {
    pub distance: f64,
    pub position: DVec3,
    /// Outward, of length 1.
    pub normal: DVec3,
    /// How far `position` may be from the true surface.
    pub error: f64,
    pub material: &'w Material,
    /// Which of all the placed shapes this is; a later one has a higher number.
    pub order: u32,
    pub tag: u32,
}

impl Surface<'_> {
    /// A ray that starts just clear of the surface, on the side that it heads for.
    #[inline]
    pub fn spawn(&self, direction: DVec3) -> Ray {
        Ray::new(self.position + self.normal * self.error.copysign(direction.dot(self.normal)), direction)
    }
}
