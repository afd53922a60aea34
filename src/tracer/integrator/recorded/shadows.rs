//! An invocation's shadow rays, by the rules of [`crate::tracer::integrator::shadow`].

use super::lists::{Cast, Lists};
use crate::tracer::integrator::following::{Following, Outcome};
use crate::tracer::integrator::shadow::{SKY, Shadow};
use crate::tracer::integrator::stages::{Queues, Stages};
use crate::tracer::lanes::{Lanes, Wgsl, until_none, when};
use crate::tracer::world::{Quest, RayKind, ShadowFilter};

impl Stages<'_, '_, Wgsl, Lists> {
    pub(super) fn trace_shadows(&mut self) {
        self.queues.expect_paths(false);
        let has_any = Wgsl.mask(self.queues.most_shadows > 0 && !self.shot.settings.method.is_data());
        let has_several = Wgsl.mask(self.queues.most_shadows > 1);
        until_none!(has_any & self.queues.shadows.bring_up(), &mut (), |(), _| {
            let cast = self.queues.shadows.take();
            let probe = self.queues.probes.as_ref().map(|probes| {
                probes.bring_up();
                probes.take()
            });
            let Outcome { value, is_probed } = self.trace_shadow(&cast);
            let background = &self.shot.world.background;
            if let (Some(probe), Some(caustics)) = (probe, self.foresight.caustics) {
                self.queues.push(&cast.ray, &probe, caustics.worth_probing(background, &cast.ray, &probe, is_probed));
            }
            let light = Shadow { value, ..cast.shadow }.light(background, cast.ray.direction, value.is_any());
            self.queues.add(cast.shadow.slot, light, value.is_any());
            has_several & self.queues.shadows.bring_up()
        });
    }

    /// Gives what arrives of it.
    fn trace_shadow(&mut self, &Cast { ray, far, filter, shadow }: &Cast<Wgsl>) -> Outcome<Wgsl> {
        let world = self.shot.world;
        let asking =
            Quest { is_shadow: Wgsl.mask(true), word: filter, kind: Wgsl.word(RayKind::SHADOW), ..Quest::closest(far) };
        let settle = |answer: &Quest<Wgsl>| {
            let (is_clear, has_noted) = (answer.far.ge(0.0), ShadowFilter::has_noted_glass(answer.word));
            Outcome { value: (is_clear & !has_noted).select(shadow.value, 0.0), is_probed: is_clear & has_noted }
        };
        if !world.parts.has_tinted_glass && !world.parts.has_veils && !world.lamps.emitters.has_uneven {
            return settle(&world.trace_recorded(ray, asking));
        }
        // The loop asks first and follows afterwards, so that the shader holds one traversal for both.
        let mut state = (Following::new(ray, far, filter, shadow), !shadow.target.lt(SKY), Wgsl.mask(true));
        until_none!(Wgsl.mask(true), &mut state, |state, _| {
            let (own, is_asking, _) = *state;
            let seeking = Quest { word: own.ceiling, kind: Wgsl.word(RayKind::LIGHT), ..Quest::closest(own.reach) };
            let answer = world.trace_recorded(own.ray, is_asking.select(asking, seeking));
            when!(is_asking, state, |(own, _, goes_on)| {
                *goes_on = shadow.is_unsettled(answer.far, answer.word, world.parts.has_tinted_glass);
                own.outcome = goes_on.select(own.outcome, settle(&answer));
            });
            when!(!is_asking, state, |(own, _, goes_on)| {
                // Paths that wait may be in any medium that there is so far, and this ray's own earlier ones are of no more use.
                let in_use = self.queues.media.highest();
                *goes_on = self.pass(own, &answer.hit, Wgsl.mask(true));
                self.queues.media.forget_above(in_use.sorted(own.shadow.medium)[1]);
            });
            state.1 = Wgsl.mask(false);
            state.2
        });
        state.0.outcome
    }
}
