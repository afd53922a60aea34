//! `param`, and the values that `--set` and a preview's controls give it.

use super::choices::Choices;
use super::{Flow, Machine};
use crate::language::diag::words::excerpt;
use crate::language::diag::{Code, Diagnostic};
use crate::language::eval::code::{self, Limits};
use crate::language::library::{self, Meaning};
use crate::language::source::Span;
use crate::language::syntax::ast::{Expr, ExprKind, StmtKind};
use crate::language::value::{Value, arithmetic};
use crate::tracer::tape::Op;
use glam::DVec3;

/// A longer value is no use in a control.
pub const LONGEST: usize = 4000;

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
    /// Whether what the controls gave it was of no use. A choice that is gone just gives way to another.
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

impl ParamValue {
    fn of(value: &Value) -> Self {
        match value {
            Value::Number(value) => Self::Number(*value),
            Value::Angle(value) => Self::Degrees(*value),
            Value::Bool(value) => Self::Bool(*value),
            Value::Text(text) => Self::Text(text.to_string()),
            Value::Vector(vector) => Self::Vector(*vector),
            _ => match value.show_within(LONGEST) {
                text if value.is_list() && overriding(&text, value).is_some() => Self::Written(text),
                _ => Self::Fixed(value.show()),
            },
        }
    }
}

/// The texts that a `param` is given from outside.
#[derive(Clone, Copy)]
struct Given<'o> {
    set: Option<&'o str>,
    tuned: Option<&'o str>,
    /// Whether any control has been moved. One may then leave another's default outside its limits.
    is_tuning: bool,
}

impl Given<'_> {
    /// For a value that lies outside the limits.
    fn code(self) -> Code {
        if self.set.is_some() { Code::BadSet } else { Code::OutOfRange }
    }
}

impl Machine<'_> {
    pub(super) fn param(&mut self, operands: u32, param: &code::Param) -> Flow<()> {
        let options = self.options;
        let [set, tuned] = [&options.set, &options.tuned]
            .map(|texts| texts.iter().rfind(|(name, _)| **name == *param.name).map(|(_, text)| text.as_str()));
        let given = Given { set, tuned, is_tuning: !options.tuned.is_empty() };
        let operand = |this: &mut Self, place: u32, expr: &code::Expr| {
            this.read(this.code.operands[(operands + place) as usize], expr)
        };
        let written = operand(self, 0, &param.default)?;
        let (value, described) = match &param.limits {
            None => self.free_param(param, given, written, None)?,
            Some((Limits::Range([low, high]), _)) => {
                let ends = [operand(self, 1, low)?, operand(self, 2, high)?];
                self.free_param(param, given, written, Some(ends))?
            }
            Some((Limits::Choices(list, places), span)) => {
                let list = operand(self, 1, list)?;
                let choices = self.choices(&list, places, *span)?;
                self.chosen_param(param, given, &written, choices)?
            }
        };
        self.steps += 400;
        self.params.push(described);
        self.set(param.slot, value, param.default.span);
        Ok(())
    }

    fn describe(&self, param: &code::Param, default: ParamValue, value: ParamValue) -> Param {
        Param {
            name: param.name.to_string(),
            written: self.sources.text(param.written).into(),
            written_limits: param.limits.as_ref().map(|(_, span)| self.sources.text(*span).into()),
            default,
            value,
            is_refused: false,
            range: None,
            choices: Vec::new(),
        }
    }

    /// One that has no choices, though it may have a range.
    fn free_param(
        &mut self,
        param: &code::Param,
        given: Given,
        written: Value,
        ends: Option<[Value; 2]>,
    ) -> Flow<(Value, Param)> {
        let default = match given.set {
            None => written,
            Some(text) => overriding(text, &written).ok_or_else(|| self.fail(misfit(param, text, &written)))?,
        };
        let clamped = |value: &Value| match &ends {
            None => Ok(value.clone()),
            Some([low, high]) => arithmetic::apply(Op::Max, "in", value, low)
                .and_then(|kept| arithmetic::apply(Op::Min, "in", &kept, high)),
        };
        let kept = clamped(&default).map_err(|fault| self.raise(fault, param.span, &[]))?;
        if let Some([low, high]) = ends.as_ref().filter(|_| !given.is_tuning) {
            let is_inside = arithmetic::equal(&kept, &default).map_err(|fault| self.raise(fault, param.span, &[]))?;
            if is_inside.real() != Some(1.0) {
                let message = format!("`{}` is {}, which is outside its range", param.name, default.show());
                let help = format!("give a value from {} to {}", low.show(), high.show());
                return Err(self.fail(Diagnostic::error(given.code(), message, help).at(param.span)));
            }
        }
        // A string in a script has no way to hold these, so its line could not be copied there.
        let is_writable = |value: &Value| !matches!(value, Value::Text(own) if own.contains(['"', '\r', '\n', '\0']));
        let tuned = given.tuned.and_then(|text| clamped(&overriding(text, &default).filter(is_writable)?).ok());
        let is_refused = given.tuned.is_some() && tuned.is_none();
        let value = tuned.unwrap_or(kept);
        let end = |end: &Value| end.scalar()?.1.real();
        let range = ends.as_ref().and_then(|[low, high]| Some([end(low)?, end(high)?]));
        let described = self.describe(param, ParamValue::of(&default), ParamValue::of(&value));
        Ok((value, Param { range, is_refused, ..described }))
    }

    fn choices(&mut self, list: &Value, places: &[Span], span: Span) -> Flow<Choices> {
        let written: Vec<&str> = places.iter().map(|place| self.sources.text(*place)).collect();
        Choices::of(list, &written).ok_or_else(|| {
            let message = format!("a range or a list of choices must follow `in`, but this is {}", list.describe());
            let help = "write it as in `param size = 1 in 0.5..3`, or `param finish = \"oak\" in [\"oak\", \"steel\"]`";
            self.fail(Diagnostic::error(Code::Mismatch, message, help).at(span))
        })
    }

    fn chosen_param(
        &mut self,
        param: &code::Param,
        given: Given,
        written: &Value,
        choices: Choices,
    ) -> Flow<(Value, Param)> {
        let (default, shown) = match given.set {
            Some(text) => (choices.named(text), excerpt(text)),
            None => (choices.holding(written, self.sources.text(param.written)), written.show()),
        };
        if default.is_none() && !given.is_tuning {
            return Err(self.fail(choices.refusal(given.code(), &param.name, &shown).at(param.span)));
        }
        let tuned = given.tuned.and_then(|text| choices.named(text));
        let chosen = tuned.or(default).unwrap_or(0);
        let Choices { labels, mut values } = choices;
        let default = ParamValue::Written(default.map_or(shown, |default| labels[default].clone()));
        let described = self.describe(param, default, ParamValue::Written(labels[chosen].clone()));
        Ok((values.swap_remove(chosen), Param { choices: labels, ..described }))
    }
}

fn misfit(param: &code::Param, text: &str, default: &Value) -> Diagnostic {
    let message =
        format!("`--set {}={}` does not fit: the `param` is {}", param.name, excerpt(text), default.describe());
    let help = format!("write a value of the same kind, as in `--set '{}={}'`", param.name, default.show());
    Diagnostic::error(Code::BadSet, message, help).at(param.span)
}

/// The value of `text`, if it is a literal of the same type as `default`.
pub fn overriding(text: &str, default: &Value) -> Option<Value> {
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
