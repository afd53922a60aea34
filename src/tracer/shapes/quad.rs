use super::{Crossing, Extent, Formulas, Parallelogram, Patch, Search, Shape, Spot, Triangle, Uv};
use crate::tracer::lanes::{Double, Float, Lanes, Mask, One, Point, Word, record};
use crate::tracer::math::Bounds;
use crate::tracer::sampling::split;
use glam::{DAffine3, DVec3};

record! {
    /// The triangles 0-1-2 and 0-2-3, which need not lie in one plane. They are its two parts.
    pub struct Quad {
        pub corners: [Point<L>; 4],
    }
}

impl Quad {
    /// Most quads are parallelograms, which are quicker to trace.
    pub fn through(corners: [DVec3; 4]) -> Shape {
        Parallelogram::new(corners).map_or_else(|| Self::new(corners).into(), Shape::from)
    }

    pub fn new(corners: [DVec3; 4]) -> Self {
        Self { corners: corners.map(Into::into) }
    }

    pub fn points(&self) -> [DVec3; 4] {
        self.corners.map(Point::<One>::get)
    }
}

impl<L: Lanes> Quad<L> {
    #[inline(always)]
    pub fn halves(&self) -> [Triangle<L>; 2] {
        let [a, b, c, d] = self.corners;
        [Triangle { corners: [a, b, c] }, Triangle { corners: [a, c, d] }]
    }

    #[inline(always)]
    fn half(&self, part: Word<L>) -> Triangle<L> {
        let [first, second] = self.halves();
        part.eq(0).select(first, second)
    }

    /// A point and its part, drawn evenly by two numbers in [0, 1).
    #[inline(always)]
    pub fn point_at(&self, [u, v]: [Double<L>; 2]) -> (Point<L>, Word<L>) {
        let [first, second] = self.halves();
        let (is_first, rest) = split(v, first.normal().length(), second.normal().length());
        (is_first.select(first, second).point_at([u, rest]), is_first.select(u.lanes().word(0), 1))
    }
}

impl<L: Lanes> Formulas<L> for Quad<L> {
    #[inline(always)]
    fn cross(&self, search: &Search<L>) -> Crossing<L> {
        let [first, second] = self.halves();
        first.cross(search).nearer(second.cross(search).on(search.active.lanes().word(1)))
    }

    #[inline(always)]
    fn patch(&self, spot: &Spot<L>) -> Patch<L> {
        self.half(spot.part).patch(spot)
    }

    #[inline(always)]
    fn uv(&self, spot: &Spot<L>) -> Uv<L> {
        let [_, second, third] = self.half(spot.part).barycentric(spot.point);
        Uv::new(spot.part.eq(0).select([second + third, third], [second, second + third]), [true; 2])
    }

    #[inline(always)]
    fn anchor(&self, _: &Spot<L>) -> (Point<L>, f64) {
        (self.corners[0], 0.0)
    }

    #[inline(always)]
    fn sample_area(&self, [u, v]: [Float<L>; 2], _: Mask<L>) -> Option<(Point<L>, Word<L>)> {
        Some(self.point_at([u.widen(), v.widen()]))
    }
}

impl Extent for Quad {
    fn bounds_under(&self, transform: &DAffine3) -> Bounds {
        Bounds::of_points(self.points().map(|corner| transform.transform_point3(corner)))
    }

    fn width(&self) -> f64 {
        let [first, second] = self.halves();
        first.width().max(second.width())
    }

    fn is_solid(&self) -> bool {
        false
    }

    fn is_pane(&self) -> bool {
        true
    }

    fn area(&self) -> Option<f64> {
        self.halves().iter().map(Triangle::area).sum()
    }

    fn baked(&self, transform: &DAffine3) -> Option<Shape> {
        let mut corners = self.points().map(|corner| transform.transform_point3(corner));
        if transform.matrix3.determinant() < 0.0 {
            corners.swap(1, 3);
        }
        Some(Self::through(corners))
    }
}
