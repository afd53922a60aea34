use super::{Crossing, Extent, Formulas, Patch, Search, Shape, Span, Spot, Uv, mapping};
use crate::tracer::lanes::{Double, Float, Lanes, Mask, Point, Ray, Vec3, Word, record};
use crate::tracer::math::{Bounds, even_scale};
use crate::tracer::sampling::unit_circle;
use glam::{DAffine3, DVec3};
use std::f64::consts::PI;

record! {
    pub struct Sphere {
        pub center: Point<L>,
        pub radius: Double<L>,
    }
}

impl Sphere {
    #[inline]
    pub fn new(center: DVec3, radius: f64) -> Self {
        Self { center: center.into(), radius: radius.into() }
    }
}

impl<L: Lanes> Sphere<L> {
    /// It is solved from the ray's closest approach, which stays accurate for a far camera and for a huge sphere.
    #[inline(always)]
    pub fn chord(&self, Ray { origin, direction }: &Ray<L>) -> Span<L> {
        let offset = *origin - self.center;
        let inverse = direction.length_squared().recip();
        let closest = -offset.dot(*direction) * inverse;
        let room = self.radius.square() - (offset + *direction * closest).length_squared();
        let half = room.ge(0.0).select((room * inverse).safe_sqrt(), f64::NEG_INFINITY);
        Span { enter: closest - half, exit: closest + half }
    }
}

impl<L: Lanes> Formulas<L> for Sphere<L> {
    #[inline(always)]
    fn cross(&self, search: &Search<L>) -> Crossing<L> {
        search.first_end(self.chord(&search.ray))
    }

    #[inline(always)]
    fn span(&self, ray: &Ray<L>) -> Option<Span<L>> {
        Some(self.chord(ray))
    }

    #[inline(always)]
    fn patch(&self, spot: &Spot<L>) -> Patch<L> {
        let up = Point::splat(self.radius.lanes(), DVec3::Y);
        Patch { normal: (spot.point - self.center).normalize_or(up), error: self.radius * L::ROUNDING }
    }

    #[inline(always)]
    fn uv(&self, spot: &Spot<L>) -> Uv<L> {
        Uv::new(mapping::globe(spot.point - self.center), [false, true])
    }

    #[inline(always)]
    fn sample_area(&self, [rise, turn]: [Float<L>; 2], _: Mask<L>) -> Option<(Point<L>, Word<L>)> {
        let height = rise.widen() * 2.0 - 1.0;
        let level = (1.0 - height.square()).safe_sqrt();
        let [x, z] = unit_circle(turn);
        Some((self.center + Vec3::new(x * level, height, z * level) * self.radius, rise.lanes().word(0)))
    }
}

impl Extent for Sphere {
    fn bounds(&self) -> Bounds {
        Bounds::around(self.center.get(), DVec3::splat(self.radius.get()))
    }

    fn bounds_under(&self, transform: &DAffine3) -> Bounds {
        Bounds::of_reach(transform, |way| way.dot(self.center.get()) + way.length() * self.radius.get())
    }

    fn area(&self) -> Option<f64> {
        Some(4.0 * PI * self.radius.get().powi(2))
    }

    fn baked(&self, transform: &DAffine3) -> Option<Shape> {
        let radius = self.radius.get() * even_scale(transform)?;
        Some(Self::new(transform.transform_point3(self.center.get()), radius).into())
    }
}
