//! Evaluates and exposes the frames of a film in turn, for a film, a shard or a farm.

use super::frame_in_hand::FrameInHand;
use crate::program::failure::{Done, Failure};
use crate::program::movie::Movie;
use crate::program::options::{Frames, PictureOptions};
use crate::program::parts::{Journal, fingerprint, inputs};
use crate::program::{progress, session, signals};
use rts::disk::{Disk, reason};
use rts::language::diag::{Code, Diagnostic, words::grouped};
use rts::language::eval::{self, Memory, Options, Relay, Scene};
use rts::language::formats::part::{Frame, Inputs};
use rts::language::source::Sources;
use rts::stderr::{self, say};
use rts::sync::lock;
use rts::tracer::film::Tile;
use rts::tracer::integrator::{Progress, Shot};
use std::cell::RefCell;
use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub struct Sequence<'a> {
    picture: &'a PictureOptions,
    pub disk: Disk,
    memory: RefCell<Memory>,
    /// What every frame is evaluated with. A film's options have a reel.
    pub options: Options,
    pub frames: Range<u32>,
    /// A hash of the files that were read to find the reel.
    pub reel_hash: Option<String>,
    /// The warnings that have been shown, by code and place.
    warned: Mutex<HashSet<(Code, String)>>,
    progress: Progress,
    /// The frames that have been begun, and the samples that the latest needs.
    begun: AtomicU64,
    due: AtomicU64,
}

/// One frame's scene.
pub struct Take {
    pub scene: Scene,
    sources: Sources,
    pub inputs: Inputs,
    /// All that its pixels depend on, as text.
    pub source: String,
}

impl<'a> Sequence<'a> {
    /// Without `frames`, it is a still. `frozen` is a folder of copies to read.
    pub fn new(picture: &'a PictureOptions, frames: Option<Frames>, opaque: bool, frozen: Option<&Path>) -> Done<Self> {
        session::start_threads(picture.threads)?;
        let stop = signals::interruption(|| {});
        let mut disk = session::disk(stop.clone(), picture.quiet);
        if let Some(folder) = frozen {
            disk.thaw(folder).map_err(|error| {
                let message = format!("the copy in `{}` cannot be read: {}", folder.display(), reason(&error));
                Failure::new(Code::Unreadable, message, "check that every machine sees that folder")
            })?;
        }
        let mut options = Options { opaque, ..picture.options() };
        let mut memory = Memory::default();
        options.reel = frames.as_ref().map(|_| memory.survey(&picture.scene, &disk, &options));
        let animation = options.reel.and_then(|reel| reel.animation);
        let sequence = Self {
            frames: match (&frames, animation) {
                (Some(Frames::Range(range)), _) => range.clone(),
                (Some(_), Some(animation)) if picture.script.frame.is_none() => 0..animation.frames,
                _ => options.frame..options.frame + 1,
            },
            reel_hash: frames.as_ref().map(|_| fingerprint::scene_hash(&disk)),
            progress: Progress { stop, ..Progress::default() },
            warned: Mutex::default(),
            begun: 0.into(),
            due: 1.into(),
            picture,
            disk,
            memory: memory.into(),
            options,
        };
        sequence.disk.next_frame();
        match animation {
            Some(animation) if sequence.frames.end > animation.frames => {
                Err(Box::new(eval::past_the_end(sequence.frames.end - 1, animation.frames)).into())
            }
            None if frames == Some(Frames::All) => sequence.take(0).and_then(|_| {
                let help = "add `animation { frames: 48 }` to it, or name the frames, as in `--frames 0..48`";
                Err(Failure::new(Code::Usage, "`--frames all` needs an `animation`, and the scene has none", help))
            }),
            _ => Ok(sequence),
        }
    }

