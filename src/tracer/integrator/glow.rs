//! Volumes that glow: what paths see of them, and their samples as lamps.

use super::path::Path;
use super::stages::{Queues, Stages};
use super::surface::Vertex;
use crate::tracer::lanes::{Float, Mask, Ray, Word, inlined, until_none};
use crate::tracer::lights::{Emitter, LightSample, Site};
use crate::tracer::shapes::Device;
use crate::tracer::world::{Dice, FARTHEST, Flight, Passage, RayKind};

/// At how many points of a stretch a glow is read: where the camera sees it sharply, and elsewhere.
const GLOW_POINTS: [f32; 2] = [12.0, 2.0];
/// How many points of a glowing volume are drawn for one sample of it.
const GLOW_CANDIDATES: f32 = 8.0;

impl<L: Device, Q: Queues<L>> Stages<'_, '_, L, Q> {
    /// A volume that glows is a lamp, and shares its light with its own samples from the vertex before.
    #[inline(always)]
    pub(super) fn add_glow(
        &mut self,
        (passage, flight): (&Passage<L>, &Flight<L>),
        path: &Path<L>,
        jitter: Float<L>,
        active: Mask<L>,
    ) {
        let lanes = self.lanes;
        let world = self.shot.world;
        let emitters = &world.lamps.emitters;
        let weight_of = inlined!(|owner: Word<L>, glows: Mask<L>| {
            // A volume is sampled by its ball, whose density goes by neither a normal nor a distance.
            path.share_of_emitter(emitters, &passage.ray, (owner, passage.ray.direction, passage.range.exit), glows)
        });
        let points = path.is_sharp.select(lanes.float(GLOW_POINTS[0]), GLOW_POINTS[1]);
        let light =
            world.glow_along(self.queues, (passage, flight), (points, jitter), active, weight_of) * path.throughput;
        self.queues.add(path.slot, light, active & light.is_any());
        if self.shot.settings.is_guided() {
            self.queues.note_glint(path.slot, light, active & path.is_sharp & light.is_any());
        }
    }

    /// Most points of a flame's ball are dark, and cost far less than a shadow ray. So several are drawn, and one is kept by
    /// its brightness.
    #[inline(always)]
    pub(super) fn sample_volume(
        &mut self,
        (vertex, site): (&Vertex<L>, &Site<L>),
        emitter: &Emitter<L>,
        u: [Float<L>; 2],
        active: Mask<L>,
    ) -> LightSample<L> {
        let lanes = self.lanes;
        let count = vertex.is_buried().select(lanes.float(1.0), GLOW_CANDIDATES);
        let mut state = (LightSample::none(lanes), [lanes.float(0.0); 2], Dice::new(u).skipped());
        until_none!(active, &mut state, |(kept, [number, total], dice), going| {
            // The candidates lie on a spiral, which the two numbers shift.
            let turn = u[1] + *number * 0.618_034;
            let own_u = [(u[0] + *number) / count, turn - (turn - 0.499_99).nearest_word().to_float()];
            let sample = emitter.sample_round(site, own_u, going);
            let ray = Ray { origin: site.position, direction: sample.direction };
            let far = emitter.ball.chord(&ray).exit.min(FARTHEST);
            let passage = Passage::new(ray, far, lanes.word(RayKind::LIGHT), lanes.word(Passage::ANY_GLASS));
            let own_dice = Dice::new([dice.roll(going), *number]);
            let (distance, radiance) =
                self.shot.world.sample_glow(self.queues, (emitter.index, &passage), own_dice, going);
            let value = sample.value * radiance;
            let brightness = going.select(value.element_sum(), 0.0);
            *total = *total + brightness;
            let is_kept = (dice.roll(going) * *total).lt(brightness);
            *kept = is_kept.select(LightSample { distance, value: value * brightness.recip(), ..sample }, *kept);
            *number = *number + 1.0;
            number.lt(count)
        });
        let (kept, [_, total], _) = state;
        LightSample { value: kept.value * (total / count), ..kept }
    }
}
