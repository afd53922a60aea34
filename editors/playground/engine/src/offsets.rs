//! The editor counts UTF-16 units, and rts counts bytes.

use rts::language::diag::Fix;
use rts::language::source::Span;
use serde_json::{Value, json};

/// Where each character that is not ASCII ends: in bytes, and in units.
pub struct Offsets(Vec<(u32, u32)>);

impl Offsets {
    pub fn of(text: &str) -> Self {
        let mut units = 0;
        let end_of = |(start, character): (usize, char)| {
            units += character.len_utf16() as u32;
            (!character.is_ascii()).then_some(((start + character.len_utf8()) as u32, units))
        };
        Self(std::iter::once((0, 0)).chain(text.char_indices().filter_map(end_of)).collect())
    }

    pub fn units(&self, offset: u32) -> u32 {
        let (bytes, units) = self.0[self.0.partition_point(|(bytes, _)| *bytes <= offset) - 1];
        units + (offset - bytes)
    }

    /// The offset must not lie within a character, which an editor's cursor never does.
    pub fn bytes(&self, offset: u32) -> u32 {
        let (bytes, units) = self.0[self.0.partition_point(|(_, units)| *units <= offset) - 1];
        bytes + (offset - units)
    }

    pub fn range(&self, span: Span) -> Value {
        json!({ "from": self.units(span.start), "to": self.units(span.end) })
    }

    pub fn edit(&self, Fix { span, text }: &Fix) -> Value {
        json!({ "from": self.units(span.start), "to": self.units(span.end), "insert": text })
    }
}
