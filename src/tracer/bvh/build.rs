//! Builds the tree from the top down. Its shape does not depend on the threads, but where its nodes are stored does,
//! so no walk may go by a node's index.

use super::split::{Box32, Cluster, Entry};
use super::{Bvh, FREE_DEPTH, ITEM, Node, WIDTH};
use crate::sync::lock;
use crate::tracer::math::Bounds;
use arrayvec::ArrayVec;
use glam::DVec3;
use rayon::prelude::*;
use std::sync::{Mutex, PoisonError};

/// One thread builds a subtree of up to this many items.
const SERIAL: usize = 8192;

impl Bvh {
    /// A tree over the items `0..count`, whose boxes must lie within [`super::REACH`].
    pub fn build(count: usize, bounds_of: impl Fn(usize) -> Bounds + Sync) -> Self {
        Self::over(count, |item| Some((bounds_of(item), item as u32)))
    }

    /// A tree over up to `count` boxes, each with its item. An item may have several.
    pub fn over(count: usize, box_of: impl Fn(usize) -> Option<(Bounds, u32)> + Sync) -> Self {
        let origin = typical_center(count, |index| Some(box_of(index)?.0));
        let entry = |index: usize| {
            box_of(index)
                .map_or(Entry::new(Box32::EMPTY, ITEM), |(bounds, item)| Entry::new(narrow(bounds, origin), item))
        };
        let mut entries: Vec<Entry> = (0..count).into_par_iter().with_min_len(SERIAL).map(entry).collect();
        let gaps: Vec<usize> = entries.par_iter().with_min_len(SERIAL).positions(|entry| entry.item == ITEM).collect();
        for gap in gaps.into_iter().rev() {
            entries.swap_remove(gap);
        }
        // Room that is never written to takes no memory.
        let nodes = Mutex::new(Vec::with_capacity(count / 3 + 1));
        build(Cluster::new(&mut entries), 0, &nodes);
        let nodes = nodes.into_inner().unwrap_or_else(PoisonError::into_inner);
        Self { nodes, origin, stamp: Default::default() }
    }
}

/// The median of some items' centres. Unlike the centre of the whole, a huge floor does not move it.
fn typical_center(count: usize, bounds_of: impl Fn(usize) -> Option<Bounds>) -> DVec3 {
    let sample = (0..count).step_by(count / 32 + 1).filter_map(&bounds_of);
    let mut centers: Vec<DVec3> = sample.map(|bounds| bounds.center()).collect();
    if centers.is_empty() {
        centers.extend((0..count).find_map(bounds_of).map(|bounds| bounds.center()));
    }
    DVec3::from_array([0, 1, 2].map(|axis| {
        centers.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
        centers.get(centers.len() / 2).map_or(0.0, |center| center[axis])
    }))
}

/// The margin covers this rounding, and the part of a walk's that grows with the distance from the origin.
#[inline]
fn narrow(bounds: Bounds, origin: DVec3) -> Box32 {
    let (min, max) = ((bounds.min - origin).as_vec3a(), (bounds.max - origin).as_vec3a());
    let margin = min.abs().max(max.abs()).max_element() * (4.0 * f32::EPSILON);
    Box32 { min: min - margin, max: max + margin }
}

/// Distributes a cluster among up to eight children, and gives their node with the items filled in.
fn distribute(cluster: Cluster<'_>, depth: usize) -> (Node, ArrayVec<(usize, Cluster<'_>), WIDTH>) {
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

/// Adds a subtree to `all`, and gives the index of its root.
fn build(cluster: Cluster<'_>, depth: usize, all: &Mutex<Vec<Node>>) -> u32 {
    if cluster.entries.len() <= SERIAL {
        let mut nodes = Vec::with_capacity(cluster.entries.len() / 3 + 1);
        build_serially(cluster, depth, &mut nodes);
        let mut all = lock(all);
        let start = all.len() as u32;
        let moved = |child: u32| if child & ITEM == 0 { child + start } else { child };
        all.extend(nodes.iter().map(|node| Node { children: node.children.map(moved), ..*node }));
        return start;
    }
    let (node, inner) = distribute(cluster, depth);
    let index = {
        let mut all = lock(all);
        all.push(node);
        all.len() - 1
    };
    Vec::from_iter(inner).into_par_iter().with_max_len(1).for_each(|(slot, part)| {
        let child = build(part, depth + 1, all);
        lock(all)[index].children[slot] = child;
    });
    index as u32
}

fn build_serially(cluster: Cluster<'_>, depth: usize, nodes: &mut Vec<Node>) {
    let (index, (node, inner)) = (nodes.len(), distribute(cluster, depth));
    nodes.push(node);
    for (slot, part) in inner {
        nodes[index].children[slot] = nodes.len() as u32;
        build_serially(part, depth + 1, nodes);
    }
}
