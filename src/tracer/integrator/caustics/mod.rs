//! The light of small lamps that reaches a surface through glass or off mirrors, which a BSDF's samples hardly ever find.
//!
//! Each such path of light belongs to exactly one of three ways of finding it, so no weights are needed:
//!
//! - A [`probe`] takes it if it only goes through glass, and the lamp is also seen straight along its first direction: a
//!   pane, a bulb. That is as sharp and as clean as a plain shadow ray. An [`uneven`] lamp gets none.
//! - A photon takes it otherwise. Photons go from [`aim`] through [`shooting`], [`carrying`] and [`landing`] to
//!   a [`map`]. Each epoch of samples has new ones and a finer map, so the blur goes to nothing.
//! - The camera's own path keeps it if the lamp is large, or the surface nearly a mirror.
//!
//! Glass and metal that are only a little rough count as specular here.

mod aim;
mod breadth;
mod carrying;
mod importance;
mod landing;
mod map;
mod probe;
mod shooting;
mod squares;
mod uneven;

pub use aim::Aim;
pub use carrying::Volley;
pub use map::PhotonMap;

use super::Shot;
use super::path::{Claim, Path};
use super::survey::Focus;
use super::wavefront::Setup;
use crate::tracer::lanes::{Color, Double, Float, Lanes, Mask, Point, Ray, Word};
use crate::tracer::lights::{Emitter, Lamps, Luminaire};
use crate::tracer::math::Bounds;
use glam::DVec3;

/// A lamp is small if the sine of its radius, seen from the focus, is below this.
const SMALL: f64 = 0.6;
/// Below this, it is a pinpoint: too few of a medium's paths would find it.
const PINPOINT: f64 = 0.05;
/// What a sky shows beyond so many times its mean counts as a small lamp.
const SKY_PEAK: f32 = 16.0;
/// A BSDF finds a small lamp well enough by itself in directions where its density is above this.
pub const SHARP: f32 = 100.0;
/// Endless mirrors cast photons as far from the focus as so many times the size of the view.
const REACH: f64 = 8.0;
/// Room is made round so many emitters, should they lie in glass.
const MOST_HOUSED: usize = 1024;

/// Says which light is taken from the camera's paths.
pub struct Caustics {
    pub focus: Focus,
    /// Only light whose first specular surface lies in here.
    region: Bounds,
    /// If the sky has peaks: the radiance at which they begin.
    sky_limit: Option<f32>,
    /// Whether any small lamp is a pinpoint. A medium gathers no photons, so it then takes the light of all the small lamps
    /// straight through glass, as it does that of a light with no size. Otherwise its paths find that light themselves.
    pub has_pinpoint: bool,
    /// Each draw of a photon is made once for each of these.
    sources: Vec<shooting::Source>,
}

impl Caustics {
    /// There are none unless a shot has both a small lamp and a specular surface.
    pub fn of(shot: &Shot, setup: &Setup, focus: Focus) -> Option<(Self, Aim)> {
        let world = shot.world;
        let limit = SKY_PEAK * world.background.survey().0.max_element();
        let sky_limit = setup.sky_map.filter(|map| map.peak > limit).map(|_| limit);
        let mut caustics = Self { focus, region: Bounds::EMPTY, sky_limit, has_pinpoint: false, sources: Vec::new() };
        caustics.sources = caustics.sources_among(&world.lamps);
        if caustics.sources.is_empty() {
            return None;
        }
        caustics.has_pinpoint = sky_limit.is_some() || caustics.has_pinpoint_among(&world.lamps);
        let members = world.parts.specular_members(&world.roots).into_iter();
        let mut members: Vec<(u32, Bounds)> = members.map(|member| (member, world.parts.bounds_of(member))).collect();
        let reach = REACH * (focus.radius + focus.center.distance(shot.camera.position));
        let finite = members.iter().map(|(_, bounds)| *bounds).filter(Bounds::is_finite);
        let region = finite.fold(Bounds::around(focus.center, DVec3::splat(reach)), Bounds::union);
        // Rays start a hair off the surfaces, which must not take them out of it.
        caustics.region = Bounds::around(region.center(), region.size() * 0.501);
        members.iter_mut().for_each(|(_, bounds)| *bounds = bounds.intersection(caustics.region));
        members.retain(|(_, bounds)| !bounds.is_empty());
        (!members.is_empty()).then(|| {
            let aim = Aim::at(members, &caustics.largest_emitters(&world.lamps));
            (caustics, aim)
        })
    }

