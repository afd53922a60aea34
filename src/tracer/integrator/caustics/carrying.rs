//! Carries photons along delta lobes and off polished surfaces, and notes where they meet a surface that takes light.
//! They go through the same stages as the camera's paths.

use crate::tracer::integrator::path::{Origin, Path};
use crate::tracer::integrator::surface::Vertex;
use crate::tracer::integrator::wavefront::{Task, Wavefront};
use crate::tracer::lanes::{Color, Columns, Double, Float, Mask, Point, Ray, Wide, Word, record};
use crate::tracer::world::{Hit, NONE};

record! {
    pub struct Landing {
        /// From just clear of the surface, towards where the photon came from.
        pub back: Ray<L>,
        pub normal: Point<L>,
        pub throughput: Color<L>,
        /// How far behind the ray's start the photon's own start appears, if that is in the air.
        pub behind: Double<L>,
        pub slot: Word<L>,
        pub depth: Word<L>,
        /// Whether it has only come through glass.
        pub is_through: Mask<L>,
    }
}

/// What a wave of photons has found so far.
#[derive(Default)]
pub struct Volley {
    /// By slot: the member of the root that it met first.
    pub first_met: Vec<u32>,
    pub landings: Vec<Landing>,
    /// For taking a batch of them apart.
    pub room: Columns<Landing>,
}

impl<L: Wide> Wavefront<'_, L> {
    /// Lands photons on a surface, and sends them on along its narrow lobes.
    #[inline(always)]
    pub(in crate::tracer::integrator) fn carry_photons(&mut self, vertex: &mut Vertex<L>, hit: &Hit<L>) {
        let lanes = self.lanes;
        let is_first = vertex.path.depth.eq(1);
        let live = vertex.live & (!is_first | self.caustics().covers(vertex.surface.position));
        // A light without falloff goes by how far away the first surface appears that spreads its light.
        let is_spread = vertex.path.origin.pdf.gt(0.0);
        let way = vertex.path.origin.behind + (!is_spread).select(vertex.surface.distance.narrow(), 0.0);
        let behind = is_spread.select(way, way / self.media.get(vertex.path.medium, live).ior);
        let Task::Photons(volley) = &mut self.task else { return };
        let members = hit.instance.eq(NONE).select(hit.primitive, hit.instance).to_array();
        let slots = vertex.path.slot.to_array();
        (live & is_first).each().for_each(|lane| volley.first_met[slots[lane] as usize] = members[lane]);
        if !vertex.flags.scatters {
            return;
        }
        let lands = live & !is_first & vertex.bsdf.takes_light(&vertex.frame) & lanes.mask(!vertex.flags.transmits);
        let lands = lands & !(is_spread & vertex.bsdf.is_polished(lanes));
        if lands.any() {
            let landing = Landing {
                back: Ray { origin: vertex.start(lanes.mask(false)), direction: -vertex.ray.direction },
                normal: vertex.surface.normal * -vertex.ray.direction.dot(vertex.surface.normal).sign(),
                throughput: vertex.path.throughput,
                behind: behind.widen(),
                slot: vertex.path.slot,
                depth: vertex.path.depth,
                is_through: vertex.path.is_sharp,
            };
            let room = &mut volley.room;
            room.store(lanes, 0, landing);
            volley.landings.extend(lands.each().map(|lane| room.get(lane)));
        }
        if vertex.bsdf.kind().is_glossy() {
            self.bounce_photons(vertex, [way, behind], live & vertex.path.depth.lt(self.setup.deepest));
        }
    }

    /// `way` is how far behind the surface the photon's start appears, and `behind` is as [`Landing::behind`].
    #[inline(always)]
    fn bounce_photons(&mut self, vertex: &mut Vertex<L>, [way, behind]: [Float<L>; 2], live: Mask<L>) {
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
        let is_delta = sample.pdf.eq(0.0);
        let pdf = vertex.path.origin.pdf.max(sample.pdf);
        let behind = pdf.gt(0.0).select(behind, is_beyond.select(way / vertex.frame.ior_ratio, way));
        let path = Path {
            throughput: throughput * chance.recip(),
            medium: is_beyond.select(vertex.beyond, vertex.path.medium),
            depth: vertex.path.depth + 1,
            is_sharp: vertex.path.is_sharp & is_delta & is_beyond & lanes.mask(vertex.flags.transmits),
            origin: Origin { pdf, behind, ..vertex.path.origin },
            ..*vertex.path
        };
        let ray = vertex.leaving(sample.direction, is_beyond);
        self.waiting.push(&ray, &path, live & (is_delta | vertex.bsdf.is_polished(lanes)) & fate.lt(chance));
    }
}
