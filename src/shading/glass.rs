use super::optics::fresnel;
use super::{Bounce, Facing, Ggx, Response};
use crate::math::Rgb;
use glam::{Vec3, Vec3A};
use std::f32::consts::PI;

#[derive(Clone, Copy)]
pub struct Glass {
    /// Multiplies at each crossing.
    pub tint: Rgb,
    /// The share that is lost in a unit of length, as an exponent.
    pub absorption: Rgb,
    pub ior: f32,
    pub rough: Ggx,
}

impl Glass {
    pub fn is_smooth(&self, at: &Facing) -> bool {
        self.rough.is_smooth() || (at.ratio - 1.0).abs() < 1e-3
    }

    fn passed(&self, at: &Facing) -> Rgb {
        self.tint * at.gain
    }

    /// The mirrored and the bent ray of smooth glass, each with its whole share.
    pub fn both_ways(&self, at: &Facing) -> [Bounce; 2] {
        let (reflectance, cos_out) = fresnel(at.cosine(), at.ratio);
        [
            Bounce::sharp(at.mirrored(at.normal), Rgb::splat(reflectance)),
            Bounce::sharp(at.bent(at.normal, at.ratio, cos_out), self.passed(at) * (1.0 - reflectance)),
        ]
    }

    /// Walter's model.
    pub fn respond(&self, at: &Facing, direction: Vec3A) -> Response {
        if self.is_smooth(at) {
            return Response::default();
        }
        if let Some((cosine, pdf, all)) = self.rough.reflection(at, direction) {
            let reflectance = fresnel(cosine, at.ratio).0;
            return Response { matte: Rgb::ZERO, gloss: Rgb::splat(reflectance * all), pdf: reflectance * pdf };
        }
        let sum = at.view * at.ratio + direction;
        let facet = sum.normalize() * sum.dot(at.normal).signum();
        let (cos_in, cos_out) = (facet.dot(at.view), -facet.dot(direction));
        if !(cos_in > 0.0 && cos_out > 0.0) {
            return Response::default();
        }
        let pdf =
            (1.0 - fresnel(cos_in, at.ratio).0) * self.rough.seen(at, facet) * cos_in * cos_out / sum.length_squared();
        Response {
            matte: Rgb::ZERO,
            gloss: self.passed(at) * (PI * pdf * self.rough.unmasked(at.normal.dot(direction))),
            pdf,
        }
    }

    pub fn bounce(&self, at: &Facing, u: Vec3) -> Option<Bounce> {
        let facet = if self.is_smooth(at) { at.normal } else { self.rough.sample(at, u.truncate()) };
        let (reflectance, cos_out) = fresnel(facet.dot(at.view).max(1e-6), at.ratio);
        let is_mirrored = u.z < reflectance;
        let direction = if is_mirrored { at.mirrored(facet) } else { at.bent(facet, at.ratio, cos_out) }.normalize();
        if self.is_smooth(at) {
            return Some(Bounce::sharp(direction, if is_mirrored { Rgb::ONE } else { self.passed(at) }));
        }
        at.bounce(direction, self.respond(at, direction)).filter(|_| is_mirrored == (direction.dot(at.normal) > 0.0))
    }
}
