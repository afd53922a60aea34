//! Finds the box round a solid, by peeling off slabs in which its function is surely positive.

use super::REACH;
use super::turning::Turning;
use crate::tracer::math::Bounds;
use crate::tracer::tape::{Interval, Op, Tape};
use glam::DVec3;

/// The most steps of tapes that are run to find the end of a twisted solid: about a second's worth.
const BUDGET: usize = 200_000_000;
/// What it costs to take a tape apart and peel its box, counted in runs of it.
const RUNS_TO_PEEL: usize = 1000;

pub fn of(tape: &Tape, cut: Option<Bounds>) -> Bounds {
    let whole = cut.unwrap_or(Bounds::around(DVec3::ZERO, DVec3::splat(REACH)));
    let mut bounds = peel_plainly(tape, 0.0, whole);
    if cut.is_none() && is_endless(bounds) && !tape.angles().is_empty() {
        bounds = peel_turned(tape, 0.0, bounds, &mut { BUDGET });
    }
    if bounds.is_empty() {
        return Bounds::EMPTY;
    }
    // A side that could not be peeled is endless, or is where the solid is cut.
    let (limit, margin) = (cut.unwrap_or(Bounds::ENDLESS), bounds.size().min_element() * 1e-9);
    let mut found = Bounds {
        min: DVec3::select(bounds.min.cmpeq(whole.min), limit.min, bounds.min - margin),
        max: DVec3::select(bounds.max.cmpeq(whole.max), limit.max, bounds.max + margin),
    };
    for axis in 0..3 {
        match [found.min[axis], found.max[axis]].map(f64::is_finite) {
            [true, false] => found.min[axis] = lone_side(tape, bounds, axis, false),
            [false, true] => found.max[axis] = lone_side(tape, bounds, axis, true),
            _ => {}
        }
    }
    found
}

/// Where a solid ends whose opposite side is endless, as the ground does. Shares of its box are far too coarse for that.
fn lone_side(tape: &Tape, bounds: Bounds, axis: usize, is_high: bool) -> f64 {
    const CLOSE: f64 = 1e-6;
    let slots = &mut Vec::new();
    let [low, high] = [bounds.min[axis], bounds.max[axis]];
    let [mut outer, mut inner] = if is_high { [high, low] } else { [low, high] };
    while (outer - inner).abs() > outer.abs() * 0.01 + CLOSE {
        let middle = outer.midpoint(inner);
        let mut slab = bounds;
        slab.min[axis] = middle.min(outer);
        slab.max[axis] = middle.max(outer);
        *(if exceeds(tape, 0.0, slab, 0, slots) { &mut outer } else { &mut inner }) = middle;
    }
    outer + (outer - inner)
}

fn is_endless(bounds: Bounds) -> bool {
    bounds.min.min_element() == -REACH || bounds.max.max_element() == REACH
}

/// Takes a share off each side for as long as `is_outside` allows. That is given the slab and the box that it is of.
fn peel(mut bounds: Bounds, share: f64, mut is_outside: impl FnMut(Bounds, Bounds) -> bool) -> Bounds {
    // Each round takes a share, so a solid that is one point would be peeled for ever.
    for _ in 0..80 {
        let before = bounds;
        for axis in 0..3 {
            for is_low in [true, false] {
                let [low, high] = bounds.split(axis, if is_low { share } else { 1.0 - share });
                let (slab, rest) = if is_low { (low, high) } else { (high, low) };
                if is_outside(slab, bounds) {
                    bounds = rest;
                }
            }
        }
        if bounds == before {
            break;
        }
    }
    bounds
}

/// The part of `bounds` in which the function may be at most `level`, as far as intervals show.
fn peel_plainly(tape: &Tape, level: f64, bounds: Bounds) -> Bounds {
    let slots = &mut Vec::new();
    if bounds.is_empty() || exceeds(tape, level, bounds, 0, slots) {
        return Bounds::EMPTY;
    }
    [(0.4, 0), (0.25, 6), (0.06, 6), (0.015, 3)].into_iter().fold(bounds, |bounds, (share, splits)| {
        peel(bounds, share, |slab, _| exceeds(tape, level, slab, splits, slots))
    })
}

fn exceeds(tape: &Tape, level: f64, region: Bounds, splits: u32, slots: &mut Vec<Interval>) -> bool {
    let value = tape.run(&ranges(region), slots);
    if value.low > level || value.high < level || splits == 0 {
        return value.low > level;
    }
    let pruned = tape.pruned(|slot| slots[slot]);
    region
        .split(region.size().max_position(), 0.5)
        .into_iter()
        .all(|half| exceeds(pruned.as_ref().unwrap_or(tape), level, half, splits - 1, slots))
}

pub(super) fn ranges(region: Bounds) -> [Interval; 3] {
    [0, 1, 2].map(|axis| Interval::new(region.min[axis], region.max[axis]))
}

/// Goes on where [`peel_plainly`] has left a function that turns its point endless.
///
/// The work grows as a power of the number of angles, so parts that are turned separately are peeled separately.
fn peel_turned(tape: &Tape, level: f64, bounds: Bounds, budget: &mut usize) -> Bounds {
    let angles = tape.angles().len();
    if angles == 0 || !is_endless(bounds) || *budget == 0 {
        return bounds;
    }
    *budget = budget.saturating_sub(tape.size() * RUNS_TO_PEEL);
    let mut found = bounds;
    if angles > 1 {
        found = peel_operands(tape, level, bounds, budget);
    }
    if angles > 3 || angles > 1 && !is_endless(found) {
        return found;
    }
    let mut turning = Turning::new(tape, level, budget);
    let peeled = [(0.25, 8), (0.25, 16), (0.06, 32)].into_iter().fold(found, |bounds, (share, fineness)| {
        peel(bounds, share, |slab, whole| turning.exceeds(slab, whole, fineness))
    });
    // A box that is left half peeled is far too large, which is worse than none.
    if *budget == 0 { found } else { peeled }
}

/// The box that follows from those of the last step's operands.
fn peel_operands(tape: &Tape, level: f64, bounds: Bounds, budget: &mut usize) -> Bounds {
    let Some((op, [a, b, c])) = tape.last_step() else { return bounds };
    let range = |tape: &Tape| tape.run(&ranges(bounds), &mut Vec::new());
    let mut below = |tape: &Tape, level: f64, bounds: Bounds| {
        if level.is_finite() { peel_turned(tape, level, peel_plainly(tape, level, bounds), budget) } else { bounds }
    };
    let factor = |tape: &Tape| range(tape).point().filter(|factor| *factor > 0.0);
    // In a sum, the operand that grows towards the box's sides is the one that the solid ends by.
    let (large, small) = if range(&a).high >= range(&b).high { (&a, &b) } else { (&b, &a) };
    match op {
        Op::Min | Op::SmoothMin => {
            let level = level + range(&c).high.max(0.0) / 4.0;
            below(&a, level, bounds).union(below(&b, level, bounds))
        }
        Op::Max => {
            let first = below(&a, level, bounds);
            below(&b, level, first)
        }
        Op::Add => below(large, level - range(small).low, bounds),
        Op::Sub => below(&a, level + range(&b).high, bounds),
        Op::Mul if let Some(factor) = factor(small) => below(large, level / factor, bounds),
        Op::Div if let Some(divisor) = factor(&b) => below(&a, level * divisor, bounds),
        _ => bounds,
    }
}
