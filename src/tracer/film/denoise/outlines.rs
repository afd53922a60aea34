//! Smooths the finished colour along outlines, and over what is out of focus.
//!
//! There the albedo and the normal are as noisy as the light, so the wavelets keep that noise. This averages a pixel with
//! the pairs on its two sides, in those directions in which the patch round it changes by no more than its noise.

use super::guides::{Guides, TINY};
use super::sheet::{ADJACENT, AXES, Batch, Region, Sheet, Tap, planes, tap};
use crate::tracer::lanes::{Color, Float, Wide, inlined};

/// Each stands for its opposite too.
const DIRECTIONS: [Tap; 10] = [
    tap(1, 0, 6.3),
    tap(0, 1, 6.3),
    tap(1, 1, 4.4),
    tap(1, -1, 4.4),
    tap(2, 0, 2.7),
    tap(0, 2, 2.7),
    tap(2, 1, 2.1),
    tap(1, 2, 2.1),
    tap(2, -1, 2.1),
    tap(-1, 2, 2.1),
];
/// How much the colour's bend along a direction tells against that, and how much its slope does.
const BEND: f32 = 0.11;
const SLOPE: f32 = 0.35;
/// The most variance that one sample leaves, for each unit of the squared slope and bend of the smoothed colour.
const NOISE_OF_SLOPE: f32 = 0.42;
const NOISE_OF_BEND: f32 = 0.5;
/// How much of that is taken to be left, however noisy the light was.
const LEAST_SHARE: f32 = 0.08;
/// How much a change counts beside the pixel's own noise. It keeps a glint out of the calm pixels round it.
const BEYOND_OWN_NOISE: f32 = 0.0015;

/// From the smoothed light to the colour and the coverage.
pub fn finish<L: Wide>(
    region: &Region<L>,
    guides: &Guides,
    mut light: Sheet<4>,
    mut colors: Sheet<4>,
) -> Option<Sheet<4>> {
    let color = inlined!(|at: Batch<L>| {
        let (albedo, coverage) = guides.albedo.color(at);
        planes(light.color(at).0 * albedo, coverage)
    });
    region.fill(&mut colors, color)?;
    let noise = region.map(inlined!(|at| [noise_left(guides, &colors, at)]))?;
    let patch_noise = region.map(inlined!(|at| sums_round(&noise, at)))?;
    let changes = region.map(inlined!(|at: Batch<L>| {
        let mut changes = [at.lanes.float(0.0); DIRECTIONS.len()];
        for (change, direction) in changes.iter_mut().zip(DIRECTIONS) {
            let (slope, bend) = slope_and_bend(&colors, at, direction);
            // The outline of something black on a transparent ground shows only in the coverage.
            let covering = colors.color(at.step(direction)).1 - colors.color(at.step(direction.opposite())).1;
            *change = (slope.length_squared() + covering.square()) * SLOPE + bend.length_squared() * BEND;
        }
        changes
    }))?;

    let smoothed = inlined!(|at: Batch<L>| {
        let (own_changes, patch_changes) = (changes.get(at), sums_round(&changes, at));
        let caution = BEYOND_OWN_NOISE / noise.get(at)[0];
        let (own, coverage) = colors.color(at);
        let (mut total, mut change, mut covering) = (at.lanes.float(1.0), own * 0.0, at.lanes.float(0.0));
        for (index, direction) in DIRECTIONS.into_iter().enumerate() {
            let (ahead, behind) = (at.step(direction), at.step(direction.opposite()));
            let misfit = patch_changes[index] / (patch_noise.get(ahead)[0] + patch_noise.get(behind)[0] + TINY);
            let doubt = (1.0 + misfit).square() + (own_changes[index] * caution).square().square();
            let weight = guides.at(ahead).presence * guides.at(behind).presence * direction.weight / doubt.min(1e20);
            total = total + weight * 2.0;
            change = change + slope_and_bend(&colors, at, direction).1 * weight;
            covering = covering + (colors.color(ahead).1 + colors.color(behind).1 - coverage * 2.0) * weight;
        }
        planes(own + change * total.recip(), coverage + covering / total)
    });
    region.fill(&mut light, smoothed).map(|()| light)
}

/// The first and the second difference of the colour, across a pixel.
#[inline(always)]
fn slope_and_bend<L: Wide>(colors: &Sheet<4>, at: Batch<L>, direction: Tap) -> (Color<L>, Color<L>) {
    let (ahead, behind) = (colors.color(at.step(direction)).0, colors.color(at.step(direction.opposite())).0);
    (ahead - behind, ahead + behind - colors.color(at).0 * 2.0)
}

/// The pixel's variance, less what the wavelets have removed. Noise that is left shows as contrast.
#[inline(always)]
fn noise_left<L: Wide>(guides: &Guides, colors: &Sheet<4>, at: Batch<L>) -> Float<L> {
    let [variance, count] = guides.noise.get(at);
    let (along, down) = (slope_and_bend(colors, at, AXES[0]), slope_and_bend(colors, at, AXES[1]));
    let slopes = along.0.length_squared() + down.0.length_squared();
    let most = (slopes * NOISE_OF_SLOPE + (along.1 + down.1).length_squared() * NOISE_OF_BEND) / count;
    // A variance that is far more than that was the light's, and is no reason to blur a pattern.
    let share = most / (variance + most + TINY);
    variance * share * (share + LEAST_SHARE) + TINY
}

#[inline(always)]
fn sums_round<L: Wide, const N: usize>(sheet: &Sheet<N>, at: Batch<L>) -> [Float<L>; N] {
    let mut sums = [at.lanes.float(0.0); N];
    for tap in ADJACENT {
        for (sum, value) in sums.iter_mut().zip(&sheet.get(at.step(tap))) {
            *sum = *sum + *value;
        }
    }
    sums
}
