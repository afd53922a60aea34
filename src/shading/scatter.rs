//! What a material is asked, and what it answers: at eight points at once.

use crate::math::wide::{Colors, Either, Floats, LANES, Mask, Vectors, is_one};
use crate::math::{Rgb, sampling};
use fearless_simd::prelude::*;
use std::f32::consts::FRAC_1_PI;

/// Materials of one kind, one for each lane.
pub struct Eight<'a, S, T> {
    pub(super) simd: S,
    all: [&'a T; LANES],
    is_one: bool,
}

impl<'a, S: Simd, T> Eight<'a, S, T> {
    #[inline(always)]
    pub(super) fn new(simd: S, all: [&'a T; LANES]) -> Self {
        Self { simd, all, is_one: is_one(&all) }
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> &'a T {
        self.all[lane]
    }

    #[inline(always)]
    pub(super) fn number(&self, of: impl Fn(&T) -> f32) -> Floats<S> {
        if self.is_one {
            Floats::splat(self.simd, of(self.all[0]))
        } else {
            Floats::from_fn(self.simd, |lane| of(self.all[lane]))
        }
    }

    #[inline(always)]
    pub(super) fn color(&self, of: impl Fn(&T) -> Rgb) -> Colors<S> {
        if self.is_one {
            Colors::splat(self.simd, of(self.all[0]))
        } else {
            Colors::gather(self.simd, |lane| of(self.all[lane]))
        }
    }
}

/// Points that are being shaded.
#[derive(Clone, Copy)]
pub struct Facing<S: Simd> {
    /// On the viewer's side.
    pub normal: Vectors<S>,
    /// Towards the viewer.
    pub view: Vectors<S>,
    /// For glass: the index on the viewer's side, divided by that on the other.
    pub ratio: Floats<S>,
    /// For glass: what radiance is multiplied by as it comes through. It is denser in the denser glass.
    pub gain: Floats<S>,
    pub is_outside: Mask<S>,
    /// Whether rays go on from matte parts too, and not from glossy ones alone.
    pub follows_all: bool,
}

/// What shows of a light that would make a white matte surface that faces it show 1: pi times the BSDF and the cosine.
#[derive(Clone, Copy)]
pub struct Response<S: Simd> {
    pub matte: Colors<S>,
    pub gloss: Colors<S>,
    /// The density with which a bounce goes that way.
    pub pdf: Floats<S>,
}

#[derive(Clone, Copy)]
pub struct Bounce<S: Simd> {
    pub direction: Vectors<S>,
    /// The share of the light from there that shows, divided by its chance. It is zero where no ray goes on.
    pub weight: Colors<S>,
    /// It is 0 for a perfect mirror or a perfect refraction.
    pub pdf: Floats<S>,
}

/// Numbers in [0, 1) that pick a bounce: two for its direction, and one for its kind.
pub type Draws<S> = [Floats<S>; 3];

impl<S: Simd> Facing<S> {
    #[inline(always)]
    pub fn cosine(&self) -> Floats<S> {
        self.normal.dot(self.view).max(1e-6)
    }

    #[inline(always)]
    pub fn mirrored(&self, about: Vectors<S>) -> Vectors<S> {
        about * (2.0 * about.dot(self.view)) - self.view
    }

    /// `cos_out` is what [`super::optics::fresnel`] gives.
    #[inline(always)]
    pub fn bent(&self, about: Vectors<S>, ratio: Floats<S>, cos_out: Floats<S>) -> Vectors<S> {
        about * (ratio * about.dot(self.view) - cos_out) - self.view * ratio
    }

    #[inline(always)]
    pub fn lambert(&self, color: Colors<S>, direction: Vectors<S>) -> Response<S> {
        let cosine = self.normal.dot(direction).max(0.0);
        let pdf = cosine * if self.follows_all { FRAC_1_PI } else { 0.0 };
        Response { matte: color * cosine, gloss: Colors::splat(cosine.simd, Rgb::ZERO), pdf }
    }

    #[inline(always)]
    pub fn diffuse(&self, color: Colors<S>, u: &Draws<S>) -> Bounce<S> {
        let cosine = (1.0 - u[0]).sqrt();
        let direction = self.normal.about(sampling::on_sphere(cosine, u[0].sqrt(), u[1]));
        Bounce { direction, weight: color, pdf: cosine * FRAC_1_PI }
    }

    /// The bounce in a direction that was drawn with the response's density.
    #[inline(always)]
    pub fn bounce(&self, direction: Vectors<S>, Response { matte, gloss, pdf }: Response<S>) -> Bounce<S> {
        let followed = if self.follows_all { gloss + matte } else { gloss };
        Bounce { direction, weight: followed * (FRAC_1_PI / pdf), pdf }.only(pdf.simd_gt(0.0))
    }
}

impl<S: Simd> Response<S> {
    #[inline(always)]
    pub fn glossy(gloss: Colors<S>, pdf: Floats<S>) -> Self {
        Self { matte: Colors::splat(pdf.simd, Rgb::ZERO), gloss, pdf }
    }
}

impl<S: Simd> Bounce<S> {
    #[inline(always)]
    pub fn sharp(direction: Vectors<S>, weight: Colors<S>) -> Self {
        Self { direction, weight, pdf: Floats::splat(weight.x.simd, 0.0) }
    }

    /// No ray goes on where the mask is off.
    #[inline(always)]
    pub fn only(self, mask: Mask<S>) -> Self {
        Self { weight: self.weight.only(mask), pdf: self.pdf.or(0.0, mask), ..self }
    }

    /// Itself where the mask is on, and elsewhere `other`.
    #[inline(always)]
    pub fn or(self, other: Self, unless: Mask<S>) -> Self {
        Self {
            direction: self.direction.or(other.direction, unless),
            weight: self.weight.or(other.weight, unless),
            pdf: unless.select(self.pdf, other.pdf),
        }
    }
}
