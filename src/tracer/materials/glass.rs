use super::dispersion::spread;
use super::ggx::{Bounce, Ggx};
use super::optics::fresnel;
use super::{Bsdf, BsdfSample, BsdfValue, DeltaLobes, Draws, Fields, Flags, Frame, Interior, albedo};
use crate::tracer::lanes::{Color, Float, Lanes, Mask, Vector, branch, by_axis, inlined, record, series::log2};
use std::f32::consts::{FRAC_1_PI, LN_2, PI};

pub(super) const DISPERSION: usize = 4;

record! {
    pub struct Glass {
        pub(super) interior: Interior<L>,
        pub(super) facets: Ggx<L>,
    }
}

impl<L: Lanes> Glass<L> {
    /// Facets bend nothing where the two indices are the same.
    #[inline(always)]
    fn is_smooth(&self, at: &Frame<L>) -> Mask<L> {
        self.facets.is_smooth() | (at.ior_ratio - 1.0).abs().lt(1e-3)
    }

    #[inline(always)]
    fn passed(&self, at: &Frame<L>) -> Color<L> {
        self.interior.tint * at.gain
    }

    #[inline(always)]
    pub(super) fn smooth_lobes(&self, at: &Frame<L>) -> DeltaLobes<L> {
        let (reflectance, cos_out) = fresnel(at.cosine(), at.ior_ratio);
        let direction = at.refracted(at.normal, at.ior_ratio, cos_out);
        let is_smooth = self.is_smooth(at);
        DeltaLobes {
            mirrored: BsdfSample::delta(at.mirrored(at.normal), Color::even(reflectance)),
            refracted: BsdfSample::delta(direction, self.passed(at) * (1.0 - reflectance)).only(is_smooth),
            are_all: is_smooth,
        }
    }
}

/// Mirrors or refracts at a facet, as `u` picks.
#[inline(always)]
fn bounce<L: Lanes>(at: &Frame<L>, facet: Vector<L>, u: Float<L>) -> Bounce<L> {
    let (reflectance, cos_out) = fresnel(facet.dot(at.view).max(1e-6), at.ior_ratio);
    let is_mirrored = u.lt(reflectance);
    let direction = is_mirrored.select(at.mirrored(facet), at.refracted(facet, at.ior_ratio, cos_out)).normalize();
    let cosine = direction.dot(at.normal);
    let (into_lobe, lobe) = is_mirrored.select((u, reflectance), (u - reflectance, 1.0 - reflectance));
    Bounce { direction, cosine: is_mirrored.select(cosine, -cosine), spare: into_lobe / lobe }
}

impl<L: Lanes> Bsdf<L> for Glass<L> {
    const FLAGS: Flags = Flags { transmits: true, is_two_sided: true, has_fresnel: true, ..Flags::SCATTERS };
    const FIELDS: usize = DISPERSION + 1;

    /// With a `distance`, the colour is what is left after that far inside.
    #[inline(always)]
    fn new(&[color, ior, roughness, distance, dispersion, ..]: &Fields<L>) -> Self {
        let lanes = color.lanes();
        let tinted = Interior { tint: color, spread: spread(ior.x, dispersion.x), ..Interior::clear(ior.x) };
        let interior = branch!(distance.x.gt(0.0), tinted, {
            let absorption = by_axis!(left = color => log2(left.clamp(1e-6, 1.0)) * -LN_2 / distance.x);
            Interior { tint: Color::even(lanes.float(1.0)), absorption, ..tinted }
        });
        Self { interior, facets: Ggx::new(roughness.x) }
    }

    #[inline(always)]
    fn albedo(&self, at: &Frame<L>) -> (Color<L>, Mask<L>) {
        (self.interior.tint, self.takes_light(at))
    }

    /// Walter's model, with the light of further bounces.
    #[inline(always)]
    fn eval(&self, at: &Frame<L>, direction: Vector<L>) -> BsdfValue<L> {
        let cosine = at.normal.dot(direction);
        let mirrored = self.facets.reflection(at, direction);
        let reflectance = fresnel(mirrored.cosine, at.ior_ratio).0;

        let sum = at.view * at.ior_ratio + direction;
        let facet = sum.normalize() * sum.dot(at.normal).sign();
        let cos_in = facet.dot(at.view);
        let cos_out = -facet.dot(direction);
        let transmittance = 1.0 - fresnel(cos_in, at.ior_ratio).0;
        let pdf = transmittance * self.facets.visible_density(at, facet) * cos_in * cos_out / sum.length_squared();
        let pdf = (cos_in.gt(0.0) & cos_out.gt(0.0)).select(pdf, 0.0);
        let refracted = PI * pdf * self.facets.unmasked(cosine);

        let is_mirrored = cosine.gt(0.0);
        let albedo = albedo::of_glass(at.cosine(), self.facets.roughness(), at.ior_ratio);
        let value = is_mirrored.select(reflectance * mirrored.value, refracted) / albedo;
        let value = (!self.is_smooth(at)).select(value, 0.0);
        BsdfValue::glossy((!is_mirrored).select(self.passed(at), 1.0) * value, value * FRAC_1_PI)
    }

    #[inline(always)]
    fn sample(&self, at: &Frame<L>, u: &Draws<L>) -> BsdfSample<L> {
        let is_smooth = self.is_smooth(at);
        let direction = self.facets.sample_unmasked(at, u, is_smooth, inlined!(|facet, u| bounce(at, facet, u)));
        let delta = BsdfSample::delta(direction, direction.dot(at.normal).lt(0.0).select(self.passed(at), 1.0));
        branch!(!is_smooth, delta, at.sampled(direction, self.eval(at, direction)))
    }

    #[inline(always)]
    fn is_polished(&self, _: L) -> Mask<L> {
        self.facets.is_polished()
    }

    #[inline(always)]
    fn takes_light(&self, at: &Frame<L>) -> Mask<L> {
        !self.is_smooth(at)
    }

    #[inline(always)]
    fn delta_lobes(&self, at: &Frame<L>) -> Option<DeltaLobes<L>> {
        Some(self.smooth_lobes(at))
    }

    #[inline(always)]
    fn interior(&self) -> Option<Interior<L>> {
        Some(self.interior)
    }
}
