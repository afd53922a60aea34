//! What paths see that is no surface: the background, and the lights that they pass through.

use super::path::{Claim, Path};
use super::stages::{Queues, Stages};
use crate::tracer::lanes::{Color, Double, Mask, Ray, Word, branch, count_to, kernel, when};
use crate::tracer::lights::Luminaire;
use crate::tracer::sampling::mis_weight;
use crate::tracer::shapes::Device;

impl<L: Device, Q: Queues<L>> Stages<'_, '_, L, Q> {
    /// Ends some paths, which hit nothing.
    #[inline(always)]
    pub(super) fn escape(&mut self, ray: &Ray<L>, path: &Path<L>, active: Mask<L>) {
        let lanes = self.lanes;
        let shot = self.shot;
        let endless = lanes.double(f64::INFINITY);
        self.pass_lights(ray, path, endless, active);
        for sun in shot.world.lamps.lights.of_sky.clone() {
            self.pass_light(lanes.given(sun), ray, path, endless, active & path.origin.pdf.gt(0.0));
        }

        let is_from_camera = path.depth.eq(0);
        let is_hidden =
            is_from_camera & lanes.given(shot.image.transparent) | lanes.mask(shot.settings.method.is_of_one_surface());
        let shown = active & !is_hidden;
        let mut throughput = self.queues.attenuate(path.throughput, path.medium, endless, shown);
        if let Some(sky_map) = self.setup.sky_map {
            let is_shared = shown & path.origin.pdf.gt(0.0);
            throughput = branch!(
                is_shared,
                throughput,
                throughput * mis_weight(path.origin.pdf, sky_map.pdf(ray.direction, is_shared))
            );
        }
        let mut radiance = self.background(ray, path, shown);
        if let Some(caustics) = self.foresight.caustics {
            let peak = caustics.peak_of(radiance);
            radiance = (!path.is_probe()).select(radiance - peak, 0.0)
                + caustics.admits(path, ray, lanes.word(Claim::SKY)).select(peak, 0.0);
        }
        if let Some(sun) = shot.world.background.sun() {
            radiance = branch!(is_from_camera & ray.direction.y.gt(0.0), radiance, {
                let sun: Luminaire<L> = lanes.splat(Luminaire::new(sun));
                radiance + sun.seen(ray, lanes.double(0.0), endless).0
            });
        }
        if let Some(backdrop) = shot.settings.backdrop {
            radiance = is_from_camera.select(lanes.given(backdrop), radiance);
        }
        let light = shown.select(throughput * radiance, 0.0);
        if shot.world.has_air() && shot.settings.is_guided() {
            // The medium may have given the guides, and the sky behind it is no noise.
            self.queues.note_glint(path.slot, light, shown & path.is_sharp);
        }
        let uncovered = is_from_camera.select(-path.throughput.max_element(), 0.0);
        self.queues.add_covering(path.slot, light, uncovered, active & (is_from_camera | light.is_any()));
    }

    /// What paths see of the background. Its suns are left out where their lights have served the last surface.
    #[inline(always)]
    pub(super) fn background(&self, ray: &Ray<L>, path: &Path<L>, active: Mask<L>) -> Color<L> {
        let radiance = self.shot.world.background.radiance(ray.direction, active);
        let Some(suns) = self.setup.suns else { return radiance };
        branch!(path.origin.pdf.gt(0.0) | path.is_highlighted, radiance, suns.removed_from(radiance, ray.direction))
    }

    /// Adds the lights with a size that paths pass through before `far`.
    #[inline(always)]
    pub(super) fn pass_lights(&mut self, ray: &Ray<L>, path: &Path<L>, far: Double<L>, active: Mask<L>) {
        let lanes = self.lanes;
        let lights = &self.shot.world.lamps.lights;
        let active = active & path.sees_lights & lanes.mask(lights.has_sized());
        when!(
            active,
            kernel!(lanes, {
                if !lights.other_sized.is_empty() {
                    count_to!(lanes.given(lights.other_sized.len() as u32), &mut (), |(), place| {
                        self.pass_light(lanes.gather_alike(&lights.other_sized, place), ray, path, far, active);
                    });
                }
                if let Some(bulbs) = &lights.bulbs {
                    L::walk(
                        bulbs,
                        ray,
                        [lanes.double(0.0), far],
                        (active, false),
                        &mut (),
                        #[inline(always)]
                        |(), index, active| {
                            self.pass_light(index, ray, path, far, active);
                            far
                        },
                    );
                }
            })
        )
    }

    #[inline(always)]
    fn pass_light(&mut self, index: Word<L>, ray: &Ray<L>, path: &Path<L>, far: Double<L>, active: Mask<L>) {
        let lanes = self.lanes;
        kernel!(lanes, {
            let lights = &self.shot.world.lamps.lights;
            let light: Luminaire<L> = lanes.gather_alike(&lights.all, index);
            let (radiance, pdf) = light.seen(ray, path.origin.behind.widen(), far);
            let mut is_seen = active & pdf.gt(0.0);
            if let Some(caustics) = self.foresight.caustics.filter(|_| is_seen.may_be_any()) {
                is_seen = is_seen & caustics.admits(path, ray, caustics.of_light(&light, index));
            }
            when!(is_seen, {
                let is_shared = is_seen & path.origin.pdf.gt(0.0);
                let frequency = match self.is_path() {
                    true => lights.tree.frequency(index, &path.origin.site(ray), path.depth - 1, is_shared),
                    false => lanes.float(1.0),
                };
                let light: Color<L> =
                    path.throughput * radiance * is_shared.select(mis_weight(path.origin.pdf, pdf * frequency), 1.0);
                self.queues.add(path.slot, light, is_seen);
                self.queues.note_glint(path.slot, light, is_seen & path.is_sharp & lanes.mask(self.is_path()));
            });
        })
    }
}
