//! Gives a mistake its place, and says where its value was made.

use super::{Flow, Machine};
use crate::language::diag::words::grouped;
use crate::language::diag::{Code, Diagnostic};
use crate::language::eval::code::{Expr, Form};
use crate::language::eval::{units, warnings};
use crate::language::source::Span;
use crate::language::value::{Engine, Fault, Given, Kind, Limits, Slot, Stop, Value};

/// A report costs about as much as this many steps.
const REPORT_COST: u64 = 1000;

impl Machine<'_> {
    #[cold]
    pub(super) fn fail(&mut self, mistake: Diagnostic) -> Stop {
        self.steps += REPORT_COST;
        self.report(mistake);
        if self.reports.is_full() { Stop::Halt } else { Stop::Failed }
    }

    /// Reports at an expression, and at the place where its value was made.
    #[cold]
    pub(super) fn fail_at(&mut self, mistake: Diagnostic, expr: &Expr) -> Stop {
        let (mistake, made) = (mistake.at(expr.span), self.origin(expr));
        let mistake = units::advise(mistake, self.sources.text(expr.span), self.sources.text(made));
        self.fail(if made == expr.span { mistake } else { mistake.also(made, "the value is made here") })
    }

    /// `operands` are the expressions that the fault's index counts, and `span` is the whole.
    #[cold]
    pub(super) fn raise(&mut self, fault: Fault, span: Span, operands: &[Option<&Expr>]) -> Stop {
        match fault {
            Fault::Stop(stop) => stop,
            Fault::Overrun(mistake) => {
                self.reports.add(self.blame_loop(mistake.at(span)));
                Stop::Halt
            }
            Fault::Mistake(mistake, about) => match about.and_then(|index| *operands.get(index)?) {
                Some(operand) => self.fail_at(*mistake, operand),
                None if mistake.label.span == Span::default() => self.fail(mistake.at(span)),
                None => self.fail(*mistake),
            },
        }
    }

    /// Warns of the fields of a node that are legal but surely not meant.
    #[inline]
    pub(super) fn doubt_fields(&mut self, kind: &Kind, all: &[Given]) {
        for given in all {
            if let Some(warning) = warnings::of_field(kind, given, all) {
                self.warn(warning);
            }
        }
    }

    /// Warns if `sin`, `cos` or `tan`, which runs for the first time, is given degrees.
    #[cold]
    pub(super) fn doubt_angle(&mut self, function: &str, (value, argument): (&Value, &Expr)) {
        // What a function or a list gives cannot be told from how it is written.
        let is_worked_out =
            |part: &Expr| !matches!(part.form, Form::Constant(_) | Form::Get(_) | Form::Each(..) | Form::Member(..));
        let Some(value) = value.number().filter(|_| !Expr::may_have([argument], is_worked_out)) else { return };
        let [text, origin] = [argument.span, self.origin(argument)].map(|span| self.sources.text(span));
        if let Some(warning) = units::degrees_as_radians(function, value, argument.span, text, origin) {
            self.warn(warning);
        }
    }

    /// Where the value of an expression was made: a name passes on that of its value.
    #[inline(always)]
    pub(super) fn origin(&self, expr: &Expr) -> Span {
        match expr.form {
            Form::Get(access) => self.slot(access).map_or(expr.span, |slot| slot.made),
            _ => expr.span,
        }
    }

    #[cold]
    pub(super) fn wrong_type(&mut self, wanted: &str, value: &Value, expr: &Expr, help: &str) -> Stop {
        let message = format!("{wanted}, but this is {}", value.describe());
        self.fail_at(Diagnostic::error(Code::WrongType, message, help), expr)
    }

    /// Reading a name that holds no value.
    #[cold]
    pub(super) fn unset(&mut self, slot: Slot, span: Span) -> Stop {
        if matches!(slot.value, Value::Broken) || self.reports.has_errors() {
            return Stop::Failed;
        }
        let name = self.sources.text(span);
        if slot.made != Span::default() {
            let message = format!("`{name}` holds another kind of value at some points than at others");
            let mistake = Diagnostic::error(
                Code::NotCompilable,
                message,
                "assign only numbers to it, or only vectors of one length",
            );
            return self.fail(mistake.at(span).also(slot.made, "this differs from point to point"));
        }
        let message = format!("`{name}` is read before its `let` has run");
        self.fail(Diagnostic::error(Code::TooEarly, message, format!("move `let {name}` above the call")).at(span))
    }

    /// Refuses a value that is too large or too deep to go through.
    #[inline]
    pub(super) fn within_limits(&mut self, value: Value, span: Span) -> Flow {
        let fault = match Fault::check_items(value.weight()) {
            Ok(()) if value.depth() <= Limits::DEPTH => return Ok(value),
            Ok(()) => too_deep(),
            Err(fault) => fault,
        };
        Err(self.raise(fault, span, &[]))
    }
}

pub(super) fn too_deep() -> Fault {
    let message = format!("values lie inside one another deeper than the limit of {}", grouped(Limits::DEPTH.into()));
    Fault::overrun(message, "collect the parts in one list or group, rather than wrapping each round the last")
}
