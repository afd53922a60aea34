//! Walks the tree with a wave of rays.
//!
//! Neighbouring rays mostly go the same way, so a node tests them a packet at a time, and its branches are paid for once
//! for all the packets. Rays that are left with few companions are put by, and go on [`super::apart`].

use super::apart::Strays;
use super::probe::{Probe, reach};
use super::{Bvh, ITEM, Node, WIDTH};
use crate::tracer::lanes::{Columns, Double, Mask, One, Ray, WAVE, Wide, kernel};
use fearless_simd::prelude::*;

/// Some lanes of the batch that starts at a row.
#[derive(Clone, Copy, Default)]
pub struct Packet {
    pub row: u16,
    pub lanes: u16,
}

impl Packet {
    #[inline(always)]
    pub fn new(row: usize, lanes: u32) -> Self {
        Self { row: row as u16, lanes: lanes as u16 }
    }

    /// Those that hold the first `count` rows.
    pub fn covering<L: Wide>(count: usize) -> impl Iterator<Item = Self> {
        (0..count).step_by(L::WIDTH).map(move |row| Self::new(row, !(!0 << (count - row).min(L::WIDTH))))
    }

    /// The rows of its lanes.
    #[inline(always)]
    pub fn rows(self) -> impl Iterator<Item = usize> {
        crate::tracer::lanes::each_bit(self.lanes.into()).map(move |lane| usize::from(self.row) + lane)
    }
}

/// Items that rays may hit.
#[derive(Clone, Copy)]
pub enum Visit<'a> {
    /// One item, for all these rays.
    Packets { item: u32, packets: &'a [Packet] },
    /// An item for each row. A batch can be loaded from any place before `count`.
    Pairs { rows: &'a [u32], items: &'a [u32], count: usize },
}

/// It may lower the distances that rays look. A negative one ends a ray.
pub type Visitor<'a> = dyn FnMut(Visit, &mut Columns<Double<One>>) + 'a;

/// Which lanes of a packet meet each child of a node: sixteen bits for each.
#[derive(Clone, Copy, Default)]
struct Met([u64; WIDTH / 4]);

impl Met {
    #[inline(always)]
    fn lanes(&self, slot: usize) -> u16 {
        (self.0[slot / 4] >> (slot % 4 * 16)) as u16
    }
}

/// Room for a walk.
#[derive(Default)]
pub struct Walk {
    probes: Columns<Probe>,
    /// A stack of lists: the packets at each node on the way down.
    packets: Vec<Packet>,
    /// Beside each of those, which of its lanes meet each child.
    met: Vec<Met>,
    strays: Strays,
}

/// What is the same all through a walk.
struct Walking<'a, 'v, L> {
    lanes: L,
    nodes: &'a [Node],
    walk: &'a mut Walk,
    fars: &'a mut Columns<Double<One>>,
    visitor: &'a mut Visitor<'v>,
}

/// Rays stay together while there are more of them than so many for each packet of sixteen, and so many more.
const FEWEST_IN_PACKET: usize = 5;
const FEWEST_BESIDES: usize = 16;
/// So many rays that are put by go on without waiting for more, so that what they hit hides what lies behind it.
const ENOUGH_STRAYS: usize = 256;

impl Bvh {
    /// Visits the items that each ray of the packets may hit, roughly the nearest first.
    pub fn walk_wave<L: Wide>(
        &self,
        lanes: L,
        rays: &Columns<Ray>,
        packets: &[Packet],
        fars: &mut Columns<Double<One>>,
        walk: &mut Walk,
        visitor: &mut Visitor,
    ) {
        walk.make_room(0, packets.len());
        walk.packets[..packets.len()].copy_from_slice(packets);
        let mut agreeing = 0;
        kernel!(lanes, {
            for packet in packets {
                let probe = Probe::new(&rays.load(lanes, packet.row.into()), self.origin);
                walk.probes.store(lanes, packet.row.into(), probe);
                agreeing += usize::from(has_one_octant(&probe, lanes.mask_of(packet.lanes.into())));
            }
        });
        let mut walking = Walking { lanes, nodes: &self.nodes, walk, fars, visitor };
        let root = &self.nodes[0];
        if 4 * agreeing >= packets.len() || root.children.iter().all(|child| child & ITEM != 0) {
            walking.descend(root, 0, packets.len());
            return walking.finish_strays(root);
        }
        // Scattered rays have no order of the children in common, so each finds its own. The root's items are large, and
        // many rays meet them, so those are still tested by packets.
        let [items, nodes] = root.parted();
        if items.count() > 0 {
            walking.descend(&items, 0, packets.len());
        }
        kernel!(lanes, walking.walk.strays.put_by(lanes, 0, packets));
        walking.finish_strays(&nodes);
    }
}

