//! Daylight, fog, and what fills a solid.

use super::materials::{BUMP, NORMAL_MAP, OPACITY, color, roughness};
use super::settings::BACKDROP;
use super::{POSITIVE, field};
use crate::language::value::{Arg, Bound, Build, Field, Kind, Preset, Setting, Type};
use crate::tracer::lights::Daylight;
use crate::tracer::materials::MaterialKind;
use crate::tracer::world::Fog;

const FORWARD: Field = field(
    "forward",
    Type::Number(Bound::From(-1.0, 1.0)),
    Preset::Number(0.0),
    "Above 0, light tends to go on as it came, and the medium shines round the sun: 0.7 for mist and cloud. It is Henyey and Greenstein's g.",
);

const SCATTERED: &str = "The share that is scattered at each collision. The rest is absorbed.";

pub const KINDS: &[Kind] = &[
    Kind {
        name: "sky",
        doc: "Daylight with its sun, in place of `background`. At the defaults, a white floor shows about 1.",
        example: "sphere { center: [0, 1, 0] }\nplane {}\nsky { elevation: 15deg }",
        fields: &[
            field(
                "elevation",
                Type::Angle(Bound::From(-90.0, 90.0)),
                Preset::Degrees(Daylight::USUAL.elevation),
                "The sun's height over the horizon. Below 0, dusk fades into night.",
            ),
            field(
                "azimuth",
                Type::Angle(Bound::Any),
                Preset::Degrees(Daylight::USUAL.azimuth),
                "Where the sun stands, from +z towards +x.",
            ),
            field(
                "haze",
                Type::Number(Bound::From(1.0, 10.0)),
                Preset::Number(Daylight::USUAL.haze),
                "From 1, which is mountain air, to 10, a muggy day. It is the turbidity.",
            ),
            field(
                "intensity",
                Type::Number(Bound::AtLeast(0.0)),
                Preset::Number(1.0),
                "Multiplies the sky and the sun.",
            ),
            BACKDROP,
        ],
        build: Build::Setting(|call| {
            let [elevation, azimuth, haze, intensity, backdrop] = call.args();
            // The model is summed over the dome.
            call.engine.spend(100_000)?;
            let day = Daylight { elevation: elevation.number(), azimuth: azimuth.number(), haze: haze.number() };
            Ok(Setting::Background(day.background(intensity.number()), backdrop.given().map(Arg::color)))
        }),
    },
    Kind {
        name: "fog",
        doc: "Fills the scene with haze or mist, which thins with height. Lights show their shafts in it.",
        example: "for z in 0..8 { box { center: [2, 0.5, -4 * z] } }\nplane {}\nsky {}\nfog { distance: 30 }",
        fields: &[
            field(
                "distance",
                POSITIVE,
                Preset::Required,
                "At `level` and below, a ray keeps 1/e of its light after this far.",
            ),
            field("level", Type::Number(Bound::Any), Preset::Number(0.0), "The y above which it thins."),
            field("height", POSITIVE, Preset::Auto("a tenth of `distance`"), "It thins by e over this height."),
            field("color", Type::Color, Preset::Number(0.9), SCATTERED),
            FORWARD,
        ],
        build: Build::Setting(|call| {
            let [distance, level, height, color, forward] = call.args();
            let height = height.given().map_or(distance.number() / 10.0, Arg::number);
            Ok(Setting::Fog(Fog::new(
                distance.number(),
                level.number(),
                height,
                color.color(),
                forward.number() as f32,
            )))
        }),
    },
    Kind {
        name: "volume",
        doc: "A material that fills a solid with smoke, cloud or flame, and hides its surface. Its functions take a point in \
              the shape's own space. Volumes overlap and add.",
        example: "sphere { material: volume { density: |p| 8 * max(noise(2 * p) + 0.6 - length(p), 0) } }",
        fields: &[
            field(
                "density",
                Type::Number(Bound::AtLeast(0.0)),
                Preset::Number(1.0),
                "How often light collides in each unit of length in the world.",
            )
            .varying(),
            color("color", 0.9, SCATTERED),
            color("emission", 0.0, "The light that each unit of length gives. It lights the scene."),
            FORWARD,
        ],
        build: Build::Material(MaterialKind::Phase),
    },
    Kind {
        name: "subsurface",
        doc: "A material in which light spreads before it comes out again, like wax, skin, jade or marble. Under \
              `\"whitted\"` it looks like `plastic`.",
        example: "sphere { material: subsurface { color: #f0c8a0, distance: [0.2, 0.1, 0.05] } }",
        fields: &[
            color("color", 0.8, "How a thick piece looks."),
            color(
                "distance",
                0.1,
                "How far light gets between two collisions: a number, or one for each of red, green and blue.",
            ),
            roughness(0.3),
            field(
                "ior",
                Type::Number(Bound::From(1.0, 100.0)),
                Preset::Number(1.4),
                "The surface's index of refraction: higher mirrors more.",
            ),
            BUMP,
            NORMAL_MAP,
            OPACITY,
        ],
        build: Build::Material(MaterialKind::Subsurface),
    },
];
