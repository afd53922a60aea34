use super::{Group, Hit, Solid};
use crate::geometry::{Shape, if_quick};
use crate::math::{Bounds, Ray};
use crate::shading::Material;
use glam::DAffine3;
use std::sync::Arc;

#[derive(Clone)]
pub enum Body {
    Shape(Shape),
    /// Stored once, however often it is placed.
    Group(Arc<Group>),
    /// What a group with an operation becomes in a finished world.
    Solid(Arc<Solid>),
}

/// A body in its place.
#[derive(Clone)]
pub struct Object {
    pub body: Body,
    /// Goes to the shapes inside that have none.
    pub material: Option<Material>,
    /// From the space that the object stands in to the body's own.
    pub(super) to_local: Option<Box<DAffine3>>,
    /// How many shapes its group holds before it. Summed through the groups, this numbers every placed shape.
    pub(super) order: u32,
    /// For the scene's maker to know the object again.
    pub tag: u32,
}

impl Object {
    #[inline]
    pub fn new(body: Body, material: Option<Material>) -> Self {
        Self { body, material, to_local: None, order: 0, tag: 0 }
    }

    pub fn transformed(mut self, transform: &DAffine3) -> Self {
        self.enter_through(&transform.inverse());
        self
    }

    /// As it stands in the space round `outer`, which places its group.
    #[inline]
    pub(super) fn within(mut self, outer: &Self) -> Self {
        self.order = self.order.wrapping_add(outer.order);
        self.material = self.material.or_else(|| outer.material.clone());
        outer.to_local.iter().for_each(|to_local| self.enter_through(to_local));
        self
    }

    /// Puts a change of space in front of the object's own.
    fn enter_through(&mut self, outer: &DAffine3) {
        match &mut self.to_local {
            Some(own) => **own *= *outer,
            None => self.to_local = Some(Box::new(*outer)),
        }
    }

    #[inline(always)]
    pub(super) fn shape(&self) -> Option<&Shape> {
        if let Body::Shape(shape) = &self.body { Some(shape) } else { None }
    }

    /// Whether it is traced eight rays at a time.
    pub(super) fn is_quick(&self) -> bool {
        self.shape().is_some_and(|shape| if_quick!(shape, |_| true, false))
    }

    /// The number of shapes, counted through instancing.
    #[inline]
    pub fn count(&self) -> u64 {
        match &self.body {
            Body::Shape(_) => 1,
            Body::Group(group) => group.count(),
            Body::Solid(solid) => solid.skin.count(),
        }
    }

    /// A box round the object, which may be loose if it is turned.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        let own = match &self.body {
            Body::Shape(shape) => shape.bounds(),
            Body::Group(group) => group.bounds(),
            Body::Solid(solid) => solid.bounds,
        };
        self.to_local.as_ref().map_or(own, |to_local| own.transformed(&to_local.inverse()))
    }

    /// The box round the transformed object, as tight as is known. Its cost grows with [`Self::count`].
    pub fn bounds_under(&self, transform: &DAffine3) -> Bounds {
        let transform = self.to_local.as_ref().map_or(*transform, |to_local| *transform * to_local.inverse());
        match &self.body {
            Body::Shape(shape) => shape.bounds_under(&transform),
            Body::Group(group) => group.combine(|object| object.bounds_under(&transform)),
            Body::Solid(solid) => solid.bounds.transformed(&transform),
        }
    }

    /// The tag of the first shape in it that has no inside.
    pub fn first_hollow(&self) -> Option<u32> {
        match &self.body {
            Body::Shape(shape) => (!shape.is_solid()).then_some(self.tag),
            Body::Group(group) => group.first_hollow(),
            Body::Solid(_) => None,
        }
    }

    /// Offers `hit` the first crossing between `near` and `far`, and gives the distance to look up to from now on.
    #[inline(always)]
    pub(super) fn hit<'w>(&'w self, ray: &Ray, near: f64, far: f64, hit: &mut Option<Hit<'w>>) -> f64 {
        let local = self.to_local.as_ref().map(|to_local| ray.transformed(to_local));
        let ray = local.as_ref().unwrap_or(ray);
        let Body::Shape(shape) = &self.body else { return self.hit_inside(ray, near, far, hit) };
        shape.cross(ray, near, far).map_or(
            far,
            #[inline(always)]
            |crossing| Hit::new(self, shape, crossing).offer(hit),
        )
    }

    #[inline(never)]
    fn hit_inside<'w>(&'w self, ray: &Ray, near: f64, far: f64, hit: &mut Option<Hit<'w>>) -> f64 {
        let mut inner = None;
        match &self.body {
            Body::Group(group) => drop(group.hit(ray, near, far, &mut inner)),
            Body::Solid(solid) => inner = solid.hit(ray, near, far),
            Body::Shape(_) => {}
        }
        inner.map_or(far, |mut inner| {
            inner.leave(self);
            inner.offer(hit)
        })
    }

    #[inline(always)]
    pub(super) fn blocks(&self, ray: &Ray, far: f64) -> bool {
        let local = self.to_local.as_ref().map(|to_local| ray.transformed(to_local));
        let ray = local.as_ref().unwrap_or(ray);
        match &self.body {
            Body::Shape(shape) => shape.blocks(ray, far),
            Body::Group(group) => group.blocks(ray, far),
            Body::Solid(solid) => solid.blocks(ray, far),
        }
    }
}
