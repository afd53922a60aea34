use super::{Crossing, Patch, Primitive, polygon};
use crate::bvh::Bvh;
use crate::math::{Bounds, ROUNDING, Ray, magnitude};
use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};

const BOTTOM: u32 = u32::MAX - 1;
const TOP: u32 = u32::MAX;

/// An outline of `[x, z]` points, raised from y = 0. Its parts are its walls and its two ends.
pub struct Prism {
    /// The last is the first again.
    outline: Vec<DVec2>,
    /// The way along the outline to each point.
    lengths: Vec<f64>,
    height: f64,
    walls: Bvh,
    bounds: Bounds,
}

fn corners(outline: &[DVec2], height: f64) -> impl Iterator<Item = DVec3> {
    outline.iter().flat_map(move |point| [0.0, height].map(|y| DVec3::new(point.x, y, point.y)))
}

impl Prism {
    pub fn new(mut outline: Vec<DVec2>, height: f64) -> Self {
        outline.extend(outline.first().copied());
        outline.dedup();
        if polygon::signed_area(&outline) > 0.0 {
            outline.reverse();
        }
        let walls = Bvh::build(outline.len().saturating_sub(1), |wall| {
            Bounds::of_points(corners(&outline[wall..wall + 2], height))
        });
        Self {
            bounds: Bounds::of_points(corners(&outline, height)),
            lengths: polygon::lengths(&outline),
            outline,
            height,
            walls,
        }
    }

    fn covers(&self, point: DVec3) -> bool {
        polygon::encloses(&self.outline, &self.walls, &Ray::new(point.with_y(self.height / 2.0), DVec3::X), point.xz())
    }
}

impl Primitive for Prism {
    #[inline(never)]
    fn cross(&self, ray: &Ray, near: f64, far: f64) -> Option<Crossing> {
        let mut found = Crossing::nearest(&self.walls, ray, near, far, |wall, far| {
            let (a, b, way) =
                (self.outline[wall] - ray.origin.xz(), self.outline[wall + 1] - ray.origin.xz(), ray.direction.xz());
            let t = a.perp_dot(b - a) / way.perp_dot(b - a);
            (t > near
                && t < far
                && way.perp_dot(a) * way.perp_dot(b) <= 0.0
                && (0.0..=self.height).contains(&ray.at(t).y))
            .then_some(t)
        });
        for (part, y) in [(BOTTOM, 0.0), (TOP, self.height)] {
            let end =
                Crossing::within((y - ray.origin.y) / ray.direction.y, part, near, found.map_or(far, |found| found.t));
            found = end.filter(|end| self.covers(ray.at(end.t))).or(found);
        }
        found
    }

    fn patch(&self, _point: DVec3, part: u32) -> Patch {
        let normal = match part {
            BOTTOM => DVec3::NEG_Y,
            TOP => DVec3::Y,
            wall => {
                let along = (self.outline[wall as usize + 1] - self.outline[wall as usize]).normalize_or(DVec2::X);
                DVec3::new(-along.y, 0.0, along.x)
            }
        };
        Patch::new(normal, magnitude(self.bounds.size()) * ROUNDING)
    }

    /// The picture goes once round the walls, and fills the box of each end.
    fn uv(&self, point: DVec3, part: u32) -> DVec2 {
        let shares = (point - self.bounds.min) / self.bounds.size();
        if part >= BOTTOM {
            return DVec2::new(shares.x, if part == TOP { 1.0 - shares.z } else { shares.z });
        }
        DVec2::new(polygon::share_along(&self.outline, &self.lengths, part as usize, point.xz()), shares.y)
    }

    fn uv_ends(&self, part: u32) -> [bool; 2] {
        [part >= BOTTOM, true]
    }

    fn anchor(&self, _point: DVec3, part: u32) -> Option<DVec3> {
        Some(match part {
            BOTTOM => DVec3::ZERO,
            TOP => DVec3::Y * self.height,
            wall => self.outline[wall as usize].extend(0.0).xzy(),
        })
    }

    fn bounds(&self) -> Bounds {
        self.bounds
    }

    fn bounds_under(&self, transform: &DAffine3) -> Bounds {
        Bounds::of_points(corners(&self.outline, self.height).map(|corner| transform.transform_point3(corner)))
    }

    fn contains(&self, point: DVec3) -> bool {
        self.bounds.holds(point) && self.covers(point)
    }
}
