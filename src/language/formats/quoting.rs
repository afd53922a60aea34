//! Quotes the place in a text file at which it is wrong.

use crate::language::diag::Quote;
use crate::language::value::FileError;
use std::ops::Range;

/// The bytes of a long line that are quoted on each side of the place's start.
const REACH: usize = 70;

impl Quote {
    /// `marked` is a range of the text's bytes, which starts in the line that has this number and begins at `line_start`.
    pub(super) fn of(text: &str, (line, line_start): (usize, usize), marked: Range<usize>) -> Self {
        let rest = &text.as_bytes()[marked.start..];
        let line_end = marked.start + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        let from = text.floor_char_boundary(marked.start.saturating_sub(REACH)).max(line_start);
        let to = text.ceil_char_boundary(marked.start + REACH).min(line_end);
        let before = if from > line_start { "…" } else { "" };
        let after = if to < line_end { "…" } else { "" };
        Self {
            path: Default::default(),
            line,
            column: text[line_start..marked.start].chars().count() + 1,
            before: format!("{before}{}", &text[from..marked.start]),
            marked: text[marked.start..marked.end.min(to)].into(),
            after: format!("{}{after}", &text[marked.end.min(to)..to]),
        }
    }

    /// For a reader that does not count its lines.
    pub(super) fn within(text: &str, marked: Range<usize>) -> Self {
        let earlier = &text[..marked.start];
        let line = 1 + earlier.matches(['\n', '\r']).count() - earlier.matches("\r\n").count();
        Self::of(text, (line, earlier.rfind(['\n', '\r']).map_or(0, |end| end + 1)), marked)
    }

    pub(super) fn flaw(self, reason: impl AsRef<str>, help: impl Into<String>) -> Box<FileError> {
        let error = FileError::new(format!("on line {}, {}", self.line, reason.as_ref()), help);
        Box::new(FileError { quote: Some(Box::new(self)), ..error })
    }
}
