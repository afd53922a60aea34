//! A script as the editor sees it, and the ways about it.

use super::definitions::Definition;
use super::levels::{Layout, Level, Word};
use super::skeleton;
use crate::language::eval::Sight;
use crate::language::library;
use crate::language::source::{Source, Span};
use crate::language::syntax::scan::{Class, KEYWORDS};
use crate::language::value::{Decode, FileError, Kind, Limits, source_of};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

/// Words, levels and definitions are named by their indices.
pub struct Sketch {
    pub source: Arc<Source>,
    pub(super) words: Vec<Word>,
    pub(super) levels: Vec<Level>,
    pub(super) comments: Vec<Span>,
    /// In the order of their words.
    pub(super) definitions: Vec<Definition>,
    pub(super) sight: Sight,
}

impl Decode for Sketch {
    const MOST_BYTES: u64 = Limits::SCRIPT_BYTES;

    fn decode(bytes: Vec<u8>, path: &Path) -> Result<Self, FileError> {
        Ok(Self::new(Arc::new(source_of(&bytes, path))))
    }
}

impl Sketch {
    pub fn new(source: Arc<Source>) -> Self {
        let Layout { words, levels, comments, .. } = Layout::of(&source.text);
        let mut sketch = Self { source, words, levels, comments, definitions: Vec::new(), sight: Sight::default() };
        (sketch.definitions, sketch.sight) = skeleton::resolve(&sketch);
        sketch
    }

    /// Empty past either end of the file.
    pub(super) fn text(&self, word: usize) -> &str {
        self.words.get(word).map_or("", |word| &self.source.text[word.span.range()])
    }

    pub(super) fn text_before(&self, word: usize) -> &str {
        self.text(word.wrapping_sub(1))
    }

    pub(super) fn is_name(&self, word: usize) -> bool {
        self.words.get(word).is_some_and(|word| word.class == Class::Name) && !KEYWORDS.contains(&self.text(word))
    }

    /// Whether nothing stands between this word and the next.
    pub(super) fn touches_next(&self, word: usize) -> bool {
        matches!(self.words.get(word..), Some([this, next, ..]) if this.span.end == next.span.start)
    }

    pub(super) fn is_member(&self, word: usize) -> bool {
        self.text_before(word) == "." && self.touches_next(word - 1)
    }

    pub(super) fn is_called(&self, word: usize) -> bool {
        self.text(word + 1) == "(" && self.touches_next(word)
    }

    /// Whether this is the `name` of `name: value`.
    pub(super) fn is_label(&self, word: usize) -> bool {
        self.is_name(word) && self.text(word + 1) == ":"
    }

    /// The level that a word opens.
    pub(super) fn opened_by(&self, word: usize) -> Option<usize> {
        self.words.get(word)?.inner.filter(|level| self.levels[*level].open == Some(word))
    }

    /// The level of the node whose kind this word names.
    pub(super) fn node_named(&self, word: usize) -> Option<usize> {
        self.opened_by(word + 1).filter(|level| self.levels[*level].is_node)
    }

    pub(super) fn kind_of(&self, level: usize) -> Option<&'static Kind> {
        library::kind(self.text_before(self.levels[level].open.filter(|_| self.levels[level].is_node)?))
    }

    /// A level, and those round it.
    pub(super) fn outwards(&self, level: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(level), |level| Some(self.words[self.levels[*level].open?].level))
    }

    /// The statement, field or item that a word is in.
    pub(super) fn entry_of(&self, word: usize) -> Range<usize> {
        let Word { level, entry, .. } = self.words[word];
        entry.map_or(word..word + 1, |entry| self.levels[level].entries[entry].clone())
    }

    /// The last entry of a level that starts at or before an offset.
    pub(super) fn entry_before(&self, level: usize, offset: u32) -> Option<Range<usize>> {
        let entries = &self.levels[level].entries;
        entries[..entries.partition_point(|entry| self.words[entry.start].span.start <= offset)].last().cloned()
    }

    /// These words, without what their brackets hold.
    pub(super) fn outermost(&self, words: Range<usize>) -> impl Iterator<Item = usize> {
        let next = |word: &usize| Some(self.opened_by(*word).map_or(word + 1, |level| self.levels[level].after));
        std::iter::successors(Some(words.start), next).take_while(move |word| *word < words.end)
    }

    pub(super) fn span_of(&self, words: Range<usize>) -> Span {
        self.words[words.start].span.to(self.words[words.end - 1].span)
    }

    /// Whether a value must follow this word.
    pub(super) fn wants_more(&self, word: usize) -> bool {
        self.words[word].class == Class::Sign && !matches!(self.text(word), "," | ";")
    }

    /// The last offset at which typing adds to an entry.
    pub(super) fn reach(&self, entry: Range<usize>) -> u32 {
        let last = entry.end - 1;
        let is_open = self.wants_more(last)
            || self.opened_by(last).is_some()
            || self.words[last].level != self.words[entry.start].level;
        match self.words.get(entry.end) {
            _ if !is_open => self.words[last].span.end,
            Some(next) if next.class == Class::Name => next.span.start - 1,
            Some(next) => next.span.start,
            None => self.source.text.len() as u32,
        }
    }

    /// The last word that starts before an offset.
    pub(super) fn word_before(&self, offset: u32) -> Option<usize> {
        self.words.partition_point(|word| word.span.start < offset).checked_sub(1)
    }

    /// The name or string that the cursor is in or beside.
    pub(super) fn word_at(&self, offset: u32) -> Option<usize> {
        let fits = |word: &usize| {
            matches!(self.words[*word].class, Class::Name | Class::Text) && offset <= self.words[*word].span.end
        };
        self.word_before(offset + 1).filter(fits).or(self.word_before(offset).filter(fits))
    }

    /// The innermost level that holds an offset.
    pub(super) fn level_at(&self, offset: u32) -> usize {
        let Some(word) = self.word_before(offset) else { return 0 };
        let next = self.words.get(word + 1).filter(|next| next.span.start == offset && next.class == Class::Name);
        let start = next.map_or(self.opened_by(word).unwrap_or(self.words[word].level), |next| next.level);
        self.outwards(start).find(|level| offset <= self.levels[*level].inside.end).unwrap_or(0)
    }

    pub(super) fn is_in_comment(&self, offset: u32) -> bool {
        self.comments[..self.comments.partition_point(|comment| comment.start < offset)].last().is_some_and(|comment| {
            offset < comment.end || offset == comment.end && self.source.text[comment.range()].starts_with("//")
        })
    }
}
