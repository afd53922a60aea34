//! A shader's walk through a tree: one ray, whose way back is on the invocation's stack.
//!
//! A node is eight rows of the heap, one for each child, so that a child can be tested again by itself when its turn comes.

use super::{Bvh, ITEM, Node, WIDTH, Walks};
use crate::tracer::lanes::{
    Double, Lanes, Mask, One, Point, Ray, Record, Stamp, Wgsl, Word, by_axis, record, until_none, when,
};
use crate::tracer::math::{Bounds, magnitude};
use glam::DVec3;

/// A row takes so many addresses of the heap.
const ROW: u32 = 2;
/// Knuth's network of 19 exchanges, which sorts eight things.
const EXCHANGES: [(usize, usize); 19] = [
    (0, 2),
    (1, 3),
    (4, 6),
    (5, 7),
    (0, 4),
    (1, 5),
    (2, 6),
    (3, 7),
    (0, 1),
    (2, 3),
    (4, 5),
    (6, 7),
    (2, 4),
    (3, 5),
    (1, 4),
    (3, 6),
    (1, 2),
    (3, 4),
    (5, 6),
];

record! {
    struct Child {
        min: Point<L>,
        /// An item with [`ITEM`], the way from this node's address to another's, or [`Node::UNUSED`].
        link: Word<L>,
        max: Point<L>,
    }

    /// How far a walk has come.
    pub struct Cursor {
        node: Word<L>,
        /// The children that are still to be visited, the nearest in the lowest four bits. Each is 8 more than its slot.
        order: Word<L>,
        /// The height of the stack when it began.
        floor: Word<L>,
    }
}

impl Child {
    fn new(Bounds { min, max }: Bounds, link: u32) -> Self {
        // The shapes' own numbers are narrowed too.
        let margin = DVec3::splat(magnitude(min).max(magnitude(max)) * Wgsl::ROUNDING);
        Self { min: (min - margin).into(), link: link.into(), max: (max + margin).into() }
    }

    /// From the node at one row to that at another.
    fn link(from: usize, to: usize) -> u32 {
        (to.wrapping_sub(from) as u32).wrapping_mul(ROW) & !ITEM
    }
}

impl Bvh {
    /// The address of a tree, together with some more items, which come in a chain of nodes before it.
    pub fn placed(tree: Option<&Self>, listed: &[(Bounds, u32)], stamp: Stamp) -> u32 {
        Wgsl.place(stamp, || {
            let always = |link: u32| Child::new(Bounds::ENDLESS, link);
            // A walk begins at a node with one child.
            let mut rows = vec![always(Child::link(0, 1))];
            let is_any = |(bounds, _): &&(Bounds, u32)| !bounds.is_empty();
            let mut links: Vec<Child> =
                listed.iter().rev().filter(is_any).map(|(bounds, item)| Child::new(*bounds, item | ITEM)).collect();
            while !links.is_empty() || rows.len() == 1 && tree.is_none() {
                let end = rows.len() + WIDTH;
                rows.extend(std::iter::from_fn(|| links.pop()).take(WIDTH - 1));
                rows.extend((!links.is_empty() || tree.is_some()).then(|| always(Child::link(0, WIDTH))));
                rows.resize(end, always(Node::UNUSED));
            }
            let nodes = tree.map_or(&[][..], |tree| &tree.nodes);
            let origin = tree.map_or(DVec3::ZERO, |tree| tree.origin);
            let first = rows.len();
            (0..first + nodes.len() * WIDTH).map(move |row| {
                let Some(own) = row.checked_sub(first) else { return rows[row] };
                let (index, slot) = (own / WIDTH, own % WIDTH);
                let Bounds { min, max } = nodes[index].bounds(slot);
                let child = nodes[index].children[slot];
                let link = if child & ITEM == 0 { Child::link(index * WIDTH, child as usize * WIDTH) } else { child };
                Child::new(Bounds { min: min + origin, max: max + origin }, link)
            })
        })
    }
}

