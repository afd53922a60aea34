//! How the layers of a `pbr` surface share the light. Each gets what the albedo of those above it leaves.

use super::Pbr;
use super::brushed::Oriented;
use super::clear::Clear;
use crate::tracer::lanes::{Color, Float, Lanes, Mask, Vector, branch, by_axis};
use crate::tracer::materials::ggx::Reflection;
use crate::tracer::materials::metal::{all_bounces, schlick};
use crate::tracer::materials::optics::fresnel;
use crate::tracer::materials::{BsdfSample, BsdfValue, DeltaLobes, Draws, Frame, albedo};

const COAT_IOR: f32 = 1.5;
/// A highlight is sampled as if it gave back at least this much, since it may show a lamp.
const LEAST_HIGHLIGHT: f32 = 0.15;

/// A surface as it is seen from one direction.
pub(super) struct Layers<'a, L: Lanes> {
    pbr: &'a Pbr<L>,
    clear: Option<&'a Clear<L>>,
    at: &'a Frame<L>,
    coat_frame: Frame<L>,
    facets: Oriented<L>,
    /// What the coat and the facets beneath it give back of even light.
    coat: Float<L>,
    specular: Color<L>,
    /// The share of the light that gets to the sheen, and that which gets past it.
    under_coat: Float<L>,
    under_sheen: Float<L>,
    raw_sheen: Float<L>,
    /// What the metal's single bounce is multiplied by.
    metal: Color<L>,
    matte: Color<L>,
    chances: Chances<L>,
}

/// How often a sample comes from each lobe. The one that goes by the cosine serves the sheen too.
struct Chances<L: Lanes> {
    coat: Float<L>,
    specular: Float<L>,
    diffuse: Float<L>,
    clear: Float<L>,
}

impl<L: Lanes> Pbr<L> {
    /// From what a plain dielectric reflects to what this one does, whose colour head on is `tint`. Both are shares of `all`.
    #[inline(always)]
    fn tinted(&self, plain: Float<L>, all: Float<L>) -> Color<L> {
        let head_on = ((self.ior - 1.0) / (self.ior + 1.0)).square();
        let grazing = ((plain - head_on * all) / (1.0 - head_on)).max(0.0);
        let color = by_axis!(tint = self.tint => (tint * head_on).min(1.0));
        (color * (all - grazing) + grazing) * self.specular
    }

    #[inline(always)]
    fn has_own_coat_normal(&self) -> Mask<L> {
        self.coat_normal.length_squared().gt(0.5)
    }
}

impl<'a, L: Lanes> Layers<'a, L> {
    #[inline(always)]
    pub fn new(pbr: &'a Pbr<L>, clear: Option<&'a Clear<L>>, at: &'a Frame<L>) -> Self {
        let zero = at.gain.constant(0.0);
        let (normal, coat) = branch!(pbr.coat.gt(0.0), (at.normal, zero), {
            let own = pbr.coat_normal * pbr.coat_normal.dot(at.normal).sign();
            let normal = (pbr.has_own_coat_normal() & own.dot(at.view).gt(0.01)).select(own, at.normal);
            let cosine = normal.dot(at.view).max(1e-6);
            (normal, pbr.coat * pbr.coat_facets.dielectric_albedo(cosine, zero.constant(COAT_IOR)))
        });
        let under_coat = 1.0 - coat;
        let raw_sheen = pbr.sheen.raw_albedo(at);
        let sheen = pbr.sheen.color.max_element().min(1.0) * raw_sheen.min(1.0);
        let under_sheen = under_coat * (1.0 - sheen);

        let facets = pbr.facets.at(at);
        let is_smooth = pbr.facets.is_smooth();
        let smooth = (zero.constant(1.0), fresnel(at.cosine(), pbr.ior.recip()).0);
        let (all, plain) = branch!(!is_smooth, smooth, {
            let (all, roughness) = facets.albedo();
            (all, albedo::of_coat(at.cosine(), roughness, pbr.ior.recip()))
        });
        let reflected = pbr.tinted(plain, all);
        let metal = all_bounces(pbr.color, all) * (pbr.metallic * under_sheen);
        let dielectric = pbr.dielectric * under_sheen;
        let specular = schlick(pbr.color, at.cosine()) * metal * all + reflected * dielectric;
        let matte = pbr.color * (dielectric * (1.0 - reflected.max_element()));

        let of_coat = coat.max(pbr.coat * LEAST_HIGHLIGHT);
        let of_specular = specular.max_element().max(dielectric * pbr.specular * LEAST_HIGHLIGHT);
        let of_diffuse = if at.follows_diffuse { matte.max_element() + under_coat * sheen } else { zero };
        let of_clear = clear.map_or(zero, |clear| clear.share * under_sheen);
        let each = (of_coat + of_specular + of_diffuse + of_clear).max(1e-30).recip();
        let chances = Chances {
            coat: of_coat * each,
            specular: of_specular * each,
            diffuse: of_diffuse * each,
            clear: of_clear * each,
        };
        let coat_frame = Frame { normal, ..*at };
        Self {
            pbr,
            clear,
            at,
            coat_frame,
            facets,
            coat,
            specular,
            under_coat,
            under_sheen,
            raw_sheen,
            metal,
            matte,
            chances,
        }
    }

