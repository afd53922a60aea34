//! The sun's shafts in a room's dust.
//!
//! Whether the sun reaches a point of a camera's ray changes often along it, and asking costs far less than a whole path.
//! So several points, which are spread evenly over the collisions, take the light of the suns in the one collision's place.

use super::free_flight::{Haze, Scattering};
use super::next_event::{Draw, LampList};
use super::path::Path;
use super::stages::{Queues, Stages};
use crate::tracer::lanes::{Float, Mask, Word, count_to, when};
use crate::tracer::lights::Luminaire;
use crate::tracer::materials::AnyBsdf;
use crate::tracer::shapes::Device;
use crate::tracer::world::{Dice, Passage, SurfaceHit, Tracking};

pub const POINTS: u32 = 4;

impl<L: Device, Q: Queues<L>> Stages<'_, '_, L, Q> {
    /// Beacons are the sign of a room. In the open the sun reaches most points, and a flight through a function is dear.
    #[inline(always)]
    pub(super) fn has_shafts(&self) -> bool {
        self.setup.has_suns && self.foresight.beacons.is_some() && !self.shot.world.volumes.has_functions()
    }

    #[inline(always)]
    pub(super) fn add_shafts(
        &mut self,
        passage: &Passage<L>,
        path: &Path<L>,
        [u, seed]: [Float<L>; 2],
        active: Mask<L>,
    ) {
        let lanes = self.lanes;
        let world = self.shot.world;
        let lights = &world.lamps.lights;
        let tracking = Tracking { wants_collision: true, is_analog: lanes.mask(false), is_fine: false };
        let share = (POINTS as f32).recip();
        // The collision and the halos have the first two forks.
        let mut sampler = path.sampler.fork().fork().fork();
        count_to!(lanes.word(POINTS), &mut sampler, |sampler, point| {
            let dice = Dice::new([((point.to_float() + u) * share).min(1.0 - f32::EPSILON), seed]);
            let flight = world.fly(self.queues, passage, (tracking, dice), active);
            let t = flight.collision.t;
            let throughput = self.queues.attenuate(path.throughput * (flight.opacity * share), path.medium, t, active);
            let [on_sun @ .., _, _] = sampler.draw(active);
            let mut scattering = Scattering {
                ray: passage.ray,
                t,
                path: Path { throughput, sampler: *sampler, ..*path },
                phase: world.phase_at(passage, &flight.collision, active),
                haze: Haze::plain(lanes),
            };
            let bsdf = AnyBsdf::Phase(scattering.phase);
            let mut surface = SurfaceHit::blank(lanes);
            let vertex = scattering.vertex((&mut surface, &bsdf), true, active);
            // A sun has no place, so it is among the lamps that are always sampled.
            count_to!(lanes.given(lights.tree.always.len() as u32), &mut (), |(), place| {
                let [lamp, _]: [Word<L>; 2] = lanes.gather_alike(&lights.tree.always, place);
                let light: Luminaire<L> = lanes.gather_alike(&lights.all, lamp);
                let draw = Draw { lamp, u: on_sun, frequency: lanes.float(1.0), active: active & light.is_sun };
                when!(draw.active, self.sample_one_lamp(&vertex, LampList::Lights, &draw));
            });
        });
    }
}
