//! Closed outlines: their area, and how to fill them with triangles.

use glam::{DVec2, DVec3};

/// Twice the area, which is positive if the points run counter-clockwise.
pub fn signed_area(points: &[DVec2]) -> f64 {
    points.windows(2).map(|edge| (edge[0] - points[0]).perp_dot(edge[1] - points[0])).sum()
}

/// Fills a polygon, which may be concave and need not be quite flat. The triangles keep its winding.
pub fn triangulate(corners: &[DVec3]) -> Vec<[u32; 3]> {
    let count = corners.len();
    let turn = |a: usize, b: usize, c: usize| (corners[b] - corners[a]).cross(corners[c] - corners[a]);
    let normal: DVec3 = (2..count).map(|i| turn(0, i - 1, i)).sum();
    let Some(unit) = normal.try_normalize().filter(|_| (2..count).any(|i| turn(0, i - 1, i).dot(normal) < 0.0)) else {
        return (2..count as u32).map(|i| [0, i - 1, i]).collect();
    };
    let ((across, up), mut indices) = (unit.any_orthonormal_pair(), Vec::<u32>::new());
    let flat = corners.iter().map(|corner| [across, up].map(|axis| (*corner - corners[0]).dot(axis)));
    earcut::Earcut::new().earcut(flat, &[], &mut indices);
    let wound = |&[a, b, c]: &[u32; 3]| {
        if turn(a as usize, b as usize, c as usize).dot(normal) < 0.0 { [a, c, b] } else { [a, b, c] }
    };
    indices.as_chunks().0.iter().map(wound).collect()
}
