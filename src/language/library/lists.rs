use super::{field, native, numbers::mix, takes};
use crate::language::diag::Code;
use crate::language::value::arithmetic::{apply, common_unit, spread};
use crate::language::value::{Bound, Call, Fault, Function, Items, List, Outcome, Preset, Type, Unit, Value};
use crate::tracer::tape::Op;

pub const FUNCTIONS: &[Function] = &[
    native(
        "len",
        &[takes("list", Type::Any)],
        "How many items a list has, characters a string, or keys a record.",
        "len([5, 6]) == 2",
        |call| {
            let list = call.arg(0).value();
            match (&list, list.count()) {
                (Value::Record(record), _) => Ok(Value::Number(record.values().len() as f64)),
                (_, Some(count)) => Ok(Value::Number(count as f64)),
                _ => Err(call.arg(0).refuse(
                    Code::WrongType,
                    format!("`len` needs a list, but this is {}", list.describe()),
                    "for example, `len([1, 2, 3])`",
                )),
            }
        },
    ),
    native("sum", &[takes("list", Type::List)], "The items added up.", "sum([1, 2, 3]) == 6", |call| {
        let list = call.arg(0).value();
        if let Items::Numbers(numbers) = items(&list)? {
            call.engine.spend(numbers.len() as u64 / 2)?;
            if let Some(sum) = Some(numbers.iter().fold(0.0, |sum, number| sum + number)).filter(|it| it.is_finite()) {
                return Ok(Value::Number(sum));
            }
        }
        let mut items = items(&list)?.iter();
        call.engine.spend(2 * (list.weight() + items.len() as u64))?;
        items.try_fold(Value::Number(0.0), |sum, item| {
            apply(Op::Add, "sum", &sum, &item).map_err(|fault| fault.about(0))
        })
    }),
    native(
        "map",
        &[takes("list", Type::List), takes("f", Type::Function)],
        "The list of what `f` gives for each item.",
        "map([1, 2], |x| x * 10) == [10, 20]",
        |call| through(call, |_, result| Ok(Some(result))),
    ),
    native(
        "filter",
        &[takes("list", Type::List), takes("keep", Type::Function)],
        "The items for which `keep` gives `true`.",
        "filter(0..5, |x| x % 2 == 1) == [1, 3]",
        |call| {
            through(call, |item, result| match result {
                Value::Bool(keep) => Ok(keep.then_some(item)),
                other => {
                    let message = format!("`keep` must give `true` or `false`, but it gave {}", other.describe());
                    Err(Fault::new(Code::WrongType, message, "for example, `|x| x > 0`").about(1))
                }
            })
        },
    ),
    native(
        "enumerate",
        &[takes("list", Type::List)],
        "Each item as `[index, item]`.",
        "enumerate([7, 8]) == [[0, 7], [1, 8]]",
        |call| {
            let list = call.arg(0).value();
            pairs(call, Items::Range(0.0, u64::MAX), items(&list)?)
        },
    ),
    native(
        "zip",
        &[takes("a", Type::List), takes("b", Type::List)],
        "The items of two lists of the same length, in pairs.",
        "zip([1, 2], [3, 4]) == [[1, 3], [2, 4]]",
        |call| {
            let [a, b] = call.args().map(|arg| arg.value());
            let (a, b) = (items(&a)?, items(&b)?);
            if a.len() != b.len() {
                let message = format!("the lists have {} and {} items", a.len(), b.len());
                return Err(call.arg(1).refuse(Code::ListMismatch, message, "give both the same length"));
            }
            pairs(call, a, b)
        },
    ),
    native(
        "reverse",
        &[takes("list", Type::List)],
        "The items from last to first.",
        "reverse(0..3) == [2, 1, 0]",
        |call| {
            let list = call.arg(0).value();
            let mut all = items(&list).map(|items| items.copy(0..items.len()))?;
            all.reverse();
            Ok(all.into())
        },
    ),
    native(
        "flatten",
        &[takes("list", Type::List)],
        "The items of the lists in a list, one level deep. Any other item stays.",
        "flatten([[1], [2, 3]]) == [1, 2, 3]",
        |call| {
            let mut all = List::default();
            for part in items(&call.arg(0).value())?.iter() {
                let inner = part.items().unwrap_or(Items::List(std::slice::from_ref(&part)));
                Fault::check_items(all.weight() + inner.len() as u64)?;
                call.engine.spend(2)?;
                inner.iter().for_each(|item| all.push(item));
            }
            Ok(all.into())
        },
    ),
    native(
        "range",
        &[
            takes("from", Type::Numeric),
            takes("to", Type::Numeric),
            field("step", Type::Numeric, Preset::Number(1.0), ""),
        ],
        "The numbers or angles from `from` in steps, up or down to `to`, which is left out.",
        "range(0, 10, 4) == [0, 4, 8]",
        range,
    ),
    native(
        "linspace",
        &[takes("a", Type::Numeric), takes("b", Type::Numeric), takes("count", Type::Whole(Bound::AtLeast(0.0)))],
        "`count` evenly spaced numbers, angles or vectors from `a` to `b`, with both ends.",
        "linspace(0, 1, 3) == [0, 0.5, 1]",
        |call| {
            let ([a, b], count) = (call.args().map(|arg| arg.value()), call.arg(2).number());
            Fault::check_items((count as u64).saturating_mul(a.weight().max(b.weight())))?;
            call.engine.spend(count as u64 * 16)?;
            let at = |i: u64| spread("linspace", [&a, &b, &Value::Number(i as f64 / (count - 1.0).max(1.0))], &mix);
            (0..count as u64).map(at).collect()
        },
    ),
];

