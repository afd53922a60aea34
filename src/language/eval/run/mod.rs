//! Runs a resolved program.

mod assign;
mod call;
mod choices;
mod compile;
mod expr;
mod faults;
mod files;
mod lists;
mod node;
mod operators;
mod param;
mod placing;
mod predicate;
mod quick;
mod records;
mod slices;
mod statement;

pub use param::{Param, ParamValue};

use super::code::{Access, Program};
use super::{Options, Reports};
use crate::language::diag::{Diagnostic, words::grouped};
use crate::language::source::{Sources, Span};
use crate::language::value::{
    Assembly, Closure, Decoded, Decoder, Engine, Fault, Host, ModelUse, Outcome, Purpose, ReadData, Slot, Stop, Value,
};
use crate::tracer::math::random::Sequence;
use crate::tracer::tape::Compiled;
use crate::tracer::world::Body;
use placing::Placed;
use std::rc::Rc;
use std::sync::Arc;

type Flow<T = Value> = Result<T, Stop>;

/// What is done between reading an operation's operands and doing it: an assignment lets go of its old value there.
trait Midway<M>: FnMut(&mut M) -> Flow<()> {}

impl<M, F: FnMut(&mut M) -> Flow<()>> Midway<M> for F {}

/// Steps between two looks at the memory and at whether the run is still wanted.
const CHECK_EVERY: u64 = 1 << 18;

pub struct Machine<'p> {
    program: &'p Program,
    sources: &'p Sources,
    host: &'p dyn Host,
    options: &'p Options,
    pub reports: Reports,
    pub params: Vec<Param>,
    pub functions: compile::Functions,
    models: files::Models,
    data: files::Data,
    /// The ways out that may or may not have been taken.
    exits: Vec<predicate::Exit>,
    globals: Vec<Slot>,
    /// The slots of every call that is under way. Those of the innermost start at `base`.
    stack: Vec<Slot>,
    base: usize,
    captured: Rc<[Slot]>,
    nothing_captured: Rc<[Slot]>,
    calls: usize,
    /// Where the thread's stack stood when the run began.
    stack_top: usize,
    returned: Option<(Value, Span)>,
    /// What a block had placed when `break`, `continue` or `return` left it.
    carried: Vec<(Value, Span)>,
    imported: Vec<bool>,
    random: Sequence,
    steps: u64,
    next_check: u64,
    memory_before: u64,
    /// A spent budget on its way out through the loops, and the turns of the one that is blamed so far.
    overrun: Option<(Diagnostic, u64)>,
}

impl<'p> Machine<'p> {
    pub fn new(
        program: &'p Program,
        sources: &'p Sources,
        host: &'p dyn Host,
        options: &'p Options,
        reports: Reports,
    ) -> Self {
        Self {
            program,
            sources,
            host,
            options,
            reports,
            params: Vec::new(),
            functions: Default::default(),
            models: Default::default(),
            data: Default::default(),
            exits: Vec::new(),
            globals: vec![Slot { value: Value::Unset, made: Span::default() }; program.globals as usize],
            stack: Vec::new(),
            base: 0,
            captured: Rc::new([]),
            nothing_captured: Rc::new([]),
            calls: 0,
            stack_top: stack_position(),
            returned: None,
            carried: Vec::new(),
            imported: vec![false; program.modules.len()],
            random: Sequence::default(),
            steps: 0,
            next_check: CHECK_EVERY,
            memory_before: host.memory_used(),
            overrun: None,
        }
    }

    /// Runs the main file, and gives what it places. `inspect` is shown the globals as they end up.
    pub fn run(&mut self, inspect: impl FnOnce(&[Slot])) -> Option<Assembly> {
        let placed = self.module(0).and_then(|placed| self.assemble(placed));
        self.overrun.take().into_iter().for_each(|(mistake, _)| self.reports.add(mistake));
        let caveats = placed.iter().flat_map(|placed| &placed.caveats).flat_map(|caveats| caveats.iter());
        caveats.for_each(|caveat| self.reports.add(caveat.clone()));
        inspect(&self.globals);
        // A group that nothing else holds can be dissolved without a copy.
        self.globals.clear();
        placed.ok()
    }

    fn module(&mut self, index: usize) -> Flow<Placed> {
        let (module, mut placed) = (&self.program.modules[index], Placed::default());
        self.imported[index] = true;
        let base = std::mem::replace(&mut self.base, self.stack.len());
        self.grow_frame(module.slots);
        let result = self.statements(&module.body, &mut placed, statement::Role::File);
        self.stack.truncate(std::mem::replace(&mut self.base, base));
        result.map(|_| placed)
    }

    #[inline]
    fn grow_frame(&mut self, slots: u32) {
        self.stack.resize_with(self.base + slots as usize, || Slot { value: Value::Unset, made: Span::default() });
    }

