//! The photons of an epoch, as a table that all lanes can read at once, with no search for neighbours.
//!
//! The photons on surfaces that face along an axis are seen along that axis, and counted in the squares of a quadtree:
//! see [`super::squares`]. A square keeps its flux and a few of its photons, drawn by their brightness. A reader moves
//! by a random part of a square, which smooths the squares' edges, and takes one of those photons. That tells it the
//! direction and the colour, and whether the light lies on its own surface or on another in the same column.

use super::SHARP;
use crate::tracer::integrator::medium::AIR;
use crate::tracer::integrator::sampler::Sampler;
use crate::tracer::integrator::shadow::{EVEN, Shadow};
use crate::tracer::integrator::stages::{Queues, Stages};
use crate::tracer::integrator::surface::Vertex;
use crate::tracer::integrator::survey::Focus;
use crate::tracer::lanes::{Color, Float, Lanes, Mask, One, Ray, Table, Vector, Word, record, repeat, when};
use crate::tracer::sampling::stir;
use crate::tracer::shapes::Device;
use crate::tracer::world::ShadowFilter;
use std::f32::consts::FRAC_1_PI;

/// The level of the largest squares. Each level's are twice as wide as those of the one below.
pub(super) const TOP: u32 = 9;
/// A square's place along each side has so many bits at the lowest level, and the focus is in the middle.
pub(super) const BITS: u32 = 22;
pub(super) const MIDDLE: u32 = 1 << (BITS - 1);
/// How many photons a square keeps.
pub(super) const KEPT: u32 = 8;
/// The way to a photon runs this share of a square's width above the surface, so that only a wall blocks it.
pub(super) const LIFT: f32 = 0.25;
/// In place of a square's first photon.
pub(super) const NO_SQUARE: u32 = u32::MAX;
pub(super) const CUT: u32 = u32::MAX - 1;

record! {
    pub(super) struct Square {
        /// Its place along the two sides, with its level and its facing above those bits.
        pub(super) key: [Word<L>; 2],
        pub(super) first: Word<L>,
        /// The brightness that falls on a unit of area.
        pub(super) irradiance: Float<L>,
    }

    pub(super) struct Kept {
        /// In units of the smallest square.
        pub(super) position: Vector<L>,
        pub(super) normal: Vector<L>,
        pub(super) direction: Vector<L>,
        /// Its channels add up to 1.
        pub(super) color: Color<L>,
        pub(super) depth: Word<L>,
    }
}

/// What a batch of surfaces has read.
struct Gathered<L: Lanes> {
    /// For a throughput of 1.
    light: Color<L>,
    /// It comes to the photon at a distance of 1.
    way: Ray<L>,
    active: Mask<L>,
}

pub struct PhotonMap {
    pub(super) focus: Focus,
    /// The width of the smallest square.
    pub(super) unit: f64,
    /// A hash table whose length is a power of two. A key that is taken moves on to the next row.
    pub(super) squares: Table<Square>,
    /// For each square, [`KEPT`] rows of `photons`.
    pub(super) picks: Table<Word<One>>,
    pub(super) photons: Table<Kept>,
}

#[inline(always)]
pub(super) fn key<L: Lanes>([u, v]: [Word<L>; 2], facing: Word<L>, level: Word<L>) -> [Word<L>; 2] {
    [u + (level << 24), v + (facing << 24)]
}

#[inline(always)]
pub(super) fn hash<L: Lanes>([u, v]: [Word<L>; 2]) -> Word<L> {
    stir(u * 0x9e37_79b9 + v)
}

impl PhotonMap {
    /// The square of a key, whose first photon is [`NO_SQUARE`] if there is none.
    #[inline(always)]
    fn square<L: Lanes>(&self, key: [Word<L>; 2], active: Mask<L>) -> (Word<L>, Float<L>) {
        let lanes = active.lanes();
        let last = lanes.given(self.squares.len() as u32 - 1);
        let (_, found) = repeat!(active, (hash(key), (lanes.word(NO_SQUARE), lanes.float(0.0))), |(row, _), active| {
            let square: Square<L> = lanes.gather(&self.squares, row & last, active);
            let is_own = square.key[0].eq(key[0]) & square.key[1].eq(key[1]);
            ((row + 1, (square.first, square.irradiance)), !is_own & square.first.ne(NO_SQUARE))
        });
        found
    }

