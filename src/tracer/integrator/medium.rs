//! Which glasses a ray is in. Where they overlap, the later placed one fills the place.

use super::boundary::{Boundary, MOST_CROSSINGS};
use super::wavefront::Wavefront;
use crate::tracer::lanes::series::exp2;
use crate::tracer::lanes::{Color, Double, Float, Lanes, Mask, Ray, Table, Wide, Word, by_axis, record};
use crate::tracer::materials::Interior;
use crate::tracer::world::NONE;
use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::f32::consts::LOG2_E;

/// The medium that is no glass.
pub const AIR: u32 = 0;

record! {
    /// A set of glasses: the latest placed of them, and the set of the others.
    pub struct Medium {
        pub ior: Float<L>,
        pub spread: Float<L>,
        pub absorption: Color<L>,
        pub scattering: Color<L>,
        /// As [`crate::tracer::world::SurfaceHit::owner`].
        pub owner: Word<L>,
        /// Whether a ray that never leaves it is in it for ever. One that has come through a lone pane is not.
        pub is_endless: Mask<L>,
        pub rest: Word<L>,
    }
}

impl<L: Lanes> Medium<L> {
    #[inline(always)]
    pub fn of(owner: Word<L>, interior: &Interior<L>, is_endless: Mask<L>) -> Self {
        // Whether a glass is endless matters only if it is not clear.
        let Interior { ior, spread, absorption, scattering, .. } = *interior;
        let is_endless = is_endless & interior.is_murky();
        Self { ior, spread, absorption, scattering, owner, is_endless, rest: owner.lanes().word(AIR) }
    }

    /// Its index of refraction, for a path with some [`super::path::Path::shift`].
    #[inline(always)]
    pub fn ior_at(&self, shift: Float<L>) -> Float<L> {
        (self.ior + self.spread * shift).max(0.01)
    }

    /// The share of light that is left after a distance.
    #[inline(always)]
    pub fn transmittance(&self, distance: Double<L>) -> Color<L> {
        let distance = (distance.is_finite() | self.is_endless).select(distance.narrow().min(1e30), 0.0);
        by_axis!(rate = self.absorption => exp2(rate * distance * -LOG2_E))
    }
}

/// Tells one medium from another. One owner has one spread.
type Key = ([u32; 4], [[u32; 3]; 2]);

impl Medium {
    fn key(&self) -> Key {
        let rates = [self.absorption, self.scattering].map(|own| own.get().to_array().map(f32::to_bits));
        ([self.owner.get(), self.rest.get(), self.ior.to_bits().get(), self.is_endless.get().into()], rates)
    }
}

/// The media that some samples have met, by number.
pub struct Media {
    all: Table<Medium>,
    /// Each is stored once, so that deeply nested glasses take no room for each ray.
    known: FxHashMap<Key, u32>,
    /// How many of the first are never forgotten.
    kept: usize,
    /// Whether any has ever absorbed.
    pub absorbs: bool,
}

impl Default for Media {
    fn default() -> Self {
        let air = Medium::of(NONE.into(), &Interior::clear(1.0.into()), false.into());
        Self { all: Table::from_iter([air]), known: FxHashMap::default(), kept: 1, absorbs: false }
    }
}

impl Media {
    pub fn keep_all(&mut self) {
        self.kept = self.all.len();
    }

    /// Forgets those of the last samples. A glass with a pattern is another medium at every point.
    pub fn forget(&mut self) {
        self.truncate(self.kept);
    }

