//! The default antialiasing: one ray where the picture is calm, four on gentle slopes, and sixteen where it has detail.
//!
//! A pixel goes by all the samples that it and its eight neighbours have so far. New samples may call for more next door,
//! so a thin line that any one ray has found is followed from there, and keeps its brightness. What is too small for any
//! ray to be sure of is known beforehand, as [`Specks`]. The neighbours beyond a tile's edge are sampled again, so that
//! nothing depends on which other tiles are rendered.

use super::Shot;
use super::specks::Specks;
use super::wavefront::Request;
use crate::tracer::film::Tile;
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

/// A tile that is being antialiased, round after round.
pub struct Antialiasing {
    /// The samples that the next round needs. There are none once it is finished.
    pub requests: Vec<Request>,
    /// These two have a border round the tile, whose corner is at `left` and `top`.
    pixels: Vec<Pixel>,
    /// How many samples each has had or is about to. The border has all that it will get.
    counts: Vec<u32>,
    left: i32,
    top: i32,
    across: usize,
    doubtful: Vec<usize>,
    is_first_round: bool,
    gain: f32,
    is_starry: bool,
}

impl Antialiasing {
    pub fn new(shot: &Shot, tile: &Tile, specks: &Specks) -> Self {
        let (left, top) = (tile.left as i32 - 1, tile.top as i32 - 1);
        let requests = Request::covering(left, top, tile.width + 2, tile.height + 2);
        let mut own = Self {
            pixels: vec![Pixel { sum: Vec4::ZERO, least: Vec4::INFINITY, most: Vec4::ZERO }; requests.len()],
            counts: vec![MANY; requests.len()],
            requests,
            left,
            top,
            across: tile.width as usize + 2,
            doubtful: Vec::with_capacity(tile.area()),
            is_first_round: true,
            gain: shot.image.exposure.exp2(),
            is_starry: specks.is_starry,
        };
        let has_specks = specks.touch(tile);
        for (x, y) in tile.pixels() {
            let place = own.place_of(x, y);
            own.doubtful.push(place);
            own.counts[place] = 1;
            if has_specks {
                own.raise(place, specks.samples_at(x, y));
            }
        }
        own
    }

    #[inline]
    fn place_of(&self, x: u32, y: u32) -> usize {
        (y as i32 - self.top) as usize * self.across + (x as i32 - self.left) as usize
    }

    fn raise(&mut self, place: usize, wanted: u32) {
        let (x, y) = (self.left + (place % self.across) as i32, self.top + (place / self.across) as i32);
        self.requests.extend((self.counts[place]..wanted).map(|index| Request { x, y, index, place: place as u32 }));
        self.counts[place] = wanted;
    }

    /// Takes a sample for each request, and works out the next round's.
    pub fn take(&mut self, samples: &[Vec4]) {
        for (request, sample) in self.requests.drain(..).zip(samples) {
            let Pixel { sum, least, most } = &mut self.pixels[request.place as usize];
            let shown = (*sample * self.gain).max(Vec4::ZERO).sqrt();
            (*sum, *least, *most) = (*sum + *sample, least.min(shown), most.max(shown));
        }
        let across = self.across;
        let doubtful = std::mem::take(&mut self.doubtful);
        // A spot that one ray has found by chance is seldom alone: a glint, or a dot of a pattern.
        let has_spot = std::mem::take(&mut self.is_first_round)
            && doubtful.iter().any(|place| is_spot(&self.pixels, *place, across));
        let mut raised = Vec::new();
        for place in doubtful {
            let wanted = if self.counts[place] < MANY { samples_for(&self.pixels, place, across) } else { MANY };
            let may_hide_more = has_spot || self.is_starry && self.pixels[place].sum.w == 0.0;
            let wanted = if may_hide_more { wanted.max(FEW) } else { wanted };
            if wanted > self.counts[place] {
                self.raise(place, wanted);
                raised.push(place);
            }
        }
        let neighbours = raised.into_iter().flat_map(|place| around(place, across));
        self.doubtful = neighbours.filter(|place| self.counts[*place] < MANY).collect();
        self.doubtful.sort_unstable();
        self.doubtful.dedup();
    }

    /// The tile's sums, as if each pixel had had [`MANY`] samples.
    pub fn sums(&self, tile: &Tile) -> Vec<Vec4> {
        let places = tile.pixels().map(|(x, y)| self.place_of(x, y));
        places.map(|place| self.pixels[place].sum * (MANY / self.counts[place]) as f32).collect()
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
