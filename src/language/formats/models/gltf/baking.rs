//! Puts primitives into one mesh, each morphed, skinned and moved to where it stands.

use super::accessors::Accessor;
use super::document::{DRACO, lacks};
use super::materials::{Colors, slot_of, uv_sets};
use super::{Asset, EXPORT_AGAIN, follow, numbered};
use crate::language::formats::models::UNFIT;
use crate::language::formats::models::contents::check_size;
use crate::language::formats::models::model::Geometry;
use crate::language::formats::models::words::{Read, flaw};
use crate::language::value::Limits;
use crate::tracer::math::magnitude;
use crate::tracer::shapes::mesh::{MeshData, Smoothing};
use glam::{DAffine3, DMat3, DMat4, DVec3, Vec2, Vec3, Vec4};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index};
use rustc_hash::FxHashMap;

/// One of a file's meshes in one place.
pub struct Placing<'a> {
    pub mesh: &'a json::Mesh,
    pub to_model: DAffine3,
    pub weights: &'a [f64],
    /// If it is skinned: from the mesh to the model by each joint, in place of `to_model`.
    pub joints: Option<&'a [DMat4]>,
}

/// Meshes that have been baked together.
pub struct Batch {
    /// Their triangles, and their points, where they have any.
    pub geometries: Vec<Geometry>,
    /// For each of the triangles' materials, its [`slot_of`].
    pub slots: Vec<usize>,
}

#[derive(Default)]
struct Oven {
    positions: Vec<DVec3>,
    /// All but its positions. Each list of values is empty, or filled up to the last primitive that has them.
    data: MeshData,
    slots: Vec<usize>,
    points: Vec<DVec3>,
    point_colors: Vec<Vec3>,
}

impl Asset {
    pub(super) fn bake<'a>(&self, placings: impl IntoIterator<Item = Placing<'a>>) -> Read<Batch> {
        let mut oven = Oven::default();
        for placing in placings {
            for primitive in &placing.mesh.primitives {
                let Some(vertices) = Vertices::of(self, primitive, &placing)? else { continue };
                match primitive.mode {
                    Valid(Mode::Points) => oven.add_points(&vertices)?,
                    Valid(mode @ (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)) => {
                        oven.add_faces(&vertices, mode)?
                    }
                    _ => {}
                }
            }
        }
        Ok(oven.finish())
    }

    pub(super) fn colors_of(&self, primitive: &Primitive) -> Colors {
        let accessor =
            attribute(primitive, Semantic::Colors(0)).and_then(|it| self.json.root.accessors.get(it.value()));
        match accessor.map(|accessor| accessor.type_) {
            None => Colors::None,
            Some(Valid(json::accessor::Type::Vec4)) => Colors::WithAlpha,
            Some(_) => Colors::Opaque,
        }
    }
}

pub fn attribute(primitive: &Primitive, semantic: Semantic) -> Option<Index<json::Accessor>> {
    primitive.attributes.get(&Valid(semantic)).copied()
}

/// The vertices of one primitive in one place.
struct Vertices<'a> {
    asset: &'a Asset,
    primitive: &'a Primitive,
    placing: &'a Placing<'a>,
    positions: Accessor<'a>,
    /// The joints and the weights of each set.
    skinning: Vec<[Accessor<'a>; 2]>,
}

/// An attribute, and what each morph target that counts adds to it.
struct Morphed<'a>(Vec<(f64, Accessor<'a>)>);

impl Morphed<'_> {
    #[inline]
    fn added(&self, vertex: usize) -> DVec3 {
        self.0.iter().map(|(weight, target)| DVec3::from(target.get(vertex)) * *weight).sum()
    }
}

impl<'a> Vertices<'a> {
    fn of(asset: &'a Asset, primitive: &'a Primitive, placing: &'a Placing<'a>) -> Read<Option<Self>> {
        let Some(positions) = attribute(primitive, Semantic::Positions) else { return Ok(None) };
        // Some programs do not say that they require it.
        let is_compressed = primitive.extensions.as_ref().is_some_and(|all| all.others.contains_key(DRACO));
        if is_compressed && follow(&asset.json.root.accessors, positions, "accessor")?.buffer_view.is_none() {
            return Err(lacks(DRACO));
        }
        let mut own =
            Self { asset, primitive, placing, positions: asset.accessor_of(positions, 0, 3)?, skinning: Vec::new() };
        for set in (0..).take_while(|_| placing.joints.is_some()) {
            let both = own.attribute(Semantic::Joints(set), 1)?.zip(own.attribute(Semantic::Weights(set), 1)?);
            let Some(both) = both else { break };
            own.skinning.push(both.into());
        }
        Ok(Some(own))
    }

