//! Where a file's nodes stand, at rest or at a time in one of its animations.

use super::accessors::Accessor;
use super::{Asset, EXPORT_AGAIN, follow};
use crate::language::formats::models::words::{Read, flaw};
use glam::{DAffine3, DQuat, DVec3, DVec4, Mat4, Vec3};
use gltf::json::animation::{Interpolation, Property};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Animation, Node};

/// By node.
pub struct Pose {
    pub to_model: Vec<DAffine3>,
    /// Those of its morph targets.
    pub weights: Vec<Vec<f64>>,
    /// Whether the animation moves it, or one above it.
    pub is_moving: Vec<bool>,
    /// Whether the animation changes its weights.
    pub is_morphing: Vec<bool>,
    /// All the nodes, each after its parent.
    pub order: Vec<usize>,
    pub parents: Vec<Option<usize>>,
}

#[derive(Clone, Copy)]
struct Stance {
    scale: DVec3,
    rotation: DQuat,
    translation: DVec3,
}

impl Stance {
    fn of(node: &Node) -> Self {
        Self {
            scale: node.scale.map_or(DVec3::ONE, |scale| Vec3::from(scale).as_dvec3()),
            rotation: node.rotation.map_or(DQuat::IDENTITY, |rotation| turn(rotation.0.map(f64::from).into())),
            translation: node.translation.map_or(DVec3::ZERO, |translation| Vec3::from(translation).as_dvec3()),
        }
    }
}

/// Quantised ones are a little off their length.
pub fn turn(quaternion: DVec4) -> DQuat {
    DQuat::from_vec4(quaternion.normalize_or(DVec4::W))
}

impl Asset {
    pub(super) fn pose(&self, animation: Option<(&Animation, f64)>) -> Read<Pose> {
        let root = &self.json.root;
        let (order, parents) = hierarchy(&root.nodes)?;
        let weights_of = |node: &Node| {
            let of_mesh = node.mesh.and_then(|mesh| root.meshes.get(mesh.value())?.weights.as_ref());
            node.weights.as_ref().or(of_mesh).into_iter().flatten().map(|weight| f64::from(*weight)).collect()
        };
        let mut stances: Vec<Stance> = root.nodes.iter().map(Stance::of).collect();
        let mut pose = Pose {
            to_model: vec![DAffine3::IDENTITY; stances.len()],
            weights: root.nodes.iter().map(weights_of).collect(),
            is_moving: vec![false; stances.len()],
            is_morphing: vec![false; stances.len()],
            order,
            parents,
        };
        if let Some((animation, time)) = animation {
            self.animate(animation, time, &mut stances, &mut pose)?;
        }
        for &node in &pose.order {
            let Stance { scale, rotation, translation } = stances[node];
            let own = match root.nodes[node].matrix.filter(|_| !pose.is_moving[node]) {
                Some(matrix) => DAffine3::from_mat4(Mat4::from_cols_array(&matrix).as_dmat4()),
                None => DAffine3::from_scale_rotation_translation(scale, rotation, translation),
            };
            pose.to_model[node] = pose.parents[node].map_or(own, |parent| pose.to_model[parent] * own);
            pose.is_moving[node] |= pose.parents[node].is_some_and(|parent| pose.is_moving[parent]);
        }
        Ok(pose)
    }

    /// The time of its last key. It starts at 0, wherever its first key is.
    pub(super) fn length_of(&self, animation: &Animation) -> Read<f64> {
        animation.samplers.iter().try_fold(0.0, |length: f64, sampler| {
            let times = self.accessor_of(sampler.input, 1, 1)?;
            let last = times.one(times.count - 1);
            if !last.is_finite() {
                return Err(flaw("one of its animations has a time that is not finite", EXPORT_AGAIN));
            }
            Ok(length.max(last))
        })
    }

