//! A ring round the y axis.
//!
//! Along a ray, its quartic bends one way between its two points of inflection and the other way outside them. On such a
//! stretch Newton's method closes in on the first root from one side, or shows that there is none.

use super::{Crossing, Disk, Extent, Formulas, Patch, Search, Shape, Span, Spot, Uv, mapping};
use crate::tracer::lanes::series::{atan2, cos_sin};
use crate::tracer::lanes::{Double, Float, Lanes, Mask, Point, Ray, Vec3, Word, inlined, kernel, record, repeat};
use crate::tracer::math::Bounds;
use glam::{DAffine3, DVec3};
use std::f64::consts::{PI, TAU};

/// The shapes that bound it are this much wider, so that no root lies on them.
const LOOSE: f64 = 1.001;
/// Newton's method doubles the digits at each step, so a step of this share of the tube leaves about its square.
const LAST_STEP: f64 = 1e-7;
const NARROW_LAST_STEP: f64 = 2e-4;
/// Only a ray that grazes takes more than a few steps.
const MOST_STEPS: u32 = 60;

record! {
    pub struct Torus {
        center: Point<L>,
        radius: Double<L>,
        tube: Double<L>,
    }
}

/// `(t² + k)² + 4 radius² (y² - tube²)`, which is negative inside. This form does not cancel for a thin tube.
struct Quartic<L: Lanes> {
    k: Double<L>,
    height: Double<L>,
    climb: Double<L>,
    /// Four times the squared radius.
    weight: Double<L>,
    tube: Double<L>,
}

impl<L: Lanes> Quartic<L> {
    /// Its value and its slope.
    #[inline(always)]
    fn at(&self, t: Double<L>) -> (Double<L>, Double<L>) {
        let inner = t.square() + self.k;
        let y = self.height + self.climb * t;
        let value = inner.square() + self.weight * (y.square() - self.tube.square());
        (value, inner * t * 4.0 + self.weight * y * self.climb * 2.0)
    }

    /// The points of inflection are this far to either side of 0.
    #[inline(always)]
    fn inflection(&self) -> Double<L> {
        ((self.k * 2.0 + self.weight * self.climb.square()) * (-1.0 / 6.0)).safe_sqrt()
    }

    /// The first root of a stretch on which `bend` times the quartic is convex, or infinity.
    #[inline(always)]
    fn first_root(&self, Span { enter, exit }: Span<L>, bend: Double<L>, active: Mask<L>) -> Double<L> {
        let lanes = active.lanes();
        let is_from_left = (self.at(enter).0 * bend).gt(0.0);
        let may_have_root = active & (is_from_left | (self.at(exit).0 * bend).gt(0.0));
        let start = may_have_root.select(is_from_left.select(enter, exit), f64::INFINITY);
        let last_step = self.tube * if L::IS_NARROW { NARROW_LAST_STEP } else { LAST_STEP };
        let (root, _) = repeat!(may_have_root, (start, lanes.word(0)), |(t, steps), _| {
            let (value, slope) = self.at(t);
            let step = value / slope;
            let is_there = (value * bend).le(0.0);
            let has_passed_by = is_from_left & !is_there & ((slope * bend).ge(0.0) | (t - step).gt(exit));
            let next = (!has_passed_by).select(is_there.select(t, t - step), f64::INFINITY);
            let goes_on = !is_there & !has_passed_by & step.abs().gt(last_step) & steps.lt(MOST_STEPS);
            ((next, steps + 1), goes_on)
        });
        root
    }
}

impl Torus {
    pub fn new(center: DVec3, radius: f64, tube: f64) -> Self {
        Self { center: center.into(), radius: radius.into(), tube: tube.into() }
    }
}

impl<L: Lanes> Torus<L> {
    /// From the nearest point of the circle in the tube's middle.
    #[inline(always)]
    fn off_circle(&self, point: Point<L>) -> Point<L> {
        let offset = point - self.center;
        offset - mapping::radial(offset) * self.radius
    }

    /// Where a ray is in the middle, which has no surface: the cylinder in the hole or, if the tube is too fat to leave
    /// one, the ball that holds the quartic's second sheet. The ray is relative to the centre.
    #[inline(always)]
    fn middle(&self, Ray { origin, direction }: &Ray<L>) -> Span<L> {
        let has_hole = self.radius.gt(self.tube);
        let hole = ((self.radius - self.tube) * LOOSE.recip()).square();
        let radius_squared = has_hole.select(hole, self.tube.square() - self.radius.square());
        let origin = Vec3 { y: (!has_hole).select(origin.y, 0.0), ..*origin };
        let direction = Vec3 { y: (!has_hole).select(direction.y, 0.0), ..*direction };
        let inverse = direction.length_squared().max(1e-30).recip();
        let closest = -origin.dot(direction) * inverse;
        let room = radius_squared - (origin + direction * closest).length_squared();
        let half = (room * inverse).safe_sqrt();
        room.gt(0.0).select(Span { enter: closest - half, exit: closest + half }, Span::whole_if(has_hole & !has_hole))
    }
}

