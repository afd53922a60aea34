//! Light that shows unless something is in its way.
//!
//! Most shadow rays only ask whether anything stops them. The few that cross tinted glass or a veil, or that have to find out
//! what their lamp shows, are then left to [`super::following`].

use super::boundary::packets_of;
use super::caustics::Caustics;
use super::following::{Following, Outcome};
use super::medium::AIR;
use super::path::Path;
use super::wavefront::Wavefront;
use crate::tracer::bvh::Packet;
use crate::tracer::lanes::{
    Color, Columns, Double, Lanes, Mask, One, Point, Ray, WAVE, Wide, Word, branch, kernel, record,
};
use crate::tracer::lights::Background;
use crate::tracer::materials::pattern::Evaluates;
use crate::tracer::math::Rgb;
use crate::tracer::world::{Goal, RayKind, ShadowFilter};

/// The targets of a ray whose value is whole, and of one whose value is yet to be multiplied by the background.
pub const EVEN: u32 = u32::MAX;
pub const SKY: u32 = u32::MAX - 1;

record! {
    pub struct Shadow {
        /// What it adds to its slot, if it arrives.
        pub value: Color<L>,
        pub slot: Word<L>,
        /// The medium that it starts in.
        pub medium: Word<L>,
        /// [`EVEN`], [`SKY`], or the owner of a surface that it must hit, by whose emission its value is multiplied.
        pub target: Word<L>,
    }
}

impl<L: Evaluates> Shadow<L> {
    /// Where a ray has to be followed, given the distance and the filter that asking whether anything stops it has left.
    #[inline(always)]
    pub fn is_unsettled(&self, far: Double<L>, filter: Word<L>, has_tinted_glass: bool) -> Mask<L> {
        let is_in_glass = self.medium.ne(AIR) & far.lanes().mask(has_tinted_glass);
        let is_changed = filter.has(ShadowFilter::TINTED) | is_in_glass | self.target.lt(SKY);
        far.ge(0.0) & is_changed & !ShadowFilter::has_noted_glass(filter) | filter.has(ShadowFilter::VEILED)
    }

    /// What it adds where it arrives.
    #[inline(always)]
    pub fn light(&self, background: &Background, direction: Point<L>, arrives: Mask<L>) -> Color<L> {
        let is_sky = arrives & self.target.eq(SKY);
        branch!(is_sky, self.value, self.value * background.radiance(direction, is_sky))
    }
}

/// A wave of shadow rays, in the order in which they are added to their slots.
#[derive(Default)]
pub struct ShadowQueue {
    rays: Columns<Ray>,
    fars: Columns<Double<One>>,
    /// The distances as they were before any ray was stopped.
    lengths: Columns<Double<One>>,
    filters: Columns<Word<One>>,
    shadows: Columns<Shadow>,
    /// For the rays whose filters note glass: the probe that goes on if they meet any.
    probes: Columns<Path>,
    packets: Vec<Packet>,
    /// How many rows of the last batch are taken.
    filled: usize,
    /// Whether any ray has a surface as its target.
    has_targets: bool,
}

