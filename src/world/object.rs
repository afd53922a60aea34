use super::{Group, Hit};
use crate::geometry::Shape;
use crate::math::{Bounds, Ray};
use crate::shading::Material;
use glam::DAffine3;
use std::sync::Arc;

#[derive(Clone)]
pub enum Body {
    Shape(Shape),
    /// Stored once, however often it is placed.
    Group(Arc<Group>),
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

    /// Puts a change of space in front of the object's own.
    pub(super) fn enter_through(&mut self, outer: &DAffine3) {
        match &mut self.to_local {
            Some(own) => **own *= *outer,
            None => self.to_local = Some(Box::new(*outer)),
        }
    }

    /// The number of shapes, counted through instancing.
    #[inline]
    pub fn count(&self) -> u64 {
        match &self.body {
            Body::Shape(_) => 1,
            Body::Group(group) => group.count(),
        }
    }

    /// A box round the object, which may be loose if it is turned.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        let own = match &self.body {
            Body::Shape(shape) => shape.bounds(),
            Body::Group(group) => group.bounds(),
        };
        self.to_local.as_ref().map_or(own, |to_local| own.transformed(&to_local.inverse()))
    }

    /// Puts the first hit between `near` and `far`, if there is one, into `hit`, and gives its distance, else `far`.
    #[inline(always)]
    pub(super) fn hit<'w>(&'w self, ray: &Ray, near: f64, far: f64, hit: &mut Option<Hit<'w>>) -> f64 {
        let local = self.to_local.as_ref().map(|to_local| ray.transformed(to_local));
        let ray = local.as_ref().unwrap_or(ray);
        match &self.body {
            Body::Shape(shape) => shape.cross(ray, near, far).map_or(far, |crossing| {
                *hit = Some(Hit::new(self, shape, crossing));
                crossing.t
            }),
            Body::Group(group) => {
                let t = group.hit(ray, near, far, hit);
                if let Some(hit) = hit.as_mut().filter(|_| t < far) {
                    hit.leave(self);
                }
                t
            }
        }
    }

    #[inline(always)]
    pub(super) fn blocks(&self, ray: &Ray, far: f64) -> bool {
        let local = self.to_local.as_ref().map(|to_local| ray.transformed(to_local));
        let ray = local.as_ref().unwrap_or(ray);
        match &self.body {
            Body::Shape(shape) => shape.blocks(ray, far),
            Body::Group(group) => group.blocks(ray, far),
        }
    }
}
