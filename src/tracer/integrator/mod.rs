//! From a world to samples on a film: a wavefront integrator.
//!
//! Rays go in waves, and a wave goes through these stages in turn, each of which has its file:
//!
//! | Stage | Does |
//! |---|---|
//! | [`camera`] | Starts a [`path::Path`] for each sample of a pixel |
//! | [`intersect`] | Finds each path's hit, and sorts the hits by material |
//! | [`free_flight`] | Takes paths through media, to their hits or to collisions, with their [`glow`], the [`halo`] of each near lamp and the sun's [`shafts`] |
//! | [`escape`] | Adds the background for the paths that hit nothing |
//! | [`surface`] | Works out the surface and its BSDF; makes the [`crossing`] into the next [`medium`]; adds what the path sees there |
//! | [`layers`] | Takes a mix of materials apart, and sends paths through gaps |
//! | [`catching`] | Measures the shadows on a shadow catcher, and sends the camera's paths through it |
//! | [`next_event`] | Samples the lights from that surface: next-event estimation |
//! | [`scatter`] | Samples the BSDF, and queues the paths that go on for a later wave |
//! | [`shadow`] | Traces the lights' samples, [`following`] those that need it, and adds those that arrive |
//!
//! [`wavefront`] runs them, and [`sample_buffer`] takes what they add. Under `path`, a [`survey`] comes first, for
//! [`guiding`] and for [`caustics`].
//!
//! The [`stages`] from a hit on are written over any lanes and any queues, so they are also [`recorded`] as a shader.

mod antialias;
mod boundary;
mod camera;
mod catching;
mod caustics;
mod crossing;
mod escape;
mod following;
mod free_flight;
mod glow;
mod guiding;
mod halo;
mod intersect;
mod layers;
mod medium;
mod next_event;
mod passes;
mod path;
mod recorded;
mod sample_buffer;
mod sampler;
mod scatter;
mod settings;
mod shadow;
mod shafts;
mod shutter;
mod specks;
mod stages;
mod surface;
mod survey;
mod wavefront;

pub use boundary::{MOST_CROSSINGS, MOST_ENDLESS_CROSSINGS};
pub use camera::{Camera, CameraSettings, Lens, Projection, Viewpoint};
pub use recorded::{Capacities, Dispatcher, Pass, Run};
pub use sample_buffer::MOST_SURFACES;
pub use sampler::Sampler;
pub use settings::{Method, RenderSettings};
pub use shutter::{Moment, Shutter};
pub use survey::LastSurvey;

use super::film::{Film, ImageSettings, NoiseTarget, Picture, Tile};
use super::lanes::{Wide, with_wide};
use super::math::Ray;
use super::world::{PixelCone, World};
use glam::DVec2;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use survey::Survey;
use wavefront::{Crew, Foresight, Setup, Wavefront};
use web_time::Instant;

/// All that a picture depends on.
#[derive(Clone, Copy)]
pub struct Shot<'w> {
    pub world: &'w World,
    pub camera: Camera,
    pub image: ImageSettings,
    pub settings: RenderSettings,
    pub shutter: Shutter<'w>,
    /// Without one, `path` is plain path tracing, which the other ways of finding light are tested against.
    pub last_survey: Option<&'w LastSurvey>,
    /// Without one, the processor renders it.
    pub accelerator: Option<&'w dyn Accelerator>,
}

/// A device that renders in the processor's place.
pub trait Accelerator: Sync {
    /// As [`Shot::expose`]. Gives false if it leaves the rest to the processor.
    fn expose(&self, shot: &Shot, film: &mut Film, samples: u32, progress: &Progress, until: Option<Instant>) -> bool;
}

/// Lets other threads follow a render, and stop it.
#[derive(Default)]
pub struct Progress {
    pub samples: AtomicU64,
    /// The samples that tiles are expected to do without, since they will be clean sooner.
    pub spared: AtomicU64,
    pub rays: AtomicU64,
    pub stop: Arc<AtomicBool>,
}

