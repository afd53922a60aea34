//! Rendering on a GPU.

use super::{Error, Options};
use crate::sync::lock;
use crate::tracer::film::Film;
use crate::tracer::gpu::{self, Outcome, Patience};
use crate::tracer::integrator::{Accelerator, Progress, Shot};
use std::sync::{Arc, Mutex};
use std::time::Instant;

/// A GPU that has been started. It keeps its shaders, so use one for all the frames of a film. Its clones are all one.
#[derive(Clone)]
pub struct Gpu(Arc<Started>);

struct Started {
    gpu: gpu::Gpu,
    refusal: Mutex<Option<String>>,
}

impl Gpu {
    /// The best that the machine has.
    pub fn best() -> Result<Self, Error> {
        Self::named("")
    }

    /// By its number in `rts devices`, or a part of its name.
    pub fn named(wanted: &str) -> Result<Self, Error> {
        let gpu =
            gpu::Gpu::choose(&gpu::Adapter::all(), wanted).map_err(|(message, help)| Error::usage(message, help))?;
        Ok(Self(Arc::new(Started { gpu, refusal: Mutex::default() })))
    }

    /// As `rts devices` has it.
    pub fn name(&self) -> &str {
        &self.0.gpu.name
    }

    /// Why it has left the last picture to the processor, if it has.
    pub fn refusal(&self) -> Option<String> {
        lock(&self.0.refusal).clone()
    }
}

impl Options {
    /// Renders on a GPU. What that cannot render is left to the processor.
    pub fn gpu(mut self, gpu: &Gpu) -> Self {
        self.accelerator = Some(gpu.0.clone());
        self
    }
}

impl Accelerator for Started {
    fn expose(&self, shot: &Shot, film: &mut Film, samples: u32, progress: &Progress, until: Option<Instant>) -> bool {
        // The caller may be one of rayon's threads. That would take up other jobs while it holds the GPU, and those may
        // want the GPU too. A pool of its own cannot be starved by them.
        let expose = || self.gpu.try_expose(shot, (film, samples), (progress, until), Patience::Waits);
        let refusal = match apart(expose) {
            Outcome::Refused(obstacle) => Some(obstacle.to_string()),
            _ => None,
        };
        let is_rendered = refusal.is_none();
        *lock(&self.refusal) = refusal;
        is_rendered
    }
}

/// Does some work outside the caller's pool, while the caller does nothing else.
fn apart<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    if rayon::current_thread_index().is_none() {
        return work();
    }
    let pool = rayon::ThreadPoolBuilder::new().build().expect("the system has room for some threads");
    let outcome = std::thread::scope(|scope| scope.spawn(|| pool.install(work)).join());
    outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
