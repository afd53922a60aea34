//! What straight rays learn of the surfaces that they come to, one place at a time.
//!
//! The camera finds out this way which glass it is in. Several surfaces may lie in one place, as where water meets its glass: the one that shows, and its rivals.

use super::medium::Medium;
use super::wavefront::Wavefront;
use crate::tracer::bvh::Packet;
use crate::tracer::lanes::{
    Color, Columns, Double, Float, Lanes, Mask, One, Point, Ray, Vector, Wide, Word, each_key, kernel, record,
};
use crate::tracer::materials::{AnyBsdf, Interior, MaterialId};
use crate::tracer::shapes::{Device, ShapeId, ShapeKind};
use crate::tracer::world::{Choice, Goal, Hit, NONE, Parts, RayKind, Sight, SurfaceHit, tie};

/// The most surfaces that a straight ray is followed through.
pub const MOST_CROSSINGS: u32 = 1_000_000;
/// Likewise those of an endless `sdf`, which may never run out of them.
pub const MOST_ENDLESS_CROSSINGS: u32 = 250;

record! {
    pub struct Boundary {
        pub distance: Double<L>,
        /// Just behind it.
        pub onward: Point<L>,
        pub normal: Vector<L>,
        pub owner: Word<L>,
        pub is_entering: Mask<L>,
        /// The share of it that lets light go straight on.
        pub gap: Float<L>,
        /// Where any share of it is glass, whose tint is multiplied by that share.
        pub is_glass: Mask<L>,
        pub interior: Interior<L>,
        pub is_pane: Mask<L>,
        pub is_endless: Mask<L>,
        is_field: Mask<L>,
        /// For a lamp: what it shows to the ray.
        pub emission: Color<L>,
    }
}

impl<L: Lanes> Boundary<L> {
    /// An opaque one that is nowhere.
    #[inline(always)]
    pub fn blank(lanes: L) -> Self {
        let (black, no) = (Color::even(lanes.float(0.0)), lanes.mask(false));
        Self {
            distance: lanes.double(0.0),
            onward: black.widen(),
            normal: black,
            owner: lanes.word(NONE),
            is_entering: no,
            gap: black.x,
            is_glass: no,
            interior: Interior { tint: black, ..Interior::clear(lanes.float(1.0)) },
            is_pane: no,
            is_endless: no,
            is_field: no,
            emission: black,
        }
    }

    /// Where a ray that crosses it comes into another medium.
    #[inline(always)]
    pub fn has_inside(&self) -> Mask<L> {
        self.is_glass & !self.interior.is_thin
    }

    /// How much of [`MOST_CROSSINGS`] it uses up.
    #[inline(always)]
    pub fn cost(&self) -> Word<L> {
        (self.is_endless & self.is_field).select(self.owner.lanes().word(MOST_CROSSINGS / MOST_ENDLESS_CROSSINGS), 1)
    }

    #[inline(always)]
    pub fn glass(&self) -> Medium<L> {
        Medium::of(self.owner, &self.interior, self.is_endless)
    }
}

impl<L: Device> Boundary<L> {
    #[inline(always)]
    pub fn of(parts: &Parts, ray: &Ray<L>, hit: &Hit<L>, active: Mask<L>) -> Self {
        let lanes = active.lanes();
        kernel!(lanes, {
            let materials = parts.materials_of(hit, active);
            let mut surface = SurfaceHit::blank(lanes);
            parts.find_surface(&mut surface, ray, hit, active);
            let mut boundary = Self {
                distance: hit.t,
                onward: surface.clear_towards(ray.direction),
                normal: surface.normal.narrow(),
                owner: surface.owner(),
                is_entering: ray.direction.dot(surface.normal).lt(0.0),
                is_pane: parts.shapes.lanes_where(surface.shape(), active, |shape| shape.is_pane()),
                is_endless: parts.shapes.lanes_where(surface.shape(), active, |shape| !shape.bounds().is_finite()),
                is_field: ShapeId::codes(surface.shape()).eq(ShapeKind::Sdf as u32),
                ..Self::blank(lanes)
            };
            parts.each_layer(
                (materials, active),
                (ray, &mut surface),
                Choice::All,
                &mut boundary,
                #[inline(always)]
                |boundary, surface, layer| boundary.add_layer(parts, (ray, surface), layer),
            );
            boundary
        })
    }

