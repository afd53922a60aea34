//! Path guiding: sends scouts towards the few places from which bright light comes.
//!
//! Light that no lamp's sample finds mostly comes from somewhere small: the sky from a window, a room's glow from the
//! patch of sun on its floor. A [`trial`] of plain paths shows that, and [`fit`] puts a ball or a pane round each such
//! place: a [`beacon`].
//!
//! At each bounce, off a surface or in the air, a scout may then set out towards a beacon. It takes what the sky or the
//! next surface shows, with the direct light there, and ends. That includes the sky that one more bounce finds, since a
//! window's reveal is nearly as bright as the window. The path itself goes on by the BSDF, and MIS shares that much of
//! the light between the two. This changes the noise and not the mean. Bending the path itself towards the beacons
//! would starve all its later bounces.

mod beacon;
mod fit;
mod flatten;
mod trial;

pub use trial::{Segment, Trial};

use super::path::Path;
use super::stages::{Queues, Stages};
use super::surface::Vertex;
use crate::tracer::lanes::{Float, Lanes, Mask, Vector, when};
use crate::tracer::materials::BsdfSample;
use crate::tracer::shapes::Device;
use arrayvec::ArrayVec;
use beacon::{Beacon, Sight};
use glam::DVec3;
use std::f32::consts::PI;

const MOST_BEACONS: usize = 6;
/// A path whose throughput is below this sends fewer scouts.
const FAINT: f32 = 0.5;
/// Thin dust takes little of a ray, but is white before walls that are dark.
const FAINT_IN_MEDIUM: f32 = 0.2;

/// They count lengths in `unit`, from `origin`.
#[derive(Default)]
pub struct Beacons {
    all: ArrayVec<Beacon, MOST_BEACONS>,
    origin: DVec3,
    unit: f64,
}

impl Beacons {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }
}

/// The beacons as some surfaces see them, each with the chance that a scout sets out towards it.
struct Sights<'b, L: Lanes>(ArrayVec<(&'b Beacon, Sight<L>, Float<L>), MOST_BEACONS>);

impl<'b, L: Lanes> Sights<'b, L> {
    #[inline(always)]
    fn look(&mut self, beacons: &'b Beacons, Vertex { path, surface, bsdf, frame, haze, .. }: &Vertex<L>) {
        let lanes = frame.gain.lanes();
        let position = ((surface.position - lanes.given(beacons.origin)) * lanes.given(beacons.unit.recip())).narrow();
        let mut total = lanes.float(1e-30);
        for place in 0..MOST_BEACONS {
            // A shader has room for them all, so that it stays the same as the camera moves.
            if !lanes.given(place < beacons.all.len()).may_be_any() {
                break;
            }
            let beacon = beacons.all.get(place).unwrap_or(&Beacon::DARK);
            let sight = beacon.seen_from(position);
            let worth = beacon.worth(&sight, haze.is_none().then_some(frame.normal));
            self.0.push((beacon, sight, worth));
            total = total + worth;
        }
        // A glossy lobe mostly looks elsewhere. The density straight up tells how much of the BSDF is matte.
        let matte = if haze.is_some() { lanes.float(1.0) } else { (bsdf.eval(frame, frame.normal).pdf * PI).min(1.0) };
        // A faint path adds little to its pixel.
        let faint = if haze.is_some() { FAINT_IN_MEDIUM } else { FAINT };
        let keenness = (path.promise() * faint.recip()).min(1.0);
        let to_chance = (total * matte).min(1.0) * keenness / total;
        for (_, _, chance) in &mut self.0 {
            *chance = *chance * to_chance;
        }
    }

    /// A scout's direction, and where there is one.
    #[inline(always)]
    fn sample(&self, [u @ .., which]: [Float<L>; 3]) -> (Vector<L>, Mask<L>) {
        let mut before = which.constant(0.0);
        let mut direction = Vector::even(before);
        for (beacon, sight, chance) in &self.0 {
            direction = which.ge(before).select(beacon.sample(sight, u), direction);
            before = before + *chance;
        }
        (direction, which.lt(before))
    }

    #[inline(always)]
    fn pdf(&self, direction: Vector<L>) -> Float<L> {
        let mut pdf = direction.x.constant(0.0);
        for (beacon, sight, chance) in &self.0 {
            pdf = pdf + *chance * beacon.pdf(sight, direction);
        }
        pdf
    }
}

impl<L: Lanes> Vertex<'_, L> {
    /// At a surface that takes light, ends the sharing that began two such surfaces ago, and with it the scouts from there.
    #[inline(always)]
    pub(super) fn apply_boost(&mut self) {
        let takes_light = self.bsdf.takes_light(&self.frame);
        let [now, next] = self.path.boosts;
        self.path.throughput = self.path.throughput * takes_light.select(now, 1.0);
        self.path.boosts = [takes_light.select(next, now), (!takes_light).select(next, 1.0)];
        self.live = self.live & !(takes_light & now.eq(0.0));
    }
}

impl<L: Device, Q: Queues<L>> Stages<'_, '_, L, Q> {
    /// Sends scouts from a vertex, and takes their share off the path that goes on along the BSDF's `sample`.
    #[inline(always)]
    pub(super) fn scout(&mut self, beacons: &Beacons, vertex: &Vertex<L>, sample: &BsdfSample<L>, path: &mut Path<L>) {
        let active = vertex.live & !vertex.path.is_scout() & !vertex.is_buried();
        when!(active, path, |path| self.send_scouts(beacons, vertex, sample, path, active));
    }

    #[inline(always)]
    fn send_scouts(
        &mut self,
        beacons: &Beacons,
        vertex: &Vertex<L>,
        sample: &BsdfSample<L>,
        path: &mut Path<L>,
        active: Mask<L>,
    ) {
        // They take kilobytes, so they are filled in place.
        let mut sights = Sights(ArrayVec::new());
        sights.look(beacons, vertex);
        // These are the weights of the balance heuristic.
        let boost = sample.pdf.gt(0.0).select(sights.pdf(sample.direction) / sample.pdf + 1.0, 1.0).min(1e9);
        path.throughput = path.throughput * boost.recip();
        path.boosts[1] = path.boosts[1] * boost;

        let [u @ .., _] = path.sampler.draw(active);
        let (direction, is_sent) = sights.sample(u);
        let own = vertex.frame.sampled(direction, vertex.bsdf.eval(&vertex.frame, direction));
        let density = sights.pdf(direction);
        let (ray, scout) = vertex.onward(&BsdfSample { weight: own.weight * (own.pdf / (own.pdf + density)), ..own });
        let claim = if vertex.haze.is_some() { path.claim } else { scout.claim };
        let boosts = [scout.boosts[0], self.lanes.float(0.0)];
        let scout = Path { boosts, claim, sampler: path.sampler.fork(), ..scout };
        // Rounding may put a direction just outside its beacon.
        self.queues.push(&ray, &scout, active & is_sent & own.weight.is_any() & density.gt(0.0));
    }
}
