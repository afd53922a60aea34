//! One link of a tube: the convex hull of two balls.
//!
//! It knows the links before and after it, and has no surface inside those. So a tube looks like one solid even from within,
//! though its links are traced as separate shapes.

use super::rounded::Roundable;
use super::{Cone, Crossing, Extent, Formulas, NO_PART, Patch, Rounded, Search, Shape, Span, Sphere, Spot, Uv};
use crate::tracer::lanes::series::atan2;
use crate::tracer::lanes::{Double, Float, Lanes, Mask, One, Point, Ray, Vector, Word, branch, kernel, record};
use crate::tracer::math::{Bounds, even_scale};
use crate::tracer::sampling::split;
use glam::{DAffine3, DVec3};
use std::f64::consts::{PI, TAU};

record! {
    pub struct Capsule {
        pub ends: [Sphere<L>; 2],
        /// The far ends of the links before and after it. Where there is none, it is its own end.
        pub beyond: [Sphere<L>; 2],
        /// The ball at its start is then the end of the link before, which shows it.
        pub has_before: Mask<L>,
        pub joints: [Joint<L>; 2],
        /// The way in which `uv.y` is a half.
        pub side: Vector<L>,
    }

    pub struct Joint {
        /// The share of the tube's length that comes before it.
        pub along: Float<L>,
        /// Whether the links stand for a curve here, and are shaded as one.
        pub is_smooth: Mask<L>,
        /// The way that the tube runs, and the part of its normals that lies that way.
        pub tangent: Vector<L>,
        pub taper: Float<L>,
    }
}

/// The hull of two balls.
#[derive(Clone, Copy)]
pub(super) struct Hull<L: Lanes> {
    ends: [Sphere<L>; 2],
    pub axis: Point<L>,
    pub length: Double<L>,
    /// The parts of the side's normals along the axis and across it.
    pub taper: Double<L>,
    upright: Double<L>,
}

impl<L: Lanes> Hull<L> {
    #[inline(always)]
    pub fn of(ends @ [from, to]: [Sphere<L>; 2]) -> Self {
        let way = to.center - from.center;
        let length = way.length().max(1e-30);
        let taper = ((from.radius - to.radius) / length).clamp(-1.0, 1.0);
        let axis = way.normalize_or(Point::splat(length.lanes(), DVec3::Y));
        Self { ends, axis, length, taper, upright: (1.0 - taper.square()).max(1e-12).sqrt() }
    }

    /// The cone that touches both balls. If one of them holds the other, it is a speck within that.
    #[inline(always)]
    fn side(&self) -> Cone<L> {
        let [from, to] = self.ends;
        Cone {
            foot: from.center + self.axis * (from.radius * self.taper),
            axis: self.axis,
            height: self.length * self.upright.square(),
            radii: [from.radius * self.upright, to.radius * self.upright],
            flare: -self.taper / self.upright,
        }
    }

    /// Where the ball lies that comes nearest to a point, as a share of the way. Past the ends it goes on.
    #[inline(always)]
    fn share_at(&self, point: Point<L>) -> Double<L> {
        let offset = point - self.ends[0].center;
        let height = offset.dot(self.axis);
        (height - (offset - self.axis * height).length() * self.taper / self.upright) / self.length
    }

    #[inline(always)]
    fn ball_at(&self, share: Double<L>) -> Sphere<L> {
        let [from, to] = self.ends;
        let share = share.clamp(0.0, 1.0);
        Sphere {
            center: from.center + (to.center - from.center) * share,
            radius: from.radius + (to.radius - from.radius) * share,
        }
    }

    /// Whether a point lies inside by more than rounding can account for.
    #[inline(always)]
    fn buries(&self, point: Point<L>) -> Mask<L> {
        let Sphere { center, radius } = self.ball_at(self.share_at(point));
        (point - center).length().lt(radius - (point.magnitude() + radius + self.length) * (4.0 * L::ROUNDING))
    }

    #[inline(always)]
    fn chord(&self, ray: &Ray<L>) -> Span<L> {
        let mut whole = Span::whole_if(self.length.lanes().mask(false));
        for Span { enter, exit } in [self.side().chord(ray), self.ends[0].chord(ray), self.ends[1].chord(ray)] {
            whole = enter.le(exit).select(Span { enter: enter.min(whole.enter), exit: exit.max(whole.exit) }, whole);
        }
        whole
    }
}

impl<L: Lanes> Capsule<L> {
    /// Whether a point of its surface is on the tube's.
    #[inline(always)]
    fn shows(&self, point: Point<L>) -> Mask<L> {
        let is_left_to_earlier = self.has_before & Hull::of(self.ends).share_at(point).lt(0.0);
        let before = Hull::of([self.beyond[0], self.ends[0]]);
        let after = Hull::of([self.ends[1], self.beyond[1]]);
        !is_left_to_earlier & !before.buries(point) & !after.buries(point)
    }

    /// Those of the side and of the two balls, each divided by pi, as far as they are sampled.
    #[inline(always)]
    fn areas(&self) -> [Double<L>; 3] {
        let [from, to] = [self.ends[0].radius.square() * 4.0, self.ends[1].radius.square() * 4.0];
        [Hull::of(self.ends).side().areas()[0], (!self.has_before).select(from, 0.0), to]
    }
}