impl<L: Wide> Wavefront<'_, L> {
    /// Queues the active lanes. They stay in one batch, since they are neighbours that head for one light.
    #[inline(always)]
    pub(super) fn queue_shadows(
        &mut self,
        ray: Ray<L>,
        far: Double<L>,
        filter: Word<L>,
        (shadow, probe): (Shadow<L>, Option<&Path<L>>),
        active: Mask<L>,
    ) {
        let lanes = self.lanes;
        let count = active.count();
        // Packing nothing after a batch that has gaps would turn those on.
        if count == 0 {
            return;
        }
        if self.shadows.packets.is_empty() || self.shadows.filled + count > L::WIDTH {
            if self.shadows.packets.len() * L::WIDTH == WAVE {
                self.trace_shadows();
            }
            self.shadows.packets.push(Packet::new(self.shadows.packets.len() * L::WIDTH, 0));
            self.shadows.filled = 0;
        }
        let ShadowQueue { rays, fars, filters, shadows, probes, packets, filled, has_targets, .. } = &mut self.shadows;
        let Some(packet) = packets.last_mut() else { return };
        let row = usize::from(packet.row) + *filled;
        *has_targets |= (active & shadow.target.lt(SKY)).any();
        if *filled == 0 && 2 * count > L::WIDTH {
            rays.store(lanes, row, ray);
            fars.store(lanes, row, far);
            filters.store(lanes, row, filter);
            shadows.store(lanes, row, shadow);
            if let Some(probe) = probe {
                probes.store(lanes, row, *probe);
            }
            *filled = L::WIDTH;
            packet.lanes = active.bits() as u16;
        } else {
            rays.pack(row, ray, active);
            fars.pack(row, far, active);
            filters.pack(row, filter, active);
            shadows.pack(row, shadow, active);
            if let Some(probe) = probe {
                probes.pack(row, *probe, active);
            }
            *filled += count;
            packet.lanes = !(!0u32 << *filled) as u16;
        }
    }

    #[inline(never)]
    pub(super) fn trace_shadows(&mut self) {
        let lanes = self.lanes;
        let world = self.shot.world;
        if self.is_stopped() {
            self.shadows.packets.clear();
        }
        let ShadowQueue { rays, fars, lengths, filters, shadows, packets, has_targets, .. } = &mut self.shadows;
        let may_follow = world.parts.has_tinted_glass || world.parts.has_veils || *has_targets;
        if may_follow {
            kernel!(lanes, {
                for row in packets.iter().map(|packet| usize::from(packet.row)) {
                    lengths.store(lanes, row, fars.load::<L, Double<L>>(lanes, row));
                }
            });
        }
        self.rays += packets.iter().map(|packet| u64::from(packet.lanes.count_ones())).sum::<u64>();
        let with_no_target = has_targets.then(|| {
            packets_of::<L>(
                packets.iter().flat_map(|packet| packet.rows()).filter(|row| shadows.get(*row).target.get() >= SKY),
            )
        });
        self.traversal.trace(
            world,
            rays,
            &[(RayKind::SHADOW, with_no_target.as_ref().unwrap_or(packets))],
            fars,
            Goal::Any { filters },
        );
        if may_follow {
            self.follow_shadows();
        }
        if let Some(caustics) = self.foresight.caustics.filter(|_| world.parts.has_glass) {
            kernel!(lanes, self.send_probes(caustics));
        }
        kernel!(lanes, {
            let ShadowQueue { rays, fars, shadows, packets, .. } = &self.shadows;
            for packet in packets {
                let row = usize::from(packet.row);
                let arrives = lanes.mask_of(packet.lanes.into()) & fars.load::<L, Double<L>>(lanes, row).ge(0.0);
                let shadow: Shadow<L> = shadows.load(lanes, row);
                let direction = rays.load::<L, Ray<L>>(lanes, row).direction;
                self.buffer.add(shadow.slot, shadow.light(&world.background, direction, arrives), arrives);
            }
        });
        self.shadows.packets.clear();
        self.shadows.has_targets = false;
    }

    /// Settles the rays that nothing has stopped for good, but whose values are not yet known.
    fn follow_shadows(&mut self) {
        let lanes = self.lanes;
        let has_tinted_glass = self.shot.world.parts.has_tinted_glass;
        let mut follower = self.follower.take().unwrap_or_default();
        let ShadowQueue { rays, fars, lengths, filters, shadows, packets, .. } = &mut self.shadows;
        kernel!(lanes, {
            for packet in packets.iter() {
                let row = usize::from(packet.row);
                let (far, filter): (Double<L>, Word<L>) = (fars.load(lanes, row), filters.load(lanes, row));
                let shadow = Shadow { slot: lanes.numbers() + row as u32, ..shadows.load(lanes, row) };
                let is_unsettled =
                    lanes.mask_of(packet.lanes.into()) & shadow.is_unsettled(far, filter, has_tinted_glass);
                follower.waiting.push(
                    Following::new(rays.load(lanes, row), lengths.load(lanes, row), filter, shadow),
                    is_unsettled,
                );
                fars.store(lanes, row, (!is_unsettled).select(far, -1.0));
            }
        });
        self.follow_all(&mut follower);
        let ShadowQueue { fars, filters, shadows, .. } = &mut self.shadows;
        for (row, Outcome { value, is_probed }) in
            (0..follower.outcomes.count).map(|at| follower.outcomes.columns.get(at))
        {
            let row = row.get() as usize;
            shadows.set(row, Shadow { value, ..shadows.get(row) });
            fars.set(row, 0.0.into());
            filters.set(row, is_probed.select(One.word(ShadowFilter::PROBED), ShadowFilter::STOPPED_BY_ALL));
        }
        self.follower = Some(follower);
    }

    /// Sends a probe for each ray that has met glass, and has not been stopped.
    #[inline(always)]
    fn send_probes(&mut self, caustics: &Caustics) {
        let lanes = self.lanes;
        let ShadowQueue { rays, fars, filters, probes, packets, .. } = &mut self.shadows;
        for packet in packets {
            let row = usize::from(packet.row);
            let filter: Word<L> = filters.load(lanes, row);
            let far: Double<L> = fars.load(lanes, row);
            let has_met = ShadowFilter::has_noted_glass(filter);
            let going = lanes.mask_of(packet.lanes.into()) & (has_met | filter.eq(ShadowFilter::PROBED)) & far.ge(0.0);
            if !going.any() {
                continue;
            }
            fars.store(lanes, row, (!has_met).select(far, -1.0));
            let ray: Ray<L> = rays.load(lanes, row);
            let probe: Path<L> = probes.load(lanes, row);
            self.waiting.push(&ray, &probe, caustics.worth_probing(&self.shot.world.background, &ray, &probe, going));
        }
    }

    /// The rows of those rays that a filter lets through, each with the share of its light that veils leave. The rays come
    /// with their rows, in rising order, and their lengths.
    pub(super) fn unblocked(
        &mut self,
        ways: impl Iterator<Item = (usize, Ray, f64)>,
        filter: u32,
    ) -> Vec<(usize, f32)> {
        let ways: Vec<(usize, Ray, f64)> = ways.map(|(row, ray, far)| (row, ray, far.max(0.0))).collect();
        let mut rays = Columns::default();
        let mut fars = Columns::<Double<One>>::default();
        let mut filters = Columns::default();
        let packets = packets_of::<L>(ways.iter().map(|&(row, ray, far)| {
            rays.set(row, ray);
            fars.set(row, far.into());
            filters.set(row, filter.into());
            row
        }));
        self.traversal.trace(
            self.shot.world,
            &rays,
            &[(RayKind::SHADOW, &packets)],
            &mut fars,
            Goal::Any { filters: &mut filters },
        );
        let mut clear = Vec::new();
        let mut follower = self.follower.take().unwrap_or_default();
        for (row, ray, far) in ways {
            if fars.get(row).get() >= 0.0 {
                clear.push((row, 1.0));
            } else if filters.get(row).has(ShadowFilter::VEILED).get() {
                let shadow = Shadow {
                    value: Rgb::ONE.into(),
                    slot: (row as u32).into(),
                    medium: AIR.into(),
                    target: EVEN.into(),
                };
                follower
                    .waiting
                    .columns
                    .set(follower.waiting.count, Following::new(ray, far.into(), filter.into(), shadow));
                follower.waiting.count += 1;
            }
        }
        self.follow_all(&mut follower);
        let outcomes = (0..follower.outcomes.count).map(|at| follower.outcomes.columns.get(at));
        clear.extend(outcomes.map(|(row, outcome)| (row.get() as usize, outcome.value.max_element().get())));
        clear.sort_unstable_by_key(|(row, _)| *row);
        self.follower = Some(follower);
        clear
    }
}
