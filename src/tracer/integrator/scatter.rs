//! How paths go on from a surface. This is where the two methods differ.
//!
//! `whitted` follows glossy lobes only, and both ways where a surface mirrors and refracts. `path` follows one sample of
//! the whole BSDF, until the path leaves or loses at Russian roulette.

use super::caustics::SHARP;
use super::medium::AIR;
use super::path::{Claim, Origin, Path};
use super::stages::{Queues, Stages};
use super::surface::Vertex;
use crate::tracer::lanes::{Float, Lanes, Mask, Ray, branch, kernel, when};
use crate::tracer::materials::{BsdfSample, DeltaLobes};
use crate::tracer::math::Rgb;
use crate::tracer::shapes::Device;

/// Under `whitted`, a branch whose share of the pixel is below this is not followed: a tenth of the smallest step of sRGB.
pub(super) const FAINT: f32 = 3e-5;
/// A path's chance to go on, for each unit of its throughput. Under a sky a bounce is worth more, since it is the only way
/// to find that light, and often the path's last.
const ROULETTE: f32 = 2.5;
const ROULETTE_UNDER_SKY: f32 = 14.0;
/// In a medium, a bounce is no better a way to find the sky than the next one is.
const ROULETTE_IN_MEDIUM: f32 = 2.0;
/// So many steps of a walk under a skin count as one towards the depth, on average. White wax needs hundreds.
const STEPS_OF_WALK: f32 = 64.0;
const SCOUTS_ROULETTE: f32 = 100.0;
/// Clear glass mirrors little, but that little often shows a lamp. It is followed this many times as often as its share.
const GLINTS: f32 = 4.0;

impl<L: Lanes> Vertex<'_, L> {
    /// The ray and the path that go on along a sample.
    #[inline(always)]
    pub fn onward(&self, sample: &BsdfSample<L>) -> (Ray<L>, Path<L>) {
        let lanes = self.live.lanes();
        let is_beyond = sample.direction.dot(self.frame.normal).lt(0.0);
        let is_delta = sample.pdf.eq(0.0);
        let is_through = is_delta & is_beyond;
        // A mirror that the camera sees is itself the surface that is lit, as a rough one is.
        let serves_earlier = self.live & (is_through | is_delta & !self.path.is_sharp);
        let own = Origin { horizon: self.horizon(), pdf: sample.pdf, behind: lanes.float(0.0) };
        let has_gathered = sample.pdf.lt(SHARP) & lanes.mask(!self.flags.transmits);
        let gathered = self.bsdf.is_polished(lanes).select(lanes.word(Claim::NO_SHARP_CAUSTICS), Claim::NO_CAUSTICS);
        let own_claim = has_gathered.select(gathered, Claim::FREE);
        let own_claim = self.relays_caustics().select(lanes.word(Claim::IN_CAUSTIC), own_claim);
        let path = Path {
            throughput: self.path.throughput * sample.weight,
            medium: is_beyond.select(self.beyond, self.path.medium),
            depth: self.path.depth + 1,
            is_sharp: self.path.is_sharp & is_delta,
            sees_lights: lanes.mask(self.frame.follows_diffuse || !self.flags.has_highlights),
            is_highlighted: self.bsdf.shows_highlights(lanes) & !is_beyond,
            claim: is_delta.select(self.path.claim, own_claim),
            origin: branch!(serves_earlier, own, {
                self.earlier_origin(
                    is_through.select(self.frame.ior_ratio, 1.0),
                    is_through & lanes.mask(self.flags.transmits),
                )
            }),
            ..*self.path
        };
        (self.leaving(sample.direction, is_beyond), path)
    }
}

impl<L: Device, Q: Queues<L>> Stages<'_, '_, L, Q> {
    /// Samples the lights, and then the BSDF.
    #[inline(always)]
    pub(super) fn scatter(&mut self, vertex: &mut Vertex<L>) {
        if !self.is_path() {
            self.next_event(vertex);
            return kernel!(self.lanes, self.scatter_whitted(vertex));
        }
        if self.foresight.beacons.is_some() {
            vertex.apply_boost();
            if !vertex.live.may_be_any() {
                return;
            }
        }
        // A material may give back more than it gets. The camera sees that, but light must not grow at each bounce.
        if let Some(total) = vertex.bsdf.total_reflectance(&vertex.frame) {
            vertex.path.throughput =
                vertex.path.throughput * (!vertex.path.is_sharp).select(total.max(1.0).recip(), 1.0);
        }
        self.next_event(vertex);
        kernel!(self.lanes, self.scatter_path(vertex));
    }