    #[inline(always)]
    fn slot(&self, access: Access) -> Option<&Slot> {
        match access {
            Access::Local(index) => Some(&self.stack[self.base + index as usize]),
            Access::Global(index) => Some(&self.globals[index as usize]),
            Access::Captured(index) => Some(&self.captured[index as usize]),
            Access::Routine(_) | Access::Sibling(_) => None,
        }
    }

    #[inline(always)]
    fn set(&mut self, access: Access, value: Value, made: Span) {
        let slot = match access {
            Access::Global(index) => self.globals.get_mut(index as usize),
            Access::Local(index) => self.stack.get_mut(self.base + index as usize),
            _ => None,
        };
        let Some(slot) = slot else { return };
        // Most slots hold numbers. Where nothing is dropped, the new value can go straight to its place.
        if let Value::Number(_) | Value::Vector(_) = slot.value {
            std::mem::forget(std::mem::replace(slot, Slot { value, made }));
        } else {
            *slot = Slot { value, made };
        }
    }

    /// What a name holds, even if that is no value yet.
    fn load(&self, access: Access) -> Slot {
        let (code, captured) = match access {
            Access::Routine(code) => (code, self.capture(code)),
            Access::Sibling(code) => (code, self.captured.clone()),
            _ => return self.slot(access).cloned().unwrap_or_default(),
        };
        let depth = 1 + captured.iter().map(|slot| slot.value.depth()).max().unwrap_or(0);
        let closure = Closure { code, captured, depth };
        Slot { value: Value::Closure(Rc::new(closure)), made: self.program.functions[code as usize].span }
    }

    #[inline]
    fn capture(&self, code: u32) -> Rc<[Slot]> {
        match &self.program.captures[self.program.functions[code as usize].captures as usize][..] {
            [] => self.nothing_captured.clone(),
            names => names.iter().map(|name| self.load(*name)).collect(),
        }
    }

    #[inline(always)]
    fn tick(&mut self, steps: u64, span: Span) -> Flow<()> {
        self.steps += steps;
        if self.steps < self.next_check {
            Ok(())
        } else {
            self.check_budgets().map_err(|fault| self.raise(fault, span, &[]))
        }
    }

    #[cold]
    fn check_budgets(&mut self) -> Outcome<()> {
        let limits = &self.options.limits;
        self.next_check = (self.steps + CHECK_EVERY).min(limits.steps);
        if self.host.is_cancelled() {
            Err(Stop::Halt.into())
        } else if self.functions.deadline.is_some_and(|deadline| self.steps > deadline) {
            Err(compile::too_long())
        } else if self.steps >= limits.steps {
            let message = format!("the script runs past the limit of {} steps", grouped(limits.steps));
            Err(Fault::overrun(message, "check that the loop ends; `--max-steps` raises the limit"))
        } else if self.host.memory_used().saturating_sub(self.memory_before) > limits.memory {
            let message =
                format!("the script needs more than the limit of {} MB of memory", grouped(limits.memory / 1_000_000));
            Err(Fault::overrun(message, "check that the loop ends; `--max-memory` raises the limit"))
        } else {
            Ok(())
        }
    }
}

#[inline(always)]
fn stack_position() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(&marker).addr()
}

impl Engine for Machine<'_> {
    fn call(&mut self, function: &Value, arguments: &[Value], span: Span) -> Flow {
        self.call_value(function, arguments, span)
    }

    #[inline]
    fn spend(&mut self, steps: u64) -> Outcome<()> {
        self.steps = self.steps.saturating_add(steps).min(u64::MAX / 2);
        if self.steps < self.next_check { Ok(()) } else { self.check_budgets() }
    }

    fn warn(&mut self, warning: Diagnostic) {
        self.steps += 600;
        self.reports.add(warning);
    }

    fn print(&mut self, line: &str) -> Outcome<()> {
        self.refuse_in_function(
            "`print`",
            "show the value as a colour with `unlit`, or call the function yourself and print what it gives",
        )?;
        self.host.print(line);
        Ok(())
    }

    fn compile(&mut self, function: &Value, purpose: Purpose, span: Span) -> Outcome<Arc<Compiled>> {
        self.compile_function(function, purpose, span)
    }

    fn decoded(&mut self, path: &Value, decoder: Decoder) -> Outcome<Decoded> {
        self.read(path, |host, path| host.read(path, decoder))
    }

    fn purpose(&self) -> Option<Purpose> {
        self.functions.purpose
    }

    fn time(&self) -> f64 {
        self.options.reel.unwrap_or_default().clock(self.options.frame).time
    }

    fn model(&mut self, path: &Value, how: &ModelUse) -> Outcome<Body> {
        self.model_of(path, how)
    }

    fn data(&mut self, path: &Value, form: &'static str, read: ReadData) -> Outcome {
        self.data_of(path, form, read)
    }

    fn random(&mut self) -> Outcome<f64> {
        self.refuse_in_function(
            "`random()`",
            "write `hash(p)` for a number that differs from point to point, or draw it outside the function",
        )?;
        Ok(self.random.draw())
    }
}
