//! The default antialiasing: one ray where the picture is calm, four on gentle slopes, and sixteen where it has detail.
//!
//! A pixel goes by all the samples that it and its eight neighbours have so far. New samples may call for more next door,
//! so a thin line that any one ray has found is followed from there, and keeps its brightness. What is too small for any
//! ray to be sure of is known beforehand, as [`Specks`]. The neighbours beyond a tile's edge are sampled again, so that
//! nothing depends on which other tiles are rendered.

use super::specks::Specks;
use super::wavefront::{Request, Wavefront};
use crate::tracer::film::Tile;
use crate::tracer::lanes::Wide;
use glam::Vec4;

pub const FEW: u32 = 4;
pub const MANY: u32 = 16;
/// Spreads of the samples' square roots, which go much as levels of sRGB do. Below the first, about five levels, one
/// sample is within a level of sixteen; below the second, four are.
const CALM: f32 = 0.02;
const GENTLE: f32 = 0.06;

/// The samples of a pixel so far.
#[derive(Clone, Copy)]
struct Pixel {
    sum: Vec4,
    /// Of the square roots, as shown.
    least: Vec4,
    most: Vec4,
}

impl<L: Wide> Wavefront<'_, L> {
    /// Gives the tile's sums as if each pixel had had [`MANY`] samples.
    pub(super) fn antialias(&mut self, tile: &Tile, specks: &Specks) -> Option<Vec<Vec4>> {
        let gain = self.shot.image.exposure.exp2();
        let across = tile.width as usize + 2;
        let (left, top) = (tile.left as i32 - 1, tile.top as i32 - 1);
        let place_of = |x: u32, y: u32| (y as i32 - top) as usize * across + (x as i32 - left) as usize;
        let mut requests = Request::covering(left, top, tile.width + 2, tile.height + 2);
        let mut pixels = vec![Pixel { sum: Vec4::ZERO, least: Vec4::INFINITY, most: Vec4::ZERO }; requests.len()];
        // How many samples each has had or is about to. The border has all that it will get.
        let mut counts = vec![MANY; requests.len()];
        let mut doubtful: Vec<usize> = tile.pixels().map(|(x, y)| place_of(x, y)).collect();
        doubtful.iter().for_each(|place| counts[*place] = 1);
        let raise = |requests: &mut Vec<Request>, count: &mut u32, place: usize, wanted: u32| {
            let (x, y) = (left + (place % across) as i32, top + (place / across) as i32);
            requests.extend((*count..wanted).map(|index| Request { x, y, index, place: place as u32 }));
            *count = wanted;
        };
        if specks.touch(tile) {
            for (x, y) in tile.pixels() {
                raise(&mut requests, &mut counts[place_of(x, y)], place_of(x, y), specks.samples_at(x, y));
            }
        }
        let mut raised = Vec::new();
        let mut is_first_round = true;
        while !requests.is_empty() {
            self.serve(&requests, |place, sample| {
                let Pixel { sum, least, most } = pixels[place];
                let shown = (sample * gain).max(Vec4::ZERO).sqrt();
                pixels[place] = Pixel { sum: sum + sample, least: least.min(shown), most: most.max(shown) };
            })?;
            requests.clear();
            // A spot that one ray has found by chance is seldom alone: a glint, or a dot of a pattern.
            let has_spot =
                std::mem::take(&mut is_first_round) && doubtful.iter().any(|place| is_spot(&pixels, *place, across));
            for place in doubtful.drain(..) {
                let wanted = if counts[place] < MANY { samples_for(&pixels, place, across) } else { MANY };
                let may_hide_more = has_spot || specks.is_starry && pixels[place].sum.w == 0.0;
                let wanted = if may_hide_more { wanted.max(FEW) } else { wanted };
                if wanted > counts[place] {
                    raise(&mut requests, &mut counts[place], place, wanted);
                    raised.push(place);
                }
            }
            doubtful
                .extend(raised.drain(..).flat_map(|place| around(place, across)).filter(|place| counts[*place] < MANY));
            doubtful.sort_unstable();
            doubtful.dedup();
        }
        Some(
            tile.pixels()
                .map(|(x, y)| place_of(x, y))
                .map(|place| pixels[place].sum * (MANY / counts[place]) as f32)
                .collect(),
        )
    }
}

/// A pixel and its neighbours.
#[inline(always)]
fn around(place: usize, across: usize) -> [usize; 9] {
    let (above, below) = (place - across, place + across);
    [above - 1, above, above + 1, place - 1, place, place + 1, below - 1, below, below + 1]
}

/// Whether a pixel stands out from neighbours that are much alike.
#[inline(always)]
fn is_spot(pixels: &[Pixel], place: usize, across: usize) -> bool {
    let step = |other: usize| (pixels[place].most - pixels[other].most).abs().max_element();
    if step(place - 1) < 2.0 * GENTLE {
        return false;
    }
    let others = || around(place, across).into_iter().filter(|other| *other != place).map(|other| pixels[other].most);
    (others().fold(Vec4::ZERO, Vec4::max) - others().fold(Vec4::INFINITY, Vec4::min)).max_element() < GENTLE
}

#[inline(always)]
fn samples_for(pixels: &[Pixel], place: usize, across: usize) -> u32 {
    let mut least = Vec4::INFINITY;
    let mut most = Vec4::ZERO;
    for neighbour in around(place, across) {
        least = least.min(pixels[neighbour].least);
        most = most.max(pixels[neighbour].most);
    }
    match (most - least).max_element() {
        ..CALM => 1,
        ..GENTLE => FEW,
        _ => MANY,
    }
}
