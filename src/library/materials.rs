use super::field;
use crate::shading::{Finish, Phong};
use crate::value::{Bound, Build, Field, Kind, Preset, Type};

const IOR: Field = field(
    "ior",
    Type::Number(Bound::From(0.01, 100.0)),
    Preset::Number(1.5),
    "The index of refraction: 1.33 for water, 1.5 for glass, 2.4 for diamond.",
);

const BUMP: Field = field(
    "bump",
    Type::Number(Bound::Any),
    Preset::Number(0.0),
    "A height in the shape's own units, which tilts the normal as if the surface were raised.",
)
.varying();

const fn color(name: &'static str, grey: f64, doc: &'static str) -> Field {
    field(name, Type::Color, Preset::Number(grey), doc).varying()
}

pub const KINDS: &[Kind] = &[
    Kind {
        name: "matte",
        doc: "Scatters light evenly, like chalk or paper.",
        example: "sphere { material: matte { color: #e07040 } }",
        fields: &[color("color", 0.8, "The share of the light that it gives back."), BUMP],
        build: Build::Material(|&[color, ..]| Finish::Matte(color)),
    },
    Kind {
        name: "phong",
        doc: "The classic ray tracer's material, in which each term is set by hand. It blocks light wholly.",
        example: "sphere { material: phong { diffuse: #c03020, specular: 0.6, reflect: 0.1 } }",
        fields: &[
            color("ambient", 0.0, "What it shows with no light at all."),
            color("diffuse", 0.8, "The colour of its lit side."),
            color("specular", 0.0, "The colour of its highlights."),
            field(
                "shininess",
                Type::Number(Bound::AtLeast(0.0)),
                Preset::Number(50.0),
                "Higher makes smaller highlights.",
            )
            .varying(),
            color("reflect", 0.0, "How much of the mirrored ray shows."),
            color("refract", 0.0, "How much of the bent ray shows."),
            IOR,
            field(
                "fresnel",
                Type::Bool,
                Preset::Auto("true if it refracts"),
                "Shares light between `reflect` and `refract` by the angle, as glass does.",
            ),
            BUMP,
        ],
        build: Build::Material(|&[ambient, diffuse, specular, shininess, reflect, refract, ior, fresnel]| {
            let fresnel = if fresnel.x < 0.0 { refract.max_element() > 0.0 } else { fresnel.x > 0.0 };
            Finish::Phong(Phong {
                ambient,
                diffuse,
                specular,
                reflect,
                refract,
                shininess: shininess.x,
                ior: ior.x,
                fresnel,
            })
        }),
    },
    Kind {
        name: "unlit",
        doc: "Shows its colour as it is, whatever the light.",
        example: "sphere { material: unlit { color: #40c0ff } }",
        fields: &[field("color", Type::Color, Preset::Required, "What it shows.").varying(), BUMP],
        build: Build::Material(|&[color, ..]| Finish::Unlit(color)),
    },
];
