use super::{Crossing, Patch, Primitive, Shape};
use crate::math::{Bounds, ROUNDING, Ray, magnitude};
use glam::{DAffine3, DVec3};

pub struct Plane {
    pub point: DVec3,
    pub normal: DVec3,
}

impl Primitive for Plane {
    #[inline(always)]
    fn cross(&self, ray: &Ray, near: f64, far: f64) -> Option<Crossing> {
        Crossing::within((self.point - ray.origin).dot(self.normal) / ray.direction.dot(self.normal), 0, near, far)
    }

    #[inline]
    fn patch(&self, _point: DVec3, _part: u32) -> Patch {
        Patch { normal: self.normal, error: magnitude(self.point) * ROUNDING }
    }

    fn bounds(&self) -> Bounds {
        Bounds::ENDLESS
    }

    fn baked(&self, transform: &DAffine3) -> Option<Shape> {
        let normal = (transform.matrix3.inverse().transpose() * self.normal).normalize();
        Some(Self { point: transform.transform_point3(self.point), normal }.into())
    }
}
