//! What a material is asked, and what it answers.

use crate::math::{Rgb, sampling};
use glam::{Vec2, Vec3A};
use std::f32::consts::FRAC_1_PI;

/// A point that is being shaded.
#[derive(Clone, Copy)]
pub struct Facing {
    /// On the viewer's side.
    pub normal: Vec3A,
    /// Towards the viewer.
    pub view: Vec3A,
    /// For glass: the index on the viewer's side, divided by that on the other.
    pub ratio: f32,
    /// For glass: what radiance is multiplied by as it comes through. It is denser in the denser glass.
    pub gain: f32,
    pub is_outside: bool,
    /// Whether rays go on from matte parts too, and not from glossy ones alone.
    pub follows_all: bool,
}

/// What shows of a light that would make a white matte surface that faces it show 1: pi times the BSDF and the cosine.
#[derive(Clone, Copy, Default)]
pub struct Response {
    pub matte: Rgb,
    pub gloss: Rgb,
    /// The density with which a bounce goes that way.
    pub pdf: f32,
}

#[derive(Clone, Copy)]
pub struct Bounce {
    pub direction: Vec3A,
    /// The share of the light from there that shows, divided by its chance.
    pub weight: Rgb,
    /// It is 0 for a perfect mirror or a perfect refraction.
    pub pdf: f32,
}

impl Facing {
    #[inline(always)]
    pub fn cosine(&self) -> f32 {
        self.normal.dot(self.view).max(1e-6)
    }

    #[inline(always)]
    pub fn mirrored(&self, about: Vec3A) -> Vec3A {
        about * (2.0 * about.dot(self.view)) - self.view
    }

    /// `cos_out` is what [`super::optics::fresnel`] gives.
    #[inline(always)]
    pub fn bent(&self, about: Vec3A, ratio: f32, cos_out: f32) -> Vec3A {
        about * (ratio * about.dot(self.view) - cos_out) - self.view * ratio
    }

    #[inline(always)]
    pub fn lambert(&self, color: Rgb, direction: Vec3A) -> Response {
        let cosine = self.normal.dot(direction).max(0.0);
        Response {
            matte: color * cosine,
            gloss: Rgb::ZERO,
            pdf: if self.follows_all { cosine * FRAC_1_PI } else { 0.0 },
        }
    }

    #[inline(always)]
    pub fn diffuse(&self, color: Rgb, u: Vec2) -> Bounce {
        let cosine = (1.0 - u.x).sqrt();
        Bounce {
            direction: sampling::about(self.normal, sampling::disc(u).extend(cosine).into()),
            weight: color,
            pdf: cosine * FRAC_1_PI,
        }
    }

    /// The bounce in a direction that was drawn with the response's density.
    #[inline]
    pub fn bounce(&self, direction: Vec3A, response: Response) -> Option<Bounce> {
        let followed = if self.follows_all { response.gloss + response.matte } else { response.gloss };
        (response.pdf > 0.0).then(|| Bounce {
            direction,
            weight: followed * (FRAC_1_PI / response.pdf),
            pdf: response.pdf,
        })
    }
}

impl Bounce {
    #[inline]
    pub fn sharp(direction: Vec3A, weight: Rgb) -> Self {
        Self { direction, weight, pdf: 0.0 }
    }
}
