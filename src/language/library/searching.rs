//! Ordering lists, and finding things in them.

use super::{field, lists::items, native, records, takes};
use crate::language::diag::Code;
use crate::language::value::arithmetic::equal;
use crate::language::value::{
    Arg, Call, Fault, Field, Function, Items, Key, Keys, Outcome, Preset, Type, Unit, Value, arithmetic,
};
use crate::tracer::tape::Term;
use std::cmp::Ordering;

const LIST: Field = takes("list", Type::List);
const SEARCH: &[Field] = &[takes("within", Type::Any), takes("x", Type::Any)];

pub const FUNCTIONS: &[Function] = &[
    native(
        "sort",
        &[LIST, field("by", Type::Function, Preset::Auto("the item itself"), "")],
        "The items in rising order of what `by` gives: numbers, strings, or lists of them. Equal ones keep their order.",
        "sort([\"bb\", \"c\", \"a\"], by: len) == [\"c\", \"a\", \"bb\"]",
        sort,
    ),
    native(
        "shuffle",
        &[LIST],
        "The items in an order that `random` draws.",
        "sort(shuffle(0..3)) == [0, 1, 2]",
        |call| {
            let mut all: Vec<Value> = items(&call.arg(0).value())?.iter().collect();
            for last in (1..all.len()).rev() {
                all.swap(last, (call.engine.random()? * (last + 1) as f64) as usize);
            }
            Ok(all.into_iter().collect())
        },
    ),
    native("unique", &[LIST], "The items, each only where it first occurs.", "unique([2, 1, 2]) == [2, 1]", |call| {
        let list = call.arg(0).value();
        refuse_varying(call, &list)?;
        call.engine.spend(12 * list.weight().max(items(&list)?.len() as u64))?;
        Ok(items(&list)?.iter().map(Key).collect::<Keys>().into_iter().map(|key| key.0).collect())
    }),
    native(
        "contains",
        SEARCH,
        "Whether a list has an item, a string a part, or a record a key.",
        "[10, 20].contains(20)",
        |call| match call.args().map(Arg::value) {
            [Value::Record(record), _] => {
                let key = records::key(call, call.arg(1))?;
                Ok(Value::Bool(record.place_of(&key).is_some()))
            }
            [list, x @ Value::Unknown(..)] if list.items().is_some() => {
                call.engine.spend(20 * items(&list)?.len() as u64)?;
                let found =
                    items(&list)?.iter().try_fold(Term::ZERO, |any, item| equal(&item, &x).map(|is| any.max(is)));
                Ok(Value::from_term(Unit::Truth, found?))
            }
            _ => Ok(Value::Bool(find(call)?.is_some())),
        },
    ),
    native(
        "index_of",
        SEARCH,
        "Where an item first is in a list, or a part in a string; -1 if nowhere.",
        "index_of(\"a rose\", \"rose\") == 2",
        |call| Ok(Value::Number(find(call)?.map_or(-1.0, |place| place as f64))),
    ),
    native("any", &[LIST], "Whether some item is `true`.", "any([x > 2 for x in [1, 3]])", |call| {
        truths(call, 0.0, Term::max)
    }),
    native("all", &[LIST], "Whether every item is `true`.", "all([x > 0 for x in [1, 3]])", |call| {
        truths(call, 1.0, Term::min)
    }),
];

fn truths(call: &mut Call, start: f64, join: fn(Term, Term) -> Term) -> Outcome {
    let list = call.arg(0).value();
    call.engine.spend(3 * list.weight())?;
    let with = |all: Term, item: Value| match item.scalar() {
        Some((Unit::Truth, truth)) => Ok(join(all, truth)),
        _ => {
            let message = format!("the items must be `true` or `false`, but one is {}", item.describe());
            Err(call.arg(0).refuse(Code::WrongType, message, "for example, `[x > 0 for x in list]`"))
        }
    };
    Ok(Value::from_term(Unit::Truth, items(&list)?.iter().try_fold(Term::Real(start), with)?))
}

fn is_fixed(value: &Value) -> bool {
    match value {
        Value::Unknown(..) => false,
        Value::List(_) => value.items().is_some_and(|items| items.iter().all(|item| is_fixed(&item))),
        Value::Record(record) => record.values().iter().all(is_fixed),
        _ => true,
    }
}

fn refuse_varying(call: &Call, value: &Value) -> Outcome<()> {
    if call.engine.purpose().is_none() || is_fixed(value) {
        return Ok(());
    }
    let message = "this differs from point to point, so it cannot be searched";
    Err(Fault::new(Code::NotCompilable, message, "compare with `==`, as in `any([item == x for item in list])`"))
}

