use super::ggx::{Ggx, Reflection};
use super::optics::fresnel;
use super::{Bsdf, BsdfSample, BsdfValue, Draws, Fields, Flags, Frame};
use crate::tracer::lanes::{Color, Float, Lanes, Mask, Vector, record};

record! {
    /// A clear coat over matte, which gets the light that the coat lets through.
    pub struct Plastic {
        color: Color<L>,
        facets: Ggx<L>,
        /// At least 1.
        ior: Float<L>,
    }
}

impl<L: Lanes> Plastic<L> {
    /// What the coat reflects.
    #[inline(always)]
    fn coat(&self, cosine: Float<L>) -> Float<L> {
        fresnel(cosine, self.ior.recip()).0
    }

    #[inline(always)]
    fn coat_albedo(&self, at: &Frame<L>) -> Float<L> {
        self.facets.dielectric_albedo(at.cosine(), self.ior)
    }

    /// How often a sample comes from the coat.
    #[inline(always)]
    fn coat_chance(&self, at: &Frame<L>, coat_albedo: Float<L>) -> Float<L> {
        if !at.follows_diffuse {
            return self.ior.constant(1.0);
        }
        let coat = coat_albedo.max(0.15);
        coat / (coat + (1.0 - coat) * self.color.max_element())
    }

    /// What the matte part gives back of even light.
    #[inline(always)]
    fn base(&self, coat_albedo: Float<L>) -> Color<L> {
        self.color * (1.0 - coat_albedo)
    }

    #[inline(always)]
    fn value(&self, at: &Frame<L>, coat_albedo: Float<L>, direction: Vector<L>) -> BsdfValue<L> {
        // A fit to the coat's mean reflectance, kept just under it.
        let mean = 0.99 * (self.ior - 1.0) / (4.085_67 + 1.000_71 * self.ior);
        let through = (1.0 - self.coat(at.normal.dot(direction).max(1e-6))) / (1.0 - mean);
        let base = at.eval_lambert(self.base(coat_albedo) * through, direction);
        let chance = self.coat_chance(at, coat_albedo);
        let Reflection { cosine, pdf, value } = self.facets.reflection(at, direction);
        BsdfValue {
            glossy: Color::even(self.coat(cosine) * value),
            pdf: chance * pdf + (1.0 - chance) * base.pdf,
            ..base
        }
    }
}

impl<L: Lanes> Bsdf<L> for Plastic<L> {
    const FLAGS: Flags = Flags { has_fresnel: true, ..Flags::SCATTERS };
    const FIELDS: usize = 3;

    #[inline(always)]
    fn new(&[color, roughness, ior, ..]: &Fields<L>) -> Self {
        Self { color, facets: Ggx::new(roughness.x), ior: ior.x }
    }

    #[inline(always)]
    fn albedo(&self, _: &Frame<L>) -> (Color<L>, Mask<L>) {
        (self.color + 0.05, self.ior.lanes().mask(true))
    }

    #[inline(always)]
    fn eval(&self, at: &Frame<L>, direction: Vector<L>) -> BsdfValue<L> {
        self.value(at, self.coat_albedo(at), direction)
    }

    #[inline(always)]
    fn sample(&self, at: &Frame<L>, u: &Draws<L>) -> BsdfSample<L> {
        let coat_albedo = self.coat_albedo(at);
        let chance = self.coat_chance(at, coat_albedo);
        let is_coat = u[2].lt(chance);
        let direction =
            is_coat.select(at.mirrored(self.facets.sample(at, u)), at.sample_lambert(self.color, u).direction);
        let mirror = BsdfSample::delta(direction, Color::even(coat_albedo / chance));
        (is_coat & self.facets.is_smooth())
            .select(mirror, at.sampled(direction, self.value(at, coat_albedo, direction)))
    }

    #[inline(always)]
    fn ambient_response(&self, at: &Frame<L>) -> Option<Color<L>> {
        Some(self.base(self.coat_albedo(at)))
    }
}
