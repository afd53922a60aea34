//! Compiles blocks, statements and loops.

use super::{Compiler, Exits, Instruction, Loop, NONE, Operand, Orderings, Pc, RegionKind, Register};
use crate::language::eval::code::{Access, Action, Block, Expr, Form, If, Limits, Pattern, Stmt};
use crate::language::source::Span;
use crate::language::value::Value;

/// What becomes of a block's last expression.
#[derive(Clone, Copy)]
pub enum Tail<'p> {
    /// It is placed like any other.
    Plain,
    /// Likewise, and what each statement places is one thing.
    Operands,
    /// It is the value of an expression, and goes to a register.
    Value(Register, &'p Expr),
    Return,
}

impl<'p> Compiler<'_, 'p> {
    pub(super) fn block(&mut self, block: &'p Block, tail: Tail<'p>) {
        let last = block.statements.last().filter(|last| matches!(last.action, Action::Expr(_)));
        self.within(RegionKind::Block { start: self.here() }, |this| {
            for statement in &block.statements {
                this.within(RegionKind::Statement(statement, this.level()), |this| match tail {
                    Tail::Operands => {
                        this.at_next_level(|this| this.statement(statement, Tail::Plain));
                        let level = this.placing_at(this.level());
                        this.emit(Instruction::Operand { level, statement });
                    }
                    _ if last.is_some_and(|last| std::ptr::eq(last, statement)) => this.statement(statement, tail),
                    _ => this.statement(statement, Tail::Plain),
                });
            }
        });
        if last.is_none() {
            self.finish(None, Span::default(), tail);
        }
    }

    /// Ends a block with its last expression, if it has one.
    fn finish(&mut self, last: Option<&'p Expr>, span: Span, tail: Tail<'p>) {
        match (tail, last) {
            (Tail::Plain | Tail::Operands, None) => {}
            (Tail::Plain | Tail::Operands, Some(expr)) => {
                let from = self.operand(expr);
                let level = self.placing_at(self.level());
                self.emit(Instruction::Place { from, level, expr });
            }
            (Tail::Value(to, whole), _) => {
                match last {
                    Some(expr) => self.compute(expr, to),
                    None => self.set(to, Value::Nothing, whole),
                }
                if self.levels[self.level() as usize] {
                    self.emit(Instruction::Conclude { to, level: self.level(), last: span, whole });
                }
            }
            (Tail::Return, _) => {
                let from = match last {
                    Some(expr) => self.operand(expr),
                    None => self.constant(Value::Nothing, span),
                };
                self.emit(Instruction::Return { from, expr: last, span });
            }
        }
    }

    pub(super) fn set(&mut self, to: Register, value: Value, expr: &'p Expr) {
        let from = self.constant(value, expr.span);
        self.emit(Instruction::Move { to, from, expr });
    }

    pub(super) fn statement(&mut self, statement: &'p Stmt, tail: Tail<'p>) {
        let span = statement.span;
        self.briefly(|this| match &statement.action {
            Action::Define(Pattern::Slot(Access::Local(slot)), expr) => this.compute(expr, *slot),
            Action::Define(pattern, expr) => {
                let value = this.temporary();
                this.compute(expr, value);
                this.emit(Instruction::Unpack { from: Operand::taken(value), pattern });
            }
            Action::Expr(Expr { form: Form::If(choice), .. }) => this.branch(choice, tail),
            Action::Expr(expr) => this.finish(Some(expr), span, tail),
            Action::Assign(assign) => this.assign(assign),
            Action::For(pattern, over, body) => {
                this.repeat(Loop::For(span, over), pattern, None, |this| this.loop_body(body))
            }
            Action::While(condition, body) => this.while_loop(span, condition, body),
            Action::Break => this.leave(span, |exits| &mut exits.breaks),
            Action::Continue => this.leave(span, |exits| &mut exits.continues),
            Action::Return(value) => {
                this.finish(value.as_ref(), value.as_ref().map_or(span, |it| it.span), Tail::Return)
            }
            Action::Param(param) => {
                let limits = match &param.limits {
                    None => &[][..],
                    Some((Limits::Range(ends), _)) => ends,
                    Some((Limits::Choices(list, _), _)) => std::slice::from_ref(list),
                };
                let operands = this.operands(std::iter::once(&param.default).chain(limits));
                let operands = this.list(&operands);
                this.emit(Instruction::Param { operands, param });
            }
            Action::Forget(slots) => {
                _ = this.emit(Instruction::Forget { first: slots.start, count: slots.len() as u32 })
            }
            Action::Import(_) => unreachable!("an import is at the top of a file, and is run from there"),
        });
    }

    pub(super) fn branch(&mut self, choice: &'p If, tail: Tail<'p>) {
        let unless = self.unless(&choice.condition, if let Tail::Value(to, _) = tail { to } else { NONE });
        self.block(&choice.then, tail);
        let is_last = matches!(tail, Tail::Plain) && choice.otherwise.statements.is_empty();
        let skip = (!is_last && !matches!(tail, Tail::Return)).then(|| self.emit(Instruction::Jump { target: NONE }));
        self.land(unless);
        self.block(&choice.otherwise, tail);
        skip.into_iter().for_each(|skip| self.land(skip));
    }

    /// A jump that is taken unless a condition holds.
    fn unless(&mut self, expr: &'p Expr, result: Register) -> Pc {
        self.briefly(|this| match &expr.form {
            Form::Binary(operator, pair) if let Some(test) = Orderings::of(*operator) => {
                let [a, b] = this.pair(pair);
                this.emit(Instruction::UnlessOrdered { test, a, b, target: NONE, result, expr })
            }
            _ => {
                let condition = this.operand(expr);
                this.emit(Instruction::Unless { condition, target: NONE, result, expr })
            }
        })
    }

    fn leave(&mut self, span: Span, jumps: fn(&mut Exits) -> &mut Vec<Pc>) {
        let innermost = self.loops.len() - 1;
        if self.loops[innermost].level < self.level() {
            let level = self.placing_at(self.loops[innermost].level);
            self.emit(Instruction::Carry { level, span });
        }
        let jump = self.emit(Instruction::Jump { target: NONE });
        jumps(&mut self.loops[innermost]).push(jump);
    }

    /// Gives the jumps of its `break`s.
    fn loop_body(&mut self, body: &'p Block) -> Vec<Pc> {
        self.loops.push(Exits { level: self.level(), ..Exits::default() });
        self.block(body, Tail::Plain);
        self.end_turn()
    }

    fn end_turn(&mut self) -> Vec<Pc> {
        let Exits { breaks, continues, .. } = self.loops.pop().unwrap_or_default();
        continues.into_iter().for_each(|jump| self.land(jump));
        breaks
    }

    /// A loop over a sequence. `turn` gives the jumps that leave it. With `list`, that is opened with room for each turn.
    pub(super) fn repeat(
        &mut self,
        kind: Loop<'p>,
        pattern: &'p Pattern,
        list: Option<Register>,
        turn: impl FnOnce(&mut Self) -> Vec<Pc>,
    ) {
        let (Loop::For(_, expr) | Loop::While(_, expr) | Loop::Clause(expr)) = kind;
        let [state, turns] = [self.temporary(), self.temporary()];
        let item = if let Pattern::Slot(Access::Local(slot)) = pattern { *slot } else { self.temporary() };
        self.compute(expr, state);
        list.into_iter().for_each(|to| _ = self.emit(Instruction::Open { to, state }));
        let enter = self.emit(Instruction::Enter { state, target: NONE, expr });
        let breaks = self.within(RegionKind::Loop(kind, turns), |this| {
            let target = this.here();
            if let Pattern::List(..) = pattern {
                this.emit(Instruction::Unpack { from: Operand::taken(item), pattern });
            }
            let breaks = turn(this);
            this.land(enter);
            this.emit(Instruction::Next { state, item, target, head: kind.head() });
            breaks
        });
        breaks.into_iter().for_each(|jump| self.land(jump));
        // The sequence may be a list that is changed after the loop.
        self.emit(Instruction::Forget { first: state, count: 1 });
    }

    fn while_loop(&mut self, span: Span, condition: &'p Expr, body: &'p Block) {
        let kind = Loop::While(span, condition);
        let turns = self.temporary();
        self.set(turns, Value::Turns(1), condition);
        let exits = self.within(RegionKind::Loop(kind, turns), |this| {
            let target = this.here();
            // A `break` in the condition ends this loop.
            this.loops.push(Exits { level: this.level(), ..Exits::default() });
            let end = this.unless(condition, NONE);
            this.block(body, Tail::Plain);
            let breaks = this.end_turn();
            this.emit(Instruction::Again { turns, target, head: kind.head() });
            breaks.into_iter().chain([end])
        });
        exits.for_each(|jump| self.land(jump));
    }
}

impl Loop<'_> {
    /// What a report points at.
    pub fn head(self) -> Span {
        match self {
            Self::For(whole, expr) | Self::While(whole, expr) => whole.to(expr.span),
            Self::Clause(over) => over.span,
        }
    }
}
