//! The octree. A cell is worked out when a ray first needs it, and is the same whichever ray that is.
//!
//! Crossing a cell costs a ray as much as several samples of a short tape, and working one out as much as thousands. So
//! cells stay large, and are split only for what pays: a shorter tape, or a bound on the slope that is of use.

use super::extent::ranges;
use super::field::{Field, Variant};
use super::probe::Probes;
use super::slope::SlopeBound;
use crate::tracer::math::Bounds;
use crate::tracer::tape::Op;
use glam::DVec3;
use std::sync::{Arc, OnceLock};

/// No cell lies deeper below its root.
pub const DEPTH: u32 = 20;
/// The most cells across a solid: to tell its parts apart, to tighten a loose bound on its slope, to confine the
/// places where there is no bound, and to confine its jumps.
const FINEST: f64 = 100.0;
const FINEST_IF_LOOSE: f64 = 12.0;
const FINEST_IF_UNKNOWN: f64 = 6.0;
const FINEST_AT_JUMPS: f64 = 12.0;
/// The fewest samples across a solid where its function may jump. Every ray takes them all in an endless solid, and in a
/// fractal no cell is ever found to be empty, so those get fewer.
const SAMPLES_AT_JUMPS: f64 = 400.0;
const SAMPLES_IF_ENDLESS: f64 = 100.0;
const SAMPLES_IF_UNKNOWN: f64 = 40.0;
/// A run of so many steps takes hardly longer than a run of one.
const SHORT_TAPE: usize = 30;

pub enum Cell {
    /// The function keeps one sign here.
    Uniform {
        is_inside: bool,
    },
    Leaf(Box<Leaf>),
    Fork(Box<Fork>),
}

pub struct Fork {
    pub center: DVec3,
    children: [OnceLock<Cell>; 8],
    pub half: f64,
    depth: u32,
    /// The tape as pruned for this cell.
    pub variant: Arc<Variant>,
    /// What a leaf below samples with, unless its own tape is much shorter.
    offered: Arc<Variant>,
}

/// A cell that the surface may pass through.
pub struct Leaf {
    pub variant: Arc<Variant>,
    pub bound: SlopeBound,
    pub steps: Steps,
}

/// The lengths that a ray's steps are held to.
#[derive(Clone, Copy)]
pub struct Steps {
    /// One this short is always taken.
    pub shortest: f64,
    /// One this short is taken if the function runs straight along it.
    pub fine: f64,
    /// None is longer, since the slope tells nothing of jumps.
    pub longest: f64,
}

impl Fork {
    /// The bits of `index` say on which side of the centre the child lies along each axis.
    #[inline(always)]
    pub fn child(&self, field: &Field, index: u32) -> &Cell {
        self.children[index as usize % 8].get_or_init(|| {
            let side = DVec3::from([0, 1, 2].map(|axis| f64::from(index >> axis & 1) - 0.5));
            Cell::new(
                field,
                &self.variant,
                &self.offered,
                self.center + side * self.half,
                self.half / 2.0,
                self.depth + 1,
            )
        })
    }
}

impl Cell {
    pub fn root(field: &Field, half: f64) -> Self {
        Self::new(field, &field.whole, &field.whole, field.center, half, 0)
    }