    pub fn iter(&self) -> impl Iterator<Item = Medium> {
        self.all.iter()
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    /// Forgets all but the first so many.
    pub fn truncate(&mut self, count: usize) {
        for medium in count..self.all.len() {
            self.known.remove(&self.all.get(medium as u32).key());
        }
        self.all.truncate(count);
    }

    #[inline(always)]
    pub fn get<L: Lanes>(&self, medium: Word<L>, active: Mask<L>) -> Medium<L> {
        medium.lanes().gather(&self.all, medium, active)
    }

    /// The media beyond the surfaces of the active lanes.
    #[inline(always)]
    pub fn cross_batch<L: Wide>(
        &mut self,
        from: Word<L>,
        glass: Medium<L>,
        is_entering: Mask<L>,
        active: Mask<L>,
    ) -> Word<L> {
        let lanes = active.lanes();
        let owner = glass.owner;
        let current = self.get(from, active);
        let leaves_latest = !is_entering & current.owner.eq(owner);
        let mut beyond = leaves_latest.select(current.rest, from);
        let mut left = active & !leaves_latest;
        while let Some(lane) = left.each().next() {
            let (one_from, one_glass, enters) = L::lane((from, glass, is_entering), lane);
            let crossed = self.cross(one_from.get(), one_glass, enters.get());
            // Neighbours mostly make the same crossing.
            let same: Medium<L> = lanes.splat(one_glass);
            let difference = (glass.absorption - same.absorption).abs() + (glass.scattering - same.scattering).abs();
            let is_same_glass = owner.eq(same.owner) & !difference.is_any() & glass.ior.eq(same.ior);
            let alike = left & from.eq(one_from.get()) & !(is_entering ^ lanes.mask(enters.get())) & is_same_glass
                | lanes.mask_of(1 << lane);
            beyond = alike.select(lanes.word(crossed), beyond);
            left = left & !alike;
        }
        beyond
    }

    /// The medium beyond glass surfaces that lie in one place.
    pub fn cross_all(&mut self, from: u32, boundaries: &[Boundary]) -> u32 {
        let mut in_turn: SmallVec<[&Boundary; 4]> = boundaries.iter().filter(|it| it.has_inside().get()).collect();
        // Leaving the latest first and entering it last changes only the top of the set.
        in_turn.sort_by_key(|Boundary { is_entering, owner, .. }| {
            (is_entering.get(), if is_entering.get() { owner.get() } else { !owner.get() })
        });
        in_turn.iter().fold(from, |from, boundary| self.cross(from, boundary.glass(), boundary.is_entering.get()))
    }

    /// The medium beyond a surface of a glass. It is the same if the ray leaves a glass that it was not known to be in.
    fn cross(&mut self, from: u32, glass: Medium, is_entering: bool) -> u32 {
        // The glasses that were placed before it are shared with the old set, and the later ones are copied.
        let mut later = SmallVec::<[Medium; 8]>::new();
        let rest = if is_entering {
            later.extend(self.glasses(from).take_while(|other| other.owner.gt(glass.owner).get()));
            self.add(Medium { rest: later.last().map_or(from.into(), |other| other.rest), ..glass })
        } else {
            // A glass that is made of separate faces is left through another shape than it was entered by.
            let left = self.glasses(from).position(|other| other.owner.eq(glass.owner).get());
            let Some(left) = left.or_else(|| self.glasses(from).position(|other| other.ior.eq(glass.ior).get())) else {
                return from;
            };
            later.extend(self.glasses(from).take(left + 1));
            later.pop().map_or(from, |left| left.rest.get())
        };
        later.iter().rev().fold(rest, |rest, other| self.add(Medium { rest: rest.into(), ..*other }))
    }

    /// The glasses of a set, the latest first.
    fn glasses(&self, medium: u32) -> impl Iterator<Item = Medium> {
        let sets = std::iter::successors(Some(medium), |set| Some(self.all.get(*set).rest.get()));
        sets.take_while(|set| *set != AIR).map(|set| self.all.get(set))
    }

    fn add(&mut self, medium: Medium) -> u32 {
        self.absorbs |= medium.absorption.is_any().get();
        *self.known.entry(medium.key()).or_insert_with(|| self.all.push(medium))
    }
}

/// The direction in which a point is left to find its medium. It follows no likely edge.
pub fn way_out() -> DVec3 {
    DVec3::new(0.012, 1.0, 0.023).normalize()
}

impl<L: Wide> Wavefront<'_, L> {
    /// The medium at each of up to a wave of points. A point is in the glasses that a ray from it leaves without having
    /// entered them.
    pub(super) fn media_at(&mut self, points: &[DVec3]) -> Vec<u32> {
        let mut inspector = self.inspector.take().unwrap_or_default();
        for (row, point) in points.iter().enumerate() {
            inspector.rays.set(row, Ray::new(*point, way_out()));
        }
        let mut media = vec![AIR; points.len()];
        let mut entered = FxHashSet::default();
        // Each is a row, and what it has spent of its crossings.
        let mut going: Vec<(usize, u32)> = (0..points.len()).map(|row| (row, 0)).collect();
        while !going.is_empty() && !self.is_stopped() {
            self.inspect(&mut inspector, going.iter().map(|(row, _)| (*row, f64::INFINITY)));
            going.retain_mut(|(row, spent)| {
                let boundaries = inspector.boundaries_of(*row);
                for boundary in boundaries.iter().filter(|boundary| (boundary.has_inside() & !boundary.is_pane).get()) {
                    let crossing = (*row, boundary.owner.get());
                    if boundary.is_entering.get() {
                        entered.insert(crossing);
                    } else if !entered.contains(&crossing) {
                        media[*row] = self.media.cross(media[*row], boundary.glass(), true);
                    }
                }
                *spent += boundaries.first().map_or(MOST_CROSSINGS, |boundary| boundary.cost().get());
                *spent < MOST_CROSSINGS
            });
        }
        self.inspector = Some(inspector);
        media
    }
}
