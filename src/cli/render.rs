//! `rts render`.

use super::arguments::PictureOptions;
use super::console::{self, Done, Failure, duration, say};
use super::progress::with_bar;
use super::session::{self, Destination};
use crate::diag::words::grouped;
use crate::eval::{Evaluation, evaluate};
use crate::files::{Disk, Output};
use crate::render::{Film, Progress};
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    picture: PictureOptions,
}

pub fn run(Arguments { picture: options }: &Arguments) -> Done {
    let start = Instant::now();
    let destination = Destination::new(options)?;
    session::start_threads(options.threads)?;
    let stop = session::interruption(|| {});
    let disk = Disk::new(stop.clone(), options.quiet);
    let evaluation = evaluate(&options.scene, &disk, &options.options());
    console::show(&evaluation.reports, &evaluation.sources);
    let shot = evaluation.scene.as_ref().ok_or_else(|| session::failure_of(&evaluation))?.shot();
    session::approve(&destination.output, &disk)?;

    let (rendering, progress) = (Instant::now(), Progress { stop, ..Progress::default() });
    let (mut film, samples) = (Film::new(shot.image.width, shot.image.height), shot.settings.samples());
    let total = f64::from(film.width) * f64::from(film.height) * f64::from(samples);
    with_bar(
        options.quiet,
        || progress.samples.load(Relaxed) as f64 / total,
        || shot.expose(&mut film, samples, &progress),
    );
    if progress.stop.load(Relaxed) {
        return Err(Failure::Interrupted);
    }
    let (rendering, writing) = (rendering.elapsed(), Instant::now());
    destination.write(&shot.develop(&film))?;

    if options.stats {
        show_stats(&evaluation, &progress, rendering, writing.elapsed());
    }
    if !options.quiet && !matches!(destination.output, Output::Stdout) {
        let path = destination.output.path().display();
        say(format!("wrote {path} ({}x{}) in {}", film.width, film.height, duration(start.elapsed())));
    }
    // The system frees a million shapes faster than their destructors would.
    std::mem::forget((evaluation, disk, film));
    Ok(())
}

pub fn show_stats(evaluation: &Evaluation, progress: &Progress, rendering: Duration, writing: Duration) {
    let phases = [
        ("parse", evaluation.reading),
        ("evaluate", evaluation.running),
        ("build", evaluation.building),
        ("render", rendering),
        ("write", writing),
    ];
    phases.into_iter().for_each(|(phase, time)| say(format!("{phase:<9}{}", duration(time))));
    let rays = progress.rays.load(Relaxed);
    say(format!("shapes   {}", grouped(evaluation.scene.as_ref().map_or(0, |scene| scene.world.root.count()))));
    say(format!("rays     {}, {:.1} million a second", grouped(rays), rays as f64 / rendering.as_secs_f64() / 1e6));
    say(format!("threads  {}, {}", rayon::current_num_threads(), crate::math::simd::level_name()));
}
