//! Tells a change in a picture from another draw of its noise.
//!
//! Renders with other seeds show how far each pixel strays by chance. Two tests follow. That of pixels finds a moved
//! edge, whose strays lie together where fireflies are scattered. That of blocks finds a faint change over an area,
//! since noise averages out there and the change does not.
//!
//! The golden may come from a noisier tracer than this one, so both tests also heed how rough the golden is.

use super::grid::{Grid, average, places_in};
use image::RgbImage;
use rts::tracer::film::Encoding;
use rts::tracer::math::color::{linear_to_srgb, srgb_to_linear};
use std::collections::BTreeSet;

/// Another processor rounds otherwise, which moves a value a little, and now and then an edge by a pixel.
const LEVELS: f64 = 3.0;
const SHARE: f64 = 0.002;

/// How many standard deviations a pixel may stray. Many stray further, so those are counted.
const PIXEL_DEVIATIONS: f64 = 4.0;
/// How many times as much noise a golden's pixel may have as the renders have there.
const MOST_ROUGHNESS: f64 = 3.0;
/// How many times as many strays a golden may have as a render has, if they are scattered as fireflies are.
const MOST_FIREFLIES: f64 = 10.0;
/// Strays that lie this near one another are in one cluster.
const CLUSTER_GAP: u32 = 2;
/// How many more strays a golden's largest cluster may have than a render's.
const MOST_CLUSTERED: usize = 13;

const BLOCK_SIDES: [u32; 4] = [4, 8, 16, 32];
/// One block that strays is a failure, and a picture has thousands.
const BLOCK_DEVIATIONS: f64 = 5.0;
/// The same, where the deviation is judged from the block's own pixels, which may be as few as sixteen.
const SCATTER_DEVIATIONS: f64 = 6.0;
/// Rounding errors mostly cancel in a block, so it gets less room for them than a pixel does.
const BLOCK_LEVELS: f64 = 2.0;

/// How a golden differs from its scene.
#[derive(Clone, Copy, Debug)]
pub enum Change {
    /// The share of the pixels that differ.
    Pixels(f64),
    /// A place in a cluster or a block that differs.
    Area { x: u32, y: u32 },
}

/// Whether two pictures of one size differ by no more than rounding.
pub fn is_same(golden: &RgbImage, actual: &RgbImage) -> bool {
    let differs = |(a, b): &(&image::Rgb<u8>, &image::Rgb<u8>)| (0..3).any(|i| f64::from(a[i].abs_diff(b[i])) > LEVELS);
    let count = golden.pixels().zip(actual.pixels()).filter(differs).count();
    count as f64 / golden.pixels().len() as f64 <= SHARE
}

/// What noise does not explain. `actual` and the `others` are renders of the golden's size that differ in their seeds.
pub fn change(golden: &RgbImage, actual: &RgbImage, others: &[RgbImage], encoding: Encoding) -> Option<Change> {
    let strays = Strays::of(golden, others);
    let by_chance = Strays::of(actual, others);
    if strays.share > SHARE + MOST_FIREFLIES * by_chance.share {
        return Some(Change::Pixels(strays.share));
    }
    if strays.cluster.len() > by_chance.cluster.len() + MOST_CLUSTERED {
        let (x, y) = strays.cluster[strays.cluster.len() / 2];
        return Some(Change::Area { x, y });
    }
    (0..3).find_map(|channel| {
        let light = |picture| Grid::channel(picture, channel).map(|level| decode(level, encoding));
        let renders: Vec<Grid> = others.iter().chain([actual]).map(light).collect();
        stray_block(&light(golden), &renders, encoding)
    })
}

/// The pixels of a picture that are further from the renders than noise commonly takes them.
struct Strays {
    share: f64,
    /// The places in the largest cluster.
    cluster: Vec<(u32, u32)>,
}

impl Strays {
    fn of(picture: &RgbImage, renders: &[RgbImage]) -> Self {
        let [red, green, blue] = [0, 1, 2].map(|channel| {
            let renders: Vec<Grid> = renders.iter().map(|render| Grid::channel(render, channel)).collect();
            mark_strays(&Grid::channel(picture, channel), &renders)
        });
        let marks = red.with(|x, y| red.at(x, y).max(green.at(x, y)).max(blue.at(x, y)));
        let places: BTreeSet<(u32, u32)> = marks.places().filter(|&(x, y)| marks.at(x, y) > 0.0).collect();
        Self { share: places.len() as f64 / picture.pixels().len() as f64, cluster: largest_cluster(places) }
    }
}

fn largest_cluster(mut places: BTreeSet<(u32, u32)>) -> Vec<(u32, u32)> {
    let near = |middle: u32| middle.saturating_sub(CLUSTER_GAP)..middle + CLUSTER_GAP + 1;
    let mut largest = Vec::new();
    while let Some(first) = places.pop_first() {
        let mut cluster = vec![first];
        let mut searched = 0;
        while let Some(&(x, y)) = cluster.get(searched) {
            cluster.extend(places_in(near(x), near(y)).filter(|place| places.remove(place)));
            searched += 1;
        }
        largest = std::cmp::max_by_key(largest, cluster, Vec::len);
    }
    largest
}

