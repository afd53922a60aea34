//! The photons of an epoch, as a table that all lanes can read at once, with no search for neighbours.
//!
//! The photons on surfaces that face along an axis are seen along that axis, and counted in the squares of a quadtree: fine
//! where they are dense, down to a pixel. A square keeps its flux and a few of its photons, drawn by their brightness. A
//! reader moves by a random part of a square, which smooths the squares' edges, and takes one of those photons. That tells
//! it the direction and the colour, and whether the light lies on its own surface or on another in the same column.

use super::SHARP;
use super::landing::Photon;
use crate::tracer::integrator::medium::AIR;
use crate::tracer::integrator::sampler::Sampler;
use crate::tracer::integrator::shadow::{EVEN, Shadow};
use crate::tracer::integrator::surface::Vertex;
use crate::tracer::integrator::survey::Focus;
use crate::tracer::integrator::wavefront::Wavefront;
use crate::tracer::lanes::{Color, Float, Lanes, Mask, One, Point, Ray, Table, Vector, Wide, Word, record, repeat};
use crate::tracer::sampling::stir;
use crate::tracer::world::ShadowFilter;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::f32::consts::FRAC_1_PI;

/// The level of the largest squares. Each level's are twice as wide as those of the one below.
const TOP: u32 = 6;
/// A square's place along each side has so many bits at the lowest level, and the focus is in the middle.
const BITS: u32 = 20;
const MIDDLE: u32 = 1 << (BITS - 1);
/// A square is cut if it or a neighbour has so many photons, in the epochs up to [`FIRST_SAMPLES`].
const DENSE: f32 = 64.0;
const FIRST_SAMPLES: f32 = 64.0;
/// A square that holds small things is cut already if it has so many.
const FEWEST_CUT: usize = 4;
/// How many photons a square keeps.
const KEPT: u32 = 8;
/// A photon is counted along each axis that its normal has this much of. A reader takes the axis that it has most of,
/// which is at least 0.577.
const FACING: f32 = 0.4;
/// In place of a square's first photon.
const NO_SQUARE: u32 = u32::MAX;
const CUT: u32 = u32::MAX - 1;

record! {
    struct Square {
        /// Its place along the two sides, with its level and its facing above those bits.
        key: [Word<L>; 2],
        first: Word<L>,
        /// The brightness that falls on a unit of area.
        irradiance: Float<L>,
    }

    struct Kept {
        /// In units of the smallest square.
        position: Vector<L>,
        normal: Vector<L>,
        direction: Vector<L>,
        /// Its channels add up to 1.
        color: Color<L>,
        depth: Word<L>,
    }
}

/// What a batch of surfaces has read.
struct Gathered<L: Wide> {
    /// For a throughput of 1.
    light: Color<L>,
    /// It comes to the photon at a distance of 1.
    way: Ray<L>,
    active: Mask<L>,
}

pub struct PhotonMap {
    focus: Focus,
    /// The width of the smallest square.
    unit: f64,
    /// A hash table whose length is a power of two. A key that is taken moves on to the next row.
    squares: Table<Square>,
    /// For each square, [`KEPT`] rows of `photons`.
    picks: Table<Word<One>>,
    photons: Table<Kept>,
}

/// A photon, as it is seen along one axis.
#[derive(Clone, Copy, Default)]
struct Entry {
    /// The facing, and then the bits of the two coordinates in turn, so that every square is a run of entries.
    order: u64,
    photon: u32,
    brightness: f32,
    place: Place,
}

/// A square of some level. The facing is twice the axis, and one more for the low side.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Place {
    facing: u32,
    at: [u32; 2],
}

impl Place {
    fn above(self, levels: u32) -> Self {
        Self { at: self.at.map(|at| at >> levels), ..self }
    }

    fn with_neighbours(self) -> impl Iterator<Item = Self> {
        let [u, v] = self.at;
        (0..9)
            .map(move |next| Self { at: [(u + next % 3).saturating_sub(1), (v + next / 3).saturating_sub(1)], ..self })
    }
}

