//! Follows a shadow ray from surface to surface: through tinted glass and veils, or to a lamp whose light varies.

use super::boundary::{Boundary, MOST_CROSSINGS};
use super::next_event::shortfall;
use super::sampler::Sampler;
use super::shadow::{SKY, Shadow};
use super::stages::{Queues, Stages};
use super::wavefront::Wavefront;
use crate::tracer::bvh::Packet;
use crate::tracer::lanes::{
    Color, Columns, Double, Lanes, Mask, One, Point, Queue, Ray, Wide, Word, branch, kernel, record,
};
use crate::tracer::shapes::Device;
use crate::tracer::world::{Goal, Hit, NONE, Passage, RayKind, ShadowFilter};
use std::sync::atomic::Ordering::Relaxed;

record! {
    pub struct Following {
        /// What is traced next: how far, and below which rank. Surfaces in one place are taken one after another.
        pub ray: Ray<L>,
        pub reach: Double<L>,
        pub ceiling: Word<L>,
        /// Just behind the last place that it came to.
        onward: Point<L>,
        /// What is left of the way to its lamp, and how far before or behind that a target may lie.
        far: Double<L>,
        leeway: Double<L>,
        filter: Word<L>,
        /// With what is left of its value.
        pub shadow: Shadow<L>,
        /// As [`MOST_CROSSINGS`] counts.
        spent: Word<L>,
        pub outcome: Outcome<L>,
    }

    pub struct Outcome {
        /// The value that has arrived.
        pub value: Color<L>,
        /// Whether it noted glass, met some, and was not stopped.
        pub is_probed: Mask<L>,
    }
}

impl<L: Lanes> Following<L> {
    #[inline(always)]
    pub fn new(ray: Ray<L>, far: Double<L>, filter: Word<L>, shadow: Shadow<L>) -> Self {
        let lanes = far.lanes();
        let leeway = shadow.target.lt(SKY).select(far * (4.0 * shortfall::<L>()), 0.0);
        Self {
            ray,
            reach: far + leeway,
            ceiling: lanes.word(Hit::NO_CEILING),
            onward: ray.origin,
            far,
            leeway,
            filter: filter & !ShadowFilter::HAS_MET,
            shadow,
            spent: lanes.word(0),
            outcome: Outcome { value: Color::even(lanes.float(0.0)), is_probed: lanes.mask(false) },
        }
    }
}

impl<L: Device, Q: Queues<L>> Stages<'_, '_, L, Q> {
    /// Takes rays through the surfaces that they have found, if any. Gives those that go on.
    #[inline(always)]
    pub(super) fn pass(&mut self, own: &mut Following<L>, hit: &Hit<L>, active: Mask<L>) -> Mask<L> {
        let lanes = self.lanes;
        let Following { ray, filter, leeway, .. } = *own;
        let Shadow { value, medium, target, .. } = &mut own.shadow;
        let is_first = own.ceiling.eq(Hit::NO_CEILING);
        let meets = active & hit.exists();
        *value = self.queues.attenuate(*value, *medium, hit.exists().select(hit.t, own.far), active & is_first);
        if self.shot.world.has_air() && self.shot.world.lamps.emitters.has_uneven {
            // The others were dimmed when they were cast, but how far these go was not known then.
            let is_unmeasured = meets & is_first & !leeway.is_finite();
            *value = branch!(is_unmeasured, *value, {
                let sampler =
                    Sampler::new(ray.direction.x.narrow().to_bits(), ray.origin.y.narrow().to_bits(), own.spent, 0);
                *value * self.transmittance(&Passage::of_shadow(ray, hit.t, lanes.word(NONE)), sampler, is_unmeasured)
            });
        }
        let parts = &self.shot.world.parts;
        let mut boundary = branch!(meets, Boundary::blank(lanes), Boundary::of(parts, &ray, hit, meets));
        // A lamp that casts no shadow still hides its own far side.
        let casts_shadow =
            parts.are_met(hit.primitive, lanes.word(RayKind::SHADOW), meets) | boundary.owner.eq(*target);
        boundary.gap = casts_shadow.select(boundary.gap, 1.0);
        boundary.is_glass = boundary.is_glass & casts_shadow;
        (own.far, own.onward) = (meets & is_first).select((own.far - hit.t, boundary.onward), (own.far, own.onward));

        // Another part of the lamp may hide the point that was drawn. With an endless leeway, any point will do.
        let is_at_target = meets & boundary.owner.eq(*target) & own.far.le(leeway);
        own.outcome.value = own.outcome.value + is_at_target.select(*value * boundary.emission, 0.0);

        // What a probe is to take through glass, this ray must not.
        let notes_glass = filter.has(ShadowFilter::NOTES_GLASS);
        let is_noted = meets & notes_glass & boundary.is_glass;
        own.filter = is_noted.select(filter | ShadowFilter::HAS_MET, filter);
        let crosses = meets & boundary.is_glass & filter.has(ShadowFilter::CROSSES_GLASS) & !notes_glass;
        *value = meets.select(*value * (crosses.select(boundary.interior.tint, 0.0) + boundary.gap), *value);
        if self.shot.world.parts.has_tinted_glass {
            let enters = crosses & boundary.has_inside();
            *medium =
                enters.select(self.queues.cross(*medium, boundary.glass(), boundary.is_entering, enters), *medium);
        }
        own.spent = meets.select(own.spent + boundary.cost(), own.spent);

        let awaits_probe = ShadowFilter::has_noted_glass(own.filter);
        let is_open = value.is_any() | awaits_probe & (!meets | is_noted | boundary.gap.gt(0.0));
        let has_ended = is_first & !meets | own.spent.gt(MOST_CROSSINGS);
        let arrives = has_ended & !target.lt(SKY);
        own.outcome = arrives.select(Outcome { value: *value, is_probed: awaits_probe & is_open }, own.outcome);

        let to_rival = (ray.origin, hit.reach_of_rivals(&ray), hit.rank);
        let anew = (own.onward, own.far + leeway, lanes.word(Hit::NO_CEILING));
        (own.ray.origin, own.reach, own.ceiling) = (meets & hit.part.has(Hit::TIED)).select(to_rival, anew);
        active & is_open & !has_ended
    }
}

