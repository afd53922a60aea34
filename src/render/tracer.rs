//! One thread's work on one tile.

use super::film::Tile;
use super::sampler::Sampler;
use super::{Method, Shot};
use crate::math::{Ray, Rgb};
use crate::world::Surface;
use glam::{DVec2, Vec4, Vec4Swizzles};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub struct Tracer<'w> {
    pub shot: &'w Shot<'w>,
    pub sampler: Sampler,
    pub ambient: Rgb,
    pub rays: u64,
    pub samples: u64,
    stop: &'w AtomicBool,
}

impl<'w> Tracer<'w> {
    pub fn new(shot: &'w Shot<'w>, stop: &'w AtomicBool) -> Self {
        let ambient = shot.settings.ambient.unwrap_or(shot.world.background / 4.0);
        Self { shot, sampler: Sampler::default(), ambient, rays: 0, samples: 0, stop }
    }

    /// Adds samples until the tile has `samples`. If the render is stopped, leaves it as it was and gives false.
    pub fn expose(&mut self, tile: &mut Tile, samples: u32) -> bool {
        if tile.samples >= samples || self.is_stopped() {
            return false;
        }
        let mut sums = tile.sums.clone();
        sums.resize((tile.width * tile.height) as usize, Vec4::ZERO);
        for ((x, y), sum) in tile.pixels().zip(&mut sums) {
            for index in tile.samples..samples {
                *sum += self.sample(x, y, index);
                if self.is_stopped() {
                    return false;
                }
            }
        }
        self.samples += u64::from(samples - tile.samples) * sums.len() as u64;
        (tile.samples, tile.sums) = (samples, sums);
        true
    }

    #[inline]
    pub fn is_stopped(&self) -> bool {
        self.stop.load(Relaxed)
    }

    #[inline]
    fn sample(&mut self, x: u32, y: u32, index: u32) -> Vec4 {
        let Shot { camera, image, settings, world } = self.shot;
        self.sampler = Sampler::new(x, y, index, settings.seed);
        let within = if settings.samples() == 1 { DVec2::splat(0.5) } else { self.sampler.draw().xy().as_dvec2() };
        let size = DVec2::new(image.width.into(), image.height.into());
        let point = (DVec2::new(x.into(), y.into()) + within - size / 2.0) * (DVec2::new(1.0, -1.0) / size.y);
        let ray = camera.ray(point);
        let surface = self.trace(&ray, camera.settings.far);
        let color = match (settings.method, &surface) {
            (Method::Depth, None) => Rgb::ZERO,
            (_, None) => world.background,
            (Method::Depth, Some(surface)) => Rgb::splat(surface.distance as f32),
            (Method::Normals, Some(surface)) => (surface.normal.as_vec3a() + 1.0) / 2.0,
            (Method::Whitted, Some(surface)) => self.whitted(&ray, surface),
        };
        let color = Rgb::select(color.is_finite_mask(), color, Rgb::ZERO);
        let most = settings.clamp.filter(|_| !settings.method.is_data());
        let color = most.map_or(color, |most| color * (most / color.max_element().max(most)));
        color.extend(surface.is_some().into())
    }

    #[inline]
    pub fn trace(&mut self, ray: &Ray, far: f64) -> Option<Surface<'w>> {
        self.rays += 1;
        self.shot.world.trace(ray, far)
    }

    #[inline]
    pub fn is_blocked(&mut self, ray: &Ray, far: f64) -> bool {
        self.rays += 1;
        self.shot.world.is_blocked(ray, far)
    }
}
