//! The names that a script defines, and what each is defined as.

use super::Sketch;
use crate::language::source::Span;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Let,
    Var,
    Param,
    Fn,
    /// Of a `fn` or a closure.
    Parameter,
    /// The variable of a `for`.
    Each,
    /// The name after `as`.
    Module,
    /// Of a record.
    Field,
}

pub struct Definition {
    pub word: usize,
    pub role: Role,
    /// The words of its statement, parameter or field.
    pub entry: Range<usize>,
}

impl Sketch {
    pub(super) fn defined_by(&self, word: usize) -> Option<usize> {
        self.definitions.binary_search_by_key(&word, |definition| definition.word).ok()
    }

    /// The word that the resolver gives by its span.
    pub(super) fn word_of(&self, span: Span) -> usize {
        self.words.partition_point(|word| word.span.start < span.start)
    }

    /// What an import of this file gets under a name.
    pub(super) fn export(&self, name: &str) -> Option<usize> {
        self.defined_by(self.word_of(self.sight.export(name)?))
    }

    pub(super) fn is_exported(&self, index: usize) -> bool {
        self.export(self.text(self.definitions[index].word)) == Some(index)
    }

    pub(super) fn exports(&self) -> impl Iterator<Item = usize> {
        (0..self.definitions.len()).filter(|index| self.is_exported(*index))
    }

    /// The words after the `=` or `:` that follows a defined name.
    pub(super) fn value_of(&self, index: usize) -> Option<Range<usize>> {
        let Definition { word, entry, role, .. } = &self.definitions[index];
        let has_one = *role != Role::Parameter && matches!(self.text(word + 1), "=" | ":") && word + 2 < entry.end;
        has_one.then(|| word + 2..entry.end)
    }

    /// The level of the parameters, if this is a `fn` or is defined as a closure.
    pub(super) fn parameters_of(&self, index: usize) -> Option<usize> {
        match self.definitions[index] {
            Definition { role: Role::Fn, word, .. } => self.opened_by(word + 1),
            _ => self.opened_by(self.value_of(index).filter(|value| self.text(value.start) == "|")?.start),
        }
    }

    /// The level of the node that this is defined as.
    pub(super) fn node_of(&self, index: usize) -> Option<usize> {
        self.node_named(self.value_of(index)?.start)
    }

    /// The definition that an entry of a level starts with: a parameter, or a field of a record.
    pub(super) fn entry_named(&self, level: usize, name: &str) -> Option<usize> {
        self.defined_by(self.levels[level].entries.iter().find(|entry| self.text(entry.start) == name)?.start)
    }
}
