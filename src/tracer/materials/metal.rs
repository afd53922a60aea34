use super::ggx::{Ggx, Reflection};
use super::{Bsdf, BsdfSample, BsdfValue, Draws, Fields, Flags, Frame};
use crate::tracer::lanes::{Color, Float, Lanes, Mask, Vector, branch, record};

record! {
    pub struct Metal {
        color: Color<L>,
        facets: Ggx<L>,
    }
}

impl<L: Lanes> Metal<L> {
    /// Schlick's Fresnel.
    #[inline(always)]
    fn reflectance(&self, cosine: Float<L>) -> Color<L> {
        let slant = (1.0 - cosine).max(0.0);
        let white = slant.square().square() * slant;
        self.color * (1.0 - white) + white
    }
}

impl<L: Lanes> Bsdf<L> for Metal<L> {
    const FLAGS: Flags = Flags::SCATTERS;
    const FIELDS: usize = 2;

    #[inline(always)]
    fn new(&[color, roughness, ..]: &Fields<L>) -> Self {
        Self { color, facets: Ggx::new(roughness.x) }
    }

    #[inline(always)]
    fn albedo(&self, at: &Frame<L>) -> (Color<L>, Mask<L>) {
        (self.color, self.takes_light(at))
    }

    #[inline(always)]
    fn eval(&self, at: &Frame<L>, direction: Vector<L>) -> BsdfValue<L> {
        let Reflection { cosine, pdf, value } = self.facets.reflection(at, direction);
        BsdfValue::glossy(self.reflectance(cosine) * value, pdf)
    }

    #[inline(always)]
    fn sample(&self, at: &Frame<L>, u: &Draws<L>) -> BsdfSample<L> {
        let direction = at.mirrored(self.facets.sample(at, u));
        let mirror = BsdfSample::delta(direction, self.reflectance(at.cosine()));
        branch!(!self.facets.is_smooth(), mirror, at.sampled(direction, self.eval(at, direction)))
    }

    #[inline(always)]
    fn takes_light(&self, _: &Frame<L>) -> Mask<L> {
        !self.facets.is_smooth()
    }
}
