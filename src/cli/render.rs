//! `rts render`.

use super::arguments::PictureOptions;
use super::failure::{Done, Failure};
use super::progress::with_bar;
use super::session;
use crate::diag::words::{duration, grouped};
use crate::eval::{Evaluation, evaluate};
use crate::files::Output;
use crate::render::{Film, Progress};
use crate::report::{self, say};
use crate::watch::terminal;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    picture: PictureOptions,
    /// Show the picture in the terminal too
    #[arg(long)]
    show: bool,
}

pub fn run(Arguments { picture: options, show }: &Arguments) -> Done {
    let start = Instant::now();
    let destination = options.destination()?;
    session::start_threads(options.threads)?;
    let stop = session::interruption(|| {});
    let disk = session::disk(stop.clone(), options.quiet);
    let evaluation = evaluate(&options.scene, &disk, &options.options());
    report::show(&evaluation.reports, &evaluation.sources);
    let scene = evaluation.scene.as_ref().ok_or_else(|| Failure::of(&evaluation))?;
    let shot = scene.shot();
    destination.output.approve(&disk)?;

    let (rendering, progress) = (Instant::now(), Progress { stop, ..Progress::default() });
    let (mut film, samples) = (Film::new(shot.image.width, shot.image.height), shot.settings.samples());
    let total = f64::from(film.width) * f64::from(film.height) * f64::from(samples);
    with_bar(
        options.quiet,
        || progress.samples.load(Relaxed) as f64 / total,
        || shot.expose(&mut film, samples, &progress, None),
    );
    if progress.stop.load(Relaxed) {
        return Err(Failure::Interrupted);
    }
    let (rendering, writing) = (rendering.elapsed(), Instant::now());
    report::show(&scene.late_reports(), &evaluation.sources);
    let picture = shot.develop(&film);
    destination.write(&picture)?;

    if *show && terminal::can_draw() && !matches!(destination.output, Output::Stdout) {
        terminal::draw(&picture, 2);
    }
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
    evaluation.stats().into_iter().for_each(say);
    say(format!("render {}\nwrite {}", duration(rendering), duration(writing)));
    let rays = progress.rays.load(Relaxed);
    say(format!("rays {}, {:.1} million a second", grouped(rays), rays as f64 / rendering.as_secs_f64() / 1e6));
    say(format!("threads {}, {}", rayon::current_num_threads(), crate::math::simd::level_name()));
}
