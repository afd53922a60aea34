use super::{Crossing, Extent, Formulas, Patch, Search, Shape, Spot, Uv, mapping};
use crate::tracer::lanes::{Double, Float, Lanes, Mask, Point, Ray, Word, record};
use crate::tracer::math::Bounds;
use crate::tracer::sampling::unit_circle;
use glam::{DAffine3, DVec3};
use std::f64::consts::PI;

record! {
    pub struct Disk {
        pub center: Point<L>,
        pub normal: Point<L>,
        pub radius: Double<L>,
    }
}

impl Disk {
    pub fn new(center: DVec3, normal: DVec3, radius: f64) -> Self {
        Self { center: center.into(), normal: normal.normalize().into(), radius: radius.into() }
    }

    /// The most that its points give in a dot product with `way`.
    pub fn reach(&self, way: DVec3) -> f64 {
        way.dot(self.center.get()) + way.cross(self.normal.get()).length() * self.radius.get()
    }
}

impl<L: Lanes> Disk<L> {
    /// The point of its rim at a share of a turn.
    #[inline(always)]
    pub fn on_rim(&self, turn: Float<L>) -> Point<L> {
        let [across, up] = self.normal.tangents();
        let [x, y] = unit_circle(turn);
        self.center + (across * x + up * y) * self.radius
    }
}

impl<L: Lanes> Formulas<L> for Disk<L> {
    #[inline(always)]
    fn cross(&self, search: &Search<L>) -> Crossing<L> {
        let Ray { origin, direction } = search.ray;
        let offset = origin - self.center;
        let t = -offset.dot(self.normal) / direction.dot(self.normal);
        search.accept(t, (offset + direction * t).length_squared().le(self.radius.square()))
    }

    #[inline(always)]
    fn patch(&self, _: &Spot<L>) -> Patch<L> {
        Patch::flat(self.normal, self.center)
    }

    #[inline(always)]
    fn uv(&self, spot: &Spot<L>) -> Uv<L> {
        let [right, up] = mapping::flat(spot.point - self.center, self.normal);
        let scale = 0.5 / self.radius;
        Uv::new([right * scale + 0.5, up * scale + 0.5], [true; 2])
    }

    #[inline(always)]
    fn anchor(&self, _: &Spot<L>) -> (Point<L>, f64) {
        (self.center, 0.0)
    }

    #[inline(always)]
    fn sample_area(&self, [area, turn]: [Float<L>; 2], _: Mask<L>) -> Option<(Point<L>, Word<L>)> {
        let inner = Self { radius: self.radius * area.sqrt().widen(), ..*self };
        Some((inner.on_rim(turn), turn.lanes().word(0)))
    }
}

impl Extent for Disk {
    fn bounds_under(&self, transform: &DAffine3) -> Bounds {
        Bounds::of_reach(transform, |way| self.reach(way))
    }

    fn is_solid(&self) -> bool {
        false
    }

    fn is_pane(&self) -> bool {
        true
    }

    fn shifted(&self, by: DVec3) -> Option<Shape> {
        Some(Self { center: (self.center.get() + by).into(), ..*self }.into())
    }

    fn area(&self) -> Option<f64> {
        Some(PI * self.radius.get().powi(2))
    }
}
