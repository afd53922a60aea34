//! Rays against boxes.

use super::Node;
use crate::tracer::lanes::{Double, Float, Lanes, Mask, One, Point, Ray, Vector, Wide, Word, by_axis, record};
use fearless_simd::{f32x8, i32x8, mask32x8, prelude::*};
use glam::DVec3;

/// The slack of a box test, in steps from one 32-bit number to the next.
///
/// It covers the rounding of the ray to 32 bits and of the slab test, so that a box is never missed. That is at most 1.5
/// epsilons of the plane's distance from the tree's origin, which the box's margin takes, and 2.5 of that from the ray's.
pub const SLACK: u32 = 16;

record! {
    /// A ray that meets the plane at `x` of an axis after `x * slope - start`.
    pub struct Probe {
        pub slope: Vector<L>,
        pub start: Vector<L>,
        /// A bit for each axis along which it runs backwards.
        pub octant: Word<L>,
    }
}

impl<L: Lanes> Probe<L> {
    /// `origin` is the tree's.
    #[inline(always)]
    pub fn new(ray: &Ray<L>, origin: DVec3) -> Self {
        let slope = ray.direction.narrow().recip();
        // A ray along a plane must not give infinities. Within a huge instance, all three slopes are steep.
        let steepest = (slope.abs().min_element() * 1e9).clamp(1e18, 1e36);
        let slope = by_axis!(along = slope => along.clamp(-steepest, steepest));
        let start = (ray.origin - Point::splat(slope.lanes(), origin)).narrow() * slope;
        let octant = (slope.x.to_bits() >> 31) | (slope.y.to_bits() >> 31) << 1 | (slope.z.to_bits() >> 31) << 2;
        Self { slope, start, octant }
    }

    #[inline(always)]
    fn axes(&self) -> [(Float<L>, Float<L>); 3] {
        [(self.slope.x, self.start.x), (self.slope.y, self.start.y), (self.slope.z, self.start.z)]
    }
}

/// How far a probe looks. The limit keeps an endless ray from meeting the empty boxes of unused slots.
#[inline(always)]
pub fn reach<L: Lanes>(far: Double<L>) -> Float<L> {
    far.narrow().min(f32::MAX / 2.0)
}

// The box tests compare distances by their bits, as signed integers, which more of a processor's units do. That keeps
// their order unless both are negative, and what lies behind a ray does not count.

impl<L: Wide> Probe<L> {
    /// Which rays meet one child of a node between `near`, which is not negative, and `far`.
    #[inline(always)]
    pub fn meets(&self, node: &Node, slot: usize, near: Float<L>, far: Float<L>) -> Mask<L> {
        let lanes = far.lanes();
        let mut enter = near.abs().to_bits();
        let mut exit = far.to_bits();
        for ([lows, highs], (slope, start)) in node.planes.iter().zip(self.axes()) {
            let low = L::mul_sub(lanes.float(lows[slot]), slope, start).to_bits();
            let high = L::mul_sub(lanes.float(highs[slot]), slope, start).to_bits();
            enter = L::signed_max(enter, L::signed_min(low, high));
            exit = L::signed_min(exit, L::signed_max(low, high));
        }
        L::signed_less(enter - SLACK, exit)
    }
}

impl Probe<One> {
    /// For each child of a node, the bits of the distance at which the ray enters it; and which of them it meets.
    #[inline(always)]
    pub fn entries<S: Simd>(&self, simd: S, node: &Node, far: f32) -> (i32x8<S>, mask32x8<S>) {
        let mut enter = i32x8::splat(simd, 0);
        let mut exit = i32x8::splat(simd, far.to_bits().cast_signed());
        for (axis, (planes, (slope, start))) in node.planes.iter().zip(self.axes()).enumerate() {
            let first = (self.octant.get() >> axis & 1) as usize;
            let entering = f32x8::load_array_ref(simd, &planes[first]).mul_sub(slope.get(), start.get());
            let leaving = f32x8::load_array_ref(simd, &planes[first ^ 1]).mul_sub(slope.get(), start.get());
            enter = enter.max(entering.to_bits().cast_signed());
            exit = exit.min(leaving.to_bits().cast_signed());
        }
        (enter, exit.simd_gt(enter - SLACK.cast_signed()))
    }

    /// For each child of a node, how many of those in `slots` have their centres before its own along the ray. It is
    /// negative for the others.
    #[inline(always)]
    pub fn places<S: Simd>(&self, simd: S, node: &Node, slots: u32) -> i32x8<S> {
        let direction = self.slope.get().recip();
        let mut along = f32x8::splat(simd, 0.0);
        for (axis, [lows, highs]) in node.planes.iter().enumerate() {
            along += (f32x8::load_array_ref(simd, lows) + f32x8::load_array_ref(simd, highs)) * direction[axis];
        }
        // These integers order as the floats do, and the slot in their lowest bits makes them all differ.
        let bits = along.to_bits().cast_signed();
        let keys = (bits ^ ((bits >> 31u32) & i32::MAX)) & !7 | i32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]);
        let is_wanted = mask32x8::from_bitmask(simd, slots.into());
        let mut places = i32x8::splat(simd, 0);
        for key in is_wanted.select(keys, i32x8::splat(simd, i32::MAX)).to_array() {
            places -= keys.simd_gt(key).to_vector();
        }
        is_wanted.select(places, i32x8::splat(simd, -1))
    }
}
