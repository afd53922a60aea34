//! Turns groups as they were written into groups that are fast to trace.
//!
//! One tree over everything is the fastest, so a group is dissolved into its parent where that costs little memory:
//! when it is placed once, or while a budget of copies lasts. The others keep one tree for all their placements.

use super::solid::Regions;
use super::{Body, Group, Object, Solid};
use crate::shading::Material;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// A scene of up to this many shapes, counted through instancing, is dissolved whole.
const COPIES: u64 = 100_000;
/// Shared groups nest no deeper than this, which bounds the recursion of a ray.
const DEEPEST: u32 = 40;

pub fn accelerate(root: Group) -> Group {
    let dissolve_all = root.count() <= COPIES;
    Flattener { dissolve_all, shared: FxHashMap::default(), regions: Regions::default(), nothing: Arc::default() }
        .finish(root, Setting::default(), true)
}

/// What a group's surroundings mean for it.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Setting {
    /// A pattern lies in the shape's own space, so that must be kept.
    is_patterned: bool,
    /// Within a solid only the surfaces count, and not the operations.
    is_in_solid: bool,
}

impl Setting {
    fn of(self, object: &Object) -> Self {
        Self {
            is_patterned: object
                .material
                .as_ref()
                .map_or(self.is_patterned, |material| matches!(material, Material::Pattern(_))),
            ..self
        }
    }
}

struct Flattener {
    dissolve_all: bool,
    /// By a group's address: the group, which keeps that address in use, and its finished form.
    shared: FxHashMap<(*const Group, Setting), (Arc<Group>, Body)>,
    regions: Regions,
    /// Stands in for a group that has been taken out of its object.
    nothing: Arc<Group>,
}

impl Flattener {
    fn finish(&mut self, group: Group, setting: Setting, is_root: bool) -> Group {
        let (count, mut objects) = (group.count(), Vec::new());
        if group.depth() == 0 {
            objects = group.objects;
        } else {
            self.dissolve(group.objects, setting, &mut objects);
        }
        objects.par_iter_mut().with_min_len(4096).filter(|object| !setting.of(object).is_patterned).for_each(bake);
        Group::with_tree(objects, count, is_root)
    }

    fn dissolve(&mut self, mut waiting: Vec<Object>, setting: Setting, done: &mut Vec<Object>) {
        done.reserve(waiting.len());
        while let Some(mut outer) = waiting.pop() {
            let setting = setting.of(&outer);
            if !matches!(outer.body, Body::Group(_)) {
                done.push(outer);
                continue;
            }
            let Body::Group(group) = std::mem::replace(&mut outer.body, Body::Group(self.nothing.clone())) else {
                continue;
            };
            let is_solid = group.operation.is_some() && !setting.is_in_solid;
            let inner = match if is_solid { Err(group) } else { Arc::try_unwrap(group) } {
                Ok(group) => group.objects,
                Err(group) if !is_solid && self.should_copy(&group) => group.objects.clone(),
                Err(group) => {
                    done.push(Object { body: self.share(group, setting), ..outer });
                    continue;
                }
            };
            waiting.extend(inner.into_iter().map(|object| object.within(&outer)));
        }
    }

    /// An endless shape would keep every placement of its group out of the tree.
    fn should_copy(&self, group: &Group) -> bool {
        self.dissolve_all || group.objects.len() <= 1 || group.depth() > DEEPEST || !group.bounds().is_finite()
    }

    fn share(&mut self, group: Arc<Group>, setting: Setting) -> Body {
        let key = (Arc::as_ptr(&group), setting);
        if let Some((_, finished)) = self.shared.get(&key) {
            return finished.clone();
        }
        let mut copy = Group::default();
        group.objects.iter().for_each(|object| copy.push(object.clone()));
        let finished = if group.operation.is_some() && !setting.is_in_solid {
            let skin = self.finish(copy, Setting { is_in_solid: true, ..setting }, false);
            Body::Solid(Arc::new(Solid::new(skin, self.regions.of(&group), group.bounds())))
        } else {
            Body::Group(Arc::new(self.finish(copy, setting, false)))
        };
        self.shared.insert(key, (group, finished.clone()));
        finished
    }
}

fn bake(object: &mut Object) {
    if let (Body::Shape(shape), Some(to_local)) = (&object.body, &object.to_local)
        && let Some(baked) = shape.baked(&to_local.inverse())
    {
        (object.body, object.to_local) = (Body::Shape(baked), None);
    }
}
