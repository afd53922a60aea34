//! A report in pieces, which a page lays out for its own width.

use super::{QUOTED, has_place, readable};
use crate::language::diag::words::printable;
use crate::language::diag::{Diagnostic, Label};
use crate::language::source::Sources;
use serde_json::{Value, json};

/// The most bytes of a line that are shown before the marked text, of that, and after it.
const PIECE: usize = 120;

pub fn pieces(report: &Diagnostic, sources: &Sources) -> Value {
    let of_label = |Label { span, text }: &Label| {
        let (source, own) = sources.locate(*span);
        let line = source.line(source.line_of(own.start)).range();
        let start = (own.start as usize).min(line.end);
        let end = (own.end as usize).min(line.end);
        let parts = [line.start..start, start..end, end..line.end].map(|range| &source.text[range]);
        excerpt(&sources.place(span.start), parts, text)
    };
    let labels = std::iter::once(&report.label).chain(&report.related).filter(|_| has_place(report));
    let quote = report.quote.iter().map(|quote| {
        let place = format!("{}:{}", quote.path.display(), quote.line);
        excerpt(&place, [&quote.before, &quote.marked, &quote.after], QUOTED)
    });
    let step = |step: &Label| readable(&format!("{}: {}", sources.place(step.span.start), step.text));
    json!({
        "isError": report.is_error(),
        "message": readable(&report.message),
        "help": readable(&report.help),
        "excerpts": labels.map(of_label).chain(quote).collect::<Value>(),
        "trace": report.trace.iter().map(step).collect::<Value>(),
    })
}

fn excerpt(place: &str, [before, marked, after]: [&str; 3], label: &str) -> Value {
    let head = |text: &str| match text.floor_char_boundary(PIECE) {
        end if end < text.len() => format!("{}…", &text[..end]),
        _ => text.into(),
    };
    let before = match before.ceil_char_boundary(before.len().saturating_sub(PIECE)) {
        0 => before.trim_start().into(),
        start => format!("…{}", &before[start..]),
    };
    json!({
        "place": printable(place),
        "before": printable(&before),
        "marked": printable(&head(marked)),
        "after": printable(&head(after)),
        "label": readable(label),
    })
}
