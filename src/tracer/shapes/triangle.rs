use super::{Crossing, Extent, Formulas, Patch, Search, Shape, Spot, Uv};
use crate::tracer::lanes::{Double, Float, Lanes, Mask, One, Point, Ray, Vec3, Word, branch, record};
use crate::tracer::math::Bounds;
use glam::{DAffine3, DVec3};

record! {
    /// Its front is where the corners run counter-clockwise.
    pub struct Triangle {
        pub corners: [Point<L>; 3],
    }
}

impl Triangle {
    #[inline(always)]
    pub fn new([a, b, c]: [DVec3; 3]) -> Self {
        Self { corners: [a.into(), b.into(), c.into()] }
    }

    #[inline(always)]
    pub fn points(&self) -> [DVec3; 3] {
        self.corners.map(Point::<One>::get)
    }
}

impl<L: Lanes> Triangle<L> {
    /// It points to the front, and is twice as long as the area.
    #[inline(always)]
    pub fn normal(&self) -> Point<L> {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a)
    }

    /// Where the ray's line passes through it.
    ///
    /// The corners are seen along the ray, so that a hit is a matter of three signs in the plane. A corner lands on the same
    /// point for every triangle that shares it, and rounding can make an edge's sign zero but never wrong. So no ray slips
    /// between neighbours.
    #[inline(always)]
    fn is_pierced(&self, Ray { origin, direction }: &Ray<L>) -> Mask<L> {
        let is_sideways = direction.x.abs().gt(direction.z.abs());
        let across = Vec3::new(
            is_sideways.select(-direction.y, 0.0),
            is_sideways.select(direction.x, -direction.z),
            (!is_sideways).select(direction.y, 0.0),
        );
        let up = direction.cross(across);
        let [a, b, c] = [self.corners[0] - *origin, self.corners[1] - *origin, self.corners[2] - *origin];
        let [ax, bx, cx] = [a.dot(across), b.dot(across), c.dot(across)];
        let [ay, by, cy] = [a.dot(up), b.dot(up), c.dot(up)];
        let sides = Vec3::new(ax * by - ay * bx, bx * cy - by * cx, cx * ay - cy * ax);
        // If all three are zero, the triangle is seen edge on.
        sides.min_element().ge(0.0) ^ sides.max_element().le(0.0)
    }

    /// The barycentric coordinates of a point: the weight of each corner in it.
    #[inline(always)]
    pub fn barycentric(&self, point: Point<L>) -> [Double<L>; 3] {
        let [a, b, c] = self.corners;
        let normal = self.normal();
        let inverse = normal.length_squared().recip();
        let second = (point - a).cross(c - a).dot(normal) * inverse;
        let third = (b - a).cross(point - a).dot(normal) * inverse;
        [1.0 - second - third, second, third]
    }

    /// How the weights of the second and the third corner change along it.
    #[inline(always)]
    pub fn barycentric_gradients(&self) -> [Point<L>; 2] {
        let [a, b, c] = self.corners;
        let normal = self.normal();
        let normal = normal * normal.length_squared().recip();
        [(c - a).cross(normal), normal.cross(b - a)]
    }

    /// A point, drawn evenly by two numbers in [0, 1).
    #[inline(always)]
    pub fn point_at(&self, [u, v]: [Double<L>; 2]) -> Point<L> {
        let [a, b, c] = self.corners;
        a + (b - a + (c - b) * v) * u.sqrt()
    }
}

impl<L: Lanes> Formulas<L> for Triangle<L> {
    #[inline(always)]
    fn cross(&self, search: &Search<L>) -> Crossing<L> {
        let is_pierced = search.active & self.is_pierced(&search.ray);
        branch!(is_pierced, Crossing::none(is_pierced.lanes()), {
            let normal = self.normal();
            search.accept(
                (self.corners[0] - search.ray.origin).dot(normal) / search.ray.direction.dot(normal),
                is_pierced,
            )
        })
    }

    #[inline(always)]
    fn patch(&self, spot: &Spot<L>) -> Patch<L> {
        let normal = self.normal().normalize_or(Point::splat(spot.point.lanes(), DVec3::Y));
        Patch { normal, error: Patch::flat(normal, self.corners[0]).error + spot.point.magnitude() * L::ROUNDING }
    }

    #[inline(always)]
    fn uv(&self, spot: &Spot<L>) -> Uv<L> {
        let [_, second, third] = self.barycentric(spot.point);
        Uv::new([second, third], [true; 2])
    }

    #[inline(always)]
    fn anchor(&self, _: &Spot<L>) -> (Point<L>, f64) {
        (self.corners[0], 0.0)
    }

    #[inline(always)]
    fn sample_area(&self, [u, v]: [Float<L>; 2], _: Mask<L>) -> Option<(Point<L>, Word<L>)> {
        Some((self.point_at([u.widen(), v.widen()]), u.lanes().word(0)))
    }
}

impl Extent for Triangle {
    #[inline]
    fn bounds(&self) -> Bounds {
        Bounds::of_points(self.points())
    }

    fn bounds_under(&self, transform: &DAffine3) -> Bounds {
        Bounds::of_points(self.points().map(|corner| transform.transform_point3(corner)))
    }

    fn width(&self) -> f64 {
        self.normal().length().get() / self.bounds().size().length()
    }

    fn is_solid(&self) -> bool {
        false
    }

    fn is_pane(&self) -> bool {
        true
    }

    fn area(&self) -> Option<f64> {
        Some(self.normal().length().get() / 2.0)
    }

    fn baked(&self, transform: &DAffine3) -> Option<Shape> {
        let mut corners = self.points().map(|corner| transform.transform_point3(corner));
        if transform.matrix3.determinant() < 0.0 {
            corners.swap(1, 2);
        }
        Some(Self::new(corners).into())
    }
}
