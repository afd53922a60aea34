use super::ggx::Ggx;
use super::optics::fresnel;
use super::{Bounce, Draws, Eight, Facing, Response};
use crate::math::Rgb;
use crate::math::wide::{Colors, Either, Floats, Mask, Vectors, kernel};
use fearless_simd::prelude::*;
use std::f32::consts::PI;

#[derive(Clone, Copy)]
pub struct Glass {
    /// Multiplies at each crossing.
    pub tint: Rgb,
    /// The share that is lost in a unit of length, as an exponent.
    pub absorption: Rgb,
    pub ior: f32,
    pub roughness: f32,
}

impl<S: Simd> Eight<'_, S, Glass> {
    #[inline(always)]
    fn facets(&self) -> Ggx<S> {
        Ggx::new(self.number(|glass| glass.roughness))
    }

    #[inline(always)]
    pub fn is_smooth(&self, at: &Facing<S>) -> Mask<S> {
        self.facets().is_smooth() | (at.ratio - 1.0).abs().simd_lt(1e-3)
    }

    #[inline(always)]
    fn passed(&self, at: &Facing<S>) -> Colors<S> {
        self.color(|glass| glass.tint) * at.gain
    }

    /// The mirrored and the bent ray of smooth glass, each with its whole share.
    #[inline(always)]
    pub fn both_ways(&self, at: &Facing<S>) -> [Bounce<S>; 2] {
        let (reflectance, cos_out) = fresnel(at.cosine(), at.ratio);
        [
            Bounce::sharp(at.mirrored(at.normal), Colors::even(reflectance)),
            Bounce::sharp(at.bent(at.normal, at.ratio, cos_out), self.passed(at) * (1.0 - reflectance)),
        ]
    }

    /// Walter's model.
    pub(super) fn respond(&self, at: &Facing<S>, direction: &Vectors<S>) -> Response<S> {
        kernel!(self.simd, {
            let (facets, cosine, is_rough) = (self.facets(), at.normal.dot(*direction), !self.is_smooth(at));
            let (mirrored, is_mirrored) = (facets.reflection(at, *direction), cosine.simd_gt(0.0));
            let reflectance = fresnel(mirrored.cosine, at.ratio).0;

            let sum = at.view * at.ratio + *direction;
            let facet = sum.normalize() * Floats::splat(self.simd, 1.0).copysign(sum.dot(at.normal));
            let (cos_in, cos_out) = (facet.dot(at.view), -facet.dot(*direction));
            let pdf =
                (1.0 - fresnel(cos_in, at.ratio).0) * facets.seen(at, facet) * cos_in * cos_out / sum.length_squared();
            let pdf = pdf.or(0.0, cos_in.simd_gt(0.0) & cos_out.simd_gt(0.0));
            let bent = self.passed(at) * (PI * pdf * facets.unmasked(cosine));
            Response::glossy(
                Colors::even(reflectance * mirrored.all).or(bent, is_mirrored).only(is_rough),
                is_mirrored.select(reflectance * mirrored.pdf, pdf).or(0.0, is_rough),
            )
        })
    }

    pub(super) fn bounce(&self, at: &Facing<S>, u: &Draws<S>) -> Bounce<S> {
        kernel!(self.simd, {
            let is_smooth = self.is_smooth(at);
            let facet = at.normal.or(self.facets().sample(at, u), is_smooth);
            let (reflectance, cos_out) = fresnel(facet.dot(at.view).max(1e-6), at.ratio);
            let is_mirrored = u[2].simd_lt(reflectance);
            let direction = at.mirrored(facet).or(at.bent(facet, at.ratio, cos_out), is_mirrored).normalize();
            let sharp = Bounce::sharp(direction, Colors::splat(self.simd, Rgb::ONE).or(self.passed(at), is_mirrored));
            if is_smooth.all_true() {
                return sharp;
            }
            let is_on_its_side = !(is_mirrored ^ direction.dot(at.normal).simd_gt(0.0));
            sharp.or(at.bounce(direction, self.respond(at, &direction)).only(is_on_its_side), is_smooth)
        })
    }
}
