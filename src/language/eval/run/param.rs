//! `param`, and the values that `--set` gives it.

use super::{Flow, Machine};
use crate::language::diag::{Code, Diagnostic, words::excerpt};
use crate::language::eval::code;
use crate::language::library::{self, Meaning};
use crate::language::syntax::ast::{Expr, ExprKind, StmtKind};
use crate::language::value::{Value, arithmetic};
use crate::tracer::tape::Op;

/// A `param` of a scene, for a program that offers a control for it.
#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    pub name: String,
    pub value: ParamValue,
    /// In degrees, for an angle.
    pub range: Option<[f64; 2]>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ParamValue {
    Number(f64),
    Degrees(f64),
    Bool(bool),
    /// As `--set` takes it.
    Other(String),
}

impl Machine<'_> {
    pub(super) fn param(&mut self, param: &code::Param) -> Flow<()> {
        let mut value = self.eval(&param.default)?;
        let set = self.options.set.iter().rfind(|(name, _)| **name == *param.name).map(|(_, text)| text);
        let refuse = |message: String, help: String| {
            Diagnostic::error(if set.is_some() { Code::BadSet } else { Code::OutOfRange }, message, help).at(param.span)
        };
        if let Some(text) = set {
            value = match overriding(text, &value) {
                Some(set) => set,
                None => {
                    let message = format!(
                        "`--set {}={}` does not fit: the `param` is {}",
                        param.name,
                        excerpt(text),
                        value.describe()
                    );
                    return Err(self.fail(refuse(
                        message,
                        format!("write a value of the same kind, as in `--set '{}={}'`", param.name, value.show()),
                    )));
                }
            };
        }
        let mut range = None;
        if let Some([low, high]) = &param.range {
            let (low, high) = (self.eval(low)?, self.eval(high)?);
            let kept = arithmetic::apply(Op::Max, "in", &value, &low)
                .and_then(|kept| arithmetic::apply(Op::Min, "in", &kept, &high));
            let inside = kept
                .and_then(|kept| arithmetic::equal(&kept, &value))
                .map_err(|fault| self.raise(fault, param.span, &[]))?;
            if inside.real() != Some(1.0) {
                let message = format!("`{}` is {}, which is outside its range", param.name, value.show());
                return Err(self.fail(refuse(message, format!("give a value from {} to {}", low.show(), high.show()))));
            }
            let end = |end: &Value| end.scalar()?.1.real();
            range = end(&low).zip(end(&high)).map(Into::into);
        }
        if self.params.iter().all(|other| *other.name != *param.name) {
            let shown = match &value {
                Value::Number(value) => ParamValue::Number(*value),
                Value::Angle(value) => ParamValue::Degrees(*value),
                Value::Bool(value) => ParamValue::Bool(*value),
                Value::Text(text) => ParamValue::Other(text.text.clone()),
                other => ParamValue::Other(other.show_within(1000)),
            };
            self.params.push(Param { name: param.name.to_string(), value: shown, range });
        }
        self.set(param.slot, value, param.default.span);
        Ok(())
    }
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
