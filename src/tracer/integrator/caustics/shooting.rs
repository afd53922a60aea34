//! Carries photons from the small lamps, along delta lobes alone, to the surfaces that take light. They go through the same
//! stages as the camera's paths.

use super::Caustics;
use super::aim::{Aim, Draw};
use crate::tracer::integrator::boundary::packets_of;
use crate::tracer::integrator::medium::AIR;
use crate::tracer::integrator::next_event::SHORT;
use crate::tracer::integrator::path::{Claim, Origin, Path};
use crate::tracer::integrator::sampler::Sampler;
use crate::tracer::integrator::surface::Vertex;
use crate::tracer::integrator::wavefront::{Task, Wavefront};
use crate::tracer::lanes::{
    Color, Columns, Double, Float, Lanes, MOST_LANES, Mask, One, Point, Ray, WAVE, Wide, Word, kernel, record,
};
use crate::tracer::lights::{Emitter, LightSample, LightTree, Luminaire, Site};
use crate::tracer::world::{Goal, Hit, NONE, ShadowFilter};
use glam::{DVec3, Vec3};
use std::f32::consts::PI;

/// Light that has landed on a surface.
#[derive(Clone, Copy)]
pub struct Photon {
    /// From the centre of the focus, in its pixels.
    pub position: Vec3,
    /// The surface's, on the side that the photon came from.
    pub normal: Vec3,
    /// Towards where it came from.
    pub direction: Vec3,
    pub flux: Vec3,
    /// How many surfaces it has met, this one included.
    pub depth: u32,
    pub patch: u32,
}

record! {
    /// How a photon left its lamp.
    struct Departure {
        /// From where its path starts towards the lamp, and how far away that is.
        back: Ray<L>,
        distance: Double<L>,
        /// The [`Claim`] of its lamp, or [`Claim::FREE`] if there is no photon.
        lamp: Word<L>,
        /// For a light, this is that of a radiance of 1.
        flux: Color<L>,
    }

    struct Landing {
        /// From just clear of the surface, towards where the photon came from.
        back: Ray<L>,
        normal: Point<L>,
        throughput: Color<L>,
        /// How far behind the ray's start the photon's own start appears, if that is in the air.
        behind: Double<L>,
        slot: Word<L>,
        depth: Word<L>,
        /// Whether it has only come through glass.
        is_through: Mask<L>,
    }
}

/// What a wave of photons has found so far.
#[derive(Default)]
pub struct Volley {
    /// By slot: the member of the root that it met first.
    first_met: Vec<u32>,
    landings: Vec<Landing>,
    /// For taking a batch of them apart.
    room: Columns<Landing>,
}

/// Which lamps a wave of photons comes from: the one of a number, or else one that a tree picks for each.
#[derive(Clone, Copy)]
enum Source {
    Lights(Option<u32>),
    Emitters(Option<u32>),
    Sky,
}

/// Each way in which the surfaces sample a tree's lamps.
fn picks_of(tree: &LightTree) -> impl Iterator<Item = Option<u32>> {
    tree.always.iter().map(|(lamp, _)| Some(*lamp)).chain(tree.has_choice().then_some(None))
}

