//! Traces a wave of rays through a world.
//!
//! A packet keeps its rows all the way: entering an instance or a mesh only writes its rays in that space to the same rows
//! of the next [`Level`]. Single rays are packed into new rows for that, on a [`Detour`].
//! Directions are not scaled back to length 1, so a distance means the same at every level.

use super::assembly::Assembly;
use super::hit::{Detour, Goal, Hit};
use super::primitive::{GROUP, IDENTITY, NONE, Primitive, SOLID};
use super::{Parts, Sweeper, World, solid};
use crate::tracer::bvh::{Packet, Visit, Walk};
use crate::tracer::lanes::{
    Affine, Columns, Double, Lanes, Mask, One, Point, Ray, WAVE, Wide, Word, branch, inlined, kernel, record,
};
use crate::tracer::shapes::{Crossing, Formulas, Mesh, Search, ShapeId, ShapeKind, Triangle, with_shape};
use arrayvec::ArrayVec;

type Fars = Columns<Double<One>>;
/// The narrowest lanes are four.
type Packets = ArrayVec<Packet, { WAVE / 4 }>;

record! {
    /// How a ray came into an assembly or a mesh.
    pub(super) struct Entry {
        /// The primitive that it has just entered.
        primitive: Word<L>,
        /// The outermost instance so far.
        instance: Word<L>,
        /// The sum of the ranks so far.
        rank: Word<L>,
    }
}

impl<L: Lanes> Entry<L> {
    #[inline(always)]
    pub(super) fn root(lanes: L) -> Self {
        Self { primitive: lanes.word(NONE), instance: lanes.word(NONE), rank: lanes.word(0) }
    }

    #[inline(always)]
    pub(super) fn then(self, index: Word<L>, primitive: &Primitive<L>) -> Self {
        let is_outermost = self.instance.eq(NONE) & !ShapeId::codes(primitive.shape).lt(GROUP);
        Self { primitive: index, instance: is_outermost.select(index, self.instance), rank: self.rank + primitive.rank }
    }

    /// A crossing of the shape that was entered last.
    #[inline(always)]
    pub(super) fn hit(self, Crossing { t, part }: Crossing<L>) -> Hit<L> {
        Hit {
            t,
            primitive: self.primitive,
            instance: self.instance,
            part,
            rank: self.rank,
            margin: t.lanes().float(0.0),
        }
    }

    /// A hit within the solid that was entered last.
    #[inline(always)]
    pub(super) fn hit_within(self, hit: Hit<L>) -> Hit<L> {
        Hit { instance: self.instance, rank: self.rank + hit.rank, ..hit }
    }
}

/// The rays within an instance or a mesh.
#[derive(Default)]
struct Level {
    rays: Columns<Ray>,
    entries: Columns<Entry>,
}

/// The rays in one space. The root's have no entries.
#[derive(Clone, Copy)]
struct Space<'a> {
    rays: &'a Columns<Ray>,
    entries: Option<&'a Columns<Entry>>,
}

impl Space<'_> {
    #[inline(always)]
    fn entries_at<L: Wide>(&self, lanes: L, row: usize) -> Entry<L> {
        match self.entries {
            Some(entries) => entries.load(lanes, row),
            None => Entry::root(lanes),
        }
    }

    #[inline(always)]
    fn entry_at(&self, row: usize) -> Entry {
        self.entries.map_or(Entry::root(One), |entries| entries.get(row))
    }

    /// The rays of a packet, in the space that a transform leads to.
    #[inline(always)]
    fn rays_at<L: Wide>(&self, lanes: L, row: usize, to_local: Option<&Affine>) -> Ray<L> {
        let ray: Ray<L> = self.rays.load(lanes, row);
        match to_local {
            Some(to_local) => ray.transformed(&lanes.splat(*to_local)),
            None => ray,
        }
    }
}

/// Room for tracing, which one thread keeps from wave to wave.
pub struct Traversal<L: Wide> {
    lanes: L,
    /// Spare ones. Each nested walk takes its own.
    levels: Vec<Level>,
    walks: Vec<Walk>,
    detours: Vec<Detour>,
    crossings: Columns<Crossing>,
    solids: solid::Room<L>,
}

impl<L: Wide> Traversal<L> {
    pub fn new(lanes: L) -> Self {
        Self {
            lanes,
            levels: Vec::new(),
            walks: Vec::new(),
            detours: Vec::new(),
            crossings: Columns::default(),
            solids: solid::Room::default(),
        }
    }

