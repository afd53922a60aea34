//! Lines of points in a plane, with a tree over their segments that each lane walks by itself.
//!
//! Neighbouring segments lie near each other, so the tree just quarters the line, and a node's place tells its children's.
//! A lane's whole stack is one word, with four bits for each level: the children that it has yet to visit.

use crate::tracer::lanes::{Double, Float, Lanes, Mask, One, Record, Table, Word, branch, inlined, record, repeat};
use glam::{DVec2, Vec2};

/// Cells are this much wider than their segments, in units of the outline's size, which covers a walk's rounding.
const MARGIN: f32 = 4e-6;
/// A cell's sides are stored in sixteen bits, as so many steps for each unit of size, counted from [`LOWEST`].
const STEPS: f32 = 32_000.0;
const LOWEST: f32 = -1.01;
/// The most levels that a word has room for. A longer line has several trees.
const MOST_LEVELS: u32 = 8;

record! {
    pub struct Segment {
        pub from: [Double<L>; 2],
        pub to: [Double<L>; 2],
    }

    /// A [`Cell`] as it is stored: for each axis, the low side in the low half of a word and the high side in the other.
    struct PackedCell {
        sides: [Word<L>; 2],
    }

    /// How far a lane has come.
    struct Place {
        /// The children of node `n` are `4 * n` to `4 * n + 3`, and the root is 1.
        node: Word<L>,
        /// The lowest four bits are for the children of `node`, the next for those of its parent, and so on.
        pending: Word<L>,
    }
}

/// A box round some segments, relative to the outline's centre and in units of its size.
pub struct Cell<L: Lanes> {
    pub min: [Float<L>; 2],
    pub max: [Float<L>; 2],
}

impl PackedCell {
    /// That of a child which is not there.
    const NONE: u32 = 0;

    fn around(points: impl Iterator<Item = Vec2>) -> Self {
        let [min, max] = points.fold([Vec2::MAX, Vec2::MIN], |[min, max], point| [min.min(point), max.max(point)]);
        let low = ((min - MARGIN - LOWEST) * STEPS).floor().as_uvec2();
        let high = ((max + MARGIN - LOWEST) * STEPS).ceil().as_uvec2();
        Self { sides: (low | high << 16u32).to_array().map(Into::into) }
    }
}

impl<L: Lanes> PackedCell<L> {
    #[inline(always)]
    fn unpack(&self) -> Cell<L> {
        let side = inlined!(|steps: Word<L>| steps.to_float() * STEPS.recip() + LOWEST);
        let [x, y] = self.sides;
        Cell { min: [side(x & 0xffff), side(y & 0xffff)], max: [side(x >> 16), side(y >> 16)] }
    }
}

impl<L: Lanes> Place<L> {
    /// Goes up to the nearest node that has a child left to visit, and takes that child out. There must be one.
    #[inline(always)]
    fn take_next(mut self) -> (Self, Word<L>) {
        for levels in [4, 2, 1] {
            let higher = Self { node: self.node >> (2 * levels), pending: self.pending >> (4 * levels) };
            self = self.pending.has(!(!0 << (4 * levels))).select(self, higher);
        }
        let rest = self.pending & (self.pending - 1);
        // The bits 1, 2, 4 and 8 stand for the slots 0 to 3.
        let bit = self.pending ^ rest;
        let slot = (bit >> 1) - (bit >> 3);
        (Self { pending: rest, ..self }, (self.node << 2) + slot)
    }
}

/// A tree over a run of segments.
struct Tree {
    first_segment: u32,
    /// The number that its first segment has as a child. All the segments are on one level.
    first_leaf: u32,
    /// By node, the cells of its children.
    cells: Table<[PackedCell; 4]>,
}

