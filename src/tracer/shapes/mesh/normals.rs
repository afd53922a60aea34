//! Normals for a mesh that has none: the mean of the faces round each vertex, weighted by their angles there.
//!
//! By default a face is not smoothed with one across a crease, or in another smoothing group. A facet, which is all
//! the triangles of one flat face, is not bent by far smaller ones either: they are its bevels and fillets.

use super::topology::{Fans, Sets};
use super::{Corners, MeshData, NONE, Smoothing};
use glam::Vec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Faces that differ by more than 40 degrees meet in a crease.
const CREASE: f32 = 0.766;
/// Faces within half of that angle of their mean are within all of it of one another.
const HALF_CREASE: f32 = 0.94;
/// Triangles whose normals are nearer than this lie in one plane.
const COPLANAR: f32 = 1e-3;
/// A facet dwarfs one that has less than this share of its area. Round the pole of a globe, the share is a third.
const DWARFED: f32 = 0.25;
/// Round a creased vertex with more faces than this, those that are nearly parallel are taken as one.
const MANY_FACES: usize = 256;

#[derive(Clone, Copy)]
struct Face {
    /// Zero if the triangle has no area.
    normal: Vec3,
    /// The area of its facet, which is negative if the triangle is all of that.
    facet: f32,
}

/// What a face adds to the normal at one of its corners.
#[derive(Clone, Copy)]
struct Wedge {
    face: Face,
    /// Its angle there.
    weight: f32,
}

impl Face {
    /// The area below which it dwarfs a facet. The lone triangles of a scan differ much, and are no flat faces.
    fn dwarfs_below(&self) -> f32 {
        self.facet.abs() * if self.facet < 0.0 { DWARFED * DWARFED } else { DWARFED }
    }
}

/// The mean of the wedges that none of the others dwarfs.
fn mean<'a>(wedges: impl Iterator<Item = &'a Wedge> + Clone) -> Vec3 {
    let least = wedges.clone().map(|wedge| wedge.face.dwarfs_below()).fold(0.0, f32::max);
    let large = wedges.filter(|wedge| wedge.face.facet.abs() >= least);
    large.map(|wedge| wedge.face.normal * wedge.weight).sum::<Vec3>().normalize_or_zero()
}

/// The normal at a corner of a face, among the wedges of its smoothing group there.
fn corner_normal(own: Face, wedges: &[Wedge]) -> Vec3 {
    let near = wedges.iter().filter(|wedge| wedge.face.normal.dot(own.normal) > CREASE);
    let normal = mean(near.clone());
    if normal.dot(own.normal) >= HALF_CREASE {
        // A fillet runs into the flat face beside it without a break.
        return normal;
    }
    // A bevel stands at an angle to it, and keeps that.
    mean(near.filter(|wedge| wedge.face.dwarfs_below() <= own.facet.abs()))
}

struct Smoother<'a> {
    data: &'a MeshData,
    fans: Fans,
    /// By triangle.
    faces: Vec<Face>,
}

pub fn compute(data: &MeshData, mut fans: Fans, everywhere: bool) -> Corners<Vec3> {
    fans.follow(data);
    // Areas are relative to the model's size, so that 32 bits hold them at any scale.
    let size = data.positions.iter().map(|position| position.abs()).fold(Vec3::ZERO, Vec3::max).max_element();
    let face = |index: usize| {
        let normal = data.triangle(index).normal().get();
        let area = if everywhere { 0.0 } else { normal.length() / f64::from(size).powi(2) };
        Face { normal: normal.normalize_or_zero().as_vec3(), facet: -area as f32 }
    };
    let faces = (0..data.triangles.len()).into_par_iter().map(face).collect();
    let mut smoother = Smoother { data, fans, faces };
    if !everywhere {
        smoother.measure_facets();
    }
    let vertices = 0..data.positions.len();
    let mut values: Vec<Vec3> =
        vertices.clone().into_par_iter().map(|vertex| smoother.shared_normal(vertex, everywhere)).collect();
    let is_creased = |vertex: &usize| values[*vertex].is_nan();
    let creased: Vec<(u32, Vec3)> = vertices
        .clone()
        .into_par_iter()
        .filter(is_creased)
        .flat_map_iter(|vertex| smoother.own_normals(vertex))
        .collect();
    vertices.for_each(|vertex| values[vertex] = values[smoother.fans.welded[vertex] as usize]);
    drop(smoother);
    if creased.is_empty() {
        return Corners { values, indices: Vec::new() };
    }
    let mut indices = data.triangles.clone();
    for (corner, normal) in creased {
        let is_flat = data.smoothing_of(corner as usize / 3) == Smoothing::Off;
        if !is_flat && values.last() != Some(&normal) {
            values.push(normal);
        }
        indices.as_flattened_mut()[corner as usize] = if is_flat { NONE } else { values.len() as u32 - 1 };
    }
    Corners { values, indices }
}

