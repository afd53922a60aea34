//! Easing, and values that pass through keys.

use super::numbers::{mix, per_element};
use super::{field, native, takes};
use crate::language::diag::{Code, words::number};
use crate::language::value::arithmetic::spread;
use crate::language::value::{Arg, Call, Fault, Field, Function, Items, Outcome, Preset, Type, Unit, Value};
use crate::tracer::tape::{Op, Term};
use std::ops::Range;

const T: &[Field] = &[takes("t", Type::Numeric)];

pub const FUNCTIONS: &[Function] = &[
    native(
        "ease_in",
        T,
        "Goes from 0 to 1 as `t` does, starting slowly. Like every easing, it holds still outside that range.",
        "ease_in(0.5) == 0.125",
        |call| ease(call, "ease_in", cube),
    ),
    native("ease_out", T, "Goes from 0 to 1 as `t` does, ending slowly.", "ease_out(0.5) == 0.875", |call| {
        ease(call, "ease_out", |t| cube(t - 1.0) + 1.0)
    }),
    native(
        "ease_in_out",
        T,
        "Goes from 0 to 1 as `t` does, slowly at both ends.",
        "ease_in_out(0.25) == 0.0625",
        |call| {
            ease(call, "ease_in_out", |t| {
                t.clone().binary(Op::Less, 0.5).select(cube(t.clone()) * 4.0, cube(t - 1.0) * 4.0 + 1.0)
            })
        },
    ),
    native(
        "ease_back",
        T,
        "Goes from 0 to 1 as `t` does, overshooting by a tenth.",
        "ease_back(0.6) >= 1.09",
        |call| ease(call, "ease_back", |t| (&t - 1.0).unary(Op::Square) * (t * 2.7 - 1.0) + 1.0),
    ),
    native("ease_bounce", T, "Goes from 0 to 1 as `t` does, like a ball that drops.", "ease_bounce(1) == 1", |call| {
        // Each hop is a parabola, given by its middle and half its length in elevenths of the time.
        let hop = |t: &Term, (middle, half): (f64, f64)| ((t * 11.0 - middle).unary(Op::Square) - half * half) / 16.0;
        let hops = [(0.0, 4.0), (6.0, 2.0), (9.0, 1.0), (10.5, 0.5)];
        ease(call, "ease_bounce", |t| hops.into_iter().fold(Term::ZERO, |least, one| least.min(hop(&t, one))) + 1.0)
    }),
    native(
        "keyframes",
        &[takes("t", Type::Scalar), takes("keys", Type::List), field("ease", Type::Function, Preset::Auto("none"), "")],
        "The value at `t` of a path through `[time, value]` keys: numbers, angles or vectors. `ease` shapes each stretch. Before the first key and after the last, it holds still.",
        "keyframes(3, [[0, 0deg], [2, 40deg], [4, 80deg]], ease: ease_in) == 45deg",
        keyframes,
    ),
];

fn cube(t: Term) -> Term {
    t.clone().unary(Op::Square) * t
}

fn ease(call: &Call, name: &str, curve: impl Fn(Term) -> Term) -> Outcome {
    per_element(call, name, |[(unit, t)]| match unit {
        Unit::Number => Ok((unit, curve(t.max(0.0).min(1.0)))),
        _ => Err(Fault::new(Code::AngleUnit, "`t` must be a number, not an angle", "divide it by an angle").about(0)),
    })
}

fn keys_of(keys: Arg, places: Range<usize>) -> Outcome<Vec<(f64, Value)>> {
    let (list, mut found) = (keys.value(), Vec::<(f64, Value)>::new());
    for key in places.map(|place| list.item(place)) {
        let pair = key.items().filter(|pair| pair.len() == 2).map(|pair| (pair.get(0), pair.get(1)));
        let Some((Value::Number(time), value)) = pair.filter(|(_, value)| Type::Numeric.admits(value)) else {
            let message = format!("a key must be a time and a value, but this is {}", key.describe());
            return Err(keys.refuse(Code::WrongType, message, "for example, `[[0, 1], [0.5, 3], [1, 1]]`"));
        };
        if let Some((before, _)) = found.last().filter(|(before, _)| *before >= time) {
            let message = format!("the keys' times must rise, but {} follows {}", number(time), number(*before));
            return Err(keys.refuse(Code::OutOfRange, message, "put the keys in order, each at a time of its own"));
        }
        found.push((time, value));
    }
    Ok(found)
}

fn keyframes(call: &mut Call) -> Outcome {
    let [t, keys, ease] = call.args();
    let (t, list) = (t.term(), keys.value());
    let places = keys_round(&list, &t).unwrap_or(0..list.count().unwrap_or(0));
    call.engine.spend(120 * places.len() as u64)?;
    let path = keys_of(keys, places)?;
    let Some((_, mut result)) = path.first().cloned() else {
        return Err(keys.refuse(Code::Arguments, "`keyframes` needs at least one key", "write `[[0, a], [1, b]]`"));
    };
    for [(start, from), (end, to)] in path.array_windows() {
        let mut share = Value::from(((&t - *start) / (end - start)).max(0.0).min(1.0));
        if ease.given.is_some() {
            share = call.engine.call(&ease.value(), &[share], call.span)?;
            if !Type::Scalar.admits(&share) {
                let message = format!("`ease` must give a number, but it gives {}", share.describe());
                return Err(ease.refuse(Code::WrongType, message, "for example, `ease: |t| t * t`"));
            }
        }
        let is_earlier = t.clone().binary(Op::Less, *start);
        let along = |[(_, earlier), from, to, share]: [(Unit, Term); 4]| {
            mix([from, to, share]).map(|(unit, here)| (unit, is_earlier.clone().select(earlier, here)))
        };
        result = spread("keyframes", [&result, from, to, &share], &along).map_err(|fault| fault.about(keys.index))?;
    }
    if let Value::List(list) = list {
        list.is_keyed.set(true);
    }
    Ok(result)
}

/// The two keys that a known time lies between, once all of them have been found sound.
fn keys_round(keys: &Value, time: &Term) -> Option<Range<usize>> {
    let (Value::List(list), Some(Items::List(all @ [_, _, ..])), Some(time)) = (keys, keys.items(), time.real()) else {
        return None;
    };
    let first = || all[1..all.len() - 1].partition_point(|key| key.item(0).number() <= Some(time));
    list.is_keyed.get().then(first).map(|first| first..first + 2)
}
