use super::field;
use crate::language::diag::Code;
use crate::language::value::{Arg, Bound, Build, Field, Kind, Preset, Type};
use crate::tracer::lights::{Beam, Light};
use crate::tracer::math::Rgb;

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

const RADIUS: Field = field(
    "radius",
    Type::Number(Bound::AtLeast(0.0)),
    Preset::Number(0.0),
    "Above 0, shadows are soft, mirrors show it, and it makes caustics.",
);

/// From the fields that `light` and `spot` share.
fn point(call: &crate::language::value::Call, beam: Option<Box<Beam>>) -> Light {
    let [position, color, intensity, falloff, radius] = call.args();
    Light::Point {
        position: position.vector(),
        color: strength(color, intensity),
        falloff: falloff.flag(),
        radius: radius.number(),
        beam,
    }
}

fn strength(color: Arg, intensity: Arg) -> Rgb {
    color.color() * intensity.color()
}

pub const KINDS: &[Kind] = &[
    Kind {
        name: "light",
        doc: "Shines from a point, in all directions.",
        example: "sphere {}\nlight { position: [-4, 6, 5], color: #fff0e0 }",
        fields: &[POSITION, COLOR, INTENSITY, FALLOFF, RADIUS],
        build: Build::Light(|call| Ok(point(call, None))),
    },
    Kind {
        name: "spot",
        doc: "Shines from a point, in a cone.",
        example: "plane {}\nspot { position: [0, 4, 2], look_at: [0, 0, 0], angle: 20deg }",
        fields: &[
            POSITION,
            COLOR,
            INTENSITY,
            FALLOFF,
            RADIUS,
            field("look_at", Type::Point, Preset::Vector([0.0; 3]), "A point on its axis."),
            field(
                "angle",
                Type::Angle(Bound::Between(0.0, 180.0)),
                Preset::Degrees(30.0),
                "From the axis to the edge.",
            ),
            field(
                "softness",
                Type::Number(Bound::From(0.0, 1.0)),
                Preset::Number(0.2),
                "The share of that angle over which it fades.",
            ),
        ],
        build: Build::Light(|call| {
            let [position, .., look_at, angle, softness] = call.args::<8>();
            let Some(axis) = (look_at.vector() - position.vector()).try_normalize() else {
                return Err(look_at.refuse(
                    Code::OutOfRange,
                    "the spot looks at its own position",
                    "give a `look_at` away from `position`",
                ));
            };
            Ok(point(
                call,
                Some(Box::new(Beam {
                    axis,
                    cosines: [1.0 - softness.number(), 1.0].map(|share| (angle.radians() * share).cos()),
                })),
            ))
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
            field(
                "angle",
                Type::Angle(Bound::From(0.0, 180.0)),
                Preset::Degrees(0.0),
                "The diameter of its disc. The real sun's is 0.5deg.",
            ),
        ],
        build: Build::Light(|call| {
            let [direction, color, intensity, angle] = call.args();
            Ok(Light::Sun {
                direction: direction.vector().normalize(),
                color: strength(color, intensity),
                sine: (angle.radians() / 2.0).sin(),
            })
        }),
    },
];
