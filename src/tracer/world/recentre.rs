//! Moves a whole world, so that 32 bits hold the places of what the camera sees.

use super::{IDENTITY, Parts, Primitive, World};
use crate::tracer::lanes::{Affine, Stamp};
use crate::tracer::lights::{Lamps, Light, Lights};
use crate::tracer::materials::MaterialId;
use crate::tracer::materials::pattern::WORLD;
use crate::tracer::math::Bounds;
use glam::{DAffine3, DVec3};
use std::sync::Arc;

impl World {
    /// It gives the same picture to a camera that is moved as far. There is none if a pattern would notice.
    pub fn moved(&self, by: DVec3) -> Option<Self> {
        if self.parts.materials.functions.iter().any(|function| function.reads.any(WORLD)) {
            return None;
        }
        let shift = DAffine3::from_translation(by);
        let parts = self.parts.moved(&shift);
        let lights: Vec<Light> = self.lamps.lights.given.iter().map(|light| light.transformed(&shift)).collect();
        let mut lamps = Lamps::new(parts.lamps(), &lights);
        if let Some(suns) = self.background.suns().filter(|_| !self.lamps.lights.of_sky.is_empty()) {
            lamps.lights = Lights::with_suns(&lights, suns);
        }
        let subject = self.subject.transformed(&shift);
        Some(Self {
            stamp: Stamp::default(),
            parts: Arc::new(parts),
            lamps,
            background: self.background.clone(),
            subject,
            count: self.count,
        })
    }
}

impl Parts {
    /// Only the root's members change. A shape's own numbers are moved, unless a pattern goes by them.
    fn moved(&self, shift: &DAffine3) -> Self {
        let mut parts = Self { stamp: Stamp::default(), ..self.clone() };
        let back = shift.inverse();
        let plain_shift = parts.transforms.push(Affine::from(&back));
        for index in self.assemblies[0].members.clone() {
            let mut primitive: Primitive = self.primitives.get(index);
            let material = MaterialId(primitive.material.get());
            let may_bake = primitive.assembly().is_none() && !material.has_pattern();
            let bake = || self.shapes.with_extent(primitive.shape_id(), |shape| shape.baked(shift));
            match primitive.to_local.get() {
                IDENTITY => match may_bake.then(bake).flatten() {
                    Some(baked) => primitive.shape = parts.shapes.add(&baked).0.into(),
                    None => primitive.to_local = plain_shift.into(),
                },
                own => parts.transforms.set(own, Affine::from(&(self.transforms.get(own).get() * back))),
            }
            parts.primitives.set(index, primitive);
        }
        let root = &mut parts.assemblies[0];
        root.tree = root.tree.as_ref().map(|tree| tree.moved(shift.translation));
        root.bounds = Bounds::transformed(&root.bounds, shift);
        parts
    }
}
