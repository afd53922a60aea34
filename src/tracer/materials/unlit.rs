use super::{Bsdf, Fields, Flags, Frame};
use crate::tracer::lanes::{Color, Lanes, Mask, record};

record! {
    /// Shows its colour as it is.
    pub struct Unlit {
        color: Color<L>,
    }
}

impl<L: Lanes> Bsdf<L> for Unlit<L> {
    const FLAGS: Flags = Flags { glows: true, ..Flags::NONE };
    const FIELDS: usize = 1;

    #[inline(always)]
    fn new(&[color, ..]: &Fields<L>) -> Self {
        Self { color }
    }

    #[inline(always)]
    fn albedo(&self, _: &Frame<L>) -> (Color<L>, Mask<L>) {
        (self.color, self.color.lanes().mask(true))
    }

    #[inline(always)]
    fn emission(&self, _: Mask<L>) -> Option<Color<L>> {
        Some(self.color)
    }
}
