//! Finds the operands of a solid that a batch of rays meets.

use super::{Boundary, Followed, Room, Step};
use crate::tracer::lanes::{Double, Mask, Ray, Wide, kernel};
use crate::tracer::shapes::{Crossing, Search, Span};
use crate::tracer::world::{Hit, IDENTITY, Parts, Primitive};

/// A solid or a shape, as the rays come to it.
#[derive(Clone, Copy)]
pub struct Operand<L: Wide> {
    /// In the space of its assembly.
    ray: Ray<L>,
    /// The stretch in which it can matter, whatever else the rays have hit.
    range: Span<L>,
    active: Mask<L>,
    /// The sum of the ranks of the instances round it.
    rank: u32,
    /// Whether an odd number of the solids round it, itself included, are cutters.
    is_flipped: bool,
    is_negated: bool,
}

pub enum Task<L: Wide> {
    Gather(usize, Operand<L>),
    Finish(Step),
}

/// What is the same for all the operands.
struct Gathering<'a, L: Wide> {
    parts: &'a Parts,
    far: Double<L>,
    hair: Double<L>,
    /// Whether the solid at hand may leave out what lies behind an operand that the ray enters.
    may_cull: bool,
}

/// What is known of a solid once its operands are gathered.
pub struct Gathered<L: Wide> {
    /// Where the sweep can start, and how far the steps hold.
    pub start: Double<L>,
    pub horizon: Double<L>,
    /// The rays that may meet the solid at all.
    pub active: Mask<L>,
}

impl<L: Wide> Operand<L> {
    /// A member of the solid that this is.
    #[inline(always)]
    fn member(&self, parts: &Parts, primitive: &Primitive) -> Self {
        let mut ray = self.ray;
        if primitive.to_local.get() != IDENTITY {
            ray = ray.transformed(&parts.transforms.splat(self.active.lanes(), primitive.to_local.get()));
        }
        Self { ray, rank: self.rank + primitive.rank.get(), ..*self }
    }

    #[inline(always)]
    fn boundary(&self, index: u32, t: Double<L>) -> Boundary<L> {
        let lanes = t.lanes();
        let part = lanes.word(if self.is_flipped { Hit::FLIPPED } else { 0 });
        Boundary { t, key: lanes.word(self.rank >> 1), primitive: lanes.word(index), part }
    }
}

impl<L: Wide> Room<L> {
    /// Writes the steps. A ray from outside a union ends where it enters an operand, so with `may_cull` those behind that
    /// are left out.
    #[inline(always)]
    pub(super) fn gather(
        &mut self,
        parts: &Parts,
        solid: usize,
        search: &Search<L>,
        hair: Double<L>,
        may_cull: bool,
    ) -> Gathered<L> {
        self.steps.clear();
        self.convex.clear();
        self.followed.clear();
        let gathering = Gathering { parts, far: search.far + hair * 2.0, hair, may_cull };
        let range = Span { enter: search.near, exit: hair.lanes().double(f64::INFINITY) };
        let whole =
            Operand { ray: search.ray, range, active: search.active, rank: 0, is_flipped: false, is_negated: false };
        let found = self.gather_solid(&gathering, solid, &whole);
        let gathering = Gathering { far: gathering.far.min(found.horizon + hair * 4.0), may_cull: false, ..gathering };
        while let Some(task) = self.tasks.pop() {
            match task {
                Task::Gather(solid, operand) => drop(self.gather_solid(&gathering, solid, &operand)),
                Task::Finish(step) => self.steps.push(step),
            }
        }
        found
    }

