use super::{Flow, Machine, Placed};
use crate::language::diag::{Code, Diagnostic, words::counted};
use crate::language::eval::code::{Access, Action, Block, Expr, Form, If, Pattern, Stmt};
use crate::language::source::Span;
use crate::language::value::{Stop, Unit, Value};
use crate::tracer::tape::Term;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Its last expression may be its value.
    Valued,
    Plain,
    /// Plain, and what each statement places is one thing.
    Operands,
    /// Plain, and every statement runs whatever became of those before it.
    File,
}

/// The value of a last expression that placed nothing, and where it is.
pub type Last = Option<(Value, Span)>;

impl Machine<'_> {
    /// After a statement fails, those that do not depend on it still run, so that their mistakes are found too.
    pub(super) fn statements(&mut self, block: &Block, placed: &mut Placed, role: Role) -> Flow<Last> {
        self.steps += u64::from(block.cost);
        let mut failed = false;
        for (index, statement) in block.statements.iter().enumerate() {
            let is_last = role == Role::Valued && index + 1 == block.statements.len();
            match if role == Role::Operands {
                self.operand(statement, placed)
            } else {
                self.statement(statement, placed, is_last)
            } {
                Ok(last) if is_last && !failed => return Ok(last),
                Ok(_) => {}
                Err(Stop::Failed) if role == Role::File || !statement.guards => {
                    statement.sets.iter().for_each(|name| self.set(*name, Value::Broken, statement.span));
                    failed = true;
                }
                Err(Stop::Halt) => return Err(Stop::Halt),
                Err(stop) => {
                    for (value, span) in std::mem::take(&mut self.carried) {
                        self.place(value, span, placed)?;
                    }
                    return Err(if failed { Stop::Failed } else { stop });
                }
            }
        }
        if failed { Err(Stop::Failed) } else { Ok(None) }
    }

    #[inline(always)]
    fn statement(&mut self, statement: &Stmt, placed: &mut Placed, is_last: bool) -> Flow<Last> {
        let span = statement.span;
        match &statement.action {
            Action::Define(Pattern::Slot(access), expr) => self.eval_into(
                expr,
                #[inline(always)]
                |this, value| this.set(*access, value, this.origin(expr)),
            )?,
            Action::Define(pattern, value) => {
                let result = self.eval(value)?;
                self.bind(pattern, result, self.origin(value))?;
            }
            Action::Expr(Expr { form: Form::If(choice), .. }) => {
                return self.branch(choice, placed, if is_last { Role::Valued } else { Role::Plain });
            }
            Action::Expr(expr) => match self.eval(expr)? {
                value if value.is_placeable() => self.place(value, span, placed)?,
                value if is_last => return Ok(Some((value, span))),
                value => return Err(self.dropped(&value, span)),
            },
            Action::Assign(assign) => self.assign(assign)?,
            Action::For(pattern, over, body) => {
                return self.until(Stop::Break, |this| this.for_loop(pattern, over, body, span, placed).map(|()| None));
            }
            Action::While(condition, body) => {
                return self.until(Stop::Break, |this| this.while_loop(condition, body, span, placed).map(|()| None));
            }
            Action::Break => return Err(Stop::Break),
            Action::Continue => return Err(Stop::Continue),
            Action::Return(value) => return Err(self.give_back(value.as_ref(), placed)?),
            Action::Param(param) => self.param(param)?,
            Action::Import(module) => self.import(*module, span)?,
            Action::Forget(slots) => slots.clone().for_each(|slot| self.set(Access::Local(slot), Value::Unset, span)),
        }
        Ok(None)
    }

    /// Runs what an exit of this kind leaves.
    #[inline(always)]
    pub(super) fn until(&mut self, kind: Stop, run: impl FnOnce(&mut Self) -> Flow<Last>) -> Flow<Last> {
        let mark = self.exits.len();
        let outcome = run(self);
        if self.exits.len() > mark { self.rejoin(kind, mark, outcome) } else { outcome }
    }

    #[inline(never)]
    fn operand(&mut self, statement: &Stmt, placed: &mut Placed) -> Flow<Last> {
        let mut own = Placed::default();
        let outcome = self.statement(statement, &mut own, false);
        self.place_operand(own, statement, placed).and(outcome)
    }

    fn give_back(&mut self, expr: Option<&Expr>, placed: &mut Placed) -> Flow<Stop> {
        self.returned = match expr {
            None => None,
            Some(expr) => match self.eval(expr)? {
                value if value.is_placeable() => self.place(value, expr.span, placed).map(|()| None)?,
                value => Some((value, expr.span)),
            },
        };
        Ok(Stop::Return)
    }

    pub(super) fn branch(&mut self, choice: &If, placed: &mut Placed, role: Role) -> Flow<Last> {
        match self.truth(&choice.condition)? {
            Term::Real(truth) => {
                self.statements(if truth != 0.0 { &choice.then } else { &choice.otherwise }, placed, role)
            }
            unknown => self.both_branches(unknown, choice, placed, role),
        }
    }

    /// A block or an `if` as an expression.
    pub(super) fn valued(&mut self, span: Span, run: impl FnOnce(&mut Self, &mut Placed) -> Flow<Last>) -> Flow {
        let mut placed = Placed::default();
        match run(self, &mut placed) {
            Ok(last) => self.conclude(placed, last, span),
            Err(stop) => Err(self.carry(placed, stop, span)),
        }
    }

    /// Keeps what was placed, for the block round this one.
    pub(super) fn carry(&mut self, placed: Placed, stop: Stop, span: Span) -> Stop {
        if matches!(stop, Stop::Break | Stop::Continue | Stop::Return) {
            match self.conclude(placed, None, span) {
                Ok(value) => self.carried.push((value, span)),
                Err(worse) => return worse,
            }
        }
        stop
    }

    #[inline]
    pub(super) fn condition(&mut self, expr: &Expr) -> Flow<bool> {
        match self.eval(expr)? {
            Value::Bool(value) => Ok(value),
            Value::Unknown(Unit::Truth, _) => {
                let message = "this differs from point to point, but the length of a list must be fixed";
                let help =
                    "keep every item, and give the unwanted ones a value that does no harm: `if … { x } else { 0 }`";
                Err(self.fail_at(Diagnostic::error(Code::NotCompilable, message, help), expr))
            }
            other => Err(self.not_a_condition(&other, expr)),
        }
    }

    pub(super) fn not_a_condition(&mut self, value: &Value, expr: &Expr) -> Stop {
        self.wrong_type(
            "a condition must be `true` or `false`",
            value,
            expr,
            "compare it with something, as in `x != 0`",
        )
    }

    #[inline(always)]
    pub(super) fn bind(&mut self, pattern: &Pattern, value: Value, made: Span) -> Flow<()> {
        match pattern {
            Pattern::Slot(access) => self.set(*access, value, made),
            Pattern::List(parts, span) => self.unpack(parts, *span, &value, made)?,
        }
        Ok(())
    }

    fn unpack(&mut self, parts: &[Pattern], span: Span, value: &Value, made: Span) -> Flow<()> {
        let Some(items) = value.items().filter(|items| items.len() == parts.len()) else {
            let message =
                format!("this takes a list of {}, but is given {}", counted(parts.len(), "item"), value.describe());
            let mistake = Diagnostic::error(Code::ListMismatch, message, "write one name for each item").at(span);
            return Err(self.fail(mistake.also(made, "the value is made here")));
        };
        self.steps += parts.len() as u64;
        parts.iter().zip(items.iter()).try_for_each(|(part, item)| self.bind(part, item, made))
    }

    /// The list, range or string that a loop goes over.
    pub(super) fn sequence(&mut self, over: &Expr) -> Flow {
        match self.eval(over)? {
            value if value.count().is_some() => Ok(value),
            value @ Value::Record(_) => {
                Err(self.wrong_type("`for` goes over a list", &value, over, "go over `keys(…)` or `values(…)` of it"))
            }
            value => Err(self.wrong_type(
                "`for` goes over a list, a range or a string",
                &value,
                over,
                "to count, write `for i in 0..n`",
            )),
        }
    }

    fn for_loop(&mut self, pattern: &Pattern, over: &Expr, body: &Block, span: Span, placed: &mut Placed) -> Flow<()> {
        let (sequence, made, head) = (self.sequence(over)?, self.origin(over), span.to(over.span));
        let count = sequence.count().unwrap_or(0);
        for index in 0..count {
            // A long loop that places a shape a turn will go on so, and growing the list bit by bit would copy it often.
            if index == 1000
                && let Placed::Several(assembly) = placed
                && assembly.shapes.objects().len() >= index
            {
                assembly.shapes.expect((count - index).min(self.options.limits.shapes as usize));
            }
            let first = self.reports.list.len();
            let turn = self.tick(2, head).and_then(|()| self.bind(pattern, sequence.item(index), made));
            match turn.and_then(|()| self.until(Stop::Continue, |this| this.statements(body, placed, Role::Plain))) {
                Ok(_) | Err(Stop::Continue) => {}
                Err(Stop::Break) => break,
                Err(Stop::Return) => return Err(Stop::Return),
                Err(stop) => {
                    let names = self.sources.text(Span { end: over.span.start, ..span })["for".len()..].trim_end();
                    let turn = || {
                        format!(
                            "in the turn where `{}` is {}",
                            names.trim_end_matches("in").trim(),
                            sequence.item(index).show()
                        )
                    };
                    return Err(self.leave_loop(stop, head, index as u64 + 1, first, turn));
                }
            }
        }
        Ok(())
    }

    fn while_loop(&mut self, condition: &Expr, body: &Block, span: Span, placed: &mut Placed) -> Flow<()> {
        let head = span.to(condition.span);
        for turns in 1.. {
            let first = self.reports.list.len();
            let goes_on = self.tick(2, head).and_then(|()| self.truth(condition));
            match goes_on.and_then(|goes_on| {
                match goes_on {
                    Term::Real(0.0) => return Err(Stop::Break),
                    Term::Real(_) => {}
                    unknown => self.put_by(Stop::Break, Term::Real(1.0) - unknown, condition.span),
                }
                self.until(Stop::Continue, |this| this.statements(body, placed, Role::Plain))
            }) {
                Ok(_) | Err(Stop::Continue) => {}
                Err(Stop::Break) => break,
                Err(Stop::Return) => return Err(Stop::Return),
                Err(stop) => {
                    return Err(self.leave_loop(stop, head, turns, first, || format!("in turn {turns} of this loop")));
                }
            }
        }
        Ok(())
    }

    fn import(&mut self, module: usize, span: Span) -> Flow<()> {
        if self.imported[module] {
            return Ok(());
        }
        let first = self.reports.list.len();
        let scene = self.module(module).and_then(|placed| self.assemble(placed)).and_then(|mut assembly| {
            assembly.settings.clear();
            self.group_of(assembly, span)
        });
        self.reports.trace(first, span, || "in the file imported here".into());
        self.set(Access::Global(self.program.modules[module].scene), scene.clone().unwrap_or(Value::Broken), span);
        scene.map(drop)
    }
}
