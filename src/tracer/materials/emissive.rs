use super::{Bsdf, Fields, Flags, Frame};
use crate::tracer::lanes::{Color, Lanes, Mask, record};

record! {
    /// Gives light, and reflects none.
    pub struct Emissive {
        radiance: Color<L>,
        is_two_sided: Mask<L>,
    }
}

impl<L: Lanes> Emissive<L> {
    #[inline(always)]
    fn shown(&self, is_outside: Mask<L>) -> Color<L> {
        (is_outside | self.is_two_sided).select(self.radiance, 0.0)
    }
}

impl<L: Lanes> Bsdf<L> for Emissive<L> {
    const FLAGS: Flags = Flags { glows: true, emits: true, ..Flags::NONE };
    const FIELDS: usize = 3;

    /// `sides` is 0 for both.
    #[inline(always)]
    fn new(&[color, intensity, sides, ..]: &Fields<L>) -> Self {
        Self { radiance: color * intensity, is_two_sided: sides.x.eq(0.0) }
    }

    #[inline(always)]
    fn albedo(&self, at: &Frame<L>) -> (Color<L>, Mask<L>) {
        (self.shown(at.is_outside), at.is_outside.lanes().mask(true))
    }

    #[inline(always)]
    fn emission(&self, is_outside: Mask<L>) -> Option<Color<L>> {
        Some(self.shown(is_outside))
    }
}
