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
        let lamp_of = |row: usize| departures.get(landings[row].slot.get() as usize).lamp.get();
        let stretch = |row: usize| self.stretch_of(lamp_of(row), &landings[row].back);
        let stretches: Vec<Option<[f64; 2]>> =
            (0..landings.len()).map(|row| landings[row].is_through.get().then(|| stretch(row)).flatten()).collect();
        let ways = (0..landings.len()).filter_map(|row| Some((row, landings[row].back, stretches[row]?[0])));
        let mut are_probed = vec![false; landings.len()];
        let mut inspector = self.inspector.take().unwrap_or_default();
        // Each is a row, and what is left of its way through the ball round an emitter.
        let mut in_balls = Vec::new();
        for (row, _) in self.unblocked(ways, ShadowFilter::CROSSES_GLASS) {
            match stretches[row] {
                Some([enter, exit]) if exit > enter => {
                    let back = landings[row].back;
                    inspector.rays.set(row, Ray { origin: back.at(enter.into()), ..back });
                    in_balls.push((row, exit - enter));
                }
                _ => are_probed[row] = true,
            }
        }
        // A probe meets no more surfaces than this.
        for _ in 0..=self.setup.deepest {
            self.inspect(&mut inspector, in_balls.iter().copied());
            in_balls.retain_mut(|(row, far)| {
                let Some(first) = inspector.boundaries_of(*row).first() else { return false };
                are_probed[*row] = first.owner.get() == lamp_of(*row) && first.emission.is_any().get();
                *far -= first.distance.get();
                !are_probed[*row] && (first.is_glass | first.gap.gt(0.0)).get()
            });
            if in_balls.is_empty() {
                break;
            }
        }
        self.inspector = Some(inspector);
        are_probed
    }

    /// Where a ray comes to a lamp that gets probes, if it does; and where it leaves the ball round that, if it is an emitter.
    fn stretch_of(&self, lamp: u32, ray: &Ray) -> Option<[f64; 2]> {
        let world = self.shot.world;
        if lamp == Claim::SKY {
            let peak = self.caustics().peak_of(world.background.along(ray.direction.get()).into());
            return peak.is_any().get().then_some([f64::INFINITY; 2]);
        }
        if lamp & Claim::LIGHT != 0 {
            let light = world.lamps.lights.all.get(lamp & !Claim::LIGHT);
            let (radiance, _) = light.seen(ray, 0.0.into(), f64::INFINITY.into());
            let distance = light.is_sun.select(One.double(f64::INFINITY), (light.position - ray.origin).length());
            return radiance.is_any().get().then_some([(distance - light.radius).get(); 2]);
        }
        let emitter = world.lamps.emitters.of_owner(lamp).filter(|emitter| emitter.is_even.get())?;
        let chord = emitter.ball.chord(ray);
        let [enter, exit] = [chord.enter.get(), chord.exit.get()];
        (enter <= exit && exit > 0.0).then_some([(enter * (1.0 - SHORT)).max(0.0), exit * (1.0 + SHORT)])
    }

    /// `ior` is that of the medium that it started in.
    pub(super) fn photon(&self, landing: &Landing, departure: &Departure, ior: f32, patch: u32) -> Option<Photon> {
        let lamp = departure.lamp.get();
        let mut flux = departure.flux * landing.throughput;
        if lamp != Claim::SKY && lamp & Claim::LIGHT != 0 {
            let light = self.shot.world.lamps.lights.all.get(lamp & !Claim::LIGHT);
            flux = flux * light.seen(&departure.start().0, landing.behind * f64::from(ior), f64::INFINITY.into()).0;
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
