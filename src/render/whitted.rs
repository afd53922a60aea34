//! Direct light, mirrors and refraction.

use super::landing::{Landed, Landing};
use super::tracer::Tracer;
use crate::math::Rgb;
use crate::shading::{Bounce, Finish};

/// A branch whose share of the pixel is below this is not followed: a tenth of the smallest step of sRGB.
const FAINT: f32 = 3e-5;

impl Tracer<'_> {
    pub(super) fn whitted(&mut self, landed: &mut Landed) -> Option<()> {
        self.direct(landed)?;
        for (landing, finish) in landed.landings.iter_mut().zip(&landed.finishes) {
            let ways = match finish {
                Finish::Matte(color) => {
                    self.add(&landing.path, *color * self.ambient);
                    continue;
                }
                Finish::Phong(phong) if phong.reflect + phong.refract == Rgb::ZERO => None,
                Finish::Phong(phong) => Some(phong.both_ways(&landing.facing)),
                Finish::Glass(glass) if glass.is_smooth(&landing.facing) => Some(glass.both_ways(&landing.facing)),
                _ => {
                    if let Finish::Plastic(plastic) = finish {
                        self.add(&landing.path, plastic.base(&landing.facing) * self.ambient);
                    }
                    let bounce = finish.bounce(&landing.facing, landing.path.sampler.draw().truncate());
                    bounce.iter().for_each(|bounce| self.follow(landing, finish, bounce));
                    None
                }
            };
            self.glow(landing, finish);
            if let Some([mirrored, bent]) = &ways {
                self.follow(landing, finish, mirrored);
                self.follow(landing, finish, bent);
            }
        }
        Some(())
    }

    #[inline(always)]
    fn follow(&mut self, from: &Landing, finish: &Finish, bounce: &Bounce) {
        if (from.path.weight * bounce.weight).max_element() < FAINT {
            return;
        }
        let mut path = from.onward(finish, bounce);
        // A phong surface has its highlights in place of the lights' mirror images.
        path.sees_lights = !matches!(finish, Finish::Phong(_));
        if u32::from(path.depth) < self.deepest && self.may_spend(path.slot) {
            self.waiting.push(path);
        } else {
            self.escaped.push((path.ray.direction, path.weight, path.slot));
        }
    }
}
