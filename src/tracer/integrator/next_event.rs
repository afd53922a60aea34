//! Next-event estimation: samples the lights from a surface, and queues a shadow ray for each sample.

use super::caustics::Caustics;
use super::path::Claim;
use super::sampler::Sampler;
use super::shadow::{EVEN, SKY, Shadow};
use super::surface::Vertex;
use super::wavefront::Wavefront;
use crate::tracer::lanes::{Float, Mask, Ray, Wide, Word, kernel};
use crate::tracer::lights::{Emitter, LightSample, LightTree, Luminaire, Site};
use crate::tracer::sampling::mis_weight;
use crate::tracer::world::ShadowFilter;

/// A lamp that lies on a surface, as on a ceiling, is not behind it: a shadow ray stops this share short.
pub const SHORT: f64 = 1e-6;

/// The paths of a vertex that take light.
struct Lit<'a, 'v, L: Wide> {
    vertex: &'a Vertex<'v, L>,
    site: Site<L>,
    active: Mask<L>,
    /// Where the light of small lamps has gone on as photons, and must not be counted again.
    is_carried: Mask<L>,
}

/// Lamps to sample: one for each active lane, two numbers to sample it by, and how often it is sampled on average.
struct Draw<L: Wide> {
    lamp: Word<L>,
    u: [Float<L>; 2],
    frequency: Float<L>,
    active: Mask<L>,
}

/// Which lamp a sample is of.
struct Aim<L: Wide> {
    /// As [`Shadow::target`].
    target: Word<L>,
    /// That of a probe for it, or [`Claim::FREE`] if it gets none.
    claim: Word<L>,
}