/// The processor's room for a wave of them. Each has a row of its caller's in place of its slot.
#[derive(Default)]
pub struct Follower {
    pub waiting: Queue<Following>,
    /// The rows that something has come of.
    pub outcomes: Queue<(Word<One>, Outcome)>,
    going_on: Queue<Following>,
    rays: Columns<Ray>,
    reaches: Columns<Double<One>>,
    ceilings: Columns<Word<One>>,
    hits: Columns<Hit>,
}

impl<L: Wide> Wavefront<'_, L> {
    /// Follows those that wait to their ends.
    pub(super) fn follow_all(&mut self, follower: &mut Follower) {
        let lanes = self.lanes;
        let parts = &self.shot.world.parts;
        let Follower { waiting, outcomes, going_on, rays, reaches, ceilings, hits } = follower;
        let known = self.media.count();
        outcomes.count = 0;
        while waiting.count > 0 && !self.is_stopped() {
            kernel!(lanes, {
                for row in waiting.rows::<L>() {
                    let Following::<L> { ray, reach, ceiling, .. } = waiting.columns.load(lanes, row);
                    rays.store(lanes, row, ray);
                    reaches.store(lanes, row, reach);
                    ceilings.store(lanes, row, ceiling);
                }
            });
            let packets: Vec<Packet> = Packet::covering::<L>(waiting.count).collect();
            self.traversal.trace(
                self.shot.world,
                rays,
                &[(RayKind::LIGHT, &packets)],
                reaches,
                Goal::Closest { hits, ceilings: Some(ceilings) },
            );
            kernel!(lanes, {
                for row in waiting.rows::<L>() {
                    let live = lanes.first(waiting.count - row);
                    let mut own: Following<L> = waiting.columns.load(lanes, row);
                    let goes_on = self.stages().pass(&mut own, &hits.load(lanes, row), live);
                    going_on.push(own, goes_on);
                    let has_outcome = own.outcome.value.is_any() | own.outcome.is_probed;
                    outcomes.push((own.shadow.slot, own.outcome), live & !goes_on & has_outcome);
                    if (live & own.spent.gt(MOST_CROSSINGS)).any() {
                        parts.overruns.crossings.store(true, Relaxed);
                    }
                }
            });
            std::mem::swap(waiting, going_on);
            going_on.count = 0;
        }
        waiting.count = 0;
        // In a foam of glasses, the media that only these rays met would soon fill the memory.
        self.media.truncate(known);
    }
}