fn range(call: &mut Call) -> Outcome {
    // A step such as 0.1 is not exact, and must not make a last item that all but equals the end.
    const SLACK: f64 = 1e-9;
    let fixed = |arg: crate::language::value::Arg| match arg.value().scalar() {
        Some((unit, term)) if term.real().is_some() => Ok((unit, term)),
        _ => {
            let message = format!("this must be a fixed number or angle, but it is {}", arg.value().describe());
            Err(arg.refuse(Code::WrongType, message, "between vectors, use `linspace(a, b, count)`"))
        }
    };
    let given = [fixed(call.arg(0))?, fixed(call.arg(1))?, fixed(call.arg(2))?];
    let unit: Unit = common_unit("range", &given.each_ref().map(|(unit, term)| (*unit, term)))?;
    let [from, to, step] = call.args().map(|arg| arg.number());
    if step == 0.0 {
        return Err(call.arg(2).refuse(
            Code::OutOfRange,
            "a step of 0 never gets anywhere",
            "give another, such as 1 or -1",
        ));
    }
    let count = ((to - from) / step - SLACK).ceil() as u64;
    Fault::check_items(count)?;
    Ok((0..count).map(|index| Value::from_term(unit, (from + index as f64 * step).into())).collect())
}

/// Refuses a range that is too long to be a list.
pub fn items(list: &Value) -> Outcome<Items<'_>> {
    let items = list.items().unwrap_or(Items::List(&[]));
    Fault::check_items(items.len() as u64).map(|()| items)
}

fn pairs(call: &mut Call, a: Items, b: Items) -> Outcome {
    Fault::check_items(3 * b.len() as u64)?;
    call.engine.spend(b.len() as u64 * 8)?;
    Ok((0..b.len()).map(|i| Value::from_iter([a.get(i), b.get(i)])).collect())
}

/// Calls the second argument on each item of the first, and keeps what `keep` makes of the item and the result.
fn through(call: &mut Call, keep: fn(Value, Value) -> Outcome<Option<Value>>) -> Outcome {
    let ([list, function], mut kept) = (call.args().map(|arg| arg.value()), List::default());
    for item in items(&list)?.iter() {
        let result = call.engine.call(&function, std::slice::from_ref(&item), call.span)?;
        keep(item, result)?.into_iter().for_each(|item| kept.push(item));
        Fault::check_items(kept.weight())?;
    }
    Ok(kept.into())
}
