//! Conditions, loops and patterns.

use super::{Flow, Machine};
use crate::language::diag::{Code, Diagnostic, words::counted};
use crate::language::eval::bytecode::{Operand, Pc, Register};
use crate::language::eval::code::{Expr, Pattern};
use crate::language::source::Span;
use crate::language::value::{Slot, Unit, Value};
use crate::tracer::tape::Term;

impl Machine<'_> {
    pub(super) fn truth(&mut self, value: &Value, expr: &Expr) -> Flow<Term> {
        match value.scalar() {
            Some((Unit::Truth, term)) => Ok(term),
            _ => Err(self.wrong_type(
                "a condition must be `true` or `false`",
                value,
                expr,
                "compare it with something, as in `x != 0`",
            )),
        }
    }

    /// Jumps unless a condition holds.
    pub(super) fn unless(&mut self, condition: &Value, (target, result): (Pc, Register), expr: &Expr) -> Flow<()> {
        match self.truth(condition, expr)? {
            Term::Real(0.0) => self.pc = target,
            Term::Real(_) => {}
            unknown => self.fork(unknown, (target, result), expr.span)?,
        }
        Ok(())
    }

    /// Whether the condition of a comprehension holds.
    pub(super) fn filter(&mut self, condition: Operand, expr: &Expr) -> Flow<bool> {
        let condition = self.read(condition, expr)?;
        self.truth(&condition, expr)?.real().map(|truth| truth != 0.0).ok_or_else(|| {
            let message = "this differs from point to point, but the length of a list must be fixed";
            let help = "keep every item, and give the unwanted ones a value that does no harm: `if … { x } else { 0 }`";
            self.fail_at(Diagnostic::error(Code::NotCompilable, message, help), expr)
        })
    }

    pub(super) fn bind(&mut self, pattern: &Pattern, value: Value, made: Span) -> Flow<()> {
        let (parts, span) = match pattern {
            Pattern::List(parts, span) => (parts, *span),
            Pattern::Slot(access) => {
                self.set(*access, value, made);
                return Ok(());
            }
        };
        let Some(items) = value.items().filter(|items| items.len() == parts.len()) else {
            let message =
                format!("this takes a list of {}, but is given {}", counted(parts.len(), "item"), value.describe());
            let mistake = Diagnostic::error(Code::ListMismatch, message, "write one name for each item").at(span);
            return Err(self.fail(mistake.also(made, "the value is made here")));
        };
        self.steps += 2 * parts.len() as u64;
        parts.iter().zip(items.iter()).try_for_each(|(part, item)| self.bind(part, item, made))
    }

    pub(super) fn enter_loop(&mut self, state: Register, over: &Expr) -> Flow<()> {
        self.register(state + 1).value = Value::Turns(0);
        let (wanted, help) = match &self.register(state).value {
            sequence if sequence.count().is_some() => return Ok(()),
            Value::Record(_) => ("`for` goes over a list", "go over `keys(…)` or `values(…)` of it"),
            _ => ("`for` goes over a list, a range or a string", "to count, write `for i in 0..n`"),
        };
        let value = self.register(state).value.clone();
        Err(self.wrong_type(wanted, &value, over, help))
    }

    /// The count in a place of the stack, which is a loop's.
    pub(super) fn turns_in(&self, place: usize) -> usize {
        if let Value::Turns(turns) = self.stack[place].value { turns as usize } else { 0 }
    }

    /// Gives whether the loop had another.
    pub(super) fn next_item(&mut self, state: Register, item: Register) -> bool {
        let turns = self.turns_in(self.base + state as usize + 1);
        let Slot { value: sequence, made } = self.register(state);
        let has_another = turns < sequence.count().unwrap_or(0);
        if has_another {
            *self.register(item) = Slot { value: sequence.item(turns), made: *made };
            self.register(state + 1).value = Value::Turns(turns as u64 + 1);
        }
        has_another
    }
}
