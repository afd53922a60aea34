//! Which glasses a ray is in. Where they overlap, the later placed one fills the place.

use crate::geometry::Shape;
use crate::math::{Ray, Rgb};
use crate::shading::{Finish, Glass};
use crate::world::{Hit, Owner, World};
use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::sync::atomic::Ordering::Relaxed;

/// The most surfaces that a straight ray is followed through.
pub const MOST_CROSSINGS: usize = 1_000_000;
/// Likewise those of an endless `sdf`, which may never run out of them.
pub const MOST_ENDLESS_CROSSINGS: usize = 250;

/// How much of [`MOST_CROSSINGS`] a crossing uses up.
fn cost(hit: &Hit) -> usize {
    let shape = hit.owner().shape;
    let is_endless = matches!(shape, Shape::Sdf(_)) && !shape.bounds().is_finite();
    if is_endless { MOST_CROSSINGS / MOST_ENDLESS_CROSSINGS } else { 1 }
}

/// Whether a surface may stand alone, with no inside behind it.
pub fn is_pane(owner: Owner) -> bool {
    matches!(owner.shape, Shape::Quad(_) | Shape::Triangle(_) | Shape::Disk(_))
}

/// Names a set of glasses, among those that one batch of samples has met.
pub type Within = u32;
pub const AIR: Within = 0;

/// The latest glass of a set, and the set of the others.
#[derive(Clone, Copy)]
struct Entry {
    order: u32,
    ior: f32,
    absorption: Rgb,
    /// Whether a ray that never leaves it is in it for ever. One that has come through a lone pane is not.
    may_be_endless: bool,
    rest: Within,
}

impl Entry {
    fn key(&self) -> [u32; 7] {
        let [red, green, blue] = self.absorption.to_array().map(f32::to_bits);
        [self.order, self.rest, self.ior.to_bits(), red, green, blue, self.may_be_endless.into()]
    }
}

#[derive(Clone)]
pub struct Media {
    entries: Vec<Entry>,
    /// Each set is stored once, so that deeply nested glasses take no room for each ray.
    known: FxHashMap<[u32; 7], Within>,
    /// The camera's, and how many entries that takes.
    start: (Within, usize),
}

impl Media {
    pub fn round(world: &World, camera: DVec3) -> Self {
        let air = Entry { order: 0, ior: 1.0, absorption: Rgb::ZERO, may_be_endless: false, rest: AIR };
        let mut media = Self { entries: vec![air], known: FxHashMap::default(), start: (AIR, 1) };
        if world.lamps.has_glass {
            media.start = (media.at(world, camera), media.entries.len());
        }
        media
    }

    /// A point is in the glasses that a ray from it leaves without having entered them.
    pub fn at(&mut self, world: &World, point: DVec3) -> Within {
        let mut ray = Ray::new(point, DVec3::new(0.012, 1.0, 0.023).normalize());
        let mut entered = FxHashSet::default();
        let mut within = AIR;
        let mut spent = 0;
        while spent < MOST_CROSSINGS {
            let Some(all) = world.hit(&ray, f64::INFINITY) else { break };
            spent += cost(&all);
            for hit in std::iter::once(&all).chain(all.rivals()) {
                let (surface, finish) = hit.finished(&ray);
                if surface.normal.dot(ray.direction) < 0.0 {
                    entered.insert(surface.order);
                } else if let Finish::Glass(glass) = finish
                    && !entered.contains(&surface.order)
                    && !is_pane(hit.owner())
                {
                    within = self.cross(within, hit.owner(), &glass, true);
                }
            }
            ray = all.surface(&ray).spawn(ray.direction);
        }
        within
    }

    /// The share of a light that comes along a ray through all that is in its way, unbent.
    #[inline(never)]
    pub fn through(&mut self, world: &World, mut ray: Ray, mut far: f64, mut within: Within) -> Rgb {
        let kept = self.entries.len();
        let mut share = Rgb::ONE;
        let mut spent = 0;
        while share != Rgb::ZERO {
            let Some(all) = world.hit(&ray, far) else {
                share *= self.left(within, far);
                break;
            };
            spent += cost(&all);
            if spent > MOST_CROSSINGS {
                world.overruns.crossings.store(true, Relaxed);
                break;
            }
            let first = all.surface(&ray);
            let (beyond, tint) = self.cross_all(within, &ray, std::iter::once(&all).chain(all.rivals()));
            share *= self.left(within, first.distance) * tint;
            within = beyond;
            far -= first.distance;
            ray = first.spawn(ray.direction);
        }
        self.forget_from(kept);
        share
    }

