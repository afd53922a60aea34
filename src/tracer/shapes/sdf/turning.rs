//! Proves that a region is outside a solid whose function turns its point, as a twist or a bend does.
//!
//! Over a large region a sine and a cosine may each be anything, so intervals have a far point turned onto the origin.
//! They are never both small, though. Each angle is therefore taken sector by sector, as if it were another coordinate.

use super::extent::ranges;
use crate::tracer::math::Bounds;
use crate::tracer::tape::{Interval, Number, Op, Tape};
use smallvec::SmallVec;
use std::f64::consts::TAU;

/// For each angle: where it lies, leaving whole turns aside.
type Sectors = SmallVec<[Interval; 3]>;

pub struct Turning<'a> {
    tape: &'a Tape,
    level: f64,
    /// The slots that hold them.
    angles: Vec<usize>,
    slots: Vec<Interval>,
    /// How many more steps may be run. Nothing is proved once it is spent.
    budget: &'a mut usize,
}

impl<'a> Turning<'a> {
    pub fn new(tape: &'a Tape, level: f64, budget: &'a mut usize) -> Self {
        Self { tape, level, angles: tape.angles(), slots: Vec::new(), budget }
    }

    /// Whether the function is surely above the level in a slab of a box. It looks no closer than at `fineness` parts
    /// of each side of the box, and of a half turn.
    pub fn exceeds(&mut self, slab: Bounds, whole: Bounds, fineness: u32) -> bool {
        let sectors = self.angles.iter().map(|_| Interval::new(0.0, TAU)).collect();
        let mut waiting: Vec<(Bounds, Sectors)> = vec![(slab, sectors)];
        while let Some((region, mut sectors)) = waiting.pop() {
            *self.budget = self.budget.saturating_sub(self.tape.size());
            let Some(value) = self.range(region, &sectors).filter(|value| value.low <= self.level) else { continue };
            let shares = region.size() / whole.size();
            let half_turns =
                |angle: usize| sectors[angle].width().min(self.slots[self.angles[angle]].width()) * 2.0 / TAU;
            let widest = (0..sectors.len()).max_by(|a, b| half_turns(*a).total_cmp(&half_turns(*b))).unwrap_or(0);
            let is_finest = shares.max_element().max(half_turns(widest)) * f64::from(fineness) < 1.01;
            if value.high < self.level || is_finest || !shares.is_finite() || *self.budget == 0 {
                return false;
            }
            if half_turns(widest) >= shares.max_element() {
                let Interval { low, high } = sectors[widest];
                for half in [Interval::new(low, low.midpoint(high)), Interval::new(low.midpoint(high), high)] {
                    sectors[widest] = half;
                    waiting.push((region, sectors.clone()));
                }
            } else {
                waiting.extend(region.split(shares.max_position(), 0.5).map(|half| (half, sectors.clone())));
            }
        }
        true
    }

    /// The function's values at those points of a region whose angles lie in the sectors, if there may be any.
    fn range(&mut self, region: Bounds, sectors: &Sectors) -> Option<Interval> {
        let mut is_possible = true;
        let value = self.tape.run_adjusted(&ranges(region), &mut self.slots, |op, operand, value| {
            let angle = || self.angles.iter().position(|slot| *slot == operand);
            let Some(angle) = matches!(op, Op::Sin | Op::Cos).then(angle).flatten() else { return value };
            // The slack is for the rounding of the sines at the sector's ends.
            let Interval { low, high } = sectors[angle].unary(op);
            let narrowed = value.intersection(Interval::new(low - 1e-12, high + 1e-12));
            is_possible &= narrowed.is_some();
            narrowed.unwrap_or(value)
        });
        is_possible.then_some(value)
    }
}
