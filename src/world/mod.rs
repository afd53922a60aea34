//! The immutable scene that rays are traced through.

mod flatten;
mod group;
mod hit;
pub mod lamps;
mod object;
mod solid;

pub use group::Group;
pub use hit::{Hit, Surface};
pub use object::{Body, Object};
pub use solid::{Operation, Solid};

use crate::math::{Ray, simd};
use crate::shading::{Background, Light};
use fearless_simd::dispatch;

pub struct World {
    pub root: Group,
    pub lamps: lamps::Lamps,
    pub background: Background,
}

impl World {
    /// Builds the trees.
    pub fn new(shapes: Group, lights: Vec<Light>, background: Background) -> Self {
        let root = flatten::accelerate(shapes);
        Self { lamps: lamps::Lamps::new(&root, lights), root, background }
    }

    /// The first surface that the ray meets before `far`.
    #[inline]
    pub fn trace(&self, ray: &Ray, far: f64) -> Option<Surface<'_>> {
        self.hit(ray, far).map(|hit| hit.surface(ray))
    }

    #[inline]
    pub fn hit(&self, ray: &Ray, far: f64) -> Option<Hit<'_>> {
        let mut hit = None;
        self.root.hit(ray, 0.0, far, &mut hit);
        hit
    }

    #[inline]
    pub fn is_blocked(&self, ray: &Ray, far: f64) -> bool {
        self.root.blocks(ray, far)
    }

    /// Fills `hits` with the first hit of each ray.
    #[inline]
    pub fn hit_each<'w, 'r>(
        &'w self,
        rays: impl ExactSizeIterator<Item = &'r Ray>,
        far: f64,
        hits: &mut Vec<Option<Hit<'w>>>,
    ) {
        hits.clear();
        hits.resize_with(rays.len(), || None);
        dispatch!(simd::level(), simd => for (ray, hit) in rays.zip(hits) {
            self.root.hit_with(simd, ray, 0.0, far, hit);
        })
    }

    /// Hands `take` each item, and whether its ray meets anything within its distance.
    #[inline]
    pub fn block_each<T>(&self, items: &[T], ray_of: impl Fn(&T) -> (&Ray, f64), mut take: impl FnMut(&T, bool)) {
        dispatch!(simd::level(), simd => for item in items {
        let (ray, far) = ray_of(item);
        take(item, self.root.blocks_with(simd, ray, far));
                })
    }
}

#[cfg(test)]
mod tests;
