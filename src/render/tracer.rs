//! One thread's work. Rays go in waves: all are traced, then all are shaded, then all their shadows are tested.
//!
//! One ray's steps each wait for the last, but those of many rays overlap in the processor.

use super::film::Tile;
use super::sampler::Sampler;
use super::{Method, Shot, antialias};
use crate::math::{Ray, Rgb};
use crate::shading::{Finish, Material, Pattern, pattern::HitInputs};
use crate::world::{Hit, Surface};
use glam::{DVec2, DVec3, Vec4, Vec4Swizzles};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The most rays in a wave.
pub const WAVE: usize = 256;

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
    pub sampler: Sampler,
    /// Which request it serves.
    pub slot: u16,
    /// How many surfaces were shaded before it.
    pub depth: u16,
}

/// A path that has met a surface.
pub struct Landing<'w> {
    pub path: Path,
    pub surface: Surface<'w>,

    /// For shading, on the side that the ray came from.
    pub normal: DVec3,
    pub entering: bool,
}

impl Landing<'_> {
    /// A ray towards a light, from the side that the path came from.
    #[inline(always)]
    pub fn back(&self, direction: DVec3) -> Ray {
        let clearance = if self.entering { self.surface.error } else { -self.surface.error };
        Ray::new(self.surface.position + self.surface.normal * clearance + self.surface.lift.as_dvec3(), direction)
    }
}

/// Light that shows unless something is in its way.
pub struct Shadow {
    pub ray: Ray,
    pub far: f64,
    pub value: Rgb,
    pub slot: u16,
}

pub struct Tracer<'w> {
    pub shot: &'w Shot<'w>,
    pub ambient: Rgb,
    pub rays: u64,
    /// By request: the colour, and 1 if the camera's ray hit something.
    pub samples: Vec<Vec4>,
    /// By request: how many rays it has had.
    pub spent: Vec<u32>,
    pub waiting: Vec<Path>,
    pub shadows: Vec<Shadow>,
    /// The direction, weight and slot of rays that show the background.
    pub escaped: Vec<(DVec3, Rgb, u16)>,
    /// Landings whose finish is yet to be worked out.
    patterned: Vec<(usize, HitInputs)>,
    hits: Vec<Option<Hit<'w>>>,
    landed: (Vec<Landing<'w>>, Vec<Finish>),
    stop: &'w AtomicBool,
}

impl<'w> Tracer<'w> {
    pub fn new(shot: &'w Shot<'w>, ambient: Rgb, stop: &'w AtomicBool) -> Self {
        let (samples, spent, waiting, shadows, escaped, patterned, hits, landed) = Default::default();
        Self { shot, ambient, rays: 0, samples, spent, waiting, shadows, escaped, patterned, hits, landed, stop }
    }

    /// Adds samples until the tile has `samples`. If the render is stopped, leaves it as it was and gives `None`.
    pub fn expose(&mut self, tile: &mut Tile, samples: u32, sparing: bool) -> Option<()> {
        let sums = if sparing && tile.samples == 0 && samples == antialias::MANY {
            self.antialias(tile)?
        } else {
            let mut requests: Vec<_> =
                tile.pixels().map(|(x, y)| Request { x: x as i32, y: y as i32, index: 0 }).collect();
            let mut sums = tile.sums.clone();
            sums.resize(requests.len(), Vec4::ZERO);
            for index in tile.samples..samples {
                requests.iter_mut().for_each(|request| request.index = index);
                self.serve(&requests, |at, sample| sums[at] += sample)?;
            }
            sums
        };
        (tile.samples, tile.sums) = (samples, sums);
        Some(())
    }

    /// Hands each request's place and its sample to `take`, unless the render is stopped.
    #[inline]
    pub fn serve(&mut self, requests: &[Request], mut take: impl FnMut(usize, Vec4)) -> Option<()> {
        let settings = &self.shot.settings;
        let most = settings.clamp.filter(|_| !settings.method.is_data());
        for (wave, first) in requests.chunks(WAVE).zip((0..).step_by(WAVE)) {
            self.shoot(wave)?;
            for (sample, at) in self.samples.iter().zip(first..) {
                let color = Rgb::from_vec4(Vec4::select(sample.is_finite_mask(), *sample, Vec4::ZERO));
                take(at, most.map_or(color, |most| color * (most / color.max_element().max(most))).extend(sample.w));
            }
        }
        Some(())
    }

