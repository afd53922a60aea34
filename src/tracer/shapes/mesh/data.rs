//! A mesh as a file or a script gives it.

use crate::tracer::shapes::Triangle;
use glam::{DVec3, Vec2, Vec3};

/// Every index is in range, and every number is finite. Triangles with no area may be among them.
#[derive(Default)]
pub struct MeshData {
    /// What the positions are relative to, so that a model far from its own origin keeps its detail.
    pub origin: DVec3,
    pub positions: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    pub normals: Corners<Vec3>,
    pub uvs: Corners<Vec2>,
    /// Linear, one for each position; or none.
    pub colors: Vec<Vec3>,
    /// Which of the mesh's materials each triangle has; or none, if all have the first.
    pub materials: Vec<u32>,
    /// Each triangle at which the smoothing changes, in order, and what it changes to.
    pub smoothing: Vec<(u32, Smoothing)>,
}

/// Which faces a face is smoothed with, where the data has no normals.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Smoothing {
    Off,
    /// The others of which the data says nothing.
    Unsaid,
    Group(u32),
}

/// Values at the corners of triangles.
#[derive(Default)]
pub struct Corners<T> {
    /// Empty if no triangle has any.
    pub values: Vec<T>,
    /// By triangle, with [`NONE`] for one that has none. Empty if the values go with the positions.
    pub indices: Vec<[u32; 3]>,
}

pub const NONE: u32 = u32::MAX;

impl MeshData {
    /// Relative to `origin`.
    #[inline(always)]
    pub fn triangle(&self, index: usize) -> Triangle {
        let ([a, b, c], at) = (self.triangles[index], |corner: u32| self.positions[corner as usize].as_dvec3());
        Triangle::new([at(a), at(b), at(c)])
    }

    /// The positions of a triangle, from one of its corners on. The corners of all the triangles are counted together.
    #[inline]
    pub(super) fn positions_from(&self, corner: u32) -> [u32; 3] {
        let [a, b, c] = self.triangles[corner as usize / 3];
        [[a, b, c], [b, c, a], [c, a, b]][corner as usize % 3]
    }

    #[inline]
    pub(super) fn smoothing_of(&self, triangle: usize) -> Smoothing {
        let changes = self.smoothing.partition_point(|(first, _)| *first as usize <= triangle);
        changes.checked_sub(1).map_or(Smoothing::Unsaid, |last| self.smoothing[last].1)
    }

    /// Sets the smoothing of the triangles that are added from now on.
    pub fn set_smoothing(&mut self, smoothing: Smoothing) {
        let next = self.triangles.len();
        self.smoothing.pop_if(|(first, _)| *first as usize == next);
        if self.smoothing_of(next) != smoothing {
            self.smoothing.push((next as u32, smoothing));
        }
    }

    /// Makes a triangle face the other way.
    pub(super) fn reverse(&mut self, triangle: usize) {
        for list in [&mut self.triangles, &mut self.normals.indices, &mut self.uvs.indices] {
            list.get_mut(triangle).into_iter().for_each(|corners| corners.swap(1, 2));
        }
    }
}

impl<T: Copy> Corners<T> {
    #[inline]
    pub(super) fn at(&self, data: &MeshData, triangle: usize) -> Option<[T; 3]> {
        let [a, b, c] = self
            .indices
            .get(triangle)
            .unwrap_or(&data.triangles[triangle])
            .map(|index| self.values.get(index as usize));
        Some([*a?, *b?, *c?])
    }
}
