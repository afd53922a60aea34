//! Lists, and one way to read lists, vectors and ranges.

use super::{Limits, Value};
use crate::tracer::tape::Term;
use glam::DVec3;
use smallvec::SmallVec;
use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

#[derive(Clone, Default)]
pub struct List {
    store: Store,
    /// Whether `keyframes` has found it sound, and it has not changed since.
    pub is_keyed: Cell<bool>,
}

/// Numbers and bools are packed while a list holds nothing else, which makes it a quarter of the size or less.
#[derive(Clone)]
pub enum Store {
    /// With the room that is wanted once the kind of its items is known.
    Empty(usize),
    Numbers(SmallVec<[f64; 4]>),
    Bools(Vec<bool>),
    Values(Values),
}

#[derive(Clone, Default)]
pub struct Values {
    items: Vec<Value>,
    weight: u64,
    depth: u32,
    /// How many of its items a statement could place.
    placeable: u32,
}

impl Default for Store {
    fn default() -> Self {
        Self::Empty(0)
    }
}

impl Values {
    #[inline(always)]
    pub fn items(&self) -> &[Value] {
        &self.items
    }

    /// An item, to be changed only in ways that leave its kind, its weight and its depth as they are.
    #[inline(always)]
    pub fn alike_mut(&mut self, index: usize) -> &mut Value {
        &mut self.items[index]
    }

    #[inline]
    fn count(&mut self, item: &Value) {
        self.weight = self.weight.saturating_add(item.weight());
        self.depth = self.depth.max(item.depth());
        self.placeable += u32::from(item.is_placeable());
    }

    #[inline]
    fn discount(&mut self, item: &Value) {
        self.weight -= item.weight();
        self.placeable -= u32::from(item.is_placeable());
    }

    #[inline]
    fn push(&mut self, item: Value) {
        self.count(&item);
        self.items.push(item);
    }

    /// Adds a number to an item, if that is a packed list of more than three which nothing else holds.
    #[inline(always)]
    pub fn push_within(&mut self, index: usize, number: f64) -> Option<()> {
        let Value::List(inner) = &mut self.items[index] else { return None };
        let Store::Numbers(numbers) = Rc::get_mut(inner)?.store_mut() else { return None };
        (numbers.len() > 3 && self.weight + 1 < Limits::ITEMS).then(|| numbers.push(number))?;
        self.weight += 1;
        Some(())
    }
}