    fn has_pinpoint_among(&self, Lamps { lights, emitters }: &Lamps) -> bool {
        lights.all.iter().any(|light| self.is_light_within(PINPOINT, &light).get())
            || emitters.all.iter().any(|Emitter { ball, .. }| self.is_within(PINPOINT, ball.center, ball.radius).get())
    }

    /// The boxes round some of the small emitters.
    fn largest_emitters(&self, lamps: &Lamps) -> Vec<Bounds> {
        let small = lamps.emitters.all.iter().filter(|emitter| self.of_emitter(emitter).get() != Claim::FREE);
        let mut balls: Vec<_> = small.map(|emitter| (emitter.ball.center.get(), emitter.ball.radius.get())).collect();
        balls.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        balls.truncate(MOST_HOUSED);
        balls.into_iter().map(|(center, radius)| Bounds::around(center, DVec3::splat(radius))).collect()
    }

    /// Whether the sine of a ball's radius, seen from the focus, is below a limit.
    #[inline(always)]
    fn is_within<L: Lanes>(&self, sine: f64, center: Point<L>, radius: Double<L>) -> Mask<L> {
        let offset = center - radius.lanes().given(self.focus.center);
        radius.square().lt((offset.length_squared() + radius.lanes().given(self.focus.radius.powi(2))) * sine.powi(2))
    }

    /// Likewise for a light, which must have a size.
    #[inline(always)]
    fn is_light_within<L: Lanes>(&self, sine: f64, light: &Luminaire<L>) -> Mask<L> {
        light.has_size()
            & light.is_sun.select(light.radius.lt(sine), self.is_within(sine, light.position, light.radius))
    }

    /// The [`Claim`] of a probe for a light, or [`Claim::FREE`] if that is not small.
    #[inline(always)]
    pub fn of_light<L: Lanes>(&self, light: &Luminaire<L>, index: Word<L>) -> Word<L> {
        self.is_light_within(SMALL, light).select(index | Claim::LIGHT, Claim::FREE)
    }

    /// Likewise.
    #[inline(always)]
    pub fn of_emitter<L: Lanes>(&self, emitter: &Emitter<L>) -> Word<L> {
        // A volume has no surface for photons to leave.
        (self.is_within(SMALL, emitter.ball.center, emitter.ball.radius) & !emitter.is_volume())
            .select(emitter.owner, Claim::FREE)
    }

    /// Likewise for the peaks of the sky.
    pub fn of_sky(&self) -> u32 {
        if self.sky_limit.is_some() { Claim::SKY } else { Claim::FREE }
    }

    /// The part of the sky's radiance that counts as a small lamp.
    #[inline(always)]
    pub fn peak_of<L: Lanes>(&self, radiance: Color<L>) -> Color<L> {
        radiance * self.peak_share(radiance)
    }

    #[inline(always)]
    pub fn peak_share<L: Lanes>(&self, radiance: Color<L>) -> Float<L> {
        let brightest = radiance.max_element();
        let limit = brightest.lanes().given(self.sky_limit.unwrap_or(f32::INFINITY));
        brightest.gt(limit).select(1.0 - limit / brightest, 0.0)
    }

    #[inline(always)]
    pub fn covers<L: Lanes>(&self, point: Point<L>) -> Mask<L> {
        let above = point - point.lanes().given(self.region.min);
        let below = point.lanes().given(self.region.max) - point;
        above.min_element().min(below.min_element()).ge(0.0)
    }

    /// Which paths may take the light that their rays have found. `lamp` is what [`Self::of_light`] and its like give.
    #[inline(always)]
    pub fn admits<L: Lanes>(&self, path: &Path<L>, ray: &Ray<L>, lamp: Word<L>) -> Mask<L> {
        let is_caustic = lamp.ne(Claim::FREE) & self.covers(ray.origin);
        path.is_probe()
            .select(is_caustic & lamp.eq(path.claim) & path.sees_lights, !(is_caustic & path.leaves_caustics()))
    }
}
