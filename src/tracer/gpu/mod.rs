//! Renders on a GPU, through wgpu. The shader is recorded from the code that the processor runs; this is the host's side.
//!
//! Whatever goes wrong here, the tiles keep the samples that they have, and the processor does the rest.

mod adapter;
mod agreement;
mod device;
mod link;
mod slices;
#[cfg_attr(target_family = "wasm", path = "waiting_in_browser.rs")]
mod waiting;

pub use adapter::Adapter;

use super::film::{Film, ImageSettings};
use super::integrator::{Accelerator, Camera, LastSurvey, Pass, Progress, RenderSettings, Shot};
use super::lanes::{Obstacle, Stamp};
use super::world::World;
use crate::sync::lock;
use glam::DVec3;
use link::{Halt, Link};
use slices::{Loaded, Slices};
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use web_time::{Duration, Instant};

/// All that a recording depends on, beside the epoch.
#[derive(Clone, Copy, PartialEq)]
struct Key {
    world: Stamp,
    camera: Camera,
    image: ImageSettings,
    settings: RenderSettings,
}

/// A world that has been moved so that the view lies near the origin.
struct Recentred {
    /// The stamp of the world that it is made from, and how far that was moved.
    source: (Stamp, DVec3),
    world: Option<World>,
    last_survey: LastSurvey,
}

/// What has been done so far.
pub struct Tally {
    /// The shaders that have been compiled, and the time that took.
    pub shaders: u32,
    pub compiling: Duration,
    pub is_compiling: bool,
    pub has_rendered: bool,
}

struct Workings {
    link: Link,
    /// With its epoch.
    loaded: Option<(Key, u32, Loaded)>,
    /// Whether the last shot that was tried can be rendered.
    verdict: Option<(Key, Result<(), Obstacle>)>,
    has_rendered: bool,
}

pub struct Gpu {
    pub name: String,
    workings: Mutex<(Workings, Option<Recentred>)>,
}

/// How a shot has fared.
#[derive(Debug, PartialEq)]
pub enum Outcome {
    /// As far as the time and the stop allowed.
    Rendered,
    /// Its shader has not been compiled and checked yet.
    NotReady,
    Refused(Obstacle),
}

/// Whether to wait for a shot's shader, and check it against the processor.
#[derive(Clone, Copy, PartialEq)]
pub enum Patience {
    Waits,
    /// For a sketch.
    Hurries,
}

impl Gpu {
    pub fn open(adapter: &Adapter) -> Result<Self, Obstacle> {
        let link = Link::open(adapter)?;
        let workings = Workings { link, loaded: None, verdict: None, has_rendered: false };
        Ok(Self { name: adapter.name(), workings: Mutex::new((workings, None)) })
    }

    /// Opens the one that a user's words pick. Its error is a message and a help.
    pub fn choose(all: &[Adapter], wanted: &str) -> Result<Self, (String, &'static str)> {
        if all.is_empty() {
            let help = "install a driver for Vulkan, Metal or Direct3D 12, or render with `--device cpu`";
            return Err(("no GPU was found".into(), help));
        }
        let names: Vec<String> = all.iter().map(Adapter::name).collect();
        let Some(place) = adapter::choose(&names, wanted) else {
            let message = format!("no adapter is `{wanted}`; there is {}", names.join(", and "));
            return Err((message, "`rts devices` lists them with their numbers"));
        };
        let help = "choose another of `rts devices`, or render with `--device cpu`";
        Self::open(&all[place]).map_err(|obstacle| (format!("{} cannot be started: {obstacle}", names[place]), help))
    }

    pub fn tally(&self) -> Tally {
        let workings = &lock(&self.workings).0;
        let (shaders, compiling) = workings.link.compiled();
        Tally { shaders, compiling, is_compiling: workings.link.is_compiling(), has_rendered: workings.has_rendered }
    }

    /// Ends the device, as a driver that is reset does.
    pub fn destroy(&self) {
        lock(&self.workings).0.link.destroy();
    }

