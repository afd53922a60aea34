//! How a scene names a model, and how a file's or a script's points and polygons become a mesh's data.

use crate::language::source::Span;
use crate::tracer::materials::Material;
use crate::tracer::shapes::mesh::MeshData;
use crate::tracer::shapes::polygon::triangulate;
use glam::DVec3;
use smallvec::SmallVec;
use std::rc::Rc;

/// What a scene asks of a model's file.
#[derive(Clone, Default)]
pub struct ModelUse {
    /// Where the file is given.
    pub span: Span,
    pub smooth: Option<bool>,
    /// Without them, its materials and its textures are not read.
    pub with_materials: bool,
    /// What takes the place of its materials of these names.
    pub replaced: Vec<(Rc<str>, Material)>,
    pub part: Option<String>,
    /// Its name, and the seconds into it.
    pub animation: Option<(String, f64)>,
    pub point_radius: Option<f64>,
}

impl ModelUse {
    /// Whether the two make the same shape of one file.
    pub fn is_like(&self, other: &Self) -> bool {
        let is_same =
            |((name, material), (other, its)): (&(_, Material), &(_, Material))| name == other && material.is(its);
        (self.smooth, &self.part, &self.animation) == (other.smooth, &other.part, &other.animation)
            && self.point_radius == other.point_radius
            && self.replaced.len() == other.replaced.len()
            && self.replaced.iter().zip(&other.replaced).all(is_same)
    }
}

impl MeshData {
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
