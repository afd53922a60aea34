use super::triangle::Sight;
use super::{Crossing, Patch, Primitive, Shape, Triangle};
use crate::math::{Bounds, Ray};
use glam::{DAffine3, DVec2, DVec3};

/// The triangles 0-1-2 and 0-2-3, which need not lie in one plane.
#[derive(Clone, Copy)]
pub struct Quad {
    pub corners: [DVec3; 4],
}

impl Quad {
    #[inline(always)]
    pub fn half(&self, part: u32) -> Triangle {
        let second = 1 + (part as usize & 1);
        Triangle { corners: [self.corners[0], self.corners[second], self.corners[second + 1]] }
    }
}

impl Primitive for Quad {
    #[inline(always)]
    fn cross(&self, ray: &Ray, near: f64, far: f64) -> Option<Crossing> {
        let (sight, [a, b, c, d]) = (Sight::new(ray), self.corners);
        let (a, b, c, d) = (sight.project(a), sight.project(b), sight.project(c), sight.project(d));
        let (first, second) = (Sight::pierces(a, b, c), Sight::pierces(a, c, d));
        let cross = |part: u32, far: f64| Crossing::within(sight.depth(&self.half(part)), part, near, far);
        if first != second {
            cross(second.into(), far)
        } else if first {
            let one = cross(0, far);
            cross(1, one.map_or(far, |one| one.t)).or(one)
        } else {
            None
        }
    }

    #[inline]
    fn patch(&self, point: DVec3, part: u32) -> Patch {
        self.half(part).patch(point, 0)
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
        Some(Self { corners }.into())
    }
}
