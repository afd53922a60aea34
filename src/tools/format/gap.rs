//! What stands between two items or statements: comments, line ends and separators.

use crate::language::syntax::scan::{Class, Token, tokens};

/// The comments and line ends from `start` on.
pub fn blanks(text: &str, start: usize) -> impl Iterator<Item = Token<'_>> + Clone {
    tokens(text, start).take_while(|token| matches!(token.class, Class::Comment | Class::LineEnd))
}

#[derive(Default)]
pub struct Gap<'t> {
    /// Comments between the item before and its separator.
    pub attached: Vec<&'t str>,
    /// Comments that end the line of the item before.
    pub trailing: Vec<&'t str>,
    /// Lines of nothing but comments. An empty one is a blank line.
    pub lines: Vec<Vec<&'t str>>,
    /// Comments on the line of the item after.
    pub leading: Vec<&'t str>,
    pub has_line_end: bool,
    pub has_separator: bool,
    pub end: usize,
}

impl<'t> Gap<'t> {
    /// No item stands before the first gap of a sequence, and none after the last.
    pub fn read(text: &'t str, start: usize, is_first: bool, is_last: bool) -> Self {
        Self { end: start, ..Self::default() }.fill(text, is_first, is_last)
    }

    pub fn at_start(text: &'t str, is_last: bool) -> Self {
        Self { has_line_end: true, ..Self::default() }.fill(text, true, is_last)
    }

    fn fill(mut self, text: &'t str, is_first: bool, is_last: bool) -> Self {
        let mut line = Vec::new();
        for token in tokens(text, self.end) {
            match token.class {
                Class::Comment => line.push(token.text),
                Class::LineEnd => self.end_line(std::mem::take(&mut line), is_first),
                Class::Sign if matches!(token.text, "," | ";") => {
                    if !is_first && !self.has_line_end {
                        self.attached.append(&mut line);
                    }
                    self.has_separator = true;
                }
                _ => break,
            }
            self.end = token.span.end as usize;
        }
        if !is_last {
            self.leading = line;
        } else if self.has_line_end || line.last().is_some_and(|comment| comment.starts_with("//")) {
            self.end_line(line, is_first);
            self.lines.pop_if(|line| line.is_empty());
        } else {
            self.attached.append(&mut line);
        }
        self
    }

    fn end_line(&mut self, line: Vec<&'t str>, is_first: bool) {
        if !std::mem::replace(&mut self.has_line_end, true) {
            self.trailing = line;
        } else if !line.is_empty() || self.lines.last().map_or(!is_first, |last| !last.is_empty()) {
            self.lines.push(line);
        }
    }

    pub fn needs_line_end(&self) -> bool {
        !self.trailing.is_empty() || !self.lines.is_empty()
    }

    /// Whether there is nothing in it to keep.
    pub fn is_plain(&self) -> bool {
        !self.needs_line_end() && self.attached.is_empty() && self.leading.is_empty()
    }
}