impl<L: Lanes> Formulas<L> for Torus<L> {
    #[inline(always)]
    fn cross(&self, search: &Search<L>) -> Crossing<L> {
        kernel!(search.active.lanes(), {
            let lanes = self.radius.lanes();
            let speed = search.ray.direction.length();
            let slowness = speed.recip();
            let direction = search.ray.direction * slowness;
            let from_center = search.ray.origin - self.center;
            let shift = -from_center.dot(direction);
            let start = from_center + direction * shift;

            let half = ((self.radius + self.tube).square() * LOOSE - start.length_squared()).safe_sqrt();
            let inverse = direction.y.recip();
            let around = Span { enter: (search.near * speed - shift).max(-half), exit: half }
                .clipped((self.tube * LOOSE - start.y) * inverse, (self.tube * -LOOSE - start.y) * inverse);
            let middle = self.middle(&Ray { origin: start, direction });
            // The stretches must not depend on `far`, or the last digits of a root would depend on what was hit before.
            let last = around.exit.min(search.far * speed - shift);
            let past_middle = inlined!(|t: Double<L>| (t.ge(middle.enter) & t.lt(middle.exit)).select(middle.exit, t));

            let quartic = Quartic {
                k: start.length_squared() - self.radius.square() - self.tube.square(),
                height: start.y,
                climb: direction.y,
                weight: self.radius.square() * 4.0,
                tube: self.tube,
            };
            let inflection = quartic.inflection();
            let first = past_middle(around.enter);
            let none = lanes.double(f64::INFINITY);
            let (_, root) = repeat!(search.active & first.lt(last), (first, none), |(enter, _), active| {
                let next_inflection =
                    enter.lt(-inflection).select(-inflection, enter.lt(inflection).select(inflection, none));
                let exit = around.exit.min(next_inflection).min(enter.lt(middle.enter).select(middle.enter, none));
                let is_concave = enter.ge(-inflection) & enter.lt(inflection);
                let root = quartic.first_root(Span { enter, exit }, is_concave.select(lanes.double(-1.0), 1.0), active);
                let next = past_middle(exit);
                ((next, root), root.eq(none) & next.lt(last))
            });
            search.accept((root + shift) * slowness, search.active)
        })
    }

    #[inline(always)]
    fn contains(&self, point: Point<L>, _: Mask<L>) -> Option<Mask<L>> {
        Some(self.off_circle(point).length_squared().lt(self.tube.square()))
    }

    #[inline(always)]
    fn patch(&self, spot: &Spot<L>) -> Patch<L> {
        let normal = self.off_circle(spot.point).normalize_or(Point::splat(self.tube.lanes(), DVec3::Y));
        Patch { normal, error: (self.radius + self.tube) * L::ROUNDING }
    }

    /// `v` goes round the tube from its inner side.
    #[inline(always)]
    fn uv(&self, spot: &Spot<L>) -> Uv<L> {
        let offset = spot.point - self.center;
        let round_tube = atan2(offset.y, mapping::off_axis(offset) - self.radius) * TAU.recip() + 0.5;
        Uv::new([mapping::longitude(offset), round_tube], [false; 2])
    }

    /// The outer side has more area, which takes solving Kepler's equation.
    #[inline(always)]
    fn sample_area(&self, [u, turn]: [Float<L>; 2], active: Mask<L>) -> Option<(Point<L>, Word<L>)> {
        let lanes = u.lanes();
        let even = (u.widen() - 0.5) * TAU;
        let bulge = self.tube / self.radius;
        let (angle, _) = repeat!(active, (lanes.double(0.0), lanes.word(0)), |(angle, steps), _| {
            let [cosine, sine] = cos_sin(angle);
            ((angle - (angle + bulge * sine - even) / (1.0 + bulge * cosine), steps + 1), steps.lt(7))
        });
        let [cosine, sine] = cos_sin(angle);
        let up = Point::splat(lanes, DVec3::Y);
        let ring = Disk {
            center: self.center + up * (self.tube * sine),
            normal: up,
            radius: self.radius + self.tube * cosine,
        };
        Some((ring.on_rim(turn), lanes.word(0)))
    }
}

impl Extent for Torus {
    fn bounds_under(&self, transform: &DAffine3) -> Bounds {
        let circle = Disk::new(self.center.get(), DVec3::Y, self.radius.get());
        Bounds::of_reach(transform, |way| circle.reach(way) + way.length() * self.tube.get())
    }

    /// Arcs are boxed by their tangents, which meet only if there are more than a few.
    fn most_pieces(&self) -> usize {
        let pieces = (self.radius / self.tube).get() as usize;
        if pieces < 8 { 1 } else { pieces }
    }

    fn piece_under(&self, transform: &DAffine3, piece: usize, count: usize) -> Bounds {
        let whole = self.bounds_under(transform);
        if count < 3 {
            return whole;
        }
        let half_angle = PI / count as f64;
        let corners = [(0.0, 1.0), (1.0, half_angle.cos().recip()), (2.0, 1.0)].map(|(step, stretch)| {
            let (sine, cosine) = ((2.0 * piece as f64 + step) * half_angle).sin_cos();
            self.center.get() + DVec3::new(cosine, 0.0, sine) * self.radius.get() * stretch
        });
        let reach = |way: DVec3| corners.iter().map(|corner| way.dot(*corner)).fold(f64::MIN, f64::max);
        Bounds::of_reach(transform, |way| reach(way) + way.length() * self.tube.get()).intersection(whole)
    }

    fn width(&self) -> f64 {
        2.0 * self.tube.get()
    }

    fn shifted(&self, by: DVec3) -> Option<Shape> {
        Some(Self { center: (self.center.get() + by).into(), ..*self }.into())
    }

    fn area(&self) -> Option<f64> {
        self.tube.lt(self.radius).get().then(|| TAU * TAU * (self.radius * self.tube).get())
    }
}
