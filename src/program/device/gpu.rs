//! The GPU that a command has started, and what the user is told of it.

use super::PROCESSOR;
use rts::language::diag::words::{duration, printable};
use rts::sync::lock;
use rts::tracer::film::Film;
use rts::tracer::gpu::{Adapter, Gpu, Outcome, Patience};
use rts::tracer::integrator::{Accelerator, Progress, Shot};
use rts::tracer::lanes::Obstacle;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::time::Instant;

struct Started {
    gpu: Gpu,
    tell: Box<dyn Fn(String) + Send + Sync>,
    /// What was told last, unless the GPU has rendered since. A film says it once, and not for each frame.
    told: Mutex<Option<Obstacle>>,
    has_refused: AtomicBool,
}

static STARTED: OnceLock<Started> = OnceLock::new();

/// Drivers complain on standard error about displays, which rts has no use for. Nothing else is under way meanwhile.
#[cfg(unix)]
fn hushed<T>(work: impl FnOnce() -> T) -> T {
    let both = rustix::io::fcntl_dupfd_cloexec(std::io::stderr(), 0).ok().zip(std::fs::File::create("/dev/null").ok());
    let Some((stderr, nowhere)) = both else { return work() };
    let _ = rustix::stdio::dup2_stderr(nowhere);
    let result = work();
    let _ = rustix::stdio::dup2_stderr(stderr);
    result
}

#[cfg(not(unix))]
fn hushed<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// The name and the details of each, the best first.
pub fn adapters() -> Vec<(String, String)> {
    hushed(Adapter::all).iter().map(|adapter| (adapter.name(), adapter.details())).collect()
}

/// Its error is a message and a help.
pub fn start(wanted: &str, tell: Box<dyn Fn(String) + Send + Sync>) -> Result<(), (String, &'static str)> {
    let gpu = Gpu::choose(&hushed(Adapter::all), wanted)?;
    STARTED.get_or_init(|| Started { gpu, tell, told: Mutex::default(), has_refused: false.into() });
    Ok(())
}

struct Waiting;
struct Hurrying;

impl Accelerator for Waiting {
    fn expose(&self, shot: &Shot, film: &mut Film, samples: u32, progress: &Progress, until: Option<Instant>) -> bool {
        let Some(Started { gpu, tell, told, has_refused }) = STARTED.get() else { return false };
        let Outcome::Refused(obstacle) = gpu.try_expose(shot, (film, samples), (progress, until), Patience::Waits)
        else {
            lock(told).take_if(|_| !progress.stop.load(Relaxed));
            return true;
        };
        has_refused.store(true, Relaxed);
        if lock(told).replace(obstacle.clone()).is_none_or(|last| last != obstacle) {
            tell(printable(&format!("rendering on the processor: {obstacle}")).to_string());
        }
        false
    }
}

impl Accelerator for Hurrying {
    fn expose(&self, shot: &Shot, film: &mut Film, samples: u32, progress: &Progress, until: Option<Instant>) -> bool {
        let willing = STARTED.get().filter(|started| lock(&started.told).is_none());
        willing.is_some_and(|Started { gpu, .. }| {
            gpu.try_expose(shot, (film, samples), (progress, until), Patience::Hurries) == Outcome::Rendered
        })
    }
}

pub fn accelerator() -> Option<&'static dyn Accelerator> {
    STARTED.get().and(Some(&Waiting))
}

pub fn hurried_accelerator() -> Option<&'static dyn Accelerator> {
    STARTED.get().and(Some(&Hurrying))
}

pub fn used() -> Option<Vec<String>> {
    let Started { gpu, has_refused, .. } = STARTED.get()?;
    let own = gpu.tally().has_rendered.then(|| format!("gpu {}", printable(&gpu.name)));
    Some(own.into_iter().chain(has_refused.load(Relaxed).then(|| PROCESSOR.into())).collect::<Vec<_>>())
        .filter(|all| !all.is_empty())
}

pub fn is_compiling() -> bool {
    STARTED.get().is_some_and(|started| started.gpu.tally().is_compiling)
}

pub fn shader_stats() -> Option<String> {
    let tally = STARTED.get()?.gpu.tally();
    Some(format!("shaders {}, compiled in {}", tally.shaders, duration(tally.compiling)))
}
