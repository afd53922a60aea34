//! From landings to photons: leaves out the light that probes take, and works out the flux of the rest.

use super::carrying::Landing;
use super::shooting::Departure;
use crate::tracer::integrator::next_event::SHORT;
use crate::tracer::integrator::path::Claim;
use crate::tracer::integrator::wavefront::Wavefront;
use crate::tracer::lanes::{Columns, Lanes, One, Ray, Wide};
use crate::tracer::world::ShadowFilter;
use glam::Vec3;

/// Light that has landed on a surface.
#[derive(Clone, Copy)]
pub struct Photon {
    /// From the centre of the focus, in its pixels.
    pub position: Vec3,
    /// The surface's, on the side that the photon came from.
    pub normal: Vec3,
    /// Towards where it came from.
    pub direction: Vec3,
    pub flux: Vec3,
    /// How many surfaces it has met, this one included.
    pub depth: u32,
    pub patch: u32,
}

impl<L: Wide> Wavefront<'_, L> {
    /// For each of up to a wave of landings: whether a probe would take that light, since it came through glass alone and
    /// its lamp is seen straight along its last direction.
    pub(super) fn are_probed(&mut self, landings: &[Landing], departures: &Columns<Departure>) -> Vec<bool> {
        let stretches: Vec<Option<[f64; 2]>> = landings
            .iter()
            .map(|landing| {
                let lamp = departures.get(landing.slot.get() as usize).lamp.get();
                landing.is_through.get().then(|| self.stretch_of(lamp, &landing.back)).flatten()
            })
            .collect();
        let up_to = |row: usize, end: usize| Some((row, landings[row].back, stretches[row]?[end]));
        let clear = self.unblocked((0..landings.len()).filter_map(|row| up_to(row, 0)), ShadowFilter::CROSSES_GLASS);
        let mut are_probed = vec![false; landings.len()];
        clear.iter().for_each(|row| are_probed[*row] = true);
        // A ray may pass through the ball round an emitter and miss the emitter.
        let through_balls = clear.iter().filter_map(|row| up_to(*row, 1)).filter(|(_, _, far)| *far > 0.0);
        self.unblocked(through_balls, ShadowFilter::CROSSES_GLASS).into_iter().for_each(|row| are_probed[row] = false);
        are_probed
    }

    /// Where a ray comes to a lamp, if it does. For an emitter, also where it leaves the ball round that, and else 0.
    fn stretch_of(&self, lamp: u32, ray: &Ray) -> Option<[f64; 2]> {
        let world = self.shot.world;
        if lamp == Claim::SKY {
            let peak = self.caustics().peak_of(world.background.along(ray.direction.get()).into());
            return peak.is_any().get().then_some([f64::INFINITY, 0.0]);
        }
        if lamp & Claim::LIGHT != 0 {
            let light = world.lamps.lights.all.get(lamp & !Claim::LIGHT);
            let (radiance, _) = light.seen(ray, 0.0.into(), f64::INFINITY.into());
            let distance = light.is_sun.select(One.double(f64::INFINITY), (light.position - ray.origin).length());
            return radiance.is_any().get().then_some([(distance - light.radius).get(), 0.0]);
        }
        let chord = world.lamps.emitters.of_owner(lamp)?.ball.chord(ray);
        let [enter, exit] = [chord.enter.get(), chord.exit.get()];
        (enter <= exit && exit > 0.0).then_some([enter * (1.0 - SHORT), exit * (1.0 + SHORT)])
    }

    pub(super) fn photon(&self, landing: &Landing, departure: &Departure, patch: u32) -> Option<Photon> {
        let lamp = departure.lamp.get();
        let mut flux = departure.flux * landing.throughput;
        if lamp != Claim::SKY && lamp & Claim::LIGHT != 0 {
            let light = self.shot.world.lamps.lights.all.get(lamp & !Claim::LIGHT);
            flux = flux * light.seen(&departure.back, landing.behind, f64::INFINITY.into()).0;
        }
        let focus = self.caustics().focus;
        (flux.is_any().get() && flux.get().is_finite()).then(|| Photon {
            position: ((landing.back.origin.get() - focus.center) / focus.pixel).as_vec3(),
            normal: landing.normal.get().as_vec3(),
            direction: landing.back.direction.get().as_vec3(),
            flux: flux.get().into(),
            depth: landing.depth.get(),
            patch,
        })
    }
}
