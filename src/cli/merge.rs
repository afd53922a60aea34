//! `rts merge`.

use super::failure::{Done, Failure};
use super::progress::with_bar;
use super::{partial, session, signals};
use crate::diag::{Code, words::counted};
use crate::files::{Movie, Output, inputs::Inputs, part, shards::Shards};
use crate::report::{self, say};
use crate::value::Animation;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

#[derive(clap::Args)]
pub struct Arguments {
    /// All the shards of one job, or one interrupted render
    #[arg(required = true)]
    parts: Vec<PathBuf>,
    /// Where to write, as for `rts render`
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Write PPM as text (P3)
    #[arg(long)]
    plain: bool,
    /// Smooth the noise away, keeping edges and patterns
    #[arg(long)]
    denoise: bool,
}

pub fn run(arguments: &Arguments) -> Done {
    session::start_threads(None)?;
    let movie = |is_film: bool| Movie::new(&arguments.parts[0], &arguments.output, arguments.plain, is_film);
    let develop = |frame: &part::Frame, stop: &AtomicBool| {
        let picture = frame.film.develop_unless(stop, frame.look, frame.denoise || arguments.denoise);
        picture.map(Some).ok_or(Failure::Interrupted)
    };
    let still = movie(false)?;
    arguments.parts.iter().try_for_each(|part| still.output.spare(part))?;
    if let [path] = &arguments.parts[..]
        && let Ok((mut place, part::Header { frames: None, .. })) = part::open(path)
    {
        let frame = place.frame().map_err(|error| partial::unreadable(path, &error))?;
        let frames = frame.number..frame.number.saturating_add(1);
        approve(&still, &frames, &arguments.parts, &frame.inputs)?;
        let stop = signals::interruption(|| {});
        still.write(frames, Animation::FPS, |_| develop(&frame, &stop), |_| {})?;
        let name = still.output.path().display();
        say(format!("wrote {name} with {:.0} of {} samples", frame.film.samples(), frame.samples));
        return Ok(());
    }

    let mut shards = Shards::gather(&arguments.parts).map_err(|mistakes| {
        report::show(&mistakes, &Default::default());
        Failure::Mistake
    })?;
    let (movie, frames, fps) = (movie(shards.fps.is_some())?, shards.frames.clone(), shards.fps);
    movie.has_room_for(frames.len())?;
    approve(&movie, &frames, &arguments.parts, &shards.inputs)?;
    let stop = signals::interruption(|| {});
    let begun = AtomicU32::new(0);
    let next = |number: u32| {
        if stop.load(Relaxed) {
            return Err(Failure::Interrupted);
        }
        begun.fetch_add(1, Relaxed);
        let frame = shards.frame(number, movie.has_alpha())?;
        if arguments.denoise && !frame.denoise && frame.film.tiles.iter().all(|tile| tile.guides.is_empty()) {
            let help = "render the shards with `--denoise`";
            return Err(Failure::new(Code::Mismatch, "the parts hold nothing for the denoiser to go by", help));
        }
        develop(&frame, &stop)
    };
    let share = || f64::from(begun.load(Relaxed)) / frames.len() as f64;
    with_bar(false, share, || movie.write(frames.clone(), fps.unwrap_or(Animation::FPS), next, |_| {}))?;
    if !matches!(movie.output, Output::Stdout) {
        say(format!("wrote {} from {}", movie.output.path().display(), counted(arguments.parts.len(), "part")));
    }
    Ok(())
}

/// Refuses files that cannot be written, that are among the parts, or that the parts' scene read.
fn approve(movie: &Movie, frames: &Range<u32>, parts: &[PathBuf], inputs: &Inputs) -> Done {
    movie.outputs(frames.clone()).try_for_each(|output| output.spare_listed(inputs))?;
    Ok(movie.approve(frames.clone(), parts)?)
}
