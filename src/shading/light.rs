//! Lights that are no shapes. One with a size shows in mirrors, but not to the camera, and casts no shadow.

use super::{Cap, Reach, Reaches};
use crate::math::wide::{Colors, Doubles, Floats, Points, kernel, narrow};
use crate::math::{Ray, Rgb};
use fearless_simd::prelude::*;
use glam::{DAffine3, DVec3, Vec2};
use std::f64::consts::PI;

#[derive(Clone)]
pub enum Light {
    Point {
        position: DVec3,
        color: Rgb,
        falloff: bool,
        radius: f64,
        beam: Option<Box<Beam>>,
    },
    /// `sine` is that of the disc's radius.
    Sun {
        direction: DVec3,
        color: Rgb,
        sine: f64,
    },
}

/// A spot's cone: full within the inner cosine, and dark past the outer.
#[derive(Clone)]
pub struct Beam {
    pub axis: DVec3,
    pub cosines: [f64; 2],
}

/// A light whose radius has a smaller squared sine than this is taken to have no size.
const POINT: f64 = 1e-14;

impl Light {
    /// As if it had no size; and the squared sine of its radius from there, which is 0 from inside it.
    #[inline(always)]
    fn middle(&self, point: DVec3) -> (Reach, f64) {
        match self {
            Self::Point { position, color, falloff, radius, beam } => {
                let distance = position.distance(point);
                let (direction, sine) = ((*position - point) * distance.recip(), radius * distance.recip());
                let mut value = if *falloff { *color / (distance * distance) as f32 } else { *color };
                if let Some(Beam { axis, cosines: [inner, outer] }) = beam.as_deref() {
                    let t = ((-direction.dot(*axis) - outer) / (inner - outer).max(1e-15)).clamp(0.0, 1.0);
                    value *= (t * t * (3.0 - 2.0 * t)) as f32;
                }
                (Reach { direction, distance, value, pdf: 0.0 }, if sine < 1.0 { sine * sine } else { 0.0 })
            }
            Self::Sun { direction, color, sine } => {
                (Reach { direction: -*direction, distance: f64::INFINITY, value: *color, pdf: 0.0 }, sine * sine)
            }
        }
    }

    #[inline]
    pub fn has_size(&self) -> bool {
        matches!(self, Self::Point { radius: size, .. } | Self::Sun { sine: size, .. } if *size > 0.0)
    }

    #[inline(always)]
    pub fn reach(&self, point: DVec3, u: Vec2) -> Reach {
        let (middle, sine_squared) = self.middle(point);
        if sine_squared < POINT {
            return middle;
        }
        let cap = Cap::new(middle.direction, sine_squared);
        let (direction, pdf) = (cap.sample(u), cap.pdf());
        let distance = middle.distance * cap.to_ball(direction);
        Reach { direction, distance, value: middle.value / (sine_squared * PI * pdf) as f32, pdf: pdf as f32 }
    }

    /// As [`Self::reach`], for eight points.
    pub fn reaches<S: Simd>(&self, points: &Points<S>, u: &[Floats<S>; 2]) -> Reaches<S> {
        let simd = points.x.simd;
        kernel!(simd, {
            let (middle, sine) = match self {
                Self::Point { position, color, falloff, radius, beam } => {
                    let offset = Points::splat(simd, *position) - *points;
                    let (distance, mut value) = (offset.length_squared().sqrt(), Colors::splat(simd, *color));
                    let (direction, sine) = (offset * distance.recip(), distance.recip() * *radius);
                    if *falloff {
                        value = value * narrow(distance * distance).recip();
                    }
                    if let Some(Beam { axis, cosines: [inner, outer] }) = beam.as_deref() {
                        let t = (-direction.dot(Points::splat(simd, *axis)) - *outer) / (inner - outer).max(1e-15);
                        let t = narrow(t).max(0.0).min(1.0);
                        value = value * (t * t * (3.0 - 2.0 * t));
                    }
                    (Reaches { direction, distance, value, pdf: Floats::splat(simd, 0.0) }, sine)
                }
                Self::Sun { sine, .. } => {
                    (Reaches::splat(simd, &self.middle(DVec3::ZERO).0), Doubles::splat(simd, *sine))
                }
            };
            if !self.has_size() {
                return middle;
            }
            let is_outside = sine.simd_lt(if let Self::Sun { .. } = self { f64::INFINITY } else { 1.0 });
            let mut spread = middle.spread(sine * sine, *u);
            spread.value = spread.value * (narrow(sine * sine * PI) * spread.pdf).recip();
            spread.or(middle, crate::math::wide::narrow_mask((sine * sine).simd_ge(POINT) & is_outside))
        })
    }

    /// The radiance that a ray finds in it before `far`, and the density of [`Self::reach`] for that direction.
    ///
    /// A beam, and the lack of falloff, make the radiance depend on the point that is lit. Where a ray has come through
    /// glass or off a mirror, the light sees that point `behind` the ray's origin.
    pub fn seen(&self, ray: &Ray, behind: f64, far: f64) -> Option<(Rgb, f32)> {
        let (middle, sine_squared) = self.middle(ray.at(-behind));
        let cap = Cap::new(middle.direction, sine_squared);
        let is_in_reach = || (0.0..=far).contains(&(middle.distance * cap.to_ball(ray.direction) - behind));
        let is_seen = sine_squared >= POINT && cap.holds(ray.direction) && is_in_reach();
        is_seen.then(|| (middle.value / sine_squared as f32, cap.pdf() as f32))
    }

    pub fn transformed(&self, transform: &DAffine3) -> Self {
        let mut light = self.clone();
        match &mut light {
            Self::Point { position, radius, beam, .. } => {
                (*position, *radius) =
                    (transform.transform_point3(*position), *radius * transform.matrix3.determinant().abs().cbrt());
                beam.iter_mut().for_each(|beam| beam.axis = transform.transform_vector3(beam.axis).normalize());
            }
            Self::Sun { direction, .. } => *direction = transform.transform_vector3(*direction).normalize(),
        }
        light
    }
}
