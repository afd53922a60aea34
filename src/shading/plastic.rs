use super::ggx::{Ggx, Reflection};
use super::optics::fresnel;
use super::{Bounce, Draws, Eight, Facing, Response};
use crate::math::Rgb;
use crate::math::wide::{Colors, Floats, Vectors, kernel};
use fearless_simd::prelude::*;

/// A clear coat over matte, which gets the light that the coat lets through.
#[derive(Clone, Copy)]
pub struct Plastic {
    pub color: Rgb,
    pub roughness: f32,
    /// At least 1.
    pub ior: f32,
}

impl<S: Simd> Eight<'_, S, Plastic> {
    #[inline(always)]
    fn facets(&self) -> Ggx<S> {
        Ggx::new(self.number(|plastic| plastic.roughness))
    }

    #[inline(always)]
    fn coat(&self, cosine: Floats<S>) -> Floats<S> {
        fresnel(cosine, self.number(|plastic| plastic.ior).recip()).0
    }

    /// How often a bounce comes from the coat.
    #[inline(always)]
    fn coat_chance(&self, at: &Facing<S>) -> Floats<S> {
        if !at.follows_all {
            return Floats::splat(self.simd, 1.0);
        }
        let coat = self.coat(at.cosine()).max(0.15);
        coat / (coat + (1.0 - coat) * self.color(|plastic| plastic.color).max_element())
    }

    /// What the matte part gives back of even light.
    #[inline(always)]
    pub fn base(&self, at: &Facing<S>) -> Colors<S> {
        self.color(|plastic| plastic.color) * (1.0 - self.coat(at.cosine()))
    }

    pub(super) fn respond(&self, at: &Facing<S>, direction: &Vectors<S>) -> Response<S> {
        kernel!(self.simd, {
            // A fit to the coat's mean reflectance, kept just under it.
            let ior = self.number(|plastic| plastic.ior);
            let mean = 0.99 * (ior - 1.0) / (4.085_67 + 1.000_71 * ior);
            let through = (1.0 - self.coat(at.normal.dot(*direction).max(1e-6))) / (1.0 - mean);
            let (base, chance) = (at.lambert(self.base(at) * through, *direction), self.coat_chance(at));
            let Reflection { cosine, pdf, all } = self.facets().reflection(at, *direction);
            Response {
                gloss: Colors::even(self.coat(cosine) * all),
                pdf: chance * pdf + (1.0 - chance) * base.pdf,
                ..base
            }
        })
    }

    pub(super) fn bounce(&self, at: &Facing<S>, u: &Draws<S>) -> Bounce<S> {
        kernel!(self.simd, {
            let (chance, facets) = (self.coat_chance(at), self.facets());
            let (is_coat, share) = (u[2].simd_lt(chance), Colors::even(self.coat(at.cosine()) / chance));
            let direction = at.mirrored(facets.sample(at, u)).or(at.diffuse(share, u).direction, is_coat);
            Bounce::sharp(direction, share)
                .or(at.bounce(direction, self.respond(at, &direction)), is_coat & facets.is_smooth())
        })
    }
}
