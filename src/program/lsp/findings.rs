//! Reports in the protocol's form.

use super::buffers::identity;
use super::checker::Job;
use super::overlay::Scripts;
use super::positions;
use gen_lsp_types::{self as lsp, DiagnosticRelatedInformation, Location, Position, Range, TextEdit, Uri};
use rts::language::diag::{Code, Diagnostic, Label, Quote};
use rts::language::eval::Evaluation;
use rts::language::source::{Source, Sources, Span};
use rts::language::syntax::{Script, ast::StmtKind};
use rts::report::{fix_title, readable};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone)]
pub struct Finding {
    pub uri: Uri,
    pub diagnostic: lsp::Diagnostic,
    /// Its title, its file and its edit.
    pub fix: Option<(String, Uri, TextEdit)>,
}

impl Finding {
    pub fn of_panic(job: &Job, message: String) -> Self {
        Self { uri: job.main.uri.clone(), diagnostic: error(message), fix: None }
    }
}

fn error(message: String) -> lsp::Diagnostic {
    lsp::Diagnostic {
        range: Range::default(),
        severity: Some(lsp::DiagnosticSeverity::Error),
        code: None,
        code_description: None,
        source: Some("rts".into()),
        message: message.into(),
        tags: None,
        related_information: None,
        data: None,
    }
}

/// A report in an imported file stands there, and again where the main file leads to it.
pub fn of(evaluation: &Evaluation, job: &Job, scripts: &Scripts) -> Vec<Finding> {
    let sources = &evaluation.sources;
    let main = &job.main.source;
    let mut findings = Vec::new();
    let locate = |span: Span| {
        let (source, span) = sources.locate(span);
        job.buffers.location(source, span)
    };
    for report in &evaluation.reports {
        let Some(location) = locate(report.label.span) else { continue };
        let related = |label: &Label| Some(note(locate(label.span)?, &label.text));
        let quoted = report.quote.iter().filter_map(|quote| Some(note(of_quote(job, quote)?, "the file has this")));
        let notes: Vec<_> = report.related.iter().chain(&report.trace).filter_map(related).chain(quoted).collect();
        let text = format!("{}\nhelp: {}", readable(&report.message), readable(&report.help));
        let diagnostic = lsp::Diagnostic {
            range: location.range,
            severity: Some(if report.is_error() {
                lsp::DiagnosticSeverity::Error
            } else {
                lsp::DiagnosticSeverity::Warning
            }),
            code: Some(lsp::Code::String(report.code.name().into())),
            tags: (report.code == Code::Unused).then(|| vec![lsp::DiagnosticTag::Unnecessary]),
            related_information: (!notes.is_empty()).then_some(notes),
            ..error(text.clone())
        };
        let file = sources.locate(report.label.span).0;
        if !Arc::ptr_eq(file, main) {
            let span = call_in(main, report, sources).or_else(|| import_of(&job.main.script(), &file.path, scripts));
            let name = file.path.file_name().unwrap_or_default().display();
            let echo = lsp::Diagnostic {
                range: positions::range(main, span.unwrap_or_default()),
                message: format!("{name}:{}: {text}", location.range.start.line + 1).into(),
                related_information: Some(vec![note(location.clone(), &report.message)]),
                ..diagnostic.clone()
            };
            findings.push(Finding { uri: job.main.uri.clone(), diagnostic: echo, fix: None });
        }
        let fix = report.fix.as_ref().and_then(|fix| {
            let Location { uri, range } = locate(fix.span)?;
            Some((fix_title(fix, sources), uri, TextEdit { range, new_text: fix.text.clone() }))
        });
        findings.push(Finding { uri: location.uri, diagnostic, fix });
    }
    findings
}

fn note(location: Location, text: &str) -> DiagnosticRelatedInformation {
    DiagnosticRelatedInformation { location, message: readable(text) }
}

fn of_quote(job: &Job, quote: &Quote) -> Option<Location> {
    let start = Position::new(quote.line.saturating_sub(1) as u32, quote.column.saturating_sub(1) as u32);
    let end = Position::new(start.line, start.character + positions::units(&quote.marked));
    Some(Location { uri: job.buffers.uri(&quote.path)?, range: Range::new(start, end) })
}

/// The innermost step on the way to a report that is in the main file.
fn call_in(main: &Arc<Source>, report: &Diagnostic, sources: &Sources) -> Option<Span> {
    report
        .trace
        .iter()
        .map(|step| sources.locate(step.span))
        .find(|(source, _)| Arc::ptr_eq(source, main))
        .map(|(_, span)| span)
}

/// The first import of the main file that leads to another.
fn import_of(main: &Script, file: &Path, scripts: &Scripts) -> Option<Span> {
    let wanted = identity(file);
    let mut seen = HashSet::from([identity(&main.source.path)]);
    imports(main).find_map(|(span, first)| {
        let mut waiting = vec![first];
        while let Some(next) = waiting.pop() {
            if next == wanted {
                return Some(span);
            }
            if let Some(Some(script)) = scripts.get(&next).filter(|_| seen.insert(next)) {
                waiting.extend(imports(script).map(|(_, path)| path));
            }
        }
        None
    })
}

fn imports(script: &Script) -> impl Iterator<Item = (Span, PathBuf)> {
    script.file.statements.iter().filter_map(|statement| {
        let StmtKind::Import { path, .. } = statement.kind else { return None };
        Some((path, identity(&script.source.resolve(script.source.text[path.range()].trim_matches('"')))))
    })
}
