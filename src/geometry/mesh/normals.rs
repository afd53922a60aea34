//! Normals for a mesh that has none: the mean of the faces round each vertex, weighted by their angles there.

use super::{Corners, MeshData, topology};
use glam::Vec3;
use rayon::prelude::*;

/// Faces that differ by more than 40 degrees meet in a crease.
const CREASE: f32 = 0.766;
/// Round a creased vertex with more faces than this, each stays flat.
const MOST_FACES: usize = 256;

pub fn compute(data: &MeshData, everywhere: bool) -> Corners<Vec3> {
    let (first, corners) = (topology::weld(data), data.triangles.as_flattened());
    let faces: Vec<Vec3> = (0..data.triangles.len())
        .into_par_iter()
        .map(|index| data.triangle(index).normal().normalize_or_zero().as_vec3())
        .collect();
    // The corners, sorted by their vertex, and where each vertex's end.
    let (mut sorted, mut ends) = (vec![0u32; corners.len()], vec![0u32; first.len() + 1]);
    corners.iter().for_each(|vertex| ends[first[*vertex as usize] as usize + 1] += 1);
    (1..ends.len()).for_each(|vertex| ends[vertex] += ends[vertex - 1]);
    for (corner, vertex) in (0..).zip(corners) {
        let end = &mut ends[first[*vertex as usize] as usize];
        sorted[*end as usize] = corner;
        *end += 1;
    }
    let around =
        |vertex: usize| &sorted[vertex.checked_sub(1).map_or(0, |before| ends[before] as usize)..ends[vertex] as usize];
    let face = |corner: &u32| faces[*corner as usize / 3];
    let weighted = |corner: &u32| {
        let at = |step: u32| data.positions[corners[(corner - corner % 3 + (corner + step) % 3) as usize] as usize];
        face(corner)
            * (at(1) - at(0)).normalize_or_zero().dot((at(2) - at(0)).normalize_or_zero()).clamp(-1.0, 1.0).acos()
    };
    let mut values: Vec<Vec3> = (0..first.len())
        .into_par_iter()
        .map(|vertex| around(vertex).iter().map(weighted).sum::<Vec3>().normalize_or_zero())
        .collect();
    // Faces within half of the crease's angle of their mean are within all of it of one another.
    let is_creased = |vertex: &usize| {
        !everywhere
            && around(*vertex).iter().map(face).any(|face| face != Vec3::ZERO && face.dot(values[*vertex]) < 0.94)
    };
    let own_normals = |vertex: usize| {
        let near = if around(vertex).len() > MOST_FACES { &[] } else { around(vertex) };
        let parts: Vec<(Vec3, Vec3)> = near.iter().map(|corner| (face(corner), weighted(corner))).collect();
        around(vertex).iter().map(move |corner| {
            (*corner, parts.iter().filter(|(other, _)| other.dot(face(corner)) > CREASE).map(|(_, part)| *part).sum())
        })
    };
    let creased: Vec<(u32, Vec3)> =
        (0..first.len()).into_par_iter().filter(is_creased).flat_map_iter(own_normals).collect();
    if creased.is_empty() {
        return Corners { values: first.iter().map(|vertex| values[*vertex as usize]).collect(), indices: Vec::new() };
    }
    let mut indices: Vec<[u32; 3]> =
        data.triangles.iter().map(|corners| corners.map(|vertex| first[vertex as usize])).collect();
    for (corner, normal) in creased {
        indices.as_flattened_mut()[corner as usize] = values.len() as u32;
        values.push(normal);
    }
    Corners { values, indices }
}
