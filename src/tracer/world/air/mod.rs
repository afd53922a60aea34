//! What lies between the surfaces: fog, and solids that are filled with a substance.
//!
//! No ray keeps track of which volumes it is in. Each finds its own [`stretches`] through them, so the camera may stand
//! anywhere, and the surfaces' code knows nothing of them. Media add, so each stretch is a source of collisions by itself,
//! and a [`flight`] merges those.

mod flight;
mod fog;
mod glow;
mod majorants;
mod placed;
mod stretches;
mod tracking;
mod volumes;

pub use flight::{Collision, Dice, Flight, Tracking, depth_of};
pub use fog::Fog;
pub use stretches::{Passage, Sweeper};
pub use volumes::{MOST_VOLUMES, Volumes};

use super::{NONE, World};
use crate::tracer::lanes::{Color, Double, Float, Mask, branch, by_axis, kernel, when};
use crate::tracer::materials::Phase;
use crate::tracer::shapes::{Device, Span};
use volumes::{COLOR, DENSITY, Stuff};

/// Stands for an endless way, in sums that must stay finite in 32 bits.
pub const FARTHEST: f64 = 1e15;

impl World {
    #[inline(always)]
    pub fn has_air(&self) -> bool {
        self.fog.is_some() || !self.volumes.is_empty()
    }

    /// Sends the active lanes through all the media along a passage.
    #[inline(always)]
    pub fn fly<L: Device>(
        &self,
        sweeper: &mut impl Sweeper<L>,
        passage: &Passage<L>,
        (tracking, dice): (Tracking<L>, Dice<L>),
        active: Mask<L>,
    ) -> Flight<L> {
        let lanes = active.lanes();
        kernel!(lanes, {
            let mut flight = Flight::new(dice);
            if let Some(fog) = self.fog {
                lanes.splat::<Fog<L>>(fog).cross(&mut flight, passage, tracking, active);
            }
            self.each_stretch(
                sweeper,
                passage,
                active,
                &mut flight,
                #[inline(always)]
                |flight, volume, stretch, active| {
                    self.volumes.cross(flight, (volume, &passage.ray, stretch), tracking, active);
                    flight.reach(tracking)
                },
            );
            flight
        })
    }

    /// How the medium of each active lane's collision scatters.
    #[inline(always)]
    pub fn phase_at<L: Device>(&self, passage: &Passage<L>, collision: &Collision<L>, active: Mask<L>) -> Phase<L> {
        let lanes = active.lanes();
        let of_fog = match self.fog {
            Some(fog) => lanes.splat::<Fog<L>>(fog).phase,
            None => Phase::of(Color::even(lanes.float(1.0)), lanes.float(0.0)),
        };
        let is_in_volume = active & collision.volume.ne(NONE) & lanes.mask(!self.volumes.is_empty());
        branch!(is_in_volume, of_fog, {
            let stuff: Stuff<L> = lanes.gather(&self.volumes.stuffs, collision.volume, is_in_volume);
            let place = passage.ray.at(collision.t);
            let color = self.volumes.quantity_at(COLOR, (collision.volume, &stuff), place, is_in_volume);
            Phase::of(by_axis!(channel = color => channel.min(1.0)), stuff.forward)
        })
    }

    /// The density of all the media at a distance along a passage, and a collision there with one that is drawn by its share.
    #[inline(always)]
    pub fn collide_at<L: Device>(
        &self,
        sweeper: &mut impl Sweeper<L>,
        (passage, t): (&Passage<L>, Double<L>),
        dice: Dice<L>,
        active: Mask<L>,
    ) -> (Float<L>, Collision<L>) {
        let lanes = active.lanes();
        let place = passage.ray.at(t);
        let density = self.fog.map_or(lanes.float(0.0), |fog| lanes.splat::<Fog<L>>(fog).density_at(place));
        let mut state = (density, Collision { t, volume: lanes.word(NONE), density }, dice);
        let hair = t * (16.0 * L::ROUNDING).max(1e-7);
        let short = Passage { range: Span { enter: t - hair, exit: t + hair }, ..*passage };
        self.each_stretch(
            sweeper,
            &short,
            active,
            &mut state,
            #[inline(always)]
            |state, volume, stretch, active| {
                let holds = active & stretch.enter.le(t) & t.lt(stretch.exit);
                when!(holds, state, |(total, collision, dice)| {
                    let stuff: Stuff<L> = lanes.gather(&self.volumes.stuffs, volume, holds);
                    let density = self.volumes.quantity_at(DENSITY, (volume, &stuff), place, holds).x;
                    *total = holds.select(*total + density, *total);
                    let is_drawn = holds & (dice.roll(holds) * *total).lt(density);
                    *collision = is_drawn.select(Collision { t, volume, density }, *collision);
                });
                short.range.exit
            },
        );
        (state.0, state.1)
    }
}
