//! A mesh from a function of `[u, v]`.

use super::MeshData;
use crate::tracer::math::Bounds;
use glam::{DVec2, DVec3, UVec2};
use rustc_hash::FxHashMap;

/// Points of the border that are nearer than about this share of the mesh's size are meant to be one.
const SEAM: f64 = 1e-9;

impl MeshData {
    /// With so many cells each way. Their fronts face along the product of the ways in which `u` and `v` grow.
    pub fn grid<E>(cells: UVec2, point_at: impl FnMut(DVec2) -> Result<DVec3, E>) -> Result<Self, E> {
        let places = |end: UVec2| (0..end.y).flat_map(move |y| (0..end.x).map(move |x| UVec2::new(x, y)));
        let uv_of = |place: UVec2| place.as_dvec2() / cells.as_dvec2();
        let mut points: Vec<DVec3> = places(cells + 1).map(uv_of).map(point_at).collect::<Result<_, _>>()?;

        // `sin(tau)` is not quite 0, so a ring's seam and a ball's poles would gape.
        let bounds = Bounds::of_points(points.iter().copied());
        let step = SEAM * bounds.size().max_element();
        let mut seams = FxHashMap::default();
        for (point, place) in points.iter_mut().zip(places(cells + 1)) {
            if place.min_element() == 0 || place.cmpeq(cells).any() {
                *point = *seams.entry(((*point - bounds.min) / step).round().as_i64vec3()).or_insert(*point);
            }
        }

        let mut data = Self::at(&points);
        data.uvs.values = places(cells + 1).map(|place| uv_of(place).as_vec2()).collect();
        let row = cells.x + 1;
        for first in places(cells).map(|place| place.y * row + place.x) {
            data.triangles.extend([[first, first + 1, first + row + 1], [first, first + row + 1, first + row]]);
        }
        Ok(data)
    }
}