    /// Traces the rays of some packets as far as `fars`, which it lowers. The hits of a [`Goal::Closest`] need not be reset.
    /// The packets come by their [`super::RayKind`].
    pub fn trace(
        &mut self,
        World { parts, roots, .. }: &World,
        rays: &Columns<Ray>,
        packets: &[(u32, &[Packet])],
        fars: &mut Fars,
        mut goal: Goal,
    ) {
        let lanes = self.lanes;
        if let Goal::Closest { hits, .. } = &mut goal {
            kernel!(lanes, {
                for (_, packets) in packets {
                    for packet in *packets {
                        hits.store(lanes, packet.row.into(), Hit::none(lanes));
                    }
                }
            });
        }
        let mut tracing = Tracing { lanes, parts, goal, kind: 0, room: self };
        for &(kind, packets) in packets.iter().filter(|(_, packets)| !packets.is_empty()) {
            tracing.kind = kind;
            for root in roots {
                tracing.assembly(&parts.assemblies[*root], Space { rays, entries: None }, packets, fars);
            }
        }
    }
}

impl<L: Wide> Sweeper<L> for Traversal<L> {
    #[inline(always)]
    fn sweep(&mut self, parts: &Parts, solids: Word<L>, search: &Search<L>) -> (Double<L>, Mask<L>) {
        let mut found = (search.far, self.lanes.mask(false));
        let mut left = search.active;
        while let Some((solid, active)) = left.take_alike(solids) {
            let (hit, is_inside) = self.solids.cross(parts, solid as usize, &Search { active, ..*search });
            found = active.select((hit.t, is_inside), found);
        }
        found
    }
}

struct Tracing<'a, 'g, L: Wide> {
    lanes: L,
    parts: &'a Parts,
    goal: Goal<'g>,
    /// A [`super::RayKind`].
    kind: u32,
    room: &'a mut Traversal<L>,
}

/// Whether a shape has a tree of its own, which a wave enters.
#[inline(always)]
fn is_entered<L: Lanes>(shape: Word<L>) -> Mask<L> {
    ShapeId::codes(shape).eq(GROUP) | ShapeId::codes(shape).eq(ShapeKind::Mesh as u32)
}

impl Parts {
    /// The active lanes whose transforms change anything.
    #[inline(always)]
    pub(super) fn moves<L: Lanes>(&self, transform: Word<L>, active: Mask<L>) -> Mask<L> {
        active & transform.ne(IDENTITY) & active.lanes().mask(self.transforms.len() > 1)
    }

    /// Takes each active ray into the space of its lane's primitive.
    #[inline(always)]
    pub(super) fn in_own_space<L: Lanes>(&self, ray: Ray<L>, primitive: &Primitive<L>, active: Mask<L>) -> Ray<L> {
        let is_moved = self.moves(primitive.to_local, active);
        branch!(is_moved, ray, ray.transformed(&active.lanes().gather(&self.transforms, primitive.to_local, is_moved)))
    }
}

impl<L: Wide> Tracing<'_, '_, L> {
    fn assembly(&mut self, assembly: &Assembly, space: Space, packets: &[Packet], fars: &mut Fars) {
        for &item in &assembly.outside {
            self.test_packets(item, space, packets, fars);
        }
        let Some(tree) = &assembly.tree else { return };
        let mut walk = self.room.walks.pop().unwrap_or_default();
        tree.walk_wave(self.lanes, space.rays, packets, fars, &mut walk, &mut |visit, fars| match visit {
            Visit::Packets { item, packets } => self.test_packets(item, space, packets, fars),
            Visit::Pairs { rows, items, count } => self.test_pairs(rows, items, count, space, fars),
        });
        self.room.walks.push(walk);
    }

    #[inline(always)]
    fn search(&self, ray: Ray<L>, far: Double<L>, active: Mask<L>) -> Search<L> {
        Search {
            ray,
            near: self.lanes.double(0.0),
            far,
            active: active & far.gt(0.0),
            any_will_do: self.goal.any_will_do(),
        }
    }

