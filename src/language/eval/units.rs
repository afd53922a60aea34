//! Whether a bare number is meant as degrees or as radians, as far as the way it is written tells.
//!
//! Its value does not tell: 0.58 is a fine number of either. The program that runs has its constants worked out, so the
//! text is parsed again, which happens only on the way to a report.

use crate::language::diag::{Code, Diagnostic};
use crate::language::source::Span;
use crate::language::syntax::ast::{Expr, ExprKind, Operator, StmtKind};
use crate::language::value::arithmetic::NEEDS_UNIT;
use std::f64::consts::{PI, TAU};

/// A longer expression is neither looked into nor quoted.
const LONGEST: usize = 100;

/// An expression, and the text that its spans count in.
struct Written<'a> {
    text: &'a str,
    expr: Expr,
}

impl<'a> Written<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        if text.len() > LONGEST || text.contains(['\n', '\r']) {
            return None;
        }
        let mut file = crate::language::syntax::parse(text);
        match file.statements.pop()?.kind {
            StmtKind::Expr(expr) if file.mistakes.is_empty() && file.statements.is_empty() => Some(Self { text, expr }),
            _ => None,
        }
    }

    /// With a unit, as `40deg` or `(a + b) * 1deg`.
    fn with_unit(&self, unit: &str) -> String {
        let text = self.text;
        match self.expr.kind {
            _ if literal(&self.expr).is_some() => format!("{}{unit}", text.trim_end_matches('.')),
            ExprKind::Binary(Operator::Add | Operator::Subtract, ..) | ExprKind::If(..) => {
                format!("({text}) * 1{unit}")
            }
            _ => format!("{text} * 1{unit}"),
        }
    }

    /// The power of radians in a value: 1 for `pi / 2` and `atan(x)`, and 0 for `atan(x) * 180 / pi`.
    fn radians(&self, expr: &Expr) -> i32 {
        let is_near = |value: f64, constant: f64| (value / constant - 1.0).abs() < 1e-3;
        match &expr.kind {
            ExprKind::Number(value) if [PI, TAU, PI / 180.0].iter().any(|constant| is_near(*value, *constant)) => 1,
            ExprKind::Number(value) if is_near(*value, 180.0 / PI) => -1,
            ExprKind::Name => matches!(&self.text[expr.span.range()], "pi" | "tau").into(),
            ExprKind::Call(callee, _) => {
                matches!(&self.text[callee.span.range()], "asin" | "acos" | "atan" | "atan2").into()
            }
            ExprKind::Negate(inner) | ExprKind::Parentheses(inner) => self.radians(inner),
            ExprKind::Binary(operator, _, operands) => {
                let [left, right] = operands.each_ref().map(|operand| self.radians(operand));
                match operator {
                    Operator::Multiply => left + right,
                    Operator::Divide => left - right,
                    Operator::Add | Operator::Subtract | Operator::Remainder => left.max(right),
                    _ => 0,
                }
            }
            _ => 0,
        }
    }

    /// Whether it is a round number of degrees, a share of 180 or 360, or a sequence of such.
    fn is_in_degrees(&self) -> bool {
        let is_round = |expr: &Expr| literal(expr).is_some_and(|value| value % 15.0 == 0.0 && value.abs() <= 360.0);
        match &self.expr.kind {
            ExprKind::List(items) => items.iter().all(is_round),
            ExprKind::Binary(Operator::Until | Operator::Through, _, ends) => is_turn(&ends[1]),
            ExprKind::Call(callee, arguments) if &self.text[callee.span.range()] == "linspace" => {
                arguments.get(1).is_some_and(|end| is_turn(&end.value))
            }
            ExprKind::Binary(Operator::Multiply | Operator::Divide, ..) => {
                let factors = factors(&self.expr);
                // One factor counts the turn's parts. Another might be the user's own `pi / 180`.
                let unknown = factors.iter().filter(|factor| literal(factor).is_none()).count();
                factors.into_iter().any(is_turn) && unknown <= 1 && self.radians(&self.expr) == 0
            }
            _ => is_round(&self.expr),
        }
    }
}

fn literal(expr: &Expr) -> Option<f64> {
    match &expr.kind {
        ExprKind::Number(value) => Some(*value),
        ExprKind::Negate(inner) => literal(inner).map(|value| -value),
        _ => None,
    }
}

fn is_turn(expr: &Expr) -> bool {
    literal(expr).is_some_and(|value| matches!(value.abs(), 180.0 | 360.0))
}

/// What is multiplied, without what it is divided by.
fn factors(expr: &Expr) -> Vec<&Expr> {
    match &expr.kind {
        ExprKind::Binary(Operator::Multiply, _, operands) => operands.iter().flat_map(factors).collect(),
        ExprKind::Binary(Operator::Divide, _, operands) => factors(&operands[0]),
        ExprKind::Parentheses(inner) => factors(inner),
        _ => vec![expr],
    }
}

/// Words the advice to add a unit for the expression that the report points at. That is written as `text`, and its value
/// was made by `origin`. Any other report stays as it is.
pub fn advise(mut mistake: Diagnostic, text: &str, origin: &str) -> Diagnostic {
    let Some(rest) = mistake.help.strip_prefix(NEEDS_UNIT).map(String::from) else { return mistake };
    let Some(written) = Written::parse(text) else { return mistake };
    let [degrees, radians] = ["deg", "rad"].map(|unit| written.with_unit(unit));
    let certain = Written::parse(origin).and_then(|origin| match literal(&origin.expr) {
        _ if origin.radians(&origin.expr) == 1 => Some(("this is in radians: ", &radians)),
        Some(value) if value.abs() > TAU => Some(("", &degrees)),
        _ => None,
    });
    mistake.help = match certain {
        Some((reason, meant)) => format!("{reason}write `{meant}`{rest}"),
        None => format!("write `{degrees}` if it is in degrees, or `{radians}` if it is in radians{rest}"),
    };
    match certain {
        Some((_, meant)) if rest.is_empty() => mistake.replaced_by(meant),
        _ => mistake,
    }
}

/// The warning for `sin(30)` and its like. The argument is written as `text` at `span`, and its `value` was made by
/// `origin`. A wave such as `sin(30 * x)` gets none.
pub fn degrees_as_radians(function: &str, value: f64, span: Span, text: &str, origin: &str) -> Option<Diagnostic> {
    // A loop round a circle starts at 0, where the value tells nothing.
    let starts_turn = || value == 0.0 && ["90", "180", "360"].iter().any(|turn| origin.contains(turn));
    if value.abs() <= TAU && !starts_turn() {
        return None;
    }
    let written = Written::parse(text)?;
    let is_constant = literal(&written.expr).is_some() && value.abs() <= 360.0;
    if !is_constant && !Written::parse(origin)?.is_in_degrees() {
        return None;
    }
    let message = format!("`{function}` takes a bare number as radians, but this looks like degrees");
    let [degrees, radians] = ["deg", "rad"].map(|unit| written.with_unit(unit));
    let help = format!("write `{degrees}`; if radians are meant, `{radians}` says so");
    Some(Diagnostic::warning(Code::AngleUnit, message, help).at(span).replaced_by(degrees))
}
