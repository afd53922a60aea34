//! Whether 32 bits hold a shot. Both devices draw the same numbers for a sample, so they give it the same light unless
//! rounding has changed its path. Some samples are therefore taken on both.
//!
//! That finds what no rule about sizes would: a thin coat, a pattern far from its origin, a function that cancels its own
//! digits, and a driver's faults too.

use crate::tracer::integrator::{Dispatcher, Pass, Run};
use crate::tracer::math::random::Sequence;
use glam::{Vec4, Vec4Swizzles};

const SAMPLES: usize = 4096;
/// Two samples differ if they are this share apart, of themselves and of the picture's mean.
const TOLERANCE: f32 = 0.03;
/// A sample that changes when it is moved by any of these shares of a pixel is mere chance, as on a fractal.
const NUDGES: [f64; 4] = [0.1, -0.1, 0.03, -0.03];
/// Where another differs, its pixel gets so many more. Chance does not repeat itself, and a fault does.
const RETRIES: usize = 16;
const MOST_SUSPECTS: usize = 256;
/// The share of the pixels that may be wrong, as some at edges always are.
const MOST_WRONG: f32 = 0.003;

/// Gives `None` if the work is stopped, or the dispatcher gives that.
pub fn holds(pass: &Pass, dispatcher: &mut impl Dispatcher) -> Option<bool> {
    let mut random = Sequence::default();
    let mut below = |end: u32| (random.draw() * f64::from(end)) as u32;
    // They depend on the shot alone, so that all the shards decide alike.
    let runs: Vec<Run> = (0..SAMPLES as u32)
        .map(|index| [below(pass.shot.image.width), below(pass.shot.image.height), index, 1])
        .collect();
    let on_gpu = |runs: &[Run]| {
        let mut outputs = vec![Vec4::ZERO; runs.len() * pass.outputs()];
        dispatcher.add(runs, &mut outputs)?;
        Some(outputs.into_iter().step_by(pass.outputs()).collect())
    };
    agree(&runs, |runs, shift| pass.on_processor(runs, shift), on_gpu)
}

fn brightest(sample: Vec4) -> f32 {
    sample.xyz().abs().max_element()
}

/// Whether the sum of some errors is more than `allowed`, and than chance makes of them.
fn is_biased(errors: impl Iterator<Item = Vec4>, deviations: f32, allowed: f32) -> bool {
    let (sum, squares) =
        errors.fold((Vec4::ZERO, Vec4::ZERO), |(sum, squares), error| (sum + error, squares + error * error));
    sum.abs().cmpgt((squares.sqrt() * deviations).max(Vec4::splat(allowed))).bitmask() & 0b111 != 0
}

fn agree(
    runs: &[Run],
    on_processor: impl Fn(&[Run], f64) -> Option<Vec<Vec4>>,
    mut on_gpu: impl FnMut(&[Run]) -> Option<Vec<Vec4>>,
) -> Option<bool> {
    let (exact, rounded) = (on_processor(runs, 0.0)?, on_gpu(runs)?);
    let count = runs.len() as f32;
    let mean = exact.iter().map(|sample| brightest(*sample).min(1.0)).sum::<f32>() / count;
    let tolerance = |own: Vec4| TOLERANCE * (brightest(own) + mean);
    let differing: Vec<usize> =
        (0..runs.len()).filter(|at| brightest(rounded[*at] - exact[*at]) > tolerance(exact[*at])).collect();
    if std::env::var("DBG").is_ok() {
        eprintln!("differing {}", differing.len());
    }
    if differing.len() as f32 <= MOST_WRONG * count {
        return Some(true);
    }
    let errors = differing.iter().map(|at| (rounded[*at] - exact[*at]).clamp(Vec4::splat(-mean), Vec4::splat(mean)));
    if is_biased(errors, 5.0, 0.01 * count * mean) {
        return Some(false);
    }

    let suspects = &differing[..differing.len().min(MOST_SUSPECTS)];
    let mut steady = suspects.to_vec();
    for shift in NUDGES {
        let mut nudged = on_processor(&steady.iter().map(|at| runs[*at]).collect::<Vec<_>>(), shift)?.into_iter();
        steady.retain(|at| nudged.next().is_some_and(|own| brightest(own - exact[*at]) <= tolerance(exact[*at])));
    }
    let retries = |[x, y, ..]: Run| (0..RETRIES as u32).map(move |index| [x, y, index, 1]);
    let again: Vec<Run> = steady.iter().flat_map(|at| retries(runs[*at])).collect();
    let (exact, rounded) = (on_processor(&again, 0.0)?, on_gpu(&again)?);
    let is_wrong = |(exact, rounded): &(&[Vec4], &[Vec4])| {
        let errors = rounded.iter().zip(*exact).map(|(rounded, exact)| *rounded - *exact);
        is_biased(errors, 2.0, exact.iter().map(|own| tolerance(*own)).sum())
    };
    let wrong = exact.chunks(RETRIES).zip(rounded.chunks(RETRIES)).filter(is_wrong).count();
    if std::env::var("DBG").is_ok() {
        eprintln!("differing steady {} wrong {wrong}", again.len() / RETRIES);
    }
    Some((wrong * differing.len() / suspects.len()) as f32 <= MOST_WRONG * count)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tracer::math::random::{stir, unit};

    /// The processor's picture is given its shift, and the GPU's is not.
    fn verdict(on_processor: impl Fn(Run, f64) -> f64, on_gpu: impl Fn(Run) -> f64) -> bool {
        let runs: Vec<Run> = (0..SAMPLES as u32).map(|at| [at % 64, at / 64, at, 1]).collect();
        let exact =
            |runs: &[Run], shift| Some(runs.iter().map(|run| Vec4::splat(on_processor(*run, shift) as f32)).collect());
        agree(&runs, exact, |runs| Some(runs.iter().map(|run| Vec4::splat(on_gpu(*run) as f32)).collect())).unwrap()
    }

    fn chance(words: &[u32]) -> f64 {
        unit(words.iter().fold(7, |bits, word| stir(bits ^ u64::from(*word))))
    }

    #[test]
    fn noise_may_differ_but_not_its_mean() {
        let noise = |[x, y, index, _]: Run, _| chance(&[x, y, index]);
        assert!(verdict(noise, |[x, y, index, _]| chance(&[x, y, index, 1])));
        assert!(!verdict(noise, |[x, y, index, _]| 0.85 * chance(&[x, y, index, 1])));
    }

    #[test]
    fn a_fractal_may_differ_at_one_sample_but_not_a_pattern() {
        let other = |[x, y, ..]: Run| chance(&[x, y, 9]);
        assert!(verdict(|[x, y, ..], shift| chance(&[x, y]) + shift * 10.0, other));
        assert!(!verdict(|[x, y, ..], _| chance(&[x, y]), other));
    }

    #[test]
    fn a_patch_of_a_hundredth_of_the_picture_is_found() {
        assert!(!verdict(|_, _| 0.5, |[x, y, ..]| if x < 6 && y < 7 { 0.4 } else { 0.5 }));
        assert!(verdict(|_, _| 0.5, |[x, y, ..]| if x < 2 && y < 2 { 0.4 } else { 0.501 }));
    }
}
