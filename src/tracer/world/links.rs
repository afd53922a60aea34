//! The instances that a hit lies in, and what it has from them.

use super::primitive::{NONE, Primitive, Rank, SOLID};
use super::{Hit, Instance, Parts};
use crate::tracer::lanes::{
    Affine, Lanes, Mask, Word, branch, each_key, inlined, kernel, partition_point, record, repeat, until_none, when,
};
use crate::tracer::materials::MaterialId;
use crate::tracer::shapes::{ShapeId, ShapeKind};
use glam::DAffine3;

record! {
    /// Where the shape of a hit stands in the world.
    pub struct Placed {
        pub shape: Word<L>,
        /// From the world to the shape's own space. Only the lanes that are moved have one.
        transform: Affine<L>,
        is_moved: Mask<L>,
        /// The order of the shape or, in a set operation, that of the whole solid.
        pub owner: Word<L>,
        /// These two say how far [`Parts::place`] has come.
        link: Link<L>,
        is_in_solid: Mask<L>,
    }

    /// One of the instances round a hit.
    struct Link {
        primitive: Word<L>,
        /// The order at which the instance round it starts.
        start: Word<L>,
    }
}

impl<L: Lanes> Placed<L> {
    #[inline(always)]
    pub fn blank(lanes: L) -> Self {
        let transform = lanes.splat(Affine::from(&DAffine3::IDENTITY));
        Self {
            shape: lanes.word(0),
            transform,
            is_moved: lanes.mask(false),
            owner: lanes.word(0),
            link: Link { primitive: lanes.word(NONE), start: lanes.word(0) },
            is_in_solid: lanes.mask(false),
        }
    }

    /// From the world to the shape's own space, and the lanes in which that changes anything. The others must be left as
    /// they are: even the identity changes the sign of a zero, and with that a ray's fate would depend on its neighbours.
    #[inline(always)]
    pub fn way_in(&self) -> Option<(&Affine<L>, Mask<L>)> {
        self.is_moved.may_be_any().then_some((&self.transform, self.is_moved))
    }
}

impl Parts {
    /// The outermost instance round each hit, and the lanes that have one.
    #[inline(always)]
    fn first_link<L: Lanes>(&self, hit: &Hit<L>, active: Mask<L>) -> (Link<L>, Mask<L>) {
        let lanes = active.lanes();
        let is_linked = active & hit.instance.ne(NONE) & lanes.mask(!self.instances.is_empty());
        (Link { primitive: hit.instance, start: lanes.word(0) }, is_linked)
    }

    /// Gives a link's instance, and moves it on to the next within that. Also gives the lanes that have one.
    #[inline(always)]
    fn follow<L: Lanes>(&self, link: &mut Link<L>, hit: &Hit<L>, active: Mask<L>) -> (Primitive<L>, Mask<L>) {
        let lanes = active.lanes();
        let instance: Primitive<L> = lanes.gather(&self.primitives, link.primitive, active);
        link.start = link.start + Rank::order(instance.rank);
        let order = Rank::order(hit.rank) - link.start;
        let rows: [Word<L>; 2] = lanes.gather(&self.instance_rows, ShapeId::indices(instance.shape), active);
        let is_before = inlined!(|other: Instance<L>| !order.lt(other.orders[1]));
        let row = partition_point(&self.instances, rows, active, is_before);
        let may_hold = active & row.lt(rows[1]);
        let inner: Instance<L> = lanes.gather(&self.instances, row, may_hold);
        link.primitive = inner.primitive;
        (instance, may_hold & !order.lt(inner.orders[0]))
    }

    /// The [`MaterialId`] of each hit: the shape's own, or else that of the nearest group round it, or else its file's.
    #[inline(always)]
    pub fn materials_of<L: Lanes>(&self, hit: &Hit<L>, active: Mask<L>) -> Word<L> {
        let lanes = active.lanes();
        let own: Primitive<L> = lanes.gather(&self.primitives, hit.primitive, active);
        let inherits = active & own.material.eq(MaterialId::NONE.0);
        branch!(
            inherits,
            own.material,
            kernel!(lanes, {
                let (link, is_linked) = self.first_link(hit, inherits);
                let (_, material) = repeat!(is_linked, (link, own.material), |(mut link, material), linked| {
                    let (instance, has_more) = self.follow(&mut link, hit, linked);
                    ((link, instance.material.ne(MaterialId::NONE.0).select(instance.material, material)), has_more)
                });
                let has_none = inherits & material.eq(MaterialId::NONE.0);
                let are_meshes = has_none & ShapeId::codes(own.shape).eq(ShapeKind::Mesh as u32);
                let mut from_files = lanes.word(MaterialId::DEFAULT.0);
                let meshes = &self.shapes.meshes;
                each_key!(
                    ShapeId::indices(own.shape),
                    are_meshes,
                    (0..meshes.len() as u32).filter(|mesh| !self.mesh_materials[*mesh as usize].is_empty()),
                    &mut from_files,
                    |ids, mesh, alike| {
                        let own = &self.mesh_materials[mesh as usize];
                        if !own.is_empty() {
                            let places = meshes[mesh as usize].material_indices(hit.shape_part(), alike);
                            *ids = alike.select(lanes.gather(own, places, alike), *ids);
                        }
                    }
                );
                has_none.select(from_files, material)
            })
        )
    }

    #[inline(always)]
    pub(super) fn place<L: Lanes>(&self, placed: &mut Placed<L>, hit: &Hit<L>, active: Mask<L>) {
        let lanes = active.lanes();
        let own: Primitive<L> = lanes.gather(&self.primitives, hit.primitive, active);
        placed.is_moved = lanes.mask(false);
        placed.owner = Rank::order(hit.rank);
        placed.is_in_solid = lanes.mask(false);
        let is_linked;
        (placed.link, is_linked) = self.first_link(hit, active);
        until_none!(is_linked, &mut *placed, |placed, linked| {
            let (instance, has_more) = self.follow(&mut placed.link, hit, linked);
            let is_solid = linked & ShapeId::codes(instance.shape).eq(SOLID);
            placed.owner = (is_solid & !placed.is_in_solid).select(placed.link.start, placed.owner);
            placed.is_in_solid = placed.is_in_solid | is_solid;
            self.go_through(placed, instance.to_local, linked);
            has_more
        });
        self.go_through(placed, own.to_local, active);
        placed.shape = own.shape;
    }

    /// Adds a further change of space, for some lanes.
    #[inline(always)]
    fn go_through<L: Lanes>(&self, placed: &mut Placed<L>, transform: Word<L>, active: Mask<L>) {
        let moves = self.moves(transform, active);
        when!(moves, placed, |placed| kernel!(moves.lanes(), {
            let own: Affine<L> = moves.lanes().gather(&self.transforms, transform, moves);
            placed.transform = match placed.way_in() {
                Some((outer, was_moved)) => moves.select(was_moved.select(own.after(outer), own), *outer),
                None => own,
            };
            placed.is_moved = placed.is_moved | moves;
        }));
    }
}
