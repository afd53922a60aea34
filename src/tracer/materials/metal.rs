use super::ggx::{Bounce, Ggx, Reflection};
use super::{Bsdf, BsdfSample, BsdfValue, Draws, Fields, Flags, Frame, albedo};
use crate::tracer::lanes::{Color, Float, Lanes, Mask, Vector, branch, by_axis, inlined, record};
use std::f32::consts::FRAC_1_PI;

record! {
    pub struct Metal {
        color: Color<L>,
        facets: Ggx<L>,
    }
}

/// Schlick's Fresnel, for a metal that reflects `color` head on.
#[inline(always)]
pub(super) fn schlick<L: Lanes>(color: Color<L>, cosine: Float<L>) -> Color<L> {
    let slant = (1.0 - cosine).max(0.0);
    let white = slant.square().square() * slant;
    color * (1.0 - white) + white
}

/// The light of any number of bounces, for each unit that gets away after one. Every further bounce tints it by the mean
/// reflectance, so the sum is a geometric series, and a rough metal has a deeper colour.
#[inline(always)]
pub(super) fn all_bounces<L: Lanes>(color: Color<L>, albedo: Float<L>) -> Color<L> {
    let mean = color * (20.0 / 21.0) + 1.0 / 21.0;
    by_axis!(mean = mean => (1.0 - mean.min(1.0) * (1.0 - albedo)).recip())
}

impl<L: Lanes> Bsdf<L> for Metal<L> {
    const FLAGS: Flags = Flags { has_fresnel: true, ..Flags::SCATTERS };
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
        let Reflection { cosine, value, .. } = self.facets.reflection(at, direction);
        let albedo = albedo::of_mirrors(at.cosine(), self.facets.roughness());
        BsdfValue::glossy(
            schlick(self.color, cosine) * all_bounces(self.color, albedo) * value,
            value * FRAC_1_PI / albedo,
        )
    }

    #[inline(always)]
    fn sample(&self, at: &Frame<L>, u: &Draws<L>) -> BsdfSample<L> {
        let bounce = inlined!(|facet, spare| {
            let direction = at.mirrored(facet);
            Bounce { direction, cosine: direction.dot(at.normal), spare }
        });
        let direction = self.facets.sample_unmasked(at, u, self.facets.is_smooth(), bounce);
        let mirror = BsdfSample::delta(direction, schlick(self.color, at.cosine()));
        branch!(!self.facets.is_smooth(), mirror, at.sampled(direction, self.eval(at, direction)))
    }

    #[inline(always)]
    fn is_polished(&self, _: L) -> Mask<L> {
        self.facets.is_polished()
    }

    #[inline(always)]
    fn takes_light(&self, _: &Frame<L>) -> Mask<L> {
        !self.facets.is_smooth()
    }
}
