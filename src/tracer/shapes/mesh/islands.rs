//! The islands of a mesh: the parts that share no vertex with the rest.

use super::MeshData;
use super::topology::Sets;
use crate::tracer::math::Bounds;
use crate::tracer::shapes::{Cuboid, Extent};
use rustc_hash::FxHashMap;

/// The width of the narrowest island.
pub fn narrowest(data: &MeshData) -> f64 {
    let mut islands = Sets::new(data.positions.len());
    for &[a, b, c] in &data.triangles {
        islands.join(a as usize, b as usize, false);
        islands.join(a as usize, c as usize, false);
    }
    let mut boxes = FxHashMap::<usize, Bounds>::default();
    for triangle in &data.triangles {
        let own = Bounds::of_points(triangle.map(|vertex| data.positions[vertex as usize].as_dvec3()));
        let (island, _) = islands.find(triangle[0] as usize);
        boxes.entry(island).and_modify(|all| *all = all.union(own)).or_insert(own);
    }
    boxes.into_values().map(|bounds| Cuboid::new(bounds).width()).fold(f64::INFINITY, f64::min)
}
