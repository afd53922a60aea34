//! The finishes at eight points.

use super::{Bounce, Draws, Eight, Facing, Finish, Glass, Metal, Phong, Plastic, Response};
use crate::math::Rgb;
use crate::math::wide::{Colors, Floats, LANES, Mask, Vectors, bits_where, some};
use fearless_simd::prelude::*;

/// All of one kind.
pub enum Finishes<'a, S: Simd> {
    Matte(Colors<S>),
    Phong(Eight<'a, S, Phong>),
    Metal(Eight<'a, S, Metal>),
    Glass(Eight<'a, S, Glass>),
    Plastic(Eight<'a, S, Plastic>),
    Unlit(Colors<S>),
    /// What the side in view shows.
    Emissive(Colors<S>),
}

impl<'a, S: Simd> Finishes<'a, S> {
    /// The finishes that are of the same kind as that of one lane, and a bit for each of their lanes.
    #[inline(always)]
    pub fn like(lane: usize, all: &[&'a Finish; LANES], is_outside: Mask<S>) -> (Self, u64) {
        let (simd, kind) = (is_outside.token(), std::mem::discriminant(all[lane]));
        macro_rules! those {
            ($kind:ident) => {
                some(|lane| if let Finish::$kind(own, ..) = all[lane] { Some(own) } else { None })
                    .expect("one lane is of its own kind")
                    .0
            };
        }
        macro_rules! colors {
            ($kind:ident) => {{
                let colors = those!($kind);
                Colors::gather(simd, |lane| *colors[lane])
            }};
        }
        let finishes = match all[lane] {
            Finish::Matte(_) => Self::Matte(colors!(Matte)),
            Finish::Phong(_) => Self::Phong(Eight::new(simd, those!(Phong))),
            Finish::Metal(_) => Self::Metal(Eight::new(simd, those!(Metal))),
            Finish::Glass(_) => Self::Glass(Eight::new(simd, those!(Glass))),
            Finish::Plastic(_) => Self::Plastic(Eight::new(simd, those!(Plastic))),
            Finish::Unlit(_) => Self::Unlit(colors!(Unlit)),
            Finish::Emissive(..) => {
                let is_two_sided =
                    Mask::from_bitmask(simd, bits_where(|lane| matches!(all[lane], Finish::Emissive(_, true))));
                Self::Emissive(colors!(Emissive).only(is_outside | is_two_sided))
            }
        };
        (finishes, bits_where(|lane| std::mem::discriminant(all[lane]) == kind))
    }

    /// What they show with no light at all, if they are of a kind that may.
    #[inline(always)]
    pub fn glow(&self) -> Option<Colors<S>> {
        match self {
            Self::Unlit(color) | Self::Emissive(color) => Some(*color),
            Self::Phong(phong) => Some(phong.color(|phong| phong.ambient)),
            _ => None,
        }
    }

    /// Where a light can show on them other than in a perfect mirror.
    #[inline(always)]
    pub fn take_light(&self, at: &Facing<S>) -> Mask<S> {
        match self {
            Self::Matte(_) | Self::Plastic(_) => Mask::splat(at.gain.simd, true),
            Self::Phong(phong) => phong.color(|phong| phong.diffuse + phong.specular).is_any(),
            Self::Metal(metal) => !metal.facets().is_smooth(),
            Self::Glass(glass) => !glass.is_smooth(at),
            Self::Unlit(_) | Self::Emissive(_) => Mask::splat(at.gain.simd, false),
        }
    }

    /// Their colours, for a denoiser to go by, and where they have one and do not just show other things.
    #[inline(always)]
    pub fn albedo(&self, at: &Facing<S>) -> (Colors<S>, Mask<S>) {
        let all = Mask::splat(at.gain.simd, true);
        match self {
            Self::Matte(color) | Self::Unlit(color) | Self::Emissive(color) => (*color, all),
            Self::Plastic(plastic) => (plastic.color(|plastic| plastic.color + 0.05), all),
            Self::Phong(phong) => {
                let color = phong.color(|phong| phong.diffuse + phong.ambient);
                (color, color.is_any())
            }
            Self::Metal(metal) => (metal.color(|metal| metal.color), self.take_light(at)),
            Self::Glass(glass) => (glass.color(|glass| glass.tint), self.take_light(at)),
        }
    }

    #[inline(always)]
    pub fn respond(&self, at: &Facing<S>, direction: &Vectors<S>) -> Response<S> {
        match self {
            Self::Matte(color) => at.lambert(*color, *direction),
            Self::Phong(phong) => phong.respond(at, direction),
            Self::Metal(metal) => metal.respond(at, direction),
            Self::Glass(glass) => glass.respond(at, direction),
            Self::Plastic(plastic) => plastic.respond(at, direction),
            Self::Unlit(_) | Self::Emissive(_) => {
                Response::glossy(Colors::splat(at.gain.simd, Rgb::ZERO), Floats::splat(at.gain.simd, 0.0))
            }
        }
    }

    #[inline(always)]
    pub fn bounce(&self, at: &Facing<S>, u: &Draws<S>) -> Bounce<S> {
        match self {
            Self::Matte(color) => at.diffuse(*color, u),
            Self::Phong(phong) => phong.bounce(at, u),
            Self::Metal(metal) => metal.bounce(at, u),
            Self::Glass(glass) => glass.bounce(at, u),
            Self::Plastic(plastic) => plastic.bounce(at, u),
            Self::Unlit(_) | Self::Emissive(_) => Bounce::sharp(at.normal, Colors::splat(at.gain.simd, Rgb::ZERO)),
        }
    }
}
