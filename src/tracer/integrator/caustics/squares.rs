//! Sorts an epoch's photons into the squares of a [`PhotonMap`]: finer where they are dense, down to a pixel, and finer
//! still on the small things that [`breadth`] finds.

use super::breadth::{self, Foothold};
use super::landing::Photon;
use super::map::{BITS, CUT, KEPT, Kept, LIFT, MIDDLE, NO_SQUARE, PhotonMap, Square, TOP, hash, key};
use crate::tracer::integrator::survey::Focus;
use crate::tracer::integrator::wavefront::Crew;
use crate::tracer::lanes::{One, Ray, Table, WAVE, Wide};
use crate::tracer::math::random::Sequence;
use crate::tracer::sampling::stir;
use crate::tracer::world::ShadowFilter;
use glam::Vec3A;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::ops::Range;

/// The level of the squares that are a pixel wide.
const PIXEL: u32 = 3;
/// The finest squares are so many pixels wide, over the root of their epoch's samples. A sample finds a fine square only now
/// and then, so a short epoch would show them as specks.
const FINEST: f32 = 1.4;
/// A square is cut if it or a neighbour has so many photons, in the epochs up to [`FIRST_SAMPLES`].
const DENSE: f32 = 64.0;
const FIRST_SAMPLES: f32 = 64.0;
/// A photon is counted along each axis that its normal has this much of. A reader takes the axis that it has most of,
/// which is at least 0.577.
const FACING: f32 = 0.4;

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

/// Those of some runs that hold a small thing, and can still be cut. Widths are in the pixels of the focus.
fn with_small_things<'r, L: Wide>(
    crew: Crew<L>,
    runs: &[&'r [Entry]],
    photons: &[Photon],
    width: f32,
    finest_at: impl Fn(&Photon) -> f32 + Sync,
) -> Option<Vec<&'r [Entry]>> {
    let surfaces_of = |run: &&[Entry]| {
        let own = run.iter().map(|entry| &photons[entry.photon as usize]);
        let may_be_cut = own.clone().take(1).all(|photon| width > finest_at(photon));
        breadth::surfaces(own.take_while(|_| may_be_cut), width)
    };
    let surfaces: Vec<_> = runs.par_iter().map(surfaces_of).collect();
    let firsts = surfaces.iter().flatten().flatten();
    let footholds: Vec<Foothold> = firsts.map(|photon| Foothold { photon, finest: finest_at(photon) }).collect();
    let mut verdicts = breadth::are_broad(crew, &footholds, width)?.into_iter();
    let mut has_small = |firsts: &[&Photon]| verdicts.by_ref().take(firsts.len()).filter(|broad| !broad).count() > 0;
    let small = runs.iter().zip(&surfaces).filter(|(_, firsts)| firsts.as_deref().is_none_or(&mut has_small));
    Some(small.map(|(run, _)| *run).collect())
}

