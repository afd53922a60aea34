//! Marches up to sixteen rays together, one in each lane, until the function changes its sign along each.
//!
//! In each round every ray proposes a step, the tape runs once for all of them, and every ray judges what it found. A
//! step is taken if the bounds on the slope leave no room for a root between its two ends. Near the surface such steps
//! shrink without end, so a fine step is also taken if the function has run straight on along it. A step that is not
//! taken is halved. A ray's steps follow from its own samples and its own cells, and never from `far`.

use super::cell::{Cell, Leaf};
use super::field::Field;
use super::root::Brackets;
use super::sampler::Sampler;
use super::walk::{FARTHEST, Walk};
use super::{Query, SURFACE, Sdf};
use crate::tracer::tape::{HALF, LANES, LaneSet, Lanes, Registers, each_lane, first_lanes, halves, to_lanes, to_mask};
use fearless_simd::{f64x8, prelude::*};
use std::sync::atomic::Ordering::Relaxed;

/// The most samples for one ray.
pub const MOST_ROUNDS: u32 = 2_000_000;
/// Every ray that skims an endless solid to the horizon takes all that it is given.
pub const MOST_ROUNDS_IF_ENDLESS: u32 = 20_000;
/// A step is proposed as if the function were to fall faster than it did last, by this share of its slope's range.
pub const HEDGE: f64 = 0.15;

/// The rays of a batch.
#[derive(Default)]
pub struct Rays {
    origin: [Lanes; 3],
    direction: [Lanes; 3],
}

impl Rays {
    /// Has the sampler look at a distance along each of eight rays.
    #[inline(always)]
    pub fn aim<S: Simd>(&self, sampler: &mut Sampler, half: usize, t: f64x8<S>) {
        for (axis, point) in sampler.points().iter_mut().enumerate() {
            point.store(half, self.direction[axis].load(t.simd, half) * t + self.origin[axis].load(t.simd, half));
        }
    }
}

/// What each ray's cell allows, with lengths counted in distances along the ray.
#[derive(Default)]
struct Limits {
    /// Where the ray leaves the cell.
    exit: Lanes,
    /// The range of the function's slope along the ray.
    least: Lanes,
    most: Lanes,
    /// As in [`super::cell::Steps`].
    shortest: Lanes,
    fine: Lanes,
    longest: Lanes,
}

/// How far each ray has come.
#[derive(Default)]
struct Progress {
    /// Up to here the sign does not change.
    t: Lanes,
    value: Lanes,
    /// Along the step that led here. It is NaN before the first.
    slope: Lanes,
    /// The longest step to try next.
    stride: Lanes,
    /// Where the proposed step ends, and up to where it needs no judging.
    next: Lanes,
    sure: Lanes,
}

struct March<'a> {
    field: &'a Field,
    queries: &'a [Query],
    found: &'a mut [Option<(f64, u32)>],
    sampler: Sampler<'a>,
    rays: Rays,
    walks: [Walk; LANES],
    /// The length along each ray of a unit of space.
    scales: Lanes,
    /// Where each ray enters the field's box, where it leaves, and where it is cut off.
    enter: Lanes,
    leave: Lanes,
    far: Lanes,
    limits: Limits,
    progress: Progress,
    /// The rays that are still under way.
    active: LaneSet,
    /// The rays that have yet to sample the place where they stand.
    fresh: LaneSet,
    /// The rays that know on which side they started, and those for which that was the inside.
    sided: LaneSet,
    inside: LaneSet,
    /// The rays that have a root within their proposed step.
    bracketed: LaneSet,
}

