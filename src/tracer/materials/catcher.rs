use super::{Bsdf, BsdfSample, BsdfValue, Draws, Fields, Flags, Frame};
use crate::tracer::lanes::{Color, Lanes, Mask, Vector, record};

record! {
    /// Shows the camera nothing but the shadows that fall on it. To other rays it is a matte surface.
    pub struct ShadowCatcher {
        color: Color<L>,
    }
}

impl<L: Lanes> Bsdf<L> for ShadowCatcher<L> {
    const FLAGS: Flags = Flags { catches_shadows: true, ..Flags::SCATTERS };
    const FIELDS: usize = 1;
    const IS_GLOSSY: bool = false;

    #[inline(always)]
    fn new(&[color, ..]: &Fields<L>) -> Self {
        Self { color }
    }

    #[inline(always)]
    fn albedo(&self, _: &Frame<L>) -> (Color<L>, Mask<L>) {
        (self.color, self.color.lanes().mask(true))
    }

    #[inline(always)]
    fn eval(&self, at: &Frame<L>, direction: Vector<L>) -> BsdfValue<L> {
        at.eval_lambert(self.color, direction)
    }

    #[inline(always)]
    fn sample(&self, at: &Frame<L>, u: &Draws<L>) -> BsdfSample<L> {
        at.sample_lambert(self.color, u)
    }

    #[inline(always)]
    fn ambient_response(&self, _: &Frame<L>) -> Option<Color<L>> {
        Some(self.color)
    }
}
