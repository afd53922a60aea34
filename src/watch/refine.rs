//! Renders so that there is something to look at all along: coarse at once, then finer.

use crate::render::{Film, Picture, Progress, Shot};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// The longer side of the first picture.
const COARSE: u32 = 160;
/// The time between two pictures at first. It grows, since showing them is work too.
const SLICE: Duration = Duration::from_millis(120);

/// Takes a picture, and how far the render has come from 0 to 1.
type Viewer<'a> = &'a dyn Fn(Arc<Picture>, f64);

/// The finished picture, unless the render is stopped.
pub fn render(shot: &Shot, stop: &Arc<AtomicBool>, viewer: Option<Viewer>) -> Option<Arc<Picture>> {
    let new_progress = || Progress { stop: stop.clone(), ..Progress::default() };
    let whole = |shot: &Shot| {
        let mut film = Film::new(shot.image.width, shot.image.height);
        shot.expose(&mut film, shot.settings.samples(), &new_progress(), None).then(|| Arc::new(shot.develop(&film)))
    };
    let Some(show) = viewer else { return whole(shot) };
    let sketch = |side: u32| {
        let mut sketch = shot.within(side);
        sketch.settings.samples = Some(1);
        whole(&sketch).inspect(|picture| show(picture.clone(), 0.0))
    };
    let start = Instant::now();
    let mut under = sketch(COARSE)?;
    if start.elapsed() > SLICE / 20
        && shot.settings.samples() > 1
        && shot.image.width.max(shot.image.height) > 2 * COARSE
    {
        under = sketch(5 * COARSE)?;
    }

    let (mut film, samples, progress) =
        (Film::new(shot.image.width, shot.image.height), shot.settings.samples(), new_progress());
    let total = f64::from(film.width) * f64::from(film.height) * f64::from(samples);
    while !shot.expose(&mut film, samples, &progress, Some(Instant::now() + SLICE + start.elapsed().min(8 * SLICE))) {
        if stop.load(Relaxed) {
            return None;
        }
        show(Arc::new(shot.develop(&film).over(&film, &under)), progress.samples.load(Relaxed) as f64 / total);
    }
    Some(Arc::new(shot.develop(&film))).inspect(|picture| show(picture.clone(), 1.0))
}