    fn shoot(&mut self, requests: &[Request]) -> Option<()> {
        let shot = self.shot;
        self.samples.clear();
        self.samples.resize(requests.len(), Vec4::ZERO);
        self.spent.clear();
        self.spent.resize(requests.len(), 0);
        self.waiting.clear();
        self.waiting.extend(requests.iter().enumerate().map(|(slot, &Request { x, y, index })| {
            let mut sampler = Sampler::new(x as u32, y as u32, index, shot.settings.seed);
            let spread = if shot.settings.samples() == 1 { Vec4::new(0.5, 0.5, 0.0, 0.0) } else { sampler.draw() };
            let ray = shot.ray_through(DVec2::new(x.into(), y.into()) + spread.xy().as_dvec2(), spread.zw());
            Path { ray, weight: Rgb::ONE, sampler, slot: slot as u16, depth: 0 }
        }));
        let (mut far, (mut landings, mut finishes)) = (shot.camera.settings.far, std::mem::take(&mut self.landed));
        while !self.waiting.is_empty() {
            self.land(std::mem::replace(&mut far, f64::INFINITY), &mut landings, &mut finishes);
            match shot.settings.method {
                Method::Whitted => self.whitted(&mut landings, &finishes)?,
                method => landings.iter().for_each(|Landing { path, surface, .. }| {
                    let normal = (surface.shading.as_vec3a() + 1.0) / 2.0;
                    self.add(path, if method == Method::Depth { Rgb::splat(surface.distance as f32) } else { normal });
                }),
            }
            shot.world.background.for_each(
                &self.escaped,
                |(direction, ..)| *direction,
                |(_, weight, slot), color| {
                    self.samples[usize::from(*slot)] += (*weight * color).extend(0.0);
                },
            );
            self.escaped.clear();
            self.go_on()?;
        }
        self.landed = (landings, finishes);
        Some(())
    }

    /// Gives `None` if the render is stopped.
    pub fn go_on(&self) -> Option<()> {
        (!self.stop.load(Relaxed)).then_some(())
    }

    /// Traces the newest wave of the waiting paths.
    fn land(&mut self, far: f64, landings: &mut Vec<Landing<'w>>, finishes: &mut Vec<Finish>) {
        let (world, first) = (self.shot.world, self.waiting.len().saturating_sub(WAVE));
        let wave = &self.waiting[first..];
        self.rays += wave.len() as u64;
        world.hit_each(wave.iter().map(|path| &path.ray), far, &mut self.hits);
        landings.clear();
        let mut jets = Vec::new();
        for (path, hit) in wave.iter().zip(&self.hits) {
            let sample = &mut self.samples[usize::from(path.slot)];
            if let Some(hit) = hit {
                let mut surface = hit.surface(&path.ray);
                if let Material::Pattern(pattern) = surface.material {
                    let inputs = hit.inputs(&path.ray, &surface, pattern);
                    surface.shading =
                        pattern.bump.as_ref().map_or(surface.shading, |height| hit.bumped(height, &inputs, &mut jets));
                    self.patterned.push((landings.len(), inputs));
                }
                let entering = path.ray.direction.dot(surface.normal) < 0.0;
                let normal = facing(if entering { surface.shading } else { -surface.shading }, path.ray.direction);
                *sample = sample.max(Vec4::W);
                landings.push(Landing { path: *path, surface, normal, entering });
            } else if self.shot.settings.method != Method::Depth && (path.depth > 0 || !self.shot.image.transparent) {
                self.escaped.push((path.ray.direction, path.weight, path.slot));
            }
        }
        self.waiting.truncate(first);
        finishes.clear();
        finishes.extend(landings.iter().map(|landing| landing.surface.material.finish()));
        let pattern_of = |(at, _): &(usize, HitInputs)| -> Option<&Pattern> {
            if let Material::Pattern(pattern) = landings[*at].surface.material { Some(pattern) } else { None }
        };
        for run in self
            .patterned
            .chunk_by(|a, b| pattern_of(a).map(std::ptr::from_ref) == pattern_of(b).map(std::ptr::from_ref))
        {
            pattern_of(&run[0])
                .into_iter()
                .for_each(|pattern| pattern.finishes(run, |at, finish| finishes[at] = finish));
        }
        self.patterned.clear();
    }

    /// Adds light that comes back along a path.
    #[inline]
    pub fn add(&mut self, path: &Path, light: Rgb) {
        self.samples[usize::from(path.slot)] += (path.weight * light).extend(0.0);
    }

    pub fn test_shadows(&mut self) {
        self.rays += self.shadows.len() as u64;
        let samples = &mut self.samples;
        self.shot.world.for_unblocked(
            &self.shadows,
            |shadow| (&shadow.ray, shadow.far),
            |shadow| samples[usize::from(shadow.slot)] += shadow.value.extend(0.0),
        );
        self.shadows.clear();
    }
}

/// A smoothed or bumped normal may turn away from the ray. This tips it back until it does not.
#[inline(always)]
fn facing(normal: DVec3, direction: DVec3) -> DVec3 {
    let away = normal.dot(direction);
    if away <= 0.0 { normal } else { (normal - direction * (away + 0.01)).normalize() }
}
