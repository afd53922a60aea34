//! Union, intersection and difference.
//!
//! All the surfaces of all the operands stand in one tree. A crossing of one of them counts if the solid holds the
//! point just on one side of it and not the point just on the other. Faces that lie flush therefore leave no skin.
//! Where several lie flush on the boundary, the one that shows is that of the operand which makes the boundary.

use super::{Body, Group, Hit, Object, Surface};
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
    pub(super) fn hit<'w>(&'w self, ray: &Ray, near: f64, far: f64) -> Option<Hit<'w>> {
        let (first, boundary) = self.boundary(ray, near, far)?;
        let Boundary { position, outward, reach, .. } = boundary;
        let distance = first.distance();
        let owner = self.region.owner(position - outward * reach, position + outward * reach);
        let (mut hit, is_flipped) = match owner.filter(|owner| *owner != first.owner().order) {
            Some(owner) if let Some(hit) = self.flush_hit(ray, owner, distance, &boundary) => {
                let is_flipped = hit.surface(ray).normal.dot(outward) < 0.0;
                (hit, is_flipped)
            }
            _ => (first, boundary.is_flipped),
        };
        hit.settle(distance, is_flipped, 2.0 * reach / ray.direction.length());
        Some(hit)
    }

    #[inline(never)]
    pub(super) fn blocks(&self, ray: &Ray, far: f64) -> bool {
        self.boundary(ray, 0.0, far).is_some()
    }

    /// The first crossing of the skin at which the solid begins or ends.
    fn boundary<'w>(&'w self, ray: &Ray, mut near: f64, far: f64) -> Option<(Hit<'w>, Boundary)> {
        loop {
            let hit = self.skin_hit(ray, near, far)?;
            let Surface { position, normal, error, distance, .. } = hit.surface(ray);
            let reach = self.tolerance + 4.0 * error;
            let is_behind = self.region.contains(position - normal * reach);
            if is_behind != self.region.contains(position + normal * reach) {
                let outward = if is_behind { normal } else { -normal };
                return Some((hit, Boundary { position, outward, reach, is_flipped: !is_behind }));
            }
            near = distance;
        }
    }

    /// Among the faces that lie flush with the boundary, that of one shape.
    fn flush_hit<'w>(&'w self, ray: &Ray, order: u32, distance: f64, boundary: &Boundary) -> Option<Hit<'w>> {
        let window =
            2.0 * boundary.reach / ray.direction.dot(boundary.outward).abs().max(1e-3 * ray.direction.length());
        let mut near = distance - window;
        loop {
            let hit = self.skin_hit(ray, near, distance + window)?;
            near = hit.rivals().map(Hit::distance).fold(hit.distance(), f64::min);
            if let Some(hit) = hit.on_shape(order) {
                return Some(hit);
            }
        }
    }

    fn skin_hit<'w>(&'w self, ray: &Ray, near: f64, far: f64) -> Option<Hit<'w>> {
        let mut hit = None;
        self.skin.hit(ray, near, far, &mut hit);
        hit
    }
}

/// Where a ray enters or leaves a solid.
struct Boundary {
    position: DVec3,
    outward: DVec3,
    /// The points that are this far to either side are surely inside and outside.
    reach: f64,
    /// Whether the face that was met there faces inwards.
    is_flipped: bool,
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
    /// How many of the region's shapes come before it, as [`Object::order`] counts them.
    order: u32,
}

enum Inside {
    Shape(Shape),
    Region(Arc<Region>),
}

impl Operand {
    fn local(&self, point: DVec3) -> DVec3 {
        self.to_local.as_ref().map_or(point, |to_local| to_local.transform_point3(point))
    }

    /// As [`Region::owner`].
    fn owner(&self, inside: DVec3, outside: DVec3) -> Option<u32> {
        match &self.inside {
            Inside::Shape(_) => Some(self.order),
            Inside::Region(region) => {
                Some(self.order.wrapping_add(region.owner(self.local(inside), self.local(outside))?))
            }
        }
    }

    fn contains(&self, point: DVec3) -> bool {
        let local = || self.local(point);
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

    /// The order of the shape whose surface parts a point in the region from one just outside it.
    ///
    /// Of several, it is the latest. A cutter counts only where the region would go on without it.
    fn owner(&self, inside: DVec3, outside: DVec3) -> Option<u32> {
        if self.within.is_empty() {
            return self.latest_without(inside)?.owner(inside, outside);
        }
        match self.within.iter().filter(|operand| !operand.contains(outside)).max_by_key(|operand| operand.order) {
            Some(operand) => operand.owner(inside, outside),
            None => self.latest_without(outside)?.owner(outside, inside),
        }
    }

    /// The latest of `without` that holds a point.
    fn latest_without(&self, point: DVec3) -> Option<&Operand> {
        let (tree, in_tree) = &self.tree;
        let mut latest: Option<&Operand> = None;
        let mut consider = |index: usize| {
            let operand = &self.without[index];
            if latest.is_none_or(|latest| latest.order < operand.order) && operand.contains(point) {
                latest = Some(operand);
            }
        };
        tree.any_at(point, |index| {
            consider(index);
            false
        });
        (*in_tree..self.without.len()).for_each(consider);
        latest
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
        let mut waiting =
            vec![(&**group, group.operation.is_some_and(|operation| operation != Operation::Union), 0u32)];
        while let Some((group, is_within, before)) = waiting.pop() {
            for (index, object) in group.objects().iter().enumerate() {
                let is_within = is_within && (index == 0 || group.operation == Some(Operation::Intersection));
                let order = before.wrapping_add(object.order);
                match &object.body {
                    Body::Group(inner)
                        if object.to_local.is_none()
                            && waiting.len() + within.len() + without.len() < 1 << 22
                            && is_within == inner.operation.is_some_and(|operation| operation != Operation::Union) =>
                    {
                        waiting.push((inner, is_within, order))
                    }
                    _ => if is_within { &mut within } else { &mut without }.extend(self.operand(object, order)),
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

    fn operand(&mut self, object: &Object, order: u32) -> Option<Operand> {
        let inside = match &object.body {
            Body::Shape(shape) => Inside::Shape(shape.clone()),
            Body::Group(group) => Inside::Region(self.of(group)),
            Body::Solid(_) => return None,
        };
        Some(Operand { inside, to_local: object.to_local.clone(), bounds: object.bounds(), order })
    }
}
