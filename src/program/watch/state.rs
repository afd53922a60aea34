//! What the page and the program tell one another, as JSON.

use super::Controls;
use super::board::{Posted, View};
use glam::{DVec2, DVec3};
use rts::language::diag::words::number;
use rts::language::eval::{Param, ParamValue};
use rts::tracer::integrator::{Camera, Projection, Shot};
use rts::tracer::math::Rgb;
use serde_json::{Value, json};

pub fn state(posted: &Posted, title: &str) -> Value {
    json!({
            "title": title,
            "status": posted.status,
            "busy": posted.is_busy,
            "failed": posted.has_errors || !posted.preview_reports.is_empty(),
            "reports": posted.preview_reports.clone() + &posted.reports,
            "view": posted.view.as_ref().map(|view| {
                let scene = &view.loaded.scene;
    let camera = &view.camera;
                json!({
                    "picture": posted.pictures,
                    "progress": view.progress,
                    "width": scene.image.width,
                    "height": scene.image.height,
                    "frame": scene.frame,
                    "film": scene.reel.animation.map(|it| json!({ "frames": it.frames, "fps": it.fps })),
                    "params": scene.params.iter().map(param).collect::<Value>(),
                    "position": camera.position.to_array(),
                    "lookAt": camera.look_at.to_array(),
                    "up": camera.settings.up.map_or(DVec3::Y, |up| camera.settings.transform.transform_vector3(up).normalize()).to_array(),
                    "camera": camera_line(camera),
                    "changed": !view.controls.set.is_empty() || view.controls.orbit.is_some(),
                })
            }),
        })
}

fn param(Param { name, value, range }: &Param) -> Value {
    let (value, unit) = match value {
        ParamValue::Number(value) => (json!(value), ""),
        ParamValue::Degrees(value) => (json!(value), "deg"),
        ParamValue::Bool(value) => (json!(value), ""),
        ParamValue::Other(value) => (json!(value), ""),
    };
    json!({ "name": name, "value": value, "unit": unit, "range": range })
}

/// The camera as it would be typed, with places good to a thousandth of the distance that it looks.
fn camera_line(camera: &Camera) -> String {
    let step = 10f64.powf(camera.position.distance(camera.look_at).max(1e-30).log10().floor() - 3.0);
    let vector =
        |v: DVec3, step: f64| format!("[{}]", v.to_array().map(|x| number((x / step).round() * step)).join(", "));
    let settings = &camera.moved(camera.position, camera.look_at).settings;
    let mut fields = vec![
        format!("position: {}", vector(camera.position, step)),
        format!("look_at: {}", vector(camera.look_at, step)),
    ];
    fields.extend(settings.up.map(|up| format!("up: {}", vector(up.normalize(), 1e-4))));
    fields.push(format!("fov: {}deg", number(settings.fov.to_degrees())));
    fields.extend(
        (settings.shift != DVec2::ZERO)
            .then(|| format!("shift: [{}, {}]", number(settings.shift.x), number(settings.shift.y))),
    );
    fields.extend(settings.far.is_finite().then(|| format!("far: {}", number(settings.far))));
    fields.extend(
        (settings.projection != Projection::Perspective)
            .then(|| format!("projection: \"{:?}\"", settings.projection).to_lowercase()),
    );
    let lengths = [
        ("height", settings.height),
        ("aperture", Some(settings.aperture).filter(|radius| *radius > 0.0)),
        ("focus", settings.focus),
    ];
    fields.extend(lengths.into_iter().filter_map(|(name, length)| Some(format!("{name}: {}", number(length?)))));
    format!("camera {{ {} }}", fields.join(", "))
}

pub fn controls(asked: &Value) -> Option<Controls> {
    let point = |value: &Value| Some(DVec3::new(value[0].as_f64()?, value[1].as_f64()?, value[2].as_f64()?));
    let set = asked["set"].as_object()?.iter().map(|(name, value)| Some((name.clone(), value.as_str()?.to_owned())));
    Some(Controls {
        set: set.collect::<Option<_>>()?,
        frame: asked["frame"].as_u64().and_then(|frame| frame.try_into().ok()),
        orbit: point(&asked["position"]).zip(point(&asked["lookAt"])).map(Into::into),
    })
}

/// What is at a pixel.
pub fn pick(view: &View, asked: &Value) -> Option<Value> {
    let shot = Shot { camera: view.camera, ..view.loaded.scene.shot() };
    let center = DVec2::new(asked["x"].as_f64()?, asked["y"].as_f64()?).floor() + 0.5;
    let color = Rgb::from_vec4(
        view.picture.at(center.x / f64::from(shot.image.width), center.y / f64::from(shot.image.height)),
    );
    let [r, g, b] = view.picture.look.bytes(color);
    let shape = shot.world.trace(&shot.ray(center), shot.camera.settings.far).map(|surface| {
        let (source, span) = view.loaded.sources.locate(rts::language::source::Span { start: surface.tag, end: surface.tag });
        let line = source.text[source.line(source.line_of(span.start)).range()].trim();
        json!({ "place": view.loaded.sources.place(surface.tag), "source": line.chars().take(200).collect::<String>(), "point": surface.position.to_array() })
    });
    Some(json!({ "linear": color.to_array(), "hex": format!("#{r:02x}{g:02x}{b:02x}"), "shape": shape }))
}
