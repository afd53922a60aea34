//! Measures where a sky's light comes from.
//!
//! A grid of samples would meet a small sun, or miss it, by chance. So the function is also run on intervals, which
//! tell the cells that may hold much more light than their sample shows. Those are quartered until little is in doubt.

use super::sky_cell::{Cell, FACES};
use crate::tracer::math::Rgb;
use crate::tracer::tape::{Centered, Compiled, Interval, Number, Op};
use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// A cell is quartered while more than this share of the sky's light is in doubt in it.
const TOLERANCE: f64 = 2e-4;
/// The grid does justice to what is at most so many times as bright as the mean.
const DIM: f64 = 4.0;
/// The level of the smallest cells, which are less than a second of arc wide.
pub const FINEST: u32 = 20;
/// About how many steps of the function are run for each level. It limits how many cells are quartered there.
const STEPS_FOR_A_LEVEL: usize = 1 << 21;

/// What is known of a cell. Brightness is the sum of the channels.
#[derive(Clone, Copy)]
pub struct Reading {
    pub cell: Cell,
    /// At its centre.
    pub color: Rgb,
    /// Holds the brightness in all of it.
    pub range: Interval,
}

impl Reading {
    fn take(function: &Compiled, cell: Cell, slots: &mut Vec<Centered>) -> Self {
        let mut color = Rgb::ZERO;
        colors_at(function, &[cell], |_, found| color = found);
        function.tape.run(&cell.directions(), slots);
        let shown = |channel: Centered| channel.range().binary(Op::Max, Interval::real(0.0));
        let range = function.tape.outputs(slots).map(shown).fold(Interval::real(0.0), |a, b| a.binary(Op::Add, b));
        Self { cell, color, range }
    }

    /// What it adds to the sky's mean colour.
    fn light(&self) -> DVec3 {
        self.color.as_dvec3() * self.cell.share()
    }
}

pub fn colors_at(function: &Compiled, cells: &[Cell], mut take: impl FnMut(Cell, Rgb)) {
    function.for_each(cells, |cell| cell.center().to_array(), |cell, color| take(*cell, color.max(Rgb::ZERO)));
}

pub struct Survey {
    pub mean: Rgb,
    /// The level of the grid.
    pub level: u32,
    /// Row by row, the brightness at the centre of each cell of the grid.
    pub grid: Vec<Vec<f32>>,
    /// The quarters of each cell that was looked into, from the grid's level on.
    pub quartered: FxHashMap<Cell, [Reading; 4]>,
}

impl Survey {
    /// The grid is about as fine as a panorama with so many rows.
    pub fn of(function: &Compiled, rows: usize) -> Self {
        let level = (rows / 2).next_power_of_two().ilog2();
        let row = |y: u32| {
            let cells: Vec<Cell> = (0..1 << level).map(|x| Cell { level, x, y }).collect();
            let mut sum = DVec3::ZERO;
            let mut brightness = Vec::with_capacity(cells.len());
            colors_at(function, &cells, |cell, color| {
                sum += color.as_dvec3() * cell.share();
                brightness.push(color.element_sum());
            });
            (sum, brightness)
        };
        let (sums, grid): (Vec<DVec3>, _) = (0..FACES << level).into_par_iter().map(row).unzip();
        let mut mean: DVec3 = sums.iter().sum();

        let mut quartered = FxHashMap::default();
        let face = |y: u32| Reading::take(function, Cell { level: 0, x: 0, y }, &mut Vec::new());
        let mut readings: Vec<Reading> = (0..FACES).map(face).collect();
        let most = (STEPS_FOR_A_LEVEL / 4 / (function.tape.size() + 1)).clamp(256, 2048);
        for _ in 0..FINEST {
            // Loose bounds on clouds leave much in doubt, but what cannot be bright hides no sun.
            readings.retain(|reading| reading.range.high > DIM * mean.element_sum());
            let doubtful = most_doubtful(readings, level, mean.element_sum() * TOLERANCE, most);
            let quarter = |slots: &mut Vec<Centered>, whole: &Reading| {
                whole.cell.quarters().map(|cell| Reading::take(function, cell, slots))
            };
            let quarters: Vec<[Reading; 4]> =
                doubtful.par_iter().with_min_len(16).map_init(Vec::new, quarter).collect();
            for (whole, parts) in doubtful.iter().zip(&quarters).filter(|(whole, _)| whole.cell.level >= level) {
                mean += parts.iter().map(Reading::light).sum::<DVec3>() - whole.light();
                quartered.insert(whole.cell, *parts);
            }
            readings = quarters.into_flattened();
        }
        Self { mean: mean.max(DVec3::ZERO).as_vec3a(), level, grid, quartered }
    }

    /// The cells that were not quartered and whose centres are brighter than this, each with its brightness.
    pub fn brighter_than(&self, least: f32) -> impl Iterator<Item = (Cell, f32)> {
        let level = self.level;
        let rows = (0..).zip(&self.grid);
        let grid = rows.flat_map(move |(y, row)| (0..).zip(row).map(move |(x, seen)| (Cell { level, x, y }, *seen)));
        let mut finer: Vec<_> = self.quartered.values().flatten().map(|it| (it.cell, it.color.element_sum())).collect();
        // A map's order may differ between machines, and sums depend on it.
        finer.sort_unstable_by_key(|(cell, _)| (cell.level, cell.y, cell.x));
        grid.chain(finer).filter(move |(cell, seen)| *seen > least && !self.quartered.contains_key(cell))
    }
}

/// Up to `most` of the cells that may hide more light than `tolerance`, and as many of those that have no bound at all.
/// A division by zero along the horizon would else crowd out a sun.
fn most_doubtful(readings: Vec<Reading>, grid_level: u32, tolerance: f64, most: usize) -> Vec<Reading> {
    // The grid has samples all over a cell that is larger than its own, so only one of those is in doubt.
    let doubt = |reading: &Reading| {
        reading.range.width() * reading.cell.share() / 4f64.powi(grid_level.saturating_sub(reading.cell.level) as i32)
    };
    let (mut bounded, mut unbounded): (Vec<_>, Vec<_>) =
        readings.into_iter().filter(|reading| doubt(reading) > tolerance).partition(|it| it.range.high.is_finite());
    bounded.sort_by(|a, b| doubt(b).total_cmp(&doubt(a)));
    unbounded.sort_by(|a, b| b.color.element_sum().total_cmp(&a.color.element_sum()));
    bounded.into_iter().take(most).chain(unbounded.into_iter().take(most)).collect()
}
