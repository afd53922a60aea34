//! Every kind, function and predefined name, each declared once.

mod air;
mod background;
mod chance;
mod checking;
mod color_maps;
mod colors;
mod curves;
mod distances;
mod files;
pub mod habits;
mod lights;
mod lists;
mod materials;
mod mesh;
mod motion;
mod numbers;
mod patterns;
mod records;
mod searching;
mod settings;
mod shapes;
mod solids;
mod strings;
mod structure;
mod text;
mod textures;
mod transforms;
mod vectors;

pub use structure::GROUP;

use crate::language::value::{Bound, Call, Field, FileKind, Function, Kind, Outcome, Preset, Run, Type, Value};
use crate::tracer::tape::Op;
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// The kinds, under the headings that the reference gives them.
pub static KINDS: &[(&str, &[Kind])] = &[
    ("Settings", settings::KINDS),
    ("Shapes", shapes::KINDS),
    ("Solids", solids::KINDS),
    ("Tubes and surfaces", curves::KINDS),
    ("Text", text::KINDS),
    ("Meshes", mesh::KINDS),
    ("Groups and records", &structure::KINDS),
    ("Lights", lights::KINDS),
    ("Materials", materials::KINDS),
    ("Daylight and media", air::KINDS),
];

pub static FUNCTIONS: &[(&str, &[Function])] = &[
    ("Numbers", numbers::FUNCTIONS),
    ("Vectors", vectors::FUNCTIONS),
    ("Lists", lists::FUNCTIONS),
    ("Sorting and searching", searching::FUNCTIONS),
    ("Strings", strings::FUNCTIONS),
    ("Records", records::FUNCTIONS),
    ("Files", files::FUNCTIONS),
    ("Colour", colors::FUNCTIONS),
    ("Colour maps", color_maps::FUNCTIONS),
    ("Chance", chance::FUNCTIONS),
    ("Patterns", patterns::FUNCTIONS),
    ("Distances", distances::FUNCTIONS),
    ("Transforms", transforms::FUNCTIONS),
    ("Motion", motion::FUNCTIONS),
    ("Checking", checking::FUNCTIONS),
];

pub fn kinds() -> impl Iterator<Item = &'static Kind> + Clone {
    KINDS.iter().flat_map(|(_, kinds)| *kinds)
}

pub fn functions() -> impl Iterator<Item = &'static Function> + Clone {
    FUNCTIONS.iter().flat_map(|(_, functions)| *functions)
}

pub fn kind(name: &str) -> Option<&'static Kind> {
    kinds().find(|kind| kind.name == name)
}

pub fn function(name: &str) -> Option<&'static Function> {
    static BY_NAME: LazyLock<FxHashMap<&str, &Function>> = LazyLock::new(|| functions().map(|f| (f.name, f)).collect());
    BY_NAME.get(name).copied()
}

/// A predefined name.
pub struct Constant {
    pub name: &'static str,
    pub doc: &'static str,
    pub meaning: Meaning,
}

#[derive(Clone, Copy)]
pub enum Meaning {
    Number(f64),
    Srgb([u8; 3]),
    Frame,
    Time,
    Progress,
}

const fn named_color(name: &'static str, rgb: u32) -> Constant {
    let [_, r, g, b] = rgb.to_be_bytes();
    Constant { name, doc: "The colour that CSS calls by this name.", meaning: Meaning::Srgb([r, g, b]) }
}

pub static CONSTANTS: &[Constant] = &[
    Constant { name: "pi", doc: "Half a turn, in radians.", meaning: Meaning::Number(std::f64::consts::PI) },
    Constant { name: "tau", doc: "A whole turn, in radians.", meaning: Meaning::Number(std::f64::consts::TAU) },
    Constant { name: "frame", doc: "The number of the frame, from 0. It is 0 in a still.", meaning: Meaning::Frame },
    Constant { name: "time", doc: "Seconds since the first frame. It is 0 in a still.", meaning: Meaning::Time },
    Constant { name: "progress", doc: "`frame / frames`: from 0 to just under 1.", meaning: Meaning::Progress },
    named_color("white", 0xffffff),
    named_color("gray", 0x808080),
    named_color("black", 0x000000),
    named_color("red", 0xff0000),
    named_color("orange", 0xffa500),
    named_color("yellow", 0xffff00),
    named_color("green", 0x008000),
    named_color("cyan", 0x00ffff),
    named_color("blue", 0x0000ff),
    named_color("purple", 0x800080),
    named_color("pink", 0xffc0cb),
    named_color("brown", 0xa52a2a),
];

pub fn constant(name: &str) -> Option<&'static Constant> {
    CONSTANTS.iter().find(|constant| constant.name == name)
}

/// The linear colour that `#rrggbb` stands for.
pub fn srgb(bytes: [u8; 3]) -> Value {
    Value::Vector(bytes.map(|byte| crate::tracer::math::color::srgb_to_linear(f64::from(byte) / 255.0)).into())
}

/// The nearest colour as `#rrggbb`, and whether that is the very same.
pub fn nearest_hex(color: glam::DVec3) -> (String, bool) {
    let byte = |linear: f64| (crate::tracer::math::color::linear_to_srgb(linear.clamp(0.0, 1.0)) * 255.0).round() as u8;
    let bytes = color.to_array().map(byte);
    (crate::language::diag::words::hex(bytes), matches!(srgb(bytes), Value::Vector(own) if own == color))
}

const POSITIVE: Type = Type::Number(Bound::Above(0.0));

const fn field(name: &'static str, ty: Type, preset: Preset, doc: &'static str) -> Field {
    Field { name, ty, preset, doc, varies: false, files: None }
}

/// A string that names a file.
const fn path(name: &'static str, files: &'static FileKind, preset: Preset, doc: &'static str) -> Field {
    Field { files: Some(files), ..field(name, Type::Text, preset, doc) }
}

/// A parameter that must be given, and that the function's own text explains.
const fn takes(name: &'static str, ty: Type) -> Field {
    field(name, ty, Preset::Required, "")
}

const fn native(
    name: &'static str,
    parameters: &'static [Field],
    doc: &'static str,
    example: &'static str,
    run: fn(&mut Call) -> Outcome,
) -> Function {
    Function { name, doc, example, parameters, run: Run::Native(run) }
}

/// A function of one number that works per element.
const fn each(name: &'static str, op: Op, doc: &'static str, example: &'static str) -> Function {
    Function { name, doc, example, parameters: const { &[takes("x", Type::Numeric)] }, run: Run::Each(op) }
}
