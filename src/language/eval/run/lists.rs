//! Making lists, and picking from them.

use super::{Flow, Machine};
use crate::language::diag::words::{counted, number};
use crate::language::diag::{Code, Diagnostic};
use crate::language::eval::code::{Access, Comprehension, Expr, Item};
use crate::language::source::Span;
use crate::language::value::{Fault, List, Stop, Value};
use glam::DVec3;

impl Machine<'_> {
    pub(super) fn triple(&mut self, items: &[Expr; 3], span: Span) -> Flow {
        match [self.eval(&items[0])?, self.eval(&items[1])?, self.eval(&items[2])?] {
            [Value::Number(x), Value::Number(y), Value::Number(z)] => Ok(Value::Vector(DVec3::new(x, y, z))),
            items => self.within_limits(items.into_iter().collect(), span),
        }
    }

    pub(super) fn list(&mut self, items: &[Item], span: Span) -> Flow {
        self.steps += 4;
        let mut list = List::with_capacity(items.len());
        for item in items {
            let value = self.eval(&item.value)?;
            if !item.spread {
                list.push(value);
                continue;
            }
            let Some(spread) = value.items() else { return Err(self.not_spreadable(&value, &item.value)) };
            self.check_items(list.weight() + value.weight().max(spread.len() as u64), span)?;
            self.tick(2 * spread.len() as u64, span)?;
            spread.iter().for_each(|item| list.push(item));
        }
        self.within_limits(list.into(), span)
    }

    fn not_spreadable(&mut self, value: &Value, expr: &Expr) -> Stop {
        self.wrong_type("`..` spreads a list", value, expr, "to add it as one item, remove the `..`")
    }

    fn check_items(&mut self, weight: u64, span: Span) -> Flow<()> {
        Fault::check_items(weight).map_err(|fault| self.raise(fault, span, &[]))
    }

    /// `name = [..name, items]`.
    pub(super) fn append(&mut self, slot: u32, name: Span, items: &[Item], span: Span) -> Flow<()> {
        let (more, index) = (self.list(items, span)?, self.base + slot as usize);
        let mut list = match std::mem::replace(&mut self.stack[index].value, Value::Broken) {
            Value::Broken => return Err(Stop::Failed),
            Value::Range(start, count) => {
                self.check_items(count, span)?;
                crate::language::value::Items::Range(start, count).iter().collect()
            }
            list => list,
        };
        self.charge_copy(&list, span)?;
        if list
            .edit(|list| more.items().into_iter().flat_map(|items| items.iter()).for_each(|item| list.push(item)))
            .is_none()
        {
            return Err(self
                .not_spreadable(&list, &Expr::new(crate::language::eval::code::Form::Get(Access::Local(slot)), name)));
        }
        self.stack[index].value = self.within_limits(list, span)?;
        Ok(())
    }

    /// Changing a list that something else holds copies it.
    pub(super) fn charge_copy(&mut self, list: &Value, span: Span) -> Flow<()> {
        let is_shared = matches!(list, Value::List(list) if std::rc::Rc::strong_count(list) > 1);
        self.tick(list.items().filter(|_| is_shared).map_or(4, |items| items.len() as u64), span)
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
        for (turn, item) in sequence.items().into_iter().flat_map(|items| items.iter()).enumerate() {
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

    pub(super) fn index(&mut self, list: &Value, index: &Value, [target, inside]: &[Expr; 2]) -> Flow {
        let Some(items) = list.items() else {
            return Err(self.wrong_type(
                "only a list has items",
                list,
                target,
                "a field is read with `.`, as in `ball.radius`",
            ));
        };
        if let Value::Unknown(crate::language::value::Unit::Number, index) = index {
            return self.any_item(items, crate::tracer::tape::Term::Formula(index.clone()), inside);
        }
        Ok(items.get(self.position(items.len(), index, inside)?))
    }

    /// Which item of so many an index means.
    #[inline]
    pub(super) fn position(&mut self, length: usize, index: &Value, expr: &Expr) -> Flow<usize> {
        let Value::Number(index) = *index else {
            return Err(self.wrong_type(
                "an index must be a fixed number",
                index,
                expr,
                "for several items, write `[v[i] for i in 0..2]`",
            ));
        };
        let place = if index < 0.0 { index + length as f64 } else { index };
        if place >= 0.0 && place < length as f64 && place as usize as f64 == place {
            return Ok(place as usize);
        }
        let (message, help) = if index.fract() != 0.0 {
            (format!("an index must be whole, but this is {}", number(index)), "write `floor(…)` round it".into())
        } else if length == 0 {
            (
                format!("there is no item {} in an empty list", number(index)),
                "to add an item, write `list = [..list, item]`".into(),
            )
        } else {
            let help = format!("indices run from 0 to {}, and -1 is the last", length - 1);
            (format!("there is no item {} in a list of {}", number(index), counted(length, "item")), help)
        };
        Err(self.fail_at(Diagnostic::error(Code::BadIndex, message, help), expr))
    }
}
