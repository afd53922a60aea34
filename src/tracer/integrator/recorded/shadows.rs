//! An invocation's shadow rays, by the rules of [`crate::tracer::integrator::shadow`].

use super::lists::{Cast, Lists};
use crate::tracer::integrator::boundary::{Boundary, MOST_CROSSINGS};
use crate::tracer::integrator::medium::AIR;
use crate::tracer::integrator::next_event::shortfall;
use crate::tracer::integrator::path::Path;
use crate::tracer::integrator::shadow::{SKY, Shadow};
use crate::tracer::integrator::stages::{Queues, Stages};
use crate::tracer::lanes::{Double, Lanes, Mask, Point, Ray, Wgsl, Word, record, until_none, when};
use crate::tracer::world::{Hit, Quest, ShadowFilter};

record! {
    /// A shadow ray that may have to be followed from surface to surface.
    struct Following {
        origin: Point<L>,
        /// Just behind the last place that it came to.
        onward: Point<L>,
        quest: Quest<L>,
        shadow: Shadow<L>,
        /// What is left of the way to its lamp.
        far: Double<L>,
        spent: Word<L>,
        arrives: Mask<L>,
        goes_on: Mask<L>,
    }
}

impl Stages<'_, '_, Wgsl, Lists> {
    pub(super) fn trace_shadows(&mut self) {
        self.queues.expect_any_path();
        let has_any = Wgsl.mask(self.queues.most_shadows > 0 && !self.shot.settings.method.is_data());
        let has_several = Wgsl.mask(self.queues.most_shadows > 1);
        until_none!(has_any & self.queues.shadows.bring_up(), &mut (), |(), _| {
            let cast = self.queues.shadows.take();
            let probe = self.queues.probes.as_ref().map(|probes| {
                probes.bring_up();
                probes.take()
            });
            let (shadow, arrives) = self.trace_shadow(&cast, probe);
            let light = shadow.light(&self.shot.world.background, cast.ray.direction, arrives);
            self.queues.add(shadow.slot, light, arrives);
            has_several & self.queues.shadows.bring_up()
        });
    }

    /// Whether nothing has stopped a ray that only asked that. One that has met glass may go on as a probe instead.
    fn is_clear(&mut self, ray: &Ray<Wgsl>, answer: &Quest<Wgsl>, probe: Option<Path<Wgsl>>) -> Mask<Wgsl> {
        let is_clear = answer.far.ge(0.0);
        let (Some(probe), Some(caustics)) = (probe, self.foresight.caustics) else { return is_clear };
        let turns = is_clear & ShadowFilter::has_noted_glass(answer.word);
        self.queues.push(ray, &probe, caustics.worth_probing(&self.shot.world.background, ray, &probe, turns));
        is_clear & !turns
    }

    /// Gives what is left of it, and whether that arrives.
    fn trace_shadow(&mut self, cast: &Cast<Wgsl>, probe: Option<Path<Wgsl>>) -> (Shadow<Wgsl>, Mask<Wgsl>) {
        let world = self.shot.world;
        let Cast { ray, far, filter, shadow } = *cast;
        let asking = Quest { is_shadow: Wgsl.mask(true), word: filter, ..Quest::closest(far) };
        if !world.parts.has_tinted_glass && !world.lamps.emitters.has_uneven {
            let answer = world.parts.trace_recorded(ray, asking);
            return (shadow, self.is_clear(&ray, &answer, probe));
        }
        let has_target = shadow.target.lt(SKY);
        let leeway = has_target.select(far * (4.0 * shortfall::<Wgsl>()), 0.0);
        let no = Wgsl.mask(false);
        let mut following = Following {
            origin: ray.origin,
            onward: ray.origin,
            quest: has_target.select(Quest::closest(far + leeway), asking),
            shadow,
            far,
            spent: Wgsl.word(0),
            arrives: no,
            goes_on: no,
        };
        until_none!(!no, &mut following, |following, _| {
            let ray = Ray { origin: following.origin, ..ray };
            let answer = world.parts.trace_recorded(ray, following.quest);
            when!(answer.is_shadow, following, |following| {
                let is_clear = self.is_clear(&ray, &answer, probe);
                let is_in_glass = shadow.medium.ne(AIR) & Wgsl.mask(world.parts.has_tinted_glass);
                following.goes_on = is_clear & (answer.word.has(ShadowFilter::TINTED) | is_in_glass);
                following.arrives = is_clear & !following.goes_on;
                following.quest = Quest::closest(far);
            });
            when!(!answer.is_shadow, following, |following| self.pass(following, (&ray, &answer.hit), filter, leeway));
            following.goes_on
        });
        (following.shadow, following.arrives)
    }

    /// Takes a ray through a surface, or through the rival of the last one.
    fn pass(
        &mut self,
        own: &mut Following<Wgsl>,
        (ray, hit): (&Ray<Wgsl>, &Hit<Wgsl>),
        filter: Word<Wgsl>,
        leeway: Double<Wgsl>,
    ) {
        let is_first = !own.quest.is_for_rival();
        let boundary = Boundary::of(&self.shot.world.parts, ray, hit, hit.exists());
        let Shadow { value, medium, target, .. } = &mut own.shadow;
        *value = self.queues.attenuate(*value, *medium, hit.exists().select(hit.t, own.far), is_first);
        let is_new_place = is_first & hit.exists();
        (own.far, own.onward) = is_new_place.select((own.far - hit.t, boundary.onward), (own.far, own.onward));

        let is_at_target = is_new_place & boundary.owner.eq(*target);
        *value = is_at_target.select(*value * boundary.emission, *value);
        let crosses = hit.exists() & !is_at_target & boundary.is_glass & filter.has(ShadowFilter::CROSSES_GLASS);
        *value = crosses.select(*value * boundary.interior.tint, *value);
        // Paths that wait may be in any medium that there is so far, and this ray's own earlier ones are of no more use.
        let in_use = self.queues.media.highest();
        *medium = self.queues.cross(*medium, boundary.glass(), boundary.is_entering, crosses);
        self.queues.media.forget_above(in_use.sorted(*medium)[1]);
        own.spent = own.spent + boundary.cost();

        let is_spent = crosses & own.spent.gt(MOST_CROSSINGS);
        own.arrives = is_first & !hit.exists() & !target.lt(SKY) | is_at_target & own.far.le(leeway) | is_spent;
        own.goes_on = (crosses | !is_first) & value.is_any() & !is_spent;
        let anew = (own.onward, Quest::closest(own.far + leeway));
        (own.origin, own.quest) = hit.is_tied_glass().select((own.origin, Quest::rival_of(ray, hit)), anew);
    }
}
