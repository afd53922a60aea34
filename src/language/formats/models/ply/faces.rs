//! The `face` and `tristrips` elements.

use super::header::{Element, Property};
use super::rows::{COUNTS, Row, Rows};
use crate::language::diag::words::{grouped, number};
use crate::language::formats::models::contents::{Contents, Look, Looks, check_size};
use crate::language::formats::models::words::{EXPORT_AGAIN, Mention, Read};
use crate::tracer::shapes::mesh::{Corners, MeshData, NONE};
use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;
use std::hash::Hash;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Corners,
    Uvs,
    Texture,
    Channel(usize),
    Other,
}

fn role(property: &Property) -> Role {
    match (property.name, property.length) {
        ("vertex_indices" | "vertex_index", Some(_)) => Role::Corners,
        ("texcoord", Some(_)) => Role::Uvs,
        ("texnumber", None) => Role::Texture,
        (name, None) => super::channel(name).map_or(Role::Other, Role::Channel),
        _ => Role::Other,
    }
}

/// What faces may have beside their corners. Each list is by triangle, and ends at the last that has any.
#[derive(Default)]
pub struct Faces {
    uvs: Corners<Vec2>,
    textures: Vec<u32>,
    colors: Vec<Vec3>,
}

impl Faces {
    pub fn read(&mut self, element: &Element, rows: &mut impl Rows, data: &mut MeshData) -> Read {
        let roles: Vec<Role> = element.properties.iter().map(role).collect();
        if !roles.contains(&Role::Corners) {
            return Err(element.quote.clone().flaw("the faces have no list called `vertex_indices`", EXPORT_AGAIN));
        }
        let has_color = (0..3).all(|channel| roles.contains(&Role::Channel(channel)));
        let is_strip = element.name == "tristrips";
        let first = data.triangles.len();
        let mut corners = Vec::new();
        let mut uvs = Vec::new();
        let mut color = Vec3::ZERO;
        let mut texture = 0;
        let mut colors = Vec::new();
        data.triangles.reserve(element.count.min(rows.left() / 4));
        for row in (0..element.count).map(|index| Row(element, index)) {
            rows.begin_row(row)?;
            corners.clear();
            uvs.clear();
            for (property, role) in element.properties.iter().zip(&roles) {
                for _ in 0..rows.length(property, row)? {
                    let value = rows.number(property.scalar, row)?;
                    match *role {
                        Role::Corners if is_strip && value == -1.0 => corners.push(NONE),
                        Role::Corners => corners.push(index(value, data.positions.len(), rows, row)?),
                        Role::Uvs => uvs.push(value as f32),
                        Role::Texture => texture = value as u32,
                        Role::Channel(channel) => color[channel] = value as f32,
                        Role::Other => {}
                    }
                }
            }
            rows.end_row(row)?;
            let before = data.triangles.len();
            if is_strip {
                check_size(before + corners.len())?;
                data.triangles.extend(corners.split(|index| *index == NONE).flat_map(strip));
            } else if uvs.len() == 2 * corners.len() {
                self.add_with_uvs(&corners, &uvs, data);
            } else {
                data.add_face(&corners);
            }
            check_size(data.triangles.len())?;
            if texture > 0 {
                self.textures.resize(before, 0);
                self.textures.resize(data.triangles.len(), texture);
            }
            if has_color {
                colors.resize(data.triangles.len() - first, color);
            }
        }
        if has_color {
            super::finish_colors(element, &mut colors);
            self.colors.resize(first, Vec3::splat(0.8));
            self.colors.append(&mut colors);
        }
        Ok(())
    }

    fn add_with_uvs(&mut self, corners: &[u32], uvs: &[f32], data: &mut MeshData) {
        let first = self.uvs.values.len() as u32;
        self.uvs.values.extend(uvs.chunks(2).map(Vec2::from_slice));
        self.uvs.indices.resize(data.triangles.len(), [NONE; 3]);
        for cut in data.cut(corners) {
            data.triangles.push(cut.map(|corner| corners[corner as usize]));
            self.uvs.indices.push(cut.map(|corner| first + corner));
        }
    }

    /// A texture goes before the vertices' colours, and those before the faces'.
    pub fn finish(mut self, mut data: MeshData, textures: &[Mention]) -> Contents {
        let count = data.triangles.len();
        let mut list = Vec::new();
        if !self.uvs.values.is_empty() {
            self.uvs.indices.resize(count, [NONE; 3]);
            data.uvs = self.uvs;
        }
        if !textures.is_empty() && !data.uvs.values.is_empty() {
            self.textures.resize(count, 0);
            let look =
                |index: u32| textures.get(index as usize).map_or(Look::Unsaid, |it| Look::Picture(it.clone().into()));
            (data.materials, list) = numbered(self.textures.into_iter(), look);
        } else if !self.colors.is_empty() && data.colors.is_empty() {
            self.colors.resize(count, Vec3::splat(0.8));
            let bits = self.colors.into_iter().map(|color| color.to_array().map(f32::to_bits));
            (data.materials, list) = numbered(bits, |bits| Look::Color(bits.map(f32::from_bits).into()));
        }
        Contents { data, looks: Looks { list, ..Looks::default() } }
    }
}

/// The material of each triangle, and the look of each material: one for every distinct key.
fn numbered<K: Copy + Eq + Hash>(keys: impl Iterator<Item = K>, look: impl Fn(K) -> Look) -> (Vec<u32>, Vec<Look>) {
    let mut known = FxHashMap::default();
    let mut list = Vec::new();
    let material = |key: K| {
        *known.entry(key).or_insert_with(|| {
            list.push(look(key));
            list.len() as u32 - 1
        })
    };
    (keys.map(material).collect(), list)
}

#[inline(always)]
fn index(value: f64, vertices: usize, rows: &impl Rows, row: Row) -> Read<u32> {
    let index = value as u32;
    if f64::from(index) == value && (index as usize) < vertices {
        return Ok(index);
    }
    let shown = number(value);
    let last = grouped(vertices as u64 - 1);
    let help = if value.fract() == 0.0 { EXPORT_AGAIN } else { COUNTS };
    Err(rows.flaw(format!("{row} has the vertex index {shown}, but they run from 0 to {last}"), help))
}

/// Every second triangle of a strip runs the other way round.
fn strip(corners: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    corners.windows(3).enumerate().map(|(index, three)| [three[index % 2], three[1 - index % 2], three[2]])
}
