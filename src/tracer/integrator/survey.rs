//! What is learnt of a shot before `path` renders it: where the camera looks, where bright light comes from, and where
//! photons are worth sending.
//!
//! It follows from the shot alone, and not from the samples taken so far, so every shard and every resumed run learns the
//! same. It is flat data.

use super::caustics::{Aim, Caustics, PhotonMap};
use super::guiding::{Beacons, Trial};
use super::wavefront::{Crew, Foresight, Setup};
use super::{Camera, Shot, Shutter};
use crate::sync::lock;
use crate::tracer::lanes::Wide;
use glam::DVec3;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

/// How many paths find the focus.
const GLANCE: usize = 2048;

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
    /// It goes by the first surfaces that are no mirrors or clear glass, and there is none if the camera sees no such.
    fn of<L: Wide>(crew: Crew<L>) -> Option<Self> {
        let shot = crew.shot;
        let eye = Self { center: shot.camera.position, radius: 1.0, pixel: 1.0 };
        let glance = Trial::of_paths(crew, eye, GLANCE)?;
        let seen = glance.landings().filter(|(_, is_seen)| *is_seen);
        let points: Vec<DVec3> = seen.map(|(place, _)| eye.center + place.as_dvec3()).collect();
        let median = |of: &dyn Fn(DVec3) -> f64| {
            let mut values: Vec<f64> = points.iter().copied().map(of).collect();
            values.sort_by(f64::total_cmp);
            values.get(values.len() / 2).copied()
        };
        let center = DVec3::new(median(&|point| point.x)?, median(&|point| point.y)?, median(&|point| point.z)?);
        let pixel = shot.pixel_at(median(&|point| point.distance(shot.camera.position))?);
        let radius = median(&|point| point.distance(center))?.max(pixel);
        pixel.is_normal().then_some(Self { center, radius, pixel })
    }
}

#[derive(Default)]
pub struct Survey {
    pub beacons: Arc<Beacons>,
    pub caustics: Option<(Caustics, Arc<Aim>)>,
    /// That by which the photons were aimed, if other moments may need it.
    trial: Option<Trial>,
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

impl Survey {
    /// Gives `None` if the render is stopped.
    pub fn of<L: Wide>(crew: Crew<L>, last_survey: &LastSurvey) -> Option<Arc<Self>> {
        let Shot { camera, image, settings, .. } = *crew.shot;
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
        let survey = Arc::new(match crew.shot.shutter {
            Shutter::Moment { lead: Some(lead), .. } if !std::ptr::eq(&lead.last_survey, last_survey) => {
                let shot = &Shot { world: &lead.world, camera: lead.camera, ..*crew.shot };
                Self::of(Crew { shot, setup: &Setup::new(shot), ..crew }, &lead.last_survey)?.for_later_moment(crew)?
            }
            _ => Self::new(crew)?,
        });
        *lock(&last_survey.0) = Some((key, survey.clone()));
        Some(survey)
    }

    fn new<L: Wide>(crew: Crew<L>) -> Option<Self> {
        let Some(focus) = Focus::of(crew) else { return (!crew.stop.load(Relaxed)).then(Self::default) };
        let plain = |trial: &Trial| Self { beacons: trial.beacons().into(), ..Self::default() };
        let Some((caustics, aim)) = Caustics::of(crew.shot, crew.setup, focus) else {
            return Trial::run(crew, focus).as_ref().map(plain);
        };
        let with_caustics = Crew { foresight: Foresight { caustics: Some(&caustics), ..crew.foresight }, ..crew };
        let trial = Trial::run(with_caustics, focus)?;
        let aim = aim.refined(with_caustics, focus, &trial)?;
        // In a close-up that is much smaller than the lamp, plain paths find the light that photons do not bring.
        if aim.is_fruitless() {
            let without = Trial::run(crew, focus)?;
            if without.is_brighter_than(&trial) {
                return Some(plain(&without));
            }
        }
        let survey = Self { caustics: Some((caustics, aim.into())), ..plain(&trial) };
        Some(Self { trial: matches!(crew.shot.shutter, Shutter::Moment { .. }).then_some(trial), ..survey })
    }

    /// A survey changes only the noise, so one serves for a whole frame. Photons are aimed anew if glass or a mirror has moved.
    fn for_later_moment<L: Wide>(&self, crew: Crew<L>) -> Option<Self> {
        let plain = Self { beacons: self.beacons.clone(), ..Self::default() };
        let (Some((Caustics { focus, .. }, first_aim)), Some(trial)) = (&self.caustics, &self.trial) else {
            return Some(plain);
        };
        let Some((caustics, aim)) = Caustics::of(crew.shot, crew.setup, *focus) else { return Some(plain) };
        let crew = Crew { foresight: Foresight { caustics: Some(&caustics), ..crew.foresight }, ..crew };
        let aim =
            if aim.has_targets_of(first_aim) { first_aim.clone() } else { aim.refined(crew, *focus, trial)?.into() };
        Some(Self { caustics: Some((caustics, aim)), ..plain })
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
        let beacons = Some(&*self.beacons).filter(|beacons| !beacons.is_empty());
        let Some((caustics, aim)) = &self.caustics else {
            return Some(work(Crew { foresight: Foresight { beacons, ..Foresight::default() }, ..crew }));
        };
        let crew = Crew { foresight: Foresight { beacons, caustics: Some(caustics), photons: None }, ..crew };
        let known = lock(&self.photons).take().filter(|(first, _)| *first == epoch.start);
        let photons = match known {
            Some((_, photons)) => photons,
            None => Arc::new(aim.photon_map(crew, caustics, epoch.clone())?),
        };
        *lock(&self.photons) = Some((epoch.start, photons.clone()));
        Some(work(Crew { foresight: Foresight { photons: Some(&photons), ..crew.foresight }, ..crew }))
    }
}
