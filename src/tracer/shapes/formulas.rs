//! What a shape must answer: [`Formulas`] while rays are traced, and [`Extent`] while a world is compiled.

use super::Shape;
use crate::tracer::lanes::{Double, Float, Lanes, Mask, Point, Ray, Word, record};
use crate::tracer::math::Bounds;
use glam::{DAffine3, DVec3};

/// The part of a lamp's sample that is passed over.
pub const NO_PART: u32 = u32::MAX;

/// A stretch of a ray, in which a crossing is looked for.
#[derive(Clone, Copy)]
pub struct Search<L: Lanes> {
    pub ray: Ray<L>,
    pub near: Double<L>,
    pub far: Double<L>,
    pub active: Mask<L>,
    /// Whether it only matters that there is a crossing, and not which or where.
    pub any_will_do: bool,
}

record! {
    /// Where a ray crosses a surface. There is none where `t` is infinite.
    pub struct Crossing {
        pub t: Double<L>,
        /// Which face or triangle, as the shape counts them.
        pub part: Word<L>,
    }

    /// Where a ray's line enters a convex solid, and where it leaves. It misses unless `enter <= exit`.
    pub struct Span {
        pub enter: Double<L>,
        pub exit: Double<L>,
    }

    /// What a surface is like at one point.
    pub struct Patch {
        /// Outward, of length 1.
        pub normal: Point<L>,
        /// How far from the true surface the shape's own rounding may put a hit.
        pub error: Double<L>,
    }

    /// The curved surface that a flat facet stands for.
    pub struct Rounded {
        /// Of any length, on the side of the facet's own. It is zero where the facet is meant to be flat.
        pub normal: Point<L>,
        /// From the facet up to the curved surface, on the outer and on the inner side. Shadow rays start there, so that
        /// the facets beside it cast no shadow.
        pub lifts: [Point<L>; 2],
    }

    /// Where a point lies in a texture.
    pub struct Uv {
        pub at: [Double<L>; 2],
        /// Whether each coordinate runs from 0 to 1 between two edges or poles, and does not go round or on.
        pub ends: [Mask<L>; 2],
    }

    /// How a texture lies round a point.
    pub struct Chart {
        pub uv: Uv<L>,
        /// Those of the two coordinates, along the surface.
        pub gradients: [Point<L>; 2],
    }
}

impl<L: Lanes> Search<L> {
    /// For the first crossing anywhere along a ray.
    #[inline(always)]
    pub fn all_of(ray: Ray<L>, active: Mask<L>) -> Self {
        let lanes = active.lanes();
        Self { ray, near: lanes.double(0.0), far: lanes.double(f64::INFINITY), active, any_will_do: false }
    }

    /// The crossing at `t`, where that lies strictly within the stretch and `is_on_shape` holds.
    #[inline(always)]
    pub fn accept(&self, t: Double<L>, is_on_shape: Mask<L>) -> Crossing<L> {
        let is_crossing = is_on_shape & t.gt(self.near) & t.lt(self.far);
        Crossing { t: is_crossing.select(t, f64::INFINITY), part: t.lanes().word(0) }
    }

    /// The first end of a span that lies within the stretch.
    #[inline(always)]
    pub fn first_end(&self, Span { enter, exit }: Span<L>) -> Crossing<L> {
        self.accept(enter.gt(self.near).select(enter, exit), enter.le(exit))
    }
}

impl<L: Lanes> Crossing<L> {
    #[inline(always)]
    pub fn none(lanes: L) -> Self {
        Self { t: lanes.double(f64::INFINITY), part: lanes.word(0) }
    }

    #[inline(always)]
    pub fn exists(&self) -> Mask<L> {
        self.t.lt(f64::INFINITY)
    }

    #[inline(always)]
    pub fn on(self, part: Word<L>) -> Self {
        Self { part, ..self }
    }

    /// Of two at the same distance the lower part wins, so that the order of the tests makes no difference.
    #[inline(always)]
    pub fn nearer(self, other: Self) -> Self {
        (other.t.lt(self.t) | other.t.eq(self.t) & other.part.lt(self.part)).select(other, self)
    }
}

impl<L: Lanes> Span<L> {
    /// Between two planes, which the ray meets at these distances. One that is no number is passed over.
    #[inline(always)]
    pub fn clipped(self, a: Double<L>, b: Double<L>) -> Self {
        Self { enter: a.min(b).max(self.enter), exit: a.max(b).min(self.exit) }
    }

    /// The whole line where `holds`, and elsewhere none of it.
    #[inline(always)]
    pub fn whole_if(holds: Mask<L>) -> Self {
        let exit = holds.select(holds.lanes().double(f64::INFINITY), f64::NEG_INFINITY);
        Self { enter: -exit, exit }
    }
}

impl<L: Lanes> Patch<L> {
    /// That of a plane which is solved from one of its points. Only what lies along the normal rounds a hit off it, and 32
    /// bits cannot spare the rest: the corner of a wide floor is far away.
    #[inline(always)]
    pub fn flat(normal: Point<L>, point: Point<L>) -> Self {
        let size = if L::IS_NARROW { normal.abs().dot(point.abs()) } else { point.magnitude() };
        Self { normal, error: size * L::ROUNDING }
    }
}

