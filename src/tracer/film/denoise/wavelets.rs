//! Wavelets with holes: each pass averages a pixel with a few others, further away than in the pass before.
//!
//! A neighbour counts if its surface is alike and its light differs by no more than noise would explain. The variance is
//! carried along, so each pass is stricter where the earlier ones did much. The taps lie off the axes, and differently in
//! each pass, so that what they leave forms no grid.

use super::guides::{Guides, Strictness, TINY};
use super::sheet::{ADJACENT, Batch, Region, Sheet, Tap, brightness, planes, tap};
use crate::tracer::lanes::{Float, Vector, Wide, inlined};

pub struct Pass {
    /// A quarter of them: the others are these, turned.
    pub taps: &'static [Tap],
    strictness: Strictness,
    /// How much less the guides count where the light is noisy for its brightness.
    lenience: f32,
    /// How much a difference of light counts beside its noise: that of the pixels, and that of the patches round them.
    pixel: f32,
    patch: f32,
}

/// The last is narrow again, and closes the holes of the others.
#[rustfmt::skip]
pub const PASSES: [Pass; 6] = [
    Pass {
        taps: &[tap(1, 0, 0.69), tap(1, 1, 0.5), tap(2, 0, 1.9), tap(2, 1, 0.43), tap(1, 2, 0.43)],
        strictness: Strictness { normal: 83.0, albedo: 3.4 }, lenience: 10.0, pixel: 0.18, patch: 3.2,
    },
    Pass {
        taps: &[tap(2, 0, 0.32), tap(4, 1, 2.0)],
        strictness: Strictness { normal: 530.0, albedo: 38.0 }, lenience: 200.0, pixel: 0.19, patch: 0.94,
    },
    Pass {
        taps: &[tap(2, 6, 0.48), tap(8, 1, 1.1)],
        strictness: Strictness { normal: 610.0, albedo: 3.7 }, lenience: 82.0, pixel: 0.021, patch: 0.57,
    },
    Pass {
        taps: &[tap(9, -2, 1.1), tap(9, 10, 0.34)],
        strictness: Strictness { normal: 38.0, albedo: 1.3 }, lenience: 11.0, pixel: 0.35, patch: 0.19,
    },
    Pass {
        taps: &[tap(16, 7, 0.92), tap(6, 23, 0.8)],
        strictness: Strictness { normal: 60.0, albedo: 0.74 }, lenience: 11.0, pixel: 0.36, patch: 0.19,
    },
    Pass {
        taps: &[tap(1, 0, 0.7), tap(1, 1, 0.62), tap(3, 1, 1.0)],
        strictness: Strictness { normal: 31.0, albedo: 0.71 }, lenience: 1300.0, pixel: 0.49, patch: 16.0,
    },
];
const MOST_TAPS: usize = 20;

/// A pixel's noise is the mean variance of its patch, and so many times its own.
const OWN_VARIANCE: f32 = 1.8;
/// What an unlike pixel still counts in a patch. One on an outline may have no like neighbour, and no noise of its own.
const STRANGER: f32 = 0.029;
/// How much a neighbour's noise excuses a difference, beside the pixel's own.
const THEIR_NOISE: f32 = 0.64;
/// How much a difference of hue counts, beside one of brightness.
const HUE: f32 = 0.42;
/// In the fit, the square of a pass's first step counts as this much of a squared difference of normals.
const STEP: f32 = 0.0034;
/// Holds back a fit to neighbours that hardly differ.
const RIDGE: f32 = 1.1e-4;

/// Leaves the result in `light`.
pub fn smooth<L: Wide>(region: &Region<L>, guides: &Guides, light: &mut Sheet<4>, spare: &mut Sheet<4>) -> Option<()> {
    let mut patches = region.blank();
    for pass in &PASSES {
        region.fill(&mut patches, inlined!(|at| pass.patch_at(guides, light, at)))?;
        let filter = Filter { pass, taps: Tap::all_round(pass.taps), guides, light, patches: &patches };
        region.fill(spare, inlined!(|at| filter.smoothed(at)))?;
        std::mem::swap(light, spare);
    }
    Some(())
}

impl Pass {
    /// The brightness and the noise round a pixel. They are steadier than its own.
    #[inline(always)]
    fn patch_at<L: Wide>(&self, guides: &Guides, light: &Sheet<4>, at: Batch<L>) -> [Float<L>; 2] {
        let center = guides.center(at, self.strictness);
        let (own, own_variance) = light.color(at);
        let (mut total, mut sum, mut variances) = (at.lanes.float(1.0), brightness(own), own_variance);
        for tap in ADJACENT {
            let other = guides.at(at.step(tap));
            let weight = center.likeness(&other, tap, at.lanes.float(0.0)) + other.presence * STRANGER;
            let (theirs, variance) = light.color(at.step(tap));
            (total, sum, variances) =
                (total + weight, sum + weight * brightness(theirs), variances + weight * variance);
        }
        [sum / total, variances / total + own_variance * OWN_VARIANCE + TINY]
    }
}

