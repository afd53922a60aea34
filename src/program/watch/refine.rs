//! Renders so that there is something to look at all along: coarse at once, then finer.

use crate::program::device;
use rts::language::eval::Scene;
use rts::tracer::film::{Film, Picture};
use rts::tracer::integrator::{Method, Progress, Shot};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// The longer side of a sketch: while nothing is known of its cost, and at least.
const FIRST_SIDE: u32 = 160;
const LEAST_SIDE: f64 = 96.0;
/// The longer side of the second sketch of a slow picture.
const FINER_SIDE: u32 = 800;
/// The time between two pictures at first. It grows, since showing them is work too.
const SLICE: Duration = Duration::from_millis(120);
/// A path-traced preview is denoised while it has fewer samples than this.
const FEW: f64 = 64.0;

/// What a sketch may take, and its longer side at most.
#[derive(Clone, Copy)]
pub struct Budget {
    pub time: Duration,
    pub side: u32,
}

/// The longer side of the last sketch, and how long it took.
#[derive(Clone, Copy)]
pub struct Pace(u32, Duration);

impl Pace {
    /// The side of a sketch that keeps to a budget. It grows slowly, since the next view may cost more.
    fn side_within(self, Budget { time, side }: Budget) -> u32 {
        let factor = time.div_duration_f64(self.1).sqrt().min(1.5);
        (f64::from(self.0) * factor).clamp(LEAST_SIDE, side.into()) as u32
    }
}

/// A picture in the making. It can be stopped, and taken up again where it was.
pub struct Rendering {
    pub scene: Arc<Scene>,
    film: Film,
    progress: Progress,
    /// What shows where the film has no samples yet, and what that cost.
    sketch: Option<(Arc<Picture>, Pace)>,
    spent: Duration,
    pub finished: Option<Arc<Picture>>,
}

/// Whatever gives `None` here does so if the render is stopped.
impl Rendering {
    pub fn new(scene: Arc<Scene>, stop: &Arc<AtomicBool>) -> Self {
        let film = Film::new(scene.image.width, scene.image.height);
        let progress = Progress { stop: stop.clone(), ..Progress::default() };
        Self { scene, film, progress, sketch: None, spent: Duration::ZERO, finished: None }
    }

    fn is_noisy(&self) -> bool {
        self.scene.settings.method == Method::Path
    }

    fn develop(&self, shot: &Shot, film: &Film, denoise: bool) -> Option<Picture> {
        film.develop_unless(&self.progress.stop, shot.look(), denoise)
    }

    /// A quick picture, as fine as the pace of the last one allows.
    pub fn sketch(&mut self, last: Option<Pace>, budget: Budget) -> Option<(Arc<Picture>, Pace)> {
        self.sketch_within(last.map_or(FIRST_SIDE, |pace| pace.side_within(budget)))
    }

    fn sketch_within(&mut self, side: u32) -> Option<(Arc<Picture>, Pace)> {
        let start = Instant::now();
        let mut shot = device::sketch(&self.scene).within(side);
        let samples = if self.is_noisy() { 2 } else { 1 };
        shot.settings.samples = Some(samples);
        shot.settings.denoise = self.is_noisy();
        let mut film = Film::new(shot.image.width, shot.image.height);
        let progress = Progress { stop: self.progress.stop.clone(), ..Progress::default() };
        shot.expose(&mut film, samples, &progress, None).then_some(())?;
        let picture = Arc::new(self.develop(&shot, &film, self.is_noisy())?);
        self.sketch = Some((picture, Pace(film.width.max(film.height), start.elapsed())));
        self.sketch.clone()
    }

    /// Goes on until the picture is finished, or until some time.
    pub fn advance(&mut self, until: Option<Instant>) -> Option<()> {
        let shot = device::shot(&self.scene);
        if self.finished.is_none() && shot.refine(&mut self.film, &self.progress, until) {
            self.finished = Some(Arc::new(self.develop(&shot, &self.film, shot.settings.denoise)?));
        }
        (self.finished.is_some() || !self.progress.stop.load(Relaxed)).then_some(())
    }

    /// The next picture to show, and how far the render has come from 0 to 1.
    pub fn next_picture(&mut self) -> Option<(Arc<Picture>, f64)> {
        let scene = self.scene.clone();
        let shot = scene.shot();
        let finer = FINER_SIDE.min(shot.image.width.max(shot.image.height));
        // Antialiased tiles are finished one by one, so a coarse sketch would show for long.
        let is_slow = |pace: Pace| 2 * pace.0 < finer && pace.1.mul_f64(f64::from(finer / pace.0).powi(2)) > SLICE;
        let is_first = self.spent.is_zero() && !self.is_noisy() && shot.settings.samples() > 1;
        if is_first && self.sketch.as_ref().is_some_and(|(_, pace)| is_slow(*pace)) {
            return Some((self.sketch_within(finer)?.0, 0.0));
        }
        let start = Instant::now();
        self.advance(Some(start + SLICE + self.spent.min(8 * SLICE)))?;
        self.spent += start.elapsed();
        if let Some(picture) = &self.finished {
            return Some((picture.clone(), 1.0));
        }
        let mut picture =
            self.develop(&shot, &self.film, shot.settings.denoise || self.is_noisy() && self.film.samples() < FEW)?;
        if let Some((sketch, _)) = &self.sketch {
            picture = picture.over(&self.film, sketch);
        }
        let total = f64::from(self.film.width) * f64::from(self.film.height) * f64::from(shot.settings.samples());
        Some((Arc::new(picture), self.progress.share_of(total).min(0.99)))
    }
}
