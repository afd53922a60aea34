//! Boxes and cylinders with round edges: all that lies within some distance of a smaller one, their core.
//!
//! The distance from a convex core is convex along a ray. So Newton's method, started from where the ray meets the sharp
//! shape, closes in on the surface from one side or shows that it misses. On a flat face it is there at once.

use super::{Cone, Crossing, Cuboid, Extent, Formulas, Patch, Search, Shape, Span, Spot, Uv};
use crate::tracer::lanes::{Double, Lanes, Mask, Point, Ray, branch, inlined, kernel, record, repeat};
use crate::tracer::math::Bounds;
use glam::DAffine3;

/// Newton's method doubles the digits at each step, so a step of this share of the radius leaves about its square.
const LAST_STEP: f64 = 1e-7;
const NARROW_LAST_STEP: f64 = 2e-4;
/// Only a ray that grazes takes more than a few steps.
const MOST_STEPS: u32 = 60;

/// A convex solid whose edges can be rounded.
pub trait Roundable<L: Lanes>: Formulas<L> {
    /// As [`Formulas::span`].
    fn chord(&self, ray: &Ray<L>) -> Span<L>;

    /// The way to a point from the nearest point of the solid, once each face of that has been moved inwards.
    fn off_core(&self, point: Point<L>, inset: Double<L>) -> Point<L>;
}

/// Where a ray first comes within `round` of the core, going on from `start` forwards if `way` is 1, or backwards if it is -1.
/// If it never does, this is infinitely far that way.
#[inline(always)]
fn approach<L: Lanes>(
    (sharp, round): (&impl Roundable<L>, Double<L>),
    ray: &Ray<L>,
    (start, way): (Double<L>, f64),
    active: Mask<L>,
) -> Double<L> {
    let lanes = active.lanes();
    let last_step = round / ray.direction.length() * if L::IS_NARROW { NARROW_LAST_STEP } else { LAST_STEP };
    // Counting from the start keeps the digits that a far origin would take.
    let near = Ray { origin: ray.at(start), ..*ray };
    let never = lanes.double(f64::INFINITY);
    let (gone, _) = repeat!(active, (active.select(lanes.double(0.0), never), lanes.word(0)), |(gone, steps), _| {
        let offset = sharp.off_core(near.at(gone * way), round);
        let distance = offset.length();
        let closing = offset.dot(ray.direction) * -way / distance;
        let is_there = distance.le(round);
        let has_passed_by = !is_there & closing.le(0.0);
        let step = (distance - round) / closing;
        let next = has_passed_by.select(never, is_there.select(gone, gone + step));
        ((next, steps + 1), !is_there & !has_passed_by & step.gt(last_step) & steps.lt(MOST_STEPS))
    });
    active.select(start + gone * way, never * way)
}

/// What the two shapes have in common, which is all but their sharp shape.
macro_rules! rounded {
    ($name:ident, $sharp:ident) => {
        record! {
            pub struct $name {
                sharp: $sharp<L>,
                /// The radius of its edges.
                round: Double<L>,
            }
        }

        impl $name {
            pub fn new(sharp: $sharp, round: f64) -> Self {
                Self { sharp, round: round.into() }
            }
        }

        impl<L: Lanes> Formulas<L> for $name<L> {
            #[inline(always)]
            fn cross(&self, search: &Search<L>) -> Crossing<L> {
                kernel!(self.round.lanes(), first_crossing((&self.sharp, self.round), search))
            }

            #[inline(always)]
            fn span(&self, ray: &Ray<L>) -> Option<Span<L>> {
                Some(kernel!(self.round.lanes(), chord((&self.sharp, self.round), ray)))
            }

            #[inline(always)]
            fn patch(&self, spot: &Spot<L>) -> Patch<L> {
                let Patch { normal, error } = self.sharp.patch(spot);
                let normal = self.sharp.off_core(spot.point, self.round).normalize_or(normal);
                Patch { normal, error: error + (spot.point.magnitude() + self.round) * L::ROUNDING }
            }

            #[inline(always)]
            fn uv(&self, spot: &Spot<L>) -> Uv<L> {
                self.sharp.uv(spot)
            }

            #[inline(always)]
            fn anchor(&self, spot: &Spot<L>) -> (Point<L>, f64) {
                let is_flat = self.patch(spot).normal.dot(self.sharp.patch(spot).normal).ge(1.0 - L::ROUNDING);
                (is_flat.select(self.sharp.anchor(spot).0, spot.point), 0.0)
            }
        }

        impl Extent for $name {
            fn bounds_under(&self, transform: &DAffine3) -> Bounds {
                self.sharp.bounds_under(transform)
            }

            fn most_pieces(&self) -> usize {
                self.sharp.most_pieces()
            }

            fn piece_under(&self, transform: &DAffine3, piece: usize, count: usize) -> Bounds {
                self.sharp.piece_under(transform, piece, count)
            }

            fn width(&self) -> f64 {
                self.sharp.width()
            }

            fn baked(&self, transform: &DAffine3) -> Option<Shape> {
                let scale = crate::tracer::math::even_scale(transform)?;
                let Shape::$sharp(sharp) = self.sharp.baked(transform)? else { return None };
                Some(Self::new(*sharp, self.round.get() * scale).into())
            }
        }
    };
}

rounded!(RoundedCuboid, Cuboid);
rounded!(RoundedCylinder, Cone);

#[inline(always)]
fn first_crossing<L: Lanes>(solid: (&impl Roundable<L>, Double<L>), search: &Search<L>) -> Crossing<L> {
    let Span { enter, exit } = solid.0.chord(&search.ray);
    let start = enter.max(search.near);
    let active = search.active & start.le(exit) & start.lt(search.far);
    let t = approach(solid, &search.ray, (start, 1.0), active);
    let is_inside = active & t.le(search.near);
    search.accept(branch!(is_inside, t, approach(solid, &search.ray, (exit, -1.0), is_inside)), active)
}

#[inline(always)]
fn chord<L: Lanes>(solid: (&impl Roundable<L>, Double<L>), ray: &Ray<L>) -> Span<L> {
    let Span { enter, exit } = solid.0.chord(ray);
    let end = inlined!(|start: (Double<L>, f64)| approach(solid, ray, start, enter.le(exit)));
    Span { enter: end((enter, 1.0)), exit: end((exit, -1.0)) }
}
