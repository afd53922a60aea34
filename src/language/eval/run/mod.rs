//! Runs the bytecode.

mod assign;
mod call;
mod choices;
mod compile;
mod control;
mod faults;
mod files;
mod frames;
mod lists;
mod node;
mod operators;
mod param;
mod placing;
mod predicate;
mod quick;
mod recall;
mod records;
mod recovery;
mod slices;
mod step;
mod top;

pub use param::{Param, ParamValue};
pub use top::Placings;

use super::bytecode::{Bytecode, NONE, Pc};
use super::code::{Access, Program};
use super::{Clock, Memory, Options, Relay, Reports};
use crate::language::diag::{Diagnostic, words::grouped};
use crate::language::source::{Sources, Span};
use crate::language::value::{
    Closure, Decoded, Decoder, Engine, Fault, Host, ModelUse, Outcome, Purpose, ReadData, Slot, Stop, Value,
};
use crate::tracer::math::random::Sequence;
use crate::tracer::tape::Compiled;
use crate::tracer::world::Body;
use frames::Frame;
use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

type Flow<T = Value> = Result<T, Stop>;

/// Steps between two looks at the memory and at whether the run is still wanted.
const CHECK_EVERY: u64 = 1 << 19;

pub struct Machine<'p> {
    program: &'p Program,
    sources: &'p Sources,
    host: Relay<'p>,
    options: &'p Options,
    pub reports: Reports,
    /// One for each time that a `param` has run.
    params: Vec<Param>,
    pub functions: compile::Functions,
    models: files::Models,
    data: files::Data,

    code: Bytecode<'p>,
    /// The next instruction.
    pc: Pc,
    /// The registers of all the frames. Those of the innermost start at `base`.
    stack: Vec<Slot>,
    base: usize,
    /// The first is for what runs outside any file.
    frames: Vec<Frame>,
    captures: Vec<Rc<[Slot]>>,
    placed: Vec<placing::Pile>,
    forks: predicate::Forks,
    failing: Vec<recovery::Failing>,
    /// The region that has just failed, unless that is the last instruction's.
    failed_region: Option<u32>,
    /// The `import`s that are under way, and by module whether it has been begun.
    importers: Vec<Span>,
    imported: Vec<bool>,
    nothing_captured: Rc<[Slot]>,
    /// Where the thread's stack stood when the run began.
    stack_top: usize,

    random: Sequence,
    recall: Option<recall::Recall<'p>>,
    has_read_time: Cell<bool>,
    steps: u64,
    /// Those of the steps that went into copies of what had another holder.
    copied: u64,
    next_check: u64,
    memory_before: u64,
}

impl<'p> Machine<'p> {
    /// `memory` must be the one whose addresses the program was resolved with.
    pub fn new(
        (program, sources): (&'p Program, &'p Sources),
        host: &'p dyn Host,
        options: &'p Options,
        reports: Reports,
        memory: Option<&'p mut Memory>,
    ) -> Self {
        let (made, called) = Default::default();
        Self {
            program,
            sources,
            host: Relay::new(host, memory.is_some()),
            options,
            reports,
            params: Vec::new(),
            functions: Default::default(),
            models: Default::default(),
            data: Default::default(),
            code: Bytecode::new(program),
            pc: NONE,
            stack: Vec::new(),
            base: 0,
            frames: vec![Frame { base: 0, end: 0, code: NONE, back: NONE, to: 0, made, called, has_captures: false }],
            captures: Vec::new(),
            placed: Vec::new(),
            forks: Default::default(),
            failing: Vec::new(),
            failed_region: None,
            importers: Vec::new(),
            imported: vec![false; program.modules.len()],
            nothing_captured: Rc::new([]),
            stack_top: stack_position(),
            random: Sequence::default(),
            recall: memory.map(recall::Recall::new),
            has_read_time: false.into(),
            steps: 0,
            copied: 0,
            next_check: CHECK_EVERY.min(options.limits.steps),
            memory_before: host.memory_used(),
        }
    }

