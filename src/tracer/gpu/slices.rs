//! Cuts a pass's work into dispatches that are short enough for a desktop to stay alive, and for a save to end them.

use super::Patience;
use super::device::VECTOR;
use super::link::{Halt, Link, Shader};
use crate::tracer::integrator::{Capacities, Dispatcher, Pass, Progress, Run};
use crate::tracer::lanes::{Obstacle, Recording, Terms};
use glam::Vec4;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use web_time::{Duration, Instant};

/// How long a dispatch should take.
const SLICE: Duration = Duration::from_millis(30);
/// Longer runs keep a group no busier.
const LONGEST_RUN: u32 = 64;
/// More at once would only take the host's memory.
const MOST_PIXELS: f64 = (1 << 20) as f64;
/// WebGPU dispatches 65,535 groups at most.
const MOST_RUNS: usize = 1 << 21;

/// A real GPU takes as long over a few samples as over some thousands.
fn least_pace(link: &Link) -> f64 {
    if link.is_software { 256.0 } else { 16_384.0 }
}

/// A pass, as it stands on the GPU.
pub struct Loaded {
    pub shader: Arc<Shader>,
    /// As [`Recording::scratch`].
    scratch: u32,
    capacities: Capacities,
    /// How many samples take a [`SLICE`].
    pace: f64,
    /// The most samples that one invocation has fuel for.
    longest_run: u32,
}

impl Loaded {
    /// `last` is the one before it, whose needs are likely to hold, and whose pace is too if the shader is the same.
    pub fn new(
        link: &mut Link,
        pass: &Pass,
        capacities: Option<Capacities>,
        last: Option<&Self>,
        (progress, patience): (&Progress, Patience),
    ) -> Result<Self, Halt> {
        let least = Capacities::of(pass);
        let capacities = capacities.unwrap_or_else(|| last.map_or(least, |last| last.capacities.at_least(least)));
        let until = (patience == Patience::Hurries).then(|| Instant::now() + SLICE);
        let terms = Terms { is_software: link.is_software, stop: progress.stop.clone(), until };
        let was_empty = link.heap.words() == 0;
        let mut recording = pass.record(&mut link.heap, capacities, &terms);
        // The heap may be full of earlier scenes' tables.
        if !was_empty && (!link.has_room_for_heap() || matches!(recording, Err(Obstacle::Size))) {
            link.start_over();
            recording = pass.record(&mut link.heap, capacities, &terms);
        }
        let recording = recording?.ok_or(if until.is_some() { Halt::NotReady } else { Halt::Stopped })?;
        let scratch = recording.scratch;
        let shader = link.load(recording, patience)?;
        let alike = last.filter(|last| Arc::ptr_eq(&last.shader, &shader));
        let pace = alike.map_or(0.0, |last| last.pace / 2.0).max(least_pace(link));
        Ok(Self { shader, scratch, capacities, pace, longest_run: LONGEST_RUN })
    }
}

pub struct Slices<'a> {
    pub link: &'a mut Link,
    pub pass: &'a Pass<'a>,
    pub loaded: &'a mut Loaded,
    pub progress: &'a Progress,
    /// Why [`Dispatcher::add`] has given `None`.
    pub halt: Option<Halt>,
}

impl Dispatcher for Slices<'_> {
    fn pace(&self) -> f64 {
        self.loaded.pace
    }

    fn breadth(&self) -> usize {
        // Long runs keep a group busy and spare copying, but a real GPU needs many groups first.
        let least = if self.link.is_software { 1.0 } else { self.loaded.pace.min(f64::from(1 << 18)) };
        let longest_run = self.pass.shot.settings.samples().min(16);
        (self.loaded.pace / f64::from(longest_run)).clamp(least, MOST_PIXELS) as usize
    }

    fn add(&mut self, runs: &[Run], outputs: &mut [Vec4]) -> Option<()> {
        self.add_all(runs, outputs).map_err(|halt| self.halt = Some(halt)).ok()
    }
}

impl Slices<'_> {
    fn add_all(&mut self, mut runs: &[Run], mut outputs: &mut [Vec4]) -> Result<(), Halt> {
        let each = self.pass.outputs();
        while !runs.is_empty() {
            let mut samples = 0.0;
            let is_in_time = |[.., count]: &&Run| {
                samples += f64::from(*count.min(&self.loaded.longest_run));
                samples < 2.0 * self.loaded.pace
            };
            let count = runs.iter().take(self.most_runs()?).take_while(is_in_time).count().max(1);
            let (own, rest) = outputs.split_at_mut(count * each);
            self.add_together(&runs[..count], own)?;
            (runs, outputs) = (&runs[count..], rest);
        }
        Ok(())
    }

    /// How many invocations the buffers have room for.
    fn most_runs(&self) -> Result<usize, Obstacle> {
        let vectors = u64::from(self.loaded.scratch).max(self.pass.outputs() as u64);
        let groups = Link::LARGEST_BUFFER / (VECTOR * vectors * u64::from(Recording::GROUP));
        if groups == 0 { Err(Obstacle::Size) } else { Ok((groups as usize * Recording::GROUP as usize).min(MOST_RUNS)) }
    }

    /// A dispatch that runs out of something is made again with more of that, or with shorter runs.
    fn add_together(&mut self, runs: &[Run], outputs: &mut [Vec4]) -> Result<(), Halt> {
        let longest = runs.iter().map(|[.., count]| *count).max().unwrap_or(0);
        let mut done = 0;
        while done < longest {
            let length = self.loaded.longest_run.min(longest - done);
            let rest = |&[x, y, first, count]: &Run| [x, y, first + done, count.saturating_sub(done)];
            if runs.len() > self.most_runs()? {
                return self.add_all(&runs.iter().map(rest).collect::<Vec<_>>(), outputs);
            }
            let slice: Vec<Run> =
                runs.iter().map(rest).map(|[x, y, first, count]| [x, y, first, count.min(length)]).collect();
            self.link.wait_for(&self.loaded.shader, &self.progress.stop)?;
            let start = Instant::now();
            let status =
                self.link.dispatch((&self.loaded.shader, self.loaded.scratch), &slice, outputs, &self.progress.stop)?;
            if status.faults == 0 {
                done += length;
                self.progress.rays.fetch_add(status.rays.into(), Relaxed);
                self.note_pace(slice.iter().map(|[.., count]| f64::from(*count)).sum(), start.elapsed());
            } else if let Some(capacities) = self.loaded.capacities.grown(status.faults) {
                *self.loaded = Loaded::new(
                    self.link,
                    self.pass,
                    Some(capacities?),
                    Some(self.loaded),
                    (self.progress, Patience::Waits),
                )?;
            } else if length > 1 {
                self.loaded.longest_run = length / 2;
            } else {
                return Err(Obstacle::Patience.into());
            }
        }
        Ok(())
    }

    /// A dispatch that is small and quick tells little, since its time is mostly waiting.
    fn note_pace(&mut self, samples: f64, time: Duration) {
        let pace = &mut self.loaded.pace;
        let measured = samples * SLICE.div_duration_f64(time);
        *pace = if time > SLICE { measured } else { measured.min(4.0 * samples).max(*pace) }.max(least_pace(self.link));
    }
}