    /// As [`Shot::expose`]. It must not be called from a worker thread.
    pub fn try_expose(
        &self,
        shot: &Shot,
        (film, samples): (&mut Film, u32),
        (progress, until): (&Progress, Option<Instant>),
        patience: Patience,
    ) -> Outcome {
        let (workings, recentred) = &mut *lock(&self.workings);
        let key = Key { world: shot.world.stamp, camera: shot.camera, image: shot.image, settings: shot.settings };
        if let Some((_, Err(obstacle))) = workings.verdict.as_ref().filter(|(known, _)| *known == key) {
            return Outcome::Refused(obstacle.clone());
        }
        let mut outcome = Outcome::Rendered;
        recentre(shot, recentred).by_passes((film, samples), progress, until, |pass, film, samples| {
            match workings.expose(key, pass, (film, samples), (progress, until), patience) {
                Ok(()) => return Some(()),
                Err(Halt::NotReady) => {
                    workings.link.forget_unsent();
                    outcome = Outcome::NotReady;
                }
                Err(Halt::Stopped) => {}
                Err(Halt::Refused(obstacle)) => {
                    workings.link.start_over();
                    workings.loaded = None;
                    workings.verdict = Some((key, Err(obstacle.clone())));
                    outcome = Outcome::Refused(obstacle);
                }
            }
            None
        });
        outcome
    }
}

impl Accelerator for Gpu {
    fn expose(&self, shot: &Shot, film: &mut Film, samples: u32, progress: &Progress, until: Option<Instant>) -> bool {
        self.try_expose(shot, (film, samples), (progress, until), Patience::Waits) == Outcome::Rendered
    }
}

/// The same picture, of a world whose origin is near what the camera looks at. The origin moves in large steps, so that
/// the world is seldom moved again while the camera is steered.
fn recentre<'w>(shot: &Shot<'w>, kept: &'w mut Option<Recentred>) -> Shot<'w> {
    let Camera { position, look_at, .. } = shot.camera;
    let step = (8.0 * position.distance(look_at)).log2().ceil().exp2();
    let by = -(look_at / step).round() * step;
    let source = (shot.world.stamp, by);
    if by == DVec3::ZERO || !by.is_finite() {
        *kept = None;
        return *shot;
    }
    kept.take_if(|kept| kept.source != source);
    let kept = kept.get_or_insert_with(|| Recentred {
        source,
        world: shot.world.moved(by),
        last_survey: LastSurvey::default(),
    });
    let Some(world) = &kept.world else { return *shot };
    let last_survey = shot.last_survey.and(Some(&kept.last_survey));
    Shot { world, camera: shot.camera.moved(by), last_survey, shutter: shot.shutter.without_lead(), ..*shot }
}

impl Workings {
    fn expose(
        &mut self,
        key: Key,
        pass: &Pass,
        (film, samples): (&mut Film, u32),
        (progress, until): (&Progress, Option<Instant>),
        patience: Patience,
    ) -> Result<(), Halt> {
        let (.., loaded) = match self.loaded.take() {
            Some(same) if same.0 == key && same.1 == pass.epoch => self.loaded.insert(same),
            last => {
                let loaded = Loaded::new(
                    &mut self.link,
                    pass,
                    None,
                    last.as_ref().map(|(.., last)| last),
                    (progress, patience),
                )?;
                self.loaded.insert((key, pass.epoch, loaded))
            }
        };
        if patience == Patience::Hurries && !loaded.shader.is_trusted.load(Relaxed) {
            return Err(Halt::NotReady);
        }
        let link = &mut self.link;
        let mut slices = Slices { link, pass, loaded, progress, halt: None };
        let halt = |slices: &mut Slices| slices.halt.take().unwrap_or(Halt::Stopped);
        if patience == Patience::Waits && self.verdict.as_ref().is_none_or(|(known, _)| *known != key) {
            let rays = progress.rays.load(Relaxed);
            let agrees = agreement::holds(pass, &mut slices).ok_or_else(|| halt(&mut slices))?;
            progress.rays.store(rays, Relaxed);
            slices.loaded.shader.is_trusted.store(agrees, Relaxed);
            if !agrees {
                return Err(Obstacle::Scales.into());
            }
            self.verdict = Some((key, Ok(())));
        }
        let before = progress.samples.load(Relaxed);
        let outcome = pass.expose(&mut slices, (&mut film.tiles, samples), progress, until);
        self.has_rendered |= progress.samples.load(Relaxed) > before;
        outcome.ok_or_else(|| halt(&mut slices))
    }
}
