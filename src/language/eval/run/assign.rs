//! Assignment, to a variable and to its parts.
//!
//! In `b[k] = [..b[k], x]` the old list is about to be dropped. So it is let go as soon as the operands have been read, which
//! leaves it to the operation alone, to change in place.

use super::lists::place_of;
use super::{Flow, Machine};
use crate::language::diag::{Code, Diagnostic};
use crate::language::eval::code::{Assign, Callee, Expr, Form, Habit, Member, Step};
use crate::language::eval::resolve::arithmetic_of;
use crate::language::syntax::ast::Operator;
use crate::language::value::{Fault, Items, Slot, Stop, Value, arithmetic};
use crate::tracer::tape::Op;
use smallvec::SmallVec;
use std::rc::Rc;

/// A step of the way, with its index worked out.
enum Key<'c> {
    Index(Value, &'c Expr),
    Member(&'c Member),
}

type Way<'c> = SmallVec<[Key<'c>; 2]>;

impl Machine<'_> {
    pub(super) fn assign(&mut self, assign: &Assign) -> Flow<()> {
        let index = self.base + assign.slot as usize;
        let mut way = Way::new();
        let value = self.new_value(assign, &mut way)?;
        if assign.path.is_empty() {
            let value = match (assign.op.and_then(arithmetic_of), &self.stack[index].value) {
                (None, _) => value,
                (_, Value::Broken) => return Err(Stop::Failed),
                (Some(op), old) => match arithmetic::quickly(op, old, &value) {
                    Some(new) => new,
                    None => {
                        let old = std::mem::replace(&mut self.stack[index].value, Value::Broken);
                        self.combine(old, value, assign)?
                    }
                },
            };
            let made = if assign.op.is_some() { assign.name.to(assign.value.span) } else { self.origin(&assign.value) };
            self.stack[index] = Slot { value, made };
            return Ok(());
        }
        // Taken out, so that a list which nothing else holds is changed in place.
        let mut whole = std::mem::replace(&mut self.stack[index].value, Value::Broken);
        if matches!(whole, Value::Broken) {
            return Err(Stop::Failed);
        }
        self.store(&mut whole, &way, value, assign)?;
        self.stack[index].value = self.within_limits(whole, assign.name)?;
        Ok(())
    }

    /// Works out the right side, and then the way.
    #[inline(always)]
    fn new_value<'c>(&mut self, assign: &'c Assign, way: &mut Way<'c>) -> Flow {
        let Expr { form, span, habit, .. } = &assign.value;
        let is_plain = assign.op.is_some() || habit.get() != Habit::Other;
        let mut let_go = |this: &mut Self| this.find_way(assign, way).map(|()| this.let_go(assign, way));
        match form {
            Form::List(items) if assign.op.is_none() => self.list(items, *span, &mut let_go),
            Form::Slice(slice) if assign.op.is_none() => self.slice(slice, *span, &mut let_go),
            Form::Each(op, name, operands) if !is_plain && *op == Op::Add => {
                self.each((*op, name), operands, *span, &mut let_go)
            }
            // The indices are then worked out before the function runs, which must not show.
            Form::Call(call) if assign.op.is_none() && assign.path.iter().all(is_quiet) => {
                self.call(call, *span, &mut let_go)
            }
            _ => {
                let value = self.eval(&assign.value)?;
                self.find_way(assign, way).map(|()| value)
            }
        }
    }

    #[inline(always)]
    fn find_way<'c>(&mut self, assign: &'c Assign, way: &mut Way<'c>) -> Flow<()> {
        for step in &assign.path {
            way.push(match step {
                Step::Index(expr) => Key::Index(self.eval(expr)?, expr),
                Step::Member(member) => Key::Member(member),
            });
        }
        Ok(())
    }

    #[inline]
    fn let_go(&mut self, assign: &Assign, way: &[Key]) {
        let whole = &mut self.stack[self.base + assign.slot as usize].value;
        let part = way.iter().try_fold(&*whole, |target, key| own_part(target, key).map(|(_, part)| part));
        if part.is_some_and(Value::is_growable) {
            drop_part(whole, way);
        }
    }

    fn combine(&mut self, old: Value, value: Value, assign: &Assign) -> Flow {
        let Some((operator, op)) = assign.op.and_then(|operator| Some((operator, arithmetic_of(operator)?))) else {
            return Ok(value);
        };
        let was_list = old.is_list();
        self.arithmetic(op, operator.sign(), old, &value).map_err(|mut fault| {
            if let Fault::Mistake(mistake, _) = &mut fault
                && operator == Operator::Add
                && was_list
            {
                let name = self.sources.text(assign.name);
                mistake.help = format!("`+=` adds per element; to add an item, write `{name} = [..{name}, item]`");
            }
            self.raise(fault, assign.name.to(assign.value.span), &[None, Some(&assign.value)])
        })
    }

    fn store(&mut self, target: &mut Value, way: &[Key], value: Value, assign: &Assign) -> Flow<()> {
        let Some((key, rest)) = way.split_first() else {
            *target = self.combine(std::mem::take(target), value, assign)?;
            return Ok(());
        };
        self.charge_copy(target, assign.name)?;
        let length = target.items().filter(|_| target.is_list()).map(|items| items.len());
        let place = match (key, &mut *target, length) {
            (Key::Index(index, expr), _, Some(length)) => self.position((length, "list"), index, expr)?,
            (Key::Member(member), _, Some(_)) => {
                let mut part = self.member(target, member)?;
                self.store(&mut part, rest, value, assign)?;
                return self.store_swizzle(target, member, part, assign);
            }
            (Key::Index(key, expr), Value::Record(record), _) => match self.place_in(record, key, expr)? {
                Some(place) => place,
                None if rest.is_empty() && assign.op.is_none() => {
                    let record = Rc::make_mut(record);
                    self.steps +=
                        if Rc::strong_count(record.keys()) > 1 { 4 * record.values().len() as u64 } else { 8 };
                    record.push(key.clone(), value);
                    return Ok(());
                }
                None => return Err(self.lacks_key(record, key, expr)),
            },
            (Key::Member(member), Value::Record(record), _) => match record.place_of_name(&member.name) {
                Some(place) => place,
                None => return self.member(target, member).map(drop),
            },
            (_, other, _) => {
                let help = match other {
                    Value::Text(_) => "a string is made anew: `s = s[0..i] + \"x\" + s[i + 1..]`",
                    _ => {
                        "a node is made anew: `ball = sphere { ..ball, radius: 2 }`; lists and records have parts to assign"
                    }
                };
                let message = format!("{} has no part that can be assigned", other.describe());
                return Err(self.fail(Diagnostic::error(Code::WrongType, message, help).at(assign.name)));
            }
        };
        if rest.is_empty() && assign.op.is_none() {
            exchange(target, place, value);
            return Ok(());
        }
        let mut part = exchange(target, place, Value::Nothing);
        self.store(&mut part, rest, value, assign)?;
        exchange(target, place, part);
        Ok(())
    }

    fn store_swizzle(&mut self, target: &mut Value, member: &Member, part: Value, assign: &Assign) -> Flow<()> {
        let places = member.swizzle.as_deref().unwrap_or_default();
        let items = part.items().filter(|_| places.len() > 1);
        if items.is_some_and(|items| items.len() != places.len()) {
            let wanted = format!("`.{}` takes {} numbers", member.name, places.len());
            return Err(self.wrong_type(&wanted, &part, &assign.value, "give one number for each letter"));
        }
        for (index, &place) in places.iter().enumerate() {
            exchange(target, place, items.map_or_else(|| part.clone(), |items| items.get(index)));
        }
        Ok(())
    }
}

