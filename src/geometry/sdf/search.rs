//! Finds where the function first changes its sign along a stretch of a ray, eight samples at a time.

use crate::math::{Ray, simd};
use crate::tape::{Compiled, LANES, Lanes, Tape};
use fearless_simd::{dispatch, f64x8, prelude::*};
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::atomic::Ordering::Relaxed;

/// Stands for a value that is not finite, which counts as outside.
const VOID: f64 = 1e150;
/// A bit for each gap between the samples.
const GAPS: u64 = (1 << (LANES - 1)) - 1;

/// It breaks with the distance of a root, or with `None` to give up.
pub type Found = ControlFlow<Option<f64>>;

pub struct Stretch<'a> {
    pub tape: &'a Tape,
    pub start: f64,
    pub end: f64,
    /// The function's slope along the ray.
    pub least: f64,
    pub most: f64,
    pub has_choices: bool,
    pub is_tempered: bool,
}

pub struct Search<'a> {
    pub function: &'a Compiled,
    pub ray: &'a Ray,
    pub slots: &'a mut Vec<Lanes>,
    /// Whether the ray has been inside so far, once that is known.
    pub inside: Option<bool>,
    /// How many more rounds of samples the ray may take.
    pub rounds_left: u32,
    pub is_exact: bool,
}

impl Search<'_> {
    #[inline(always)]
    pub fn arrive(&mut self, t: f64, inside: bool) -> Found {
        if *self.inside.get_or_insert(inside) == inside { Continue(()) } else { Break(Some(t)) }
    }

    #[inline(always)]
    fn sample<S: Simd>(&mut self, tape: &Tape, at: f64x8<S>) -> f64x8<S> {
        let Ray { origin, direction } = self.ray;
        let points = [
            Lanes((at * direction.x + origin.x).to_array()),
            Lanes((at * direction.y + origin.y).to_array()),
            Lanes((at * direction.z + origin.z).to_array()),
        ];
        self.rounds_left = self.rounds_left.saturating_sub(1);
        let values = f64x8::load_array(at.simd, tape.run_lanes(at.simd.level(), &points, self.slots).0);
        if values.abs().simd_lt(VOID).all_true() {
            return values;
        }
        if values.is_nan().any_true() {
            self.function.misfire();
        }
        values.min_precise(VOID).max(-VOID)
    }

    /// Each gap in which the slopes leave room for a root is sampled in turn, until the samples there lie on a smooth
    /// curve. `calm` counts the rounds before in which they did.
    #[inline(never)]
    pub fn within(&mut self, stretch: &Stretch, [start, end]: [f64; 2], depth: u32, calm: u32) -> Found {
        if self.rounds_left == 0 {
            self.function.exhausted.store(true, Relaxed);
            return Break(None);
        }
        dispatch!(simd::level(), simd => {
            let shares = f64x8::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]) / 7.0;
            let at = shares * end + (-shares + 1.0) * start;
            let values = self.sample(stretch.tape, at);
            let (signs, next) = (values.simd_lt(0.0).to_bitmask(), values.rotate_elements_left::<1>());
            let (inside, gap) = (signs & 1 == 1, (end - start) * (1.0 / 7.0));
            self.arrive(start, inside)?;
            // The most that the function can move towards zero within a gap, and away from it.
            let (towards, away) = if inside {
                (stretch.most * gap, -stretch.least * gap)
            } else {
                (-stretch.least * gap, stretch.most * gap)
            };
            let changes = (if inside { !signs } else { signs }) >> 1 & GAPS;
            let (mut doubts, mut rough) = (0, GAPS);
            if towards > 0.0
                && away > 0.0
                && depth < if stretch.is_tempered { 2 } else { 8 }
                && (changes == 0 || self.is_exact)
            {
                doubts =
                    (values.abs() * away + next.abs() * towards).simd_le(towards * away).to_bitmask() & GAPS | changes;
                let before = values.rotate_elements_right::<1>();
                let bends = (before + next - values * 2.0)
                    .abs()
                    .simd_gt(((next - before).abs() + values.abs()) * 0.15)
                    .to_bitmask()
                    & GAPS
                    & !1;
                // A kink just inside either end hardly shows as a bend. It matters if the function is near zero there.
                let grazes = |end: usize, next: usize| values[end].abs() < 0.5 * (values[end] - values[next]).abs();
                rough = bends
                    | bends >> 1
                    | (u64::from(start > 0.0 && grazes(0, 1)) | u64::from(grazes(7, 6)) << 6) & !changes;
                if calm > 0 || !stretch.has_choices || stretch.is_tempered {
                    doubts &= rough;
                }
            }
            let mut open = doubts | changes;
            while open != 0 {
                let i = open.trailing_zeros() as usize % (LANES - 1);
                open &= open - 1;
                if doubts >> i & 1 == 1 {
                    self.within(
                        stretch,
                        [at[i], at[i + 1]],
                        depth + 1,
                        if rough >> i & 1 == 1 { 0 } else { calm + 1 },
                    )?;
                } else if self.is_exact {
                    let third = if i == 0 { values[2] } else { values[i - 1] - 3.0 * values[i] + 3.0 * values[i + 1] };
                    return Break(Some(self.root(
                        simd,
                        stretch.tape,
                        [at[i], at[i + 1]],
                        [values[i], values[i + 1]],
                        third,
                    )));
                } else {
                    return Break(Some(at[i].midpoint(at[i + 1])));
                }
            }
            Continue(())
        })
    }

    /// Closes in on the root between two distances. `third` is the value that a parabola gives as far again beyond them.
    #[inline(always)]
    fn root<S: Simd>(&mut self, simd: S, tape: &Tape, mut ends: [f64; 2], mut values: [f64; 2], third: f64) -> f64 {
        let offsets = f64x8::load_array(simd, [-0.3, -0.05, -6e-3, -2e-3, 2e-3, 6e-3, 0.05, 0.3]);
        let (straight, close) = (values[0] / (values[0] - values[1]), (ends[1] - ends[0]) * 5e-3);
        let bend = (values[0] - 2.0 * values[1] + third) / (2.0 * (values[1] - values[0]));
        let mut share = (straight + bend * straight * (1.0 - straight)).clamp(0.0, 1.0);
        for _ in 0..24 {
            let at = (offsets + share).mul_add(ends[1] - ends[0], ends[0]).max(ends[0]).min(ends[1]);
            let found = self.sample(tape, at);
            let signs = found.simd_lt(0.0).to_bitmask();
            let past = ((if values[0] < 0.0 { !signs } else { signs }) | 1 << LANES).trailing_zeros() as usize;
            if past > 0 {
                (ends[0], values[0]) = (at[past - 1], found[past - 1]);
            }
            if past < LANES {
                (ends[1], values[1]) = (at[past], found[past]);
            }
            share = values[0] / (values[0] - values[1]);
            if ends[1] - ends[0] <= close {
                break;
            }
        }
        ends[0] + (ends[1] - ends[0]) * share
    }
}
