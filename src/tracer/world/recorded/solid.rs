//! A shader's sweep along a ray through a solid. It judges each place as the processor does, but has no room for lists: it
//! walks the operands' trees again for each, as far as the next change that it knows of.

use crate::tracer::bvh::Cursor;
use crate::tracer::lanes::{Double, Lanes, Mask, Ray, Wgsl, Word, branch, record, repeat, until_none, when};
use crate::tracer::shapes::{Formulas, Search, ShapeId, Span, by_shape};
use crate::tracer::world::solid::{Boundary, Intersection, SLANT, State, Window, convex_state};
use crate::tracer::world::{Hit, Parts, Primitive, Rank, SOLID};

record! {
    /// A solid whose operands are being looked at.
    struct Level {
        cursor: Cursor<L>,
        ray: Ray<L>,
        so_far: Intersection<L>,
        /// As [`super::Room::intersected`].
        intersected: Word<L>,
        /// The sum of the ranks of the instances round it.
        rank: Word<L>,
        /// Whether an odd number of the solids round it, itself included, are cutters.
        is_flipped: Mask<L>,
        is_negated: Mask<L>,
    }
}

impl Level<Wgsl> {
    fn is_union(&self) -> Mask<Wgsl> {
        self.intersected.eq(0)
    }

    /// Once the ray is outside one operand, the others make no difference until it leaves that.
    fn add(&mut self, operand: State<Wgsl>, is_negated: Mask<Wgsl>) {
        self.so_far.add(operand, is_negated);
        when!(self.so_far.is_blocked(), &mut self.cursor, |cursor| cursor.abandon());
    }
}

impl Parts {
    /// The first hit on a solid. The rank is that within it. Also gives whether the ray is inside until then.
    pub fn cross_solid(&self, solid: Word<Wgsl>, search: &Search<Wgsl>) -> (Hit<Wgsl>, Mask<Wgsl>) {
        let tolerance = search.ray.origin.magnitude() * (Wgsl::ROUNDING / 2.0) + self.room(solid).tolerance;
        let margin = tolerance / search.ray.direction.length();
        let hair = margin * SLANT;
        let start = (search.near + hair, Intersection::new(Wgsl).boundary(), Wgsl.mask(false));
        let (_, found, is_inside) = repeat!(search.active, start, |(place, none, _), _| {
            let hair = hair + place * Wgsl::ROUNDING;
            let state = self.state_of_solid(solid, search.ray, Window { before: place - hair, after: place + hair });
            let changes = state.was_inside ^ state.is_inside;
            let next = state.until.max(place + hair);
            ((next, changes.select(state.boundary, none), state.was_inside), !changes & (next - hair).lt(search.far))
        });
        let Boundary { t, key, primitive, part } = found;
        let hit =
            Hit { t, primitive, part, rank: key << 1 | Rank::TINTED, margin: margin.narrow() * 2.0, ..Hit::none(Wgsl) };
        (t.gt(search.near).select(hit, Hit::none(Wgsl)), is_inside)
    }

    fn level(&self, solid: Word<Wgsl>, ray: Ray<Wgsl>) -> Level<Wgsl> {
        let room = self.room(solid);
        Level {
            cursor: Cursor::new(room.tree),
            ray,
            so_far: Intersection::new(Wgsl),
            intersected: room.intersected,
            rank: Wgsl.word(0),
            is_flipped: Wgsl.mask(false),
            is_negated: Wgsl.mask(false),
        }
    }

