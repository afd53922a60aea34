//! Triangles that share their corners.

mod areas;
mod cavities;
mod data;
mod formulas;
mod grid;
mod islands;
mod normals;
mod selection;
mod shells;
mod tangents;
mod topology;

pub use data::{Corners, MeshData, NONE, Smoothing};

use super::{Extent, Formulas, Search, Shape, Triangle};
use crate::tracer::bvh::Bvh;
use crate::tracer::lanes::{self, Lanes, One, Stamp};
use crate::tracer::materials::Material;
use crate::tracer::math::{Bounds, Ray, magnitude};
use areas::Areas;
use glam::{DAffine3, DVec3, Vec3, Vec4};
use selection::Selection;
use shells::Closure;
use std::sync::{Arc, Mutex, OnceLock};
use topology::Fans;

/// What all the meshes of one file share.
pub struct Triangles {
    data: MeshData,
    stamp: Stamp,
    whole: Arc<Selection>,
    /// The pieces that it was last split into, so that a save that changes no material builds no tree.
    last_pieces: Mutex<Vec<Arc<Selection>>>,
    /// Smooth except at creases, and smooth everywhere.
    normals: [OnceLock<Corners<Vec3>>; 2],
    /// By [`Mesh::shading`].
    tangents: [OnceLock<Corners<Vec4>>; 3],
    lacks_normals: bool,
    closure: Closure,
    /// Left over from finding the closure, until the first mesh has worked its normals out with them or needs none.
    fans: Mutex<Option<Fans>>,
    /// Whether `v` stays between 0 and 1, so that a texture does not repeat that way.
    v_ends: bool,
    /// As [`Extent::finest`].
    finest: OnceLock<f64>,
}

impl Triangles {
    /// The triangles of its closed shells are turned to face out of the solid.
    pub fn new(mut data: MeshData) -> Self {
        let tree = Bvh::build(data.triangles.len(), |index| data.triangle(index).bounds());
        let fans = Fans::of(&data);
        let (closure, shells) = shells::turn_outwards(&mut data, &fans);
        cavities::hollow_out(&mut data, &tree, &shells);
        let fans = Mutex::new(Some(fans));
        let v_ends = data.uvs.values.iter().all(|uv| (0.0..=1.0).contains(&uv.y));
        let lacks_normals = data.normals.values.is_empty() || data.normals.indices.as_flattened().contains(&NONE);
        Self {
            whole: Arc::new(Selection::whole(&data, tree)),
            last_pieces: Mutex::default(),
            data,
            stamp: Stamp::default(),
            tangents: Default::default(),
            lacks_normals,
            normals: Default::default(),
            closure,
            fans,
            v_ends,
            finest: OnceLock::new(),
        }
    }

    pub fn count(&self) -> usize {
        self.data.triangles.len()
    }

    pub fn data(&self) -> &MeshData {
        &self.data
    }

    fn computed_normals(&self, everywhere: bool) -> &Corners<Vec3> {
        self.normals[usize::from(everywhere)].get_or_init(|| {
            normals::compute(&self.data, self.take_fans().unwrap_or_else(|| Fans::of(&self.data)), everywhere)
        })
    }

    fn take_fans(&self) -> Option<Fans> {
        self.fans.lock().ok()?.take()
    }
}

/// A way out of a mesh that follows no likely edge.
const WAY_OUT: DVec3 = DVec3::new(0.819_172_5, 0.471_043_6, 0.329_700_4);

/// Hands `take` each item of a tree whose triangle the way out from a point crosses: with 1 if it leaves through the
/// triangle's front, and else with -1.
fn crossings_out(tree: &Bvh, point: DVec3, triangle_of: impl Fn(usize) -> Triangle, mut take: impl FnMut(usize, i32)) {
    let search = Search::all_of(lanes::Ray::new(point, WAY_OUT), One.mask(true));
    tree.each_along(&Ray::new(point, WAY_OUT), |item| {
        let triangle = triangle_of(item);
        if triangle.cross(&search).exists().get() {
            take(item, if triangle.normal().get().dot(WAY_OUT) > 0.0 { 1 } else { -1 });
        }
    });
}