impl Cursor<Wgsl> {
    /// At the start of the tree that is [`Bvh::placed`] at an address.
    pub fn new(address: Word<Wgsl>) -> Self {
        Self { node: address, order: Wgsl.word(8), floor: Wgsl.height() }
    }

    pub fn has_more(&self) -> Mask<Wgsl> {
        self.order.ne(0) | Wgsl.height().gt(self.floor)
    }

    /// Ends the walk early.
    pub fn abandon(&mut self) {
        self.order = Wgsl.word(0);
        Wgsl.cut_stack(self.floor);
    }

    /// Goes on to the next item whose box the ray meets within a stretch. Gives that, and whether there is one.
    pub fn next_item(&mut self, ray: &Ray<Wgsl>, [near, far]: [Double<Wgsl>; 2]) -> (Word<Wgsl>, Mask<Wgsl>) {
        let slope = by_axis!(along = ray.direction => along.recip().clamp(-1e30, 1e30));
        let meets = |child: &Child<Wgsl>| {
            let low = (child.min - ray.origin) * slope;
            let high = (child.max - ray.origin) * slope;
            let enter = by_axis!(a = low, b = high => a.min(b)).max_element().max(near);
            let exit = by_axis!(a = low, b = high => a.max(b)).min_element().min(far);
            (enter, enter.le(exit * (1.0 + Wgsl::ROUNDING)) & child.link.ne(Node::UNUSED))
        };
        let order_of = |node: Word<Wgsl>| {
            const MISSED: u32 = u32::MAX;
            let mut keys: [Word<Wgsl>; WIDTH] = std::array::from_fn(|slot| {
                let (enter, is_met) = meets(&Wgsl.load(node + slot as u32 * ROW, Wgsl.word(0)));
                is_met.select(enter.narrow().to_bits() & 0x7fff_fff0 | (8 + slot as u32), MISSED)
            });
            for (a, b) in EXCHANGES {
                [keys[a], keys[b]] = keys[a].sorted(keys[b]);
            }
            keys.iter().rfold(Wgsl.word(0), |order, key| key.ne(MISSED).select(order << 4 | *key & 15, order))
        };
        let mut state = (*self, Wgsl.word(0), Wgsl.mask(false));
        until_none!(self.has_more(), &mut state, |(cursor, item, is_found), _| {
            when!(cursor.order.eq(0), cursor, |cursor| [cursor.node, cursor.order] = Wgsl.pop());
            let child: Child<Wgsl> = Wgsl.load(cursor.node, cursor.order & 7);
            cursor.order = cursor.order >> 4;
            let (_, is_met) = meets(&child);
            when!(is_met & !child.link.has(ITEM), cursor, |cursor| {
                when!(cursor.order.ne(0), Wgsl.push([cursor.node, cursor.order]));
                cursor.node = (cursor.node + child.link) & !ITEM;
                cursor.order = order_of(cursor.node);
            });
            *item = child.link & !ITEM;
            *is_found = is_met & child.link.has(ITEM);
            !*is_found & cursor.has_more()
        });
        *self = state.0;
        (state.1, state.2)
    }
}

impl Walks for Wgsl {
    fn walk<R: Record<Self>>(
        tree: &Bvh,
        ray: &Ray<Self>,
        [near, far]: [Double<Self>; 2],
        (active, _): (Mask<Self>, bool),
        state: &mut R,
        mut visit: impl FnMut(&mut R, Word<Self>, Mask<Self>) -> Double<Self>,
    ) {
        let mut walk = (Cursor::new(Self.given(Bvh::placed(Some(tree), &[], tree.stamp))), (*state, far));
        until_none!(active, &mut walk, |(cursor, own), _| {
            let (item, is_found) = cursor.next_item(ray, [near, own.1]);
            when!(is_found, own, |(state, far)| *far = visit(state, item, Self.mask(true)));
            cursor.has_more()
        });
        *state = walk.1.0;
    }
}

const _: () = assert!(<Child as Record<One>>::WORDS + <Child as Record<One>>::DOUBLES <= 4 * ROW as usize);
