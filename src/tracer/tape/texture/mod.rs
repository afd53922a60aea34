//! A picture that is read between its pixels, and between the levels of its mipmap: trilinear filtering.

mod bitmap;
mod peaks;

pub use bitmap::{Bitmap, Reading, Texels};

use crate::tracer::lanes::series::log2;
use crate::tracer::lanes::{Color, Double, Float, Lanes, Mask, One, Vec3, Word, inlined, repeat};
use bitmap::{LINEAR_BYTES, Level};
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
}

/// The four pixels round a place.
struct Cell<L: Lanes> {
    /// The upper two, and then the lower two.
    corners: [[Double<L>; CHANNELS]; 4],
    /// How far the place is to the right, and down.
    shares: [Double<L>; 2],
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
        let [a, b, c, d] = cell.corners.map(|corner| corner[channel]);
        let [across, down] = cell.shares;
        let rightwards = blend(b - a, d - c, down) * self.bitmap.width as f64;
        let upwards = blend(a - c, b - d, across) * self.bitmap.height as f64;
        (cell.blended(channel).get(), [rightwards.get(), upwards.get()])
    }

    /// The mean round a place, over a footprint that is so many of its pixels wide. (0, 0) is the lower left corner.
    #[inline(always)]
    pub fn sample<L: Lanes>(&self, at: [Double<L>; 2], footprint: Double<L>, active: Mask<L>) -> [Double<L>; CHANNELS] {
        let lanes = active.lanes();
        let footprint = footprint.narrow();
        let is_far = active & footprint.gt(1.0);
        let coarsest = lanes.given((self.bitmap.levels.len() - 1) as f32);
        let depth = is_far.select(log2(footprint).clamp(0.0, coarsest), 0.0);
        let finer = (depth - 0.5).max(0.0).nearest_word();
        let onward = (depth - finer.to_float()).widen();
        let mipmaps = is_far.may_be_any().then(|| self.bitmap.mipmaps(self.reading));
        let start = ([lanes.double(0.0); CHANNELS], finer, lanes.double(1.0));
        let (mean, ..) = repeat!(active, start, |(so_far, level, share), active| {
            let cell = self.cell(at, lanes.gather(&self.bitmap.levels, level, active), mipmaps, active);
            let channel = inlined!(|channel: usize| blend(so_far[channel], cell.blended(channel), share));
            (([channel(0), channel(1), channel(2), channel(3)], level + 1, onward), level.eq(finer) & onward.gt(0.0))
        });
        mean
    }

    #[inline(always)]
    fn cell<L: Lanes>(
        &self,
        [u, v]: [Double<L>; 2],
        level: Level<L>,
        mipmaps: Option<&Texels>,
        active: Mask<L>,
    ) -> Cell<L> {
        let lanes = active.lanes();
        let [width, height] = level.size;
        let ([left, right], across) = neighbours(u, width, lanes.given(self.sampler.clamps[0]));
        let ([top, bottom], down) = neighbours(1.0 - v, height, lanes.given(self.sampler.clamps[1]));
        let at = inlined!(|x: Word<L>, y: Word<L>| {
            let (color, alpha) = self.texel(active.select(level.first + y * width + x, 0), mipmaps, active);
            [color.x.widen(), color.y.widen(), color.z.widen(), alpha.widen()]
        });
        let is_square = lanes.given(self.sampler.is_pixelated) & level.first.eq(0);
        Cell {
            corners: [at(left, top), at(right, top), at(left, bottom), at(right, bottom)],
            shares: is_square.select([lanes.round(across), lanes.round(down)], [across, down]),
        }
    }

    /// A pixel of any level. Without `mipmaps`, it must be one of the picture itself.
    #[inline(always)]
    fn texel<L: Lanes>(&self, index: Word<L>, mipmaps: Option<&Texels>, active: Mask<L>) -> (Color<L>, Float<L>) {
        let lanes = active.lanes();
        let Self { bitmap, reading, .. } = self;
        let (base, area) = (bitmap.texels(*reading), bitmap.width * bitmap.height);
        let place = inlined!(|index: usize| match mipmaps {
            Some(mipmaps) if index >= area => (mipmaps, index - area),
            _ => (base, index),
        });
        let rows = if L::IS_NARROW && mipmaps.is_some() { bitmap.count() } else { area };
        let all = (bitmap.stamp.part(2 * *reading as u8 + u8::from(mipmaps.is_some())), rows);
        if !(L::IS_NARROW && matches!(base, Texels::Bytes(_))) {
            return lanes.tabulated(
                all,
                index,
                active,
                inlined!(|index: usize| {
                    let (texels, index) = place(index);
                    let pixel = texels.get(index, *reading);
                    (glam::Vec3A::from_vec4(pixel).into(), pixel.w.into())
                }),
            );
        }
        // A GPU keeps eight bits as they are, where floats would take four times its memory.
        let word: Word<L> = lanes.tabulated(all, index, active, |index| match place(index) {
            (Texels::Bytes(bytes), index) => u32::from_le_bytes(bytes.as_chunks().0[index]).into(),
            _ => unreachable!("the smaller copies of eight bits have eight bits"),
        });
        let stored = |shift: u32| (word >> shift & 255).to_float() / 255.0;
        let channel = |shift: u32| match reading {
            Reading::Stored => stored(shift),
            _ => lanes
                .tabulated((bitmap.stamp.part(6), 256), word >> shift & 255, active, |byte| LINEAR_BYTES[byte].into()),
        };
        (Vec3::new(channel(0), channel(8), channel(16)), stored(24))
    }
}

/// Equal textures read the very same bitmap.
impl PartialEq for Texture {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.bitmap, &other.bitmap) && self.reading == other.reading && self.sampler == other.sampler
    }
}

impl<L: Lanes> Cell<L> {
    /// It is worked out in 64 bits, since a bump takes its slope over a tiny step.
    #[inline(always)]
    fn blended(&self, channel: usize) -> Double<L> {
        let [a, b, c, d] = &self.corners;
        let [across, down] = self.shares;
        blend(blend(a[channel], b[channel], across), blend(c[channel], d[channel], across), down)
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
