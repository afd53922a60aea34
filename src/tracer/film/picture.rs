//! A finished picture, and the way from light to bytes.

use super::{Film, ImageSettings, Layer, TILE, Tile};
use crate::tracer::math::Rgb;
use glam::Vec4;
use rayon::prelude::*;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// Linear values with exposure applied: the colour of each pixel, and the share of it that is covered.
///
/// They are worked out as they are read, since a copy of the film would double the memory that a large picture takes.
#[derive(Clone)]
pub struct Picture {
    pub look: ImageSettings,
    pub layers: Vec<Layer>,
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

    /// Whether a pixel equals one beside it and one above or below. A flat colour has no bands to hide.
    #[inline]
    fn is_flat_at(&self, x: usize, y: usize) -> bool {
        let equals = |at: usize| self.sums.get(at).is_none_or(|other| *other == self.sums[y * self.width + x]);
        equals(y * self.width + (x ^ 1).min(self.width - 1)) && equals((y ^ 1) * self.width + x)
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
        Self { look, layers: Vec::new(), blocks: tiles.par_iter().map(|tile| Block::filled(tile, &pixel)).collect() }
    }

    fn develop(film: &Film, look: ImageSettings) -> Self {
        let gain = Rgb::splat(look.exposure.exp2()).extend(1.0);
        let black: Arc<[Vec4]> = vec![Vec4::ZERO; (TILE * TILE) as usize].into();
        let block = |tile: &Tile| {
            let sums = if tile.sums.is_empty() { &black } else { &tile.sums }.clone();
            Block { width: tile.width as usize, sums, samples: tile.samples.max(1) as f32, gain }
        };
        let look = ImageSettings { width: film.width, height: film.height, ..look };
        Self { look, layers: Vec::new(), blocks: film.tiles.iter().map(block).collect() }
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
        self.repaint(film, |tile| tile.samples == 0, |x, y| under.at(share(x, film.width), share(y, film.height)));
        self
    }

    /// Gives new pixels to the chosen tiles of the film that it was developed from.
    pub(super) fn repaint(
        &mut self,
        film: &Film,
        is_chosen: impl Fn(&Tile) -> bool,
        pixel: impl Fn(u32, u32) -> Vec4 + Sync,
    ) {
        let chosen: Vec<_> = film.tiles.iter().zip(&mut self.blocks).filter(|(tile, _)| is_chosen(tile)).collect();
        chosen.into_par_iter().for_each(|(tile, block)| *block = Block::filled(tile, &pixel));
    }

    /// Tone-mapped and encoded: three bytes a pixel.
    pub fn to_rgb8(&self) -> Vec<u8> {
        self.to_bytes(Rgb::from_vec4, |bytes, _| bytes)
    }

    /// Likewise with alpha, by which the colour is not multiplied.
    pub fn to_rgba8(&self) -> Vec<u8> {
        self.to_bytes(
            |pixel| Rgb::from_vec4(pixel) / pixel.w.max(f32::MIN_POSITIVE),
            |[r, g, b], alpha| [r, g, b, (alpha * 255.0 + 0.5) as u8],
        )
    }

    fn to_bytes<const N: usize>(
        &self,
        color: impl Fn(Vec4) -> Rgb + Sync,
        pack: impl Fn([u8; 3], f32) -> [u8; N] + Sync,
    ) -> Vec<u8> {
        let look = self.look;
        let mut bytes = vec![[0; N]; look.width as usize * look.height as usize];
        bytes.par_chunks_mut(look.width as usize).zip(0..look.height).with_min_len(8).for_each(|(row, y)| {
            let down = (y % TILE) as usize;
            for ((bytes, block), left) in
                row.chunks_mut(TILE as usize).zip(self.band(y)).zip((0..).step_by(TILE as usize))
            {
                for (along, (bytes, pixel)) in bytes.iter_mut().zip(block.row(down)).enumerate() {
                    let rgb = match look.dither && !block.is_flat_at(along, down) {
                        true => look.dithered_bytes(color(pixel), left + along as u32, y),
                        false => look.bytes(color(pixel)),
                    };
                    *bytes = pack(rgb, pixel.w);
                }
            }
        });
        bytes.into_flattened()
    }
}
