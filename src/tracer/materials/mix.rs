//! The two kinds that are never shaded themselves. A surface's opacity is a mix of a gap and its material.

use super::{Bsdf, Fields, Flags, Frame};
use crate::tracer::lanes::{Color, Lanes, Mask, record};

record! {
    /// Stands for one of two other materials, as [`super::Materials::mixed`] gives them. Its field is the share of the second.
    pub struct Mix {
        amount: Color<L>,
    }

    /// No surface at all.
    pub struct Gap {
        black: Color<L>,
    }
}

impl<L: Lanes> Bsdf<L> for Mix<L> {
    const FLAGS: Flags = Flags { is_mix: true, ..Flags::NONE };
    const FIELDS: usize = 1;

    #[inline(always)]
    fn new(&[amount, ..]: &Fields<L>) -> Self {
        Self { amount }
    }

    #[inline(always)]
    fn albedo(&self, _: &Frame<L>) -> (Color<L>, Mask<L>) {
        (self.amount, self.amount.lanes().mask(false))
    }
}

impl<L: Lanes> Bsdf<L> for Gap<L> {
    const FLAGS: Flags = Flags { is_gap: true, ..Flags::NONE };
    /// It reads none, but needs a row for an id of its own.
    const FIELDS: usize = 1;

    #[inline(always)]
    fn new(&[black, ..]: &Fields<L>) -> Self {
        Self { black }
    }

    #[inline(always)]
    fn albedo(&self, _: &Frame<L>) -> (Color<L>, Mask<L>) {
        (self.black, self.black.lanes().mask(false))
    }
}
