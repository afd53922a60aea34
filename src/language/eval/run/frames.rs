//! The calls that are under way, and the loop that runs them. A script's recursion takes none of the thread's stack.

use super::{Flow, Machine, stack_position};
use crate::language::diag::{Code, Diagnostic, words::grouped};
use crate::language::eval::STACK;
use crate::language::eval::bytecode::{NONE, Pc, Register};
use crate::language::eval::code::{Expr, Form};
use crate::language::source::Span;
use crate::language::value::{Given, Limits, Slot, Stop, Value};
use std::rc::Rc;

/// A call, or the top level of a file.
#[derive(Clone, Copy)]
pub struct Frame {
    /// Its registers, as places in the stack.
    pub base: u32,
    pub end: u32,
    /// Its function, or [`NONE`].
    pub code: u32,
    /// Where its caller goes on, and the place in the stack that takes its value.
    pub back: Pc,
    pub to: u32,
    /// The whole call, and what a trace points at.
    pub made: Span,
    pub called: Span,
    /// Whether it has an entry among the machine's captures.
    pub has_captures: bool,
}

/// Where a function's name stands in a call.
#[inline(always)]
pub fn name_in(call: &Expr) -> Span {
    if let Form::Call(own) = &call.form { own.name } else { call.span }
}

impl Machine<'_> {
    pub(super) fn frame(&self) -> &Frame {
        &self.frames[self.frames.len() - 1]
    }

    /// What the running function has captured.
    pub(super) fn captured(&self) -> Option<&Rc<[Slot]>> {
        self.captures.last().filter(|_| self.frame().has_captures)
    }

    /// Runs the current frame to its end.
    pub(super) fn resume(&mut self) -> Flow<()> {
        let own = self.frames.len();
        while self.frames.len() >= own && self.pc != NONE {
            // A frame that goes on after a mistake, or down two ways at once, is looked at after each instruction.
            let watched = self.failing.last().map_or(0, |it| it.depth).max(self.forks.depth());
            if watched < self.frames.len() {
                self.hurry(watched.max(own - 1));
            }
            let stepped = self.step();
            let outcome = if watched > 0 { stepped.and_then(|()| self.look_after_step(own)) } else { stepped };
            if let Err(stop) = outcome {
                self.recover(stop, own)?;
            }
        }
        Ok(())
    }

    fn look_after_step(&mut self, own: usize) -> Flow<()> {
        if self.frames.len() < own {
            return Ok(());
        }
        self.end_failing_block()?;
        self.rejoin()
    }

    pub(super) fn push_frame(&mut self, frame: Frame, start: Pc) {
        let end = (frame.end as usize).max(frame.base as usize + super::quick::WINDOW);
        if self.stack.len() < end {
            self.stack.resize(end + end / 8, Slot::UNSET);
        }
        self.base = frame.base as usize;
        self.pc = start;
        self.frames.push(frame);
    }

    pub(super) fn pop_frame(&mut self) -> Frame {
        let frame = self.frames.pop().expect("the first frame is never left");
        self.stack[frame.base as usize..frame.end as usize].fill(Slot::UNSET);
        self.captures.truncate(self.captures.len() - usize::from(frame.has_captures));
        self.base = self.frame().base as usize;
        self.pc = frame.back;
        frame
    }

    /// Begins a call whose arguments are in their places, from `base` on.
    fn enter(
        &mut self,
        code: u32,
        captured: Option<Rc<[Slot]>>,
        [base, to]: [u32; 2],
        [made, called]: [Span; 2],
    ) -> Flow<()> {
        let entry = self.code.entries[code as usize];
        self.tick(4 + u64::from(entry.registers) / 2, called)?;
        let calls = self.frames.len() - self.importers.len() - 2;
        // A built-in that calls back, as `map` does, does take the thread's stack.
        if calls >= Limits::CALLS || self.stack_top.abs_diff(stack_position()) > STACK / 4 * 3 {
            return Err(self.too_many_calls(code, calls, called));
        }
        let has_captures = captured.is_some();
        self.captures.extend(captured);
        self.push_frame(
            Frame { base, end: base + entry.registers, code, back: self.pc, to, made, called, has_captures },
            entry.start,
        );
        Ok(())
    }

    pub(super) fn invoke(&mut self, code: u32, first: Register, (to, expr): (Register, &Expr)) -> Flow<()> {
        let base = self.base as u32;
        self.enter(code, None, [base + first, base + to], [expr.span, name_in(expr)])
    }

    /// Begins a call. Each given span is where that value was made. Without `to`, the value is left just past the frame.
    pub(super) fn enter_with(
        &mut self,
        (code, captured): (u32, Option<Rc<[Slot]>>),
        given: &mut [Given],
        to: Option<Register>,
        spans: [Span; 2],
    ) -> Flow<()> {
        let spare = self.frame().end;
        self.enter(code, captured, [spare + 1, to.map_or(spare, |to| self.base as u32 + to)], spans)?;
        let parameters = self.program.functions[code as usize].parameters.len();
        if given.len() < parameters {
            self.stack[self.base..][..parameters].fill(Slot::UNSET);
        }
        for given in given {
            *self.register(given.index as Register) =
                Slot { value: std::mem::take(&mut given.value), made: given.span };
        }
        Ok(())
    }

    /// Runs a whole call, for a built-in.
    pub(super) fn call_routine(&mut self, routine: (u32, Option<Rc<[Slot]>>), given: &mut [Given], span: Span) -> Flow {
        let spare = self.frame().end as usize;
        self.enter_with(routine, given, None, [span; 2])?;
        self.resume()?;
        Ok(std::mem::take(&mut self.stack[spare].value))
    }

    /// `return`, or a function's last expression.
    pub(super) fn give_back(&mut self, value: Value, span: Span) -> Flow<()> {
        if self.failing.last().is_some_and(|block| block.depth == self.frames.len()) {
            return Err(Stop::Failed);
        }
        if self.forks.depth() == self.frames.len() {
            // Other ways through the function are yet to run, and all of them meet at its exit.
            *self.register(0) = Slot { value, made: span };
            self.pc = self.code.entries[self.frame().code as usize].exit;
            return Ok(());
        }
        self.carry(0, span)?;
        let value = self.conclude(0, (value, span), self.frame().called)?;
        let Frame { to, made, .. } = self.pop_frame();
        self.stack[to as usize] = Slot { value, made };
        Ok(())
    }

    #[cold]
    fn too_many_calls(&mut self, code: u32, calls: usize, span: Span) -> Stop {
        let name = self.program.functions[code as usize].name.as_ref();
        let name = name.map_or("this function".into(), |name| format!("`{name}`"));
        let message = format!("{name} is called too deep: the limit is {} calls within calls", grouped(calls as u64));
        let help = match self.functions.deadline {
            None => "give it a case that ends the recursion, such as `if level == 0 { return }`",
            Some(_) => "the depth of a recursion cannot depend on the point: count the levels, and stop at a fixed one",
        };
        self.fail(Diagnostic::error(Code::Limit, message, help).at(span));
        Stop::Halt
    }
}
