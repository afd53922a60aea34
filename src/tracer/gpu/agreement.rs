//! Whether 32 bits hold a shot. Both devices draw the same numbers for a sample, so they give it the same light unless
//! rounding has changed its path. Some samples are therefore taken on both.
//!
//! That finds what no rule about sizes would: a thin coat, a pattern far from its origin, a function that cancels its own
//! digits, and a driver's faults too.

use crate::tracer::integrator::{Dispatcher, Pass, Run};
use glam::{Vec4, Vec4Swizzles};

const MOST_SAMPLES: u64 = 16_384;
/// Two samples differ if they are this share apart, of themselves and of the picture's mean.
const TOLERANCE: f32 = 0.03;
/// A sample that changes when it is moved by any of these shares of a pixel is mere chance, as on a fractal.
const NUDGES: [f64; 4] = [0.1, -0.1, 0.03, -0.03];
/// So many of the others are looked into. Chance repeats itself neither in their own pixels nor in those round them.
const MOST_SUSPECTS: usize = 256;
const SIDE: u32 = 4;
const RETRIES: usize = (SIDE * SIDE) as usize;
/// The share of the pixels that may be wrong, as some at edges always are; and how many of a square of them.
const MOST_WRONG: f32 = 0.003;
const MOST_IN_SQUARE: usize = 5;

/// Gives `None` if the work is stopped, or the dispatcher gives that.
pub fn holds(pass: &Pass, dispatcher: &mut impl Dispatcher) -> Option<bool> {
    let on_gpu = |runs: &[Run]| {
        let mut outputs = vec![Vec4::ZERO; runs.len() * pass.outputs()];
        dispatcher.add(runs, &mut outputs)?;
        Some(outputs.into_iter().step_by(pass.outputs()).collect())
    };
    agree([pass.shot.image.width, pass.shot.image.height], |runs, shift| pass.on_processor(runs, shift), on_gpu)
}

/// They lie on an even grid, and depend on the picture's size alone, so that all the shards decide alike.
fn spread([width, height]: [u32; 2]) -> Vec<Run> {
    let step = (u64::from(width) * u64::from(height)).div_ceil(MOST_SAMPLES).isqrt() as u32;
    let step = (step..).find(|step| u64::from(width.div_ceil(*step) * height.div_ceil(*step)) <= MOST_SAMPLES);
    let places = |end: u32| (0..end).step_by(step.unwrap_or(1) as usize);
    places(height).flat_map(|y| places(width).map(move |x| [x, y, 0, 1])).collect()
}

fn brightest(sample: Vec4) -> f32 {
    sample.xyz().abs().max_element()
}

/// Whether the sum of some errors is more than `allowed`, and than chance makes of them.
fn is_biased(errors: impl Iterator<Item = Vec4>, deviations: f32, allowed: f32) -> bool {
    let (sum, squares) =
        errors.fold((Vec4::ZERO, Vec4::ZERO), |(sum, squares), error| (sum + error, squares + error * error));
    sum.xyz().abs().cmpgt((squares.xyz().sqrt() * deviations).max(glam::Vec3::splat(allowed))).any()
}

/// A sample, as the processor and the GPU have it.
#[derive(Clone, Copy)]
struct Pair {
    run: Run,
    exact: Vec4,
    error: Vec4,
}

