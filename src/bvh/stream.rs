//! Walks the tree with a wave of rays, and with next to no branch that the processor could guess wrong.
//!
//! Near the root, each node has a list of rays, which are tested eight at a time. Where the lists get short, each round
//! takes one step for each ray that is left: its nearest child goes on to the next round, and the others are put by.

use super::traverse::{SLACK, widen};
use super::{Bvh, ITEM, Node, WIDTH};
use crate::math::RayList;
use crate::math::wide::{self, Column, Either, Floats, Vectors, WAVE, kernel};
use arrayvec::ArrayVec;
use fearless_simd::{dispatch, f32x8, i32x8, mask32x8, prelude::*, u32x8};
use std::cell::RefCell;

/// A ray's number fits in the low bits of a distance.
const RAY: u32 = WAVE as u32 - 1;
/// [`SLACK`], in steps from one 32-bit number to the next.
const STEPS: i32 = 16;
/// The shortest list that is kept together.
const TOGETHER: usize = 6;

/// A ray, and a node or an item that it may hit.
#[derive(Clone, Copy, Default)]
pub struct Pair {
    pub ray: u32,
    pub item: u32,
}

/// It is handed batches of pairs, and may lower the distances that their rays look. A negative one ends a ray.
pub type Visit<'a> = dyn FnMut(&[Pair], &mut Column<f64>) + 'a;

/// A ray's three slopes, how far it looks, and its origin.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
struct Probe([f32; 8]);
const FAR: usize = 3;

struct Room {
    probes: [Probe; WAVE],
    nodes: [Pair; WAVE],
    items: [Pair; WAVE],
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
    pub fn stream(&self, rays: &RayList, fars: &mut Column<f64>, visit: &mut Visit) {
        let mut room = ROOMS.with_borrow_mut(Vec::pop).unwrap_or_else(|| {
            let (pairs, (lists, listed, children, marks)) = ([Pair::default(); WAVE], Default::default());
            Box::new(Room {
                probes: [Probe::default(); WAVE],
                nodes: pairs,
                items: pairs,
                found: 0,
                lists,
                listed,
                children,
                marks,
            })
        });
        dispatch!(self.level, simd => {
            let count = kernel!(simd, room.set_out(simd, self, rays, fars));
            kernel!(simd, room.together(simd, &self.nodes, count, fars, visit));
            kernel!(simd, room.apart(simd, &self.nodes, fars, visit));
        });
        ROOMS.with_borrow_mut(|rooms| rooms.push(room));
    }
}

/// Distances as integers, which more of a processor's units compare. They keep their order unless both are negative,
/// and what lies behind a ray does not count.
#[inline(always)]
fn ranks<S: Simd>(distances: Floats<S>) -> i32x8<S> {
    distances.to_bits().cast_signed()
}

