//! An edge-aware filter: wavelets with holes, which stop where the guides change or the difference is more than noise.
//!
//! It smooths the light that falls on a surface and not the surface's colour, so patterns stay sharp.

use super::Picture;
use super::{Film, brightness};
use glam::{Vec3A, Vec4};
use rayon::prelude::*;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

const LEVELS: u32 = 5;
const KERNEL: [f32; 5] = [0.25, 0.7, 1.0, 0.7, 0.25];
/// Keeps the division by a black surface finite.
const DARK: f32 = 0.02;

#[derive(Clone, Copy, Default)]
struct Feature {
    albedo: Vec3A,
    /// With the distance.
    normal: Vec4,
}

/// If `stop` is set, it leaves the picture as it was and gives `None`.
pub fn denoise(film: &Film, picture: &mut Picture, stop: &AtomicBool) -> Option<()> {
    let (width, gain) = (film.width as usize, picture.look.exposure.exp2());
    // The light of each pixel, and the variance of its brightness.
    let (mut light, mut features) =
        (vec![Vec4::ZERO; width * film.height as usize], vec![Feature::default(); width * film.height as usize]);
    for tile in &film.tiles {
        let count = tile.samples as f32;
        for (((x, y), sum), guide) in tile.pixels().zip(tile.sums.iter()).zip(&tile.guides) {
            let (at, mean, albedo) =
                (y as usize * width + x as usize, *sum / count, Vec3A::from_vec4(guide.albedo) / count + DARK);
            let variance = (guide.albedo.w / count - if count > 1.0 { brightness(mean).powi(2) } else { 0.0 }).max(0.0)
                / (count - 1.0).max(1.0);
            features[at] = Feature { albedo, normal: guide.normal / count };
            light[at] = (Vec3A::from_vec4(mean) / albedo)
                .extend(variance / brightness(albedo.extend(0.0)).powi(2))
                .min(Vec4::splat(1e18));
        }
    }
    for level in 0..LEVELS {
        let plate = Plate { light: &light, features: &features, width };
        let pixels = || (0..light.len()).into_par_iter().with_min_len(1024);
        let noise: Vec<f32> = pixels().map(|at| if stop.load(Relaxed) { 0.0 } else { plate.noise(at) }).collect();
        light = pixels()
            .map(|at| if stop.load(Relaxed) { Vec4::ZERO } else { plate.smoothed(&noise, at, 1 << level) })
            .collect();
        if stop.load(Relaxed) {
            return None;
        }
    }
    *picture = Picture::from_fn(picture.look, |x, y| {
        let at = y as usize * width + x as usize;
        (Vec3A::from_vec4(light[at]) * features[at].albedo * gain).extend(picture.pixel(x, y).w)
    });
    Some(())
}

/// How much a difference counts: of normals, of albedo, of distance for each pixel apart, and of light beside its noise.
const NORMAL: f32 = 20.0;
const ALBEDO: f32 = 3.0;
const DISTANCE: f32 = 45.0;
const LIGHT: f32 = 1.0 / 8.0;

struct Plate<'a> {
    light: &'a [Vec4],
    features: &'a [Feature],
    width: usize,
}

impl Plate<'_> {
    /// The weighted sum over the 25 pixels round one, `stride` apart, and the sum of the weights. `misfit` adds to that of
    /// the guides, and `term` takes a pixel and its weight.
    #[inline(always)]
    fn gather(
        &self,
        at: usize,
        stride: isize,
        misfit: impl Fn(usize) -> f32,
        term: impl Fn(usize, f32) -> Vec4,
    ) -> (Vec4, f32) {
        let (x, y, own) = (at % self.width, at / self.width, self.features[at]);
        let (mut sum, mut total, slope) = (Vec4::ZERO, 0.0, DISTANCE / (own.normal.w * stride as f32 + 1e-20));
        let steps = |from: usize, end: usize| {
            (-2..).zip(KERNEL).filter_map(move |(step, share)| {
                Some((from.checked_add_signed(step * stride).filter(|to| *to < end)?, share))
            })
        };
        for (y, down) in steps(y, self.light.len() / self.width) {
            for (x, along) in steps(x, self.width) {
                let (other, theirs) = (y * self.width + x, self.features[y * self.width + x]);
                let step = theirs.normal - own.normal;
                let misfit = Vec3A::from_vec4(step).length_squared() * NORMAL
                    + (step.w * slope).abs()
                    + ((theirs.albedo - own.albedo) / (theirs.albedo + own.albedo + 0.5)).length_squared() * ALBEDO
                    + misfit(other);
                // Close to exp(-misfit).
                let weight = down * along * (1.0 - misfit / 4.0).max(0.0).powi(4);
                (sum, total) = (sum + term(other, weight), total + weight);
            }
        }
        (sum, total)
    }

    /// One pixel's variance is itself noisy, so those of its like round it count too.
    fn noise(&self, at: usize) -> f32 {
        let (sum, total) = self.gather(at, 1, |_| 0.0, |other, weight| self.light[other] * weight);
        sum.w / total
    }

    fn smoothed(&self, noise: &[f32], at: usize, stride: isize) -> Vec4 {
        let here = brightness(self.light[at]);
        let misfit =
            |other: usize| (brightness(self.light[other]) - here).powi(2) * LIGHT / (noise[at] + noise[other] + 1e-12);
        let (sum, total) = self.gather(at, stride, misfit, |other, weight| {
            self.light[other] * Vec4::new(weight, weight, weight, weight * weight)
        });
        sum / Vec4::new(total, total, total, total * total)
    }
}
