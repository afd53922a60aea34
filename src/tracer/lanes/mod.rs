//! Arithmetic that is written once and runs in three forms.
//!
//! Code that is generic over [`Lanes`] computes on one number ([`One`]: set-up and tests), on as many as the processor's
//! vectors hold ([`Wide`]: rendering), or on names in a shader that it writes as it goes ([`Wgsl`]). It therefore never
//! looks at a value: it chooses with [`Mask::select`], branches and loops with the macros of [`control`], reads memory
//! with [`Lanes::gather`], and takes the scene's numbers through [`Lanes::given`].
//!
//! No lane may depend on another, because which rays share a batch changes with the shard and the pass. No product is
//! fused with a sum, so the first two forms give the same bits on every processor.
//!
//! Only code that is inlined into a [`kernel!`] gets the processor's best instructions, hence all the `inline(always)`.

mod backend;
mod columns;
mod control;
mod gather;
mod native;
mod one;
mod real;
mod record;
pub mod series;
mod shader;
mod table;
mod vector;
mod wide;
mod word;

pub use columns::{Columns, Queue, WAVE};
pub(crate) use control::{branch, count_to, each_key, inlined, kernel, repeat, until_none, when};
pub use native::Native;
pub(crate) use native::with_wide;
pub use one::One;
pub use real::{Double, Float, Operand, Real};
pub(crate) use record::record;
pub use record::{Plain, Record, Sink, Source};
pub use shader::{Fault, Heap, Obstacle, Recording, Shelf, Terms, Variable, Wgsl};
pub use table::{Stamp, Table, partition_point};
pub(crate) use vector::by_axis;
pub use vector::{Affine, Color, Point, Ray, Vec3, Vector};
pub use wide::{MOST_LANES, Wide, each_bit};
pub use word::{Mask, Word};

use backend::{RealOps, WordOps};

/// Eight units in the last place of 32 bits.
const NARROW_ROUNDING: f64 = 1.0 / (1 << 20) as f64;

/// A form of arithmetic. A value of it holds nothing: it only proves that the form can be used here.
pub trait Lanes: WordOps + RealOps<f32> + RealOps<f64> + backend::Conversions {
    /// Whether its doubles have only 32 bits.
    const IS_NARROW: bool = false;
    /// Bounds the relative rounding error of a hit.
    const ROUNDING: f64 = if Self::IS_NARROW { NARROW_ROUNDING } else { super::math::ROUNDING };

    /// What [`Mask::may_be_any`] calls.
    fn may_be_any(self, mask: Mask<Self>) -> bool;

    /// What [`when!`] calls.
    #[inline(always)]
    fn when<R: Record<Self>>(self, mask: Mask<Self>, state: &mut R, work: impl FnOnce(&mut R)) {
        if self.may_be_any(mask) {
            work(state);
        }
    }

    /// What [`until_none!`] calls.
    #[inline(always)]
    fn until_none<R: Record<Self>>(
        self,
        mut going: Mask<Self>,
        state: &mut R,
        mut step: impl FnMut(&mut R, Mask<Self>) -> Mask<Self>,
    ) {
        while self.may_be_any(going) {
            going = going & step(state, going);
        }
    }

    /// What [`each_key!`] calls.
    fn each_key<R: Record<Self>>(
        self,
        keys_and_active: (Word<Self>, Mask<Self>),
        possible: impl Iterator<Item = u32>,
        state: &mut R,
        work: impl FnMut(&mut R, u32, Mask<Self>),
    );

    /// What [`branch!`] calls.
    fn branch<R: Record<Self>>(self, when: Mask<Self>, otherwise: R, then: impl FnOnce() -> R) -> R;

    /// What [`repeat!`] calls.
    fn repeat<R: Record<Self>>(
        self,
        going: Mask<Self>,
        state: R,
        step: impl FnMut(R, Mask<Self>) -> (R, Mask<Self>),
    ) -> R;

    /// A row of the table for each active lane. The other lanes get some valid row.
    fn gather<R: Record<Self>>(self, table: &Table<R::Single>, index: Word<Self>, active: Mask<Self>) -> R;

    /// As [`Self::gather`], for an index that is the same in all the lanes.
    #[inline(always)]
    fn gather_alike<R: Record<Self>>(self, table: &Table<R::Single>, index: Word<Self>) -> R {
        self.gather(table, index, self.mask(true))
    }

    /// What [`Table::splat`] calls.
    #[inline(always)]
    fn splat_row<R: Record<Self>>(self, table: &Table<R::Single>, index: u32) -> R {
        R::read(&mut table.row(self, index))
    }

    /// As [`Self::gather`], from so many rows that are made as they are needed. A shader has them all made, once for each
    /// stamp. There is at least one, and it has at most twelve words and two doubles.
    fn tabulated<R: Record<Self>>(
        self,
        stamp_and_count: (Stamp, usize),
        index: Word<Self>,
        active: Mask<Self>,
        row: impl Fn(usize) -> R::Single,
    ) -> R;

    /// The nearest whole number.
    #[inline(always)]
    fn round(self, value: Double<Self>) -> Double<Self> {
        // A sum that is this large has no bits for a fraction.
        const ROUNDER: f64 = 6_755_399_441_055_744.0;
        value + ROUNDER - ROUNDER
    }

    /// A number or a vector of the scene's, in every lane. Unlike a constant, it is no part of a shader's text.
    #[inline(always)]
    fn given<T: Plain<Self>>(self, value: T) -> T::Lanes {
        self.splat(value.single())
    }

    /// What [`kernel!`] calls.
    #[inline(always)]
    fn with_instructions<T>(self, work: impl FnOnce() -> T) -> T {
        work()
    }

    #[inline(always)]
    fn float(self, value: f32) -> Float<Self> {
        Real::splat(self, value)
    }

    #[inline(always)]
    fn double(self, value: f64) -> Double<Self> {
        Real::splat(self, value)
    }

    #[inline(always)]
    fn word(self, value: u32) -> Word<Self> {
        Word::new(self, self.splat_word(value))
    }

    #[inline(always)]
    fn mask(self, value: bool) -> Mask<Self> {
        Mask::new(self, self.splat_mask(value))
    }

    /// A record of the scene's, in every lane.
    #[inline(always)]
    fn splat<R: Record<Self>>(self, single: R::Single) -> R {
        record::splat(self, single)
    }
}

#[cfg(test)]
mod tests;