impl<L: Wide> Wavefront<'_, L> {
    #[inline(always)]
    pub(super) fn next_event(&mut self, vertex: &mut Vertex<L>) {
        let lanes = self.lanes;
        let active = vertex.live & vertex.bsdf.takes_light(&vertex.frame);
        if !active.any() {
            return;
        }
        let mut position = vertex.surface.position + vertex.offset;
        if let Some(lift) = vertex.surface.lift.as_ref().filter(|_| !vertex.flags.transmits) {
            position = position + *lift;
        }
        let mut sampler = vertex.path.sampler;
        let relays = active & vertex.relays_caustics();
        let caustics = self.foresight.caustics.filter(|_| relays.any());
        let is_carried = match caustics {
            Some(caustics) => relays & caustics.covers(position),
            None => lanes.mask(false),
        };
        let lit = Lit { vertex, site: Site { position, normal: vertex.horizon() }, active, is_carried };
        let lamps = &self.shot.world.lamps;
        if !lamps.lights.all.is_empty() {
            kernel!(lanes, self.sample_lights(&lit, &mut sampler));
        }
        if !lamps.emitters.all.is_empty() {
            kernel!(lanes, self.sample_emitters(&lit, &mut sampler));
        }
        if let Some(sky_map) = self.setup.sky_map {
            kernel!(lanes, {
                let [u @ .., _, _] = sampler.draw(active);
                let claim = lanes.word(self.foresight.caustics.map_or(Claim::FREE, Caustics::of_sky));
                let aim = Aim { target: lanes.word(SKY), claim };
                let mut sample = sky_map.samples(u, active);
                if let Some(caustics) = caustics {
                    let radiance = self.shot.world.background.radiance(sample.direction, is_carried);
                    sample.value = sample.value * is_carried.select(1.0 - caustics.peak_share(radiance), 1.0);
                }
                self.receive(&lit, &sample, lanes.float(1.0), aim, active);
            });
        }
        if let Some(photons) = self.foresight.photons.filter(|_| !vertex.flags.transmits) {
            kernel!(lanes, self.gather_photons(photons, vertex, &mut sampler, active & !relays));
        }
        vertex.path.sampler = sampler;
    }

    #[inline(always)]
    fn aim_at(&self, light: &Luminaire<L>, index: Word<L>) -> Aim<L> {
        let claim = match self.foresight.caustics {
            Some(caustics) => caustics.of_light(light, index),
            None => self.lanes.word(Claim::FREE),
        };
        Aim { target: self.lanes.word(EVEN), claim }
    }

    /// `whitted` takes every light, so that its picture has no noise.
    #[inline(always)]
    fn sample_lights(&mut self, lit: &Lit<L>, sampler: &mut Sampler<L>) {
        let lanes = self.lanes;
        let lights = &self.shot.world.lamps.lights;
        let once = lanes.float(1.0);
        let is_choosy = self.is_path() && lights.tree.has_choice();
        for place in 0..if is_choosy { lights.tree.always.len() } else { lights.all.len() } {
            let index = if is_choosy { lights.tree.always[place].0 } else { place as u32 };
            let light: Luminaire<L> = lights.all.splat(lanes, index);
            let [u @ .., _, _] = if light.has_size().any() { sampler.draw(lit.active) } else { [once; 4] };
            self.receive(
                lit,
                &light.sample(lit.site.position, u),
                once,
                self.aim_at(&light, lanes.word(index)),
                lit.active,
            );
        }
        if is_choosy {
            kernel!(lanes, {
                for Draw { lamp, u, frequency, active } in &lit.draw_from(&lights.tree, sampler) {
                    let light: Luminaire<L> = lanes.gather(&lights.all, *lamp, *active);
                    self.receive(
                        lit,
                        &light.sample(lit.site.position, *u),
                        *frequency,
                        self.aim_at(&light, *lamp),
                        *active,
                    );
                }
            });
        }
    }

    #[inline(always)]
    fn sample_emitters(&mut self, lit: &Lit<L>, sampler: &mut Sampler<L>) {
        let lanes = self.lanes;
        let tree = &self.shot.world.lamps.emitters.tree;
        for &(lamp, tries) in &tree.always {
            for _ in 0..tries {
                let [u @ .., _, _] = sampler.draw(lit.active);
                self.sample_emitter(
                    lit,
                    &Draw { lamp: lanes.word(lamp), u, frequency: lanes.float(tries as f32), active: lit.active },
                );
            }
        }
        if tree.has_choice() {
            for draw in &lit.draw_from(tree, sampler) {
                self.sample_emitter(lit, draw);
            }
        }
    }

    #[inline(always)]
    fn sample_emitter(&mut self, lit: &Lit<L>, draw: &Draw<L>) {
        kernel!(self.lanes, {
            let world = self.shot.world;
            let emitters = &world.lamps.emitters;
            let emitter: Emitter<L> = self.lanes.gather(&emitters.all, draw.lamp, draw.active);
            let sample = emitters.sample(&world.parts.shapes, &emitter, &lit.site, draw.u, draw.active);
            let claim = match self.foresight.caustics {
                Some(caustics) => caustics.of_emitter(&emitter),
                None => self.lanes.word(Claim::FREE),
            };
            let aim = Aim { target: (!emitter.is_even).select(emitter.owner, EVEN), claim };
            self.receive(lit, &sample, draw.frequency, aim, draw.active);
        })
    }

    /// Weighs a light's sample by the BSDF and by MIS, and queues its shadow ray.
    #[inline(always)]
    fn receive(
        &mut self,
        lit: &Lit<L>,
        sample: &LightSample<L>,
        frequency: Float<L>,
        Aim { target, claim }: Aim<L>,
        active: Mask<L>,
    ) {
        let lanes = self.lanes;
        kernel!(lanes, {
            let Vertex { path, surface, bsdf, frame, .. } = lit.vertex;
            let direction = sample.direction.narrow();
            let response = bsdf.eval(frame, direction);
            let has_size = sample.pdf.gt(0.0);
            let weight = has_size.select(mis_weight(sample.pdf * frequency, response.pdf), 1.0);
            let diffuse = if frame.follows_diffuse { response.diffuse * weight } else { response.diffuse };
            let value = (diffuse + response.glossy * weight) * path.throughput * sample.value * frequency.recip();
            let is_counted = lit.is_carried & claim.ne(Claim::FREE) & claim.ne(Claim::SKY);
            let active = active & value.is_any() & !is_counted;
            if !active.any() {
                return;
            }
            // No path can find a light with no size, nor under `whitted` bring one to a diffuse lobe through glass.
            let crosses_glass = !has_size | lanes.mask(!frame.follows_diffuse);
            let mut filter =
                crosses_glass.select(lanes.word(ShadowFilter::CROSSES_GLASS), ShadowFilter::STOPPED_BY_ALL);
            let far = (sample.distance * (1.0 - SHORT) - surface.error * 4.0).abs();
            let mut ray = Ray { origin: lit.site.position, direction: sample.direction };
            let mut shadow = Shadow { value, slot: path.slot, medium: path.medium, target };
            if lit.vertex.flags.transmits {
                let is_beyond = direction.dot(frame.normal).lt(0.0);
                ray.origin = lit.vertex.start(is_beyond);
                shadow.medium = is_beyond.select(lit.vertex.beyond, path.medium);
            }
            let mut probe = None;
            if self.shot.world.parts.has_glass && !lit.vertex.flags.transmits && claim.ne(Claim::FREE).any() {
                let (path, may_probe) = lit.vertex.probe(claim, &response, sample.pdf * frequency);
                let noting = lanes.word(ShadowFilter::CROSSES_GLASS | ShadowFilter::NOTES_GLASS);
                filter = (may_probe & !target.lt(SKY)).select(noting, filter);
                probe = Some(path);
            }
            self.cast_shadows(ray, far, filter, (shadow, probe.as_ref()), active);
        })
    }
}

impl<L: Wide> Lit<'_, '_, L> {
    /// Picks lamps from a tree, spread evenly over its choices.
    #[inline(always)]
    fn draw_from(
        &self,
        tree: &LightTree,
        sampler: &mut Sampler<L>,
    ) -> arrayvec::ArrayVec<Draw<L>, { LightTree::MOST_PICKS as usize }> {
        kernel!(self.active.lanes(), {
            let [which, u @ .., _] = sampler.draw(self.active);
            let picks = LightTree::picks(self.vertex.path.depth);
            let view = tree.seen_from(&self.site);
            let mut draws = arrayvec::ArrayVec::new();
            for number in 0..LightTree::MOST_PICKS {
                let active = self.active & picks.gt(number as f32);
                if active.any() {
                    let pick = view.pick((which + number as f32) / picks, active);
                    draws.push(Draw {
                        lamp: pick.lamp,
                        u,
                        frequency: pick.chance * picks,
                        active: active & pick.chance.gt(0.0),
                    });
                }
            }
            draws
        })
    }
}
