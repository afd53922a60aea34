//! The stretches in which a ray is within a volume.

use super::volumes::{Body, Node};
use crate::tracer::lanes::{
    Double, Lanes, Mask, Point, Ray, Record, Word, branch, by_axis, inlined, kernel, record, repeat, until_none, when,
};
use crate::tracer::shapes::{Device, Formulas, Search, ShapeId, Span, by_shape};
use crate::tracer::world::{NONE, Parts, RayKind, SOLID, World};

/// The most times that a ray enters or leaves one volume.
const MOST_STRETCHES: u32 = 4096;

record! {
    /// A part of a ray that no surface interrupts, but for the glass that a shadow ray may cross.
    pub struct Passage {
        pub ray: Ray<L>,
        pub range: Span<L>,
        /// A [`crate::tracer::world::RayKind`].
        pub kind: Word<L>,
        /// The owner of the glass that it is in, [`NONE`] or [`Passage::ANY_GLASS`]. Another glass's inside is not there.
        pub glass: Word<L>,
    }

    /// The next piece of a ray that lies all within a solid or all outside it, and where the piece after it begins.
    struct Piece {
        within: Span<L>,
        end: Double<L>,
    }
}

impl Passage {
    pub const ANY_GLASS: u32 = NONE - 1;
}

impl<L: Lanes> Passage<L> {
    #[inline(always)]
    pub fn new(ray: Ray<L>, far: Double<L>, kind: Word<L>, glass: Word<L>) -> Self {
        Self { ray, range: Span { enter: far.constant(0.0), exit: far }, kind, glass }
    }

    #[inline(always)]
    pub fn of_shadow(ray: Ray<L>, far: Double<L>, glass: Word<L>) -> Self {
        Self::new(ray, far, far.lanes().word(RayKind::SHADOW), glass)
    }
}

/// Each device has its own sweep through a set operation.
pub trait Sweeper<L: Lanes> {
    /// The first boundary of each active lane's solid, which is given by its assembly; and whether the ray is inside until then.
    fn sweep(&mut self, parts: &Parts, solids: Word<L>, search: &Search<L>) -> (Double<L>, Mask<L>);
}

/// The part of a range in which a ray is within a box. `inverse` is that of its direction.
#[inline(always)]
pub(super) fn in_box<L: Lanes>(
    [low, high]: [Point<L>; 2],
    origin: Point<L>,
    inverse: Point<L>,
    range: Span<L>,
) -> Span<L> {
    let [a, b] = [(low - origin) * inverse, (high - origin) * inverse];
    range.clipped(a.x, b.x).clipped(a.y, b.y).clipped(a.z, b.z)
}

/// Stays finite for a ray that runs along an axis.
#[inline(always)]
pub(super) fn inverse_of<L: Lanes>(direction: Point<L>) -> Point<L> {
    by_axis!(pace = direction => pace.abs().max(1e-18).recip().copysign(pace))
}

impl World {
    /// Gives `work` each stretch of a passage, with its volume. That gives the distance past which it wants no more.
    /// The order depends on the ray alone.
    #[inline(always)]
    pub(super) fn each_stretch<L: Device, R: Record<L>>(
        &self,
        sweeper: &mut impl Sweeper<L>,
        passage: &Passage<L>,
        active: Mask<L>,
        state: &mut R,
        mut work: impl FnMut(&mut R, Word<L>, Span<L>, Mask<L>) -> Double<L>,
    ) {
        let lanes = active.lanes();
        let nodes = &self.volumes.nodes;
        if nodes.is_empty() {
            return;
        }
        let count = lanes.given(nodes.len() as u32);
        let inverse = inverse_of(passage.ray.direction);
        let mut walk = (*state, lanes.word(0), passage.range.exit);
        until_none!(active, &mut walk, |(state, row, far), going| {
            let range = Span { exit: *far, ..passage.range };
            let (next, volume, in_leaf) = repeat!(going, (*row, lanes.word(NONE), range), |(row, ..), looking| {
                let node: Node<L> = lanes.gather(nodes, row, looking);
                let within = in_box(node.corners, passage.ray.origin, inverse, range);
                let is_met = within.enter.lt(within.exit);
                let next = is_met.select(row + 1, node.after);
                let volume = is_met.select(node.volume, NONE);
                ((next, volume, within), volume.eq(NONE) & next.lt(count))
            });
            *row = next;
            let is_found = going & volume.ne(NONE);
            let mut own = (*state, *far);
            when!(is_found, &mut own, |(state, far)| {
                let passage = Passage { range: in_leaf, ..*passage };
                *far = self.stretches_of(sweeper, (volume, &passage), is_found, state, &mut work).min(*far);
            });
            (*state, *far) = own;
            next.lt(count) & far.gt(passage.range.enter)
        });
        *state = walk.0;
    }

