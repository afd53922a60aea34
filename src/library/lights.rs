use super::field;
use crate::math::Rgb;
use crate::shading::Light;
use crate::value::{Arg, Bound, Build, Field, Kind, Preset, Type};

const COLOR: Field = field(
    "color",
    Type::Color,
    Preset::Number(1.0),
    "A white matte surface that faces the light shows `color * intensity`.",
);
const INTENSITY: Field =
    field("intensity", Type::Number(Bound::AtLeast(0.0)), Preset::Number(1.0), "Multiplies `color`.");
const POSITION: Field = field("position", Type::Point, Preset::Required, "Where it is.");
const FALLOFF: Field = field(
    "falloff",
    Type::Bool,
    Preset::Bool(false),
    "`true` divides the light by the squared distance, as in nature.",
);

fn strength(color: Arg, intensity: Arg) -> Rgb {
    color.color() * intensity.color()
}

pub const KINDS: &[Kind] = &[
    Kind {
        name: "light",
        doc: "Shines from a point, in all directions.",
        example: "sphere {}\nlight { position: [-4, 6, 5], color: #fff0e0 }",
        fields: &[POSITION, COLOR, INTENSITY, FALLOFF],
        build: Build::Light(|call| {
            let [position, color, intensity, falloff] = call.args();
            Ok(Light::Point { position: position.vector(), color: strength(color, intensity), falloff: falloff.flag() })
        }),
    },
    Kind {
        name: "sun",
        doc: "Shines from far away, the same everywhere.",
        example: "sphere {}\nsun { direction: [1, -2, -1] }",
        fields: &[
            field("direction", Type::Direction, Preset::Required, "The way that the light travels."),
            COLOR,
            INTENSITY,
        ],
        build: Build::Light(|call| {
            let [direction, color, intensity] = call.args();
            Ok(Light::Sun { direction: direction.vector().normalize(), color: strength(color, intensity) })
        }),
    },
];
