//! Signed distances, and ways to combine them.

use super::numbers::per_element;
use super::{native, takes};
use crate::language::diag::Code;
use crate::language::value::arithmetic::finite;
use crate::language::value::{Arg, Call, Fault, Field, Function, Outcome, Type::*, Unit, Value};
use crate::tracer::tape::{Op, Term};

const P: Field = takes("p", Vector3);
const RADIUS: Field = takes("radius", Scalar);
const ROD: &[Field] = &[P, takes("from", Vector3), takes("to", Vector3), RADIUS];
const BLEND: &[Field] = &[takes("a", Numeric), takes("b", Numeric), takes("k", Numeric)];

pub const FUNCTIONS: &[Function] = &[
    native(
        "sd_sphere",
        &[takes("p", Vector), RADIUS],
        "The signed distance to a ball round the origin.",
        "sd_sphere([0, 3, 0], 1) == 2",
        |call| {
            let [p, radius] = call.args();
            call.engine.spend(8 * p.value().weight())?;
            finite("sd_sphere", Term::length(&p.terms()) - radius.term()).map(Value::from)
        },
    ),
    native(
        "sd_box",
        &[takes("p", Vector), takes("half_size", Numeric)],
        "The signed distance to a box round the origin.",
        "sd_box([0, 3, 0], [1, 2, 1]) == 1",
        |call| {
            let [p, half] = call.args();
            call.engine.spend(24 * p.value().weight())?;
            let sides = half
                .value()
                .term()
                .map_or_else(|| half.terms(), |side| p.terms().iter().map(|_| side.clone()).collect());
            if sides.len() != p.terms().len() {
                return Err(half.refuse(
                    Code::ListMismatch,
                    format!("`half_size` must be a number or as long as `p`, but this is {}", half.value().describe()),
                    "for example, `[1, 2, 1]`",
                ));
            }
            let beyond: Vec<Term> = p.terms().into_iter().zip(sides).map(|(x, side)| x.unary(Op::Abs) - side).collect();
            finite("sd_box", from_faces(&beyond)).map(Value::from)
        },
    ),
    native(
        "sd_torus",
        &[P, RADIUS, takes("tube", Scalar)],
        "The signed distance to a ring round the y axis.",
        "sd_torus([2, 1, 0], 2, 0.25) == 0.75",
        |call| {
            let (p, [_, radius, tube]) = (call.arg(0).terms(), call.args().map(Arg::term));
            let outwards = Term::length(&[p[0].clone(), p[2].clone()]) - radius;
            finite("sd_torus", Term::length(&[outwards, p[1].clone()]) - tube).map(Value::from)
        },
    ),
    native(
        "sd_capsule",
        ROD,
        "The signed distance to a rod with round ends.",
        "sd_capsule([0, 4, 0], [0, 0, 0], [0, 2, 0], 0.5) == 1.5",
        |call| {
            let (across, beyond) = beside_rod(call)?;
            finite("sd_capsule", Term::length(&[across, beyond.max(0.0)]) - call.arg(3).term()).map(Value::from)
        },
    ),
    native(
        "sd_cylinder",
        ROD,
        "The signed distance to a rod with flat ends.",
        "sd_cylinder([0, 4, 0], [0, 0, 0], [0, 2, 0], 0.5) == 2",
        |call| {
            let (across, beyond) = beside_rod(call)?;
            finite("sd_cylinder", from_faces(&[across - call.arg(3).term(), beyond])).map(Value::from)
        },
    ),
    native(
        "smooth_min",
        BLEND,
        "`min(a, b)`, rounded where they are within `k` of one another: it joins two shapes with a fillet.",
        "smooth_min(1, 1, 2) == 0.5",
        |call| blend(call, "smooth_min", 1.0),
    ),
    native(
        "smooth_max",
        BLEND,
        "`max(a, b)`, rounded likewise. `smooth_max(a, -b, k)` carves `b` out of `a`.",
        "smooth_max(1, 1, 2) == 1.5",
        |call| blend(call, "smooth_max", -1.0),
    ),
    native(
        "repeat",
        &[takes("p", Numeric), takes("period", Numeric)],
        "Folds space into one cell, centred on the origin. An axis whose period is 0 is left alone.",
        "repeat([5, 5, 5], [4, 0, 3]) == [1, 5, -1]",
        |call| {
            per_element(call, "repeat", |[(unit, x), (other, period)]| {
                let unit = crate::language::value::arithmetic::common_unit("repeat", &[(unit, &x), (other, &period)])?;
                let folded = (&x + &period / 2.0).binary(Op::Mod, &period) - &period / 2.0;
                Ok((unit, period.binary(Op::Equal, 0.0).select(x, folded)))
            })
        },
    ),
];

/// From how far a point is beyond each of some faces that stand at right angles.
fn from_faces(beyond: &[Term]) -> Term {
    let outside: Vec<Term> = beyond.iter().map(|x| x.clone().max(0.0)).collect();
    let farthest = beyond.iter().cloned().reduce(Term::max).unwrap_or(Term::ZERO);
    Term::length(&outside) + farthest.min(0.0)
}

/// How far `p` is from a rod's axis, and beyond its nearer end.
fn beside_rod(call: &mut Call) -> Outcome<(Term, Term)> {
    call.engine.spend(40)?;
    let [p, from, to] = call.args().map(Arg::terms);
    let (axis, offset) = ([0, 1, 2].map(|i| &to[i] - &from[i]), [0, 1, 2].map(|i| &p[i] - (&from[i] + &to[i]) / 2.0));
    let length = Term::length(&axis);
    let is_point = length.clone().binary(Op::Equal, 0.0);
    let unit = [0, 1, 2].map(|i| is_point.clone().select(f64::from(i == 1).into(), &axis[i] / &length));
    let across = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| &offset[i] * &unit[j] - &offset[j] * &unit[i]);
    Ok((Term::length(&across), Term::dot(&offset, &unit).unary(Op::Abs) - length / 2.0))
}

fn blend(call: &mut Call, name: &str, sign: f64) -> Outcome {
    per_element(call, name, |operands: [(Unit, Term); 3]| match operands {
        [.., (_, Term::Real(k))] if k < 0.0 => {
            Err(Fault::new(Code::OutOfRange, "`k` cannot be negative", "give the width of the blend, such as 0.2")
                .about(2))
        }
        [(Unit::Number, a), (Unit::Number, b), (Unit::Number, k)] => {
            Ok((Unit::Number, Term::apply(Op::SmoothMin, a * sign, b * sign, k) * sign))
        }
        _ => Err(Fault::new(
            Code::AngleUnit,
            format!("`{name}` cannot take an angle"),
            "divide the angle by `1deg` or `1rad`",
        )),
    })
}
