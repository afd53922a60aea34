//! From a file's default scene to shapes.
//!
//! One tree over everything is the fastest to trace, so all that stands still is baked into one mesh, and all that an
//! animation bends into another. A mesh that is large and placed often, or that an animation only moves, is an instance.

use super::baking::{Batch, Placing, attribute};
use super::pose::{Pose, turn};
use super::{Asset, follow, whole};
use crate::language::formats::models::model::{Asked, Geometry, Misfit};
use crate::language::formats::models::words::{Read, flaw};
use crate::language::value::{Limits, ModelUse};
use crate::sync::lock;
use crate::tracer::materials::Material;
use crate::tracer::shapes::Shape;
use crate::tracer::world::{Body, Group, Object};
use glam::{DAffine3, DMat4, DVec3, DVec4};
use gltf::json::mesh::Semantic;
use gltf::json::{self, Index, Node};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde_json::Value;
use std::collections::VecDeque;
use std::sync::Arc;

/// A mesh is baked in each of its places if that adds no more vertices than this.
const FEW_COPIES: usize = 5000;
/// How many of the latest poses are kept, for a scene that shows several and is saved again.
const KEPT_POSES: usize = 8;

/// What has been baked of an asset.
#[derive(Default)]
pub struct Batches {
    kept: FxHashMap<Key, Arc<Batch>>,
    poses: VecDeque<Key>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    /// A mesh in its own space.
    Mesh(usize),
    /// By the part and the animation, and then by the bits of the time.
    Still(Option<String>, Option<usize>),
    Bent(Option<String>, Option<usize>, u64),
}

/// A node's mesh in one place.
struct Showing {
    node: usize,
    mesh: usize,
    to_model: DAffine3,
}

#[derive(PartialEq, Eq)]
enum Treatment {
    Still,
    Bent,
    Instance,
}

impl Asset {
    /// About how many things making it goes through.
    pub fn size(&self, is_animated: bool) -> usize {
        let root = &self.json.root;
        let vertices = if is_animated { root.meshes.iter().map(|mesh| self.vertices_in(mesh)).sum() } else { 0 };
        root.nodes.len() + vertices.min(Limits::TRIANGLES / 10)
    }

    /// `materials` go by slot.
    pub fn body(&self, how: &ModelUse, materials: &[Option<Material>]) -> Result<Body, Misfit> {
        let root = &self.json.root;
        let animation = how.animation.as_ref().map(|(name, _)| self.animation_named(name)).transpose()?;
        let time = how.animation.as_ref().map_or(0.0, |(_, time)| *time);
        let pose = self.pose(animation.map(|index| (&root.animations[index], time)))?;
        let showings = self.showings(&pose, how.part.as_deref())?;
        let mut uses = vec![0; root.meshes.len()];
        showings.iter().for_each(|showing| uses[showing.mesh] += 1);
        let treated = |wanted: Treatment| {
            let (pose, uses) = (&pose, &uses);
            showings.iter().filter(move |showing| self.treatment(showing, pose, uses[showing.mesh]) == wanted)
        };

        let mut has_points = false;
        let mut shapes_of = |batch: Arc<Batch>| -> Vec<Shape> {
            let own: Vec<Option<Material>> = batch.slots.iter().map(|slot| materials[*slot].clone()).collect();
            has_points |= batch.geometries.iter().any(|geometry| matches!(geometry, Geometry::Points(_)));
            batch.geometries.iter().map(|geometry| geometry.shape(how, &own)).collect()
        };
        let still = self
            .batch(Key::Still(how.part.clone(), animation), || self.bake_showings(treated(Treatment::Still), &pose))?;
        let bent = Key::Bent(how.part.clone(), animation, time.to_bits());
        let bent = self.batch(bent, || self.bake_showings(treated(Treatment::Bent), &pose))?;
        let mut objects: Vec<Object> = [still, bent].into_iter().flat_map(&mut shapes_of).map(as_object).collect();
        let baked = objects.len();
        let mut shared: Vec<Option<Vec<Shape>>> = vec![None; root.meshes.len()];
        for &Showing { mesh, to_model, .. } in treated(Treatment::Instance) {
            if shared[mesh].is_none() {
                let placing =
                    Placing { mesh: &root.meshes[mesh], to_model: DAffine3::IDENTITY, weights: &[], joints: None };
                shared[mesh] = Some(shapes_of(self.batch(Key::Mesh(mesh), || self.bake([placing]))?));
            }
            objects.extend(shared[mesh].iter().flatten().map(|shape| as_object(shape.clone()).transformed(&to_model)));
        }
        Misfit::check_points(how, has_points)?;
        // An animation may shrink everything to nothing for a while.
        if objects.is_empty() && animation.is_none() {
            return Err(flaw(
                "it has no faces and no points to show",
                "check that the export included the model; lines are left out",
            )
            .into());
        }
        if let ([only], 1) = (&objects[..], baked) {
            return Ok(only.body.clone());
        }
        let mut group = Group::default();
        for mut object in objects {
            object.tag = how.span.start;
            group.push(object);
        }
        Ok(Body::Group(Arc::new(group)))
    }

