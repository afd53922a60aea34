//! One thread's work. Rays go in waves: all are traced, then all are shaded, then all their shadows are tested.
//!
//! One ray's steps each wait for the last, but those of many rays overlap in the processor.

use super::direct::Shadow;
use super::film::{Guide, Tile};
use super::landing::{Landed, Landing, Traced};
use super::media::{Media, Within};
use super::sampler::Sampler;
use super::{Method, Shot, antialias};
use crate::math::{Ray, Rgb};
use crate::shading::SkyMap;
use crate::world::{Wave, lamps::Site};
use glam::{DVec2, DVec3, Vec3A, Vec4, Vec4Swizzles};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The most requests that are served together. Several waves' worth keeps the waves full as paths end.
const BATCH: usize = 1024;
/// The most landings that are shaded together.
const SHADED: usize = 64;
/// The most surfaces shaded for one sample. Mirrors that give more than they get would double the work at each depth.
const MOST_SURFACES: u32 = 4096;

/// One sample of one pixel. The pixel may lie just outside the picture.
#[derive(Clone, Copy)]
pub struct Request {
    pub x: i32,
    pub y: i32,
    pub index: u32,
}

/// A ray that has yet to be traced, and how it came to be.
#[derive(Clone, Copy)]
pub struct Path {
    pub ray: Ray,
    /// The share of the light along it that reaches the pixel.
    pub weight: Rgb,
    /// The normal by which lamps were picked where it set out.
    pub horizon: Vec3A,
    pub sampler: Sampler,
    /// The density with which its direction was drawn, or 0 if no lamp's sample could have found that.
    pub pdf: f32,
    pub within: Within,
    /// Which request it serves.
    pub slot: u32,
    /// How many surfaces were shaded before it.
    pub depth: u16,
    /// Whether all of those were perfect mirrors or clear glass.
    pub is_sharp: bool,
    pub sees_lights: bool,
}

/// What all the threads work out once.
pub struct Setup<'w> {
    has_sky: bool,
    ambient: Rgb,
    sky: Option<&'w SkyMap>,
    media: Media,
    is_sparing: bool,
}

impl<'w> Setup<'w> {
    pub fn new(shot: &Shot<'w>) -> Self {
        let (mean, sky) = shot.world.background.survey();
        let (ambient, sky) =
            (shot.settings.ambient.unwrap_or(mean / 4.0), sky.filter(|_| shot.settings.method == Method::Path));
        Self {
            ambient,
            sky,
            has_sky: mean != Rgb::ZERO,
            media: Media::round(shot.world, shot.camera.position),
            is_sparing: antialias::applies(shot),
        }
    }
}

pub struct Tracer<'w> {
    pub shot: &'w Shot<'w>,
    pub ambient: Rgb,
    pub sky: Option<&'w SkyMap>,
    pub has_sky: bool,
    pub deepest: u32,
    pub media: Media,
    pub rays: u64,
    /// By request: the colour, and 1 if the camera's ray hit something.
    pub samples: Vec<Vec4>,
    /// By request, if the film takes them.
    guides: Vec<Guide>,
    /// By request: how many rays it has had.
    spent: Vec<u32>,
    pub waiting: Vec<Path>,
    pub shadows: Vec<Shadow>,
    pub shadow_wave: Wave<'w>,
    /// The landings that take light.
    pub lit: Vec<(usize, Site)>,
    /// The direction, weight and slot of rays that show the background.
    pub escaped: Vec<(DVec3, Rgb, u32)>,
    room: (Traced<'w>, Landed<'w>),
    is_sparing: bool,
    stop: &'w AtomicBool,
}

impl<'w> Tracer<'w> {
    pub fn new(shot: &'w Shot<'w>, setup: &Setup<'w>, stop: &'w AtomicBool) -> Self {
        let (samples, guides, spent, waiting, shadows, shadow_wave, lit, escaped, room) = Default::default();
        let (&Setup { ambient, sky, has_sky, is_sparing, .. }, media, deepest) =
            (setup, setup.media.clone(), shot.settings.depth());
        Self {
            shot,
            ambient,
            sky,
            has_sky,
            deepest,
            media,
            rays: 0,
            samples,
            guides,
            spent,
            waiting,
            shadows,
            shadow_wave,
            lit,
            escaped,
            room,
            is_sparing,
            stop,
        }
    }

    /// Adds samples until the tile has `samples`. If the render is stopped, leaves it as it was and gives `None`.
    pub fn expose(&mut self, tile: &mut Tile, samples: u32) -> Option<()> {
        if self.is_sparing && tile.samples == 0 && samples == antialias::MANY {
            (tile.sums, tile.samples) = (self.antialias(tile)?, samples);
            return Some(());
        }
        let mut requests: Vec<_> = tile.pixels().map(|(x, y)| Request { x: x as i32, y: y as i32, index: 0 }).collect();
        let (mut sums, mut guides) = (tile.sums.clone(), tile.guides.clone());
        sums.resize(requests.len(), Vec4::ZERO);
        guides.resize(if self.shot.settings.is_guided() { requests.len() } else { 0 }, Guide::default());
        for index in tile.samples..samples {
            requests.iter_mut().for_each(|request| request.index = index);
            self.shoot(&requests)?;
            sums.iter_mut().zip(&self.samples).for_each(|(sum, sample)| *sum += *sample);
            guides
                .iter_mut()
                .zip(self.guides.iter().zip(&self.samples))
                .for_each(|(sum, (guide, sample))| sum.add(guide, *sample));
        }
        (tile.samples, tile.sums, tile.guides) = (samples, sums, guides);
        Some(())
    }

