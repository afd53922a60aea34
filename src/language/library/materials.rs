use super::{POSITIVE, field};
use crate::language::diag::Code;
use crate::language::value::{Arg, Bound, Build, Call, Field, Kind, Made, Node, Outcome, Preset, Type, Value};
use crate::tracer::materials::{Material, MaterialKind};
use std::rc::Rc;

const IOR: Field = field(
    "ior",
    Type::Number(Bound::From(0.01, 100.0)),
    Preset::Number(1.5),
    "The index of refraction: 1.33 for water, 1.5 for glass, 2.4 for diamond.",
);

pub const BUMP: Field = field(
    "bump",
    Type::Number(Bound::Any),
    Preset::Number(0.0),
    "A height in the shape's own units, which tilts the normal as if the surface were raised.",
)
.varying();

pub const NORMAL_MAP: Field = field(
    "normal_map",
    Type::Function,
    Preset::Auto("none"),
    "A `texture` of normals in tangent space, with green up.",
);

pub const OPACITY: Field = field(
    "opacity",
    Type::Number(Bound::From(0.0, 1.0)),
    Preset::Number(1.0),
    "The rest of the light goes straight on. A `texture` that is itself the colour brings its alpha, unless this is given.",
)
.varying();

const TRANSLUCENCY: Field =
    share("translucency", 0.0, "The share of the diffuse light that leaves on the far side, as through a leaf.");

const fn share(name: &'static str, preset: f64, doc: &'static str) -> Field {
    field(name, Type::Number(Bound::From(0.0, 1.0)), Preset::Number(preset), doc).varying()
}

pub const fn color(name: &'static str, grey: f64, doc: &'static str) -> Field {
    field(name, Type::Color, Preset::Number(grey), doc).varying()
}

/// The index of a dielectric that has air above it.
const fn ior(doc: &'static str) -> Field {
    field("ior", Type::Number(Bound::From(1.0, 100.0)), Preset::Number(1.5), doc)
}

pub const fn roughness(preset: f64) -> Field {
    share("roughness", preset, "From 0, which is polished, to 1.")
}

pub const KINDS: &[Kind] = &[
    Kind {
        name: "matte",
        doc: "Scatters light evenly, like chalk or paper.",
        example: "sphere { material: matte { color: #e07040 } }",
        fields: &[
            color("color", 0.8, "The share of the light that it gives back."),
            TRANSLUCENCY,
            BUMP,
            NORMAL_MAP,
            OPACITY,
        ],
        build: Build::Material(MaterialKind::TranslucentMatte),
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
            NORMAL_MAP,
            OPACITY,
        ],
        build: Build::Material(MaterialKind::Phong),
    },
    Kind {
        name: "metal",
        doc: "Mirrors in its own colour, sharply or blurred.",
        example: "sphere { material: metal { color: #ffc857, roughness: 0.2 } }",
        fields: &[color("color", 0.9, "What it reflects, seen head on."), roughness(0.0), BUMP, NORMAL_MAP, OPACITY],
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
                POSITIVE,
                Preset::Auto("none"),
                "With it, `color` is what is left after this far inside.",
            )
            .varying(),
            field(
                "dispersion",
                Type::Number(Bound::From(0.0, 10.0)),
                Preset::Number(0.0),
                "Splits light into colours. It is 20 over the Abbe number: 0.35 for a window or a diamond, and 0.7 for flint glass.",
            ),
            field("inside", Type::Material, Preset::Auto("none"), "A `volume` that fills it, as milk or juice does."),
            BUMP,
            NORMAL_MAP,
            OPACITY,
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
            ior("The coat's index of refraction: higher mirrors more."),
            TRANSLUCENCY,
            BUMP,
            NORMAL_MAP,
            OPACITY,
        ],
        build: Build::Material(MaterialKind::TranslucentPlastic),
    },
    Kind {
        name: "pbr",
        doc: "glTF's material, which spans paint, metal, glass and cloth, and takes the maps of downloaded texture sets.",
        example: "sphere { material: pbr { color: #c03020, metallic: 1, coat: 1 } }",
        fields: &[
            color("color", 0.8, "What it scatters or, as a metal, reflects. It also tints what it lets through."),
            share("metallic", 0.0, "From a dielectric, such as paint or wood, to a metal."),
            roughness(0.5),
            ior("The dielectric's index of refraction."),
            share("specular", 1.0, "Multiplies what the dielectric mirrors."),
            share("transmission", 0.0, "The share of the dielectric that is glass."),
            share("coat", 0.0, "A clear varnish over it, which does not follow the `normal_map`."),
            share("coat_roughness", 0.0, "That of the varnish."),
            color("sheen", 0.0, "The colour of the glow that cloth has at a slant."),
            share("sheen_roughness", 0.5, "Lower keeps that glow to the rim."),
            share("anisotropy", 0.0, "Draws its highlights out along `u`, as on brushed metal."),
            field(
                "anisotropy_angle",
                Type::Angle(Bound::Any),
                Preset::Degrees(0.0),
                "Turns that way from `u` towards `v`.",
            )
            .varying(),
            color("emission", 0.0, "The light that it gives."),
            BUMP,
            NORMAL_MAP,
            OPACITY,
        ],
        build: Build::Material(MaterialKind::ClearPbr),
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
            NORMAL_MAP,
            OPACITY,
        ],
        build: Build::Material(MaterialKind::Emissive),
    },
    Kind {
        name: "unlit",
        doc: "Shows its colour as it is, whatever the light.",
        example: "sphere { material: unlit { color: #40c0ff } }",
        fields: &[field("color", Type::Color, Preset::Required, "What it shows.").varying(), BUMP, NORMAL_MAP, OPACITY],
        build: Build::Material(MaterialKind::Unlit),
    },
    Kind {
        name: "shadow_catcher",
        doc: "The camera sees what lies behind it, darkened by the shadows that it catches; in a `transparent` picture, those \
              shadows alone. To other rays it is `matte { color: 0.8 }`.",
        example: "sphere { center: [0, 1, 0] }\nplane { material: shadow_catcher {} }",
        fields: &[BUMP, NORMAL_MAP, OPACITY],
        build: Build::Material(MaterialKind::ShadowCatcher),
    },
];

