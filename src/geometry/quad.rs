use super::triangle::Sight;
use super::{Crossing, Patch, Patches, Primitive, Quick, Shape, Triangle};
use crate::math::wide::{Doubles, Either, LANES, Points};
use crate::math::{Bounds, ROUNDING, Ray, Rays, magnitude, unless};
use fearless_simd::prelude::*;
use glam::{DAffine3, DVec2, DVec3};

/// The triangles 0-1-2 and 0-2-3, which need not lie in one plane.
#[derive(Clone, Copy)]
pub struct Quad {
    pub corners: [DVec3; 4],
    /// Most quads are parallelograms, which are quicker to trace.
    is_even: bool,
    even: Parallelogram,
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
        Self { corners, is_even, even: Parallelogram { normal: normal.normalize_or_zero(), shares, reach } }
    }

    #[inline(always)]
    pub fn half(&self, part: u32) -> Triangle {
        let second = 1 + (part as usize & 1);
        Triangle { corners: [self.corners[0], self.corners[second], self.corners[second + 1]] }
    }

    #[inline(always)]
    fn cross_even(&self, ray: &Ray, near: f64, far: f64) -> Option<Crossing> {
        let Parallelogram { normal, shares, reach } = &self.even;
        let offset = ray.origin - self.corners[0];
        let t = -offset.dot(*normal) / ray.direction.dot(*normal);
        let [u, v] = shares.each_ref().map(|side| (offset.dot(*side) - 0.5 + ray.direction.dot(*side) * t).abs());
        Crossing::within(unless(if u > v { u } else { v } > *reach, t), 0, near, far)
    }

    #[inline(never)]
    fn cross_halves(&self, ray: &Ray, near: f64, far: f64) -> Option<Crossing> {
        let sight = Sight::new(ray);
        let first = sight.cross(&self.half(0), 0, near, far);
        sight.cross(&self.half(1), 1, near, first.map_or(far, |first| first.t)).or(first)
    }
}

impl Quick for Quad {
    #[inline(always)]
    fn of(shape: &Shape) -> Option<&Self> {
        if let Shape::Quad(quad) = shape
            && quad.is_even
        {
            Some(quad)
        } else {
            None
        }
    }

    #[inline(always)]
    fn distances<S: Simd>(all: &[&Self; LANES], Rays { origin, direction }: &Rays<S>) -> Doubles<S> {
        let simd = origin.x.simd;
        let offset = *origin - Points::gather(simd, |lane| all[lane].corners[0]);
        let normal = Points::gather(simd, |lane| all[lane].even.normal);
        let t = -offset.dot(normal) / direction.dot(normal);
        let across = Points::gather(simd, |lane| all[lane].even.shares[0]);
        let up = Points::gather(simd, |lane| all[lane].even.shares[1]);
        let u = (offset.dot(across) - 0.5 + direction.dot(across) * t).abs();
        let v = (offset.dot(up) - 0.5 + direction.dot(up) * t).abs();
        t.or(0.0, u.greater(v).simd_le(Doubles::from_fn(simd, |lane| all[lane].even.reach)))
    }

    #[inline(always)]
    fn patches<S: Simd>(all: &[&Self; LANES], points: Points<S>) -> Patches<S> {
        let error = Points::gather(points.x.simd, |lane| all[lane].corners[0]).magnitude() * ROUNDING;
        Patches { normal: Points::gather(points.x.simd, |lane| all[lane].even.normal), error }
    }
}

impl Primitive for Quad {
    #[inline(always)]
    fn cross(&self, ray: &Ray, near: f64, far: f64) -> Option<Crossing> {
        if self.is_even { self.cross_even(ray, near, far) } else { self.cross_halves(ray, near, far) }
    }

    #[inline(always)]
    fn patch(&self, point: DVec3, part: u32) -> Patch {
        if self.is_even {
            Patch::new(self.even.normal, magnitude(self.corners[0]) * ROUNDING)
        } else {
            self.half(part).patch(point, 0)
        }
    }

    fn uv(&self, point: DVec3, part: u32) -> DVec2 {
        let DVec2 { x, y } = self.half(part).uv(point, 0);
        if part == 0 { DVec2::new(x + y, y) } else { DVec2::new(x, x + y) }
    }

    fn anchor(&self, _point: DVec3, _part: u32) -> Option<DVec3> {
        Some(self.corners[0])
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
