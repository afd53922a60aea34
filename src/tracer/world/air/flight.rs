//! A ray's way through media that overlap: how much of it gets through, and where the rest first collides.
//!
//! Each source gives its opacity, and a collision that is drawn on the condition that there is one. Merging two gives the
//! same of both together. So a path can go both ways at no more cost, to the surface and from the collision.

use crate::tracer::lanes::series::{exp2, log2};
use crate::tracer::lanes::{Double, Float, Lanes, Mask, Word, record};
use crate::tracer::sampling::uniform;
use crate::tracer::shapes::Span;
use crate::tracer::world::NONE;
use std::f32::consts::{LN_2, LOG2_E};

/// Below this, a difference from 1 has lost too many digits, and a series takes its place.
const SMALL: f32 = 0.02;

record! {
    /// As many numbers in [0, 1) as a flight turns out to need. Only the first is well spread over the samples.
    pub struct Dice {
        next: Float<L>,
        state: Word<L>,
    }

    pub struct Collision {
        pub t: Double<L>,
        /// The volume that it is with, or [`NONE`] for the fog; and the density of that alone.
        pub volume: Word<L>,
        pub density: Float<L>,
    }

    pub struct Flight {
        /// These two add up to 1. Each keeps its digits where it is small.
        pub transmittance: Float<L>,
        pub opacity: Float<L>,
        /// It means nothing where the opacity is 0.
        pub collision: Collision<L>,
        /// All the media that it has met lie within this.
        pub extent: Span<L>,
        pub(super) dice: Dice<L>,
    }
}

/// How much care a flight takes. Every choice is unbiased.
#[derive(Clone, Copy)]
pub struct Tracking<L: Lanes> {
    /// A shadow ray needs only its transmittance.
    pub wants_collision: bool,
    /// Where the opacity is to be 0 or 1: delta tracking. Elsewhere it is ratio tracking.
    pub is_analog: Mask<L>,
    /// Takes more and smaller steps through a function, for a picture with few samples.
    pub is_fine: bool,
}

/// The share of light that an optical depth stops.
#[inline(always)]
pub fn opacity_of<L: Lanes>(depth: Float<L>) -> Float<L> {
    depth.lt(SMALL).select(depth * (1.0 - depth * (0.5 - depth * (1.0 / 6.0))), 1.0 - exp2(depth * -LOG2_E))
}

/// The inverse of [`opacity_of`].
#[inline(always)]
pub fn depth_of<L: Lanes>(opacity: Float<L>) -> Float<L> {
    let series = opacity * (1.0 + opacity * (0.5 + opacity * (1.0 / 3.0)));
    opacity.lt(SMALL).select(series, log2((1.0 - opacity).max(1e-30)) * -LN_2)
}

impl<L: Lanes> Dice<L> {
    #[inline(always)]
    pub fn new([first, seed]: [Float<L>; 2]) -> Self {
        Self { next: first, state: first.to_bits() * 0x85eb_ca6b + seed.to_bits() }
    }

    /// Without its first number, which has served already.
    #[inline(always)]
    pub fn skipped(mut self) -> Self {
        self.roll(self.next.lanes().mask(true));
        self
    }

    /// Only the lanes that are `wanted` move on, so that no lane depends on the others.
    #[inline(always)]
    pub fn roll(&mut self, wanted: Mask<L>) -> Float<L> {
        let rolled = self.next;
        let state = self.state + 0x9e37_79b9;
        *self = wanted.select(Self { next: uniform(state), state }, *self);
        rolled
    }
}

impl<L: Lanes> Flight<L> {
    /// One that has met nothing yet.
    #[inline(always)]
    pub fn new(dice: Dice<L>) -> Self {
        let lanes = dice.next.lanes();
        Self {
            transmittance: lanes.float(1.0),
            opacity: lanes.float(0.0),
            collision: Collision { t: lanes.double(0.0), volume: lanes.word(NONE), density: lanes.float(0.0) },
            extent: Span::whole_if(lanes.mask(false)),
            dice,
        }
    }

    /// What lies beyond this can make no difference any more.
    #[inline(always)]
    pub(super) fn reach(&self, tracking: Tracking<L>) -> Double<L> {
        let end = if tracking.wants_collision { self.collision.t } else { self.collision.t.constant(-1.0) };
        self.transmittance.eq(0.0).select(end, f64::INFINITY)
    }

    #[inline(always)]
    pub(super) fn note_extent(&mut self, Span { enter, exit }: Span<L>, active: Mask<L>) {
        self.extent =
            active.select(Span { enter: enter.min(self.extent.enter), exit: exit.max(self.extent.exit) }, self.extent);
    }

    /// Adds a source whose optical depth is known. `collide` gives the collision at a part of that depth.
    #[inline(always)]
    pub(super) fn add_depth(
        &mut self,
        depth: Float<L>,
        tracking: Tracking<L>,
        active: Mask<L>,
        collide: impl FnOnce(Float<L>) -> Collision<L>,
    ) {
        let left = exp2(depth * -LOG2_E);
        if !tracking.wants_collision {
            self.transmittance = active.select(self.transmittance * left, self.transmittance);
            return;
        }
        let opacity = opacity_of(depth);
        let u = self.dice.roll(active);
        let collision = collide(depth_of(tracking.is_analog.select(u, u * opacity)).min(depth));
        let is_stopped = u.lt(opacity).select(u.constant(1.0), 0.0);
        self.merge(tracking.is_analog.select([is_stopped, 1.0 - is_stopped], [opacity, left]), collision, active);
    }

    /// Adds a source that stops so much of the light, and leaves so much.
    #[inline(always)]
    pub(super) fn merge(&mut self, [stopped, left]: [Float<L>; 2], found: Collision<L>, active: Mask<L>) {
        let opacity = self.opacity + self.transmittance * stopped;
        // Given a collision with either: with only the earlier ones, with both, or with only the new one.
        let case = self.dice.roll(active) * opacity;
        let is_first = case.ge(self.opacity) | case.ge(self.opacity * left) & found.t.lt(self.collision.t);
        self.collision = (active & is_first & stopped.gt(0.0)).select(found, self.collision);
        self.opacity = active.select(opacity, self.opacity);
        self.transmittance = active.select(self.transmittance * left, self.transmittance);
    }
}
