//! A box along the axes. Its parts are its faces: twice the axis, and one more for the high side.

use super::Crossing;
use crate::math::{Bounds, Ray};
use glam::DVec3;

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
