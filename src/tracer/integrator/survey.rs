//! What is learnt of a shot before `path` renders it: where the camera looks, where bright light comes from, and where
//! photons are worth sending.
//!
//! It follows from the shot alone, and not from the samples taken so far, so every shard and every resumed run learns the
//! same. It is flat data.

use super::caustics::{Aim, Caustics, PhotonMap};
use super::guiding::{Beacons, Trial};
use super::wavefront::{Crew, Foresight};
use super::{Camera, Shot};
use crate::tracer::bvh::Packet;
use crate::tracer::lanes::{self, Columns, WAVE, Wide};
use crate::tracer::world::{Goal, Hit, Traversal};
use glam::{DVec2, DVec3};
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// The part of the world that the picture mostly shows.
#[derive(Clone, Copy)]
pub struct Focus {
    pub center: DVec3,
    /// Half of what is seen lies within this distance of the centre.
    pub radius: f64,
    /// How wide a pixel typically is there.
    pub pixel: f64,
}

impl Focus {
    /// There is none if the camera sees no surface.
    fn of<L: Wide>(lanes: L, shot: &Shot) -> Option<Self> {
        let side = WAVE.isqrt();
        let size = DVec2::new(shot.image.width.into(), shot.image.height.into());
        let mut rays = Columns::default();
        let mut fars = Columns::default();
        let mut hits = Columns::<Hit>::default();
        for row in 0..side * side {
            let ray = shot.ray((DVec2::new((row % side) as f64, (row / side) as f64) + 0.5) * size / side as f64);
            rays.set(row, lanes::Ray::new(ray.origin, ray.direction));
            fars.set(row, shot.camera.settings.far.into());
        }
        let packets: Vec<Packet> = Packet::covering::<L>(side * side).collect();
        let goal = Goal::Closest { hits: &mut hits, ceilings: None };
        Traversal::new(lanes).trace(&shot.world.parts, &rays, &packets, &mut fars, goal);
        let rows = (0..side * side).filter(|row| hits.get(*row).exists().get());
        let points: Vec<DVec3> = rows.map(|row| rays.get(row).at(hits.get(row).t).get()).collect();
        let median = |of: &dyn Fn(DVec3) -> f64| {
            let mut values: Vec<f64> = points.iter().copied().map(of).collect();
            values.sort_by(f64::total_cmp);
            values.get(values.len() / 2).copied()
        };
        let center = DVec3::new(median(&|point| point.x)?, median(&|point| point.y)?, median(&|point| point.z)?);
        let pixel = shot.camera.height_at(median(&|point| point.distance(shot.camera.position))?) / size.y;
        let radius = median(&|point| point.distance(center))?.max(pixel);
        pixel.is_normal().then_some(Self { center, radius, pixel })
    }
}

#[derive(Default)]
pub struct Survey {
    pub beacons: Beacons,
    pub caustics: Option<(Caustics, Aim)>,
    /// Those of the last epoch that was rendered, with its first sample.
    photons: Mutex<Option<(u32, Arc<PhotonMap>)>>,
}

/// All that a survey depends on, beside the world.
#[derive(PartialEq)]
struct Key {
    camera: Camera,
    size: [u32; 2],
    seed: u32,
    depth: u32,
    exposure: f32,
    is_centered: bool,
}

/// Keeps the last survey of a world, since a render is made of many passes.
#[derive(Default)]
pub struct LastSurvey(Mutex<Option<(Key, Arc<Survey>)>>);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Survey {
    /// Gives `None` if the render is stopped.
    pub fn of<L: Wide>(crew: Crew<L>) -> Option<Arc<Self>> {
        let Shot { camera, image, settings, last_survey, .. } = *crew.shot;
        let key = Key {
            camera,
            size: [image.width, image.height],
            seed: settings.seed,
            depth: settings.depth(),
            exposure: image.exposure,
            is_centered: settings.samples() == 1,
        };
        if let Some((_, survey)) = lock(&last_survey.0).as_ref().filter(|(known, _)| *known == key) {
            return Some(survey.clone());
        }
        let survey = Arc::new(Self::new(crew)?);
        *lock(&last_survey.0) = Some((key, survey.clone()));
        Some(survey)
    }

    fn new<L: Wide>(crew: Crew<L>) -> Option<Self> {
        let Some(focus) = Focus::of(crew.lanes, crew.shot) else { return Some(Self::default()) };
        let plain = |trial: Trial| Self { beacons: trial.beacons(), ..Self::default() };
        let Some((caustics, aim)) = Caustics::of(crew.shot, crew.setup, focus) else {
            return Trial::run(crew, focus).map(plain);
        };
        let with_caustics = Crew { foresight: Foresight { caustics: Some(&caustics), ..crew.foresight }, ..crew };
        let trial = Trial::run(with_caustics, focus)?;
        let aim = aim.refined(with_caustics, focus, &trial)?;
        // In a close-up that is much smaller than the lamp, plain paths find the light that photons do not bring.
        if aim.is_fruitless() {
            let without = Trial::run(crew, focus)?;
            if without.is_brighter_than(&trial) {
                return Some(plain(without));
            }
        }
        Some(Self { caustics: Some((caustics, aim)), ..plain(trial) })
    }

    /// The samples that share their photons with this one. The first epochs are short, so that a preview starts soon.
    pub fn epoch_of(&self, sample: u32) -> Range<u32> {
        const LONGEST: u32 = 256;
        match sample {
            _ if self.caustics.is_none() => 0..u32::MAX,
            ..4 => 0..4,
            4..16 => 4..16,
            16..LONGEST => 1 << sample.ilog2()..2 << sample.ilog2(),
            _ => sample / LONGEST * LONGEST..(sample / LONGEST + 1) * LONGEST,
        }
    }

    /// Does some work with all that is known for an epoch. Gives `None` if the render is stopped before that.
    pub fn during<L: Wide, T>(&self, epoch: Range<u32>, crew: Crew<L>, work: impl FnOnce(Crew<L>) -> T) -> Option<T> {
        let beacons = Some(&self.beacons).filter(|beacons| !beacons.is_empty());
        let Some((caustics, aim)) = &self.caustics else {
            return Some(work(Crew { foresight: Foresight { beacons, ..Foresight::default() }, ..crew }));
        };
        let crew = Crew { foresight: Foresight { beacons, caustics: Some(caustics), photons: None }, ..crew };
        let known = lock(&self.photons).take().filter(|(first, _)| *first == epoch.start);
        let photons = match known {
            Some((_, photons)) => photons,
            None => Arc::new(aim.photon_map(crew, caustics.focus, epoch.clone())?),
        };
        *lock(&self.photons) = Some((epoch.start, photons.clone()));
        Some(work(Crew { foresight: Foresight { photons: Some(&photons), ..crew.foresight }, ..crew }))
    }
}
