//! The `text` kind.

use super::shapes::{COLOR, MATERIAL, SHADOW, VISIBLE};
use super::solids::{BEVEL, at_most_half};
use super::{POSITIVE, field, path};
use crate::language::diag::words::{excerpt, grouped};
use crate::language::diag::{Code, Diagnostic};
use crate::language::formats::font::{FONTS, Font, Unset};
use crate::language::value::{Arg, Bound, Build, Call, Fault, Kind, Limits, Outcome, Preset, Type, Value};
use crate::tracer::shapes::extrusion::Extrusion;
use crate::tracer::shapes::mesh::{Mesh, Triangles};
use crate::tracer::shapes::region::Region;
use crate::tracer::world::{Body, Group, Object};
use glam::DVec2;
use std::sync::Arc;

/// What a point of an outline costs, with its triangles and their share of the tree.
const STEPS_EACH: u64 = 300;

pub const KINDS: &[Kind] = &[Kind {
    name: "text",
    doc: "Letters that stand on y = 0 and face +z, shaped and kerned in any script that the font has. A picture fills their box.",
    example: "text { string: \"Hello\", depth: 0.2, bevel: 0.01, align: \"center\" }",
    fields: &[
        field("string", Type::Lines, Preset::Required, "A list of strings is lines, each below the one before."),
        field("size", POSITIVE, Preset::Number(1.0), "The font's em. A capital is about 0.7 of it high."),
        field("depth", Type::Number(Bound::AtLeast(0.0)), Preset::Number(0.0), "Towards -z. Above 0, it is a solid."),
        path("font", &FONTS, Preset::Auto("DejaVu Sans, which is built in"), "A TTF or OTF file."),
        field(
            "align",
            Type::Choice(&["left", "center", "right"]),
            Preset::Text("left"),
            "The part of each line that is at x = 0.",
        ),
        BEVEL,
        field(
            "facing",
            Type::Choice(&["front", "camera"]),
            Preset::Text("front"),
            "With `\"camera\"` it turns about its origin to lie level in the picture, however it is turned itself.",
        ),
        SHADOW,
        VISIBLE,
        MATERIAL,
        COLOR,
    ],
    build: Build::Model(build),
}];

fn build(call: &mut Call) -> Outcome<Body> {
    let [string, size, depth, file, align, bevel, facing] = call.args();
    at_most_half(bevel, depth.number(), "the `depth`")?;
    if file.given.is_some() && !file.text().contains(['.', '/', '\\']) {
        let message = format!("`font` takes a file, but {} looks like the name of a family", file.value().show());
        return Err(file.refuse(Code::Unreadable, message, "give the path of its TTF or OTF file"));
    }
    let font = match file.given {
        Some(_) => call.decode::<Font>(file)?,
        None if cfg!(target_family = "wasm") => call.decode_at(&Value::text(Font::BUILT_IN, Default::default()))?,
        None => Font::built_in(),
    };
    let strings = string.lines();
    let strings = strings.iter().filter_map(Value::as_str);
    let most = Limits::LETTERS[usize::from(depth.number() > 0.0)];
    if strings.clone().map(|own| own.chars().count() + 1).sum::<usize>() > most + 1 {
        let message = format!("this text has more than the limit of {} characters", grouped(most as u64));
        return Err(string.refuse(Code::Limit, message, "for whole pages, put a picture of them on a `quad`"));
    }
    if let Some(given) = string.given.filter(|_| strings.clone().any(means_a_line_break)) {
        let message = "a string has no escapes, so `\\n` is drawn as a backslash and a letter";
        let help = "give a list of lines, as in `[\"one\", \"two\"]`; `split(s, \"\\n\")` makes one";
        call.engine.warn(Diagnostic::warning(Code::OtherLanguage, message, help).at(given.span));
    }
    // A back with walls has so many times the triangles of a sheet, and one with bevels more.
    let faces = 1 + 2 * u64::from(depth.number() > 0.0) + 4 * u64::from(bevel.number() > 0.0);
    let mut contours = Vec::new();
    for (row, text) in strings.flat_map(|own| own.split('\n')).enumerate() {
        let line =
            font.set(&text.trim_end_matches('\r').replace('\t', " ")).map_err(|why| refusal(why, string, file))?;
        call.engine.spend(2000 + faces * STEPS_EACH * line.contours.iter().map(Vec::len).sum::<usize>() as u64)?;
        let start = DVec2::new(-line.width * align.choice() as f64 / 2.0, -font.leading() * row as f64);
        let placed = |contour: Vec<DVec2>| contour.into_iter().map(|point| (point + start) * size.number()).collect();
        contours.extend(line.contours.into_iter().map(placed));
    }
    super::solids::within_reach(size, contours.iter().flatten().copied().chain([DVec2::splat(depth.number())]))?;
    let data =
        Extrusion { depth: depth.number(), bevel: bevel.number(), wraps: false }.of(&Region::wound_by(&contours));
    let mut group = Group::default();
    if !data.triangles.is_empty() {
        let letters = Body::Shape(Mesh::new(Arc::new(Triangles::new(data)), None, &[]).into());
        if facing.choice() == 0 {
            return Ok(letters);
        }
        let mut billboard = Object::new(letters, None);
        billboard.role.faces_camera = true;
        billboard.tag = call.span.start;
        group.push(billboard);
    }
    Ok(Body::Group(group.into()))
}

/// Whether it has `\n`, and is no Windows path such as `C:\new`.
fn means_a_line_break(string: &str) -> bool {
    let has_drive = matches!(string.as_bytes(), [b'A'..=b'Z', b':', b'\\', ..]);
    string.contains("\\n") && !has_drive
}

fn refusal(why: Unset, string: Arg, file: Arg) -> Fault {
    let named = |letter: char| format!("`{}` (U+{:04X})", excerpt(&letter.to_string()), u32::from(letter));
    match (why, file.given) {
        (Unset::Missing(letter), None) => string.refuse(
            Code::MissingGlyph,
            format!("the built-in font has no {}", named(letter)),
            "name a font that has it, as in `font: \"NotoSans.ttf\"`",
        ),
        (Unset::Missing(letter), Some(_)) => string.refuse(
            Code::MissingGlyph,
            format!("the font {} has no {}", file.value().show(), named(letter)),
            "use a font that has it, or give it a `text` of its own in another font",
        ),
        (Unset::Damaged(letter), _) => {
            file.refuse(Code::Unreadable, format!("the font is damaged at {}", named(letter)), "get a whole copy of it")
        }
    }
}
