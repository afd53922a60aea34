use super::{Body, Hit, Object, Operation};
use crate::bvh::{Bvh, REACH};
use crate::math::{Bounds, Ray, magnitude};
use glam::Vec3Swizzles;
use rayon::prelude::*;
use std::sync::OnceLock;

/// The most objects that stay out of a tree for their size, or because they are all that there is.
const FEW: usize = 8;

/// Objects in the order in which they were placed. Until it has a tree, a ray is tested against them all.
#[derive(Default)]
pub struct Group {
    pub(super) objects: Vec<Object>,
    /// Over the first `in_tree` objects. The rest are endless, or met by so many rays that it would not pay.
    pub(super) tree: Option<Bvh>,
    pub(super) in_tree: usize,
    /// By object, in the root of a world.
    pub(super) classes: Vec<u8>,
    /// Whether it is known that all the objects in the tree are traced in one way.
    pub(super) is_uniform: bool,
    count: u64,
    depth: u32,
    bounds: OnceLock<Bounds>,
    hollow: OnceLock<Option<u32>>,
    /// With one, each object is an operand.
    pub operation: Option<Operation>,
}

impl Group {
    #[inline]
    pub fn push(&mut self, mut object: Object) {
        object.order = self.count as u32;
        self.count = self.count.saturating_add(object.count());
        if let Body::Group(inner) = &object.body {
            self.depth = self.depth.max(inner.depth + 1);
        }
        self.bounds = OnceLock::new();
        self.objects.push(object);
    }

    /// Makes room for more objects, if the system has it.
    pub fn expect(&mut self, more: usize) {
        let _ = self.objects.try_reserve(more);
    }

    /// A group with a tree, over objects that have their order already and stand for `count` shapes.
    pub(super) fn with_tree(mut objects: Vec<Object>, count: u64, is_root: bool) -> Self {
        let is_near = |bounds: &Bounds| magnitude(bounds.min) < REACH && magnitude(bounds.max) < REACH;
        let area = |bounds: Bounds| bounds.size().dot(bounds.size().yzx());
        let sample = objects.iter().step_by(objects.len() / 4096 + 1).map(Object::bounds).filter(is_near);
        let giant = area(sample.fold(Bounds::EMPTY, Bounds::union)) * 0.2;
        let are_few = objects.len() <= FEW && objects.iter().all(Object::is_quick);
        let stays_out = |object: &Object| {
            let bounds = object.bounds();
            !is_near(&bounds) || is_root && (are_few || area(bounds) > giant && object.is_quick())
        };
        let mut outside: Vec<usize> = objects.par_iter().with_min_len(4096).positions(stays_out).collect();
        if outside.len() > FEW {
            outside.retain(|index| !is_near(&objects[*index].bounds()));
        }
        let mut in_tree = objects.len();
        for &index in outside.iter().rev() {
            in_tree -= 1;
            objects.swap(index, in_tree);
        }
        let tree = (in_tree > 0).then(|| Bvh::build(in_tree, |i| objects[i].bounds()));
        Self { objects, tree, in_tree, count, ..Self::default() }
    }

    pub fn objects(&self) -> &[Object] {
        &self.objects
    }

    /// The number of shapes, counted through instancing.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// How deep groups lie in groups here.
    pub fn depth(&self) -> u32 {
        self.depth
    }

    pub fn bounds(&self) -> Bounds {
        *self.bounds.get_or_init(|| self.combine(Object::bounds))
    }

    /// The box round the group, from those round its objects.
    pub(super) fn combine(&self, bounds_of: impl Fn(&Object) -> Bounds) -> Bounds {
        let mut boxes = self.objects.iter().map(bounds_of);
        let combined = match self.operation {
            None | Some(Operation::Union) => boxes.reduce(Bounds::union),
            Some(Operation::Intersection) => boxes.reduce(Bounds::intersection),
            Some(Operation::Difference) => boxes.next(),
        };
        combined.filter(|bounds| !bounds.is_empty()).unwrap_or(Bounds::EMPTY)
    }

    /// As [`Object::first_hollow`].
    pub fn first_hollow(&self) -> Option<u32> {
        *self.hollow.get_or_init(|| self.objects.iter().find_map(Object::first_hollow))
    }

    /// As [`Object::hit`].
    #[inline(never)]
    pub(super) fn hit<'w>(&'w self, ray: &Ray, near: f64, mut far: f64, hit: &mut Option<Hit<'w>>) -> f64 {
        for object in &self.objects[self.in_tree..] {
            far = object.hit(ray, near, far, hit);
        }
        if let Some(tree) = &self.tree {
            tree.nearest(
                ray,
                near,
                far,
                #[inline(always)]
                |index, limit| {
                    far = self.objects[index].hit(ray, near, limit, hit);
                    far
                },
            );
        }
        far
    }

    #[inline(never)]
    pub(super) fn blocks(&self, ray: &Ray, far: f64) -> bool {
        if let Some(tree) = &self.tree
            && tree.any(
                ray,
                0.0,
                far,
                #[inline(always)]
                |index| self.objects[index].blocks(ray, far),
            )
        {
            return true;
        }
        for object in &self.objects[self.in_tree..] {
            if object.blocks(ray, far) {
                return true;
            }
        }
        false
    }
}