#[derive(Clone)]
pub struct Mesh {
    shared: Arc<Triangles>,
    /// Which of those it is made of.
    selection: Arc<Selection>,
    origin: DVec3,
    smooth: Option<bool>,
    /// What its triangles are made of where the scene does not say. The last is for those that name none.
    materials: Arc<[Material]>,
    /// Made when they are first asked for.
    pieces: OnceLock<Vec<Shape>>,
    piece_count: usize,
    /// For a piece that glows only in places.
    glowing: Option<Arc<Areas>>,
}

impl Mesh {
    /// Without `smooth`, it takes the data's normals, and is otherwise smooth except at creases.
    pub fn new(shared: Arc<Triangles>, smooth: Option<bool>, materials: &[Option<Material>]) -> Self {
        let is_all_flat = shared.data.normals.values.is_empty() && shared.data.smoothing == [(0, Smoothing::Off)];
        let smooth = smooth.or(is_all_flat.then_some(false));
        // They are worked out on many threads, which must not happen in the middle of a render.
        if smooth.unwrap_or(shared.lacks_normals) {
            shared.computed_normals(smooth.is_some());
        }
        drop(shared.take_fans());
        let plain = if shared.data.colors.is_empty() { Material::DEFAULT } else { Material::of_vertex_colors() };
        let named = materials.iter().map(|named| named.as_ref().unwrap_or(&plain));
        let materials = named.chain([&plain]).cloned().collect();
        let (origin, selection) = (shared.data.origin, shared.whole.clone());
        let mut mesh = Self {
            shared,
            selection,
            origin,
            smooth,
            materials,
            pieces: OnceLock::new(),
            piece_count: 1,
            glowing: None,
        };
        mesh.piece_count = mesh.sort_materials().len();
        mesh
    }

    pub fn count(&self) -> usize {
        self.shared.count()
    }

    /// What its tree and its triangles are relative to.
    #[inline(always)]
    pub fn origin(&self) -> DVec3 {
        self.origin
    }

    #[inline(always)]
    pub fn tree(&self) -> &Bvh {
        &self.selection.tree
    }

    #[inline(always)]
    pub fn triangle(&self, index: u32) -> Triangle {
        self.shared.data.triangle(index as usize)
    }

    /// The normals that a triangle is shaded with, unless it is flat. They may face either way.
    #[inline(always)]
    fn normals_of(&self, triangle: usize) -> Option<[Vec3; 3]> {
        let data = &self.shared.data;
        match self.smooth {
            Some(false) => None,
            None if let Some(given) = data.normals.at(data, triangle) => Some(given),
            _ => self.shared.computed_normals(self.smooth.is_some()).at(data, triangle),
        }
    }

    fn tangents(&self) -> &Corners<Vec4> {
        self.shared.tangents[self.shading()]
            .get_or_init(|| tangents::compute(&self.shared.data, |it| self.normals_of(it)))
    }

    /// A number for each of the three ways to shade it.
    fn shading(&self) -> usize {
        self.smooth.map_or(2, usize::from)
    }
}

impl Extent for Mesh {
    fn bounds(&self) -> Bounds {
        Bounds { min: self.selection.bounds.min + self.origin(), max: self.selection.bounds.max + self.origin() }
    }

    fn bounds_under(&self, transform: &DAffine3) -> Bounds {
        let data = &self.shared.data;
        if transform.matrix3 == glam::DMat3::from_diagonal(transform.matrix3.diagonal()) {
            return self.bounds().transformed(transform);
        }
        let corners = data.triangles.iter().flatten().map(|corner| data.positions[*corner as usize].as_dvec3());
        Bounds::of_points(corners.map(|corner| transform.transform_point3(corner + self.origin)))
    }

    fn rough_bounds_under(&self, transform: &DAffine3) -> Bounds {
        self.tree().bounds_under(&(*transform * DAffine3::from_translation(self.origin())))
    }

    fn finest(&self) -> f64 {
        *self.shared.finest.get_or_init(|| islands::narrowest(&self.shared.data))
    }

    fn is_solid(&self) -> bool {
        self.shared.closure != Closure::Open
    }

    fn grain(&self) -> f64 {
        let Bounds { min, max } = self.shared.whole.bounds;
        magnitude(min).max(magnitude(max)) * f64::from(2.0 * f32::EPSILON)
    }

    fn shifted(&self, by: DVec3) -> Option<Shape> {
        Some(Self { origin: self.origin + by, ..self.clone() }.into())
    }

    fn area(&self) -> Option<f64> {
        let areas = self.areas();
        Some(areas.sums.get(areas.sums.len().checked_sub(1)? as u32).get())
    }
}