#[inline(always)]
fn key<L: Lanes>([u, v]: [Word<L>; 2], facing: Word<L>, level: u32) -> [Word<L>; 2] {
    [u + (level << 24), v + (facing << 24)]
}

#[inline(always)]
fn hash<L: Lanes>([u, v]: [Word<L>; 2]) -> Word<L> {
    stir(u * 0x9e37_79b9 + v)
}

/// Puts a 0 in front of each bit.
fn spread(bits: u32) -> u64 {
    const MASKS: [(u32, u64); 5] = [
        (16, 0x0000_ffff_0000_ffff),
        (8, 0x00ff_00ff_00ff_00ff),
        (4, 0x0f0f_0f0f_0f0f_0f0f),
        (2, 0x3333_3333_3333_3333),
        (1, 0x5555_5555_5555_5555),
    ];
    MASKS.iter().fold(bits.into(), |bits: u64, (by, mask)| (bits | bits << by) & mask)
}

fn entries_of(index: usize, photon: &Photon, scale: f32) -> impl Iterator<Item = Entry> {
    let is_in_reach = photon.position.abs().max_element() * scale < MIDDLE as f32;
    (0..3).filter(move |axis| is_in_reach && photon.normal[*axis].abs() > FACING).map(move |axis| {
        let at =
            [1, 2].map(|next| MIDDLE.wrapping_add_signed((photon.position[(axis + next) % 3] * scale).floor() as i32));
        let facing = 2 * axis as u32 + u32::from(photon.normal[axis] < 0.0);
        Entry {
            order: u64::from(facing) << (2 * BITS) | spread(at[0]) << 1 | spread(at[1]),
            photon: index as u32,
            // A slanting surface has more area in a square.
            brightness: photon.flux.element_sum() * photon.normal[axis].abs(),
            place: Place { facing, at },
        }
    })
}

/// Whether a square's photons lie on several surfaces that are near each other. Those fill only a part of it each, and would
/// come out too dark. `width` is the square's, as the photons' positions count.
fn is_cluttered(run: &[Entry], photons: &[Photon], width: f32) -> bool {
    let pairs = run.iter().zip(&run[run.len() / 2..]).map(|(a, b)| [a, b].map(|own| &photons[own.photon as usize]));
    let is_apart = |[a, b]: &[&Photon; 2]| {
        let chord = a.position - b.position;
        chord.length() < 3.0 * width
            && (a.normal.dot(b.normal) < 0.8 || chord.dot(a.normal + b.normal).abs() > 0.3 * width)
    };
    8 * pairs.filter(is_apart).count() > run.len()
}

