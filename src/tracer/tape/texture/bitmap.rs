//! A picture's pixels, in as many bits as its file has, and the ever smaller copies of it that far views read.

use super::peaks::Peaks;
use crate::tracer::lanes::{One, Stamp, Table, Word, record};
use crate::tracer::math::color::{linear_to_srgb, srgb_to_linear};
use arrayvec::ArrayVec;
use glam::Vec4;
use std::sync::{LazyLock, OnceLock};

/// Red, green, blue and alpha for each pixel, row by row from the top.
pub enum Texels {
    Bytes(Vec<u8>),
    Shorts(Vec<u16>),
    /// Finite, not negative, and linear however they are read.
    Floats(Vec<f32>),
}

/// What a picture's numbers are taken for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    /// Data, from 0 to 1.
    Stored,
    Color,
    /// Colours that count by their alpha in the smaller copies, so that what is cut away leaves no fringe.
    CutOut,
}

record! {
    /// One level of the mipmap.
    pub(super) struct Level {
        pub size: [Word<L>; 2],
        /// The place of its first pixel. Those of all the levels are counted together.
        pub first: Word<L>,
    }
}

pub struct Bitmap {
    pub width: usize,
    pub height: usize,
    /// Whether any pixel is less than opaque.
    pub has_alpha: bool,
    stored: Texels,
    /// The same with sRGB's primaries and curve, if the file has others.
    converted: Option<Texels>,
    pub(super) stamp: Stamp,
    /// From the picture itself down to one pixel.
    pub(super) levels: Table<Level>,
    /// The pixels of all the levels.
    pub(super) count: usize,
    /// These two go by [`Reading`]. The first has all the levels after the picture itself.
    mipmaps: [OnceLock<Texels>; 3],
    pub(super) peaks: [OnceLock<Peaks>; 3],
}

static LINEAR_BYTES: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| srgb_to_linear(byte as f64 / 255.0) as f32));
static LINEAR_SHORTS: LazyLock<Vec<f32>> =
    LazyLock::new(|| (0..=u16::MAX).map(|short| srgb_to_linear(f64::from(short) / 65_535.0) as f32).collect());
/// By a linear value in sixteen bits.
static SRGB_BYTES: LazyLock<Vec<u8>> = LazyLock::new(|| {
    (0..=u16::MAX).map(|short| (linear_to_srgb(f64::from(short) / 65_535.0) * 255.0).round() as u8).collect()
});

impl Texels {
    /// A pixel, with its colour linear unless it is read as stored.
    #[inline(always)]
    pub(super) fn get(&self, index: usize, reading: Reading) -> Vec4 {
        let is_stored = reading == Reading::Stored;
        match self {
            Self::Bytes(bytes) => {
                let pixel: [u8; 4] = bytes.as_chunks().0[index];
                let stored = Vec4::from(pixel.map(f32::from)) / 255.0;
                if is_stored { stored } else { decoded(pixel, &*LINEAR_BYTES, stored.w) }
            }
            Self::Shorts(shorts) => {
                let pixel: [u16; 4] = shorts.as_chunks().0[index];
                let stored = Vec4::from(pixel.map(f32::from)) / 65_535.0;
                if is_stored { stored } else { decoded(pixel, &LINEAR_SHORTS, stored.w) }
            }
            Self::Floats(floats) => floats.as_chunks().0[index].into(),
        }
    }

    /// Adds a pixel that [`Self::get`] gives back.
    #[inline(always)]
    fn push(&mut self, pixel: Vec4, reading: Reading) {
        match self {
            Self::Bytes(bytes) => {
                let mut own = (pixel * 255.0 + 0.5).to_array().map(|value| value as u8);
                if reading != Reading::Stored {
                    let shorts = (pixel * 65_535.0 + 0.5).to_array().map(|value| value as u16);
                    own.iter_mut().zip(&shorts[..3]).for_each(|(byte, short)| *byte = SRGB_BYTES[usize::from(*short)]);
                }
                bytes.extend(own);
            }
            Self::Floats(floats) => floats.extend(pixel.to_array()),
            Self::Shorts(_) => unreachable!("the smaller copies of sixteen bits are floats"),
        }
    }