    pub fn take(&self, frame: u32) -> Done<Take> {
        self.go_on()?;
        let options = Options { frame, ..self.options.clone() };
        let evaluation = self.memory.borrow_mut().evaluate(&self.picture.scene, &self.disk, &options);
        self.show(&evaluation.reports, &evaluation.sources);
        let failure = Failure::of(&evaluation);
        let scene = evaluation.scene.ok_or(failure)?;
        let inputs = inputs::list(&self.picture.scene, self.disk.next_frame());
        let settings = Options { limits: Default::default(), ..options };
        let source = format!("{} {settings:?} {inputs:?}", env!("CARGO_PKG_VERSION"));
        self.progress.samples.store(0, Relaxed);
        self.progress.spared.store(0, Relaxed);
        self.begun.fetch_add(1, Relaxed);
        Ok(Take { scene, sources: evaluation.sources, inputs, source })
    }

    /// Runs every frame for the sake of the files that it reads. With `strictly`, a mistake ends it.
    pub fn read_ahead(&self, strictly: bool) -> Done {
        for frame in self.frames.clone() {
            let options = Options { frame, ..self.options.clone() };
            let evaluation =
                self.memory.borrow_mut().evaluate(&self.picture.scene, &Relay::silent(&self.disk), &options);
            self.disk.next_frame();
            self.go_on()?;
            if strictly {
                self.show(&evaluation.reports, &evaluation.sources);
                evaluation.scene.as_ref().ok_or_else(|| Failure::of(&evaluation))?;
            }
        }
        Ok(())
    }

    /// Refuses numbered files that cannot be written, or that any frame reads.
    pub fn approve_numbered(&self, movie: &Movie) -> Done {
        if movie.numbered(0).is_none() {
            return Ok(());
        }
        if movie.outputs(self.frames.clone()).any(|output| output.path().exists()) {
            self.read_ahead(false)?;
        }
        Ok(movie.approve(self.frames.clone(), &self.disk.inputs())?)
    }

    fn go_on(&self) -> Done {
        if self.progress.stop.load(Relaxed) { Err(Failure::Interrupted) } else { Ok(()) }
    }

    fn show(&self, reports: &[Diagnostic], sources: &Sources) {
        for one in reports {
            let place = || format!("{:?} {:?}", one.label.span, one.quote);
            if one.is_error() || lock(&self.warned).insert((one.code, place())) {
                stderr::show(std::slice::from_ref(one), sources);
            }
        }
    }

    /// Finishes the frames in hand. Each has its shot.
    pub fn expose(&self, take: &Take, shots: &[Shot], in_hand: &mut FrameInHand) -> Done {
        let missing = |frame: &Frame| {
            let in_tile = |tile: &Tile| tile.area() as u64 * u64::from(frame.samples.saturating_sub(tile.samples));
            frame.film.tiles.iter().map(in_tile).sum::<u64>()
        };
        let due: u64 = in_hand.frames.iter().map(missing).sum();
        self.due.store(due.max(1), Relaxed);
        let outcome = in_hand.expose(shots, &self.progress);
        self.show(&take.scene.late_reports(), &take.sources);
        outcome
    }

    /// Runs `work`, which takes `count` frames, under one progress bar.
    pub fn follow(&self, count: usize, work: impl FnOnce() -> Done) -> Done {
        let Self { progress, due, begun, .. } = self;
        let share = || {
            let latest = progress.share_of(due.load(Relaxed) as f64);
            (begun.load(Relaxed).saturating_sub(1) as f64 + latest) / count as f64
        };
        progress::with_bar(self.picture.quiet, share, work)?;
        if self.picture.stats {
            let frames = self.begun.load(Relaxed);
            let rays = self.progress.rays.load(Relaxed);
            say(format!("frames {}\nrays {}", grouped(frames), grouped(rays)));
            session::show_devices();
        }
        Ok(())
    }
}

/// Removes a journal whose work is done, or tells how to go on from it.
pub fn settle(outcome: Done, journal: &Journal, frames: impl IntoIterator<Item = u32>) -> Done {
    if outcome.is_ok() {
        journal.close(frames);
        return outcome;
    }
    let places: Vec<String> = journal.places().iter().map(|folder| folder.display().to_string()).collect();
    if !places.is_empty() {
        say(format!("the work so far is kept in {}; add `--resume` to go on", places.join(" and ")));
    }
    outcome
}
