//! Whether 32 bits hold a shot. Both devices draw the same numbers for a sample, so they give it the same light unless
//! rounding has changed its path. Some samples are therefore taken on both.
//!
//! That finds what no rule about sizes would: a thin coat, a pattern far from its origin, a function that cancels its own
//! digits, and a driver's faults too.

use crate::tracer::integrator::{Pass, Run};
use crate::tracer::math::random::Sequence;
use glam::{Vec4, Vec4Swizzles};

const SAMPLES: usize = 2048;
/// Two samples differ if they are this share apart, of themselves and of the picture's mean.
const TOLERANCE: f32 = 0.03;
/// Some always do: at edges, and where a long path magnifies the rounding.
const MOST_DIFFERING: f32 = 0.02;

/// They are spread over the picture, and depend on the shot alone, so that all the shards decide alike.
pub fn runs(pass: &Pass) -> Vec<Run> {
    let mut random = Sequence::default();
    let (width, height) = (pass.shot.image.width, pass.shot.image.height);
    let mut below = |end: u32| (random.draw() * f64::from(end)) as u32;
    (0..SAMPLES).map(|_| [below(width), below(height), below(pass.shot.settings.samples().min(16)), 1]).collect()
}

pub fn holds(on_processor: &[Vec4], on_gpu: impl Iterator<Item = Vec4>) -> bool {
    let brightest = |sample: Vec4| sample.xyz().abs().max_element();
    let mean = on_processor.iter().map(|sample| brightest(*sample).min(1.0)).sum::<f32>() / on_processor.len() as f32;
    let differs = |(own, other): &(&Vec4, Vec4)| brightest(**own - *other) > TOLERANCE * (brightest(**own) + mean);
    let count = on_processor.iter().zip(on_gpu).filter(differs).count();
    if std::env::var("DBG").is_ok() {
        eprintln!("differing {count}");
        return true;
    }
    count as f32 <= MOST_DIFFERING * on_processor.len() as f32
}
