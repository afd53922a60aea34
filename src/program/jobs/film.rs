//! Renders the frames of a film, and keeps those that are done in a journal.

use super::frame_in_hand::FrameInHand;
use super::sequence::{Sequence, settle};
use crate::program::device;
use crate::program::failure::Done;
use crate::program::movie::Container;
use crate::program::options::{Frames, PictureOptions};
use crate::program::parts::{self, Entry};
use rts::disk::{Output, hash};
use rts::language::diag::words::{counted, duration};
use rts::language::formats::{Format, from_png, part::Frame};
use rts::stderr::say;
use rts::tracer::film::Picture;
use std::cell::{Cell, RefCell};
use std::time::Instant;

pub fn run(picture: &PictureOptions, frames: Frames, resumes: bool) -> Done {
    let start = Instant::now();
    let movie = picture.movie(true)?;
    let sequence = Sequence::new(picture, Some(frames), !movie.has_alpha(), None)?;
    let frames = sequence.frames.clone();
    let journal = parts::journal_for(&picture.scene, &movie.output);
    movie.has_room_for(frames.len())?;
    sequence.approve_numbered(&movie)?;

    // A numbered file is its own record, so the journal needs only a hash of it. Other frames are kept as PNG.
    let hash_of = |frame: u32| {
        let Output::File { path, .. } = movie.numbered(frame)?.output else { return None };
        Some(hash(&std::fs::read(path).ok()?).to_le_bytes().to_vec())
    };
    let is_numbered = movie.numbered(0).is_some();
    let fits_png = !matches!(movie.container, Container::Pictures(Format::Pfm | Format::Exr));
    let passes = picture.passes();
    let recalled = Cell::new(0);
    let source = RefCell::new(String::new());
    let next = |frame: u32| -> Done<Option<Picture>> {
        let take = sequence.take(frame)?;
        if !is_numbered {
            movie.output.approve(&sequence.disk)?;
        }
        source.replace(format!("{} {} {passes:?}", take.source, picture.plain));
        let kept = resumes.then(|| journal.recall(Entry::Finished(frame), &source.borrow())).flatten();
        let kept = kept.and_then(|kept| match is_numbered {
            true => (Some(kept) == hash_of(frame)).then_some(None),
            false => from_png(&kept).map(Some),
        });
        if let Some(picture) = kept {
            recalled.set(recalled.get() + 1);
            return Ok(picture);
        }
        let shot = device::shot(&take.scene);
        let take_source = source.borrow();
        let mut in_hand = FrameInHand::new(vec![Frame::of(&shot, frame)], &journal, &take_source, resumes)?;
        sequence.expose(&take, &[shot], &mut in_hand)?;
        let picture = in_hand.frames[0].film.develop_unless(&sequence.disk.cancel, shot.look(), shot.settings.denoise);
        let picture = picture.and_then(|picture| shot.with_layers(picture, &passes, &sequence.disk.cancel));
        let picture = picture.ok_or_else(|| in_hand.interrupt())?;
        let mut png = Vec::new();
        if !is_numbered && fits_png && Format::Png.write(&picture, &mut png).is_ok() {
            // A film can be finished without its journal.
            let _ = journal.keep(Entry::Finished(frame), &take_source, &png);
        }
        Ok(Some(picture))
    };
    let written = |frame: u32| {
        let _ = hash_of(frame).map(|hash| journal.keep(Entry::Finished(frame), &source.borrow(), &hash));
    };
    let fps = sequence.options.reel.unwrap_or_default().fps();
    let outcome = sequence.follow(frames.len(), || movie.write(frames.clone(), fps, next, written));
    settle(outcome, &journal, frames.clone())?;
    if !picture.quiet && !matches!(movie.output, Output::Stdout) {
        let kept = if resumes { format!(", {} of them kept", recalled.get()) } else { String::new() };
        let path = movie.output.path().display();
        let count = counted(frames.len(), "frame");
        say(format!("wrote {path} ({count}{kept}) in {}", duration(start.elapsed())));
    }
    Ok(())
}