impl<L: Lanes> Formulas<L> for Capsule<L> {
    #[inline(always)]
    fn cross(&self, search: &Search<L>) -> Crossing<L> {
        let lanes = search.active.lanes();
        kernel!(lanes, {
            let Span { enter, exit } = Hull::of(self.ends).chord(&search.ray);
            let mut crossing = Crossing::none(lanes);
            for t in [enter, exit] {
                let is_open = search.accept(t, search.active & enter.le(exit) & !crossing.exists()).exists();
                crossing = branch!(is_open, crossing, search.accept(t, self.shows(search.ray.at(t))));
            }
            crossing
        })
    }

    #[inline(always)]
    fn span(&self, ray: &Ray<L>) -> Option<Span<L>> {
        Some(Hull::of(self.ends).chord(ray))
    }

    #[inline(always)]
    fn patch(&self, spot: &Spot<L>) -> Patch<L> {
        let hull = Hull::of(self.ends);
        let Sphere { center, radius } = hull.ball_at(hull.share_at(spot.point));
        let error = (hull.length + radius + center.magnitude()) * L::ROUNDING;
        Patch { normal: (spot.point - center).normalize_or(hull.axis), error }
    }

    #[inline(always)]
    fn rounded(&self, spot: &Spot<L>) -> Option<Rounded<L>> {
        let [from, to] = self.joints;
        let zero = Point::even(spot.point.x.constant(0.0));
        let normal = branch!(spot.active & (from.is_smooth | to.is_smooth), zero, {
            let share = Hull::of(self.ends).share_at(spot.point).narrow();
            let is_on_ball = share.lt(0.0) & !from.is_smooth | share.gt(1.0) & !to.is_smooth;
            let share = share.clamp(0.0, 1.0);
            let tangent = (from.tangent + (to.tangent - from.tangent) * share).normalize();
            let taper = from.taper + (to.taper - from.taper) * share;
            let own = self.patch(spot).normal.narrow();
            let outwards = (own - tangent * own.dot(tangent)).normalize_or(own);
            is_on_ball.select(own, outwards * (1.0 - taper.square()).safe_sqrt() + tangent * taper).widen()
        });
        Some(Rounded { normal, lifts: [zero; 2] })
    }

    #[inline(always)]
    fn uv(&self, spot: &Spot<L>) -> Uv<L> {
        let hull = Hull::of(self.ends);
        let [from, to] = [self.joints[0].along.widen(), self.joints[1].along.widen()];
        let along = from + (to - from) * hull.share_at(spot.point).clamp(0.0, 1.0);
        let offset = spot.point - self.ends[0].center;
        let side = self.side.widen();
        let round = atan2(offset.dot(side.cross(hull.axis)), offset.dot(side)) * TAU.recip() + 0.5;
        Uv::new([along, round], [true, false])
    }

    #[inline(always)]
    fn sample_area(&self, [u, turn]: [Float<L>; 2], active: Mask<L>) -> Option<(Point<L>, Word<L>)> {
        let hull = Hull::of(self.ends);
        let [side, from, to] = self.areas();
        let (is_on_side, rest) = split(u.widen(), side, from + to);
        let (is_at_start, rise) = split(rest, from, to);
        let (on_ball, _) = is_at_start.select(self.ends[0], self.ends[1]).sample_area([rise.narrow(), turn], active)?;
        let share = hull.share_at(on_ball);
        let is_outermost = is_on_side | is_at_start & share.le(0.0) | !is_at_start & share.ge(1.0);
        let point = is_on_side.select(hull.side().slice_by_area(rest).on_rim(turn), on_ball);
        Some((point, (is_outermost & self.shows(point)).select(u.lanes().word(0), NO_PART)))
    }
}

impl Capsule {
    /// The box round what lies between two shares of its way.
    fn bounds_between(&self, transform: &DAffine3, shares: [f64; 2]) -> Bounds {
        let [from, to] = shares.map(|share| Hull::of(self.ends).ball_at(share.into()).bounds_under(transform));
        from.union(to)
    }
}

impl Extent for Capsule {
    fn bounds(&self) -> Bounds {
        self.ends[0].bounds().union(self.ends[1].bounds())
    }

    fn bounds_under(&self, transform: &DAffine3) -> Bounds {
        self.bounds_between(transform, [0.0, 1.0])
    }

    fn most_pieces(&self) -> usize {
        (Hull::of(self.ends).length.get() / self.width() / 4.0) as usize
    }

    fn piece_under(&self, transform: &DAffine3, piece: usize, count: usize) -> Bounds {
        self.bounds_between(transform, [piece, piece + 1].map(|end| end as f64 / count as f64))
    }

    fn width(&self) -> f64 {
        (self.ends[0].radius + self.ends[1].radius).get()
    }

    fn area(&self) -> Option<f64> {
        Some(PI * self.areas().map(Double::<One>::get).iter().sum::<f64>())
    }

    fn baked(&self, transform: &DAffine3) -> Option<Shape> {
        let scale = even_scale(transform)?;
        let ball = |own: Sphere| Sphere::new(transform.transform_point3(own.center.get()), own.radius.get() * scale);
        let turned = |way: Vector<One>| transform.transform_vector3(way.get().as_dvec3()).normalize().as_vec3a().into();
        let joints = self.joints.map(|joint| Joint { tangent: turned(joint.tangent), ..joint });
        let (ends, beyond) = (self.ends.map(ball), self.beyond.map(ball));
        Some(Self { ends, beyond, joints, side: turned(self.side), ..*self }.into())
    }
}
