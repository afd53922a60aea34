use super::optics::fresnel;
use super::{Bounce, Facing, Ggx, Response};
use crate::math::Rgb;
use glam::{Vec3, Vec3A};

/// A clear coat over matte, which gets the light that the coat lets through.
#[derive(Clone, Copy)]
pub struct Plastic {
    pub color: Rgb,
    pub rough: Ggx,
    /// At least 1.
    pub ior: f32,
}

impl Plastic {
    fn coat(&self, cosine: f32) -> f32 {
        fresnel(cosine, self.ior.recip()).0
    }

    /// How often a bounce comes from the coat.
    fn coat_chance(&self, at: &Facing) -> f32 {
        let coat = self.coat(at.cosine()).max(0.15);
        if at.follows_all { coat / (coat + (1.0 - coat) * self.color.max_element()) } else { 1.0 }
    }

    /// What the matte part gives back of even light.
    pub fn base(&self, at: &Facing) -> Rgb {
        self.color * (1.0 - self.coat(at.cosine()))
    }

    pub fn respond(&self, at: &Facing, direction: Vec3A) -> Response {
        // A fit to the coat's mean reflectance, kept just under it.
        let mean = 0.99 * (self.ior - 1.0) / (4.085_67 + 1.000_71 * self.ior);
        let through = (1.0 - self.coat(at.normal.dot(direction).max(1e-6))) / (1.0 - mean);
        let (base, chance) = (at.lambert(self.base(at) * through, direction), self.coat_chance(at));
        let (cosine, pdf, all) = self.rough.reflection(at, direction).unwrap_or((1.0, 0.0, 0.0));
        Response { gloss: Rgb::splat(self.coat(cosine) * all), pdf: chance * pdf + (1.0 - chance) * base.pdf, ..base }
    }

    pub fn bounce(&self, at: &Facing, u: Vec3) -> Option<Bounce> {
        let chance = self.coat_chance(at);
        if u.z < chance && self.rough.is_smooth() {
            return Some(Bounce::sharp(at.mirrored(at.normal), Rgb::splat(self.coat(at.cosine()) / chance)));
        }
        let direction = if u.z < chance {
            at.mirrored(self.rough.sample(at, u.truncate()))
        } else {
            at.diffuse(self.color, u.truncate()).direction
        };
        at.bounce(direction, self.respond(at, direction))
    }
}
