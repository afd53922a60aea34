//! Arithmetic on values: it spreads over lists, keeps track of angles, and refuses what is not finite.

use super::{Fault, Items, List, Outcome, Record, Unit, Value, cells};
use crate::language::diag::{Code, words::number};
use crate::tracer::tape::{Op, Term};
use glam::DVec3;

/// `op` on a vector of three and a number or another vector, if the result is finite. Everything else is left to [`apply`].
#[inline(always)]
pub fn on_vectors(op: Op, a: &Value, b: &Value) -> Option<DVec3> {
    let (a, b) = match (a, b) {
        (Value::Vector(a), Value::Vector(b)) => (*a, *b),
        (Value::Vector(a), Value::Number(b)) => (*a, DVec3::splat(*b)),
        (Value::Number(a), Value::Vector(b)) => (DVec3::splat(*a), *b),
        _ => return None,
    };
    let result = match op {
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        Op::Div => a / b,
        _ => DVec3::from_array(std::array::from_fn(|i| op.apply(a[i], b[i], 0.0))),
    };
    result.is_finite().then_some(result)
}

/// The second operand of an operation that takes one.
pub const UNUSED: Value = Value::Number(0.0);

/// `op` on each element. `name` is how it was written. A fault blames operand 0 or 1.
#[inline]
pub fn apply(op: Op, name: &str, a: &Value, b: &Value) -> Outcome {
    if let (&Value::Number(a), &Value::Number(b)) = (a, b)
        && let Some(result) = Some(op.apply(a, b, 0.0)).filter(|result| result.is_finite())
    {
        return Ok(Value::Number(result));
    }
    on_vectors(op, a, b).map_or_else(|| apply_to_any(op, name, a, b), |result| Ok(Value::Vector(result)))
}

fn apply_to_any(op: Op, name: &str, a: &Value, b: &Value) -> Outcome {
    spread(name, [a, b], &|[(unit, x), (other, y)]| {
        let (result, scale) = unit_of(op, name, [(unit, &x), (other, &y)])?;
        let (was, value) = ([x.real(), y.real()], if scale == 1.0 { x } else { x * scale }.binary(op, y));
        match (value.real(), was) {
            (Some(value), [Some(x), Some(y)]) if !value.is_finite() => Err(not_finite(op, name, x, y)),
            _ => Ok((result, value)),
        }
    })
}

/// Calls `leaf` on the numbers or angles that stand in the same place in each operand. One spreads over a list.
#[inline]
pub fn spread<const N: usize>(
    name: &str,
    operands: [&Value; N],
    leaf: &impl Fn([(Unit, Term); N]) -> Outcome<(Unit, Term)>,
) -> Outcome {
    // Nearly all calls are on known numbers and vectors of three, which need none of the checks.
    if !operands.iter().all(|operand| matches!(operand, Value::Number(_) | Value::Vector(_))) {
        return spread_over_any(name, operands, leaf);
    }
    let at = |axis: usize| {
        let (unit, term) = leaf(std::array::from_fn(|i| match *operands[i] {
            Value::Vector(vector) => (Unit::Number, Term::Real(vector[axis])),
            ref number => (Unit::Number, Term::Real(number.number().unwrap_or_default())),
        }))?;
        finite(name, term).map(|term| Value::from_term(unit, term))
    };
    if operands.iter().all(|operand| operand.number().is_some()) {
        return at(0);
    }
    Ok(match [at(0)?, at(1)?, at(2)?] {
        [Value::Number(x), Value::Number(y), Value::Number(z)] => Value::Vector(DVec3::new(x, y, z)),
        others => others.into_iter().collect(),
    })
}

type Leaf<'a, const N: usize> = dyn Fn([(Unit, Term); N]) -> Outcome<(Unit, Term)> + 'a;

