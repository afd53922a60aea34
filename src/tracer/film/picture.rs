//! A finished picture, and the way from light to bytes.

use super::{Encoding, ImageSettings, Tonemap};
use super::{Film, TILE, Tile};
use crate::tracer::math::{Rgb, color};
use glam::Vec4;
use rayon::prelude::*;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, LazyLock};

/// Linear values with exposure applied: the colour of each pixel, and the share of it that is covered.
///
/// They are worked out as they are read, since a copy of the film would double the memory that a large picture takes.
#[derive(Clone)]
pub struct Picture {
    pub look: ImageSettings,
    /// One for each tile of a film of its size.
    blocks: Vec<Block>,
}

#[derive(Clone)]
struct Block {
    width: usize,
    sums: Arc<[Vec4]>,
    samples: f32,
    gain: Vec4,
}

impl Block {
    fn filled(tile: &Tile, pixel: impl Fn(u32, u32) -> Vec4) -> Self {
        let sums = tile.pixels().map(|(x, y)| pixel(x, y)).collect();
        Self { width: tile.width as usize, sums, samples: 1.0, gain: Vec4::ONE }
    }

    #[inline]
    fn row(&self, y: usize) -> impl Iterator<Item = Vec4> {
        let sums = &self.sums[y * self.width..][..self.width];
        sums.iter().map(|sum| (*sum / self.samples * self.gain).min(Vec4::splat(f32::MAX)))
    }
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
    /// Of the size that `look` has, from the pixel at each `x` and `y`.
    pub fn from_fn(look: ImageSettings, pixel: impl Fn(u32, u32) -> Vec4 + Sync) -> Self {
        let tiles = Film::new(look.width, look.height).tiles;
        Self { look, blocks: tiles.par_iter().map(|tile| Block::filled(tile, &pixel)).collect() }
    }

    fn develop(film: &Film, look: ImageSettings) -> Self {
        let gain = Rgb::splat(look.exposure.exp2()).extend(1.0);
        let black: Arc<[Vec4]> = vec![Vec4::ZERO; (TILE * TILE) as usize].into();
        let block = |tile: &Tile| {
            let sums = if tile.sums.is_empty() { &black } else { &tile.sums }.clone();
            Block { width: tile.width as usize, sums, samples: tile.samples.max(1) as f32, gain }
        };
        let look = ImageSettings { width: film.width, height: film.height, ..look };
        Self { look, blocks: film.tiles.iter().map(block).collect() }
    }

    /// The blocks that a row of pixels runs through.
    fn band(&self, y: u32) -> &[Block] {
        let across = self.look.width.div_ceil(TILE) as usize;
        &self.blocks[(y / TILE) as usize * across..][..across]
    }

    #[inline]
    pub fn row(&self, y: u32) -> impl Iterator<Item = Vec4> {
        self.band(y).iter().flat_map(move |block| block.row((y % TILE) as usize))
    }

    /// Row by row from the top.
    pub fn pixels(&self) -> impl Iterator<Item = Vec4> {
        (0..self.look.height).flat_map(|y| self.row(y))
    }

    pub fn pixel(&self, x: u32, y: u32) -> Vec4 {
        self.band(y)[(x / TILE) as usize].row((y % TILE) as usize).nth((x % TILE) as usize).unwrap_or_default()
    }

    /// The pixel at a point, given as shares of the width and the height.
    pub fn at(&self, x: f64, y: f64) -> Vec4 {
        let place = |share: f64, side: u32| ((share * f64::from(side)) as u32).min(side - 1);
        self.pixel(place(x, self.look.width), place(y, self.look.height))
    }

    /// Fills the tiles of `film` that have no sample yet from a picture of any size.
    pub fn over(mut self, film: &Film, under: &Self) -> Self {
        let share = |at: u32, side: u32| (f64::from(at) + 0.5) / f64::from(side);
        for (tile, block) in film.tiles.iter().zip(&mut self.blocks).filter(|(tile, _)| tile.samples == 0) {
            *block = Block::filled(tile, |x, y| under.at(share(x, film.width), share(y, film.height)));
        }
        self
    }

    /// Tone-mapped and encoded: three bytes a pixel.
    pub fn to_rgb8(&self) -> Vec<u8> {
        self.to_bytes(|pixel| self.encode(Rgb::from_vec4(pixel)))
    }

    /// Likewise with alpha, by which the colour is not multiplied.
    pub fn to_rgba8(&self) -> Vec<u8> {
        self.to_bytes(|pixel| {
            let [r, g, b] = self.encode(Rgb::from_vec4(pixel) / pixel.w.max(f32::MIN_POSITIVE));
            [r, g, b, (pixel.w * 255.0 + 0.5) as u8]
        })
    }

    fn to_bytes<const N: usize>(&self, encode: impl Fn(Vec4) -> [u8; N] + Sync) -> Vec<u8> {
        let width = self.look.width as usize;
        let mut bytes = vec![[0; N]; width * self.look.height as usize];
        bytes.par_chunks_mut(width).zip(0..self.look.height).with_min_len(8).for_each(|(row, y)| {
            for (bytes, block) in row.chunks_mut(TILE as usize).zip(self.band(y)) {
                for (bytes, pixel) in bytes.iter_mut().zip(block.row((y % TILE) as usize)) {
                    *bytes = encode(pixel);
                }
            }
        });
        bytes.into_flattened()
    }

    #[inline(always)]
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
        let [r, g, b] = mapped.max(Rgb::ZERO).min(Rgb::ONE).to_array();
        match self.look.encoding {
            Encoding::Linear => [r, g, b].map(|v| (v * 255.0 + 0.5) as u8),
            Encoding::Srgb => [srgb_byte(r), srgb_byte(g), srgb_byte(b)],
        }
    }
}

/// Finer than the narrowest step of the sRGB curve, so that a cell holds at most one.
const CELLS: usize = 4096;

/// For the cell round each multiple of its width: the byte at its start, and the value from which the next byte is nearer.
static SRGB_STEPS: LazyLock<Vec<(u8, f32)>> = LazyLock::new(|| {
    let steps: Vec<f32> = (0..256).map(|byte| color::srgb_to_linear((f64::from(byte) + 0.5) / 255.0) as f32).collect();
    let cell = |i: usize| steps.partition_point(|step| *step <= (i as f32 - 0.5) / CELLS as f32);
    (0..=CELLS).map(cell).map(|byte| (byte as u8, steps[byte])).collect()
});

#[inline(always)]
fn srgb_byte(linear: f32) -> u8 {
    // Adding this leaves the nearest whole number in the low bits, which is quicker than a cast.
    const ROUNDER: f32 = 8_388_608.0;
    let (byte, step) = SRGB_STEPS[((linear * CELLS as f32 + ROUNDER).to_bits() - ROUNDER.to_bits()) as usize];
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
