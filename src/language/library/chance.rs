use super::{field, native, numbers::mix, takes};
use crate::language::diag::Code;
use crate::language::value::arithmetic::spread;
use crate::language::value::{Function, Preset, Type::*, Unit, Value};
use crate::tracer::tape::{Op, Term};

pub const FUNCTIONS: &[Function] = &[
    native(
        "random",
        &[field("low", Numeric, Preset::Number(0.0), ""), field("high", Numeric, Preset::Number(1.0), "")],
        "The next of one fixed sequence of numbers from `low` up to `high`, so a scene always gives the same picture. \
         With vectors, each element is drawn by itself.",
        "random(2, 3) >= 2",
        |call| {
            let [low, high] = call.args();
            if call.given.is_empty() {
                return Ok(Value::Number(call.engine.random()?));
            }
            if low.given.is_some() && high.given.is_none() {
                let help = format!("write `random(0, {})`", low.value().show());
                return Err(low.refuse(Code::Arguments, "`random` takes both ends of its range, or neither", help));
            }
            let engine = std::cell::RefCell::new(&mut *call.engine);
            spread("random", [&low.value(), &high.value()], &|[low, high]| {
                mix([low, high, (Unit::Number, engine.borrow_mut().random()?.into())])
            })
        },
    ),
    native(
        "hash",
        &[takes("x", Numeric)],
        "A number in [0, 1) that looks random, and is always the same for the same number or vector.",
        "hash([1, 2]) == hash([1, 2])",
        |call| {
            let x = call.arg(0);
            let terms = x.value().terms().or_else(|| x.value().scalar().map(|(_, term)| smallvec::smallvec![term]));
            let Some(terms) = terms else {
                let message = format!("`hash` takes a number or a vector, but this is {}", x.value().describe());
                return Err(x.refuse(Code::WrongType, message, "for example, `hash([i, j])`"));
            };
            call.engine.spend(terms.len() as u64)?;
            let at = |i: usize| terms.get(i).cloned().unwrap_or(Term::ZERO);
            let first = Term::apply(Op::Hash, at(0), at(1), at(2));
            Ok(Value::from(
                (3..terms.len()).step_by(2).fold(first, |hash, i| Term::apply(Op::Hash, hash, at(i), at(i + 1))),
            ))
        },
    ),
];
