//! Path tracing: one bounce from each surface, until the path leaves or loses at Russian roulette.

use super::landing::{Landed, Landing};
use super::tracer::Tracer;
use crate::math::Rgb;
use crate::shading::Bounce;
use crate::shading::Finish;
use crate::world::Wave;
use std::hint::select_unpredictable as pick;

/// A path's chance to go on, for each unit of its weight. Under a sky a bounce is worth more, since it is the only way to
/// find that light, and often the path's last.
const ROULETTE: f32 = 2.5;
const ROULETTE_UNDER_SKY: f32 = 14.0;

impl Tracer<'_> {
    pub(super) fn path(&mut self, landed: &mut Landed) -> Option<()> {
        for (landing, finish) in landed.landings.iter_mut().zip(&landed.finishes) {
            match finish {
                Finish::Emissive(..) => self.glow(landing, finish),
                Finish::Unlit(_) if u32::from(landing.path.depth) < self.deepest => self.glow(landing, finish),
                Finish::Phong(phong) if u32::from(landing.path.depth) < self.deepest => {
                    self.glow(landing, finish);
                    // It may give back more than it gets. The camera sees that, but light must not grow at each bounce.
                    if !landing.path.is_sharp {
                        landing.path.weight /= phong.shares(&landing.facing).iter().sum::<f32>().max(1.0);
                    }
                }
                _ => {}
            }
        }
        self.direct(landed)?;
        let Landed { landings, finishes, draws, bounces, .. } = landed;
        draws.clear();
        draws.extend(landings.iter_mut().map(|landing| landing.path.sampler.draw()));
        bounces.clear();
        bounces.extend(landings.iter().zip(&*finishes).zip(&*draws).map(
            #[inline(always)]
            |((landing, finish), u)| {
                match finish {
                    Finish::Matte(color) => landing.facing.diffuse(*color, u.truncate().truncate()),
                    _ => finish
                        .bounce(&landing.facing, u.truncate())
                        .unwrap_or(Bounce::sharp(landing.facing.normal, Rgb::ZERO)),
                }
            },
        ));
        let worth = if self.has_sky { ROULETTE_UNDER_SKY } else { ROULETTE };
        let (mut going, mut count) = ([0u16; Wave::MOST], 0);
        for (at, ((Landing { path, facing, beyond, .. }, bounce), u)) in
            landings.iter().zip(&mut *bounces).zip(&*draws).enumerate()
        {
            // The weight that a path loses on entering glass, it gets back on leaving.
            let ior = self.media.ior(pick(bounce.direction.dot(facing.normal) < 0.0, *beyond, path.within));
            let chance = ((path.weight * bounce.weight).max_element() * ior * ior * worth).min(1.0);
            bounce.weight *= chance.recip();
            going[count % Wave::MOST] = at as u16;
            count += usize::from((u.w < chance) & (u32::from(path.depth) < self.deepest));
        }
        self.waiting.extend(
            going[..count].iter().map(|at| usize::from(*at)).map(|at| landings[at].onward(&finishes[at], &bounces[at])),
        );
        Some(())
    }
}
