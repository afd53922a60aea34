//! Assignment, to a variable and to its parts.

use super::{Flow, Machine};
use crate::language::diag::{Code, Diagnostic};
use crate::language::eval::code::{Assign, Expr, Member, Step};
use crate::language::eval::resolve::arithmetic_of;
use crate::language::syntax::ast::Operator;
use crate::language::value::{Fault, Slot, Stop, Value, arithmetic};
use smallvec::SmallVec;

/// A step of the way, with its index worked out.
enum Key<'c> {
    Index(Value, &'c Expr),
    Member(&'c Member),
}

impl Machine<'_> {
    pub(super) fn assign(&mut self, assign: &Assign) -> Flow<()> {
        let (value, index) = (self.eval(&assign.value)?, self.base + assign.slot as usize);
        if assign.path.is_empty() {
            let value = match (assign.op.and_then(arithmetic_of), &self.stack[index].value) {
                (None, _) => value,
                (_, Value::Broken) => return Err(Stop::Failed),
                (Some(op), old) => match arithmetic::quickly(op, old, &value) {
                    Some(new) => new,
                    None => self.combine(&old.clone(), value, assign)?,
                },
            };
            let made = if assign.op.is_some() { assign.name.to(assign.value.span) } else { self.origin(&assign.value) };
            self.stack[index] = Slot { value, made };
            return Ok(());
        }
        let mut keys = SmallVec::<[Key; 2]>::new();
        for step in &assign.path {
            keys.push(match step {
                Step::Index(expr) => Key::Index(self.eval(expr)?, expr),
                Step::Member(member) => Key::Member(member),
            });
        }
        // Taken out, so that a list which nothing else holds is changed in place.
        let mut whole = std::mem::replace(&mut self.stack[index].value, Value::Broken);
        if matches!(whole, Value::Broken) {
            return Err(Stop::Failed);
        }
        self.store(&mut whole, &keys, value, assign)?;
        self.stack[index].value = self.within_limits(whole, assign.name)?;
        Ok(())
    }

    fn combine(&mut self, old: &Value, value: Value, assign: &Assign) -> Flow {
        let Some((operator, op)) = assign.op.and_then(|operator| Some((operator, arithmetic_of(operator)?))) else {
            return Ok(value);
        };
        self.arithmetic(op, operator.sign(), old, &value).map_err(|mut fault| {
            if let Fault::Mistake(mistake, _) = &mut fault
                && operator == Operator::Add
                && old.is_list()
            {
                let name = self.sources.text(assign.name);
                mistake.help = format!("`+=` adds per element; to add an item, write `{name} = [..{name}, item]`");
            }
            self.raise(fault, assign.name.to(assign.value.span), &[None, Some(&assign.value)])
        })
    }

    fn store(&mut self, target: &mut Value, keys: &[Key], value: Value, assign: &Assign) -> Flow<()> {
        let Some((key, rest)) = keys.split_first() else {
            *target = self.combine(target, value, assign)?;
            return Ok(());
        };
        self.charge_copy(target, assign.name)?;
        let length = target.items().filter(|_| target.is_list()).map(|items| items.len());
        match (key, length) {
            (Key::Index(index, expr), Some(length)) => {
                let place = self.position(length, index, expr)?;
                let mut item = target.edit(|list| list.replace(place, Value::Nothing)).unwrap_or_default();
                self.store(&mut item, rest, value, assign)?;
                target.edit(|list| list.replace(place, item));
            }
            (Key::Member(member), _) if length.is_some() || matches!(target, Value::Record(_)) => {
                let mut part = self.member(target, member)?;
                self.store(&mut part, rest, value, assign)?;
                self.store_member(target, member, part, assign)?;
            }
            _ => {
                let help = "a node is made anew: `ball = sphere { ..ball, radius: 2 }`; lists and records have parts to assign";
                let message = format!("{} has no part that can be assigned", target.describe());
                return Err(self.fail(Diagnostic::error(Code::WrongType, message, help).at(assign.name)));
            }
        }
        Ok(())
    }

    fn store_member(&mut self, target: &mut Value, member: &Member, part: Value, assign: &Assign) -> Flow<()> {
        if let Value::Record(record) = target {
            let field = |(name, old): &(std::rc::Rc<str>, Value)| {
                (name.clone(), if *name == member.name { part.clone() } else { old.clone() })
            };
            *target = Value::record(record.fields.iter().map(field).collect());
            return Ok(());
        }
        let places = member.swizzle.as_deref().unwrap_or_default();
        let items = part.items().filter(|_| places.len() > 1);
        if items.is_some_and(|items| items.len() != places.len()) {
            let wanted = format!("`.{}` takes {} numbers", member.name, places.len());
            return Err(self.wrong_type(&wanted, &part, &assign.value, "give one number for each letter"));
        }
        for (index, &place) in places.iter().enumerate() {
            target.edit(|list| list.replace(place, items.map_or_else(|| part.clone(), |items| items.get(index))));
        }
        Ok(())
    }
}