#[inline(always)]
pub fn cross_all<S: Simd>(
    simd: S,
    sdf: &Sdf,
    queries: &[Query],
    is_exact: bool,
    registers: &mut Registers,
    found: &mut [Option<(f64, u32)>],
) {
    let field = &*sdf.field;
    let mut march = March {
        field,
        queries,
        found,
        sampler: Sampler::new(&sdf.function, &field.whole, registers),
        rays: Rays::default(),
        walks: Default::default(),
        scales: Lanes::default(),
        enter: Lanes::default(),
        leave: Lanes::default(),
        far: Lanes::default(),
        limits: Limits::default(),
        progress: Progress::default(),
        active: 0,
        fresh: 0,
        sided: 0,
        inside: 0,
        bracketed: 0,
    };
    for lane in 0..queries.len() {
        march.start(lane);
    }
    let mut leaving = march.active;
    let mut rounds_left = if field.bounds.is_finite() { MOST_ROUNDS } else { MOST_ROUNDS_IF_ENDLESS };
    loop {
        for lane in each_lane(leaving) {
            march.enter_next_leaf(lane);
        }
        if march.active == 0 {
            break;
        }
        if rounds_left == 0 {
            sdf.function.exhausted.store(true, Relaxed);
            break;
        }
        rounds_left -= 1;
        for half in halves(march.active) {
            march.propose(simd, half);
        }
        march.sampler.sample(simd, march.active);
        leaving = 0;
        for half in halves(march.active) {
            leaving |= march.judge(simd, half);
        }
    }
    march.finish(simd, is_exact);
}

impl<'a> March<'a> {
    #[inline(always)]
    fn start(&mut self, lane: usize) {
        let Query { ray, near, far } = &self.queries[lane];
        let walk = Walk::new(ray);
        let [enter, leave] = walk.span(self.field.reach);
        let t = enter.max(*near);
        self.found[lane] = None;
        if t < leave.min(FARTHEST) && t < *far && ray.origin.is_finite() && ray.direction.is_finite() {
            for axis in 0..3 {
                self.rays.origin[axis][lane] = ray.origin[axis];
                self.rays.direction[axis][lane] = ray.direction[axis];
            }
            self.walks[lane] = walk;
            self.scales[lane] = ray.direction.length_recip();
            self.enter[lane] = enter;
            self.leave[lane] = leave.min(FARTHEST);
            self.far[lane] = *far;
            self.progress.t[lane] = t;
            self.active |= 1 << lane;
            self.fresh |= 1 << lane;
            let comes_by_a_face =
                enter > *near && (self.field.cubes.len() == 1 || walk.face(self.field, false).is_some());
            self.sided |= LaneSet::from(comes_by_a_face) << lane;
        }
    }

    /// Moves a ray on to the next cell in which its sign may change, or ends it.
    #[inline(always)]
    fn enter_next_leaf(&mut self, lane: usize) {
        let bit = 1 << lane;
        let mut t = self.progress.t[lane];
        loop {
            if t >= self.far[lane] {
                return self.end(lane, t, None);
            }
            if t >= self.leave[lane] {
                let face = if self.inside & bit == 0 { None } else { self.walks[lane].face(self.field, true) };
                return self.end(lane, self.leave[lane], face);
            }
            let (cell, exit) = self.walks[lane].next_cell(self.field, &self.queries[lane].ray, t);
            match cell {
                _ if exit == t => {}
                Cell::Leaf(leaf) => {
                    if self.enter_leaf(lane, leaf, exit) {
                        self.progress.t[lane] = t;
                        return;
                    }
                    self.fresh |= bit;
                    t = exit;
                }
                Cell::Uniform { is_inside } => {
                    let side = LaneSet::from(*is_inside) << lane;
                    if (self.inside ^ side) & self.sided & bit != 0 {
                        return self.end_on_arrival(lane, t);
                    }
                    self.inside |= side;
                    self.sided |= bit;
                    self.fresh |= bit;
                    t = exit;
                }
                Cell::Fork(_) => unreachable!("a walk goes down to the bottom"),
            }
        }
    }

