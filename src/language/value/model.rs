//! A model as the host gives it, and how a file's or a script's points and polygons become a mesh's data.

use crate::language::diag::Diagnostic;
use crate::tracer::materials::Material;
use crate::tracer::math::{Bounds, magnitude};
use crate::tracer::shapes::mesh::{MeshData, Triangles};
use crate::tracer::shapes::polygon::triangulate;
use glam::DVec3;
use smallvec::SmallVec;
use std::sync::Arc;

pub struct Model {
    pub triangles: Arc<Triangles>,
    pub materials: Vec<Option<Material>>,
    /// What is wrong with its materials. These have yet to be given their place in the scene.
    pub caveats: Vec<Diagnostic>,
}

impl MeshData {
    /// With no triangles yet. Points that lie far from zero for their spread get an origin among them.
    pub fn at(points: &[DVec3]) -> Self {
        let bounds = Bounds::of_points(points.iter().copied());
        let is_far = !points.is_empty() && magnitude(bounds.center()) > 2.0 * magnitude(bounds.max - bounds.min);
        let origin = if is_far { bounds.center() } else { DVec3::ZERO };
        Self { origin, positions: points.iter().map(|point| (*point - origin).as_vec3()).collect(), ..Self::default() }
    }

    /// The triangles that fill a polygon of these vertices, each as three places among them.
    #[inline]
    pub fn cut(&self, vertices: &[u32]) -> SmallVec<[[u32; 3]; 1]> {
        if vertices.len() == 3 {
            return SmallVec::from_buf([[0, 1, 2]]);
        }
        let corners = vertices.iter().map(|vertex| self.positions[*vertex as usize].as_dvec3());
        triangulate(&corners.collect::<SmallVec<[DVec3; 8]>>()).into()
    }

    #[inline]
    pub fn add_face(&mut self, vertices: &[u32]) {
        match *vertices {
            [a, b, c] => self.triangles.push([a, b, c]),
            _ => {
                self.triangles.extend(self.cut(vertices).iter().map(|cut| cut.map(|corner| vertices[corner as usize])))
            }
        }
    }
}