    #[inline(always)]
    fn add_layer(
        &mut self,
        parts: &Parts,
        (ray, surface): (&Ray<L>, &SurfaceHit<L>),
        (materials, share, active): (Word<L>, Float<L>, Mask<L>),
    ) {
        each_key!(MaterialId::kinds(materials), active, parts.materials.kinds(), self, |own, kind, alike| {
            let class = parts.materials.widest_class(kind);
            let flags = MaterialId::kind_of(class).flags();
            if flags.is_gap {
                own.gap = own.gap + alike.select(share, 0.0);
            } else if flags.transmits || parts.materials.may_emit(MaterialId::kind_of(class)) {
                let mut bsdf = AnyBsdf::blank(share.lanes());
                parts.find_bsdf(&mut bsdf, (class, materials, alike), Sight::unfiltered(ray), surface);
                if let Some(interior) = bsdf.interior() {
                    let tint = own.interior.tint + interior.tint * share;
                    own.is_glass = own.is_glass | alike;
                    own.interior = alike.select(Interior { tint, ..interior }, own.interior);
                }
                if let Some(emission) = bsdf.emission(own.is_entering) {
                    own.emission = own.emission + alike.select(emission * share, 0.0);
                }
            }
        });
    }
}

/// Room for straight rays.
#[derive(Default)]
pub struct Inspector {
    /// Each inspection moves them on, to just behind the place that they came to.
    pub rays: Columns<Ray>,
    fars: Columns<Double<One>>,
    hits: Columns<Hit>,
    found: Found,
}

/// The boundaries that a wave has come to.
#[derive(Default)]
struct Found {
    /// In the order of their rows and, within a row, of falling rank.
    rows: Vec<usize>,
    boundaries: Vec<Boundary>,
    /// Room for finding them.
    unsorted: Vec<(usize, Boundary)>,
    described: Columns<Boundary>,
    fars: Columns<Double<One>>,
    rivals: Columns<Hit>,
    ceilings: Columns<Word<One>>,
}

impl Found {
    fn sort(&mut self) {
        self.unsorted.sort_by_key(|(row, _)| *row);
        self.rows.clear();
        self.boundaries.clear();
        for (row, boundary) in self.unsorted.drain(..) {
            self.rows.push(row);
            self.boundaries.push(boundary);
        }
    }

    fn of(&self, row: usize) -> &[Boundary] {
        &self.boundaries
            [self.rows.partition_point(|other| *other < row)..self.rows.partition_point(|other| *other <= row)]
    }
}

impl Inspector {
    /// Those in the place that a ray came to last: the one that shows and, if that is glass, its rivals.
    pub fn boundaries_of(&self, row: usize) -> &[Boundary] {
        self.found.of(row)
    }
}

/// The packets that hold some rows, which come in rising order.
pub fn packets_of<L: Wide>(rows: impl Iterator<Item = usize>) -> Vec<Packet> {
    let mut packets: Vec<Packet> = Vec::new();
    for row in rows {
        let own = Packet::new(row - row % L::WIDTH, 1 << (row % L::WIDTH));
        match packets.last_mut() {
            Some(last) if last.row == own.row => last.lanes |= own.lanes,
            _ => packets.push(own),
        }
    }
    packets
}

