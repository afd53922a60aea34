//! Triangles that share their corners.

mod cavities;
mod data;
mod formulas;
mod normals;
mod pieces;
mod shells;
mod topology;

pub use data::{Corners, MeshData, NONE, Smoothing};

use super::{Extent, Formulas, Search, Shape, Triangle};
use crate::tracer::bvh::Bvh;
use crate::tracer::lanes::{self, Double, Lanes, One, Stamp, Table};
use crate::tracer::materials::Material;
use crate::tracer::materials::pattern::{COLOR, HIT_INPUTS};
use crate::tracer::math::{Bounds, Ray, magnitude};
use crate::tracer::sampling::running_sums;
use crate::tracer::tape::{Compiled, Tape, Term};
use glam::{DAffine3, DVec3, Vec3};
use shells::Closure;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};
use topology::Fans;

/// What all the meshes of one file share.
pub struct Triangles {
    data: MeshData,
    stamp: Stamp,
    tree: Bvh,
    bounds: Bounds,
    /// Smooth except at creases, and smooth everywhere.
    normals: [OnceLock<Corners<Vec3>>; 2],
    lacks_normals: bool,
    closure: Closure,
    /// Left over from finding the closure, until the first mesh has worked its normals out with them or needs none.
    fans: Mutex<Option<Fans>>,
    /// Whether `v` stays between 0 and 1, so that a texture does not repeat that way.
    v_ends: bool,
    /// The running sums of the triangles' areas, once it is a lamp.
    areas: OnceLock<Table<Double<One>>>,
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
        let bounds = Bounds::of_points(
            data.triangles.iter().flatten().map(|corner| data.positions[*corner as usize].as_dvec3()),
        );
        let lacks_normals = data.normals.values.is_empty() || data.normals.indices.as_flattened().contains(&NONE);
        Self {
            data,
            stamp: Stamp::default(),
            tree,
            bounds,
            lacks_normals,
            normals: Default::default(),
            closure,
            fans,
            v_ends,
            areas: OnceLock::new(),
            finest: OnceLock::new(),
        }
    }

    pub fn count(&self) -> usize {
        self.data.triangles.len()
    }

    fn computed_normals(&self, everywhere: bool) -> &Corners<Vec3> {
        self.normals[usize::from(everywhere)].get_or_init(|| {
            normals::compute(&self.data, self.take_fans().unwrap_or_else(|| Fans::of(&self.data)), everywhere)
        })
    }

    fn areas(&self) -> &Table<Double<One>> {
        let areas = (0..self.count()).filter_map(|index| self.data.triangle(index).area());
        self.areas.get_or_init(|| running_sums(areas).into_iter().map(Into::into).collect())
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
    origin: DVec3,
    smooth: Option<bool>,
    materials: Vec<Option<Material>>,
}

/// Matte, in the colours of the vertices.
static PAINTED: LazyLock<Option<Material>> = LazyLock::new(|| {
    let tape = Tape::new(HIT_INPUTS, &COLOR.map(Term::input).collect::<Vec<_>>())?;
    Some(Material::painted(Compiled::new(tape)))
});

impl Mesh {
    /// Without `smooth`, it takes the data's normals, and is otherwise smooth except at creases.
    pub fn new(shared: Arc<Triangles>, smooth: Option<bool>, materials: Vec<Option<Material>>) -> Self {
        let is_all_flat = shared.data.normals.values.is_empty() && shared.data.smoothing == [(0, Smoothing::Off)];
        let smooth = smooth.or(is_all_flat.then_some(false));
        // They are worked out on many threads, which must not happen in the middle of a render.
        if smooth.unwrap_or(shared.lacks_normals) {
            shared.computed_normals(smooth.is_some());
        }
        drop(shared.take_fans());
        Self { origin: shared.data.origin, shared, smooth, materials }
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
        &self.shared.tree
    }

    #[inline(always)]
    pub fn triangle(&self, index: u32) -> Triangle {
        self.shared.data.triangle(index as usize)
    }

    /// What its triangles are made of where the scene does not say. The last is for those that name none.
    pub fn materials(&self) -> impl Iterator<Item = Option<&Material>> {
        let painted = PAINTED.as_ref().filter(|_| !self.shared.data.colors.is_empty());
        self.materials.iter().map(move |named| named.as_ref().or(painted)).chain([painted])
    }
}

impl Extent for Mesh {
    fn bounds(&self) -> Bounds {
        Bounds { min: self.shared.bounds.min + self.origin(), max: self.shared.bounds.max + self.origin() }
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
        *self.shared.finest.get_or_init(|| pieces::narrowest(&self.shared.data))
    }

    fn is_solid(&self) -> bool {
        self.shared.closure != Closure::Open
    }

    fn grain(&self) -> f64 {
        magnitude(self.shared.bounds.min).max(magnitude(self.shared.bounds.max)) * f64::from(2.0 * f32::EPSILON)
    }

    fn shifted(&self, by: DVec3) -> Option<Shape> {
        Some(Self { origin: self.origin + by, ..self.clone() }.into())
    }

    fn area(&self) -> Option<f64> {
        Some(self.shared.areas().get(self.count().checked_sub(1)? as u32).get())
    }
}