impl<'w, L: Wide> Wavefront<'w, L> {
    fn caustics(&self) -> &'w Caustics {
        self.foresight.caustics.expect("photons are shot only where there are caustics")
    }

    /// The photons of up to a wave of draws, in an order that does not depend on the lanes.
    pub(super) fn shoot(&mut self, aim: &Aim, draws: &[Draw], round: u32) -> Option<Vec<Photon>> {
        let lamps = &self.shot.world.lamps;
        let lights = picks_of(&lamps.lights.tree).map(Source::Lights);
        let emitters = picks_of(&lamps.emitters.tree).map(Source::Emitters);
        let sky = self.caustics().sky_limit.map(|_| Source::Sky);
        let mut departures = Columns::default();
        let mut photons = Vec::new();
        for (number, source) in (0..).zip(lights.chain(emitters).chain(sky)) {
            let mut samplers = Columns::default();
            kernel!(self.lanes, self.depart(aim, draws, [round, number], source, &mut departures, &mut samplers));
            self.media.forget();
            self.buffer.reset(draws.len(), false);
            self.launch(aim, draws, &departures, &samplers);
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
                    photons.extend(self.photon(landing, &departure, draw_of(landing).patch));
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
            // The path starts at the lamp or, if that is farther, a box's length before the face.
            let sizes = patches.map(|patch| aim.boxes[patch.target as usize].size().length());
            let way = (sample.distance * (1.0 - SHORT)).min(lanes.load_doubles(&sizes));
            let back = Ray { origin: position + sample.direction * way, direction: sample.direction };
            let lamp = (active & flux.is_any() & sample.pdf.gt(0.0)).select(lamp, Claim::FREE);
            departures.store(lanes, row, Departure { back, distance: sample.distance - way, lamp, flux });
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
                let sample = sky_map.samples(u, active);
                let value = sample.value * self.caustics().peak_of(world.background.radiance(sample.direction, active));
                (LightSample { value, ..sample }, lanes.word(Claim::SKY))
            }
            (Source::Sky, None) => (LightSample::none(lanes), lanes.word(Claim::FREE)),
        }
    }

    /// Starts a path for each photon that nothing stops on its way from the lamp.
    fn launch(&mut self, aim: &Aim, draws: &[Draw], departures: &Columns<Departure>, samplers: &Columns<Sampler>) {
        let lanes = self.lanes;
        let rows = (0..draws.len()).map(|row| (row, departures.get(row)));
        let rows = rows.filter(|(_, departure)| departure.lamp.get() != Claim::FREE);
        let ways = rows.map(|(row, own)| (row, own.back, own.distance.get() * (1.0 - SHORT) - clearance(&own)));
        let clear = self.unblocked(ways, ShadowFilter::STOPPED_BY_ALL);
        // A lamp in clear glass needs no medium: its rays find out when they leave.
        let is_in_box = |row: &usize| {
            let bounds = aim.boxes[aim.patches[draws[*row].patch as usize].target as usize];
            self.shot.world.parts.has_tinted_glass && bounds.holds(departures.get(*row).back.origin.get())
        };
        let inside: Vec<usize> = clear.iter().copied().filter(is_in_box).collect();
        let starts: Vec<DVec3> = inside.iter().map(|row| departures.get(*row).back.origin.get()).collect();
        let mut media = vec![AIR; draws.len() + MOST_LANES];
        inside.into_iter().zip(self.media_at(&starts)).for_each(|(row, medium)| media[row] = medium);
        kernel!(lanes, {
            for packet in packets_of::<L>(clear.into_iter()) {
                let row = usize::from(packet.row);
                let Departure { back, .. } = departures.load::<L, Departure<L>>(lanes, row);
                let path = Path {
                    throughput: Color::even(lanes.float(1.0)),
                    boost: lanes.float(1.0),
                    sampler: samplers.load(lanes, row),
                    medium: lanes.load_words(&media[row..]),
                    slot: lanes.numbers() + row as u32,
                    depth: lanes.word(1),
                    is_sharp: lanes.mask(true),
                    sees_lights: lanes.mask(false),
                    is_highlighted: lanes.mask(false),
                    claim: lanes.word(Claim::FREE),
                    origin: Origin::none(lanes),
                };
                let ray = Ray { direction: -back.direction, ..back };
                self.waiting.push(&ray, &path, lanes.mask_of(packet.lanes.into()));
            }
        });
    }

    /// The rows of those rays that a filter lets through. Each comes with its row, in rising order, and its length.
    fn unblocked(&mut self, ways: impl Iterator<Item = (usize, Ray, f64)>, filter: u32) -> Vec<usize> {
        let mut rays = Columns::default();
        let mut fars = Columns::<Double<One>>::default();
        let mut filters = Columns::default();
        let packets = packets_of::<L>(ways.map(|(row, ray, far)| {
            rays.set(row, ray);
            fars.set(row, far.max(0.0).into());
            filters.set(row, filter.into());
            row
        }));
        self.traversal.trace(&self.shot.world.parts, &rays, &packets, &mut fars, Goal::Any { filters: &mut filters });
        packets.iter().flat_map(|packet| packet.rows()).filter(|row| fars.get(*row).get() >= 0.0).collect()
    }

    /// Lands photons on a surface, and sends them on along its delta lobes.
    #[inline(always)]
    pub(in crate::tracer::integrator) fn carry_photons(&mut self, vertex: &mut Vertex<L>, hit: &Hit<L>) {
        let lanes = self.lanes;
        let is_first = vertex.path.depth.eq(1);
        let live = vertex.live & (!is_first | self.caustics().covers(vertex.surface.position));
        let way = vertex.path.origin.behind + vertex.surface.distance.narrow();
        let Task::Photons(volley) = &mut self.task else { return };
        let members = hit.instance.eq(NONE).select(hit.primitive, hit.instance).to_array();
        let slots = vertex.path.slot.to_array();
        (live & is_first).each().for_each(|lane| volley.first_met[slots[lane] as usize] = members[lane]);
        if !vertex.flags.scatters {
            return;
        }
        let lands = live & !is_first & vertex.bsdf.takes_light(&vertex.frame) & lanes.mask(!vertex.flags.transmits);
        if lands.any() {
            let landing = Landing {
                back: Ray { origin: vertex.start(lanes.mask(false)), direction: -vertex.ray.direction },
                normal: vertex.surface.normal * -vertex.ray.direction.dot(vertex.surface.normal).sign(),
                throughput: vertex.path.throughput,
                behind: (way / self.media.get(vertex.path.medium, lands).ior).widen(),
                slot: vertex.path.slot,
                depth: vertex.path.depth,
                is_through: vertex.path.is_sharp,
            };
            let room = &mut volley.room;
            room.store(lanes, 0, landing);
            volley.landings.extend(lands.each().map(|lane| room.get(lane)));
        }
        if vertex.bsdf.kind().is_glossy() {
            self.bounce_photons(vertex, way, live & vertex.path.depth.lt(self.setup.deepest));
        }
    }

    /// `way` is how far behind the surface the photon's start appears.
    #[inline(always)]
    fn bounce_photons(&mut self, vertex: &mut Vertex<L>, way: Float<L>, live: Mask<L>) {
        let lanes = self.lanes;
        // Flux stays the same in the denser glass, where the camera's paths find a greater radiance.
        vertex.frame.gain = vertex.frame.ior_ratio.square() / vertex.frame.gain;
        let [u @ .., fate] = vertex.path.sampler.draw(live);
        let sample = vertex.bsdf.sample(&vertex.frame, &u);
        let is_beyond = sample.direction.dot(vertex.frame.normal).lt(0.0);
        let mut weight = sample.weight;
        if let Some(total) = vertex.bsdf.total_reflectance(&vertex.frame) {
            weight = weight * total.max(1.0).recip();
        }
        // Veach's correction, by which a smoothed normal spreads light as it does for the camera's paths.
        let (view, shading, true_normal) = (vertex.frame.view, vertex.frame.normal, vertex.surface.normal.narrow());
        let correction = (view.dot(shading) * sample.direction.dot(true_normal))
            / (view.dot(true_normal) * sample.direction.dot(shading));
        let throughput =
            vertex.path.throughput * weight * vertex.surface.is_bent.select(correction.abs().min(8.0), 1.0);
        let chance = (throughput.max_element() * 4.0).min(1.0);
        let path = Path {
            throughput: throughput * chance.recip(),
            medium: is_beyond.select(vertex.beyond, vertex.path.medium),
            depth: vertex.path.depth + 1,
            is_sharp: vertex.path.is_sharp & is_beyond & lanes.mask(vertex.flags.transmits),
            origin: Origin { behind: is_beyond.select(way / vertex.frame.ior_ratio, way), ..vertex.path.origin },
            ..*vertex.path
        };
        let ray = vertex.leaving(sample.direction, is_beyond);
        self.waiting.push(&ray, &path, live & sample.pdf.eq(0.0) & fate.lt(chance));
    }

    /// For each of up to a wave of landings: whether a probe would take that light, since it came through glass alone and
    /// its lamp is seen straight along its last direction.
    fn are_probed(&mut self, landings: &[Landing], departures: &Columns<Departure>) -> Vec<bool> {
        let stretches: Vec<Option<[f64; 2]>> = landings
            .iter()
            .map(|landing| {
                let lamp = departures.get(landing.slot.get() as usize).lamp.get();
                landing.is_through.get().then(|| self.stretch_of(lamp, &landing.back)).flatten()
            })
            .collect();
        let up_to = |row: usize, end: usize| Some((row, landings[row].back, stretches[row]?[end]));
        let clear = self.unblocked((0..landings.len()).filter_map(|row| up_to(row, 0)), ShadowFilter::CROSSES_GLASS);
        let mut are_probed = vec![false; landings.len()];
        clear.iter().for_each(|row| are_probed[*row] = true);
        // A ray may pass through the ball round an emitter and miss the emitter.
        let through_balls = clear.iter().filter_map(|row| up_to(*row, 1)).filter(|(_, _, far)| *far > 0.0);
        self.unblocked(through_balls, ShadowFilter::CROSSES_GLASS).into_iter().for_each(|row| are_probed[row] = false);
        are_probed
    }

    /// Where a ray comes to a lamp, if it does. For an emitter, also where it leaves the ball round that, and else 0.
    fn stretch_of(&self, lamp: u32, ray: &Ray) -> Option<[f64; 2]> {
        let world = self.shot.world;
        if lamp == Claim::SKY {
            let peak = self.caustics().peak_of(world.background.along(ray.direction.get()).into());
            return peak.is_any().get().then_some([f64::INFINITY, 0.0]);
        }
        if lamp & Claim::LIGHT != 0 {
            let light = world.lamps.lights.all.get(lamp & !Claim::LIGHT);
            let (radiance, _) = light.seen(ray, 0.0.into(), f64::INFINITY.into());
            let distance = light.is_sun.select(One.double(f64::INFINITY), (light.position - ray.origin).length());
            return radiance.is_any().get().then_some([(distance - light.radius).get(), 0.0]);
        }
        let chord = world.lamps.emitters.of_owner(lamp)?.ball.chord(ray);
        let [enter, exit] = [chord.enter.get(), chord.exit.get()];
        (enter <= exit && exit > 0.0).then_some([enter * (1.0 - SHORT), exit * (1.0 + SHORT)])
    }

    fn photon(&self, landing: &Landing, departure: &Departure, patch: u32) -> Option<Photon> {
        let lamp = departure.lamp.get();
        let mut flux = departure.flux * landing.throughput;
        if lamp != Claim::SKY && lamp & Claim::LIGHT != 0 {
            let light = self.shot.world.lamps.lights.all.get(lamp & !Claim::LIGHT);
            flux = flux * light.seen(&departure.back, landing.behind, f64::INFINITY.into()).0;
        }
        let focus = self.caustics().focus;
        (flux.is_any().get() && flux.get().is_finite()).then(|| Photon {
            position: ((landing.back.origin.get() - focus.center) / focus.pixel).as_vec3(),
            normal: landing.normal.get().as_vec3(),
            direction: landing.back.direction.get().as_vec3(),
            flux: flux.get().into(),
            depth: landing.depth.get(),
            patch,
        })
    }
}

/// How far short of its lamp the way back must stop, so that the lamp itself does not block it.
fn clearance(departure: &Departure) -> f64 {
    departure.back.origin.magnitude().get() * 1e-11
}
