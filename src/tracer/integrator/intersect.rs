//! Finds what a wave of paths hits, and hands the hits on in batches that have one class of material.

use super::free_flight::{Outcome, Scattering};
use super::path::{Path, PathQueue};
use super::surface::{Arrival, Shading};
use super::wavefront::{Task, Wavefront};
use crate::tracer::bvh::Packet;
use crate::tracer::lanes::{Columns, Double, MOST_LANES, One, Queue, Wide, Word, kernel};
use crate::tracer::materials::MaterialId;
use crate::tracer::world::{Goal, Hit, RayKind};

/// What is known of a wave's hits.
#[derive(Default)]
pub struct Intersections {
    fars: Columns<Double<One>>,
    hits: Columns<Hit>,
    ceilings: Columns<Word<One>>,
    materials: Columns<Word<One>>,
    /// The medium behind each hit, as far as the other glasses that have a surface in the same place change it.
    beyond: Columns<Word<One>>,
    /// The lanes that have too few like them in their batch, and wait to be packed with others.
    unsorted: Vec<Packet>,
    sorted: Queue<Arrival>,
    /// Likewise those with patterns: each is a material in the high half, and a row in the low.
    patterned: Vec<u64>,
    /// The paths that have collided in a medium.
    scattered: Queue<Scattering>,
}

impl Intersections {
    #[inline(always)]
    fn arrival<L: Wide>(&self, lanes: L, wave: &PathQueue, row: usize) -> Arrival<L> {
        Arrival {
            ray: wave.rays.load(lanes, row),
            path: wave.paths.load(lanes, row),
            hit: self.hits.load(lanes, row),
            material: self.materials.load(lanes, row),
            beyond: self.beyond.load(lanes, row),
        }
    }
}

