//! Next-event estimation: samples the lights from a surface, and queues a shadow ray for each sample.

use super::caustics::Caustics;
use super::path::Claim;
use super::sampler::Sampler;
use super::shadow::{EVEN, SKY, Shadow};
use super::stages::{Queues, Stages};
use super::surface::Vertex;
use crate::tracer::lanes::{Float, Lanes, Mask, Ray, Word, count_to, kernel, until_none, when};
use crate::tracer::lights::{Emitter, LightSample, LightTree, Luminaire, Site};
use crate::tracer::sampling::mis_weight;
use crate::tracer::shapes::Device;
use crate::tracer::world::ShadowFilter;

/// A lamp that lies on a surface, as on a ceiling, is not behind it: a shadow ray stops this share short.
pub const SHORT: f64 = 1e-6;

/// [`SHORT`], or what 32 bits need in its place for a ray that grazes its lamp.
#[inline(always)]
pub const fn shortfall<L: Lanes>() -> f64 {
    if L::IS_NARROW { 2e-4 } else { SHORT }
}

/// The paths of a vertex that take light.
struct Lit<'a, 'v, L: Lanes> {
    vertex: &'a Vertex<'v, L>,
    site: Site<L>,
    active: Mask<L>,
    /// Where the light of small lamps has gone on as photons, and must not be counted again.
    is_carried: Mask<L>,
}

/// Lamps to sample: one for each active lane, two numbers to sample it by, and how often it is sampled on average.
pub struct Draw<L: Lanes> {
    pub lamp: Word<L>,
    pub u: [Float<L>; 2],
    pub frequency: Float<L>,
    pub active: Mask<L>,
}

/// The two lists of lamps.
#[derive(Clone, Copy, PartialEq)]
pub enum LampList {
    Lights,
    Emitters,
}

/// Which lamp a sample is of.
struct Aim<L: Lanes> {
    /// As [`Shadow::target`].
    target: Word<L>,
    /// That of a probe for it, or [`Claim::FREE`] if it gets none.
    claim: Word<L>,
    /// Whether it has a [`super::halo`].
    has_halo: Mask<L>,
    is_sun: Mask<L>,
}

impl<L: Device, Q: Queues<L>> Stages<'_, '_, L, Q> {
    #[inline(always)]
    pub(super) fn next_event(&mut self, vertex: &mut Vertex<L>) {
        let mut active = vertex.live & vertex.bsdf.takes_light(&vertex.frame);
        if !self.setup.has_near_lamps {
            active = active & !vertex.is_buried();
        }
        let mut sampler = vertex.path.sampler;
        when!(active, &mut sampler, |sampler| self.sample_all(vertex, sampler, active));
        vertex.path.sampler = sampler;
    }

    /// For a vertex in a medium.
    #[inline(always)]
    pub(super) fn sample_one_lamp(&mut self, vertex: &Vertex<L>, family: LampList, draw: &Draw<L>) {
        let site = Site { position: vertex.surface.position, normal: vertex.horizon() };
        let lit = Lit { vertex, site, active: draw.active, is_carried: self.lanes.mask(false) };
        match family {
            LampList::Lights => self.sample_light(&lit, draw),
            LampList::Emitters => self.sample_emitter(&lit, draw),
        }
    }

    #[inline(always)]
    fn sample_all(&mut self, vertex: &Vertex<L>, sampler: &mut Sampler<L>, active: Mask<L>) {
        let lanes = self.lanes;
        let mut position = vertex.surface.position + vertex.offset;
        if let Some(lift) = vertex.surface.lift.as_ref().filter(|_| !vertex.flags.transmits) {
            position = position + *lift;
        }
        let relays = active & vertex.relays_caustics();
        let caustics = self.foresight.caustics.filter(|_| relays.may_be_any());
        let is_carried = match caustics {
            Some(caustics) => relays & caustics.covers(position),
            None => lanes.mask(false),
        };
        let lit = Lit { vertex, site: Site { position, normal: vertex.horizon() }, active, is_carried };
        let lamps = &self.shot.world.lamps;
        if !lamps.lights.all.is_empty() {
            kernel!(lanes, self.sample_lights(&lit, sampler));
        }
        if !lamps.emitters.all.is_empty() {
            kernel!(lanes, self.sample_emitters(&lit, sampler));
        }
        if let Some(sky_map) = self.setup.sky_map {
            kernel!(lanes, {
                let [u @ .., _, _] = sampler.draw(active);
                let claim = lanes.given(self.foresight.caustics.map_or(Claim::FREE, Caustics::of_sky));
                let aim =
                    Aim { target: lanes.word(SKY), claim, has_halo: lanes.mask(false), is_sun: lanes.mask(false) };
                let mut sample = sky_map.sample(u, active);
                if let Some(caustics) = caustics {
                    let radiance = self.shot.world.background.radiance(sample.direction, is_carried);
                    sample.value = sample.value * is_carried.select(1.0 - caustics.peak_share(radiance), 1.0);
                }
                self.receive(&lit, &sample, lanes.float(1.0), aim, active);
            });
        }
        if let Some(photons) = self.foresight.photons.filter(|_| !vertex.flags.transmits && vertex.haze.is_none()) {
            kernel!(lanes, self.gather_photons(photons, vertex, sampler, active & !relays));
        }
    }

