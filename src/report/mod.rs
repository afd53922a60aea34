//! Lays mistakes out: through miette for a terminal, in pieces for a page, and as JSON for tools.

mod excerpt;
mod pieces;

pub use pieces::pieces;

use crate::language::diag::words::{self, printable};
use crate::language::diag::{Diagnostic, Fix, Label, Quote, Severity};
use crate::language::source::{Sources, Span};
use excerpt::Excerpt;
use miette::{GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteDiagnostic};
use serde_json::{Value, json};
use std::path::Path;
use std::sync::Arc;

/// What is said above a quote.
const QUOTED: &str = "the file has this";

/// A mistake on the command line has no place in a file.
pub fn has_place(report: &Diagnostic) -> bool {
    report.label.span != Span::default()
}

/// A message quotes names and strings, which may be of any length.
pub fn readable(message: &str) -> String {
    const END: usize = 400;
    if message.len() <= 2 * END {
        return printable(message);
    }
    let (head, tail) = (message.floor_char_boundary(END), message.ceil_char_boundary(message.len() - END));
    printable(&format!("{}…{}", &message[..head], &message[tail..]))
}

/// What a fix does, for the button that applies it.
pub fn fix_title(fix: &Fix, sources: &Sources) -> String {
    match (words::excerpt(sources.text(fix.span).trim()), words::excerpt(fix.text.trim())) {
        (old, new) if old.is_empty() => format!("Insert `{new}`"),
        (old, new) if new.is_empty() => format!("Remove `{old}`"),
        (old, new) => format!("Replace `{old}` with `{new}`"),
    }
}

pub fn text(report: &Diagnostic, sources: &Sources, color: bool) -> String {
    let severity = if report.is_error() { miette::Severity::Error } else { miette::Severity::Warning };
    let head = MietteDiagnostic::new(readable(&report.message)).with_code(report.code.name()).with_severity(severity);
    let head = head.with_help(readable(&report.help));
    if !has_place(report) {
        return draw(head, None, color);
    }
    let file = sources.locate(report.label.span).0;
    let (here, elsewhere): (Vec<&Label>, Vec<&Label>) = std::iter::once(&report.label)
        .chain(&report.related)
        .partition(|label| Arc::ptr_eq(sources.locate(label.span).0, file));
    let mut text = draw(head, Some(Excerpt::new(&here, sources)), color);
    if let Some(quote) = &report.quote {
        let note = MietteDiagnostic::new(QUOTED).with_severity(miette::Severity::Advice);
        text += &draw(note, Some(Excerpt::quoting(quote)), color);
    }
    for label in elsewhere {
        let note = MietteDiagnostic::new(printable(&label.text)).with_severity(miette::Severity::Advice);
        text += &draw(note, Some(Excerpt::new(&[&Label { span: label.span, text: String::new() }], sources)), color);
    }
    for step in &report.trace {
        text += &printable(&format!("  {}: {}\n", sources.place(step.span.start), readable(&step.text)));
    }
    text
}

fn draw(head: MietteDiagnostic, excerpt: Option<(Excerpt, Vec<LabeledSpan>)>, color: bool) -> String {
    let theme = if color { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
    let handler =
        GraphicalReportHandler::new_themed(theme).with_links(false).with_wrap_lines(false).with_context_lines(1);
    let report = match excerpt {
        None => miette::Report::new(head),
        Some((excerpt, labels)) => miette::Report::new(head.with_labels(labels)).with_source_code(excerpt),
    };
    let mut text = String::new();
    // Writing to a string fails only for a span outside the excerpt, and what was written by then is still of use.
    let _ = handler.render_report(&mut text, report.as_ref());
    text.replacen("\n\n", "\n", 1)
}

/// `scene` stands in for the file of a report that has no place.
pub fn json(report: &Diagnostic, sources: &Sources, scene: &Path) -> Value {
    let place = |span: Span| {
        let (source, span) = sources.locate(span);
        let ((line, column), (end_line, end_column)) = (source.position(span.start), source.position(span.end));
        json!({ "file": source.path.to_string_lossy(), "line": line, "column": column, "end_line": end_line, "end_column": end_column })
    };
    let with_text = |span: Span, text: &str| {
        let mut object = place(span);
        object["text"] = text.into();
        object
    };
    let labels = |labels: &[Label]| labels.iter().map(|label| with_text(label.span, &label.text)).collect::<Vec<_>>();
    let quoted = |Quote { path, line, column, marked, .. }: &Quote| {
        let end = column + marked.chars().count();
        json!({ "file": path.to_string_lossy(), "line": line, "column": column, "end_line": line, "end_column": end, "text": QUOTED })
    };
    let mut object = if has_place(report) {
        place(report.label.span)
    } else {
        json!({ "file": scene.to_string_lossy(), "line": 1, "column": 1 })
    };
    object["severity"] = if report.severity == Severity::Error { "error" } else { "warning" }.into();
    object["code"] = report.code.name().into();
    object["message"] = report.message.as_str().into();
    object["help"] = report.help.as_str().into();
    object["related"] = report.quote.as_deref().map(quoted).into_iter().chain(labels(&report.related)).collect();
    object["trace"] = labels(&report.trace).into();
    object["fix"] = report.fix.as_ref().map_or(Value::Null, |fix| with_text(fix.span, &fix.text));
    object
}