    fn state_of_solid(&self, solid: Word<Wgsl>, ray: Ray<Wgsl>, window: Window<Wgsl>) -> State<Wgsl> {
        let yes = Wgsl.mask(true);
        let holds_solids = |own: usize| self.assemblies[own].is_solid && self.instances_in(own).next().is_some();
        let are_nested = Wgsl.mask((0..self.assemblies.len()).any(holds_solids));
        let bottom = Wgsl.height();
        let mut level = self.level(solid, ray);
        until_none!(yes, &mut level, |level, _| {
            when!(are_nested & !level.cursor.has_more(), level, |level| {
                let (state, is_negated) = (level.so_far.finish(level.is_union(), yes), level.is_negated);
                *level = Wgsl.pop();
                level.add(state, is_negated);
            });
            let far = level.so_far.until().max(window.after);
            let (index, is_found) = level.cursor.next_item(&level.ray, [window.before, far]);
            let primitive: Primitive<Wgsl> = Wgsl.gather(&self.primitives, index, is_found);
            let ray = self.in_own_space(level.ray, &primitive, is_found);
            let rank = level.rank + primitive.rank;
            let is_negated = !index.lt(level.intersected);
            let is_flipped = level.is_flipped ^ (is_negated & !level.is_union());
            let is_solid = are_nested & ShapeId::codes(primitive.shape).eq(SOLID);
            when!(is_found & !is_solid, level, |level| {
                let part = is_flipped.select(Wgsl.word(Hit::FLIPPED), 0);
                let surface = Boundary { t: window.before, key: rank >> 1, primitive: index, part };
                level.add(self.state_of_shape(primitive.shape, ray, surface, window), is_negated);
            });
            when!(is_found & is_solid, level, |level| {
                Wgsl.push(*level);
                *level = Level { rank, is_flipped, is_negated, ..self.level(ShapeId::indices(primitive.shape), ray) };
            });
            level.cursor.has_more() | Wgsl.height().gt(bottom)
        });
        level.so_far.finish(level.is_union(), yes)
    }

    /// `surface` is what all of its boundaries have in common.
    fn state_of_shape(
        &self,
        id: Word<Wgsl>,
        ray: Ray<Wgsl>,
        surface: Boundary<Wgsl>,
        window: Window<Wgsl>,
    ) -> State<Wgsl> {
        let (yes, no) = (Wgsl.mask(true), Wgsl.mask(false));
        let at = |t: Double<Wgsl>| Boundary { t, ..surface };
        let mut state = State { was_inside: no, is_inside: no, until: Wgsl.double(f64::INFINITY), boundary: surface };
        by_shape!(self.shapes, id, yes, &mut state, |state, shape, _alike| {
            if let Some(span) = shape.span(&ray) {
                let Span { enter, exit } = span.enter.le(span.exit).select(span, Span::whole_if(no));
                *state = convex_state(&[at(enter), at(exit)], window);
            } else if Formulas::contains(shape, ray.origin, no).is_some() {
                *state = followed_state(shape, ray, surface, window);
            }
        });
        state
    }
}

/// For a shape that is not convex. A point on the way to its next crossing tells the side.
fn followed_state(
    shape: &impl Formulas<Wgsl>,
    ray: Ray<Wgsl>,
    surface: Boundary<Wgsl>,
    Window { before, after }: Window<Wgsl>,
) -> State<Wgsl> {
    let (yes, no) = (Wgsl.mask(true), Wgsl.mask(false));
    let start = State { was_inside: no, is_inside: no, until: before, boundary: surface };
    // The second turn is for a ray that crosses it within the window.
    let (state, _) = repeat!(yes, (start, yes), |(state, is_first), _| {
        let near = is_first.select(before, after);
        let next = shape.cross(&Search { near, ..Search::all_of(ray, yes) });
        let crosses = is_first & next.t.le(after);
        let on_the_way = branch!(next.exists(), near * 2.0 + ray.direction.length().recip(), (near + next.t) * 0.5);
        let is_inside = shape.contains(ray.at(crosses.select(before, on_the_way)), yes).unwrap_or(no);
        let boundary =
            crosses.select(Boundary { t: next.t, part: next.part | surface.part, ..surface }, state.boundary);
        let was_inside = is_first.select(is_inside, state.was_inside);
        ((State { was_inside, is_inside, until: next.t, boundary }, no), crosses)
    });
    state
}
