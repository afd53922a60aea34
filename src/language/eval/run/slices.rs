//! Stretches of lists and strings.

use super::{Flow, Machine};
use crate::language::diag::{Code, Diagnostic, words::number};
use crate::language::eval::bytecode::Operand;
use crate::language::eval::code::{Expr, Form};
use crate::language::source::Span;
use crate::language::value::Value;
use std::ops::Range;
use std::rc::Rc;

impl Machine<'_> {
    pub(super) fn slice(&mut self, of: Operand, operands: [Operand; 2], Expr { form, span, .. }: &Expr) -> Flow {
        let Form::Slice(slice) = form else { unreachable!("it is a slice") };
        let whole = self.read(of, &slice.of)?;
        let Some(length) = whole.count() else {
            return Err(self.wrong_type(
                "only a list or a string has slices",
                &whole,
                &slice.of,
                "for example, `v[1..3]`",
            ));
        };
        let mut ends = [0.0, length as f64];
        for ((end, expr), operand) in ends.iter_mut().zip(&slice.ends).zip(operands) {
            let Some(expr) = expr else { continue };
            let value = self.read(operand, expr)?;
            *end = self.end_of_slice(&value, expr)?;
        }
        self.stretch(whole, places(ends, slice.includes_end, length), *span)
    }

    /// For an index that is a range which was made elsewhere.
    pub(super) fn slice_by(&mut self, whole: Value, (start, count): (f64, u64), index: &Expr) -> Flow {
        let start = self.end_of_slice(&Value::Number(start), index)?;
        let length = whole.count().unwrap_or(0);
        let kept = if count == 0 { 0..0 } else { places([start, start + (count - 1) as f64], true, length) };
        self.stretch(whole, kept, index.span)
    }

    fn end_of_slice(&mut self, value: &Value, expr: &Expr) -> Flow<f64> {
        match *value {
            Value::Number(end) if end.fract() == 0.0 => Ok(end),
            Value::Number(end) => {
                let message = format!("the end of a slice must be whole, but this is {}", number(end));
                Err(self.fail_at(Diagnostic::error(Code::BadIndex, message, "write `floor(…)` round it"), expr))
            }
            _ => {
                Err(self.wrong_type("the end of a slice must be a fixed number", value, expr, "for example, `v[1..3]`"))
            }
        }
    }

    /// What nothing else holds is cut short in place.
    fn stretch(&mut self, mut whole: Value, kept: Range<usize>, span: Span) -> Flow {
        let is_in_place = kept.start == 0 && whole.is_growable() && !whole.is_shared();
        let copied = if is_in_place { 0 } else { kept.len() as u64 };
        match &mut whole {
            Value::Range(start, _) => return Ok(Value::Range(*start + kept.start as f64, kept.len() as u64)),
            Value::Text(text) => {
                self.tick(8 + (copied + text.way_to(kept.start).max(text.way_to(kept.end)) as u64) / 4, span)?;
                if !is_in_place {
                    return Ok(text.slice(kept));
                }
                Rc::make_mut(text).truncate(kept.end);
            }
            _ => {
                self.tick(8, span)?;
                if let Some(items) = whole.items().filter(|_| !is_in_place) {
                    self.tick(items.copying(kept.len()), span)?;
                    return Ok(items.copy(kept).into());
                }
                whole.edit(|list| list.truncate(kept.end));
            }
        }
        Ok(whole)
    }
}

/// A negative end counts from the end, and one that lies outside stops there.
fn places([from, to]: [f64; 2], includes_end: bool, length: usize) -> Range<usize> {
    let forwards = |end: f64| if end < 0.0 { end + length as f64 } else { end };
    let within = |end: f64| end.clamp(0.0, length as f64) as usize;
    let start = within(forwards(from));
    start..within(forwards(to) + f64::from(includes_end)).max(start)
}
