//! Cones and cylinders, and the band that a line sweeps round an axis.

use super::{Crossing, Disk, Patch, Primitive, Shape, plane};
use crate::math::{Bounds, ROUNDING, Ray, even_scale};
use glam::{DAffine3, DVec2, DVec3};

/// A ray, taken apart into its way along an axis and its way across. It starts anew near the shape, for accuracy.
pub struct Axial {
    shift: f64,
    height: f64,
    climb: f64,
    offset: DVec3,
    drift: DVec3,
}

impl Axial {
    /// Heights count from `foot`.
    #[inline(always)]
    pub fn new(ray: &Ray, foot: DVec3, axis: DVec3) -> Self {
        let shift = (foot - ray.origin).dot(ray.direction) / ray.direction.length_squared();
        let start = ray.origin - foot + ray.direction * shift;
        let (height, climb) = (start.dot(axis), ray.direction.dot(axis));
        Self { shift, height, climb, offset: start - axis * height, drift: ray.direction - axis * climb }
    }

    /// The first crossing of the band between two points of `[radius, height]`.
    #[inline(always)]
    pub fn band(&self, from: DVec2, to: DVec2, near: f64, far: f64) -> Option<f64> {
        let (DVec2 { x: out, y: up }, Self { offset, drift, .. }) = (to - from, self);
        let (offset, drift) = (*offset, *drift);
        let in_range = |t: f64| Some(t + self.shift).filter(|t| *t > near && *t < far);
        if up.abs() <= 1e-9 * out.abs() {
            let t = (from.y - self.height) / self.climb;
            let square = (offset + drift * t).length_squared();
            return in_range(t).filter(|_| (square - from.x * from.x) * (square - to.x * to.x) <= 0.0);
        }
        // The band's radius at the ray's height, times `up`, is `first + rate * t`.
        let (first, rate) = (from.x * up + out * (self.height - from.y), out * self.climb);
        let room = (drift * first - offset * rate).length_squared() - up * up * offset.cross(drift).length_squared();
        if room < 0.0 {
            return None;
        }
        let half = first * rate - up * up * offset.dot(drift);
        let q = half + (up * room.sqrt()).copysign(half);
        let on_band = |t: f64| {
            in_range(t)
                .filter(|_| (self.height + self.climb * t - from.y) * (self.height + self.climb * t - to.y) <= 0.0)
        };
        let one = on_band(q / (up * up * drift.length_squared() - rate * rate));
        let other = on_band((up * up * offset.length_squared() - first * first) / q);
        one.zip(other).map(|(one, other)| one.min(other)).or(one).or(other)
    }
}

/// Its parts are the side, the end at `foot`, and the other end.
pub struct Cone {
    foot: DVec3,
    axis: DVec3,
    height: f64,
    radii: [f64; 2],
}

impl Cone {
    pub fn new(from: DVec3, to: DVec3, radii: [f64; 2]) -> Self {
        Self { foot: from, axis: (to - from).normalize(), height: from.distance(to), radii }
    }

    pub(super) fn end(&self, end: usize) -> Disk {
        Disk {
            center: self.foot + self.axis * (self.height * end as f64),
            normal: self.axis * (2.0 * end as f64 - 1.0),
            radius: self.radii[end],
        }
    }
}

impl Primitive for Cone {
    #[inline(never)]
    fn cross(&self, ray: &Ray, near: f64, far: f64) -> Option<Crossing> {
        let (axial, low, high) = (
            Axial::new(ray, self.foot, self.axis),
            DVec2::new(self.radii[0], 0.0),
            DVec2::new(self.radii[1], self.height),
        );
        let mut found: Option<Crossing> = None;
        for (part, (from, to)) in (0..).zip([(low, high), (low, low.with_x(0.0)), (high, high.with_x(0.0))]) {
            found =
                axial.band(from, to, near, found.map_or(far, |found| found.t)).map(|t| Crossing { t, part }).or(found);
        }
        found
    }

    fn patch(&self, point: DVec3, part: u32) -> Patch {
        let outwards = (point - self.foot).reject_from_normalized(self.axis).normalize_or_zero();
        let side = || (outwards * self.height + self.axis * (self.radii[0] - self.radii[1])).normalize_or(self.axis);
        Patch::new(
            if part == 0 { side() } else { self.end(part as usize - 1).normal },
            (self.height + self.radii[0] + self.radii[1]) * ROUNDING,
        )
    }

    fn uv(&self, point: DVec3, part: u32) -> DVec2 {
        if part > 0 {
            return self.end(part as usize - 1).uv(point, 0);
        }
        let across = plane::flat(point - self.foot, self.axis);
        DVec2::new(
            super::sphere::around(DVec3::new(across.x, 0.0, -across.y)),
            (point - self.foot).dot(self.axis) / self.height,
        )
    }

    fn uv_ends(&self, part: u32) -> [bool; 2] {
        [part > 0, true]
    }

    fn anchor(&self, _point: DVec3, part: u32) -> Option<DVec3> {
        (part > 0).then(|| self.end(part as usize - 1).center)
    }

    fn bounds(&self) -> Bounds {
        self.bounds_under(&DAffine3::IDENTITY)
    }

    fn bounds_under(&self, transform: &DAffine3) -> Bounds {
        Bounds::of_reach(transform, |way| self.end(0).reach(way).max(self.end(1).reach(way)))
    }

    fn contains(&self, point: DVec3) -> bool {
        let share = (point - self.foot).dot(self.axis) / self.height;
        let radius = self.radii[0] + (self.radii[1] - self.radii[0]) * share;
        (0.0..=1.0).contains(&share) && (point - self.foot).cross(self.axis).length_squared() < radius * radius
    }

    fn baked(&self, transform: &DAffine3) -> Option<Shape> {
        let scale = even_scale(transform)?;
        let (foot, axis) = (transform.transform_point3(self.foot), transform.transform_vector3(self.axis).normalize());
        Some(Self { foot, axis, height: self.height * scale, radii: self.radii.map(|radius| radius * scale) }.into())
    }
}
