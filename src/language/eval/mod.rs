//! From a script to a scene: resolves names, runs, and builds the world.

mod code;
mod reel;
mod reports;
mod resolve;
mod run;
mod scene;
mod signature;
mod units;
mod warnings;

pub use reel::{Reel, Silent};
pub use run::{Param, ParamValue};
pub use scene::Scene;

use crate::language::diag::{
    Code, Diagnostic,
    words::{duration, excerpt, grouped},
};
use crate::language::source::{Sources, Span};
use crate::language::syntax::Script;
use crate::language::value::{Animation, Host, Limits, Value};
use crate::tracer::integrator::{Method, Viewpoint};
use reel::is_framing;
use reports::{Reports, missing_field, misspelt, unreadable};
use resolve::Loader;
use run::Machine;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The stack that the limits on nesting and on calls were set for. Only what is used of it takes memory,
/// but Linux refuses one that is larger than the machine's memory, which may be half a gigabyte.
const STACK: usize = 384 << 20;

/// Runs `work` on a thread with room for the deepest script that the limits allow.
pub fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, work);
        thread
            .expect("the system has room for a large stack")
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// The values of `frame`, `time` and `progress`.
#[derive(Clone, Copy, Default)]
pub struct Clock {
    pub frame: f64,
    pub time: f64,
    pub progress: f64,
}

/// What the command line says over a scene.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The name of a `param`, and its value as text.
    pub set: Vec<(String, String)>,
    /// Likewise from the controls of a preview. These give way where they do not fit, and keep every `param` in its range.
    pub tuned: Vec<(String, String)>,
    pub viewpoint: Viewpoint,
    pub size: Option<(u32, u32)>,
    pub samples: Option<u32>,
    pub noise: Option<f32>,
    pub method: Option<Method>,
    pub seed: Option<u32>,
    /// The output has no alpha, so it shows the background even if the image is `transparent`.
    pub opaque: bool,
    pub denoise: bool,
    pub frame: u32,
    /// The film that the frame is of, if that is known already.
    pub reel: Option<Reel>,
    pub limits: Limits,
}

#[derive(Default)]
pub struct Evaluation {
    pub sources: Sources,
    /// Errors first, each in the order of the text.
    pub reports: Vec<Diagnostic>,
    /// There is none after an error, or if the host cancelled.
    pub scene: Option<Scene>,
    /// The time taken to read the main file, to run, and to build the trees.
    pub reading: Duration,
    pub running: Duration,
    pub building: Duration,
}

impl Evaluation {
    /// What it cost, as `--stats` tells it.
    pub fn stats(&self) -> [String; 4] {
        let shapes = self.scene.as_ref().map_or(0, |scene| scene.world.count);
        [
            format!("shapes {}", grouped(shapes)),
            format!("parse {}", duration(self.reading)),
            format!("evaluate {}", duration(self.running)),
            format!("build {}", duration(self.building)),
        ]
    }
}

/// The mistakes that show without running: those of syntax and of names.
pub fn resolve(script: &Arc<Script>, host: &dyn Host) -> Evaluation {
    with_deep_stack(|| {
        let Loader { sources, reports, .. } = Loader::load(host, Clock::default(), script);
        Evaluation { sources, reports: reports.finish(), ..Evaluation::default() }
    })
}

pub fn evaluate(path: &Path, host: &dyn Host, options: &Options) -> Evaluation {
    evaluate_with(path, host, options, &mut |_, _| {})
}

/// `inspect` is shown the name and the value of each `let` and `param` at the top of a file.
pub fn evaluate_with(
    path: &Path,
    host: &dyn Host,
    options: &Options,
    inspect: &mut (dyn FnMut(Span, &Value) + Send),
) -> Evaluation {
    let mut evaluation = with_deep_stack(|| {
        let surveyed = || Options { reel: Some(Reel::survey(path, host, options)), ..options.clone() };
        if options.reel.is_some() {
            return run_frame(path, host, options, inspect);
        } else if options.frame > 0 {
            return run_frame(path, host, &surveyed(), inspect);
        }
        // Frame 0 needs to know nothing of the others, unless its camera frames them all.
        let first = run_frame(path, host, options, inspect);
        if !first.scene.as_ref().is_some_and(|it| it.reel.animation.is_some() && is_framing(&it.camera.settings)) {
            return first;
        }
        drop(first);
        run_frame(path, &Silent(host), &surveyed(), &mut |_, _| {})
    });
    if options.viewpoint != Viewpoint::default() {
        evaluation.scene = evaluation.scene.map(|scene| scene.seen_from(options.viewpoint));
    }
    evaluation
}

