//! Orbiting, panning and zooming, and the `camera` line that keeps a view.

use crate::language::diag::words::number;
use crate::tracer::integrator::{Camera, Projection, Viewpoint};
use glam::{DQuat, DVec2, DVec3};

/// How near to straight up or down an orbit goes, in radians.
const POLE: f64 = 0.01;
/// A zoom stops at these distances and heights.
const LENGTHS: [f64; 2] = [1e-9, 1e12];

/// A number, good to a ten-thousandth of a length or better. The view is kept so, and its line gives exactly its picture.
pub fn rounded(value: f64, length: f64) -> f64 {
    let decimals = (4.0 - length.log10().floor()).clamp(0.0, 15.0) as usize;
    format!("{value:.decimals$}").parse().unwrap_or(value) + 0.0
}

fn standing(camera: &Camera, position: DVec3, look_at: DVec3) -> Viewpoint {
    let is_flat = camera.settings.projection == Projection::Orthographic;
    let distance = position.distance(look_at);
    let length = if is_flat { distance.min(camera.height_at(distance)) } else { distance };
    let [position, look_at] = [position, look_at].map(|point| Some(point.map(|value| rounded(value, length))));
    Viewpoint { position, look_at, height: None }
}

/// Turns the camera round what it looks at, by radians to its right and upwards.
pub fn orbit(camera: &Camera, [sideways, upwards]: [f64; 2]) -> Viewpoint {
    let pole = camera.at(Viewpoint::default()).settings.up.unwrap_or(DVec3::Y).normalize_or(DVec3::Y);
    let from_pole = pole.angle_between(-camera.forward);
    let rise = from_pole - (from_pole - upwards).clamp(POLE, std::f64::consts::PI - POLE);
    let turn = DQuat::from_axis_angle(pole, sideways) * DQuat::from_axis_angle(camera.right, -rise);
    standing(camera, camera.look_at + turn * (camera.position - camera.look_at), camera.look_at)
}

/// Moves the camera and what it looks at, by heights of the picture to the right and upwards.
pub fn pan(camera: &Camera, [sideways, upwards]: [f64; 2]) -> Viewpoint {
    let step =
        (camera.right * sideways + camera.up * upwards) * camera.height_at(camera.position.distance(camera.look_at));
    standing(camera, camera.position + step, camera.look_at + step)
}

/// Makes the picture show so many times as much.
pub fn zoom(camera: &Camera, factor: f64) -> Viewpoint {
    let distance = camera.position.distance(camera.look_at);
    let scaled = |length: f64| (length * factor).clamp(LENGTHS[0], LENGTHS[1]);
    if camera.settings.projection == Projection::Orthographic {
        let height = scaled(camera.height_at(distance));
        return Viewpoint { height: Some(rounded(height, height)), ..Viewpoint::default() };
    }
    standing(camera, camera.look_at - camera.forward * scaled(distance), camera.look_at)
}

/// A vector as it would be typed.
pub fn vector(vector: DVec3) -> String {
    format!("[{}]", vector.to_array().map(number).join(", "))
}

/// The camera as it would be typed.
pub fn line(camera: &Camera) -> String {
    let settings = camera.at(standing(camera, camera.position, camera.look_at)).settings;
    let up = |up: DVec3| vector(up.normalize().map(|value| rounded(value, 0.01)));
    let DVec2 { x, y } = settings.shift;
    let projection = format!("\"{:?}\"", settings.projection).to_lowercase();
    let fields = [
        ("position", settings.position.map(vector)),
        ("look_at", settings.look_at.map(vector)),
        ("up", settings.up.map(up)),
        ("fov", Some(number(settings.fov.to_degrees()) + "deg")),
        ("shift", (settings.shift != DVec2::ZERO).then(|| format!("[{}, {}]", number(x), number(y)))),
        ("far", settings.far.is_finite().then(|| number(settings.far))),
        ("projection", (settings.projection != Projection::Perspective).then_some(projection)),
        ("height", settings.height.map(number)),
        ("aperture", (settings.aperture > 0.0).then(|| number(settings.aperture))),
        ("focus", settings.focus.map(number)),
    ];
    let fields: Vec<String> =
        fields.into_iter().filter_map(|(name, value)| Some(format!("{name}: {}", value?))).collect();
    format!("camera {{ {} }}", fields.join(", "))
}