    /// Hands each request's place and its sample to `take`, unless the render is stopped.
    #[inline]
    pub fn serve(&mut self, requests: &[Request], mut take: impl FnMut(usize, Vec4)) -> Option<()> {
        for (wave, first) in requests.chunks(BATCH).zip((0..).step_by(BATCH)) {
            self.shoot(wave)?;
            self.samples.iter().zip(first..).for_each(|(sample, at)| take(at, *sample));
        }
        Some(())
    }

    fn shoot(&mut self, requests: &[Request]) -> Option<()> {
        let (shot, settings) = (self.shot, &self.shot.settings);
        self.set_out(requests);
        let (mut traced, mut landed) = std::mem::take(&mut self.room);
        while !self.waiting.is_empty() {
            self.trace(&mut traced);
            for hits in traced.order.chunks(SHADED) {
                self.land(&traced, hits, &mut landed);
                self.shade(&mut landed)?;
            }
            self.test_shadows()?;
            shot.world.background.for_each(
                &self.escaped,
                |(direction, ..)| *direction,
                |(_, weight, slot), color| {
                    self.samples[*slot as usize] += (*weight * color).extend(0.0);
                },
            );
            self.escaped.clear();
        }
        self.room = (traced, landed);
        let most = settings.clamp.filter(|_| !settings.method.is_data());
        for sample in &mut self.samples {
            *sample = Vec4::select(sample.is_finite_mask(), *sample, Vec4::ZERO);
            *sample *=
                most.map_or(Vec4::ONE, |most| Rgb::splat(most / sample.xyz().max_element().max(most)).extend(1.0));
        }
        Some(())
    }

    fn shade(&mut self, landed: &mut Landed) -> Option<()> {
        if self.shot.settings.is_guided() {
            self.note_guides(landed);
        }
        match self.shot.settings.method {
            Method::Whitted => self.whitted(landed)?,
            Method::Path => self.path(landed)?,
            method => landed.landings.iter().for_each(|Landing { path, surface, .. }| {
                let normal = (surface.shading.as_vec3a() + 1.0) / 2.0;
                self.add(path, if method == Method::Depth { Rgb::splat(surface.distance as f32) } else { normal });
            }),
        }
        Some(())
    }

    /// Starts a path from the camera for each request.
    fn set_out(&mut self, requests: &[Request]) {
        fn reset<T: Clone + Default>(list: &mut Vec<T>, length: usize) {
            list.clear();
            list.resize(length, T::default());
        }
        let (shot, within) = (self.shot, self.media.start());
        reset(&mut self.samples, requests.len());
        reset(&mut self.spent, requests.len());
        reset(&mut self.guides, if shot.settings.is_guided() { requests.len() } else { 0 });
        self.waiting.clear();
        let is_centered = shot.settings.samples() == 1;
        self.waiting.extend(requests.iter().enumerate().map(|(slot, &Request { x, y, index })| {
            let mut sampler = Sampler::new(x as u32, y as u32, index, shot.settings.seed);
            let spread = if is_centered { Vec4::new(0.5, 0.5, 0.0, 0.0) } else { sampler.draw() };
            let ray = shot.ray_through(DVec2::new(x.into(), y.into()) + spread.xy().as_dvec2(), spread.zw());
            Path {
                ray,
                weight: Rgb::ONE,
                horizon: Vec3A::ZERO,
                sampler,
                pdf: 0.0,
                within,
                slot: slot as u32,
                depth: 0,
                is_sharp: true,
                sees_lights: false,
            }
        }));
        if shot.world.lamps.has_glass && shot.camera.settings.projection == super::Projection::Orthographic {
            self.waiting.iter_mut().for_each(|path| path.within = self.media.at(shot.world, path.ray.origin));
        }
    }

    /// The guides are those of the first surface that is no mirror or clear glass.
    fn note_guides(&mut self, landed: &mut Landed) {
        for (Landing { path, surface, facing, .. }, finish) in landed.landings.iter().zip(&landed.finishes) {
            let guide = &mut self.guides[path.slot as usize];
            if path.is_sharp
                && guide.normal.w == 0.0
                && let Some(albedo) = finish.albedo(facing)
            {
                *guide = Guide {
                    albedo: (albedo * path.weight).extend(0.0),
                    normal: facing.normal.extend(surface.distance as f32),
                };
            }
        }
    }

    /// Gives `None` if the render is stopped.
    pub fn go_on(&self) -> Option<()> {
        (!self.stop.load(Relaxed)).then_some(())
    }

    /// Counts one more ray for a request, unless it has had too many.
    #[inline]
    pub fn may_spend(&mut self, slot: u32) -> bool {
        self.spent[slot as usize] += 1;
        self.spent[slot as usize] < MOST_SURFACES
    }

    /// Adds light that comes back along a path.
    #[inline]
    pub fn add(&mut self, path: &Path, light: Rgb) {
        self.samples[path.slot as usize] += (path.weight * light).extend(0.0);
    }
}
