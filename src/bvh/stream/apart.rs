//! The rest of a wave's walk. Each round takes one step for each of some rays: its nearest child goes on to the next
//! round, and the others are put by.

use super::{FAR, PairList, Room, STEPS, Visit, ranks};
use crate::bvh::{ITEM, Node, WIDTH};
use crate::math::wide::{Column, Either, Floats, WAVE, Words, numbers};
use fearless_simd::{i32x8, prelude::*};

/// The bits of a mark that hold the ray's number.
const RAY: u32 = WAVE as u32 - 1;
/// The most rays in a round.
const ROUND: usize = 64;

/// The rays of a round, each with its node.
struct Walking {
    steps: [(u32, u32); ROUND],
    count: usize,
}

impl Walking {
    /// If the child is wanted, adds it to the next round or to the items that were found.
    #[inline(always)]
    fn sort(&mut self, found: &mut PairList, ray: u32, child: u32, is_wanted: bool) {
        self.steps[self.count % ROUND] = (ray, child);
        (found.rays[found.count % WAVE], found.items[found.count % WAVE]) = (ray, child & !ITEM);
        self.count += usize::from(is_wanted & (child & ITEM == 0));
        found.count += usize::from(is_wanted & (child & ITEM != 0));
    }
}

impl Room {
    #[inline(always)]
    pub(super) fn apart<S: Simd>(&mut self, simd: S, nodes: &[Node], fars: &mut Column<f64>, visit: &mut Visit) {
        let (mut walking, mut entries) = (Walking { steps: [(0, 0); ROUND], count: 0 }, [[0; WIDTH]; ROUND]);
        while self.put_by > 0 {
            while self.put_by > 0 && walking.count + self.found.count < ROUND {
                self.put_by -= 1;
                let (distance, ray) = (f32::from_bits(self.marks[self.put_by] & !RAY), self.marks[self.put_by] & RAY);
                let is_wanted = distance <= self.probes[ray as usize].slopes[FAR];
                walking.sort(&mut self.found, ray, self.children[self.put_by], is_wanted);
            }
            while walking.count > 0 {
                self.make_room(WIDTH * walking.count);
                for ((ray, node), entry) in walking.steps[..walking.count].iter().zip(&mut entries) {
                    let (probe, node) = (&self.probes[*ray as usize % WAVE], &nodes[*node as usize]);
                    let (mut enter, mut leave) = (i32x8::splat(simd, 0), ranks(Floats::splat(simd, probe.slopes[FAR])));
                    for (axis, planes) in node.planes.iter().enumerate() {
                        let (slope, start) = (probe.slopes[axis], probe.starts[axis]);
                        let back = usize::from(slope.is_sign_negative());
                        enter = enter.max(ranks(Floats::load_array_ref(simd, &planes[back]).mul_sub(slope, start)));
                        leave = leave.min(ranks(Floats::load_array_ref(simd, &planes[back ^ 1]).mul_sub(slope, start)));
                    }

                    let marked = enter & !RAY as i32 | numbers(simd).cast_signed();
                    marked.or(i32::MAX, leave.simd_gt(enter - STEPS)).store_array(entry);
                }
                let (all_children, marks) = (&mut self.children[self.put_by..], &mut self.marks[self.put_by..]);
                let (found, mut put_by) = (&mut self.found, 0);
                for (index, entry) in entries.iter().enumerate().take(std::mem::take(&mut walking.count)) {
                    let ((ray, node), entry) = (walking.steps[index], i32x8::load_array_ref(simd, entry));
                    let (children, nearest) = (&nodes[node as usize].children, entry.reduce_min());
                    let others = entry.simd_gt(nearest) & entry.simd_lt(i32::MAX);
                    Words::load_array_ref(simd, children)
                        .compress(others)
                        .store_slice(&mut all_children[put_by..put_by + WIDTH]);
                    (entry.cast_unsigned() & !RAY | ray)
                        .compress(others)
                        .store_slice(&mut marks[put_by..put_by + WIDTH]);
                    put_by += others.to_bitmask().count_ones() as usize;
                    walking.sort(found, ray, children[nearest as usize % WIDTH], nearest < i32::MAX);
                }
                self.put_by += put_by;
            }
            self.flush(fars, visit);
        }
    }
}