/// What [`Options::reel`] takes, so that each frame of a film need not find it again.
pub fn survey(path: &Path, host: &dyn Host, options: &Options) -> Reel {
    with_deep_stack(|| Reel::survey(path, host, options))
}

fn run_frame(
    path: &Path,
    host: &dyn Host,
    options: &Options,
    inspect: &mut (dyn FnMut(Span, &Value) + Send),
) -> Evaluation {
    if let Some(Animation { frames, .. }) = options.reel.and_then(|reel| reel.animation)
        && options.frame >= frames
    {
        return Evaluation { reports: vec![past_the_end(options.frame, frames)], ..Evaluation::default() };
    }
    let start = Instant::now();
    let script = match host.script(path) {
        Ok(script) => script,
        Err(error) => {
            let reports = vec![unreadable(&path.to_string_lossy(), &error, Span::default())];
            return Evaluation { reports, ..Evaluation::default() };
        }
    };
    let (reading, start) = (start.elapsed(), Instant::now());
    let clock = options.reel.unwrap_or_default().clock(options.frame);
    let Loader { program, sources, mut reports, unused, params, lets, .. } = Loader::load(host, clock, &script);
    let is_sound = !reports.has_errors();
    if is_sound {
        options
            .set
            .iter()
            .filter_map(|(name, _)| unknown_param(name, &params))
            .for_each(|mistake| reports.add(mistake));
    }
    let mut machine = Machine::new(&program, &sources, host, options, reports);
    let placed =
        machine.run(|globals| lets.iter().for_each(|(name, global)| inspect(*name, &globals[*global as usize].value)));
    let placed = placed.filter(|_| !machine.reports.has_errors() && !host.is_cancelled());
    let running = start.elapsed();
    // A file that places no shape and no camera is one of parts, whose names are there for others to use.
    let is_scene = placed.as_ref().is_some_and(|placed| placed.shapes.count() > 0 || placed.node("camera").is_some());
    let scene = placed.and_then(|placed| Scene::build(placed, &mut machine, options));
    let mut reports = machine.reports;
    if is_sound && options.reel.is_some() {
        let mistakes = reports.list.iter_mut().filter(|report| report.is_error() && report.code != Code::BadSet);
        mistakes.for_each(|mistake| mistake.message = format!("in frame {}, {}", options.frame, mistake.message));
    }
    if is_scene && scene.is_some() {
        unused.into_iter().for_each(|warning| reports.add(warning));
    }
    Evaluation { sources, reports: reports.finish(), scene, reading, running, building: start.elapsed() - running }
}

pub fn past_the_end(frame: u32, frames: u32) -> Diagnostic {
    let message = format!("there is no frame {frame}: the `animation` has frames 0 to {}", frames - 1);
    Diagnostic::error(Code::Usage, message, "ask for an earlier frame, or raise `frames`")
}

fn unknown_param(name: &str, params: &[std::rc::Rc<str>]) -> Option<Diagnostic> {
    let names: Vec<&str> = params.iter().map(|name| &**name).collect();
    let message = format!("`--set` names `{}`, but the scene has no such `param`", excerpt(name));
    match names.contains(&name) {
        true => None,
        false if names.is_empty() => {
            Some(Diagnostic::error(Code::BadSet, message, format!("write `param {name} = …` in the scene")))
        }
        false => {
            Some(Diagnostic { fix: None, ..misspelt(Code::BadSet, message, name, Span::default(), &names, "it has") })
        }
    }
}
