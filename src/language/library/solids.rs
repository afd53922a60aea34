//! The solids that are not spheres.

use super::shapes::{CENTER, COLOR, MATERIAL, RADIUS, SHADOW, VISIBLE};
use super::{POSITIVE, field};
use crate::language::diag::{Code, words::number};
use crate::language::value::{Arg, Bound, Build, Call, Field, Kind, Outcome, Preset, Type, Value};
use crate::tracer::math::{Bounds, magnitude};
use crate::tracer::shapes::extrusion::Extrusion;
use crate::tracer::shapes::mesh::{Mesh, Triangles};
use crate::tracer::shapes::region::Region;
use crate::tracer::shapes::{Cone, Cuboid, Lathe, Prism, RoundedCuboid, RoundedCylinder, Shape, Torus, polygon};
use glam::{DVec2, Vec3};
use std::sync::Arc;

const FROM: Field = field("from", Type::Point, Preset::Required, "The middle of one end.");
const ROUND: Field = field(
    "round",
    Type::Number(Bound::AtLeast(0.0)),
    Preset::Number(0.0),
    "The radius of its edges, within the same size.",
);
pub const BEVEL: Field = field(
    "bevel",
    Type::Number(Bound::AtLeast(0.0)),
    Preset::Number(0.0),
    "How much is cut off the edges of both faces, at 45 degrees.",
);
const TO: Field = field("to", Type::Point, Preset::Required, "The middle of the other end.");

pub const KINDS: &[Kind] = &[
    Kind {
        name: "box",
        doc: "A block with its sides along the axes.",
        example: "box { center: [0, 0.5, 0], size: [2, 1, 1] }",
        fields: &[
            CENTER,
            field("size", Type::Size, Preset::Number(1.0), "Its whole sides."),
            ROUND,
            SHADOW,
            VISIBLE,
            MATERIAL,
            COLOR,
        ],
        build: Build::Shape(|call| {
            let [center, size, round] = call.args();
            let sharp = Cuboid::new(Bounds::around(center.vector(), size.vector() / 2.0));
            Ok(match at_most_half(round, size.vector().min_element(), "the shortest side")? {
                0.0 => sharp.into(),
                round => RoundedCuboid::new(sharp, round).into(),
            })
        }),
    },
    Kind {
        name: "cylinder",
        doc: "A rod with flat ends.",
        example: "cylinder { from: [0, 0, 0], to: [0, 2, 0], radius: 0.5 }",
        fields: &[FROM, TO, RADIUS, ROUND, SHADOW, VISIBLE, MATERIAL, COLOR],
        build: Build::Shape(|call| {
            let [from, to, radius, round] = call.args();
            let sharp = rod(call, 2)?;
            at_most_half(round, from.vector().distance(to.vector()), "the length")?;
            Ok(match at_most_half(round, 2.0 * radius.number(), "the width")? {
                0.0 => sharp.into(),
                round => RoundedCylinder::new(sharp, round).into(),
            })
        }),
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
            SHADOW,
            VISIBLE,
            MATERIAL,
            COLOR,
        ],
        build: Build::Shape(|call| rod(call, 3).map(Shape::from)),
    },
    Kind {
        name: "torus",
        doc: "A ring round the y axis.",
        example: "torus { radius: 1, tube: 0.3 }",
        fields: &[
            CENTER,
            field("radius", POSITIVE, Preset::Number(1.0), "To the middle of the tube."),
            field("tube", POSITIVE, Preset::Number(0.25), "The tube's radius."),
            SHADOW,
            VISIBLE,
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
            SHADOW,
            VISIBLE,
            MATERIAL,
            COLOR,
        ],
        build: Build::Shape(|call| {
            let [profile, smooth] = call.args();
            let points = pairs(call, profile, &profile.value())?;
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
            field("height", POSITIVE, Preset::Number(1.0), "Where its top is."),
            field("holes", Type::List, Preset::Auto("none"), "A list of outlines, which are cut out of it."),
            BEVEL,
            SHADOW,
            VISIBLE,
            MATERIAL,
            COLOR,
        ],
        build: Build::Shape(prism),
    },
];