    /// There is nothing where no lane finds a photon.
    #[inline(always)]
    fn gather<L: Lanes>(
        &self,
        vertex: &Vertex<L>,
        sampler: &mut Sampler<L>,
        deepest: Word<L>,
        active: Mask<L>,
    ) -> Option<Gathered<L>> {
        let lanes = active.lanes();
        let [across, up, which, side] = sampler.draw(active);
        let position =
            ((vertex.surface.position - lanes.given(self.focus.center)) * lanes.given(self.unit.recip())).narrow();
        let normal = vertex.surface.normal.narrow();
        // A leaf gathers from one of its sides, by chance.
        let is_two_sided = vertex.flags.is_two_sided;
        let is_beyond = side.lt(0.5) & lanes.mask(is_two_sided);
        let normal = is_beyond.select(-normal, normal) * normal.dot(vertex.frame.view).sign();
        let size = normal.abs();
        let is_x = size.x.ge(size.y) & size.x.ge(size.z);
        let is_y = !is_x & size.y.ge(size.z);
        let (u, v, towards) = is_x.select(
            (position.y, position.z, normal.x),
            is_y.select((position.z, position.x, normal.y), (position.x, position.y, normal.z)),
        );
        let facing = is_x.select(lanes.word(0), is_y.select(lanes.word(2), 4)) + (towards.to_bits() >> 31);

        let is_in_reach = active & position.magnitude().lt(0.99 * MIDDLE as f32);
        let top = (lanes.word(TOP), lanes.word(MIDDLE >> TOP), lanes.float((1 << TOP) as f32));
        let nothing = (lanes.word(NO_SQUARE), lanes.float(0.0), lanes.float(0.0));
        let (_, (first, irradiance, width)) =
            repeat!(is_in_reach, (top, nothing), |((level, middle, width), _), going| {
                let along = lanes.round((u * width.recip() + (across - 1.0)).widen()).narrow().nearest_word() + middle;
                let beside = lanes.round((v * width.recip() + (up - 1.0)).widen()).narrow().nearest_word() + middle;
                let (first, irradiance) = self.square(key([along, beside], facing, level), going);
                (((level - 1, middle << 1, width * 0.5), (first, irradiance, width)), first.eq(CUT) & level.ne(0))
            });
        let active = active & first.lt(CUT);
        if !active.may_be_any() {
            return None;
        }

        let pick = first + ((which + 1.0).to_bits() >> (23 - KEPT.ilog2()) & (KEPT - 1));
        let photon: Kept<L> = lanes.gather(&self.photons, lanes.gather(&self.picks, pick, active), active);
        // The chord between two points of a plane or a ball is at a right angle to the sum of their normals.
        let is_on_surface = (photon.position - position).dot(photon.normal + normal).abs().lt(width * 0.6);
        let response = vertex.bsdf.eval(&vertex.frame, photon.direction);
        // The photon's own cosine leaves a curved surface its right mean. The reader's keeps a grazing one from flaring.
        let slant = photon.direction.dot(photon.normal).max(0.5 * photon.direction.dot(normal)).max(1e-3);
        let light = (response.diffuse + response.glossy) * photon.color * (irradiance * FRAC_1_PI / slant);
        let light = if is_two_sided { light * 2.0 } else { light };
        let is_in_depth = !(vertex.path.depth + photon.depth).gt(deepest);
        let lift = width * LIFT;
        let way = (photon.position - position + (photon.normal - normal) * lift).widen() * lanes.given(self.unit);
        let origin = vertex.start(is_beyond) + (normal * lift).widen() * lanes.given(self.unit);
        Some(Gathered {
            light,
            way: Ray { origin, direction: way },
            active: active & is_on_surface & is_in_depth & response.pdf.lt(SHARP),
        })
    }
}

impl<L: Device, Q: Queues<L>> Stages<'_, '_, L, Q> {
    /// Adds what the active lanes of a vertex show of the photons.
    #[inline(always)]
    pub(in crate::tracer::integrator) fn gather_photons(
        &mut self,
        map: &PhotonMap,
        vertex: &Vertex<L>,
        sampler: &mut Sampler<L>,
        active: Mask<L>,
    ) {
        let lanes = self.lanes;
        let Some(Gathered { light, way, active }) = map.gather(vertex, sampler, self.deepest(), active) else {
            return;
        };
        let value = light * vertex.path.throughput;
        // A square may reach under a wall.
        when!(active, {
            let shadow = Shadow { value, slot: vertex.path.slot, medium: lanes.word(AIR), target: lanes.word(EVEN) };
            let filter = lanes.word(ShadowFilter::CROSSES_GLASS);
            self.queues.cast_shadows(way, lanes.double(1.0), filter, (shadow, None), active);
        });
    }
}