/// What `mix` makes of two materials. No script can write it as a node.
const MIX: Kind = Kind { name: "mix", doc: "", example: "", fields: &[], build: Build::Material(MaterialKind::Mix) };

/// For a call of `mix` that is given a material or a function.
pub fn mix(call: &mut Call) -> Outcome {
    let [a, b, amount] = call.args();
    let material = |arg: Arg| match arg.value().node().map(|node| &node.made) {
        Some(Made::Material(material)) => Some(material.clone()),
        _ => None,
    };
    let (first, second) = match (material(a), material(b)) {
        (Some(first), Some(second)) => (first, second),
        (None, None) => {
            let message = "`t` of `mix` may be a function only where two materials are mixed";
            return Err(amount.refuse(Code::WrongType, message, "call it, as in `|hit| mix(a, b, f(hit))`"));
        }
        (first, _) => {
            let other = if first.is_some() { b } else { a };
            let message = format!("`mix` cannot blend a material with {}", other.value().describe());
            return Err(other.refuse(
                Code::WrongType,
                message,
                "give it two materials; `matte { color: … }` makes one of a colour",
            ));
        }
    };
    if !matches!(amount.value(), Value::Number(0.0..=1.0)) && !amount.value().is_function() {
        let message = format!(
            "`t` must be a number from 0 to 1 or a function of a hit, but this is {}",
            amount.value().describe()
        );
        return Err(amount.refuse(
            Code::WrongType,
            message,
            "for example, `|hit| smoothstep(0, 0.2, noise(hit.position))`",
        ));
    }
    if let Some((volume, _)) = [(a, &first), (b, &second)].into_iter().find(|(_, own)| own.is_volume()) {
        let help = "blend the fields of one `volume` with functions, or let two volumes overlap, which adds them";
        return Err(volume.refuse(Code::WrongType, "`mix` blends surfaces, but a `volume` has none", help));
    }
    if first.layers() + second.layers() > Material::MOST_LAYERS {
        let message = format!("this mix would pass the limit of {} materials", Material::MOST_LAYERS);
        return Err(a.refuse(Code::Limit, message, "vary the fields of one material with functions instead"));
    }
    let made = Made::Material(Material::mix(first, second, call.amount(amount)?));
    Ok(Value::Node(Rc::new(Node {
        kind: &MIX,
        given: Default::default(),
        made,
        depth: 1,
        span: call.span,
        caveats: None,
    })))
}