impl Room {
    /// Makes the probes, lists the rays that meet the box round the whole tree, and counts those.
    #[inline(always)]
    fn set_out<S: Simd>(&mut self, simd: S, tree: &Bvh, rays: &RayList, fars: &Column<f64>) -> usize {
        let (mut low, mut high) = (glam::Vec3A::ZERO, glam::Vec3A::ZERO);
        for (axis, [lows, highs]) in tree.nodes[0].planes.iter().enumerate() {
            low[axis] = f32x8::load_array_ref(simd, lows).reduce_min();
            high[axis] = f32x8::load_array_ref(simd, highs).reduce_max();
        }
        let half = Vectors::splat(simd, (high - low) / 2.0 + low.abs().max(high.abs()) * (2.0 * SLACK));
        let (center, slack) = (Vectors::splat(simd, low.midpoint(high)), Floats::splat(simd, SLACK));
        self.lists.resize(self.lists.len().max(WAVE + WIDTH), 0);
        let mut count = 0;
        for row in (0..rays.count).step_by(WIDTH) {
            let rays_here = rays.load(simd, row);
            let origin = (rays_here.origin - wide::Points::splat(simd, tree.origin)).narrow();
            let mut slope = rays_here.direction.narrow().recip();
            for slope in [&mut slope.x, &mut slope.y, &mut slope.z] {
                *slope = slope.max(-1e18).min(1e18);
            }
            let far = (wide::narrow(fars.load(simd, row)) * (1.0 + SLACK)).lesser(Floats::splat(simd, f32::MAX));
            let columns = [slope.x, slope.y, slope.z, far, origin.x, origin.y, origin.z, far];
            for (probe, values) in self.probes[row..row + WIDTH].iter_mut().zip(crate::math::simd::transposed(columns))
            {
                values.store_array(&mut probe.0);
            }
            let (middle, reach) = ((center - origin) * slope, (origin.abs() * slack + half) * slope.abs());
            let meets = (middle - reach).max_element().max(0.0).simd_le((-(-middle - reach).max_element()).min(far));
            let meets = meets & wide::first(simd, rays.count - row);
            let numbers = u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]) + row as u32;
            numbers.compress(meets).store_slice(&mut self.lists[count..count + WIDTH]);
            count += meets.to_bitmask().count_ones() as usize;
        }
        count
    }
    #[inline(always)]
    fn flush(&mut self, fars: &mut Column<f64>, visit: &mut Visit) {
        let pairs = &self.items[..std::mem::take(&mut self.found)];
        if !pairs.is_empty() {
            visit(pairs, fars);
        }
        pairs.iter().for_each(|pair| self.probes[pair.ray as usize % WAVE].0[FAR] = widen(fars[pair.ray as usize]));
    }

    /// The first part of the walk. It leaves the rays that have parted put by, the nearest on top.
    #[inline(always)]
    fn together<S: Simd>(&mut self, simd: S, nodes: &[Node], count: usize, fars: &mut Column<f64>, visit: &mut Visit) {
        self.listed.push((0, 0, count));
        self.children.clear();
        self.marks.clear();
        let mut tops = ArrayVec::<usize, { super::STACK + WIDTH }>::from_iter([count]);
        while let Some(((child, start, end), top)) = self.listed.pop().zip(tops.pop()) {
            let count = end - start;
            if child & ITEM != 0 {
                if self.found + count > WAVE || count >= 32 {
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
                let probe = self.probes[self.lists[start] as usize % WAVE].0;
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
        for first in list.clone().step_by(WIDTH) {
            let ids = &self.lists[first..first + WIDTH];
            let mut rows = [f32x8::splat(simd, 0.0); WIDTH];
            for (row, ray) in rows.iter_mut().zip(ids) {
                *row = f32x8::load_array_ref(simd, &self.probes[*ray as usize % WAVE].0);
            }
            let (rays, [sx, sy, sz, far, x, y, z, _]) =
                (u32x8::from_slice(simd, ids), crate::math::simd::transposed(rows));
            let far = ranks(far.or(-1.0, wide::first(simd, list.end - first)));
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
                let (mut enter, mut leave) = (i32x8::splat(simd, 0), far);
                for ((slope, to_low, to_high), [lows, highs]) in axes.iter().zip(&node.planes) {
                    let (a, b) =
                        (ranks(slope.mul_add(lows[slot], *to_low)), ranks(slope.mul_add(highs[slot], *to_high)));
                    (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
                }
                let is_hit = leave.simd_gt(enter - STEPS);
                rays.compress(is_hit).store_slice(&mut self.lists[*end..*end + WIDTH]);
                *end += is_hit.to_bitmask().count_ones() as usize;
            }
        }
        ends
    }

    /// The rest of the walk.
    #[inline(always)]
    fn apart<S: Simd>(&mut self, simd: S, nodes: &[Node], fars: &mut Column<f64>, visit: &mut Visit) {
        let (mut waiting, lanes) = (self.children.len(), i32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]));
        while waiting > 0 {
            let (mut walking, mut found) = (0, 0);
            let sort =
                |pairs: [&mut [Pair; WAVE]; 2], counts: [&mut usize; 2], ray: u32, child: u32, is_wanted: bool| {
                    let ([nodes, items], [walking, found]) = (pairs, counts);
                    (nodes[*walking % WAVE], items[*found % WAVE]) =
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
                    let (Probe(probe), node) = (&self.probes[*ray as usize % WAVE], &nodes[*item as usize]);
                    let (mut enter, mut leave) = (i32x8::splat(simd, 0), ranks(f32x8::splat(simd, probe[FAR])));
                    for (axis, planes) in node.planes.iter().enumerate() {
                        let (back, start) = (
                            usize::from(probe[axis].is_sign_negative()),
                            f32x8::splat(simd, probe[4 + axis]) * probe[axis],
                        );
                        enter = enter.max(ranks(
                            f32x8::load_array_ref(simd, &planes[back])
                                .mul_sub(probe[axis], start.abs().mul_add(SLACK, start)),
                        ));
                        leave = leave.min(ranks(
                            f32x8::load_array_ref(simd, &planes[back ^ 1])
                                .mul_add(probe[axis], start.abs().mul_sub(SLACK, start)),
                        ));
                    }
                    (enter & !RAY as i32 | lanes).or(i32::MAX, leave.simd_gt(enter - STEPS)).store_array(entry);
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
