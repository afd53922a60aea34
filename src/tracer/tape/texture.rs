//! A picture that repeats, and is read between its pixels.

use super::Interval;
use crate::tracer::lanes::{Color, Double, Float, Lanes, Stamp, Vec3, Wgsl, Word};
use crate::tracer::math::color::srgb_to_linear;
use arrayvec::ArrayVec;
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
    stamp: Stamp,
    /// Ever coarser, down to a single block.
    peaks: OnceLock<Vec<Peaks>>,
}

/// The greatest value of each channel in each square block of pixels.
struct Peaks {
    /// A block is two to this power wide.
    shift: u32,
    columns: usize,
    values: Vec<[f32; 3]>,
}

/// The [`Peaks::shift`] of the finest blocks. Finer ones would take nearly as much room as the picture.
const FINEST: u32 = 3;
/// The most blocks or pixels that are read to bound a rectangle.
const MOST_BLOCKS: usize = 128;

static LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| srgb_to_linear(byte as f64 / 255.0) as f32));

impl Texture {
    pub fn new(width: usize, height: usize, texels: Texels) -> Self {
        Self { width, height, texels, stamp: Stamp::default(), peaks: OnceLock::new() }
    }

    #[inline(always)]
    fn at(&self, channel: usize, x: usize, y: usize) -> f32 {
        let index = (y * self.width + x) * 3 + channel;
        match &self.texels {
            Texels::Srgb(bytes) => LINEAR[usize::from(bytes[index])],
            Texels::Linear(values) => values[index],
        }
    }

    /// No sample within these ranges is greater than this.
    pub fn brightest(&self, channel: usize, u: Interval, v: Interval) -> f32 {
        let columns = pixels_under(u, self.width);
        let rows = pixels_under(Interval::new(1.0 - v.high, 1.0 - v.low), self.height);
        let rectangles = columns.iter().flat_map(|columns| rows.iter().map(move |rows| (columns, rows)));
        rectangles.map(|(columns, rows)| self.peak(channel, *columns, *rows)).fold(0.0, f32::max)
    }

    /// Bounds a rectangle of pixels, given by its first and last column and row, by a few blocks that cover it.
    fn peak(&self, channel: usize, [left, right]: [usize; 2], [top, bottom]: [usize; 2]) -> f32 {
        let blocks = |shift: u32| {
            (top >> shift..=bottom >> shift).flat_map(move |y| (left >> shift..=right >> shift).map(move |x| (x, y)))
        };
        let are_few = |shift: u32| {
            ((right >> shift) - (left >> shift) + 1) * ((bottom >> shift) - (top >> shift) + 1) <= MOST_BLOCKS
        };
        if are_few(0) {
            return blocks(0).map(|(x, y)| self.at(channel, x, y)).fold(0.0, f32::max);
        }
        let all = self.peaks.get_or_init(|| self.find_peaks());
        let peaks = all.iter().find(|peaks| are_few(peaks.shift)).unwrap_or(&all[all.len() - 1]);
        blocks(peaks.shift).map(|(x, y)| peaks.values[y * peaks.columns + x][channel]).fold(0.0, f32::max)
    }

    fn find_peaks(&self) -> Vec<Peaks> {
        let pixel = |x: usize, y: usize| [0, 1, 2].map(|channel| self.at(channel, x, y));
        let mut all = vec![Peaks::over(self.width, self.height, FINEST, pixel)];
        while let Some(finer) = all.last().filter(|peaks| peaks.values.len() > 1) {
            let block = |x: usize, y: usize| finer.values[y * finer.columns + x];
            let coarser = Peaks::over(finer.columns, finer.values.len() / finer.columns, 1, block);
            all.push(Peaks { shift: finer.shift + 1, ..coarser });
        }
        all
    }

    /// The bilinear value, and its slopes along `u` and `v`. (0, 0) is the lower left corner.
    #[inline(always)]
    pub fn sample(&self, channel: usize, u: f64, v: f64) -> (f64, [f64; 2]) {
        let (left, right, across) = neighbours(u, self.width);
        let (top, bottom, down) = neighbours(1.0 - v, self.height);
        let at = |x: usize, y: usize| f64::from(self.at(channel, x, y));
        let row = |y: usize| {
            let (start, rise) = (at(left, y), at(right, y) - at(left, y));
            (start + rise * across, rise)
        };
        let (upper, lower) = (row(top), row(bottom));
        let slopes =
            [(upper.1 + (lower.1 - upper.1) * down) * self.width as f64, (upper.0 - lower.0) * self.height as f64];
        (upper.0 + (lower.0 - upper.0) * down, slopes)
    }

