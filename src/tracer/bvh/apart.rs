//! The rest of a wave's walk, in which each ray goes its own way and tests a node's eight boxes at once.
//!
//! Each round takes one step for each of some rays: its nearest child goes on to the next round, and the others are put
//! by. The steps of a round do not wait for one another, and have next to no branch that the processor could guess wrong.

use super::probe::{Probe, SLACK, reach};
use super::together::{Packet, Visit, Visitor};
use super::{ITEM, Node, WIDTH};
use crate::tracer::lanes::{Columns, Double, MOST_LANES, One, WAVE, Wide};
use fearless_simd::{i32x8, prelude::*, u32x8};

/// The bits of a mark that hold the ray's row.
const ROW: u32 = WAVE as u32 - 1;
/// The most rays in a round.
const ROUND: usize = 64;

/// What is put by for single rays.
#[derive(Default)]
pub struct Strays {
    children: Vec<u32>,
    /// The distance to each child, with the ray's row in its low bits.
    marks: Vec<u32>,
    count: usize,
}

/// The rays of a round, each with its node, and the items that rays have reached. Together they are at most [`ROUND`].
///
/// It borrows its lists, so that the counts can stay in registers.
struct Round<'a> {
    steps: &'a mut [(u32, u32); ROUND],
    walking: usize,
    rows: &'a mut [u32; ROUND + MOST_LANES],
    items: &'a mut [u32; ROUND + MOST_LANES],
    found: usize,
}

/// A node that a ray has been tested against.
#[derive(Clone, Copy)]
struct Tested<'a> {
    /// For each child: the distance at which the ray enters it, with its slot in the low bits; or [`MISSED`].
    entries: [i32; WIDTH],
    children: &'a [u32; WIDTH],
}

const MISSED: i32 = i32::MAX;

impl Round<'_> {
    /// If the child is wanted, adds it to the next round or to the items.
    #[inline(always)]
    fn sort(&mut self, row: u32, child: u32, is_wanted: bool) {
        self.steps[self.walking % ROUND] = (row, child);
        self.rows[self.found % ROUND] = row;
        self.items[self.found % ROUND] = child & !ITEM;
        self.walking += usize::from(is_wanted & (child & ITEM == 0));
        self.found += usize::from(is_wanted & (child & ITEM != 0));
    }
}

impl Strays {
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.count
    }

    /// For so many more, and a batch to spare.
    #[inline(always)]
    fn make_room(&mut self, more: usize) {
        if self.children.len() < self.count + more + MOST_LANES {
            self.children.resize(2 * (self.count + more + MOST_LANES), 0);
            self.marks.resize(self.children.len(), 0);
        }
    }

    #[inline(always)]
    pub fn put_by<L: Wide>(&mut self, lanes: L, node: u32, packets: &[Packet]) {
        self.make_room(packets.len() * L::WIDTH);
        for packet in packets {
            let rows = lanes.numbers() + u32::from(packet.row);
            L::store_words(lanes.word(node), &mut self.children[self.count..]);
            L::pack_words(rows, lanes.mask_of(packet.lanes.into()), &mut self.marks[self.count..]);
            self.count += packet.lanes.count_ones() as usize;
        }
    }

    /// Walks all that is put by, the earliest first. `root` stands in for node 0.
    #[inline(always)]
    pub fn walk<S: Simd>(
        &mut self,
        simd: S,
        (root, nodes): (&Node, &[Node]),
        probes: &Columns<Probe>,
        fars: &mut Columns<Double<One>>,
        visitor: &mut Visitor,
    ) {
        self.children[..self.count].reverse();
        self.marks[..self.count].reverse();
        let (steps, rows, items) = (&mut [(0, 0); _], &mut [0; _], &mut [0; _]);
        let mut round = Round { steps, walking: 0, rows, items, found: 0 };
        let mut tested = [Tested { entries: [0; WIDTH], children: &root.children }; ROUND];
        while self.count > 0 {
            self.take_up(&mut round, fars);
            while round.walking > 0 {
                let walking = std::mem::take(&mut round.walking).min(ROUND);
                for (&(row, index), tested) in round.steps[..walking].iter().zip(&mut tested) {
                    let node = std::hint::select_unpredictable(index == 0, root, &nodes[index as usize]);
                    let far = reach(fars.get(row as usize)).get();
                    let (enter, meets) = probes.get(row as usize).entries(simd, node, far);
                    let marked = enter & !ROW as i32 | i32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]);
                    meets.select(marked, i32x8::splat(simd, MISSED)).store_array(&mut tested.entries);
                    tested.children = &node.children;
                }
                self.go_on(simd, &tested[..walking], &mut round);
            }
            let count = std::mem::take(&mut round.found);
            if count > 0 {
                visitor(Visit::Pairs { rows: round.rows, items: round.items, count }, fars);
            }
        }
    }

    /// Fills the round with what was put by last, unless its ray has hit something nearer since.
    #[inline(always)]
    fn take_up(&mut self, round: &mut Round, fars: &Columns<Double<One>>) {
        let mut left = self.count;
        for (&mark, &child) in self.marks[..left].iter().zip(&self.children[..left]).rev() {
            if round.walking + round.found == ROUND {
                break;
            }
            let far = reach(fars.get((mark & ROW) as usize)).get();
            round.sort(
                mark & ROW,
                child,
                (mark & !ROW).wrapping_sub(SLACK).cast_signed() < far.to_bits().cast_signed(),
            );
            left -= 1;
        }
        self.count = left;
    }

    /// Takes each ray of the last round to the nearest child that it meets, and puts the others by.
    #[inline(always)]
    fn go_on<S: Simd>(&mut self, simd: S, tested: &[Tested], round: &mut Round) {
        self.make_room(WIDTH * tested.len());
        let mut count = self.count;
        let marks = &mut self.marks[..];
        let put_by = &mut self.children[..marks.len()];
        for (step, Tested { entries, children }) in tested.iter().enumerate() {
            let row = round.steps[step % ROUND].0;
            let entries = i32x8::load_array_ref(simd, entries);
            let nearest = entries.reduce_min();
            let others = entries.simd_gt(nearest) & entries.simd_lt(MISSED);
            let room = count..count + WIDTH;
            (entries.cast_unsigned() & !ROW | row).compress(others).store_slice(&mut marks[room.clone()]);
            u32x8::load_array_ref(simd, children).compress(others).store_slice(&mut put_by[room]);
            count += others.to_bitmask().count_ones() as usize;
            round.sort(row, children[nearest as usize % WIDTH], nearest < MISSED);
        }
        self.count = count;
    }
}
