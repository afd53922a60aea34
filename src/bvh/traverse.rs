//! Walks the tree along a ray: one generic kernel for every instruction set.

use super::{Bvh, ITEM, Node, STACK};
use crate::math::Ray;
use arrayvec::ArrayVec;
use fearless_simd::{dispatch, f32x8, prelude::*};
use glam::Vec3A;

/// Covers the rounding of the ray to 32 bits and of the slab test, so that a box is never missed. That is at most
/// 1.5 epsilons of the plane's distance from the tree's origin, which the box's margin takes, and 2.5 of that from the ray's.
pub(super) const SLACK: f32 = 8.0 * f32::EPSILON;

/// A ray, ready to be tested against eight boxes.
struct Slabs<S: Simd> {
    simd: S,
    /// By axis: which side of a box the ray meets first.
    first: [usize; 3],
    enter: [(f32x8<S>, f32x8<S>); 3],
    leave: [(f32x8<S>, f32x8<S>); 3],
}

impl<S: Simd> Slabs<S> {
    #[inline(always)]
    fn new(simd: S, tree: &Bvh, ray: &Ray) -> Self {
        let origin = (ray.origin - tree.origin).as_vec3a();
        let slope = ray.direction.as_vec3a().recip().clamp(Vec3A::splat(-1e18), Vec3A::splat(1e18));
        let late = slope * (1.0 + SLACK);
        let (enter, leave) = (-origin * slope, -origin * late);
        let signs = slope.is_negative_bitmask() as usize;
        macro_rules! spread {
            ($a:ident, $b:ident) => {
                [
                    (f32x8::splat(simd, $a.x), f32x8::splat(simd, $b.x)),
                    (f32x8::splat(simd, $a.y), f32x8::splat(simd, $b.y)),
                    (f32x8::splat(simd, $a.z), f32x8::splat(simd, $b.z)),
                ]
            };
        }
        Self { simd, first: [signs, signs >> 1, signs >> 2], enter: spread!(slope, enter), leave: spread!(late, leave) }
    }

    #[inline(always)]
    fn slab(&self, node: &Node, axis: usize) -> (f32x8<S>, f32x8<S>) {
        let (planes, first) = (&node.planes[axis], self.first[axis] & 1);
        (
            f32x8::load_array_ref(self.simd, &planes[first]).mul_add(self.enter[axis].0, self.enter[axis].1),
            f32x8::load_array_ref(self.simd, &planes[first ^ 1]).mul_add(self.leave[axis].0, self.leave[axis].1),
        )
    }

    /// A bit for each child that the ray meets between `near` and `far`, and where it enters each.
    #[inline(always)]
    fn test(&self, node: &Node, near: f32, far: f32) -> (u32, [f32; 8]) {
        let (x, y, z) = (self.slab(node, 0), self.slab(node, 1), self.slab(node, 2));
        let enter = x.0.max(y.0).max(z.0.max(near));
        let leave = x.1.min(y.1).min(z.1.min(far));
        (enter.simd_le(leave).to_bitmask() as u32, enter.to_array())
    }
}

#[inline(always)]
pub(super) fn widen(t: f64) -> f32 {
    (t as f32 * (1.0 + SLACK)).min(f32::MAX)
}

/// Takes the lowest set bit out of `bits`, and gives its place.
#[inline(always)]
fn take_bit(bits: &mut u32) -> usize {
    let place = bits.trailing_zeros() as usize & 7;
    *bits &= *bits - 1;
    place
}

impl Bvh {
    /// Calls `visit` for the items that the ray may hit, roughly the nearest first. It is given the item and the
    /// distance to look up to, and answers with that distance or with that of a nearer hit. `near` is not negative.
    #[inline]
    pub fn nearest(&self, ray: &Ray, near: f64, far: f64, visit: impl FnMut(usize, f64) -> f64) {
        dispatch!(self.level, simd => self.nearest_with(simd, ray, near, far, visit))
    }

