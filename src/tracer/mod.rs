//! From shapes, materials and lights to a picture. It knows nothing of the language.

// A module uses only those that are listed above it here.

pub mod math;

pub mod lanes;

pub mod sampling;

pub mod tape;

pub mod bvh;

pub mod materials;

pub mod shapes;

pub mod lights;

pub mod world;

pub mod film;

pub mod integrator;

#[cfg(feature = "gpu")]
pub mod gpu;
