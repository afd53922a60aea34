//! Conditions that depend on the argument of a function that is being compiled.
//!
//! Both branches run, and each name then holds a choice between its two values. A `break`, `continue` or `return` in
//! one branch is put by as an [`Exit`], and running goes on as if it had not happened. Where it would have led to, the
//! names and the result become a choice again.

use super::statement::{Last, Role};
use super::{Flow, Machine, Placed};
use crate::language::diag::{Code, Diagnostic};
use crate::language::eval::code::{Expr, If};
use crate::language::source::Span;
use crate::language::value::{Items, Slot, Stop, Value, arithmetic::choose};
use crate::tracer::tape::{Op, Term};

pub struct Exit {
    kind: Stop,
    /// Whether it is taken, unless an earlier one of its kind is.
    when: Term,
    frame: Vec<Slot>,
    returned: Last,
    /// The condition that it hangs on.
    span: Span,
}

fn not(truth: &Term) -> Term {
    Term::Real(1.0) - truth
}

impl Machine<'_> {
    /// Puts by a way out, with the frame as it is now.
    pub(super) fn put_by(&mut self, kind: Stop, when: Term, span: Span) {
        let frame = if kind == Stop::Return { Vec::new() } else { self.stack[self.base..].to_vec() };
        self.steps += 20 + frame.len() as u64;
        self.exits.push(Exit { kind, when, frame, returned: self.returned.take(), span });
    }

    #[cold]
    pub(super) fn both_branches(&mut self, truth: Term, choice: &If, placed: &mut Placed, role: Role) -> Flow<Last> {
        let (before, span) = (self.stack[self.base..].to_vec(), choice.condition.span);
        self.tick(20 + 2 * before.len() as u64, span)?;
        let mut run = |this: &mut Self, block, truth: &Term| {
            let mark = this.exits.len();
            let outcome = this.statements(block, placed, role);
            this.exits[mark..].iter_mut().for_each(|exit| exit.when = &exit.when * truth);
            outcome
        };
        let first = match run(self, &choice.then, &truth) {
            Err(stop @ (Stop::Failed | Stop::Halt)) => return Err(stop),
            Err(kind) => {
                self.put_by(kind, truth.clone(), span);
                None
            }
            Ok(last) => Some(last),
        };
        let after: Vec<Slot> = self.stack.splice(self.base.., before).collect();
        match (first, run(self, &choice.otherwise, &not(&truth))) {
            (Some(first), Ok(second)) => {
                self.merge_frame(&truth, &after, span);
                self.merge_results(&truth, first, second, span)
            }
            (Some(first), Err(kind @ (Stop::Break | Stop::Continue | Stop::Return))) => {
                self.put_by(kind, not(&truth), span);
                self.stack.splice(self.base.., after);
                Ok(first)
            }
            (_, second) => second,
        }
    }

    /// A name that cannot hold both of its values is left without one, which is a mistake only if it is read.
    fn merge_frame(&mut self, truth: &Term, frame: &[Slot], span: Span) {
        for (now, other) in self.stack[self.base..].iter_mut().zip(frame) {
            let is_shared = crate::language::value::arithmetic::is_same(&other.value, &now.value);
            self.steps += if is_shared { 1 } else { 4 * now.value.weight() };
            match choose(truth, &other.value, &now.value) {
                Some(value) => now.value = value,
                None => *now = Slot { value: Value::Unset, made: span },
            }
        }
    }

    fn merge_results(&mut self, truth: &Term, yes: Last, no: Last, span: Span) -> Flow<Last> {
        let Some(place) = yes.as_ref().or(no.as_ref()).map(|(_, place)| *place) else { return Ok(None) };
        let [yes, no] = [yes, no].map(|last| last.map_or(Value::Nothing, |(value, _)| value));
        self.steps += 4 * yes.weight();
        choose(truth, &yes, &no).map(|value| Some((value, place))).ok_or_else(|| {
            let message = format!(
                "this condition differs from point to point, so it cannot choose between {} and {}",
                yes.describe(),
                no.describe()
            );
            self.fail(
                Diagnostic::error(
                    Code::NotCompilable,
                    message,
                    "make each way give a number, or a vector of the same length; an `if` needs its `else`",
                )
                .at(span),
            )
        })
    }

    /// Where exits of `kind` lead to: takes in those since `mark`. `outcome` is how running came here.
    #[cold]
    pub(super) fn rejoin(&mut self, kind: Stop, mark: usize, outcome: Flow<Last>) -> Flow<Last> {
        let Some(span) = self.exits[mark..].iter().find(|exit| exit.kind == kind).map(|exit| exit.span) else {
            return outcome;
        };
        let mut result = match outcome {
            Err(Stop::Failed | Stop::Halt) => return outcome,
            Err(stop) if stop == kind => Some(None),
            Err(further) => {
                self.put_by(further, Term::Real(1.0), span);
                None
            }
            Ok(last) => Some(last),
        };
        let (mut own, mut reached) = (Vec::new(), Term::Real(1.0));
        for exit in self.exits.split_off(mark) {
            if exit.kind == kind {
                reached = reached * not(&exit.when);
                own.push(exit);
            } else {
                self.exits.push(Exit { when: exit.when * &reached, ..exit });
            }
        }
        for exit in own.into_iter().rev() {
            let when = if result.is_some() { exit.when } else { Term::Real(1.0) };
            self.merge_frame(&when, &exit.frame, exit.span);
            result = Some(self.merge_results(&when, exit.returned, result.flatten(), exit.span)?);
        }
        Ok(result.flatten())
    }

    /// `list[index]` for an index that is not known. One past an end gives the item at that end.
    #[cold]
    pub(super) fn any_item(&mut self, items: Items, index: Term, expr: &Expr) -> Flow {
        self.tick(20 * items.len().min(1 << 30) as u64, expr.span)?;
        let place = index.clone().binary(Op::Less, 0.0).select(&index + items.len() as f64, index);
        let mut rest = items.iter().enumerate().rev();
        let earlier = |later: Value, (at, item): (usize, Value)| {
            choose(&place.clone().binary(Op::Less, at as f64 + 1.0), &item, &later)
        };
        rest.next().and_then(|(_, last)| rest.try_fold(last, earlier)).ok_or_else(|| {
            let message =
                "this index differs from point to point, so the items must all be numbers, or vectors of one length";
            self.fail_at(
                Diagnostic::error(Code::NotCompilable, message, "pick the value itself, as in `[red, blue][i]`"),
                expr,
            )
        })
    }
}