    fn attribute(&self, semantic: Semantic, width: usize) -> Read<Option<Accessor<'a>>> {
        attribute(self.primitive, semantic)
            .map(|index| self.asset.accessor_of(index, self.positions.count, width))
            .transpose()
    }

    fn morphed(&self, of: fn(&json::mesh::MorphTarget) -> Option<Index<json::Accessor>>) -> Read<Morphed<'a>> {
        let targets = self.placing.weights.iter().zip(self.primitive.targets.iter().flatten());
        let counting =
            targets.filter(|(weight, _)| **weight != 0.0).filter_map(|(weight, target)| Some((*weight, of(target)?)));
        let read = |(weight, index)| Ok((weight, self.asset.accessor_of(index, self.positions.count, 3)?));
        counting.map(read).collect::<Read<_>>().map(Morphed)
    }

    fn indices(&self) -> Read<Vec<u32>> {
        let count = self.positions.count;
        let Some(indices) = self.primitive.indices else { return Ok((0..count as u32).collect()) };
        let indices = self.asset.accessor(indices)?;
        let check = |index: f64| match (0.0..count as f64).contains(&index) {
            true => Ok(index as u32),
            false => Err(flaw(format!("a mesh has the vertex index {index}, but only {count} vertices"), EXPORT_AGAIN)),
        };
        (0..indices.count).map(|place| check(indices.one(place))).collect()
    }

    #[inline]
    fn to_model(&self, vertex: usize) -> Read<DAffine3> {
        let Some(joints) = self.placing.joints else { return Ok(self.placing.to_model) };
        let (mut sum, mut total) = (DMat4::ZERO, 0.0);
        for [indices, weights] in &self.skinning {
            for (joint, weight) in
                indices.get::<4>(vertex).into_iter().zip(weights.get::<4>(vertex)).filter(|it| it.1 > 0.0)
            {
                sum += *numbered(joints, joint as usize, "joint")? * weight;
                total += weight;
            }
        }
        Ok(if total > 0.0 { DAffine3::from_mat4(sum / total) } else { self.placing.to_model })
    }

    #[inline]
    fn position(&self, vertex: usize, to_model: &DAffine3, morphed: &Morphed) -> Read<DVec3> {
        let position = to_model.transform_point3(DVec3::from(self.positions.get(vertex)) + morphed.added(vertex));
        let is_fit = position.is_finite() && magnitude(position) <= Limits::COORDINATE;
        if is_fit { Ok(position) } else { Err(flaw(format!("the position of a vertex {UNFIT}"), EXPORT_AGAIN)) }
    }
}

impl Oven {
    fn add_points(&mut self, vertices: &Vertices) -> Read {
        let morphed = vertices.morphed(|target| target.positions)?;
        let colors = vertices.attribute(Semantic::Colors(0), 3)?;
        let plain = if colors.is_some() { Vec3::ONE } else { Vec3::splat(0.8) };
        let tint = vertices
            .primitive
            .material
            .and_then(|material| vertices.asset.base_color(material.value()))
            .unwrap_or(plain);
        let indices = vertices.indices()?;
        check_size(self.points.len() + indices.len())?;
        for vertex in indices.into_iter().map(|index| index as usize) {
            self.points.push(vertices.position(vertex, &vertices.to_model(vertex)?, &morphed)?);
            self.point_colors.push(colors.as_ref().map_or(tint, |colors| colors.four(vertex).truncate() * tint));
        }
        Ok(())
    }

    fn add_faces(&mut self, vertices: &Vertices, mode: Mode) -> Read {
        let mut indices = vertices.indices()?;
        let used = keep_used(&mut indices, vertices.positions.count);
        let first = self.positions.len();
        check_size((first + used.len()).max(self.data.triangles.len() + indices.len() / 3))?;
        let is_mirrored = self.add_shape(vertices, &used)?;
        self.add_paint(vertices, &used, first)?;

        let Vertices { asset, primitive, .. } = vertices;
        primitive.material.map(|material| numbered(&asset.json.materials, material.value(), "material")).transpose()?;
        let slot = slot_of(primitive.material.map(|material| material.value()), asset.colors_of(primitive));
        let material = self.slots.iter().position(|other| *other == slot).unwrap_or_else(|| {
            self.slots.push(slot);
            self.slots.len() - 1
        });
        let count = if mode == Mode::Triangles { indices.len() / 3 } else { indices.len().saturating_sub(2) };
        let corners = |at: usize| match mode {
            Mode::TriangleStrip => [at, at + 1 + at % 2, at + 2 - at % 2],
            Mode::TriangleFan => [at + 1, at + 2, 0],
            _ => [3 * at, 3 * at + 1, 3 * at + 2],
        };
        for [a, b, c] in (0..count).map(|at| corners(at).map(|corner| indices[corner] + first as u32)) {
            self.data.triangles.push(if is_mirrored { [a, c, b] } else { [a, b, c] });
        }
        self.data.materials.resize(self.data.triangles.len(), material as u32);
        Ok(())
    }

