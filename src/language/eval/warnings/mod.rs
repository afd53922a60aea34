//! Scenes that are legal, but surely not meant. In doubt, there is no warning.

mod fields;
mod lights;
mod overruns;
mod probe;
mod view;

pub use fields::of_field;
pub use overruns::of_render;

use super::Scene;
use crate::language::diag::Diagnostic;
use crate::language::source::Span;
use crate::language::value::Node;
use crate::tracer::lights::Light;
use probe::Probe;

/// `camera` is the node that was placed, and `lights` have the places where they are written.
pub fn of_scene(scene: &Scene, camera: Option<&Node>, lights: &[(Light, Span)]) -> Vec<Diagnostic> {
    let probe = Probe::new(scene.shot());
    match camera.and_then(|camera| view::nothing_in_view(&probe, camera)) {
        Some(warning) => vec![warning],
        None if scene.settings.method.is_data() => Vec::new(),
        None => lights::shut_away(&probe, lights),
    }
}
