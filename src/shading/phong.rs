use super::optics::fresnel;
use super::{Bounce, Facing, Response};
use crate::math::{Rgb, sampling};
use glam::{Vec3, Vec3A};
use std::f32::consts::{FRAC_1_PI, TAU};

/// The classic model: each term is given by hand, and nothing keeps their sum below 1.
#[derive(Clone, Copy)]
pub struct Phong {
    pub ambient: Rgb,
    pub diffuse: Rgb,
    pub specular: Rgb,
    pub reflect: Rgb,
    pub refract: Rgb,
    pub shininess: f32,
    pub ior: f32,
    pub fresnel: bool,
}

impl Phong {
    /// The mirrored and the bent ray, each with its share.
    #[inline]
    pub fn both_ways(&self, at: &Facing) -> [Bounce; 2] {
        let mirrored = |share: Rgb| Bounce::sharp(at.mirrored(at.normal), share);
        if !self.fresnel && self.refract == Rgb::ZERO {
            return [mirrored(self.reflect), mirrored(Rgb::ZERO)];
        }
        let ratio = if at.is_outside { self.ior.recip() } else { self.ior };
        let (reflectance, cos_out) = fresnel(at.cosine(), ratio);
        let (kr, kt) = if self.fresnel { (reflectance, 1.0 - reflectance) } else { (1.0, 1.0) };
        if cos_out == 0.0 {
            return [mirrored(self.reflect * kr + self.refract * kt), mirrored(Rgb::ZERO)];
        }
        [mirrored(self.reflect * kr), Bounce::sharp(at.bent(at.normal, ratio, cos_out), self.refract * kt)]
    }

    /// The most that it gives back of even light by each term: diffuse, specular, mirrored and bent.
    pub fn shares(&self, at: &Facing) -> [f32; 4] {
        let [mirrored, bent] = self.both_ways(at).map(|bounce| bounce.weight.max_element());
        [self.diffuse.max_element(), self.specular.max_element() * 2.0 / (self.shininess + 1.0), mirrored, bent]
    }

    #[inline(always)]
    pub fn respond(&self, at: &Facing, direction: Vec3A) -> Response {
        let (facing, along) = (at.normal.dot(direction), at.mirrored(at.normal).dot(direction));
        if facing <= 0.0 {
            return Response::default();
        }
        // A highlight is taken as over where it falls below exp(-20).
        let is_lit = along > 0.0 && self.specular != Rgb::ZERO && (1.0 - along) * self.shininess < 20.0;
        let lobe = if is_lit { along.min(1.0).powf(self.shininess) } else { 0.0 };
        let mut pdf = 0.0;
        if at.follows_all {
            let shares = self.shares(at);
            pdf = (shares[0] * facing * FRAC_1_PI + shares[1] * lobe * (self.shininess + 1.0) / TAU)
                / shares.iter().sum::<f32>().max(1e-30);
        }
        Response { matte: self.diffuse * facing + self.specular * lobe, gloss: Rgb::ZERO, pdf }
    }

    pub fn bounce(&self, at: &Facing, u: Vec3) -> Option<Bounce> {
        let [diffuse, specular, mirrored, bent] = self.shares(at);
        let total = diffuse + specular + mirrored + bent;
        let direction = match u.z * total {
            pick if pick < diffuse => at.diffuse(self.diffuse, u.truncate()).direction,
            pick if pick < diffuse + specular => {
                let cosine = (1.0 - u.x).powf((self.shininess + 1.0).recip());
                sampling::about(
                    at.mirrored(at.normal),
                    (sampling::circle(u.y) * (1.0 - cosine * cosine).sqrt()).extend(cosine).into(),
                )
            }
            pick => {
                let way = self.both_ways(at)[usize::from(pick >= diffuse + specular + mirrored)];
                return (way.weight != Rgb::ZERO)
                    .then(|| Bounce::sharp(way.direction, way.weight * (total / way.weight.max_element())));
            }
        };
        at.bounce(direction, self.respond(at, direction))
    }
}
