//! Collisions within one stretch of a volume.
//!
//! Where the density is a function, tentative collisions are drawn by its [`super::majorants`], and each counts by the
//! share of that bound which the density reaches there.

use super::flight::{Collision, Flight, Tracking, depth_of};
use super::majorants::Grid;
use super::stretches::{in_box, inverse_of};
use super::volumes::{DENSITY, FIXED, Stuff, Volumes};
use crate::tracer::lanes::{Float, Lanes, Mask, Point, Ray, Vector, Word, by_axis, kernel, repeat, until_none, when};
use crate::tracer::shapes::{Device, Span};

/// The most tentative collisions in one stretch. What lies past them is clear.
pub const MOST_STEPS: u32 = 30_000;
/// A fine flight takes so many times the steps.
const FINER: f32 = 3.0;
/// Ratio tracking gives way to delta tracking once this little light is left, so that it ends: in a fine flight, and in others.
const FAINT: [f32; 2] = [0.03, 0.3];
/// A ray looks this share of a cell ahead, so that it is never on a wall.
const NUDGE: f32 = 1e-3;

/// A ray in the cells of a grid, each of which is one unit wide. Its distances are those of the world.
struct Course<L: Lanes> {
    start: Vector<L>,
    pace: Vector<L>,
    inverse: Vector<L>,
    /// From a cell's low corner to the walls that the ray leaves it by, less the start.
    to_walls: Vector<L>,
    nudge: Float<L>,
}

impl Volumes {
    /// Takes a flight through a stretch of its ray.
    #[inline(always)]
    pub(super) fn cross<L: Device>(
        &self,
        flight: &mut Flight<L>,
        (volume, ray, stretch): (Word<L>, &Ray<L>, Span<L>),
        tracking: Tracking<L>,
        active: Mask<L>,
    ) {
        let lanes = active.lanes();
        let stuff: Stuff<L> = lanes.gather(&self.stuffs, volume, active);
        let varies = active & stuff.functions[DENSITY].ne(FIXED) & lanes.mask(self.has_functions());
        let density = stuff.values[DENSITY].x;
        flight.note_extent(stretch, active);
        when!(active & !varies, flight, |flight| flight.add_depth(
            density * (stretch.exit - stretch.enter).narrow(),
            tracking,
            active & !varies,
            #[inline(always)]
            |depth| Collision { t: stretch.enter + (depth / density.max(1e-30)).widen(), volume, density },
        ));
        when!(varies, flight, |flight| kernel!(lanes, {
            self.track(flight, (volume, stuff.functions[DENSITY]), (ray, stretch), tracking, varies)
        }));
    }

    #[inline(always)]
    fn track<L: Device>(
        &self,
        flight: &mut Flight<L>,
        (volume, function): (Word<L>, Word<L>),
        (ray, stretch): (&Ray<L>, Span<L>),
        tracking: Tracking<L>,
        active: Mask<L>,
    ) {
        let lanes = active.lanes();
        let grid: Grid<L> = lanes.gather(&self.grids, volume, active);
        let ray = ray.transformed(&lanes.gather(&self.own_spaces, volume, active));
        let origin = (ray.origin - grid.low) * grid.scale;
        let pace = ray.direction * grid.scale;
        let inverse = inverse_of(pace);
        let Span { enter, exit } =
            in_box([Point::even(lanes.double(0.0)), grid.cells.widen()], origin, inverse, stretch);
        let start = (origin + pace * enter).narrow();
        let course = Course {
            start,
            pace: pace.narrow(),
            inverse: inverse.narrow(),
            to_walls: by_axis!(way = inverse => way.gt(0.0).select(lanes.float(1.0), 0.0)) - start,
            nudge: inverse.narrow().abs().min_element() * NUDGE,
        };
        let faint = FAINT[usize::from(!tracking.is_fine)];

        let mut state = (*flight, lanes.float(0.0), lanes.word(0));
        until_none!(active & enter.lt(exit), &mut state, |(flight, way, steps), going| {
            let length = (exit.min(flight.reach(tracking)) - enter).narrow();
            let depth = depth_of(flight.dice.roll(going)) * if tracking.is_fine { FINER.recip() } else { 1.0 };
            let majorant;
            (*way, majorant) = self.advance((&grid, &course), [*way, length], depth, going);
            let collides = going & way.lt(length);
            let t = enter + way.widen();
            when!(collides, flight, |flight| {
                let density = self.density_of(function, ray.at(t), collides);
                let share = (density / majorant).min(1.0) * if tracking.is_fine { FINER.recip() } else { 1.0 };
                let is_stopped = flight.dice.roll(collides).lt(share).select(lanes.float(1.0), 0.0);
                let share = (tracking.is_analog | flight.transmittance.lt(faint)).select(is_stopped, share);
                if tracking.wants_collision {
                    flight.merge([share, 1.0 - share], Collision { t, volume, density }, collides);
                } else {
                    flight.transmittance = collides.select(flight.transmittance * (1.0 - share), flight.transmittance);
                }
            });
            *steps = *steps + 1;
            collides & t.lt(flight.reach(tracking)) & steps.lt(MOST_STEPS)
        });
        *flight = state.0;
    }

    /// Goes on from cell to cell, until the majorants add up to a depth or the course ends. Also gives the last of them.
    #[inline(always)]
    fn advance<L: Lanes>(
        &self,
        (grid, course): (&Grid<L>, &Course<L>),
        [way, length]: [Float<L>; 2],
        depth: Float<L>,
        active: Mask<L>,
    ) -> (Float<L>, Float<L>) {
        let [way, _, majorant] = repeat!(active, [way, depth, depth], |[way, depth, _], going| {
            let ahead = way + course.nudge;
            let place = course.start + course.pace * ahead;
            let cell = by_axis!(at = place, count = grid.cells => (at - 0.5).clamp(0.0, count - 1.0).nearest_word().to_float());
            let index = cell.x + grid.cells.x * (cell.y + grid.cells.y * cell.z);
            let majorant: Float<L> = going.lanes().gather(&self.majorants, grid.first + index.nearest_word(), going);
            let wall = ((cell + course.to_walls) * course.inverse).min_element().max(ahead);
            let room = majorant * (wall - way);
            let stops = depth.lt(room);
            let way = stops.select(way + depth / majorant, wall);
            ([way, depth - room, majorant], !stops & way.lt(length))
        });
        (way, majorant)
    }
}
