use super::{Crossing, Disk, Patch, Primitive, sphere::around};
use crate::math::{Bounds, ROUNDING, Ray};
use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};
use std::f64::consts::TAU;

/// Round the y axis.
pub struct Torus {
    pub center: DVec3,
    pub radius: f64,
    pub tube: f64,
}

impl Torus {
    /// From the nearest point of the circle in the tube's middle.
    #[inline]
    fn off_circle(&self, offset: DVec3) -> DVec3 {
        offset - offset.with_y(0.0).normalize_or(DVec3::X) * self.radius
    }
}

impl Primitive for Torus {
    /// The turning points of the torus' quartic part the ray into stretches with one root at most. That is then found
    /// from the distance to the circle, which stays accurate for a thin tube.
    #[inline(never)]
    fn cross(&self, ray: &Ray, near: f64, far: f64) -> Option<Crossing> {
        let (speed, direction) = (ray.direction.length(), ray.direction.normalize());
        let shift = (self.center - ray.origin).dot(direction);
        let start = ray.origin - self.center + direction * shift;
        let half = ((self.radius + self.tube).powi(2) * 1.001 - start.length_squared()).sqrt();
        let (mut low, end) = ((near * speed - shift).max(-half), (far * speed - shift).min(half));
        if half.is_nan() || low >= end {
            return None;
        }
        let square = self.radius * self.radius;
        let p =
            start.length_squared() + square - self.tube * self.tube - 2.0 * square * direction.xz().length_squared();
        let gap = |t: f64| {
            let off = self.off_circle(start + direction * t);
            (off.length_squared() - self.tube * self.tube, 2.0 * off.dot(direction))
        };
        let is_inside = gap(low).0 < 0.0;
        for turn in cubic_roots(p, -2.0 * square * start.xz().dot(direction.xz())).into_iter().chain([end]) {
            let mut high = turn.min(end);
            if high > low && (gap(high).0 < 0.0) != is_inside {
                let mut t = low.midpoint(high);
                for _ in 0..60 {
                    let (value, slope) = gap(t);
                    *if (value < 0.0) == is_inside { &mut low } else { &mut high } = t;
                    let step = value / slope;
                    t = if (low..=high).contains(&(t - step)) { t - step } else { low.midpoint(high) };
                    if step.abs() < half * 1e-14 {
                        break;
                    }
                }
                return Crossing::within((t + shift) / speed, 0, near, far);
            }
            low = low.max(high);
        }
        None
    }

    fn patch(&self, point: DVec3, _part: u32) -> Patch {
        Patch::new(self.off_circle(point - self.center).normalize_or(DVec3::Y), (self.radius + self.tube) * ROUNDING)
    }

    /// `v` goes round the tube from its inner side.
    fn uv(&self, point: DVec3, _part: u32) -> DVec2 {
        let offset = point - self.center;
        DVec2::new(around(offset), offset.y.atan2(offset.xz().length() - self.radius) / TAU + 0.5)
    }

    fn uv_ends(&self, _part: u32) -> [bool; 2] {
        [false; 2]
    }

    fn bounds(&self) -> Bounds {
        Bounds::around(self.center, DVec3::new(self.radius, 0.0, self.radius) + self.tube)
    }

    fn bounds_under(&self, transform: &DAffine3) -> Bounds {
        let circle = Disk { center: self.center, normal: DVec3::Y, radius: self.radius };
        Bounds::of_reach(transform, |way| circle.reach(way) + way.length() * self.tube)
    }

    fn contains(&self, point: DVec3) -> bool {
        self.off_circle(point - self.center).length_squared() < self.tube * self.tube
    }
}

/// The real roots of `t³ + p t + q`, the least first. A lone one is given three times.
fn cubic_roots(p: f64, q: f64) -> [f64; 3] {
    let excess = q * q / 4.0 + p * p * p / 27.0;
    if excess >= 0.0 {
        let u = -(q / 2.0 + excess.sqrt().copysign(q)).cbrt();
        return [if u == 0.0 { 0.0 } else { u - p / (3.0 * u) }; 3];
    }
    let size = 2.0 * (-p / 3.0).sqrt();
    let angle = (3.0 * q / (p * size)).clamp(-1.0, 1.0).acos();
    [2.0, 1.0, 0.0].map(|turns| size * ((angle - turns * TAU) / 3.0).cos())
}
