use super::{Crossing, Patch, Primitive, plane};
use crate::math::{Bounds, ROUNDING, Ray, magnitude};
use glam::{DAffine3, DVec2, DVec3};

pub struct Disk {
    pub center: DVec3,
    pub normal: DVec3,
    pub radius: f64,
}

impl Disk {
    /// The most that its points give in a dot product with `way`.
    pub fn reach(&self, way: DVec3) -> f64 {
        way.dot(self.center) + way.cross(self.normal).length() * self.radius
    }
}

impl Primitive for Disk {
    #[inline]
    fn cross(&self, ray: &Ray, near: f64, far: f64) -> Option<Crossing> {
        let t = (self.center - ray.origin).dot(self.normal) / ray.direction.dot(self.normal);
        Crossing::within(t, 0, near, far)
            .filter(|_| ray.at(t).distance_squared(self.center) <= self.radius * self.radius)
    }

    #[inline]
    fn patch(&self, _point: DVec3, _part: u32) -> Patch {
        Patch::new(self.normal, magnitude(self.center) * ROUNDING)
    }

    fn uv(&self, point: DVec3, _part: u32) -> DVec2 {
        plane::flat(point - self.center, self.normal) / (2.0 * self.radius) + 0.5
    }

    fn anchor(&self, _point: DVec3, _part: u32) -> Option<DVec3> {
        Some(self.center)
    }

    fn bounds(&self) -> Bounds {
        self.bounds_under(&DAffine3::IDENTITY)
    }

    fn bounds_under(&self, transform: &DAffine3) -> Bounds {
        Bounds::of_reach(transform, |way| self.reach(way))
    }

    fn is_solid(&self) -> bool {
        false
    }

    fn contains(&self, _point: DVec3) -> bool {
        false
    }
}
