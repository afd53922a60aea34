//! Walks the tree with a wave of rays, and with next to no branch that the processor could guess wrong.
//!
//! Near the root, each node has a list of rays, which are tested eight at a time (`together`). Where the lists get
//! short, each ray goes on by itself, but all of them take their steps in turn (`apart`).

mod apart;
mod pairs;
mod together;

pub use pairs::{Batch, PairList, Pairs};

use super::traverse::{SLACK, widen};
use super::{Bvh, WIDTH};
use crate::math::RayList;
use crate::math::wide::{self, Column, Either, Floats, LANES, Points, Vectors, WAVE, by_lane, kernel};
use fearless_simd::{dispatch, i32x8, prelude::*};
use std::cell::RefCell;

/// [`SLACK`], in steps from one 32-bit number to the next.
const STEPS: i32 = 16;

/// It is handed batches of pairs, and may lower the distances that their rays look. A negative one ends a ray.
pub type Visit<'a> = dyn FnMut(Pairs, &mut Column<f64>) + 'a;

/// A ray meets the plane at `x` of an axis after `x * slope - start`.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
struct Probe {
    /// And then how far it looks.
    slopes: [f32; 4],
    starts: [f32; 4],
}
const FAR: usize = 3;

struct Room {
    probes: [Probe; WAVE],
    /// The items that are yet to be visited.
    found: PairList,
    /// By depth and child: the rays that meet it.
    lists: Vec<[Column<u16>; WIDTH]>,
    /// What is put by for single rays: the child; and the distance to it, with the ray's number in its low bits.
    children: Vec<u32>,
    marks: Vec<u32>,
    put_by: usize,
}

thread_local! {
    /// A tree's item may hold another tree, so there may be several.
    static ROOMS: RefCell<Vec<Box<Room>>> = const { RefCell::new(Vec::new()) };
}

impl Bvh {
    /// Visits the items that each ray may hit, roughly the nearest first.
    pub fn stream(&self, rays: &RayList, fars: &mut Column<f64>, visit: &mut Visit) {
        let mut room = ROOMS.with_borrow_mut(Vec::pop).unwrap_or_else(Room::new);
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
    #[cold]
    fn new() -> Box<Self> {
        let (found, first, children, marks, put_by) = Default::default();
        Box::new(Self { probes: [Probe::default(); WAVE], found, lists: vec![first], children, marks, put_by })
    }

    /// Makes the probes, lists the rays that meet the box round the whole tree, and counts those.
    #[inline(always)]
    fn set_out<S: Simd>(&mut self, simd: S, tree: &Bvh, rays: &RayList, fars: &Column<f64>) -> usize {
        let (mut low, mut high) = (glam::Vec3A::ZERO, glam::Vec3A::ZERO);
        for (axis, [lows, highs]) in tree.nodes[0].planes.iter().enumerate() {
            low[axis] = Floats::load_array_ref(simd, lows).reduce_min();
            high[axis] = Floats::load_array_ref(simd, highs).reduce_max();
        }
        let (low, high, mut count) = (Vectors::splat(simd, low), Vectors::splat(simd, high), 0);
        for row in (0..rays.count).step_by(LANES) {
            let some = rays.load(simd, row);
            let mut slope = some.direction.narrow().recip();
            for slope in [&mut slope.x, &mut slope.y, &mut slope.z] {
                *slope = slope.max(-1e18).min(1e18);
            }
            let start = (some.origin - Points::splat(simd, tree.origin)).narrow() * slope;
            let far = (wide::narrow(fars.load(simd, row)) * (1.0 + SLACK)).lesser(Floats::splat(simd, f32::MAX));
            let (slopes, starts) =
                (by_lane([slope.x, slope.y, slope.z, far]), by_lane([start.x, start.y, start.z, far]));
            for (lane, probe) in self.probes[row..row + LANES].iter_mut().enumerate() {
                *probe = Probe { slopes: slopes[lane], starts: starts[lane] };
            }
            let (a, b) = (low * slope - start, high * slope - start);
            let meets = together::meet([(a.x, b.x), (a.y, b.y), (a.z, b.z)], far) & wide::first(simd, rays.count - row);
            let numbers = fearless_simd::u16x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]) + row as u16;
            together::append(numbers, meets.to_bitmask() as u8, &mut self.lists[0][0], &mut count);
        }
        count
    }

    /// Visits the items that were found.
    #[inline(always)]
    fn flush(&mut self, fars: &mut Column<f64>, visit: &mut Visit) {
        if self.found.count > 0 {
            visit(self.found.all(), fars);
        }
        for ray in self.found.rays[..std::mem::take(&mut self.found.count)].iter().map(|ray| *ray as usize % WAVE) {
            self.probes[ray].slopes[FAR] = widen(fars[ray]);
        }
    }

    /// For so many more children to be put by, and a vector's worth to spare.
    #[inline(always)]
    fn make_room(&mut self, more: usize) {
        if self.children.len() < self.put_by + more + LANES {
            self.children.resize(2 * (self.put_by + more + LANES), 0);
            self.marks.resize(self.children.len(), 0);
        }
    }
}
