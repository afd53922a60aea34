//! A finished picture, and the way from light to bytes.

use super::{Encoding, ImageSettings, Tonemap};
use super::{Film, TILE};
use crate::tracer::math::{Rgb, color};
use glam::Vec4;
use rayon::prelude::*;
use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;

/// Linear values with exposure applied, row by row from the top.
#[derive(Clone)]
pub struct Picture {
    pub look: ImageSettings,
    /// Colour, and the share of the pixel that is covered.
    pub pixels: Vec<Vec4>,
}

impl Film {
    /// A film with no guides cannot be denoised, and is left as it is.
    pub fn develop(&self, look: ImageSettings, denoise: bool) -> Picture {
        self.develop_unless(&AtomicBool::new(false), look, denoise).expect("nothing can set that flag")
    }

    /// Gives `None` if `stop` is set before the denoiser is done.
    pub fn develop_unless(&self, stop: &AtomicBool, look: ImageSettings, denoise: bool) -> Option<Picture> {
        let mut picture = Picture::develop(self, look);
        if denoise && self.tiles.iter().any(|tile| !tile.guides.is_empty()) {
            super::denoise::denoise(self, &mut picture, stop)?;
        }
        Some(picture)
    }
}

impl Picture {
    fn develop(film: &Film, look: ImageSettings) -> Self {
        let (gain, across) = (Rgb::splat(look.exposure.exp2()).extend(1.0), film.width.div_ceil(TILE));
        let pixel = |at: u32| {
            let (x, y) = (at % film.width, at / film.width);
            let tile = &film.tiles[(y / TILE * across + x / TILE) as usize];
            let sum = tile.sums.get((y % TILE * tile.width + x % TILE) as usize);
            sum.map_or(Vec4::ZERO, |sum| (*sum / tile.samples as f32 * gain).min(Vec4::splat(f32::MAX)))
        };
        let pixels = (0..film.width * film.height).into_par_iter().with_min_len(1 << 14).map(pixel).collect();
        Self { look: ImageSettings { width: film.width, height: film.height, ..look }, pixels }
    }

    /// The pixel at a point, given as shares of the width and the height.
    pub fn at(&self, x: f64, y: f64) -> Vec4 {
        let place = |share: f64, side: u32| ((share * f64::from(side)) as usize).min(side as usize - 1);
        self.pixels[place(y, self.look.height) * self.look.width as usize + place(x, self.look.width)]
    }

    /// Fills the tiles of `film` that have no sample yet from a picture of any size.
    pub fn over(mut self, film: &Film, under: &Self) -> Self {
        let share = |at: u32, side: u32| (f64::from(at) + 0.5) / f64::from(side);
        for (x, y) in film.tiles.iter().filter(|tile| tile.samples == 0).flat_map(|tile| tile.pixels()) {
            self.pixels[y as usize * film.width as usize + x as usize] =
                under.at(share(x, film.width), share(y, film.height));
        }
        self
    }

    /// Tone-mapped and encoded: three bytes a pixel.
    pub fn to_rgb8(&self) -> Vec<u8> {
        let mut bytes = vec![0; self.pixels.len() * 3];
        bytes.par_chunks_mut(3 * 4096).zip(self.pixels.par_chunks(4096)).for_each(|(bytes, pixels)| {
            for (bytes, pixel) in bytes.chunks_exact_mut(3).zip(pixels) {
                bytes.copy_from_slice(&self.encode(Rgb::from_vec4(*pixel)));
            }
        });
        bytes
    }

    /// Likewise with alpha, by which the colour is not multiplied.
    pub fn to_rgba8(&self) -> Vec<u8> {
        let straight = |pixel: &Vec4| {
            let [r, g, b] = self.encode(Rgb::from_vec4(*pixel) / pixel.w.max(f32::MIN_POSITIVE));
            [r, g, b, (pixel.w * 255.0 + 0.5) as u8]
        };
        self.pixels.par_iter().map(straight).collect::<Vec<_>>().into_flattened()
    }

    #[inline]
    pub fn encode(&self, color: Rgb) -> [u8; 3] {
        let mapped = match self.look.tonemap {
            Tonemap::Clamp => color,
            Tonemap::Normalize => color / color.max_element().max(1.0),
            Tonemap::Reinhard => color / (color + 1.0),
            Tonemap::Aces => {
                // Narkowicz's fit to the ACES curve.
                let x = color.min(Rgb::splat(1e6)) * 0.6;
                x * (x * 2.51 + 0.03) / (x * (x * 2.43 + 0.59) + 0.14)
            }
        };
        let mapped = mapped.max(Rgb::ZERO).min(Rgb::ONE).to_array();
        match self.look.encoding {
            Encoding::Linear => mapped.map(|v| (v * 255.0 + 0.5) as u8),
            Encoding::Srgb => mapped.map(srgb_byte),
        }
    }
}

/// Finer than the narrowest step of the sRGB curve, so that a cell holds at most one.
const CELLS: usize = 4096;

/// For each cell of 0 to 1: the byte at its start, and the value from which the next byte is nearer.
static SRGB_STEPS: LazyLock<Vec<(u8, f32)>> = LazyLock::new(|| {
    let steps: Vec<f32> = (0..256).map(|byte| color::srgb_to_linear((f64::from(byte) + 0.5) / 255.0) as f32).collect();
    let cell = |i: usize| steps.partition_point(|step| *step <= i as f32 / CELLS as f32);
    (0..=CELLS).map(cell).map(|byte| (byte as u8, steps[byte])).collect()
});

#[inline]
fn srgb_byte(linear: f32) -> u8 {
    let (byte, step) = SRGB_STEPS[(linear * CELLS as f32) as usize];
    byte + u8::from(linear >= step)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_rounds_as_the_curve_does() {
        for i in 0..=100_000 {
            let linear = i as f32 / 100_000.0;
            let exact = color::linear_to_srgb(linear.into()) * 255.0;
            assert!((f64::from(srgb_byte(linear)) - exact).abs() < 0.5001, "{linear}");
        }
    }
}
