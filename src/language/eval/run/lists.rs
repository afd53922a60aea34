//! Making lists, and picking from them.

use super::{Flow, Machine};
use crate::language::diag::words::{counted, number};
use crate::language::diag::{Code, Diagnostic};
use crate::language::eval::bytecode::{Bytecode, Operand, Register};
use crate::language::eval::code::{Expr, Form};
use crate::language::eval::slice_assigned;
use crate::language::source::Span;
use crate::language::value::{Fault, Limits, List, Stop, Value};
use smallvec::SmallVec;
use std::rc::Rc;

impl Machine<'_> {
    /// If it starts with a list that nothing else holds, that grows in place.
    pub(super) fn list(&mut self, operand_at: impl Fn(&Bytecode, usize) -> Operand, expr: &Expr) -> Flow {
        let span = expr.span;
        self.steps += 16;
        let mut start = Value::Nothing;
        let mut rest = SmallVec::<[Value; 4]>::new();
        let mut weight = 0;
        for (place, item) in expr.operands().into_iter().enumerate() {
            let value = self.read(operand_at(&self.code, place), item)?;
            if !matches!(&expr.form, Form::List(items) if items[place].spread) {
                rest.push(value);
                continue;
            }
            let Some(spread) = value.items() else { return Err(self.not_spreadable(&value, item)) };
            weight += value.weight().max(spread.len() as u64);
            self.check_items(weight, span)?;
            if place == 0 && value.is_list() {
                start = value;
            } else {
                self.tick(4 * spread.len() as u64, span)?;
                rest.extend(spread.iter());
            }
        }
        if !start.is_list() {
            return self.within_limits(rest.into_iter().collect(), span);
        }
        self.charge_copy(&start, span)?;
        start.edit(|list| rest.into_iter().for_each(|item| list.push(item)));
        self.within_limits(start, span)
    }

    fn not_spreadable(&mut self, value: &Value, expr: &Expr) -> Stop {
        self.wrong_type("`..` spreads a list", value, expr, "to add it as one item, remove the `..`")
    }

    fn check_items(&mut self, weight: u64, span: Span) -> Flow<()> {
        Fault::check_items(weight).map_err(|fault| self.raise(fault, span, &[]))
    }

    /// Changing a list or a record that something else holds copies it.
    #[inline]
    pub(super) fn charge_copy(&mut self, value: &Value, span: Span) -> Flow<()> {
        let count = match value {
            _ if !value.is_shared() => 2,
            Value::Record(record) => record.values().len(),
            _ => value.count().unwrap_or(0),
        };
        self.copied += 2 * count as u64;
        self.tick(2 * count as u64, span)
    }

    /// Begins the list of a comprehension, which is a `List` until it is closed.
    pub(super) fn open(&mut self, to: Register, sequence: Option<Register>) {
        let count = sequence.and_then(|sequence| self.register(sequence).value.count());
        let list = List::with_capacity(count.filter(|count| *count as u64 <= Limits::ITEMS).unwrap_or(0));
        self.steps += 16;
        self.register(to).value = Value::List(Rc::new(list));
    }

    pub(super) fn collect(&mut self, to: Register, item: Operand, expr: &Expr) -> Flow<()> {
        let Form::Comprehension(all) = &expr.form else { unreachable!("nothing else collects") };
        let item = self.read(item, &all.value)?;
        let Value::List(list) = &mut self.register(to).value else { return Err(Stop::Failed) };
        Rc::make_mut(list).push(item);
        let weight = list.weight();
        self.check_items(weight, expr.span)
    }

    pub(super) fn close(&mut self, from: Register, span: Span) -> Flow {
        let mut list = self.fetch(Operand::taken(from));
        // Three numbers become a vector.
        list.edit(|_| ());
        self.within_limits(list, span)
    }

    #[inline]
    pub(super) fn index(&mut self, whole: Value, index: &Value, [target, inside]: &[Expr; 2]) -> Flow {
        match (&whole, whole.items(), index) {
            (Value::Record(record), ..) => match self.place_in(record, index, inside)? {
                Some(place) => Ok(record.values()[place].clone()),
                None => Err(self.lacks_key(record, index, inside)),
            },
            (Value::Text(_), _, &Value::Range(start, count)) | (_, Some(_), &Value::Range(start, count)) => {
                self.slice_by(whole, (start, count), inside)
            }
            (Value::Text(text), ..) => {
                let place = self.position((text.count(), "string"), index, inside)?;
                self.tick(text.way_to(place) as u64 / 4, inside.span).map(|()| text.character(place))
            }
            (_, Some(items), Value::Unknown(crate::language::value::Unit::Number, index)) => {
                self.any_item(items, crate::tracer::tape::Term::Formula(index.clone()), inside)
            }
            (_, Some(items), _) => Ok(items.get(self.position((items.len(), "list"), index, inside)?)),
            _ => {
                let help = "a field is read with `.`, as in `ball.radius`";
                Err(self.wrong_type("only a list, a string or a record has items", &whole, target, help))
            }
        }
    }

    /// Which item an index means, in a list or a string of so many.
    #[inline]
    pub(super) fn position(&mut self, (length, what): (usize, &str), index: &Value, expr: &Expr) -> Flow<usize> {
        index
            .number()
            .and_then(|index| place_of(index, length))
            .ok_or_else(|| self.bad_index((length, what), index, expr))
    }

    #[cold]
    fn bad_index(&mut self, (length, what): (usize, &str), index: &Value, expr: &Expr) -> Stop {
        // Reading takes a range for a slice, so only an assignment brings one here.
        if let Value::Range(..) = index {
            return self.fail_at(slice_assigned(), expr);
        }
        let Value::Number(index) = *index else {
            return self.wrong_type(
                "an index must be a fixed number",
                index,
                expr,
                "for several items, write `v[0..2]`",
            );
        };
        let (message, help) = if index.fract() != 0.0 {
            (format!("an index must be whole, but this is {}", number(index)), "write `floor(…)` round it".into())
        } else if length == 0 {
            (
                format!("there is no item {} in an empty {what}", number(index)),
                "to add an item, write `list = [..list, item]`".into(),
            )
        } else {
            let help = format!("indices run from 0 to {}, and -1 is the last", length - 1);
            (format!("there is no item {} in a {what} of {}", number(index), counted(length, "item")), help)
        };
        self.fail_at(Diagnostic::error(Code::BadIndex, message, help), expr)
    }
}

/// A negative index counts from the end.
#[inline(always)]
pub(super) fn place_of(index: f64, length: usize) -> Option<usize> {
    // Adding this leaves a whole number in the low bits, and is far quicker than a conversion that saturates.
    const SHIFT: f64 = (1u64 << 52) as f64;
    let shifted = index + SHIFT;
    let place = shifted.to_bits().wrapping_sub(SHIFT.to_bits());
    if place < length as u64 && shifted - SHIFT == index {
        return Some(place as usize);
    }
    let whole = index as i64;
    let place = if whole < 0 { whole + length as i64 } else { whole };
    usize::try_from(place).ok().filter(|place| *place < length && whole as f64 == index)
}