    /// One with no name goes by its number.
    fn animation_names(&self) -> impl Iterator<Item = String> {
        let animations = self.json.root.animations.iter().enumerate();
        animations
            .map(|(index, it)| it.name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| index.to_string()))
    }

    fn animation_named(&self, wanted: &str) -> Result<usize, Misfit> {
        match self.animation_names().position(|name| name == wanted) {
            Some(index) => Ok(index),
            None => Err(Misfit::unknown_animation(wanted, &self.animation_lengths()?)),
        }
    }

    /// In seconds, by name. Of two with one name, only the first can be asked for.
    pub fn animation_lengths(&self) -> Read<IndexMap<String, f64>> {
        let mut lengths = IndexMap::new();
        for (name, animation) in self.animation_names().zip(&self.json.root.animations) {
            lengths.entry(name).or_insert(self.length_of(animation)?);
        }
        Ok(lengths)
    }

    fn name_of<'a>(&'a self, node: &'a Node) -> Option<&'a str> {
        node.name.as_deref().or_else(|| self.json.root.meshes.get(node.mesh?.value())?.name.as_deref())
    }

    fn showings(&self, pose: &Pose, part: Option<&str>) -> Result<Vec<Showing>, Misfit> {
        let root = &self.json.root;
        let scene = root.scene.map(|scene| follow(&root.scenes, scene, "scene")).transpose()?.or(root.scenes.first());
        let mut is_shown: Vec<bool> = pose.parents.iter().map(|parent| scene.is_none() && parent.is_none()).collect();
        for &top in scene.iter().flat_map(|scene| &scene.nodes) {
            follow(&root.nodes, top, "node")?;
            is_shown[top.value()] = true;
        }
        let mut is_in_part = vec![part.is_none(); root.nodes.len()];
        let mut showings = Vec::new();
        for &index in &pose.order {
            let (node, parent) = (&root.nodes[index], pose.parents[index]);
            is_shown[index] |= parent.is_some_and(|parent| is_shown[parent]);
            is_shown[index] &= extension(node, "KHR_node_visibility")["visible"] != false;
            is_in_part[index] |= self.name_of(node) == part || parent.is_some_and(|parent| is_in_part[parent]);
            if let Some(mesh) = node.mesh.filter(|_| is_shown[index] && is_in_part[index]) {
                follow(&root.meshes, mesh, "mesh")?;
                let places = self.instances_of(node, showings.len())?.into_iter().map(|own| pose.to_model[index] * own);
                showings.extend(places.map(|to_model| Showing { node: index, mesh: mesh.value(), to_model }));
            }
        }
        if let Some(part) = part.filter(|_| showings.is_empty()) {
            let mut has_mesh: Vec<bool> =
                root.nodes.iter().zip(is_shown).map(|(node, is_shown)| is_shown && node.mesh.is_some()).collect();
            for &index in pose.order.iter().rev() {
                pose.parents[index].into_iter().for_each(|parent| has_mesh[parent] |= has_mesh[index]);
            }
            let names = root
                .nodes
                .iter()
                .zip(has_mesh)
                .filter(|(_, has_mesh)| *has_mesh)
                .filter_map(|(node, _)| self.name_of(node));
            return Err(Misfit::unknown(Asked::Part, part, names));
        }
        // A scale of zero is how a file hides a thing.
        let is_visible = |showing: &Showing| {
            showing.to_model.matrix3 != glam::DMat3::ZERO || root.nodes[showing.node].skin.is_some()
        };
        showings.retain(is_visible);
        Ok(showings)
    }

    /// Where a node's mesh stands in the node's own space. `earlier` is how many places the nodes before it have.
    fn instances_of(&self, node: &Node, earlier: usize) -> Read<Vec<DAffine3>> {
        let attributes = &extension(node, "EXT_mesh_gpu_instancing")["attributes"];
        let read = |name: &str| {
            whole(&attributes[name])
                .map(|index| self.accessor(Index::new(index.min(u32::MAX as usize) as u32)))
                .transpose()
        };
        let [translations, rotations, scales] = [read("TRANSLATION")?, read("ROTATION")?, read("SCALE")?];
        let Some(count) = [&translations, &rotations, &scales].into_iter().flatten().map(|it| it.count).min() else {
            return Ok(vec![DAffine3::IDENTITY]);
        };
        if (earlier + count) as u64 > Limits::default().shapes {
            return Err(flaw("it places more meshes than a scene may have shapes", "simplify it, or split it"));
        }
        let place = |index: usize| {
            let four = |accessor: &Option<super::accessors::Accessor>, preset: DVec4| {
                accessor.as_ref().map_or(preset, |it| it.four(index).as_dvec4())
            };
            let [scale, translation]: [DVec3; 2] =
                [four(&scales, DVec4::ONE), four(&translations, DVec4::ZERO)].map(DVec4::truncate);
            DAffine3::from_scale_rotation_translation(scale, turn(four(&rotations, DVec4::W)), translation)
        };
        Ok((0..count).map(place).collect())
    }

    fn vertices_in(&self, mesh: &json::Mesh) -> usize {
        let counts = mesh.primitives.iter().filter_map(|primitive| {
            let count = |index: Index<json::Accessor>| Some(self.json.root.accessors.get(index.value())?.count.0);
            let all = count(attribute(primitive, Semantic::Positions)?)?;
            Some(primitive.indices.and_then(count).map_or(all, |used| used.min(all)).min(Limits::TRIANGLES as u64)
                as usize)
        });
        counts.sum()
    }

    fn treatment(&self, &Showing { node, mesh, to_model }: &Showing, pose: &Pose, uses: usize) -> Treatment {
        let root = &self.json.root;
        let skin = root.nodes[node].skin.and_then(|skin| root.skins.get(skin.value()));
        let has_moving_joint =
            skin.is_some_and(|skin| skin.joints.iter().any(|it| pose.is_moving.get(it.value()) == Some(&true)));
        let is_moving = pose.is_moving[node] || pose.is_morphing[node] || has_moving_joint;
        let is_rigid =
            skin.is_none() && !pose.is_morphing[node] && pose.weights[node].iter().all(|weight| *weight == 0.0);
        // Glass absorbs by the model's units, and balls have one radius in those, whatever a node's scale.
        let needs_units = root.meshes[mesh].primitives.iter().any(|primitive| {
            primitive.mode == json::validation::Checked::Valid(json::mesh::Mode::Points)
                || primitive.material.is_some_and(|material| self.absorbs(material.value()))
        });
        let may_be_instance = is_rigid
            && !needs_units
            && to_model.inverse().is_finite()
            && to_model.abs_diff_eq(DAffine3::ZERO, Limits::COORDINATE);
        match is_moving {
            _ if may_be_instance && (is_moving || self.vertices_in(&root.meshes[mesh]) * (uses - 1) > FEW_COPIES) => {
                Treatment::Instance
            }
            true => Treatment::Bent,
            false => Treatment::Still,
        }
    }

    fn bake_showings<'a>(&self, showings: impl Iterator<Item = &'a Showing>, pose: &Pose) -> Read<Batch> {
        let root = &self.json.root;
        let showings: Vec<&Showing> = showings.collect();
        let mut skins = FxHashMap::default();
        for skin in showings.iter().filter_map(|showing| root.nodes[showing.node].skin) {
            if let std::collections::hash_map::Entry::Vacant(place) = skins.entry(skin) {
                place.insert(self.joints(follow(&root.skins, skin, "skin")?, pose)?);
            }
        }
        self.bake(showings.into_iter().map(|&Showing { node, mesh, to_model }| Placing {
            mesh: &root.meshes[mesh],
            to_model,
            weights: &pose.weights[node],
            joints: root.nodes[node].skin.map(|skin| &skins[&skin][..]),
        }))
    }

    fn joints(&self, skin: &json::Skin, pose: &Pose) -> Read<Vec<DMat4>> {
        let unbinding =
            skin.inverse_bind_matrices.map(|index| self.accessor_of(index, skin.joints.len(), 16)).transpose()?;
        let joint = |(place, node): (usize, &Index<Node>)| {
            let to_model = DMat4::from(*super::numbered(&pose.to_model, node.value(), "node")?);
            Ok(unbinding.as_ref().map_or(to_model, |it| to_model * DMat4::from_cols_array(&it.get(place))))
        };
        skin.joints.iter().enumerate().map(joint).collect()
    }

    fn batch(&self, key: Key, bake: impl FnOnce() -> Read<Batch>) -> Read<Arc<Batch>> {
        if let Some(known) = lock(&self.batches).kept.get(&key) {
            return Ok(known.clone());
        }
        let batch = Arc::new(bake()?);
        let Batches { kept, poses } = &mut *lock(&self.batches);
        if matches!(key, Key::Bent(..)) {
            poses.push_back(key.clone());
            poses.drain(..poses.len().saturating_sub(KEPT_POSES)).for_each(|oldest| drop(kept.remove(&oldest)));
        }
        kept.insert(key, batch.clone());
        Ok(batch)
    }
}

fn as_object(shape: Shape) -> Object {
    Object::new(Body::Shape(shape), None)
}

fn extension<'a>(node: &'a Node, name: &str) -> &'a Value {
    node.extensions.as_ref().and_then(|all| all.others.get(name)).unwrap_or(&Value::Null)
}