    /// Whether `holds` is true of any of the items whose box may hold the point.
    pub fn any_at(&self, point: glam::DVec3, mut holds: impl FnMut(usize) -> bool) -> bool {
        let (point, mut stack) = ((point - self.origin).as_vec3(), ArrayVec::<u32, STACK>::from_iter([0]));
        while let Some(current) = stack.pop() {
            let Node { planes, children } = &self.nodes[current as usize];
            let is_inside = |i: usize| {
                (0..3).fold(true, |all, axis| {
                    all & (planes[axis][0][i] <= point[axis]) & (point[axis] <= planes[axis][1][i])
                })
            };
            let mut hits = (0..8).fold(0, |hits, i| hits | u32::from(is_inside(i)) << i);
            while hits != 0 {
                match children[take_bit(&mut hits)] {
                    child if child & ITEM == 0 => stack.push(child),
                    item if holds((item & !ITEM) as usize) => return true,
                    _ => {}
                }
            }
        }
        false
    }

    /// Whether `blocks` holds for any of the items that the ray may hit.
    #[inline]
    pub fn any(&self, ray: &Ray, near: f64, far: f64, blocks: impl FnMut(usize) -> bool) -> bool {
        dispatch!(self.level, simd => self.any_with(simd, ray, near, far, blocks))
    }

    #[inline(always)]
    fn nearest_with<S: Simd>(
        &self,
        simd: S,
        ray: &Ray,
        near: f64,
        mut far: f64,
        mut visit: impl FnMut(usize, f64) -> f64,
    ) {
        let slabs = Slabs::new(simd, self, ray);
        let (start, mut end) = (near as f32 * (1.0 - SLACK), widen(far));
        // The distance is in the high half, so that entries order as integers. Its lowest bits are the child's place.
        let mut stack = ArrayVec::<u64, STACK>::new();
        let mut current = 0;
        loop {
            if current & ITEM == 0 {
                let node = &self.nodes[current as usize];
                let (mut hits, enter) = slabs.test(node, start, end);
                if hits != 0 {
                    let entry =
                        |i: usize| u64::from(enter[i].to_bits() & !7 | i as u32) << 32 | u64::from(node.children[i]);
                    let mut best = entry(take_bit(&mut hits));
                    let base = stack.len();
                    while hits != 0 {
                        let other = entry(take_bit(&mut hits));
                        let mut later = best.max(other);
                        best = best.min(other);
                        for waiting in &mut stack[base..] {
                            (*waiting, later) = (later.max(*waiting), later.min(*waiting));
                        }
                        stack.push(later);
                    }
                    current = best as u32;
                    continue;
                }
            } else {
                far = visit((current & !ITEM) as usize, far);
                end = widen(far);
            }
            current = loop {
                match stack.pop() {
                    Some(entry) if f32::from_bits((entry >> 32) as u32 & !7) <= end => break entry as u32,
                    Some(_) => {}
                    None => return,
                }
            };
        }
    }

    #[inline(always)]
    fn any_with<S: Simd>(
        &self,
        simd: S,
        ray: &Ray,
        near: f64,
        far: f64,
        mut blocks: impl FnMut(usize) -> bool,
    ) -> bool {
        let slabs = Slabs::new(simd, self, ray);
        let (start, end) = (near as f32 * (1.0 - SLACK), widen(far));
        let mut stack = ArrayVec::<u32, STACK>::new();
        let mut current = 0;
        loop {
            let node = &self.nodes[current as usize];
            let (mut hits, _) = slabs.test(node, start, end);
            while hits != 0 {
                let child = node.children[take_bit(&mut hits)];
                if child & ITEM == 0 {
                    stack.push(child);
                } else if blocks((child & !ITEM) as usize) {
                    return true;
                }
            }
            let Some(next) = stack.pop() else { return false };
            current = next;
        }
    }
}
