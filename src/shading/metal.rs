use super::{Bounce, Facing, Ggx, Response};
use crate::math::Rgb;
use glam::{Vec3, Vec3A};

#[derive(Clone, Copy)]
pub struct Metal {
    pub color: Rgb,
    pub rough: Ggx,
}

impl Metal {
    /// Schlick's Fresnel.
    fn reflectance(&self, cosine: f32) -> Rgb {
        self.color.lerp(Rgb::ONE, (1.0 - cosine).max(0.0).powi(5))
    }

    pub fn respond(&self, at: &Facing, direction: Vec3A) -> Response {
        let Some((cosine, pdf, all)) = self.rough.reflection(at, direction) else { return Response::default() };
        Response { matte: Rgb::ZERO, gloss: self.reflectance(cosine) * all, pdf }
    }

    pub fn bounce(&self, at: &Facing, u: Vec3) -> Option<Bounce> {
        let direction = at.mirrored(self.rough.sample(at, u.truncate()));
        if self.rough.is_smooth() {
            return Some(Bounce::sharp(direction, self.reflectance(at.cosine())));
        }
        at.bounce(direction, self.respond(at, direction))
    }
}
