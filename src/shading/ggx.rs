//! Rough surfaces as tiny mirrors, whose normals follow the GGX distribution.

use super::{Draws, Facing};
use crate::math::sampling;
use crate::math::wide::{Either, Floats, Mask, Vectors};
use fearless_simd::prelude::*;
use std::f32::consts::PI;

#[derive(Clone, Copy)]
pub(super) struct Ggx<S: Simd> {
    alpha: Floats<S>,
}

/// How the facets mirror light from a direction. Both the density and the response are 0 where they do not.
pub(super) struct Reflection<S: Simd> {
    /// At the facet.
    pub cosine: Floats<S>,
    pub pdf: Floats<S>,
    /// The response if all light is reflected.
    pub all: Floats<S>,
}

impl<S: Simd> Ggx<S> {
    #[inline(always)]
    pub fn new(roughness: Floats<S>) -> Self {
        Self { alpha: roughness * roughness }
    }

    #[inline(always)]
    pub fn is_smooth(self) -> Mask<S> {
        self.alpha.simd_lt(1e-3)
    }

    /// The share of the facets that can be seen from a direction with this cosine.
    #[inline(always)]
    pub fn unmasked(self, cosine: Floats<S>) -> Floats<S> {
        let (cosine, square) = (cosine.abs(), self.alpha * self.alpha);
        2.0 * cosine / (cosine + (square + (1.0 - square) * cosine * cosine).sqrt())
    }

    /// The density of [`Self::sample`], divided by the cosine between the facet and the view.
    #[inline(always)]
    pub fn seen(self, at: &Facing<S>, facet: Vectors<S>) -> Floats<S> {
        let (cosine, square) = (at.normal.dot(facet), self.alpha * self.alpha);
        let spread = at.normal.cross(facet).length_squared() + square * cosine * cosine;
        (square * self.unmasked(at.cosine()) / (PI * spread * spread * at.cosine())).or(0.0, cosine.simd_gt(0.0))
    }

    #[inline(always)]
    pub fn reflection(self, at: &Facing<S>, direction: Vectors<S>) -> Reflection<S> {
        let (cosine, facet) = (at.normal.dot(direction), (at.view + direction).normalize());
        let (is_mirrored, pdf) = (cosine.simd_gt(0.0) & !self.is_smooth(), self.seen(at, facet) * 0.25);
        Reflection {
            cosine: facet.dot(at.view).or(1.0, is_mirrored),
            pdf: pdf.or(0.0, is_mirrored),
            all: (PI * pdf * self.unmasked(cosine)).or(0.0, is_mirrored),
        }
    }

    /// The normal of a facet that the viewer sees, by Dupuy and Benyoub's spherical caps.
    #[inline(always)]
    pub fn sample(self, at: &Facing<S>, u: &Draws<S>) -> Vectors<S> {
        if self.is_smooth().all_true() {
            return at.normal;
        }
        let view = self.stretched(at, at.view);
        let height = 1.0 - u[0] * (1.0 + view.dot(at.normal));
        let drawn = at.normal.about(sampling::on_sphere(height, (1.0 - height * height).max(0.0).sqrt(), u[1]));
        at.normal.or(self.stretched(at, drawn + view), self.is_smooth())
    }

    #[inline(always)]
    fn stretched(self, at: &Facing<S>, v: Vectors<S>) -> Vectors<S> {
        (v * self.alpha + at.normal * (at.normal.dot(v) * (1.0 - self.alpha))).normalize()
    }
}
