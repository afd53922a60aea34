//! The immutable scene that rays are traced through.

mod class;
mod flatten;
mod group;
mod hit;
pub mod lamps;
mod object;
mod snap;
mod solid;
mod spaces;
mod sweep;
mod wave;

use class::MISS;
pub use group::Group;
pub use hit::{Hit, Owner, Surface};
pub use object::{Body, Object};
pub use solid::{Operation, Solid};
pub use wave::{Surfaces, Wave};

use crate::math::Ray;
use crate::shading::{Background, Light};
use rayon::prelude::*;
use std::sync::atomic::AtomicBool;

pub struct World {
    pub root: Group,
    pub lamps: lamps::Lamps,
    pub background: Background,
    pub overruns: Overruns,
}

/// Which limits have cut a ray short so far. Each is reported after the render.
#[derive(Default)]
pub struct Overruns {
    /// The surfaces that a shadow ray crosses.
    pub crossings: AtomicBool,
    /// The surfaces that one sample shades.
    pub surfaces: AtomicBool,
}

impl World {
    /// Builds the trees.
    pub fn new(shapes: Group, lights: Vec<Light>, background: Background) -> Self {
        let mut root = flatten::accelerate(shapes);
        root.classes = root.objects.par_iter().with_min_len(4096).map(class::class_of).collect();
        root.is_uniform =
            root.classes[..root.in_tree].array_windows().all(|[a, b]| class::traced_as(*a) == class::traced_as(*b));
        Self { lamps: lamps::Lamps::new(&root, lights), root, background, overruns: Overruns::default() }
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
}

#[cfg(test)]
mod tests;
