//! Takes paths across the surface of a glass, into the next medium.

use super::medium::{AIR, Medium};
use super::path::Path;
use super::stages::{Queues, Stages};
use super::surface::Vertex;
use crate::tracer::lanes::{Mask, Ray, when};
use crate::tracer::materials::{Frame, Interior, MaterialId, dispersion};
use crate::tracer::shapes::Device;
use crate::tracer::world::Hit;

impl<L: Device, Q: Queues<L>> Stages<'_, '_, L, Q> {
    /// Works out what lies on the two sides of a glass surface. Where that is the same, the path goes straight on.
    #[inline(always)]
    pub(super) fn cross_boundary(&mut self, vertex: &mut Vertex<L>, hit: &Hit<L>, interior: &Interior<L>) {
        let lanes = self.lanes;
        let parts = &self.shot.world.parts;
        let shapes = &parts.shapes;
        let Vertex { surface, frame: Frame { is_outside, .. }, .. } = *vertex;
        let live = vertex.live & !interior.is_thin;
        let within = vertex.path.medium;
        let may_be_endless =
            shapes.lanes_where(surface.shape(), live & interior.is_murky(), |shape| !shape.bounds().is_finite());
        let glass = Medium::of(surface.owner(), interior, may_be_endless);
        let beyond = self.queues.cross(vertex.beyond, glass, is_outside, live);
        let (here, there) = (self.queues.medium(within, live), self.queues.medium(beyond, live));
        // A ray that comes to the back of a lone pane leaves a glass that it never entered.
        let was_unknown = beyond.eq(vertex.beyond) & !is_outside & within.eq(AIR);
        vertex.beyond = live.select(beyond, vertex.beyond);
        let here = was_unknown.select(Medium { owner: here.owner, ..glass }, here);
        let mut ior_ratio = here.ior / there.ior;
        if parts.materials.has_dispersion {
            // A pixel's only sample would show one wavelength's colour.
            self.disperse(
                vertex.path,
                live & (here.spread + there.spread).gt(0.0) & lanes.given(self.shot.settings.samples() > 1),
            );
            ior_ratio = here.ior_at(vertex.path.shift) / there.ior_at(vertex.path.shift);
        }
        vertex.frame.ior_ratio = live.select(ior_ratio, 1.0);
        vertex.free_trapped();
        // Without the light that is mirrored back inside, which only bounces find, the gain would leave things too dark.
        if vertex.frame.follows_diffuse {
            // What one crossing gains the next must give back, and there may be none round a pane or through a gap.
            let mut is_open = shapes.lanes_where(surface.shape(), live, |shape| shape.is_pane());
            if parts.materials.has_any(|flags| flags.is_gap) {
                is_open = is_open | MaterialId::are_mixes(parts.materials_of(hit, live));
            }
            vertex.frame.gain = (!is_open).select(vertex.frame.ior_ratio.square(), 1.0);
        }
        let is_hidden = live & !was_unknown & here.owner.eq(there.owner);
        when!(is_hidden, {
            let ray = Ray { origin: vertex.start(is_hidden), direction: vertex.ray.direction };
            let origin = vertex.earlier_origin(lanes.float(1.0), is_hidden);
            let sees_lights = vertex.path.sees_lights | vertex.path.is_probe();
            let path = Path { medium: beyond, origin, sees_lights, ..*vertex.path };
            let going = self.queues.spend(path.slot, is_hidden);
            self.queues.push(&ray, &path, going);
        });
        vertex.live = vertex.live & !is_hidden;
    }

    /// Gives one wavelength to each of the active paths that is still white.
    #[inline(always)]
    fn disperse(&self, path: &mut Path<L>, active: Mask<L>) {
        let splits = active & path.shift.eq(0.0);
        let [mut place, ..] = path.sampler.draw(splits);
        if !self.is_path() {
            // With one sample in the middle of each step, white stays white, with no noise.
            let steps = self.lanes.given((1u32 << self.shot.settings.samples().max(16).ilog2()) as f32);
            place = ((place * steps - 0.499_99).nearest_word().to_float() + 0.5) / steps;
        }
        let (shift, color) = dispersion::wavelength(place);
        path.shift = splits.select(shift, path.shift);
        path.throughput = splits.select(path.throughput * color, path.throughput);
    }
}
