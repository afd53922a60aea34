//! Pauses a render about once a minute so that its work can be saved, in case the program is killed.

use crate::program::failure::{Done, Failure};
use crate::program::signals;
use rts::language::diag::Code;
use rts::tracer::film::Film;
use rts::tracer::integrator::{Progress, Shot};
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

const INTERVAL: Duration = Duration::from_secs(60);
/// A huge picture or a slow disk stretches the interval, so that saving takes at most one part in this many.
const WORK_FOR_EACH_SAVE: u32 = 50;
/// A disk that stalls once must not put the next save off for hours.
const MOST_STRETCH: u32 = 10;
/// Work that took less is not worth a file, if whoever ends it is there to start it again.
const WORTH_KEEPING: Duration = Duration::from_secs(1);

/// Why an exposure has returned.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pause {
    Finished,
    Stopped,
    OutOfTime,
    /// It goes on after [`Checkpoints::save`].
    SaveIsDue,
}

pub struct Checkpoints {
    start: Instant,
    interval: Duration,
    due: Instant,
}

impl Checkpoints {
    pub fn start() -> Done<Self> {
        let interval = match std::env::var("RTS_CHECKPOINT") {
            Ok(text) if !text.is_empty() => humantime::parse_duration(&text).map_err(|_| {
                Failure::new(Code::Usage, "`RTS_CHECKPOINT` is not a length of time", "write it as in 30s, 5m or 1h")
            })?,
            _ => INTERVAL,
        };
        let interval = interval.clamp(Duration::from_millis(10), Duration::from_hours(24 * 365));
        let start = Instant::now();
        Ok(Self { start, interval, due: start + interval })
    }

    /// Improves the film pass by pass. However near the deadline, every pixel gets a sample.
    pub fn expose(&mut self, shot: &Shot, film: &mut Film, progress: &Progress, deadline: Option<Instant>) -> Pause {
        let samples_before = progress.samples.load(Relaxed);
        while let Some(samples) = shot.next_pass(film, deadline.is_some()) {
            let deadline = deadline.filter(|_| samples > 1);
            let until = deadline.map_or(self.due, |deadline| deadline.min(self.due));
            if shot.expose(film, samples, progress, Some(until)) {
                continue;
            }
            if progress.stop.load(Relaxed) {
                return Pause::Stopped;
            }
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Pause::OutOfTime;
            }
            if progress.samples.load(Relaxed) > samples_before {
                return Pause::SaveIsDue;
            }
            // The interval was too short to begin a tile in.
            self.due = Instant::now() + self.start.elapsed().clamp(self.interval, self.interval.max(INTERVAL));
        }
        Pause::Finished
    }

    pub fn save(&mut self, write: impl FnOnce()) {
        let start = Instant::now();
        write();
        let wait = (start.elapsed() * WORK_FOR_EACH_SAVE).clamp(self.interval, self.interval * MOST_STRETCH);
        self.due = Instant::now() + wait;
    }

    /// Whether the work since the start deserves a file, now that it will not become a picture.
    pub fn is_worth_keeping(&self) -> bool {
        self.start.elapsed() > WORTH_KEEPING.min(self.interval) || signals::is_ended_by_system()
    }
}
