//! How light becomes pixel values.

use super::Tonemap;
use crate::tracer::math::{Rgb, color};
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encoding {
    Srgb,
    Linear,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ImageSettings {
    pub width: u32,
    pub height: u32,
    /// In stops.
    pub exposure: f32,
    pub tonemap: Tonemap,
    pub encoding: Encoding,
    /// Whether camera rays that miss leave the pixel clear.
    pub transparent: bool,
    /// Whether eight-bit values are dithered, so that gradients show no bands.
    pub dither: bool,
}

impl Encoding {
    /// A linear value as it is stored, from 0 to 1.
    pub fn encode(self, linear: f32) -> f32 {
        if self == Self::Srgb { color::linear_to_srgb(linear.into()) as f32 } else { linear }
    }

    /// The linear value that a byte stands for.
    #[inline(always)]
    pub fn decode(self, byte: u8) -> f32 {
        if self == Self::Srgb { SRGB_LEVELS[usize::from(byte)] } else { f32::from(byte) / 255.0 }
    }

    #[inline(always)]
    fn nearest(self, linear: f32) -> u8 {
        if self == Self::Srgb { srgb_byte(linear) } else { (linear * 255.0 + 0.5) as u8 }
    }

    /// One of the two bytes that a value lies between: the upper if it is more than `threshold` of the way there.
    #[inline(always)]
    fn dithered(self, linear: f32, threshold: f32) -> u8 {
        let nearest = self.nearest(linear);
        let lower = (nearest - u8::from(linear < self.decode(nearest))).min(254);
        let (low, high) = (self.decode(lower), self.decode(lower + 1));
        lower + u8::from(linear - low > threshold * (high - low))
    }
}

impl ImageSettings {
    /// The nearest bytes to a colour that has had its exposure.
    #[inline(always)]
    pub fn bytes(&self, color: Rgb) -> [u8; 3] {
        let [r, g, b] = self.tonemap.apply(color).to_array();
        [self.encoding.nearest(r), self.encoding.nearest(g), self.encoding.nearest(b)]
    }

    /// Bytes that have the colour on average over neighbouring pixels. One that eight bits can hold stays exact.
    #[inline(always)]
    pub fn dithered_bytes(&self, color: Rgb, x: u32, y: u32) -> [u8; 3] {
        /// Keeps rounding errors from tipping an exact colour over.
        const MARGIN: f32 = 1.0 / 32.0;
        // Roberts's R2 sequence spreads the thresholds evenly over any patch.
        let turn = x.wrapping_mul(0xc13f_a9a9).wrapping_add(y.wrapping_mul(0x91e1_0da5));
        let threshold = (f32::from((turn >> 16) as u16) / 65_536.0).clamp(MARGIN, 1.0 - MARGIN);
        self.tonemap.apply(color).to_array().map(|linear| self.encoding.dithered(linear, threshold))
    }
}

static SRGB_LEVELS: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| color::srgb_to_linear(byte as f64 / 255.0) as f32));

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
