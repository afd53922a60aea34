//! A shape or a group in its place, as a script holds it.

use super::{Group, Role};
use crate::tracer::materials::Material;
use crate::tracer::math::Bounds;
use crate::tracer::shapes::Shape;
use glam::DAffine3;
use std::sync::Arc;

#[derive(Clone)]
pub enum Body {
    Shape(Shape),
    /// Stored once, however often it is placed.
    Group(Arc<Group>),
}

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
    pub role: Role,
}

impl Object {
    #[inline]
    pub fn new(body: Body, material: Option<Material>) -> Self {
        Self { body, material, to_local: None, order: 0, tag: 0, role: Role::default() }
    }

    #[inline]
    pub fn with_role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub fn transformed(mut self, transform: &DAffine3) -> Self {
        match &mut self.to_local {
            Some(own) => **own *= transform.inverse(),
            None => self.to_local = Some(Box::new(transform.inverse())),
        }
        self
    }

    /// From the space round its group to the body's own. `outer` leads into the group.
    #[inline]
    pub(super) fn entered_through(&self, outer: Option<&DAffine3>) -> Option<DAffine3> {
        match (self.to_local.as_deref(), outer) {
            (Some(own), Some(outer)) => Some(*own * *outer),
            (own, outer) => own.or(outer).copied(),
        }
    }

    /// The number of shapes, counted through instancing.
    #[inline]
    pub fn count(&self) -> u64 {
        match &self.body {
            Body::Shape(Shape::Mesh(mesh)) => mesh.piece_count() as u64,
            Body::Shape(_) => 1,
            Body::Group(group) => group.count(),
        }
    }

    /// A box round the body in its own space.
    #[inline]
    pub(super) fn own_bounds(&self) -> Bounds {
        match &self.body {
            Body::Shape(shape) => shape.bounds(),
            Body::Group(group) => group.bounds(),
        }
    }

    /// A box round the object, which may be loose if it is turned.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        self.to_local.as_ref().map_or(self.own_bounds(), |to_local| self.own_bounds().transformed(&to_local.inverse()))
    }

    /// The box round the transformed object, as tight as is known. Its cost grows with [`Self::count`].
    pub fn bounds_under(&self, transform: &DAffine3) -> Bounds {
        let transform = self.to_local.as_ref().map_or(*transform, |to_local| *transform * to_local.inverse());
        match &self.body {
            Body::Shape(shape) => shape.bounds_under(&transform),
            Body::Group(group) => group.combine(|object| object.bounds_under(&transform)),
        }
    }

    /// The tag of the first shape in it that has no inside.
    pub fn first_hollow(&self) -> Option<u32> {
        match &self.body {
            Body::Shape(shape) => (!shape.is_solid() || self.role.faces_camera).then_some(self.tag),
            Body::Group(group) => group.first_hollow(),
        }
    }
}
