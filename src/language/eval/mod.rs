//! From a script to a scene: resolves names, runs, and builds the world.

mod blur;
mod bytecode;
mod code;
mod memory;
mod notes;
mod reel;
mod reports;
mod resolve;
mod run;
mod scene;
mod signature;
mod staging;
mod units;
mod warnings;

pub use memory::Memory;
pub use notes::Relay;
pub use reel::Reel;
pub use resolve::{Seen, Sight};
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
use reel::{animation_in, is_framing};
use reports::{Reports, missing_field, misspelt, slice_assigned, unreadable};
use resolve::Loader;
use run::{Machine, Placings};
use std::path::Path;
use std::sync::Arc;
use web_time::{Duration, Instant};

/// The stack that the limits on nesting were set for: of brackets and chains in the text, and of values inside one another.
/// Only what is used of it takes memory.
const STACK: usize = 128 << 20;

thread_local! {
    static IS_DEEP: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// Runs `work` on a thread with room for the deepest script that the limits allow, which may be this one.
/// WebAssembly has no other thread, and a browser stops it cleanly if its stack runs out.
pub fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    if IS_DEEP.get() || cfg!(target_family = "wasm") {
        return work();
    }
    let work = || {
        IS_DEEP.set(true);
        work()
    };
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
    /// How far into that frame it is, as a share of it. Only a shutter's moments have any.
    pub lag: f64,
    /// The film that the frame is of, if that is known already.
    pub reel: Option<Reel>,
    pub limits: Limits,
}

impl Options {
    /// The value of `frame`.
    fn instant(&self) -> f64 {
        f64::from(self.frame) + self.lag
    }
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
        let Loader { sources, reports, .. } = Loader::load(host, Clock::default(), script, None);
        Evaluation { reports: reports.finish(&sources), sources, ..Evaluation::default() }
    })
}

pub fn evaluate(path: &Path, host: &dyn Host, options: &Options) -> Evaluation {
    with_deep_stack(|| {
        // A frame of a film may take several runs, and a blurred one many.
        let start = Instant::now();
        let may_be_film = host
            .script(path)
            .is_ok_and(|script| ["animation", "shutter"].iter().any(|word| script.source.text.contains(word)));
        let reading = start.elapsed();
        let mut memory = may_be_film.then(Memory::default);
        let evaluation = Runner { path, host, memory: memory.as_mut() }.evaluate(options, &mut |_, _| {});
        Evaluation { reading, ..evaluation }
    })
}

/// `inspect` is shown the name and the value of each `let` and `param` at the top of a file.
pub fn evaluate_with(
    path: &Path,
    host: &dyn Host,
    options: &Options,
    inspect: &mut (dyn FnMut(Span, &Value) + Send),
) -> Evaluation {
    with_deep_stack(|| Runner { path, host, memory: None }.evaluate(options, inspect))
}

impl Memory {
    /// As [`evaluate`], but what has not changed since the last call is not run again.
    pub fn evaluate(&mut self, path: &Path, host: &dyn Host, options: &Options) -> Evaluation {
        self.evaluate_with(path, host, options, &mut |_, _| {})
    }

    /// Likewise for [`evaluate_with`].
    pub fn evaluate_with(&mut self, path: &Path, host: &dyn Host, options: &Options, inspect: Inspect) -> Evaluation {
        Runner { path, host, memory: Some(self) }.evaluate(options, inspect)
    }

    /// What [`Options::reel`] takes, so that each frame of a film need not find it again.
    pub fn survey(&mut self, path: &Path, host: &dyn Host, options: &Options) -> Reel {
        Runner { path, host, memory: Some(self) }.survey(options)
    }
}

struct Runner<'a> {
    path: &'a Path,
    host: &'a dyn Host,
    memory: Option<&'a mut Memory>,
}

type Inspect<'a> = &'a mut dyn FnMut(Span, &Value);