fn find(call: &mut Call) -> Outcome<Option<usize>> {
    let [within, wanted] = call.args().map(Arg::value);
    refuse_varying(call, &within)?;
    refuse_varying(call, &wanted)?;
    match (within.items(), within.as_str(), &wanted) {
        (Some(Items::Range(start, count)), _, _) => {
            let place = wanted.number().map(|number| (number - start).round());
            Ok(place
                .filter(|it| (0.0..count as f64).contains(it) && wanted.number() == Some(start + it))
                .map(|it| it as usize))
        }
        (Some(Items::Numbers(numbers)), _, Value::Number(wanted)) => {
            let place = numbers.iter().position(|number| number == wanted);
            call.engine.spend(place.unwrap_or(numbers.len()) as u64 / 2).map(|()| place)
        }
        (Some(items), ..) => {
            let place = items.iter().position(|item| arithmetic::is_equal(&item, &wanted));
            call.engine.spend(2 * wanted.weight() * place.unwrap_or(items.len()) as u64).map(|()| place)
        }
        (_, Some(text), Value::Text(part)) => {
            let offset = text.find(&***part);
            call.engine.spend(offset.unwrap_or(text.len()) as u64 / 4)?;
            Ok(offset.map(|offset| text[..offset].chars().count()))
        }
        (_, Some(_), _) => {
            let message = format!("a string holds only strings, but this is {}", wanted.describe());
            Err(call.arg(1).refuse(Code::WrongType, message, "write `str(…)` round it"))
        }
        _ => {
            let message = format!("this must be a list or a string, but it is {}", within.describe());
            Err(call.arg(0).refuse(Code::WrongType, message, "for a record, search its `keys(…)` or `values(…)`"))
        }
    }
}

fn sort(call: &mut Call) -> Outcome {
    let [list, by] = call.args();
    let all = list.value();
    let all = items(&all)?;
    if let (Items::Numbers(numbers), None) = (all, by.given) {
        call.engine.spend(numbers.len() as u64 * u64::from(numbers.len().max(1).ilog2() + 1) / 2)?;
        let mut sorted = numbers.to_vec();
        sorted.sort_by(|a, b| a.partial_cmp(b).unwrap_or(Ordering::Equal));
        return Ok(Items::Numbers(&sorted).copy(0..sorted.len()).into());
    }
    let mut keyed: Vec<(Value, u32)> = Vec::with_capacity(all.len());
    // The longest key so far. Where all can be compared with it, they can with one another.
    let mut pattern = Value::Nothing;
    for (item, place) in all.iter().zip(0..) {
        let key = if by.given.is_some() { call.engine.call(&by.value(), &[item], call.span)? } else { item };
        call.engine.spend(key.weight() * u64::from(all.len().ilog2() + 1))?;
        pattern = merged(&pattern, &key).ok_or_else(|| {
            let (message, help) = match merged(&Value::Nothing, &key) {
                None => (
                    format!("{} has no order", key.describe()),
                    "give `by` a function that picks a number or a string, as in `by: |row| row.mass`",
                ),
                Some(_) => (
                    format!("{} cannot be ordered beside {}", key.describe(), pattern.describe()),
                    "make them all numbers or all strings; an empty cell is the string `\"\"`",
                ),
            };
            by.given().unwrap_or(list).refuse(Code::WrongType, message, help)
        })?;
        keyed.push((key, place));
    }
    keyed.sort_by(|(a, _), (b, _)| order(a, b));
    Ok(keyed.into_iter().map(|(_, place)| all.get(place as usize)).collect())
}

/// A key that has the kind of both in each place, if they agree.
fn merged(pattern: &Value, key: &Value) -> Option<Value> {
    match (pattern, key) {
        (Value::Nothing, Value::Number(_) | Value::Angle(_) | Value::Bool(_) | Value::Text(_) | Value::Vector(_)) => {
            Some(key.clone())
        }
        (Value::Number(_), Value::Number(_))
        | (Value::Angle(_), Value::Angle(_))
        | (Value::Bool(_), Value::Bool(_))
        | (Value::Text(_), Value::Text(_))
        | (Value::Vector(_), Value::Vector(_)) => Some(pattern.clone()),
        (Value::Nothing | Value::List(_) | Value::Vector(_), Value::List(_) | Value::Vector(_)) => {
            let [known, own] = [pattern, key].map(|list| list.count().unwrap_or(0));
            let at = |place: usize| match (place < known, place < own) {
                (true, true) => merged(&pattern.item(place), &key.item(place)),
                (true, false) => Some(pattern.item(place)),
                _ => merged(&Value::Nothing, &key.item(place)),
            };
            (0..known.max(own)).map(at).collect()
        }
        _ => None,
    }
}

#[inline]
fn order(a: &Value, b: &Value) -> Ordering {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) | (Value::Angle(a), Value::Angle(b)) => {
            a.partial_cmp(b).unwrap_or(Ordering::Equal)
        }
        (Value::Bool(a), Value::Bool(b)) => a.cmp(b),
        (Value::Text(a), Value::Text(b)) => str::cmp(a, b),
        _ => a.items().zip(b.items()).map_or(Ordering::Equal, |(a, b)| {
            let first = a.iter().zip(b.iter()).map(|(a, b)| order(&a, &b)).find(|order| order.is_ne());
            first.unwrap_or(a.len().cmp(&b.len()))
        }),
    }
}