struct Filter<'a> {
    pass: &'a Pass,
    taps: Vec<Tap>,
    guides: &'a Guides,
    light: &'a Sheet<4>,
    patches: &'a Sheet<2>,
}

impl Filter<'_> {
    #[inline(always)]
    fn smoothed<L: Wide>(&self, at: Batch<L>) -> [Float<L>; 4] {
        let mut weights = [at.lanes.float(0.0); MOST_TAPS];
        self.weigh(at, &mut weights);
        let own_weight = self.balance(at, &mut weights);
        let (own, own_variance) = self.light.color(at);
        // A sum of differences leaves a flat colour exactly as it is.
        let (mut total, mut change, mut variances) = (own_weight, own * 0.0, own_variance * own_weight.square());
        for (&tap, &weight) in self.taps.iter().zip(&weights) {
            let (theirs, variance) = self.light.color(at.step(tap));
            total = total + weight;
            change = change + (theirs - own) * weight;
            variances = variances + variance * weight.square();
        }
        let share = total.recip();
        planes(own + change * share, variances * share.square())
    }

    /// Gives each tap its weight, where the pixel's own is 1.
    #[inline(always)]
    fn weigh<L: Wide>(&self, at: Batch<L>, weights: &mut [Float<L>]) {
        let (own, [level, noise]) = (self.light.color(at).0, self.patches.get(at));
        let center =
            self.guides.center(at, self.pass.strictness).relaxed(noise / (level.square() + TINY) * self.pass.lenience);
        for (&tap, weight) in self.taps.iter().zip(weights) {
            let there = at.step(tap);
            let (difference, [their_level, their_noise]) = (self.light.color(there).0 - own, self.patches.get(there));
            let grey = brightness(difference);
            let of_pixels = grey.square() + (difference - grey).length_squared() * HUE;
            let unlike = of_pixels * self.pass.pixel + (their_level - level).square() * self.pass.patch;
            let misfit = unlike / (noise + their_noise * THEIR_NOISE);
            *weight = center.likeness(&self.guides.at(there), tap, misfit) * tap.weight;
        }
    }

    /// Shifts the weights so that the neighbours centre on the pixel, and gives the pixel's own.
    ///
    /// Beside an outline or on a curve, the like neighbours lie to one side, in place or in normal, and their plain mean
    /// would flatten the shading. These weights fit a line to the light along that side instead.
    #[inline(always)]
    fn balance<L: Wide>(&self, at: Batch<L>, weights: &mut [Float<L>]) -> Float<L> {
        let (own, zero) = (self.guides.at(at).normal, at.lanes.float(0.0));
        let turn_to = inlined!(|tap: Tap| self.guides.at(at.step(tap)).normal - own);
        let by_step = STEP / (self.taps[0].x.pow(2) + self.taps[0].y.pow(2)) as f32;

        let (mut total, mut turn, mut right, mut down) = (zero + 1.0, Vector::even(zero), zero, zero);
        for (&tap, &weight) in self.taps.iter().zip(&*weights) {
            (total, turn) = (total + weight, turn + turn_to(tap) * weight);
            (right, down) = (right + weight * tap.x as f32, down + weight * tap.y as f32);
        }
        let share = total.recip();
        let (turn, right, down) = (turn * share, right * share, down * share);
        let offset = turn.length_squared() + (right.square() + down.square()) * by_step;

        // How far each neighbour lies beyond their centre, as seen from the pixel.
        let mut leads = [zero; MOST_TAPS];
        let mut spread = offset.square();
        for ((&tap, &weight), lead) in self.taps.iter().zip(&*weights).zip(&mut leads) {
            *lead = turn_to(tap).dot(turn) + (right * tap.x as f32 + down * tap.y as f32) * by_step - offset;
            spread = spread + weight * lead.square();
        }
        let tilt = offset / (spread * share + offset * RIDGE + 1e-20);
        for (weight, &lead) in weights.iter_mut().zip(&leads).take(self.taps.len()) {
            // A negative weight would ring.
            *weight = *weight * (1.0 - tilt * lead).max(0.0);
        }
        1.0 + tilt * offset
    }
}
