//! A shader's march through a field: that of the processor for one ray, through the same cells, with the whole tape.
//!
//! A driver copies a function wherever it is called, so the search for a sign change and that for the root are one loop,
//! with one run of the tape.

use super::Real;
use super::cells::{self, Bound, INSIDE, LEAF};
use crate::tracer::lanes::{Double, Lanes, Mask, Point, Ray, Wgsl, Word, by_axis, record, repeat, until_none, when};
use crate::tracer::math::Bounds;
use crate::tracer::shapes::sdf::march::{HEDGE, MOST_ROUNDS, MOST_ROUNDS_IF_ENDLESS};
use crate::tracer::shapes::sdf::{SURFACE, Sdf};
use crate::tracer::shapes::{Crossing, Search};

/// Even bisection finds a root in so many rounds.
const MOST_GUESSES: u32 = 48;

record! {
    /// What the ray's cell allows, with lengths counted in distances along the ray.
    struct Limits {
        exit: Double<L>,
        least: Double<L>,
        most: Double<L>,
        shortest: Double<L>,
        fine: Double<L>,
        longest: Double<L>,
    }

    /// Two places on the ray at which the function has different signs, once there are any.
    struct Bracket {
        high: Double<L>,
        high_value: Double<L>,
        /// It is 0 until then.
        guesses: Word<L>,
    }

    struct March {
        /// Up to here the sign does not change.
        t: Double<L>,
        value: Double<L>,
        /// Along the step that led here, if it `has_slope`.
        slope: Double<L>,
        has_slope: Mask<L>,
        stride: Double<L>,
        /// Whether it has yet to sample the place where it stands.
        is_fresh: Mask<L>,
        /// Whether it knows on which side it started, and whether that was the inside.
        is_sided: Mask<L>,
        is_inside: Mask<L>,
        limits: Limits<L>,
        bracket: Bracket<L>,
        rounds: Word<L>,
        is_over: Mask<L>,
        /// Whether it has ended on the other side.
        has_crossed: Mask<L>,
    }
}

/// A ray in a field.
struct Marching<'a> {
    sdf: &'a Sdf,
    ray: Ray<Wgsl>,
    /// Of the direction, and kept finite.
    inverse: Point<Wgsl>,
    /// The length along the ray of a unit of space.
    scale: Real,
    /// Where it is cut off, or leaves the field's box.
    end: Real,
}

