//! The solids that are not spheres.

use super::field;
use super::shapes::{CENTER, COLOR, MATERIAL, RADIUS, SIZE};
use crate::language::diag::Code;
use crate::language::value::{Arg, Bound, Build, Call, Field, Kind, Outcome, Preset, Type};
use crate::tracer::math::{Bounds, magnitude};
use crate::tracer::shapes::{Cone, Cuboid, Lathe, Prism, Shape, Torus, polygon};
use glam::DVec2;

const FROM: Field = field("from", Type::Point, Preset::Required, "The middle of one end.");
const TO: Field = field("to", Type::Point, Preset::Required, "The middle of the other end.");

pub const KINDS: &[Kind] = &[
    Kind {
        name: "box",
        doc: "A block with its sides along the axes.",
        example: "box { center: [0, 0.5, 0], size: [2, 1, 1] }",
        fields: &[CENTER, field("size", Type::Size, Preset::Number(1.0), "Its whole sides."), MATERIAL, COLOR],
        build: Build::Shape(|call| {
            Ok(Cuboid::new(Bounds::around(call.arg(0).vector(), call.arg(1).vector() / 2.0)).into())
        }),
    },
    Kind {
        name: "cylinder",
        doc: "A rod with flat ends.",
        example: "cylinder { from: [0, 0, 0], to: [0, 2, 0], radius: 0.5 }",
        fields: &[FROM, TO, RADIUS, MATERIAL, COLOR],
        build: Build::Shape(|call| rod(call, 2)),
    },
    Kind {
        name: "cone",
        doc: "A closed rod that narrows.",
        example: "cone { from: [0, 0, 0], to: [0, 2, 0], radius: 0.8 }",
        fields: &[
            FROM,
            TO,
            field("radius", Type::Number(Bound::AtLeast(0.0)), Preset::Number(1.0), "At `from`."),
            field("end_radius", Type::Number(Bound::AtLeast(0.0)), Preset::Number(0.0), "At `to`."),
            MATERIAL,
            COLOR,
        ],
        build: Build::Shape(|call| rod(call, 3)),
    },
    Kind {
        name: "torus",
        doc: "A ring round the y axis.",
        example: "torus { radius: 1, tube: 0.3 }",
        fields: &[
            CENTER,
            field("radius", SIZE, Preset::Number(1.0), "To the middle of the tube."),
            field("tube", SIZE, Preset::Number(0.25), "The tube's radius."),
            MATERIAL,
            COLOR,
        ],
        build: Build::Shape(|call| {
            let [center, radius, tube] = call.args();
            Ok(Torus::new(center.vector(), radius.number(), tube.number()).into())
        }),
    },
    Kind {
        name: "lathe",
        doc: "A profile, turned round the y axis and closed to it.",
        example: "lathe { profile: [[0.5, 0], [0.8, 0.6], [0.3, 1.4], [0.45, 1.8]], smooth: true }",
        fields: &[
            field(
                "profile",
                Type::Pairs(2),
                Preset::Required,
                "Points of `[radius, y]`. If the last is the first again, it makes a ring.",
            ),
            field("smooth", Type::Bool, Preset::Bool(false), "`true` runs a curve through them."),
            MATERIAL,
            COLOR,
        ],
        build: Build::Shape(|call| {
            let [profile, smooth] = call.args();
            let points = pairs(call, profile)?;
            if let Some(point) = points.iter().find(|point| point.x < -1e-12 * point.y.abs().max(1.0)) {
                return Err(profile.refuse(
                    Code::OutOfRange,
                    format!("a radius cannot be negative, but the profile has {point}"),
                    "each point is `[radius, y]`",
                ));
            }
            let lathe = Lathe::new(points.iter().map(|point| point.with_x(point.x.max(0.0))).collect(), smooth.flag());
            if lathe.is_empty() {
                return Err(profile.refuse(
                    Code::BadShape,
                    "this profile encloses nothing",
                    "give it points at different heights and off the axis, as in `[[1, 0], [0.5, 2]]`",
                ));
            }
            Ok(lathe.into())
        }),
    },
    Kind {
        name: "prism",
        doc: "An outline, raised from y = 0.",
        example: "prism { outline: [[0, 0], [2, 0], [2, 1], [1, 1], [1, 2], [0, 2]], height: 0.5 }",
        fields: &[
            field("outline", Type::Pairs(3), Preset::Required, "Points of `[x, z]`, either way round."),
            field("height", SIZE, Preset::Number(1.0), "Where its top is."),
            MATERIAL,
            COLOR,
        ],
        build: Build::Shape(|call| {
            let [outline, height] = call.args();
            let points = pairs(call, outline)?;
            if points.windows(2).all(|edge| polygon::signed_area(&[points[0], edge[0], edge[1]]) == 0.0) {
                return Err(outline.refuse(
                    Code::BadShape,
                    "this outline encloses nothing",
                    "its points must not all lie on one line",
                ));
            }
            Ok(Prism::new(points, height.number()).into())
        }),
    },
];

/// `end` is the field that gives the radius at `to`.
fn rod(call: &mut Call, end: usize) -> Outcome<Shape> {
    let ([from, to, radius], end) = (call.args(), call.arg(end));
    if !(from.vector().distance(to.vector()) > magnitude(from.vector()) * 1e-15
        && (to.vector() - from.vector()).try_normalize().is_some())
    {
        return Err(to.refuse(
            Code::BadShape,
            format!("`from` and `to` give it no length: `to` is {}", to.value().show()),
            "move one of them",
        ));
    }
    if radius.number() + end.number() == 0.0 {
        return Err(radius.refuse(
            Code::OutOfRange,
            "both of the cone's radii are 0",
            "give `radius` or `end_radius` a number above 0",
        ));
    }
    Ok(Cone::new(from.vector(), to.vector(), [radius.number(), end.number()]).into())
}

fn pairs(call: &mut Call, arg: Arg) -> Outcome<Vec<DVec2>> {
    let list = arg.value();
    call.engine.spend(1000 + 200 * list.weight())?;
    let pair = |item: crate::language::value::Value| {
        item.items().and_then(|pair| Some(DVec2::new(pair.get(0).number()?, pair.get(1).number()?)))
    };
    let points: Vec<DVec2> = list.items().into_iter().flat_map(|items| items.iter()).filter_map(pair).collect();
    if points.iter().any(|point| point.abs().max_element() > 1e15) {
        return Err(arg.refuse(
            Code::OutOfRange,
            "a point lies farther out than the limit of 1e15",
            "use smaller numbers, and `scale` the shape",
        ));
    }
    Ok(points)
}
