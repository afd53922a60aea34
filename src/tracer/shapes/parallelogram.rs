use super::{Crossing, Extent, Formulas, Patch, Quad, Search, Shape, Spot, Uv};
use crate::tracer::lanes::{Double, Float, Lanes, Mask, Point, Ray, Word, branch, inlined, record};
use crate::tracer::math::{Bounds, magnitude};
use glam::{DAffine3, DVec3};

record! {
    /// A quad whose opposite sides are equal.
    pub struct Parallelogram {
        corner: Point<L>,
        normal: Point<L>,
        /// Their dot products with an offset from the corner are its `uv`.
        gradients: [Point<L>; 2],
        /// How far `uv` may be from the middle: a hair over a half, so that no ray slips between neighbours.
        reach: Double<L>,
        sides: [Point<L>; 2],
    }
}

impl Parallelogram {
    pub(super) fn new([a, b, c, d]: [DVec3; 4]) -> Option<Self> {
        let normal = (b - a).cross(d - a);
        let size = magnitude(a).max(magnitude(c));
        let gradients = [(d - a).cross(normal), normal.cross(b - a)].map(|side| side / normal.length_squared());
        let is_one = magnitude(a + c - b - d) <= size * 1e-15 && gradients.iter().all(|side| side.is_finite());
        is_one.then(|| Self {
            corner: a.into(),
            normal: normal.normalize().into(),
            gradients: gradients.map(Into::into),
            reach: (0.5 + size * 1e-14 * magnitude(gradients[0]).max(magnitude(gradients[1]))).into(),
            sides: [(b - a).into(), (d - a).into()],
        })
    }

    pub fn as_quad(&self) -> Quad {
        let Self { corner, sides: [across, up], .. } = *self;
        Quad { corners: [corner, corner + across, corner + across + up, corner + up] }
    }
}

impl<L: Lanes> Formulas<L> for Parallelogram<L> {
    #[inline(always)]
    fn cross(&self, search: &Search<L>) -> Crossing<L> {
        let Ray { origin, direction } = search.ray;
        let offset = origin - self.corner;
        let t = -offset.dot(self.normal) / direction.dot(self.normal);
        let within_sides = inlined!(|| {
            let offset = offset + direction * t;
            let across = (offset.dot(self.gradients[0]) - 0.5).abs();
            let up = (offset.dot(self.gradients[1]) - 0.5).abs();
            search.accept(t, across.max(up).le(if L::IS_NARROW { self.reach + 4.0 * L::ROUNDING } else { self.reach }))
        });
        if !search.any_will_do {
            return within_sides();
        }
        // Shadow rays that start on a wall or end on a panel are within its box, but hardly ever cross its plane.
        branch!(search.active & t.gt(search.near) & t.lt(search.far), Crossing::none(t.lanes()), within_sides())
    }

    #[inline(always)]
    fn patch(&self, _: &Spot<L>) -> Patch<L> {
        Patch::flat(self.normal, self.corner)
    }

    #[inline(always)]
    fn uv(&self, spot: &Spot<L>) -> Uv<L> {
        let offset = spot.point - self.corner;
        Uv::new([offset.dot(self.gradients[0]), offset.dot(self.gradients[1])], [true; 2])
    }

    #[inline(always)]
    fn anchor(&self, _: &Spot<L>) -> (Point<L>, f64) {
        (self.corner, 0.0)
    }

    #[inline(always)]
    fn sample_area(&self, [u, v]: [Float<L>; 2], _: Mask<L>) -> Option<(Point<L>, Word<L>)> {
        Some((self.corner + self.sides[0] * u.widen() + self.sides[1] * v.widen(), u.lanes().word(0)))
    }
}

impl Extent for Parallelogram {
    fn bounds_under(&self, transform: &DAffine3) -> Bounds {
        self.as_quad().bounds_under(transform)
    }

    fn width(&self) -> f64 {
        self.as_quad().width()
    }

    fn is_solid(&self) -> bool {
        false
    }

    fn is_pane(&self) -> bool {
        true
    }

    fn area(&self) -> Option<f64> {
        self.as_quad().area()
    }

    fn baked(&self, transform: &DAffine3) -> Option<Shape> {
        self.as_quad().baked(transform)
    }
}
