use super::optics::fresnel;
use super::{Bsdf, BsdfSample, BsdfValue, DeltaLobes, Draws, Fields, Flags, Frame};
use crate::tracer::lanes::{Color, Float, Lanes, Mask, Vector, branch, kernel, record, series::power};
use crate::tracer::sampling::on_sphere;
use std::f32::consts::{FRAC_1_PI, TAU};

/// A highlight is taken as over where it falls below e to the minus this.
const FAINTEST_HIGHLIGHT: f32 = 20.0;

record! {
    /// The classic model: each term is given by hand, and nothing keeps their sum below 1.
    pub struct Phong {
        ambient: Color<L>,
        diffuse: Color<L>,
        specular: Color<L>,
        shininess: Float<L>,
        reflect: Color<L>,
        refract: Color<L>,
        ior: Float<L>,
        has_fresnel: Mask<L>,
    }
}

/// The most that each term gives back of even light.
struct Reflectances<L: Lanes> {
    diffuse: Float<L>,
    specular: Float<L>,
    mirrored: Float<L>,
    total: Float<L>,
}

impl<L: Lanes> Phong<L> {
    #[inline(always)]
    fn lobes(&self, at: &Frame<L>) -> DeltaLobes<L> {
        let direction = at.mirrored(at.normal);
        let plain = [BsdfSample::delta(direction, self.reflect), BsdfSample::delta(direction, self.refract)];
        let [mirrored, refracted] = branch!(self.has_fresnel | self.refract.is_any(), plain, {
            let ior_ratio = at.is_outside.select(self.ior.recip(), self.ior);
            let (reflectance, cos_out) = fresnel(at.cosine(), ior_ratio);
            let reflected = self.reflect * self.has_fresnel.select(reflectance, 1.0);
            let passed = self.refract * self.has_fresnel.select(1.0 - reflectance, 1.0);
            let leaves = cos_out.gt(0.0);
            [
                BsdfSample::delta(direction, reflected + (!leaves).select(passed, 0.0)),
                BsdfSample::delta(at.refracted(at.normal, ior_ratio, cos_out), leaves.select(passed, 0.0)),
            ]
        });
        DeltaLobes { mirrored, refracted, are_all: self.ior.lanes().mask(true) }
    }

    #[inline(always)]
    fn reflectances(&self, at: &Frame<L>) -> Reflectances<L> {
        kernel!(self.ior.lanes(), {
            let lobes = self.lobes(at);
            let diffuse = self.diffuse.max_element();
            let specular = self.specular.max_element() * 2.0 / (self.shininess + 1.0);
            let mirrored = lobes.mirrored.weight.max_element();
            let total = diffuse + specular + mirrored + lobes.refracted.weight.max_element();
            Reflectances { diffuse, specular, mirrored, total }
        })
    }
}

impl<L: Lanes> Bsdf<L> for Phong<L> {
    const FLAGS: Flags = Flags { glows: true, has_highlights: true, ..Flags::SCATTERS };
    const FIELDS: usize = 8;
    const COLOR: usize = 1;

    #[inline(always)]
    fn new(&[ambient, diffuse, specular, shininess, reflect, refract, ior, fresnel, ..]: &Fields<L>) -> Self {
        let has_fresnel = fresnel.x.lt(0.0).select(refract.is_any(), fresnel.x.gt(0.0));
        Self { ambient, diffuse, specular, shininess: shininess.x, reflect, refract, ior: ior.x, has_fresnel }
    }

    #[inline(always)]
    fn albedo(&self, _: &Frame<L>) -> (Color<L>, Mask<L>) {
        let color = self.diffuse + self.ambient;
        (color, color.is_any())
    }

    #[inline(always)]
    fn eval(&self, at: &Frame<L>, direction: Vector<L>) -> BsdfValue<L> {
        let zero = self.ior.constant(0.0);
        let facing = at.normal.dot(direction).max(0.0);
        let along = at.mirrored(at.normal).dot(direction);
        let is_in_highlight = facing.gt(0.0) & along.gt(0.0) & ((1.0 - along) * self.shininess).lt(FAINTEST_HIGHLIGHT);
        let highlight = branch!(is_in_highlight, zero, power(along.min(1.0), self.shininess));
        let mut pdf = zero;
        if at.follows_diffuse {
            let Reflectances { diffuse, specular, total, .. } = self.reflectances(at);
            pdf =
                (diffuse * facing * FRAC_1_PI + specular * highlight * (self.shininess + 1.0) / TAU) / total.max(1e-30);
        }
        BsdfValue { diffuse: self.diffuse * facing + self.specular * highlight, glossy: Color::even(zero), pdf }
    }

    #[inline(always)]
    fn sample(&self, at: &Frame<L>, u: &Draws<L>) -> BsdfSample<L> {
        let Reflectances { diffuse, specular, mirrored, total } = self.reflectances(at);
        let lobes = self.lobes(at);
        let pick = u[2] * total;
        let cosine = power(1.0 - u[0], (self.shininess + 1.0).recip());
        let in_highlight = lobes.mirrored.direction.about(on_sphere(cosine, (1.0 - cosine.square()).safe_sqrt(), u[1]));
        let direction = pick.lt(diffuse).select(at.sample_lambert(self.diffuse, u).direction, in_highlight);
        let lobe = pick.lt(diffuse + specular + mirrored).select(lobes.mirrored, lobes.refracted);
        let delta = BsdfSample::delta(lobe.direction, lobe.weight * (total / lobe.weight.max_element()));
        pick.lt(diffuse + specular)
            .select(at.sampled(direction, self.eval(at, direction)), delta.only(lobe.weight.is_any()))
    }

    #[inline(always)]
    fn takes_light(&self, _: &Frame<L>) -> Mask<L> {
        (self.diffuse + self.specular).is_any()
    }

    #[inline(always)]
    fn delta_lobes(&self, at: &Frame<L>) -> Option<DeltaLobes<L>> {
        Some(self.lobes(at))
    }

    #[inline(always)]
    fn shows_highlights(&self, _: L) -> Mask<L> {
        self.specular.is_any()
    }

    #[inline(always)]
    fn emission(&self, _: Mask<L>) -> Option<Color<L>> {
        Some(self.ambient)
    }

    #[inline(always)]
    fn total_reflectance(&self, at: &Frame<L>) -> Option<Float<L>> {
        Some(self.reflectances(at).total)
    }
}
