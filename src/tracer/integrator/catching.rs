//! What the camera sees of a shadow catcher.
//!
//! The lights are sampled from it, and what they would give is summed beside what arrives. The path goes on behind it, into
//! a slot of its own. When the sample is finished, that slot is multiplied by the share of the light that arrived.

use super::path::Path;
use super::shadow::{EVEN, Shadow};
use super::stages::{Queues, Stages};
use super::surface::Vertex;
use super::wavefront::Foresight;
use crate::tracer::lanes::{Color, Double, Float, Lanes, Mask, Ray, Word, count_to, kernel, when};
use crate::tracer::materials::Frame;
use crate::tracer::sampling::mis_weight;
use crate::tracer::shapes::Device;
use crate::tracer::world::{Fog, ShadowFilter};

/// Under `path` the lights are sampled so many times, since the ratio of two noisy sums leans towards the light.
pub const ROUNDS: u32 = 4;

/// The slots that a sample has beside its own, in a world with a shadow catcher.
#[derive(Clone, Copy)]
pub struct CatcherSlots<T> {
    /// The light that arrives at the catcher, and that which would if nothing were in its way.
    pub arrived: T,
    pub unshadowed: T,
    pub behind: T,
}

/// What is added to a sample for its catcher: of the light behind that, and of the cover there.
#[inline(always)]
pub fn caught<L: Lanes>([arrived, unshadowed]: [Color<L>; 2], behind: (Color<L>, Float<L>)) -> (Color<L>, Float<L>) {
    let whole = unshadowed.element_sum();
    let share = whole.gt(0.0).select((arrived.element_sum() / whole).min(1.0), 1.0);
    (behind.0 * share, behind.1 * share)
}

impl<L: Device, Q: Queues<L>> Stages<'_, '_, L, Q> {
    /// Takes the paths that come straight from the camera out of a vertex.
    #[inline(always)]
    pub(super) fn catch_shadows(&mut self, vertex: &mut Vertex<L>) {
        let is_seen = vertex.live & self.queues.is_from_camera(vertex.path);
        when!(is_seen, kernel!(self.lanes, self.catch(vertex, is_seen)));
        vertex.live = vertex.live & !is_seen;
    }

    #[inline(always)]
    fn catch(&mut self, vertex: &Vertex<L>, active: Mask<L>) {
        let lanes = self.lanes;
        // A path that has come through one catcher takes no note of the next.
        let is_first = active & self.queues.is_request(vertex.path.slot);
        let slots = self.queues.catcher_slots(vertex.path.slot);
        let white = Color::even(lanes.float(1.0));
        if self.shot.settings.is_guided() {
            let guide = (white, vertex.frame.normal, vertex.surface.distance.narrow());
            self.queues.note_guide(vertex.path.slot, guide, is_first);
        }
        let rounds = if self.is_path() { ROUNDS } else { 1 };
        let mut sampler = vertex.path.sampler;
        count_to!(lanes.word(rounds), &mut sampler, |sampler, _| {
            let mut path = Path { throughput: white, slot: slots.arrived, sampler: *sampler, ..*vertex.path };
            // No bounce shares the lamps' light here, and neither photons nor probes add to it.
            let frame = Frame { follows_diffuse: false, ..vertex.frame };
            let unshadowed = Some(slots.unshadowed);
            let mut own = Vertex { path: &mut path, frame, live: is_first, unshadowed, ..*vertex };
            let mut stages = Stages { foresight: Foresight::default(), queues: &mut *self.queues, ..*self };
            stages.next_event(&mut own);
            stages.take_sky(&mut own, slots);
            *sampler = path.sampler;
        });

        let path = Path { slot: is_first.select(slots.behind, vertex.path.slot), ..*vertex.path };
        let is_cut_out = lanes.given(self.shot.image.transparent);
        self.queues.add_covering(path.slot, white * 0.0, -path.throughput.max_element(), active & is_cut_out);
        let mut origin = path.origin;
        origin.behind = vertex.surface.distance.narrow();
        let ray = Ray { origin: vertex.start(active), ..*vertex.ray };
        let going = self.queues.spend(path.slot, active & !is_cut_out);
        self.queues.push(&ray, &Path { origin, ..path }, going);
    }

    /// What would arrive of some light with nothing in its way. Fog is everywhere, so what it takes is no shadow.
    #[inline(always)]
    pub(super) fn through_fog(&self, light: Color<L>, ray: &Ray<L>, far: Double<L>, active: Mask<L>) -> Color<L> {
        match self.shot.world.fog {
            Some(fog) => light * self.lanes.splat::<Fog<L>>(fog).transmittance(ray, far, active),
            None => light,
        }
    }

    /// The light that a matte surface gets from its bounce or, under `whitted`, as ambient light.
    #[inline(always)]
    fn take_sky(&mut self, vertex: &mut Vertex<L>, slots: CatcherSlots<Word<L>>) {
        let lanes = self.lanes;
        let Vertex { live, bsdf, frame, .. } = *vertex;
        if !self.is_path() {
            let light = bsdf.albedo(&frame).0 * lanes.given(self.setup.ambient);
            self.queues.add(slots.arrived, light, live);
            return self.queues.add(slots.unshadowed, light, live);
        }
        let [u @ .., _] = vertex.path.sampler.draw(live);
        let sample = bsdf.sample(&frame, &u);
        let ray = vertex.leaving(sample.direction, lanes.mask(false));
        let mut value = sample.weight * self.shot.world.background.radiance(ray.direction, live);
        if let Some(sky_map) = self.setup.sky_map {
            value = value * mis_weight(sample.pdf, sky_map.pdf(ray.direction, live));
        }
        let mut shadow = Shadow { value, slot: slots.arrived, medium: vertex.path.medium, target: lanes.word(EVEN) };
        let shines = live & value.is_any();
        let far = lanes.double(f64::INFINITY);
        self.queues.add(slots.unshadowed, self.through_fog(value, &ray, far, shines), shines);
        let filter = lanes.word(ShadowFilter::CROSSES_GLASS);
        if self.has_media() {
            shadow = self.dimmed(shadow, (&ray, far, shines), vertex.path.sampler, shines);
        }
        when!(shines, self.queues.cast_shadows(ray, far, filter, (shadow, None), shines));
    }
}
