//! An eight-wide bounding volume hierarchy (BVH) over numbered items.
//!
//! Every child of a node is another node or one item, so the box test also sifts the items, and the caller tests the few
//! that remain in 64 bits. The boxes are 32-bit, relative to the tree's own origin, and rounded outwards.

mod apart;
mod batch;
mod build;
mod point;
mod probe;
mod recorded;
mod split;
mod together;

pub use recorded::Cursor;
pub use together::{Packet, Visit, Walk};

use super::lanes::{Double, Lanes, Mask, Ray, Record, Stamp, Word};
use super::math::{Bounds, magnitude};
use fearless_simd::{prelude::*, u32x8};
use glam::{DAffine3, DVec3};

const WIDTH: usize = 8;
/// Marks a child as an item.
const ITEM: u32 = 1 << 31;
/// The builder halves by count from this depth on, which bounds the stack of a traversal.
const FREE_DEPTH: usize = 20;
const STACK: usize = (WIDTH - 1) * (FREE_DEPTH + 12);

/// Items must lie within this distance of the origin, so that no 32-bit product overflows.
pub const REACH: f64 = 1e17;

/// Whether a box can go into a tree. An endless or an empty one cannot.
#[inline]
pub fn is_within_reach(bounds: &Bounds) -> bool {
    magnitude(bounds.min) < REACH && magnitude(bounds.max) < REACH
}

/// The children that are in use come first.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
struct Node {
    /// By axis, then low or high side, then child.
    planes: [[[f32; WIDTH]; 2]; 3],
    children: [u32; WIDTH],
}

impl Node {
    /// In place of a child.
    const UNUSED: u32 = u32::MAX;
    const EMPTY: Self =
        Self { planes: [[[f32::INFINITY; WIDTH], [f32::NEG_INFINITY; WIDTH]]; 3], children: [Self::UNUSED; WIDTH] };

    fn count(&self) -> usize {
        self.children.iter().filter(|child| **child != Self::UNUSED).count()
    }

    /// A bit for each slot that is in use.
    #[inline(always)]
    fn used<S: Simd>(&self, simd: S) -> u32 {
        u32x8::load_array_ref(simd, &self.children).simd_lt(Self::UNUSED).to_bitmask() as u32
    }

    fn bounds(&self, slot: usize) -> Bounds {
        let side = |side: usize| DVec3::from(self.planes.map(|planes| f64::from(planes[side][slot])));
        Bounds { min: side(0), max: side(1) }
    }
}

#[derive(Clone)]
pub struct Bvh {
    /// The root is first.
    nodes: Vec<Node>,
    origin: DVec3,
    stamp: Stamp,
}

/// How a form of lanes walks through a tree.
pub trait Walks: Lanes {
    /// As [`Bvh::walk_batch`]. `visit` may change the state, and nothing else.
    fn walk<R: Record<Self>>(
        tree: &Bvh,
        ray: &Ray<Self>,
        stretch: [Double<Self>; 2],
        active_and_is_ordered: (Mask<Self>, bool),
        state: &mut R,
        visit: impl FnMut(&mut R, Word<Self>, Mask<Self>) -> Double<Self>,
    );
}

impl Bvh {
    pub fn is_empty(&self) -> bool {
        self.nodes[0].count() == 0
    }

    pub fn moved(&self, by: DVec3) -> Self {
        Self { nodes: self.nodes.clone(), origin: self.origin + by, stamp: Stamp::default() }
    }

    /// A box round all the items once they are transformed. It is tighter than the transformed box round them.
    pub fn bounds_under(&self, transform: &DAffine3) -> Bounds {
        let root = &self.nodes[0];
        let transform = *transform * DAffine3::from_translation(self.origin);
        (0..root.count()).map(|slot| root.bounds(slot).transformed(&transform)).fold(Bounds::EMPTY, Bounds::union)
    }
}

#[cfg(test)]
mod tests;
