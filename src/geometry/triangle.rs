use super::{Crossing, Patch, Primitive, Shape};
use crate::math::wide::{Doubles, Either, Points, Triple};
use crate::math::{Bounds, ROUNDING, Ray, Rays, magnitude};
use fearless_simd::prelude::*;
use glam::{DAffine3, DVec2, DVec3};

/// Its front is where the corners run counter-clockwise.
#[derive(Clone, Copy)]
pub struct Triangle {
    pub corners: [DVec3; 3],
}

/// Looks along a ray, so that a hit is a matter of three signs in the plane.
///
/// A corner lands on the same point for every triangle that shares it, and rounding can make an edge's sign zero but
/// never wrong. So no ray slips between neighbours.
pub(super) struct Sight<'a> {
    ray: &'a Ray,
    across: DVec3,
    up: DVec3,
}

impl<'a> Sight<'a> {
    #[inline(always)]
    pub fn new(ray: &'a Ray) -> Self {
        let d = ray.direction;
        let sideways = d.x.abs() > d.z.abs();
        let across = std::hint::select_unpredictable(sideways, DVec3::new(-d.y, d.x, 0.0), DVec3::new(0.0, -d.z, d.y));
        Self { ray, across, up: d.cross(across) }
    }

    #[inline(always)]
    pub fn project(&self, corner: DVec3) -> DVec2 {
        let offset = corner - self.ray.origin;
        DVec2::new(offset.dot(self.across), offset.dot(self.up))
    }

    /// Whether the ray's line passes through the triangle with these projected corners.
    #[inline(always)]
    pub fn pierces(a: DVec2, b: DVec2, c: DVec2) -> bool {
        let (u, v, w) = (a.perp_dot(b), b.perp_dot(c), c.perp_dot(a));
        ((u >= 0.0) & (v >= 0.0) & (w >= 0.0) | (u <= 0.0) & (v <= 0.0) & (w <= 0.0)) & (u + v + w != 0.0)
    }

    /// Where the ray meets the triangle's plane.
    #[inline(always)]
    pub fn depth(&self, triangle: &Triangle) -> f64 {
        let normal = triangle.normal();
        (triangle.corners[0] - self.ray.origin).dot(normal) / self.ray.direction.dot(normal)
    }

    #[inline(always)]
    pub fn cross(&self, triangle: &Triangle, part: u32, near: f64, far: f64) -> Option<Crossing> {
        let [a, b, c] = triangle.corners;
        if !Self::pierces(self.project(a), self.project(b), self.project(c)) {
            return None;
        }
        Crossing::within(self.depth(triangle), part, near, far)
    }
}

/// What [`Sight::cross`] finds, to the bit, for eight rays and triangles. Where there is no crossing it gives 0.
#[inline(always)]
pub(super) fn depths<S: Simd>(Rays { origin, direction: d }: &Rays<S>, [a, b, c]: &[Points<S>; 3]) -> Doubles<S> {
    let sideways = d.x.abs().simd_gt(d.z.abs());
    let across = Triple { x: (-d.y).or(0.0, sideways), y: sideways.select(d.x, -d.z), z: d.y.or(0.0, !sideways) };
    let (up, [to_a, to_b, to_c]) = (d.cross(across), [*a - *origin, *b - *origin, *c - *origin]);
    let ([ax, bx, cx], [ay, by, cy]) =
        ([to_a.dot(across), to_b.dot(across), to_c.dot(across)], [to_a.dot(up), to_b.dot(up), to_c.dot(up)]);
    let (u, v, w) = (ax * by - ay * bx, bx * cy - by * cx, cx * ay - cy * ax);
    let pierces = u.min(v).min(w).simd_ge(0.0) ^ u.max(v).max(w).simd_le(0.0);
    let normal = (*b - *a).cross(*c - *a);
    (to_a.dot(normal) / d.dot(normal)).or(0.0, pierces)
}

impl Triangle {
    /// Points to the front, and is twice as long as the area.
    #[inline(always)]
    pub fn normal(&self) -> DVec3 {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a)
    }
}

impl Primitive for Triangle {
    #[inline]
    fn cross(&self, ray: &Ray, near: f64, far: f64) -> Option<Crossing> {
        Sight::new(ray).cross(self, 0, near, far)
    }

    #[inline]
    fn patch(&self, _point: DVec3, _part: u32) -> Patch {
        Patch::new(self.normal().normalize_or(DVec3::Y), magnitude(self.corners[0]) * ROUNDING)
    }

    /// The shares of the second and the third corner.
    #[inline]
    fn uv(&self, point: DVec3, _part: u32) -> DVec2 {
        let ([a, b, c], normal) = (self.corners, self.normal());
        DVec2::new((point - a).cross(c - a).dot(normal), (b - a).cross(point - a).dot(normal)) / normal.length_squared()
    }

    fn anchor(&self, _point: DVec3, _part: u32) -> Option<DVec3> {
        Some(self.corners[0])
    }

    #[inline]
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
            corners.swap(1, 2);
        }
        Some(Self { corners }.into())
    }
}
