use super::{Crossing, Extent, Formulas, Patch, Search, Shape, Span, Spot, Uv, mapping};
use crate::tracer::lanes::{Lanes, Point, Ray, record};
use crate::tracer::math::Bounds;
use glam::{DAffine3, DVec3};

record! {
    /// As a solid, it is what lies behind it.
    pub struct Plane {
        point: Point<L>,
        normal: Point<L>,
    }
}

impl Plane {
    pub fn new(point: DVec3, normal: DVec3) -> Self {
        Self { point: point.into(), normal: normal.normalize().into() }
    }
}

impl<L: Lanes> Formulas<L> for Plane<L> {
    #[inline(always)]
    fn cross(&self, search: &Search<L>) -> Crossing<L> {
        let Ray { origin, direction } = search.ray;
        search.accept((self.point - origin).dot(self.normal) / direction.dot(self.normal), search.active)
    }

    #[inline(always)]
    fn span(&self, ray: &Ray<L>) -> Option<Span<L>> {
        let depth = (self.point - ray.origin).dot(self.normal);
        let climb = ray.direction.dot(self.normal);
        let t = depth / climb;
        let enters = climb.lt(0.0);
        let half_line = Span { enter: enters.select(t, f64::NEG_INFINITY), exit: (!enters).select(t, f64::INFINITY) };
        Some(climb.eq(0.0).select(Span::whole_if(depth.gt(0.0)), half_line))
    }

    #[inline(always)]
    fn patch(&self, _: &Spot<L>) -> Patch<L> {
        Patch::flat(self.normal, self.point)
    }

    #[inline(always)]
    fn uv(&self, spot: &Spot<L>) -> Uv<L> {
        Uv::new(mapping::flat(spot.point - self.point, self.normal), [false; 2])
    }

    #[inline(always)]
    fn anchor(&self, _: &Spot<L>) -> (Point<L>, f64) {
        (self.point, 0.0)
    }
}

impl Extent for Plane {
    fn bounds_under(&self, _: &DAffine3) -> Bounds {
        Bounds::ENDLESS
    }

    fn baked(&self, transform: &DAffine3) -> Option<Shape> {
        let normal = transform.matrix3.inverse().transpose() * self.normal.get();
        Some(Self::new(transform.transform_point3(self.point.get()), normal).into())
    }
}
