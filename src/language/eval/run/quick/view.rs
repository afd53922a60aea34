//! Reading and writing registers, as quickly as can be.
//!
//! The processor stalls on reading a whole value that it has just written in pieces. So numbers, bools and lists go field by
//! field, and a new value is made only where it is to stay.

use crate::language::eval::bytecode::{Arithmetic, Operand, Orderings, Register};
use crate::language::eval::code::Assign;
use crate::language::eval::run::frames::Frame;
use crate::language::source::Span;
use crate::language::syntax::ast::Operator;
use crate::language::value::{Limits, List, Slot, Value, arithmetic};
use crate::tracer::tape::Op;
use std::rc::Rc;

/// What an operation on vectors is counted as, beyond the one step that each instruction is.
const VECTOR_STEPS: i64 = 2;
/// A longer string is counted by its length.
pub const SHORT: usize = 64;

/// Only a frame of at most so many registers is run quickly. The stack always reaches this far past a frame's start.
pub const WINDOW: usize = 4096;

/// This changes no register of such a frame, and spares a check of the bounds.
#[inline(always)]
pub fn within(register: Register) -> usize {
    register as usize % WINDOW
}

/// The current frame's registers, and what all frames share.
pub struct View<'a> {
    pub registers: &'a mut [Slot; WINDOW],
    pub shared: &'a [Slot],
}

/// Moves the reference out of a value that is known to be of a variant.
macro_rules! take {
    ($value:expr, $variant:ident) => {{
        let Value::$variant(own) = std::mem::replace($value, Value::Unset) else {
            unreachable!("it has been looked at")
        };
        own
    }};
}

/// Drops a value, unless that would do nothing.
#[inline(always)]
pub fn clear(value: &mut Value) {
    #[inline(never)]
    fn drop_held(value: &mut Value) {
        match value {
            Value::List(_) => _ = take!(value, List),
            Value::Text(_) => _ = take!(value, Text),
            _ => *value = Value::Unset,
        }
    }
    if !value.is_plain() {
        std::hint::cold_path();
        drop_held(value);
    }
}

/// Moves the reference out of a register, or else copies it.
macro_rules! reference {
    ($view:expr, $from:expr, $variant:ident, $own:expr) => {
        if $from.is_taken() {
            take!(&mut $view.registers[within($from.place() as u32)].value, $variant)
        } else {
            $own.clone()
        }
    };
}

#[inline(always)]
pub fn put(slot: &mut Slot, made: Span, value: impl FnOnce() -> Value) {
    clear(&mut slot.value);
    slot.made = made;
    std::mem::forget(std::mem::replace(&mut slot.value, value()));
}

impl<'a> View<'a> {
    /// There is none for a frame that is too large, or that lies too near the end of the stack.
    #[inline(always)]
    pub fn of(stack: &'a mut [Slot], frame: Frame, shared: &'a [Slot]) -> Option<Self> {
        let registers = stack.get_mut(frame.base as usize..)?.first_chunk_mut()?;
        ((frame.end - frame.base) as usize <= WINDOW).then_some(Self { registers, shared })
    }

    #[inline(always)]
    pub fn slot(&self, operand: Operand) -> &Slot {
        if operand.is_shared() {
            &self.shared[operand.place()]
        } else {
            &self.registers[within(operand.place() as u32)]
        }
    }

    #[inline(always)]
    pub fn value(&self, operand: Operand) -> &Value {
        &self.slot(operand).value
    }

    #[inline(always)]
    pub fn has(&self, operand: Operand) -> bool {
        !matches!(self.value(operand), Value::Unset | Value::Broken)
    }

    #[inline(always)]
    pub fn fetch(&mut self, operand: Operand) -> Value {
        match self.value(operand) {
            value if value.is_plain() || !operand.is_taken() => value.clone(),
            _ => std::mem::replace(&mut self.registers[within(operand.place() as u32)].value, Value::Unset),
        }
    }

    /// Drops an operand that has been read for the last time.
    #[inline(always)]
    pub fn release(&mut self, operand: Operand) {
        if operand.is_taken() {
            clear(&mut self.registers[within(operand.place() as u32)].value);
        }
    }

    #[inline(always)]
    pub fn put(&mut self, to: Register, made: Span, value: impl FnOnce() -> Value) {
        put(&mut self.registers[within(to)], made, value);
    }

    /// Copies or moves a value, unless the operand has none.
    #[inline(always)]
    pub fn transfer(&mut self, from: Operand, to: Register, made: Span) -> Option<()> {
        match self.value(from) {
            &Value::Number(number) => self.put(to, made, || Value::Number(number)),
            Value::List(_) => {
                let list = self.fetch_list(from);
                self.put(to, made, || Value::List(list));
            }
            Value::Text(text) => {
                let text = reference!(self, from, Text, text);
                self.put(to, made, || Value::Text(text));
            }
            Value::Unset | Value::Broken => return None,
            _ => self.aside(move |view| view.transfer_any(from, to, made)),
        }
        Some(())
    }

