//! Runs a frame again for each moment at which its shutter is open.
//!
//! A top-level statement that keeps its result from one moment to the next stands still, and its shapes are compiled once.

use super::scene::{check_volumes, too_many_shapes};
use super::staging::Staging;
use super::{Evaluation, Memory, Options, Relay, Runner, Scene};
use crate::language::diag::{Code, Diagnostic, words::grouped};
use crate::language::source::Span;
use crate::language::value::Limits;
use crate::tracer::integrator::Shutter;
use crate::tracer::tape::Compiled;
use crate::tracer::world::{Group, Motion, Object, World};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::sync::Arc;

/// The most shapes that all the moments together may add. A scene in which more moves gets fewer moments.
const MOST_COPIES: u64 = 4_000_000;
const FEWEST_MOMENTS: u64 = 4;

/// What one run has placed.
struct Take {
    staging: Staging,
    /// As [`super::run::Placings`] has them.
    version: u128,
    origins: Vec<(usize, u128)>,
    shapes: Group,
    functions: Vec<(Arc<Compiled>, Span)>,
}

/// Why a scene cannot be blurred.
enum Failure {
    /// A moment has mistakes.
    Run(Box<Evaluation>),
    /// The moments do not fit in a world.
    Limit(Box<Diagnostic>),
}

impl Runner<'_> {
    /// Gives the scene of an evaluation its moments, or else takes the scene away and says why.
    pub(super) fn blur(self, mut evaluation: Evaluation, options: &Options) -> Evaluation {
        let is_open =
            |scene: &&mut Scene| scene.camera.settings.shutter > 0.0 && !scene.settings.method.is_of_one_surface();
        let Some(scene) = evaluation.scene.as_mut().filter(is_open) else { return evaluation };
        let mut own_memory = Memory::default();
        let memory = Some(self.memory.unwrap_or(&mut own_memory));
        let mut runner = Runner { path: self.path, host: &Relay::silent(self.host), memory };
        let start = web_time::Instant::now();
        match runner.takes(scene, options).and_then(|takes| set_in_motion(scene, takes).map_err(Failure::Limit)) {
            Ok(()) => {}
            Err(Failure::Run(failed)) => return *failed,
            Err(Failure::Limit(mut mistake)) => {
                mistake.message = format!("while the `shutter` is open, {}", mistake.message);
                mistake.help += "; or set `shutter: 0`";
                let camera = evaluation.sources.plain(scene.camera_word.unwrap_or_default());
                evaluation.reports.insert(0, mistake.at(camera));
                evaluation.scene = None;
            }
        }
        evaluation.building += start.elapsed();
        evaluation
    }

    fn takes(&mut self, scene: &Scene, options: &Options) -> Result<Vec<Take>, Failure> {
        let reel = Some(scene.reel);
        let mut take =
            |share: f64| self.take(&Options { lag: share * scene.camera.settings.shutter, reel, ..options.clone() });
        let (first, middle) = (take(0.0)?, take(0.5)?);
        let affordable = MOST_COPIES / copies(&first.shapes, &middle.shapes).max(1);
        let countable = countable_moments(&first, &middle);
        drop((first, middle));
        let most = affordable.min(countable).clamp(FEWEST_MOMENTS, u32::MAX.into());
        let times = Shutter::times(&scene.settings, most as u32);
        if times.len() as u64 > countable {
            let most = grouped(Limits::INSTANCES);
            let message = format!("the moving shapes add up to more than the limit of {most} shapes");
            let help = "each counts once for each moment: place what stands still in statements of its own";
            return Err(Failure::Limit(Box::new(Diagnostic::error(Code::Limit, message, help))));
        }
        times.into_iter().map(take).collect()
    }

    fn take(&mut self, options: &Options) -> Result<Take, Failure> {
        let mut take = None;
        let mut evaluation = self.run(options, &mut |_, _| {}, |placed, is_sound, machine| {
            let staging = Staging::of(&placed.assembly, machine).filter(|_| is_sound)?;
            take = Some(Take {
                staging,
                version: placed.version,
                origins: placed.origins,
                shapes: placed.assembly.shapes,
                functions: std::mem::take(&mut machine.functions.all),
            });
            None
        });
        take.ok_or_else(|| {
            for mistake in evaluation.reports.iter_mut().filter(|report| report.is_error()) {
                mistake.help += "; while the `shutter` is open, `frame` has a fraction, which `floor(frame)` takes off";
            }
            Failure::Run(Box::new(evaluation))
        })
    }
}

/// A scene that is the same in all its takes stays a still.
fn set_in_motion(scene: &mut Scene, mut takes: Vec<Take>) -> Result<(), Box<Diagnostic>> {
    if takes.iter().all(|take| take.version == takes[0].version) {
        return Ok(());
    }
    let (shapes, motion) = merged(&takes);
    scene.add_functions(takes.iter_mut().flat_map(|take| std::mem::take(&mut take.functions)));
    let stagings: Vec<Staging> = takes.into_iter().map(|take| take.staging).collect();
    let worlds = World::in_motion(shapes, &motion).map_err(too_many_shapes)?;
    worlds.iter().try_for_each(check_volumes)?;
    scene.set_moments(worlds.iter().zip(&stagings));
    Ok(())
}

/// How many moments keep the shapes within their limit, going by what has moved between two runs.
fn countable_moments(earlier: &Take, later: &Take) -> u64 {
    let placed = later.shapes.objects().iter().zip(&later.origins);
    let moved = placed.filter(|(_, origin)| earlier.origins.binary_search(origin).is_err());
    let moving: u64 = moved.map(|(object, _)| object.count()).sum();
    let still = later.shapes.count() - moving;
    (Limits::INSTANCES - still).checked_div(moving).unwrap_or(u64::MAX)
}

/// How many shapes and placements a later run has made anew.
fn copies(earlier: &Group, later: &Group) -> u64 {
    let mut known = FxHashSet::default();
    let mut count_new = |root: &Group| {
        let mut count = 0;
        let mut waiting = vec![root];
        while let Some(group) = waiting.pop() {
            count += group.objects().len() as u64;
            waiting.extend(group.groups().filter(|inner| known.insert(std::ptr::from_ref(*inner))));
        }
        count
    };
    count_new(earlier);
    count_new(later)
}

/// The objects of all the takes in the order of their statements, and those that stand still only once.
fn merged(takes: &[Take]) -> (Group, Motion) {
    let mut by_statement = BTreeMap::<usize, Vec<(usize, u128, &Object)>>::new();
    for (moment, take) in takes.iter().enumerate() {
        for (object, (statement, version)) in take.shapes.objects().iter().zip(&take.origins) {
            by_statement.entry(*statement).or_default().push((moment, *version, object));
        }
    }
    let mut shapes = Group::default();
    let mut motion = Motion { moments: takes.len(), moment_of: Vec::new() };
    for own in by_statement.values() {
        let is_still = own.len() == takes.len() && own.iter().all(|(_, version, _)| *version == own[0].1);
        for (moment, _, object) in &own[..if is_still { 1 } else { own.len() }] {
            shapes.push(Object::clone(object));
            motion.moment_of.push((!is_still).then_some(*moment));
        }
    }
    (shapes, motion)
}