impl List {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { store: Store::Empty(capacity), ..Self::default() }
    }

    /// Three of them must become a vector before they are a value.
    #[inline(always)]
    pub fn of_numbers(numbers: &[f64]) -> Rc<Self> {
        Rc::new(Self { store: Store::Numbers(SmallVec::from_slice(numbers)), is_keyed: false.into() })
    }

    /// As [`Self::of_numbers`] for the first `count`, with no call to copy them.
    #[inline(always)]
    pub fn of_few(numbers: [f64; 4], count: usize) -> Rc<Self> {
        Rc::new(Self { store: Store::Numbers(SmallVec::from_buf_and_len(numbers, count)), is_keyed: false.into() })
    }

    #[inline(always)]
    pub fn store(&self) -> &Store {
        &self.store
    }

    /// Whoever changes its length must see to it that three numbers become a vector.
    #[inline(always)]
    pub fn store_mut(&mut self) -> &mut Store {
        self.is_keyed.set(false);
        &mut self.store
    }

    #[inline(always)]
    pub fn items(&self) -> Items<'_> {
        match &self.store {
            Store::Empty(_) => Items::List(&[]),
            Store::Numbers(numbers) => Items::Numbers(numbers),
            Store::Bools(bools) => Items::Bools(bools),
            Store::Values(values) => Items::List(&values.items),
        }
    }

    #[inline]
    pub fn push(&mut self, item: Value) {
        match (self.store_mut(), item) {
            (Store::Numbers(numbers), Value::Number(number)) => numbers.push(number),
            (Store::Bools(bools), Value::Bool(truth)) => bools.push(truth),
            (Store::Values(values), item) => values.push(item),
            (&mut Store::Empty(room), item @ Value::Number(_)) => {
                self.begin(Store::Numbers(SmallVec::with_capacity(room)), item)
            }
            (&mut Store::Empty(room), item @ Value::Bool(_)) => {
                self.begin(Store::Bools(Vec::with_capacity(room)), item)
            }
            (_, item) => self.unpacked().push(item),
        }
    }

    #[inline(never)]
    fn begin(&mut self, store: Store, first: Value) {
        self.store = store;
        self.push(first);
    }

    /// Makes it able to hold anything.
    fn unpacked(&mut self) -> &mut Values {
        let room = match &self.store {
            Store::Empty(room) => Some(*room),
            Store::Numbers(numbers) => Some(numbers.capacity()),
            Store::Bools(bools) => Some(bools.capacity()),
            Store::Values(_) => None,
        };
        if let Some(room) = room {
            let mut values = Values { items: Vec::with_capacity(room), ..Values::default() };
            self.items().iter().for_each(|item| values.push(item));
            self.store = Store::Values(values);
        }
        let Store::Values(values) = self.store_mut() else { unreachable!("it has just been unpacked") };
        values
    }

    /// Puts an item in the place of another, and gives that.
    #[inline]
    pub fn replace(&mut self, index: usize, item: Value) -> Value {
        match (self.store_mut(), item) {
            (Store::Numbers(numbers), Value::Number(number)) => {
                Value::Number(std::mem::replace(&mut numbers[index], number))
            }
            (Store::Bools(bools), Value::Bool(truth)) => Value::Bool(std::mem::replace(&mut bools[index], truth)),
            (_, item) => {
                let values = self.unpacked();
                values.count(&item);
                let old = std::mem::replace(&mut values.items[index], item);
                values.discount(&old);
                old
            }
        }
    }

    pub fn reverse(&mut self) {
        match self.store_mut() {
            Store::Empty(_) => {}
            Store::Numbers(numbers) => numbers.reverse(),
            Store::Bools(bools) => bools.reverse(),
            Store::Values(values) => values.items.reverse(),
        }
    }

    pub fn truncate(&mut self, length: usize) {
        match self.store_mut() {
            Store::Empty(_) => {}
            Store::Numbers(numbers) => numbers.truncate(length),
            Store::Bools(bools) => bools.truncate(length),
            Store::Values(values) => {
                while values.items.len() > length
                    && let Some(last) = values.items.pop()
                {
                    values.discount(&last);
                }
            }
        }
    }

    #[inline]
    pub fn is_placeable(&self) -> bool {
        self.items().len() == if let Store::Values(values) = &self.store { values.placeable as usize } else { 0 }
    }

    #[inline(always)]
    pub fn weight(&self) -> u64 {
        if let Store::Values(values) = &self.store {
            values.weight.saturating_add(1)
        } else {
            self.items().len() as u64 + 1
        }
    }

    #[inline]
    pub fn depth(&self) -> u32 {
        if let Store::Values(values) = &self.store { values.depth + 1 } else { 1 }
    }

    #[inline]
    fn as_vector(&self) -> Option<DVec3> {
        match self.items() {
            Items::Numbers(&[x, y, z]) | Items::List(&[Value::Number(x), Value::Number(y), Value::Number(z)]) => {
                Some(DVec3::new(x, y, z))
            }
            _ => None,
        }
    }
}

impl From<List> for Value {
    fn from(list: List) -> Self {
        list.as_vector().map_or_else(|| Self::List(Rc::new(list)), Self::Vector)
    }
}

impl FromIterator<Value> for List {
    fn from_iter<T: IntoIterator<Item = Value>>(items: T) -> Self {
        let items = items.into_iter();
        let mut list = Self::with_capacity(items.size_hint().0);
        items.for_each(|item| list.push(item));
        list
    }
}

