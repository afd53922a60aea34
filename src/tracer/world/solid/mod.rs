//! Union, intersection and difference.
//!
//! A batch of rays first gathers the operands that it meets, each with the stretches in which it is inside them. It then
//! sweeps along the ray, from one place at which the solid may begin or end to the next, until it does.
//!
//! Each place is judged by the points a hair before it and a hair behind it, so faces that lie flush leave no skin.

mod gather;
mod state;
mod sweep;

pub use state::{Intersection, State, Window, convex_state};

use super::{Hit, Parts};
use crate::tracer::lanes::{Double, Mask, Ray, Wide, Word, kernel, record};
use crate::tracer::math::ROUNDING;
use crate::tracer::shapes::{Crossing, Search, ShapeId};
use gather::Gathered;

/// Flush faces are the farther apart along a ray, the more it slants. This covers rays down to a few degrees off the face.
pub const SLANT: f64 = 16.0;

record! {
    /// A place where a ray crosses an operand's surface.
    pub struct Boundary {
        pub t: Double<L>,
        /// Of several in one place, the highest shows: half the shape's rank, and [`Boundary::PREFERRED`].
        pub key: Word<L>,
        pub primitive: Word<L>,
        /// With [`Hit::FLIPPED`].
        pub part: Word<L>,
    }
}

impl Boundary {
    /// A cutter's face shows only where the solid would go on without it.
    const PREFERRED: u32 = 1 << 31;
}

/// The expression of a solid, cut down to what one batch meets. Every solid in it is an intersection: a cutter is
/// intersected with its outside, and a union is the outside of the intersection of its operands' outsides.
#[derive(Clone, Copy)]
enum Step {
    /// Starts an intersection.
    Open,
    /// An operand that the ray is inside of for one stretch, by its place among [`Room::convex`].
    Convex { index: u32, is_negated: bool },
    /// Any other shape, by its place among [`Room::followed`].
    Followed { index: u32, is_negated: bool },
    /// Ends an intersection, which is an operand of the one round it. The lanes that are not `active` miss it.
    Close { is_union: bool, is_negated: bool, active: u32 },
}

/// An operand whose crossings are found one by one, as the sweep comes to them.
#[derive(Clone, Copy)]
struct Followed<L: Wide> {
    shape: ShapeId,
    /// What all its boundaries have in common.
    surface: Boundary<L>,
    /// In its own space.
    ray: Ray<L>,
    /// Where it stops mattering.
    far: Double<L>,
    is_endless: bool,
    /// The first crossing that the sweep has not passed, and whether the ray is inside until then.
    next: Crossing<L>,
    is_inside: Mask<L>,
}

/// Room for one batch's work.
pub struct Room<L: Wide> {
    steps: Vec<Step>,
    /// Where each is entered and left.
    convex: Vec<[Boundary<L>; 2]>,
    followed: Vec<Followed<L>>,
    /// Stacks, since solids may nest thousands deep.
    tasks: Vec<gather::Task<L>>,
    open: Vec<Intersection<L>>,
}

impl<L: Wide> Default for Room<L> {
    fn default() -> Self {
        Self { steps: Vec::new(), convex: Vec::new(), followed: Vec::new(), tasks: Vec::new(), open: Vec::new() }
    }
}

impl<L: Wide> Room<L> {
    /// The first hit on a solid, which is given by its assembly. The rank is that within the solid. Also gives
    /// where the ray is inside until then.
    #[inline(always)]
    pub fn cross(&mut self, parts: &Parts, solid: usize, search: &Search<L>) -> (Hit<L>, Mask<L>) {
        let lanes = search.active.lanes();
        kernel!(lanes, {
            let slowness = search.ray.direction.narrow().length().recip();
            let tolerance = search.ray.origin.magnitude() * ROUNDING + parts.assemblies[solid].tolerance;
            let margin = tolerance.narrow() * slowness;
            let hair = margin.widen() * SLANT;
            let mut hit = Hit::none(lanes);
            let mut is_inside = lanes.mask(false);
            let mut left = search.active;
            // The second turn is for the rays that start within a union, and find no end of it before their horizon.
            for may_cull in [true, false] {
                let Gathered { start, horizon, active } =
                    self.gather(parts, solid, &Search { active: left, ..*search }, hair, may_cull);
                if !active.any() {
                    break;
                }
                let (Boundary { t, key, primitive, part }, is_found, was_inside) =
                    self.sweep(parts, &Search { active, far: search.far.min(horizon), ..*search }, start, hair);
                // Glass counts as tinted, since an opaque operand may lie behind it.
                let rank = key << 1 | super::Rank::TINTED;
                hit = is_found.select(Hit { t, primitive, part, rank, margin: margin * 2.0, ..hit }, hit);
                is_inside = is_inside | active & was_inside;
                left = active & !is_found & horizon.lt(search.far);
                if !left.any() {
                    break;
                }
            }
            (hit, is_inside)
        })
    }
}
