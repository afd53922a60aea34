use super::{Bsdf, BsdfSample, BsdfValue, Draws, Fields, Flags, Frame};
use crate::tracer::lanes::{Color, Float, Lanes, Mask, Vector, record};
use crate::tracer::sampling::on_sphere;
use std::f32::consts::PI;

/// At 1 or -1, the lobe would be a delta.
const MOST_FORWARD: f32 = 0.995;

record! {
    /// Henyey and Greenstein's phase function. It takes the place of a BSDF at a collision in a medium.
    pub struct Phase {
        /// The share that is scattered, and not absorbed.
        pub color: Color<L>,
        /// The mean cosine of the angle by which light is turned.
        forward: Float<L>,
    }
}

impl<L: Lanes> Phase<L> {
    #[inline(always)]
    pub fn of(color: Color<L>, forward: Float<L>) -> Self {
        Self { color, forward: forward.clamp(-MOST_FORWARD, MOST_FORWARD) }
    }

    #[inline(always)]
    fn pdf(&self, cosine: Float<L>) -> Float<L> {
        let g = self.forward;
        // This form of 1 + g² - 2 g cos keeps its digits at the peak.
        let spread = (1.0 - g.abs()).square() + g.abs() * (1.0 - cosine * g.sign()).max(0.0) * 2.0;
        (1.0 - g.square()) / (spread * spread.sqrt() * (4.0 * PI))
    }
}

impl<L: Lanes> Bsdf<L> for Phase<L> {
    const FLAGS: Flags = Flags { is_two_sided: true, ..Flags::SCATTERS };
    const FIELDS: usize = 2;
    const IS_GLOSSY: bool = false;

    #[inline(always)]
    fn new(&[color, forward, ..]: &Fields<L>) -> Self {
        Self::of(color, forward.x)
    }

    #[inline(always)]
    fn albedo(&self, _: &Frame<L>) -> (Color<L>, Mask<L>) {
        (self.color, self.color.lanes().mask(true))
    }

    #[inline(always)]
    fn eval(&self, at: &Frame<L>, direction: Vector<L>) -> BsdfValue<L> {
        let pdf = self.pdf(-at.view.dot(direction));
        let zero = pdf.constant(0.0);
        BsdfValue {
            diffuse: self.color * (pdf * PI),
            glossy: Color::even(zero),
            pdf: if at.follows_diffuse { pdf } else { zero },
        }
    }

    #[inline(always)]
    fn sample(&self, at: &Frame<L>, u: &Draws<L>) -> BsdfSample<L> {
        let g = self.forward;
        // The usual inverse, with its division by g carried out, so that it holds at 0 too.
        let even = u[0] * 2.0 - 1.0;
        let skew = 1.0 + g * even;
        let cosine = (even + g) / skew + g * (1.0 - g.square()) * (1.0 - even.square()) / (skew.square() * 2.0);
        let direction = (-at.view).about(on_sphere(cosine, (1.0 - cosine.square()).safe_sqrt(), u[1])).normalize();
        BsdfSample { direction, weight: self.color, pdf: self.pdf(cosine) }
    }

    #[inline(always)]
    fn ambient_response(&self, _: &Frame<L>) -> Option<Color<L>> {
        Some(self.color)
    }
}