/// Puts a value in a place of a list or a record, and gives the one that was there.
#[inline]
fn exchange(target: &mut Value, place: usize, value: Value) -> Value {
    match target {
        Value::Record(record) => Rc::make_mut(record).replace(place, value),
        _ => target.edit(|list| list.replace(place, value)).unwrap_or_default(),
    }
}

/// The place that a key leads to and what is there, unless changing it takes a copy. A wrong key is reported when it is stored.
#[inline]
fn own_part<'v>(target: &'v Value, key: &Key) -> Option<(usize, &'v Value)> {
    let (place, parts) = match (key, target, target.items()) {
        _ if target.is_shared() => return None,
        (Key::Index(Value::Number(index), _), _, Some(Items::List(items))) => (place_of(*index, items.len())?, items),
        (Key::Index(key, _), Value::Record(record), _) => (record.place_of(key)?, record.values()),
        (Key::Member(member), Value::Record(record), _) => (record.place_of_name(&member.name)?, record.values()),
        _ => return None,
    };
    Some((place, &parts[place]))
}

fn drop_part(target: &mut Value, way: &[Key]) {
    let Some((key, rest)) = way.split_first() else {
        *target = Value::Nothing;
        return;
    };
    if let Some((place, _)) = own_part(target, key) {
        let mut part = exchange(target, place, Value::Nothing);
        drop_part(&mut part, rest);
        exchange(target, place, part);
    }
}

/// Whether working a step out does nothing but give a value.
fn is_quiet(step: &Step) -> bool {
    fn of(expr: &Expr) -> bool {
        match &expr.form {
            Form::Constant(_) | Form::Get(_) => true,
            Form::Each(_, _, pair) | Form::Index(pair) => pair.iter().all(of),
            Form::Triple(items) => items.iter().all(of),
            Form::List(items) => items.iter().all(|item| of(&item.value)),
            Form::Member(target, _) => of(target),
            Form::Call(call) => {
                matches!(&call.callee, Callee::Named(others, Some(function)) if others.is_empty() && function.name == "len")
                    && call.method.is_none()
                    && call.arguments.iter().all(|argument| of(&argument.value))
            }
            _ => false,
        }
    }
    if let Step::Index(index) = step { of(index) } else { true }
}
