//! What a reader makes of a file, and the steps that the readers share.

use super::words::{Mention, Read, flaw};
use crate::language::diag::words::grouped;
use crate::language::value::Limits;
use crate::tracer::math::color::srgb_to_linear;
use crate::tracer::shapes::mesh::{Corners, MeshData, NONE};
use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;
use std::ops::Range;

pub struct Contents {
    pub data: MeshData,
    pub(super) looks: Looks,
}

/// What a model says of its materials and its parts.
#[derive(Default)]
pub struct Looks {
    /// The MTL files, in the order in which they are searched.
    pub libraries: Vec<Mention>,
    /// One for each of the mesh's materials.
    pub list: Vec<Look>,
    /// The triangles of each object or group that has a name.
    pub parts: FxHashMap<String, Vec<Range<usize>>>,
}

pub enum Look {
    Unsaid,
    /// A material in one of the libraries.
    Named(Box<Mention>),
    Picture(Box<Mention>),
    /// Linear.
    Color(Vec3),
}

impl Look {
    pub fn name(&self) -> Option<&str> {
        if let Self::Named(mention) = self { Some(&mention.name) } else { None }
    }
}

impl Contents {
    /// Refuses a model with nothing to show, and drops the normals that point nowhere.
    pub(super) fn finish(mut self) -> Read<Self> {
        let MeshData { positions, triangles, normals, uvs, .. } = &mut self.data;
        if positions.is_empty() {
            return Err(flaw("it holds no vertices and no faces", "check that the export included the model"));
        }
        if triangles.is_empty() {
            (*normals, *uvs) = Default::default();
        }
        normals.values.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
        if normals.values.contains(&Vec3::ZERO) {
            if normals.indices.is_empty() {
                normals.indices = triangles.clone();
            }
            let is_zero = |index: &u32| normals.values.get(*index as usize) == Some(&Vec3::ZERO);
            normals.indices.iter_mut().filter(|corners| corners.iter().any(is_zero)).for_each(|it| *it = [NONE; 3]);
        }
        drop_if_unused(normals);
        uvs.values.iter_mut().filter(|uv| !uv.is_finite()).for_each(|uv| *uv = Vec2::ZERO);
        drop_if_unused(uvs);
        Ok(self)
    }
}

fn drop_if_unused<T: Default>(corners: &mut Corners<T>) {
    if !corners.indices.is_empty() && corners.indices.iter().all(|indices| indices[0] == NONE) {
        *corners = Corners::default();
    }
}

#[inline]
pub fn check_size(count: usize) -> Read {
    if count <= Limits::TRIANGLES {
        return Ok(());
    }
    let limit = grouped(Limits::TRIANGLES as u64);
    Err(flaw(format!("it has more than the limit of {limit} triangles or vertices"), "simplify it, or split it"))
}

/// What stands for white among colours that are written as fractions, or as bytes.
pub fn white_of(colors: &[Vec3]) -> f32 {
    if colors.iter().any(|color| color.max_element() >= 2.0) { 255.0 } else { 1.0 }
}

/// From sRGB.
pub fn make_linear(colors: &mut [Vec3], white: f32) {
    let curve = |value: f32| if value > 0.0 { srgb_to_linear(f64::from(value / white).min(1.0)) as f32 } else { 0.0 };
    let bytes: [f32; 256] = std::array::from_fn(|byte| curve(byte as f32));
    let linear = |value: f32| if f32::from(value as u8) == value { bytes[value as usize] } else { curve(value) };
    colors.iter_mut().for_each(|color| *color = color.map(linear));
}
