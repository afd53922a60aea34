//! Moves a whole world, so that 32 bits hold the places of what the camera sees.

use super::{IDENTITY, Parts, Primitive, World};
use crate::tracer::lanes::{Affine, One, Stamp, Word};
use crate::tracer::lights::Light;
use crate::tracer::materials::MaterialId;
use crate::tracer::materials::pattern::WORLD;
use crate::tracer::math::{Bounds, magnitude};
use crate::tracer::shapes::{Shape, ShapeKind};
use glam::{DAffine3, DVec3};

impl World {
    /// It gives the same picture to a camera that is moved as far. There is none if a pattern would notice.
    pub fn moved(&self, by: DVec3) -> Option<Self> {
        if self.parts.materials.functions.iter().any(|function| function.reads.any(WORLD)) {
            return None;
        }
        let shift = DAffine3::from_translation(by);
        let parts = self.parts.moved(by);
        let lights: Vec<Light> = self.lamps.lights.given.iter().map(|light| light.transformed(&shift)).collect();
        let fog = self.fog.map(|fog| fog.raised(by.y));
        Some(Self { subject: self.subject.transformed(&shift), fog, ..self.with_parts(parts, &lights) })
    }
}

impl Parts {
    /// Moves the root, and centres each other assembly that lies far from its own origin. A shape's own numbers are moved,
    /// unless it has a transform or a pattern may go by them.
    fn moved(&self, by: DVec3) -> Self {
        let centering = |bounds: Bounds| {
            let is_far = bounds.is_finite() && magnitude(bounds.center()) > 8.0 * magnitude(bounds.size());
            if is_far { -bounds.center() } else { DVec3::ZERO }
        };
        let mut shifts: Vec<DVec3> = self.assemblies.iter().map(|assembly| centering(assembly.bounds)).collect();
        shifts[..=self.moments].fill(by);
        let has_patterned_group = self.instances.iter().any(|own| self.has_pattern(own.primitive.get()));
        let mut parts = Self { stamp: Stamp::default(), ..self.clone() };
        for (place, (assembly, &shift)) in self.assemblies.iter().zip(&shifts).enumerate() {
            for index in assembly.members.clone() {
                let primitive = self.primitives.get(index);
                let inner_shift = primitive.assembly().map_or(DVec3::ZERO, |inner| shifts[inner]);
                let may_have_pattern = self.has_pattern(index) || place > self.moments && has_patterned_group;
                let may_shift =
                    primitive.to_local.get() == IDENTITY && primitive.assembly().is_none() && !may_have_pattern;
                if shift != DVec3::ZERO || inner_shift != DVec3::ZERO {
                    let shifted = may_shift.then(|| parts.with_shifted_shape(primitive, shift)).flatten();
                    let moved =
                        shifted.unwrap_or_else(|| parts.with_shifted_transform(primitive, [shift, inner_shift]));
                    parts.primitives.set(index, moved);
                }
            }
            parts.assemblies[place].tree = assembly.tree.as_ref().map(|tree| tree.moved(shift));
            parts.assemblies[place].bounds =
                Bounds { min: assembly.bounds.min + shift, max: assembly.bounds.max + shift };
        }
        parts
    }

    fn has_pattern(&self, index: u32) -> bool {
        let primitive = self.primitives.get(index);
        let is_patterned = |id: Word<One>| {
            let id = MaterialId(id.get());
            MaterialId::is_patterned(id.class()) || self.materials.substance(id).is_some()
        };
        match primitive.shape_id() {
            _ if primitive.material.get() != MaterialId::NONE.0 => is_patterned(primitive.material),
            mesh if mesh.code() == ShapeKind::Mesh as u32 => {
                self.mesh_materials[mesh.index() as usize].iter().any(is_patterned)
            }
            _ => false,
        }
    }

    fn with_shifted_shape(&mut self, primitive: Primitive, shift: DVec3) -> Option<Primitive> {
        let shifted = self.shapes.with_extent(primitive.shape_id(), |shape| shape.shifted(shift))?;
        if let Shape::Mesh(_) = shifted {
            self.mesh_materials.push(self.mesh_materials[primitive.shape_id().index() as usize].clone());
        }
        Some(Primitive { shape: self.shapes.add(&shifted).0.into(), ..primitive })
    }

    /// For a primitive whose assembly's space and whose own have been shifted.
    fn with_shifted_transform(&mut self, primitive: Primitive, [outer, own]: [DVec3; 2]) -> Primitive {
        let to_local = self.transforms.get(primitive.to_local.get()).get();
        let to_local = DAffine3::from_translation(own) * to_local * DAffine3::from_translation(-outer);
        Primitive { to_local: self.transforms.push(Affine::from(&to_local)).into(), ..primitive }
    }
}
