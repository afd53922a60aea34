//! Which triangles meet. Files repeat a vertex at a seam, or at every triangle, so those in one place count as one.

use super::MeshData;
use rayon::prelude::*;

/// For each position, the first that lies in the same place.
pub fn weld(data: &MeshData) -> Vec<u32> {
    let place =
        |(index, position): (usize, &glam::Vec3)| ((*position + 0.0).to_array().map(f32::to_bits), index as u32);
    let mut sorted: Vec<([u32; 3], u32)> = data.positions.iter().enumerate().map(place).collect();
    sorted.par_sort_unstable();
    let mut first = vec![0; sorted.len()];
    for same in sorted.chunk_by(|a, b| a.0 == b.0) {
        same.iter().for_each(|(_, index)| first[*index as usize] = same[0].1);
    }
    first
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Closure {
    Open,
    /// Closed, but some triangles face the other way.
    Jumbled,
    Wound,
}

pub fn closure(data: &MeshData) -> Closure {
    let first = weld(data);
    // The two ends of each edge, the lesser first, and in the lowest bit which way it runs.
    let edges = data
        .triangles
        .iter()
        .map(|corners| corners.map(|corner| u64::from(first[corner as usize])))
        .flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]);
    let mut edges: Vec<u64> =
        edges.filter(|(a, b)| a != b).map(|(a, b)| a.min(b) << 33 | a.max(b) << 1 | u64::from(a < b)).collect();
    edges.par_sort_unstable();
    let of_edge = |uses: &[u64]| match uses.iter().filter(|edge| *edge & 1 == 1).count() * 2 {
        count if count == uses.len() => Closure::Wound,
        _ if uses.len().is_multiple_of(2) => Closure::Jumbled,
        _ => Closure::Open,
    };
    edges.chunk_by(|a, b| a >> 1 == b >> 1).map(of_edge).min().unwrap_or(Closure::Open)
}
