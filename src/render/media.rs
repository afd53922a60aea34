//! Which glasses a ray is in. Where they overlap, the later placed one fills the place.

use crate::geometry::Shape;
use crate::math::{Ray, Rgb};
use crate::shading::{Finish, Glass};
use crate::world::{Owner, World};
use arrayvec::ArrayVec;
use glam::DVec3;

/// The most surfaces that a straight ray is followed through.
const MOST_CROSSINGS: usize = 256;
/// The most glasses of a set that a crossing looks at.
const MOST_NESTED: usize = 16;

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

#[derive(Clone)]
pub struct Media {
    entries: Vec<Entry>,
    /// The camera's, and how many entries that takes.
    start: (Within, usize),
}

impl Media {
    pub fn round(world: &World, camera: DVec3) -> Self {
        let air = Entry { order: 0, ior: 1.0, absorption: Rgb::ZERO, may_be_endless: false, rest: AIR };
        let mut media = Self { entries: vec![air], start: (AIR, 1) };
        if world.lamps.has_glass {
            media.start = (media.at(world, camera), media.entries.len());
        }
        media
    }

    /// A point is in the glasses that a ray from it leaves without having entered them.
    pub fn at(&mut self, world: &World, point: DVec3) -> Within {
        let (mut ray, mut entered, mut within) =
            (Ray::new(point, DVec3::new(0.012, 1.0, 0.023).normalize()), Vec::new(), AIR);
        for _ in 0..MOST_CROSSINGS {
            let Some(all) = world.hit(&ray, f64::INFINITY) else { break };
            for hit in std::iter::once(&all).chain(all.rivals()) {
                let (surface, finish) = hit.finished(&ray);
                if surface.normal.dot(ray.direction) < 0.0 {
                    entered.push(surface.order);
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
        let (kept, mut share) = (self.entries.len(), Rgb::ONE);
        let mut walk = || {
            for _ in 0..MOST_CROSSINGS {
                let Some(all) = world.hit(&ray, far) else { return share * self.left(within, far) };
                let first = all.surface(&ray);
                (share, far) = (share * self.left(within, first.distance), far - first.distance);
                for hit in std::iter::once(&all).chain(all.rivals()) {
                    let (surface, Finish::Glass(glass)) = hit.finished(&ray) else { return Rgb::ZERO };
                    (share, within) = (
                        share * glass.tint,
                        self.cross(within, hit.owner(), &glass, surface.normal.dot(ray.direction) < 0.0),
                    );
                }
                ray = first.spawn(ray.direction);
            }
            Rgb::ZERO
        };
        let share = walk();
        self.entries.truncate(kept);
        share
    }

    /// Forgets the last batch, and gives the camera's set.
    pub fn start(&mut self) -> Within {
        self.entries.truncate(self.start.1);
        self.start.0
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
        let sets = std::iter::successors(Some(within), |set| Some(self.entries[*set as usize].rest));
        let list: ArrayVec<Entry, MOST_NESTED> =
            sets.take_while(|set| *set != AIR).take(MOST_NESTED).map(|set| self.entries[set as usize]).collect();
        // The glasses that were placed before it are shared with the old set, and the later ones are copied.
        let (later, rest) = if is_entering {
            let later = &list[..list.partition_point(|entry| entry.order > order)];
            let rest = later.last().map_or(within, |entry| entry.rest);
            (later, self.add(Entry { order, ior: glass.ior, absorption: glass.absorption, may_be_endless, rest }))
        } else {
            // A glass that is made of separate faces is left through another shape than it was entered by.
            let Some(left) = list
                .iter()
                .position(|entry| entry.order == order)
                .or_else(|| list.iter().position(|entry| entry.ior == glass.ior))
            else {
                return within;
            };
            (&list[..left], list[left].rest)
        };
        later.iter().rev().fold(rest, |rest, entry| self.add(Entry { rest, ..*entry }))
    }

    fn add(&mut self, entry: Entry) -> Within {
        self.entries.push(entry);
        self.entries.len() as Within - 1
    }
}
