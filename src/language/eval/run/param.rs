//! `param`, and the values that `--set` and a preview's controls give it.

use super::{Flow, Machine};
use crate::language::diag::words::{excerpt, listing, nearest};
use crate::language::diag::{Code, Diagnostic};
use crate::language::eval::code::{self, Limits};
use crate::language::library::{self, Meaning};
use crate::language::source::Span;
use crate::language::syntax::ast::{Expr, ExprKind, StmtKind};
use crate::language::value::{Outcome, Value, arithmetic};
use crate::tracer::tape::Op;
use glam::DVec3;

/// A longer value is no use in a control.
const LONGEST: usize = 4000;
/// A report lists so many choices.
const LISTED: usize = 12;

/// A `param` of a scene, for a program that offers a control for it.
#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    pub name: String,
    /// Its default and what follows `in`, as they are written.
    pub written: String,
    pub written_limits: Option<String>,
    /// As the script and `--set` have it; and as the controls have left it.
    pub default: ParamValue,
    pub value: ParamValue,
    /// Whether what the controls gave it was of no use.
    pub is_refused: bool,
    /// In degrees, for an angle.
    pub range: Option<[f64; 2]>,
    /// As they would be typed.
    pub choices: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ParamValue {
    Number(f64),
    Degrees(f64),
    Bool(bool),
    Text(String),
    Vector(DVec3),
    /// One of the choices, or a list.
    Written(String),
    /// No literal can stand for it.
    Fixed(String),
}

/// What a `param` may be.
enum Domain {
    Any,
    Range([Value; 2]),
    /// Each with its label.
    Choices(Vec<(String, Value)>),
}

impl Domain {
    /// The value that a user means by a text, of the same kind as `default`.
    fn read(&self, text: &str, default: &Value) -> Option<Value> {
        match self {
            Self::Choices(choices) => {
                let labelled = choices.iter().find(|(label, _)| label == text).map(|(_, choice)| choice.clone());
                labelled.or_else(|| choices.iter().find_map(|(_, choice)| overriding(text, choice)))
            }
            _ => overriding(text, default),
        }
    }

    fn label_of(&self, value: &Value) -> Option<&str> {
        let Self::Choices(choices) = self else { return None };
        choices.iter().find(|(_, choice)| is_same(choice, value)).map(|(label, _)| label.as_str())
    }

    fn describe(&self, value: &Value) -> ParamValue {
        match value {
            _ if let Some(label) = self.label_of(value) => ParamValue::Written(label.into()),
            Value::Number(value) => ParamValue::Number(*value),
            Value::Angle(value) => ParamValue::Degrees(*value),
            Value::Bool(value) => ParamValue::Bool(*value),
            Value::Text(text) => ParamValue::Text(text.text.clone()),
            Value::Vector(vector) => ParamValue::Vector(*vector),
            _ => match value.show_within(LONGEST) {
                text if value.is_list() && overriding(&text, value).is_some() => ParamValue::Written(text),
                _ => ParamValue::Fixed(value.show()),
            },
        }
    }
}

/// `==` refuses materials and their like. They are the same here if they read the same.
fn is_same(a: &Value, b: &Value) -> bool {
    match arithmetic::equal(a, b) {
        Ok(equal) => equal.real() == Some(1.0),
        Err(_) => a.show_within(LONGEST) == b.show_within(LONGEST),
    }
}

fn text_for<'o>(given: &'o [(String, String)], name: &str) -> Option<&'o str> {
    given.iter().rfind(|(own, _)| own == name).map(|(_, text)| text.as_str())
}

