//! The octree. A cell is worked out when a ray first needs it, and is the same whichever ray that is.

use super::Sdf;
use crate::math::{magnitude, random::Sequence};
use crate::tape::{Interval, Jet, Op, Tape};
use glam::DVec3;
use std::sync::{Arc, OnceLock};

pub enum Cell {
    /// The function keeps one sign here: whether it is negative.
    Uniform(bool),
    Leaf(Box<Leaf>),
    Fork(Box<Fork>),
}

#[repr(C)]
pub struct Fork {
    pub center: DVec3,
    /// A child's bits say on which side of the centre it lies along each axis.
    children: OnceLock<[Cell; 8]>,
    half: f64,
    tape: Arc<Tape>,
}

pub struct Leaf {
    pub tape: Arc<Tape>,
    /// Along each axis: the middle of the slope's range, and how far it may lie from that.
    pub slope: DVec3,
    pub spread: DVec3,
    /// Whether one part of the function may hide another.
    pub has_choices: bool,
    /// Whether the slopes are estimated and not proven.
    pub is_tempered: bool,
}

impl Fork {
    #[inline(always)]
    pub fn children(&self, sdf: &Sdf) -> &[Cell; 8] {
        self.children.get_or_init(|| {
            let (slots, side) =
                (&mut Vec::new(), |child: usize| DVec3::from([0, 1, 2].map(|axis| (child >> axis & 1) as f64 - 0.5)));
            std::array::from_fn(|child| {
                Cell::new(sdf, &self.tape, self.center + side(child) * self.half, self.half / 2.0, slots)
            })
        })
    }
}

impl Cell {
    pub fn root(sdf: &Sdf, half: f64) -> Self {
        Self::new(sdf, &Arc::new(sdf.function.tape.clone()), sdf.center, half, &mut Vec::new())
    }

    fn new(sdf: &Sdf, tape: &Arc<Tape>, center: DVec3, half: f64, slots: &mut Vec<Interval>) -> Self {
        let (low, high) = ((center - half).max(sdf.bounds.min), (center + half).min(sdf.bounds.max));
        if low.cmpgt(high).any() {
            return Self::Uniform(false);
        }
        let region = [0, 1, 2].map(|axis| Interval::new(low[axis], high[axis]));
        let value = tape.run(&region, slots);
        if !value.holds(0.0) {
            return Self::Uniform(value.high < 0.0);
        }
        let own = tape.pruned(|slot| slots[slot]).map_or_else(|| tape.clone(), Arc::new);
        let fork = |tape: Arc<Tape>| Self::Fork(Box::new(Fork { center, half, tape, children: OnceLock::new() }));
        // How many such cells span the solid; or, if it is endless, the way from its origin.
        let fineness = sdf.radius().unwrap_or(magnitude(center).max(1e-3) / 4.0) / half;
        let (choices, is_noisy) = (
            own.count(|op| matches!(op, Op::Min | Op::Max | Op::SmoothMin | Op::Select)),
            own.count(|op| op == Op::Noise) > 0,
        );
        if choices > 4 && fineness < 6.0 {
            return fork(own);
        }
        let bound = own.run(&Jet::point(region), &mut Vec::with_capacity(slots.len())).slope;
        let (least, most) = (DVec3::from(bound.map(|slope| slope.low)), DVec3::from(bound.map(|slope| slope.high)));
        let (steepest, may_jump) = (least.abs().max(most.abs()), own.count(Op::may_jump) > 0);
        if !may_jump {
            let middle = own.run(&low.midpoint(high).to_array(), &mut Vec::with_capacity(slots.len()));
            if middle.abs() > steepest.dot(high - low) * 0.500_001 {
                return Self::Uniform(middle < 0.0);
            }
        }
        let (slope, spread) = (least.midpoint(most), (most - least) / 2.0);
        let is_tight = !may_jump && spread.length() < 0.25 * slope.length();
        // Finer cells pay where they leave fewer parts to choose among.
        let finest = match sdf.radius() {
            _ if choices > if may_jump { 10 } else { 2 } && steepest.is_finite() && !is_noisy => 100.0,
            Some(_) if steepest.is_finite() => 24.0,
            _ => {
                if choices > 0 {
                    6.0
                } else {
                    3.0
                }
            }
        };
        if !is_tight && fineness < finest {
            return fork(own);
        }
        let is_tempered = !is_tight && (!steepest.is_finite() || is_noisy || may_jump && own.size() > 150);
        // Neighbours that share a tape are sampled in one go.
        let tape = if own.size() * 10 < tape.size() * 7 { own } else { tape.clone() };
        let mut leaf = Leaf { tape, slope, spread, has_choices: choices > 0, is_tempered };
        if is_tempered {
            leaf.temper(low, high);
        }
        Self::Leaf(Box::new(leaf))
    }

    pub fn tape_at<'a>(&'a self, sdf: &Sdf, point: DVec3) -> Option<&'a Tape> {
        let (mut cell, mut found) = (self, None);
        loop {
            match cell {
                Self::Uniform(_) => return found,
                Self::Leaf(leaf) => return Some(&leaf.tape),
                Self::Fork(fork) => {
                    (cell, found) =
                        (&fork.children(sdf)[point.cmpge(fork.center).bitmask() as usize], Some(&*fork.tape))
                }
            }
        }
    }
}

impl Leaf {
    /// For a fractal, intervals give a bound that is true and useless. Then the steepest slope found stands in.
    fn temper(&mut self, low: DVec3, high: DVec3) {
        let (mut random, slots) = (Sequence::default(), &mut Vec::new());
        let slope_somewhere = |_| {
            let point = low + (high - low) * DVec3::new(random.draw(), random.draw(), random.draw());
            DVec3::from(self.tape.run(&Jet::point(point.to_array()), slots).slope).length()
        };
        let found = (0..6).map(slope_somewhere).filter(|slope| slope.is_finite()).fold(0.0, f64::max);
        let is_of_use = |axis: usize| self.spread[axis] < 2.0 * found;
        let keep = glam::BVec3::new(is_of_use(0), is_of_use(1), is_of_use(2));
        self.slope = DVec3::select(keep, self.slope, DVec3::ZERO);
        self.spread = DVec3::select(keep, self.spread, DVec3::splat(1.2 * found));
    }
}