    #[inline(always)]
    fn aim_at(&self, light: &Luminaire<L>, index: Word<L>) -> Aim<L> {
        let claim = match self.foresight.caustics {
            Some(caustics) => caustics.of_light(light, index),
            None => self.lanes.word(Claim::FREE),
        };
        Aim { target: self.lanes.word(EVEN), claim, has_halo: light.has_halo(), is_sun: light.is_sun }
    }

    /// `whitted` takes every light, so that its picture has no noise.
    #[inline(always)]
    fn sample_lights(&mut self, lit: &Lit<L>, sampler: &mut Sampler<L>) {
        let lanes = self.lanes;
        let lights = &self.shot.world.lamps.lights;
        let is_choosy = self.is_path() && lights.tree.has_choice();
        let always = if is_choosy { lights.tree.always.len() } else { lights.all.len() };
        if always > 0 {
            count_to!(lanes.given(always as u32), &mut *sampler, |sampler, place| {
                let lamp = match is_choosy {
                    true => lanes.gather_alike::<[Word<L>; 2]>(&lights.tree.always, place)[0],
                    false => place,
                };
                let light: Luminaire<L> = lanes.gather_alike(&lights.all, lamp);
                let once = lanes.float(1.0);
                let mut drawn = (*sampler, [once; 4]);
                when!(lit.active & light.has_size(), &mut drawn, |(sampler, u)| *u = sampler.draw(lit.active));
                let [u @ .., _, _] = drawn.1;
                *sampler = drawn.0;
                self.receive(lit, &light.sample(lit.site.position, u), once, self.aim_at(&light, lamp), lit.active);
            });
        }
        if is_choosy {
            lit.draw_from(
                &lights.tree,
                sampler,
                #[inline(always)]
                |draw| self.sample_light(lit, draw),
            );
        }
    }

    #[inline(always)]
    fn sample_light(&mut self, lit: &Lit<L>, &Draw { lamp, u, frequency, active }: &Draw<L>) {
        let light: Luminaire<L> = self.lanes.gather(&self.shot.world.lamps.lights.all, lamp, active);
        self.receive(lit, &light.sample(lit.site.position, u), frequency, self.aim_at(&light, lamp), active);
    }

    #[inline(always)]
    fn sample_emitters(&mut self, lit: &Lit<L>, sampler: &mut Sampler<L>) {
        let lanes = self.lanes;
        let tree = &self.shot.world.lamps.emitters.tree;
        if !tree.always.is_empty() {
            count_to!(lanes.given(tree.always.len() as u32), &mut *sampler, |sampler, place| {
                let [lamp, tries]: [Word<L>; 2] = lanes.gather_alike(&tree.always, place);
                count_to!(tries, sampler, |sampler, _| {
                    let [u @ .., _, _] = sampler.draw(lit.active);
                    self.sample_emitter(lit, &Draw { lamp, u, frequency: tries.to_float(), active: lit.active });
                });
            });
        }
        if tree.has_choice() {
            lit.draw_from(
                tree,
                sampler,
                #[inline(always)]
                |draw| self.sample_emitter(lit, draw),
            );
        }
    }

    #[inline(always)]
    fn sample_emitter(&mut self, lit: &Lit<L>, draw: &Draw<L>) {
        kernel!(self.lanes, {
            let world = self.shot.world;
            let emitters = &world.lamps.emitters;
            let emitter: Emitter<L> = self.lanes.gather(&emitters.all, draw.lamp, draw.active);
            let mut sample = emitters.sample(&world.parts.shapes, &emitter, &lit.site, draw.u, draw.active);
            let is_volume = draw.active & emitter.is_volume() & self.lanes.mask(world.volumes.has_glow);
            when!(is_volume, &mut sample, |sample| {
                *sample =
                    is_volume.select(self.sample_volume((lit.vertex, &lit.site), &emitter, draw.u, is_volume), *sample);
            });
            let claim = match self.foresight.caustics {
                Some(caustics) => caustics.of_emitter(&emitter),
                None => self.lanes.word(Claim::FREE),
            };
            let target = (!emitter.is_even).select(emitter.owner, EVEN);
            let aim = Aim { target, claim, has_halo: emitter.has_halo(), is_sun: self.lanes.mask(false) };
            let shines = draw.active & sample.value.is_any();
            when!(shines, self.receive(lit, &sample, draw.frequency, aim, shines));
        })
    }

