use super::optics::fresnel;
use super::{Bounce, Draws, Eight, Facing, Response};
use crate::math::wide::{Colors, Either, Floats, Vectors, kernel, power};
use crate::math::{Rgb, sampling};
use fearless_simd::prelude::*;
use std::f32::consts::{FRAC_1_PI, TAU};

/// The classic model: each term is given by hand, and nothing keeps their sum below 1.
#[derive(Clone, Copy)]
pub struct Phong {
    pub ambient: Rgb,
    pub diffuse: Rgb,
    pub specular: Rgb,
    pub reflect: Rgb,
    pub refract: Rgb,
    pub shininess: f32,
    pub ior: f32,
    pub fresnel: bool,
}

impl<S: Simd> Eight<'_, S, Phong> {
    /// The mirrored and the bent ray, each with its share.
    pub fn both_ways(&self, at: &Facing<S>) -> [Bounce<S>; 2] {
        kernel!(self.simd, {
            let (reflect, refract) = (self.color(|phong| phong.reflect), self.color(|phong| phong.refract));
            let (mirrored, has_fresnel) =
                (at.mirrored(at.normal), self.number(|phong| phong.fresnel.into()).simd_gt(0.0));
            if (has_fresnel | refract.is_any()).all_false() {
                return [Bounce::sharp(mirrored, reflect), Bounce::sharp(mirrored, refract)];
            }
            let ior = self.number(|phong| phong.ior);
            let ratio = at.is_outside.select(ior.recip(), ior);
            let (reflectance, cos_out) = fresnel(at.cosine(), ratio);
            let (passed, leaves) = (refract * (1.0 - reflectance).or(1.0, has_fresnel), cos_out.simd_gt(0.0));
            [
                Bounce::sharp(mirrored, reflect * reflectance.or(1.0, has_fresnel) + passed.only(!leaves)),
                Bounce::sharp(at.bent(at.normal, ratio, cos_out), passed.only(leaves)),
            ]
        })
    }

    /// The most that it gives back of even light by each term: diffuse, specular, mirrored and bent. Then their sum.
    pub fn shares(&self, at: &Facing<S>) -> [Floats<S>; 5] {
        kernel!(self.simd, {
            let [mirrored, bent] = self.both_ways(at);
            let (mirrored, bent) = (mirrored.weight.max_element(), bent.weight.max_element());
            let diffuse = self.color(|phong| phong.diffuse).max_element();
            let specular =
                self.color(|phong| phong.specular).max_element() * 2.0 / (self.number(|phong| phong.shininess) + 1.0);
            [diffuse, specular, mirrored, bent, diffuse + specular + mirrored + bent]
        })
    }

    pub(super) fn respond(&self, at: &Facing<S>, direction: &Vectors<S>) -> Response<S> {
        kernel!(self.simd, {
            let (facing, along) = (at.normal.dot(*direction).max(0.0), at.mirrored(at.normal).dot(*direction));
            let (shininess, zero) = (self.number(|phong| phong.shininess), Floats::splat(self.simd, 0.0));
            // A highlight is taken as over where it falls below exp(-20).
            let is_lit = facing.simd_gt(0.0) & along.simd_gt(0.0) & ((1.0 - along) * shininess).simd_lt(20.0);
            let lobe = if is_lit.any_true() { power(along.min(1.0), shininess).or(0.0, is_lit) } else { zero };
            let mut pdf = zero;
            if at.follows_all {
                let [diffuse, specular, .., total] = self.shares(at);
                pdf = (diffuse * facing * FRAC_1_PI + specular * lobe * (shininess + 1.0) / TAU) / total.max(1e-30);
            }
            let matte = self.color(|phong| phong.diffuse) * facing + self.color(|phong| phong.specular) * lobe;
            Response { matte, gloss: Colors::even(zero), pdf }
        })
    }

    pub(super) fn bounce(&self, at: &Facing<S>, u: &Draws<S>) -> Bounce<S> {
        kernel!(self.simd, {
            let ([diffuse, specular, mirrored, _, total], [first, second]) = (self.shares(at), self.both_ways(at));
            let (pick, cosine) =
                (u[2] * total, power(1.0 - u[0], (self.number(|phong| phong.shininess) + 1.0).recip()));
            let in_lobe = sampling::on_sphere(cosine, (1.0 - cosine * cosine).max(0.0).sqrt(), u[1]);
            let direction =
                at.diffuse(first.weight, u).direction.or(first.direction.about(in_lobe), pick.simd_lt(diffuse));
            let way = first.or(second, pick.simd_lt(diffuse + specular + mirrored));
            let sharp = Bounce::sharp(way.direction, way.weight * (total / way.weight.max_element()));
            at.bounce(direction, self.respond(at, &direction))
                .or(sharp.only(way.weight.is_any()), pick.simd_lt(diffuse + specular))
        })
    }
}
