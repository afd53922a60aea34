//! Reports for the view's list and the editor's marks.

use crate::offsets::Offsets;
use crate::shelf::MAIN;
use rts::language::diag::{Diagnostic, Fix};
use rts::language::source::{Sources, Span};
use rts::report;
use serde_json::{Value, json};
use std::path::Path;

/// A span as one of the editor's script, if it lies there.
pub fn in_main(sources: &Sources, span: Span) -> Option<Span> {
    let (source, span) = sources.locate(span);
    (source.path == Path::new(MAIN)).then_some(span)
}

/// The playground has no flags, so advice to raise a limit by one is left out.
fn without_flags(help: &str) -> String {
    let clauses: Vec<&str> = help.split("; ").filter(|clause| !clause.contains("`--max-")).collect();
    report::readable(&if clauses.is_empty() { help.into() } else { clauses.join("; ") })
}

/// A report in an import is marked where the script leads to it, if it does.
pub fn describe(reports: &[Diagnostic], sources: &Sources, text: &str) -> Value {
    let offsets = Offsets::of(text);
    let describe_one = |report: &Diagnostic| {
        let labels = std::iter::once(&report.label).chain(&report.trace).filter(|_| report::has_place(report));
        let range = labels.filter_map(|label| in_main(sources, label.span)).next();
        let fix = report.fix.as_ref().and_then(|fix| {
            let edit = offsets.edit(&Fix { span: in_main(sources, fix.span)?, text: fix.text.clone() });
            Some(json!({ "title": report::fix_title(fix, sources), "edit": edit }))
        });
        let mut pieces = report::pieces(report, sources);
        pieces["help"] = without_flags(&report.help).into();
        pieces["range"] = range.map(|span| offsets.range(span)).into();
        pieces["fix"] = fix.into();
        pieces
    };
    reports.iter().map(describe_one).collect()
}
