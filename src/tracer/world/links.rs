//! The instances that a hit lies in, and what it has from them.

use super::primitive::{NONE, Primitive, Rank, SOLID};
use super::{Hit, IDENTITY, Parts};
use crate::tracer::lanes::{Affine, Lanes, MOST_LANES, Mask, One, Wide, Word, kernel};
use crate::tracer::lights::Lamp;
use crate::tracer::materials::MaterialId;
use crate::tracer::shapes::{ShapeId, ShapeKind};
use glam::DAffine3;

/// Emissive shapes past this many are found by bounces alone.
pub const MOST_LAMPS: usize = 2_000_000;

/// Where the shape of a hit stands in the world.
pub struct Placed<L: Lanes> {
    pub shape: Word<L>,
    /// From the world to the shape's own space. Only the lanes that are moved have one.
    transform: Affine<L>,
    is_moved: Mask<L>,
    /// The order of the shape or, in a set operation, that of the whole solid.
    pub owner: Word<L>,
}

impl<L: Wide> Placed<L> {
    #[inline(always)]
    pub fn blank(lanes: L) -> Self {
        let transform = lanes.splat(Affine::from(&DAffine3::IDENTITY));
        Self { shape: lanes.word(0), transform, is_moved: lanes.mask(false), owner: lanes.word(0) }
    }

    /// From the world to the shape's own space, and the lanes in which that changes anything. The others must be left as
    /// they are: even the identity changes the sign of a zero, and with that a ray's fate would depend on its neighbours.
    #[inline(always)]
    pub fn to_local(&self) -> Option<(&Affine<L>, Mask<L>)> {
        self.is_moved.any().then_some((&self.transform, self.is_moved))
    }
}

impl Parts {
    /// Hands `visit` the instances round each hit, the outermost first, with the lanes that have one at that depth and the
    /// order at which it starts.
    #[inline(always)]
    fn each_link<L: Wide>(
        &self,
        hit: &Hit<L>,
        active: Mask<L>,
        mut visit: impl FnMut(&Primitive<L>, Mask<L>, Word<L>),
    ) {
        let lanes = active.lanes();
        let mut index = hit.instance;
        let mut start = lanes.word(0);
        let mut active = active & index.ne(NONE);
        while active.any() {
            let instance: Primitive<L> = lanes.gather(&self.primitives, index, active);
            start = start + Rank::order(instance.rank);
            visit(&instance, active, start);

            let mut inner = [NONE; MOST_LANES];
            let mut left = active;
            while let Some((shape, alike)) = left.take_alike(instance.shape) {
                let assembly = &self.assemblies[ShapeId(shape).index() as usize];
                if !assembly.instances.is_empty() {
                    let orders = (Rank::order(hit.rank) - start).to_array();
                    for lane in alike.each() {
                        inner[lane] = assembly.instance_holding(orders[lane]).map_or(NONE, |found| found.primitive);
                    }
                }
            }
            index = lanes.load_words(&inner);
            active = active & index.ne(NONE);
        }
    }

    /// The [`MaterialId`] of each hit: the shape's own, or else that of the nearest group round it, or else its file's.
    #[inline(always)]
    pub fn materials_of<L: Wide>(&self, hit: &Hit<L>, active: Mask<L>) -> Word<L> {
        let lanes = active.lanes();
        let own: Primitive<L> = lanes.gather(&self.primitives, hit.primitive, active);
        let inherits = active & own.material.eq(MaterialId::NONE.0);
        if !inherits.any() {
            return own.material;
        }
        kernel!(lanes, {
            let mut material = own.material;
            self.each_link(
                hit,
                inherits,
                #[inline(always)]
                |instance, linked, _| {
                    material = (linked & instance.material.ne(MaterialId::NONE.0)).select(instance.material, material);
                },
            );
            let has_none = inherits & material.eq(MaterialId::NONE.0);
            let mut meshes = has_none & ShapeId::codes(own.shape).eq(ShapeKind::Mesh as u32);
            let mut from_files = [MaterialId::DEFAULT.0; MOST_LANES];
            while let Some((shape, alike)) = meshes.take_alike(own.shape) {
                let index = ShapeId(shape).index() as usize;
                let (mesh, ids, triangles) =
                    (&self.shapes.meshes[index], &self.mesh_materials[index], hit.shape_part().to_array());
                for lane in alike.each() {
                    from_files[lane] = ids[mesh.material_index(triangles[lane])].0;
                }
            }
            has_none.select(lanes.load_words(&from_files), material)
        })
    }

