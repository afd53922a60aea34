//! The light that volumes give.

use super::flight::{Dice, Flight};
use super::stretches::{Passage, Sweeper};
use super::volumes::{Body, EMISSION, FIXED, Stuff};
use crate::tracer::lanes::{Color, Double, Float, Mask, Word, inlined, kernel, until_none, when};
use crate::tracer::shapes::{Device, Span};
use crate::tracer::world::World;

impl World {
    /// The radiance that the volumes add along a passage, which a flight has been through. Each volume's is multiplied by what
    /// `weight_of` gives for its owner. A function is read at so many `points` of each stretch.
    ///
    /// A place counts in full if the flight gets that far, and else not at all, which on average is its transmittance.
    #[inline(always)]
    pub fn glow_along<L: Device>(
        &self,
        sweeper: &mut impl Sweeper<L>,
        (passage, flight): (&Passage<L>, &Flight<L>),
        (points, jitter): (Float<L>, Float<L>),
        active: Mask<L>,
        weight_of: impl Fn(Word<L>, Mask<L>) -> Float<L>,
    ) -> Color<L> {
        let lanes = active.lanes();
        let Flight { transmittance, opacity, collision, .. } = *flight;
        let far = transmittance.gt(0.0).select(passage.range.exit, collision.t);
        let mut glow = Color::even(lanes.float(0.0));
        self.each_stretch(
            sweeper,
            &Passage { range: Span { exit: far, ..passage.range }, ..*passage },
            active,
            &mut glow,
            #[inline(always)]
            |glow, volume, Span { enter, exit }, active| {
                let stuff: Stuff<L> = lanes.gather(&self.volumes.stuffs, volume, active);
                let glows = active & stuff.values[EMISSION].is_any();
                when!(glows, glow, |glow| {
                    let points = stuff.functions[EMISSION].eq(FIXED).select(lanes.float(1.0), points);
                    let step = (exit - enter) * points.recip().widen();
                    let mut sum = (Color::even(lanes.float(0.0)), lanes.float(0.0));
                    until_none!(glows, &mut sum, |(sum, number), going| {
                        let start = enter + step * number.widen();
                        let before = (collision.t - start).clamp(0.0, step).narrow();
                        let length = transmittance * step.narrow() + opacity * before;
                        // The point is drawn by the same weights.
                        let near_length = (transmittance + opacity) * before;
                        let target = jitter * length;
                        let beyond = before + (target - near_length) / transmittance.max(1e-30);
                        let way = target.lt(near_length).select(target / (transmittance + opacity), beyond);
                        let place = passage.ray.at(start + way.widen().min(step));
                        let emission = self.volumes.quantity_at(EMISSION, (volume, &stuff), place, going);
                        *sum = going.select(*sum + emission * length, *sum);
                        *number = *number + 1.0;
                        number.lt(points)
                    });
                    let body: Body<L> = lanes.gather(&self.volumes.bodies, volume, glows);
                    *glow = glows.select(*glow + sum.0 * weight_of(body.owner, glows), *glow);
                });
                far
            },
        );
        glow
    }

    /// Draws a point of one volume along a passage that has an end. Gives its distance, and the radiance of the whole volume
    /// along that if all of it were like the point and nothing dimmed it.
    #[inline(always)]
    pub fn sample_glow<L: Device>(
        &self,
        sweeper: &mut impl Sweeper<L>,
        (volume, passage): (Word<L>, &Passage<L>),
        dice: Dice<L>,
        active: Mask<L>,
    ) -> (Double<L>, Color<L>) {
        let lanes = active.lanes();
        kernel!(lanes, {
            let mut state = (dice, lanes.double(0.0), lanes.double(0.0));
            self.stretches_of(
                sweeper,
                (volume, passage),
                active,
                &mut state,
                &mut inlined!(|(dice, total, t): &mut (Dice<L>, Double<L>, Double<L>),
                               _,
                               stretch: Span<L>,
                               active: Mask<L>| {
                    let length = stretch.exit - stretch.enter;
                    *total = active.select(*total + length, *total);
                    let way = dice.roll(active).widen() * *total;
                    *t = (active & way.lt(length)).select(stretch.enter + way, *t);
                    passage.range.exit
                }),
            );
            let (_, length, t) = state;
            let is_met = active & length.gt(0.0);
            let stuff: Stuff<L> = lanes.gather(&self.volumes.stuffs, volume, is_met);
            let emission = self.volumes.quantity_at(EMISSION, (volume, &stuff), passage.ray.at(t), is_met);
            (t, is_met.select(emission * length.narrow(), 0.0))
        })
    }
}