    /// Adds the positions, normals and tangents. Gives whether the vertices are mirrored, so that their faces must be turned.
    fn add_shape(&mut self, vertices: &Vertices, used: &[u32]) -> Read<bool> {
        let normals = vertices.attribute(Semantic::Normals, 3)?;
        let tangents = vertices.attribute(Semantic::Tangents, 4)?.filter(|_| normals.is_some());
        let of_positions = vertices.morphed(|target| target.positions)?;
        let of_normals = vertices.morphed(|target| target.normals)?;
        let of_tangents = vertices.morphed(|target| target.tangents)?;
        let mut is_mirrored = false;
        for vertex in used.iter().map(|vertex| *vertex as usize) {
            let to_model = vertices.to_model(vertex)?;
            let DMat3 { x_axis: x, y_axis: y, z_axis: z } = to_model.matrix3;
            let handedness = to_model.matrix3.determinant().signum();
            is_mirrored = handedness < 0.0;
            if let Some(normals) = &normals {
                let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * handedness;
                let normal = cofactors * (DVec3::from(normals.get(vertex)) + of_normals.added(vertex));
                put(
                    &mut self.data.normals.values,
                    self.positions.len(),
                    normal.normalize_or_zero().as_vec3(),
                    Vec3::ZERO,
                );
            }
            if let Some(tangent) = tangents.as_ref().map(|tangents| tangents.four(vertex)) {
                let way = to_model.matrix3 * (tangent.truncate().as_dvec3() + of_tangents.added(vertex));
                let own = way.try_normalize().map(|way| way.as_vec3().extend(tangent.w.signum() * handedness as f32));
                put(&mut self.data.tangents, self.positions.len(), own.unwrap_or_default(), Vec4::ZERO);
            }
            self.positions.push(vertices.position(vertex, &to_model, &of_positions)?);
        }
        Ok(is_mirrored)
    }

    /// Adds the colours and the uv, for the vertices from `first` on.
    fn add_paint(&mut self, vertices: &Vertices, used: &[u32], first: usize) -> Read {
        let places = || (first..).zip(used.iter().map(|vertex| *vertex as usize));
        let MeshData { colors, alphas, uvs, second_uvs, .. } = &mut self.data;
        if let Some(own) = vertices.attribute(Semantic::Colors(0), 3)? {
            for (place, color) in places().map(|(place, vertex)| (place, own.four(vertex))) {
                put(colors, place, color.truncate(), Vec3::ONE);
                put(alphas, place, if own.width > 3 { color.w } else { 1.0 }, 1.0);
            }
        }
        let material = vertices.primitive.material.and_then(|it| vertices.asset.json.materials.get(it.value()));
        for (list, set) in [&mut uvs.values, second_uvs].into_iter().zip(material.map_or(vec![0], uv_sets)) {
            let Some(own) = vertices.attribute(Semantic::TexCoords(set), 2)? else { continue };
            // glTF counts from the top of a picture.
            for (place, uv) in places().map(|(place, vertex)| (place, own.four(vertex))) {
                put(list, place, Vec2::new(uv.x, 1.0 - uv.y), Vec2::Y);
            }
        }
        Ok(())
    }

    fn finish(self) -> Batch {
        let Self { positions, mut data, slots, points, point_colors } = self;
        let count = positions.len();
        fill(&mut data.normals.values, count, Vec3::ZERO);
        fill(&mut data.tangents, count, Vec4::ZERO);
        fill(&mut data.colors, count, Vec3::ONE);
        fill(&mut data.alphas, count, 1.0);
        fill(&mut data.uvs.values, count, Vec2::Y);
        fill(&mut data.second_uvs, count, Vec2::Y);
        // What has no normals is flat.
        data.smoothing = vec![(0, Smoothing::Off)];
        MeshData { origin: data.origin, positions: data.positions, .. } = MeshData::at(&positions);
        drop(positions);
        let faces = (!data.triangles.is_empty()).then_some(data);
        let cloud = (!points.is_empty()).then(|| MeshData { colors: point_colors, ..MeshData::at(&points) });
        Batch { geometries: faces.into_iter().chain(cloud).map(Geometry::new).collect(), slots }
    }
}

/// The vertices that some indices use, which are then numbered among those. Many primitives may share one long list.
fn keep_used(indices: &mut [u32], count: usize) -> Vec<u32> {
    if count <= indices.len() {
        return (0..count as u32).collect();
    }
    let mut used = Vec::new();
    let mut places = FxHashMap::default();
    for index in indices {
        *index = *places.entry(*index).or_insert_with(|| {
            used.push(*index);
            used.len() as u32 - 1
        });
    }
    used
}

/// Adds the value of the vertex at a place, after `lacking` for those before it that have none.
#[inline]
fn put<T: Clone>(list: &mut Vec<T>, place: usize, value: T, lacking: T) {
    list.resize(place, lacking);
    list.push(value);
}

fn fill<T: Clone>(list: &mut Vec<T>, count: usize, lacking: T) {
    if !list.is_empty() {
        list.resize(count, lacking);
    }
}