fn spread_over_any<const N: usize>(name: &str, operands: [&Value; N], leaf: &Leaf<N>) -> Outcome {
    let lists: [Option<Items>; N] = operands.map(|value| value.items().filter(|_| value.is_list()));
    let Some(first) = lists.iter().position(Option::is_some) else {
        let scalars = operands.map(|value| value.scalar().filter(|(unit, _)| *unit != Unit::Truth));
        if let Some(index) = scalars.iter().position(Option::is_none) {
            return Err(not_a_number(name, operands[index]).about(index));
        }
        let (unit, term) = leaf(scalars.map(|scalar| scalar.unwrap_or((Unit::Number, Term::ZERO))))?;
        return finite(name, term).map(|term| Value::from_term(unit, term));
    };
    let length = lists[first].map_or(0, Items::len);
    if let Some(other) = lists.iter().position(|items| items.is_some_and(|items| items.len() != length)) {
        let (a, b) = (operands[first].describe(), operands[other].describe());
        let message = format!("`{name}` works per element, but the lengths differ: {a}, and {b}");
        return Err(Fault::new(
            Code::ListMismatch,
            message,
            "give both the same length; to join lists, write `[..a, ..b]`",
        ));
    }
    let mut result = List::with_capacity(length);
    for index in 0..length {
        let items: [Value; N] =
            std::array::from_fn(|i| lists[i].map_or_else(|| operands[i].clone(), |list| list.get(index)));
        if let Some(other) = (0..N).find(|&i| lists[i].is_some() && items[i].is_list() != items[first].is_list()) {
            let (a, b) = (operands[first].show(), operands[other].show());
            let message = format!("`{name}` works per element, but {a} and {b} differ in nesting");
            let help = "to apply a vector to each item of a list, write `[p + offset for p in points]`";
            return Err(Fault::new(Code::ListMismatch, message, help));
        }
        result.push(spread(name, items.each_ref(), &leaf)?);
    }
    Ok(result.into())
}

#[inline]
pub fn finite(name: &str, term: Term) -> Outcome<Term> {
    if term.real().is_some_and(|value| !value.is_finite()) {
        let message = format!("`{name}` gives no finite number for these values");
        return Err(Fault::new(
            Code::NotFinite,
            message,
            "check for a length of zero, or for numbers that are too large",
        ));
    }
    Ok(term)
}

/// The advice for a bare number where an angle is due. It cannot quote the number, which may have been computed; the
/// evaluator, which has the expression, puts that in.
pub const NEEDS_UNIT: &str = "multiply the number by `1deg` if it is in degrees, or by `1rad` if it is in radians";

/// The unit that all have. A bare 0 goes with any.
#[inline]
pub fn common_unit(name: &str, operands: &[(Unit, &Term)]) -> Outcome<Unit> {
    if operands.iter().all(|(unit, _)| *unit == Unit::Number) {
        return Ok(Unit::Number);
    }
    match operands.iter().position(|(unit, term)| *unit == Unit::Number && term.real() != Some(0.0)) {
        None => Ok(Unit::Angle),
        Some(index) => {
            let help = format!("{NEEDS_UNIT}; or divide the angle by `1deg` or `1rad` to get a number");
            Err(Fault::new(Code::AngleUnit, format!("`{name}` cannot mix an angle and a bare number"), help)
                .about(index))
        }
    }
}

/// The unit of the result, and what to scale the first operand by.
fn unit_of(op: Op, name: &str, operands: [(Unit, &Term); 2]) -> Outcome<(Unit, f64)> {
    let unit = match (op, operands[0].0, operands[1].0) {
        (_, Unit::Number, Unit::Number) | (Op::Div, Unit::Angle, Unit::Angle) | (Op::Sign, ..) => Unit::Number,
        (Op::Sin | Op::Cos | Op::Tan, ..) => return Ok((Unit::Number, std::f64::consts::PI / 180.0)),
        (Op::Add | Op::Sub | Op::Mod | Op::Min | Op::Max | Op::Neg | Op::Abs, ..) => common_unit(name, &operands)?,
        (Op::Mul | Op::Div, Unit::Angle, Unit::Number) | (Op::Mul, Unit::Number, Unit::Angle) => Unit::Angle,
        (.., second) => {
            let help = "divide the angle by `1deg` or `1rad` to get a number";
            let fault = Fault::new(Code::AngleUnit, format!("`{name}` cannot take an angle here"), help);
            return Err(fault.about((second == Unit::Angle).into()));
        }
    };
    Ok((unit, 1.0))
}

