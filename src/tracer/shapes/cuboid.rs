use super::rounded::Roundable;
use super::{Crossing, Extent, Formulas, Patch, Search, Shape, Span, Spot, Uv, mapping};
use crate::tracer::lanes::{Double, Float, Lanes, Mask, Point, Ray, Vec3, Word, by_axis, record};
use crate::tracer::math::Bounds;
use crate::tracer::sampling::split;
use glam::{DAffine3, DMat3, Vec3Swizzles};

record! {
    /// A box along the axes.
    pub struct Cuboid {
        min: Point<L>,
        max: Point<L>,
    }
}

impl Cuboid {
    pub fn new(Bounds { min, max }: Bounds) -> Self {
        Self { min: min.into(), max: max.into() }
    }
}

impl<L: Lanes> Roundable<L> for Cuboid<L> {
    #[inline(always)]
    fn chord(&self, ray: &Ray<L>) -> Span<L> {
        let inverse = ray.direction.recip();
        let low = (self.min - ray.origin) * inverse;
        let high = (self.max - ray.origin) * inverse;
        Span::whole_if(low.lanes().mask(true)).clipped(low.x, high.x).clipped(low.y, high.y).clipped(low.z, high.z)
    }

    #[inline(always)]
    fn off_core(&self, point: Point<L>, inset: Double<L>) -> Point<L> {
        let below = point - (self.min + inset);
        let above = point - (self.max - inset);
        by_axis!(side = below => side.min(0.0)) + by_axis!(side = above => side.max(0.0))
    }
}

impl<L: Lanes> Cuboid<L> {
    /// The normal of the face that a point is nearest to.
    #[inline(always)]
    fn outward(&self, point: Point<L>) -> Point<L> {
        let offset = point - (self.min + self.max) * 0.5;
        let beyond = offset.abs() - (self.max - self.min) * 0.5;
        let is_x = beyond.x.ge(beyond.y) & beyond.x.ge(beyond.z);
        let is_y = !is_x & beyond.y.ge(beyond.z);
        let sign = by_axis!(a = offset => a.sign());
        Vec3::new(is_x.select(sign.x, 0.0), is_y.select(sign.y, 0.0), (!is_x & !is_y).select(sign.z, 0.0))
    }
}

impl<L: Lanes> Formulas<L> for Cuboid<L> {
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
        Patch { normal: self.outward(spot.point), error: spot.point.magnitude() * L::ROUNDING }
    }

    /// Each face holds the whole picture.
    #[inline(always)]
    fn uv(&self, spot: &Spot<L>) -> Uv<L> {
        let scaled = (spot.point - (self.min + self.max) * 0.5) * (self.max - self.min).recip();
        let [right, up] = mapping::flat(scaled, self.outward(spot.point));
        Uv::new([right + 0.5, up + 0.5], [true; 2])
    }

    #[inline(always)]
    fn anchor(&self, spot: &Spot<L>) -> (Point<L>, f64) {
        (self.outward(spot.point).is_any().select(self.max, self.min), 0.0)
    }

    #[inline(always)]
    fn sample_area(&self, [u, v]: [Float<L>; 2], _: Mask<L>) -> Option<(Point<L>, Word<L>)> {
        let size = self.max - self.min;
        let areas = Vec3::new(size.y * size.z, size.z * size.x, size.x * size.y);
        let (is_x, rest) = split(u.widen(), areas.x, areas.y + areas.z);
        let (is_y, rest_of_rest) = split(rest, areas.y, areas.z);
        let half = u.lanes().double(0.5);
        let (is_low, along) = split(is_x.select(rest, rest_of_rest), half, half);
        let side = (!is_low).select(u.lanes().double(1.0), 0.0);
        let up = v.widen();
        let on_y_or_z = is_y.select(Vec3::new(up, side, along), Vec3::new(along, up, side));
        Some((self.min + size * is_x.select(Vec3::new(side, along, up), on_y_or_z), u.lanes().word(0)))
    }
}

impl Extent for Cuboid {
    fn bounds(&self) -> Bounds {
        Bounds { min: self.min.get(), max: self.max.get() }
    }

    fn bounds_under(&self, transform: &DAffine3) -> Bounds {
        self.bounds().transformed(transform)
    }

    fn most_pieces(&self) -> usize {
        (self.bounds().size().max_element() / self.width() / 4.0) as usize
    }

    fn piece_under(&self, transform: &DAffine3, piece: usize, count: usize) -> Bounds {
        let whole = self.bounds();
        let axis = whole.size().max_position();
        let mut own = whole;
        own.min[axis] = whole.split(axis, piece as f64 / count as f64)[0].max[axis];
        own.max[axis] = whole.split(axis, (piece + 1) as f64 / count as f64)[0].max[axis];
        own.transformed(transform)
    }

    fn area(&self) -> Option<f64> {
        let size = self.bounds().size();
        Some(2.0 * size.dot(size.yzx()))
    }

    fn baked(&self, transform: &DAffine3) -> Option<Shape> {
        let matrix = transform.matrix3;
        (matrix == DMat3::from_diagonal(matrix.diagonal())).then(|| Self::new(self.bounds_under(transform)).into())
    }
}