impl PhotonMap {
    /// `samples` is the count at the end of its epoch.
    pub fn new(photons: &[Photon], focus: Focus, samples: u32) -> Self {
        // The noise of the epochs averages out and their blur does not, so later ones have smaller squares.
        let shrinking = (FIRST_SAMPLES / samples as f32).min(1.0).cbrt();
        let scale = shrinking.sqrt().recip();
        let dense = (DENSE * shrinking) as usize;
        let mut entries: Vec<Entry> =
            photons.par_iter().enumerate().flat_map_iter(|(index, photon)| entries_of(index, photon, scale)).collect();
        entries.par_sort_unstable_by_key(|entry| (entry.order, entry.photon));

        let kept = |photon: &Photon| Kept {
            position: glam::Vec3A::from(photon.position * scale).into(),
            normal: glam::Vec3A::from(photon.normal).into(),
            direction: glam::Vec3A::from(photon.direction).into(),
            color: glam::Vec3A::from(photon.flux / photon.flux.element_sum()).into(),
            depth: photon.depth.into(),
        };
        let unit = focus.pixel / f64::from(scale);
        let mut map =
            Self { focus, unit, squares: Table::default(), picks: Table::default(), photons: Table::default() };
        let mut squares = Vec::new();
        for level in (0..=TOP).rev() {
            let place_of = |run: &[Entry]| run[0].place.above(level);
            let runs: Vec<&[Entry]> =
                entries.chunk_by(|a, b| a.order >> (2 * level) == b.order >> (2 * level)).collect();
            let crowded = runs.iter().filter(|run| level > 0 && run.len() >= dense).map(|run| place_of(run));
            // The neighbours are cut too, or a bright square's light would be smeared all over a dark one beside it.
            let mut cut: FxHashSet<Place> = crowded.flat_map(Place::with_neighbours).collect();
            let width = (1 << level) as f32 / scale;
            let cluttered =
                runs.iter().filter(|run| level > 0 && run.len() >= FEWEST_CUT && is_cluttered(run, photons, width));
            cut.extend(cluttered.map(|run| place_of(run)));
            let key_of = |Place { facing, at }: Place| key::<One>(at.map(Into::into), facing.into(), level);
            squares.extend(cut.iter().map(|place| Square {
                key: key_of(*place),
                first: CUT.into(),
                irradiance: 0.0.into(),
            }));
            for run in runs.iter().filter(|run| !cut.contains(&place_of(run))) {
                let first = (map.picks.len() as u32).into();
                let brightness = map.keep(run, |photon| kept(&photons[photon as usize]));
                let irradiance = ((brightness / (unit * f64::from(1 << level)).powi(2)) as f32).into();
                squares.push(Square { key: key_of(place_of(run)), first, irradiance });
            }
            // A reader who is sent down by a square may move into one of its neighbours.
            let reached: FxHashSet<Place> = cut.iter().flat_map(|place| place.with_neighbours()).collect();
            entries = runs.into_iter().filter(|run| reached.contains(&place_of(run))).collect::<Vec<_>>().concat();
        }
        map.squares = hashed(&squares);
        map
    }

    /// Draws a square's photons, evenly over their brightness. Gives the sum of that.
    fn keep(&mut self, run: &[Entry], kept: impl Fn(u32) -> Kept) -> f64 {
        let total: f64 = run.iter().map(|entry| f64::from(entry.brightness)).sum();
        let shift = f64::from(stir::<One>(run[0].photon.into()).get()) / 2f64.powi(32);
        let mut sum = 0.0;
        let mut drawn = 0;
        for entry in run {
            sum += f64::from(entry.brightness);
            let due = if sum < total { (sum / total * f64::from(KEPT) + shift) as u32 } else { KEPT }.min(KEPT);
            if due > drawn {
                let row = self.photons.push(kept(entry.photon));
                for _ in std::mem::replace(&mut drawn, due)..due {
                    self.picks.push(row.into());
                }
            }
        }
        total
    }

    /// The square of a key, whose first photon is [`NO_SQUARE`] if there is none.
    #[inline(always)]
    fn square<L: Lanes>(&self, key: [Word<L>; 2], active: Mask<L>) -> (Word<L>, Float<L>) {
        let lanes = active.lanes();
        let last = self.squares.len() as u32 - 1;
        let (_, found) = repeat!(active, (hash(key), (lanes.word(NO_SQUARE), lanes.float(0.0))), |(row, _), active| {
            let square: Square<L> = lanes.gather(&self.squares, row & last, active);
            let is_own = square.key[0].eq(key[0]) & square.key[1].eq(key[1]);
            ((row + 1, (square.first, square.irradiance)), !is_own & square.first.ne(NO_SQUARE))
        });
        found
    }

