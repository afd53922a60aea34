//! Records, which are also tables from keys to values, in the order added.

use super::{Items, Value, arithmetic};
use indexmap::{Equivalent, IndexSet};
use rustc_hash::FxBuildHasher;
use std::cell::Cell;
use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;

/// The rows of a table share theirs, and so do all the records that one place in a script makes.
pub type Keys = IndexSet<Key, FxBuildHasher>;

/// A value that is hashed as `==` compares it. Values of different kinds differ.
#[derive(Clone)]
pub struct Key(pub Value);

#[derive(Clone, Default)]
pub struct Record {
    keys: Rc<Keys>,
    values: Vec<Value>,
    pub(super) depth: u32,
    pub(super) weight: u64,
    /// The place of the key that was last found. What is read is often written next.
    recent: Cell<usize>,
}

impl Record {
    /// With a value for each key.
    pub fn new(keys: Rc<Keys>, values: Vec<Value>) -> Self {
        let depth = values.iter().map(Value::depth).max().unwrap_or(0);
        let weight = values.iter().fold(0, |sum: u64, value| sum.saturating_add(value.weight()));
        Self { keys, values, depth, weight, recent: 0.into() }
    }

    pub fn keys(&self) -> &Rc<Keys> {
        &self.keys
    }

    pub fn values(&self) -> &[Value] {
        &self.values
    }

    pub fn entries(&self) -> impl Iterator<Item = (&Value, &Value)> {
        self.keys.iter().map(|key| &key.0).zip(&self.values)
    }

    /// Its keys that are strings.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.keys.iter().filter_map(|key| key.0.as_str())
    }

    pub fn place_of_name(&self, name: &str) -> Option<usize> {
        self.keys.get_index_of(&Name(name))
    }

    /// As [`Self::place_of_name`], for a name that was last found at `hint`.
    #[inline]
    pub fn place_of_name_near(&self, name: &str, hint: &Cell<usize>) -> Option<usize> {
        if self.keys.get_index(hint.get()).is_none_or(|key| key.0.as_str() != Some(name)) {
            hint.set(self.place_of_name(name)?);
        }
        Some(hint.get())
    }

    #[inline]
    pub fn place_of(&self, key: &Value) -> Option<usize> {
        if self.keys.get_index(self.recent.get()).is_none_or(|recent| !Borrowed(key).equivalent(recent)) {
            self.recent.set(self.keys.get_index_of(&Borrowed(key))?);
        }
        Some(self.recent.get())
    }

    /// The number in a place.
    #[inline]
    pub fn number_mut(&mut self, place: usize) -> Option<&mut f64> {
        if let Value::Number(number) = &mut self.values[place] { Some(number) } else { None }
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        Some(&self.values[self.place_of_name(name)?])
    }

    pub fn at(&self, key: &Value) -> Option<&Value> {
        Some(&self.values[self.place_of(key)?])
    }

    /// Puts a value in the place of another, and gives that.
    pub fn replace(&mut self, place: usize, value: Value) -> Value {
        self.weight = (self.weight - self.values[place].weight()).saturating_add(value.weight());
        self.depth = self.depth.max(value.depth());
        std::mem::replace(&mut self.values[place], value)
    }

    /// For a key that it lacks.
    pub fn push(&mut self, key: Value, value: Value) {
        self.weight = self.weight.saturating_add(value.weight());
        self.depth = self.depth.max(value.depth()).max(key.depth());
        Rc::make_mut(&mut self.keys).insert(Key(key));
        self.values.push(value);
    }
}

impl From<Record> for Value {
    fn from(record: Record) -> Self {
        Self::Record(Rc::new(record))
    }
}

impl Key {
    pub const RULE: &str = "a key must be a fixed string, number or bool, or a list of them";
    pub const ADVICE: &str = "`str(…)` makes a string of any value";

    pub fn named(name: &str) -> Self {
        Self(Value::text(name, Default::default()))
    }

    /// Whether a record may have it.
    pub fn admits(value: &Value) -> bool {
        match value {
            Value::Text(_) | Value::Number(_) | Value::Bool(_) | Value::Vector(_) => true,
            Value::List(list) if let Items::List(items) = list.items() => items.iter().all(Self::admits),
            Value::List(_) => true,
            _ => false,
        }
    }
}

/// Adding zero turns -0 into 0. Whole numbers differ only in their high bits, which this hasher mixes least.
#[inline(always)]
fn hash_number(number: f64, state: &mut impl Hasher) {
    (number + 0.0).to_bits().swap_bytes().hash(state);
}

/// A range may be too long to go through.
const MOST_ITEMS: usize = 1024;

/// The numbers of a list that holds nothing else, as the cell of a grid does.
#[inline(always)]
fn packed(value: &Value) -> Option<&[f64]> {
    if let Some(Items::Numbers(numbers)) = value.items() { Some(numbers) } else { None }
}

#[inline(always)]
fn hash(value: &Value, state: &mut impl Hasher) {
    match packed(value) {
        Some(numbers) => numbers.iter().take(MOST_ITEMS).for_each(|number| hash_number(*number, state)),
        None => hash_unpacked(value, state),
    }
}

fn hash_unpacked(value: &Value, state: &mut impl Hasher) {
    match value {
        Value::Text(text) => str::hash(text, state),
        Value::Number(number) | Value::Angle(number) => hash_number(*number, state),
        Value::Bool(truth) => truth.hash(state),
        Value::Node(node) => Rc::as_ptr(node).hash(state),
        Value::Moved(moved) => Rc::as_ptr(moved).hash(state),
        Value::Record(record) => {
            let of_each = record.values.iter().map(|own| FxBuildHasher.hash_one(Key(own.clone())));
            of_each.fold(0, u64::wrapping_add).hash(state);
        }
        _ => value.items().into_iter().flat_map(|items| items.iter().take(MOST_ITEMS)).for_each(|it| hash(&it, state)),
    }
}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        hash(&self.0, state);
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        arithmetic::is_equal(&self.0, &other.0)
    }
}

impl Eq for Key {}

/// Finds a key without a copy of it.
struct Borrowed<'a>(&'a Value);

impl Hash for Borrowed<'_> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        hash(self.0, state);
    }
}

impl Equivalent<Key> for Borrowed<'_> {
    #[inline(always)]
    fn equivalent(&self, key: &Key) -> bool {
        match (packed(self.0), packed(&key.0)) {
            (Some(own), Some(other)) => own == other,
            _ => arithmetic::is_equal(self.0, &key.0),
        }
    }
}

/// Finds a key that is a string, without making one.
#[derive(Hash)]
struct Name<'a>(&'a str);

impl Equivalent<Key> for Name<'_> {
    fn equivalent(&self, key: &Key) -> bool {
        key.0.as_str() == Some(self.0)
    }
}
