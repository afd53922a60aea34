use super::{Crossing, Patch, Primitive, Shape};
use crate::math::{Bounds, ROUNDING, Ray, even_scale, unit};
use glam::{DAffine3, DVec3};

#[derive(Clone, Copy)]
pub struct Sphere {
    pub center: DVec3,
    pub radius: f64,
}

impl Primitive for Sphere {
    /// Solves from the ray's closest approach, which stays accurate for a far camera and for a huge sphere.
    #[inline(always)]
    fn cross(&self, ray: &Ray, near: f64, far: f64) -> Option<Crossing> {
        let (offset, inverse) = (ray.origin - self.center, ray.direction.length_squared().recip());
        let closest = -offset.dot(ray.direction) * inverse;
        let room = self.radius * self.radius - (offset + ray.direction * closest).length_squared();
        if room <= 0.0 {
            return None;
        }
        let half = (room * inverse).sqrt();
        Crossing::within(if closest - half > near { closest - half } else { closest + half }, 0, near, far)
    }

    #[inline]
    fn patch(&self, point: DVec3, _part: u32) -> Patch {
        Patch { normal: unit((point - self.center) * self.radius.recip()), error: self.radius * ROUNDING }
    }

    #[inline]
    fn bounds(&self) -> Bounds {
        Bounds::around(self.center, DVec3::splat(self.radius))
    }

    fn baked(&self, transform: &DAffine3) -> Option<Shape> {
        let radius = self.radius * even_scale(transform)?;
        Some(Self { center: transform.transform_point3(self.center), radius }.into())
    }
}
