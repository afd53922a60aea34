//! The first part of a wave's walk, in which each node has a list of rays.

use super::{FAR, Probe, Room, STEPS, Visit, ranks};
use crate::bvh::{ITEM, Node, STACK, WIDTH};
use crate::math::wide::{self, Column, Either, Floats, LANES, Mask, WAVE, Words, fours};
use fearless_simd::{i32x8, prelude::*, u8x16, u16x8};

/// The shortest list that is kept together. A shorter one must fit one vector.
const SHORTEST: usize = 4;
/// So many items are visited without waiting for more, so that what they hide need not be walked.
const ENOUGH: usize = 32;

/// For each mask of eight bits: the bytes of the 16-bit lanes that are on.
static PICKS: [[u8; 16]; 256] = {
    let (mut all, mut step) = ([[0; 16]; 256], 0usize);
    while step < 256 * 16 {
        let (mask, byte) = (step / 16, step % 16);
        if mask >> (byte / 2) & 1 == 1 {
            all[mask][2 * (mask & ((1 << (byte / 2)) - 1)).count_ones() as usize + byte % 2] = byte as u8;
        }
        step += 1;
    }
    all
};

/// Adds the rays that are on to a list. It is `compress`, without the narrowing of the mask that that would take.
#[inline(always)]
pub(super) fn append<S: Simd>(rays: u16x8<S>, bits: u8, list: &mut Column<u16>, count: &mut usize) {
    let picked = rays.to_bytes().swizzle_dyn(u8x16::load_array_ref(rays.simd, &PICKS[usize::from(bits)]));
    list.store(*count % WAVE, u16x8::from_bytes(picked));
    *count += bits.count_ones() as usize;
}

/// Which rays meet a box, given where they cross its two planes on each axis.
#[inline(always)]
pub(super) fn meet<S: Simd>(crossings: [(Floats<S>, Floats<S>); 3], far: Floats<S>) -> Mask<S> {
    let (mut enter, mut leave) = (i32x8::splat(far.simd, 0), ranks(far));
    for (a, b) in crossings {
        (enter, leave) = (enter.max(ranks(a).min(ranks(b))), leave.min(ranks(a).max(ranks(b))));
    }
    leave.simd_gt(enter - STEPS)
}

/// A child, and which list holds its rays.
#[derive(Clone, Copy, Default)]
struct Entry {
    child: u32,
    count: u16,
    depth: u8,
    slot: u8,
}

impl Room {
    /// It leaves the rays that have parted put by, the nearest on top.
    #[inline(always)]
    pub(super) fn together<S: Simd>(
        &mut self,
        simd: S,
        nodes: &[Node],
        count: usize,
        fars: &mut Column<f64>,
        visit: &mut Visit,
    ) {
        let (mut stack, mut height) = ([Entry::default(); STACK + 2 * WIDTH], usize::from(count > 0));
        stack[0].count = count as u16;
        while height > 0 {
            height -= 1;
            let Entry { child, count, depth, slot } = stack[height];
            let (count, depth, slot) = (usize::from(count), usize::from(depth), usize::from(slot) % WIDTH);
            if child & ITEM != 0 {
                if count >= ENOUGH {
                    self.flush(fars, visit);
                }
                for first in (0..count).step_by(LANES) {
                    let rays = widened(self.lists[depth][slot].load(simd, first % WAVE));
                    self.found.extend(rays, Words::splat(simd, child & !ITEM), LANES.min(count - first));
                }
                if self.found.count >= ENOUGH {
                    self.flush(fars, visit);
                }
            } else if count < SHORTEST {
                self.make_room(0);
                Words::splat(simd, child).store_slice(&mut self.children[self.put_by..][..LANES]);
                widened(self.lists[depth][slot].load(simd, 0)).store_slice(&mut self.marks[self.put_by..][..LANES]);
                self.put_by += count;
            } else {
                if self.lists.len() == depth + 1 {
                    self.lists.push(Default::default());
                }
                let ((above, below), node) = (self.lists.split_at_mut(depth + 1), &nodes[child as usize]);
                let counts = share_out(simd, node, &self.probes, (&above[depth][slot], count), &mut below[0]);
                let (places, met) =
                    places(simd, node, &self.probes[usize::from(above[depth][slot][0]) % WAVE], &counts);
                let top: &mut [Entry; WIDTH] = stack[height..].first_chunk_mut().expect("the builder bounds the depth");
                for slot in 0..WIDTH {
                    top[places[slot] as usize % WIDTH] = Entry {
                        child: node.children[slot],
                        count: counts[slot] as u16,
                        depth: depth as u8 + 1,
                        slot: slot as u8,
                    };
                }
                height += met;
            }
        }
        self.flush(fars, visit);
        self.children[..self.put_by].reverse();
        self.marks[..self.put_by].reverse();
    }
}

#[inline(always)]
fn widened<S: Simd>(rays: u16x8<S>) -> Words<S> {
    let (low, high) = rays.widen();
    low.combine(high)
}

/// Writes a list of rays for each child, and gives their lengths. Those of empty slots mean nothing.
#[inline(always)]
fn share_out<S: Simd>(
    simd: S,
    node: &Node,
    probes: &[Probe; WAVE],
    (list, count): (&Column<u16>, usize),
    lists: &mut [Column<u16>; WIDTH],
) -> [usize; WIDTH] {
    let mut counts = [0; WIDTH];
    for first in (0..count).step_by(LANES).map(|first| first % WAVE) {
        let probe = |lane: usize| &probes[usize::from(list[first + lane]) % WAVE];
        let (slopes, starts) = (fours(simd, |lane| probe(lane).slopes), fours(simd, |lane| probe(lane).starts));
        let (rays, far) = (list.load(simd, first), slopes[FAR].or(-1.0, wide::first(simd, count - first)));
        for slot in 0..WIDTH {
            let mut crossings = [(far, far); 3];
            for (axis, [lows, highs]) in node.planes.iter().enumerate() {
                crossings[axis] =
                    (slopes[axis].mul_sub(lows[slot], starts[axis]), slopes[axis].mul_sub(highs[slot], starts[axis]));
            }
            append(rays, meet(crossings, far).to_bitmask() as u8, &mut lists[slot], &mut counts[slot]);
        }
    }
    counts
}

/// Puts the children that have rays in order, the farthest from one ray's origin first. Gives the place of each child,
/// and how many have rays.
#[inline(always)]
fn places<S: Simd>(simd: S, node: &Node, probe: &Probe, counts: &[usize; WIDTH]) -> ([i32; WIDTH], usize) {
    let (origin, mut gap) = (glam::Vec4::from(probe.starts) / glam::Vec4::from(probe.slopes), Floats::splat(simd, 0.0));
    for (axis, [lows, highs]) in node.planes.iter().enumerate() {
        let apart = Floats::load_array_ref(simd, lows) + Floats::load_array_ref(simd, highs) - 2.0 * origin[axis];
        gap += apart * apart;
    }
    let is_used = Floats::load_array_ref(simd, &node.planes[0][0]).simd_lt(f32::INFINITY);
    let is_met = Words::from_fn(simd, |slot| counts[slot] as u32).simd_ne(0) & is_used;
    let keys = (ranks(gap) & (i32::MAX - 7)).or(-8, is_met) | wide::numbers(simd).cast_signed();
    let mut places = i32x8::splat(simd, 0);
    for key in keys.to_array() {
        places -= keys.simd_lt(key).to_vector();
    }
    (places.to_array(), is_met.to_bitmask().count_ones() as usize)
}
