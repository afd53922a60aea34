//! Direct light, mirrors and refraction.

use super::landing::Landing;
use super::tracer::Tracer;
use crate::math::Rgb;
use crate::math::wide::{Colors, Mask, kernel};
use crate::shading::{Bounce, Finishes};
use fearless_simd::prelude::*;

/// A branch whose share of the pixel is below this is not followed: a tenth of the smallest step of sRGB.
const FAINT: f32 = 3e-5;

impl<'w> Tracer<'w> {
    #[inline(always)]
    pub(super) fn whitted<S: Simd>(&mut self, landing: &mut Landing<'_, 'w, S>, finishes: &Finishes<S>) -> Option<()> {
        self.direct(landing, finishes)?;
        self.glow(landing, finishes, landing.live);
        let (live, at, ambient) = (landing.live, &landing.facing, self.setup.ambient);
        let base = match finishes {
            _ if ambient == Rgb::ZERO => None,
            Finishes::Matte(color) => Some(*color),
            Finishes::Plastic(plastic) => Some(plastic.base(at)),
            _ => None,
        };
        if let Some(base) = base {
            self.tally.add(
                landing.path.slot,
                landing.path.weight * (base * Colors::splat(live.token(), ambient)),
                live,
            );
        }
        // Some lanes go both ways, and the others one that is drawn.
        let (ways, drawn) = match finishes {
            Finishes::Matte(_) | Finishes::Unlit(_) | Finishes::Emissive(_) => return Some(()),
            Finishes::Phong(phong) => (Some(phong.both_ways(at)), Mask::splat(live.token(), false)),
            Finishes::Glass(glass) => (Some(glass.both_ways(at)), live & !glass.is_smooth(at)),
            Finishes::Metal(_) | Finishes::Plastic(_) => (None, live),
        };
        if drawn.any_true() {
            let [u @ .., _] = landing.path.sampler.draw(drawn);
            self.follow(landing, finishes, &finishes.bounce(&landing.facing, &u), drawn);
        }
        for way in ways.iter().flatten() {
            self.follow(landing, finishes, way, live & !drawn);
        }
        Some(())
    }

    #[inline(always)]
    fn follow<S: Simd>(&mut self, from: &Landing<S>, finishes: &Finishes<S>, bounce: &Bounce<S>, lanes: Mask<S>) {
        let lanes = lanes & (from.path.weight * bounce.weight).max_element().simd_ge(FAINT);
        if lanes.all_false() {
            return;
        }
        kernel!(lanes.token(), {
            let (start, mut path) = from.onward(finishes, bounce);
            // A phong surface has its highlights in place of the lights' mirror images.
            path.sees_lights = Mask::splat(lanes.token(), !matches!(finishes, Finishes::Phong(_)));
            let going = self.tally.spend(path.slot, lanes & path.depth.simd_lt(self.setup.deepest));
            self.waiting.push(&start, &path, going);
            if (lanes & !going).any_true() {
                self.tally.add_background(
                    &self.shot.world.background,
                    (path.slot, start.rays.direction, path.weight),
                    lanes & !going,
                );
            }
        })
    }
}
