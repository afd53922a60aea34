//! The shapes and solids that emit light.

use super::placements::Member;
use super::{Parts, RayKind};
use crate::tracer::lanes::{Lanes, One};
use crate::tracer::lights::Lamp;
use crate::tracer::materials::MaterialId;
use crate::tracer::math::Rgb;

/// Emissive shapes past this many are found by bounces alone.
pub const MOST_LAMPS: usize = 2_000_000;

impl Parts {
    /// Those in some roots, each in its place in the world.
    pub(super) fn lamps(&self, roots: &[usize]) -> Vec<Lamp> {
        self.placements(roots, MOST_LAMPS, |assembly| assembly.lamps.iter().copied(), |member| self.lamp(member))
    }

    /// There is none for an empty solid.
    fn lamp(&self, Member { primitive, to_world, material, owner, .. }: Member) -> Option<Lamp> {
        let row = self.primitives.get(primitive);
        if let Some(solid) = row.assembly() {
            let bounds = self.assemblies[solid].bounds.transformed(&to_world);
            return (!bounds.is_empty()).then(|| Lamp::vague(owner, bounds, self.glow_in(solid, material)));
        }
        // A lamp that casts no shadow needs rays that look for it, or its far side would shine through it.
        let casts_shadow = self.unseen_by.of(primitive) & RayKind::SHADOW == 0;
        let is_even = casts_shadow && self.materials.emits_evenly(material);
        Some(Lamp::of_shape(owner, &self.shapes, row.shape_id(), &to_world, self.glow(material), is_even))
    }

    /// What the front and the back of an emissive material show, or the brightest of a mix.
    fn glow(&self, material: MaterialId) -> [Rgb; 2] {
        let layers = self.materials.layers_of(material);
        [true, false].map(|is_outside| {
            let glows = layers.iter().filter_map(|layer| self.materials.typical(*layer).emission(One.mask(is_outside)));
            glows.map(|glow| glow.get()).fold(Rgb::ZERO, Rgb::max)
        })
    }

    /// What some lamp in a solid shows.
    fn glow_in(&self, mut solid: usize, mut material: MaterialId) -> Rgb {
        loop {
            let lamp = self.primitives.get(self.assemblies[solid].lamps[0]);
            material = lamp.material_or(material);
            let Some(inner) = lamp.assembly() else { return self.glow(material)[0] };
            solid = inner;
        }
    }
}