    #[inline(always)]
    fn scatter_whitted(&mut self, vertex: &mut Vertex<L>) {
        if self.setup.ambient != Rgb::ZERO
            && let Some(response) = vertex.bsdf.ambient_response(&vertex.frame)
        {
            let light = vertex.path.throughput * response * self.lanes.given(self.setup.ambient);
            self.queues.add(vertex.path.slot, light, vertex.live);
        }
        if !vertex.bsdf.kind().is_glossy() {
            return;
        }
        let lobes = vertex.bsdf.delta_lobes(&vertex.frame);
        let is_drawn = lobes.as_ref().map_or(vertex.live, |lobes| vertex.live & !lobes.are_all);
        if is_drawn.may_be_any() {
            let [u @ .., _] = vertex.path.sampler.draw(is_drawn);
            self.follow(vertex, &vertex.bsdf.sample(&vertex.frame, &u), is_drawn);
        }
        if let Some(DeltaLobes { mirrored, refracted, .. }) = &lobes {
            self.follow(vertex, mirrored, vertex.live & !is_drawn);
            self.follow(vertex, refracted, vertex.live & !is_drawn);
        }
    }

    /// Queues a branch under `whitted`. One that comes after the last surface shows the background.
    #[inline(always)]
    fn follow(&mut self, vertex: &Vertex<L>, sample: &BsdfSample<L>, active: Mask<L>) {
        let active = active & (vertex.path.throughput * sample.weight).max_element().ge(FAINT);
        when!(
            active,
            kernel!(self.lanes, {
                let (ray, path) = vertex.onward(sample);
                let going = self.queues.spend(path.slot, active & path.depth.lt(self.deepest()));
                self.queues.push(&ray, &path, going);
                let ended = active & !going;
                when!(ended, {
                    let light = path.throughput * self.background(&ray, &path, ended);
                    self.queues.add(path.slot, light, ended);
                });
            })
        )
    }

    #[inline(always)]
    fn scatter_path(&mut self, vertex: &mut Vertex<L>) {
        let lanes = self.lanes;
        let [u @ .., fate] = vertex.path.sampler.draw(vertex.live);
        let mut sample = vertex.bsdf.sample(&vertex.frame, &u);
        if vertex.flags.transmits {
            kernel!(lanes, self.fork(vertex, &mut sample, u[2]));
        }
        let (ray, mut path) = vertex.onward(&sample);
        let mut chance =
            path.throughput.max_element() * lanes.given(if self.setup.has_sky { ROULETTE_UNDER_SKY } else { ROULETTE });
        if self.foresight.beacons.is_some() {
            // A scout has a low throughput just because it heads for bright light, which may lie behind a pane.
            chance = path.is_scout().select(path.throughput.max_element() * SCOUTS_ROULETTE, path.promise() * ROULETTE);
        }
        let mut is_noted = sample.pdf.gt(0.0);
        if let Some(haze) = vertex.haze {
            chance = path.promise().max(path.throughput.max_element()) * ROULETTE_IN_MEDIUM;
            path.depth = (haze.is_buried & u[2].gt(STEPS_OF_WALK.recip())).select(vertex.path.depth, path.depth);
            let takes_unbent = self.foresight.caustics.is_some_and(|caustics| caustics.has_pinpoint);
            path.claim = lanes.given(if takes_unbent { Claim::NO_SHARP_CAUSTICS } else { Claim::FREE });
            // A trial's view would be drawn out into the fog, and a walk would fill its lists.
            is_noted = !haze.is_buried & lanes.mask(self.shot.world.fog.is_none());
        }
        // The throughput that a path loses on entering glass, it gets back on leaving.
        let is_in_glass = vertex.live & path.medium.ne(AIR) & lanes.mask(self.shot.world.parts.has_glass);
        let chance = branch!(is_in_glass, chance, chance * self.queues.medium(path.medium, is_in_glass).ior.square());
        path.throughput = path.throughput * chance.min(1.0).recip();
        let going = vertex.live & fate.lt(chance);
        if let Some(beacons) = self.foresight.beacons.filter(|_| !vertex.flags.transmits) {
            kernel!(lanes, self.scout(beacons, vertex, &sample, &mut path));
        }
        path.slot = self.queues.note_bounce(&ray, &path, going & is_noted);
        self.queues.push(&ray, &path, going);
    }

    /// At clear glass a path always goes through, and sometimes sends a second one along the mirrored ray, which takes the
    /// sparkle out of glints. That one does not fork again.
    #[inline(always)]
    fn fork(&mut self, vertex: &Vertex<L>, sample: &mut BsdfSample<L>, fate: Float<L>) {
        let Some(DeltaLobes { mirrored, refracted, are_all }) = vertex.bsdf.delta_lobes(&vertex.frame) else { return };
        let forks = vertex.live & are_all & refracted.weight.is_any() & self.queues.is_request(vertex.path.slot);
        *sample = forks.select(refracted, *sample);
        let chance = (mirrored.weight.max_element() * GLINTS).min(1.0);
        let going = forks & fate.lt(chance);
        when!(going, {
            let (ray, mut path) = vertex.onward(&mirrored);
            path.throughput = path.throughput * chance.recip();
            path.sampler = path.sampler.fork();
            path.slot = self.queues.fork(path.slot, going);
            self.queues.push(&ray, &path, going);
        });
    }
}
