//! How much the light that falls on a place counts in the picture, going by where a trial's paths landed.

use crate::tracer::integrator::guiding::Trial;
use crate::tracer::integrator::survey::Focus;
use glam::{IVec3, Vec3};
use rustc_hash::FxHashMap;

/// How many cubes span the radius of the focus.
const CUBES: f32 = 3.0;
/// A place that only lights what is seen counts this much, since that light needs no detail.
const INDIRECT: f32 = 0.2;

pub struct Importance {
    /// For each cube: the share of the picture that shows it, for each unit of area.
    cubes: FxHashMap<IVec3, f32>,
    /// From the focus's pixels to cubes.
    scale: f32,
    /// What the middle of the view has, if that is flat.
    typical: f32,
}

impl Importance {
    pub fn new(trial: &Trial, focus: Focus) -> Self {
        let area = (focus.radius as f32 / CUBES).powi(2);
        let mut cubes = FxHashMap::<IVec3, f32>::default();
        for (place, is_seen) in trial.landings() {
            let share = if is_seen { 1.0 } else { INDIRECT } / trial.paths as f32;
            *cubes.entry((Vec3::from(place) * CUBES).floor().as_ivec3()).or_default() += share / area;
        }
        let typical = 0.5 / (std::f32::consts::PI * (focus.radius as f32).powi(2));
        Self { cubes, scale: (focus.pixel / focus.radius) as f32 * CUBES, typical }
    }

    /// At a photon's position. It is nowhere zero, since a trial misses some of what is seen.
    pub fn at(&self, position: Vec3) -> f32 {
        let place = position * self.scale;
        let seen = self.cubes.get(&place.floor().as_ivec3()).copied().unwrap_or(0.0);
        seen.min(3.0 * self.typical) + 0.05 * self.typical / (1.0 + (place.length() / (2.0 * CUBES)).powi(4))
    }
}
