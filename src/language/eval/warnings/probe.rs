//! A few rays through a scene, at a cost that is bounded however large the scene is.

use crate::tracer::integrator::Shot;
use crate::tracer::math::Ray;
use crate::tracer::world::Surface;
use glam::DVec2;
use std::cell::Cell;

const MOST_RAYS: u64 = 20_000;
/// At worst a ray is tested against every shape.
const MOST_TESTS: u64 = 500_000_000;
/// The cells of the grid, on each side of the picture.
const CELLS: u32 = 12;

pub struct Probe<'w> {
    pub shot: Shot<'w>,
    rays_left: Cell<u64>,
}

impl<'w> Probe<'w> {
    pub fn new(shot: Shot<'w>) -> Self {
        Self { shot, rays_left: Cell::new(MOST_RAYS.min(MOST_TESTS / shot.world.count.max(1))) }
    }

    /// What a ray of some kind hits, or `None` if no more rays can be afforded.
    pub fn trace(&self, kind: u32, ray: &Ray, far: f64) -> Option<Option<Surface>> {
        self.rays_left.set(self.rays_left.get().checked_sub(1)?);
        Some(self.shot.world.trace_as(kind, ray, far))
    }

    /// The camera's ray through a point of the picture, given from 0 to 1 on each side.
    pub fn ray(&self, x: f64, y: f64) -> Ray {
        self.shot.ray(DVec2::new(x * f64::from(self.shot.image.width), y * f64::from(self.shot.image.height)))
    }

    /// Rays all over the picture, its edges included.
    pub fn grid(&self) -> impl Iterator<Item = Ray> {
        let steps = || (0..=CELLS).map(|step| f64::from(step) / f64::from(CELLS));
        steps().flat_map(move |y| steps().map(move |x| self.ray(x, y)))
    }
}