    /// Gives false if the ray can pass through unsampled, because the function only moves away from zero along it.
    #[inline(always)]
    fn enter_leaf(&mut self, lane: usize, leaf: &'a Leaf, exit: f64) -> bool {
        let (slope, spread) = leaf.bound.along(self.queries[lane].ray.direction);
        let recedes = if self.inside >> lane & 1 == 1 { -slope } else { slope } > spread;
        if recedes && self.fresh >> lane & 1 == 0 && leaf.steps.longest.is_infinite() {
            return false;
        }
        let scale = self.scales[lane];
        self.limits.exit[lane] = exit.min(self.leave[lane]);
        self.limits.least[lane] = slope - spread;
        self.limits.most[lane] = slope + spread;
        self.limits.shortest[lane] = leaf.steps.shortest * scale;
        self.limits.fine[lane] = leaf.steps.fine * scale;
        self.limits.longest[lane] = leaf.steps.longest * scale;
        self.sampler.variants[lane] = &leaf.variant;
        true
    }

    #[inline(always)]
    fn end(&mut self, lane: usize, t: f64, part: Option<u32>) {
        let query = &self.queries[lane];
        self.active &= !(1 << lane);
        self.found[lane] = part.filter(|_| t > query.near && t < query.far).map(|part| (t, part));
    }

    /// Ends a ray that finds itself on the other side without having taken a step.
    #[cold]
    fn end_on_arrival(&mut self, lane: usize, t: f64) {
        let face = if t == self.enter[lane] { self.walks[lane].face(self.field, false) } else { None };
        self.end(lane, t, face.or(Some(SURFACE)));
    }

    /// How eight rays stand to the surface, as if each were outside.
    #[inline(always)]
    fn outlook<S: Simd>(&self, simd: S, half: usize) -> Outlook<S> {
        let is_inside = to_mask(simd, self.inside, half);
        let one = f64x8::splat(simd, 1.0);
        let side = is_inside.select(-one, one);
        let least = self.limits.least.load(simd, half);
        let most = self.limits.most.load(simd, half);
        Outlook {
            side,
            height: self.progress.value.load(simd, half).abs().max_precise(0.0),
            slope: self.progress.slope.load(simd, half) * side,
            fall: is_inside.select(most, -least),
            rise: is_inside.select(-least, most),
        }
    }

    #[inline(always)]
    fn propose<S: Simd>(&mut self, simd: S, half: usize) {
        let Outlook { height, slope, fall, rise, .. } = self.outlook(simd, half);
        let t = self.progress.t.load(simd, half);
        let endless = f64x8::splat(simd, f64::INFINITY);

        // No root is nearer than the steepest fall reaches. If the function can only fall, there is one root, and the
        // step may go just past where the gentlest fall reaches it.
        let only_falls = rise.simd_le(0.0);
        let sure = fall.simd_gt(0.0).select(height / only_falls.select(rise.abs() * 0.999, fall), endless);
        // The second term keeps a ray going where its distances have few digits left.
        let sure = sure.max_precise(self.limits.shortest.load(simd, half).max(t.abs() * 1e-15));

        // The longest step that both of its ends would prove, if the function went on much as it has.
        let range = fall + rise;
        let hoped = height * range / (fall * (range.mul_add(HEDGE, rise) - slope).max(range * HEDGE));
        let tried = hoped.max_precise(self.limits.fine.load(simd, half)).min(self.progress.stride.load(simd, half));
        let step =
            slope.is_nan().select(sure, tried.max(sure)).min(self.limits.longest.load(simd, half).max(t.abs() * 1e-15));

        let next = (t + step).min(self.limits.exit.load(simd, half));
        let next = to_mask(simd, self.fresh, half).select(t, next);
        let is_active = to_mask(simd, self.active, half);
        self.progress.next.store(half, is_active.select(next, self.progress.next.load(simd, half)));
        self.progress.sure.store(half, t + sure);
        self.rays.aim(&mut self.sampler, half, next);
    }