    /// As [`Self::each_stretch`], for one volume and a passage that has an end. Gives the least that `work` did.
    #[inline(always)]
    pub(super) fn stretches_of<L: Device, R: Record<L>>(
        &self,
        sweeper: &mut impl Sweeper<L>,
        (volume, passage): (Word<L>, &Passage<L>),
        active: Mask<L>,
        state: &mut R,
        work: &mut impl FnMut(&mut R, Word<L>, Span<L>, Mask<L>) -> Double<L>,
    ) -> Double<L> {
        let lanes = active.lanes();
        let body: Body<L> = lanes.gather(&self.volumes.bodies, volume, active);
        let fills_passage = body.is_in_glass & body.owner.eq(passage.glass);
        let is_there = !body.is_in_glass | fills_passage | passage.glass.eq(Passage::ANY_GLASS);
        let ray = passage.ray.transformed(&body.to_shape);
        let Span { enter, exit } = passage.range;
        let mut walk = (*state, [enter, lanes.double(f64::INFINITY)], lanes.word(0));
        until_none!(active & is_there & (body.unseen_by & passage.kind).eq(0), &mut walk, |walk, going| {
            let (state, [near, wanted], count) = walk;
            let far = exit.min(*wanted);
            let search = Search { ray, near: *near, far, active: going & !fills_passage, any_will_do: false };
            let whole = Piece { within: Span { enter: *near, exit: far }, end: far };
            let Piece { within, end } = branch!(search.active, whole, self.piece(sweeper, body.shape, &search));
            let is_within = going & within.enter.lt(within.exit);
            let mut own = (*state, *wanted);
            when!(is_within, &mut own, |(state, wanted)| {
                *wanted = is_within.select(work(state, volume, within, is_within).min(*wanted), *wanted);
            });
            (*state, *wanted) = own;
            // The step keeps a root that is found by iteration from being found again.
            *near = end + (exit - enter).min(end + 1.0) * 1e-5 + end * (4.0 * L::ROUNDING);
            *count = *count + 1;
            near.lt(exit.min(*wanted)) & count.lt(MOST_STRETCHES)
        });
        *state = walk.0;
        walk.1[1]
    }

    /// A convex shape has only one, which it gives at once.
    #[inline(always)]
    fn piece<L: Device>(&self, sweeper: &mut impl Sweeper<L>, shape: Word<L>, search: &Search<L>) -> Piece<L> {
        let lanes = shape.lanes();
        kernel!(lanes, {
            let Search { ray, near, far, .. } = *search;
            let up_to = inlined!(|t: Double<L>, is_inside: Mask<L>| {
                let end = t.min(far);
                Piece { within: Span { enter: near, exit: is_inside.select(end, near) }, end }
            });
            let is_solid = search.active & ShapeId::codes(shape).eq(SOLID) & lanes.mask(self.volumes.has_solids);
            let mut piece = branch!(is_solid, up_to(far, lanes.mask(false)), {
                let search = Search { active: is_solid, ..*search };
                let (t, is_inside) = sweeper.sweep(&self.parts, ShapeId::indices(shape), &search);
                up_to(t, is_inside)
            });
            by_shape!(self.parts.shapes, shape, search.active & !is_solid, &mut piece, |piece, shape, active| {
                if let Some(Span { enter, exit }) = shape.span(&ray) {
                    let within = Span { enter: enter.max(near), exit: enter.le(exit).select(exit.min(far), near) };
                    *piece = active.select(Piece { within, end: far }, *piece);
                } else if Formulas::contains(shape, ray.origin, lanes.mask(false)).is_some() {
                    let t = shape.cross(&Search { active, ..*search }).t;
                    let on_the_way = ((near + t.min(far)) * 0.5).min(near * 2.0 + ray.direction.length().recip());
                    let is_inside = Formulas::contains(shape, ray.at(on_the_way), active).unwrap_or(lanes.mask(false));
                    *piece = active.select(up_to(t, is_inside), *piece);
                }
            });
            piece
        })
    }
}
