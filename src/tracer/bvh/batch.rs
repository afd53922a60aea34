//! Walks the tree with one batch of rays, for a caller that keeps its work in registers.

use super::probe::{Probe, reach};
use super::{Bvh, ITEM, STACK, WIDTH};
use crate::tracer::lanes::{Double, Mask, Ray, Wide, each_bit};
use arrayvec::ArrayVec;

impl Bvh {
    /// Hands `visit` each item that some of the active rays may meet between `near` and `far`, with those rays. It answers
    /// with how far to look from now on. Whatever the rays, the items that they meet come in one order.
    #[inline(always)]
    pub fn walk_batch<L: Wide>(
        &self,
        ray: &Ray<L>,
        [near, far]: [Double<L>; 2],
        active: Mask<L>,
        mut visit: impl FnMut(u32, Mask<L>) -> Double<L>,
    ) {
        let lanes = active.lanes();
        let probe = Probe::new(ray, self.origin);
        let near = near.narrow();
        let mut far = reach(far);
        let mut stack = ArrayVec::<(u32, u32), { STACK + 1 }>::new();
        stack.push((0, active.bits()));
        while let Some((child, bits)) = stack.pop() {
            if child & ITEM != 0 {
                far = reach(visit(child & !ITEM, lanes.mask_of(bits)));
                continue;
            }
            let node = &self.nodes[child as usize];
            for slot in each_bit(node.used(lanes.simd())).map(|slot| slot % WIDTH) {
                let met = probe.meets(node, slot, near, far).bits() & bits;
                if met != 0 {
                    stack.push((node.children[slot], met));
                }
            }
        }
    }
}