    fn new(field: &Field, outer: &Arc<Variant>, offered: &Arc<Variant>, center: DVec3, half: f64, depth: u32) -> Self {
        let region = Bounds::around(center, DVec3::splat(half)).intersection(field.bounds);
        if region.is_empty() {
            return Self::Uniform { is_inside: false };
        }
        let slots = &mut Vec::with_capacity(2 * outer.tape.size() + 4);
        let value = outer.tape.run(&ranges(region), slots);
        if !value.holds(0.0) {
            return Self::Uniform { is_inside: value.high < 0.0 };
        }
        let own = outer.tape.pruned(|slot| slots[slot]).map_or_else(|| outer.clone(), |tape| field.variant(tape));
        // Rays that share a tape are sampled in one run, which is worth more than a few steps.
        let is_much_shorter = (own.tape.size() + 8) * 5 < offered.tape.size() * 4;
        let offered = if is_much_shorter { &own } else { offered };
        let fork = || {
            let children = Default::default();
            Self::Fork(Box::new(Fork { center, children, half, depth, variant: own.clone(), offered: offered.clone() }))
        };

        let size = field.size_at(center);
        // How many such cells span the solid.
        let fineness = if depth < DEPTH { size / (2.0 * half) } else { f64::INFINITY };
        // A few cells for each part of the function tell the parts apart. This budget keeps the time and the memory that a
        // field takes in step with its tape.
        let budget = (2.5 * (field.whole.choices as f64).cbrt()).min(FINEST);
        if own.choices > 2 && own.tape.size() > SHORT_TAPE && fineness < budget {
            return fork();
        }

        let has_jumps = own.tape.count(Op::may_jump) > 0;
        let may_jump = has_jumps && own.tape.may_jump_in(&ranges(region), field.is_seamless);
        let bound = SlopeBound::of(&own.tape, region, 1.0);
        if !may_jump {
            let middle = own.tape.run(&region.center().to_array(), &mut Vec::with_capacity(slots.len()));
            if middle.abs() > bound.steepest().dot(region.size()) * 0.500_001 {
                return Self::Uniform { is_inside: middle < 0.0 };
            }
        }
        let detail = if own.choices > 0 { field.detail_in(region) } else { size };
        let mut leaf = Leaf { variant: offered.clone(), bound, steps: Steps::new(&own, detail) };
        if !may_jump && bound.spread.length() < 0.25 * bound.middle.length() {
            return Self::Leaf(Box::new(leaf));
        }
        // No cell may be much wider than the length that its steps go by.
        if fineness * (detail / size) < if own.choices > 0 { 0.9 } else { 0.4 } {
            return fork();
        }

        // The bound to go by, if the probes bear it out.
        let is_noisy = own.tape.count(|op| op == Op::Noise) > 0;
        let likely = if is_noisy { SlopeBound::of(&own.tape, region, SlopeBound::USUAL_NOISE) } else { bound };
        let is_fractal = has_jumps && own.tape.size() > 150;
        let is_known = likely.steepest().is_finite() && !is_fractal;
        if !is_known && fineness < FINEST_IF_UNKNOWN {
            return fork();
        }
        let probes = Probes::new(offered.program(), region);
        if may_jump {
            let is_chaotic = is_fractal && likely.steepest().max_element() > 100.0 * probes.steepest(DVec3::ONE);
            let samples = match (likely.steepest().is_finite() && !is_chaotic, field.bounds.is_finite()) {
                (true, true) if fineness < FINEST_AT_JUMPS => return fork(),
                (true, true) => SAMPLES_AT_JUMPS,
                (true, false) => SAMPLES_IF_ENDLESS,
                (false, _) => SAMPLES_IF_UNKNOWN,
            };
            leaf.steps.longest = size / samples;
        }
        let is_loose = likely.steepest().max_element() > 3.0 * probes.steepest(DVec3::ONE);
        if is_known && is_loose && fineness < FINEST_IF_LOOSE {
            return fork();
        }

        leaf.steps.fine = leaf.steps.fine.min(probes.grain()).max(detail * 1e-5);
        if is_noisy || !is_known {
            // A choice may cut the noise off nearly everywhere, so that the probes miss the few steep peaks that are left.
            let is_cut_off = is_known && own.choices > 0 && probes.is_mostly_smooth(region);
            let likely = if is_cut_off { SlopeBound::of(&own.tape, region, SlopeBound::STEEP_NOISE) } else { likely };
            leaf.bound = bound.estimated(&probes, is_known.then_some(likely));
            // Such a function is crooked at every scale, so there is no use in waiting for it to run straight.
            leaf.steps.shortest = (leaf.steps.fine / 4.0).min(detail / 1000.0);
        } else {
            leaf.bound = bound.rounded(&probes);
        }
        Self::Leaf(Box::new(leaf))
    }
}

impl Steps {
    fn new(own: &Variant, size: f64) -> Self {
        let has = |wanted: fn(Op) -> bool| own.tape.count(wanted) > 0;
        let fine_steps = if own.choices > 0 {
            // A small part may hide behind a large one, of which alone the samples tell.
            1000.0
        } else if has(|op| op == Op::Abs) {
            200.0
        } else {
            50.0
        };
        Self {
            shortest: size * if has(Op::may_jump) { 1e-5 } else { 1e-6 },
            fine: size / fine_steps,
            longest: f64::INFINITY,
        }
    }
}
