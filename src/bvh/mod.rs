//! An eight-wide bounding volume hierarchy over numbered items.
//!
//! Every child of a node is another node or one item, so the eight-wide box test also sifts the items, and the caller
//! tests the few that remain in 64 bits. The boxes are 32-bit, relative to the tree's own origin, and rounded outwards.

mod build;
mod split;
mod stream;
mod traverse;

pub use stream::{Batch, PairList, Pairs};

use fearless_simd::Level;
use glam::DVec3;

const WIDTH: usize = 8;
/// Marks a child as an item.
const ITEM: u32 = 1 << 31;
/// The builder halves by count from this depth on, which bounds the stack of a traversal.
const FREE_DEPTH: usize = 20;
const STACK: usize = (WIDTH - 1) * (FREE_DEPTH + 12);

/// Items must lie within this distance of the origin, so that no 32-bit product overflows.
pub const REACH: f64 = 1e17;

#[derive(Clone, Copy)]
#[repr(C, align(32))]
struct Node {
    /// By axis, then low or high side, then child.
    planes: [[[f32; WIDTH]; 2]; 3],
    children: [u32; WIDTH],
}

impl Node {
    const EMPTY: Self =
        Self { planes: [[[f32::INFINITY; WIDTH], [f32::NEG_INFINITY; WIDTH]]; 3], children: [ITEM; WIDTH] };
}

pub struct Bvh {
    /// The root is first.
    nodes: Vec<Node>,
    origin: DVec3,
    level: Level,
}

#[cfg(test)]
mod tests;
