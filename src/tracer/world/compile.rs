//! From groups as a script placed them to flat arrays. The trees come afterwards, once the groups have been freed.

use super::assembly::{Draft, Instance};
use super::primitive::{GROUP, IDENTITY, Primitive, Rank, SOLID};
use super::sharing::Sharing;
use super::{Body, Group, Misfill, Motion, Object, Operation, Parts, Role};
use crate::tracer::lanes::Affine;
use crate::tracer::materials::{Fill, Material, MaterialId, Opacity, Traits};
use crate::tracer::shapes::{Shape, ShapeId};
use glam::DAffine3;
use rustc_hash::FxHashMap;

/// A world has more rows in one of its arrays than an id can number. Only raised budgets allow that.
#[derive(Debug)]
pub struct TooLarge;

impl TooLarge {
    pub const MOST_ROWS: u32 = ShapeId::MOST;
}

/// What an object has from the groups that were dissolved round it.
#[derive(Clone, Copy)]
struct Placement<'g> {
    to_local: Option<DAffine3>,
    material: Option<&'g Material>,
    /// Those of that material or, without one, of the one that the instances of the assembly give, if they give any.
    traits: Option<Traits>,
    order: u32,
    role: Role,
    /// As [`Parts::places`].
    place: u32,
}

impl<'g> Placement<'g> {
    #[inline]
    fn of(&self, object: &'g Object) -> Self {
        Self {
            to_local: object.entered_through(self.to_local.as_ref()),
            material: object.material.as_ref().or(self.material),
            traits: object.material.as_ref().map(Material::traits).or(self.traits),
            order: self.order + object.order,
            role: Role { unseen_by: self.role.unseen_by | object.role.unseen_by, ..object.role },
            place: 0,
        }
    }

    /// The rays meet a solid or pass it as a whole, whatever its operands say.
    #[inline]
    fn of_operand(&self, object: &'g Object) -> Self {
        Self { role: self.role, ..self.of(object) }
    }

    /// Whether a group in this place is traced as one solid.
    #[inline]
    fn unites(&self, group: &Group) -> bool {
        group.operation.is_some()
            || group.is_chain && self.traits.is_some_and(|traits| traits.opacity != Opacity::Opaque || traits.has_glass)
    }
}

/// What an assembly is compiled from. A group is compiled again for instances whose materials have other traits.
#[derive(Clone, Copy)]
struct Job<'g> {
    group: &'g Group,
    traits: Option<Traits>,
    unseen_by: u8,
    is_solid: bool,
}

struct Compiler<'g> {
    sharing: Sharing,
    parts: Parts,
    /// By assembly. There is a draft for each job that is done.
    jobs: Vec<Job<'g>>,
    drafts: Vec<Draft>,
    known: FxHashMap<(*const Group, Option<Traits>, u8, bool), u32>,
}

/// The arrays, and the drafts of the assemblies. The first is the root, and those of the moments follow it.
pub fn compile(root: &Group, motion: &Motion) -> Result<(Parts, Vec<Draft>), TooLarge> {
    let mut compiler = Compiler {
        sharing: Sharing::new(root),
        parts: Parts { moments: motion.moments, ..Parts::default() },
        jobs: vec![Job { group: root, traits: None, unseen_by: 0, is_solid: false }; 1 + motion.moments],
        drafts: Vec::new(),
        known: FxHashMap::default(),
    };
    compiler.parts.transforms.push(Affine::from(&DAffine3::IDENTITY));
    while let Some(&job) = compiler.jobs.get(compiler.drafts.len()) {
        let first = compiler.parts.primitives.len() as u32;
        let mut draft = Draft::new(job.group, first);
        let role = Role { unseen_by: job.unseen_by, faces_camera: false };
        let placement = Placement { to_local: None, material: None, traits: job.traits, order: 0, role, place: 0 };
        if job.is_solid {
            compiler.add_operands(job.group, placement, &mut draft)?;
        } else {
            let assembly = compiler.drafts.len();
            let is_own = |place: usize| assembly > motion.moments || motion.root_of(place) == assembly;
            compiler.add_members((job.group, &is_own), placement, &mut draft)?;
        }
        draft.members.end = compiler.parts.primitives.len() as u32;
        compiler.drafts.push(draft);
    }
    compiler.add_meshes_materials()?;
    Ok((compiler.parts, compiler.drafts))
}

/// Whether a point must lie in the group's first object to lie in the group.
fn narrows(group: &Group) -> bool {
    matches!(group.operation, Some(Operation::Intersection | Operation::Difference))
}

