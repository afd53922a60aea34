//! Keeps the frame that a film or a shard is working on in its journal, and goes on from there.

use super::checkpoint::{Checkpoints, Pause};
use crate::program::failure::{Done, Failure};
use crate::program::parts::{Entry, Journal};
use rts::disk::reason;
use rts::language::formats::part::{self, Frame, Header};
use rts::stderr::say;
use rts::tracer::integrator::{Progress, Shot};
use std::sync::Once;

pub struct FrameInHand<'a> {
    /// The frame, and then any twin and passes that a shard renders with it.
    pub frames: Vec<Frame>,
    journal: &'a Journal,
    entry: Entry,
    /// All that its pixels depend on.
    source: &'a str,
    /// The samples that the journal has. A run that starts afresh leaves them alone until it has more.
    kept_samples: f64,
    checkpoints: Checkpoints,
}

fn samples_in(frames: &[Frame]) -> f64 {
    frames.iter().map(|frame| frame.film.samples()).sum()
}

impl<'a> FrameInHand<'a> {
    /// `frames` have no sample yet. If it `resumes`, they get those that the journal has.
    pub fn new(mut frames: Vec<Frame>, journal: &'a Journal, source: &'a str, resumes: bool) -> Done<Self> {
        let entry = Entry::Unfinished(frames[0].number);
        let kept = journal.recall(entry, source).and_then(|bytes| part::unpack(&bytes, frames.len()).ok());
        let kept = kept.unwrap_or_default();
        let kept_samples = samples_in(&kept);
        if resumes {
            frames.iter_mut().zip(kept).for_each(|(frame, kept)| frame.film = kept.film);
        }
        Ok(Self { frames, journal, entry, source, kept_samples, checkpoints: Checkpoints::start()? })
    }

    /// Finishes each of the frames with its shot.
    pub fn expose(&mut self, shots: &[Shot], progress: &Progress) -> Done {
        for (index, shot) in shots.iter().enumerate() {
            loop {
                match self.checkpoints.expose(shot, &mut self.frames[index].film, progress, None) {
                    Pause::Finished => break,
                    Pause::SaveIsDue => self.save(),
                    Pause::Stopped | Pause::OutOfTime => return Err(self.interrupt()),
                }
            }
        }
        Ok(())
    }

    pub fn interrupt(&mut self) -> Failure {
        if self.checkpoints.is_worth_keeping() {
            self.save();
        }
        Failure::Interrupted
    }

    fn save(&mut self) {
        static WARNING: Once = Once::new();
        let samples = samples_in(&self.frames);
        self.checkpoints.save(|| {
            if samples <= self.kept_samples {
                return;
            }
            // The journal's seal says what the samples are of, so the header need not.
            let packed = part::pack(&Header::default(), &self.frames);
            match packed.and_then(|bytes| self.journal.keep(self.entry, self.source, &bytes)) {
                Ok(()) => self.kept_samples = samples,
                Err(error) => WARNING.call_once(|| say(format!("the work so far cannot be kept: {}", reason(&error)))),
            }
        });
    }
}
