//! Walks the tree with a wave of rays, and with next to no branch that the processor could guess wrong.
//!
//! Near the root, each node has a list of rays, which are tested eight at a time. Where the lists get short, each round
//! takes one step for each ray that is left: its nearest child goes on to the next round, and the others are put by.

use super::traverse::{SLACK, widen};
use super::{Bvh, ITEM, Node, WIDTH};
use crate::math::Ray;
use arrayvec::ArrayVec;
use fearless_simd::{dispatch, f32x8, i32x8, mask32x8, prelude::*, u32x8};
use glam::Vec3A;
use std::cell::RefCell;

/// The most rays in one call. A ray's number fits in the low bits of a distance.
pub const STREAM: usize = 512;
const RAY: u32 = STREAM as u32 - 1;
/// The shortest list that is kept together.
const TOGETHER: usize = 6;

/// A ray, and a node or an item that it may hit.
#[derive(Clone, Copy, Default)]
pub struct Pair {
    pub ray: u32,
    pub item: u32,
}

/// It is handed batches of pairs, and may lower the distances that their rays look. A negative one ends a ray.
pub type Visit<'a> = dyn FnMut(&mut [Pair], &mut [f64]) + 'a;

/// A ray's three slopes, how far it looks, and its origin.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
struct Probe([f32; 8]);
const FAR: usize = 3;

struct Room {
    probes: [Probe; STREAM],
    nodes: [Pair; STREAM],
    items: [Pair; STREAM],
    found: usize,
    /// Lists of rays, and each child that has one: with where that starts and ends.
    lists: Vec<u32>,
    listed: Vec<(u32, usize, usize)>,
    /// What is put by: the child; and the distance to it, with the ray's number.
    children: Vec<u32>,
    marks: Vec<u32>,
}

thread_local! {
    /// A tree's item may hold another tree, so there may be several.

    static ROOMS: RefCell<Vec<Box<Room>>> = const { RefCell::new(Vec::new()) };
}

impl Bvh {
    /// Visits the items that each ray may hit, roughly the nearest first.
    pub fn stream(&self, rays: &[Ray], fars: &mut [f64], visit: &mut Visit) {
        let mut room = ROOMS.with_borrow_mut(Vec::pop).unwrap_or_else(|| {
            let (pairs, (lists, listed, children, marks)) = ([Pair::default(); STREAM], Default::default());
            Box::new(Room {
                probes: [Probe::default(); STREAM],
                nodes: pairs,
                items: pairs,
                found: 0,
                lists,
                listed,
                children,
                marks,
            })
        });
        let sides = |side: usize, outer: fn(f32, f32) -> f32| {
            Vec3A::from(
                self.nodes[0].planes.each_ref().map(|planes| planes[side].into_iter().fold(planes[side][0], outer)),
            )
        };
        let (low, high) = (sides(0, f32::min), sides(1, f32::max));
        let (center, half) = (low.midpoint(high), (high - low) / 2.0 + low.abs().max(high.abs()) * (2.0 * SLACK));
        dispatch!(self.level, simd => {
            room.lists.resize(room.lists.len().max(STREAM + WIDTH), 0);
            let mut count = 0;
            for (((probe, ray), far), index) in room.probes.iter_mut().zip(rays).zip(&*fars).zip(0..) {
                let (slope, far) =
                    (ray.direction.as_vec3a().recip().clamp(Vec3A::splat(-1e18), Vec3A::splat(1e18)), widen(*far));
                let origin = (ray.origin - self.origin).as_vec3a();
                slope.extend(far).write_to_slice(&mut probe.0[..4]);
                origin.extend(0.0).write_to_slice(&mut probe.0[4..]);
                // A ray that misses the whole tree is not listed.
                let (middle, reach) = ((center - origin) * slope, (origin.abs() * SLACK + half) * slope.abs());
                room.lists[count] = index;
                count += usize::from(
                    (middle - reach).max_element().max(0.0) <= (middle + reach).min(Vec3A::splat(far)).min_element(),
                );
            }
            room.together(simd, &self.nodes, count, fars, visit);
        });
        if !room.children.is_empty() {
            dispatch!(self.level, simd => room.apart(simd, &self.nodes, fars, visit));
        }
        ROOMS.with_borrow_mut(|rooms| rooms.push(room));
    }
}

