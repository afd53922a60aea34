//! An edge-aware filter: wavelets with holes, which stop where the guides change or the difference is more than noise.
//!
//! It smooths the light that falls on a surface and not the surface's colour, so patterns stay sharp.

use super::Picture;
use super::film::{Film, brightness};
use glam::{Vec3A, Vec4};
use rayon::prelude::*;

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

pub fn denoise(film: &Film, picture: &mut Picture) {
    let (width, gain) = (film.width as usize, picture.look.exposure.exp2());
    // The light of each pixel, and the variance of its brightness.
    let (mut light, mut features) =
        (vec![Vec4::ZERO; picture.pixels.len()], vec![Feature::default(); picture.pixels.len()]);
    for tile in &film.tiles {
        let count = tile.samples as f32;
        for (((x, y), sum), guide) in tile.pixels().zip(&tile.sums).zip(&tile.guides) {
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
        light = (0..light.len())
            .into_par_iter()
            .with_min_len(1024)
            .map(|at| smoothed(&light, &features, width, at, 1 << level))
            .collect();
    }
    for ((pixel, light), feature) in picture.pixels.iter_mut().zip(light).zip(features) {
        *pixel = (Vec3A::from_vec4(light) * feature.albedo * gain).extend(pixel.w);
    }
}

fn smoothed(light: &[Vec4], features: &[Feature], width: usize, at: usize, stride: isize) -> Vec4 {
    let (x, y, height) = (at % width, at / width, light.len() / width);
    let near = |dx: isize, dy: isize| {
        Some(
            y.checked_add_signed(dy).filter(|y| *y < height)? * width
                + x.checked_add_signed(dx).filter(|x| *x < width)?,
        )
    };
    let (own, here) = (features[at], brightness(light[at]));
    if own.normal == Vec4::ZERO && light[at].w == 0.0 {
        return light[at];
    }
    // One pixel's variance is itself noisy.
    let noise = (0..9)
        .filter_map(|i| near(i % 3 - 1, i / 3 - 1))
        .map(|other| light[other].w.min(30.0 * light[at].w + 0.1 * here * here))
        .sum::<f32>()
        / 9.0;
    let (mut sum, mut total) = (Vec4::ZERO, 0.0);
    for (dy, down) in (-2..).zip(KERNEL) {
        for (dx, along) in (-2..).zip(KERNEL) {
            let Some(other) = near(dx * stride, dy * stride) else { continue };
            let (theirs, step) = (features[other], features[other].normal - own.normal);
            let misfit = Vec3A::from_vec4(step).length_squared() * 12.0
                + (step.w / (own.normal.w * 0.06 * stride as f32 + 1e-30)).abs().min(1e9)
                + ((theirs.albedo - own.albedo) / (theirs.albedo + own.albedo + 0.5)).length_squared() * 12.0
                + (brightness(light[other]) - here).powi(2) / (9.0 * (noise + light[other].w.min(9.0 * noise)) + 1e-12);
            // Close to exp(-misfit).
            let weight = down * along * (1.0 - misfit / 4.0).max(0.0).powi(4);
            sum += light[other] * Vec4::new(weight, weight, weight, weight * weight);
            total += weight;
        }
    }
    sum / Vec4::new(total, total, total, total * total)
}
