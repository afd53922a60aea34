//! One thread's work. Rays go in waves: all are traced, then shaded eight at a time, like with like, and then all their
//! shadows are tested.

use super::film::{Guide, Tile};
use super::media::Media;
use super::paths::{Path, Paths, Start, Waiting};
use super::sampler::Sampler;
use super::shadows::Shadows;
use super::tally::Tally;
use super::{Method, Projection, Shot, antialias};
use crate::math::wide::{self, Colors, Column, Doubles, Floats, LANES, Mask, Vectors, WAVE, Words, batches, kernel};
use crate::math::{Rgb, simd};
use crate::shading::{Finish, SkyMap};
use crate::world::Wave;
use fearless_simd::{dispatch, prelude::*};
use glam::Vec4;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The most requests that are served together. Several waves' worth keeps the waves full as paths end.
const BATCH: usize = 4096;
/// The most samples of a pixel that go side by side, where that makes no difference to them. Their rays are much alike.
const ABREAST: u32 = 16;
/// Where a pixel's only sample lies. It is a hair off the centre, since scenes of round numbers would else have whole
/// columns of rays run exactly along a face or an edge.
const CENTER: [f32; 2] = [0.500_011, 0.500_007];

/// One sample of one pixel. The pixel may lie just outside the picture.
#[derive(Clone, Copy)]
pub struct Request {
    pub x: i32,
    pub y: i32,
    pub index: u32,
}

/// What all the threads work out once.
pub struct Setup<'w> {
    pub has_sky: bool,
    pub ambient: Rgb,
    pub sky: Option<&'w SkyMap>,
    pub deepest: u32,
    media: Media,
    is_sparing: bool,
}

impl<'w> Setup<'w> {
    pub fn new(shot: &Shot<'w>) -> Self {
        let (mean, sky) = shot.world.background.survey();
        Self {
            has_sky: mean != Rgb::ZERO,
            ambient: shot.settings.ambient.unwrap_or(mean / 4.0),
            sky: sky.filter(|_| shot.settings.method == Method::Path),
            deepest: shot.settings.depth(),
            media: Media::round(shot.world, shot.camera.position),
            is_sparing: antialias::applies(shot),
        }
    }
}

pub struct Tracer<'w> {
    pub shot: &'w Shot<'w>,
    pub setup: &'w Setup<'w>,
    pub media: Media,
    pub rays: u64,
    pub tally: Tally,
    pub waiting: Waiting,
    pub shadows: Box<Shadows<'w>>,
    room: Option<Box<(Wave<'w>, Column<f64>)>>,
    stop: &'w AtomicBool,
}

/// A wave of paths, and what they have hit.
#[derive(Clone, Copy)]
pub struct Traced<'a, 'w> {
    pub paths: &'a Paths,
    pub wave: &'a Wave<'w>,
}

impl<'w> Tracer<'w> {
    pub fn new(shot: &'w Shot<'w>, setup: &'w Setup<'w>, stop: &'w AtomicBool) -> Self {
        let (tally, waiting, shadows) = Default::default();
        Self { shot, setup, media: setup.media.clone(), rays: 0, tally, waiting, shadows, room: None, stop }
    }

    /// Adds samples until the tile has `samples`. If the render is stopped, leaves it as it was and gives `None`, and the
    /// tracer is of no more use.
    pub fn expose(&mut self, tile: &mut Tile, samples: u32) -> Option<()> {
        if self.setup.is_sparing && tile.samples == 0 && samples == antialias::MANY {
            (tile.sums, tile.samples) = (self.antialias(tile)?, samples);
            return Some(());
        }
        let (mut sums, mut guides, pixels) =
            (tile.sums.clone(), tile.guides.clone(), (tile.width * tile.height) as usize);
        sums.resize(pixels, Vec4::ZERO);
        guides.resize(if self.shot.settings.is_guided() { pixels } else { 0 }, Guide::default());
        // Under `whitted`, the order in which a ray's branches add up depends on the rays round it.
        let abreast = if self.shot.settings.method == Method::Path { ABREAST } else { 1 };
        let (places, mut requests) = (Vec::from_iter(tile.pixels()), Vec::new());
        for first in (tile.samples..samples).step_by(abreast as usize) {
            let count = abreast.min(samples - first);
            for (places, start) in places.chunks(BATCH / count as usize).zip((0..).step_by(BATCH / count as usize)) {
                requests.clear();
                for &(x, y) in places {
                    requests.extend((first..first + count).map(|index| Request { x: x as i32, y: y as i32, index }));
                }
                self.shoot(&requests)?;
                let taken = self.tally.samples.chunks_exact(count as usize);
                for (sum, samples) in sums[start..].iter_mut().zip(taken.clone()) {
                    *sum = samples.iter().fold(*sum, |sum, sample| sum + *sample);
                }
                for (sum, (guides, samples)) in
                    guides.iter_mut().skip(start).zip(self.tally.guides.chunks_exact(count as usize).zip(taken))
                {
                    guides.iter().zip(samples).for_each(|(guide, sample)| sum.add(guide, *sample));
                }
            }
        }
        (tile.samples, tile.sums, tile.guides) = (samples, sums, guides);
        Some(())
    }

