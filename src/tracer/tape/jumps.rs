//! Where a function jumps. A bound on its slope tells nothing there.

use super::{Interval, Op, Step, Tape};
use crate::tracer::math::random::Sequence;

/// A wrap is forced in half of these, so one that leaves a seam goes unseen once in billions.
const PROBES: usize = 32;

impl Op {
    fn wraps(self) -> bool {
        matches!(self, Self::Fract | Self::Mod)
    }
}

impl Tape {
    /// Whether every `mod` and `fract` gives the same result at both of its ends, as when it repeats a symmetric shape.
    ///
    /// It compares what goes into each choice too, so that the answer also holds for parts that no probe lands on.
    pub fn has_seamless_wraps(&self) -> bool {
        if self.count(Op::wraps) == 0 {
            return true;
        }
        let is_watched = |op: Op| op.may_jump() || matches!(op, Op::Min | Op::Max | Op::SmoothMin);
        let operands = self.steps.iter().filter(|step| is_watched(step.op)).flat_map(|step| step.operands);
        let watched: Vec<u32> = operands.chain(self.outputs.iter().copied()).collect();
        let mut random = Sequence::default();
        (0..PROBES).all(|_| {
            let point = random.point().to_array();
            let mut plain = Vec::new();
            self.run(&point, &mut plain);
            let forced: Vec<Option<f64>> = self.steps.iter().map(|step| period(step, &plain, &mut random)).collect();
            let [low, high] = [0.0, 1.0].map(|end| {
                let mut slots = Vec::new();
                let mut forced = forced.iter();
                self.run_adjusted(&point, &mut slots, |_, _, value| {
                    forced.next().copied().flatten().map_or(value, |period| end * period)
                });
                slots
            });
            let differs = |a: f64, b: f64| (a - b).abs() > 1e-9 * (a.abs() + b.abs()) || a.is_nan() != b.is_nan();
            !watched.iter().any(|slot| differs(low[*slot as usize], high[*slot as usize]))
        })
    }

    /// Whether it repeats or draws on chance, and so may have many small spots that lie apart.
    pub fn may_speckle(&self) -> bool {
        self.count(|op| op.wraps() || matches!(op, Op::Floor | Op::Round | Op::Hash | Op::Voronoi | Op::Texel(_))) > 0
    }

    /// Whether it may jump within a region, leaving its wraps aside if they are `seamless`.
    pub fn may_jump_in(&self, region: &[Interval], seamless: bool) -> bool {
        let mut ranges = Vec::new();
        self.run(region, &mut ranges);
        let results = &ranges[ranges.len() - self.steps.len()..];
        self.steps.iter().zip(results).any(|(step, result)| {
            let [a, b, _] = step.operands.map(|slot| ranges[slot as usize]);
            let wraps_at = |period: f64| (a.low / period).floor() != (a.high / period).floor();
            match step.op {
                Op::Fract => !seamless && wraps_at(1.0),
                Op::Mod => !seamless && b.point().is_none_or(wraps_at),
                Op::Select => a.point().is_none(),
                Op::Atan2 => a.holds(0.0) && b.low <= 0.0,
                Op::Tan => !(result.high - result.low).is_finite(),
                op => op.may_jump() && result.point().is_none(),
            }
        })
    }
}

/// For about half of the wraps: how far the result jumps.
fn period(step: &Step, slots: &[f64], random: &mut Sequence) -> Option<f64> {
    let period = if step.op == Op::Mod { slots[step.operands[1] as usize] } else { 1.0 };
    (step.op.wraps() && random.draw() < 0.5).then_some(period)
}