impl Room {
    #[inline(always)]
    fn flush(&mut self, fars: &mut [f64], visit: &mut Visit) {
        let pairs = &mut self.items[..std::mem::take(&mut self.found)];
        if !pairs.is_empty() {
            visit(pairs, fars);
        }
        pairs.iter().for_each(|pair| self.probes[pair.ray as usize % STREAM].0[FAR] = widen(fars[pair.ray as usize]));
    }

    /// The first part of the walk. It leaves the rays that have parted put by, the nearest on top.
    #[inline(always)]
    fn together<S: Simd>(&mut self, simd: S, nodes: &[Node], count: usize, fars: &mut [f64], visit: &mut Visit) {
        self.listed.push((0, 0, count));
        self.children.clear();
        self.marks.clear();
        let mut tops = ArrayVec::<usize, { super::STACK + WIDTH }>::from_iter([count]);
        while let Some(((child, start, end), top)) = self.listed.pop().zip(tops.pop()) {
            let count = end - start;
            if child & ITEM != 0 {
                if self.found + count > STREAM || count >= 32 {
                    self.flush(fars, visit);
                }
                for (pair, ray) in self.items[self.found..].iter_mut().zip(&self.lists[start..end]) {
                    *pair = Pair { ray: *ray, item: child & !ITEM };
                }
                self.found += count;
                if self.found >= 32 {
                    self.flush(fars, visit);
                }
            } else if count < TOGETHER {
                for ray in &self.lists[start..end] {
                    self.children.push(child);
                    self.marks.push(*ray);
                }
            } else {
                let (node, stride) = (&nodes[child as usize], count + WIDTH);
                self.lists.resize(self.lists.len().max(top + WIDTH * stride), 0);
                let ends = self.share_out(simd, node, start..end, top, stride);
                // The farthest along one of the rays is taken last.
                let probe = self.probes[self.lists[start] as usize % STREAM].0;
                let mut order = ArrayVec::<u32, WIDTH>::new();
                for slot in (0..WIDTH).filter(|slot| ends[*slot] > top + slot * stride) {
                    let gap =
                        |axis: usize| node.planes[axis][0][slot] + node.planes[axis][1][slot] - 2.0 * probe[4 + axis];
                    order.push(!(gap(0).powi(2) + gap(1).powi(2) + gap(2).powi(2)).to_bits() & !7 | slot as u32);
                }
                order.sort_unstable();
                for slot in order.into_iter().map(|key| key as usize % WIDTH) {
                    self.listed.push((node.children[slot], top + slot * stride, ends[slot]));
                    tops.push(top + WIDTH * stride);
                }
            }
        }
        self.flush(fars, visit);
        self.children.reverse();
        self.marks.reverse();
    }