    fn has_alpha(&self) -> bool {
        match self {
            Self::Bytes(bytes) => bytes.chunks_exact(4).any(|pixel| pixel[3] < u8::MAX),
            Self::Shorts(shorts) => shorts.chunks_exact(4).any(|pixel| pixel[3] < u16::MAX),
            Self::Floats(floats) => floats.chunks_exact(4).any(|pixel| pixel[3] < 1.0),
        }
    }
}

#[inline(always)]
fn decoded<T: Into<usize>>([red, green, blue, _]: [T; 4], linear: &[f32], alpha: f32) -> Vec4 {
    Vec4::new(linear[red.into()], linear[green.into()], linear[blue.into()], alpha)
}

impl Bitmap {
    /// The longest side, which keeps a pixel's column exact in a float.
    pub const LONGEST: u32 = 1_000_000;

    /// `converted` is `stored` in sRGB, if that is in another colour space.
    pub fn new(width: usize, height: usize, stored: Texels, converted: Option<Texels>) -> Self {
        let halved = |&([width, height], first): &([u32; 2], u32)| {
            (width * height > 1).then(|| ([width, height].map(|side| (side / 2).max(1)), first + width * height))
        };
        let levels = std::iter::successors(Some(([width as u32, height as u32], 0)), halved);
        Self {
            width,
            height,
            has_alpha: stored.has_alpha(),
            stored,
            converted,
            stamp: Stamp::default(),
            count: levels.clone().map(|([width, height], _)| (width * height) as usize).sum(),
            levels: levels.map(|(size, first)| Level { size: size.map(Into::into), first: first.into() }).collect(),
            mipmaps: Default::default(),
            peaks: Default::default(),
        }
    }

    #[inline(always)]
    pub(super) fn texels(&self, reading: Reading) -> &Texels {
        self.converted.as_ref().filter(|_| reading != Reading::Stored).unwrap_or(&self.stored)
    }

    pub(super) fn mipmaps(&self, reading: Reading) -> &Texels {
        self.mipmaps[reading as usize].get_or_init(|| self.shrink(reading))
    }

    fn shrink(&self, reading: Reading) -> Texels {
        let (base, area) = (self.texels(reading), self.width * self.height);
        let room = 4 * (self.count - area);
        let mut all = match base {
            Texels::Bytes(_) => Texels::Bytes(Vec::with_capacity(room)),
            _ => Texels::Floats(Vec::with_capacity(room)),
        };
        let sides = |level: Level<One>| level.size.map(|side| side.get() as usize);
        for (finer, coarser) in self.levels.iter().zip(self.levels.iter().skip(1)) {
            let ([width, height], [new_width, new_height]) = (sides(finer), sides(coarser));
            let first = (finer.first.get() as usize).checked_sub(area);
            let columns: Vec<Taps> = (0..new_width).map(|x| taps(x, new_width, width)).collect();
            for rows in (0..new_height).map(|y| taps(y, new_height, height)) {
                for columns in &columns {
                    let (source, first) = first.map_or((base, 0), |first| (&all, first));
                    let pixel = mean(&rows, columns, reading, |x, y| source.get(first + y * width + x, reading));
                    all.push(pixel, reading);
                }
            }
        }
        all
    }
}

/// The pixels of a finer level that one of a coarser level covers along a side, each with its share of that one.
type Taps = ArrayVec<(usize, f32), 3>;

fn taps(index: usize, count: usize, finer: usize) -> Taps {
    // In steps of which both kinds of pixel have a whole number.
    let (start, end) = (index * finer, (index + 1) * finer);
    let overlap = |pixel: usize| end.min((pixel + 1) * count) - start.max(pixel * count);
    (start / count..end.div_ceil(count)).map(|pixel| (pixel, overlap(pixel) as f32 / finer as f32)).collect()
}

#[inline(always)]
fn mean(rows: &Taps, columns: &Taps, reading: Reading, at: impl Fn(usize, usize) -> Vec4) -> Vec4 {
    let mut plain = Vec4::ZERO;
    let mut by_alpha = Vec4::ZERO;
    for &(y, down) in rows {
        for &(x, across) in columns {
            let pixel = at(x, y);
            plain += pixel * (down * across);
            by_alpha += pixel * (down * across * pixel.w);
        }
    }
    if reading == Reading::CutOut && plain.w > 0.0 { (by_alpha / plain.w).with_w(plain.w) } else { plain }
}
