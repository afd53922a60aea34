//! Lists, and one way to read lists, vectors and ranges.

use super::Value;
use crate::tracer::tape::Term;
use glam::DVec3;
use smallvec::SmallVec;
use std::cell::Cell;
use std::rc::Rc;

#[derive(Clone, Default)]
pub struct List {
    items: Vec<Value>,
    weight: u64,
    depth: u32,
    /// How many of its items are.
    placeable: u32,
    /// Whether `keyframes` has found it sound, and it has not changed since.
    pub is_keyed: Cell<bool>,
}

impl List {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { items: Vec::with_capacity(capacity), ..Self::default() }
    }

    #[inline]
    pub fn push(&mut self, item: Value) {
        self.count(&item);
        self.items.push(item);
    }

    /// Puts an item in the place of another, and gives that.
    pub fn replace(&mut self, index: usize, item: Value) -> Value {
        self.count(&item);
        let old = std::mem::replace(&mut self.items[index], item);
        self.discount(&old);
        old
    }

    pub fn truncate(&mut self, length: usize) {
        while self.items.len() > length
            && let Some(last) = self.items.pop()
        {
            self.discount(&last);
        }
    }

    #[inline]
    fn discount(&mut self, item: &Value) {
        self.weight -= item.weight();
        self.placeable -= u32::from(item.is_placeable());
    }

    pub fn is_placeable(&self) -> bool {
        self.placeable as usize == self.items.len()
    }

    #[inline]
    fn count(&mut self, item: &Value) {
        self.weight = self.weight.saturating_add(item.weight());
        self.depth = self.depth.max(item.depth());
        self.placeable += u32::from(item.is_placeable());
    }

    pub fn weight(&self) -> u64 {
        self.weight.saturating_add(1)
    }

    pub fn depth(&self) -> u32 {
        self.depth + 1
    }

    pub fn as_vector(&self) -> Option<DVec3> {
        let [Value::Number(x), Value::Number(y), Value::Number(z)] = self.items[..] else { return None };
        Some(DVec3::new(x, y, z))
    }
}

impl From<List> for Value {
    fn from(list: List) -> Self {
        list.as_vector().map_or_else(|| Self::List(Rc::new(list)), Self::Vector)
    }
}

impl FromIterator<Value> for Value {
    fn from_iter<T: IntoIterator<Item = Value>>(items: T) -> Self {
        let items = items.into_iter();
        let mut list = List::with_capacity(items.size_hint().0);
        items.for_each(|item| list.push(item));
        list.into()
    }
}

/// The items of a list, a vector or a range.
#[derive(Clone, Copy)]
pub enum Items<'a> {
    List(&'a [Value]),
    Vector(&'a DVec3),
    Range(f64, u64),
}

impl<'a> Items<'a> {
    #[inline]
    pub fn len(self) -> usize {
        match self {
            Self::List(items) => items.len(),
            Self::Vector(_) => 3,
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
            Self::Vector(vector) => Value::Number(vector[index]),
            Self::Range(start, _) => Value::Number(start + index as f64),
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
            Self::List(list) => Items::List(&list.items),
            Self::Vector(vector) => Items::Vector(vector),
            Self::Range(start, count) => Items::Range(*start, *count),
            _ => return None,
        })
    }

    /// How many items a list has, or characters a string.
    #[inline]
    pub fn count(&self) -> Option<usize> {
        if let Self::Text(text) = self { Some(text.count()) } else { self.items().map(Items::len) }
    }

    /// One of those.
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
            let items = vector.to_array().map(Self::Number).into();
            *self = Self::List(Rc::new(List { items, weight: 3, ..List::default() }));
        }
        let Self::List(list) = self else { return None };
        let result = change(Rc::make_mut(list));
        list.is_keyed.set(false);
        if let Some(vector) = list.as_vector() {
            *self = Self::Vector(vector);
        }
        Some(result)
    }
}
