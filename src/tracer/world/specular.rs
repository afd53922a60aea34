//! Which shapes may mirror or refract sharply, and so cast caustics.

use super::Parts;
use crate::tracer::lanes::{One, Table, Word};
use crate::tracer::materials::MaterialId;
use crate::tracer::shapes::ShapeKind;
use rayon::prelude::*;

impl Parts {
    /// The members of some roots that are specular, or that hold a shape which is, in rising order. It may name too many.
    pub fn specular_members(&self, roots: &[usize]) -> Vec<u32> {
        let has_any =
            |ids: &Table<Word<One>>| ids.iter().any(|id| self.materials.may_be_specular(MaterialId(id.get())));
        let meshes: Vec<bool> = self.mesh_materials.iter().map(has_any).collect();
        let mut holds_specular = vec![None; self.assemblies.len()];
        // Each assembly waits for those that it holds. Solids nest too deep for recursion.
        let mut waiting: Vec<usize> = (1 + self.moments..self.assemblies.len()).collect();
        while let Some(&index) = waiting.last() {
            let assembly = &self.assemblies[index];
            let count = waiting.len();
            if holds_specular[index].is_none() {
                let inner = self.instances_in(index).map(|(_, inner)| inner);
                waiting.extend(inner.filter(|inner| holds_specular[*inner].is_none()));
            }
            if waiting.len() == count {
                let any = || assembly.members.clone().any(|member| self.is_specular(member, &meshes, &holds_specular));
                holds_specular[index] = Some(holds_specular[index].unwrap_or_else(any));
                waiting.pop();
            }
        }
        let members =
            roots.par_iter().flat_map(|root| self.assemblies[*root].members.clone().into_par_iter().with_min_len(4096));
        members.filter(|member| self.is_specular(*member, &meshes, &holds_specular)).collect()
    }

    /// A mesh counts by its file's materials, even if a group gives it another.
    fn is_specular(&self, member: u32, meshes: &[bool], holds_specular: &[Option<bool>]) -> bool {
        let primitive = self.primitives.get(member);
        let material = MaterialId(primitive.material.get());
        let shape = primitive.shape_id();
        let is_own = match material {
            MaterialId::NONE => shape.code() == ShapeKind::Mesh as u32 && meshes[shape.index() as usize],
            own => self.materials.may_be_specular(own),
        };
        is_own || primitive.assembly().is_some_and(|inner| holds_specular[inner] == Some(true))
    }
}
