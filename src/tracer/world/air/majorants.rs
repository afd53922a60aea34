//! Bounds on a density, cell by cell, from interval arithmetic.

use crate::tracer::lanes::{Point, Vector, Word, record};
use crate::tracer::math::Bounds;
use crate::tracer::tape::{Centered, Interval, Tape};
use glam::{DVec3, UVec3};
use rayon::prelude::*;

/// How far a function reaches from the origin of an endless shape.
pub const REACH: f64 = 10_000.0;
/// The most cells of one grid, and along one side of it.
const MOST_CELLS: f64 = 14_000.0;
const LONGEST_SIDE: f64 = 256.0;
/// The steps of tapes that all the grids together may take.
const BUDGET: f64 = 4e6;
/// Intervals may be far too wide, or endless as at a pole. A bound is cut down to this depth across its box, unless the
/// cell's own samples come near it. A density that is higher still is opaque within a pixel.
const MOST_DEPTH: f64 = 2000.0;
/// Where those samples lie, on the way from a cell's middle to its corners. Poles lie at round numbers, and these do not.
const OFF_GRID: DVec3 = DVec3::new(0.577, 0.618, 0.693);
/// Cells overlap by this share, which covers the rounding of a ray's place.
const OVERLAP: f64 = 0.002;

record! {
    pub struct Grid {
        /// In the shape's own space: its low corner, and how many cells make a unit.
        pub low: Point<L>,
        pub scale: Point<L>,
        pub cells: Vector<L>,
        /// The row of its first majorant. The rest follow along x, then y, then z.
        pub first: Word<L>,
    }
}

/// The grid of a function over a box that is `width` across in the world, and its majorants. It is one of `count` grids.
pub fn survey(tape: &Tape, bounds: Bounds, width: f64, count: usize) -> (Grid, Vec<f32>) {
    let size = (bounds.size() * (1.0 + OVERLAP)).max(DVec3::splat(bounds.size().max_element() * 1e-9 + 1e-30));
    let low = bounds.center() - size / 2.0;
    let cells = cells_for(size, (BUDGET / (count * (tape.size() + 10)) as f64).clamp(1.0, MOST_CELLS));
    let side = size / cells.as_dvec3();
    let tape = tape.with_extremes();
    let bound = |(centered, plain): &mut (Vec<Centered>, Vec<f64>), index: u32| {
        let cell = UVec3::new(index % cells.x, index / cells.x % cells.y, index / cells.x / cells.y);
        let own = Bounds::around(low + (cell.as_dvec3() + 0.5) * side, side * (0.5 + OVERLAP));
        let inputs = [0, 1, 2].map(|axis| Centered::parameter(axis, Interval::new(own.min[axis], own.max[axis])));
        let high = tape.run(&inputs, centered).range().high.max(0.0);
        let ceiling = MOST_DEPTH / width;
        if high <= ceiling {
            return high as f32;
        }
        let points = own.corners().map(|corner| own.center() + (corner - own.center()) * OFF_GRID);
        let seen = points.into_iter().map(|point| tape.run(&point.to_array(), plain));
        high.min(seen.filter(|density| density.is_finite()).fold(ceiling, |most, density| most.max(4.0 * density)))
            .min(1e30) as f32
    };
    let majorants = (0..cells.element_product()).into_par_iter().map_init(Default::default, bound).collect();
    let grid = Grid { low: low.into(), scale: side.recip().into(), cells: cells.as_vec3a().into(), first: 0.into() };
    (grid, majorants)
}

/// About so many cells, which are as near to cubes as a flat or a long box allows.
fn cells_for(size: DVec3, wanted: f64) -> UVec3 {
    let with_side = |side: f64| (size / side).round().clamp(DVec3::ONE, DVec3::splat(LONGEST_SIDE));
    let sides = std::iter::successors(Some(size.max_element() / LONGEST_SIDE), |side| Some(side * 1.05));
    sides.map(with_side).find(|cells| cells.element_product() <= wanted).unwrap_or(DVec3::ONE).as_uvec3()
}
