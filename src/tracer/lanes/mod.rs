//! Arithmetic that is written once and runs in three forms.
//!
//! Code that is generic over [`Lanes`] computes on one number ([`One`]: set-up and tests), on as many as the processor's
//! vectors hold ([`Wide`]: rendering), or on names in a shader that it writes as it goes ([`Wgsl`]). It therefore never
//! looks at a value: it chooses with [`Mask::select`], skips work with [`branch!`], loops with [`repeat!`], and reads
//! memory with [`Lanes::gather`].
//!
//! No lane may depend on another, because which rays share a batch changes with the shard and the pass. No product is
//! fused with a sum, so the first two forms give the same bits on every processor.
//!
//! Only code that is inlined into a [`kernel!`] gets the processor's best instructions, hence all the `inline(always)`.

mod backend;
mod columns;
mod gather;
mod native;
mod one;
mod real;
mod record;
pub mod series;
mod table;
mod vector;
mod wgsl;
mod wide;
mod word;

pub use columns::{Columns, Queue, WAVE};
pub use native::Native;
pub(crate) use native::with_wide;
pub use one::One;
pub use real::{Double, Float, Operand, Real};
pub(crate) use record::record;
pub use record::{Record, Sink, Source};
pub use table::Table;
pub(crate) use vector::by_axis;
pub use vector::{Affine, Color, Point, Ray, Vec3, Vector};
pub use wgsl::Wgsl;
pub use wide::{MOST_LANES, Wide, each_bit};
pub use word::{Mask, Word};

use backend::{RealOps, WordOps};

/// A form of arithmetic. A value of it holds nothing: it only proves that the form can be used here.
pub trait Lanes: WordOps + RealOps<f32> + RealOps<f64> + backend::Conversions {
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

    /// The same record in every lane.
    #[inline(always)]
    fn splat<R: Record<Self>>(self, single: R::Single) -> R {
        record::splat(self, single)
    }
}

/// `branch!(when, otherwise, then)` is `when.select(then, otherwise)`, but skips `then` if no lane wants it.
macro_rules! branch {
    ($when:expr, $otherwise:expr, $then:expr) => {{
        let when = $when;
        $crate::tracer::lanes::Lanes::branch(
            when.lanes(),
            when,
            $otherwise,
            #[inline(always)]
            || $then,
        )
    }};
}
pub(crate) use branch;

/// `repeat!(going, start, |state, going| (next, goes_on))` steps each lane's state until that lane no longer goes on.
macro_rules! repeat {
    ($going:expr, $start:expr, |$state:pat_param, $active:pat_param| $step:expr) => {{
        let going = $going;
        $crate::tracer::lanes::Lanes::repeat(
            going.lanes(),
            going,
            $start,
            #[inline(always)]
            |$state, $active| $step,
        )
    }};
}
pub(crate) use repeat;

/// Works an expression out in a function of its own, which is compiled once for each instruction set.
macro_rules! kernel {
    ($lanes:expr, $work:expr) => {{
        // Declared here, the function is compiled with the caller's module, and so beside other modules' on other cores.
        #[inline(never)]
        fn outlined<L: $crate::tracer::lanes::Lanes, T>(lanes: L, work: impl FnOnce() -> T) -> T {
            lanes.with_instructions(work)
        }
        outlined(
            $lanes,
            #[inline(always)]
            || $work,
        )
    }};
}
pub(crate) use kernel;

/// A closure that becomes part of the kernel that calls it, however often that does.
macro_rules! inlined {
    ($closure:expr) => {
        std::convert::identity(
            #[inline(always)]
            $closure,
        )
    };
}
pub(crate) use inlined;

#[cfg(test)]
mod tests;
