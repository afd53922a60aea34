//! Sends waves of photons from the small lamps to the patches that [`super::aim`] has drawn.

use super::Caustics;
use super::aim::{Aim, Draw};
use super::carrying::{Landing, Volley};
use super::landing::Photon;
use crate::tracer::integrator::boundary::packets_of;
use crate::tracer::integrator::medium::AIR;
use crate::tracer::integrator::next_event::SHORT;
use crate::tracer::integrator::path::{Claim, Path};
use crate::tracer::integrator::sampler::Sampler;
use crate::tracer::integrator::wavefront::{Task, Wavefront};
use crate::tracer::lanes::{
    Color, Columns, Double, Float, Lanes, MOST_LANES, Mask, One, Point, Ray, WAVE, Wide, Word, kernel, record,
};
use crate::tracer::lights::{Emitter, Lamps, LightSample, LightTree, Luminaire, Site};
use crate::tracer::world::{NONE, Passage, ShadowFilter};
use glam::DVec3;
use std::f32::consts::PI;

record! {
    /// How a photon left its lamp.
    pub struct Departure {
        /// From its patch towards the lamp, and how far away that is.
        pub back: Ray<L>,
        pub distance: Double<L>,
        /// Its path starts at the lamp or, if that is farther, this far before the patch.
        pub lead: Double<L>,
        /// The [`Claim`] of its lamp, or [`Claim::FREE`] if there is no photon.
        pub lamp: Word<L>,
        /// For a light, this is that of a radiance of 1.
        pub flux: Color<L>,
    }
}

impl<L: Lanes> Departure<L> {
    /// From where its path starts towards the lamp, and how far away that is.
    #[inline(always)]
    pub fn start(&self) -> (Ray<L>, Double<L>) {
        let way = (self.distance * (1.0 - SHORT)).min(self.lead);
        (Ray { origin: self.back.at(way), ..self.back }, self.distance - way)
    }
}

/// Which lamps a wave of photons comes from: the one of a number, or else one that a tree picks for each.
#[derive(Clone, Copy)]
pub enum Source {
    Lights(Option<u32>),
    Emitters(Option<u32>),
    Sky,
}

impl Caustics {
    /// Each way in which surfaces sample the lamps, as far as it may give a small one.
    pub(super) fn sources_among(&self, Lamps { lights, emitters }: &Lamps) -> Vec<Source> {
        let picks_of = |tree: &LightTree, claim_of: &dyn Fn(u32) -> Word<One>, count: usize| {
            let is_small = |lamp: &u32| claim_of(*lamp).get() != Claim::FREE;
            let always = tree.always.iter().map(|[lamp, _]| lamp.get()).filter(is_small).map(Some);
            let may_pick_one = tree.has_choice() && (0..count as u32).any(|lamp| is_small(&lamp));
            always.chain(may_pick_one.then_some(None)).collect::<Vec<_>>().into_iter()
        };
        let of_light = |lamp: u32| self.of_light(&lights.all.get(lamp), lamp.into());
        let of_emitter = |lamp: u32| self.of_emitter(&emitters.all.get(lamp));
        let lights = picks_of(&lights.tree, &of_light, lights.all.len()).map(Source::Lights);
        let emitters = picks_of(&emitters.tree, &of_emitter, emitters.all.len()).map(Source::Emitters);
        lights.chain(emitters).chain(self.sky_limit.map(|_| Source::Sky)).collect()
    }
}