    /// The list that an operand is known to hold.
    #[inline(always)]
    pub fn fetch_list(&mut self, from: Operand) -> Rc<List> {
        let Value::List(list) = self.value(from) else { unreachable!("it has been looked at") };
        reference!(self, from, List, list)
    }

    fn transfer_any(&mut self, from: Operand, to: Register, made: Span) {
        match *self.value(from) {
            Value::Bool(truth) => self.put(to, made, || Value::Bool(truth)),
            Value::Vector(vector) => self.put(to, made, || Value::Vector(vector)),
            _ => {
                let value = self.fetch(from);
                self.put(to, made, || value);
            }
        }
    }

    /// Does rarer work in a function of its own, which leaves the processor's registers to the loop.
    #[inline(always)]
    pub fn aside<T>(&mut self, work: impl FnOnce(&mut View) -> T) -> T {
        #[inline(never)]
        fn outlined<T>(registers: &mut [Slot; WINDOW], shared: &[Slot], work: impl FnOnce(&mut View) -> T) -> T {
            work(&mut View { registers, shared })
        }
        outlined(self.registers, self.shared, work)
    }

    /// Gives the steps that it is counted as, beyond one.
    #[inline(always)]
    pub fn arithmetic(&mut self, op: Op, &Arithmetic { to, a, b, expr }: &Arithmetic) -> Option<i64> {
        if let (&Value::Number(a), &Value::Number(b)) = (self.value(a), self.value(b)) {
            let result = finite(if op == Op::Mod { remainder(a, b) } else { op.apply(a, b, 0.0) })?;
            self.put(to, expr.span, || Value::Number(result));
            return Some(0);
        }
        self.on_vectors(op, [a, b], to, expr.span)
    }

    #[inline(always)]
    fn on_vectors(&mut self, op: Op, [a, b]: [Operand; 2], to: Register, made: Span) -> Option<i64> {
        std::hint::cold_path();
        let result = arithmetic::on_vectors(op, self.value(a), self.value(b))?;
        self.put(to, made, || Value::Vector(result));
        Some(VECTOR_STEPS)
    }

    #[inline(always)]
    pub fn compare(&self, test: Orderings, a: Operand, b: Operand) -> Option<bool> {
        match (self.value(a), self.value(b)) {
            (Value::Number(a), Value::Number(b)) => Some(test.hold(a, b)),
            (Value::Text(a), Value::Text(b)) => match (a.as_bytes(), b.as_bytes()) {
                ([a], [b]) => Some(test.hold(a, b)),
                (a, b) => (a.len().min(b.len()) <= SHORT).then(|| test.hold(a, b)),
            },
            _ => None,
        }
    }

    #[inline(always)]
    pub fn update(&mut self, slot: Register, value: Operand, assign: &Assign) -> Option<()> {
        match (self.value(value), assign.op?) {
            (&Value::Number(by), operator) => {
                let Slot { value: Value::Number(old), made } = &mut self.registers[within(slot)] else { return None };
                *old = finite(match operator {
                    Operator::Add => *old + by,
                    Operator::Subtract => *old - by,
                    Operator::Multiply => *old * by,
                    _ => *old / by,
                })?;
                *made = assign.span;
            }
            (Value::Text(more), Operator::Add) if more.len() <= SHORT => {
                let more = more.clone();
                let Slot { value: Value::Text(old), made } = &mut self.registers[within(slot)] else { return None };
                Rc::get_mut(old).filter(|old| old.len() + SHORT <= Limits::TEXT)?.append(&more);
                *made = assign.span;
            }
            (&Value::Vector(by), Operator::Add) => {
                let Slot { value: Value::Vector(old), made } = &mut self.registers[within(slot)] else { return None };
                *old = Some(*old + by).filter(|sum| sum.is_finite())?;
                *made = assign.span;
            }
            _ => return None,
        }
        Some(())
    }
}

#[inline(always)]
pub fn finite(number: f64) -> Option<f64> {
    // This takes half the instructions of `is_finite`.
    (!(number * 0.0).is_nan()).then_some(number)
}

/// As [`Op::Mod`], whose `floor` is a call on the oldest processors that rts is built for.
#[inline(always)]
fn remainder(a: f64, b: f64) -> f64 {
    // Adding this rounds to a whole number.
    const SHIFT: f64 = (1u64 << 52) as f64;
    // Small whole numbers are divided sooner as such.
    let whole = |number: f64| {
        let shifted = number + SHIFT;
        u32::try_from(shifted.to_bits().wrapping_sub(SHIFT.to_bits())).ok().filter(|_| shifted - SHIFT == number)
    };
    if let (Some(a), Some(b @ 1..)) = (whole(a), whole(b)) {
        return (a % b).into();
    }
    let quotient = a / b;
    // The bits of a number that is not negative are in the order of its size.
    if quotient.to_bits() >= SHIFT.to_bits() {
        std::hint::cold_path();
        return Op::Mod.apply(a, b, 0.0);
    }
    let nearest = (quotient + SHIFT) - SHIFT;
    a - b * (nearest - std::hint::select_unpredictable(nearest > quotient, 1.0, 0.0))
}
