//! Where each volume stands, and what it is filled with.

use super::majorants::REACH;
use super::volumes::Body;
use super::{FARTHEST, MOST_VOLUMES};
use crate::tracer::lanes::Affine;
use crate::tracer::materials::{Fill, MaterialId, Substance};
use crate::tracer::math::{Bounds, Rgb};
use crate::tracer::shapes::{Shape, Sphere};
use crate::tracer::world::placements::Member;
use crate::tracer::world::{Parts, RayKind};
use glam::{DAffine3, DVec3};

/// A volume that has yet to be put into the tables.
pub struct Placed<'p> {
    pub body: Body,
    pub substance: &'p Substance,
    pub tag: u32,
    pub to_own: DAffine3,
    /// In the world, and in the space of its functions.
    pub bounds: Bounds,
    pub own_bounds: Bounds,
    pub ball: Sphere,
}

impl Placed<'_> {
    /// Roughly what it gives at a distance of 1. It decides only how often it is picked among many lamps.
    pub fn power(&self) -> f64 {
        const SIDE: u32 = 4;
        let mut mean = self.substance.emission.typical();
        if let Some(function) = self.substance.emission.function() {
            let place =
                |index: u32| glam::UVec3::new(index % SIDE, index / SIDE % SIDE, index / SIDE / SIDE).as_dvec3();
            let point =
                |index: &u32| self.own_bounds.min + self.own_bounds.size() * (place(*index) + 0.5) / f64::from(SIDE);
            let indices: Vec<u32> = (0..SIDE.pow(3)).collect();
            // A small flame may lie between the points.
            mean = Rgb::splat(0.01);
            function.for_each(
                &indices,
                |index| point(index).to_array(),
                |_, own| mean += own.max(Rgb::ZERO) / indices.len() as f32,
            );
        }
        let radius = self.ball.radius.get();
        let depth = radius * f64::from(self.substance.density.typical().x);
        f64::from(mean.element_sum()) * radius.powi(3) / (1.0 + depth)
    }
}

impl Parts {
    /// It stops once it has more than [`MOST_VOLUMES`].
    pub(super) fn placed_volumes(&self, roots: &[usize]) -> Vec<Placed<'_>> {
        self.placements(
            roots,
            MOST_VOLUMES + 1,
            |assembly| assembly.filling.members.iter().map(|(member, _)| *member),
            |member| self.placed_volume(member),
        )
    }

    /// A solid has the substance of one of its operands, whose space is that of the functions.
    fn placed_volume(&self, member: Member) -> Option<Placed<'_>> {
        let Member { assembly, primitive: index, ref to_world, mut material, owner } = member;
        let fill = self.assemblies[assembly].filling.of(index)?;
        let primitive = self.primitives.get(index);
        let (mut operand, mut to_operand) = (primitive, DAffine3::IDENTITY);
        let mut to_own = DAffine3::IDENTITY;
        while let Some(solid) = operand.assembly() {
            operand = self.primitives.get(self.assemblies[solid].filling.members.first()?.0);
            to_operand = self.transforms.get(operand.to_local.get()).get() * to_operand;
            to_own = if operand.material_or(MaterialId::NONE) == MaterialId::NONE { to_own } else { to_operand };
            material = operand.material_or(material);
        }
        let substance = self.materials.substance(material)?;
        let (shape_bounds, bounds, baked) = match primitive.assembly() {
            Some(solid) => (self.assemblies[solid].bounds, self.assemblies[solid].bounds.transformed(to_world), None),
            None => self.shapes.with_extent(primitive.shape_id(), |own| {
                (own.bounds(), own.rough_bounds_under(to_world), own.baked(to_world))
            }),
        };
        if shape_bounds.is_empty() {
            return None;
        }
        let ball = match baked {
            Some(Shape::Sphere(ball)) => ball,
            _ => Sphere::new(
                if bounds.is_finite() { bounds.center() } else { DVec3::ZERO },
                bounds.size().length() / 2.0,
            ),
        };
        let within = |bounds: Bounds, reach: f64| match bounds.is_finite() {
            true => bounds,
            false => bounds.intersection(Bounds::around(DVec3::ZERO, DVec3::splat(reach))),
        };
        let bounds = within(bounds, FARTHEST);
        // The rays that gather light must find a lamp.
        let unseen_by = self.unseen_by.of(index) & if substance.glows() { !RayKind::LIGHT } else { !0 };
        let body = Body {
            shape: primitive.shape,
            to_shape: Affine::from(&to_world.inverse()),
            owner: owner.into(),
            unseen_by: unseen_by.into(),
            is_in_glass: (fill == Fill::Inside).into(),
        };
        Some(Placed {
            body,
            substance,
            tag: self.tags[index as usize],
            to_own: to_own * to_world.inverse(),
            bounds: Bounds::around(bounds.center(), bounds.size() * 0.500_01),
            own_bounds: within(shape_bounds, REACH).transformed(&to_own),
            ball,
        })
    }
}
