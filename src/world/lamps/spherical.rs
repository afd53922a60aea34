//! Triangles on the sphere of directions. Their corners have length 1.

use glam::{DVec2, DVec3};

pub fn solid_angle([a, b, c]: [DVec3; 3]) -> f64 {
    2.0 * a.dot(b.cross(c)).abs().atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
}

/// A direction, evenly over the triangle. The third corner moves towards the first until `u.x` of the area is left.
pub fn sample([a, b, c]: [DVec3; 3], area: f64, u: DVec2) -> DVec3 {
    let (along, (sine, cosine)) = (c.reject_from_normalized(a).normalize_or_zero(), (u.x * area / 2.0).sin_cos());
    // The tangent of half of the arc from the first corner to the moved one.
    let (rise, run) = (sine * (1.0 + a.dot(b)), cosine * a.dot(b.cross(along)).abs() - sine * b.dot(along));
    let moved = (a * (run * run - rise * rise) + along * (2.0 * rise * run)) / (run * run + rise * rise);
    let drop = u.y * (1.0 - moved.dot(b));
    b * (1.0 - drop) + moved.reject_from_normalized(b).normalize_or_zero() * (drop * (2.0 - drop)).max(0.0).sqrt()
}
