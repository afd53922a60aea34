//! What is worked out about a function, and is shared by all the solids that have an equal one.

use super::cell::Cell;
use super::{REACH, extent};
use crate::sync::lock;
use crate::tracer::lanes::Stamp;
use crate::tracer::math::{Bounds, magnitude};
use crate::tracer::tape::{Op, Program, Tape};
use glam::DVec3;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, OnceLock, Weak};

/// How much wider each octree of an endless solid is than the one inside it.
const RING: f64 = 16.0;

pub struct Field {
    /// Holds the solid, and cuts it where the function is negative on a face.
    pub bounds: Bounds,
    /// The part of `bounds` that rays are followed through.
    pub reach: Bounds,
    pub center: DVec3,
    /// Octrees round `center`, by half of their side, the smallest first. Each serves only outside the one before.
    /// A solid with an end has one.
    pub cubes: Vec<(f64, OnceLock<Cell>)>,
    /// The longest side of a solid that has an end. For an endless one, the only length that its bounds tell.
    unit: f64,
    pub whole: Arc<Variant>,
    /// As [`Tape::has_seamless_wraps`].
    pub is_seamless: bool,
    pub stamp: Stamp,
    cut: Option<Bounds>,
    /// Cells whose tapes come out equal share one, so that rays in any of them are sampled together.
    variants: Mutex<FxHashSet<ByTape>>,
}

/// The function's tape, as pruned for some region.
pub struct Variant {
    pub tape: Tape,
    /// How many steps choose among parts of the function.
    pub choices: usize,
    program: OnceLock<Program>,
}

impl Variant {
    fn new(tape: Tape) -> Arc<Self> {
        let choices = tape.count(|op| matches!(op, Op::Min | Op::Max | Op::SmoothMin | Op::Select));
        Arc::new(Self { tape, choices, program: OnceLock::new() })
    }

    #[inline(always)]
    pub fn program(&self) -> &Program {
        self.program.get_or_init(|| Program::loose(&self.tape))
    }
}

struct ByTape(Arc<Variant>);

impl Borrow<Tape> for ByTape {
    fn borrow(&self) -> &Tape {
        &self.0.tape
    }
}

impl PartialEq for ByTape {
    fn eq(&self, other: &Self) -> bool {
        self.0.tape == other.0.tape
    }
}

impl Eq for ByTape {}

impl Hash for ByTape {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.tape.hash(state);
    }
}

/// The fields that are alive, by the hash of their tape and their cut. Since a cell is the same whoever works it out,
/// sharing changes no picture.
static KNOWN: Mutex<FxHashMap<u64, Weak<Field>>> = Mutex::new(FxHashMap::with_hasher(FxBuildHasher));

impl Field {
    pub fn shared(tape: &Tape, cut: Option<Bounds>) -> Arc<Self> {
        let tape = tape.with_extremes();
        let corners = cut.map(|cut| [cut.min, cut.max].map(|corner| corner.to_array().map(f64::to_bits)));
        let key = FxBuildHasher.hash_one((&tape, corners));
        let twin = lock(&KNOWN).get(&key).and_then(Weak::upgrade);
        if let Some(twin) = twin.filter(|twin| twin.cut == cut && twin.whole.tape == tape) {
            return twin;
        }
        let field = Arc::new(Self::new(tape, cut));
        let mut known = lock(&KNOWN);
        // The dead are cleared out whenever the table would have to grow, which leaves room for as many again.
        if known.len() == known.capacity() {
            known.retain(|_, field| field.strong_count() > 0);
            let alive = known.len();
            known.reserve(alive);
        }
        known.insert(key, Arc::downgrade(&field));
        field
    }

    fn new(tape: Tape, cut: Option<Bounds>) -> Self {
        let bounds = extent::of(&tape, cut);
        let (center, unit, halves) = if bounds.is_finite() {
            let side = bounds.size().max_element();
            (bounds.center(), side, vec![side * 0.501])
        } else {
            let sides = bounds.min.to_array().into_iter().chain(bounds.max.to_array());
            let unit = sides.map(f64::abs).filter(|side| side.is_finite()).fold(4e-3, f64::max) / 4.0;
            let inwards =
                std::iter::successors(Some(REACH), |half| Some(half / RING).filter(|half| *half > 4.0 * unit));
            let mut halves: Vec<f64> = inwards.collect();
            halves.reverse();
            (DVec3::ZERO, unit, halves)
        };
        Self {
            bounds,
            reach: bounds.intersection(Bounds::around(center, DVec3::splat(halves[halves.len() - 1]))),
            center,
            cubes: halves.into_iter().map(|half| (half, OnceLock::new())).collect(),
            unit,
            is_seamless: tape.has_seamless_wraps(),
            whole: Variant::new(tape),
            stamp: Stamp::default(),
            cut,
            variants: Mutex::default(),
        }
    }

    /// The length that cells and steps are measured against: the solid's own, or if it is endless the way from its
    /// origin, since what is far from there is likely to be seen from afar.
    #[inline]
    pub fn size_at(&self, point: DVec3) -> f64 {
        if self.bounds.is_finite() { self.unit } else { self.unit.max(magnitude(point)) }
    }

    /// The length that the small parts in a region are measured against. They mostly stand near the origin, as on a huge
    /// floor.
    pub fn detail_in(&self, region: Bounds) -> f64 {
        let size = self.size_at(region.center());
        let away = magnitude(DVec3::ZERO.clamp(region.min, region.max));
        if self.bounds.is_finite() { (16.0 * away).clamp(size / 1000.0, size) } else { size }
    }

    pub fn variant(&self, tape: Tape) -> Arc<Variant> {
        let mut variants = lock(&self.variants);
        if let Some(ByTape(known)) = variants.get(&tape) {
            return known.clone();
        }
        let variant = Variant::new(tape);
        variants.insert(ByTape(variant.clone()));
        variant
    }

    #[inline(always)]
    pub fn root(&self, cube: usize) -> &Cell {
        let (half, root) = &self.cubes[cube];
        root.get_or_init(|| Cell::root(self, *half))
    }

    /// The shortest tape that is known to hold at a point.
    pub fn variant_at(&self, point: DVec3) -> &Variant {
        let cube = self.cubes.iter().position(|(half, _)| magnitude(point - self.center) <= *half);
        let Some(cube) = cube.filter(|_| self.bounds.holds(point)) else { return &self.whole };
        let mut variant = &self.whole;
        let mut cell = self.root(cube);
        loop {
            match cell {
                Cell::Uniform { .. } => return variant,
                Cell::Leaf(leaf) => return &leaf.variant,
                Cell::Fork(fork) => {
                    variant = &fork.variant;
                    cell = fork.child(self, point.cmpge(fork.center).bitmask());
                }
            }
        }
    }
}
