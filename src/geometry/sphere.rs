use super::{Crossing, Patch, Patches, Primitive, Quick, Shape};
use crate::math::wide::{Doubles, LANES, Points, Triple, twos};
use crate::math::{Bounds, ROUNDING, Ray, Rays, even_scale, unit};
use fearless_simd::prelude::*;
use glam::{DAffine3, DVec2, DVec3};
use std::f64::consts::{PI, TAU};

/// From 0 to 1 once round the y axis, with the seam at the back.
pub fn around(offset: DVec3) -> f64 {
    offset.x.atan2(offset.z) / TAU + 0.5
}

/// Longitude and latitude, each from 0 to 1.
pub fn globe(offset: DVec3) -> DVec2 {
    DVec2::new(around(offset), offset.y.atan2(offset.x.hypot(offset.z)) / PI + 0.5)
}

#[derive(Clone, Copy)]
pub struct Sphere {
    pub center: DVec3,
    pub radius: f64,
}

impl Sphere {
    /// The centres and the radii.
    #[inline(always)]
    fn gather<S: Simd>(simd: S, all: &[&Self; LANES]) -> (Points<S>, Doubles<S>) {
        let [x, y] = twos(simd, |lane| [all[lane].center.x, all[lane].center.y]);
        let [z, radius] = twos(simd, |lane| [all[lane].center.z, all[lane].radius]);
        (Triple { x, y, z }, radius)
    }
}

impl Quick for Sphere {
    #[inline(always)]
    fn of(shape: &Shape) -> Option<&Self> {
        if let Shape::Sphere(sphere) = shape { Some(sphere) } else { None }
    }

    #[inline(always)]
    fn distances<S: Simd>(all: &[&Self; LANES], Rays { origin, direction }: &Rays<S>) -> Doubles<S> {
        let (center, radius) = Self::gather(origin.x.simd, all);
        let (offset, inverse) = (*origin - center, direction.length_squared().recip());
        let closest = -offset.dot(*direction) * inverse;
        let half = ((radius * radius - (offset + *direction * closest).length_squared()) * inverse).sqrt();
        closest + half.copysign(0.0 - (closest - half))
    }

    #[inline(always)]
    fn patches<S: Simd>(all: &[&Self; LANES], points: Points<S>) -> Patches<S> {
        let (center, radius) = Self::gather(points.x.simd, all);
        let (offset, up) = (points - center, Points::splat(points.x.simd, DVec3::Y));
        let inverse = offset.length_squared().sqrt().recip();
        Patches { normal: (offset * inverse).or(up, inverse.is_finite()), error: radius * ROUNDING }
    }
}

impl Primitive for Sphere {
    /// It is solved from the ray's closest approach, which stays accurate for a far camera and for a huge sphere.
    #[inline(always)]
    fn cross(&self, ray: &Ray, near: f64, far: f64) -> Option<Crossing> {
        let (offset, inverse) = (ray.origin - self.center, ray.direction.length_squared().recip());
        let closest = -offset.dot(ray.direction) * inverse;
        let half = ((self.radius * self.radius - (offset + ray.direction * closest).length_squared()) * inverse).sqrt();
        Crossing::within(closest + half.copysign(near - (closest - half)), 0, near, far)
    }

    #[inline]
    fn patch(&self, point: DVec3, _part: u32) -> Patch {
        Patch::new(unit((point - self.center) * self.radius.recip()), self.radius * ROUNDING)
    }

    fn uv(&self, point: DVec3, _part: u32) -> DVec2 {
        globe(point - self.center)
    }

    fn uv_ends(&self, _part: u32) -> [bool; 2] {
        [false, true]
    }

    #[inline]
    fn bounds(&self) -> Bounds {
        Bounds::around(self.center, DVec3::splat(self.radius))
    }

    fn bounds_under(&self, transform: &DAffine3) -> Bounds {
        Bounds::of_reach(transform, |way| way.dot(self.center) + way.length() * self.radius)
    }

    fn contains(&self, point: DVec3) -> bool {
        point.distance_squared(self.center) < self.radius * self.radius
    }

    fn baked(&self, transform: &DAffine3) -> Option<Shape> {
        let radius = self.radius * even_scale(transform)?;
        Some(Self { center: transform.transform_point3(self.center), radius }.into())
    }
}
