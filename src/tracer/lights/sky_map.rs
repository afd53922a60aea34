//! Draws directions where a sky is bright: a cell of a grid, and then ever smaller quarters of it round a sun.

use super::LightSample;
use super::sky_cell::{Cell, FACES};
use super::sky_survey::{Reading, Survey};
use crate::tracer::lanes::{
    Color, Double, Float, Lanes, Mask, One, Point, Table, Vec3, Word, inlined, kernel, record, repeat,
};
use crate::tracer::sampling::{pick_among, running_sums, split, sums_round};
use rustc_hash::FxHashMap;

/// The link of a cell that has no quarters.
const WHOLE: u32 = u32::MAX;

record! {
    /// Those of a cell, row by row.
    struct Quarters {
        weights: [Double<L>; 4],
        links: [Word<L>; 4],
    }

    /// A cell on the way down to a direction.
    struct Descent {
        /// The row of its quarters, or [`WHOLE`].
        link: Word<L>,
        /// Where in it the direction lies, in shares of its width and height.
        within: [Double<L>; 2],
        /// On the cube, whose faces run from -1 to 1.
        width: Double<L>,
        chance: Double<L>,
    }
}

#[derive(Default)]
pub struct SkyMap {
    /// The greatest sum of the channels that was seen.
    pub peak: f32,
    /// How many cells of the grid span a face.
    side: u32,
    /// Running sums of weights: along each row, and over the rows.
    cells: Table<Double<One>>,
    rows: Table<Double<One>>,
    /// For each cell of the grid.
    links: Table<Word<One>>,
    quarters: Table<Quarters>,
}

impl SkyMap {
    /// Bounces find an even sky well, so only what is above the mean counts. There is none if nothing is far above it.
    pub(super) fn new(mut survey: Survey) -> Option<Self> {
        let level = survey.level;
        let mean = survey.mean.element_sum();
        let mut map = Self { side: 1 << level, ..Self::default() };
        let mut quartered = FxHashMap::default();
        let mut brightest = survey.grid.iter().flatten().copied().fold(0.0, f32::max);
        for &cell in survey.quartered.keys().filter(|cell| cell.level == level) {
            let peak = brightest_in(&survey, cell);
            brightest = brightest.max(peak);
            quartered.insert(cell, map.weigh_quarters(&survey, cell, peak));
            // Its light has been placed more exactly, and must not be spread over its neighbours.
            let sample = &mut survey.grid[cell.y as usize][cell.x as usize];
            *sample = sample.min(4.0 * mean);
        }
        if brightest <= 4.0 * mean {
            return None;
        }
        map.peak = brightest;
        let mut totals = Vec::new();
        for y in 0..survey.grid.len() {
            let mut sum = 0.0;
            for x in 0..survey.grid[y].len() {
                let cell = Cell { level, x: x as u32, y: y as u32 };
                let whole = || (f64::from((blurred(&survey.grid, x, y) - mean).max(0.0)) * cell.share(), WHOLE);
                let (weight, link) = quartered.get(&cell).copied().unwrap_or_else(whole);
                sum += weight;
                map.cells.push(sum.into());
                map.links.push(link.into());
            }
            totals.push(sum);
        }
        let is_any = totals.iter().any(|total| *total > 0.0);
        map.rows = running_sums(totals).into_iter().map(Into::into).collect();
        is_any.then_some(map)
    }

    /// Gives the sum of their weights, and their row. `peak` is the greatest brightness that has been seen nearby.
    fn weigh_quarters(&mut self, survey: &Survey, cell: Cell, peak: f32) -> (f64, u32) {
        let parts = survey.quartered[&cell].map(|Reading { cell, color, range }| {
            if survey.quartered.contains_key(&cell) {
                return self.weigh_quarters(survey, cell, peak);
            }
            // A cell on the rim of a sun must be drawn even if its centre is dark.
            let brightness = f64::from(color.element_sum()).midpoint(range.high.min(peak.into()));
            ((brightness - f64::from(survey.mean.element_sum())).max(0.0) * cell.share(), WHOLE)
        });
        let quarters =
            Quarters { weights: parts.map(|(weight, _)| weight.into()), links: parts.map(|(_, link)| link.into()) };
        (parts.iter().map(|(weight, _)| weight).sum(), self.quarters.push(quarters))
    }

    /// A direction that two numbers in [0, 1) pick. The value is that of a radiance of 1.
    #[inline(always)]
    pub fn sample<L: Lanes>(&self, [u, v]: [Float<L>; 2], active: Mask<L>) -> LightSample<L> {
        let lanes = active.lanes();
        kernel!(lanes, {
            let side = lanes.given(self.side);
            let (y, up, of_row) = pick_among(&self.rows, [lanes.word(0), side * FACES], v.widen(), active);
            let (cell, along, in_row) = pick_among(&self.cells, [y * side, y * side + side], u.widen(), active);
            let on_face = [(cell - y * side).to_float(), (y & (side - 1)).to_float()];
            let width = 2.0 / side.to_float().widen();
            let start = Descent {
                link: lanes.gather(&self.links, cell, active),
                within: [along, up],
                width,
                chance: of_row * in_row,
            };
            let corner = [on_face[0].widen() * width - 1.0, on_face[1].widen() * width - 1.0];
            let (found, [left, bottom]) =
                repeat!(active & start.link.ne(WHOLE), (start, corner), |(own, [left, bottom]), active| {
                    let quarters: Quarters<L> = lanes.gather(&self.quarters, own.link, active);
                    let [a, b, c, d] = quarters.weights;
                    let (is_low, up) = split(own.within[1], a + b, c + d);
                    let (is_left, along) = split(own.within[0], is_low.select(a, c), is_low.select(b, d));
                    let next = own.down(&quarters, [is_left, is_low], [along, up]);
                    (
                        (next, [is_left.select(left, left + next.width), is_low.select(bottom, bottom + next.width)]),
                        next.link.ne(WHOLE),
                    )
                });
            let face = (y.to_float().widen() + 0.5) * width * 0.5;
            let [across, up] = [left + found.within[0] * found.width, bottom + found.within[1] * found.width];
            let sign = whole(floor(face)).has(1).select(lanes.double(-1.0), 1.0);
            let on_y_or_z = face.lt(4.0).select(Vec3::new(up, sign, across), Vec3::new(across, up, sign));
            let direction = face.lt(2.0).select(Vec3::new(sign, across, up), on_y_or_z).normalize();
            let pdf = found.density(direction);
            let value = Color::even(pdf.gt(0.0).select(std::f32::consts::FRAC_1_PI / pdf, 0.0));
            LightSample { direction, distance: lanes.double(f64::INFINITY), value, pdf }
        })
    }

