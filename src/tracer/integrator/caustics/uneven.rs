//! Photons from lamps with a pattern, set operations and distance fields. Only a ray can tell where such a lamp's
//! surface is, and what that shows.

use super::shooting::Departure;
use crate::tracer::integrator::next_event::SHORT;
use crate::tracer::integrator::path::Claim;
use crate::tracer::integrator::wavefront::Wavefront;
use crate::tracer::lanes::{Columns, Ray, Wide};

/// The most other surfaces that a ray passes within the ball round a lamp.
const MOST_PASSED: usize = 32;
/// A photon starts this share of that ball's radius off the lamp, since a field's surface is not known exactly.
const CLEARANCE: f64 = 1e-4;

struct Search {
    row: usize,
    departure: Departure,
    /// How far along the departure's ray it has come, and must look.
    reached: f64,
    end: f64,
    clearance: f64,
}

impl<L: Wide> Wavefront<'_, L> {
    /// Gives the departures from uneven emitters their distance and their flux, or drops them if they miss.
    pub(super) fn find_uneven_lamps(&mut self, departures: &mut Columns<Departure>, count: usize) {
        let mut inspector = self.inspector.take().unwrap_or_default();
        let mut searches = Vec::new();
        for row in 0..count {
            let departure = departures.get(row);
            let emitter = self.shot.world.lamps.emitters.of_owner(departure.lamp.get());
            let Some(ball) = emitter.filter(|emitter| !emitter.is_even.get()).map(|emitter| emitter.ball) else {
                continue;
            };
            let chord = ball.chord(&departure.back);
            let clearance = CLEARANCE * ball.radius.get();
            let reached = (chord.enter.get() - clearance).max(0.0);
            departures.set(row, Departure { lamp: Claim::FREE.into(), ..departure });
            if chord.exit.get() > reached {
                inspector.rays.set(row, Ray { origin: departure.back.at(reached.into()), ..departure.back });
                searches.push(Search { row, departure, reached, end: chord.exit.get() + clearance, clearance });
            }
        }
        for _ in 0..=MOST_PASSED {
            if searches.is_empty() {
                break;
            }
            self.inspect(&mut inspector, searches.iter().map(|search| (search.row, search.end - search.reached)));
            searches.retain_mut(|Search { row, departure, reached, clearance, .. }| {
                let Some(first) = inspector.boundaries_of(*row).first() else { return false };
                *reached += first.distance.get();
                if first.owner.get() != departure.lamp.get() {
                    return true;
                }
                // Another part of the lamp may hide the point that was drawn. With an endless distance, any point will do.
                let drawn = departure.distance.get();
                if drawn.is_infinite() || *reached >= drawn * (1.0 - 4.0 * SHORT) {
                    let distance = (*reached - *clearance).max(0.0).into();
                    departures.set(*row, Departure { distance, flux: departure.flux * first.emission, ..*departure });
                }
                false
            });
        }
        self.inspector = Some(inspector);
    }
}