    #[inline(always)]
    pub(super) fn place<L: Wide>(&self, placed: &mut Placed<L>, hit: &Hit<L>, active: Mask<L>) {
        let lanes = active.lanes();
        let own: Primitive<L> = lanes.gather(&self.primitives, hit.primitive, active);
        placed.shape = own.shape;
        placed.is_moved = lanes.mask(false);
        placed.owner = Rank::order(hit.rank);
        let mut is_in_solid = lanes.mask(false);
        self.each_link(
            hit,
            active,
            #[inline(always)]
            |instance, linked, start| {
                let is_solid = linked & ShapeId::codes(instance.shape).eq(SOLID);
                placed.owner = (is_solid & !is_in_solid).select(start, placed.owner);
                is_in_solid = is_in_solid | is_solid;
                self.go_through(placed, instance.to_local, linked);
            },
        );
        self.go_through(placed, own.to_local, active);
    }

    /// Adds a further change of space, for some lanes.
    #[inline(always)]
    fn go_through<L: Wide>(&self, placed: &mut Placed<L>, transform: Word<L>, active: Mask<L>) {
        let moves = active & transform.ne(IDENTITY);
        if moves.any() {
            kernel!(moves.lanes(), {
                let own: Affine<L> = moves.lanes().gather(&self.transforms, transform, moves);
                placed.transform = match placed.to_local() {
                    Some((outer, was_moved)) => moves.select(was_moved.select(own.after(outer), own), *outer),
                    None => own,
                };
                placed.is_moved = placed.is_moved | moves;
            });
        }
    }

    /// The shapes and solids that emit light, each in its place in the world.
    pub(super) fn lamps(&self) -> Vec<Lamp> {
        let mut lamps = Vec::new();
        let mut waiting = vec![(0, DAffine3::IDENTITY, MaterialId::NONE, 0)];
        while let Some((assembly, outer, inherited, start)) = waiting.pop().filter(|_| lamps.len() < MOST_LAMPS) {
            for &index in self.assemblies[assembly].lamps.iter().take(MOST_LAMPS - lamps.len()) {
                let primitive = self.primitives.get(index);
                let to_world = self.placing(index).map_or(outer, |placing| outer * placing);
                let material = Some(MaterialId(primitive.material.get()))
                    .filter(|id| *id != MaterialId::NONE)
                    .unwrap_or(inherited);
                let owner = start + Rank::order(primitive.rank).get();
                match primitive.assembly() {
                    Some(inner) if primitive.shape_id().code() != SOLID => {
                        waiting.push((inner, to_world, material, owner))
                    }
                    Some(solid) => {
                        let bounds = self.assemblies[solid].bounds.transformed(&to_world);
                        lamps.extend(
                            (!bounds.is_empty()).then(|| Lamp::vague(owner, bounds, self.glow_in(solid, material))),
                        );
                    }
                    None => {
                        let is_even = !MaterialId::is_patterned(material.class());
                        lamps.push(Lamp::of_shape(
                            owner,
                            &self.shapes,
                            primitive.shape_id(),
                            &to_world,
                            self.glow(material),
                            is_even,
                        ));
                    }
                }
            }
        }
        lamps
    }

    /// What the front and the back of an emissive material show.
    fn glow(&self, material: MaterialId) -> [crate::tracer::math::Rgb; 2] {
        let typical = self.materials.typical(material);
        [true, false]
            .map(|is_outside| typical.emission(One.mask(is_outside)).map_or(glam::Vec3A::ZERO, |glow| glow.get()))
    }

    /// What some lamp in a solid shows.
    fn glow_in(&self, mut solid: usize, mut material: MaterialId) -> crate::tracer::math::Rgb {
        loop {
            let lamp = self.primitives.get(self.assemblies[solid].lamps[0]);
            material = Some(MaterialId(lamp.material.get())).filter(|id| *id != MaterialId::NONE).unwrap_or(material);
            let Some(inner) = lamp.assembly() else { return self.glow(material)[0] };
            solid = inner;
        }
    }
}