    /// Writes the steps of its shapes, and leaves tasks for the solids in it and for its end.
    #[inline(always)]
    fn gather_solid(&mut self, gathering: &Gathering<L>, solid: usize, own: &Operand<L>) -> Gathered<L> {
        let lanes = own.active.lanes();
        kernel!(lanes, {
            let Gathering { parts, far, hair, may_cull } = *gathering;
            let assembly = &parts.assemblies[solid];
            let is_union = assembly.intersected.is_empty();
            let mut inner = Operand { is_negated: false, ..*own };

            // The convex operands come first, and become one. The others matter only where the ray is within that.
            let whole = Span::whole_if(lanes.mask(true));
            let mut ends = [inner.boundary(0, whole.enter), inner.boundary(0, whole.exit)];
            let mut others = smallvec::SmallVec::<[u32; 8]>::new();
            for index in assembly.intersected.clone() {
                let primitive = parts.primitives.get(index);
                let member = inner.member(parts, &primitive);
                let span = if primitive.assembly().is_none() {
                    parts.shapes.span(primitive.shape_id(), &member.ray)
                } else {
                    None
                };
                let Some(span) = span else {
                    others.push(index);
                    continue;
                };
                ends = [
                    innermost(ends[0], member.boundary(index, span.enter), hair, 1.0),
                    innermost(ends[1], member.boundary(index, span.exit), hair, -1.0),
                ];
                let Span { enter, exit } = inner.range;
                inner.range =
                    Span { enter: (span.enter - hair * 4.0).max(enter), exit: (span.exit + hair * 4.0).min(exit) };
                inner.active =
                    inner.active & span.enter.le(span.exit) & inner.range.enter.le(inner.range.exit.min(far));
                if !inner.active.any() {
                    break;
                }
            }
            let close = Step::Close { is_union, is_negated: own.is_negated, active: inner.active.bits() };
            if !inner.active.any() {
                // A cutter that no ray meets changes nothing.
                if !own.is_negated {
                    self.steps.extend([Step::Open, close]);
                }
                return Gathered { start: ends[0].t, horizon: whole.exit, active: inner.active };
            }
            self.steps.push(Step::Open);
            self.tasks.push(Task::Finish(close));
            if others.len() < assembly.intersected.len() {
                self.add_convex(ends, false);
            }
            for index in others {
                self.gather_member(gathering, index, &inner);
            }

            let rest = Operand { is_negated: true, is_flipped: inner.is_flipped == is_union, ..inner };
            for &index in &assembly.outside {
                self.gather_member(gathering, index, &rest);
            }
            let mut horizon = whole.exit;
            if let Some(tree) = &assembly.tree {
                let culls = may_cull && is_union;
                let far = rest.range.exit.min(far);
                tree.walk_batch(
                    &rest.ray,
                    [rest.range.enter, far],
                    (rest.active, culls),
                    #[inline(always)]
                    |index, active| {
                        let crossing = self.gather_member(gathering, index, &Operand { active, ..rest });
                        if !culls {
                            return far;
                        }
                        let is_ahead = active & crossing.gt(rest.range.enter + hair * 2.0);
                        horizon = is_ahead.select(horizon.min(crossing + hair * 4.0), horizon);
                        far.min(horizon + hair * 4.0)
                    },
                );
            }
            Gathered { start: ends[0].t, horizon, active: inner.active }
        })
    }

    /// Gives where each ray first crosses it, as far as that is known.
    #[inline(always)]
    fn gather_member(&mut self, gathering: &Gathering<L>, index: u32, outer: &Operand<L>) -> Double<L> {
        let lanes = outer.active.lanes();
        kernel!(lanes, {
            let parts = gathering.parts;
            let primitive = parts.primitives.get(index);
            let member = outer.member(parts, &primitive);
            if let Some(solid) = primitive.assembly() {
                self.tasks.push(Task::Gather(solid, member));
                return lanes.double(f64::INFINITY);
            }
            let shape = primitive.shape_id();
            if let Some(span) = parts.shapes.span(shape, &member.ray) {
                let is_met = member.active
                    & span.enter.max(member.range.enter).le(span.exit.min(member.range.exit))
                    & span.enter.le(span.exit);
                if is_met.any() {
                    let Span { enter, exit } = is_met.select(span, Span::whole_if(lanes.mask(false)));
                    self.add_convex([member.boundary(index, enter), member.boundary(index, exit)], member.is_negated);
                }
                return is_met.select(span.enter, f64::INFINITY);
            }
            let mut followed = Followed {
                shape,
                surface: member.boundary(index, member.range.enter),
                ray: member.ray,
                far: member.range.exit,
                is_endless: parts.shapes.with_extent(shape, |shape| !shape.bounds().is_finite()),
                next: Crossing::none(lanes),
                is_inside: lanes.mask(false),
            };
            followed.look_from(parts, member.range.enter, member.active);
            self.steps.push(Step::Followed { index: self.followed.len() as u32, is_negated: member.is_negated });
            self.followed.push(followed);
            followed.next.t
        })
    }

    #[inline(always)]
    fn add_convex(&mut self, ends: [Boundary<L>; 2], is_negated: bool) {
        self.steps.push(Step::Convex { index: self.convex.len() as u32, is_negated });
        self.convex.push(ends);
    }
}

/// Of two ends of convex operands, the one that bounds their intersection: the later if `sign` is 1, and else the earlier.
/// Of two that lie flush, it is the one with the higher key.
#[inline(always)]
fn innermost<L: Wide>(best: Boundary<L>, other: Boundary<L>, hair: Double<L>, sign: f64) -> Boundary<L> {
    let lead = (other.t - best.t) * sign;
    (lead.gt(hair) | lead.gt(-hair) & other.key.gt(best.key)).select(other, best)
}
