//! A line of points in a plane, with a tree over its segments that each lane walks by itself.
//!
//! Neighbouring segments lie near each other, so the tree just halves the line. Its nodes are in the order of a walk, and
//! each names the node to go on with if it is missed, so that a walk needs no stack.

use crate::tracer::lanes::{Double, Float, Lanes, Mask, One, Record, Table, Word, branch, record, repeat};
use glam::DVec2;

/// Cells are this much wider than their segments, in units of the outline's size, which covers a walk's rounding.
const MARGIN: f32 = 4e-6;

record! {
    pub struct Segment {
        pub from: [Double<L>; 2],
        pub to: [Double<L>; 2],
    }

    /// A box round some segments, relative to the outline's centre and in units of its size.
    pub struct Cell {
        pub min: [Float<L>; 2],
        pub max: [Float<L>; 2],
        /// The first node past this one's subtree.
        skip: Word<L>,
        /// The first segment in it.
        segment: Word<L>,
    }
}

pub struct Outline {
    pub points: Vec<DVec2>,
    pub center: DVec2,
    pub size: f64,
    pub segments: Table<Segment>,
    /// For each segment, how much of the whole line comes before it.
    progress: Table<Double<One>>,
    length: f64,
    cells: Table<Cell>,
}

impl Outline {
    /// It takes at least one point.
    pub fn new(points: Vec<DVec2>, center: DVec2) -> Self {
        let size = points.iter().map(|point| (*point - center).abs().max_element()).fold(f64::MIN_POSITIVE, f64::max);
        let pair = |point: DVec2| point.to_array().map(Into::into);
        let segments = points.array_windows().map(|[from, to]| Segment { from: pair(*from), to: pair(*to) }).collect();
        let mut length = 0.0;
        let mut progress = Table::default();
        for [from, to] in points.array_windows() {
            progress.push(length.into());
            length += from.distance(*to);
        }
        let mut outline = Self { points, center, size, segments, progress, length, cells: Table::default() };
        if !outline.segments.is_empty() {
            outline.add_cells(0, outline.segments.len());
        }
        outline
    }

    /// Adds the subtree over a run of segments.
    fn add_cells(&mut self, first: usize, count: usize) {
        let scaled =
            self.points[first..=first + count].iter().map(|point| ((*point - self.center) / self.size).as_vec2());
        let min = scaled.clone().fold(glam::Vec2::INFINITY, glam::Vec2::min) - MARGIN;
        let max = scaled.fold(glam::Vec2::NEG_INFINITY, glam::Vec2::max) + MARGIN;
        self.cells.push(Cell {
            min: min.to_array().map(Into::into),
            max: max.to_array().map(Into::into),
            skip: ((self.cells.len() + 2 * count - 1) as u32).into(),
            segment: (first as u32).into(),
        });
        if count > 1 {
            self.add_cells(first, count / 2);
            self.add_cells(first + count / 2, count - count / 2);
        }
    }

    /// A point, as the cells count.
    #[inline(always)]
    pub fn scaled<L: Lanes>(&self, [x, y]: [Double<L>; 2]) -> [Float<L>; 2] {
        [((x - self.center.x) * self.size.recip()).narrow(), ((y - self.center.y) * self.size.recip()).narrow()]
    }

    /// Lets `visit` change a state for each segment whose cells all pass `may_matter`. It is given the segment's number.
    #[inline(always)]
    pub fn fold<L: Lanes, R: Record<L>>(
        &self,
        active: Mask<L>,
        state: R,
        may_matter: impl Fn(&Cell<L>, &R) -> Mask<L>,
        visit: impl Fn(R, &Segment<L>, Word<L>) -> R,
    ) -> R {
        const NO_SEGMENT: u32 = u32::MAX;
        let lanes = active.lanes();
        let end = self.cells.len() as u32;
        let (_, state) = repeat!(active & lanes.mask(end > 0), (lanes.word(0), state), |(node, state), active| {
            // Each lane walks to its next segment, so that the dearer test of a segment serves many at once.
            let (node, segment) = repeat!(active, (node, lanes.word(NO_SEGMENT)), |(node, _), walking| {
                let cell: Cell<L> = lanes.gather(&self.cells, node, walking);
                let is_met = may_matter(&cell, &state);
                let is_found = is_met & cell.skip.eq(node + 1);
                let next = is_met.select(node + 1, cell.skip);
                ((next, is_found.select(cell.segment, NO_SEGMENT)), !is_found & next.lt(end))
            });
            let is_found = active & segment.ne(NO_SEGMENT);
            let state =
                branch!(is_found, state, visit(state, &lanes.gather(&self.segments, segment, is_found), segment));
            ((node, state), node.lt(end))
        });
        state
    }

    /// By the even-odd rule, along the way towards +x.
    #[inline(always)]
    pub fn encloses<L: Lanes>(&self, point: [Double<L>; 2], active: Mask<L>) -> Mask<L> {
        let [x, y] = self.scaled(point);
        self.fold(
            active,
            active.lanes().mask(false),
            #[inline(always)]
            |cell, _| x.le(cell.max[0]) & y.ge(cell.min[1]) & y.le(cell.max[1]),
            #[inline(always)]
            |is_inside, Segment { from, to }, _| {
                let a = [from[0] - point[0], from[1] - point[1]];
                let b = [to[0] - point[0], to[1] - point[1]];
                let is_to_the_right = !((a[0] * b[1]).gt(a[1] * b[0]) ^ b[1].gt(0.0));
                is_inside ^ ((a[1].gt(0.0) ^ b[1].gt(0.0)) & is_to_the_right)
            },
        )
    }

    /// How much of the whole line comes before a point on or near a segment, from 0 to 1.
    #[inline(always)]
    pub fn share_before<L: Lanes>(&self, point: [Double<L>; 2], index: Word<L>, active: Mask<L>) -> Double<L> {
        let lanes = active.lanes();
        let segment: Segment<L> = lanes.gather(&self.segments, index, active);
        let before: Double<L> = lanes.gather(&self.progress, index, active);
        (before + segment.along(point)) * self.length.recip()
    }
}

impl<L: Lanes> Segment<L> {
    #[inline(always)]
    pub fn way(&self) -> [Double<L>; 2] {
        [self.to[0] - self.from[0], self.to[1] - self.from[1]]
    }

    #[inline(always)]
    pub fn length(&self) -> Double<L> {
        let [x, y] = self.way();
        (x.square() + y.square()).sqrt()
    }

    /// Of length 1, to the right of its way.
    #[inline(always)]
    pub fn normal(&self) -> [Double<L>; 2] {
        let [x, y] = self.way();
        let length = self.length();
        [y / length, -x / length]
    }

    /// How far along it a point lies.
    #[inline(always)]
    pub fn along(&self, point: [Double<L>; 2]) -> Double<L> {
        let [x, y] = self.way();
        ((point[0] - self.from[0]) * x + (point[1] - self.from[1]) * y) / self.length()
    }
}
