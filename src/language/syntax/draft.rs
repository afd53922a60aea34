//! A working copy of a file, in which mistakes are written over. Every byte keeps its place.

use super::scan::HOLE;
use crate::language::diag::{Diagnostic, MOST_REPORTS};
use crate::language::source::Span;
use std::borrow::Cow;

pub struct Draft<'t> {
    pub original: &'t str,
    pub text: Cow<'t, str>,
    pub holes: Vec<Span>,
    pub mistakes: Vec<Diagnostic>,
    /// Some are typographic ones, so nothing can be told of what belongs together.
    pub has_lost_brackets: bool,
    /// The outermost brackets that hold more than a stretch of the text, in order.
    pub long_pairs: Vec<Span>,
}

impl<'t> Draft<'t> {
    pub fn new(original: &'t str) -> Self {
        Self {
            original,
            text: Cow::Borrowed(original),
            holes: Vec::new(),
            long_pairs: Vec::new(),
            mistakes: Vec::new(),
            has_lost_brackets: false,
        }
    }

    pub fn is_hopeless(&self) -> bool {
        self.mistakes.len() >= MOST_REPORTS || self.holes.len() >= 100 * MOST_REPORTS
    }

    /// `filler` takes one byte.
    pub fn fill(&mut self, span: Span, filler: char) {
        self.text.to_mut().replace_range(span.range(), &filler.to_string().repeat(span.range().len()));
    }

    pub fn punch(&mut self, span: Span) {
        self.fill(span, HOLE);
        self.holes.push(span);
    }
}
