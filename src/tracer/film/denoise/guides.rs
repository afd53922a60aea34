//! What the film knows of the surface in each pixel, and how alike two pixels are by that.

use super::sheet::{AXES, Batch, Region, Sheet, Tap, brightness, planes};
use crate::tracer::film::{Film, Guide, TILE};
use crate::tracer::lanes::{Color, Float, Vector, Wide, inlined};
use glam::Vec4;

/// Keeps the division by a black surface finite.
const DARK: f32 = 0.01;
/// Brighter light is cut off, so that no square of it overflows.
const BRIGHTEST: f32 = 1e10;
/// Less than any variance that matters, for divisors that may be zero.
pub const TINY: f32 = 1e-12;
/// Among albedos much darker than this, differences count for little.
const DIM_ALBEDO: f32 = 0.15;
/// How much it counts that a pixel lies off another's plane, by a share of the distance.
const OFF_PLANE: f32 = 23.0;
/// How much less a normal counts if the pixel's samples disagree on it.
const UNSURE_NORMAL: f32 = 100.0;

pub struct Guides {
    /// The normal, the distance, the tint of the albedo, and 1 where there are guides at all.
    features: Sheet<8>,
    /// The albedo, and the coverage.
    pub albedo: Sheet<4>,
    /// The variance of the pixel's brightness, and its samples.
    pub noise: Sheet<2>,
}

/// How much a difference of normals, and one of albedos, tells against two pixels being alike.
#[derive(Clone, Copy)]
pub struct Strictness {
    pub normal: f32,
    pub albedo: f32,
}

#[derive(Clone, Copy)]
pub struct Feature<L: Wide> {
    pub normal: Vector<L>,
    distance: Float<L>,
    tint: Color<L>,
    /// 1, or 0 outside the picture and where there is no sample yet.
    pub presence: Float<L>,
}

/// A pixel, ready to be compared with its neighbours.
pub struct Center<L: Wide> {
    pub own: Feature<L>,
    /// How the distance changes with a step to the right, and with one down.
    slopes: [Float<L>; 2],
    by_normal: Float<L>,
    by_distance: Float<L>,
    by_albedo: Float<L>,
}

/// The means of the samples of a batch of pixels.
struct Means<L: Wide> {
    color: [Float<L>; 4],
    /// With the variance.
    albedo: [Float<L>; 4],
    normal: [Float<L>; 4],
    /// 0 if the tile has no guides.
    count: f32,
}

impl<L: Wide> Means<L> {
    /// A batch never straddles two tiles.
    #[inline(always)]
    fn at(region: &Region<L>, film: &Film, at: Batch<L>) -> Self {
        let place = region.origin + at.place();
        let tile = &film.tiles[film.index_at(place.x, place.y)];
        let lanes = at.lanes;
        if tile.guides.is_empty() {
            let zeros = [lanes.float(0.0); 4];
            return Self { color: zeros, albedo: zeros, normal: zeros, count: 0.0 };
        }
        let (first, count) = ((place.y % TILE * tile.width + place.x % TILE) as usize, tile.samples as f32);
        let pixel = inlined!(|lane: usize| -> (Vec4, Guide) {
            let index = (first + lane).min(tile.guides.len() - 1);
            (tile.sums[index] / count, tile.guides[index])
        });
        let albedo =
            inlined!(|(mean, guide): (Vec4, Guide)| (guide.albedo / count).with_w(guide.variance(mean, count)));
        Self {
            color: gather(lanes, inlined!(|lane| pixel(lane).0)),
            albedo: gather(lanes, inlined!(|lane| albedo(pixel(lane)))),
            normal: gather(lanes, inlined!(|lane| pixel(lane).1.normal / count)),
            count,
        }
    }
}

#[inline(always)]
fn gather<L: Wide>(lanes: L, of: impl Fn(usize) -> Vec4) -> [Float<L>; 4] {
    let [x, y, z, w] = lanes.fours(inlined!(|lane| of(lane).to_array().map(f32::to_bits)));
    [x.as_float(), y.as_float(), z.as_float(), w.as_float()]
}

/// From 0 to [`BRIGHTEST`], whatever the channels were.
#[inline(always)]
fn bounded<L: Wide>([r, g, b, _]: [Float<L>; 4], gain: f32) -> Color<L> {
    let bound = inlined!(|value: Float<L>| (value * gain).max(0.0).min(BRIGHTEST));
    Color::new(bound(r), bound(g), bound(b))
}

