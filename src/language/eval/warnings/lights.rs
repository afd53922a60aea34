//! A light inside an opaque shape, with the camera outside it.

use super::Probe;
use crate::language::diag::{Code, Diagnostic};
use crate::language::source::Span;
use crate::tracer::lights::Light;
use crate::tracer::math::Ray;
use crate::tracer::world::{RayKind, Surface};
use glam::DVec3;

/// The directions in which a way out is looked for.
const DIRECTIONS: u32 = 500;
/// The most surfaces that one ray is followed through.
const CROSSINGS: usize = 32;
/// The most lights that are looked at.
const LIGHTS: usize = 64;

pub fn shut_away(probe: &Probe, lights: &[(Light, Span)]) -> Vec<Diagnostic> {
    let warn = |(light, span): &(Light, Span)| {
        let Light::Point { position, .. } = *light else { return None };
        let tag = shell(probe, position)?.tag;
        let message = "this light is inside an opaque shape, so it lights nothing that the camera sees";
        let warning = Diagnostic::warning(
            Code::HiddenLight,
            message,
            "move its `position` out of the shape, or give the shape `shadow: false`",
        );
        Some(warning.at(*span).also(Span { start: tag, end: tag }, "the shape is placed here"))
    };
    lights.iter().take(LIGHTS).filter_map(warn).collect()
}

/// The surfaces along a ray, the nearest first, as far as they can be afforded.
fn crossings(probe: &Probe, mut ray: Ray, mut far: f64) -> impl Iterator<Item = Surface> {
    let next = move || {
        let surface = probe.trace(RayKind::SHADOW, &ray, far)??;
        (ray, far) = (surface.spawn(ray.direction), far - surface.distance);
        Some(surface)
    };
    std::iter::from_fn(next).take(CROSSINGS)
}

/// The shape that lies all round the point, and between it and all that the camera sees.
fn shell(probe: &Probe, point: DVec3) -> Option<Surface> {
    let camera = probe.shot.camera;
    let direction = (camera.position - point).try_normalize()?;
    let between = crossings(probe, Ray::new(point, direction), camera.position.distance(point));
    let mut entered = Vec::new();
    let mut left = between.filter(|surface| {
        let is_first = !entered.contains(&surface.owner);
        entered.push(surface.owner);
        is_first && surface.normal.dot(direction) > 0.0 && !surface.lets_light_out()
    });
    let closes = |shell: &Surface, direction: DVec3| {
        let first = crossings(probe, Ray::new(point, direction), f64::INFINITY).find(|hit| hit.owner == shell.owner);
        first.is_some_and(|hit| !hit.lets_light_out() && hit.normal.dot(direction) > 0.0)
    };
    left.find(|shell| (0..DIRECTIONS).all(|index| closes(shell, spread(index))))
}

/// A Fibonacci spiral over the sphere, in an order that gets far apart soon.
fn spread(index: u32) -> DVec3 {
    let step = f64::from(index * 191 % DIRECTIONS);
    let (y, turn) = (1.0 - (2.0 * step + 1.0) / f64::from(DIRECTIONS), step * 2.399_963_229_728_653);
    let radius = (1.0 - y * y).sqrt();
    DVec3::new(radius * turn.cos(), y, radius * turn.sin())
}
