//! Values that a field admits, but that nobody means.

use crate::language::diag::{Code, Diagnostic, words::number};
use crate::language::value::{Build, Given, Kind, Type, Value};
use glam::DVec3;

/// No colour below this is taken for bytes.
const BRIGHT: f64 = 10.0;

/// `all` are the fields that the node is given.
#[inline]
pub fn of_field(kind: &Kind, given: &Given, all: &[Given]) -> Option<Diagnostic> {
    match (&kind.fields[given.index].ty, &given.value) {
        (Type::Color, &Value::Vector(color)) if color.max_element() >= BRIGHT => in_bytes(kind, given, all, color),
        (Type::Color, &Value::Number(grey)) if grey >= BRIGHT => in_bytes(kind, given, all, DVec3::splat(grey)),
        (Type::Points(4), _) => crossed(given),
        _ => None,
    }
}

#[cold]
fn in_bytes(kind: &Kind, given: &Given, all: &[Given], color: DVec3) -> Option<Diagnostic> {
    let is_scaled = all.iter().any(|other| matches!(kind.fields[other.index].name, "intensity" | "falloff"));
    // A surface gives back at most what it gets, but light may be of any strength.
    let least = match (kind.name, kind.fields[given.index].name, kind.build) {
        ("emissive", ..) | (_, "emission", _) => return None,
        _ if is_scaled => return None,
        ("unlit", ..) | (_, "specular", _) | (.., Build::Light(_)) => 255.0,
        (.., Build::Setting(_)) => 100.0,
        _ => BRIGHT,
    };
    if color.fract() != DVec3::ZERO || !(least..=255.0).contains(&color.max_element()) {
        return None;
    }
    let message = format!("the colour {} looks like bytes, but colours run from 0 to 1", given.value.show());
    let help = format!("write `rgb({})`", color.to_array().map(number).join(", "));
    Some(Diagnostic::warning(Code::ColorInBytes, message, help).at(given.span))
}

/// A quad whose two triangles lie folded flat onto one another.
fn crossed(given: &Given) -> Option<Diagnostic> {
    let items = given.value.items()?;
    let corners = [0, 1, 2, 3].map(|i| if let Value::Vector(corner) = items.get(i) { corner } else { DVec3::ZERO });
    let folds_from = |first: usize| {
        let [b, c, d] = [1, 2, 3].map(|i| corners[(first + i) % 4] - corners[first]);
        let (one, other) = (b.cross(c), c.cross(d));
        // A corner that is given twice leaves one triangle with no direction.
        let sliver = 1e-6 * b.length_squared().max(c.length_squared()).max(d.length_squared());
        one.dot(other) < 0.0
            && one.length().min(other.length()) > sliver
            && one.normalize().dot(other.normalize()) < -0.99
    };
    if !folds_from(0) {
        return None;
    }
    let (message, help) = if folds_from(1) {
        (
            "the edges of this quad cross",
            "list the corners in order round the edge: swap two neighbours, often the last two",
        )
    } else {
        ("this quad folds over itself", "keep the order of the corners, but start at the one that points inwards")
    };
    Some(Diagnostic::warning(Code::BadShape, message, help).at(given.span))
}
