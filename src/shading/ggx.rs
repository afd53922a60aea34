//! Rough surfaces as tiny mirrors, whose normals follow the GGX distribution.

use super::Facing;
use crate::math::sampling;
use glam::{Vec2, Vec3A};
use std::f32::consts::PI;

#[derive(Clone, Copy)]
pub struct Ggx {
    alpha: f32,
}

impl Ggx {
    pub fn new(roughness: f32) -> Self {
        Self { alpha: roughness * roughness }
    }

    #[inline]
    pub fn is_smooth(self) -> bool {
        self.alpha < 1e-3
    }

    /// The share of the facets that can be seen from a direction with this cosine.
    #[inline]
    pub fn unmasked(self, cosine: f32) -> f32 {
        let (cosine, square) = (cosine.abs(), self.alpha * self.alpha);
        2.0 * cosine / (cosine + (square + (1.0 - square) * cosine * cosine).sqrt())
    }

    /// The density of [`Self::sample`], divided by the cosine between the facet and the view.
    #[inline]
    pub fn seen(self, at: &Facing, facet: Vec3A) -> f32 {
        let (cosine, square) = (at.normal.dot(facet), self.alpha * self.alpha);
        let spread = at.normal.cross(facet).length_squared() + square * cosine * cosine;
        if cosine > 0.0 { square * self.unmasked(at.cosine()) / (PI * spread * spread * at.cosine()) } else { 0.0 }
    }

    /// For a mirrored direction: the cosine at the facet, the density, and the response if all light is reflected.
    #[inline]
    pub fn reflection(self, at: &Facing, direction: Vec3A) -> Option<(f32, f32, f32)> {
        let cosine = Some(at.normal.dot(direction)).filter(|cosine| *cosine > 0.0 && !self.is_smooth())?;
        let facet = (at.view + direction).normalize();
        let pdf = self.seen(at, facet) / 4.0;
        Some((facet.dot(at.view), pdf, PI * pdf * self.unmasked(cosine)))
    }

    /// The normal of a facet that the viewer sees, by Dupuy and Benyoub's spherical caps.
    #[inline]
    pub fn sample(self, at: &Facing, u: Vec2) -> Vec3A {
        if self.is_smooth() {
            return at.normal;
        }
        let stretched = |v: Vec3A| (v * self.alpha + at.normal * (at.normal.dot(v) * (1.0 - self.alpha))).normalize();
        let view = stretched(at.view);
        let height = 1.0 - u.x * (1.0 + view.dot(at.normal));
        stretched(
            sampling::about(
                at.normal,
                (sampling::circle(u.y) * (1.0 - height * height).max(0.0).sqrt()).extend(height).into(),
            ) + view,
        )
    }
}