    fn animate(&self, animation: &Animation, time: f64, stances: &mut [Stance], pose: &mut Pose) -> Read {
        let root = &self.json.root;
        for channel in &animation.channels {
            let target = follow(&root.nodes, channel.target.node, "node")?;
            let node = channel.target.node.value();
            let sampler = follow(&animation.samplers, channel.sampler, "animation sampler")?;
            let (Valid(property), Valid(interpolation)) = (channel.target.path, sampler.interpolation) else {
                continue;
            };
            let times = self.accessor_of(sampler.input, 1, 1)?;
            let primitives =
                target.mesh.and_then(|mesh| root.meshes.get(mesh.value())).into_iter().flat_map(|it| &it.primitives);
            let targets = primitives.filter_map(|primitive| Some(primitive.targets.as_ref()?.len())).max().unwrap_or(0);
            let each = if property == Property::MorphTargetWeights { targets } else { 1 };
            let parts = if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
            let values = self.accessor_of(sampler.output, times.count.saturating_mul(each * parts), 1)?;
            let track = Track::at(&times, time, interpolation, values, each);
            match property {
                Property::Translation => stances[node].translation = track.value(0).truncate(),
                Property::Scale => stances[node].scale = track.value(0).truncate(),
                Property::Rotation => stances[node].rotation = track.rotation(),
                Property::MorphTargetWeights => {
                    pose.weights[node] = (0..each).map(|target| track.value(target).x).collect()
                }
            }
            let changes =
                if property == Property::MorphTargetWeights { &mut pose.is_morphing } else { &mut pose.is_moving };
            changes[node] = true;
        }
        Ok(())
    }
}

/// The nodes with each after its parent, and the parent of each.
fn hierarchy(nodes: &[Node]) -> Read<(Vec<usize>, Vec<Option<usize>>)> {
    let mut parents = vec![None; nodes.len()];
    for (parent, node) in nodes.iter().enumerate() {
        for &child in node.children.iter().flatten() {
            follow(nodes, child, "node")?;
            if parents[child.value()].replace(parent).is_some() {
                return Err(flaw(format!("its node {} has two parents", child.value()), EXPORT_AGAIN));
            }
        }
    }
    let mut order: Vec<usize> = (0..nodes.len()).filter(|node| parents[*node].is_none()).collect();
    let mut next = 0;
    while let Some(&node) = order.get(next) {
        order.extend(nodes[node].children.iter().flatten().map(|child| child.value()));
        next += 1;
    }
    if order.len() < nodes.len() {
        return Err(flaw("some of its nodes are their own ancestors", EXPORT_AGAIN));
    }
    Ok((order, parents))
}

/// One channel of an animation, between the two keys round a time. Before the first and after the last it stands still.
struct Track<'a> {
    values: Accessor<'a>,
    /// The values of each key.
    each: usize,
    interpolation: Interpolation,
    keys: [usize; 2],
    share: f64,
    seconds: f64,
}

impl<'a> Track<'a> {
    fn at(times: &Accessor, time: f64, interpolation: Interpolation, values: Accessor<'a>, each: usize) -> Self {
        // The keys have 32 bits, and a frame that falls on one must not land just before it.
        let time = f64::from(time as f32);
        let (mut from, mut end) = (0, times.count);
        while end - from > 1 {
            let middle = from.midpoint(end);
            if times.one(middle) <= time { from = middle } else { end = middle }
        }
        let to = (from + 1).min(times.count - 1);
        let seconds = times.one(to) - times.one(from);
        let is_between = seconds > 0.0 && interpolation != Interpolation::Step;
        let share = if is_between { ((time - times.one(from)) / seconds).clamp(0.0, 1.0) } else { 0.0 };
        Self { values, each, interpolation, keys: [from, to], share, seconds }
    }

    fn element(&self, element: usize) -> DVec4 {
        self.values.four(element).as_dvec4()
    }

    fn value(&self, place: usize) -> DVec4 {
        let Self { keys: [from, to], share: t, each, .. } = *self;
        if self.interpolation != Interpolation::CubicSpline {
            return self.element(from * each + place).lerp(self.element(to * each + place), t);
        }
        // Each key has its slopes before, its values, and its slopes after.
        let part = |key: usize, part: usize| self.element((3 * key + part) * each + place);
        let slopes = part(from, 2) * (t * (1.0 - t).powi(2)) + part(to, 0) * (t * t * (t - 1.0));
        part(from, 1).lerp(part(to, 1), t * t * (3.0 - 2.0 * t)) + slopes * self.seconds
    }

    fn rotation(&self) -> DQuat {
        if self.interpolation == Interpolation::CubicSpline {
            return turn(self.value(0));
        }
        let [from, to] = self.keys.map(|key| turn(self.element(key)));
        from.slerp(to, self.share)
    }
}