/// Whether the rays run the same way along each axis.
#[inline(always)]
fn has_one_octant<L: Wide>(probe: &Probe<L>, mut active: Mask<L>) -> bool {
    active.take_alike(probe.octant);
    !active.any()
}

impl Node {
    /// Two nodes: one with its items, and one with its other children.
    fn parted(&self) -> [Self; 2] {
        let mut parts = [Self::EMPTY; 2];
        let mut counts = [0; 2];
        for slot in 0..self.count() {
            let which = usize::from(self.children[slot] & ITEM == 0);
            let place = counts[which];
            counts[which] += 1;
            parts[which].children[place] = self.children[slot];
            for (to, from) in parts[which].planes.as_flattened_mut().iter_mut().zip(self.planes.as_flattened()) {
                to[place] = from[slot];
            }
        }
        parts
    }
}

impl Walk {
    /// For a list at a place, and the list of one of its children after it.
    #[inline(always)]
    fn make_room(&mut self, start: usize, count: usize) {
        if self.packets.len() <= start + 2 * count {
            self.packets.resize(start + 2 * count + WAVE, Packet::default());
            self.met.resize(self.packets.len(), Met::default());
        }
    }
}

impl<L: Wide> Walking<'_, '_, L> {
    /// Walks the subtree of a node with the list of packets at `start`.
    fn descend(&mut self, node: &Node, start: usize, count: usize) {
        let lanes = self.lanes;
        kernel!(lanes, {
            self.walk.make_room(start, count);
            let end = start + count;
            let first = self.walk.packets[start];
            let leader = usize::from(first.row) + first.lanes.trailing_zeros() as usize;
            let are_met = self.test_children(node, start, end);
            let places = self.walk.probes.get(leader).places(lanes.simd(), node, are_met);
            for place in 0..are_met.count_ones() {
                let slot = places.simd_eq(place.cast_signed()).to_bitmask().trailing_zeros() as usize % WIDTH;
                let (packets, rays) = self.list_child(slot, start, end);
                let child = node.children[slot];
                let list = &self.walk.packets[end..end + packets];
                if child & ITEM != 0 {
                    (self.visitor)(Visit::Packets { item: child & !ITEM, packets: list }, self.fars);
                } else if rays * 16 > (packets * FEWEST_IN_PACKET + FEWEST_BESIDES) * L::WIDTH.max(8) {
                    self.descend(&self.nodes[child as usize], end, packets);
                } else {
                    self.walk.strays.put_by(lanes, child, list);
                    if self.walk.strays.count() >= ENOUGH_STRAYS {
                        self.finish_strays(&self.nodes[0]);
                    }
                }
            }
        })
    }

    /// Notes which lanes of each packet meet each child. Gives a bit for each child that any ray meets.
    #[inline(always)]
    fn test_children(&mut self, node: &Node, start: usize, end: usize) -> u32 {
        let lanes = self.lanes;
        let Walk { probes, packets, met, .. } = &mut *self.walk;
        let used = node.used(lanes.simd());
        let mut any = Met::default();
        for (packet, met) in packets[start..end].iter().zip(&mut met[start..end]) {
            let probe: Probe<L> = probes.load(lanes, packet.row.into());
            let far = reach(self.fars.load(lanes, packet.row.into()));
            let far = lanes.mask_of(packet.lanes.into()).select(far, -1.0);
            for half in 0..WIDTH / 4 {
                let mut four = 0;
                // Half of a node is often unused, as in a scene of a few shapes.
                if used >> (4 * half) != 0 {
                    for slot in 0..4 {
                        let bits = probe.meets(node, 4 * half + slot, lanes.float(0.0), far).bits();
                        four |= u64::from(bits) << (16 * slot);
                    }
                }
                met.0[half] = four;
                any.0[half] |= four;
            }
        }
        (0..WIDTH).fold(0, |all, slot| all | u32::from(any.lanes(slot) != 0) << slot) & used
    }

    /// Writes the list of a child's packets after its parent's. Gives how many packets and rays it has.
    #[inline(always)]
    fn list_child(&mut self, slot: usize, start: usize, end: usize) -> (usize, usize) {
        let (parents, own) = self.walk.packets.split_at_mut(end);
        let mut packets = 0;
        let mut rays = 0;
        for (parent, met) in parents[start..].iter().zip(&self.walk.met[start..end]) {
            let lanes = met.lanes(slot);
            own[packets] = Packet { row: parent.row, lanes };
            packets += usize::from(lanes != 0);
            rays += lanes.count_ones() as usize;
        }
        (packets, rays)
    }

    /// `root` stands in for node 0.
    fn finish_strays(&mut self, root: &Node) {
        if self.walk.strays.count() > 0 {
            let Walk { probes, strays, .. } = &mut *self.walk;
            kernel!(self.lanes, strays.walk(self.lanes, (root, self.nodes), probes, self.fars, self.visitor));
        }
    }
}
