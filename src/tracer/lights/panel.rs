//! A flat quad or a triangle that emits. It is sampled by solid angle from near, and by area from afar, where that is as
//! good and much cheaper.

use crate::tracer::lanes::series::{atan2, cos_sin};
use crate::tracer::lanes::{Double, Float, Lanes, Mask, Point, branch, kernel, record};
use crate::tracer::sampling::split;
use crate::tracer::shapes::Quad;
use glam::DVec3;

record! {
    pub struct Panel {
        /// A triangle has its last corner twice.
        quad: Quad<L>,
        pub normal: Point<L>,
        pub area: Double<L>,
        is_parallelogram: Mask<L>,
    }

    /// A triangle on the sphere of directions. Its corners have length 1.
    struct SphericalTriangle {
        corners: [Point<L>; 3],
        solid_angle: Double<L>,
    }
}

impl Panel {
    /// There is none if the corners do not lie in one plane.
    pub fn new(corners @ [a, b, c, d]: [DVec3; 4]) -> Option<Self> {
        let first = (b - a).cross(c - a);
        let second = (c - a).cross(d - a);
        let normal = (first + second).try_normalize()?;
        let area = (first.length() + second.length()) / 2.0;
        (2.0 * area <= (first + second).length() * (1.0 + 1e-14)).then(|| Self {
            quad: Quad::new(corners),
            normal: normal.into(),
            area: area.into(),
            is_parallelogram: ((a + c).distance(b + d) < a.distance(c) * 1e-10).into(),
        })
    }
}

impl<L: Lanes> SphericalTriangle<L> {
    #[inline(always)]
    fn new(corners @ [a, b, c]: [Point<L>; 3]) -> Self {
        Self { corners, solid_angle: atan2(a.dot(b.cross(c)).abs(), 1.0 + a.dot(b) + b.dot(c) + c.dot(a)) * 2.0 }
    }

    /// A direction, evenly over it. The third corner moves towards the first until `u` of the area is left.
    #[inline(always)]
    fn sample(&self, [u, v]: [Double<L>; 2]) -> Point<L> {
        let [a, b, c] = self.corners;
        let zero = Point::even(u.constant(0.0));
        let along = (c - a * c.dot(a)).normalize_or(zero);
        let [cosine, sine] = cos_sin(u * self.solid_angle * 0.5);
        // Their ratio is the tangent of half of the arc from the first corner to the moved one.
        let rise = sine * (1.0 + a.dot(b));
        let run = cosine * a.dot(b.cross(along)).abs() - sine * b.dot(along);
        let moved =
            (a * (run.square() - rise.square()) + along * (rise * run * 2.0)) * (run.square() + rise.square()).recip();
        let drop = v * (1.0 - moved.dot(b));
        b * (1.0 - drop) + (moved - b * moved.dot(b)).normalize_or(zero) * (drop * (2.0 - drop)).safe_sqrt()
    }
}

impl<L: Lanes> Panel<L> {
    /// Its two halves, as seen from a point.
    #[inline(always)]
    fn seen_from(&self, point: Point<L>) -> [SphericalTriangle<L>; 2] {
        kernel!(point.lanes(), {
            let zero = Point::even(point.lanes().double(0.0));
            let mut corners = self.quad.corners;
            for corner in &mut corners {
                *corner = (*corner - point).normalize_or(zero);
            }
            let [a, b, c, d] = corners;
            [SphericalTriangle::new([a, b, c]), SphericalTriangle::new([a, c, d])]
        })
    }

    /// A direction towards it, the distance, and the density.
    #[inline(always)]
    pub fn sample(&self, from: Point<L>, is_near: Mask<L>, [u, v]: [Float<L>; 2]) -> (Point<L>, Double<L>, Float<L>) {
        let [a, b, _, d] = self.quad.corners;
        let [u, v] = [u.widen(), v.widen()];
        let point = branch!(!self.is_parallelogram, a + (b - a) * u + (d - a) * v, self.quad.point_at([u, v]).0);
        let distance = (point - from).length();
        let direction = (point - from) * distance.recip();
        branch!(is_near, (direction, distance, self.pdf_by_area(direction, distance)), {
            let [first, second] = self.seen_from(from);
            let (is_first, rest) = split(u, first.solid_angle, second.solid_angle);
            let direction = kernel!(u.lanes(), is_first.select(first, second).sample([rest, v]));
            let distance = (a - from).dot(self.normal) / direction.dot(self.normal);
            (direction, distance, (first.solid_angle + second.solid_angle).narrow().recip())
        })
    }

    #[inline(always)]
    pub fn pdf(&self, from: Point<L>, is_near: Mask<L>, direction: Point<L>, distance: Double<L>) -> Float<L> {
        branch!(is_near, self.pdf_by_area(direction, distance), {
            let [first, second] = self.seen_from(from);
            (first.solid_angle + second.solid_angle).narrow().recip()
        })
    }

    #[inline(always)]
    fn pdf_by_area(&self, direction: Point<L>, distance: Double<L>) -> Float<L> {
        (distance.square() / (direction.dot(self.normal).abs() * self.area)).narrow()
    }
}