fn agree(
    size: [u32; 2],
    on_processor: impl Fn(&[Run], f64) -> Option<Vec<Vec4>>,
    mut on_gpu: impl FnMut(&[Run]) -> Option<Vec<Vec4>>,
) -> Option<bool> {
    let mut on_both = |runs: Vec<Run>| {
        let both = on_processor(&runs, 0.0)?.into_iter().zip(on_gpu(&runs)?);
        Some(
            both.zip(runs)
                .map(|((exact, rounded), run)| Pair { run, exact, error: rounded - exact })
                .collect::<Vec<_>>(),
        )
    };
    let all = on_both(spread(size))?;
    let count = all.len() as f32;
    let mean = all.iter().map(|pair| brightest(pair.exact).min(1.0)).sum::<f32>() / count;
    let tolerance = |pair: &Pair| TOLERANCE * (brightest(pair.exact) + mean);
    let differs = |pair: &Pair| brightest(pair.error) > tolerance(pair);
    let steady = |mut pairs: Vec<Pair>| {
        for shift in NUDGES {
            let mut nudged = on_processor(&pairs.iter().map(|pair| pair.run).collect::<Vec<_>>(), shift)?.into_iter();
            // A small ball's shading changes with any move, but by far less than a wrong colour does.
            let leeway = |pair: &Pair| tolerance(pair).max(brightest(pair.error) / 4.0);
            pairs.retain(|pair| nudged.next().is_some_and(|own| brightest(own - pair.exact) <= leeway(pair)));
        }
        Some(pairs)
    };

    let differing: Vec<Pair> = all.into_iter().filter(differs).collect();
    let errors = differing.iter().map(|pair| pair.error.clamp(Vec4::splat(-mean), Vec4::splat(mean)));
    if is_biased(errors, 5.0, 0.01 * count * mean) {
        return Some(false);
    }
    let suspects = steady(differing)?;
    let thinning = suspects.len().div_ceil(MOST_SUSPECTS).max(1);
    let pixels = || suspects.iter().step_by(thinning).map(|pair| [pair.run[0], pair.run[1]]);

    let again = on_both(pixels().flat_map(|[x, y]| (0..RETRIES as u32).map(move |index| [x, y, index, 1])).collect())?;
    let is_wrong =
        |pixel: &[Pair]| is_biased(pixel.iter().map(|pair| pair.error), 2.0, pixel.iter().map(tolerance).sum());
    let wrong: Vec<Run> = again.chunks(RETRIES).filter(|pixel| is_wrong(pixel)).map(|pixel| pixel[0].run).collect();
    if (wrong.len() * thinning) as f32 > MOST_WRONG * count + 1.0 {
        return Some(false);
    }

    // A pixel just outside the picture is sampled as any other.
    let round = |[x, y, ..]: Run| {
        (0..SIDE * SIDE).map(move |at| [(x + at % SIDE).wrapping_sub(1), (y + at / SIDE).wrapping_sub(1), 0, 1])
    };
    for square in on_both(wrong.into_iter().flat_map(round).collect())?.chunks(RETRIES) {
        let differing: Vec<Pair> = square.iter().copied().filter(differs).collect();
        if differing.len() > MOST_IN_SQUARE && steady(differing)?.len() > MOST_IN_SQUARE {
            return Some(false);
        }
    }
    Some(true)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tracer::math::random::{stir, unit};

    /// The processor's picture is given its shift, and the GPU's is not.
    fn verdict(on_processor: impl Fn(Run, f64) -> f64, on_gpu: impl Fn(Run) -> f64) -> bool {
        let exact =
            |runs: &[Run], shift| Some(runs.iter().map(|run| Vec4::splat(on_processor(*run, shift) as f32)).collect());
        agree([400, 300], exact, |runs| Some(runs.iter().map(|run| Vec4::splat(on_gpu(*run) as f32)).collect()))
            .unwrap()
    }

    fn chance(words: &[u32]) -> f64 {
        unit(words.iter().fold(7, |bits, word| stir(bits ^ u64::from(*word))))
    }

    #[test]
    fn noise_may_differ_but_not_its_mean() {
        let noise = |[x, y, index, _]: Run, shift: f64| chance(&[x, y, index, (shift as f32).to_bits()]);
        assert!(verdict(noise, |[x, y, index, _]| chance(&[x, y, index, 1])));
        assert!(!verdict(noise, |[x, y, index, _]| 0.9 * chance(&[x, y, index, 1])));
    }

    #[test]
    fn a_fractal_may_differ_at_one_sample_but_not_a_pattern() {
        let other = |[x, y, ..]: Run| chance(&[x, y, 9]);
        assert!(verdict(|[x, y, ..], shift| chance(&[x, y]) + shift * 10.0, other));
        assert!(!verdict(|[x, y, ..], _| chance(&[x, y]), other));
    }

    #[test]
    fn a_small_patch_is_found_and_lone_pixels_pass() {
        assert!(!verdict(
            |_, _| 0.5,
            |[x, y, ..]| if (100..104).contains(&x) && (50..54).contains(&y) { 0.4 } else { 0.5 }
        ));
        assert!(verdict(|_, _| 0.5, |[x, y, ..]| if chance(&[x, y]) < 0.001 { 0.0 } else { 0.501 }));
    }

    #[test]
    fn the_grid_is_as_fine_as_its_budget_allows() {
        let counts = [[1, 1], [128, 128], [1920, 1080], [65_535, 1], [12_000, 12_000]].map(|size| spread(size).len());
        assert_eq!(counts, [1, 16_384, 14_400, 16_384, 16_384]);
    }
}
