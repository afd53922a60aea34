//! Lists the shapes and solids of one sort, such as lamps, once for each place in the world where they stand.

use super::{Assembly, Parts, Rank};
use crate::tracer::materials::MaterialId;
use glam::DAffine3;

/// A shape or a solid, with what it has from the instances round it.
pub(super) struct Member {
    pub assembly: usize,
    pub primitive: u32,
    pub to_world: DAffine3,
    pub material: MaterialId,
    /// As [`super::SurfaceHit::owner`].
    pub owner: u32,
}

impl Parts {
    /// What `make` gives for each, up to the `most`. `members_of` names those of an assembly, and the groups that hold any.
    pub(super) fn placements<'p, Members: Iterator<Item = u32>, T>(
        &'p self,
        roots: &[usize],
        most: usize,
        members_of: impl Fn(&'p Assembly) -> Members,
        make: impl Fn(Member) -> Option<T>,
    ) -> Vec<T> {
        let mut made = Vec::new();
        let mut waiting: Vec<_> = roots.iter().map(|root| (*root, DAffine3::IDENTITY, MaterialId::NONE, 0)).collect();
        while let Some((assembly, outer, inherited, start)) = waiting.pop() {
            for primitive in members_of(&self.assemblies[assembly]) {
                if made.len() == most {
                    return made;
                }
                let row = self.primitives.get(primitive);
                let to_world = self.placing(primitive).map_or(outer, |placing| outer * placing);
                let material = row.material_or(inherited);
                let owner = start + Rank::order(row.rank).get();
                match row.assembly() {
                    Some(inner) if !self.assemblies[inner].is_solid => waiting.push((inner, to_world, material, owner)),
                    _ => made.extend(make(Member { assembly, primitive, to_world, material, owner })),
                }
            }
        }
        made
    }
}
