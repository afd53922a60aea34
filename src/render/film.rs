//! Sums of samples, kept tile by tile.

use glam::Vec4;

pub const TILE: u32 = 32;

#[derive(Clone)]
pub struct Tile {
    pub left: u32,
    pub top: u32,
    pub width: u32,
    pub height: u32,
    /// How many samples each of its pixels has had.
    pub samples: u32,
    /// Row by row: the sum of the colours, and of the samples that hit something. Empty before the first sample.
    pub sums: Vec<Vec4>,
}

impl Tile {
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
    pub fn new(width: u32, height: u32) -> Self {
        let tile = |left: u32, top: u32| Tile {
            left,
            top,
            width: TILE.min(width - left),
            height: TILE.min(height - top),
            samples: 0,
            sums: vec![],
        };
        let starts = |end: u32| (0..end).step_by(TILE as usize);
        Self { width, height, tiles: starts(height).flat_map(|y| starts(width).map(move |x| tile(x, y))).collect() }
    }
}