fn not_a_number(name: &str, value: &Value) -> Fault {
    let of_cell = value.as_str().and_then(cells::advice).map(|advice| match name {
        "+" => advice + "; to join strings, write `str(x)`",
        _ => advice,
    });
    let help = match value {
        _ if let Some(advice) = &of_cell => advice.as_str(),
        Value::Text(_) => "`+` joins two strings, and `str(x)` makes a string of a number",
        Value::Bool(_) | Value::Unknown(..) => "write `if condition { 1 } else { 0 }`",
        Value::Range(..) => "`[..range]` makes a list of it; a loop takes it with no brackets, as in `for i in 0..9`",
        Value::Node(_) | Value::Moved(_) => {
            "move a shape with `.translate(v)`, size it with `.scale(s)`, join shapes with `group { a, b }`, and cut with \
             `difference { a, b }`"
        }
        Value::Closure(_) | Value::Builtin(_) => "call it, as in `f(x)`",
        Value::Painter(_) => "call it in a function of your own, as in `|hit| texture(\"wood.png\")(hit) * 0.5`",
        _ => "give it a number or a list of numbers",
    };
    Fault::new(Code::WrongType, format!("`{name}` needs numbers, but this is {}", value.describe()), help)
}

fn not_finite(op: Op, name: &str, a: f64, b: f64) -> Fault {
    let (x, y) = (number(a), number(b));
    let (message, help, blamed) = match op {
        Op::Div | Op::Mod if b == 0.0 => {
            (format!("{x} is divided by zero"), "test for zero first, or divide by `max(x, 1e-9)`", 1)
        }
        Op::Sqrt => (format!("{x} has no square root"), "`sqrt(max(x, 0))` treats what is negative as zero", 0),
        Op::Log => (format!("{x} has no logarithm"), "`log` takes a number above zero", 0),
        Op::Asin | Op::Acos => (format!("`{name}` takes -1 to 1, but this is {x}"), "write `clamp(x, -1, 1)`", 0),
        Op::Pow if a <= 0.0 && (a == 0.0 || b.fract() != 0.0) => {
            (format!("{x} cannot be raised to the power {y}"), "keep the base above zero, for example with `abs(x)`", 0)
        }
        _ => {
            return Fault::new(
                Code::NotFinite,
                format!("the result of `{name}` is too large"),
                "numbers go up to 1e308",
            );
        }
    };
    Fault::new(Code::NotFinite, message, help).about(blamed)
}

/// Whether two values are the same, as a truth that may not be known yet.
pub fn equal(a: &Value, b: &Value) -> Outcome<Term> {
    let truth = |value: bool| Ok(Term::Real(value.into()));
    if let (Some((unit, x)), Some((other, y))) = (a.scalar(), b.scalar())
        && (unit == Unit::Truth) == (other == Unit::Truth)
    {
        if unit != Unit::Truth {
            common_unit("==", &[(unit, &x), (other, &y)])?;
        }
        return Ok(x.binary(Op::Equal, y));
    }
    match (a, b, a.items().zip(b.items())) {
        (Value::Range(start, count), Value::Range(other, length), _) => {
            truth(count == length && (start == other || *count == 0))
        }
        (.., Some((a, b))) if a.len() != b.len() => truth(false),
        (.., Some((a, b))) => {
            a.iter().zip(b.iter()).try_fold(Term::Real(1.0), |all, (a, b)| Ok(all.min(equal(&a, &b)?)))
        }
        (Value::Record(a), Value::Record(b), _) => {
            let start = Term::Real((a.values().len() == b.values().len()).into());
            a.entries().try_fold(start, |all, (key, a)| Ok(all.min(b.at(key).map_or(truth(false), |b| equal(a, b))?)))
        }
        (Value::Text(_), Value::Text(_), _)
        | (Value::Node(_) | Value::Moved(_), Value::Node(_) | Value::Moved(_), _) => truth(is_same(a, b)),
        // An empty cell and JSON's `null` stand among values of any kind, and must be told from them.
        _ if a.as_str() == Some("") || b.as_str() == Some("") => truth(false),
        _ => {
            let message = format!("{} cannot be compared with {}", a.describe(), b.describe());
            Err(Fault::new(Code::WrongType, message, "compare two values of the same kind"))
        }
    }
}

