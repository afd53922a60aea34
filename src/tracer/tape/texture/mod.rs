//! A picture that is read between its pixels, from the level of its mipmap that suits the view.

mod bitmap;
mod peaks;

pub use bitmap::{Bitmap, Reading, Texels};

use crate::tracer::lanes::series::log2;
use crate::tracer::lanes::{Double, Float, Lanes, Mask, One, Word, inlined, kernel};
use bitmap::Level;
use std::f32::consts::SQRT_2;
use std::hint::select_unpredictable;
use std::sync::Arc;

/// Red, green, blue and alpha.
pub const CHANNELS: usize = 4;
pub const ALPHA: usize = 3;

#[derive(Clone)]
pub struct Texture {
    pub bitmap: Arc<Bitmap>,
    reading: Reading,
    sampler: Sampler,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Sampler {
    /// For `u` and `v`: whether the picture's edge goes on beyond it. Otherwise it repeats.
    pub clamps: [bool; 2],
    /// Whether a near view shows its pixels as squares.
    pub is_pixelated: bool,
    /// Whether eight-bit colours are blended as they are stored, and not as light.
    pub blends_stored: bool,
}

/// The four pixels round a place.
struct Cell<L: Lanes> {
    /// The upper two, and then the lower two.
    corners: [[Float<L>; CHANNELS]; 4],
    /// How far the place is to the right, and down.
    shares: [Double<L>; 2],
    /// Whether the colours have yet to be decoded from sRGB.
    is_encoded: bool,
}

impl Texture {
    pub fn new(bitmap: Arc<Bitmap>, reading: Reading, sampler: Sampler) -> Self {
        let reading = if reading == Reading::CutOut && !bitmap.has_alpha { Reading::Color } else { reading };
        Self { bitmap, reading, sampler }
    }

    /// Makes its mipmap, which else the first far view has to wait for.
    pub fn prepare(&self) {
        self.bitmap.mipmaps(self.reading);
    }

    /// The value of the picture itself, and its slopes along `u` and `v`.
    pub fn sample_one(&self, channel: usize, u: f64, v: f64) -> (f64, [f64; 2]) {
        let cell = self.cell::<One>([u.into(), v.into()], self.bitmap.levels.get(0), None, true.into());
        let [a, b, c, d] = cell.corners.map(|corner| corner[channel].widen());
        let [across, down] = cell.shares;
        let rightwards = blend(b - a, d - c, down) * self.bitmap.width as f64;
        let upwards = blend(a - c, b - d, across) * self.bitmap.height as f64;
        (self.blended(&cell, channel).get(), [rightwards.get(), upwards.get()])
    }

    /// The mean round a place, over a footprint that is so many of its pixels wide. (0, 0) is the lower left corner.
    ///
    /// It reads only the nearest level of the mipmap. The samples of a pixel have footprints of several sizes, and so blend
    /// the levels between them.
    #[inline(always)]
    pub fn sample<L: Lanes>(&self, at: [Double<L>; 2], footprint: Double<L>, active: Mask<L>) -> [Double<L>; CHANNELS] {
        let lanes = active.lanes();
        let footprint = footprint.narrow();
        let is_far = active & footprint.gt(SQRT_2);
        let coarsest = lanes.given((self.bitmap.levels.len() - 1) as f32);
        let level = is_far.select(log2(footprint).clamp(0.0, coarsest).nearest_word(), 0);
        let mipmaps = is_far.may_be_any().then(|| self.bitmap.mipmaps(self.reading));
        let cell = self.cell(at, lanes.gather(&self.bitmap.levels, level, active), mipmaps, active);
        let alpha = if self.bitmap.has_alpha { self.blended(&cell, ALPHA) } else { lanes.double(1.0) };
        [self.blended(&cell, 0), self.blended(&cell, 1), self.blended(&cell, 2), alpha]
    }

    /// It is worked out in 64 bits, since a bump takes its slope over a tiny step.
    #[inline(always)]
    fn blended<L: Lanes>(&self, cell: &Cell<L>, channel: usize) -> Double<L> {
        let [a, b, c, d] = &cell.corners;
        let [across, down] = cell.shares;
        let upper = blend(a[channel].widen(), b[channel].widen(), across);
        let mean = blend(upper, blend(c[channel].widen(), d[channel].widen(), across), down);
        if cell.is_encoded && channel != ALPHA { decoded(mean.narrow()).widen() } else { mean }
    }

