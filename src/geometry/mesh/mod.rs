//! Triangles that share their corners.

mod cavities;
mod data;
mod normals;
mod shells;
mod topology;
mod wave;

pub use data::{Corners, MeshData, NONE, Smoothing};

use super::triangle::Sight;
use super::{Crossing, Patch, Primitive, Rounded, Triangle};
use crate::bvh::Bvh;
use crate::math::{Bounds, ROUNDING, Ray, Rgb, magnitude};
use crate::shading::pattern::{HIT, Varying};
use crate::shading::{Finish, Material, Pattern};
use crate::tape::{Compiled, Tape, Term};

use glam::{DAffine3, DVec2, DVec3, Vec3};
use shells::Closure;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};
use topology::Fans;

/// What all the meshes of one file share.
pub struct Triangles {
    data: MeshData,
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
        Self { data, tree, bounds, lacks_normals, normals: Default::default(), closure, fans, v_ends }
    }

    pub fn count(&self) -> usize {
        self.data.triangles.len()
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

/// Hands `take` each item of a tree whose triangle a way out from a point crosses: with 1 if it leaves through the
/// triangle's front, and else with -1. The way follows no likely edge.
fn crossings_out(tree: &Bvh, point: DVec3, triangle_of: impl Fn(usize) -> Triangle, mut take: impl FnMut(usize, i32)) {
    let ray = Ray::new(point, DVec3::new(0.819_172_5, 0.471_043_6, 0.329_700_4));
    let sight = Sight::new(&ray);
    tree.any(&ray, 0.0, f64::INFINITY, |item| {
        let triangle = triangle_of(item);
        if sight.cross(&triangle, 0, 0.0, f64::INFINITY).is_some() {
            take(item, if triangle.normal().dot(ray.direction) > 0.0 { 1 } else { -1 });
        }
        false
    });
}

pub struct Mesh {
    shared: Arc<Triangles>,
    smooth: Option<bool>,
    materials: Vec<Option<Material>>,
}

/// Matte, in the colours of the vertices.
static PAINTED: LazyLock<Option<Material>> = LazyLock::new(|| {
    let tape = Tape::new(HIT[6].1.end, &HIT[6].1.clone().map(Term::input).collect::<Vec<_>>())?;
    let varying = vec![Varying { field: 0, function: Compiled::new(tape), range: [0.0, 1.0] }];
    Some(Material::Pattern(Pattern::new(|&[color, ..]| Finish::Matte(color), [Rgb::ONE; _], varying, None).into()))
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
        Self { shared, smooth, materials }
    }

    #[inline]
    pub fn is_flat(&self) -> bool {
        self.smooth == Some(false)
    }

    /// Whether the two are made of the same triangles.
    #[inline]
    pub fn is_twin(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shared, &other.shared)
    }

    pub fn count(&self) -> usize {
        self.shared.count()
    }

    pub(super) fn triangle(&self, part: usize) -> Triangle {
        Triangle { corners: self.shared.data.triangle(part).corners.map(|corner| corner + self.shared.data.origin) }
    }

    /// The share of each corner in a point.
    #[inline]
    fn shares(&self, point: DVec3, part: u32) -> [f64; 3] {
        let DVec2 { x, y } = self.shared.data.triangle(part as usize).uv(point - self.shared.data.origin, 0);
        [1.0 - x - y, x, y]
    }

    fn smoothed(&self, point: DVec3, part: u32) -> Option<Rounded> {
        let (data, index) = (&self.shared.data, part as usize);
        let flat = data.triangle(index).normal().normalize_or_zero();
        let given = data.normals.at(data, index).filter(|_| self.smooth.is_none());
        let normals = given.or_else(|| self.shared.computed_normals(self.smooth.is_some()).at(data, index))?;
        let (shares, corners) = (self.shares(point, part), data.triangle(index).corners);
        let mut rounded = Rounded { normal: DVec3::ZERO, lifts: [DVec3::ZERO; 2] };
        // Hanika's way: from under the plane that touches each corner, up to that plane.
        for corner in 0..3 {
            let normal = normals[corner].as_dvec3().normalize_or(flat);
            let normal = normal * shares[corner] * normal.dot(flat).signum();
            let depth = (corners[corner] + data.origin - point).dot(normal.normalize_or_zero());
            rounded.normal += normal;
            rounded.lifts[usize::from(depth < 0.0)] += normal * depth;
        }
        Some(rounded)
    }

    #[inline(always)]
    fn own(&self, ray: &Ray) -> Ray {
        Ray::new(ray.origin - self.shared.data.origin, ray.direction)
    }
}

