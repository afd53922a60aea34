//! A camera that sees none of the shapes.

use super::Probe;
use crate::language::diag::{Code, Diagnostic, words::number};
use crate::language::value::Node;
use crate::tracer::math::{Bounds, Ray};
use crate::tracer::world::RayKind;
use glam::DVec3;

/// One side of the space that the camera sees.
struct Side {
    point: DVec3,
    /// Of length 1.
    inward: DVec3,
}

impl Side {
    fn holds(&self, ray: &Ray) -> bool {
        let offset = ray.origin - self.point;
        ray.direction.dot(self.inward) >= -1e-9 && offset.dot(self.inward) >= -1e-9 * offset.length()
    }

    fn excludes(&self, bounds: Bounds) -> bool {
        (bounds.center() - self.point).dot(self.inward) + (bounds.size() / 2.0).dot(self.inward.abs()) < 0.0
    }
}

/// They are found from the rays, so any projection will do: one that sees all round has none.
fn sides(probe: &Probe) -> Vec<Side> {
    let corners = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)].map(|(x, y)| probe.ray(x, y));
    let edges = (0..4).flat_map(|i| {
        let (ray, next) = (corners[i], corners[(i + 1) % 4]);
        let normal = ray.direction.cross(next.origin - ray.origin + next.direction).try_normalize();
        normal.into_iter().flat_map(move |normal| [normal, -normal].map(|inward| Side { point: ray.origin, inward }))
    });
    let front = Side { point: probe.shot.camera.position, inward: probe.shot.camera.forward };
    edges.chain([front]).filter(|side| probe.grid().all(|ray| side.holds(&ray))).collect()
}

/// Boxes decide for the shapes that have them, since rays would miss a tiny one. Rays decide for planes, unless
/// those may be volumes, which no ray hits.
pub fn nothing_in_view(probe: &Probe, node: &Node) -> Option<Diagnostic> {
    let (world, camera) = (probe.shot.world, probe.shot.camera);
    let (sides, far) = (sides(probe), camera.settings.far);
    let is_aside = |bounds: Bounds| sides.iter().any(|side| side.excludes(bounds));
    let end = Side { point: camera.position + camera.forward * far, inward: -camera.forward };
    let is_beyond = |bounds: Bounds| far.is_finite() && end.excludes(bounds);
    let may_show = |member: u32| match world.parts.bounds_of(member) {
        bounds if bounds.is_finite() => !is_aside(bounds) && !is_beyond(bounds),
        _ => !world.parts.is_plane(member) || !world.volumes.is_empty(),
    };
    let mut members = world.parts.assemblies[0].members.clone();
    if members.is_empty()
        || members.any(may_show)
        || !probe.grid().all(|ray| matches!(probe.trace(RayKind::PLAIN, &ray, far), Some(None)))
    {
        return None;
    }
    let shapes = world.subject;
    let center = shapes.center().to_array().map(|x| format!("{x:.3e}").parse().map_or(String::new(), number));
    // A plane is no part of the subject, so only a longer ray finds it.
    let hits_beyond = |ray: Ray| matches!(probe.trace(RayKind::PLAIN, &ray, f64::INFINITY), Some(Some(_)));
    let (field, help) = if is_beyond(shapes) && !is_aside(shapes) || far.is_finite() && probe.grid().any(hits_beyond) {
        ("far", "the shapes lie beyond `far`: raise it, or leave it out".into())
    } else {
        let center = center.join(", ");
        ("look_at", format!("write `look_at: [{center}]`, or leave out `position` and `look_at` to frame the scene"))
    };
    let warning = Diagnostic::warning(Code::NothingInView, "the camera sees none of the shapes", help);
    Some(warning.at(node.span_of(field)))
}