    /// Tests one primitive against packets.
    fn test_packets(&mut self, index: u32, space: Space, packets: &[Packet], fars: &mut Fars) {
        let (lanes, parts) = (self.lanes, self.parts);
        if parts.unseen_by.of(index) & self.kind != 0 {
            return;
        }
        let primitive = parts.primitives.get(index);
        let to_local = primitive.to_local.ne(IDENTITY).get().then(|| parts.transforms.get(primitive.to_local.get()));
        let to_local = to_local.as_ref();
        let entry_at =
            inlined!(|row: usize| space.entries_at(lanes, row).then(lanes.word(index), &lanes.splat(primitive)));

        if is_entered(primitive.shape).get() {
            let mut level = self.room.levels.pop().unwrap_or_default();
            let mut entering = Packets::new();
            kernel!(lanes, {
                for packet in packets {
                    let row = usize::from(packet.row);
                    let mut active = lanes.mask_of(packet.lanes.into()) & fars.load::<L, Double<L>>(lanes, row).gt(0.0);
                    if primitive.assembly().is_none() {
                        active = self.goal.minding(row, primitive.rank.get(), active);
                    }
                    if active.any() {
                        level.rays.store(lanes, row, space.rays_at(lanes, row, to_local));
                        level.entries.store(lanes, row, entry_at(row));
                        entering.push(Packet::new(row, active.bits()));
                    }
                }
            });
            self.enter(primitive.shape_id(), &mut level, &entering, fars);
            return self.room.levels.push(level);
        }
        if let Some(solid) = primitive.assembly() {
            return kernel!(lanes, {
                for packet in packets {
                    let row = usize::from(packet.row);
                    let search = self.search(
                        space.rays_at(lanes, row, to_local),
                        fars.load(lanes, row),
                        lanes.mask_of(packet.lanes.into()),
                    );
                    let (hit, _) = self.room.solids.cross(parts, solid, &search);
                    if hit.exists().any() {
                        self.goal.offer_batch(row, entry_at(row).hit_within(hit), hit.exists(), fars);
                    }
                }
            });
        }
        // The tests come first and the offers after, so that no test waits for a branch on the one before.
        let mut crossed = [0; WAVE / 4];
        let mut any_crossed = 0;
        with_shape!(lanes, parts.shapes, primitive.shape_id(), |shape| {
            for (packet, crossed) in packets.iter().zip(&mut crossed) {
                let row = usize::from(packet.row);
                let active = self.goal.minding(row, primitive.rank.get(), lanes.mask_of(packet.lanes.into()));
                let search = self.search(space.rays_at(lanes, row, to_local), fars.load(lanes, row), active);
                if search.active.any() {
                    let crossing = shape.cross(&search);
                    self.room.crossings.store(lanes, row, crossing);
                    *crossed = (search.active & crossing.exists()).bits() as u16;
                    any_crossed |= *crossed;
                }
            }
        });
        if any_crossed != 0 {
            kernel!(lanes, {
                for (packet, crossed) in packets.iter().zip(crossed).filter(|(_, crossed)| *crossed != 0) {
                    let row = usize::from(packet.row);
                    let hit = entry_at(row).hit(self.room.crossings.load(lanes, row));
                    self.goal.offer_batch(row, hit, lanes.mask_of(crossed.into()), fars);
                }
            });
        }
    }

    /// Tests a primitive for each of some rays.
    fn test_pairs(&mut self, rows: &[u32], items: &[u32], count: usize, space: Space, fars: &mut Fars) {
        let (lanes, parts) = (self.lanes, self.parts);
        let mut entering = Vec::new();
        kernel!(lanes, {
            for first in (0..count).step_by(L::WIDTH) {
                let (rows, items) = (&rows[first..], &items[first..]);
                let live = parts.are_met(lanes.load_words(items), lanes.word(self.kind), lanes.first(count - first));
                let primitive: Primitive<L> = lanes.gather(&parts.primitives, lanes.load_words(items), live);
                let enters = live & is_entered(primitive.shape);
                let shapes = primitive.shape.to_array();
                entering.extend(enters.each().map(|lane| (ShapeId(shapes[lane]), rows[lane], items[lane])));
                let live = live & !enters;
                if !live.any() {
                    continue;
                }
                let ray = parts.in_own_space(space.rays.gather(lanes.load_words(rows)), &primitive, live);
                let search = self.search(ray, fars.gather(lanes.load_words(rows)), live);
                let entry_of = |lane: usize| {
                    space.entry_at(rows[lane] as usize).then(items[lane].into(), &parts.primitives.get(items[lane]))
                };

                let mut solids = search.active & ShapeId::codes(primitive.shape).eq(SOLID);
                let crossing =
                    parts.shapes.cross(primitive.shape, &Search { active: search.active & !solids, ..search });
                let (distances, crossed) = (crossing.t.to_array(), crossing.part.to_array());
                for lane in crossing.exists().each() {
                    let crossing = Crossing { t: distances[lane].into(), part: crossed[lane].into() };
                    self.goal.offer_one(rows[lane] as usize, entry_of(lane).hit(crossing), fars);
                }
                while let Some((solid, active)) = solids.take_alike(primitive.shape) {
                    let (hit, _) =
                        self.room.solids.cross(parts, ShapeId(solid).index() as usize, &Search { active, ..search });
                    for lane in hit.exists().each() {
                        self.goal.offer_one(rows[lane] as usize, entry_of(lane).hit_within(L::lane(hit, lane)), fars);
                    }
                }
            }
        });
        // The placements of one shape are entered together.
        entering.sort_by_key(|(shape, ..)| *shape);
        for pairs in entering.chunk_by(|a, b| a.0 == b.0) {
            self.enter_pairs(pairs, space, fars);
        }
    }

