//! The protocol counts lines, and UTF-16 units within them. rts counts bytes.

use gen_lsp_types::{Position, Range};
use rts::language::source::{Source, Span};

pub fn units(text: &str) -> u32 {
    (if text.is_ascii() { text.len() } else { text.encode_utf16().count() }) as u32
}

pub fn position(source: &Source, offset: u32) -> Position {
    let offset = source.text.floor_char_boundary(offset as usize);
    let line = source.line_of(offset as u32);
    let within = source.line(line).range();
    Position::new(line as u32, units(&source.text[within.start..offset.min(within.end)]))
}

pub fn range(source: &Source, span: Span) -> Range {
    Range::new(position(source, span.start), position(source, span.end))
}

/// A position past the end of its line, or of the file, means that end.
pub fn offset(source: &Source, position: Position) -> u32 {
    let line = source.line(position.line as usize);
    let mut passed = 0;
    let is_past = |(_, c): &(usize, char)| {
        passed += c.len_utf16();
        passed > position.character as usize
    };
    source.text[line.range()].char_indices().find(is_past).map_or(line.end, |(index, _)| line.start + index as u32)
}

/// Whether a position lies between the two units of one character. Its [`offset`] is then that character's.
pub fn splits_a_pair(source: &Source, position: Position) -> bool {
    let line = &source.text[source.line(position.line as usize).range()];
    line.encode_utf16().nth(position.character as usize).is_some_and(|unit| (0xdc00..0xe000).contains(&unit))
}

pub fn span(source: &Source, range: Range) -> Span {
    let (start, end) = (offset(source, range.start), offset(source, range.end));
    Span { start: start.min(end), end: start.max(end) }
}