impl Runner<'_> {
    fn evaluate(mut self, options: &Options, inspect: Inspect) -> Evaluation {
        let mut needs_reel = options.reel.is_none() && options.frame > 0;
        let mut evaluation = Evaluation::default();
        if !needs_reel {
            // Frame 0 needs to know nothing of the others, unless its camera frames them all.
            evaluation = self.run(options, inspect, |placed, is_sound, machine| {
                let is_film = options.reel.is_none() && animation_in(&placed.assembly).is_some();
                needs_reel = is_sound
                    && is_film
                    && scene::camera_in(&placed.assembly, machine).is_some_and(|it| is_framing(&it));
                (is_sound && !needs_reel).then(|| Scene::build(placed, machine, options))?
            });
        }
        if needs_reel {
            let options = Options { reel: Some(self.survey(options)), ..options.clone() };
            let silent = Relay::silent(self.host);
            let host = if options.frame == 0 { &silent } else { self.host };
            let mut again = Runner { path: self.path, host, memory: self.memory.as_deref_mut() };
            let build = |placed, is_sound: bool, machine: &mut Machine| {
                is_sound.then(|| Scene::build(placed, machine, &options))?
            };
            evaluation = again.run(&options, inspect, build);
        }
        let host = self.host;
        let mut evaluation = self.blur(evaluation, options);
        // Callers take no scene and no error to mean that they have cancelled.
        let has_errors = evaluation.reports.iter().any(Diagnostic::is_error);
        if evaluation.scene.is_none() && !has_errors && !host.is_cancelled() {
            evaluation.reports.insert(0, unexplained());
        }
        if options.viewpoint != Viewpoint::default() {
            evaluation.scene = evaluation.scene.map(|scene| scene.seen_from(options.viewpoint));
        }
        evaluation
    }

    /// Runs one frame. `finish` is given what that has placed, and whether it had no mistake.
    fn run(
        &mut self,
        options: &Options,
        inspect: Inspect,
        finish: impl FnOnce(Placings, bool, &mut Machine) -> Option<Scene>,
    ) -> Evaluation {
        let Self { path, host, .. } = *self;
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
        let clock = options.reel.unwrap_or_default().clock(options.instant());
        let addresses = self.memory.as_deref_mut().map(Memory::begin_run);
        let Loader { program, sources, mut reports, unused, params, lets, .. } =
            Loader::load(host, clock, &script, addresses);
        let is_resolved = !reports.has_errors();
        if is_resolved {
            options
                .set
                .iter()
                .filter_map(|(name, _)| unknown_param(name, &params))
                .for_each(|mistake| reports.add(mistake));
        }
        let mut machine = Machine::new((&program, &sources), host, options, reports, self.memory.as_deref_mut());
        let (placed, has_ended) = machine
            .run(|globals| lets.iter().for_each(|(name, global)| inspect(*name, &globals[*global as usize].value)));
        let is_sound = has_ended && !machine.reports.has_errors() && !host.is_cancelled();
        machine.memory().filter(|_| is_sound).into_iter().for_each(Memory::forget_the_rest);
        let running = start.elapsed();
        // A file that places no shape and no camera is one of parts, whose names are there for others to use.
        let is_scene = placed.assembly.shapes.count() > 0 || placed.assembly.node("camera").is_some();
        let scene = finish(placed, is_sound, &mut machine);
        let mut reports = std::mem::take(&mut machine.reports);
        drop(machine);
        if is_resolved && options.reel.is_some() {
            let mistakes = reports.list.iter_mut().filter(|report| report.is_error() && report.code != Code::BadSet);
            mistakes.for_each(|mistake| mistake.message = format!("in frame {}, {}", options.frame, mistake.message));
        }
        if is_scene && scene.is_some() {
            unused.into_iter().for_each(|warning| reports.add(warning));
        }
        Evaluation {
            reports: reports.finish(&sources),
            sources,
            scene,
            reading,
            running,
            building: start.elapsed() - running,
        }
    }
}

pub fn past_the_end(frame: u32, frames: u32) -> Diagnostic {
    let message = format!("there is no frame {frame}: the `animation` has frames 0 to {}", frames - 1);
    Diagnostic::error(Code::Usage, message, "ask for an earlier frame, or raise `frames`")
}

fn unexplained() -> Diagnostic {
    let help = "this is a fault in rts: please report it with the script; `print(…)` shows how far that gets";
    Diagnostic::error(Code::Internal, "the script failed, and rts cannot say why", help)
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
