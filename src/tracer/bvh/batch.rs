//! Walks the tree with one batch of rays, for a caller that keeps its work in registers.

use super::probe::{Probe, reach};
use super::{Bvh, ITEM, Node, STACK, WIDTH, Walks};
use crate::tracer::lanes::{Double, Mask, Ray, Record, Wide, Word, each_bit, inlined};
use arrayvec::ArrayVec;
use fearless_simd::prelude::*;

impl<L: Wide> Walks for L {
    #[inline(always)]
    fn walk<R: Record<L>>(
        tree: &Bvh,
        ray: &Ray<L>,
        stretch: [Double<L>; 2],
        active_and_is_ordered: (Mask<L>, bool),
        state: &mut R,
        mut visit: impl FnMut(&mut R, Word<L>, Mask<L>) -> Double<L>,
    ) {
        let visit = inlined!(|item: u32, active: Mask<L>| visit(state, active.lanes().word(item), active));
        tree.walk_batch(ray, stretch, active_and_is_ordered, visit);
    }
}

impl Bvh {
    /// Hands `visit` each item that some of the active rays may meet between `near` and `far`, with those rays. It answers
    /// with how far to look from now on. With `is_ordered`, the items come roughly from near to far along the first ray, which
    /// pays if that answer falls.
    #[inline(always)]
    pub fn walk_batch<L: Wide>(
        &self,
        ray: &Ray<L>,
        [near, far]: [Double<L>; 2],
        (active, is_ordered): (Mask<L>, bool),
        mut visit: impl FnMut(u32, Mask<L>) -> Double<L>,
    ) {
        let lanes = active.lanes();
        let probe = Probe::new(ray, self.origin);
        let near = near.narrow();
        let mut far = reach(far);
        let leader = is_ordered.then(|| L::lane(probe, active.bits().trailing_zeros() as usize));
        // Each is a node, one of its slots, and the rays that met that.
        let mut stack = ArrayVec::<(&Node, usize, u32), { STACK + WIDTH }>::new();
        let mut next = Some((&self.nodes[0], active.bits()));
        loop {
            if let Some((node, bits)) = next.take() {
                let first = stack.len();
                let mut slots = 0;
                for slot in each_bit(node.used(lanes.simd())).map(|slot| slot % WIDTH) {
                    let met = probe.meets(node, slot, near, far).bits() & bits;
                    if met != 0 {
                        stack.push((node, slot, met));
                        slots |= 1 << slot;
                    }
                }
                if let Some(leader) = &leader {
                    let places = leader.places(lanes.simd(), node, slots).to_array();
                    stack[first..].sort_unstable_by_key(|(_, slot, _)| -places[*slot]);
                }
            }
            let Some((node, slot, mut bits)) = stack.pop() else { return };
            if is_ordered {
                bits &= probe.meets(node, slot, near, far).bits();
            }
            match node.children[slot] {
                _ if bits == 0 => {}
                child if child & ITEM != 0 => far = reach(visit(child & !ITEM, lanes.mask_of(bits))),
                child => next = Some((&self.nodes[child as usize], bits)),
            }
        }
    }
}
