//! Rough surfaces as tiny mirrors, whose normals follow the GGX distribution.
//!
//! Light that one facet sends into another is not lost. It leaves in the same pattern as the light that gets away at once
//! (Turquin, 2019). So a value is divided by the [`super::albedo`] of one bounce, and a sample that is masked is drawn again.

use super::optics::fresnel;
use super::{Draws, Frame, albedo};
use crate::tracer::lanes::{Float, Lanes, Mask, Vector, branch, record, repeat};
use crate::tracer::sampling::{on_sphere, redrawn};
use std::f32::consts::PI;

/// After so many masked samples, the last that was on the right side is taken. Hardly any lane needs them all.
const MOST_DRAWS: u32 = 16;
/// Below this roughness a highlight is some fifteen times as bright as a matte surface. To whatever it
/// lights, it is a firefly.
const POLISHED: f32 = 0.36;
/// Below this alpha, the facets make a perfect mirror.
pub(super) const SMOOTH: f32 = 1e-3;

record! {
    pub(super) struct Ggx {
        pub alpha: Float<L>,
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

/// Where one facet sends the viewer's ray.
pub(super) struct Bounce<L: Lanes> {
    pub direction: Vector<L>,
    /// With the normal on the side that it is meant to leave by.
    pub cosine: Float<L>,
    /// A number in [0, 1) that had no say in the direction.
    pub spare: Float<L>,
}

impl<L: Lanes> Ggx<L> {
    #[inline(always)]
    pub fn new(roughness: Float<L>) -> Self {
        Self { alpha: roughness.square() }
    }

    #[inline(always)]
    pub fn roughness(self) -> Float<L> {
        self.alpha.sqrt()
    }

    #[inline(always)]
    pub fn is_smooth(self) -> Mask<L> {
        self.alpha.lt(SMOOTH)
    }

    #[inline(always)]
    pub fn is_polished(self) -> Mask<L> {
        self.alpha.lt(POLISHED * POLISHED)
    }

    /// What a dielectric with these facets mirrors of even light. Seen at a slant, a rough one mirrors far less than a
    /// smooth one.
    #[inline(always)]
    pub fn dielectric_albedo(self, cosine: Float<L>, ior: Float<L>) -> Float<L> {
        let smooth = branch!(self.is_smooth(), ior, fresnel(cosine, ior.recip()).0);
        branch!(!self.is_smooth(), smooth, albedo::of_coat(cosine, self.roughness(), ior.recip()))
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

    /// A direction in which light gets away. Its density is that of one `bounce`, times the share that is unmasked, divided
    /// by the albedo. `bounce` is given a facet and a number in [0, 1).
    #[inline(always)]
    pub fn sample_unmasked(
        self,
        at: &Frame<L>,
        u: &Draws<L>,
        is_smooth: Mask<L>,
        bounce: impl Fn(Vector<L>, Float<L>) -> Bounce<L>,
    ) -> Vector<L> {
        let first = bounce(is_smooth.select(at.normal, self.sample(at, u)), u[2]);
        let is_masked = branch!(!is_smooth, !is_smooth, self.masks(&first));
        let start = (first.direction, *u, is_masked.lanes().word(1));
        let (direction, ..) = repeat!(is_masked, start, |(earlier, u, draws), _| {
            let u = redrawn(u);
            let next = bounce(self.sample(at, &u), u[2]);
            let direction = next.cosine.gt(0.0).select(next.direction, earlier);
            ((direction, u, draws + 1), self.masks(&next) & draws.lt(MOST_DRAWS - 1))
        });
        direction
    }

    /// Whether, by chance, another facet is in the way.
    #[inline(always)]
    fn masks(self, bounce: &Bounce<L>) -> Mask<L> {
        bounce.cosine.le(0.0) | bounce.spare.ge(self.unmasked(bounce.cosine))
    }

    #[inline(always)]
    fn stretched(self, at: &Frame<L>, v: Vector<L>) -> Vector<L> {
        (v * self.alpha + at.normal * (at.normal.dot(v) * (1.0 - self.alpha))).normalize()
    }
}
