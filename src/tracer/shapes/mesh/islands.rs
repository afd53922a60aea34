//! The islands of a mesh: the parts that share no vertex with the rest.

use super::MeshData;
use crate::tracer::math::Bounds;
use crate::tracer::shapes::{Cuboid, Extent};
use rustc_hash::FxHashMap;

/// The width of the narrowest island.
pub fn narrowest(data: &MeshData) -> f64 {
    // Union-find: each vertex leads to the lowest of its island.
    let mut leaders: Vec<u32> = (0..data.positions.len() as u32).collect();
    let find = |leaders: &mut [u32], mut vertex: u32| {
        while leaders[vertex as usize] != vertex {
            leaders[vertex as usize] = leaders[leaders[vertex as usize] as usize];
            vertex = leaders[vertex as usize];
        }
        vertex
    };
    for triangle in &data.triangles {
        let roots = triangle.map(|vertex| find(&mut leaders, vertex));
        roots.iter().for_each(|root| leaders[*root as usize] = roots[0].min(roots[1]).min(roots[2]));
    }
    let mut boxes = FxHashMap::<u32, Bounds>::default();
    for triangle in &data.triangles {
        let own = Bounds::of_points(triangle.map(|vertex| data.positions[vertex as usize].as_dvec3()));
        boxes.entry(find(&mut leaders, triangle[0])).and_modify(|all| *all = all.union(own)).or_insert(own);
    }
    boxes.into_values().map(|bounds| Cuboid::new(bounds).width()).fold(f64::INFINITY, f64::min)
}
