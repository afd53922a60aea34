//! The tracer's limits that a render has run into. None cuts a picture short in silence.

use super::Scene;
use crate::language::diag::{Code, Diagnostic, words::grouped};
use crate::language::source::Span;
use crate::tracer::integrator::{MOST_CROSSINGS, MOST_ENDLESS_CROSSINGS, MOST_SURFACES, Method};
use crate::tracer::tape::Compiled;
use crate::tracer::world::MOST_LAMPS;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// `functions` have the places where they are given.
pub fn of_render(scene: &Scene, functions: &[(Arc<Compiled>, Span)]) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    if scene.worlds().any(|world| world.parts.overruns.crossings.load(Relaxed)) {
        let message = format!(
            "some shadows leave out the glass past the limit of {} surfaces, or {} of an endless `sdf`",
            grouped(MOST_CROSSINGS as u64),
            grouped(MOST_ENDLESS_CROSSINGS as u64)
        );
        warnings.push(Diagnostic::warning(Code::Limit, message, "give the `sdf` its `bounds`, or use less glass"));
    }
    if scene.worlds().any(|world| world.parts.overruns.surfaces.load(Relaxed)) {
        let message = format!("some samples were cut short at the limit of {} surfaces", grouped(MOST_SURFACES.into()));
        let help = "lower `depth` in `render`, or use `method: \"path\"`, which follows one branch at a time";
        warnings.push(Diagnostic::warning(Code::Limit, message, help));
    }
    let has_most_lamps = scene.worlds().any(|world| world.lamps.emitters.all.len() >= MOST_LAMPS);
    if has_most_lamps && scene.settings.method == Method::Whitted {
        let message = format!("emissive shapes past the limit of {} light nothing", grouped(MOST_LAMPS as u64));
        warnings.push(Diagnostic::warning(Code::Limit, message, "use `method: \"path\"`, or join them into a `mesh`"));
    }
    let exhausted = functions.iter().filter(|(function, _)| function.exhausted.load(Relaxed));
    for span in exhausted.map(|(_, span)| *span).collect::<BTreeSet<Span>>() {
        let message = "some rays reached the limit of samples of this function, and show what lies behind its solid";
        let help = "give the `sdf` its `bounds`, or the camera a `far`, or leave out detail that is finer than a pixel";
        warnings.push(Diagnostic::warning(Code::Limit, message, help).at(span));
    }
    warnings
}