    /// Weighs a light's sample by the BSDF and by MIS, and queues its shadow ray.
    #[inline(always)]
    fn receive(
        &mut self,
        lit: &Lit<L>,
        sample: &LightSample<L>,
        frequency: Float<L>,
        Aim { target, claim, has_halo, is_sun }: Aim<L>,
        active: Mask<L>,
    ) {
        let lanes = self.lanes;
        kernel!(lanes, {
            let Vertex { path, surface, bsdf, frame, .. } = lit.vertex;
            let direction = sample.direction.narrow();
            let response = bsdf.eval(frame, direction);
            let has_size = sample.pdf.gt(0.0);
            let weight = has_size.select(mis_weight(sample.pdf * frequency, response.pdf), 1.0);
            let mut diffuse = if frame.follows_diffuse { response.diffuse * weight } else { response.diffuse };
            if lit.vertex.unshadowed.is_some() {
                // A catcher's bounce shares only the sky. What a lamp with a target gives is not known without its ray.
                let bounce = direction.dot(frame.normal).max(0.0) * std::f32::consts::FRAC_1_PI;
                diffuse = diffuse * target.eq(SKY).select(mis_weight(sample.pdf, bounce), 1.0);
                diffuse = (!target.lt(SKY)).select(diffuse, 0.0);
            }
            let mut value = (diffuse + response.glossy * weight) * path.throughput * sample.value * frequency.recip();
            if let Some(haze) = lit.vertex.haze {
                value = value * (!(is_sun & haze.has_shafts)).select(haze.share_of(sample.distance, has_halo), 0.0);
            }
            let is_counted = lit.is_carried & claim.ne(Claim::FREE) & claim.ne(Claim::SKY);
            let active = active & value.is_any() & !is_counted;
            when!(active, {
                // No path can find a light with no size, nor under `whitted` bring one to a diffuse lobe through glass.
                // On a shadow catcher, glass casts the shadow that it would on a floor, without the caustic.
                let mut crosses_glass = !has_size | lanes.mask(!self.is_path());
                if let Some(caustics) = self.foresight.caustics.filter(|_| lit.vertex.haze.is_some()) {
                    let background = &self.shot.world.background;
                    crosses_glass =
                        crosses_glass | caustics.reaches_media_unbent(background, (claim, sample.direction), active);
                }
                let mut filter =
                    crosses_glass.select(lanes.word(ShadowFilter::CROSSES_GLASS), ShadowFilter::STOPPED_BY_ALL);
                let far = (sample.distance * (1.0 - shortfall::<L>()) - surface.error * 4.0).abs();
                let mut ray = Ray { origin: lit.site.position, direction: sample.direction };
                let mut shadow = Shadow { value, slot: path.slot, medium: path.medium, target };
                if lit.vertex.flags.is_two_sided {
                    let is_beyond = direction.dot(frame.normal).lt(0.0);
                    ray.origin = is_beyond.select(lit.vertex.start(is_beyond), ray.origin);
                    shadow.medium = is_beyond.select(lit.vertex.beyond, path.medium);
                }
                if let Some(slots) = lit.vertex.unshadowed {
                    let light = shadow.light(&self.shot.world.background, ray.direction, active);
                    self.queues.add(slots, self.through_fog(light, &ray, far, active), active);
                }
                let mut probe = None;
                if self.shot.world.parts.has_glass
                    && !lit.vertex.flags.transmits
                    && lit.vertex.haze.is_none()
                    && claim.ne(Claim::FREE).may_be_any()
                    && self.foresight.caustics.is_some()
                {
                    let (path, may_probe) = lit.vertex.probe(claim, &response, sample.pdf * frequency);
                    let noting = lanes.word(ShadowFilter::CROSSES_GLASS | ShadowFilter::NOTES_GLASS);
                    filter = (may_probe & !target.lt(SKY)).select(noting, filter);
                    probe = Some(path);
                }
                let mut active = active;
                if self.has_media() {
                    shadow = self.dimmed(shadow, (&ray, far, crosses_glass), path.sampler, active);
                    // A probe makes its own way through the media.
                    active = active & (shadow.value.is_any() | filter.has(ShadowFilter::NOTES_GLASS));
                }
                self.queues.cast_shadows(ray, far, filter, (shadow, probe.as_ref()), active);
            });
        })
    }
}

impl<L: Lanes> Lit<'_, '_, L> {
    /// Picks lamps from a tree, spread evenly over its choices.
    #[inline(always)]
    fn draw_from(&self, tree: &LightTree, sampler: &mut Sampler<L>, mut take: impl FnMut(&Draw<L>)) {
        let lanes = self.active.lanes();
        kernel!(lanes, {
            let [which, u @ .., _] = sampler.draw(self.active);
            let picks = LightTree::picks(self.vertex.path.depth);
            let view = tree.seen_from(&self.site);
            until_none!(self.active, &mut lanes.float(0.0), |number, active| {
                let pick = view.pick((which + *number) / picks, active);
                take(&Draw {
                    lamp: pick.lamp,
                    u,
                    frequency: pick.chance * picks,
                    active: active & pick.chance.gt(0.0),
                });
                *number = *number + 1.0;
                picks.gt(*number)
            });
        })
    }
}
