use super::{Crossing, Patch, Patches, Primitive, Quick, Shape};
use crate::math::wide::{Doubles, LANES, Points};
use crate::math::{Bounds, ROUNDING, Ray, Rays, magnitude};
use fearless_simd::Simd;
use glam::{DAffine3, DVec2, DVec3};

/// An offset within a plane: to the right and up, as seen from its front. Up is y, or -z on a floor.
pub fn flat(offset: DVec3, normal: DVec3) -> DVec2 {
    let right = DVec3::Y.cross(normal).try_normalize().unwrap_or(DVec3::X);
    DVec2::new(offset.dot(right), offset.dot(normal.cross(right)))
}

pub struct Plane {
    pub point: DVec3,
    pub normal: DVec3,
}

impl Quick for Plane {
    #[inline(always)]
    fn of(shape: &Shape) -> Option<&Self> {
        if let Shape::Plane(plane) = shape { Some(plane) } else { None }
    }

    #[inline(always)]
    fn distances<S: Simd>(all: &[&Self; LANES], Rays { origin, direction }: &Rays<S>) -> Doubles<S> {
        let normal = Points::gather(origin.x.simd, |lane| all[lane].normal);
        (Points::gather(origin.x.simd, |lane| all[lane].point) - *origin).dot(normal) / direction.dot(normal)
    }

    #[inline(always)]
    fn patches<S: Simd>(all: &[&Self; LANES], points: Points<S>) -> Patches<S> {
        let error = Points::gather(points.x.simd, |lane| all[lane].point).magnitude() * ROUNDING;
        Patches { normal: Points::gather(points.x.simd, |lane| all[lane].normal), error }
    }
}

impl Primitive for Plane {
    #[inline(always)]
    fn cross(&self, ray: &Ray, near: f64, far: f64) -> Option<Crossing> {
        Crossing::within((self.point - ray.origin).dot(self.normal) / ray.direction.dot(self.normal), 0, near, far)
    }

    #[inline]
    fn patch(&self, _point: DVec3, _part: u32) -> Patch {
        Patch::new(self.normal, magnitude(self.point) * ROUNDING)
    }

    fn uv(&self, point: DVec3, _part: u32) -> DVec2 {
        flat(point - self.point, self.normal)
    }

    fn uv_ends(&self, _part: u32) -> [bool; 2] {
        [false; 2]
    }

    fn anchor(&self, _point: DVec3, _part: u32) -> Option<DVec3> {
        Some(self.point)
    }

    fn bounds(&self) -> Bounds {
        Bounds::ENDLESS
    }

    fn contains(&self, point: DVec3) -> bool {
        (point - self.point).dot(self.normal) < 0.0
    }

    fn baked(&self, transform: &DAffine3) -> Option<Shape> {
        let normal = (transform.matrix3.inverse().transpose() * self.normal).normalize();
        Some(Self { point: transform.transform_point3(self.point), normal }.into())
    }
}
