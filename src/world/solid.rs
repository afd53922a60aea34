//! Union, intersection and difference.
//!
//! All the surfaces of all the operands stand in one tree. A crossing of one of them counts if the solid holds the
//! point just on one side of it and not the point just on the other. Faces that lie flush therefore leave no skin.

use super::{Body, Group, Hit, Object};
use crate::bvh::{Bvh, REACH};
use crate::geometry::Shape;
use crate::math::{Bounds, Ray, magnitude};
use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Union,
    Intersection,
    /// The first operand without the rest.
    Difference,
}

pub struct Solid {
    pub(super) skin: Group,
    region: Arc<Region>,
    pub(super) bounds: Bounds,
    /// Faces closer than this count as flush.
    tolerance: f64,
}

impl Solid {
    pub(super) fn new(skin: Group, region: Arc<Region>, bounds: Bounds) -> Self {
        let size = if bounds.is_finite() { bounds.size().min_element() } else { 0.0 };
        Self { skin, tolerance: region.grain + size * 1e-9, region, bounds }
    }

    #[inline(never)]
    pub(super) fn hit<'w>(&'w self, ray: &Ray, mut near: f64, far: f64) -> Option<Hit<'w>> {
        loop {
            let mut hit = None;
            self.skin.hit(ray, near, far, &mut hit);
            let mut hit = hit?;
            let surface = hit.surface(ray);
            let reach = self.tolerance + 4.0 * surface.error;
            let is_behind = self.region.contains(surface.position - surface.normal * reach);
            if is_behind != self.region.contains(surface.position + surface.normal * reach) {
                hit.settle(!is_behind, 2.0 * reach / ray.direction.length());
                return Some(hit);
            }
            near = surface.distance;
        }
    }
}

/// Points that lie in all of `within` and in none of `without`; or, with nothing `within`, in any of `without`.
pub(super) struct Region {
    within: Vec<Operand>,
    without: Vec<Operand>,
    /// Over the first so many of `without`. The rest are endless.
    tree: (Bvh, usize),
    grain: f64,
}

struct Operand {
    inside: Inside,
    to_local: Option<Box<DAffine3>>,
    bounds: Bounds,
}

enum Inside {
    Shape(Shape),
    Region(Arc<Region>),
}

impl Operand {
    fn contains(&self, point: DVec3) -> bool {
        let local = || self.to_local.as_ref().map_or(point, |to_local| to_local.transform_point3(point));
        match &self.inside {
            Inside::Shape(shape) => shape.contains(local()),
            Inside::Region(region) => self.bounds.holds(point) && region.contains(local()),
        }
    }

    fn grain(&self) -> f64 {
        let own = match &self.inside {
            Inside::Shape(shape) => shape.grain(),
            Inside::Region(region) => region.grain,
        };
        own * self.to_local.as_ref().map_or(1.0, |to_local| magnitude(to_local.matrix3.inverse().abs() * DVec3::ONE))
    }
}

impl Region {
    fn contains(&self, point: DVec3) -> bool {
        let (tree, in_tree) = &self.tree;
        let in_any = || {
            tree.any_at(point, |index| self.without[index].contains(point))
                || self.without[*in_tree..].iter().any(|operand| operand.contains(point))
        };
        if self.within.is_empty() {
            in_any()
        } else {
            self.within.iter().all(|operand| operand.contains(point)) && !in_any()
        }
    }
}

/// The region of each group, by its address. The groups must outlive it.
#[derive(Default)]
pub(super) struct Regions(FxHashMap<*const Group, Arc<Region>>);

impl Regions {
    /// A chain such as `part = difference { part, hole }` becomes one region, with one tree.
    pub fn of(&mut self, group: &Arc<Group>) -> Arc<Region> {
        if let Some(known) = self.0.get(&Arc::as_ptr(group)) {
            return known.clone();
        }
        let (mut within, mut without) = (Vec::new(), Vec::new());
        let mut waiting = vec![(&**group, group.operation.is_some_and(|operation| operation != Operation::Union))];
        while let Some((group, is_within)) = waiting.pop() {
            for (index, object) in group.objects().iter().enumerate() {
                let is_within = is_within && (index == 0 || group.operation == Some(Operation::Intersection));
                match &object.body {
                    Body::Group(inner)
                        if object.to_local.is_none()
                            && waiting.len() + within.len() + without.len() < 1 << 22
                            && is_within == inner.operation.is_some_and(|operation| operation != Operation::Union) =>
                    {
                        waiting.push((inner, is_within))
                    }
                    _ => if is_within { &mut within } else { &mut without }.extend(self.operand(object)),
                }
            }
        }
        let is_near = |operand: &Operand| magnitude(operand.bounds.min).max(magnitude(operand.bounds.max)) < REACH;
        without.sort_by_key(|operand| !is_near(operand));
        let in_tree = without.partition_point(is_near);
        let grain = within.iter().chain(&without).map(Operand::grain).fold(0.0, f64::max);
        let region = Arc::new(Region {
            tree: (Bvh::build(in_tree, |index| without[index].bounds), in_tree),
            within,
            without,
            grain,
        });
        self.0.insert(Arc::as_ptr(group), region.clone());
        region
    }

    fn operand(&mut self, object: &Object) -> Option<Operand> {
        let inside = match &object.body {
            Body::Shape(shape) => Inside::Shape(shape.clone()),
            Body::Group(group) => Inside::Region(self.of(group)),
            Body::Solid(_) => return None,
        };
        Some(Operand { inside, to_local: object.to_local.clone(), bounds: object.bounds() })
    }
}
