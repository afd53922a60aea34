use super::{field, lists::items, native, takes};
use crate::language::diag::Code;
use crate::language::value::{Bound, Call, Fault, Field, Function, Limits, Outcome, Preset, Text, Type, Value, cells};

const STRING: Field = takes("string", Type::Text);
const PART: &[Field] = &[STRING, takes("part", Type::Text)];

pub const FUNCTIONS: &[Function] = &[
    native(
        "str",
        &[
            takes("x", Type::Any),
            field("decimals", Type::Whole(Bound::From(0.0, 20.0)), Preset::Auto("as many as it has"), ""),
        ],
        "A value as a string. A number or an angle may be given a fixed count of `decimals`.",
        "str(2 / 3, decimals: 2) == \"0.67\"",
        |call| {
            let [x, decimals] = call.args();
            let text = match (x.value(), decimals.given().map(|count| count.number() as usize)) {
                (value, None) => plain(&value),
                (Value::Number(number), Some(decimals)) => fixed(number, decimals),
                (Value::Angle(degrees), Some(decimals)) => fixed(degrees, decimals) + "deg",
                (other, _) => {
                    let message = format!("`decimals` is for a number, but this is {}", other.describe());
                    return Err(x.refuse(
                        Code::WrongType,
                        message,
                        "for a list, write `[str(x, decimals: 2) for x in list]`",
                    ));
                }
            };
            // Finding the digits of a fraction takes far longer.
            call.engine.spend(if text.contains('.') { 40 + 6 * text.len() as u64 } else { text.len() as u64 })?;
            Ok(Value::text(text, call.span))
        },
    ),
    native(
        "number",
        &[takes("string", Type::Numeral)],
        "The number that a string holds, with or without spaces round it. A number stays as it is.",
        "number(\" -1.5e2\") == -150",
        |call| {
            let given = call.arg(0).value();
            if given.as_str().is_none() {
                return Ok(given);
            }
            let text = spent_on(call)?.trim();
            let number =
                text.parse().or_else(|_| text.replace('\u{2212}', "-").parse()).ok().filter(|it: &f64| it.is_finite());
            number.map(Value::Number).ok_or_else(|| {
                let of_cell = cells::advice(text);
                let help = match text.replace(',', ".").parse::<f64>() {
                    Ok(number) if number.is_finite() => "for a decimal comma, write `number(replace(s, \",\", \".\"))`",
                    _ if let Some(advice) = &of_cell => advice.as_str(),
                    _ => "leave such strings out first, as in `[number(s) for s in list if s != \"\"]`",
                };
                call.arg(0).refuse(Code::WrongType, format!("{} holds no number", given.describe()), help)
            })
        },
    ),
    native(
        "split",
        &[STRING, field("separator", Type::Text, Preset::Auto("any white space"), "")],
        "The parts of a string between its separators. Without one, its words; with `\"\"`, its characters.",
        "split(\"a,,b\", \",\") == [\"a\", \"\", \"b\"]",
        |call| {
            let text = spent_on(call)?;
            let parts = || -> Box<dyn Iterator<Item = &str>> {
                match call.arg(1).given().map(|separator| separator.text()) {
                    None => Box::new(text.split_whitespace()),
                    Some("") => Box::new(text.split_inclusive(|_| true)),
                    Some(separator) => Box::new(text.split(separator)),
                }
            };
            Fault::check_items(parts().count() as u64)?;
            Ok(parts().map(|part| like_first(call, part)).collect())
        },
    ),
    native(
        "join",
        &[takes("list", Type::List), field("separator", Type::Text, Preset::Text(""), "")],
        "The items as one string, with a separator between them.",
        "join([\"a\", 2], \"-\") == \"a-2\"",
        |call| {
            let (list, separator) = (call.arg(0).value(), call.arg(1).text());
            let mut all = String::new();
            call.engine.spend(2 * items(&list)?.len() as u64)?;
            for (place, item) in items(&list)?.iter().enumerate() {
                all.push_str(if place == 0 { "" } else { separator });
                if let Some(text) = item.as_str() {
                    all.push_str(text);
                } else {
                    call.engine.spend(60)?;
                    all.push_str(&plain(&item));
                }
                Text::check_length(all.len())?;
            }
            Ok(Value::text(all, call.span))
        },
    ),
    native("trim", &[STRING], "A string without the white space at its ends.", "trim(\" a b \") == \"a b\"", |call| {
        spent_on(call).map(|text| like_first(call, text.trim()))
    }),
    native("upper", &[STRING], "A string in capitals.", "upper(\"Ca\") == \"CA\"", |call| {
        spent_on(call).map(|text| like_first(call, text.to_uppercase()))
    }),
    native("lower", &[STRING], "A string in small letters.", "lower(\"Ca\") == \"ca\"", |call| {
        spent_on(call).map(|text| like_first(call, text.to_lowercase()))
    }),
    native(
        "replace",
        &[STRING, takes("old", Type::Text), takes("new", Type::Text)],
        "A string with `new` in the place of every `old`.",
        "replace(\"F+F\", \"F\", \"FF\") == \"FF+FF\"",
        |call| {
            let (text, [_, old, new]) = (spent_on(call)?, call.args().map(|arg| arg.text()));
            let count = text.matches(old).count();
            Text::check_length((text.len() - count * old.len()).saturating_add(count.saturating_mul(new.len())))?;
            call.engine.spend(8 * count as u64)?;
            Ok(like_first(call, text.replace(old, new)))
        },
    ),
    native("starts_with", PART, "Whether a string begins with another.", "\"ATOM 1\".starts_with(\"ATOM\")", |call| {
        call.engine.spend(call.arg(1).value().weight())?;
        Ok(Value::Bool(call.arg(0).text().starts_with(call.arg(1).text())))
    }),
    native("ends_with", PART, "Whether a string ends with another.", "\"a.png\".ends_with(\".png\")", |call| {
        call.engine.spend(call.arg(1).value().weight())?;
        Ok(Value::Bool(call.arg(0).text().ends_with(call.arg(1).text())))
    }),
];

/// As `print` shows it: a string has no quotes.
pub fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.show_within(Limits::SHOWN), Into::into)
}

/// What rounds to zero has no sign.
fn fixed(number: f64, decimals: usize) -> String {
    let text = format!("{number:.decimals$}");
    text.strip_prefix('-').filter(|digits| digits.parse() == Ok(0.0)).unwrap_or(&text).to_owned()
}

/// The first argument, once going through it has been counted.
fn spent_on<'a>(call: &mut Call<'a>) -> Outcome<&'a str> {
    let text = call.arg(0).text();
    call.engine.spend(2 + text.len() as u64 / 4).map(|()| text)
}

/// As a path, it is relative to the same file as the first argument.
fn like_first(call: &Call, text: impl Into<String>) -> Value {
    Value::text(text, if let Value::Text(first) = call.arg(0).value() { first.written } else { call.span })
}