    /// Without `mipmaps`, the level must be the picture itself.
    #[inline(always)]
    fn cell<L: Lanes>(
        &self,
        [u, v]: [Double<L>; 2],
        level: Level<L>,
        mipmaps: Option<&Texels>,
        active: Mask<L>,
    ) -> Cell<L> {
        let lanes = active.lanes();
        let Self { bitmap, reading, sampler } = self;
        let [width, height] = level.size;
        let ([left, right], across) = neighbours(u, width, lanes.given(sampler.clamps[0]));
        let ([top, bottom], down) = neighbours(1.0 - v, height, lanes.given(sampler.clamps[1]));
        let [upper, lower] = [level.first + top * width, level.first + bottom * width];
        let is_square = lanes.given(sampler.is_pixelated) & level.first.eq(0);
        let shares = is_square.select([lanes.round(across), lanes.round(down)], [across, down]);

        let (base, area) = (bitmap.texels(*reading), bitmap.width * bitmap.height);
        let rows = if mipmaps.is_some() { bitmap.count } else { area };
        let all = (bitmap.stamp.part(2 * *reading as u8 + u8::from(mipmaps.is_some())), rows);
        let (Texels::Bytes(near), Texels::Bytes(far)) = (base, mipmaps.unwrap_or(base)) else {
            let row = inlined!(|index: usize| {
                let pixel = match mipmaps {
                    Some(mipmaps) if index >= area => mipmaps.get(index - area, *reading),
                    _ => base.get(index, *reading),
                };
                pixel.to_array().map(Into::into)
            });
            let at = inlined!(|index: Word<L>| kernel!(lanes, lanes.tabulated(all, index, active, row)));
            let corners = [at(upper + left), at(upper + right), at(lower + left), at(lower + right)];
            return Cell { corners, shares, is_encoded: false };
        };
        // All the pixels are asked for before any is used, so that the waits for memory overlap.
        let (near, far) = (near.as_chunks().0, far.as_chunks().0);
        let row = inlined!(|index: usize| {
            let (pixels, index): (&[[u8; 4]], _) =
                select_unpredictable(index < area, (near, index), (far, index.wrapping_sub(area)));
            u32::from_le_bytes(pixels[index]).into()
        });
        let at = inlined!(|index: Word<L>| -> Word<L> { lanes.tabulated(all, index, active, row) });
        let words = [at(upper + left), at(upper + right), at(lower + left), at(lower + right)];
        let is_encoded = *reading != Reading::Stored && sampler.blends_stored;
        let unpacked = inlined!(|word: Word<L>| {
            let stored = inlined!(|shift: u32| (word >> shift & 255).to_float() * 255f32.recip());
            let colors = [stored(0), stored(8), stored(16)];
            let [red, green, blue] = match *reading == Reading::Stored || is_encoded {
                true => colors,
                false => [decoded(colors[0]), decoded(colors[1]), decoded(colors[2])],
            };
            [red, green, blue, stored(24)]
        });
        Cell {
            corners: [unpacked(words[0]), unpacked(words[1]), unpacked(words[2]), unpacked(words[3])],
            shares,
            is_encoded,
        }
    }
}

/// sRGB's curve, to four digits and a half. The power is a polynomial in the root.
#[inline(always)]
fn decoded<L: Lanes>(stored: Float<L>) -> Float<L> {
    let base = (stored + 0.055) * 1.055f32.recip();
    let root = base.sqrt();
    let rest = 0.037_470_135
        + root
            * (1.321_033_5
                + root * (-0.749_972_6 + root * (0.673_993_95 + root * (-0.369_935_63 + root * 0.087_410_67))));
    stored.lt(1.0).select(stored.le(0.040_45).select(stored * 12.92f32.recip(), base.square() * rest), 1.0)
}

/// Equal textures read the very same bitmap.
impl PartialEq for Texture {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.bitmap, &other.bitmap) && self.reading == other.reading && self.sampler == other.sampler
    }
}

#[inline(always)]
fn blend<L: Lanes>(from: Double<L>, to: Double<L>, share: Double<L>) -> Double<L> {
    from + (to - from) * share
}

/// The two pixels that a place lies between along one side, and how far it is from the first to the second.
#[inline(always)]
fn neighbours<L: Lanes>(place: Double<L>, side: Word<L>, clamps: Mask<L>) -> ([Word<L>; 2], Double<L>) {
    let lanes = side.lanes();
    let within = clamps.select(place, place - lanes.round(place - 0.5)).clamp(0.0, 1.0);
    let in_pixels = within * side.to_float().widen();
    // The edge between the two is the nearest one.
    let edge = lanes.round(in_pixels);
    let next = edge.narrow().nearest_word();
    let [before_first, after_last] = clamps.select([lanes.word(0), side - 1], [side - 1, lanes.word(0)]);
    ([next.eq(0).select(before_first, next - 1), next.eq(side).select(after_last, next)], in_pixels - edge + 0.5)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_are_decoded_by_the_curve_of_srgb() {
        for stored in (0..=255).map(|byte| byte as f32 * 255f32.recip()) {
            let exact = crate::tracer::math::color::srgb_to_linear(stored.into()) as f32;
            assert!((decoded::<One>(stored.into()).get() - exact).abs() <= 4e-5 * exact, "{stored}");
        }
        assert_eq!(255.0 * 255f32.recip(), 1.0);
    }
}