impl Primitive for Mesh {
    #[inline(never)]
    fn cross(&self, ray: &Ray, near: f64, far: f64) -> Option<Crossing> {
        let (Triangles { data, tree, .. }, ray) = (&*self.shared, &self.own(ray));
        let sight = Sight::new(ray);
        Crossing::nearest(
            tree,
            ray,
            near,
            far,
            #[inline(always)]
            |index, far| Some(sight.cross(&data.triangle(index), 0, near, far)?.t),
        )
    }

    #[inline(never)]
    fn blocks(&self, ray: &Ray, far: f64) -> bool {
        let (Triangles { data, tree, .. }, ray) = (&*self.shared, &self.own(ray));
        let sight = Sight::new(ray);
        tree.any(
            ray,
            0.0,
            far,
            #[inline(always)]
            |index| sight.cross(&data.triangle(index), 0, 0.0, far).is_some(),
        )
    }

    #[inline(always)]
    fn patch(&self, point: DVec3, part: u32) -> Patch {
        let patch = self.shared.data.triangle(part as usize).patch(point, 0);
        Patch::new(patch.normal, patch.error + magnitude(point) * ROUNDING)
    }

    fn rounded(&self, point: DVec3, part: u32) -> Option<Rounded> {
        if self.is_flat() { None } else { self.smoothed(point, part) }
    }

    /// Where the data has none, the picture is wrapped round the mesh as round a ball.
    fn uv(&self, point: DVec3, part: u32) -> DVec2 {
        let data = &self.shared.data;
        match data.uvs.at(data, part as usize) {
            Some(uvs) => uvs.iter().zip(self.shares(point, part)).map(|(uv, share)| uv.as_dvec2() * share).sum(),
            None => super::sphere::globe(point - self.bounds().center()),
        }
    }

    fn uv_ends(&self, _part: u32) -> [bool; 2] {
        [false, self.shared.v_ends]
    }

    fn anchor(&self, _point: DVec3, part: u32) -> Option<DVec3> {
        Some(self.triangle(part as usize).corners[0])
    }

    #[inline]
    fn bounds(&self) -> Bounds {
        Bounds {
            min: self.shared.bounds.min + self.shared.data.origin,
            max: self.shared.bounds.max + self.shared.data.origin,
        }
    }

    fn bounds_under(&self, transform: &DAffine3) -> Bounds {
        let (data, matrix) = (&self.shared.data, transform.matrix3);
        if matrix == glam::DMat3::from_diagonal(matrix.diagonal()) {
            return self.bounds().transformed(transform);
        }
        Bounds::of_points(
            data.triangles
                .iter()
                .flatten()
                .map(|corner| transform.transform_point3(data.positions[*corner as usize].as_dvec3() + data.origin)),
        )
    }

    fn is_solid(&self) -> bool {
        self.shared.closure != Closure::Open
    }

    fn contains(&self, point: DVec3) -> bool {
        let Triangles { data, tree, bounds, closure, .. } = &*self.shared;
        let point = point - data.origin;
        let mut winding = 0;
        if bounds.holds(point) {
            crossings_out(tree, point, |index| data.triangle(index), |_, sign| winding += sign);
        }
        if *closure == Closure::Wound { winding != 0 } else { winding % 2 != 0 }
    }

    fn grain(&self) -> f64 {
        magnitude(self.shared.bounds.min).max(magnitude(self.shared.bounds.max)) * f64::from(2.0 * f32::EPSILON)
    }

    fn material(&self, part: u32) -> Option<&Material> {
        let data = &self.shared.data;
        let named = self
            .materials
            .get(data.materials.get(part as usize).map_or(0, |index| *index as usize))
            .and_then(Option::as_ref);
        named.or_else(|| if data.colors.is_empty() { None } else { PAINTED.as_ref() })
    }

    fn color(&self, point: DVec3, part: u32) -> DVec3 {
        let data = &self.shared.data;
        let color = |(corner, share): (u32, f64)| {
            data.colors.get(corner as usize).map_or(DVec3::ONE, |color| color.as_dvec3()) * share
        };
        data.triangles[part as usize].into_iter().zip(self.shares(point, part)).map(color).sum()
    }
}
