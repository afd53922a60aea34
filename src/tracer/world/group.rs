//! Objects in the order in which a script placed them.

use super::{Body, Object};
use crate::tracer::math::Bounds;
use std::sync::OnceLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Union,
    Intersection,
    /// The first operand without the rest.
    Difference,
}

#[derive(Default)]
pub struct Group {
    objects: Vec<Object>,
    count: u64,
    depth: u32,
    billboards: u64,
    bounds: OnceLock<Bounds>,
    hollow: OnceLock<Option<u32>>,
    /// With one, each object is an operand.
    pub operation: Option<Operation>,
    /// Whether its objects are the links of one solid. They need to be united only if light gets inside.
    pub is_chain: bool,
}

impl Group {
    #[inline]
    pub fn push(&mut self, mut object: Object) {
        object.order = self.count as u32;
        self.count = self.count.saturating_add(object.count());
        if let Body::Group(inner) = &object.body {
            self.depth = self.depth.max(inner.depth + 1);
            self.billboards = self.billboards.saturating_add(inner.billboards);
        }
        self.billboards += u64::from(object.role.faces_camera);
        self.bounds = OnceLock::new();
        self.hollow = OnceLock::new();
        self.objects.push(object);
    }

    /// Makes room for more objects, if the system has it.
    pub fn expect(&mut self, more: usize) {
        let _ = self.objects.try_reserve(more);
    }

    pub fn objects(&self) -> &[Object] {
        &self.objects
    }

    /// The groups that are placed directly in it, each as often as it is placed.
    pub fn groups(&self) -> impl Iterator<Item = &Group> {
        let objects = if self.depth == 0 { &[] } else { self.objects() };
        objects.iter().filter_map(|object| if let Body::Group(group) = &object.body { Some(&**group) } else { None })
    }

    /// The number of shapes, counted through instancing.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// How many of those face the camera.
    pub fn billboards(&self) -> u64 {
        self.billboards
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
}
