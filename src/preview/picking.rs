//! What is at a pixel.

use crate::language::diag::words::{hex, printable};
use crate::language::eval::Scene;
use crate::language::source::{Sources, Span};
use crate::tracer::film::Picture;
use crate::tracer::math::Rgb;
use glam::{DVec2, UVec2};
use serde_json::{Value, json};

/// The most characters of a shape's line that are shown.
const LONGEST: usize = 200;

/// The picture may be coarser than the scene's. There is nothing for a pixel outside that.
pub fn pick(scene: &Scene, sources: &Sources, picture: &Picture, pixel: UVec2) -> Option<Value> {
    let size = UVec2::new(scene.image.width, scene.image.height);
    if pixel.cmpge(size).any() {
        return None;
    }
    let center = pixel.as_dvec2() + 0.5;
    let DVec2 { x, y } = center / size.as_dvec2();
    let color = Rgb::from_vec4(picture.at(x, y));
    let (ray, far) = (scene.shot().ray(center), scene.camera.settings.far);
    let surface = scene.world.trace(&ray, far);
    let volume = scene.world.volume_before(&ray, surface.as_ref().map_or(far, |surface| surface.distance));
    let shape = volume.or(surface.map(|surface| (surface.tag, surface.position))).map(|(tag, point)| {
        let (source, span) = sources.locate(Span { start: tag, end: tag });
        let index = source.line_of(span.start);
        let line = source.text[source.line(index).range()].trim();
        json!({
            "place": printable(&sources.place(tag)),
            "file": source.path.to_string_lossy(),
            "line": index + 1,
            "source": printable(&line.chars().take(LONGEST).collect::<String>()),
            "point": point.to_array(),
        })
    });
    let hex = hex(picture.look.bytes(color));
    Some(json!({ "pixel": pixel.to_array(), "linear": color.to_array(), "hex": hex, "shape": shape }))
}