/// Gives 1 where a channel's level strays from those of the renders, and 0 elsewhere.
fn mark_strays(levels: &Grid, renders: &[Grid]) -> Grid {
    let Spread { mean, deviation } = Spread::of(renders, 1);
    let error = levels.minus(&mean).map(f64::abs);
    error.with(|x, y| {
        let noise = deviation.at(x, y);
        let is_beyond = |noise: f64| error.at(x, y) > LEVELS + PIXEL_DEVIATIONS * noise;
        f64::from(is_beyond(noise) && is_beyond(roughness(&error, x, y).min(MOST_ROUGHNESS * noise)))
    })
}

/// The standard deviation of the errors round a pixel. It goes by their median, which a moved edge does not reach.
fn roughness(error: &Grid, x: u32, y: u32) -> f64 {
    /// The median size of a normal error, in standard deviations.
    const MEDIAN: f64 = 0.6745;
    let mut sizes: Vec<f64> = error.around(x, y, 3).collect();
    sizes.sort_by(f64::total_cmp);
    sizes[sizes.len() / 2] / MEDIAN
}

/// Finds a block whose mean differs. The grids hold light, since the mean of encoded values sinks as noise grows.
fn stray_block(golden: &Grid, renders: &[Grid], encoding: Encoding) -> Option<Change> {
    let pixels = Spread::of(renders, 0);
    let error = golden.minus(&pixels.mean);
    let squares = error.map(|error| error * error);
    let variance = pixels.deviation.map(|deviation| deviation * deviation);
    BLOCK_SIDES.into_iter().filter(|side| *side <= golden.width.min(golden.height)).find_map(|side| {
        let blocks: Vec<Grid> = renders.iter().map(|render| render.blocks(side)).collect();
        let Spread { mean, deviation } = Spread::of(&blocks, 2);
        let errors = error.blocks(side);
        let squares = squares.blocks(side);
        let variances = variance.blocks(side);
        let is_stray = |&(x, y): &(u32, u32)| {
            let light = mean.at(x, y);
            let error = errors.at(x, y);
            // A few fireflies raise the scatter as much as they raise the mean, so they never make a block stray.
            let scatter = (squares.at(x, y) - error * error).max(0.0);
            let standard_error = (scatter / f64::from(side * side - 1)).sqrt();
            let noise = (BLOCK_DEVIATIONS * deviation.at(x, y)).max(SCATTER_DEVIATIONS * standard_error);
            let allowed = noise + clipping(light, variances.at(x, y).max(scatter));
            let unexplained = (error.abs() - allowed).max(0.0).copysign(error);
            (encode(light + unexplained, encoding) - encode(light, encoding)).abs() > BLOCK_LEVELS
        };
        let (x, y) = mean.places().find(is_stray)?;
        Some(Change::Area { x: (x + 1) * side / 2, y: (y + 1) * side / 2 })
    })
}

/// How much light tone mapping may have cut from the peaks of pixels with this mean and variance. A tracer with
/// other noise loses another amount. As with any bend in a curve, that grows with the variance.
fn clipping(mean: f64, variance: f64) -> f64 {
    variance / mean.max(variance.sqrt()).max(f64::MIN_POSITIVE)
}

fn decode(level: f64, encoding: Encoding) -> f64 {
    match encoding {
        Encoding::Srgb => srgb_to_linear(level / 255.0),
        Encoding::Linear => level / 255.0,
    }
}

fn encode(light: f64, encoding: Encoding) -> f64 {
    match encoding {
        Encoding::Srgb => linear_to_srgb(light) * 255.0,
        Encoding::Linear => light * 255.0,
    }
}

/// What several draws of one grid have at each place.
struct Spread {
    mean: Grid,
    /// The standard deviation of one more draw from `mean`.
    deviation: Grid,
}

impl Spread {
    /// A few draws may agree by chance, so no place counts as calmer than those within `reach` are on average.
    fn of(draws: &[Grid], reach: u32) -> Self {
        let count = draws.len() as f64;
        let mean = draws[0].with(|x, y| draws.iter().map(|draw| draw.at(x, y)).sum::<f64>() / count);
        let squares = |x, y| draws.iter().map(|draw| (draw.at(x, y) - mean.at(x, y)).powi(2)).sum::<f64>();
        let variance = mean.with(|x, y| squares(x, y) / (count - 1.0) * (1.0 + 1.0 / count));
        let deviation = mean.with(|x, y| average(variance.around(x, y, reach)).max(variance.at(x, y)).sqrt());
        Self { mean, deviation }
    }
}
