//! How a ray stands to an operand at one place, and to an intersection of several.

use super::Boundary;
use crate::tracer::lanes::{Double, Lanes, Mask, record};

record! {
    /// A hair before a place, and a hair behind it.
    pub struct Window {
        pub before: Double<L>,
        pub after: Double<L>,
    }

    /// How a ray stands to an operand at the two sides of a window.
    pub struct State {
        pub was_inside: Mask<L>,
        pub is_inside: Mask<L>,
        /// It stays as it is at least this far.
        pub until: Double<L>,
        /// The surface that makes the change, where there is one.
        pub boundary: Boundary<L>,
    }

    /// The operands of an intersection so far.
    pub struct Intersection {
        /// With the earliest `until` of them all.
        state: State<L>,
        /// The latest `until` of those that the ray is outside of. It cannot be inside before that.
        blocked_until: Double<L>,
    }
}

impl<L: Lanes> State<L> {
    #[inline(always)]
    fn negated_if(self, is_negated: Mask<L>) -> Self {
        Self { was_inside: self.was_inside ^ is_negated, is_inside: self.is_inside ^ is_negated, ..self }
    }
}

impl<L: Lanes> Intersection<L> {
    #[inline(always)]
    pub fn new(lanes: L) -> Self {
        let zero = lanes.word(0);
        let until = lanes.double(f64::INFINITY);
        let boundary = Boundary { t: until, key: zero, primitive: zero, part: zero };
        Self {
            state: State { was_inside: lanes.mask(true), is_inside: lanes.mask(true), until, boundary },
            blocked_until: -until,
        }
    }

    #[inline(always)]
    pub fn boundary(&self) -> Boundary<L> {
        self.state.boundary
    }

    /// No operand so far changes before this.
    #[inline(always)]
    pub fn until(&self) -> Double<L> {
        self.state.until
    }

    /// Whether the ray is outside it on both sides of the window.
    #[inline(always)]
    pub fn is_blocked(&self) -> Mask<L> {
        !self.state.was_inside & !self.state.is_inside
    }

    #[inline(always)]
    pub fn add(&mut self, operand: State<L>, is_negated: Mask<L>) {
        let State { was_inside, is_inside, until, boundary } = operand.negated_if(is_negated);
        let own = &mut self.state;
        own.was_inside = own.was_inside & was_inside;
        own.is_inside = own.is_inside & is_inside;
        own.until = until.min(own.until);
        self.blocked_until = is_inside.select(self.blocked_until, until.max(self.blocked_until));
        let changes = was_inside ^ is_inside;
        if changes.may_be_any() {
            let key = is_negated.select(boundary.key & !Boundary::PREFERRED, boundary.key | Boundary::PREFERRED);
            own.boundary = (changes & !key.lt(own.boundary.key)).select(Boundary { key, ..boundary }, own.boundary);
        }
    }

    #[inline(always)]
    pub fn finish(self, is_union: Mask<L>, active: Mask<L>) -> State<L> {
        let until = self.state.is_inside.select(self.state.until, self.blocked_until);
        let State { was_inside, is_inside, boundary, .. } = self.state.negated_if(is_union);
        State {
            was_inside: was_inside & active,
            is_inside: is_inside & active,
            until: active.select(until, f64::INFINITY),
            boundary,
        }
    }
}

#[inline(always)]
pub fn convex_state<L: Lanes>([enter, exit]: &[Boundary<L>; 2], Window { before, after }: Window<L>) -> State<L> {
    let has_entered = enter.t.le(after);
    let is_inside = has_entered & after.lt(exit.t);
    State {
        was_inside: enter.t.le(before) & before.lt(exit.t),
        is_inside,
        until: has_entered.select(is_inside.select(exit.t, f64::INFINITY), enter.t),
        boundary: is_inside.select(*enter, *exit),
    }
}