impl<L: Wide> Wavefront<'_, L> {
    pub(super) fn intersect(&mut self, wave: &mut PathQueue) {
        let lanes = self.lanes;
        let world = self.shot.world;
        let parts = &world.parts;
        let mut packets = wave.packets::<L>();
        let mut found = self.intersections.take().unwrap_or_default();
        let Intersections { fars, hits, ceilings, beyond, .. } = &mut *found;
        kernel!(lanes, {
            let far = lanes.double(self.shot.camera.settings.far);
            for row in packets.iter().map(|packet| usize::from(packet.row)) {
                let path: Path<L> = wave.paths.load(lanes, row);
                fars.store(lanes, row, path.reach(far));
                ceilings.store(lanes, row, path.ceiling);
                beyond.store(lanes, row, path.medium);
            }
        });
        self.rays += wave.count as u64;
        let goal = Goal::Closest { hits, ceilings: parts.has_veils.then_some(ceilings) };
        if parts.unseen_by.is_empty() {
            self.traversal.trace(world, &wave.rays, &[(RayKind::PLAIN, &packets)], fars, goal);
        } else {
            let by_kind = self.by_kind(wave, &packets);
            self.traversal.trace(
                world,
                &wave.rays,
                &by_kind.each_ref().map(|(kind, own)| (*kind, &own[..])),
                fars,
                goal,
            );
        }
        if self.stages().has_media() {
            self.cross_media(wave, &mut packets, &mut found);
        }
        if parts.has_glass {
            let Intersections { hits, beyond, .. } = &mut *found;
            self.cross_rivals(&wave.rays, &packets, hits, beyond);
        }
        kernel!(lanes, {
            let room = &mut Shading::blank(lanes);
            let mut classes = self.shade_in_place(wave, &packets, &mut found, room);
            while classes != 0 {
                self.shade_sorted(classes.trailing_zeros(), wave, &mut found, room);
                classes &= classes - 1;
            }
            self.shade_patterned(wave, &mut found, room);
        });
        self.intersections = Some(found);
    }

    /// Scatters the paths that collide before their hits, and leaves the rest in the packets.
    fn cross_media(&mut self, wave: &mut PathQueue, packets: &mut Vec<Packet>, found: &mut Intersections) {
        let lanes = self.lanes;
        let Intersections { hits, scattered, .. } = found;
        scattered.count = 0;
        kernel!(lanes, {
            for packet in packets.iter_mut() {
                let row = usize::from(packet.row);
                let mut path: Path<L> = wave.paths.load(lanes, row);
                let live = lanes.mask_of(packet.lanes.into());
                let Outcome { goes_on, scattering, scatters } =
                    self.stages().fly(&wave.rays.load(lanes, row), &mut path, &hits.load(lanes, row), live);
                wave.paths.store(lanes, row, path);
                scattered.push(scattering, scatters);
                *packet = Packet::new(row, goes_on.bits());
            }
        });
        packets.retain(|packet| packet.lanes != 0);
        kernel!(lanes, {
            for row in scattered.rows::<L>() {
                self.stages()
                    .scatter_in_medium(&scattered.columns.load(lanes, row), lanes.first(scattered.count - row));
            }
        });
    }

    /// The packets of each kind of ray. A photon is light from its start.
    fn by_kind(&self, wave: &PathQueue, packets: &[Packet]) -> [(u32, Vec<Packet>); 3] {
        let lanes = self.lanes;
        let mut all = [RayKind::PLAIN, RayKind::CAMERA, RayKind::LIGHT].map(|kind| (kind, Vec::new()));
        kernel!(lanes, {
            for packet in packets {
                let row = usize::from(packet.row);
                let kinds = match self.task {
                    Task::Photons(_) => lanes.word(RayKind::LIGHT),
                    _ => wave.paths.load::<L, Path<L>>(lanes, row).ray_kind(),
                };
                for (kind, own) in &mut all {
                    let bits = kinds.eq(*kind).bits() & u32::from(packet.lanes);
                    own.extend((bits != 0).then(|| Packet::new(row, bits)));
                }
            }
        });
        all
    }

    /// Deals with the misses, and with the hits that fill most of their batch. Gives a bit for each class of the rest.
    #[inline(always)]
    fn shade_in_place(
        &mut self,
        wave: &PathQueue,
        packets: &[Packet],
        found: &mut Intersections,
        room: &mut Shading<L>,
    ) -> u64 {
        let lanes = self.lanes;
        let mut classes = 0;
        found.unsorted.clear();
        for packet in packets {
            let row = usize::from(packet.row);
            let live = lanes.mask_of(packet.lanes.into());
            let hit: Hit<L> = found.hits.load(lanes, row);
            if (live & !hit.exists()).any() && !matches!(self.task, Task::Photons(_)) {
                kernel!(
                    lanes,
                    self.stages().escape(
                        &wave.rays.load(lanes, row),
                        &wave.paths.load(lanes, row),
                        live & !hit.exists()
                    )
                );
            }
            let mut left = live & hit.exists();
            if !left.any() {
                continue;
            }
            let materials = self.shot.world.parts.materials_of(&hit, left);
            found.materials.store(lanes, row, materials);
            let mut unsorted = 0;
            // Each patterned material runs functions of its own, so those are kept apart as well.
            let classes_here = MaterialId::classes(materials);
            let is_patterned = classes_here.has(1);
            let first = L::first_of(materials, left & is_patterned);
            let strays = left & is_patterned & materials.ne(first);
            left = left & !strays;
            let mut patterned = strays;
            while let Some((class, alike)) = left.take_alike(classes_here) {
                if 4 * alike.count() >= 3 * L::WIDTH {
                    self.stages().shade(class, &mut found.arrival(lanes, wave, row), alike, room);
                } else if MaterialId::is_patterned(class) {
                    patterned = patterned | alike;
                } else {
                    classes |= 1 << class;
                    unsorted |= alike.bits();
                }
            }
            let ids = materials.to_array();
            found.patterned.extend(patterned.each().map(|lane| u64::from(ids[lane]) << 32 | (row + lane) as u64));
            found.unsorted.extend((unsorted != 0).then(|| Packet::new(row, unsorted)));
        }
        classes
    }

    #[inline(always)]
    fn shade_patterned(&mut self, wave: &PathQueue, found: &mut Intersections, room: &mut Shading<L>) {
        let lanes = self.lanes;
        let class_of = |entry: &u64| MaterialId((entry >> 32) as u32).class();
        found.patterned.sort_unstable();
        for batch in
            found.patterned.chunk_by(|a, b| class_of(a) == class_of(b)).flat_map(|alike| alike.chunks(L::WIDTH))
        {
            let rows = lanes
                .load_words(&std::array::from_fn::<_, MOST_LANES, _>(|lane| batch[lane.min(batch.len() - 1)] as u32));
            let mut arrival = Arrival {
                ray: wave.rays.gather(rows),
                path: wave.paths.gather(rows),
                hit: found.hits.gather(rows),
                material: found.materials.gather(rows),
                beyond: found.beyond.gather(rows),
            };
            self.stages().shade(class_of(&batch[0]), &mut arrival, lanes.first(batch.len()), room);
        }
        found.patterned.clear();
    }

    #[inline(always)]
    fn shade_sorted(&mut self, class: u32, wave: &PathQueue, found: &mut Intersections, room: &mut Shading<L>) {
        let lanes = self.lanes;
        found.sorted.count = 0;
        for packet in &found.unsorted {
            let arrival = found.arrival(lanes, wave, packet.row.into());
            found
                .sorted
                .push(arrival, lanes.mask_of(packet.lanes.into()) & MaterialId::classes(arrival.material).eq(class));
        }
        for row in found.sorted.rows::<L>() {
            self.stages().shade(
                class,
                &mut found.sorted.columns.load(lanes, row),
                lanes.first(found.sorted.count - row),
                room,
            );
        }
    }
}