    /// Runs the main file, and gives what it places and whether all went well. `inspect` is shown the globals as they end up.
    pub fn run(&mut self, inspect: impl FnOnce(&[Slot])) -> (Placings, bool) {
        let (placings, outcome) = self.module(0);
        let caveats = placings.assembly.caveats.iter().filter(|_| outcome.is_ok()).flat_map(|caveats| caveats.iter());
        caveats.for_each(|caveat| self.reports.add(caveat.clone()));
        inspect(&self.code.shared);
        // What the globals and the files' values hold can be freed before the trees are built.
        self.code = Bytecode::default();
        self.data.clear();
        (placings, outcome.is_ok())
    }

    pub fn memory(&mut self) -> Option<&mut Memory> {
        self.recall.as_mut().map(|recall| &mut *recall.memory)
    }

    /// The first of each name.
    pub fn take_params(&mut self) -> Vec<Param> {
        let mut names = rustc_hash::FxHashSet::default();
        self.params.drain(..).filter(|param| names.insert(param.name.clone())).collect()
    }

    fn clock(&self) -> Clock {
        self.options.reel.unwrap_or_default().clock(self.options.instant())
    }

    #[inline(always)]
    fn slot(&self, access: Access) -> Option<&Slot> {
        match access {
            Access::Local(index) => Some(&self.stack[self.base + index as usize]),
            Access::Global(index) => Some(&self.code.shared[index as usize]),
            Access::Captured(index) => Some(&self.captured()?[index as usize]),
            Access::Routine(_) | Access::Sibling(_) => None,
        }
    }

    /// What a name holds, even if that is no value yet.
    fn load(&self, access: Access) -> Slot {
        let (code, captured) = match access {
            Access::Routine(code) => (code, self.capture(code)),
            Access::Sibling(code) => (code, self.captured().cloned()),
            _ => return self.slot(access).cloned().unwrap_or_default(),
        };
        let captured = captured.unwrap_or_else(|| self.nothing_captured.clone());
        let depth = 1 + captured.iter().map(|slot| slot.value.depth()).max().unwrap_or(0);
        let closure = Closure { code, captured, depth };
        Slot { value: Value::Closure(Rc::new(closure)), made: self.program.functions[code as usize].span }
    }

    #[inline]
    fn capture(&self, code: u32) -> Option<Rc<[Slot]>> {
        let names = &self.program.captures[self.program.functions[code as usize].captures as usize];
        (!names.is_empty()).then(|| names.iter().map(|name| self.load(*name)).collect())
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

    fn call_for_point(&mut self, function: &Value, arguments: &[Value], span: Span) -> Flow {
        let outer = std::mem::replace(&mut self.functions.is_for_point, true);
        let point = self.call_value(function, arguments, span);
        self.functions.is_for_point = outer;
        point
    }

    fn is_for_point(&self) -> bool {
        self.functions.is_for_point
    }

    #[inline]
    fn spend(&mut self, steps: u64) -> Outcome<()> {
        self.steps = self.steps.saturating_add(steps).min(u64::MAX / 2);
        if self.steps < self.next_check { Ok(()) } else { self.check_budgets() }
    }

    fn warn(&mut self, warning: Diagnostic) {
        self.steps += 600;
        self.report(warning);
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
        self.read_file(path, |host, path| host.read(path, decoder)).map(|(decoded, _)| decoded)
    }

    fn purpose(&self) -> Option<Purpose> {
        self.functions.purpose
    }

    fn time(&self) -> f64 {
        self.has_read_time.set(true);
        self.clock().time
    }

    fn model(&mut self, path: &Value, how: &ModelUse) -> Outcome<Body> {
        self.model_of(path, how)
    }

    fn data(&mut self, path: &Value, form: &str, read: ReadData) -> Outcome {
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
