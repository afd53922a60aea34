//! Renders so that there is something to look at all along: coarse at once, then finer.

use crate::program::device;
use rts::language::eval::Scene;
use rts::preview::sketching::{self, Budget, Pace};
use rts::tracer::film::{Film, Picture};
use rts::tracer::integrator::Progress;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// The time between two pictures at first. It grows, since showing them is work too.
const SLICE: Duration = Duration::from_millis(120);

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

    /// A quick picture, as fine as the pace of the last one allows.
    pub fn sketch(&mut self, last: Option<Pace>, budget: Budget) -> Option<(Arc<Picture>, Pace)> {
        self.sketch_within(budget.side_after(last))
    }

    fn sketch_within(&mut self, side: u32) -> Option<(Arc<Picture>, Pace)> {
        let (picture, pace) = sketching::sketch(device::sketch(&self.scene), side, &self.progress.stop)?;
        self.sketch = Some((Arc::new(picture), pace));
        self.sketch.clone()
    }

    /// Goes on until the picture is finished, or until some time.
    pub fn advance(&mut self, until: Option<Instant>) -> Option<()> {
        let shot = device::shot(&self.scene);
        if self.finished.is_none() && shot.refine(&mut self.film, &self.progress, until) {
            let picture = self.film.develop_unless(&self.progress.stop, shot.look(), shot.settings.denoise)?;
            self.finished = Some(Arc::new(picture));
        }
        (self.finished.is_some() || !self.progress.stop.load(Relaxed)).then_some(())
    }

    /// The next picture to show, and how far the render has come from 0 to 1.
    pub fn next_picture(&mut self) -> Option<(Arc<Picture>, f64)> {
        let scene = self.scene.clone();
        let shot = scene.shot();
        let pace = self.sketch.as_ref().filter(|_| self.spent.is_zero()).map(|(_, pace)| *pace);
        if let Some(side) = pace.and_then(|pace| pace.finer_side(&shot, SLICE)) {
            return Some((self.sketch_within(side)?.0, 0.0));
        }
        let start = Instant::now();
        self.advance(Some(start + SLICE + self.spent.min(8 * SLICE)))?;
        self.spent += start.elapsed();
        if let Some(picture) = &self.finished {
            return Some((picture.clone(), 1.0));
        }
        let sketch = self.sketch.as_ref().map(|(sketch, _)| &**sketch);
        let picture = sketching::unfinished(&shot, &self.film, sketch, &self.progress.stop)?;
        let total = f64::from(self.film.width) * f64::from(self.film.height) * f64::from(shot.settings.samples());
        Some((Arc::new(picture), self.progress.share_of(total).min(0.99)))
    }
}
