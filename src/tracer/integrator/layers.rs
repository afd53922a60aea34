//! Mixed materials, and gaps, which is what a surface that is not wholly opaque is mixed with.

use super::Method;
use super::path::{Origin, Path};
use super::scatter::FAINT;
use super::stages::{Queues, Stages};
use super::surface::{Arrival, clearance};
use crate::tracer::lanes::{Mask, Ray, each_key};
use crate::tracer::materials::{AnyBsdf, MaterialId, MaterialKind};
use crate::tracer::shapes::Device;
use crate::tracer::world::{Choice, Hit, SurfaceHit};

impl<L: Device, Q: Queues<L>> Stages<'_, '_, L, Q> {
    /// As [`Self::respond`], for materials of any classes. `path` takes one layer of a mix by chance. The other methods
    /// have no noise, and so take all; but a distance is that of one surface.
    #[inline(always)]
    pub(super) fn respond_by_layers(
        &mut self,
        arrival: &mut Arrival<L>,
        (surface, bsdf): (&mut SurfaceHit<L>, &mut AnyBsdf<L>),
        live: Mask<L>,
    ) {
        let parts = &self.shot.world.parts;
        let has_mixes = parts.materials.most_layers > 1;
        let choice = match self.shot.settings.method {
            Method::Path if has_mixes => {
                let is_mix = live & MaterialId::are_mixes(arrival.material);
                Choice::Drawn(arrival.path.sampler.draw(is_mix)[0])
            }
            method if method.is_of_one_surface() => Choice::Drawn(self.lanes.float(0.499)),
            _ => Choice::All,
        };
        let is_only = !has_mixes || matches!(choice, Choice::Drawn(_));
        let arrival = &*arrival;
        parts.each_layer(
            (arrival.material, live),
            (&arrival.ray, surface),
            choice,
            &mut (),
            #[inline(always)]
            |(), surface, (material, share, active)| {
                let throughput = arrival.path.throughput * share;
                let active = if is_only { active } else { active & throughput.max_element().ge(FAINT) };
                let kinds = parts.materials.kinds().filter(|kind| !MaterialKind::ALL[*kind as usize].flags().is_mix);
                each_key!(MaterialId::kinds(material), active, kinds, &mut (), |(), kind, alike| {
                    let mut own = Arrival { material, path: Path { throughput, ..arrival.path }, ..*arrival };
                    let unbent = (surface.shading, surface.is_bent);
                    self.queues.expect_paths(is_only && !self.has_media());
                    self.respond(parts.materials.widest_class(kind), &mut own, (surface, bsdf), alike);
                    (surface.shading, surface.is_bent) = unbent;
                });
            },
        );
    }

    /// Sends paths on as if they had met nothing. Where another surface lies in the same place, as under a label, the ray is
    /// traced again for that.
    #[inline(always)]
    pub(super) fn pass_gap(
        &mut self,
        Arrival { ray, path, hit, .. }: &Arrival<L>,
        surface: &SurfaceHit<L>,
        live: Mask<L>,
    ) {
        let is_tied = hit.part.has(Hit::TIED);
        let origin = is_tied.select(ray.origin, surface.position - clearance(ray, surface));
        let way = (!is_tied & self.queues.counts_way(path)).select(hit.t.narrow(), 0.0);
        let path = Path {
            ceiling: is_tied.select(hit.rank, Hit::NO_CEILING),
            origin: Origin { behind: path.origin.behind + way, ..path.origin },
            ..*path
        };
        let going = self.queues.spend(path.slot, live);
        self.queues.push(&Ray { origin, ..*ray }, &path, going);
    }
}
