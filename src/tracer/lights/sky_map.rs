//! Draws directions where a sky is bright: a cell of a grid, and then ever smaller quarters of it round a sun.

use super::LightSample;
use super::sky_cell::Cell;
use super::sky_survey::{FINEST, Reading, Survey};
use crate::tracer::lanes::{Color, Float, MOST_LANES, Mask, Point, Wide};
use crate::tracer::sampling::{pick, running_sums};
use glam::{DVec2, DVec3, Vec2};
use rustc_hash::FxHashMap;

pub struct SkyMap {
    /// The greatest sum of the channels that was seen.
    pub peak: f32,
    /// The level of the grid.
    level: u32,
    /// Running sums of weights: along each row, and over the rows.
    cells: Vec<Vec<f64>>,
    rows: Vec<f64>,
    /// The weights of the quarters of each cell that has them.
    quarters: FxHashMap<Cell, [f64; 4]>,
}

impl SkyMap {
    /// Bounces find an even sky well, so only what is above the mean counts. There is none if nothing is far above it.
    pub(super) fn new(mut survey: Survey) -> Option<Self> {
        let level = survey.level;
        let mean = survey.mean.element_sum();
        let mut map = Self { peak: 0.0, level, cells: Vec::new(), rows: Vec::new(), quarters: FxHashMap::default() };
        let mut brightest = survey.grid.iter().flatten().copied().fold(0.0, f32::max);
        for &cell in survey.quartered.keys().filter(|cell| cell.level == level) {
            let peak = brightest_in(&survey, cell);
            brightest = brightest.max(peak);
            map.weigh_quarters(&survey, cell, peak);
            // Its light has been placed more exactly, and must not be spread over its neighbours.
            let sample = &mut survey.grid[cell.y as usize][cell.x as usize];
            *sample = sample.min(4.0 * mean);
        }
        if brightest <= 4.0 * mean {
            return None;
        }
        map.peak = brightest;
        map.cells = (0..survey.grid.len()).map(|y| map.weigh_row(&survey.grid, y, mean)).collect();
        map.rows = running_sums(map.cells.iter().map(|row| row[row.len() - 1]));
        (map.rows[map.rows.len() - 1] > 0.0).then_some(map)
    }

    /// Gives the sum of their weights. `peak` is the greatest brightness that has been seen nearby.
    fn weigh_quarters(&mut self, survey: &Survey, cell: Cell, peak: f32) -> f64 {
        let weights = survey.quartered[&cell].map(|Reading { cell, color, range }| {
            if survey.quartered.contains_key(&cell) {
                return self.weigh_quarters(survey, cell, peak);
            }
            // A cell on the rim of a sun must be drawn even if its centre is dark.
            let brightness = f64::from(color.element_sum()).midpoint(range.high.min(peak.into()));
            (brightness - f64::from(survey.mean.element_sum())).max(0.0) * cell.share()
        });
        self.quarters.insert(cell, weights);
        weights.iter().sum()
    }

    fn weigh_row(&self, grid: &[Vec<f32>], y: usize, mean: f32) -> Vec<f64> {
        let side = grid[y].len();
        let beside = |at: usize| at.saturating_sub(1)..side.min(at + 2);
        // A bright pixel is filtered into the cells round it on its face.
        let band = &grid[y - y % side..][beside(y % side)];
        let around =
            |x: usize| band.iter().flat_map(|row| &row[beside(x)]).sum::<f32>() / (beside(x).len() * band.len()) as f32;
        running_sums((0..side).map(|x| match self.quarters.get(&self.cell(x, y)) {
            Some(weights) => weights.iter().sum(),
            None => f64::from((around(x) - mean).max(0.0)) * self.cell(x, y).share(),
        }))
    }

    fn cell(&self, x: usize, y: usize) -> Cell {
        Cell { level: self.level, x: x as u32, y: y as u32 }
    }

    /// A direction and its density.
    pub fn sample(&self, u: Vec2) -> (DVec3, f32) {
        let (y, mut up) = pick(&self.rows, u.y.into());
        let (x, mut along) = pick(&self.cells[y], u.x.into());
        let mut cell = self.cell(x, y);
        let mut weight = self.weight(cell);
        while let Some(weights @ [a, b, c, d]) = self.quarters.get(&cell) {
            let (row, column);
            (row, up) = pick(&[a + b, a + b + c + d], up);
            (column, along) = pick(&[weights[2 * row], weights[2 * row] + weights[2 * row + 1]], along);
            cell = cell.quarters()[2 * row + column];
            weight = weights[2 * row + column];
        }
        let direction = cell.direction(DVec2::new(along, up));
        (direction, self.density(cell, weight, direction))
    }

    pub fn pdf(&self, direction: DVec3) -> f32 {
        let finest = Cell::at(direction, FINEST);
        let mut cell = finest.ancestor(self.level);
        let mut weight = self.weight(cell);
        while let Some(weights) = self.quarters.get(&cell) {
            cell = finest.ancestor(cell.level + 1);
            weight = weights[(cell.y % 2 * 2 + cell.x % 2) as usize];
        }
        self.density(cell, weight, direction)
    }

    /// As [`Self::sample`] for the active lanes. The value is that of a radiance of 1.
    #[inline(always)]
    pub fn samples<L: Wide>(&self, [u, v]: [Float<L>; 2], active: Mask<L>) -> LightSample<L> {
        let lanes = active.lanes();
        let (u, v) = (u.widen().to_array(), v.widen().to_array());
        let mut directions = [DVec3::Y; MOST_LANES];
        let mut pdfs = [0.0; MOST_LANES];
        for lane in active.each() {
            let (direction, pdf) = self.sample(Vec2::new(u[lane] as f32, v[lane] as f32));
            (directions[lane], pdfs[lane]) = (direction, pdf.into());
        }
        let pdf = lanes.load_doubles(&pdfs).narrow();
        let value = Color::even(pdf.gt(0.0).select(std::f32::consts::FRAC_1_PI / pdf, 0.0));
        LightSample {
            direction: Point::from_array(lanes, &directions),
            distance: lanes.double(f64::INFINITY),
            value,
            pdf,
        }
    }

    /// As [`Self::pdf`] for the active lanes.
    #[inline(always)]
    pub fn pdfs<L: Wide>(&self, direction: Point<L>, active: Mask<L>) -> Float<L> {
        let directions = direction.to_array();
        let mut pdfs = [0.0; MOST_LANES];
        for lane in active.each() {
            pdfs[lane] = self.pdf(directions[lane]).into();
        }
        active.lanes().load_doubles(&pdfs).narrow()
    }

    /// Of a cell of the grid.
    fn weight(&self, Cell { x, y, .. }: Cell) -> f64 {
        let row = &self.cells[y as usize];
        row[x as usize] - x.checked_sub(1).map_or(0.0, |before| row[before as usize])
    }

    fn density(&self, cell: Cell, weight: f64, direction: DVec3) -> f32 {
        let chance = weight / self.rows[self.rows.len() - 1];
        (chance / cell.solid_angle_at(direction)) as f32
    }
}

/// Among all the samples that were taken in a cell's quarters, and in theirs.
fn brightest_in(survey: &Survey, cell: Cell) -> f32 {
    let quarters = survey.quartered.get(&cell).into_iter().flatten();
    quarters.map(|part| part.color.element_sum().max(brightest_in(survey, part.cell))).fold(0.0, f32::max)
}
