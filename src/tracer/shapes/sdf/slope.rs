//! What is known of a function's gradient within a cell.

use super::extent::ranges;
use super::probe::Probes;
use crate::tracer::math::Bounds;
use crate::tracer::tape::{Interval, Jet, Number, Op, Tape};
use glam::DVec3;

/// Stands for a spread of which nothing is known. Its square is still finite.
const UNKNOWN: f64 = 1e100;

/// The gradient lies both in a box and in an ellipsoid round `middle`.
#[derive(Clone, Copy)]
pub struct SlopeBound {
    pub middle: DVec3,
    /// Half of the box's sides. Intervals prove these.
    pub spread: DVec3,
    /// The ellipsoid's half axes. These rest on probes.
    pub radii: DVec3,
}

impl SlopeBound {
    /// The share of its proven bound that the slope of noise usually keeps to, and the share that it hardly ever passes.
    pub const USUAL_NOISE: f64 = 0.07;
    pub const STEEP_NOISE: f64 = 0.2;

    /// What intervals give, if the slope of noise is taken at a share of its bound.
    pub fn of(tape: &Tape, region: Bounds, noise_share: f64) -> Self {
        let slots = &mut Vec::with_capacity(2 * tape.size() + 4);
        let jet = tape.run_adjusted(&Jet::point(ranges(region)), slots, |op, _, mut jet| {
            if op == Op::Noise {
                jet.slope = jet.slope.map(|slope| slope.binary(Op::Mul, Interval::real(noise_share)));
            }
            jet
        });
        let least = DVec3::from(jet.slope.map(|slope| slope.low));
        let most = DVec3::from(jet.slope.map(|slope| slope.high));
        let is_finite = (most - least).is_finite_mask();
        Self {
            middle: DVec3::select(is_finite, least.midpoint(most), DVec3::ZERO),
            spread: DVec3::select(is_finite, (most - least) / 2.0, DVec3::INFINITY),
            radii: DVec3::splat(UNKNOWN),
        }
    }

    /// Along each axis.
    pub fn steepest(&self) -> DVec3 {
        self.middle.abs() + self.spread
    }

    /// The middle of the slope's range along a direction, and how far the slope may lie from that.
    #[inline(always)]
    pub fn along(&self, direction: DVec3) -> (f64, f64) {
        (self.middle.dot(direction), self.spread.dot(direction.abs()).min((self.radii * direction).length()))
    }

    /// Cuts off the corners of a wide box as far as the probes allow, since the gradient of a distance never reaches them.
    pub fn rounded(self, probes: &Probes) -> Self {
        if self.spread.length() <= self.middle.length() {
            return self;
        }
        Self { radii: self.spread * (1.1 * probes.farthest(self.middle, self.spread)).max(1.0), ..self }
    }

    /// For noise or a fractal, intervals give a bound that is true and useless. The steepest slope that was seen stands in,
    /// or the `likely` one if that is steeper, since probes may miss a small part.
    pub fn estimated(self, probes: &Probes, likely: Option<Self>) -> Self {
        let is_of_use = self.spread.cmple(DVec3::splat(probes.steepest(DVec3::ONE)));
        let useless = DVec3::select(is_of_use, DVec3::ZERO, DVec3::ONE);
        let least = likely.map_or(0.0, |likely| (likely.steepest() * useless).max_element());
        let radius = least.max(1.2 * probes.steepest(useless));
        // Where the probes found only a plateau, rays go by fine steps.
        let radius = if radius > 0.0 { radius } else { UNKNOWN };
        Self {
            middle: DVec3::select(is_of_use, self.middle, DVec3::ZERO),
            spread: DVec3::select(is_of_use, self.spread, DVec3::splat(UNKNOWN)),
            radii: DVec3::select(is_of_use, self.spread * 3f64.sqrt(), DVec3::splat(radius)),
        }
    }
}
