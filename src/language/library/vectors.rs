use super::{native, takes};
use crate::language::diag::Code;
use crate::language::value::arithmetic::finite;
use crate::language::value::{Arg, Call, Function, Outcome, Type::*, Value};
use crate::tracer::tape::{Op, Term};
use smallvec::SmallVec;

type Terms = SmallVec<[Term; 4]>;

pub const FUNCTIONS: &[Function] = &[
    native(
        "length",
        &[takes("v", Numeric)],
        "How long a vector is. `len` counts a list's items.",
        "length([3, 4]) == 5",
        |call| {
            let [v] = call.args();
            if Scalar.admits(&v.value()) {
                return Ok(v.term().unary(Op::Abs).into());
            }
            if !Vector.admits(&v.value()) {
                let message = format!("`length` measures a vector, but this is {}", v.value().describe());
                return Err(v.refuse(Code::WrongType, message, "`len(list)` counts the items of a list"));
            }
            call.engine.spend(16 + 8 * v.value().weight())?;
            finite("length", Term::length(&v.terms())).map(Value::from)
        },
    ),
    native(
        "distance",
        &[takes("a", Vector), takes("b", Vector)],
        "`length(a - b)`.",
        "distance([1, 1], [4, 5]) == 5",
        |call| {
            let (a, b) = pair(call)?;
            let apart: Terms = a.iter().zip(b).map(|(a, b)| a - b).collect();
            finite("distance", Term::length(&apart)).map(Value::from)
        },
    ),
    native(
        "normalize",
        &[takes("v", Vector)],
        "The vector of length 1 that points the same way.",
        "normalize([0, 5]) == [0, 1]",
        |call| Ok(Value::from_terms(normalized(call.arg(0))?)),
    ),
    native("dot", &[takes("a", Vector), takes("b", Vector)], "The dot product.", "dot([1, 2], [3, 4]) == 11", |call| {
        let (a, b) = pair(call)?;
        finite("dot", Term::dot(&a, &b)).map(Value::from)
    }),
    native(
        "cross",
        &[takes("a", Vector3), takes("b", Vector3)],
        "The cross product: at right angles to both.",
        "cross([1, 0, 0], [0, 1, 0]) == [0, 0, 1]",
        |call| {
            let (a, b) = pair(call)?;
            vector("cross", [(1, 2), (2, 0), (0, 1)].map(|(i, j)| &a[i] * &b[j] - &a[j] * &b[i]))
        },
    ),
    native(
        "reflect",
        &[takes("v", Vector), takes("normal", Vector)],
        "The direction `v` after it bounces off a surface. `normal` has length 1.",
        "reflect([1, -1], [0, 1]) == [1, 1]",
        |call| {
            let (v, normal) = pair(call)?;
            let twice = Term::dot(&v, &normal) * 2.0;
            vector("reflect", v.iter().zip(normal).map(|(v, normal)| v - normal * &twice))
        },
    ),
];

/// The result of `name`, if all of it is finite.
pub fn vector(name: &str, terms: impl IntoIterator<Item = Term>) -> Outcome {
    terms.into_iter().map(|term| finite(name, term)).collect::<Outcome<Terms>>().map(Value::from_terms)
}

pub fn normalized(v: Arg) -> Outcome<Terms> {
    let terms = v.terms();
    let length = finite("normalize", Term::length(&terms))?;
    if length.real() == Some(0.0) {
        return Err(v.refuse(
            Code::NotFinite,
            "a vector of length zero has no direction",
            "test for `length(v) > 0` first",
        ));
    }
    Ok(terms.iter().map(|term| term / &length).collect())
}

fn pair(call: &mut Call) -> Outcome<(Terms, Terms)> {
    let [first, second] = call.args();
    let (a, b) = (first.terms(), second.terms());
    call.engine.spend(16 * a.len() as u64)?;
    if a.len() != b.len() {
        let message = format!("the vectors have {} and {} numbers", a.len(), b.len());
        return Err(second.refuse(Code::ListMismatch, message, "give both the same length"));
    }
    Ok((a, b))
}