impl Guides {
    /// Also gives the light that falls on each pixel's surface, and the variance of its brightness.
    pub fn read<L: Wide>(region: &Region<L>, film: &Film, gain: f32) -> Option<(Self, Sheet<4>)> {
        let features = region.map(inlined!(|at: Batch<L>| {
            let Means { albedo, normal: [x, y, z, distance], count, .. } = Means::at(region, film, at);
            let albedo = bounded(albedo, 1.0) + DARK;
            let tint = albedo * (brightness(albedo) + DIM_ALBEDO).recip();
            // This rounds away specks whose squares would be subnormal, and so very slow.
            let normal = Vector::new(x, y, z) + 2.0 - 2.0;
            let presence = at.lanes.float(count.min(1.0));
            [normal.x, normal.y, normal.z, distance.min(1e30), tint.x, tint.y, tint.z, presence]
        }))?;
        let albedo = region.map(inlined!(|at: Batch<L>| {
            let means = Means::at(region, film, at);
            planes(bounded(means.albedo, 1.0) + DARK, means.color[3])
        }))?;
        let noise = region.map(inlined!(|at: Batch<L>| {
            let Means { albedo: [.., variance], count, .. } = Means::at(region, film, at);
            [(variance * gain * gain).min(BRIGHTEST * BRIGHTEST), at.lanes.float(count.max(1.0))]
        }))?;
        let light = region.map(inlined!(|at: Batch<L>| {
            let color = bounded(Means::at(region, film, at).color, gain);
            let light = color * albedo.color(at).0.recip();
            let [variance, count] = noise.get(at);
            // Two or three samples often agree by chance, so they are doubted by a share that soon vanishes.
            let doubt = (4.0 / (count.square() * count).min(1e6).square()).min(1.0);
            planes(light, (variance / (brightness(color) + TINY).square() + doubt) * brightness(light).square())
        }))?;
        Some((Self { features, albedo, noise }, light))
    }

    #[inline(always)]
    pub fn at<L: Wide>(&self, at: Batch<L>) -> Feature<L> {
        let [x, y, z, distance, r, g, b, presence] = self.features.get(at);
        Feature { normal: Vector::new(x, y, z), distance, tint: Color::new(r, g, b), presence }
    }

    #[inline(always)]
    pub fn center<L: Wide>(&self, at: Batch<L>, strictness: Strictness) -> Center<L> {
        let own = self.at(at);
        // The gentler of the slopes on its two sides is the one that crosses no outline.
        let slope = inlined!(|axis: Tap| {
            let ahead = self.at(at.step(axis)).distance - own.distance;
            let behind = own.distance - self.at(at.step(axis.opposite())).distance;
            ahead.min(behind).max(ahead.max(behind).min(0.0))
        });
        // The mean of normals that differ is short.
        let spread = (1.0 - own.normal.length_squared()).max(0.0);
        Center {
            own,
            slopes: [slope(AXES[0]), slope(AXES[1])],
            by_normal: strictness.normal / (1.0 + spread * UNSURE_NORMAL),
            by_distance: OFF_PLANE / (own.distance + 1e-20),
            by_albedo: at.lanes.float(strictness.albedo),
        }
    }
}

impl<L: Wide> Center<L> {
    /// With less regard for the guides, and least for the normal.
    #[inline(always)]
    pub fn relaxed(self, by: Float<L>) -> Self {
        let others = (1.0 + by * 0.14).recip();
        Self {
            by_normal: self.by_normal / (1.0 + by),
            by_distance: self.by_distance * others,
            by_albedo: self.by_albedo * others,
            ..self
        }
    }

    /// From 1 down to 0, for the pixel that the tap leads to. `misfit` is what else tells against it.
    #[inline(always)]
    pub fn likeness(&self, other: &Feature<L>, tap: Tap, misfit: Float<L>) -> Float<L> {
        let expected = self.own.distance + self.slopes[0] * tap.x as f32 + self.slopes[1] * tap.y as f32;
        let misfit = misfit
            + (other.normal - self.own.normal).length_squared() * self.by_normal
            + (other.tint - self.own.tint).length_squared() * self.by_albedo
            + (other.distance - expected).abs() * self.by_distance;
        // Close to exp(-misfit).
        (1.0 - misfit * 0.25).max(0.0).square().square() * other.presence
    }
}