    /// There is nothing where no lane finds a photon.
    #[inline(always)]
    fn gather<L: Wide>(
        &self,
        vertex: &Vertex<L>,
        sampler: &mut Sampler<L>,
        deepest: u32,
        active: Mask<L>,
    ) -> Option<Gathered<L>> {
        let lanes = active.lanes();
        let [across, up, which, _] = sampler.draw(active);
        let position =
            ((vertex.surface.position - Point::splat(lanes, self.focus.center)) * self.unit.recip()).narrow();
        let normal = vertex.surface.normal.narrow();
        let normal = normal * normal.dot(vertex.frame.view).sign();
        let size = normal.abs();
        let is_x = size.x.ge(size.y) & size.x.ge(size.z);
        let is_y = !is_x & size.y.ge(size.z);
        let (u, v, towards) = is_x.select(
            (position.y, position.z, normal.x),
            is_y.select((position.z, position.x, normal.y), (position.x, position.y, normal.z)),
        );
        let facing = is_x.select(lanes.word(0), is_y.select(lanes.word(2), 4)) + (towards.to_bits() >> 31);

        let mut going = active & position.magnitude().lt(0.99 * MIDDLE as f32);
        let mut found = (lanes.word(NO_SQUARE), lanes.float(0.0), lanes.float(0.0));
        for level in (0..=TOP).rev() {
            // Adding this leaves the nearest whole number in the low bits.
            const ROUNDER: f32 = 12_582_912.0;
            let width = (1 << level) as f32;
            let offset = (MIDDLE >> level).wrapping_sub(ROUNDER.to_bits());
            let along = (u * width.recip() + (across - 1.0) + ROUNDER).to_bits() + offset;
            let beside = (v * width.recip() + (up - 1.0) + ROUNDER).to_bits() + offset;
            let (first, irradiance) = self.square(key([along, beside], facing, level), going);
            found = going.select((first, irradiance, lanes.float(width)), found);
            going = going & first.eq(CUT);
            if !going.any() {
                break;
            }
        }
        let (first, irradiance, width) = found;
        let active = active & first.lt(CUT);
        if !active.any() {
            return None;
        }

        let pick = first + ((which + 1.0).to_bits() >> (23 - KEPT.ilog2()) & (KEPT - 1));
        let photon: Kept<L> = lanes.gather(&self.photons, lanes.gather(&self.picks, pick, active), active);
        // The chord between two points of a plane or a ball is at a right angle to the sum of their normals.
        let is_on_surface = (photon.position - position).dot(photon.normal + normal).abs().lt(width * 0.6);
        let response = vertex.bsdf.eval(&vertex.frame, photon.direction);
        let slant = photon.direction.dot(photon.normal).max(photon.direction.dot(normal)).max(1e-3);
        let light = (response.diffuse + response.glossy) * photon.color * (irradiance * FRAC_1_PI / slant);
        let is_in_depth = !(vertex.path.depth + photon.depth).gt(deepest);
        // The way runs above the surface, so that only a wall blocks it.
        let lift = width * 0.25;
        let way = (photon.position - position + (photon.normal - normal) * lift).widen() * self.unit;
        let origin = vertex.surface.position + vertex.offset + (normal * lift).widen() * self.unit;
        Some(Gathered {
            light,
            way: Ray { origin, direction: way },
            active: active & is_on_surface & is_in_depth & response.pdf.lt(SHARP),
        })
    }
}

impl<L: Wide> Wavefront<'_, L> {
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
        let Some(Gathered { light, way, active }) = map.gather(vertex, sampler, self.setup.deepest, active) else {
            return;
        };
        let value = light * vertex.path.throughput;
        // A square may reach under a wall.
        if active.any() {
            let shadow = Shadow { value, slot: vertex.path.slot, medium: lanes.word(AIR), target: lanes.word(EVEN) };
            let filter = lanes.word(ShadowFilter::CROSSES_GLASS);
            self.cast_shadows(way, lanes.double(1.0), filter, (shadow, None), active);
        }
    }
}

/// It is at most a quarter full, so that a search is short.
fn hashed(squares: &[Square]) -> Table<Square> {
    let empty = Square { key: [NO_SQUARE.into(); 2], first: NO_SQUARE.into(), irradiance: 0.0.into() };
    let mut rows = vec![empty; (4 * squares.len()).next_power_of_two()];
    let last = rows.len() - 1;
    for square in squares {
        let mut row = hash(square.key).get() as usize & last;
        while rows[row].first.get() != NO_SQUARE {
            row = (row + 1) & last;
        }
        rows[row] = *square;
    }
    rows.into_iter().collect()
}
