//! Sums of samples, kept tile by tile, and the picture that is developed from them.

mod adaptive;
mod denoise;
mod layer;
mod look;
mod picture;
mod shard;
mod tonemap;

pub use adaptive::NoiseTarget;
pub use layer::{Layer, Pass};
pub use look::{Encoding, ImageSettings};
pub use picture::Picture;
pub use shard::Shard;
pub use tonemap::Tonemap;

use glam::Vec4;
use std::sync::Arc;

pub const TILE: u32 = 32;

#[derive(Clone)]
pub struct Tile {
    pub left: u32,
    pub top: u32,
    pub width: u32,
    pub height: u32,
    /// How many samples each of its pixels has had.
    pub samples: u32,
    /// How many it seems to need to meet a [`NoiseTarget`], once it has been judged.
    pub enough: Option<u32>,
    /// Row by row: the sum of the colours, and of the samples that hit something. Empty before the first sample.
    /// A picture that is developed from them shares them.
    pub sums: Arc<[Vec4]>,
    /// Likewise, if the render keeps them.
    pub guides: Vec<Guide>,
}

/// What a denoiser goes by, summed over the samples.
#[derive(Clone, Copy, Default)]
pub struct Guide {
    /// The surface's colour, and the square of the sample's brightness.
    pub albedo: Vec4,
    /// Its normal, and its distance.
    pub normal: Vec4,
}

impl Guide {
    /// The albedo of one path, which gathered `light`. If it met no surface, it shows the sky or a light, perhaps by way
    /// of mirrors. That counts as a pattern, so that a glint stays where it is.
    #[inline]
    pub fn albedo_or(&self, light: Vec4) -> Vec4 {
        if self.normal.w == 0.0 { light } else { self.albedo }
    }

    /// The sum with the guide of one more sample.
    #[inline]
    pub fn with(self, one: &Self, sample: Vec4) -> Self {
        let albedo = one.albedo_or(sample).with_w(brightness(sample).powi(2));
        Self { albedo: self.albedo + albedo, normal: self.normal + one.normal }
    }

    /// The variance of the brightness of a pixel that is the `mean` of `count` samples. One sample may be all noise.
    #[inline]
    fn variance(&self, mean: Vec4, count: f32) -> f32 {
        let square = self.albedo.w / count;
        if count > 1.0 { (square - brightness(mean).powi(2)).max(0.0) / (count - 1.0) } else { square }
    }
}

#[inline]
fn brightness(color: Vec4) -> f32 {
    (color.x + color.y + color.z) * (1.0 / 3.0)
}

impl Tile {
    /// How many pixels it has.
    pub fn area(&self) -> usize {
        (self.width * self.height) as usize
    }

    /// The places of its pixels in the picture, in the order of `sums`.
    pub fn pixels(&self) -> impl Iterator<Item = (u32, u32)> + use<> {
        let columns = self.left..self.left + self.width;
        (self.top..self.top + self.height).flat_map(move |y| columns.clone().map(move |x| (x, y)))
    }
}

#[derive(Clone)]
pub struct Film {
    pub width: u32,
    pub height: u32,
    /// Row by row.
    pub tiles: Vec<Tile>,
}

impl Film {
    /// The tile that holds a pixel.
    pub fn tile_at(&mut self, x: u32, y: u32) -> Option<&mut Tile> {
        let index = self.index_at(x, y);
        self.tiles.get_mut(index)
    }

    #[inline]
    fn index_at(&self, x: u32, y: u32) -> usize {
        (y / TILE) as usize * self.width.div_ceil(TILE) as usize + (x / TILE) as usize
    }

    /// The fewest samples of any tile that is not finished with so many.
    pub fn least_unfinished(&self, samples: u32) -> Option<u32> {
        self.tiles.iter().filter(|tile| !tile.is_finished(samples)).map(|tile| tile.samples).min()
    }

    /// The samples that its pixels have had, on average.
    pub fn samples(&self) -> f64 {
        self.tiles.iter().map(|tile| f64::from(tile.samples) * tile.area() as f64).sum::<f64>()
            / f64::from(self.width)
            / f64::from(self.height)
    }

    pub fn new(width: u32, height: u32) -> Self {
        let tile = |left: u32, top: u32| Tile {
            left,
            top,
            width: TILE.min(width - left),
            height: TILE.min(height - top),
            samples: 0,
            enough: None,
            sums: Arc::default(),
            guides: vec![],
        };
        let starts = |end: u32| (0..end).step_by(TILE as usize);
        Self { width, height, tiles: starts(height).flat_map(|y| starts(width).map(move |x| tile(x, y))).collect() }
    }
}
