//! Puts a hit exactly on a flat face that lies across an axis.
//!
//! A ray's arithmetic leaves each hit a hair before or behind the face. A function that jumps at that very coordinate,
//! as a checker does, would turn the difference into speckle.

use glam::DVec3;

/// `anchor` is a point of the face's plane, and `slack` is how far that may be from where its maker meant.
pub fn onto_face(mut point: DVec3, normal: DVec3, anchor: DVec3, slack: f64) -> DVec3 {
    let axis = normal.abs().max_position();
    if normal[(axis + 1) % 3].abs() + normal[(axis + 2) % 3].abs() < 1e-12 {
        point[axis] = as_written(anchor[axis], slack);
    }
    point
}

/// The short decimal within `slack` of a value, if there is one: transforms and 32-bit vertices spoil the last digits.
fn as_written(value: f64, slack: f64) -> f64 {
    if (value * 1024.0).fract() == 0.0 {
        // Adding zero turns -0 into 0.
        return value + 0.0;
    }
    // The decimals are a thousand slacks apart, so that a value which is not meant as one is seldom near one.
    let decimals = (-(slack * 1000.0).log10()).floor().clamp(0.0, 22.0);
    let scale = 10f64.powi(decimals as i32);
    let decimal = (value * scale).round() / scale + 0.0;
    if (decimal - value).abs() <= slack { decimal } else { value }
}