impl<L: Lanes> Uv<L> {
    #[inline(always)]
    pub fn new(at: [Double<L>; 2], [u_ends, v_ends]: [bool; 2]) -> Self {
        let lanes = at[0].lanes();
        Self { at, ends: [lanes.mask(u_ends), lanes.mask(v_ends)] }
    }
}

/// A point on a surface, in the shape's own space.
#[derive(Clone, Copy)]
pub struct Spot<L: Lanes> {
    pub point: Point<L>,
    pub part: Word<L>,
    /// The other lanes may hold anything.
    pub active: Mask<L>,
}

/// A shape's arithmetic, in its own space. A method that gives `None` does so for every shape of the kind.
pub trait Formulas<L: Lanes> {
    /// The first crossing of the stretch.
    fn cross(&self, search: &Search<L>) -> Crossing<L>;

    /// A convex solid gives both crossings at once, which is all that a set operation needs of it.
    #[inline(always)]
    fn span(&self, _ray: &Ray<L>) -> Option<Span<L>> {
        None
    }

    /// Any other solid tells its inside this way.
    #[inline(always)]
    fn contains(&self, _point: Point<L>, _active: Mask<L>) -> Option<Mask<L>> {
        None
    }

    fn patch(&self, spot: &Spot<L>) -> Patch<L>;

    #[inline(always)]
    fn rounded(&self, _spot: &Spot<L>) -> Option<Rounded<L>> {
        None
    }

    /// It also takes points that lie a little off the surface.
    fn uv(&self, spot: &Spot<L>) -> Uv<L>;

    /// One of the sets of uv that its maker gave it, and the lanes that have that. The first is [`Self::uv`].
    #[inline(always)]
    fn chart(&self, _spot: &Spot<L>, _set: usize) -> Option<(Chart<L>, Mask<L>)> {
        None
    }

    /// MikkTSpace's tangent, and what its product with the normal is multiplied by to give the bitangent. It is zero where
    /// the tangent follows from the gradients of the uv alone.
    #[inline(always)]
    fn tangent(&self, _spot: &Spot<L>) -> Option<(Point<L>, Double<L>)> {
        None
    }

    /// On a flat face: a point of that face's plane, taken from the shape's own numbers. And how far that may lie from
    /// where its maker meant.
    #[inline(always)]
    fn anchor(&self, spot: &Spot<L>) -> (Point<L>, f64) {
        (spot.point, 0.0)
    }

    /// The colour and the alpha that its maker painted on a point.
    #[inline(always)]
    fn color(&self, _spot: &Spot<L>) -> Option<(Point<L>, Double<L>)> {
        None
    }

    /// A point and its part, drawn evenly over the area by two numbers in [0, 1). It goes with [`Extent::area`].
    /// A share of that area may be of [`NO_PART`].
    #[inline(always)]
    fn sample_area(&self, _u: [Float<L>; 2], _active: Mask<L>) -> Option<(Point<L>, Word<L>)> {
        None
    }
}

/// What is known of a shape as a whole.
pub trait Extent {
    /// The box round the transformed shape, as tight as is known.
    fn bounds_under(&self, transform: &DAffine3) -> Bounds;

    fn bounds(&self) -> Bounds {
        self.bounds_under(&DAffine3::IDENTITY)
    }

    /// As [`Self::bounds_under`], in a time that does not grow with the shape's parts.
    fn rough_bounds_under(&self, transform: &DAffine3) -> Bounds {
        self.bounds_under(transform)
    }

    /// The most pieces that it is worth cutting into. A long rod or a ring fills little of its box.
    fn most_pieces(&self) -> usize {
        1
    }

    /// The box round one of `count` pieces, which together cover the transformed shape.
    fn piece_under(&self, transform: &DAffine3, _piece: usize, _count: usize) -> Bounds {
        self.rough_bounds_under(transform)
    }

    /// How wide it looks from the side from which it looks narrowest, leaving aside a sheet seen edge on.
    fn width(&self) -> f64 {
        let size = self.bounds().size();
        size.x.min(size.y).max(size.x.max(size.y).min(size.z))
    }

    /// How narrow a part of it may be that stands apart from the rest.
    fn finest(&self) -> f64 {
        self.width()
    }

    /// Whether it has an inside. It must then give its [`Formulas::span`] or [`Formulas::contains`].
    fn is_solid(&self) -> bool {
        true
    }

    /// Whether it is a single face, which as glass may stand alone with no inside behind it.
    fn is_pane(&self) -> bool {
        false
    }

    /// How far its surface may lie from where its maker meant, because of how it is stored or solved.
    fn grain(&self) -> f64 {
        0.0
    }

    /// A shape that knows its area is a less noisy lamp. It must then give [`Formulas::sample_area`].
    fn area(&self) -> Option<f64> {
        None
    }

    /// The transformed shape, where that needs no transform to describe. It spares each ray one.
    fn baked(&self, _transform: &DAffine3) -> Option<Shape> {
        None
    }

    /// The same shape in another place, even where that is not worth a copy for each placement.
    fn shifted(&self, by: DVec3) -> Option<Shape> {
        self.baked(&DAffine3::from_translation(by))
    }
}
