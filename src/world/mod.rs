//! The immutable scene that rays are traced through.

mod flatten;
mod group;
mod hit;
mod object;

pub use group::Group;
pub use hit::{Hit, Surface};
pub use object::{Body, Object};

use crate::math::{Ray, Rgb};
use crate::shading::Light;

pub struct World {
    pub root: Group,
    pub lights: Vec<Light>,
    pub background: Rgb,
}

impl World {
    /// Builds the trees.
    pub fn new(shapes: Group, lights: Vec<Light>, background: Rgb) -> Self {
        Self { root: flatten::accelerate(shapes), lights, background }
    }

    /// The first surface that the ray meets before `far`.
    #[inline]
    pub fn trace(&self, ray: &Ray, far: f64) -> Option<Surface<'_>> {
        let mut hit = None;
        self.root.hit(ray, 0.0, far, &mut hit);
        hit.as_ref().map(|hit| hit.surface(ray))
    }

    #[inline]
    pub fn is_blocked(&self, ray: &Ray, far: f64) -> bool {
        self.root.blocks(ray, far)
    }
}

#[cfg(test)]
mod tests;
