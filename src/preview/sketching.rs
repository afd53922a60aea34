//! The pictures that are shown before the finished one.

use crate::tracer::film::{Film, Picture};
use crate::tracer::integrator::{Method, Progress, Shot};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use web_time::{Duration, Instant};

/// The longer side of a sketch: while nothing is known of its cost, and at least.
const FIRST_SIDE: u32 = 160;
const LEAST_SIDE: u32 = 96;
/// The longer side of the second sketch of a slow picture.
const FINER_SIDE: u32 = 800;
/// A path-traced preview is denoised while it has fewer samples than this.
const FEW: f64 = 64.0;

/// What a sketch may take, and its longer side at most.
#[derive(Clone, Copy)]
pub struct Budget {
    time: Duration,
    side: u32,
}

impl Budget {
    /// While a control is dragged. Sending and drawing a larger sketch would take longer than rendering it.
    pub const DRAG: Self = Self { time: Duration::from_millis(16), side: 400 };

    /// For a frame of a film that is playing, with so much time left until the next.
    pub fn playing(left: Duration) -> Self {
        Self { time: Self::DRAG.time.max(left / 2), side: 1280 }
    }

    /// The side of a sketch that keeps to it. That grows slowly, since the next view may cost more than the last.
    pub fn side_after(self, last: Option<Pace>) -> u32 {
        let Some(last) = last else { return FIRST_SIDE };
        last.side_in(self.time).min(last.side * 3 / 2).clamp(LEAST_SIDE, self.side)
    }
}

/// The longer side of a sketch, and how long it took.
#[derive(Clone, Copy)]
pub struct Pace {
    side: u32,
    time: Duration,
}

impl Pace {
    /// The side of a sketch of the same scene that takes so long.
    pub fn side_in(self, time: Duration) -> u32 {
        (f64::from(self.side) * time.div_duration_f64(self.time).sqrt()) as u32
    }

    /// The side of a second sketch, if one ray for each of its pixels would take longer than `patience`. Antialiased tiles
    /// are finished one by one, so the first sketch would then show for long.
    pub fn finer_side(self, shot: &Shot, patience: Duration) -> Option<u32> {
        let finer = FINER_SIDE.min(shot.image.width.max(shot.image.height));
        let is_slow = 2 * self.side < finer && self.time.mul_f64(f64::from(finer / self.side).powi(2)) > patience;
        (is_slow && !is_noisy(shot) && shot.settings.samples() > 1).then_some(finer)
    }
}

fn is_noisy(shot: &Shot) -> bool {
    shot.settings.method == Method::Path
}

/// A quick picture with at most so many pixels on its longer side, unless it is stopped.
pub fn sketch(shot: Shot, side: u32, stop: &Arc<AtomicBool>) -> Option<(Picture, Pace)> {
    let start = Instant::now();
    let mut shot = shot.within(side);
    let samples = if is_noisy(&shot) { 2 } else { 1 };
    shot.settings.samples = Some(samples);
    shot.settings.denoise = is_noisy(&shot);
    let mut film = Film::new(shot.image.width, shot.image.height);
    let progress = Progress { stop: stop.clone(), ..Progress::default() };
    shot.expose(&mut film, samples, &progress, None).then_some(())?;
    let picture = film.develop_unless(stop, shot.look(), shot.settings.denoise)?;
    Some((picture, Pace { side: film.width.max(film.height), time: start.elapsed() }))
}

/// The picture of a film that is not finished, unless it is stopped. The sketch shows where that has no samples yet.
pub fn unfinished(shot: &Shot, film: &Film, sketch: Option<&Picture>, stop: &AtomicBool) -> Option<Picture> {
    let denoise = shot.settings.denoise || is_noisy(shot) && film.samples() < FEW;
    let picture = film.develop_unless(stop, shot.look(), denoise)?;
    Some(if let Some(sketch) = sketch { picture.over(film, sketch) } else { picture })
}
