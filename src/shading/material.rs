use super::{Bounce, Facing, Glass, Metal, Pattern, Phong, Plastic, Response};
use crate::math::Rgb;
use glam::{Vec3, Vec3A};
use std::sync::Arc;

/// How a surface treats light at one point.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Finish {
    Matte(Rgb),
    Phong(Phong),
    Unlit(Rgb),
    Metal(Metal),
    Glass(Glass),
    Plastic(Plastic),
    /// What it shows, and whether it does so at the back too.
    Emissive(Rgb, bool),
}

impl Finish {
    /// What it shows with no light at all.
    #[inline(always)]
    pub fn glow(&self, is_outside: bool) -> Rgb {
        match self {
            Self::Unlit(color) => *color,
            Self::Phong(phong) => phong.ambient,
            Self::Emissive(color, is_two_sided) if is_outside || *is_two_sided => *color,
            _ => Rgb::ZERO,
        }
    }

    /// Whether a light can show on it other than in a perfect mirror.
    #[inline(always)]
    pub fn takes_light(&self, at: &Facing) -> bool {
        match self {
            Self::Matte(_) | Self::Plastic(_) => true,
            Self::Phong(phong) => phong.diffuse + phong.specular != Rgb::ZERO,
            Self::Metal(metal) => !metal.rough.is_smooth(),
            Self::Glass(glass) => !glass.is_smooth(at),
            Self::Unlit(_) | Self::Emissive(..) => false,
        }
    }

    /// Its colour, for a denoiser to go by; or none, if it shows other things.
    pub fn albedo(&self, at: &Facing) -> Option<Rgb> {
        match self {
            Self::Matte(color) | Self::Unlit(color) => Some(*color),
            Self::Emissive(..) => Some(self.glow(at.is_outside)),
            Self::Plastic(plastic) => Some(plastic.color + 0.05),
            Self::Phong(phong) => Some(phong.diffuse + phong.ambient).filter(|color| *color != Rgb::ZERO),
            Self::Metal(Metal { color, .. }) | Self::Glass(Glass { tint: color, .. }) => {
                self.takes_light(at).then_some(*color)
            }
        }
    }

    #[inline(always)]
    pub fn respond(&self, at: &Facing, direction: Vec3A) -> Response {
        match self {
            Self::Matte(color) => at.lambert(*color, direction),
            Self::Phong(phong) => phong.respond(at, direction),
            Self::Metal(metal) => metal.respond(at, direction),
            Self::Glass(glass) => glass.respond(at, direction),
            Self::Plastic(plastic) => plastic.respond(at, direction),
            Self::Unlit(_) | Self::Emissive(..) => Response::default(),
        }
    }

    /// The way on that three numbers in [0, 1) pick.
    #[inline(always)]
    pub fn bounce(&self, at: &Facing, u: Vec3) -> Option<Bounce> {
        match self {
            Self::Matte(color) => Some(at.diffuse(*color, u.truncate())),
            Self::Phong(phong) => phong.bounce(at, u),
            Self::Metal(metal) => metal.bounce(at, u),
            Self::Glass(glass) => glass.bounce(at, u),
            Self::Plastic(plastic) => plastic.bounce(at, u),
            Self::Unlit(_) | Self::Emissive(..) => None,
        }
    }
}

/// What a shape is made of. It takes 16 bytes, and the commonest kind needs no allocation.
#[derive(Clone)]
pub enum Material {
    Matte(Vec3),
    Plain(Arc<Finish>),
    Pattern(Arc<Pattern>),
}

impl Material {
    pub const DEFAULT: Self = Self::Matte(Vec3::splat(0.8));

    /// That of a pattern is only typical of it.
    #[inline]
    pub fn finish(&self) -> Finish {
        match self {
            Self::Matte(color) => Finish::Matte((*color).into()),
            Self::Plain(finish) => **finish,
            Self::Pattern(pattern) => pattern.typical(),
        }
    }
}

impl From<Finish> for Material {
    #[inline]
    fn from(finish: Finish) -> Self {
        match finish {
            Finish::Matte(color) => Self::Matte(color.into()),
            other => Self::Plain(Arc::new(other)),
        }
    }
}
