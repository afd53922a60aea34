//! Finds the box round a solid, by peeling off slabs in which its function is surely positive.

use super::REACH;
use crate::math::Bounds;
use crate::tape::{Interval, Tape};
use glam::DVec3;

pub fn of(tape: &Tape, cut: Option<Bounds>) -> Bounds {
    let whole = cut.unwrap_or(Bounds::around(DVec3::ZERO, DVec3::splat(REACH)));
    let (mut bounds, slots) = (whole, &mut Vec::new());
    if is_outside(tape, whole, 0, slots) {
        return Bounds::EMPTY;
    }
    for (share, splits) in [(0.4, 0), (0.25, 6), (0.06, 6), (0.015, 3)] {
        // Each round takes a share, so a solid that is one point would be peeled for ever.
        for _ in 0..80 {
            let before = bounds;
            for axis in 0..3 {
                for is_low in [true, false] {
                    let [low, high] = bounds.split(axis, if is_low { share } else { 1.0 - share });
                    let (slab, rest) = if is_low { (low, high) } else { (high, low) };
                    if is_outside(tape, slab, splits, slots) {
                        bounds = rest;
                    }
                }
            }
            if bounds == before {
                break;
            }
        }
    }
    // A side that could not be peeled is endless, or is where the solid is cut.
    let (limit, margin) = (cut.unwrap_or(Bounds::ENDLESS), bounds.size().min_element() * 1e-9);
    Bounds {
        min: DVec3::select(bounds.min.cmpeq(whole.min), limit.min, bounds.min - margin),
        max: DVec3::select(bounds.max.cmpeq(whole.max), limit.max, bounds.max + margin),
    }
}

fn is_outside(tape: &Tape, region: Bounds, splits: u32, slots: &mut Vec<Interval>) -> bool {
    let value = tape.run(&[0, 1, 2].map(|axis| Interval::new(region.min[axis], region.max[axis])), slots);
    if value.low > 0.0 || value.high < 0.0 || splits == 0 {
        return value.low > 0.0;
    }
    let pruned = tape.pruned(|slot| slots[slot]);
    region
        .split(region.size().max_position(), 0.5)
        .into_iter()
        .all(|half| is_outside(pruned.as_ref().unwrap_or(tape), half, splits - 1, slots))
}
