//! A picture that repeats, and is read between its pixels.

use crate::math::color::srgb_to_linear;
use std::sync::{LazyLock, OnceLock};

/// Three values a pixel, row by row from the top.
pub enum Texels {
    Srgb(Vec<u8>),
    /// Finite, and not negative.
    Linear(Vec<f32>),
}

pub struct Texture {
    pub width: usize,
    pub height: usize,
    texels: Texels,
    brightest: OnceLock<f32>,
}

static LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| srgb_to_linear(byte as f64 / 255.0) as f32));

impl Texture {
    pub fn new(width: usize, height: usize, texels: Texels) -> Self {
        Self { width, height, texels, brightest: OnceLock::new() }
    }

    pub fn brightest(&self) -> f32 {
        *self.brightest.get_or_init(|| match &self.texels {
            Texels::Srgb(_) => 1.0,
            Texels::Linear(values) => values.iter().copied().fold(0.0, f32::max),
        })
    }

    /// The bilinear value, and its slopes along `u` and `v`. (0, 0) is the lower left corner.
    pub fn sample(&self, channel: usize, u: f64, v: f64) -> (f64, [f64; 2]) {
        let neighbours = |share: f64, side: usize| {
            let at = (share - share.floor()) * side as f64 + 0.5;
            let next = (at as usize).min(side);
            (if next == 0 { side - 1 } else { next - 1 }, if next == side { 0 } else { next }, at - next as f64)
        };
        let ((left, right, across), (top, bottom, down)) =
            (neighbours(u, self.width), neighbours(1.0 - v, self.height));
        let at = |x: usize, y: usize| {
            let index = (y * self.width + x) * 3 + channel;
            f64::from(match &self.texels {
                Texels::Srgb(bytes) => LINEAR[usize::from(bytes[index])],
                Texels::Linear(values) => values[index],
            })
        };
        let row = |y: usize| {
            let (start, rise) = (at(left, y), at(right, y) - at(left, y));
            (start + rise * across, rise)
        };
        let (upper, lower) = (row(top), row(bottom));
        let slopes =
            [(upper.1 + (lower.1 - upper.1) * down) * self.width as f64, (upper.0 - lower.0) * self.height as f64];
        (upper.0 + (lower.0 - upper.0) * down, slopes)
    }
}