impl Tree {
    /// `points` are as the cells count.
    fn new(first_segment: usize, points: &[Vec2]) -> Self {
        let segments = points.len() - 1;
        let levels = segments.next_power_of_two().ilog2().div_ceil(2).max(1);
        let first_leaf = 1usize << (2 * levels);
        let cell_of = |child: usize| {
            let levels_below = levels - child.max(1).ilog2() / 2;
            let first = (child << (2 * levels_below)).wrapping_sub(first_leaf);
            if first >= segments {
                return PackedCell { sides: [PackedCell::NONE.into(); 2] };
            }
            PackedCell::around(points[first..=segments.min(first + (1 << (2 * levels_below)))].iter().copied())
        };
        let nodes = 0..(first_leaf + segments).div_ceil(4);
        let cells = nodes.map(|node| std::array::from_fn(|slot| cell_of(4 * node + slot))).collect();
        Self { first_segment: first_segment as u32, first_leaf: first_leaf as u32, cells }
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
    trees: Vec<Tree>,
}

impl Outline {
    /// It takes at least one point. From the end of one line to the start of the next, there is a segment of no length.
    pub fn new(lines: &[Vec<DVec2>], center: DVec2) -> Self {
        let points = lines.concat();
        let ends_of = |line: &Vec<DVec2>| line.iter().chain(line.last()).skip(1).copied().collect::<Vec<_>>();
        let ends: Vec<[DVec2; 2]> = points
            .iter()
            .zip(lines.iter().flat_map(ends_of))
            .take(points.len() - 1)
            .map(|(from, to)| [*from, to])
            .collect();
        let size = points.iter().map(|point| (*point - center).abs().max_element()).fold(f64::MIN_POSITIVE, f64::max);
        let pair = |point: DVec2| point.to_array().map(Into::into);
        let segments = ends.iter().map(|[from, to]| Segment { from: pair(*from), to: pair(*to) }).collect();
        let mut length = 0.0;
        let mut progress = Table::default();
        for [from, to] in &ends {
            progress.push(length.into());
            length += from.distance(*to);
        }
        let scaled: Vec<Vec2> = points.iter().map(|point| ((*point - center) / size).as_vec2()).collect();
        let most = 1 << (2 * MOST_LEVELS);
        let tree_from = |first: usize| Tree::new(first, &scaled[first..scaled.len().min(first + most + 1)]);
        let trees = (0..points.len() - 1).step_by(most).map(tree_from).collect();
        Self { points, center, size, segments, progress, length, trees }
    }

    /// A point, as the cells count.
    #[inline(always)]
    pub fn scaled<L: Lanes>(&self, [x, y]: [Double<L>; 2]) -> [Float<L>; 2] {
        let lanes = x.lanes();
        let per_size = lanes.given(self.size.recip());
        [((x - lanes.given(self.center.x)) * per_size).narrow(), ((y - lanes.given(self.center.y)) * per_size).narrow()]
    }

    /// Lets `visit` change a state for each segment whose cells all pass `may_matter`. It is given the segment's number.
    #[inline(always)]
    pub fn fold<L: Lanes, R: Record<L>>(
        &self,
        active: Mask<L>,
        mut state: R,
        may_matter: impl Fn(&Cell<L>, &R) -> Mask<L>,
        visit: impl Fn(R, &Segment<L>, Word<L>) -> R,
    ) -> R {
        let lanes = active.lanes();
        // Goes down to a node, and notes which of its children may matter.
        let open = inlined!(|tree: &Tree, node: Word<L>, pending: Word<L>, state: &R, active: Mask<L>| {
            let cells: [PackedCell<L>; 4] = lanes.gather(&tree.cells, node, active);
            let bit = inlined!(|slot: usize| {
                let matters = cells[slot].sides[0].ne(PackedCell::NONE) & may_matter(&cells[slot].unpack(), state);
                matters.select(lanes.word(1 << slot), 0)
            });
            Place { node, pending: pending << 4 | (bit(0) | bit(1)) | (bit(2) | bit(3)) }
        });
        for tree in &self.trees {
            let first_leaf = lanes.given(tree.first_leaf);
            // The root is the one child of a node 0.
            let root = Place { node: lanes.word(0), pending: lanes.word(2) };
            (_, state) = repeat!(active, (root, state), |(place, state), active| {
                // Each lane walks to its next segment, so that the dearer test of a segment serves many at once.
                let (place, child) = repeat!(active, (place, lanes.word(0)), |(place, _), walking| {
                    let (place, child) = place.take_next();
                    let is_node = walking & child.lt(first_leaf);
                    let place = branch!(is_node, place, open(tree, child, place.pending, &state, is_node));
                    ((place, child), is_node & place.pending.ne(0))
                });
                let is_found = active & !child.lt(first_leaf);
                let index = child - first_leaf + lanes.given(tree.first_segment);
                let state =
                    branch!(is_found, state, visit(state, &lanes.gather(&self.segments, index, is_found), index));
                ((place, state), place.pending.ne(0))
            });
        }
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
        (before + segment.along(point)) * lanes.given(self.length.recip())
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tracer::math::random::Sequence;

    #[test]
    fn a_ring_of_any_number_of_points_encloses_what_its_radius_says() {
        let mut random = Sequence(1);
        for count in [17, 64, 65, 1000, 70_000] {
            let on_ring =
                |step: u32| DVec2::from_angle(std::f64::consts::TAU * f64::from(step % count) / f64::from(count));
            let outline = Outline::new(&[(0..=count).map(on_ring).collect()], DVec2::ZERO);
            for point in (0..500).map(|_| random.point().truncate()).filter(|point| (point.length() - 1.0).abs() > 0.02)
            {
                let is_enclosed = outline.encloses::<One>(point.to_array().map(Into::into), true.into());
                assert_eq!(is_enclosed.get(), point.length() < 1.0, "{count} {point}");
            }
        }
    }
}
