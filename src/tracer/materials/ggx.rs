//! Rough surfaces as tiny mirrors, whose normals follow the GGX distribution.

use super::{Draws, Frame};
use crate::tracer::lanes::{Float, Lanes, Mask, Vector, branch, record};
use crate::tracer::sampling::on_sphere;
use std::f32::consts::PI;

record! {
    pub(super) struct Ggx {
        alpha: Float<L>,
    }
}

/// How the facets mirror light from a direction. Both the density and the value are 0 where they do not.
pub(super) struct Reflection<L: Lanes> {
    /// At the facet.
    pub cosine: Float<L>,
    pub pdf: Float<L>,
    /// The value if the facets reflect all light.
    pub value: Float<L>,
}

impl<L: Lanes> Ggx<L> {
    #[inline(always)]
    pub fn new(roughness: Float<L>) -> Self {
        Self { alpha: roughness.square() }
    }

    #[inline(always)]
    pub fn is_smooth(self) -> Mask<L> {
        self.alpha.lt(1e-3)
    }

    /// Smith's masking: the share of the facets that can be seen from a direction with this cosine.
    #[inline(always)]
    pub fn unmasked(self, cosine: Float<L>) -> Float<L> {
        let cosine = cosine.abs();
        let square = self.alpha.square();
        2.0 * cosine / (cosine + (square + (1.0 - square) * cosine * cosine).sqrt())
    }

    /// The density of [`Self::sample`], divided by the cosine between the facet and the view.
    #[inline(always)]
    pub fn visible_density(self, at: &Frame<L>, facet: Vector<L>) -> Float<L> {
        let cosine = at.normal.dot(facet);
        let square = self.alpha.square();
        let spread = at.normal.cross(facet).length_squared() + square * cosine * cosine;
        cosine.gt(0.0).select(square * self.unmasked(at.cosine()) / (PI * spread * spread * at.cosine()), 0.0)
    }

    #[inline(always)]
    pub fn reflection(self, at: &Frame<L>, direction: Vector<L>) -> Reflection<L> {
        let cosine = at.normal.dot(direction);
        let facet = (at.view + direction).normalize();
        let is_mirrored = cosine.gt(0.0) & !self.is_smooth();
        let pdf = self.visible_density(at, facet) * 0.25;
        Reflection {
            cosine: is_mirrored.select(facet.dot(at.view), 1.0),
            pdf: is_mirrored.select(pdf, 0.0),
            value: is_mirrored.select(PI * pdf * self.unmasked(cosine), 0.0),
        }
    }

    /// The normal of a facet that the viewer sees, by Dupuy and Benyoub's spherical caps.
    #[inline(always)]
    pub fn sample(self, at: &Frame<L>, u: &Draws<L>) -> Vector<L> {
        branch!(!self.is_smooth(), at.normal, {
            let view = self.stretched(at, at.view);
            let height = 1.0 - u[0] * (1.0 + view.dot(at.normal));
            let drawn = at.normal.about(on_sphere(height, (1.0 - height.square()).safe_sqrt(), u[1]));
            self.stretched(at, drawn + view)
        })
    }

    #[inline(always)]
    fn stretched(self, at: &Frame<L>, v: Vector<L>) -> Vector<L> {
        (v * self.alpha + at.normal * (at.normal.dot(v) * (1.0 - self.alpha))).normalize()
    }
}
