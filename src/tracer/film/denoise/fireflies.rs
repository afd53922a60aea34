//! Dims pixels that owe their brightness to one sample, and have no bright neighbour.
//!
//! Spread out, such a sample would be a blotch in the shape of the filter. Where there are many, they vouch for each
//! other, and their light is kept.

use super::guides::{Guides, Strictness, TINY};
use super::sheet::{Batch, Region, Sheet, Tap, brightness, planes, tap};
use crate::tracer::lanes::{Wide, inlined};

const NEIGHBOURS: [Tap; 5] = [tap(1, 0, 1.0), tap(1, 1, 1.0), tap(2, 0, 1.0), tap(2, 1, 1.0), tap(1, 2, 1.0)];
const STRICTNESS: Strictness = Strictness { normal: 5.2, albedo: 0.37 };
/// What an unlike neighbour still counts, so that a pixel with no like one has a limit too.
const STRANGER: f32 = 0.001;
/// A pixel may have so many times its neighbours' mean, and so many of their standard deviations more.
const MEANS: f32 = 2.5;
const DEVIATIONS: f32 = 5.0;

pub fn dim<L: Wide>(region: &Region<L>, guides: &Guides, light: &Sheet<4>, dimmed: &mut Sheet<4>) -> Option<()> {
    let taps = Tap::all_round(&NEIGHBOURS);
    let dim = inlined!(|at: Batch<L>| {
        let (center, zero) = (guides.center(at, STRICTNESS), at.lanes.float(0.0));
        let (mut total, mut sum, mut squares) = (zero + TINY, zero, zero);
        for &tap in &taps {
            let (other, theirs) = (guides.at(at.step(tap)), brightness(light.color(at.step(tap)).0));
            let weight = center.likeness(&other, tap, zero) + other.presence * STRANGER;
            (total, sum, squares) = (total + weight, sum + weight * theirs, squares + weight * theirs.square());
        }
        let mean = sum / total;
        let usual = mean * MEANS + (squares / total - mean.square()).safe_sqrt() * DEVIATIONS;
        let (own, variance) = light.color(at);
        // The standard error is about what the brightest sample adds, so the rest is light that several agree on.
        let agreed = brightness(own) - variance.sqrt();
        let share = (usual.max(agreed) / brightness(own)).min(1.0);
        planes(own * share, variance * share.square())
    });
    region.fill(dimmed, dim)
}
