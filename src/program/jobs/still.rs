//! Renders one whole picture, and keeps its samples in a part if it cannot finish.

use super::checkpoint::{Checkpoints, Pause};
use crate::program::failure::{Done, Failure};
use crate::program::options::PictureOptions;
use crate::program::parts::{self, Keeper, fingerprint, inputs};
use crate::program::progress::with_bar;
use crate::program::watch::terminal;
use crate::program::{device, session, signals};
use rts::disk::Output;
use rts::language::diag::words::{duration, grouped};
use rts::language::eval::{Evaluation, evaluate};
use rts::language::formats::part::Frame;
use rts::stderr::{self, say};
use rts::tracer::integrator::{Progress, Shot};
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

pub struct Still<'a> {
    pub picture: &'a PictureOptions,
    /// How long to render for, if that and not the samples ends it.
    pub time: Option<Duration>,
    /// Whether to go on from a part, and from which unless it is the usual one.
    pub resume: Option<Option<PathBuf>>,
    /// Whether to draw the picture in the terminal too.
    pub show: bool,
}

pub fn run(still: &Still) -> Done {
    let options = still.picture;
    let start = Instant::now();
    let destination = options.destination()?;
    session::start_threads(options.threads)?;
    let stop = signals::interruption(|| {});
    let disk = session::disk(stop.clone(), options.quiet);
    let mut wanted = options.options();
    wanted.samples = wanted.samples.or(still.time.map(|_| 1_000_000));
    let evaluation = evaluate(&options.scene, &disk, &wanted);
    stderr::show(&evaluation.reports, &evaluation.sources);
    let scene = evaluation.scene.as_ref().ok_or_else(|| Failure::of(&evaluation))?;
    destination.output.approve(&disk)?;

    let shot = device::shot(scene);
    let usual = parts::path_for(&options.scene, &destination.output);
    let mut frame = Frame { inputs: inputs::list(&options.scene, disk.reading()), ..Frame::of(&shot, wanted.frame) };
    let mut keeper = Keeper::new(usual, fingerprint::header(&disk, &wanted, &shot), frame.inputs.clone());
    if let Some(named) = &still.resume {
        frame.film = keeper.resume(named.as_deref(), &destination.output)?.film;
    }
    let rendering = Instant::now();
    let progress = Progress { stop, ..Progress::default() };
    let mut checkpoints = Checkpoints::start()?;
    let pause = expose(still, &shot, &mut frame, &progress, &mut checkpoints, &mut keeper);
    let rendering = rendering.elapsed();
    let give_up = |keeper: &mut Keeper, failure: Failure| {
        if keeper.has_part() || checkpoints.is_worth_keeping() && frame.film.samples() > 0.0 {
            keeper.keep(&frame)?;
        }
        Err(failure)
    };
    if pause == Pause::Stopped {
        return give_up(&mut keeper, Failure::Interrupted);
    }

    stderr::show(&scene.late_reports(), &evaluation.sources);
    let writing = Instant::now();
    let picture = frame.film.develop_unless(&progress.stop, frame.look, frame.denoise);
    let Some(picture) = picture.and_then(|picture| shot.with_layers(picture, &options.passes(), &progress.stop)) else {
        return give_up(&mut keeper, Failure::Interrupted);
    };
    let written = match destination.write_or_rescue(&picture) {
        Err(unwritten) if unwritten.rescued.is_none() => return give_up(&mut keeper, unwritten.report.into()),
        written => written.map_err(|unwritten| Failure::from(unwritten.report)),
    };
    // A render that is resumed for a time may be resumed again.
    if pause == Pause::OutOfTime && still.resume.is_some() {
        keeper.keep(&frame)?;
    } else {
        keeper.discard();
    }
    written?;

    let is_piped = matches!(destination.output, Output::Stdout);
    if still.show && terminal::can_draw() && !is_piped {
        terminal::draw(&picture, 2);
    }
    if options.stats {
        show_stats(&evaluation, &progress, rendering, writing.elapsed());
    }
    if !options.quiet && !is_piped {
        let path = destination.output.path().display();
        let samples =
            (still.time.is_some() || frame.noise.is_some()).then(|| format!(", {:.0} samples", frame.film.samples()));
        say(format!(
            "wrote {path} ({}x{}{}) in {}",
            shot.image.width,
            shot.image.height,
            samples.unwrap_or_default(),
            duration(start.elapsed())
        ));
    }
    // The system frees a million shapes faster than their destructors would.
    std::mem::forget((evaluation, disk, frame, picture));
    Ok(())
}

/// Renders under a progress bar, and keeps the part up to date.
fn expose(
    Still { time, picture: options, .. }: &Still,
    shot: &Shot,
    frame: &mut Frame,
    progress: &Progress,
    checkpoints: &mut Checkpoints,
    keeper: &mut Keeper,
) -> Pause {
    let start = Instant::now();
    let deadline = time.and_then(|time| start.checked_add(time));
    let pixels = f64::from(frame.film.width) * f64::from(frame.film.height);
    let left = pixels * (f64::from(frame.samples) - frame.film.samples());
    let share = || progress.share_of(left).max(time.map_or(0.0, |time| start.elapsed().div_duration_f64(time)));
    with_bar(options.quiet, share, || {
        loop {
            match checkpoints.expose(shot, &mut frame.film, progress, deadline) {
                Pause::SaveIsDue => checkpoints.save(|| keeper.update(frame)),
                pause => return pause,
            }
        }
    })
}

fn show_stats(evaluation: &Evaluation, progress: &Progress, rendering: Duration, writing: Duration) {
    evaluation.stats().into_iter().for_each(say);
    say(format!("render {}\nwrite {}", duration(rendering), duration(writing)));
    let rays = progress.rays.load(Relaxed);
    say(format!("rays {}, {:.1} million a second", grouped(rays), rays as f64 / rendering.as_secs_f64() / 1e6));
    session::show_devices();
}
