use super::{Glass, Metal, Pattern, Phong, Plastic};
use crate::math::Rgb;
use glam::Vec3;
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
