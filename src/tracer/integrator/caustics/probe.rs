//! A light's sample whose shadow ray meets glass goes on as a probe: a path that only refracts, and takes only that lamp's
//! light, if it gets there. A pane or a thin shell hardly bends it, so it nearly always does.

use super::SHARP;
use crate::tracer::integrator::path::{Claim, Origin, Path};
use crate::tracer::integrator::surface::Vertex;
use crate::tracer::integrator::wavefront::Wavefront;
use crate::tracer::lanes::{Color, Float, Mask, Wide, Word};
use crate::tracer::materials::{BsdfValue, DeltaLobes};
use std::f32::consts::FRAC_1_PI;

impl<L: Wide> Vertex<'_, L> {
    /// The probe for a lamp's sample, and the lanes that may send it. `density` is how densely that direction is sampled.
    #[inline(always)]
    pub fn probe(&self, lamp: Word<L>, response: &BsdfValue<L>, density: Float<L>) -> (Path<L>, Mask<L>) {
        let lanes = lamp.lanes();
        let weight: Color<L> = (response.diffuse + response.glossy) * (FRAC_1_PI / density);
        let path = Path {
            throughput: self.path.throughput * weight,
            depth: self.path.depth + 1,
            is_sharp: lanes.mask(false),
            sees_lights: lanes.mask(true),
            claim: lamp,
            origin: Origin::none(lanes),
            ..*self.path
        };
        (path, lamp.ne(Claim::FREE) & density.gt(0.0) & response.pdf.lt(SHARP) & !self.relays_caustics())
    }
}

impl<L: Wide> Wavefront<'_, L> {
    /// Takes the probes among some paths through smooth glass.
    #[inline(always)]
    pub(in crate::tracer::integrator) fn refract_probes(&mut self, vertex: &Vertex<L>, probes: Mask<L>) {
        let Some(DeltaLobes { refracted, are_all, .. }) = vertex.bsdf.delta_lobes(&vertex.frame) else { return };
        let (ray, path) = vertex.onward(&refracted);
        self.waiting.push(&ray, &path, probes & are_all & refracted.weight.is_any());
    }
}
