//! Transforms, on what can be placed and on points.

use super::vectors::{normalized, vector};
use super::{field, native, takes};
use crate::language::diag::Code;
use crate::language::value::{
    Arg, Assembly, Bound, Call, Fault, Field, Function, Made, Moved, Outcome, Preset, Setting, Type::*, Value,
};
use crate::tracer::math::Bounds;
use crate::tracer::tape::{Op, Term};
use glam::DAffine3;
use std::rc::Rc;

const THING: Field = takes("thing", Any);
const TURN: &[Field] = &[THING, takes("angle", Turn)];

pub const FUNCTIONS: &[Function] = &[
    native(
        "translate",
        &[THING, takes("offset", Vector)],
        "Moves a shape, light, camera, group or point, or a list of them.",
        "sphere {}.translate([0, 1, 0])",
        |call| {
            let offset = sized(call.arg(1))?;
            apply(call, Motion { size: Some(offset.1), ..Motion::new(Some(offset.0), |i, j| f64::from(i == j).into()) })
        },
    ),
    native(
        "scale",
        &[THING, takes("factor", Numeric)],
        "Scales about the origin, by a number or by one for each axis. A negative one mirrors.",
        "sphere {}.scale([2, 1, 1])",
        |call| {
            let factor = call.arg(1);
            let (factors, size) = match factor.value().term() {
                Some(even) => (std::array::from_fn(|_| even.clone()), None),
                None => sized(factor).map(|(factors, size)| (factors, Some(size)))?,
            };
            apply(
                call,
                Motion { size, ..Motion::new(None, |i, j| if i == j { factors[i].clone() } else { Term::ZERO }) },
            )
        },
    ),
    native(
        "rotate_x",
        TURN,
        "Turns about the x axis: y goes towards z.",
        "sphere { center: [0, 2, 0] }.rotate_x(90deg)",
        |call| apply(call, about_axis(0, call.arg(1).term())),
    ),
    native(
        "rotate_y",
        TURN,
        "Turns about the y axis: z goes towards x.",
        "sphere { center: [2, 0, 0] }.rotate_y(45deg)",
        |call| apply(call, about_axis(1, call.arg(1).term())),
    ),
    native(
        "rotate_z",
        TURN,
        "Turns about the z axis: x goes towards y.",
        "[1, 0, 0].rotate_z(90deg) == [0, 1, 0]",
        |call| apply(call, about_axis(2, call.arg(1).term())),
    ),
    native(
        "rotate",
        &[
            THING,
            field("axis", Numeric, Preset::Auto("none, for a vector of two"), ""),
            field("angle", Turn, Preset::Auto("none"), ""),
        ],
        "Turns about an axis through the origin, counter-clockwise as seen from its tip. A vector of two takes the angle alone.",
        "[1, 0].rotate(90deg) == [0, 1]",
        rotate,
    ),
    native(
        "mirror",
        &[THING, takes("normal", Vector)],
        "Mirrors in the plane through the origin that has this normal.",
        "[1, 2, 3].mirror([1, 0, 0]) == [-1, 2, 3]",
        |call| {
            let (size, normal) = (sized(call.arg(1))?.1, normalized(call.arg(1))?);
            let along = |i: usize| normal.get(i).cloned().unwrap_or(Term::ZERO);
            let entry = |i: usize, j: usize| Term::Real(f64::from(i == j)) - along(i) * along(j) * 2.0;
            apply(call, Motion { size: Some(size), ..Motion::new(None, entry) })
        },
    ),
    native(
        "bounds",
        &[takes("shape", Any)],
        "`[min, max]` of the box round shapes. For a `difference`, an `intersection` and an `sdf` it may be loose.",
        "bounds(sphere { radius: 2 })[1] == [2, 2, 2]",
        |call| bounds(call).map(|bounds| [bounds.min, bounds.max].map(Value::Vector).into_iter().collect()),
    ),
    native(
        "fit",
        &[takes("shape", Any), field("size", Number(Bound::Above(0.0)), Preset::Number(1.0), "")],
        "Centres shapes on the origin, and makes their longest side `size`.",
        "bounds(box { center: [5, 5, 5], size: 4 }.fit(2))[0] == [-1, -1, -1]",
        |call| {
            let bounds = bounds(call)?;
            let factor = call.arg(1).number() / bounds.size().max_element();
            let offset = (-bounds.center() * factor).to_array().map(Term::Real);
            apply(call, Motion::new(Some(offset), |i, j| Term::Real(if i == j { factor } else { 0.0 })))
        },
    ),
];

