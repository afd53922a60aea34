use super::field;
use crate::geometry::{Plane, Quad, Sphere, Triangle};
use crate::value::{Bound, Build, Field, Kind, Preset, Type};

pub const MATERIAL: Field =
    field("material", Type::Material, Preset::Auto("the group's, else `matte {}`"), "What it is made of.");
pub const COLOR: Field = field("color", Type::Color, Preset::Auto("none"), "Short for `material: matte { color: … }`.");

const SIZE: Type = Type::Number(Bound::Above(0.0));
const ORIGIN: Preset = Preset::Vector([0.0; 3]);
const CENTER: Field = field("center", Type::Point, ORIGIN, "Where its middle is.");
const RADIUS: Field = field("radius", SIZE, Preset::Number(1.0), "From the middle to the edge.");
const NORMAL: Field = field("normal", Type::Direction, Preset::Vector([0.0, 1.0, 0.0]), "The way that it faces.");

pub const KINDS: &[Kind] = &[
    Kind {
        name: "sphere",
        doc: "A ball.",
        example: "sphere { center: [0, 1, 0], radius: 0.5, color: red }",
        fields: &[CENTER, RADIUS, MATERIAL, COLOR],
        build: Build::Shape(|call| {
            let [center, radius] = call.args();
            Ok(Sphere { center: center.vector(), radius: radius.number() }.into())
        }),
    },
    Kind {
        name: "quad",
        doc: "A patch with four corners. It is the triangles 0-1-2 and 0-2-3, so it need not be flat.",
        example: "quad { corners: [[-1, 0, 1], [1, 0, 1], [1, 0, -1], [-1, 0, -1]] }",
        fields: &[
            field(
                "corners",
                Type::Points(4),
                Preset::Required,
                "In order round the edge; counter-clockwise from the front.",
            ),
            MATERIAL,
            COLOR,
        ],
        build: Build::Shape(|call| {
            let points = call.arg(0).points();
            Ok(Quad { corners: std::array::from_fn(|i| points[i]) }.into())
        }),
    },
    Kind {
        name: "triangle",
        doc: "A flat patch with three corners.",
        example: "triangle { corners: [[0, 0, 0], [1, 0, 0], [0, 1, 0]] }",
        fields: &[
            field("corners", Type::Points(3), Preset::Required, "Counter-clockwise from the front."),
            MATERIAL,
            COLOR,
        ],
        build: Build::Shape(|call| {
            let points = call.arg(0).points();
            Ok(Triangle { corners: std::array::from_fn(|i| points[i]) }.into())
        }),
    },
    Kind {
        name: "plane",
        doc: "An endless flat surface. As a solid, it is what lies behind it.",
        example: "plane { point: [0, -1, 0] }",
        fields: &[field("point", Type::Point, ORIGIN, "Any point on it."), NORMAL, MATERIAL, COLOR],
        build: Build::Shape(|call| {
            let [point, normal] = call.args();
            Ok(Plane { point: point.vector(), normal: normal.vector().normalize() }.into())
        }),
    },
];
