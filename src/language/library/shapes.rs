use super::{POSITIVE, field};
use crate::language::diag::{Code, Diagnostic};
use crate::language::value::{Build, Field, Kind, Preset, Purpose, Type};
use crate::tracer::math::Bounds;
use crate::tracer::shapes::{Disk, Plane, Quad, Sdf, Sphere, Triangle};

pub const SHADOW: Field = field("shadow", Type::Bool, Preset::Bool(true), "With `false`, it blocks no light.");
pub const VISIBLE: Field =
    field("visible", Type::Bool, Preset::Bool(true), "With `false`, the camera's rays pass through it.");
pub const MATERIAL: Field =
    field("material", Type::Material, Preset::Auto("the group's, else `matte {}`"), "What it is made of.");
pub const COLOR: Field =
    field("color", Type::Color, Preset::Auto("none"), "Short for `material: matte { color: … }`.").varying();

const ORIGIN: Preset = Preset::Vector([0.0; 3]);
pub const CENTER: Field = field("center", Type::Point, ORIGIN, "Where its middle is.");
pub const RADIUS: Field = field("radius", POSITIVE, Preset::Number(1.0), "From the middle to the edge.");
const NORMAL: Field = field("normal", Type::Direction, Preset::Vector([0.0, 1.0, 0.0]), "The way that it faces.");

pub const KINDS: &[Kind] = &[
    Kind {
        name: "sphere",
        doc: "A ball.",
        example: "sphere { center: [0, 1, 0], radius: 0.5, color: red }",
        fields: &[CENTER, RADIUS, SHADOW, VISIBLE, MATERIAL, COLOR],
        build: Build::Shape(|call| {
            let [center, radius] = call.args();
            Ok(Sphere::new(center.vector(), radius.number()).into())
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
            SHADOW,
            VISIBLE,
            MATERIAL,
            COLOR,
        ],
        build: Build::Shape(|call| {
            let points = call.arg(0).points();
            Ok(Quad::through(std::array::from_fn(|i| points[i])))
        }),
    },
    Kind {
        name: "triangle",
        doc: "A flat patch with three corners.",
        example: "triangle { corners: [[0, 0, 0], [1, 0, 0], [0, 1, 0]] }",
        fields: &[
            field("corners", Type::Points(3), Preset::Required, "Counter-clockwise from the front."),
            SHADOW,
            VISIBLE,
            MATERIAL,
            COLOR,
        ],
        build: Build::Shape(|call| {
            let points = call.arg(0).points();
            Ok(Triangle::new(std::array::from_fn(|i| points[i])).into())
        }),
    },
    Kind {
        name: "plane",
        doc: "An endless flat surface. As a solid, it is what lies behind it.",
        example: "plane { point: [0, -1, 0] }",
        fields: &[field("point", Type::Point, ORIGIN, "Any point on it."), NORMAL, SHADOW, VISIBLE, MATERIAL, COLOR],
        build: Build::Shape(|call| {
            let [point, normal] = call.args();
            Ok(Plane::new(point.vector(), normal.vector()).into())
        }),
    },
    Kind {
        name: "disk",
        doc: "A flat, round patch.",
        example: "disk { normal: [0, 1, 1], radius: 2 }",
        fields: &[CENTER, NORMAL, RADIUS, SHADOW, VISIBLE, MATERIAL, COLOR],
        build: Build::Shape(|call| {
            let [center, normal, radius] = call.args();
            Ok(Disk::new(center.vector(), normal.vector(), radius.number()).into())
        }),
    },
    Kind {
        name: "sdf",
        doc: "The solid where a function of a point is negative. Any continuous function will do, with nothing to tune.",
        example: "sdf { distance: |p| smooth_min(sd_sphere(p, 1), sd_torus(p, 1.3, 0.2), 0.4) }",
        fields: &[
            field("distance", Type::Function, Preset::Required, "From a point to a number, which is negative inside."),
            field(
                "bounds",
                Type::Points(2),
                Preset::Auto("none, so it may be endless"),
                "`[min, max]` of a box that cuts the solid.",
            ),
            SHADOW,
            VISIBLE,
            MATERIAL,
            COLOR,
        ],
        build: Build::Shape(|call| {
            let [distance, bounds] = call.args();
            let cut =
                bounds.given().map(|bounds| bounds.points()).map(|corners| Bounds { min: corners[0], max: corners[1] });
            if cut.is_some_and(|cut| cut.min.cmpge(cut.max).any()) {
                let help = "give the lowest corner first, as in `[[-1, -1, -1], [1, 1, 1]]`";
                return Err(bounds.refuse(
                    Code::OutOfRange,
                    format!("the box {} holds nothing", bounds.value().show()),
                    help,
                ));
            }
            let function = call.compile(distance, Purpose::Distance)?;
            // Finding the solid's box runs the tape many times.
            call.engine.spend(400 * function.tape.size() as u64 + 2000)?;
            let sdf = Sdf::new(function, cut);
            if let Some(given) = distance.given.filter(|_| sdf.is_unsigned()) {
                let help = "subtract a thickness, as in `… - 0.01`; or use a signed distance, such as `sd_box`";
                call.engine.warn(
                    Diagnostic::warning(Code::BadShape, "this function is never negative, so the solid is empty", help)
                        .at(given.span),
                );
            }
            Ok(sdf.into())
        }),
    },
];