impl<L: Wide> Wavefront<'_, L> {
    /// Takes some of the inspector's rays to the next place that has a surface. Each is given by its row, in rising order,
    /// and by how far it looks.
    pub(super) fn inspect(&mut self, inspector: &mut Inspector, wanted: impl Iterator<Item = (usize, f64)>) {
        let Inspector { rays, fars, hits, found } = inspector;
        let packets = packets_of::<L>(wanted.map(|(row, far)| {
            fars.set(row, far.into());
            row
        }));
        self.traversal.trace(
            self.shot.world,
            rays,
            &[(RayKind::PLAIN, &packets)],
            fars,
            Goal::Closest { hits, ceilings: None },
        );
        self.describe(rays, &packets, hits, &mut found.described, &mut found.unsorted);
        let shown = found.unsorted.len();
        self.find_rivals(rays, &packets, hits, found);
        for (row, boundary) in &found.unsorted[..shown] {
            rays.set(*row, Ray { origin: boundary.onward, ..rays.get(*row) });
        }
        found.sort();
    }

    /// Takes the media in `beyond` through the rivals of a wave's hits.
    pub(super) fn cross_rivals(
        &mut self,
        rays: &Columns<Ray>,
        packets: &[Packet],
        hits: &Columns<Hit>,
        beyond: &mut Columns<Word<One>>,
    ) {
        let mut inspector = self.inspector.take().unwrap_or_default();
        let found = &mut inspector.found;
        self.find_rivals(rays, packets, hits, found);
        found.sort();
        for row in found.rows.chunk_by(|a, b| a == b).map(|same| same[0]) {
            beyond.set(row, self.media.cross_all(beyond.get(row).get(), found.of(row)).into());
        }
        self.inspector = Some(inspector);
    }

    /// Adds the rivals of the hits that show glass, by tracing their rays again for ever lower ranks.
    fn find_rivals(&mut self, rays: &Columns<Ray>, packets: &[Packet], hits: &Columns<Hit>, found: &mut Found) {
        let Found { unsorted, described, fars, rivals, ceilings, .. } = found;
        let mut tied = self.tied_glass(packets, hits, fars, ceilings);
        while !tied.is_empty() {
            self.traversal.trace(
                self.shot.world,
                rays,
                &[(RayKind::PLAIN, &tied)],
                fars,
                Goal::Closest { hits: rivals, ceilings: Some(ceilings) },
            );
            self.describe(rays, &tied, rivals, described, unsorted);
            tied = self.tied_glass(&tied, rivals, fars, ceilings);
        }
    }

    /// The lanes that show glass and have a rival. It sets where that is to be looked for.
    fn tied_glass(
        &self,
        packets: &[Packet],
        hits: &Columns<Hit>,
        fars: &mut Columns<Double<One>>,
        ceilings: &mut Columns<Word<One>>,
    ) -> Vec<Packet> {
        let lanes = self.lanes;
        let mut tied = Vec::new();
        kernel!(lanes, {
            for packet in packets {
                let row = usize::from(packet.row);
                let hit: Hit<L> = hits.load(lanes, row);
                let has_rival = lanes.mask_of(packet.lanes.into()) & hit.is_tied_glass();
                if has_rival.any() {
                    fars.store(lanes, row, hit.t * (1.0 + 2.0 * tie::<L>()));
                    ceilings.store(lanes, row, hit.rank);
                    tied.push(Packet::new(row, has_rival.bits()));
                }
            }
        });
        tied
    }

    /// Adds the row and the boundary of each hit to a list.
    fn describe(
        &self,
        rays: &Columns<Ray>,
        packets: &[Packet],
        hits: &Columns<Hit>,
        room: &mut Columns<Boundary>,
        list: &mut Vec<(usize, Boundary)>,
    ) {
        let lanes = self.lanes;
        kernel!(lanes, {
            for packet in packets {
                let row = usize::from(packet.row);
                let hit: Hit<L> = hits.load(lanes, row);
                let active = lanes.mask_of(packet.lanes.into()) & hit.exists();
                if active.any() {
                    room.store(lanes, 0, Boundary::of(&self.shot.world.parts, &rays.load(lanes, row), &hit, active));
                    list.extend(active.each().map(|lane| (row + lane, room.get(lane))));
                }
            }
        });
    }
}