impl Marching<'_> {
    /// The distances at which the ray's line passes the three faces of a box that it meets first, and the other three.
    fn passes(&self, min: Point<Wgsl>, max: Point<Wgsl>) -> [Point<Wgsl>; 2] {
        let low = (min - self.ray.origin) * self.inverse;
        let high = (max - self.ray.origin) * self.inverse;
        [by_axis!(a = low, b = high => a.min(b)), by_axis!(a = low, b = high => a.max(b))]
    }

    /// The face of the field's box that is passed at a distance, and whether the solid has an end on that side.
    fn face(&self, passes: Point<Wgsl>, t: Real, is_leaving: bool) -> (Word<Wgsl>, Mask<Wgsl>) {
        let along = |vector: Point<Wgsl>| passes.x.eq(t).select(vector.x, passes.y.eq(t).select(vector.y, vector.z));
        let is_high = along(self.inverse).lt(0.0) ^ Wgsl.mask(is_leaving);
        let Bounds { min, max } = self.sdf.bounds();
        let face = passes.x.eq(t).select(Wgsl.word(0), passes.y.eq(t).select(Wgsl.word(2), 4));
        (is_high.select(face + 1, face), along(is_high.select(Wgsl.given(max), Wgsl.given(min))).is_finite())
    }

    /// The least step that moves the ray's point.
    fn grain(&self, t: Real) -> Real {
        (t.abs() + self.ray.origin.magnitude() * self.scale) * (Wgsl::ROUNDING / 4.0) + f64::MIN_POSITIVE
    }

    /// The link of the cell that the ray goes on in from a distance, and where it leaves that.
    fn cell_from(&self, t: Real, links: Word<Wgsl>) -> (Word<Wgsl>, Real) {
        let field = &self.sdf.field;
        let t = t + self.grain(t);
        let point = self.ray.at(t);
        let center = Wgsl.given(field.center);
        let mut cube = (Wgsl.word(field.cubes.len() as u32 - 1), Wgsl.given(field.cubes[field.cubes.len() - 1].0));
        let mut exit = self.end;
        for (inner, (half, _)) in field.cubes.iter().enumerate().rev().skip(1) {
            let half = Wgsl.given(*half);
            let [first, last] = self.passes(center - half, center + half);
            let (enter, leave) = (first.max_element(), last.min_element());
            cube = (enter.le(t) & t.lt(leave)).select((Wgsl.word(inner as u32), half), cube);
            exit = (t.lt(enter) & enter.lt(leave)).select(exit.min(enter), exit);
        }
        let root: Word<Wgsl> = Wgsl.load(links, cube.0);
        let (link, center, half) = repeat!(!root.has(LEAF), (root, center, cube.1), |(first, center, half), _| {
            let side = by_axis!(at = point, middle = center => at.ge(middle).select(Wgsl.double(1.0), 0.0));
            let child = (side.x + side.y * 2.0 + side.z * 4.0).to_word();
            let link: Word<Wgsl> = Wgsl.load(links, first + child);
            ((link, center + (side - 0.5) * half, half * 0.5), !link.has(LEAF))
        });
        // Rounding may put the point in a cell that the ray has just left, and the more often the more it grazes.
        let leave = self.passes(center - half, center + half)[1].min_element();
        (link, leave.gt(t).select(leave, t + half * self.scale * 0.01).min(exit))
    }

    /// Moves the ray on to the next cell in which its sign may change, or ends it.
    fn enter_next_leaf(&self, march: &mut March<Wgsl>) {
        let [links, leaves] = cells::placed(&self.sdf.field);
        until_none!(march.t.ge(march.limits.exit), march, |march, _| {
            let (link, exit) = self.cell_from(march.t, links);
            let is_leaf = link.lt(INSIDE);
            let bound: Bound<Wgsl> = Wgsl.load(leaves, is_leaf.select(link & !LEAF, 0));
            let direction = self.ray.direction;
            let slope = bound.middle.dot(direction);
            let spread = bound.spread.dot(direction.abs()).min((bound.radii * direction).length());
            let [shortest, fine, longest] = [bound.shortest, bound.fine, bound.longest].map(|step| step * self.scale);
            march.limits = Limits { exit, least: slope - spread, most: slope + spread, shortest, fine, longest };

            march.has_crossed = !is_leaf & march.is_sided & (march.is_inside ^ link.eq(INSIDE));
            let is_passed = !is_leaf & !march.has_crossed;
            march.is_inside = is_passed.select(link.eq(INSIDE), march.is_inside);
            march.is_sided = march.is_sided | is_passed;
            march.is_fresh = march.is_fresh | is_passed;
            march.t = is_passed.select(exit, march.t);
            march.is_over = march.has_crossed | !march.t.lt(self.end);
            is_passed & !march.is_over
        });
    }

    /// Where the next step ends, and up to where it needs no judging.
    fn propose(&self, march: &March<Wgsl>) -> [Real; 2] {
        let March { t, limits, .. } = *march;
        let [_, height, slope, fall, rise] = outlook(march);
        let sure = fall.gt(0.0).select(height / rise.le(0.0).select(rise.abs() * 0.999, fall), f64::INFINITY);
        let sure = sure.max(limits.shortest.max(self.grain(t)));
        let range = fall + rise;
        let hoped = height * range / (fall * (range * HEDGE + rise - slope).max(range * HEDGE));
        let tried = hoped.max(limits.fine).min(march.stride);
        let step = march.has_slope.select(tried.max(sure), sure).min(limits.longest.max(self.grain(t)));
        [march.is_fresh.select(t, (t + step).min(limits.exit)), t + sure]
    }

    /// Takes the step, halves it, or finds that it brackets a root.
    fn judge(&self, march: &mut March<Wgsl>, [next, sure]: [Real; 2], value: Real) {
        let March { t, is_fresh, .. } = *march;
        let [side, height, slope, fall, rise] = outlook(march);
        let step = next - t;
        let reached = value.lt(1e30).select(value * side, 0.0);
        march.is_inside = march.is_sided.select(march.is_inside, value.lt(0.0));
        march.is_sided = Wgsl.mask(true);
        let is_crossed = value.lt(0.0) ^ march.is_inside;

        let is_proven =
            (height * rise + reached * fall).gt(fall * rise * step) & (reached - height).le(rise * step * 1.01);
        let bend = (reached - slope * step - height).abs();
        let is_fine = march.has_slope & next.le(t + march.limits.fine);
        let runs_clear = is_fine & bend.le(reached * 0.5) & reached.ge(height * 0.1);
        let runs_through = is_fine & bend.le((height - reached) * 0.3);
        let is_taken = (next.le(sure) | is_fresh | is_proven | runs_clear) & !is_crossed;
        let is_bracketed = (next.le(sure) | runs_through) & is_crossed & !is_fresh;

        let stride = is_taken.select(march.stride.max(step * 3.0), step * 0.5);
        march.stride = is_fresh.select(Wgsl.double(f64::INFINITY), stride);
        let taken = March { t: next, value, slope: (reached - height) * side / step, has_slope: !is_fresh, ..*march };
        *march = is_taken.select(taken, *march);
        march.is_fresh = Wgsl.mask(false);
        march.bracket =
            is_bracketed.select(Bracket { high: next, high_value: value, guesses: Wgsl.word(1) }, march.bracket);
        march.has_crossed = is_crossed & is_fresh;
        march.is_over = march.has_crossed | !march.t.lt(self.end);
    }

    /// By false position. After the first few, every other guess bisects, so that even a jump is found.
    fn guess(&self, &March { t, value, bracket: Bracket { high, high_value, guesses }, .. }: &March<Wgsl>) -> Real {
        let share = value / (value - high_value);
        let must_bisect = guesses.gt(3) & guesses.has(1);
        t + (high - t) * (share.gt(0.0) & share.lt(1.0) & !must_bisect).select(share, 0.5)
    }

    /// Narrows the bracket, and ends the march at the guess once that is as near to the root as 32 bits tell.
    fn narrow(&self, march: &mut March<Wgsl>, guess: Real, value: Real) {
        let March { t: low, value: low_value, bracket: Bracket { high, high_value, guesses }, .. } = *march;
        let is_past = value.lt(0.0) ^ march.is_inside;
        // The slope between the guess and the end that it replaces is that at the root, unless the function jumps.
        let (end, end_value) = is_past.select((high, high_value), (low, low_value));
        let correction = value * (guess - end) / (value - end_value);
        let tolerance = self.grain(guess);
        let is_near = correction.abs().le(tolerance) & value.abs().le(end_value.abs() * 0.5);
        march.is_over = is_near | (high - low).le(tolerance) | guesses.gt(MOST_GUESSES);
        march.has_crossed = march.is_over;
        // The Illinois rule: the end that stays counts for less.
        let passed = Bracket { high: guess, high_value: value, guesses: guesses + 1 };
        let kept = Bracket { high_value: high_value * 0.7, guesses: guesses + 1, high };
        march.bracket = is_past.select(passed, kept);
        (march.t, march.value) = is_past.select((low, low_value * 0.7), (guess, value));
        march.t = march.is_over.select(is_near.select(guess - correction, guess), march.t);
    }
}