    /// [`Self::sample`] for all the channels, as lines of a shader.
    pub(super) fn record(&self, u: Double<Wgsl>, v: Double<Wgsl>) -> Color<Wgsl> {
        let neighbours = |share: Double<Wgsl>, side: usize| {
            let side = Wgsl.given(side as u32);
            let at =
                ((share - share.floor()) * side.to_float().widen() + 0.5).clamp(0.0, side.to_float().widen() + 0.5);
            let next = at.floor().to_word();
            (next.eq(0).select(side, next) - 1, next.ne(side).select(next, 0), (at - at.floor()).narrow())
        };
        let (left, right, across) = neighbours(u, self.width);
        let (top, bottom, down) = neighbours(1.0 - v, self.height);
        let (all, active) = ((self.stamp, self.width * self.height), Wgsl.mask(true));
        let at = |x: Word<Wgsl>, y: Word<Wgsl>| {
            let index = y * Wgsl.given(self.width as u32) + x;
            match &self.texels {
                Texels::Linear(values) => {
                    Wgsl.tabulated(all, index, active, |pixel| glam::Vec3A::from_slice(&values[3 * pixel..]).into())
                }
                Texels::Srgb(bytes) => {
                    let packed = |pixel: usize| {
                        bytes[3 * pixel..][..3].iter().rfold(0, |word, byte| word << 8 | u32::from(*byte))
                    };
                    let word: Word<Wgsl> = Wgsl.tabulated(all, index, active, |pixel| packed(pixel).into());
                    let linear = |shift: u32| -> Float<Wgsl> {
                        Wgsl.tabulated((self.stamp.part(1), 256), word >> shift & 255, active, |byte| {
                            LINEAR[byte].into()
                        })
                    };
                    Vec3::new(linear(0), linear(8), linear(16))
                }
            }
        };
        let blend = |from: Color<Wgsl>, to: Color<Wgsl>, share: Float<Wgsl>| from + (to - from) * share;
        blend(blend(at(left, top), at(right, top), across), blend(at(left, bottom), at(right, bottom), across), down)
    }
}

impl Peaks {
    fn over(width: usize, height: usize, shift: u32, at: impl Fn(usize, usize) -> [f32; 3]) -> Self {
        let columns = width.div_ceil(1 << shift);
        let mut values = vec![[0.0f32; 3]; columns * height.div_ceil(1 << shift)];
        for y in 0..height {
            for x in 0..width {
                let peak = &mut values[(y >> shift) * columns + (x >> shift)];
                peak.iter_mut().zip(at(x, y)).for_each(|(peak, value)| *peak = peak.max(value));
            }
        }
        Self { shift, columns, values }
    }
}

/// The two pixels that a sample lies between along one side, and how far it is from the first to the second.
#[inline(always)]
fn neighbours(share: f64, side: usize) -> (usize, usize, f64) {
    let at = (share - share.floor()) * side as f64 + 0.5;
    let next = (at as usize).min(side);
    (if next == 0 { side - 1 } else { next - 1 }, if next == side { 0 } else { next }, at - next as f64)
}

/// The first and the last pixel that samples within a range read along one side: twice, if it wraps round.
fn pixels_under(range: Interval, side: usize) -> ArrayVec<[usize; 2], 2> {
    let first = (range.low * side as f64 - 0.5).floor();
    let count = (range.high * side as f64 - 0.5).floor() + 2.0 - first;
    if !(1.0..side as f64).contains(&count) {
        return ArrayVec::from_iter([[0, side - 1]]);
    }
    let first = first.rem_euclid(side as f64) as usize;
    let last = first + count as usize - 1;
    let wrapped = last.checked_sub(side).map(|last| [0, last]);
    std::iter::once([first, last.min(side - 1)]).chain(wrapped).collect()
}