impl Smoother<'_> {
    /// Gives each triangle that lies in one plane with others the area of them all.
    fn measure_facets(&mut self) {
        // Two neighbours share two vertices, and at one of them they come soon after one another.
        const LOOK_BACK: usize = 8;
        let faces = &self.faces;
        let coplanar_at = |vertex: usize| {
            let fan = self.fans.around(vertex);
            fan.iter().enumerate().filter_map(move |(place, corner)| {
                let own = faces[*corner as usize / 3].normal;
                let is_coplanar = |other: &&u32| {
                    own != Vec3::ZERO && faces[**other as usize / 3].normal.distance_squared(own) < COPLANAR * COPLANAR
                };
                Some([corner / 3, fan[..place].iter().rev().take(LOOK_BACK).find(is_coplanar)? / 3])
            })
        };
        let mut facets = Sets::new(faces.len());
        // The pairs are listed for so many vertices at a time, which keeps the list small.
        const VERTICES_AT_ONCE: usize = 1 << 16;
        for first in (0..self.data.positions.len()).step_by(VERTICES_AT_ONCE) {
            let vertices = first..self.data.positions.len().min(first + VERTICES_AT_ONCE);
            let pairs: Vec<[u32; 2]> = vertices.into_par_iter().with_min_len(1024).flat_map_iter(coplanar_at).collect();
            pairs.into_iter().for_each(|[a, b]| _ = facets.join(a as usize, b as usize, false));
        }
        for triangle in 0..self.faces.len() {
            let (first, _) = facets.find(triangle);
            if first != triangle {
                self.faces[first].facet = self.faces[first].facet.abs() + self.faces[triangle].facet.abs();
            }
        }
        (0..self.faces.len())
            .for_each(|triangle| self.faces[triangle].facet = self.faces[facets.find(triangle).0].facet);
    }

    fn wedge(&self, corner: u32) -> Wedge {
        let [own, next, previous] = self.data.positions_from(corner).map(|index| self.data.positions[index as usize]);
        let cosine = (next - own).normalize_or_zero().dot((previous - own).normalize_or_zero());
        Wedge { face: self.faces[corner as usize / 3], weight: cosine.clamp(-1.0, 1.0).acos() }
    }

    fn group(&self, corner: u32) -> Smoothing {
        self.data.smoothing_of(corner as usize / 3)
    }

    /// The normal of all the corners at a vertex, or NaN if each needs its own.
    fn shared_normal(&self, vertex: usize, everywhere: bool) -> Vec3 {
        let fan = self.fans.around(vertex);
        let wedges: SmallVec<[Wedge; 12]> = fan.iter().map(|corner| self.wedge(*corner)).collect();
        let normal = mean(wedges.iter());
        let is_near = |wedge: &Wedge| wedge.face.normal == Vec3::ZERO || wedge.face.normal.dot(normal) >= HALF_CREASE;
        let is_in_group =
            |corner: &u32| self.group(*corner) == self.group(fan[0]) && self.group(*corner) != Smoothing::Off;
        if everywhere || wedges.iter().all(is_near) && fan.iter().all(is_in_group) { normal } else { Vec3::NAN }
    }

    /// Each corner at a vertex, with its normal.
    fn own_normals(&self, vertex: usize) -> SmallVec<[(u32, Vec3); 12]> {
        let mut fan = SmallVec::<[u32; 12]>::from_slice(self.fans.around(vertex));
        fan.sort_by_key(|corner| self.group(*corner));
        let mut normals = SmallVec::new();
        for group in fan.chunk_by(|a, b| self.group(*a) == self.group(*b)) {
            let wedges = group.iter().map(|corner| self.wedge(*corner));
            let wedges: SmallVec<[Wedge; 12]> =
                if group.len() > MANY_FACES { merged(wedges) } else { wedges.collect() };
            normals
                .extend(group.iter().map(|corner| (*corner, corner_normal(self.faces[*corner as usize / 3], &wedges))));
        }
        normals
    }
}

/// Joins the wedges whose normals are within a few degrees, so that the work does not grow with their number squared.
fn merged(wedges: impl Iterator<Item = Wedge>) -> SmallVec<[Wedge; 12]> {
    let mut all = SmallVec::<[Wedge; 12]>::new();
    let mut places = FxHashMap::default();
    for wedge in wedges {
        let place = *places.entry((wedge.face.normal * 16.0).round().as_ivec3()).or_insert_with(|| {
            all.push(Wedge { weight: 0.0, ..wedge });
            all.len() - 1
        });
        let Wedge { face, weight } = &mut all[place];
        face.normal = (face.normal * *weight + wedge.face.normal * wedge.weight).normalize_or(face.normal);
        if wedge.face.facet.abs() > face.facet.abs() {
            face.facet = wedge.face.facet;
        }
        *weight += wedge.weight;
    }
    all
}