fn bounds(call: &mut Call) -> Outcome<Bounds> {
    let shape = call.arg(0);
    call.engine.spend(shape.value().weight())?;
    let mut assembly = Assembly::default();
    assembly.place(&shape.value(), call.span, &Default::default())?;
    let Some(all) = assembly.into_parts(None, Default::default()).shapes else {
        return Err(no_shapes(shape));
    };
    call.engine.spend(100 * all.count().min(1_000_000))?;
    let bounds = if all.count() <= 1_000_000 { all.bounds_under(&DAffine3::IDENTITY) } else { all.bounds() };
    if !bounds.is_finite() {
        let message =
            format!("this shape is {}, so it has no box", if bounds.is_empty() { "empty" } else { "endless" });
        return Err(shape.refuse(Code::BadShape, message, "leave out a `plane`, or give an `sdf` its `bounds`"));
    }
    Ok(bounds)
}

fn no_shapes(shape: Arg) -> Fault {
    const HELP: &str = "give a shape, a group or a list of them, with something in it";
    let value = shape.value();
    let Some(node) = value.node().filter(|node| matches!(node.made, Made::Shape(_) | Made::Parts(_))) else {
        return shape.refuse(Code::WrongType, format!("this must be a shape, but it is {}", value.describe()), HELP);
    };
    let help = match node.kind.name {
        "text" => "spaces draw nothing: skip them, or measure one as the width of `\"x x\"` less that of `\"xx\"`",
        _ => HELP,
    };
    shape.refuse(Code::BadShape, format!("this `{}` is empty, so it has no box", node.kind.name), help)
}

/// An affine map whose numbers need not be known yet.
struct Motion {
    rows: [[Term; 3]; 3],
    offset: [Term; 3],
    /// How many numbers a point must have, if not either two or three.
    size: Option<usize>,
}

impl Motion {
    fn new(offset: Option<[Term; 3]>, entry: impl Fn(usize, usize) -> Term) -> Self {
        let rows = std::array::from_fn(|i| std::array::from_fn(|j| entry(i, j)));
        Self { rows, offset: offset.unwrap_or([Term::ZERO; 3]), size: Some(3) }
    }

    fn known(&self) -> Option<DAffine3> {
        let mut columns = [0.0; 12];
        for (i, entry) in columns.iter_mut().enumerate() {
            *entry = if i < 9 { self.rows[i % 3][i / 3].real()? } else { self.offset[i % 3].real()? };
        }
        Some(DAffine3::from_cols_array(&columns))
    }
}

/// A vector of two or three, made three long, and how many numbers it had.
fn sized(arg: Arg) -> Outcome<([Term; 3], usize)> {
    let terms = arg.terms();
    if !matches!(terms.len(), 2 | 3) {
        let message =
            format!("`{}` must be a vector of 3 numbers, but this is {}", arg.field.name, arg.value().describe());
        return Err(arg.refuse(Code::WrongType, message, "for example, `[1, 2, 1]`"));
    }
    Ok((std::array::from_fn(|i| terms.get(i).cloned().unwrap_or(Term::ZERO)), terms.len()))
}

/// Exact at quarter turns, so that turned faces stay flush.
fn sine_and_cosine(degrees: Term) -> (Term, Term) {
    if let Some(quarters) = degrees.real().map(|degrees| degrees / 90.0).filter(|quarters| quarters.fract() == 0.0) {
        let sine = |quarters: f64| Term::Real([0.0, 1.0, 0.0, -1.0][quarters.rem_euclid(4.0) as usize % 4]);
        return (sine(quarters), sine(quarters + 1.0));
    }
    let radians = degrees * (std::f64::consts::PI / 180.0);
    (radians.clone().unary(Op::Sin), radians.unary(Op::Cos))
}