impl PhotonMap {
    /// Gives `None` if the render is stopped.
    pub fn new<L: Wide>(crew: Crew<L>, photons: &[Photon], focus: Focus, epoch: Range<u32>) -> Option<Self> {
        // The noise of the epochs averages out and their blur does not, so later ones have smaller squares.
        let shrinking = (FIRST_SAMPLES / epoch.end as f32).min(1.0).cbrt();
        let scale = (1 << PIXEL) as f32 / shrinking.sqrt();
        let dense = (DENSE * shrinking) as usize;
        let finest = (FINEST / (epoch.len() as f32).sqrt()).max(1.5 / scale);
        // Far away the pixels are larger.
        let finest_at = |photon: &Photon| {
            let distance =
                (focus.center + photon.position.as_dvec3() * focus.pixel).distance(crew.shot.camera.position);
            finest * (crew.shot.pixel_at(distance) / focus.pixel).max(1.0) as f32
        };
        let mut entries: Vec<Entry> =
            photons.par_iter().enumerate().flat_map_iter(|(index, photon)| entries_of(index, photon, scale)).collect();
        entries.par_sort_unstable_by_key(|entry| (entry.order, entry.photon));

        let kept = |photon: &Photon| Kept {
            position: Vec3A::from(photon.position * scale).into(),
            normal: Vec3A::from(photon.normal).into(),
            direction: Vec3A::from(photon.direction).into(),
            color: Vec3A::from(photon.flux / photon.flux.element_sum()).into(),
            depth: photon.depth.into(),
        };
        let unit = focus.pixel / f64::from(scale);
        let mut map =
            Self { focus, unit, squares: Table::default(), picks: Table::default(), photons: Table::default() };
        let mut squares = Vec::new();
        for level in (0..=TOP).rev() {
            let width = (1 << level) as f32;
            let place_of = |run: &[Entry]| run[0].place.above(level);
            let runs: Vec<&[Entry]> =
                entries.chunk_by(|a, b| a.order >> (2 * level) == b.order >> (2 * level)).collect();
            let uncut = |cut: &FxHashSet<Place>| -> Vec<&[Entry]> {
                runs.iter().copied().filter(|run| !cut.contains(&place_of(run))).collect()
            };
            let crowded = runs.iter().filter(|run| level > PIXEL && run.len() >= dense).map(|run| place_of(run));
            // The neighbours are cut too, or a bright square's light would be smeared all over a dark one beside it.
            let mut cut: FxHashSet<Place> = crowded.flat_map(Place::with_neighbours).collect();
            let small = with_small_things(crew, &uncut(&cut), photons, width / scale, finest_at)?;
            cut.extend(small.into_iter().flat_map(|run| place_of(run).with_neighbours()));

            let key_of = |Place { facing, at }: Place| key::<One>(at.map(Into::into), facing.into(), level.into());
            let mut leaves = Vec::new();
            for run in uncut(&cut) {
                let first = (map.picks.len() as u32).into();
                let brightness = map.keep(run, |photon| kept(&photons[photon as usize]));
                let irradiance = ((brightness / (unit * f64::from(width)).powi(2)) as f32).into();
                leaves.push((place_of(run), Square { key: key_of(place_of(run)), first, irradiance }));
            }
            if level > PIXEL {
                map.make_up_for_blockers(crew, &mut leaves, width)?;
            }
            squares.extend(leaves.into_iter().map(|(_, square)| square));
            let cut_square = |place: &Place| Square { key: key_of(*place), first: CUT.into(), irradiance: 0.0.into() };
            squares.extend(cut.iter().map(cut_square));
            // A reader who is sent down by a square may move into one of its neighbours.
            let reached: FxHashSet<Place> = cut.iter().flat_map(|place| place.with_neighbours()).collect();
            entries = runs.into_iter().filter(|run| reached.contains(&place_of(run))).collect::<Vec<_>>().concat();
        }
        map.squares = hashed(&squares);
        Some(map)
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

    /// A reader takes no photon that lies behind a wall, which would leave a dark line along the wall, and the ground
    /// between stalks of grass too dark. So a square gets brighter by the share of its readers who are cut off.
    fn make_up_for_blockers<L: Wide>(&self, crew: Crew<L>, leaves: &mut [(Place, Square)], width: f32) -> Option<()> {
        const WAYS: usize = KEPT as usize;
        let done = crew.map(leaves.chunks_mut(WAVE / WAYS), |wavefront, leaves| {
            let way = |row: usize| (row, self.way_to_reader(&leaves[row / WAYS], (row % WAYS) as u32, width), 1.0);
            let mut clear = vec![0; leaves.len()];
            for (row, _) in wavefront.unblocked((0..leaves.len() * WAYS).map(way), ShadowFilter::CROSSES_GLASS) {
                clear[row / WAYS] += 1;
            }
            for ((_, square), clear) in leaves.iter_mut().zip(clear) {
                // Counting one clear way more keeps the ratio finite, and about right on average.
                square.irradiance = square.irradiance * ((WAYS + 1) as f32 / (clear + 1) as f32);
            }
            (!wavefront.is_stopped()).then_some(())
        });
        done.map(drop)
    }

    /// From one of a square's photons to a place in its plane that may read the square, which it comes to at a distance of 1.
    fn way_to_reader(&self, (place, square): &(Place, Square), pick: u32, width: f32) -> Ray {
        let photon = self.photons.get(self.picks.get(square.first.get() + pick).get());
        let (position, normal) = (photon.position.get(), photon.normal.get());
        let axis = place.facing as usize / 2;
        let mut random = Sequence(u64::from(square.first.get() + pick));
        let mut way = Vec3A::ZERO;
        for (side, at) in [(axis + 1) % 3, (axis + 2) % 3].into_iter().zip(place.at) {
            // A reader moves by up to half a square, and then takes the square that it is in.
            let within = (random.draw() + random.draw() - 0.5) as f32;
            way[side] = (at as f32 + within) * width - MIDDLE as f32 - position[side];
        }
        way[axis] = -way.dot(normal) / normal[axis];
        let origin = self.focus.center + (position + normal * (width * LIFT)).as_dvec3() * self.unit;
        Ray { origin: origin.into(), direction: (way.as_dvec3() * self.unit).into() }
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