/// As [`equal`], but values that cannot be compared differ, unless they are one.
#[inline]
pub fn is_equal(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => a == b,
        (Value::Number(_), Value::Text(_)) | (Value::Text(_), Value::Number(_)) => false,
        (Value::Text(_), Value::Text(_)) | (Value::Vector(_), Value::Vector(_)) => is_same(a, b),
        (Value::List(a), Value::List(b)) => match (a.items(), b.items()) {
            (Items::Numbers(a), Items::Numbers(b)) => a == b,
            (a, b) => a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| is_equal(&a, &b)),
        },
        _ => is_same(a, b) || equal(a, b).is_ok_and(|truth| truth.real() == Some(1.0)),
    }
}

/// `yes` where `truth` holds and `no` elsewhere, if one value can be both. A number spreads over a list.
pub fn choose(truth: &Term, yes: &Value, no: &Value) -> Option<Value> {
    if let Some(truth) = truth.real() {
        return Some(if truth != 0.0 { yes } else { no }.clone());
    }
    if let (Some((unit, a)), Some((other, b))) = (yes.scalar(), no.scalar()) {
        let is_truth = unit == Unit::Truth || other == Unit::Truth;
        let unit = if is_truth {
            (unit == other).then_some(unit)?
        } else {
            common_unit("if", &[(unit, &a), (other, &b)]).ok()?
        };
        return Some(Value::from_term(unit, truth.clone().select(a, b)));
    }
    match (yes, no, yes.items(), no.items()) {
        _ if is_same(yes, no) => Some(yes.clone()),
        (Value::Range(..), ..) | (_, Value::Range(..), ..) => None,
        (.., Some(a), Some(b)) if a.len() == b.len() => {
            a.iter().zip(b.iter()).map(|(a, b)| choose(truth, &a, &b)).collect()
        }
        (.., Some(a), None) if no.term().is_some() => a.iter().map(|a| choose(truth, &a, no)).collect(),
        (.., None, Some(b)) if yes.term().is_some() => b.iter().map(|b| choose(truth, yes, &b)).collect(),
        (Value::Record(a), Value::Record(b), ..) if a.values().len() == b.values().len() => {
            let values = a.entries().map(|(key, a)| choose(truth, a, b.at(key)?)).collect::<Option<_>>()?;
            Some(Record::new(a.keys().clone(), values).into())
        }
        _ => None,
    }
}

/// Whether two values are one, without looking into lists, records or nodes.
pub fn is_same(a: &Value, b: &Value) -> bool {
    use std::rc::Rc;
    match (a, b) {
        (Value::Nothing, Value::Nothing) | (Value::Unset, Value::Unset) | (Value::Broken, Value::Broken) => true,
        (Value::Turns(a), Value::Turns(b)) => a == b,
        (Value::Vector(a), Value::Vector(b)) => a == b,
        (Value::Range(a, count), Value::Range(b, other)) => a == b && count == other,
        (Value::Builtin(a), Value::Builtin(b)) => a.name == b.name,
        (Value::List(a), Value::List(b)) => Rc::ptr_eq(a, b),
        (Value::Text(a), Value::Text(b)) => ***a == ***b,
        (Value::Closure(a), Value::Closure(b)) => a.code == b.code && Rc::ptr_eq(&a.captured, &b.captured),
        (Value::Painter(a), Value::Painter(b)) => Rc::ptr_eq(a, b),
        (Value::Record(a), Value::Record(b)) => Rc::ptr_eq(a, b),
        (Value::Node(a), Value::Node(b)) => Rc::ptr_eq(a, b),
        (Value::Moved(a), Value::Moved(b)) => Rc::ptr_eq(a, b),
        _ => a.scalar().zip(b.scalar()).is_some_and(|((unit, a), (other, b))| unit == other && a.is(&b)),
    }
}
