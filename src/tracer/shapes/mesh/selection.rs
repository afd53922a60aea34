//! Some of a mesh's triangles, with a tree of their own.
//!
//! A shape is a lamp, glass or opaque as a whole. So a mesh whose materials differ in that is split into pieces.

use super::areas::Areas;
use super::{Mesh, MeshData};
use crate::sync::lock;
use crate::tracer::bvh::Bvh;
use crate::tracer::materials::{Material, Opacity, Traits};
use crate::tracer::math::Bounds;
use crate::tracer::shapes::{Extent, Shape};
use rayon::prelude::*;
use std::sync::{Arc, OnceLock};

pub(super) struct Selection {
    /// The materials of its triangles, in rising order, as [`MeshData::materials`] numbers them.
    materials: Vec<u32>,
    /// There is no list if it is all of them.
    pub triangles: Option<Vec<u32>>,
    pub tree: Bvh,
    pub bounds: Bounds,
    /// Once it is a lamp.
    pub areas: OnceLock<Areas>,
}

impl Selection {
    pub fn whole(data: &MeshData, tree: Bvh) -> Self {
        let mut materials: Vec<u32> = data.materials.chunk_by(|a, b| a == b).map(|same| same[0]).collect();
        materials.extend(data.materials.is_empty().then_some(0));
        materials.sort_unstable();
        materials.dedup();
        Self {
            materials,
            triangles: None,
            tree,
            bounds: bounds_of(data, 0..data.triangles.len()),
            areas: OnceLock::new(),
        }
    }

    fn new(data: &MeshData, materials: Vec<u32>, triangles: Vec<u32>) -> Self {
        let box_of = |place: usize| Some((data.triangle(triangles[place] as usize).bounds(), triangles[place]));
        let tree = Bvh::over(triangles.len(), box_of);
        let bounds = bounds_of(data, triangles.iter().map(|triangle| *triangle as usize));
        Self { materials, triangles: Some(triangles), tree, bounds, areas: OnceLock::new() }
    }
}

fn bounds_of(data: &MeshData, triangles: impl Iterator<Item = usize>) -> Bounds {
    let corners = triangles.flat_map(|triangle| data.triangles[triangle]);
    Bounds::of_points(corners.map(|corner| data.positions[corner as usize].as_dvec3()))
}

impl Mesh {
    /// What its triangles are made of where the scene does not say. The last is for those that name none.
    pub fn materials(&self) -> &[Material] {
        &self.materials
    }

    fn material(&self, number: u32) -> &Material {
        &self.materials[(number as usize).min(self.materials.len() - 1)]
    }

    /// The material of all its triangles, if they have the same.
    pub fn only_material(&self) -> Option<&Material> {
        if let [only] = self.selection.materials[..] { Some(self.material(only)) } else { None }
    }

    /// Those of its own materials together. It is sampled as a lamp only if it has just one.
    pub fn traits(&self) -> Traits {
        let each = self.selection.materials.iter().map(|number| self.material(*number).traits());
        let all = each.reduce(Traits::with).unwrap_or(Traits::PLAIN);
        Traits { is_lamp: all.is_lamp && self.only_material().is_some(), ..all }
    }

    /// How many shapes it is in a world.
    pub fn piece_count(&self) -> usize {
        self.piece_count
    }

    /// The materials of each piece: one has all the opaque ones, one all the veils, and each lamp or glass has its own.
    pub(super) fn sort_materials(&self) -> Vec<Vec<u32>> {
        let mut pieces = vec![Vec::new(); 2];
        for &number in &self.selection.materials {
            match self.material(number).traits() {
                Traits { is_lamp: true, .. } | Traits { has_glass: true, .. } => pieces.push(vec![number]),
                Traits { opacity, .. } => pieces[usize::from(opacity == Opacity::Veiled)].push(number),
            }
        }
        pieces.retain(|materials| !materials.is_empty());
        pieces
    }

    /// For a mesh that has several, or is a lamp. They hold only with its own materials.
    pub fn pieces(&self) -> &[Shape] {
        self.pieces.get_or_init(|| {
            let piece = |selection: Arc<Selection>| {
                let piece = Self { selection, pieces: OnceLock::new(), piece_count: 1, ..self.clone() };
                let lamp = piece.only_material().filter(|it| it.traits().is_lamp && it.traits().is_patterned);
                Self { glowing: lamp.and_then(|lamp| piece.glowing_areas(lamp)).map(Arc::new), ..piece }.into()
            };
            self.split().into_iter().map(piece).collect()
        })
    }

    fn split(&self) -> Vec<Arc<Selection>> {
        if self.piece_count == 1 {
            return vec![self.selection.clone()];
        }
        let data = &self.shared.data;
        let sorted = self.sort_materials();
        let last = lock(&self.shared.last_pieces).clone();
        if last.iter().map(|piece| &piece.materials).eq(&sorted) {
            return last;
        }
        let piece_of: rustc_hash::FxHashMap<u32, usize> =
            (0..).zip(&sorted).flat_map(|(piece, materials)| materials.iter().map(move |it| (*it, piece))).collect();
        let mut lists = vec![Vec::new(); sorted.len()];
        (0..).zip(&data.materials).for_each(|(triangle, material)| lists[piece_of[material]].push(triangle));
        let select = |(materials, triangles)| Arc::new(Selection::new(data, materials, triangles));
        let pieces: Vec<Arc<Selection>> = sorted.into_par_iter().zip(lists).map(select).collect();
        lock(&self.shared.last_pieces).clone_from(&pieces);
        pieces
    }
}
