//! One number for each pixel, or for each block of pixels.

use image::RgbImage;
use std::ops::Range;

pub struct Grid {
    pub width: u32,
    pub height: u32,
    /// Row by row from the top.
    values: Vec<f64>,
}

/// The places of a rectangle, row by row.
pub fn places_in(columns: Range<u32>, rows: Range<u32>) -> impl Iterator<Item = (u32, u32)> {
    rows.flat_map(move |y| columns.clone().map(move |x| (x, y)))
}

pub fn average(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

impl Grid {
    fn new(width: u32, height: u32, value: impl Fn(u32, u32) -> f64) -> Self {
        Self { width, height, values: places_in(0..width, 0..height).map(|(x, y)| value(x, y)).collect() }
    }

    /// The levels of red, green or blue, from 0 to 255.
    pub fn channel(picture: &RgbImage, channel: usize) -> Self {
        Self::new(picture.width(), picture.height(), |x, y| picture[(x, y)][channel].into())
    }

    /// A grid of the same size with other values.
    pub fn with(&self, value: impl Fn(u32, u32) -> f64) -> Self {
        Self::new(self.width, self.height, value)
    }

    pub fn map(&self, change: impl Fn(f64) -> f64) -> Self {
        self.with(|x, y| change(self.at(x, y)))
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.with(|x, y| self.at(x, y) - other.at(x, y))
    }

    pub fn at(&self, x: u32, y: u32) -> f64 {
        self.values[(y * self.width + x) as usize]
    }

    pub fn places(&self) -> impl Iterator<Item = (u32, u32)> {
        places_in(0..self.width, 0..self.height)
    }

    /// The values that are at most `reach` from a place along each axis, its own among them.
    pub fn around(&self, x: u32, y: u32, reach: u32) -> impl Iterator<Item = f64> {
        let near = |middle: u32, end: u32| middle.saturating_sub(reach)..end.min(middle + reach + 1);
        places_in(near(x, self.width), near(y, self.height)).map(|(x, y)| self.at(x, y))
    }

    /// The means of square blocks, which must fit in the grid. They overlap by half, so that no small patch is
    /// split among all that it touches, and the last ones are moved back to end at the border.
    pub fn blocks(&self, side: u32) -> Self {
        let step = side / 2;
        let count = |length: u32| (length - side).div_ceil(step) + 1;
        let span = |index: u32, length: u32| {
            let start = (index * step).min(length - side);
            start..start + side
        };
        let mean = |x, y| average(places_in(span(x, self.width), span(y, self.height)).map(|(x, y)| self.at(x, y)));
        Self::new(count(self.width), count(self.height), mean)
    }
}
