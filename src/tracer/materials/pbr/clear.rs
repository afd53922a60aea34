//! The part of a `pbr` surface that lets light through: into a solid, or straight out of a thin wall.

use crate::tracer::lanes::{Color, Float, Lanes, Mask, Vector, branch, record};
use crate::tracer::materials::ggx::Reflection;
use crate::tracer::materials::glass::Glass;
use crate::tracer::materials::optics::fresnel;
use crate::tracer::materials::{Bsdf, BsdfSample, BsdfValue, DeltaLobes, Draws, Frame, albedo};

record! {
    pub(super) struct Clear {
        /// How much of the surface is of it.
        pub share: Float<L>,
        pub glass: Glass<L>,
    }
}

impl<L: Lanes> Clear<L> {
    #[inline(always)]
    fn is_thin(&self) -> Mask<L> {
        self.glass.interior.is_thin
    }

    /// Of a thin wall, which has the air on both of its sides.
    #[inline(always)]
    fn reflectance(&self, cosine: Float<L>) -> Float<L> {
        fresnel(cosine.max(1e-6), self.glass.interior.ior.recip()).0
    }

    /// A thin wall sends on the mirror image of what its facets would reflect.
    #[inline(always)]
    pub fn eval(&self, at: &Frame<L>, direction: Vector<L>) -> BsdfValue<L> {
        let Glass { interior, facets } = self.glass;
        let zero = self.share.constant(0.0);
        let solid =
            branch!(!self.is_thin(), BsdfValue::glossy(Color::even(zero), zero), self.glass.eval(at, direction));
        branch!(self.is_thin(), solid, {
            let is_beyond = direction.dot(at.normal).lt(0.0);
            let Reflection { cosine, pdf, value } =
                facets.reflection(at, is_beyond.select(at.flipped(direction), direction));
            let reflectance = self.reflectance(cosine);
            let share = is_beyond.select(1.0 - reflectance, reflectance);
            let value = value * share / albedo::of_mirrors(at.cosine(), facets.roughness());
            BsdfValue::glossy(is_beyond.select(interior.tint, 1.0) * value, pdf * share)
        })
    }

    /// Where the density is not 0, only the direction counts.
    #[inline(always)]
    pub fn sample(&self, at: &Frame<L>, u: &Draws<L>) -> BsdfSample<L> {
        let Glass { interior, facets } = self.glass;
        let solid = branch!(!self.is_thin(), BsdfSample::delta(at.normal, interior.tint), self.glass.sample(at, u));
        branch!(self.is_thin(), solid, {
            let facet = facets.sample(at, u);
            let mirrored = at.mirrored(facet);
            let is_beyond = u[2].ge(self.reflectance(facet.dot(at.view)));
            BsdfSample {
                direction: is_beyond.select(at.flipped(mirrored), mirrored),
                weight: is_beyond.select(interior.tint, 1.0),
                pdf: (!facets.is_smooth()).select(self.share.constant(1.0), 0.0),
            }
            .only(mirrored.dot(at.normal).gt(0.0))
        })
    }

    #[inline(always)]
    pub fn delta_lobes(&self, at: &Frame<L>) -> DeltaLobes<L> {
        let Glass { interior, facets } = self.glass;
        branch!(self.is_thin(), self.glass.smooth_lobes(at), {
            let reflectance = self.reflectance(at.cosine());
            DeltaLobes {
                mirrored: BsdfSample::delta(at.mirrored(at.normal), Color::even(reflectance)),
                refracted: BsdfSample::delta(-at.view, interior.tint * (1.0 - reflectance)).only(facets.is_smooth()),
                are_all: facets.is_smooth(),
            }
        })
    }
}
