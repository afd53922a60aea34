//! Strings, which are counted and cut by character.

use super::{Fault, Limits, Outcome, Value};
use crate::language::diag::words::grouped;
use crate::language::source::Span;
use std::cell::Cell;
use std::ops::{Deref, Range};
use std::rc::Rc;

#[derive(Clone)]
pub struct Text {
    bytes: String,
    /// As a path, it is relative to the file that holds this.
    pub written: Span,
    characters: usize,
    /// The character that was last looked for, and its first byte. A loop over its places goes on from there.
    bookmark: Cell<(usize, usize)>,
}

thread_local! {
    static ASCII: [Rc<Text>; 128] = std::array::from_fn(|code| Text::new(char::from(code as u8).into(), Span::default()));
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.bytes
    }
}

impl Text {
    fn new(bytes: String, written: Span) -> Rc<Self> {
        Rc::new(Self { characters: bytes.chars().count(), bytes, written, bookmark: Cell::default() })
    }

    /// Refuses a string of so many bytes if that is past the limit.
    pub fn check_length(bytes: usize) -> Outcome<()> {
        if bytes <= Limits::TEXT {
            return Ok(());
        }
        let message = format!("a string would be longer than the limit of {} bytes", grouped(Limits::TEXT as u64));
        Err(Fault::overrun(message, "check that the loop ends"))
    }

    pub fn count(&self) -> usize {
        self.characters
    }

    #[inline]
    pub fn append(&mut self, more: &Self) {
        match *more.as_bytes() {
            [letter] => self.bytes.push(char::from(letter % 128)),
            _ => self.bytes.push_str(more),
        }
        self.characters += more.characters;
    }

    /// Keeps the first characters.
    pub fn truncate(&mut self, count: usize) {
        let earlier = self.bookmark.get();
        let end = self.offset_of(count);
        self.bytes.truncate(end);
        self.characters = count;
        self.bookmark.set(earlier.min((count, end)));
    }

    /// A character of a string that is all ASCII.
    #[inline]
    pub fn ascii_at(&self, place: usize) -> Option<Rc<Self>> {
        (self.characters == self.len())
            .then(|| ASCII.with(|all| all[usize::from(self.as_bytes()[place] % 128)].clone()))
    }

    pub fn character(&self, place: usize) -> Value {
        let start = self.offset_of(place);
        match self.as_bytes()[start] {
            code @ 0..128 => Value::Text(ASCII.with(|all| all[usize::from(code)].clone())),
            _ => self.slice(place..place + 1),
        }
    }

    pub fn slice(&self, places: Range<usize>) -> Value {
        Value::text(&self.bytes[self.offset_of(places.start)..self.offset_of(places.end)], self.written)
    }

    /// How many characters have to be passed to find one.
    pub fn way_to(&self, place: usize) -> usize {
        self.nearest_known(place).0.abs_diff(place)
    }

    fn nearest_known(&self, place: usize) -> (usize, usize) {
        if self.characters == self.len() {
            return (place, place);
        }
        let known = [self.bookmark.get(), (0, 0), (self.characters, self.len())];
        known.into_iter().min_by_key(|(own, _)| own.abs_diff(place)).unwrap_or_default()
    }

    /// Where a character starts. The place after the last is the end.
    fn offset_of(&self, place: usize) -> usize {
        let (known, start) = self.nearest_known(place);
        let offset = if place >= known {
            start + self.bytes[start..].chars().take(place - known).map(char::len_utf8).sum::<usize>()
        } else {
            start - self.bytes[..start].chars().rev().take(known - place).map(char::len_utf8).sum::<usize>()
        };
        self.bookmark.set((place, offset));
        offset
    }
}

impl Value {
    pub fn text(text: impl Into<String>, written: Span) -> Self {
        Self::Text(Text::new(text.into(), written))
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}