    /// Hands each request's place and its sample to `take`, unless the render is stopped.
    #[inline]
    pub fn serve(&mut self, requests: &[Request], mut take: impl FnMut(usize, Vec4)) -> Option<()> {
        for (batch, first) in requests.chunks(BATCH).zip((0..).step_by(BATCH)) {
            self.shoot(batch)?;
            self.tally.samples.iter().zip(first..).for_each(|(sample, at)| take(at, *sample));
        }
        Some(())
    }

    fn shoot(&mut self, requests: &[Request]) -> Option<()> {
        let (settings, mut room) = (&self.shot.settings, self.room.take().unwrap_or_default());
        self.tally.reset(requests.len(), settings.is_guided());
        let (within, mut fresh) = (self.media.start(), requests.chunks(WAVE).zip((0..).step_by(WAVE)));
        loop {
            let paths = self.waiting.take_full().unwrap_or_else(|| match fresh.next() {
                Some((requests, slot)) => dispatch!(simd::level(), simd => self.set_out(simd, requests, slot, within)),
                None => self.waiting.take_open(),
            });
            let is_over = paths.rays.count == 0;
            if !is_over {
                dispatch!(simd::level(), simd => self.advance(simd, &paths, &mut room.0, &mut room.1))?;
            }
            self.waiting.give_back(paths);
            if is_over {
                break;
            }
        }
        self.room = Some(room);
        if self.tally.is_overspent() {
            self.shot.world.overruns.surfaces.store(true, Relaxed);
        }
        self.tally.finish(settings.clamp.filter(|_| !settings.method.is_data()));
        Some(())
    }

    /// Starts a path from the camera for each request.
    #[inline(always)]
    fn set_out<S: Simd>(&mut self, simd: S, requests: &[Request], first_slot: u32, within: u32) -> Box<Paths> {
        let (shot, mut paths, zero) = (self.shot, self.waiting.take_empty(), Floats::splat(simd, 0.0));
        let starts_anywhere = shot.world.lamps.has_glass && shot.camera.settings.projection == Projection::Orthographic;
        for ((requests, count), slot) in batches(requests).zip((first_slot..).step_by(LANES)) {
            let (x, y) = (
                Words::from_fn(simd, |lane| requests[lane].x as u32),
                Words::from_fn(simd, |lane| requests[lane].y as u32),
            );
            let (index, live) = (Words::from_fn(simd, |lane| requests[lane].index), wide::first(simd, count));
            let mut sampler = Sampler::new(x, y, index, shot.settings.seed);
            let [across, down, lens @ ..] = if shot.settings.samples() == 1 {
                [zero + CENTER[0], zero + CENTER[1], zero, zero]
            } else {
                sampler.draw(live)
            };
            let point = [
                wide::widen(x.cast_signed().to_float()) + wide::widen(across),
                wide::widen(y.cast_signed().to_float()) + wide::widen(down),
            ];
            let rays = shot.rays(&point, &lens);
            let mut path = Path {
                weight: Colors::splat(simd, Rgb::ONE),
                sampler,
                within: Words::splat(simd, within),
                slot: wide::numbers(simd) + slot,
                depth: Words::splat(simd, 0),
                is_sharp: live,
                sees_lights: Mask::splat(simd, false),
            };
            if starts_anywhere {
                (0..count).for_each(|lane| path.within[lane] = self.media.at(shot.world, rays.origin.lane(lane)));
            }
            paths.push(&Start { rays, horizon: Vectors::even(zero), pdf: zero, behind: zero }, &path, live);
        }
        paths
    }

    /// Traces a wave of paths, and shades what they meet.
    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S, paths: &Paths, wave: &mut Wave<'w>, fars: &mut Column<f64>) -> Option<()> {
        let (world, count, far) = (self.shot.world, paths.rays.count, self.shot.camera.settings.far);
        self.rays += count as u64;
        if far.is_finite() {
            (0..count).for_each(|row| fars[row] = if paths.depth(row) == 0 { far } else { f64::INFINITY });
        } else {
            (0..count).step_by(LANES).for_each(|row| fars.store(row, Doubles::splat(simd, far)));
        }
        world.hit_wave(simd, &paths.rays, fars, wave);
        let (traced, mut own) = (Traced { paths, wave }, [Finish::Matte(Rgb::ZERO); LANES]);
        wave.by_class(
            simd,
            count,
            #[inline(always)]
            |rows, count, are_hits| {
                if are_hits {
                    kernel!(simd, self.land(traced, rows, wide::first(simd, count), &mut own))
                } else {
                    kernel!(simd, self.escape(paths, rows, wide::first(simd, count)));
                    Some(())
                }
            },
        )?;
        self.test_shadows(simd)?;
        self.tally.settle(&world.background);
        Some(())
    }

    /// Gives `None` if the render is stopped.
    pub fn go_on(&self) -> Option<()> {
        (!self.stop.load(Relaxed)).then_some(())
    }
}
