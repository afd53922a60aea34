//! Rays, boxes, colours and chance, on glam.

mod bounds;
pub mod color;
pub mod random;
mod ray;
pub mod simd;

pub use bounds::Bounds;
pub use color::Rgb;
pub use ray::Ray;

use glam::{DAffine3, DVec3};

/// Bounds the relative rounding error of a hit that was solved in 64 bits: about a thousand units in the last place.
pub const ROUNDING: f64 = 1.0 / (1u64 << 42) as f64;

/// The largest absolute coordinate, which is what rounding errors grow with.
#[inline]
pub fn magnitude(v: DVec3) -> f64 {
    v.abs().max_element()
}

/// The factor by which `transform` scales, if it scales every direction alike.
pub fn even_scale(transform: &DAffine3) -> Option<f64> {
    let m = transform.matrix3;
    let gram = m.transpose() * m;
    let square = gram.x_axis.x;
    gram.abs_diff_eq(glam::DMat3::IDENTITY * square, square * ROUNDING).then(|| square.sqrt())
}

/// The factors by which `transform` scales the three axes.
#[inline]
pub fn scale_of(transform: &DAffine3) -> DVec3 {
    DVec3::AXES.map(|axis| transform.transform_vector3(axis).length()).into()
}