impl<'g> Compiler<'g> {
    /// Of the group's own objects, it takes those at whose places `is_own` holds.
    fn add_members(
        &mut self,
        (top, is_own): (&'g Group, &dyn Fn(usize) -> bool),
        placement: Placement<'g>,
        draft: &mut Draft,
    ) -> Result<(), TooLarge> {
        let mut waiting = vec![(top, placement)];
        while let Some((group, outer)) = waiting.pop() {
            self.reserve(group);
            let takes_all = self.parts.moments == 0 || !std::ptr::eq(group, top);
            for (_, object) in group.objects().iter().enumerate().filter(|(place, _)| takes_all || is_own(*place)) {
                let own = Placement { place: if group.is_chain { object.order } else { 0 }, ..outer.of(object) };
                match &object.body {
                    Body::Group(inner) if inner.count() == 0 => {}
                    Body::Group(inner) if !own.unites(inner) && self.sharing.is_dissolved(inner) => {
                        waiting.push((inner, own))
                    }
                    _ => self.add(object, &own, draft)?,
                }
            }
        }
        Ok(())
    }

    /// A solid is the points that lie in all of its first operands and in none of the rest; or, if it has no first ones,
    /// in any of the rest. A chain such as `part = difference { part, hole }.rotate_y(a)` becomes one such solid.
    fn add_operands(&mut self, group: &'g Group, placement: Placement<'g>, draft: &mut Draft) -> Result<(), TooLarge> {
        draft.intersected = Some(0);
        let mut rest = Vec::new();
        let mut waiting = vec![(group, placement, narrows(group))];
        while let Some((group, outer, is_intersected)) = waiting.pop() {
            for (index, object) in group.objects().iter().enumerate() {
                let is_intersected = is_intersected && (index == 0 || group.operation == Some(Operation::Intersection));
                let fits = |inner: &Group| match inner.objects().len() {
                    0 => false,
                    1 => true,
                    _ => narrows(inner) == is_intersected,
                };
                match &object.body {
                    Body::Group(inner) if fits(inner) && self.sharing.is_dissolved(inner) => {
                        waiting.push((inner, outer.of_operand(object), is_intersected));
                    }
                    _ if is_intersected => self.add(object, &outer.of_operand(object), draft)?,
                    // Nothing is united or cut away, and its order would be that of the next operand.
                    _ if object.count() == 0 => {}
                    _ => rest.push((object, outer.of_operand(object))),
                }
            }
        }
        draft.intersected = Some(self.parts.primitives.len() as u32 - draft.members.start);
        rest.iter().try_for_each(|(object, placement)| self.add(object, placement, draft))
    }

    /// A large group mostly holds shapes like its middle one, and growing the arrays by steps would need half as much again.
    fn reserve(&mut self, group: &Group) {
        let more = group.objects().len();
        let Some(middle) = group.objects().get(more / 2).filter(|_| more > 1000) else { return };
        self.parts.primitives.reserve(more);
        self.parts.tags.reserve(more);
        if middle.to_local.is_some() {
            self.parts.transforms.reserve(more);
        }
        if let Body::Shape(shape) = &middle.body {
            self.parts.shapes.reserve(shape, more);
        }
        middle.material.iter().for_each(|material| self.parts.materials.reserve(material, more));
    }

    #[inline]
    fn add(&mut self, object: &'g Object, placement: &Placement<'g>, draft: &mut Draft) -> Result<(), TooLarge> {
        let Placement { traits, order, .. } = *placement;
        match (&object.body, traits) {
            (Body::Shape(shape), Some(traits)) => {
                if traits.fill.is_some() && !shape.is_solid() {
                    draft.filling.misfill.get_or_insert(Misfill::Hollow(object.tag));
                }
                self.add_shape(shape, traits, placement, object.tag, draft)
            }
            (Body::Shape(shape @ (Shape::Mesh(_) | Shape::Cloud(_))), None) => {
                self.add_model(shape, placement, object.tag, draft)
            }
            (Body::Shape(shape), None) => self.add_shape(shape, Traits::PLAIN, placement, object.tag, draft),
            (Body::Group(group), _) => {
                let is_solid = placement.unites(group) || draft.intersected.is_some();
                let assembly = self.assembly_of(Job { group, traits, unseen_by: placement.role.unseen_by, is_solid });
                draft.instances.push(Instance {
                    orders: [order.into(), (order + group.count() as u32).into()],
                    primitive: (self.parts.primitives.len() as u32).into(),
                });
                let shape = ShapeId::new(if is_solid { SOLID } else { GROUP }, assembly);
                self.add_primitive(shape, Rank::of_instance(order), placement, object.tag)
            }
        }
    }

    /// For a model that keeps its own materials. Its lamps and its glass become shapes of their own, but not in a solid,
    /// whose operands must stay closed.
    fn add_model(&mut self, model: &Shape, outer: &Placement, tag: u32, draft: &mut Draft) -> Result<(), TooLarge> {
        let pieces = match model {
            Shape::Mesh(mesh) if (mesh.piece_count() > 1 || mesh.traits().is_lamp) && draft.intersected.is_none() => {
                mesh.pieces()
            }
            _ => std::slice::from_ref(model),
        };
        for (piece, order) in pieces.iter().zip(outer.order..) {
            let (material, traits) = match piece {
                Shape::Mesh(mesh) => (mesh.only_material(), mesh.traits()),
                Shape::Cloud(cloud) => (Some(cloud.material()), cloud.material().traits()),
                _ => unreachable!("no other shape has materials of its own"),
            };
            self.add_shape(
                piece,
                traits,
                &Placement { material, order, place: order - outer.order, ..*outer },
                tag,
                draft,
            )?;
        }
        Ok(())
    }

    #[inline]
    fn add_shape(
        &mut self,
        shape: &Shape,
        traits: Traits,
        placement: &Placement,
        tag: u32,
        draft: &mut Draft,
    ) -> Result<(), TooLarge> {
        let baked =
            placement.to_local.filter(|_| !traits.is_patterned).and_then(|to_local| shape.baked(&to_local.inverse()));
        let to_local = placement.to_local.filter(|_| baked.is_none());
        draft.lamps.extend(traits.is_lamp.then_some(self.parts.primitives.len() as u32));
        self.parts.has_glass |= traits.has_glass;
        self.parts.has_tinted_glass |= traits.has_glass && matches!(traits.opacity, Opacity::Tinted | Opacity::Veiled);
        draft.filling.members.extend(traits.fill.map(|fill| (self.parts.primitives.len() as u32, fill)));
        let has_surface = traits.fill != Some(Fill::Alone) || draft.intersected.is_some();
        self.parts.has_veils |= traits.opacity == Opacity::Veiled && has_surface;
        let shape = self.parts.shapes.add(baked.as_ref().unwrap_or(shape));
        self.add_primitive(
            shape,
            Rank::of_shape(placement.order, traits.opacity),
            &Placement { to_local, ..*placement },
            tag,
        )
    }

    #[inline]
    fn add_primitive(&mut self, shape: ShapeId, rank: u32, placement: &Placement, tag: u32) -> Result<(), TooLarge> {
        if self.parts.primitives.len() as u32 + 2 >= TooLarge::MOST_ROWS || self.parts.materials.is_full() {
            return Err(TooLarge);
        }
        let index = self.parts.primitives.len() as u32;
        let mut to_local = placement.to_local;
        if placement.role.faces_camera {
            self.parts.billboards.push((index, to_local.get_or_insert_default().inverse()));
        }
        self.parts.unseen_by.set(index, placement.role.unseen_by.into());
        self.parts.places.set(index, placement.place);
        let to_local = to_local.map_or(IDENTITY, |to_local| self.parts.transforms.push(Affine::from(&to_local)));
        let material = placement.material.map_or(MaterialId::NONE, |material| self.parts.materials.add(material));
        self.parts.primitives.push(Primitive {
            shape: shape.0.into(),
            to_local: to_local.into(),
            material: material.0.into(),
            rank: rank.into(),
        });
        self.parts.tags.push(tag);
        Ok(())
    }

    fn assembly_of(&mut self, job: Job<'g>) -> u32 {
        *self.known.entry((job.group, job.traits, job.unseen_by, job.is_solid)).or_insert_with(|| {
            self.jobs.push(job);
            self.jobs.len() as u32 - 1
        })
    }

    fn add_meshes_materials(&mut self) -> Result<(), TooLarge> {
        let Parts { shapes, materials, mesh_materials, .. } = &mut self.parts;
        for mesh in &shapes.meshes {
            let several = if mesh.only_material().is_some() { &[] } else { mesh.materials() };
            let ids =
                several.iter().map(|own| if materials.is_full() { Err(TooLarge) } else { Ok(materials.add(own)) });
            mesh_materials.push(ids.map(|id| id.map(|id| id.0.into())).collect::<Result<_, _>>()?);
        }
        Ok(())
    }
}