impl<'w, L: Wide> Wavefront<'w, L> {
    pub(super) fn caustics(&self) -> &'w Caustics {
        self.foresight.caustics.expect("photons are shot only where there are caustics")
    }

    /// The photons of up to a wave of draws, in an order that does not depend on the lanes.
    pub(super) fn shoot(&mut self, aim: &Aim, draws: &[Draw], round: u32) -> Option<Vec<Photon>> {
        let mut departures = Columns::default();
        let mut photons = Vec::new();
        for (number, source) in (0..).zip(self.caustics().sources.iter().copied()) {
            let mut samplers = Columns::default();
            kernel!(self.lanes, self.depart(aim, draws, [round, number], source, &mut departures, &mut samplers));
            if let Source::Emitters(_) = source {
                self.find_uneven_lamps(&mut departures, draws.len());
            }
            self.media.forget();
            self.buffer.reset(draws.len(), false, false);
            let media = self.launch(aim, draws.len(), &departures, &samplers);
            self.task = Task::Photons(Volley { first_met: vec![NONE; draws.len()], ..Volley::default() });
            self.trace_paths(&[])?;
            let Task::Photons(Volley { first_met, mut landings, .. }) = std::mem::take(&mut self.task) else { break };
            let draw_of = |landing: &Landing| draws[landing.slot.get() as usize];
            landings.retain(|landing| {
                let own = aim.patches[draw_of(landing).patch as usize].target;
                aim.targets.get(&first_met[landing.slot.get() as usize]) == Some(&own)
            });
            landings.sort_unstable_by_key(|landing| (landing.slot.get(), landing.depth.get()));
            for landings in landings.chunks(WAVE) {
                let are_probed = self.are_probed(landings, &departures);
                for (landing, _) in landings.iter().zip(are_probed).filter(|(_, is_probed)| !is_probed) {
                    let departure = departures.get(landing.slot.get() as usize);
                    let ior = self.media.get::<One>(media[landing.slot.get() as usize].into(), true.into()).ior.get();
                    photons.extend(self.photon(landing, &departure, ior, draw_of(landing).patch));
                }
            }
        }
        Some(photons)
    }

    /// Draws a point of its patch for each photon, and samples a lamp from there.
    #[inline(always)]
    fn depart(
        &self,
        aim: &Aim,
        draws: &[Draw],
        [round, number]: [u32; 2],
        source: Source,
        departures: &mut Columns<Departure>,
        samplers: &mut Columns<Sampler>,
    ) {
        let lanes = self.lanes;
        for (row, batch) in (0..).step_by(L::WIDTH).zip(draws.chunks(L::WIDTH)) {
            let draws: [Draw; MOST_LANES] = std::array::from_fn(|lane| batch[lane.min(batch.len() - 1)]);
            let patches = draws.map(|draw| &aim.patches[draw.patch as usize]);
            let [patch, index, area, _] = lanes.fours(|lane| {
                let Draw { patch, index, area } = draws[lane];
                [patch, index, area.to_bits(), 0]
            });
            let active = lanes.first(batch.len());
            let mut sampler = Sampler::new(patch + (number << 20), lanes.word(!round), index, !self.shot.settings.seed);
            let [across, up, u @ ..] = sampler.draw(active);
            let [which, ..] = sampler.draw(active);
            let position = Point::from_array(lanes, &patches.map(|patch| patch.corner))
                + Point::from_array(lanes, &patches.map(|patch| patch.sides[0])) * across.widen()
                + Point::from_array(lanes, &patches.map(|patch| patch.sides[1])) * up.widen();
            let normal = Point::from_array(lanes, &patches.map(|patch| patch.normal)).narrow();
            let (sample, lamp) = self.sample_source(source, &Site { position, normal }, which, u, active);

            let flux = sample.value * (normal.dot(sample.direction.narrow()) * area.as_float() * PI);
            let sizes = patches.map(|patch| aim.boxes[patch.target as usize].size().length());
            let back = Ray { origin: position, direction: sample.direction };
            let lamp = (active & flux.is_any() & sample.pdf.gt(0.0)).select(lamp, Claim::FREE);
            departures.store(
                lanes,
                row,
                Departure { back, distance: sample.distance, lead: lanes.load_doubles(&sizes), lamp, flux },
            );
            samplers.store(lanes, row, sampler);
        }
    }

    /// A sample whose value is divided by its lamp's chance, and the [`Claim`] of that lamp.
    #[inline(always)]
    fn sample_source(
        &self,
        source: Source,
        site: &Site<L>,
        which: Float<L>,
        u: [Float<L>; 2],
        active: Mask<L>,
    ) -> (LightSample<L>, Word<L>) {
        let lanes = self.lanes;
        let world = self.shot.world;
        let pick = |tree: &LightTree, lamp: Option<u32>| match lamp {
            Some(lamp) => (lanes.word(lamp), lanes.float(1.0), active),
            None => kernel!(lanes, {
                let pick = tree.seen_from(site).pick(which, active);
                (pick.lamp, pick.chance, active & pick.chance.gt(0.0))
            }),
        };
        match (source, self.setup.sky_map) {
            (Source::Lights(lamp), _) => {
                let (index, chance, active) = pick(&world.lamps.lights.tree, lamp);
                let light: Luminaire<L> = lanes.gather(&world.lamps.lights.all, index, active);
                let sample = light.sample(site.position, u);
                // Its radiance depends on where the photon lands.
                let value = active.select(Color::even((sample.pdf * chance * PI).recip()), 0.0);
                (LightSample { value, ..sample }, self.caustics().of_light(&light, index))
            }
            (Source::Emitters(lamp), _) => {
                let emitters = &world.lamps.emitters;
                let (index, chance, active) = pick(&emitters.tree, lamp);
                let emitter: Emitter<L> = lanes.gather(&emitters.all, index, active);
                let sample = emitters.sample(&world.parts.shapes, &emitter, site, u, active);
                let value = active.select(sample.value * chance.recip(), 0.0);
                (LightSample { value, ..sample }, self.caustics().of_emitter(&emitter))
            }
            (Source::Sky, Some(sky_map)) => {
                let sample = sky_map.sample(u, active);
                let value = sample.value * self.caustics().peak_of(world.background.radiance(sample.direction, active));
                (LightSample { value, ..sample }, lanes.word(Claim::SKY))
            }
            (Source::Sky, None) => (LightSample::none(lanes), lanes.word(Claim::FREE)),
        }
    }

    /// Starts a path for each photon that nothing stops on its way from the lamp. Gives the medium that each starts in.
    fn launch(
        &mut self,
        aim: &Aim,
        count: usize,
        departures: &Columns<Departure>,
        samplers: &Columns<Sampler>,
    ) -> Vec<u32> {
        let lanes = self.lanes;
        let rows = (0..count).map(|row| (row, departures.get(row)));
        let rows = rows.filter(|(_, departure)| departure.lamp.get() != Claim::FREE);
        let ways = rows.map(|(row, departure)| {
            let (back, distance) = departure.start();
            (row, back, distance.get() * (1.0 - SHORT) - clearance(&back))
        });
        let mut shares = vec![0; count + MOST_LANES];
        let mut clear = Vec::new();
        for (row, share) in self.unblocked(ways, ShadowFilter::STOPPED_BY_ALL) {
            shares[row] = share.to_bits();
            clear.push(row);
        }
        // Only a lamp within some box can be in glass.
        let is_in_box = |row: &usize| {
            let (back, distance) = departures.get(*row).start();
            let may_be_in_glass = self.shot.world.parts.has_glass && distance.is_finite().get();
            may_be_in_glass && aim.boxes.iter().any(|bounds| bounds.holds(back.origin.get()))
        };
        let inside: Vec<usize> = clear.iter().copied().filter(is_in_box).collect();
        let starts: Vec<DVec3> = inside.iter().map(|row| departures.get(*row).start().0.origin.get()).collect();
        let mut media = vec![AIR; count + MOST_LANES];
        inside.into_iter().zip(self.media_at(&starts)).for_each(|(row, medium)| media[row] = medium);
        kernel!(lanes, {
            for packet in packets_of::<L>(clear.into_iter()) {
                let row = usize::from(packet.row);
                let (back, distance) = departures.load::<L, Departure<L>>(lanes, row).start();
                let live = lanes.mask_of(packet.lanes.into());
                let mut share = lanes.load_words(&shares[row..]).as_float();
                if self.shot.world.has_air() {
                    let passage = Passage::of_shadow(back, distance, lanes.word(NONE));
                    share = share * self.stages().transmittance(&passage, samplers.load(lanes, row), live);
                }
                let slots = lanes.numbers() + row as u32;
                let path = Path {
                    throughput: Color::even(share),
                    depth: lanes.word(1),
                    ..Path::new(samplers.load(lanes, row), slots, lanes.load_words(&media[row..]))
                };
                let ray = Ray { direction: -back.direction, ..back };
                self.waiting.push(&ray, &path, live);
            }
        });
        media
    }
}

/// How far short of its lamp the way back must stop, so that the lamp itself does not block it.
fn clearance(back: &Ray) -> f64 {
    back.origin.magnitude().get() * 1e-11
}
