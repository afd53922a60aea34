//! What a shape is to the rays, beyond its form and its material: which of them pass it by, and whether it turns to the camera.

use super::Parts;
use crate::tracer::lanes::{Affine, Lanes, Mask, One, Stamp, Table, Word};
use crate::tracer::math::{Bounds, scale_of};
use glam::{DAffine3, DMat3, DVec3};

/// Each kind of ray is a bit. A shape has the bits of those that pass through it.
pub struct RayKind;

impl RayKind {
    /// Meets every shape.
    pub const PLAIN: u32 = 0;
    pub const CAMERA: u32 = 1;
    /// Gathers light for a rough surface, or carries it to one. It meets every lamp.
    pub const LIGHT: u32 = 2;
    /// Only asks whether anything stops it.
    pub const SHADOW: u32 = 4;
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Role {
    /// The [`RayKind`]s that pass through it.
    pub unseen_by: u8,
    /// Whether it is a billboard: its front faces the camera, however it and its groups are turned.
    pub faces_camera: bool,
}

impl Role {
    #[inline]
    pub fn new(casts_shadow: bool, is_visible: bool) -> Self {
        let shadow = if casts_shadow { 0 } else { RayKind::LIGHT | RayKind::SHADOW };
        let camera = if is_visible { 0 } else { RayKind::CAMERA };
        Self { unseen_by: (shadow | camera) as u8, faces_camera: false }
    }
}

/// A number for each primitive, which takes no room while all of them are 0.
#[derive(Clone, Default)]
pub struct Sparse(Table<Word<One>>);

impl Sparse {
    #[inline]
    pub(super) fn set(&mut self, primitive: u32, value: u32) {
        if value != 0 || !self.is_empty() {
            (self.0.len() as u32..=primitive).for_each(|_| _ = self.0.push(0.into()));
            self.0.set(primitive, value.into());
        }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline(always)]
    pub fn of(&self, primitive: u32) -> u32 {
        if self.is_empty() { 0 } else { self.0.get(primitive).get() }
    }

    #[inline(always)]
    pub fn gather<L: Lanes>(&self, primitives: Word<L>, active: Mask<L>) -> Word<L> {
        if self.is_empty() { active.lanes().word(0) } else { active.lanes().gather(&self.0, primitives, active) }
    }
}

impl Parts {
    /// The active lanes whose primitives a kind of ray meets.
    #[inline(always)]
    pub fn are_met<L: Lanes>(&self, primitives: Word<L>, kind: Word<L>, active: Mask<L>) -> Mask<L> {
        if self.unseen_by.is_empty() {
            active
        } else {
            active & (self.unseen_by.gather(primitives, active) & kind).eq(0)
        }
    }

    /// A lamp that casts no shadow must still be found by the rays that look for it.
    pub(super) fn show_lamps(&mut self) {
        for lamp in self.assemblies.iter().flat_map(|assembly| &assembly.lamps) {
            self.unseen_by.set(*lamp, self.unseen_by.of(*lamp) & !RayKind::LIGHT);
        }
    }

    /// The box that holds a billboard whichever way it faces, so that turning it needs no new tree.
    #[inline]
    pub(super) fn bounds_of_billboard(&self, primitive: u32, placing: &DAffine3) -> Option<Bounds> {
        self.billboards.binary_search_by_key(&primitive, |(index, _)| *index).ok()?;
        let own = self.shapes.with_extent(self.primitives.get(primitive).shape_id(), |shape| shape.bounds());
        let farthest = own.min.abs().max(own.max.abs()) * scale_of(placing);
        Some(Bounds::around(placing.translation, DVec3::splat(farthest.length())))
    }

    /// With the axes of each billboard along these.
    pub(super) fn facing(&self, axes: DMat3) -> Self {
        let mut parts = Self { stamp: Stamp::default(), ..self.clone() };
        for &(index, placing) in &self.billboards {
            let turned = DAffine3 { matrix3: axes * DMat3::from_diagonal(scale_of(&placing)), ..placing };
            parts.transforms.set(self.primitives.get(index).to_local.get(), Affine::from(&turned.inverse()));
        }
        parts
    }
}