    /// Takes or refuses the steps that have been sampled. Gives the rays that have come to the end of their cell.
    #[inline(always)]
    fn judge<S: Simd>(&mut self, simd: S, half: usize) -> LaneSet {
        let Outlook { side, height, slope, fall, rise } = self.outlook(simd, half);
        let active = self.active & first_lanes(HALF) << (half * HALF);
        let fresh = self.fresh & active;
        let t = self.progress.t.load(simd, half);
        let next = self.progress.next.load(simd, half);
        let step = next - t;
        let value = self.sampler.values.load(simd, half);
        let reached = value.is_nan().select(f64x8::splat(simd, 0.0), value * side);

        let negative = to_lanes(value.simd_lt(0.0), half);
        self.inside |= negative & fresh & !self.sided;
        self.sided |= fresh;
        self.fresh &= !fresh;
        let crossed = (negative ^ self.inside) & active;

        // A value that has risen faster than the bound allows shows that the bound proves nothing here.
        let is_proven = height.mul_add(rise, reached * fall).simd_gt(fall * rise * step)
            & (reached - height).simd_le(rise * step * 1.01);
        // A thin wall within the step shows as a bend, unless it lies at the very end, where the value is then small.
        let bend = (reached - slope.mul_add(step, height)).abs();
        let runs_clear = bend.simd_le(reached * 0.5) & reached.simd_ge(height * 0.1);
        let runs_through = bend.simd_le((height - reached) * 0.3);
        let is_fine = next.simd_le(t + self.limits.fine.load(simd, half));
        let sure = to_lanes(next.simd_le(self.progress.sure.load(simd, half)), half);
        let taken = (sure | fresh | to_lanes(is_proven | is_fine & runs_clear, half)) & active & !crossed;
        let bracketed = (sure | to_lanes(is_fine & runs_through, half)) & crossed & !fresh;

        let is_taken = to_mask(simd, taken, half);
        let is_fresh = to_mask(simd, fresh, half);
        let stride = self.progress.stride.load(simd, half);
        let stride = is_taken.select(stride.max(step * 3.0), step * 0.5);
        let chord = is_fresh.select(f64x8::splat(simd, f64::NAN), (reached - height) * side / step);
        self.progress.stride.store(half, is_fresh.select(f64x8::splat(simd, f64::INFINITY), stride));
        self.progress.slope.store(half, is_taken.select(chord, self.progress.slope.load(simd, half)));
        self.progress.value.store(half, is_taken.select(value, self.progress.value.load(simd, half)));
        self.progress.t.store(half, is_taken.select(next, t));

        self.bracketed |= bracketed;
        self.active &= !bracketed;
        for lane in each_lane(crossed & fresh) {
            self.end_on_arrival(lane, self.progress.t[lane]);
        }
        let stop = self.limits.exit.load(simd, half).min(self.far.load(simd, half));
        to_lanes(next.simd_ge(stop), half) & taken
    }

    #[inline(always)]
    fn finish<S: Simd>(&mut self, simd: S, is_exact: bool) {
        let mut open = self.bracketed;
        if !is_exact {
            for lane in each_lane(open) {
                if self.progress.next[lane] < self.far[lane] {
                    self.found[lane] = Some((self.progress.next[lane], SURFACE));
                    open &= !(1 << lane);
                }
            }
        }
        if open == 0 {
            return;
        }
        let mut sizes = Lanes::default();
        for lane in each_lane(open) {
            sizes[lane] = self.field.size_at(self.queries[lane].ray.at(self.progress.t[lane])) * self.scales[lane];
        }
        let brackets = Brackets {
            ends: [self.progress.t, self.progress.next],
            values: [self.progress.value, self.sampler.values],
            sizes,
        };
        let roots = brackets.close(simd, &self.rays, &mut self.sampler, open);
        for lane in each_lane(open) {
            self.end(lane, roots[lane], Some(SURFACE));
        }
    }
}

/// The function along eight rays, with its sign turned for those that are inside.
struct Outlook<S: Simd> {
    /// 1 outside and -1 inside.
    side: f64x8<S>,
    /// The value where the rays stand, or 0 if it is no number.
    height: f64x8<S>,
    slope: f64x8<S>,
    /// The fastest that it can move towards zero, and away from it.
    fall: f64x8<S>,
    rise: f64x8<S>,
}
