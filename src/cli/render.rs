//! `rts render`.

use super::arguments::{FilmOptions, PictureOptions};
use super::checkpoint::{Checkpoints, Pause};
use super::failure::{Done, Failure};
use super::partial::Keeper;
use super::progress::with_bar;
use super::{film, partial, session, shard, signals};
use crate::diag::Code;
use crate::diag::words::{duration, grouped};
use crate::eval::{Evaluation, evaluate};
use crate::files::{Output, inputs, part::Frame};
use crate::render::{Progress, Shot};
use crate::report::{self, say};
use crate::watch::terminal;
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    film: FilmOptions,
    #[command(flatten)]
    sharding: shard::Arguments,
    #[command(flatten)]
    picture: PictureOptions,
    /// Render for this long, as in 30s, 5m or 1h; with --samples, at most that many
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    time: Option<Duration>,
    /// Go on from the work that an unfinished run kept [default: the output's name, .part]
    #[arg(long, value_name = "FILE", require_equals = true)]
    resume: Option<Option<PathBuf>>,
    /// Show the picture in the terminal too
    #[arg(long)]
    show: bool,
}

pub fn run(arguments @ Arguments { picture: options, .. }: &Arguments) -> Done {
    let (frames, shard) = (arguments.film.frames(options), arguments.sharding.shard);
    if frames.is_none() && shard.is_none() {
        return still(arguments);
    }
    let for_stills = [
        ("--time", arguments.time.is_some()),
        ("--show", arguments.show),
        ("--resume=FILE", matches!(arguments.resume, Some(Some(_)))),
    ];
    if let Some((option, _)) = for_stills.into_iter().find(|(_, is_given)| *is_given) {
        let help = "leave it out: `--samples` sets the time that a frame takes, and a bare `--resume` goes on";
        return Err(Failure::new(Code::Usage, format!("`{option}` is for a whole still, not a film or a shard"), help));
    }
    match shard {
        Some(shard) => shard::run(options, frames, &arguments.sharding, shard, arguments.resume.is_some()),
        None => frames.map_or(Ok(()), |frames| film::run(options, frames, arguments.resume.is_some())),
    }
}

fn still(arguments @ Arguments { picture: options, .. }: &Arguments) -> Done {
    let start = Instant::now();
    let destination = options.destination()?;
    session::start_threads(options.threads)?;
    let stop = signals::interruption(|| {});
    let (disk, mut wanted) = (session::disk(stop.clone(), options.quiet), options.options());
    wanted.samples = wanted.samples.or(arguments.time.map(|_| 1_000_000));
    let evaluation = evaluate(&options.scene, &disk, &wanted);
    report::show(&evaluation.reports, &evaluation.sources);
    let scene = evaluation.scene.as_ref().ok_or_else(|| Failure::of(&evaluation))?;
    destination.output.approve(&disk)?;

    let shot = scene.shot();
    let usual = partial::path_for(&options.scene, &destination.output);
    let mut keeper = Keeper::new(usual, partial::header(&disk, &wanted, &shot));
    let mut frame = Frame { inputs: inputs::list(&options.scene, disk.reading()), ..Frame::of(&shot, wanted.frame) };
    if let Some(named) = &arguments.resume {
        frame.film = keeper.resume(named.as_deref(), &destination.output)?.film;
    }
    let (rendering, progress) = (Instant::now(), Progress { stop, ..Progress::default() });
    let mut checkpoints = Checkpoints::start()?;
    let pause = expose(arguments, &shot, &mut frame, &progress, &mut checkpoints, &mut keeper);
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

    report::show(&scene.late_reports(), &evaluation.sources);
    let writing = Instant::now();
    let Some(picture) = frame.film.develop_unless(&progress.stop, frame.look, frame.denoise) else {
        return give_up(&mut keeper, Failure::Interrupted);
    };
    let written = match destination.write_or_rescue(&picture) {
        Err(unwritten) if unwritten.rescued.is_none() => return give_up(&mut keeper, unwritten.report.into()),
        written => written.map_err(|unwritten| Failure::from(unwritten.report)),
    };
    // A render that is resumed for a time may be resumed again.
    if pause == Pause::OutOfTime && arguments.resume.is_some() {
        keeper.keep(&frame)?;
    } else {
        keeper.discard();
    }
    written?;

    let is_piped = matches!(destination.output, Output::Stdout);
    if arguments.show && terminal::can_draw() && !is_piped {
        terminal::draw(&picture, 2);
    }
    if options.stats {
        show_stats(&evaluation, &progress, rendering, writing.elapsed());
    }
    if !options.quiet && !is_piped {
        let (path, samples) = (
            destination.output.path().display(),
            arguments.time.map(|_| format!(", {:.0} samples", frame.film.samples())),
        );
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
    Arguments { time, picture: options, .. }: &Arguments,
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
    let share = || {
        (progress.samples.load(Relaxed) as f64 / left)
            .max(time.map_or(0.0, |time| start.elapsed().div_duration_f64(time)))
    };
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
    session::show_threads();
}
