use super::rounded::Roundable;
use super::{Crossing, Disk, Extent, Formulas, Patch, Search, Shape, Span, Spot, Uv, mapping};
use crate::tracer::lanes::{Double, Float, Lanes, Mask, One, Point, Ray, Vec3, Word, record};
use crate::tracer::math::{Bounds, even_scale};
use crate::tracer::sampling::split;
use glam::{DAffine3, DVec3};
use std::f64::consts::PI;

record! {
    /// A cone or a cylinder, with closed ends.
    pub struct Cone {
        pub foot: Point<L>,
        /// Of length 1.
        pub axis: Point<L>,
        pub height: Double<L>,
        /// At the foot, and at the other end.
        pub radii: [Double<L>; 2],
        /// How much the radius grows in a unit of height.
        pub flare: Double<L>,
    }
}

/// A ray, taken apart into its way along an axis and its way across. It starts anew near the shape, for accuracy.
pub(super) struct Axial<L: Lanes> {
    /// From the ray's own origin to the new one.
    pub shift: Double<L>,
    pub height: Double<L>,
    pub climb: Double<L>,
    pub offset: Point<L>,
    pub drift: Point<L>,
}

/// The roots of `a t² + 2 b t + c`, which is negative where a ray is within an endless double cone.
pub(super) struct ConeRoots<L: Lanes> {
    pub low: Double<L>,
    pub high: Double<L>,
    pub exist: Mask<L>,
    pub a: Double<L>,
    pub c: Double<L>,
}

impl<L: Lanes> Axial<L> {
    /// Heights count from `foot`.
    #[inline(always)]
    pub fn new(ray: &Ray<L>, foot: Point<L>, axis: Point<L>) -> Self {
        let from_foot = ray.origin - foot;
        let shift = -from_foot.dot(ray.direction) / ray.direction.length_squared();
        let start = from_foot + ray.direction * shift;
        let height = start.dot(axis);
        let climb = ray.direction.dot(axis);
        Self { shift, height, climb, offset: start - axis * height, drift: ray.direction - axis * climb }
    }

    /// For the cone whose radius at the ray's own height is `first + rate * t`.
    #[inline(always)]
    pub fn roots(&self, first: Double<L>, rate: Double<L>) -> ConeRoots<L> {
        let Self { offset, drift, .. } = *self;
        let a = drift.length_squared() - rate.square();
        let b = offset.dot(drift) - first * rate;
        let c = offset.length_squared() - first.square();
        // This form of the discriminant does not cancel for a thin rod.
        let room = (drift * first - offset * rate).length_squared() - offset.cross(drift).length_squared();
        let q = -(b + room.safe_sqrt().copysign(b));
        let one = q / a;
        let other = q.eq(0.0).select(one, c / q);
        ConeRoots { low: one.min(other), high: one.max(other), exist: room.ge(0.0), a, c }
    }
}

impl Cone {
    pub fn new(from: DVec3, to: DVec3, radii: [f64; 2]) -> Self {
        Self::along(from, (to - from).normalize(), from.distance(to), radii)
    }

    fn along(foot: DVec3, axis: DVec3, height: f64, radii: [f64; 2]) -> Self {
        let flare = ((radii[1] - radii[0]) / height).into();
        Self { foot: foot.into(), axis: axis.into(), height: height.into(), radii: radii.map(Into::into), flare }
    }

    /// The box round what lies between two shares of its height.
    fn bounds_between(&self, transform: &DAffine3, shares: [f64; 2]) -> Bounds {
        let spread = DVec3::from([0, 1, 2].map(|row| transform.matrix3.row(row).cross(self.axis.get()).length()));
        let [low, high] = shares
            .map(|share| self.slice(One.double(share)))
            .map(|slice| Bounds::around(transform.transform_point3(slice.center.get()), spread * slice.radius.get()));
        low.union(high)
    }
}

impl<L: Lanes> Cone<L> {
    /// Its cross-section at a share of its height.
    #[inline(always)]
    fn slice(&self, share: Double<L>) -> Disk<L> {
        let radius = self.radii[0] + (self.radii[1] - self.radii[0]) * share;
        Disk { center: self.foot + self.axis * (self.height * share), normal: self.axis, radius }
    }

    /// The cross-section that has a share of the side's area below it.
    #[inline(always)]
    pub(super) fn slice_by_area(&self, share: Double<L>) -> Disk<L> {
        let [a, b] = self.radii;
        let radius = (a.square() * (1.0 - share) + b.square() * share).sqrt();
        self.slice(share * (a + b) / (a + radius).max(f64::MIN_POSITIVE))
    }

    /// The far end where `is_top`, and elsewhere the foot.
    #[inline(always)]
    fn end(&self, is_top: Mask<L>) -> Disk<L> {
        let top = Disk { center: self.foot + self.axis * self.height, normal: self.axis, radius: self.radii[1] };
        is_top.select(top, Disk { center: self.foot, normal: -self.axis, radius: self.radii[0] })
    }