    /// Writes a list of rays for each child, from `top` on and `stride` apart, and gives where they end.
    #[inline(always)]
    fn share_out<S: Simd>(
        &mut self,
        simd: S,
        node: &Node,
        list: std::ops::Range<usize>,
        top: usize,
        stride: usize,
    ) -> [usize; WIDTH] {
        let mut ends: [usize; WIDTH] = std::array::from_fn(|slot| top + slot * stride);
        let used =
            f32x8::load_array_ref(simd, &node.planes[0][0]).simd_lt(f32::INFINITY).to_bitmask().count_ones() as usize;
        let lanes = i32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]);
        for first in list.clone().step_by(WIDTH) {
            let ids = &self.lists[first..first + WIDTH];
            let mut rows = [f32x8::splat(simd, 0.0); WIDTH];
            for (row, ray) in rows.iter_mut().zip(ids) {
                *row = f32x8::load_array_ref(simd, &self.probes[*ray as usize % STREAM].0);
            }
            let (rays, [sx, sy, sz, far, x, y, z, _]) =
                (u32x8::from_slice(simd, ids), crate::math::simd::transposed(rows));
            let far = lanes.simd_lt((list.end - first) as i32).select(far, f32x8::splat(simd, -1.0));
            macro_rules! starts {
                ($origin:ident, $slope:ident) => {
                    (
                        $slope,
                        -$origin.abs().mul_add(SLACK, $origin) * $slope,
                        $origin.abs().mul_sub(SLACK, $origin) * $slope,
                    )
                };
            }
            let axes = [starts!(x, sx), starts!(y, sy), starts!(z, sz)];
            for (slot, end) in ends.iter_mut().enumerate().take(used) {
                let (mut enter, mut leave) = (f32x8::splat(simd, 0.0), far);
                for ((slope, to_low, to_high), [lows, highs]) in axes.iter().zip(&node.planes) {
                    let (a, b) = (slope.mul_add(lows[slot], *to_low), slope.mul_add(highs[slot], *to_high));
                    (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
                }
                let is_hit = enter.simd_le(leave * (1.0 + SLACK));
                rays.compress(is_hit).store_slice(&mut self.lists[*end..*end + WIDTH]);
                *end += is_hit.to_bitmask().count_ones() as usize;
            }
        }
        ends
    }

    /// The rest of the walk.
    #[inline(always)]
    fn apart<S: Simd>(&mut self, simd: S, nodes: &[Node], fars: &mut [f64], visit: &mut Visit) {
        let (mut waiting, lanes) = (self.children.len(), i32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]));
        while waiting > 0 {
            let (mut walking, mut found) = (0, 0);
            let sort =
                |pairs: [&mut [Pair; STREAM]; 2], counts: [&mut usize; 2], ray: u32, child: u32, is_wanted: bool| {
                    let ([nodes, items], [walking, found]) = (pairs, counts);
                    (nodes[*walking % STREAM], items[*found % STREAM]) =
                        (Pair { ray, item: child }, Pair { ray, item: child & !ITEM });
                    *walking += usize::from(is_wanted & (child & ITEM == 0));
                    *found += usize::from(is_wanted & (child & ITEM != 0));
                };
            while waiting > 0 && walking + found < 64 {
                waiting -= 1;
                let (mark, ray) = (f32::from_bits(self.marks[waiting] & !RAY), self.marks[waiting] & RAY);
                sort(
                    [&mut self.nodes, &mut self.items],
                    [&mut walking, &mut found],
                    ray,
                    self.children[waiting],
                    mark <= self.probes[ray as usize].0[FAR],
                );
            }
            while walking > 0 {
                self.children.resize(self.children.len().max(waiting + WIDTH * walking), 0);
                self.marks.resize(self.children.len(), 0);
                let mut entries = [[0; WIDTH]; 64];
                for (Pair { ray, item }, entry) in self.nodes[..walking].iter().zip(&mut entries) {
                    let (Probe(probe), node) = (&self.probes[*ray as usize % STREAM], &nodes[*item as usize]);
                    let (mut enter, mut leave) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, probe[FAR]));
                    for (axis, planes) in node.planes.iter().enumerate() {
                        let (back, start) = (
                            usize::from(probe[axis].is_sign_negative()),
                            f32x8::splat(simd, probe[4 + axis]) * probe[axis],
                        );
                        enter = enter.max(
                            f32x8::load_array_ref(simd, &planes[back])
                                .mul_sub(probe[axis], start.abs().mul_add(SLACK, start)),
                        );
                        leave = leave.min(
                            f32x8::load_array_ref(simd, &planes[back ^ 1])
                                .mul_add(probe[axis], start.abs().mul_sub(SLACK, start)),
                        );
                    }
                    // Distances that are not negative order as integers.
                    let marked = (enter.to_bits() & (!RAY << 1 >> 1)).cast_signed() | lanes;
                    enter
                        .simd_le(leave * (1.0 + SLACK))
                        .select(marked, i32x8::splat(simd, i32::MAX))
                        .store_array(entry);
                }
                for (index, entry) in entries.iter().enumerate().take(std::mem::take(&mut walking)) {
                    let (Pair { ray, item }, entry) = (self.nodes[index], i32x8::load_array_ref(simd, entry));
                    let (children, nearest) = (&nodes[item as usize].children, entry.reduce_min());
                    let others: mask32x8<S> = entry.simd_gt(nearest) & entry.simd_lt(i32::MAX);
                    u32x8::load_array_ref(simd, children)
                        .compress(others)
                        .store_slice(&mut self.children[waiting..waiting + WIDTH]);
                    (entry.cast_unsigned() & !RAY | ray)
                        .compress(others)
                        .store_slice(&mut self.marks[waiting..waiting + WIDTH]);
                    waiting += others.to_bitmask().count_ones() as usize;
                    sort(
                        [&mut self.nodes, &mut self.items],
                        [&mut walking, &mut found],
                        ray,
                        children[nearest as usize % WIDTH],
                        nearest < i32::MAX,
                    );
                }
            }
            self.found = found;
            self.flush(fars, visit);
        }
    }
}
