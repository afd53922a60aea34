use super::ggx::{Ggx, Reflection};
use super::{Bounce, Draws, Eight, Facing, Response};
use crate::math::Rgb;
use crate::math::wide::{Colors, Floats, Vectors, kernel};
use fearless_simd::prelude::*;

#[derive(Clone, Copy)]
pub struct Metal {
    pub color: Rgb,
    pub roughness: f32,
}

impl<S: Simd> Eight<'_, S, Metal> {
    #[inline(always)]
    pub(super) fn facets(&self) -> Ggx<S> {
        Ggx::new(self.number(|metal| metal.roughness))
    }

    /// Schlick's Fresnel.
    #[inline(always)]
    fn reflectance(&self, cosine: Floats<S>) -> Colors<S> {
        let slant = (1.0 - cosine).max(0.0);
        let white = (slant * slant) * (slant * slant) * slant;
        self.color(|metal| metal.color) * (1.0 - white) + Colors::even(white)
    }

    pub(super) fn respond(&self, at: &Facing<S>, direction: &Vectors<S>) -> Response<S> {
        kernel!(self.simd, {
            let Reflection { cosine, pdf, all } = self.facets().reflection(at, *direction);
            Response::glossy(self.reflectance(cosine) * all, pdf)
        })
    }

    pub(super) fn bounce(&self, at: &Facing<S>, u: &Draws<S>) -> Bounce<S> {
        kernel!(self.simd, {
            let (direction, is_smooth) = (at.mirrored(self.facets().sample(at, u)), self.facets().is_smooth());
            let sharp = Bounce::sharp(direction, self.reflectance(at.cosine()));
            if is_smooth.all_true() {
                sharp
            } else {
                sharp.or(at.bounce(direction, self.respond(at, &direction)), is_smooth)
            }
        })
    }
}