    /// What the parts that are not glossy give back of even light.
    #[inline(always)]
    pub fn diffuse_albedo(&self) -> Color<L> {
        self.matte + self.pbr.sheen.color * (self.under_coat * self.raw_sheen.min(1.0))
    }

    #[inline(always)]
    pub fn eval(&self, direction: Vector<L>) -> BsdfValue<L> {
        let Self { pbr, at, chances, .. } = self;
        let lambert = at.eval_lambert(self.matte, direction);
        let diffuse = lambert.diffuse + pbr.sheen.value(at, self.raw_sheen, direction) * self.under_coat;

        let Reflection { cosine, pdf, value } = self.facets.reflection(direction);
        let reflected = pbr.tinted(fresnel(cosine, pbr.ior.recip()).0, cosine.constant(1.0));
        let glossy =
            (schlick(pbr.color, cosine) * self.metal + reflected * (pbr.dielectric * self.under_sheen)) * value;
        let uncoated = (glossy, chances.diffuse * lambert.pdf + chances.specular * pdf);

        let (mut glossy, mut pdf) = branch!(pbr.coat.gt(0.0) & direction.dot(at.normal).gt(0.0), uncoated, {
            let Reflection { cosine, pdf, value } = pbr.coat_facets.reflection(&self.coat_frame, direction);
            let reflectance = fresnel(cosine, cosine.constant(COAT_IOR.recip())).0;
            (uncoated.0 + pbr.coat * reflectance * value, uncoated.1 + chances.coat * pdf)
        });
        if let Some(clear) = self.clear {
            let own = clear.eval(at, direction);
            glossy = glossy + own.glossy * (clear.share * self.under_sheen);
            pdf = pdf + chances.clear * own.pdf;
        }
        BsdfValue { diffuse, glossy, pdf }
    }

    #[inline(always)]
    pub fn sample(&self, u: &Draws<L>) -> BsdfSample<L> {
        let Self { pbr, at, chances, .. } = self;
        let is_coat = u[2].lt(chances.coat);
        let is_specular = !is_coat & u[2].lt(chances.coat + chances.specular);
        let direction =
            branch!(is_specular, at.sample_lambert(self.matte, u).direction, at.mirrored(self.facets.sample(u)));
        let direction = branch!(is_coat, direction, at.mirrored(pbr.coat_facets.sample(&self.coat_frame, u)));

        // Two mirrors that face the same way are one, which spares `whitted` a choice by chance.
        let are_one = pbr.coat_facets.is_smooth() & pbr.facets.is_smooth() & !pbr.has_own_coat_normal();
        let (weight, chance) = are_one.select(
            (self.specular + self.coat, chances.specular + chances.coat),
            is_coat.select((Color::even(self.coat), chances.coat), (self.specular, chances.specular)),
        );
        let mut delta = BsdfSample::delta(direction, weight * chance.recip());
        let mut is_delta = is_coat & pbr.coat_facets.is_smooth() | is_specular & pbr.facets.is_smooth();
        let mut is_valid = direction.dot(at.normal).gt(0.0);
        if let Some(clear) = self.clear {
            let into_lobe = (u[2] - (1.0 - chances.clear)) / chances.clear;
            (delta, is_delta, is_valid) =
                branch!(into_lobe.ge(0.0) & chances.clear.gt(0.0), (delta, is_delta, is_valid), {
                    let own = clear.sample(at, &[u[0], u[1], into_lobe.min(0.999_999)]);
                    let weight = own.weight * (clear.share * self.under_sheen / chances.clear);
                    (BsdfSample::delta(own.direction, weight), own.pdf.eq(0.0), is_valid.lanes().mask(true))
                });
        }
        branch!(!is_delta, delta, at.sampled(delta.direction, self.eval(delta.direction))).only(is_valid)
    }

    #[inline(always)]
    pub fn delta_lobes(&self, clear: &Clear<L>) -> DeltaLobes<L> {
        let Self { pbr, at, .. } = self;
        let DeltaLobes { mirrored, refracted, are_all } = clear.delta_lobes(at);
        let share = clear.share * self.under_sheen;
        let has_plain_coat = pbr.coat.eq(0.0) | pbr.coat_facets.is_smooth() & !pbr.has_own_coat_normal();
        DeltaLobes {
            mirrored: BsdfSample { weight: mirrored.weight * share + self.specular + self.coat, ..mirrored },
            refracted: BsdfSample { weight: refracted.weight * share, ..refracted },
            are_all: are_all & pbr.facets.is_smooth() & has_plain_coat & self.chances.diffuse.eq(0.0),
        }
    }
}
