//! A box along the axes. A face's number is twice the axis, and one more for the high side.

use super::{Crossing, Patch, Patches, Primitive, Quick, Shape, plane};
use crate::math::wide::{Doubles, Either, LANES, Points, Triple};
use crate::math::{Bounds, ROUNDING, Ray, Rays, magnitude, unless};
use fearless_simd::prelude::*;
use glam::{DAffine3, DMat3, DVec2, DVec3};

pub struct Cuboid(pub Bounds);

impl Cuboid {
    /// The low and the high corners.
    #[inline(always)]
    fn gather<S: Simd>(simd: S, all: &[&Self; LANES]) -> (Points<S>, Points<S>) {
        (Points::gather(simd, |lane| all[lane].0.min), Points::gather(simd, |lane| all[lane].0.max))
    }

    /// The normal of the face that a point is nearest to.
    #[inline(always)]
    fn outward(&self, point: DVec3) -> DVec3 {
        let offset = point - self.0.center();
        let beyond = offset.abs() - self.0.size() / 2.0;
        let (is_x, is_y) = ((beyond.x >= beyond.y) & (beyond.x >= beyond.z), beyond.y >= beyond.z);
        DVec3::new(is_x.into(), (!is_x & is_y).into(), (!is_x & !is_y).into()).copysign(offset)
    }
}

impl Quick for Cuboid {
    #[inline(always)]
    fn of(shape: &Shape) -> Option<&Self> {
        if let Shape::Cuboid(cuboid) = shape { Some(cuboid) } else { None }
    }

    #[inline(always)]
    fn distances<S: Simd>(all: &[&Self; LANES], Rays { origin, direction }: &Rays<S>) -> Doubles<S> {
        let ((min, max), inverse) = (Self::gather(origin.x.simd, all), direction.recip());
        let (low, high) = ((min - *origin) * inverse, (max - *origin) * inverse);
        let enter = low.x.lesser(high.x).greater(low.y.lesser(high.y)).greater(low.z.lesser(high.z));
        let leave = low.x.greater(high.x).lesser(low.y.greater(high.y)).lesser(low.z.greater(high.z));
        enter.simd_gt(0.0).select(enter, leave).or(0.0, enter.simd_le(leave))
    }

    #[inline(always)]
    fn patches<S: Simd>(all: &[&Self; LANES], points: Points<S>) -> Patches<S> {
        let ((min, max), one) = (Self::gather(points.x.simd, all), Doubles::splat(points.x.simd, 1.0));
        let offset = points - (min + max) * (one * 0.5);
        let beyond = offset.abs() - (max - min) * (one * 0.5);
        let (is_x, is_y) = (beyond.x.simd_ge(beyond.y) & beyond.x.simd_ge(beyond.z), beyond.y.simd_ge(beyond.z));
        let normal = Triple {
            x: one.or(0.0, is_x).copysign(offset.x),
            y: one.or(0.0, !is_x & is_y).copysign(offset.y),
            z: one.or(0.0, !is_x & !is_y).copysign(offset.z),
        };
        Patches { normal, error: points.magnitude() * ROUNDING }
    }
}

impl Primitive for Cuboid {
    #[inline(always)]
    fn cross(&self, ray: &Ray, near: f64, far: f64) -> Option<Crossing> {
        let inverse = ray.direction.recip();
        let (low, high) = ((self.0.min - ray.origin) * inverse, (self.0.max - ray.origin) * inverse);
        let (enter, leave) = (low.min(high).max_element(), low.max(high).min_element());
        Crossing::within(unless(enter > leave, [leave, enter][usize::from(enter > near)]), 0, near, far)
    }

    #[inline]
    fn patch(&self, point: DVec3, _part: u32) -> Patch {
        Patch::new(self.outward(point), magnitude(point) * ROUNDING)
    }

    /// Each face holds the whole picture.
    fn uv(&self, point: DVec3, _part: u32) -> DVec2 {
        plane::flat((point - self.0.center()) / self.0.size(), self.outward(point)) + 0.5
    }

    fn anchor(&self, point: DVec3, _part: u32) -> Option<DVec3> {
        Some(if self.outward(point).element_sum() > 0.0 { self.0.max } else { self.0.min })
    }

    #[inline]
    fn bounds(&self) -> Bounds {
        self.0
    }

    fn contains(&self, point: DVec3) -> bool {
        self.0.holds(point)
    }

    fn baked(&self, transform: &DAffine3) -> Option<Shape> {
        let m = transform.matrix3;
        (m == DMat3::from_diagonal(m.diagonal())).then(|| Self(self.0.transformed(transform)).into())
    }
}

/// Where the ray's line enters a box, and where it leaves.
#[inline(always)]
pub fn span(bounds: &Bounds, ray: &Ray) -> Option<(Crossing, Crossing)> {
    let (mut enter, mut leave) = (Crossing { t: f64::NEG_INFINITY, part: 0 }, Crossing { t: f64::INFINITY, part: 0 });
    let inverse = ray.direction.recip();
    let (low, high) = ((bounds.min - ray.origin) * inverse, (bounds.max - ray.origin) * inverse);
    for axis in 0..3 {
        use std::hint::select_unpredictable as pick;
        let is_back = inverse[axis] < 0.0;
        let (first, last, part) = (
            pick(is_back, high[axis], low[axis]),
            pick(is_back, low[axis], high[axis]),
            2 * axis as u32 + u32::from(is_back),
        );
        enter = pick(first > enter.t, Crossing { t: first, part }, enter);
        leave = pick(last < leave.t, Crossing { t: last, part: part ^ 1 }, leave);
    }
    (enter.t <= leave.t).then_some((enter, leave))
}

#[inline(always)]
pub fn normal(face: u32) -> DVec3 {
    [DVec3::NEG_X, DVec3::X, DVec3::NEG_Y, DVec3::Y, DVec3::NEG_Z, DVec3::Z][face as usize]
}