/// The number in a field that rounds or bevels two opposite edges, which lie `whole` apart.
#[inline]
pub fn at_most_half(arg: Arg, whole: f64, what: &str) -> Outcome<f64> {
    // A radius that is meant to be the half may be a hair more, by rounding.
    if arg.number() <= whole / 2.0 * (1.0 + 1e-9) {
        return Ok(arg.number().min(whole / 2.0));
    }
    let message = format!("`{}` is {}, which is more than half of {what}", arg.field.name, number(arg.number()));
    let help = if whole == 0.0 { "give it a `depth`".into() } else { format!("the most is {}", number(whole / 2.0)) };
    Err(arg.refuse(Code::OutOfRange, message, help))
}

fn prism(call: &mut Call) -> Outcome<Shape> {
    let [outline, height, holes, bevel] = call.args();
    let points = pairs(call, outline, &outline.value())?;
    if points.windows(2).all(|edge| polygon::signed_area(&[points[0], edge[0], edge[1]]) == 0.0) {
        return Err(outline.refuse(
            Code::BadShape,
            "this outline encloses nothing",
            "its points must not all lie on one line",
        ));
    }
    let bevel = at_most_half(bevel, height.number(), "the `height`")?;
    let mut rings = vec![points];
    for (index, hole) in holes.value().items().into_iter().flat_map(|items| items.iter()).enumerate() {
        if !outline.field.admits(&hole) {
            let message =
                format!("`holes[{index}]` must be {}, but it is {}", outline.field.ty.describe(), hole.describe());
            return Err(holes.refuse(
                Code::WrongType,
                message,
                "give a list of outlines; for one, write `holes: [hole]`",
            ));
        }
        rings.push(pairs(call, holes, &hole)?);
    }
    if rings.len() == 1 && bevel == 0.0 {
        return Ok(Prism::new(rings.remove(0), height.number()).into());
    }
    if bevel > 0.0 {
        // It is made facing +z, and then stood up.
        rings.iter_mut().flatten().for_each(|point| point.y = -point.y);
    }
    let region = Region::without_holes(&rings[0], &rings[1..]);
    call.engine.spend(1000 * region.rings().map(Vec::len).sum::<usize>() as u64)?;
    if region.0.is_empty() {
        return Err(holes.refuse(Code::BadShape, "the holes leave nothing of the outline", "make them smaller"));
    }
    if bevel == 0.0 {
        return Ok(Prism::over(&region, height.number()).into());
    }
    let mut data = Extrusion { depth: height.number(), bevel, wraps: true }.of(&region);
    data.positions.iter_mut().for_each(|own| *own = Vec3::new(own.x, own.z, -own.y));
    data.origin = glam::DVec3::new(data.origin.x, data.origin.z + height.number(), -data.origin.y);
    Ok(Mesh::new(Arc::new(Triangles::new(data)), Some(false), &[]).into())
}

/// `end` is the field that gives the radius at `to`.
fn rod(call: &mut Call, end: usize) -> Outcome<Cone> {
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
    Ok(Cone::new(from.vector(), to.vector(), [radius.number(), end.number()]))
}

/// `list` is the field's value, or a part of that.
fn pairs(call: &mut Call, arg: Arg, list: &Value) -> Outcome<Vec<DVec2>> {
    call.engine.spend(1000 + 200 * list.weight())?;
    let pair =
        |item: Value| item.items().and_then(|pair| Some(DVec2::new(pair.get(0).number()?, pair.get(1).number()?)));
    let points: Vec<DVec2> = list.items().into_iter().flat_map(|items| items.iter()).filter_map(pair).collect();
    within_reach(arg, points.iter().copied()).map(|()| points)
}

pub fn within_reach(arg: Arg, mut points: impl Iterator<Item = DVec2>) -> Outcome<()> {
    if points.any(|point| point.abs().max_element() > 1e15) {
        return Err(arg.refuse(
            Code::OutOfRange,
            "a point lies farther out than the limit of 1e15",
            "use smaller numbers, and `scale` the shape",
        ));
    }
    Ok(())
}