    /// The density with which [`Self::sample`] gives a direction.
    #[inline(always)]
    pub fn pdf<L: Lanes>(&self, direction: Point<L>, active: Mask<L>) -> Float<L> {
        let lanes = active.lanes();
        kernel!(lanes, {
            let Vec3 { x, y, z } = direction;
            let is_x = x.abs().ge(y.abs()) & x.abs().ge(z.abs());
            let is_y = !is_x & y.abs().ge(z.abs());
            let [towards, across, up] = is_x.select([x, y, z], is_y.select([y, z, x], [z, x, y]));
            let face =
                is_x.select(lanes.word(0), is_y.select(lanes.word(2), 4)) + towards.lt(0.0).select(lanes.word(1), 0);
            let side = lanes.given(self.side);
            let count = side.to_float().widen();
            let place = inlined!(|along: Double<L>| {
                let at = (along / towards.abs() + 1.0) * count * 0.5;
                let cell = floor(at).clamp(0.0, count - 1.0);
                (whole(cell), at - cell)
            });
            let ((column, across), (row, up)) = (place(across), place(up));
            let row = face * side + row;
            let [before_row, with_row] = sums_round(&self.rows, lanes.word(0), row, active);
            let [before, own] = sums_round(&self.cells, row * side, row * side + column, active);
            let of_row: Double<L> = lanes.gather(&self.cells, row * side + side - 1, active);
            let of_all: Double<L> = lanes.gather(&self.rows, side * FACES - 1, active);
            let start = Descent {
                link: lanes.gather(&self.links, row * side + column, active),
                within: [across, up],
                width: 2.0 / count,
                chance: (with_row - before_row) / of_all * (own - before) / of_row,
            };
            let found = repeat!(active & start.link.ne(WHOLE), start, |own, active| {
                let [across, up] = [own.within[0] * 2.0, own.within[1] * 2.0];
                let [is_left, is_low] = [across.lt(1.0), up.lt(1.0)];
                let within = [is_left.select(across, across - 1.0), is_low.select(up, up - 1.0)];
                let next = own.down(&lanes.gather(&self.quarters, own.link, active), [is_left, is_low], within);
                (next, next.link.ne(WHOLE))
            });
            found.density(direction)
        })
    }
}

impl<L: Lanes> Descent<L> {
    /// Into one of its cell's quarters.
    #[inline(always)]
    fn down(&self, quarters: &Quarters<L>, [is_left, is_low]: [Mask<L>; 2], within: [Double<L>; 2]) -> Self {
        let [a, b, c, d] = quarters.weights;
        let [first, second, third, fourth] = quarters.links;
        let (weight, link) =
            is_low.select(is_left.select((a, first), (b, second)), is_left.select((c, third), (d, fourth)));
        Self { link, within, width: self.width * 0.5, chance: self.chance * weight / (a + b + c + d) }
    }

    /// A cell's solid angle goes by the direction in which it is seen. One that has no weight has no density.
    #[inline(always)]
    fn density(&self, direction: Point<L>) -> Float<L> {
        let nearness = direction.magnitude();
        (self.chance / (self.width.square() * nearness.square() * nearness)).narrow().max(0.0)
    }
}

/// A whole number may count as the end of the step below it.
#[inline(always)]
fn floor<L: Lanes>(value: Double<L>) -> Double<L> {
    value.lanes().round(value - 0.5)
}

/// For a whole number below a million.
#[inline(always)]
fn whole<L: Lanes>(value: Double<L>) -> Word<L> {
    value.narrow().nearest_word()
}

/// A bright pixel is filtered into the cells round it on its face.
fn blurred(grid: &[Vec<f32>], x: usize, y: usize) -> f32 {
    let side = grid[y].len();
    let beside = |at: usize| at.saturating_sub(1)..side.min(at + 2);
    let band = &grid[y - y % side..][beside(y % side)];
    band.iter().flat_map(|row| &row[beside(x)]).sum::<f32>() / (beside(x).len() * band.len()) as f32
}

/// Among all the samples that were taken in a cell's quarters, and in theirs.
fn brightest_in(survey: &Survey, cell: Cell) -> f32 {
    let quarters = survey.quartered.get(&cell).into_iter().flatten();
    quarters.map(|part| part.color.element_sum().max(brightest_in(survey, part.cell))).fold(0.0, f32::max)
}
