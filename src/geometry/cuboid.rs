//! A box along the axes. Its parts are its faces: twice the axis, and one more for the high side.

use super::{Crossing, Patch, Primitive, Shape, plane};
use crate::math::{Bounds, ROUNDING, Ray, magnitude};
use glam::{DAffine3, DMat3, DVec2, DVec3};

pub struct Cuboid(pub Bounds);

impl Primitive for Cuboid {
    #[inline(always)]
    fn cross(&self, ray: &Ray, near: f64, far: f64) -> Option<Crossing> {
        let (enter, leave) = span(&self.0, ray)?;
        let first = if enter.t > near { enter } else { leave };
        Crossing::within(first.t, first.part, near, far)
    }

    #[inline]
    fn patch(&self, point: DVec3, part: u32) -> Patch {
        Patch::new(normal(part), magnitude(point) * ROUNDING)
    }

    /// Each face holds the whole picture.
    fn uv(&self, point: DVec3, part: u32) -> DVec2 {
        plane::flat((point - self.0.center()) / self.0.size(), normal(part)) + 0.5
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
