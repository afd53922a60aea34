//! Path tracing: one bounce from each surface, until the path leaves or loses at Russian roulette. At clear glass it may
//! fork.

use super::landing::Landing;
use super::media::AIR;
use super::tracer::Tracer;
use crate::math::wide::{Either, Floats, Mask, each, kernel};
use crate::shading::{Bounce, Finishes};
use fearless_simd::prelude::*;

/// A path's chance to go on, for each unit of its weight. Under a sky a bounce is worth more, since it is the only way to
/// find that light, and often the path's last.
const ROULETTE: f32 = 2.5;
const ROULETTE_UNDER_SKY: f32 = 14.0;
/// Clear glass mirrors little, but that little often shows a lamp. It is followed this many times as often as its share.
const GLINTS: f32 = 4.0;

impl<'w> Tracer<'w> {
    #[inline(always)]
    pub(super) fn path<S: Simd>(&mut self, landing: &mut Landing<'_, 'w, S>, finishes: &Finishes<S>) -> Option<()> {
        let shaded = landing.live & landing.path.depth.simd_lt(self.setup.deepest);
        self.glow(landing, finishes, if let Finishes::Emissive(_) = finishes { landing.live } else { shaded });
        match finishes {
            _ if shaded.all_false() => return Some(()),
            Finishes::Emissive(_) | Finishes::Unlit(_) => return Some(()),
            // It may give back more than it gets. The camera sees that, but light must not grow at each bounce.
            Finishes::Phong(phong) => {
                let [.., total] = phong.shares(&landing.facing);
                landing.path.weight =
                    landing.path.weight * total.max(1.0).recip().or(1.0, shaded & !landing.path.is_sharp);
            }
            _ => {}
        }
        self.direct(landing, finishes)?;
        let [u @ .., fate] = landing.path.sampler.draw(shaded);
        let mut bounce = finishes.bounce(&landing.facing, &u);
        if let Finishes::Glass(glass) = finishes {
            kernel!(shaded.token(), {
                let [mirrored, bent] = glass.both_ways(&landing.facing);
                let is_clear = shaded & glass.is_smooth(&landing.facing) & bent.weight.is_any();
                let forks = is_clear & self.tally.is_request(landing.path.slot);
                self.branch(landing, finishes, &mirrored, u[2], forks);
                bounce = bent.or(bounce, forks);
            });
        }
        let (start, mut path) = landing.onward(finishes, &bounce);
        let mut chance = path.weight.max_element() * if self.setup.has_sky { ROULETTE_UNDER_SKY } else { ROULETTE };
        // The weight that a path loses on entering glass, it gets back on leaving.
        each(shaded & path.within.simd_ne(AIR))
            .for_each(|lane| chance[lane] *= self.media.ior(path.within[lane]).powi(2));
        path.weight = path.weight * chance.min(1.0).recip();
        self.waiting.push(&start, &path, shaded & fate.simd_lt(chance));
        Some(())
    }

    /// Sends a second path along the mirrored ray of some of the lanes. It does not fork again.
    #[inline(always)]
    fn branch<S: Simd>(
        &mut self,
        from: &Landing<S>,
        finishes: &Finishes<S>,
        mirrored: &Bounce<S>,
        fate: Floats<S>,
        lanes: Mask<S>,
    ) {
        let chance = (mirrored.weight.max_element() * GLINTS).min(1.0);
        let ((start, mut path), going) = (from.onward(finishes, mirrored), lanes & fate.simd_lt(chance));
        (path.weight, path.sampler) = (path.weight * chance.recip(), path.sampler.branch());
        each(going).for_each(|lane| path.slot[lane] = self.tally.branch(path.slot[lane]));
        self.waiting.push(&start, &path, going);
    }
}
