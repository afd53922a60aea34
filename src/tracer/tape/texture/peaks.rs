//! Bounds on a texture over a range of coordinates, for intervals.

use super::Texture;
use crate::tracer::tape::Interval;
use arrayvec::ArrayVec;
use glam::Vec4;

/// Ever coarser, down to a single block.
pub(super) struct Peaks(Vec<Blocks>);

/// The greatest value of each channel in each square block of pixels.
struct Blocks {
    /// A block is two to this power wide.
    shift: u32,
    columns: usize,
    values: Vec<Vec4>,
}

/// The [`Blocks::shift`] of the finest blocks. Finer ones would take nearly as much room as the picture.
const FINEST: u32 = 3;
/// The most blocks or pixels that are read to bound a rectangle.
const MOST_BLOCKS: usize = 128;

impl Texture {
    /// No sample of the picture itself within these ranges is greater than this.
    pub fn brightest(&self, channel: usize, u: Interval, v: Interval) -> f32 {
        let within = |range: Interval, axis: usize| match self.sampler.clamps[axis] {
            true => Interval::new(range.low.clamp(0.0, 1.0), range.high.clamp(0.0, 1.0)),
            false => range,
        };
        let columns = pixels_under(within(u, 0), self.bitmap.width);
        let rows = pixels_under(within(Interval::new(1.0 - v.high, 1.0 - v.low), 1), self.bitmap.height);
        let rectangles = columns.iter().flat_map(|columns| rows.iter().map(move |rows| (columns, rows)));
        rectangles.map(|(columns, rows)| self.peak(*columns, *rows)[channel]).fold(0.0, f32::max)
    }

    fn pixel(&self, x: usize, y: usize) -> Vec4 {
        self.bitmap.texels(self.reading).get(y * self.bitmap.width + x, self.reading)
    }

    /// Bounds a rectangle of pixels, given by its first and last column and row, by a few blocks that cover it.
    fn peak(&self, [left, right]: [usize; 2], [top, bottom]: [usize; 2]) -> Vec4 {
        let blocks = |shift: u32| {
            (top >> shift..=bottom >> shift).flat_map(move |y| (left >> shift..=right >> shift).map(move |x| (x, y)))
        };
        let are_few = |shift: u32| {
            ((right >> shift) - (left >> shift) + 1) * ((bottom >> shift) - (top >> shift) + 1) <= MOST_BLOCKS
        };
        if are_few(0) {
            return blocks(0).map(|(x, y)| self.pixel(x, y)).fold(Vec4::ZERO, Vec4::max);
        }
        let Peaks(all) = self.bitmap.peaks[self.reading as usize].get_or_init(|| self.find_peaks());
        let own = all.iter().find(|blocks| are_few(blocks.shift)).unwrap_or(&all[all.len() - 1]);
        blocks(own.shift).map(|(x, y)| own.values[y * own.columns + x]).fold(Vec4::ZERO, Vec4::max)
    }

    fn find_peaks(&self) -> Peaks {
        let mut all = vec![Blocks::over(self.bitmap.width, self.bitmap.height, FINEST, |x, y| self.pixel(x, y))];
        while let Some(finer) = all.last().filter(|blocks| blocks.values.len() > 1) {
            let block = |x: usize, y: usize| finer.values[y * finer.columns + x];
            let coarser = Blocks::over(finer.columns, finer.values.len() / finer.columns, 1, block);
            all.push(Blocks { shift: finer.shift + 1, ..coarser });
        }
        Peaks(all)
    }
}

impl Blocks {
    fn over(width: usize, height: usize, shift: u32, at: impl Fn(usize, usize) -> Vec4) -> Self {
        let columns = width.div_ceil(1 << shift);
        let mut values = vec![Vec4::ZERO; columns * height.div_ceil(1 << shift)];
        for y in 0..height {
            for x in 0..width {
                let peak = &mut values[(y >> shift) * columns + (x >> shift)];
                *peak = peak.max(at(x, y));
            }
        }
        Self { shift, columns, values }
    }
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
