//! A root with few members needs no tree. Its closed-form shapes are tested one after another, from the shader's numbers,
//! so that all the invocations do the same and read no table.

use super::Quest;
use crate::tracer::lanes::{Affine, Lanes, Ray, Wgsl};
use crate::tracer::shapes::{Formulas, Search, ShapeKind, with_shape};
use crate::tracer::world::trace::Entry;
use crate::tracer::world::{IDENTITY, Parts};

const FEW: usize = 24;

impl Parts {
    /// If the root has few members: the closed-form ones, and the rest.
    pub(super) fn few_members(&self) -> Option<(Vec<u32>, Vec<u32>)> {
        let members = Some(self.assemblies[0].members.clone()).filter(|members| members.len() <= FEW)?;
        let members = members.filter(|index| self.assemblies[0].filling.has_surface(*index));
        Some(members.partition(|index| self.primitives.get(*index).shape_id().code() < ShapeKind::CLOSED_FORMS))
    }

    /// Each kind has a power of two of places, so that one more shape seldom changes the shader.
    pub(super) fn test_each(&self, members: &[u32], ray: Ray<Wgsl>, quest: &mut Quest<Wgsl>) {
        for code in 0..ShapeKind::CLOSED_FORMS {
            let is_of_kind = |index: &u32| self.primitives.get(*index).shape_id().code() == code;
            let alike: Vec<u32> = members.iter().copied().filter(is_of_kind).collect();
            let are_moved = alike.iter().any(|index| self.primitives.get(*index).to_local.get() != IDENTITY);
            for (place, index) in alike.iter().cycle().take(alike.len().next_power_of_two()).enumerate() {
                let primitive = self.primitives.get(*index);
                let to_local: Affine<Wgsl> = Wgsl.splat(self.transforms.get(primitive.to_local.get()));
                let own_ray = if are_moved { ray.transformed(&to_local) } else { ray };
                let mut is_met = Wgsl.given(place < alike.len());
                if !self.unseen_by.is_empty() {
                    is_met = is_met & (Wgsl.given(self.unseen_by.of(*index)) & quest.kind).eq(0);
                }
                let search = Search { far: quest.far, ..Search::all_of(own_ray, is_met) };
                let crossing = with_shape!(Wgsl, self.shapes, primitive.shape_id(), |shape| shape.cross(&search));
                let mut hit = Entry::root(Wgsl).hit(crossing);
                (hit.primitive, hit.rank) = (Wgsl.given(*index), Wgsl.splat(primitive.rank));
                quest.offer(&ray, hit, search.active & crossing.exists());
            }
        }
    }
}
