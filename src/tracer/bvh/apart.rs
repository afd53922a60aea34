//! The rest of a wave's walk, in which each ray goes its own way and tests a node's eight boxes at once.
//!
//! Each round takes one step for each of some rays: its nearest child goes on to the next round, and the others are put
//! by. The steps of a round do not wait for one another, and have next to no branch that the processor could guess wrong.

use super::probe::{Probe, SLACK, reach};
use super::together::{Packet, Visit, Visitor};
use super::{ITEM, Node, WIDTH};
use crate::tracer::lanes::{Columns, Double, MOST_LANES, Mask, One, WAVE, Wide, Word};
use fearless_simd::{i32x8, prelude::*, u32x8};
use std::hint::select_unpredictable;

/// The bits of a mark that hold the ray's row.
const ROW: u32 = WAVE as u32 - 1;
/// The most rays in a round.
const ROUND: usize = 256;
/// In place of the distance to a child that a ray does not meet.
const MISSED: i32 = i32::MAX;

/// Rays, each with a node or an item. A batch can be written at the end.
struct Pairs {
    rows: [u32; ROUND + MOST_LANES],
    children: [u32; ROUND + MOST_LANES],
    count: usize,
}

impl Default for Pairs {
    fn default() -> Self {
        Self { rows: [0; _], children: [0; _], count: 0 }
    }
}

impl Pairs {
    #[inline(always)]
    fn push<L: Wide>(&mut self, rows: Word<L>, children: Word<L>, mask: Mask<L>) {
        L::pack_words(rows, mask, &mut self.rows[self.count..]);
        L::pack_words(children, mask, &mut self.children[self.count..]);
        self.count += mask.count();
    }
}

/// The rays of a round, each with its node, and the items that rays have reached. Together they are at most [`ROUND`].
#[derive(Default)]
struct Round {
    walking: Pairs,
    found: Pairs,
}

impl Round {
    /// Adds the wanted children to the next round or to the items.
    #[inline(always)]
    fn sort<L: Wide>(&mut self, rows: Word<L>, children: Word<L>, is_wanted: Mask<L>) {
        let is_item = children.has(ITEM);
        self.walking.push(rows, children, is_wanted & !is_item);
        self.found.push(rows, children & !ITEM, is_wanted & is_item);
    }
}

/// What is put by for single rays.
#[derive(Default)]
pub struct Strays {
    children: Vec<u32>,
    /// The distance to each child, with the ray's row in its low bits.
    marks: Vec<u32>,
    count: usize,
    round: Box<Round>,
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
    pub fn put_by<L: Wide>(&mut self, lanes: L, child: u32, packets: &[Packet]) {
        self.make_room(packets.len() * L::WIDTH);
        for packet in packets {
            let rows = lanes.numbers() + u32::from(packet.row);
            L::store_words(lanes.word(child), &mut self.children[self.count..]);
            L::pack_words(rows, lanes.mask_of(packet.lanes.into()), &mut self.marks[self.count..]);
            self.count += packet.lanes.count_ones() as usize;
        }
    }

    /// Walks all that is put by, the earliest first. `root` stands in for node 0.
    #[inline(always)]
    pub fn walk<L: Wide>(
        &mut self,
        lanes: L,
        (root, nodes): (&Node, &[Node]),
        probes: &Columns<Probe>,
        fars: &mut Columns<Double<One>>,
        visitor: &mut Visitor,
    ) {
        self.children[..self.count].reverse();
        self.marks[..self.count].reverse();
        while self.count > 0 {
            self.take_up(lanes, fars);
            while self.round.walking.count > 0 {
                self.step(lanes, (root, nodes), probes, fars);
            }
            let Pairs { rows, children, count } = &mut self.round.found;
            if *count > 0 {
                visitor(Visit::Pairs { rows, items: children, count: std::mem::take(count) }, fars);
            }
        }
    }

    /// Fills the round with what was put by last, unless its ray has hit something nearer since.
    #[inline(always)]
    fn take_up<L: Wide>(&mut self, lanes: L, fars: &Columns<Double<One>>) {
        let round = &mut *self.round;
        while self.count > 0 && round.walking.count + round.found.count + L::WIDTH <= ROUND {
            let taken = self.count.min(L::WIDTH);
            self.count -= taken;
            let marks = lanes.load_words(&self.marks[self.count..]);
            let far = reach(fars.gather(marks & ROW));
            let is_in_reach = L::signed_less((marks & !ROW) - SLACK, far.to_bits());
            round.sort(marks & ROW, lanes.load_words(&self.children[self.count..]), lanes.first(taken) & is_in_reach);
        }
    }

    /// Takes each ray of the round to the nearest child that it meets, and puts the others by.
    #[inline(always)]
    fn step<L: Wide>(
        &mut self,
        lanes: L,
        (root, nodes): (&Node, &[Node]),
        probes: &Columns<Probe>,
        fars: &Columns<Double<One>>,
    ) {
        let simd = lanes.simd();
        let walking = std::mem::take(&mut self.round.walking.count);
        self.make_room(WIDTH * walking);
        let mut count = self.count;
        let marks = &mut self.marks[..];
        let put_by = &mut self.children[..marks.len()];
        let Pairs { rows, children, .. } = &mut self.round.walking;
        for (&row, child) in rows[..walking].iter().zip(children) {
            let node = select_unpredictable(*child == 0, root, &nodes[*child as usize]);
            let far = reach(fars.get(row as usize)).get();
            let (enter, meets) = probes.get(row as usize).entries(simd, node, far);
            // The slot in the low bits makes the nearest child one of a kind, and tells which it is.
            let slots = i32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]);
            let entries = meets.select(enter & !ROW as i32 | slots, i32x8::splat(simd, MISSED));
            let nearest = entries.reduce_min();
            let others = meets & entries.simd_gt(nearest);
            let room = count..count + WIDTH;
            (enter.cast_unsigned() & !ROW | row).compress(others).store_slice(&mut marks[room.clone()]);
            u32x8::load_array_ref(simd, &node.children).compress(others).store_slice(&mut put_by[room]);
            count += others.to_bitmask().count_ones() as usize;
            *child = select_unpredictable(nearest < MISSED, node.children[nearest as usize % WIDTH], Node::UNUSED);
        }
        self.count = count;
        // Each batch is read before it can be written over.
        for first in (0..walking).step_by(L::WIDTH) {
            let rows = lanes.load_words(&self.round.walking.rows[first..]);
            let children = lanes.load_words(&self.round.walking.children[first..]);
            self.round.sort(rows, children, lanes.first(walking - first) & children.ne(Node::UNUSED));
        }
    }
}