impl FromIterator<Value> for Value {
    fn from_iter<T: IntoIterator<Item = Value>>(items: T) -> Self {
        List::from_iter(items).into()
    }
}

/// The items of a list, a vector or a range.
#[derive(Clone, Copy)]
pub enum Items<'a> {
    List(&'a [Value]),
    Numbers(&'a [f64]),
    Bools(&'a [bool]),
    Range(f64, u64),
}

impl<'a> Items<'a> {
    #[inline]
    pub fn len(self) -> usize {
        match self {
            Self::List(items) => items.len(),
            Self::Numbers(numbers) => numbers.len(),
            Self::Bools(bools) => bools.len(),
            Self::Range(_, count) => count as usize,
        }
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(self, index: usize) -> Value {
        match self {
            Self::List(items) => items[index].clone(),
            Self::Numbers(numbers) => Value::Number(numbers[index]),
            Self::Bools(bools) => Value::Bool(bools[index]),
            Self::Range(start, _) => Value::Number(start + index as f64),
        }
    }

    /// A stretch of them as a list of its own.
    pub fn copy(self, places: Range<usize>) -> List {
        let store = match self {
            Self::Numbers(numbers) => Store::Numbers(SmallVec::from_slice(&numbers[places])),
            Self::Bools(bools) => Store::Bools(bools[places].to_vec()),
            _ => return places.map(|place| self.get(place)).collect(),
        };
        List { store, ..List::default() }
    }

    /// The steps that copying so many of them is counted as.
    pub fn copying(self, count: usize) -> u64 {
        /// So many numbers stay in the processor's cache.
        const CACHED: usize = 1 << 16;
        match self {
            Self::Numbers(_) | Self::Bools(_) if count <= CACHED => count as u64 / 4,
            Self::Numbers(_) | Self::Bools(_) => count as u64,
            _ => 4 * count as u64,
        }
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + use<'a> {
        (0..self.len()).map(move |index| self.get(index))
    }
}

impl Value {
    #[inline]
    pub fn items(&self) -> Option<Items<'_>> {
        Some(match self {
            Self::List(list) => list.items(),
            Self::Vector(vector) => Items::Numbers(vector.as_ref()),
            Self::Range(start, count) => Items::Range(*start, *count),
            _ => return None,
        })
    }

    /// How many items a list has, or characters a string.
    #[inline]
    pub fn count(&self) -> Option<usize> {
        if let Self::Text(text) = self { Some(text.count()) } else { self.items().map(Items::len) }
    }

    /// An item of a list, or a character of a string.
    #[inline]
    pub fn item(&self, place: usize) -> Self {
        match self {
            Self::Text(text) => text.character(place),
            _ => self.items().map_or(Self::Nothing, |items| items.get(place)),
        }
    }

    pub fn is_list(&self) -> bool {
        matches!(self, Self::List(_) | Self::Vector(_))
    }

    /// The numbers of a vector of any length, known or not.
    pub fn terms(&self) -> Option<SmallVec<[Term; 4]>> {
        self.items().filter(|_| self.is_list())?.iter().map(|item| item.term()).collect()
    }

    pub fn from_terms(terms: impl IntoIterator<Item = Term>) -> Self {
        let terms: SmallVec<[Term; 4]> = terms.into_iter().collect();
        match terms[..] {
            [Term::Real(x), Term::Real(y), Term::Real(z)] => Self::Vector(DVec3::new(x, y, z)),
            _ => terms.into_iter().map(Self::from).collect(),
        }
    }

    /// Changes a list or a vector, in place if nothing else holds it.
    pub fn edit<T>(&mut self, change: impl FnOnce(&mut List) -> T) -> Option<T> {
        if let Self::Vector(vector) = *self {
            *self = Self::List(List::of_numbers(vector.as_ref()));
        }
        let Self::List(list) = self else { return None };
        let result = change(Rc::make_mut(list));
        if let Some(vector) = list.as_vector() {
            *self = Self::Vector(vector);
        }
        Some(result)
    }
}
