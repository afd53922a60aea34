//! Builds the tree from the top down. The result does not depend on the number of threads.

use super::split::{Box32, Cluster, Entry};
use super::{Bvh, FREE_DEPTH, ITEM, Node, WIDTH};
use crate::math::{Bounds, simd};
use arrayvec::ArrayVec;
use glam::DVec3;
use rayon::prelude::*;

/// One thread builds a subtree of up to this many items.
const SERIAL: usize = 8192;

/// The top of a tree, whose finished subtrees still number their nodes from 0.
enum Draft {
    Done(Vec<Node>),
    Fork(Box<Node>, Vec<(usize, Draft)>),
}

impl Bvh {
    /// A tree over the items `0..count`, whose boxes must lie within [`super::REACH`].
    pub fn build(count: usize, bounds_of: impl Fn(usize) -> Bounds + Sync) -> Self {
        let origin = typical_center(count, &bounds_of);
        let entry = |item: usize| Entry::new(narrow(bounds_of(item), origin), item as u32);
        let mut entries: Vec<Entry> = (0..count).into_par_iter().with_min_len(SERIAL).map(entry).collect();
        let draft = draft(Cluster::new(&mut entries), 0);
        drop(entries);
        let mut pieces = Vec::new();
        let total = draft.lay_out(0, &mut pieces);
        let node = |index: usize| {
            let (start, shift, nodes) = &pieces[pieces.partition_point(|(start, ..)| *start <= index) - 1];
            let node: &Node = &nodes[index - start];
            Node { children: node.children.map(|child| if child & ITEM == 0 { child + shift } else { child }), ..*node }
        };
        let nodes = (0..total).into_par_iter().with_min_len(SERIAL).map(node).collect();
        Self { nodes, origin, level: simd::level() }
    }
}

/// The median of some items' centres. Unlike the centre of the whole, a huge floor does not move it.
fn typical_center(count: usize, bounds_of: impl Fn(usize) -> Bounds) -> DVec3 {
    let mut centers: Vec<DVec3> = (0..count).step_by(count / 32 + 1).map(|item| bounds_of(item).center()).collect();
    DVec3::from_array([0, 1, 2].map(|axis| {
        centers.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
        centers.get(centers.len() / 2).map_or(0.0, |center| center[axis])
    }))
}

#[inline]
fn narrow(bounds: Bounds, origin: DVec3) -> Box32 {
    let (min, max) = ((bounds.min - origin).as_vec3a(), (bounds.max - origin).as_vec3a());
    let margin = min.abs().max(max.abs()).max_element() * (2.0 * f32::EPSILON);
    Box32 { min: min - margin, max: max + margin }
}

/// Shares a cluster out among up to eight children, and gives their node with the items filled in.
fn share_out(cluster: Cluster<'_>, depth: usize) -> (Node, ArrayVec<(usize, Cluster<'_>), WIDTH>) {
    let evenly = depth >= FREE_DEPTH;
    let mut parts = ArrayVec::<Cluster, WIDTH>::new();
    parts.push(cluster);
    while !parts.is_full() {
        let weight = |i: &usize| if evenly { parts[*i].entries.len() as f32 } else { parts[*i].bounds.area() };
        let too_many = (0..parts.len()).filter(|&i| parts[i].entries.len() > WIDTH);
        let Some(largest) = too_many.max_by(|a, b| weight(a).total_cmp(&weight(b))) else { break };
        let halves = parts.swap_remove(largest).split(evenly);
        parts.extend(halves);
    }
    parts.sort_unstable_by_key(|part| part.entries.len());

    let (mut node, mut inner) = (Node::EMPTY, ArrayVec::new());
    let (mut slot, mut spare) = (0, WIDTH - parts.len());
    let mut add = |bounds: Box32, child: u32| {
        for axis in 0..3 {
            node.planes[axis][0][slot] = bounds.min[axis];
            node.planes[axis][1][slot] = bounds.max[axis];
        }
        node.children[slot] = child;
        slot += 1;
        slot - 1
    };
    for part in parts {
        if part.entries.len() <= spare + 1 {
            spare = spare + 1 - part.entries.len();
            for entry in &*part.entries {
                add(entry.bounds(), entry.item | ITEM);
            }
        } else {
            inner.push((add(part.bounds, 0), part));
        }
    }
    (node, inner)
}

fn draft(cluster: Cluster<'_>, depth: usize) -> Draft {
    if cluster.entries.len() <= SERIAL {
        let mut nodes = Vec::with_capacity(cluster.entries.len() / 4 + 1);
        build_serially(cluster, depth, &mut nodes);
        return Draft::Done(nodes);
    }
    let (node, inner) = share_out(cluster, depth);
    let inner = Vec::from_iter(inner).into_par_iter().with_max_len(1);
    Draft::Fork(Box::new(node), inner.map(|(slot, part)| (slot, draft(part, depth + 1))).collect())
}

fn build_serially(cluster: Cluster<'_>, depth: usize, nodes: &mut Vec<Node>) {
    let (index, (node, inner)) = (nodes.len(), share_out(cluster, depth));
    nodes.push(node);
    for (slot, part) in inner {
        nodes[index].children[slot] = nodes.len() as u32;
        build_serially(part, depth + 1, nodes);
    }
}

impl Draft {
    /// Lists runs of nodes from `start` on: each with where it starts, and what to add to its children. Gives the end.
    fn lay_out(self, start: usize, pieces: &mut Vec<(usize, u32, Vec<Node>)>) -> usize {
        match self {
            Self::Done(nodes) => {
                let end = start + nodes.len();
                pieces.push((start, start as u32, nodes));
                end
            }
            Self::Fork(node, parts) => {
                let own = pieces.len();
                pieces.push((start, 0, vec![*node]));
                parts.into_iter().fold(start + 1, |next, (slot, part)| {
                    pieces[own].2[0].children[slot] = next as u32;
                    part.lay_out(next, pieces)
                })
            }
        }
    }
}
