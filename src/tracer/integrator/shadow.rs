//! Light that shows unless something is in its way.
//!
//! Most shadow rays only ask whether anything stops them. The few that cross tinted glass, or that have to find out what
//! their lamp shows, are then followed from surface to surface.

use super::boundary::{Boundary, MOST_CROSSINGS, packets_of};
use super::caustics::Caustics;
use super::medium::AIR;
use super::next_event::SHORT;
use super::path::Path;
use super::wavefront::Wavefront;
use crate::tracer::bvh::Packet;
use crate::tracer::lanes::{Color, Columns, Double, Mask, One, Point, Ray, WAVE, Wide, Word, branch, kernel, record};
use crate::tracer::lights::Background;
use crate::tracer::materials::pattern::Evaluates;
use crate::tracer::math::Rgb;
use crate::tracer::world::{Goal, ShadowFilter};
use std::sync::atomic::Ordering::Relaxed;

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

/// A shadow ray that is being followed.
struct Followed {
    row: usize,
    shadow: Shadow,
    crosses_glass: bool,
    /// What is left of the way to its lamp, and how far before or behind that a target may lie.
    far: f64,
    leeway: f64,
    /// As [`MOST_CROSSINGS`] counts.
    spent: u32,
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
        if self.shadows.packets.is_empty() || self.shadows.filled + count > L::WIDTH {
            if self.shadows.packets.len() * L::WIDTH == WAVE {
                self.trace_shadows();
            }
            self.shadows.packets.push(Packet::new(self.shadows.packets.len() * L::WIDTH, 0));
            self.shadows.filled = 0;
        }
        let ShadowQueue { rays, fars, filters, shadows, probes, packets, filled, has_targets } = &mut self.shadows;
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
        let ShadowQueue { rays, fars, filters, shadows, packets, has_targets, .. } = &mut self.shadows;
        self.rays += packets.iter().map(|packet| u64::from(packet.lanes.count_ones())).sum::<u64>();
        let with_no_target = has_targets.then(|| {
            packets_of::<L>(
                packets.iter().flat_map(|packet| packet.rows()).filter(|row| shadows.get(*row).target.get() >= SKY),
            )
        });
        self.traversal.trace(
            &world.parts,
            rays,
            with_no_target.as_ref().unwrap_or(packets),
            fars,
            Goal::Any { filters },
        );
        let has_targets = *has_targets;
        if let Some(caustics) = self.foresight.caustics.filter(|_| world.parts.has_glass) {
            kernel!(lanes, self.send_probes(caustics));
        }
        if world.parts.has_tinted_glass || has_targets {
            self.follow_shadows();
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

    /// Turns the rays that have met glass, and nothing else, into probes.
    #[inline(always)]
    fn send_probes(&mut self, caustics: &Caustics) {
        let lanes = self.lanes;
        let ShadowQueue { rays, fars, filters, probes, packets, .. } = &mut self.shadows;
        for packet in packets {
            let row = usize::from(packet.row);
            let filter: Word<L> = filters.load(lanes, row);
            let far: Double<L> = fars.load(lanes, row);
            let has_met = ShadowFilter::has_noted_glass(filter);
            let going = lanes.mask_of(packet.lanes.into()) & has_met & far.ge(0.0);
            if !going.any() {
                continue;
            }
            fars.store(lanes, row, (!going).select(far, -1.0));
            let ray: Ray<L> = rays.load(lanes, row);
            let probe: Path<L> = probes.load(lanes, row);
            self.waiting.push(&ray, &probe, caustics.worth_probing(&self.shot.world.background, &ray, &probe, going));
        }
    }

    /// The rays that nothing has stopped, but whose values are not yet known.
    #[inline(always)]
    fn unsettled(&self) -> Vec<Followed> {
        let lanes = self.lanes;
        let ShadowQueue { fars, filters, shadows, packets, .. } = &self.shadows;
        let mut unsettled = Vec::new();
        for packet in packets {
            let row = usize::from(packet.row);
            let shadow: Shadow<L> = shadows.load(lanes, row);
            let is_in_glass = shadow.medium.ne(AIR) & lanes.mask(self.shot.world.parts.has_tinted_glass);
            let is_unknown =
                filters.load::<L, Word<L>>(lanes, row).has(ShadowFilter::TINTED) | is_in_glass | shadow.target.lt(SKY);
            let is_unsettled =
                lanes.mask_of(packet.lanes.into()) & fars.load::<L, Double<L>>(lanes, row).ge(0.0) & is_unknown;
            unsettled.extend(is_unsettled.each().map(|lane| row + lane).map(|row| {
                let (shadow, far) = (shadows.get(row), fars.get(row).get());
                let leeway = if shadow.target.get() < SKY { 4.0 * SHORT * far } else { 0.0 };
                Followed {
                    row,
                    shadow,
                    crosses_glass: filters.get(row).has(ShadowFilter::CROSSES_GLASS).get(),
                    far,
                    leeway,
                    spent: 0,
                }
            }));
        }
        unsettled
    }

    /// Follows the unsettled rays from surface to surface, and writes their values back.
    fn follow_shadows(&mut self) {
        let mut followed = kernel!(self.lanes, self.unsettled());
        let mut inspector = self.inspector.take().unwrap_or_default();
        for ray in &followed {
            inspector.rays.set(ray.row, self.shadows.rays.get(ray.row));
        }
        let known = self.media.count();
        while !followed.is_empty() && !self.is_stopped() {
            self.inspect(&mut inspector, followed.iter().map(|ray| (ray.row, ray.far + ray.leeway)));
            followed.retain_mut(|ray| {
                let goes_on = self.pass(ray, inspector.boundaries_of(ray.row));
                if !goes_on {
                    self.shadows.shadows.set(ray.row, ray.shadow);
                }
                goes_on
            });
        }
        // In a foam of glasses, the media that only these rays met would soon fill the memory.
        self.media.truncate(known);
        self.inspector = Some(inspector);
    }

    /// Takes a ray through the surfaces in the next place that has any. Gives whether it goes on.
    fn pass(&mut self, ray: &mut Followed, boundaries: &[Boundary]) -> bool {
        let Shadow { value, medium, target, .. } = &mut ray.shadow;
        let Some(first) = boundaries.first() else {
            let arrives = target.get() >= SKY;
            *value = if arrives { self.media.attenuate(*value, *medium, ray.far.into()) } else { Rgb::ZERO.into() };
            return false;
        };
        *value = self.media.attenuate(*value, *medium, first.distance);
        ray.far -= first.distance.get();
        if first.owner.eq(*target).get() {
            // Another part of the lamp may hide the point that was drawn. With an endless leeway, any point will do.
            *value = *value * if ray.far <= ray.leeway { first.emission } else { Rgb::ZERO.into() };
            return false;
        }
        if !ray.crosses_glass || !first.is_glass.get() {
            *value = Rgb::ZERO.into();
            return false;
        }
        ray.spent += first.cost().get();
        if ray.spent > MOST_CROSSINGS {
            self.shot.world.parts.overruns.crossings.store(true, Relaxed);
            return false;
        }
        *value = boundaries.iter().fold(*value, |value, boundary| value * boundary.interior.tint);
        *medium = self.media.cross_all(medium.get(), boundaries).into();
        value.is_any().get()
    }
}
