//! `rts render`.

use super::arguments::{FilmOptions, PictureOptions};
use super::failure::{Done, Failure};
use super::progress::with_bar;
use super::{film, partial, session, shard};
use crate::diag::Code;
use crate::diag::words::{duration, grouped};
use crate::eval::{Evaluation, evaluate};
use crate::files::{Output, part::Frame};
use crate::render::{Film, Progress, Shot};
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
    /// Go on from the work that Ctrl-C kept [default: the output's name, .part]
    #[arg(long, value_name = "FILE", require_equals = true)]
    resume: Option<Option<PathBuf>>,
    /// Show the picture in the terminal too
    #[arg(long)]
    show: bool,
}

/// An interrupted render that took less is not worth a file.
const WORTH_KEEPING: Duration = Duration::from_secs(1);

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
    let stop = session::interruption(|| {});
    let (disk, mut wanted) = (session::disk(stop.clone(), options.quiet), options.options());
    wanted.samples = wanted.samples.or(arguments.time.map(|_| 1_000_000));
    let evaluation = evaluate(&options.scene, &disk, &wanted);
    report::show(&evaluation.reports, &evaluation.sources);
    let scene = evaluation.scene.as_ref().ok_or_else(|| Failure::of(&evaluation))?;
    destination.output.approve(&disk)?;

    let (shot, usual) = (scene.shot(), partial::path_for(&options.scene, &destination.output));
    let (header, resumed) =
        (partial::header(&disk, &wanted, &shot), arguments.resume.clone().map(|named| named.unwrap_or(usual.clone())));
    let mut frame = Frame::of(&shot, wanted.frame);
    if let Some(path) = &resumed {
        frame.film = partial::resume(path, &header)?.film;
    }
    let (rendering, progress) = (Instant::now(), Progress { stop, ..Progress::default() });
    let is_finished = expose(&shot, &mut frame.film, &progress, arguments.time, options.quiet);
    let (rendering, is_stopped) = (rendering.elapsed(), progress.stop.load(Relaxed) && !is_finished);
    if !is_finished && (resumed.is_some() || is_stopped && rendering > WORTH_KEEPING && frame.film.samples() > 0.0) {
        let path = resumed.clone().unwrap_or_else(|| partial::unused(usual.clone()));
        partial::keep(&path, &header, &frame)?;
        let option = if path == usual { "--resume".into() } else { format!("--resume={}", path.display()) };
        say(format!("kept {:.0} samples in {}; add `{option}` to go on", frame.film.samples(), path.display()));
    }
    if is_stopped {
        return Err(Failure::Interrupted);
    }

    report::show(&scene.late_reports(), &evaluation.sources);
    let (writing, picture) = (Instant::now(), shot.develop(&frame.film));
    destination.write(&picture)?;
    if let Some(path) = resumed.filter(|_| is_finished) {
        // Its work is in the picture now. If it cannot be removed, it does no harm.
        let _ = std::fs::remove_file(path);
    }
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

/// Gives whether the film is finished.
fn expose(shot: &Shot, film: &mut Film, progress: &Progress, time: Option<Duration>, quiet: bool) -> bool {
    let (start, left) = (
        Instant::now(),
        f64::from(film.width) * f64::from(film.height) * (f64::from(shot.settings.samples()) - film.samples()),
    );
    let share = || {
        (progress.samples.load(Relaxed) as f64 / left)
            .max(time.map_or(0.0, |time| start.elapsed().div_duration_f64(time)))
    };
    with_bar(quiet, share, || {
        // However short the time, every pixel gets a sample.
        (time.is_none() || shot.expose(film, 1, progress, None))
            && shot.refine(film, progress, time.and_then(|time| start.checked_add(time)))
    })
}

fn show_stats(evaluation: &Evaluation, progress: &Progress, rendering: Duration, writing: Duration) {
    evaluation.stats().into_iter().for_each(say);
    say(format!("render {}\nwrite {}", duration(rendering), duration(writing)));
    let rays = progress.rays.load(Relaxed);
    say(format!("rays {}, {:.1} million a second", grouped(rays), rays as f64 / rendering.as_secs_f64() / 1e6));
    session::show_threads();
}