/// As the processor's `Outlook`: the side, the height, the slope, the fall and the rise.
fn outlook(&March { is_inside, value, slope, limits: Limits { least, most, .. }, .. }: &March<Wgsl>) -> [Real; 5] {
    let side = is_inside.select(Wgsl.double(-1.0), 1.0);
    let height = value.lt(1e30).select(value.abs(), 0.0);
    [side, height, slope * side, is_inside.select(most, -least), is_inside.select(-least, most)]
}

pub fn cross(sdf: &Sdf, search: &Search<Wgsl>) -> Crossing<Wgsl> {
    let field = &sdf.field;
    if field.reach.is_empty() {
        return Crossing::none(Wgsl);
    }
    let Search { ray, near, far, active, .. } = *search;
    let inverse = by_axis!(along = ray.direction => along.recip().clamp(-1e25, 1e25));
    let marching = Marching { sdf, ray, inverse, scale: ray.direction.length().recip(), end: far };
    let [first, last] = marching.passes(Wgsl.given(field.reach.min), Wgsl.given(field.reach.max));
    let (enter, leave) = (first.max_element(), last.min_element());
    let marching = Marching { end: leave, ..marching };
    let (entrance, has_entrance) = marching.face(first, enter, false);
    let (way_out, has_way_out) = marching.face(last, leave, true);

    let (zero, no) = (Wgsl.double(0.0), Wgsl.mask(false));
    let t = enter.max(near);
    let mut march = March {
        t,
        value: zero,
        slope: zero,
        has_slope: no,
        stride: zero,
        is_fresh: !no,
        is_sided: enter.gt(near) & has_entrance,
        is_inside: no,
        limits: Limits { exit: t, least: zero, most: zero, shortest: zero, fine: zero, longest: zero },
        bracket: Bracket { high: zero, high_value: zero, guesses: Wgsl.word(0) },
        rounds: Wgsl.given(if field.bounds.is_finite() { MOST_ROUNDS } else { MOST_ROUNDS_IF_ENDLESS }),
        is_over: no,
        has_crossed: no,
    };
    until_none!(active & t.lt(leave) & t.lt(far), &mut march, |march, _| {
        let is_closing = march.bracket.guesses.ne(0);
        when!(!is_closing, march, |march| marching.enter_next_leaf(march));
        when!(!march.is_over, march, |march| {
            let [next, sure] = marching.propose(march);
            let next = is_closing.select(marching.guess(march), next);
            let value = sdf.value_at(ray.at(next));
            when!(!is_closing, march, |march| marching.judge(march, [next, sure], value));
            when!(is_closing, march, |march| marching.narrow(march, next, value));
        });
        march.rounds = march.rounds - 1;
        !march.is_over & march.t.lt(far) & march.rounds.ne(0)
    });
    let part = (march.t.eq(enter) & has_entrance).select(entrance, SURFACE);
    let leaves = march.is_over & march.is_inside & has_way_out;
    march.has_crossed.select(search.accept(march.t, !no).on(part), search.accept(leave, leaves).on(way_out))
}