fn about_axis(axis: usize, degrees: Term) -> Motion {
    let (sine, cosine) = sine_and_cosine(degrees);
    Motion::new(None, |i, j| match (i == axis || j == axis, i == j) {
        (true, same) => f64::from(same).into(),
        (false, true) => cosine.clone(),
        (false, false) if i == (j + 1) % 3 => sine.clone(),
        (false, false) => sine.clone().unary(Op::Neg),
    })
}

fn rotate(call: &mut Call) -> Outcome {
    let [thing, axis, angle] = call.args();
    if axis.given.is_some() && angle.given.is_some() && Vector3.admits(&axis.value()) {
        let (axis, (sine, cosine)) = (normalized(axis)?, sine_and_cosine(angle.term()));
        let entry = |i: usize, j: usize| {
            let along = &axis[i] * &axis[j] * (Term::Real(1.0) - &cosine);
            if i == j {
                along + &cosine
            } else {
                along + &axis[3 - i - j] * &sine * if i == (j + 1) % 3 { 1.0 } else { -1.0 }
            }
        };
        return apply(call, Motion::new(None, entry));
    }
    let only = if angle.given.is_some() { angle } else { axis };
    if call.given.len() != 2 || only.value().is_list() || thing.value().is_placeable() {
        let help = "write `.rotate([0, 1, 0], 45deg)`, or turn about one axis at a time, as in `.rotate_x(90deg).rotate_y(45deg)`";
        return Err(Fault::new(Code::Arguments, "`rotate` takes an axis and an angle", help));
    }
    if !Turn.admits(&only.value()) {
        return Err(Fault::from(angle.field.refusal("rotate", &only.value())).about(only.index));
    }
    apply(call, Motion { size: Some(2), ..about_axis(2, only.term()) })
}

fn apply(call: &mut Call, motion: Motion) -> Outcome {
    let thing = call.arg(0).value();
    call.engine.spend(20 * thing.weight())?;
    transform(&thing, &motion)
}

fn transform(thing: &Value, motion: &Motion) -> Outcome {
    let refuse = |message: String, help: &str| Err(Fault::new(Code::WrongType, message, help).about(0));
    if let Some(point) = thing.terms().filter(|point| !point.is_empty()) {
        let size = motion.size.unwrap_or(point.len().clamp(2, 3));
        if point.len() != size {
            let help =
                "`rotate(angle)` turns a vector of two; `rotate_y(angle)` and `rotate(axis, angle)` turn one of three";
            return refuse(
                format!("this transform takes a point of {size} numbers, but this is {}", thing.describe()),
                help,
            );
        }
        return vector("the transform", (0..size).map(|i| Term::dot(&motion.rows[i], &point) + &motion.offset[i]));
    }
    match thing {
        Value::Nothing => Ok(Value::Nothing),
        Value::List(_) => {
            thing.items().into_iter().flat_map(|items| items.iter()).map(|item| transform(&item, motion)).collect()
        }
        _ => match thing.node() {
            Some(node) if is_movable(&node.made) => {
                let before = if let Value::Moved(moved) = thing { moved.transform } else { DAffine3::IDENTITY };
                Ok(Value::Moved(Rc::new(Moved { node: node.clone(), transform: for_nodes(motion, before)? })))
            }
            _ => refuse(
                format!("{} cannot be transformed", thing.describe()),
                "shapes, lights, cameras, groups and points can",
            ),
        },
    }
}

fn is_movable(made: &Made) -> bool {
    match made {
        Made::Material(_) => false,
        Made::Setting(setting) => matches!(**setting, Setting::Camera(_)),
        _ => true,
    }
}

fn for_nodes(motion: &Motion, before: DAffine3) -> Outcome<DAffine3> {
    let Some(transform) = motion.known().filter(|_| motion.size != Some(2)) else {
        return Err(Fault::new(
            Code::WrongType,
            "a shape is transformed by a fixed vector of 3 numbers",
            "for example, `[1, 2, 1]`",
        )
        .about(1));
    };
    let transform = transform * before;
    if !(transform.matrix3.determinant().is_normal() && transform.is_finite()) {
        let message = "this leaves the shape with no size, or with one that is too large";
        return Err(Fault::new(
            Code::OutOfRange,
            message,
            "scale by a number that is not zero; to flatten, use a small one such as 0.01",
        )
        .about(1));
    }
    Ok(transform)
}
