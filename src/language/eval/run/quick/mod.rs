//! The commonest cases of the commonest instructions, in one tight loop.
//!
//! This only saves time. Anything else, every mistake included, is left as it is to [`super::step`].

mod parts;
mod view;

use super::Machine;
use super::frames::{Frame, name_in};
use crate::language::eval::bytecode::{Arithmetic, Bytecode, Instruction};
use crate::language::eval::code::Form;
use crate::language::source::Span;
use crate::language::value::{Limits, Slot, Value};
use crate::tracer::tape::Op;
use glam::DVec3;
use view::{View, clear, within};
pub use view::{WINDOW, put};

/// What some instructions are counted as, beyond the one step that each is.
const CALL_STEPS: i64 = 2;
const SERIES_STEPS: i64 = 6;
const LIST_STEPS: i64 = 2;
const TABLE_STEPS: i64 = 8;

/// The value of an option, or else the end of the loop.
macro_rules! sure {
    ($option:expr) => {
        match $option {
            Some(value) => value,
            None => break,
        }
    };
}

impl Machine<'_> {
    /// Runs up to the next instruction that it cannot do. It returns to no frame among the first `floor`.
    #[inline(never)]
    pub(super) fn hurry(&mut self, floor: usize) {
        let Bytecode { instructions, operands, shared, entries, .. } = &self.code;
        let instructions = &instructions[..];
        let frames = &mut self.frames;
        let stack = &mut self.stack[..];
        // A frame that has placed something has more to do when it returns.
        let floor = (floor + 1).max(self.placed.last().map_or(0, |placed| placed.depth));
        let mut pc = self.pc as usize;
        let mut fuel = self.next_check as i64 - self.steps as i64;
        let Some(mut view) = View::of(stack, frames[frames.len() - 1], shared) else { return };
        /// Goes on at another instruction. This is a branch, which the processor guesses, where a select would make it wait.
        macro_rules! jump {
            ($target:expr) => {{
                pc = std::hint::black_box($target) as usize;
                fuel -= 1;
                continue;
            }};
        }
        loop {
            match &instructions[pc] {
                &Instruction::Move { to, from, .. } => sure!(view.transfer(from, to, view.slot(from).made)),
                &Instruction::Load { to, expr } => {
                    let place = sure!(expr.captured());
                    let Slot { value, made } = &sure!(self.captures.last())[place];
                    sure!((!matches!(value, Value::Unset | Value::Broken)).then_some(()));
                    view.put(to, *made, || value.clone());
                }
                &Instruction::Forget { first, count: 1 } => view.put(first, Span::default(), || Value::Unset),

                Instruction::Add(own) => fuel -= sure!(view.arithmetic(Op::Add, own)),
                Instruction::Subtract(own) => fuel -= sure!(view.arithmetic(Op::Sub, own)),
                Instruction::Multiply(own) => fuel -= sure!(view.arithmetic(Op::Mul, own)),
                Instruction::Divide(own) => fuel -= sure!(view.arithmetic(Op::Div, own)),
                Instruction::Remainder(own) => fuel -= 1 + sure!(view.arithmetic(Op::Mod, own)),
                &Instruction::Each { op, to, a, b, expr } if !expr.is_untried.get() => {
                    let count = 1 + sure!(view.aside(move |view| view.arithmetic(op, &Arithmetic { to, a, b, expr })));
                    let is_cheap = matches!(op, Op::Neg | Op::Abs | Op::Min | Op::Max | Op::Square);
                    fuel -= count * if is_cheap { 1 } else { SERIES_STEPS };
                }
                &Instruction::Compare { test, to, a, b, expr } => {
                    let holds = sure!(view.compare(test, a, b));
                    view.put(to, expr.span, || Value::Bool(holds));
                }
                &Instruction::Not { to, a, expr } if let Value::Bool(truth) = *view.value(a) => {
                    view.put(to, expr.span, || Value::Bool(!truth));
                }
                &Instruction::ShortCircuit { is_or, to, target, .. }
                    if let Value::Bool(truth) = view.registers[within(to)].value =>
                {
                    if truth == is_or {
                        jump!(target);
                    }
                }
                &Instruction::Logic { to, b, expr }
                    if let (Value::Bool(_), &Value::Bool(truth)) =
                        (&view.registers[within(to)].value, view.value(b)) =>
                {
                    view.put(to, expr.span, || Value::Bool(truth));
                }

                &Instruction::Jump { target } => {
                    pc = target as usize;
                    continue;
                }
                &(Instruction::Unless { condition, target, .. } | Instruction::Filter { condition, target, .. }) => {
                    let Value::Bool(holds) = *view.value(condition) else { break };
                    if !holds {
                        jump!(target);
                    }
                }
                &Instruction::UnlessOrdered { test, a, b, target, .. } => {
                    if !sure!(view.compare(test, a, b)) {
                        jump!(target);
                    }
                }
                &Instruction::Next { state, item, target, .. } if fuel > 0 => {
                    if sure!(view.next(state, item)) {
                        pc = target as usize;
                        fuel -= 1;
                        continue;
                    }
                }
                &Instruction::Again { turns, target, .. } if fuel > 0 => {
                    let Value::Turns(turns) = &mut view.registers[within(turns)].value else { break };
                    *turns += 1;
                    pc = target as usize;
                    fuel -= 1;
                    continue;
                }

                &Instruction::Triple { to, items: [x, y, z], expr } => {
                    let [x, y, z] =
                        [sure!(view.value(x).number()), sure!(view.value(y).number()), sure!(view.value(z).number())];
                    view.put(to, expr.span, || Value::Vector(DVec3::new(x, y, z)));
                }
                &Instruction::List { has_spread: false, to, operands: first, count: count @ (1 | 2 | 4), expr } => {
                    let items = &operands[first as usize..][..count as usize];
                    sure!(view.aside(move |view| view.few_numbers((to, expr.span), items)));
                    fuel -= TABLE_STEPS;
                }
                // A list of three may be a vector.
                &Instruction::Append { to, list, item, expr } if list.is_taken() => {
                    if view.push(list.place(), item, 3).is_some() {
                        view.transfer(list, to, expr.span);
                    } else {
                        sure!(view.aside(move |view| view.append_to_few((to, expr.span), list, item)));
                        fuel -= TABLE_STEPS;
                    }
                    fuel -= LIST_STEPS;
                }
                &Instruction::AppendWithin { slot, index, item, target } => {
                    if view.append_within(slot, index, item).is_some() {
                        pc = target as usize;
                        fuel -= 2 * LIST_STEPS;
                        continue;
                    }
                }
                &Instruction::IndexTwice { to, of, indices, expr } => {
                    if view.index_twice((to, expr.span), of, indices).is_some() {
                        pc += 2;
                    }
                }
                &Instruction::Collect { to, item, .. } => {
                    sure!(view.push(to as usize, item, 0));
                    fuel -= LIST_STEPS;
                }
                &Instruction::Index { to, of, index, expr } => {
                    if view.index((to, expr.span), of, index).is_none() {
                        sure!(view.aside(move |view| view.look_up((to, expr.span), [of, index], None)));
                        fuel -= TABLE_STEPS;
                    }
                }
                &Instruction::Slice { to, of, ends, expr } if matches!(&expr.form, Form::Slice(own) if !own.includes_end) =>
                {
                    sure!(view.aside(move |view| view.shorten((to, expr.span), of, ends)));
                    fuel -= 2 * LIST_STEPS;
                }
                &Instruction::Member { to, of, expr, member } => {
                    sure!(view.member((to, expr.span), of, member));
                    fuel -= 1;
                }
                &Instruction::Count { to, of, expr } => {
                    let count = sure!(view.value(of).count());
                    view.release(of);
                    view.put(to, expr.span, || Value::Number(count as i64 as f64));
                }
                &Instruction::Get { to, arguments: [of, key, default], expr } => {
                    sure!(view.aside(move |view| view.look_up((to, expr.span), [of, key], Some(default))));
                    fuel -= TABLE_STEPS;
                }

                &Instruction::Update { slot, value, assign } => sure!(view.update(slot, value, assign)),
                &Instruction::Store { depth, operands: first, value, assign } => {
                    sure!(view.store(&operands[first as usize..][..depth.into()], value, assign));
                    fuel -= LIST_STEPS;
                }
                &Instruction::LetGo { left, .. } if matches!(view.value(left), Value::Number(_) | Value::Vector(_)) => {
                }
                &Instruction::LetGo { depth: 1, slot, operands: first, .. } => {
                    let index = operands[first as usize];
                    sure!(view.aside(move |view| view.let_go(slot, index)));
                    fuel -= LIST_STEPS;
                }

                &Instruction::Invoke { to, code, first, expr }
                    if fuel > 0 && frames.len() < frames.capacity().min(Limits::CALLS) =>
                {
                    let entry = entries[code as usize];
                    let [base, to] = [first, to].map(|register| self.base as u32 + register);
                    let (made, called) = (expr.span, name_in(expr));
                    let end = base + entry.registers;
                    let frame = Frame { base, end, code, back: pc as u32 + 1, to, made, called, has_captures: false };
                    view = sure!(View::of(stack, frame, shared));
                    frames.push(frame);
                    self.base = base as usize;
                    pc = entry.start as usize;
                    fuel -= CALL_STEPS + i64::from(entry.registers / 4);
                    continue;
                }
                &Instruction::Return { from, .. } if frames.len() > floor && view.has(from) => {
                    let [.., caller, frame] = frames[..] else { break };
                    let own = ..(frame.end - frame.base) as usize;
                    macro_rules! give {
                        ($value:expr) => {{
                            view.registers[own].iter_mut().for_each(|slot| clear(&mut slot.value));
                            put(&mut stack[frame.to as usize], frame.made, || $value);
                        }};
                    }
                    match view.value(from) {
                        &Value::Number(number) => give!(Value::Number(number)),
                        Value::List(_) => {
                            let list = view.fetch_list(from);
                            give!(Value::List(list));
                        }
                        _ => {
                            let value = view.fetch(from);
                            give!(value);
                        }
                    }
                    if frame.has_captures {
                        self.captures.pop();
                    }
                    frames.pop();
                    pc = frame.back as usize;
                    self.base = caller.base as usize;
                    view = sure!(View::of(stack, caller, shared));
                    continue;
                }
                _ => break,
            }
            pc += 1;
            fuel -= 1;
        }
        self.pc = pc as u32;
        self.steps = (self.next_check as i64 - fuel) as u64;
    }
}
