//! Motion blur. The scene is taken at many moments while the shutter is open, and each run of samples sees one of them.
//!
//! So whatever a script can change blurs, on any device: places, shapes, colours, lights and the camera.

use super::{Camera, LastSurvey, Progress, RenderSettings, Shot};
use crate::tracer::film::Film;
use crate::tracer::world::World;
use std::ops::Range;
use std::sync::Arc;
use web_time::Instant;

/// The most moments of one frame, and how many it has if it stops when it is clean.
const MOST_MOMENTS: u32 = 64;
const MOMENTS_UNDER_NOISE: u32 = 32;

pub struct Moment {
    pub world: Arc<World>,
    pub camera: Camera,
    pub last_survey: LastSurvey,
}

impl Moment {
    /// Its billboards are turned to the camera.
    pub fn new(world: Arc<World>, camera: Camera) -> Self {
        Self { world: world.facing(camera.axes()).map_or(world, Arc::new), camera, last_survey: LastSurvey::default() }
    }
}

/// When a shot's samples are taken.
#[derive(Clone, Copy)]
pub enum Shutter<'w> {
    Still,
    /// In the order of [`Shutter::times`].
    Open(&'w [Moment]),
    /// It is one moment of a blurred frame, and takes a `run` of samples before the next does. It learns what it can from the
    /// survey of the `lead`.
    Moment {
        run: u32,
        lead: Option<&'w Moment>,
    },
}

impl Shutter<'_> {
    /// At most so many moments, each as a share of the time for which the shutter is open. They are evenly spaced, and in an
    /// order that spreads the first few too.
    pub fn times(settings: &RenderSettings, most: u32) -> Vec<f64> {
        let samples = settings.samples();
        let count = match settings.noise() {
            Some(_) => 1 << most.min(samples).min(MOMENTS_UNDER_NOISE).ilog2(),
            None => samples.div_ceil(samples.div_ceil(most.min(MOST_MOMENTS))),
        };
        let mut steps: Vec<u32> = (0..count).collect();
        steps.sort_by_key(|step| step.reverse_bits());
        steps.into_iter().map(|step| (f64::from(step) + 0.5) / f64::from(count)).collect()
    }

    /// For a world that has been moved, in which the lead's survey would point to the wrong places.
    pub fn without_lead(self) -> Self {
        if let Self::Moment { run, .. } = self { Self::Moment { run, lead: None } } else { self }
    }

    /// The part of an epoch that sees the same moment as one of its samples. Only that part can share photons.
    pub(super) fn cut(self, epoch: Range<u32>, sample: u32) -> Range<u32> {
        let Self::Moment { run, .. } = self else { return epoch };
        let first = sample / run * run;
        epoch.start.max(first)..epoch.end.min(first + run)
    }
}

impl Shot<'_> {
    /// As [`Self::expose`], moment after moment.
    pub(super) fn expose_in_turn(
        &self,
        moments: &[Moment],
        (film, samples): (&mut Film, u32),
        progress: &Progress,
        until: Option<Instant>,
    ) -> bool {
        // A tile may be clean at any check, and must have seen all the moments by then.
        let run =
            if self.settings.noise().is_some() { 1 } else { self.settings.samples().div_ceil(moments.len() as u32) };
        while let Some(least) = film.least_unfinished(samples) {
            let turn = least / run;
            let Moment { world, camera, last_survey } = &moments[turn as usize % moments.len()];
            let last_survey = self.last_survey.and(Some(last_survey));
            let shutter = Shutter::Moment { run, lead: moments.first() };
            let shot = Shot { world, camera: *camera, last_survey, shutter, ..*self };
            if !shot.expose(film, samples.min((turn + 1) * run), progress, until) {
                return false;
            }
        }
        true
    }
}
