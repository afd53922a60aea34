//! A light's sample whose shadow ray meets glass goes on as a probe: a path that only refracts, and takes only that lamp's
//! light, if it gets there. A pane or a thin shell hardly bends it, so it nearly always does.

use super::{Caustics, SHARP};
use crate::tracer::integrator::path::{Claim, Origin, Path};
use crate::tracer::integrator::stages::{Queues, Stages};
use crate::tracer::integrator::surface::Vertex;
use crate::tracer::lanes::{Color, Float, Lanes, Mask, Point, Ray, Word, branch};
use crate::tracer::lights::Background;
use crate::tracer::materials::{BsdfValue, DeltaLobes};
use crate::tracer::shapes::Device;
use std::f32::consts::FRAC_1_PI;

impl<L: Lanes> Vertex<'_, L> {
    /// The probe for a lamp's sample, and the lanes that may send it. `density` is how densely that direction is sampled.
    #[inline(always)]
    pub fn probe(&self, lamp: Word<L>, response: &BsdfValue<L>, density: Float<L>) -> (Path<L>, Mask<L>) {
        let lanes = lamp.lanes();
        let weight: Color<L> = (response.diffuse + response.glossy) * (FRAC_1_PI / density);
        let path = Path {
            throughput: self.path.throughput * weight,
            depth: self.path.depth + 1,
            is_sharp: lanes.mask(false),
            sees_lights: lanes.mask(false),
            claim: lamp,
            origin: Origin::none(lanes),
            // The next numbers of the path's own have aimed it, and must not also decide what it does at a veil.
            sampler: self.path.sampler.fork(),
            ..*self.path
        };
        (path, lamp.ne(Claim::FREE) & density.gt(0.0) & response.pdf.lt(SHARP) & !self.relays_caustics())
    }
}

impl Caustics {
    /// Which lamps' samples from a medium cross glass, by the rule of [`Self::has_pinpoint`].
    #[inline(always)]
    pub fn reaches_media_unbent<L: Device>(
        &self,
        background: &Background,
        (lamp, direction): (Word<L>, Point<L>),
        active: Mask<L>,
    ) -> Mask<L> {
        let is_small = active & lamp.ne(Claim::FREE) & active.lanes().given(self.has_pinpoint);
        self.without_plain_sky(background, (lamp, direction), is_small)
    }

    #[inline(always)]
    fn without_plain_sky<L: Device>(
        &self,
        background: &Background,
        (lamp, direction): (Word<L>, Point<L>),
        active: Mask<L>,
    ) -> Mask<L> {
        let is_sky = active & lamp.eq(Claim::SKY) & active.lanes().mask(self.sky_limit.is_some());
        branch!(is_sky, active, self.peak_of(background.radiance(direction, is_sky)).is_any())
    }

    /// Of some probes, all but those for a part of the sky that is no peak.
    #[inline(always)]
    pub fn worth_probing<L: Device>(
        &self,
        background: &Background,
        ray: &Ray<L>,
        probe: &Path<L>,
        active: Mask<L>,
    ) -> Mask<L> {
        self.without_plain_sky(background, (probe.claim, ray.direction), active)
    }
}

impl<L: Device, Q: Queues<L>> Stages<'_, '_, L, Q> {
    /// Takes the probes among some paths through smooth glass.
    #[inline(always)]
    pub(in crate::tracer::integrator) fn refract_probes(&mut self, vertex: &Vertex<L>, probes: Mask<L>) {
        let Some(DeltaLobes { refracted, .. }) = vertex.bsdf.delta_lobes(&vertex.frame) else { return };
        let (ray, path) = vertex.onward(&refracted);
        self.queues.push(&ray, &path, probes & refracted.weight.is_any());
    }
}
