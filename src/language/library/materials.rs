use super::field;
use crate::language::value::{Bound, Build, Field, Kind, Preset, Type};
use crate::tracer::materials::MaterialKind;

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

const fn roughness(preset: f64) -> Field {
    field("roughness", Type::Number(Bound::From(0.0, 1.0)), Preset::Number(preset), "From 0, which is polished, to 1.")
        .varying()
}

pub const KINDS: &[Kind] = &[
    Kind {
        name: "matte",
        doc: "Scatters light evenly, like chalk or paper.",
        example: "sphere { material: matte { color: #e07040 } }",
        fields: &[color("color", 0.8, "The share of the light that it gives back."), BUMP],
        build: Build::Material(MaterialKind::Matte),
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
        build: Build::Material(MaterialKind::Phong),
    },
    Kind {
        name: "metal",
        doc: "Mirrors in its own colour, sharply or blurred.",
        example: "sphere { material: metal { color: #ffc857, roughness: 0.2 } }",
        fields: &[color("color", 0.9, "What it reflects, seen head on."), roughness(0.0), BUMP],
        build: Build::Material(MaterialKind::Metal),
    },
    Kind {
        name: "glass",
        doc: "Bends and mirrors light. Where glasses overlap, the later placed one fills the place.",
        example: "sphere { material: glass { color: #c0ffe0, distance: 2 } }",
        fields: &[
            color("color", 1.0, "Multiplies at each crossing."),
            IOR,
            roughness(0.0),
            field(
                "distance",
                Type::Number(Bound::Above(0.0)),
                Preset::Auto("none"),
                "With it, `color` is what is left after this far inside.",
            )
            .varying(),
            BUMP,
        ],
        build: Build::Material(MaterialKind::Glass),
    },
    Kind {
        name: "plastic",
        doc: "A clear coat over matte, like paint or china.",
        example: "sphere { material: plastic { color: #d03020 } }",
        fields: &[
            color("color", 0.8, "The colour under the coat."),
            roughness(0.2),
            field(
                "ior",
                Type::Number(Bound::From(1.0, 100.0)),
                Preset::Number(1.5),
                "The coat's index of refraction: higher mirrors more.",
            ),
            BUMP,
        ],
        build: Build::Material(MaterialKind::Plastic),
    },
    Kind {
        name: "emissive",
        doc: "Shows `color * intensity`, reflects nothing, and lights the scene.",
        example: "sphere { material: emissive { color: #ffe0b0, intensity: 5 } }",
        fields: &[
            color("color", 1.0, "Its colour."),
            field("intensity", Type::Number(Bound::AtLeast(0.0)), Preset::Number(1.0), "Multiplies `color`.").varying(),
            field(
                "sides",
                Type::Choice(&["both", "front"]),
                Preset::Text("both"),
                "Where it shines. A solid's front is its outside.",
            ),
            BUMP,
        ],
        build: Build::Material(MaterialKind::Emissive),
    },
    Kind {
        name: "unlit",
        doc: "Shows its colour as it is, whatever the light.",
        example: "sphere { material: unlit { color: #40c0ff } }",
        fields: &[field("color", Type::Color, Preset::Required, "What it shows.").varying(), BUMP],
        build: Build::Material(MaterialKind::Unlit),
    },
];