    /// Takes rays into placements of one instance or mesh. Each is given by the shape, the ray's row and the primitive.
    fn enter_pairs(&mut self, pairs: &[(ShapeId, u32, u32)], space: Space, fars: &mut Fars) {
        let (lanes, parts) = (self.lanes, self.parts);
        let mut level = self.room.levels.pop().unwrap_or_default();
        let mut detour = self.room.detours.pop().unwrap_or_default();
        let packets: Packets = Packet::covering::<L>(pairs.len()).collect();
        kernel!(lanes, {
            for (row, batch) in (0..).step_by(L::WIDTH).zip(pairs.chunks(L::WIDTH)) {
                let [rows, indices, ..] = lanes.fours(inlined!(|lane: usize| {
                    let (_, row, index) = batch[lane.min(batch.len() - 1)];
                    [row, index, 0, 0]
                }));
                let primitive: Primitive<L> = lanes.gather(&parts.primitives, indices, lanes.mask(true));
                let entry = match space.entries {
                    Some(entries) => entries.gather(rows),
                    None => Entry::root(lanes),
                };
                level.rays.store(lanes, row, parts.in_own_space(space.rays.gather(rows), &primitive, lanes.mask(true)));
                level.entries.store(lanes, row, entry.then(indices, &primitive));
                detour.start(row, rows, &self.goal, fars);
            }
        });
        let (goal, own_fars) = detour.goal_like(&self.goal);
        Tracing { lanes, parts, goal, kind: self.kind, room: self.room }
            .enter(pairs[0].0, &mut level, &packets, own_fars);
        for (row, (_, outer_row, _)) in pairs.iter().enumerate() {
            detour.report(row, *outer_row as usize, &mut self.goal, fars);
        }
        self.room.detours.push(detour);
        self.room.levels.push(level);
    }

    fn enter(&mut self, shape: ShapeId, level: &mut Level, packets: &[Packet], fars: &mut Fars) {
        let parts = self.parts;
        match shape.code() {
            _ if packets.is_empty() => {}
            GROUP => {
                let space = Space { rays: &level.rays, entries: Some(&level.entries) };
                self.assembly(&parts.assemblies[shape.index() as usize], space, packets, fars);
            }
            _ => self.mesh(&parts.shapes.meshes[shape.index() as usize], level, packets, fars),
        }
    }

    fn mesh(&mut self, mesh: &Mesh, Level { rays, entries }: &mut Level, packets: &[Packet], fars: &mut Fars) {
        let lanes = self.lanes;
        if mesh.origin() != glam::DVec3::ZERO {
            kernel!(lanes, {
                for packet in packets {
                    let ray: Ray<L> = rays.load(lanes, packet.row.into());
                    rays.store(
                        lanes,
                        packet.row.into(),
                        Ray { origin: ray.origin - Point::splat(lanes, mesh.origin()), ..ray },
                    );
                }
            });
        }
        let mut walk = self.room.walks.pop().unwrap_or_default();
        mesh.tree().walk_wave(lanes, rays, packets, fars, &mut walk, &mut |visit, fars| match visit {
            Visit::Packets { item, packets } => kernel!(lanes, {
                let triangle: Triangle<L> = lanes.splat(mesh.triangle(item));
                for packet in packets {
                    let row = usize::from(packet.row);
                    let search =
                        self.search(rays.load(lanes, row), fars.load(lanes, row), lanes.mask_of(packet.lanes.into()));
                    let crossing = triangle.cross(&search).on(lanes.word(item));
                    if crossing.exists().any() {
                        self.goal.offer_batch(
                            row,
                            entries.load::<L, Entry<L>>(lanes, row).hit(crossing),
                            crossing.exists(),
                            fars,
                        );
                    }
                }
            }),
            Visit::Pairs { rows, items, count } => kernel!(lanes, {
                for first in (0..count).step_by(L::WIDTH) {
                    let (rows, items) = (&rows[first..], &items[first..]);
                    let live = lanes.first(count - first);
                    let search =
                        self.search(rays.gather(lanes.load_words(rows)), fars.gather(lanes.load_words(rows)), live);
                    let crossing = mesh.triangles(lanes.load_words(items), live).cross(&search);
                    let distances = crossing.t.to_array();
                    for lane in crossing.exists().each() {
                        let row = rows[lane] as usize;
                        let crossing = Crossing { t: distances[lane].into(), part: items[lane].into() };
                        self.goal.offer_one(row, entries.get(row).hit(crossing), fars);
                    }
                }
            }),
        });
        self.room.walks.push(walk);
    }
}
