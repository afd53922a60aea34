//! A mesh as a file or a script gives it.

use crate::tracer::math::{Bounds, magnitude};
use crate::tracer::shapes::Triangle;
use glam::{DVec2, DVec3, Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

/// Every index is in range, and every number is finite. Triangles with no area may be among them.
#[derive(Default)]
pub struct MeshData {
    /// What the positions are relative to, so that a model far from its own origin keeps its detail.
    pub origin: DVec3,
    pub positions: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    pub normals: Corners<Vec3>,
    pub uvs: Corners<Vec2>,
    /// These four have one for each position, or none. The colours are linear.
    pub colors: Vec<Vec3>,
    pub alphas: Vec<f32>,
    pub second_uvs: Vec<Vec2>,
    /// With the sign of the bitangent. They go with the normals as those are given, and are zero where none is given.
    pub tangents: Vec<Vec4>,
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
    /// With no triangles yet. Points that lie far from zero for their spread get an origin among them.
    pub fn at(points: &[DVec3]) -> Self {
        let bounds = Bounds::of_points(points.iter().copied());
        let is_far = !points.is_empty() && magnitude(bounds.center()) > 2.0 * magnitude(bounds.max - bounds.min);
        let origin = if is_far { bounds.center() } else { DVec3::ZERO };
        Self { origin, positions: points.iter().map(|point| (*point - origin).as_vec3()).collect(), ..Self::default() }
    }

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

    /// How far a unit of uv reaches on it, on the whole.
    pub fn uv_length(&self) -> f64 {
        let areas = (0..self.triangles.len()).filter_map(|triangle| {
            let [a, b, c] = self.uvs.at(self, triangle)?.map(|uv| uv.as_dvec2());
            Some(DVec2::new(self.triangle(triangle).normal().length().get(), (b - a).perp_dot(c - a).abs()))
        });
        let DVec2 { x: own, y: in_uv } = areas.sum();
        if in_uv > 0.0 { (own / in_uv).sqrt() } else { 0.0 }
    }

    /// Some of its triangles, with the vertices that they use. It is for a mesh that has no alphas, second uv or tangents.
    pub fn select(&self, triangles: impl Iterator<Item = usize>) -> Self {
        let mut own = Self { origin: self.origin, ..Self::default() };
        let mut places = FxHashMap::default();
        for triangle in triangles {
            own.set_smoothing(self.smoothing_of(triangle));
            own.materials.extend(self.materials.get(triangle));
            own.normals.copy_from(&self.normals, self, triangle);
            own.uvs.copy_from(&self.uvs, self, triangle);
            let corners = self.triangles[triangle].map(|vertex| {
                *places.entry(vertex).or_insert_with(|| {
                    own.positions.push(self.positions[vertex as usize]);
                    own.colors.extend(self.colors.get(vertex as usize));
                    own.positions.len() as u32 - 1
                })
            });
            own.triangles.push(corners);
        }
        own
    }

    /// Makes a triangle face the other way.
    pub(super) fn reverse(&mut self, triangle: usize) {
        for list in [&mut self.triangles, &mut self.normals.indices, &mut self.uvs.indices] {
            list.get_mut(triangle).into_iter().for_each(|corners| corners.swap(1, 2));
        }
    }
}

impl<T: Copy> Corners<T> {
    /// Adds the values of one triangle of another mesh, if that has any at all.
    fn copy_from(&mut self, other: &Self, data: &MeshData, triangle: usize) {
        if !other.values.is_empty() {
            let first = self.values.len() as u32;
            let values = other.at(data, triangle);
            self.indices.push(values.map_or([NONE; 3], |_| [first, first + 1, first + 2]));
            self.values.extend(values.into_iter().flatten());
        }
    }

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
