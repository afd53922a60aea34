//! Path tracing: one bounce from each surface, until the path leaves or loses at Russian roulette.

use super::landing::Landed;
use super::tracer::Tracer;
use crate::shading::Finish;

/// A path whose weight has sunk below this goes on only by chance, and then with this weight.
const ROULETTE: f32 = 0.25;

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
        for (landing, finish) in landed.landings.iter_mut().zip(&landed.finishes) {
            if u32::from(landing.path.depth) >= self.deepest {
                continue;
            }
            let u = landing.path.sampler.draw();
            let Some(bounce) = finish.bounce(&landing.facing, u.truncate()) else { continue };
            let mut path = landing.onward(finish, &bounce);
            // The weight that a path loses on entering glass, it gets back on leaving.
            let worth = path.weight.max_element() * self.media.ior(path.within).powi(2);
            let chance = if path.depth > 1 || worth == 0.0 { (worth * (1.0 / ROULETTE)).min(1.0) } else { 1.0 };
            if u.w < chance {
                path.weight *= chance.recip();
                self.waiting.push(path);
            }
        }
        Some(())
    }
}
