//! A shader's march through a field: that of [`super::march`] for one ray, through the same cells, with the whole tape.
//!
//! A driver copies a function wherever it is called, so the search for a sign change and that for the root are one loop,
//! with one run of the tape.

use super::cell::{Cell, Leaf};
use super::field::Field;
use super::march::{HEDGE, MOST_ROUNDS, MOST_ROUNDS_IF_ENDLESS};
use super::{Marches, SURFACE, Sdf};
use crate::tracer::lanes::{
    Double, Lanes, Mask, Obstacle, Point, Ray, Vec3, Wgsl, Word, branch, by_axis, count_to, record, repeat, until_none,
    when,
};
use crate::tracer::math::Bounds;
use crate::tracer::shapes::{Crossing, Patch, Search, Spot};
use glam::DVec3;
use rayon::prelude::*;

type Real = Double<Wgsl>;

/// A cell's link is one of these, the row of its first child, or its row among the leaves with [`LEAF`].
const OUTSIDE: u32 = u32::MAX;
const INSIDE: u32 = u32::MAX - 1;
const LEAF: u32 = 1 << 31;
/// The processor works out only the cells that rays come to, and all of more than these would take too long.
const MOST_CELLS: usize = 2_000_000;
/// The share of a field's size over which a normal is taken: far above the rounding of its points, and below what can be seen.
const NORMAL_STEP: f64 = 1e-4;
/// Even bisection finds a root in so many rounds.
const MOST_GUESSES: u32 = 48;

