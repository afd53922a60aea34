//! Making lists, and picking from them.

use super::{Flow, Machine, Midway};
use crate::language::diag::words::{counted, number};
use crate::language::diag::{Code, Diagnostic};
use crate::language::eval::code::{Comprehension, Expr, Item};
use crate::language::source::Span;
use crate::language::value::{Fault, List, Stop, Value};
use glam::DVec3;
use smallvec::SmallVec;

impl Machine<'_> {
    pub(super) fn triple(&mut self, items: &[Expr; 3], span: Span) -> Flow {
        match [self.eval(&items[0])?, self.eval(&items[1])?, self.eval(&items[2])?] {
            [Value::Number(x), Value::Number(y), Value::Number(z)] => Ok(Value::Vector(DVec3::new(x, y, z))),
            items => self.within_limits(items.into_iter().collect(), span),
        }
    }

    /// If it starts with a list that nothing else holds, that grows in place.
    pub(super) fn list(&mut self, items: &[Item], span: Span, midway: &mut impl Midway<Self>) -> Flow {
        self.steps += 4;
        let mut start = Value::Nothing;
        let mut rest = SmallVec::<[Value; 4]>::new();
        let mut weight = 0;
        for (place, item) in items.iter().enumerate() {
            let value = self.eval(&item.value)?;
            if !item.spread {
                rest.push(value);
                continue;
            }
            let Some(spread) = value.items() else { return Err(self.not_spreadable(&value, &item.value)) };
            weight += value.weight().max(spread.len() as u64);
            self.check_items(weight, span)?;
            if place == 0 && value.is_list() {
                start = value;
            } else {
                self.tick(2 * spread.len() as u64, span)?;
                rest.extend(spread.iter());
            }
        }
        midway(self)?;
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
        self.tick(2 * count as u64, span)
    }

    pub(super) fn comprehension(&mut self, comprehension: &Comprehension, span: Span) -> Flow {
        let mut list = List::default();
        self.clause(comprehension, 0, span, &mut list)?;
        self.within_limits(list.into(), span)
    }

    fn clause(&mut self, all: &Comprehension, index: usize, span: Span, list: &mut List) -> Flow<()> {
        let (pattern, over) = match all.clauses.get(index) {
            None => {
                list.push(self.eval(&all.value)?);
                return self.check_items(list.weight(), span);
            }
            Some((None, condition)) if self.condition(condition)? => return self.clause(all, index + 1, span, list),
            Some((None, _)) => return Ok(()),
            Some((Some(pattern), over)) => (pattern, over),
        };
        let sequence = self.sequence(over)?;
        for (turn, item) in (0..sequence.count().unwrap_or(0)).map(|turn| (turn, sequence.item(turn))) {
            let first = self.reports.list.len();
            let bound =
                self.tick(u64::from(all.cost) + 2, span).and_then(|()| self.bind(pattern, item.clone(), over.span));
            if let Err(stop) = bound.and_then(|()| self.clause(all, index + 1, span, list)) {
                return Err(self
                    .leave_loop(stop, over.span, turn as u64 + 1, first, || format!("for the item {}", item.show())));
            }
        }
        Ok(())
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
#[inline]
pub(super) fn place_of(index: f64, length: usize) -> Option<usize> {
    let whole = index as i64;
    let place = if whole < 0 { whole + length as i64 } else { whole };
    usize::try_from(place).ok().filter(|place| *place < length && whole as f64 == index)
}
