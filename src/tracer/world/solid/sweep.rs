//! Moves along a batch of rays to the first place where each enters or leaves a solid.

use super::{Boundary, Followed, Intersection, Room, State, Step, Window, convex_state};
use crate::tracer::lanes::{Double, Mask, Wide, kernel};
use crate::tracer::shapes::Search;
use crate::tracer::world::Parts;
use std::sync::atomic::Ordering::Relaxed;

/// The most places that a ray passes beside two for each convex operand. Only endless fields have so many.
const MOST_PLACES: usize = 10_000;

impl<L: Wide> Followed<L> {
    /// Finds the next crossing of some lanes. A point on the way to it tells the side, even for a mesh that overlaps itself.
    #[inline(always)]
    pub(super) fn look_from(&mut self, parts: &Parts, near: Double<L>, active: Mask<L>) {
        let lanes = active.lanes();
        kernel!(lanes, {
            let shape = lanes.word(self.shape.0);
            let next =
                parts.shapes.cross(shape, &Search { ray: self.ray, near, far: self.far, active, any_will_do: false });
            let end = next.t.min(self.far);
            let has_end = end.is_finite();
            let on_the_way = has_end.select((near + end) * 0.5, near * 2.0 + self.ray.direction.length().recip());
            let may_be_inside = active & (has_end | lanes.mask(self.is_endless));
            let is_inside = parts.shapes.contains(shape, self.ray.at(on_the_way), may_be_inside);
            self.next = active.select(next, self.next);
            self.is_inside = active.select(is_inside, self.is_inside);
        })
    }

    /// Passes the crossings up to the end of the window. `budget` is lowered by their number.
    #[inline(always)]
    fn state(
        &mut self,
        parts: &Parts,
        Window { before, after }: Window<L>,
        active: Mask<L>,
        budget: &mut usize,
    ) -> State<L> {
        let mut was_inside = self.is_inside;
        let mut boundary = self.surface;
        loop {
            let last = self.next;
            let passes = active & last.t.le(after);
            if !passes.any() || *budget == 0 {
                return State { was_inside, is_inside: self.is_inside, until: last.t, boundary };
            }
            *budget -= 1;
            // The step keeps a root that is found by iteration from being found again.
            self.look_from(parts, last.t + (after - before) * 0.125, passes);
            boundary =
                passes.select(Boundary { t: last.t, part: last.part | self.surface.part, ..self.surface }, boundary);
            was_inside = (passes & last.t.le(before)).select(self.is_inside, was_inside);
        }
    }
}

impl<L: Wide> Room<L> {
    /// The first boundary of the solid within the search, where there is one, and where the ray is inside until then.
    /// It begins no earlier than `start`.
    #[inline(always)]
    pub(super) fn sweep(
        &mut self,
        parts: &Parts,
        search: &Search<L>,
        start: Double<L>,
        hair: Double<L>,
    ) -> (Boundary<L>, Mask<L>, Mask<L>) {
        let lanes = hair.lanes();
        let mut place = start.max(search.near + hair);
        let mut going = search.active;
        let mut found = Intersection::new(lanes).boundary();
        let mut was_inside = lanes.mask(false);
        let mut budget = L::WIDTH * MOST_PLACES + 2 * self.convex.len();
        while going.any() {
            if budget == 0 {
                parts.overruns.crossings.store(true, Relaxed);
                break;
            }
            budget -= 1;
            // Far along a ray, its own rounding is the coarser.
            let hair = hair + place * 1e-13;
            let state = self.state(parts, Window { before: place - hair, after: place + hair }, going, &mut budget);
            let changes = going & (state.was_inside ^ state.is_inside);
            found = changes.select(state.boundary, found);
            was_inside = going.select(state.was_inside, was_inside);
            place = state.until;
            going = going & !changes & (place - hair).lt(search.far);
        }
        (found, found.t.gt(search.near) & found.t.lt(search.far), was_inside)
    }

    /// How the rays stand to the whole solid.
    #[inline(always)]
    fn state(&mut self, parts: &Parts, window: Window<L>, active: Mask<L>, budget: &mut usize) -> State<L> {
        let lanes = active.lanes();
        let mut current = Intersection::new(lanes);
        // The first step opens the whole solid, and the last closes it.
        for step in &self.steps[1..] {
            match *step {
                Step::Open => self.open.push(std::mem::replace(&mut current, Intersection::new(lanes))),
                Step::Convex { index, is_negated } => {
                    current.add(convex_state(&self.convex[index as usize], window), lanes.mask(is_negated))
                }
                Step::Followed { index, is_negated } => {
                    current.add(
                        self.followed[index as usize].state(parts, window, active, budget),
                        lanes.mask(is_negated),
                    );
                }
                Step::Close { is_union, is_negated, active } => {
                    let state = current.finish(lanes.mask(is_union), lanes.mask_of(active));
                    let Some(outer) = self.open.pop() else { return state };
                    current = outer;
                    current.add(state, lanes.mask(is_negated));
                }
            }
        }
        unreachable!("the last step closes the whole solid")
    }
}