impl Progress {
    /// How far it has come, from 0 to 1, in work that takes at most so many samples.
    pub fn share_of(&self, most: f64) -> f64 {
        (self.samples.load(Relaxed) as f64 / (most - self.spared.load(Relaxed) as f64).max(1.0)).min(1.0)
    }
}

impl Shot<'_> {
    /// Brings every tile of the film to `samples` rays a pixel, unless it is clean sooner. A stop leaves no tile in pieces.
    /// No tile is begun after `until`. Gives whether all are finished.
    pub fn expose(&self, film: &mut Film, samples: u32, progress: &Progress, until: Option<Instant>) -> bool {
        if let Shutter::Open(moments) = self.shutter {
            return self.expose_in_turn(moments, (film, samples), progress, until);
        }
        if !self.accelerator.is_some_and(|accelerator| accelerator.expose(self, film, samples, progress, until)) {
            with_wide!(lanes => self.by_epochs(lanes, (film, samples), progress, until, |crew, _, film, samples| {
                let unfinished = film.tiles.iter_mut().filter(|tile| !tile.is_finished(samples));
                let in_time = unfinished.take_while(|_| until.is_none_or(|until| Instant::now() < until));
                crew.map(in_time, |wavefront, tile| self.expose_tile(wavefront, tile, samples, progress)).map(drop)
            }));
        }
        film.tiles.iter().all(|tile| tile.is_finished(samples))
    }

    /// As [`Self::expose`], for an [`Accelerator`]: `expose` brings the film to so many samples, within one pass.
    pub fn by_passes(
        &self,
        (film, samples): (&mut Film, u32),
        progress: &Progress,
        until: Option<Instant>,
        mut expose: impl FnMut(&Pass, &mut Film, u32) -> Option<()>,
    ) {
        with_wide!(lanes => self.by_epochs(lanes, (film, samples), progress, until, |crew, epoch, film, samples| {
            let Crew { shot, setup, foresight, .. } = crew;
            expose(&Pass { shot, setup, foresight, epoch, processor: &crew }, film, samples)
        }));
    }

    /// Has `expose` bring the film to the end of one epoch after another, until it gives `None` or the time is up. It is
    /// given the epoch's first sample.
    fn by_epochs<L: Wide>(
        &self,
        lanes: L,
        (film, samples): (&mut Film, u32),
        progress: &Progress,
        until: Option<Instant>,
        mut expose: impl FnMut(Crew<L>, u32, &mut Film, u32) -> Option<()>,
    ) {
        let setup = Setup::new(self);
        let crew = Crew { lanes, shot: self, setup: &setup, foresight: Foresight::default(), stop: &progress.stop };
        let Some(last_survey) = self.last_survey.filter(|_| self.settings.method == Method::Path) else {
            return expose(crew, 0, film, samples).unwrap_or_default();
        };
        let Some(survey) = Survey::of(crew, last_survey) else { return };
        while let Some(least) = film.least_unfinished(samples) {
            let epoch = self.shutter.cut(survey.epoch_of(least), least);
            let (first, end) = (epoch.start, epoch.end.min(samples));
            let outcome = survey.during(epoch, crew, |crew| expose(crew, first, film, end));
            if outcome.flatten().is_none() || until.is_some_and(|until| Instant::now() >= until) {
                break;
            }
        }
    }

    /// Finishes one tile.
    fn expose_tile<L: Wide>(
        &self,
        wavefront: &mut Wavefront<L>,
        tile: &mut Tile,
        samples: u32,
        progress: &Progress,
    ) -> Option<()> {
        let target = self.noise_target();
        self.counting(tile, progress, |tile| {
            tile.judge_anew(target);
            while !tile.is_finished(samples) {
                wavefront.expose(tile, tile.next_stop(samples, target))?;
                tile.judge(target);
            }
            progress.rays.fetch_add(std::mem::take(&mut wavefront.rays), Relaxed);
            Some(())
        })
    }

    fn noise_target(&self) -> Option<NoiseTarget> {
        self.settings.noise().map(|noise| NoiseTarget { noise, look: self.look() })
    }

    /// Counts the samples that some work adds to a tile, or spares it.
    fn counting<T>(&self, tile: &mut Tile, progress: &Progress, work: impl FnOnce(&mut Tile) -> T) -> T {
        let (pixels, most) = (tile.area() as u64, self.settings.samples());
        let (had, expected) = (tile.samples, tile.expected(most));
        let outcome = work(tile);
        progress.samples.fetch_add(u64::from(tile.samples - had) * pixels, Relaxed);
        // The difference wraps round where a tile turns out to need more.
        let spared = (u64::from(expected) * pixels).wrapping_sub(u64::from(tile.expected(most)) * pixels);
        progress.spared.fetch_add(spared, Relaxed);
        outcome
    }

    /// As [`Self::expose`] up to the shot's samples, pass by pass, so that the whole picture improves together.
    /// The passes make no difference to the finished film.
    pub fn refine(&self, film: &mut Film, progress: &Progress, until: Option<Instant>) -> bool {
        while let Some(samples) = self.next_pass(film, until.is_some()) {
            if !self.expose(film, samples, progress, until) {
                return false;
            }
        }
        true
    }

    /// The samples that the next pass brings the film to, unless it is finished.
    pub fn next_pass(&self, film: &Film, has_deadline: bool) -> Option<u32> {
        let wanted = self.settings.samples();
        let least = film.least_unfinished(wanted)?;
        // With a deadline the passes stay short, so that no part of the picture is far behind. Without one, they take
        // enough samples of a pixel to fill a batch, whose rays are then much alike.
        let more = if has_deadline { (least / 4).max(1) } else { (3 * least).max(wavefront::ABREAST) };
        Some(if self.settings.may_spare() { wanted } else { wanted.min(least + more.min(64)) })
    }

    /// The ray through a point of the picture, given in pixels from its top left corner.
    pub fn ray(&self, DVec2 { x, y }: DVec2) -> Ray {
        let lens = self.camera.lens(self.image.width, self.image.height);
        lens.ray(self.camera.settings.projection, [x.into(), y.into()], [0.0.into(); 2]).get()
    }

    /// How wide a pixel is at a distance from the camera.
    fn pixel_at(&self, distance: f64) -> f64 {
        self.camera.height_at(distance) / f64::from(self.image.height)
    }

    /// With one sample, a pixel's whole footprint is filtered. Several samples do half of that themselves.
    fn pixel_cone(&self) -> PixelCone {
        let (share, of_length) = if self.settings.samples() == 1 { (1.0, 1.0) } else { (0.5, 0.25) };
        let width = self.pixel_at(0.0);
        PixelCone {
            eye: self.camera.position,
            width: width * share,
            growth: (self.pixel_at(1.0) - width) * share,
            of_length,
        }
    }

    fn pixels(&self) -> usize {
        self.image.width as usize * self.image.height as usize
    }

    /// The same view with at most this many pixels on its longer side.
    pub fn within(mut self, side: u32) -> Self {
        let longest = self.image.width.max(self.image.height).max(side);
        let shrink = |length: u32| ((u64::from(length) * u64::from(side) / u64::from(longest)) as u32).max(1);
        (self.image.width, self.image.height) = (shrink(self.image.width), shrink(self.image.height));
        self
    }

    /// The same view with at most this many samples of a pixel.
    pub fn with_at_most(mut self, samples: u32) -> Self {
        if self.settings.samples() > samples {
            self.settings.samples = Some(samples);
        }
        self
    }

    /// Renders the whole picture.
    pub fn render(&self) -> Picture {
        let mut film = Film::new(self.image.width, self.image.height);
        self.expose(&mut film, self.settings.samples(), &Progress::default(), None);
        self.develop(&film)
    }

    pub fn develop(&self, film: &Film) -> Picture {
        film.develop(self.look(), self.settings.denoise)
    }

    /// How its light becomes pixel values.
    pub fn look(&self) -> ImageSettings {
        self.settings.method.look(self.image)
    }
}
