//! What is said of a meaning, in Markdown.

use super::Sketch;
use super::definitions::Role;
use super::meaning::Meaning;
use crate::language::diag::words::excerpt;
use crate::language::value::Field;
use crate::tools::reference;

/// A definition is quoted up to this many lines, each of this many characters.
const MOST_QUOTED: (usize, usize) = (12, 120);

pub fn code(text: &str) -> String {
    format!("```rts\n{text}\n```")
}

/// As `radius: 1`, or just the name if it has no fixed default.
pub fn with_default(field: &Field) -> String {
    field.preset.value().map_or(field.name.into(), |value| format!("{}: {}", field.name, value.show()))
}

/// Its text, what it takes, and its default.
pub fn field(field: &Field) -> String {
    let default =
        reference::default(field).map_or("It must be given.".into(), |default| format!("Default: {default}."));
    format!("{} Takes {}. {default}", field.doc, reference::takes(field)).trim_start().into()
}

pub fn keyword(word: &str) -> Option<String> {
    let entry = reference::keywords::entries().find(|entry| entry.name == word)?;
    Some(format!("{}\n\n{}", code(&entry.form), entry.doc))
}

impl Meaning {
    /// One line of code.
    pub fn heading(&self) -> String {
        match self {
            Self::Defined(home, index) => excerpt(&home.quote(*index)),
            Self::File(file) => file.source.path.display().to_string(),
            Self::Kind(kind) => format!("{} {{ … }}", kind.name),
            Self::Field(_, field) => with_default(field),
            Self::Function(function) => function.signature(),
            Self::Constant(constant) => reference::form_of(constant),
        }
    }

    /// All that is said below the heading.
    pub fn text(&self) -> String {
        match self {
            Self::Defined(home, index) => home.comment(*index),
            Self::File(_) => String::new(),
            Self::Kind(kind) => {
                let line = |one: &Field| format!("- `{}`: {}\n", one.name, field(one));
                format!("{}\n\n{}\n{}", kind.doc, kind.fields.iter().map(line).collect::<String>(), code(kind.example))
            }
            Self::Field(_, one) => field(one),
            Self::Function(function) => format!("{}\n\n{}", function.doc, code(function.example)),
            Self::Constant(constant) => constant.doc.into(),
        }
    }
}

impl Sketch {
    /// A definition as it is written, without a `fn`'s body.
    pub(super) fn quote(&self, index: usize) -> String {
        let definition = &self.definitions[index];
        let head = self.parameters_of(index).filter(|_| definition.role == Role::Fn);
        let end = head.map_or(definition.entry.end, |parameters| self.levels[parameters].after);
        let mut lines = self.source.text[self.span_of(definition.entry.start..end).range()].lines();
        let clip = |line: &str| match line.char_indices().nth(MOST_QUOTED.1) {
            Some((end, _)) => format!("{}…", &line[..end]),
            None => line.into(),
        };
        let mut quoted: Vec<String> = lines.by_ref().take(MOST_QUOTED.0).map(clip).collect();
        quoted.extend(lines.next().map(|_| "…".into()));
        quoted.join("\n")
    }

    /// The comments on the lines just above a definition, or else the one at the end of its line.
    fn comment(&self, index: usize) -> String {
        let (source, definition) = (&self.source, &self.definitions[index]);
        let span = self.span_of(definition.entry.clone());
        let between = |from: u32, to: u32| &source.text[from as usize..to as usize];
        let (before, after) = self.comments.split_at(self.comments.partition_point(|other| other.start < span.start));
        let (mut above, mut start) = (Vec::new(), span.start);
        for comment in before.iter().rev() {
            let is_adjacent = source.line_of(comment.end) + 1 == source.line_of(start);
            let leads = || between(source.line(source.line_of(comment.start)).start, comment.start).trim().is_empty();
            if !is_adjacent || !between(comment.end, start).trim().is_empty() || !leads() {
                break;
            }
            above.push(comment);
            start = comment.start;
        }
        let next = after.get(after.partition_point(|other| other.start < span.end));
        let beside = next.filter(|next| between(span.end, next.start).chars().all(|c| " \t,;".contains(c)));
        let comments = if above.is_empty() { beside.into_iter().collect() } else { above };
        let lines = comments.into_iter().rev().map(|comment| match source.text[comment.range()].split_at(2) {
            ("//", text) => text.trim_start_matches('/').trim(),
            (_, text) => text.trim_end_matches("*/").trim(),
        });
        lines.collect::<Vec<_>>().join("\n")
    }
}