    /// Where a point is nearer to an end than to the side, and the nearer end.
    #[inline(always)]
    fn nearest_end(&self, point: Point<L>) -> (Mask<L>, Disk<L>) {
        let offset = point - self.foot;
        let height = offset.dot(self.axis);
        let past_side = (offset - self.axis * height).length() - self.radii[0] - self.flare * height;
        let past_end = (-height).max(height - self.height);
        let is_on_end = (past_end * (1.0 + self.flare.square()).sqrt()).gt(past_side);
        (is_on_end, self.end((height * 2.0).gt(self.height)))
    }

    /// Those of the side, the foot and the far end, each divided by pi.
    #[inline(always)]
    pub(super) fn areas(&self) -> [Double<L>; 3] {
        let [a, b] = self.radii;
        [(a + b) * (self.height.square() + (a - b).square()).sqrt(), a.square(), b.square()]
    }
}

impl<L: Lanes> Roundable<L> for Cone<L> {
    #[inline(always)]
    fn chord(&self, ray: &Ray<L>) -> Span<L> {
        let axial = Axial::new(ray, self.foot, self.axis);
        let rate = self.flare * axial.climb;
        let ConeRoots { low, high, exist, a, c } = axial.roots(self.radii[0] + self.flare * axial.height, rate);
        let all = Span::whole_if(a.lanes().mask(true));
        // A ray that is steeper than the side runs through both halves of the double cone. Ours is the wide one.
        let half_line = rate.gt(0.0).select(Span { enter: high, ..all }, Span { exit: low, ..all });
        let is_along_side = a.eq(0.0) & rate.eq(0.0);
        let chord =
            (exist & !is_along_side).select(Span { enter: low, exit: high }, Span::whole_if(is_along_side & c.lt(0.0)));
        let inverse = axial.climb.recip();
        let Span { enter, exit } =
            a.lt(0.0).select(half_line, chord).clipped(-axial.height * inverse, (self.height - axial.height) * inverse);
        Span { enter: enter + axial.shift, exit: exit + axial.shift }
    }

    /// For a cylinder.
    #[inline(always)]
    fn off_core(&self, point: Point<L>, inset: Double<L>) -> Point<L> {
        let offset = point - self.foot;
        let height = offset.dot(self.axis);
        let outwards = offset - self.axis * height;
        let distance = outwards.length();
        let past_side = distance - (self.radii[0] - inset);
        let past_end = (height - inset).min(0.0) + (height - (self.height - inset)).max(0.0);
        outwards * past_side.gt(0.0).select(past_side / distance, 0.0) + self.axis * past_end
    }
}

impl<L: Lanes> Formulas<L> for Cone<L> {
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
        let (is_on_end, end) = self.nearest_end(spot.point);
        let offset = spot.point - self.foot;
        let outwards = (offset - self.axis * offset.dot(self.axis)).normalize_or(self.axis * 0.0);
        let side = (outwards - self.axis * self.flare).normalize_or(self.axis);
        Patch {
            normal: is_on_end.select(end.normal, side),
            error: (self.height + self.radii[0] + self.radii[1]) * L::ROUNDING,
        }
    }

    #[inline(always)]
    fn uv(&self, spot: &Spot<L>) -> Uv<L> {
        let (is_on_end, end) = self.nearest_end(spot.point);
        let offset = spot.point - self.foot;
        let [right, up] = mapping::flat(offset, self.axis);
        let round = mapping::longitude(Vec3::new(right, up, -up));
        is_on_end.select(end.uv(spot), Uv::new([round, offset.dot(self.axis) / self.height], [false, true]))
    }

    #[inline(always)]
    fn anchor(&self, spot: &Spot<L>) -> (Point<L>, f64) {
        let (is_on_end, end) = self.nearest_end(spot.point);
        (is_on_end.select(end.center, spot.point), 0.0)
    }

    #[inline(always)]
    fn sample_area(&self, [u, turn]: [Float<L>; 2], _: Mask<L>) -> Option<(Point<L>, Word<L>)> {
        let [side, foot, top] = self.areas();
        let (is_on_side, rest) = split(u.widen(), side, foot + top);
        let (is_on_foot, inwards) = split(rest, foot, top);
        let end = self.end(!is_on_foot);
        let ring = is_on_side.select(self.slice_by_area(rest), Disk { radius: end.radius * inwards.sqrt(), ..end });
        Some((ring.on_rim(turn), turn.lanes().word(0)))
    }
}

impl Extent for Cone {
    fn bounds_under(&self, transform: &DAffine3) -> Bounds {
        self.bounds_between(transform, [0.0, 1.0])
    }

    fn most_pieces(&self) -> usize {
        (self.height.get() / self.width() / 4.0) as usize
    }

    fn piece_under(&self, transform: &DAffine3, piece: usize, count: usize) -> Bounds {
        self.bounds_between(transform, [piece, piece + 1].map(|end| end as f64 / count as f64))
    }

    fn width(&self) -> f64 {
        (self.radii[0] + self.radii[1]).get()
    }

    fn area(&self) -> Option<f64> {
        Some(PI * self.areas().map(Double::<One>::get).iter().sum::<f64>())
    }

    fn baked(&self, transform: &DAffine3) -> Option<Shape> {
        let scale = even_scale(transform)?;
        let foot = transform.transform_point3(self.foot.get());
        let axis = transform.transform_vector3(self.axis.get()).normalize();
        Some(Self::along(foot, axis, self.height.get() * scale, self.radii.map(|radius| radius.get() * scale)).into())
    }
}
