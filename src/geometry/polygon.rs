//! Closed outlines: what they enclose, and how to fill them with triangles.

use crate::bvh::Bvh;
use crate::math::Ray;
use glam::{DVec2, DVec3};

/// Twice the area, which is positive if the points run counter-clockwise.
pub fn signed_area(points: &[DVec2]) -> f64 {
    points.windows(2).map(|edge| (edge[0] - points[0]).perp_dot(edge[1] - points[0])).sum()
}

/// By the even-odd rule. The last point is the first again, `tree` is over the edges, and `ray` runs through that tree
/// as the point would towards +x.
pub(super) fn encloses(points: &[DVec2], tree: &Bvh, ray: &Ray, point: DVec2) -> bool {
    let mut is_inside = false;
    tree.any(ray, 0.0, f64::INFINITY, |edge| {
        let (a, b) = (points[edge] - point, points[edge + 1] - point);
        is_inside ^= (a.y > 0.0) != (b.y > 0.0) && (a.perp_dot(b) > 0.0) == (b.y > 0.0);
        false
    });
    is_inside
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

/// The way along a line of points to each.
pub(super) fn lengths(points: &[DVec2]) -> Vec<f64> {
    crate::math::sampling::running_sums(
        std::iter::once(0.0).chain(points.windows(2).map(|edge| edge[0].distance(edge[1]))),
    )
}

/// How much of the whole line comes before a point on or near one edge.
pub(super) fn share_along(points: &[DVec2], lengths: &[f64], edge: usize, point: DVec2) -> f64 {
    (lengths[edge] + (point - points[edge]).dot((points[edge + 1] - points[edge]).normalize_or_zero()))
        / lengths[lengths.len() - 1]
}
