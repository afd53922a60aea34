//! Which glasses a ray is in. Where they overlap, the later placed one fills the place.

use crate::math::{Ray, Rgb};
use crate::shading::{Finish, Glass};
use crate::world::World;

/// Names a set of glasses, among those that one wave has met.
pub type Within = u32;
pub const AIR: Within = 0;

/// The latest glass of a set, and the set of the others.
#[derive(Clone, Copy)]
struct Entry {
    order: u32,
    ior: f32,
    absorption: Rgb,
    rest: Within,
}

#[derive(Clone)]
pub struct Media {
    entries: Vec<Entry>,
    /// The camera's, and how many entries that takes.
    start: (Within, usize),
}

impl Media {
    /// The camera is in the solids that a ray from it leaves without having entered them.
    pub fn round(world: &World, camera: glam::DVec3) -> Self {
        let mut media =
            Self { entries: vec![Entry { order: 0, ior: 1.0, absorption: Rgb::ZERO, rest: AIR }], start: (AIR, 1) };
        let (mut ray, mut entered) = (Ray::new(camera, glam::DVec3::new(0.012, 1.0, 0.023).normalize()), Vec::new());
        for _ in 0..if world.lamps.has_glass { 64 } else { 0 } {
            let Some(hit) = world.hit(&ray, f64::INFINITY) else { break };
            let (surface, finish) = hit.finished(&ray);
            if surface.normal.dot(ray.direction) < 0.0 {
                entered.push(surface.order);
            } else if let Finish::Glass(glass) = finish
                && !entered.contains(&surface.order)
                && hit.is_on_solid()
            {
                media.start = (media.cross(media.start.0, surface.order, &glass, true), media.entries.len());
            }
            ray = surface.spawn(ray.direction);
        }
        media
    }

    /// Forgets the last wave, and gives the camera's set.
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
        if within == AIR || self.entries[within as usize].absorption == Rgb::ZERO {
            return Rgb::ONE;
        }
        (self.entries[within as usize].absorption * -distance.min(1e30) as f32).exp()
    }

    /// The set beyond a surface. It is the same if the ray leaves a glass that it was not known to be in.
    pub fn cross(&mut self, within: Within, order: u32, glass: &Glass, is_entering: bool) -> Within {
        let sets = std::iter::successors(Some(within), |set| Some(self.entries[*set as usize].rest));
        let mut list: smallvec::SmallVec<[Entry; 4]> =
            sets.take_while(|set| *set != AIR).take(8).map(|set| self.entries[set as usize]).collect();
        if is_entering {
            list.insert(
                list.partition_point(|entry| entry.order > order),
                Entry { order, ior: glass.ior, absorption: glass.absorption, rest: AIR },
            );
        } else {
            // A glass that is made of separate faces is left through another shape than it was entered by.
            let Some(left) = list
                .iter()
                .position(|entry| entry.order == order)
                .or_else(|| list.iter().position(|entry| entry.ior == glass.ior))
            else {
                return within;
            };
            list.remove(left);
        }
        list.iter().rev().fold(AIR, |rest, entry| {
            self.entries.push(Entry { rest, ..*entry });
            self.entries.len() as Within - 1
        })
    }
}