impl Machine<'_> {
    pub(super) fn param(&mut self, param: &code::Param) -> Flow<()> {
        let written = self.eval(&param.default)?;
        let domain = self.domain(param)?;
        let options = self.options;
        let set = text_for(&options.set, &param.name);
        let default = match set.map(|text| (text, domain.read(text, &written))) {
            None => written,
            Some((_, Some(value))) => value,
            Some((text, None)) => return Err(self.fail(misfit(param, text, &written, &domain))),
        };
        let is_tuning = !options.tuned.is_empty();
        let code = if set.is_some() { Code::BadSet } else { Code::OutOfRange };
        let tuned = text_for(&options.tuned, &param.name).map(|text| {
            let is_allowed = |value: &Value| !matches!(domain, Domain::Choices(_)) || domain.label_of(value).is_some();
            // A string in a script has no way to hold these, so its line could not be copied there.
            let is_writable =
                |value: &Value| !matches!(value, Value::Text(own) if own.text.contains(['"', '\r', '\n', '\0']));
            domain.read(text, &default).filter(is_allowed).filter(is_writable)
        });
        let mut is_refused = matches!(tuned, Some(None));
        let mut value = tuned.flatten().unwrap_or_else(|| default.clone());
        let mut range = None;
        match &domain {
            Domain::Any => {}
            Domain::Range(ends @ [low, high]) => {
                // A list of another length cannot be held against the range.
                if is_tuning && clamped(&value, ends).is_err() {
                    (value, is_refused) = (default.clone(), true);
                }
                let kept = clamped(&value, ends).map_err(|fault| self.raise(fault, param.span, &[]))?;
                let is_inside = arithmetic::equal(&kept, &value).map_err(|fault| self.raise(fault, param.span, &[]))?;
                if is_tuning {
                    value = kept;
                } else if is_inside.real() != Some(1.0) {
                    let message = format!("`{}` is {}, which is outside its range", param.name, value.show());
                    let help = format!("give a value from {} to {}", low.show(), high.show());
                    return Err(self.fail(Diagnostic::error(code, message, help).at(param.span)));
                }
                let end = |end: &Value| end.scalar()?.1.real();
                range = end(low).zip(end(high)).map(Into::into);
            }
            Domain::Choices(_) if domain.label_of(&value).is_some() => {}
            Domain::Choices(choices) if is_tuning => value = choices[0].1.clone(),
            Domain::Choices(choices) => return Err(self.fail(not_a_choice(code, param, &value.show(), choices))),
        }
        if self.params.iter().all(|other| *other.name != *param.name) {
            self.params.push(Param {
                name: param.name.to_string(),
                written: self.sources.text(param.written).into(),
                written_limits: param.limits.as_ref().map(|(_, span)| self.sources.text(*span).into()),
                default: domain.describe(&default),
                value: domain.describe(&value),
                is_refused,
                range,
                choices: match domain {
                    Domain::Choices(choices) => choices.into_iter().map(|(label, _)| label).collect(),
                    _ => Vec::new(),
                },
            });
        }
        self.set(param.slot, value, param.default.span);
        Ok(())
    }

    fn domain(&mut self, param: &code::Param) -> Flow<Domain> {
        match &param.limits {
            None => Ok(Domain::Any),
            Some((Limits::Range([low, high]), _)) => Ok(Domain::Range([self.eval(low)?, self.eval(high)?])),
            Some((Limits::Choices(list, places), span)) => self.choices(list, places, *span),
        }
    }

    /// A choice goes by the way it is written, so that `gold` or `#ff8800` stays that.
    fn choices(&mut self, list: &code::Expr, places: &[Span], span: Span) -> Flow<Domain> {
        let list = self.eval(list)?;
        let Some(items) = list.items().filter(|items| list.is_list() && items.len() > 0) else {
            let message = format!("a range or a list of choices must follow `in`, but this is {}", list.describe());
            let help = "write it as in `param size = 1 in 0.5..3`, or `param finish = \"oak\" in [\"oak\", \"steel\"]`";
            return Err(self.fail(Diagnostic::error(Code::Mismatch, message, help).at(span)));
        };
        let labelled = items.iter().enumerate().map(|(index, item)| {
            let label =
                places.get(index).map_or_else(|| item.show_within(LONGEST), |span| self.sources.text(*span).into());
            (label, item)
        });
        Ok(Domain::Choices(labelled.collect()))
    }
}

fn clamped(value: &Value, [low, high]: &[Value; 2]) -> Outcome<Value> {
    arithmetic::apply(Op::Max, "in", value, low).and_then(|kept| arithmetic::apply(Op::Min, "in", &kept, high))
}

fn misfit(param: &code::Param, text: &str, default: &Value, domain: &Domain) -> Diagnostic {
    if let Domain::Choices(choices) = domain {
        return not_a_choice(Code::BadSet, param, &excerpt(text), choices);
    }
    let message =
        format!("`--set {}={}` does not fit: the `param` is {}", param.name, excerpt(text), default.describe());
    let help = format!("write a value of the same kind, as in `--set '{}={}'`", param.name, default.show());
    Diagnostic::error(Code::BadSet, message, help).at(param.span)
}

fn not_a_choice(code: Code, param: &code::Param, given: &str, choices: &[(String, Value)]) -> Diagnostic {
    let labels = || choices.iter().map(|(label, _)| label.as_str());
    let help = match nearest(given, labels()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None if choices.len() > LISTED => format!("give one of them, such as `{}`", excerpt(&choices[0].0)),
        None => format!("give {}", listing(labels().map(excerpt), "or")),
    };
    Diagnostic::error(code, format!("`{}` is {given}, which is none of its choices", param.name), help).at(param.span)
}

/// The value of `text`, if it is a literal of the same type as `default`.
fn overriding(text: &str, default: &Value) -> Option<Value> {
    if let Value::Text(_) = default {
        let bare = text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(text);
        // The empty span lies in the main file, which a path is then relative to.
        return Some(Value::text(bare, Default::default()));
    }
    let file = crate::language::syntax::parse(text);
    let ([statement], []) = (&file.statements[..], &file.mistakes[..]) else { return None };
    let StmtKind::Expr(expr) = &statement.kind else { return None };
    match (literal(text, expr)?, default) {
        (Value::Number(0.0), Value::Angle(_)) => Some(Value::Angle(0.0)),
        (value, _) if value.is_list() && default.is_list() => Some(value),
        (value, _) => (std::mem::discriminant(&value) == std::mem::discriminant(default)).then_some(value),
    }
}

fn literal(text: &str, expr: &Expr) -> Option<Value> {
    Some(match &expr.kind {
        ExprKind::Number(value) => Value::Number(*value),
        ExprKind::Angle(value) => Value::Angle(*value),
        ExprKind::Bool(value) => Value::Bool(*value),
        ExprKind::Color(bytes) => library::srgb(*bytes),
        ExprKind::Text => Value::text(text[expr.span.range()].trim_matches('"'), Default::default()),
        ExprKind::Name if let Meaning::Srgb(bytes) = library::constant(&text[expr.span.range()])?.meaning => {
            library::srgb(bytes)
        }
        ExprKind::Negate(inner) => arithmetic::apply(Op::Neg, "-", &literal(text, inner)?, &arithmetic::UNUSED).ok()?,
        ExprKind::List(items) => items.iter().map(|item| literal(text, item)).collect::<Option<Value>>()?,
        _ => return None,
    })
}
