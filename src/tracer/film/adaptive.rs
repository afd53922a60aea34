//! Adaptive sampling: a tile stops once its noise is small enough.
//!
//! A tile is judged by its own sums, and only at fixed counts of samples. So where it stops does not depend on threads,
//! shards, passes or interruptions.

use super::{ImageSettings, Tile, brightness};
use crate::tracer::math::Rgb;

/// With fewer samples, the estimate of the noise is itself too noisy.
const FIRST_CHECK: u32 = 32;
/// The side of the patches whose worst decides, so that a small noisy thing is not lost among calm pixels.
const PATCH: usize = 8;
/// Samples that are all alike may have missed something. Each pixel's error counts this much of one white sample.
const UNSEEN: f32 = 0.5;

/// How clean a picture is to be.
#[derive(Clone, Copy)]
pub struct NoiseTarget {
    /// The root mean square error, as a share of white.
    pub noise: f32,
    pub look: ImageSettings,
}

/// The first count, from `samples` on, at which a tile is judged. There are four to each doubling, in whole sixteens.
fn check_from(samples: u32) -> u32 {
    let samples = samples.clamp(FIRST_CHECK, 1 << 30);
    samples.next_multiple_of((1 << (samples.ilog2() - 2)).max(16))
}

impl Tile {
    /// Whether it has that many samples, or is clean with fewer.
    pub fn is_finished(&self, samples: u32) -> bool {
        self.samples >= self.expected(samples)
    }

    /// The samples that it will probably end with, if it may have `most`.
    pub fn expected(&self, most: u32) -> u32 {
        self.enough.map_or(most, |enough| enough.min(most))
    }

    /// The samples that it is to be brought to before it is judged again, on its way to `samples`.
    pub fn next_stop(&self, samples: u32, target: Option<NoiseTarget>) -> u32 {
        if target.is_some() { samples.min(check_from(self.samples + 1)) } else { samples }
    }

    /// A part does not hold the verdicts, so a tile that comes from one is judged again.
    pub fn judge_anew(&mut self, target: Option<NoiseTarget>) {
        self.judge(target.filter(|_| self.enough.is_none()));
    }

    /// It does nothing between the stops.
    pub fn judge(&mut self, target: Option<NoiseTarget>) {
        if let Some(NoiseTarget { noise, look }) = target.filter(|_| self.samples == check_from(self.samples)) {
            // The square of the error falls in step with the samples.
            let excess = self.squared_error(look) / (noise * noise);
            let needed = ((self.samples as f32 * excess) as u32).max(self.samples + 1);
            self.enough = Some(if excess <= 1.0 { self.samples } else { check_from(needed) });
        }
    }

    /// The mean square of the error as it is shown, in the worst patch.
    fn squared_error(&self, look: ImageSettings) -> f32 {
        let (width, count, gain) = (self.width as usize, self.samples as f32, look.exposure.exp2());
        let shown = |color: Rgb| look.tonemap.apply(color * gain).map(|linear| look.encoding.encode(linear));
        let across = width.div_ceil(PATCH);
        let mut patches = vec![(0.0, 0.0); across * (self.height as usize).div_ceil(PATCH)];
        for (at, (sum, guide)) in self.sums.iter().zip(&self.guides).enumerate() {
            let (total, pixels) = &mut patches[at / width / PATCH * across + at % width / PATCH];
            let mean = *sum / count;
            let relative = guide.variance(mean, count).sqrt() / brightness(mean);
            *pixels += 1.0;
            if relative > 0.0 {
                let [low, high] = [-relative, relative].map(|by| Rgb::from_vec4(mean) * (1.0 + by.clamp(-1.0, 1.0)));
                *total += ((shown(high) - shown(low)) / 2.0).length_squared() / 3.0;
            }
        }
        patches.iter().map(|(total, pixels)| total / pixels).fold(0.0, f32::max) + (UNSEEN / count).powi(2)
    }
}
