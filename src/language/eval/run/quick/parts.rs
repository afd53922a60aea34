//! The commonest ways to read and to change the parts of lists and records.

use super::view::{SHORT, View, clear, finite, within};
use crate::language::eval::bytecode::{Operand, Register};
use crate::language::eval::code::{Assign, Member};
use crate::language::eval::run::lists::place_of;
use crate::language::source::Span;
use crate::language::syntax::ast::Operator;
use crate::language::value::{Items, Key, Limits, List, Slot, Store, Value};
use glam::DVec3;
use std::rc::Rc;

/// Whether a key is sound, and so small that looking it up is not counted by its size.
#[inline(always)]
fn is_small_key(key: &Value) -> bool {
    match key {
        Value::Text(text) => text.len() <= SHORT,
        Value::List(list) => matches!(list.items(), Items::Numbers(numbers) if numbers.len() <= 8),
        _ => Key::admits(key),
    }
}

impl View<'_> {
    /// The list that a register holds, if nothing else does.
    #[inline(always)]
    fn own_list(&mut self, register: usize) -> Option<&mut List> {
        if let Value::List(list) = &mut self.registers[within(register as u32)].value {
            Rc::get_mut(list)
        } else {
            None
        }
    }

    /// A list of up to four numbers, but not of three.
    #[inline(always)]
    pub fn few_numbers(&mut self, (to, made): (Register, Span), items: &[Operand]) -> Option<()> {
        let mut numbers = [0.0; 4];
        for (number, item) in numbers.iter_mut().zip(items) {
            *number = self.value(*item).number()?;
        }
        let list = List::of_few(numbers, items.len());
        self.put(to, made, || Value::List(list));
        Some(())
    }

    /// Copies the part that `pick` finds in an operand.
    #[inline(always)]
    fn put_part(
        &mut self,
        (to, made): (Register, Span),
        of: Operand,
        pick: impl FnOnce(&Self) -> Option<&Value>,
    ) -> Option<()> {
        match pick(self)? {
            &Value::Number(number) => {
                self.release(of);
                self.put(to, made, || Value::Number(number));
            }
            Value::List(list) => {
                let list = list.clone();
                self.release(of);
                self.put(to, made, || Value::List(list));
            }
            &Value::Vector(vector) => {
                self.release(of);
                self.put(to, made, || Value::Vector(vector));
            }
            Value::Unset | Value::Broken => return None,
            other => {
                let value = other.clone();
                self.release(of);
                self.put(to, made, || value);
            }
        }
        Some(())
    }

    #[inline(always)]
    pub fn index(&mut self, (to, made): (Register, Span), of: Operand, index: Operand) -> Option<()> {
        let (Value::List(list), &Value::Number(place)) = (self.value(of), self.value(index)) else {
            return self.aside(move |view| view.index_other((to, made), of, index));
        };
        match list.store() {
            Store::Numbers(numbers) => {
                let number = numbers[place_of(place, numbers.len())?];
                self.release(of);
                self.put(to, made, || Value::Number(number));
            }
            Store::Bools(bools) => {
                let truth = bools[place_of(place, bools.len())?];
                self.release(of);
                self.put(to, made, || Value::Bool(truth));
            }
            _ => self.put_part((to, made), of, |view| {
                let Value::List(list) = view.value(of) else { return None };
                let Store::Values(values) = list.store() else { return None };
                values.items().get(place_of(place, values.items().len())?)
            })?,
        }
        Some(())
    }

    /// `rows[y][x]`, of numbers.
    #[inline(always)]
    pub fn index_twice(&mut self, (to, made): (Register, Span), of: Operand, [y, x]: [Operand; 2]) -> Option<()> {
        let (Value::List(rows), &Value::Number(y), &Value::Number(x)) = (self.value(of), self.value(y), self.value(x))
        else {
            return None;
        };
        let Store::Values(rows) = rows.store() else { return None };
        let Value::List(row) = &rows.items()[place_of(y, rows.items().len())?] else { return None };
        let Store::Numbers(row) = row.store() else { return None };
        let number = row[place_of(x, row.len())?];
        self.release(of);
        self.put(to, made, || Value::Number(number));
        Some(())
    }

    fn index_other(&mut self, (to, made): (Register, Span), of: Operand, index: Operand) -> Option<()> {
        if let Value::Text(text) = self.value(of) {
            let letter = text.ascii_at(place_of(self.value(index).number()?, text.count())?)?;
            self.release(of);
            self.put(to, made, || Value::Text(letter));
            return Some(());
        }
        let number = self.value(of).items().filter(|items| matches!(items, Items::Numbers(_)));
        let number = number?.get(place_of(self.value(index).number()?, 3)?).number()?;
        self.put(to, made, || Value::Number(number));
        Some(())
    }

    /// `record[key]`, or `get` with its default.
    pub fn look_up(
        &mut self,
        target: (Register, Span),
        [of, key]: [Operand; 2],
        default: Option<Operand>,
    ) -> Option<()> {
        let is_kept = |operand: Operand| operand.is_taken() && operand.place() != target.0 as usize;
        self.put_part(target, of, |view| {
            let Value::Record(record) = view.value(of) else { return None };
            let default = default.map(|default| view.value(default));
            let key = Some(view.value(key))
                .filter(|key| is_small_key(key) && !matches!(default, Some(Value::Unset | Value::Broken)))?;
            record.at(key).or(default)
        })?;
        [key].into_iter().chain(default).filter(|operand| is_kept(*operand)).for_each(|operand| self.release(operand));
        Some(())
    }

    #[inline(always)]
    pub fn member(&mut self, (to, made): (Register, Span), of: Operand, member: &Member) -> Option<()> {
        if let (Some(Items::Numbers(numbers)), Some(&[place])) = (self.value(of).items(), member.swizzle.as_deref()) {
            let number = *numbers.get(place)?;
            self.release(of);
            self.put(to, made, || Value::Number(number));
            return Some(());
        }
        self.aside(move |view| {
            view.put_part((to, made), of, |view| {
                let Value::Record(record) = view.value(of) else { return None };
                record.values().get(record.place_of_name_near(&member.name, &member.hint)?)
            })
        })
    }

    /// Adds an item to a register's list, unless that needs a look at the limits, or leaves it with `never` items.
    #[inline(always)]
    pub fn push(&mut self, register: usize, item: Operand, never: usize) -> Option<()> {
        let has_room = |count: usize| count + 1 != never && (count as u64) + 1 < Limits::ITEMS;
        let (number, truth) = self.packable(item);
        match self.own_list(register)?.store_mut() {
            Store::Numbers(all) if let Some(number) = number => has_room(all.len()).then(|| all.push(number)),
            Store::Bools(all) if let Some(truth) = truth => has_room(all.len()).then(|| all.push(truth)),
            _ => self.aside(move |view| {
                let is_other = item.is_shared() || item.place() != register;
                view.own_list(register).filter(|list| is_other && has_room(list.items().len()))?;
                let item = view.fetch_within_limits(item, register)?;
                view.own_list(register).map(|list| list.push(item))
            }),
        }
    }

    /// An operand as a number, and as a bool.
    #[inline(always)]
    fn packable(&self, operand: Operand) -> (Option<f64>, Option<bool>) {
        match *self.value(operand) {
            Value::Number(number) => (Some(number), None),
            Value::Bool(truth) => (None, Some(truth)),
            _ => (None, None),
        }
    }

    /// An operand, if the list in a register can take it.
    #[inline(always)]
    fn fetch_within_limits(&mut self, item: Operand, register: usize) -> Option<Value> {
        let weight = self.registers[within(register as u32)].value.weight().saturating_add(self.value(item).weight());
        (self.has(item) && weight <= Limits::ITEMS && self.value(item).depth() < Limits::DEPTH)
            .then(|| self.fetch(item))
    }

    /// `[..list, item]` of numbers, where a pair becomes a vector or a vector a list.
    pub fn append_to_few(&mut self, (to, made): (Register, Span), list: Operand, item: Operand) -> Option<()> {
        let (Items::Numbers(numbers), last) = self.value(list).items().zip(self.value(item).number())? else {
            return None;
        };
        match *numbers {
            [x, y] => {
                self.release(list);
                self.put(to, made, || Value::Vector(DVec3::new(x, y, last)));
            }
            [x, y, z] => self.put(to, made, || Value::List(List::of_numbers(&[x, y, z, last]))),
            _ => return None,
        }
        Some(())
    }

    /// Adds a number to a packed list in a list.
    #[inline(always)]
    pub fn append_within(&mut self, slot: Register, index: Operand, item: Operand) -> Option<()> {
        let (index, number) = self.value(index).number().zip(self.value(item).number())?;
        let Store::Values(rows) = self.own_list(slot as usize)?.store_mut() else { return None };
        rows.push_within(place_of(index, rows.items().len())?, number)
    }

    /// `list[0..end]`, of a vector, or of a list that nothing else holds.
    pub fn shorten(&mut self, (to, made): (Register, Span), of: Operand, [start, end]: [Operand; 2]) -> Option<()> {
        let end = self.value(end).number().filter(|_| of.is_taken() && self.value(start).number() == Some(0.0))?;
        let items = self.value(of).items()?;
        match (items, place_of(end, items.len())?) {
            (Items::Numbers(&[x, y, z, ..]), 3) => {
                self.release(of);
                self.put(to, made, || Value::Vector(DVec3::new(x, y, z)));
            }
            (Items::Numbers(&[x, y, _]), 2) => self.put(to, made, || Value::List(List::of_numbers(&[x, y]))),
            (_, 3) => return None,
            (_, count) => {
                self.own_list(of.place())?.truncate(count);
                self.transfer(of, to, made);
            }
        }
        Some(())
    }

    /// Assigns to an item of a list, or of a list in a list.
    #[inline(always)]
    pub fn store(&mut self, indices: &[Operand], value: Operand, assign: &Assign) -> Option<()> {
        let register = assign.slot as usize;
        let (outer, last) = match *indices {
            [last] => (None, last),
            [outer, last] => (Some(self.value(outer).number()?), last),
            _ => return None,
        };
        let (number, truth) = self.packable(value);
        if number.is_none() && truth.is_none() {
            return outer.is_none().then(|| self.aside(move |view| view.store_any(last, value, assign)))?;
        }
        let index = self.value(last).number();
        let Some((mut list, index)) = self.own_list(register).zip(index) else {
            return outer.is_none().then(|| self.aside(move |view| view.store_in_record(last, number?, assign)))?;
        };
        if let Some(outer) = outer {
            let Store::Values(rows) = list.store_mut() else { return None };
            let Value::List(inner) = rows.alike_mut(place_of(outer, rows.items().len())?) else { return None };
            list = Rc::get_mut(inner)?;
        }
        match list.store_mut() {
            Store::Numbers(all) => {
                let place = place_of(index, all.len())?;
                assign_number(&mut all[place], number?, assign)
            }
            Store::Bools(all) if assign.op.is_none() => {
                let place = place_of(index, all.len())?;
                all[place] = truth?;
                Some(())
            }
            _ => None,
        }
    }

    fn store_in_record(&mut self, key: Operand, number: f64, assign: &Assign) -> Option<()> {
        let Value::Record(record) = &self.registers[within(assign.slot)].value else { return None };
        let place = record.place_of(Some(self.value(key)).filter(|key| is_small_key(key))?)?;
        let Value::Record(record) = &mut self.registers[within(assign.slot)].value else { return None };
        assign_number(Rc::get_mut(record)?.number_mut(place)?, number, assign)?;
        self.release(key);
        Some(())
    }

    fn store_any(&mut self, index: Operand, value: Operand, assign: &Assign) -> Option<()> {
        let register = assign.slot as usize;
        let is_plain = assign.op.is_none() && (value.is_shared() || value.place() != register);
        let index = self.value(index).number().filter(|_| is_plain)?;
        let Items::List(items) = self.own_list(register)?.items() else { return None };
        let place = place_of(index, items.len())?;
        let value = self.fetch_within_limits(value, register)?;
        clear(&mut self.own_list(register)?.replace(place, value));
        Some(())
    }

    /// Drops an item of a list that is about to be replaced.
    pub fn let_go(&mut self, slot: Register, index: Operand) -> Option<()> {
        let index = self.value(index).number()?;
        let list = self.own_list(slot as usize)?;
        if let Items::List(items) = list.items()
            && let Some(place) = place_of(index, items.len()).filter(|place| items[*place].is_growable())
        {
            clear(&mut list.replace(place, Value::Bool(false)));
        }
        Some(())
    }

    /// Gives whether the loop had another item.
    #[inline(always)]
    pub fn next(&mut self, state: Register, item: Register) -> Option<bool> {
        let [Slot { value: sequence, made }, Slot { value: Value::Turns(turns), .. }, ..] =
            &mut self.registers[within(state)..]
        else {
            return None;
        };
        let (place, made) = (*turns, *made);
        match sequence {
            &mut Value::Range(start, count) if place < count => {
                *turns += 1;
                self.put(item, made, || Value::Number(start + place as i64 as f64));
            }
            Value::Text(text) if place < text.count() as u64 => {
                let letter = text.ascii_at(place as usize)?;
                *turns += 1;
                self.put(item, made, || Value::Text(letter));
            }
            Value::List(list) if place < list.items().len() as u64 => {
                *turns += 1;
                self.aside(move |view| {
                    let value = view.registers[within(state)].value.item(place as usize);
                    view.put(item, made, || value);
                });
            }
            Value::Vector(_) => return None,
            _ => return Some(false),
        }
        Some(true)
    }
}

#[inline(always)]
fn assign_number(old: &mut f64, number: f64, assign: &Assign) -> Option<()> {
    *old = match assign.op {
        None => number,
        Some(Operator::Add) => finite(*old + number)?,
        _ => return None,
    };
    Some(())
}
