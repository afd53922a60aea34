//! Makes pictures of parts.

use crate::program::failure::{Done, Failure};
use crate::program::movie::Movie;
use crate::program::parts::gathering::Gathering;
use crate::program::parts::{bookmark, inputs};
use crate::program::progress::with_bar;
use crate::program::{session, signals};
use rts::disk::Output;
use rts::language::diag::{Code, words::counted};
use rts::language::formats::part::{self, Inputs};
use rts::language::value::Animation;
use rts::stderr::{self, say};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

pub struct Merge<'a> {
    /// All the shards of one job, or one interrupted render. There is at least one.
    pub parts: &'a [PathBuf],
    pub output: &'a Path,
    pub plain: bool,
    pub denoise: bool,
}

pub fn run(merge: &Merge) -> Done {
    session::start_threads(None)?;
    let movie = |is_film: bool| Movie::new(&merge.parts[0], merge.output, merge.plain, is_film);
    let develop = |frame: &part::Frame, stop: &AtomicBool| {
        let picture = frame.film.develop_unless(stop, frame.look, frame.denoise || merge.denoise);
        picture.ok_or(Failure::Interrupted)
    };
    let still = movie(false)?;
    merge.parts.iter().try_for_each(|part| still.output.spare(part))?;
    if let [path] = merge.parts
        && let Ok((mut place, part::Header { frames: None, .. })) = bookmark::open(path)
    {
        let frame = place.frame().map_err(|error| Box::new(bookmark::unreadable(path, &error)))?;
        let frames = frame.number..frame.number.saturating_add(1);
        approve(&still, &frames, merge.parts, &frame.inputs)?;
        let stop = signals::interruption(|| {});
        still.write(frames, Animation::FPS, |_| develop(&frame, &stop).map(Some), |_| {})?;
        let name = still.output.path().display();
        // Unlike shards, this is only a look at unfinished work, so it is shown as far as it can be.
        if frame.look.transparent && !still.has_alpha() {
            say(
                "the part is transparent and holds no background, so it lies on black; `.png` and `.exr` keep its alpha",
            );
        }
        if merge.denoise && lacks_guides(&frame) {
            say("the part holds nothing for the denoiser to go by, since it was not rendered with `--denoise`");
        }
        say(format!("wrote {name} with {:.0} of {} samples", frame.film.samples(), frame.samples));
        return Ok(());
    }

    let mut shards = Gathering::open(merge.parts).map_err(|mistakes| {
        stderr::show(&mistakes, &Default::default());
        Failure::Mistake
    })?;
    let movie = movie(shards.fps.is_some())?;
    let frames = shards.frames.clone();
    let fps = shards.fps;
    movie.has_room_for(frames.len())?;
    approve(&movie, &frames, merge.parts, &shards.inputs)?;
    let stop = signals::interruption(|| {});
    let begun = AtomicU32::new(0);
    let next = |number: u32| {
        if stop.load(Relaxed) {
            return Err(Failure::Interrupted);
        }
        begun.fetch_add(1, Relaxed);
        let (frame, layers) = shards.frame(number, movie.has_alpha())?;
        if merge.denoise && lacks_guides(&frame) {
            let help = "render the shards with `--denoise`";
            return Err(Failure::new(Code::Mismatch, "the parts hold nothing for the denoiser to go by", help));
        }
        let mut picture = develop(&frame, &stop)?;
        picture.layers = layers;
        Ok(Some(picture))
    };
    let share = || f64::from(begun.load(Relaxed)) / frames.len() as f64;
    with_bar(false, share, || movie.write(frames.clone(), fps.unwrap_or(Animation::FPS), next, |_| {}))?;
    if !matches!(movie.output, Output::Stdout) {
        say(format!("wrote {} from {}", movie.output.path().display(), counted(merge.parts.len(), "part")));
    }
    Ok(())
}

/// One that was rendered with `--denoise` has all that its method can give.
fn lacks_guides(frame: &part::Frame) -> bool {
    !frame.denoise && frame.film.tiles.iter().all(|tile| tile.guides.is_empty())
}

/// Refuses files that cannot be written, that are among the parts, or that the parts' scene read.
fn approve(movie: &Movie, frames: &Range<u32>, parts: &[PathBuf], inputs: &Inputs) -> Done {
    movie.outputs(frames.clone()).try_for_each(|output| inputs::spare_listed(&output, inputs))?;
    Ok(movie.approve(frames.clone(), parts)?)
}
