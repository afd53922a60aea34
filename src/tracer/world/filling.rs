//! Which members of an assembly are filled with a substance.
//!
//! A shape may inherit its substance from any group round it, so only a whole world tells whether one has gone where it
//! cannot show.

use super::{Parts, World};
use crate::tracer::materials::Fill;
use std::ops::Range;

/// A substance that cannot show. Each number is the tag of an object.
#[derive(Clone, Copy)]
pub enum Misfill {
    /// A shape with no inside has inherited it.
    Hollow(u32),
    /// A solid is filled as a whole, but these two are operands of one union.
    PartOfUnion { filled: u32, unfilled: u32 },
}

#[derive(Clone)]
pub struct Filling {
    /// The members that are filled or hold some that are, in rising order. A solid is filled as a whole, and names only the
    /// operand whose substance it has.
    pub members: Vec<(u32, Fill)>,
    pub misfill: Option<Misfill>,
}

impl Filling {
    pub const NONE: Self = Self { members: Vec::new(), misfill: None };

    #[inline]
    pub fn of(&self, member: u32) -> Option<Fill> {
        let place = self.members.binary_search_by_key(&member, |(index, _)| *index).ok()?;
        Some(self.members[place].1)
    }

    /// Whether a member is more than a volume.
    #[inline]
    pub fn has_surface(&self, member: u32) -> bool {
        self.of(member) != Some(Fill::Alone)
    }
}

impl World {
    pub fn misfill(&self) -> Option<Misfill> {
        self.roots.iter().find_map(|root| self.parts.assemblies[*root].filling.misfill)
    }
}

impl Parts {
    /// `of_shapes` is that of the members which are no instances.
    pub(super) fn filling_of_group(&self, assembly: usize, of_shapes: Filling) -> Filling {
        self.with_instances(of_shapes, self.instances_in(assembly))
    }

    pub(super) fn filling_of_solid(
        &self,
        assembly: usize,
        mut of_shapes: Filling,
        operands: &Range<u32>,
        intersected: &Range<u32>,
    ) -> Filling {
        let is_union = intersected.is_empty();
        let is_no_cutter = |operand: u32| is_union || intersected.contains(&operand);
        of_shapes.members.retain(|(operand, _)| is_no_cutter(*operand));
        let instances = self.instances_in(assembly).filter(|(operand, _)| is_no_cutter(*operand));
        let mut filling = self.with_instances(of_shapes, instances);

        let lacks_substance = |operand: &u32| filling.of(*operand).is_none() && !self.bounds_of(*operand).is_empty();
        if is_union
            && let Some(&(filled, _)) = filling.members.first()
            && let Some(unfilled) = operands.clone().find(lacks_substance)
        {
            let [filled, unfilled] = [filled, unfilled].map(|operand| self.tags[operand as usize]);
            return Filling { misfill: Some(Misfill::PartOfUnion { filled, unfilled }), ..Filling::NONE };
        }
        filling.members.truncate(1);
        filling
    }

    fn with_instances(&self, mut filling: Filling, instances: impl Iterator<Item = (u32, usize)>) -> Filling {
        for (member, inner) in instances {
            let inner = &self.assemblies[inner];
            filling.misfill = filling.misfill.or(inner.filling.misfill);
            if let Some(&(_, fill)) = inner.filling.members.first() {
                // A group is entered for the surfaces that it may hold as well.
                filling.members.push((member, if inner.is_solid { fill } else { Fill::Inside }));
            }
        }
        filling.members.sort_unstable_by_key(|(member, _)| *member);
        filling
    }
}
