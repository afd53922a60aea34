//! Renders so that there is something to look at all along: coarse at once, then finer.

use rts::tracer::film::{Film, Picture};
use rts::tracer::integrator::{Method, Progress, Shot};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// The longer side of the first picture.
const COARSE: u32 = 160;
/// The time between two pictures at first. It grows, since showing them is work too.
const SLICE: Duration = Duration::from_millis(120);

/// A path-traced preview is denoised while it has fewer samples than this.
const FEW: f64 = 64.0;

/// Takes a picture, and how far the render has come from 0 to 1.
type Viewer<'a> = &'a dyn Fn(Arc<Picture>, f64);

/// The finished picture, unless the render is stopped.
pub fn render(shot: &Shot, stop: &Arc<AtomicBool>, viewer: Option<Viewer>) -> Option<Arc<Picture>> {
    let new_progress = || Progress { stop: stop.clone(), ..Progress::default() };
    let develop =
        |shot: &Shot, film: &Film| film.develop_unless(stop, shot.look(), shot.settings.denoise).map(Arc::new);
    let whole = |shot: &Shot| {
        let mut film = Film::new(shot.image.width, shot.image.height);
        shot.expose(&mut film, shot.settings.samples(), &new_progress(), None).then(|| develop(shot, &film))?
    };
    let Some(show) = viewer else { return whole(shot) };
    let is_noisy = shot.settings.method == Method::Path;
    let sketch = |side: u32| {
        let mut sketch = shot.within(side);
        (sketch.settings.samples, sketch.settings.denoise) = (Some(if is_noisy { 2 } else { 1 }), is_noisy);
        whole(&sketch).inspect(|picture| show(picture.clone(), 0.0))
    };
    let start = Instant::now();
    let mut under = sketch(COARSE)?;
    if !is_noisy
        && start.elapsed() > SLICE / 20
        && shot.settings.samples() > 1
        && shot.image.width.max(shot.image.height) > 2 * COARSE
    {
        under = sketch(5 * COARSE)?;
    }

    let mut film = Film::new(shot.image.width, shot.image.height);
    let samples = shot.settings.samples();
    let progress = new_progress();
    let total = f64::from(film.width) * f64::from(film.height) * f64::from(samples);
    while !shot.refine(&mut film, &progress, Some(Instant::now() + SLICE + start.elapsed().min(8 * SLICE))) {
        if stop.load(Relaxed) {
            return None;
        }
        let picture =
            film.develop_unless(stop, shot.look(), shot.settings.denoise || is_noisy && film.samples() < FEW)?;
        show(Arc::new(picture.over(&film, &under)), progress.share_of(total));
    }
    develop(shot, &film).inspect(|picture| show(picture.clone(), 1.0))
}