    /// The set beyond surfaces that lie in one place, and the share of light that they let through.
    pub fn cross_all<'a, 'w: 'a>(
        &mut self,
        within: Within,
        ray: &Ray,
        hits: impl Iterator<Item = &'a Hit<'w>>,
    ) -> (Within, Rgb) {
        let mut glasses = SmallVec::<[(bool, Owner, Glass); 2]>::new();
        let mut tint = Rgb::ONE;
        for hit in hits {
            if let (surface, Finish::Glass(glass)) = hit.finished(ray) {
                glasses.push((surface.normal.dot(ray.direction) < 0.0, hit.owner(), glass));
                tint *= glass.tint;
            } else {
                tint = Rgb::ZERO;
            }
        }
        // Leaving the latest first and entering it last changes only the top of the set.
        glasses.sort_by_key(|(is_entering, owner, _)| {
            (*is_entering, if *is_entering { owner.order } else { !owner.order })
        });
        let cross = |within, (is_entering, owner, glass): &(bool, Owner, Glass)| {
            self.cross(within, *owner, glass, *is_entering)
        };
        (glasses.iter().fold(within, cross), tint)
    }

    /// Forgets the last batch, and gives the camera's set.
    pub fn start(&mut self) -> Within {
        self.forget_from(self.start.1);
        self.start.0
    }

    fn forget_from(&mut self, count: usize) {
        for entry in self.entries.drain(count..) {
            self.known.remove(&entry.key());
        }
    }

    #[inline]
    pub fn ior(&self, within: Within) -> f32 {
        self.entries[within as usize].ior
    }

    /// Whether one glass fills both places.
    pub fn is_same(&self, a: Within, b: Within) -> bool {
        (a == AIR) == (b == AIR) && self.entries[a as usize].order == self.entries[b as usize].order
    }

    /// The share of light that is left after a distance.
    #[inline(always)]
    pub fn left(&self, within: Within, distance: f64) -> Rgb {
        let entry = &self.entries[within as usize];
        if entry.absorption == Rgb::ZERO || distance.is_infinite() && !entry.may_be_endless {
            return Rgb::ONE;
        }
        (entry.absorption * -distance.min(1e30) as f32).exp()
    }

    /// The set beyond a surface. It is the same if the ray leaves a glass that it was not known to be in.
    pub fn cross(&mut self, within: Within, owner: Owner, glass: &Glass, is_entering: bool) -> Within {
        let (order, may_be_endless) = (owner.order, matches!(owner.shape, Shape::Plane(_) | Shape::Sdf(_)));
        // The glasses that were placed before it are shared with the old set, and the later ones are copied.
        let mut later = SmallVec::<[Entry; 8]>::new();
        let rest = if is_entering {
            later.extend(self.glasses(within).take_while(|entry| entry.order > order));
            let rest = later.last().map_or(within, |entry| entry.rest);
            self.add(Entry { order, ior: glass.ior, absorption: glass.absorption, may_be_endless, rest })
        } else {
            // A glass that is made of separate faces is left through another shape than it was entered by.
            let left = self.glasses(within).position(|entry| entry.order == order);
            let Some(left) = left.or_else(|| self.glasses(within).position(|entry| entry.ior == glass.ior)) else {
                return within;
            };
            later.extend(self.glasses(within).take(left + 1));
            later.pop().map_or(within, |entry| entry.rest)
        };
        later.iter().rev().fold(rest, |rest, entry| self.add(Entry { rest, ..*entry }))
    }

    /// The glasses of a set, the latest first.
    fn glasses(&self, within: Within) -> impl Iterator<Item = Entry> {
        let sets = std::iter::successors(Some(within), |set| Some(self.entries[*set as usize].rest));
        sets.take_while(|set| *set != AIR).map(|set| self.entries[set as usize])
    }

    fn add(&mut self, entry: Entry) -> Within {
        *self.known.entry(entry.key()).or_insert_with(|| {
            self.entries.push(entry);
            self.entries.len() as Within - 1
        })
    }
}
