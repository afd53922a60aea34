//! One row of a compiled world: a shape, or an instance of an assembly, in its place.

use crate::tracer::lanes::{Lanes, Mask, Word, record};
use crate::tracer::materials::{MaterialId, Opacity};
use crate::tracer::shapes::{ShapeId, ShapeKind};

/// In place of an index.
pub const NONE: u32 = u32::MAX;
/// The transform that leaves everything as it is.
pub const IDENTITY: u32 = 0;
/// The codes of a [`ShapeId`] that names an assembly: a shared group, or a set operation.
pub const GROUP: u32 = 30;
pub const SOLID: u32 = 31;
const _: () = assert!(ShapeKind::COUNT <= GROUP, "the codes of the shapes have reached those of the assemblies");

record! {
    pub struct Primitive {
        /// A [`ShapeId`].
        pub shape: Word<L>,
        /// From its assembly's space to its own.
        pub to_local: Word<L>,
        /// A [`crate::tracer::materials::MaterialId`].
        pub material: Word<L>,
        /// Its [`Rank`] within its assembly.
        pub rank: Word<L>,
    }
}

impl Primitive {
    #[inline(always)]
    pub fn shape_id(&self) -> ShapeId {
        ShapeId(self.shape.get())
    }

    /// Its own material, or else the one that it inherits.
    pub fn material_or(&self, inherited: MaterialId) -> MaterialId {
        Some(MaterialId(self.material.get())).filter(|id| *id != MaterialId::NONE).unwrap_or(inherited)
    }

    /// The index of the assembly that it is an instance of.
    #[inline(always)]
    pub fn assembly(&self) -> Option<usize> {
        (self.shape_id().code() >= GROUP).then_some(self.shape_id().index() as usize)
    }
}

/// Of surfaces in one place, that of the highest rank shows: glass gives way to what it stands on, and else the later wins.
///
/// A rank holds the shape's order among all the placed shapes, between two flags. An instance's has no flags, and is added
/// to the ranks of the shapes in it.
pub struct Rank;

impl Rank {
    pub const OPAQUE: u32 = 1 << 31;
    /// Glass that changes a shadow ray.
    pub const TINTED: u32 = 1;
    /// A veil does so too, but does not give way.
    const VEILED: u32 = Self::OPAQUE | Self::TINTED;

    #[inline]
    pub fn of_shape(order: u32, opacity: Opacity) -> u32 {
        Self::of_instance(order)
            | match opacity {
                Opacity::Opaque => Self::OPAQUE,
                Opacity::Veiled => Self::VEILED,
                Opacity::Tinted => Self::TINTED,
                Opacity::Clear => 0,
            }
    }

    #[inline]
    pub fn of_instance(order: u32) -> u32 {
        order << 1
    }

    #[inline(always)]
    pub fn order<L: Lanes>(rank: Word<L>) -> Word<L> {
        (rank & !Self::OPAQUE) >> 1
    }

    #[inline(always)]
    pub fn is_opaque<L: Lanes>(rank: Word<L>) -> Mask<L> {
        rank.has(Self::OPAQUE)
    }

    #[inline(always)]
    pub fn is_veiled<L: Lanes>(rank: Word<L>) -> Mask<L> {
        (rank & Self::VEILED).eq(Self::VEILED)
    }
}
