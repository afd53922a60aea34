//! Turns groups as they were written into groups that are fast to trace.
//!
//! One tree over everything is the fastest, so a group is dissolved into its parent where that costs little memory:
//! when it is placed once, or while a budget of copies lasts. The others keep one tree for all their placements.

use super::{Body, Group, Object};
use crate::shading::Material;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// A scene of up to this many shapes, counted through instancing, is dissolved whole.
const COPIES: u64 = 100_000;
/// Shared groups nest no deeper than this, which bounds the recursion of a ray.
const DEEPEST: u32 = 40;

pub fn accelerate(root: Group) -> Group {
    Flattener { dissolve_all: root.count() <= COPIES, shared: FxHashMap::default() }.finish(root, false)
}

struct Flattener {
    dissolve_all: bool,
    /// By a group's address, and whether a pattern comes to it from outside.
    shared: FxHashMap<(*const Group, bool), Shared>,
}

struct Shared {
    /// Keeps its address in use.
    _written: Arc<Group>,
    finished: Arc<Group>,
}

impl Flattener {
    fn finish(&mut self, group: Group, patterned: bool) -> Group {
        let (count, mut objects) = (group.count(), Vec::new());
        if group.depth() == 0 {
            objects = group.objects;
        } else {
            self.dissolve(group.objects, patterned, &mut objects);
        }
        objects.par_iter_mut().with_min_len(4096).filter(|object| !has_pattern(object, patterned)).for_each(bake);
        Group::with_tree(objects, count)
    }

    fn dissolve(&mut self, mut waiting: Vec<Object>, patterned: bool, done: &mut Vec<Object>) {
        done.reserve(waiting.len());
        while let Some(outer) = waiting.pop() {
            let patterned = has_pattern(&outer, patterned);
            let Body::Group(group) = outer.body else {
                done.push(outer);
                continue;
            };
            let inner = match Arc::try_unwrap(group) {
                Ok(group) => group.objects,
                Err(group) if self.should_copy(&group) => group.objects.clone(),
                Err(group) => {
                    done.push(Object { body: Body::Group(self.share(group, patterned)), ..outer });
                    continue;
                }
            };
            waiting.extend(inner.into_iter().map(|mut object| {
                object.order = object.order.wrapping_add(outer.order);
                object.material = object.material.or_else(|| outer.material.clone());
                outer.to_local.iter().for_each(|to_local| object.enter_through(to_local));
                object
            }));
        }
    }

    /// An endless shape would keep every placement of its group out of the tree.
    fn should_copy(&self, group: &Group) -> bool {
        self.dissolve_all || group.objects.len() <= 1 || group.depth() > DEEPEST || !group.bounds().is_finite()
    }

    fn share(&mut self, group: Arc<Group>, patterned: bool) -> Arc<Group> {
        let key = (Arc::as_ptr(&group), patterned);
        if let Some(shared) = self.shared.get(&key) {
            return shared.finished.clone();
        }
        let mut copy = Group::default();
        group.objects.iter().for_each(|object| copy.push(object.clone()));
        let finished = Arc::new(self.finish(copy, patterned));
        self.shared.insert(key, Shared { _written: group, finished: finished.clone() });
        finished
    }
}

/// A pattern lies in the shape's own space, so that must be kept.
fn has_pattern(object: &Object, inherited: bool) -> bool {
    object.material.as_ref().map_or(inherited, |material| matches!(material, Material::Pattern(_)))
}

fn bake(object: &mut Object) {
    if let (Body::Shape(shape), Some(to_local)) = (&object.body, &object.to_local)
        && let Some(baked) = shape.baked(&to_local.inverse())
    {
        (object.body, object.to_local) = (Body::Shape(baked), None);
    }
}
