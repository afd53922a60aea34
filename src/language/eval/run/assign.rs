//! Assignment, to a variable and to its parts.

use super::lists::place_of;
use super::{Flow, Machine};
use crate::language::diag::{Code, Diagnostic};
use crate::language::eval::bytecode::Operand;
use crate::language::eval::code::{Assign, Expr, Member, Step};
use crate::language::eval::resolve::arithmetic_of;
use crate::language::syntax::ast::Operator;
use crate::language::value::{Fault, Items, Slot, Value};
use smallvec::SmallVec;
use std::rc::Rc;

/// A step of the way, with its index worked out.
enum Key<'c> {
    Index(Value, &'c Expr),
    Member(&'c Member),
}

type Way<'c> = SmallVec<[Key<'c>; 2]>;

impl Machine<'_> {
    /// The variable is taken out meanwhile, so that a list which nothing else holds is changed in place.
    fn take_variable(&mut self, assign: &Assign) -> Flow {
        match std::mem::replace(self.register(assign.slot), Slot { value: Value::Broken, made: assign.span }) {
            slot @ Slot { value: Value::Unset | Value::Broken, .. } => Err(self.unset(slot, assign.name)),
            Slot { value, made } => {
                self.register(assign.slot).made = made;
                Ok(value)
            }
        }
    }

    pub(super) fn update(&mut self, value: Operand, assign: &Assign) -> Flow<()> {
        let value = self.read(value, &assign.value)?;
        let old = self.take_variable(assign)?;
        *self.register(assign.slot) = Slot { value: self.combine(old, value, assign)?, made: assign.span };
        Ok(())
    }

    /// `indices` is the place of their operands.
    pub(super) fn store(&mut self, indices: u32, value: Operand, assign: &Assign) -> Flow<()> {
        let value = self.read(value, &assign.value)?;
        let way = self.way(indices, assign, Self::read)?;
        let mut whole = self.take_variable(assign)?;
        self.store_in(&mut whole, &way, value, assign)?;
        self.register(assign.slot).value = self.within_limits(whole, assign.name)?;
        Ok(())
    }

    #[inline(always)]
    fn way<'c>(
        &mut self,
        indices: u32,
        assign: &'c Assign,
        read: impl Fn(&mut Self, Operand, &Expr) -> Flow,
    ) -> Flow<Way<'c>> {
        let mut way = Way::new();
        let mut place = indices as usize;
        for step in &assign.path {
            way.push(match step {
                Step::Member(member) => Key::Member(member),
                Step::Index(expr) => {
                    place += 1;
                    Key::Index(read(self, self.code.operands[place - 1], expr)?, expr)
                }
            });
        }
        Ok(way)
    }

    pub(super) fn let_go(&mut self, indices: u32, assign: &Assign) {
        let way = self.way(indices, assign, |this, index, _| Ok(this.peek(index).value.clone())).unwrap_or_default();
        let whole = &mut self.register(assign.slot).value;
        let part = way.iter().try_fold(&*whole, |target, key| own_part(target, key).map(|(_, part)| part));
        if part.is_some_and(Value::is_growable) {
            drop_part(whole, &way);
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
            self.raise(fault, assign.span, &[None, Some(&assign.value)])
        })
    }

    fn store_in(&mut self, target: &mut Value, way: &[Key], value: Value, assign: &Assign) -> Flow<()> {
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
                self.store_in(&mut part, rest, value, assign)?;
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
        // A packed list would have to be unpacked to hold a gap.
        let is_packed = matches!(target.items(), Some(Items::Numbers(_) | Items::Bools(_)));
        let mut part = if is_packed { target.item(place) } else { exchange(target, place, Value::Nothing) };
        self.store_in(&mut part, rest, value, assign)?;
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
