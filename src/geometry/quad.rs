use super::triangle::Sight;
use super::{Crossing, Patch, Primitive, Shape, Triangle};
use crate::math::{Bounds, ROUNDING, Ray, magnitude, unless};
use glam::{DAffine3, DVec2, DVec3};

/// The triangles 0-1-2 and 0-2-3, which need not lie in one plane.
#[derive(Clone, Copy)]
pub struct Quad {
    pub corners: [DVec3; 4],
    /// Most quads are parallelograms, which are quicker to trace.
    even: Option<Parallelogram>,
}

#[derive(Clone, Copy)]
struct Parallelogram {
    normal: DVec3,
    /// Their dot products with an offset from the first corner are its `uv`.
    shares: [DVec3; 2],
    /// How far `uv` may be from the middle: a hair over a half, so that no ray slips between neighbours.
    reach: f64,
}

impl Quad {
    pub fn new(corners @ [a, b, c, d]: [DVec3; 4]) -> Self {
        let (normal, size) = ((b - a).cross(d - a), magnitude(a).max(magnitude(c)));
        let shares = [(d - a).cross(normal), normal.cross(b - a)].map(|side| side / normal.length_squared());
        let is_even = magnitude(a + c - b - d) <= size * 1e-15 && shares.iter().all(|side| side.is_finite());
        let reach = 0.5 + size * 1e-14 * magnitude(shares[0]).max(magnitude(shares[1]));
        Self { corners, even: is_even.then(|| Parallelogram { normal: normal.normalize(), shares, reach }) }
    }

    #[inline(always)]
    pub fn half(&self, part: u32) -> Triangle {
        let second = 1 + (part as usize & 1);
        Triangle { corners: [self.corners[0], self.corners[second], self.corners[second + 1]] }
    }

    #[inline(always)]
    pub fn is_even(&self) -> bool {
        self.even.is_some()
    }

    /// As [`super::Sphere::distance`], if it is a parallelogram.
    #[inline(always)]
    pub fn distance(&self, ray: &Ray, _near: f64) -> f64 {
        let Some(Parallelogram { normal, shares, reach }) = &self.even else { return f64::NAN };
        let offset = ray.origin - self.corners[0];
        let t = -offset.dot(*normal) / ray.direction.dot(*normal);
        let [u, v] = shares.each_ref().map(|side| (offset.dot(*side) - 0.5 + ray.direction.dot(*side) * t).abs());
        unless(if u > v { u } else { v } > *reach, t)
    }

    #[inline(never)]
    fn cross_halves(&self, ray: &Ray, near: f64, far: f64) -> Option<Crossing> {
        let sight = Sight::new(ray);
        let first = sight.cross(&self.half(0), 0, near, far);
        sight.cross(&self.half(1), 1, near, first.map_or(far, |first| first.t)).or(first)
    }
}

impl Primitive for Quad {
    #[inline(always)]
    fn cross(&self, ray: &Ray, near: f64, far: f64) -> Option<Crossing> {
        if self.is_even() {
            Crossing::within(self.distance(ray, near), 0, near, far)
        } else {
            self.cross_halves(ray, near, far)
        }
    }

    #[inline(always)]
    fn patch(&self, point: DVec3, part: u32) -> Patch {
        match &self.even {
            Some(even) => Patch::new(even.normal, magnitude(self.corners[0]) * ROUNDING),
            None => self.half(part).patch(point, 0),
        }
    }

    fn uv(&self, point: DVec3, part: u32) -> DVec2 {
        let DVec2 { x, y } = self.half(part).uv(point, 0);
        if part == 0 { DVec2::new(x + y, y) } else { DVec2::new(x, x + y) }
    }

    fn bounds(&self) -> Bounds {
        Bounds::of_points(self.corners)
    }

    fn bounds_under(&self, transform: &DAffine3) -> Bounds {
        Bounds::of_points(self.corners.map(|corner| transform.transform_point3(corner)))
    }

    fn is_solid(&self) -> bool {
        false
    }

    fn contains(&self, _point: DVec3) -> bool {
        false
    }

    fn baked(&self, transform: &DAffine3) -> Option<Shape> {
        let mut corners = self.corners.map(|corner| transform.transform_point3(corner));
        if transform.matrix3.determinant() < 0.0 {
            corners.swap(1, 3);
        }
        Some(Self::new(corners).into())
    }
}
