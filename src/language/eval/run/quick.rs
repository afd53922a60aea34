//! Plain arithmetic on numbers and vectors of three, without making a value of each step.
//!
//! An expression remembers what it gave last. If that was such arithmetic, it is tried this way first. Anything else,
//! a mistake included, gives NaN, and then the expression is run in the ordinary way.

use super::Machine;
use crate::language::eval::code::{Expr, Form, Habit};
use crate::language::value::Value;
use crate::tracer::tape::Op;
use glam::DVec3;

/// NaN for what is not finite, and from operands that are NaN.
#[inline(always)]
fn checked(op: Op, a: f64, b: f64) -> f64 {
    let result = match op {
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        _ => return rarer(op, a, b),
    };
    if result.is_finite() {
        return result;
    }
    std::hint::cold_path();
    f64::NAN
}

#[inline(never)]
fn rarer(op: Op, a: f64, b: f64) -> f64 {
    let result = op.apply(a, b, 0.0);
    if result.is_finite() && !a.is_nan() && !b.is_nan() { result } else { f64::NAN }
}

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn number(&self, expr: &Expr) -> f64 {
        match &expr.form {
            Form::Constant(Value::Number(value)) => *value,
            Form::Get(access) => self.slot(*access).and_then(|slot| slot.value.number()).unwrap_or(f64::NAN),
            _ => self.compound_number(expr),
        }
    }

    fn compound_number(&self, expr: &Expr) -> f64 {
        match &expr.form {
            Form::Each(op, _, operands) => checked(*op, self.number(&operands[0]), self.number(&operands[1])),
            Form::Member(target, member) => match (&target.form, member.swizzle.as_deref()) {
                (Form::Get(access), Some(&[place @ 0..3]))
                    if let Some(Value::Vector(vector)) = self.slot(*access).map(|slot| &slot.value) =>
                {
                    vector[place]
                }
                _ => f64::NAN,
            },
            _ => f64::NAN,
        }
    }

    #[inline(always)]
    pub(super) fn vector(&self, expr: &Expr) -> DVec3 {
        match &expr.form {
            Form::Constant(Value::Vector(vector)) => *vector,
            Form::Get(access) if let Some(Value::Vector(vector)) = self.slot(*access).map(|slot| &slot.value) => {
                *vector
            }
            _ => self.compound_vector(expr),
        }
    }

    fn compound_vector(&self, expr: &Expr) -> DVec3 {
        match &expr.form {
            Form::Triple(items) => DVec3::new(self.number(&items[0]), self.number(&items[1]), self.number(&items[2])),
            Form::Each(op, _, operands) => {
                let [a, b] = &**operands;
                let spread = |expr: &Expr| {
                    if expr.habit.get() == Habit::Vector { self.vector(expr) } else { DVec3::splat(self.number(expr)) }
                };
                let (a, b) = (spread(a), spread(b));
                DVec3::new(checked(*op, a.x, b.x), checked(*op, a.y, b.y), checked(*op, a.z, b.z))
            }
            _ => DVec3::NAN,
        }
    }

    /// Notes what an expression gave when it was run in the ordinary way.
    #[inline]
    pub(super) fn learn(expr: &Expr, value: &Value) {
        let is_plain = |expr: &Expr| matches!(expr.habit.get(), Habit::Number | Habit::Vector);
        let is_arithmetic = match &expr.form {
            Form::Constant(_) | Form::Get(_) => true,
            Form::Each(_, _, operands) => operands.iter().all(is_plain),
            Form::Triple(items) => items.iter().all(is_plain),
            Form::Member(target, member) => {
                matches!(target.form, Form::Get(_))
                    && is_plain(target)
                    && member.swizzle.as_ref().is_some_and(|places| places.len() == 1)
            }
            _ => false,
        };
        expr.habit.set(match value {
            Value::Number(_) if is_arithmetic => Habit::Number,
            Value::Vector(_) if is_arithmetic => Habit::Vector,
            _ => Habit::Other,
        });
    }
}