record! {
    /// A [`Leaf`].
    struct Bound {
        middle: Point<L>,
        shortest: Double<L>,
        spread: Point<L>,
        fine: Double<L>,
        radii: Point<L>,
        longest: Double<L>,
    }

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

/// The links of all the cells, of which the first are the roots, and the leaves.
fn flattened(field: &Field) -> (Vec<u32>, Vec<Bound>) {
    let (mut links, mut leaves) = (Vec::new(), Vec::new());
    let unused = &Cell::Uniform { is_inside: false };
    // Each has half the side of the cube within its own, in which it does not serve.
    let inner_half = |cube: usize| cube.checked_sub(1).map_or(0.0, |inner| field.cubes[inner].0);
    let mut level: Vec<(&Cell, f64)> =
        (0..field.cubes.len()).map(|cube| (field.root(cube), inner_half(cube))).collect();
    while !level.is_empty() {
        let mut forks = Vec::new();
        let first_child = links.len() + level.len();
        for (cell, inner) in level {
            links.push(match cell {
                Cell::Uniform { is_inside } => {
                    if *is_inside {
                        INSIDE
                    } else {
                        OUTSIDE
                    }
                }
                Cell::Leaf(leaf) => {
                    let Leaf { bound, steps, .. } = **leaf;
                    // The square of what stands for an unknown slope must stay finite.
                    let [spread, radii] = [bound.spread, bound.radii].map(|size| size.min(DVec3::splat(1e12)).into());
                    let [shortest, fine, longest] = [steps.shortest, steps.fine, steps.longest].map(Into::into);
                    leaves.push(Bound { middle: bound.middle.into(), shortest, spread, fine, radii, longest });
                    (leaves.len() as u32 - 1) | LEAF
                }
                Cell::Fork(fork) => {
                    forks.push((fork, inner));
                    (first_child + 8 * (forks.len() - 1)) as u32
                }
            });
        }
        if links.len() + 8 * forks.len() > MOST_CELLS {
            Wgsl.refuse(Obstacle::Size);
            break;
        }
        let child = |place: usize| {
            let (fork, inner) = forks[place / 8];
            let is_needed = (fork.center - field.center).abs().max_element() + fork.half > inner;
            (if is_needed { fork.child(field, place as u32 % 8) } else { unused }, inner)
        };
        level = (0..8 * forks.len()).into_par_iter().map(child).collect();
    }
    (links, leaves)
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

impl Sdf {
    fn value_at(&self, Vec3 { x, y, z }: Point<Wgsl>) -> Real {
        let value = self.field.whole.tape.record(&[x, y, z])[0];
        // What is no number counts as outside. Its bits tell, since a driver may take every number to be one.
        let is_number = (value.narrow().to_bits() << 1).lt(0xff00_0001);
        is_number.select(value.clamp(-1e30, 1e30), 1e30)
    }

    /// As [`Field::size_at`].
    fn size_at(&self, point: Point<Wgsl>) -> Real {
        let unit = Wgsl.given(self.field.size_at(DVec3::ZERO));
        if self.bounds().is_finite() { unit } else { unit.max(point.magnitude()) }
    }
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
        let field = &self.sdf.field;
        let flat = std::cell::LazyCell::new(|| flattened(field));
        let links = Wgsl.given(Wgsl.place(field.stamp, || flat.0.iter().map(|link| Word::from(*link))));
        let leaves = Wgsl.given(Wgsl.place(field.stamp.part(1), || flat.1.iter().copied()));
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

/// As [`super::march::Outlook`]: the side, the height, the slope, the fall and the rise.
fn outlook(&March { is_inside, value, slope, limits: Limits { least, most, .. }, .. }: &March<Wgsl>) -> [Real; 5] {
    let side = is_inside.select(Wgsl.double(-1.0), 1.0);
    let height = value.lt(1e30).select(value.abs(), 0.0);
    [side, height, slope * side, is_inside.select(most, -least), is_inside.select(-least, most)]
}

/// The normal of a box's face.
fn outward(face: Word<Wgsl>) -> Point<Wgsl> {
    let along = |axis: u32| (face >> 1).eq(axis).select(face.has(1).select(Wgsl.double(1.0), -1.0), 0.0);
    Vec3::new(along(0), along(1), along(2))
}

impl Marches for Wgsl {
    fn cross(sdf: &Sdf, search: &Search<Self>) -> Crossing<Self> {
        let field = &sdf.field;
        if field.reach.is_empty() {
            return Crossing::none(Self);
        }
        let Search { ray, near, far, active, .. } = *search;
        let inverse = by_axis!(along = ray.direction => along.recip().clamp(-1e25, 1e25));
        let marching = Marching { sdf, ray, inverse, scale: ray.direction.length().recip(), end: far };
        let [first, last] = marching.passes(Self.given(field.reach.min), Self.given(field.reach.max));
        let (enter, leave) = (first.max_element(), last.min_element());
        let marching = Marching { end: leave, ..marching };
        let (entrance, has_entrance) = marching.face(first, enter, false);
        let (way_out, has_way_out) = marching.face(last, leave, true);

        let (zero, no) = (Self.double(0.0), Self.mask(false));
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
            bracket: Bracket { high: zero, high_value: zero, guesses: Self.word(0) },
            rounds: Self.given(if field.bounds.is_finite() { MOST_ROUNDS } else { MOST_ROUNDS_IF_ENDLESS }),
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

    fn contains(sdf: &Sdf, point: Point<Self>, active: Mask<Self>) -> Mask<Self> {
        let Bounds { min, max } = sdf.bounds();
        let is_within = (point - Self.given(min)).min_element().min((Self.given(max) - point).min_element()).ge(0.0);
        branch!(active & is_within, Self.mask(false), sdf.value_at(point).lt(0.0))
    }

    /// By central differences. The step is far larger than the processor's, and a tetrahedron's error would grow with it.
    fn patch(sdf: &Sdf, &Spot { point, part, .. }: &Spot<Self>) -> Patch<Self> {
        let size = sdf.size_at(point);
        let scale = point.magnitude() + size;
        let least_scale = if sdf.bounds().is_finite() { 0.0 } else { 1.0 };
        // Far from the origin, the points need a few digits to tell them apart, and can spare no more.
        let step = (size.max(least_scale) * NORMAL_STEP).max(scale * (NORMAL_STEP / 4.0));
        let mut sums = (Point::even(Self.double(0.0)), Self.double(0.0));
        count_to!(Self.word(6), &mut sums, |(rise, total), face| {
            let way = outward(face);
            let value = sdf.value_at(point + way * step);
            (*rise, *total) = (*rise + way * value, *total + value);
        });
        let (rise, total) = sums;
        let shrinking = rise.magnitude().recip();
        let distance = total.abs() * shrinking * step * (1.0 / 3.0);
        let on_surface = Patch {
            normal: (rise * shrinking).normalize_or(Point::splat(Self, DVec3::Y)),
            error: (distance * 4.0).min(step) + scale.max(least_scale) * (2.0 * Self::ROUNDING),
        };
        let on_face = Patch { normal: outward(part), error: scale * Self::ROUNDING };
        part.eq(SURFACE).select(on_surface, on_face)
    }
}
