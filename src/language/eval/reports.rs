//! The reports of one run, and the messages that both resolving and running raise.

use crate::language::diag::words::{excerpt, listing, nearest};
use crate::language::diag::{Code, Diagnostic, Label, MOST_REPORTS};
use crate::language::source::{Sources, Span};
use crate::language::value::{FileError, Kind};

/// A trace keeps this many steps at each end.
const TRACE_ENDS: usize = 3;

#[derive(Default)]
pub struct Reports {
    pub list: Vec<Diagnostic>,
    /// By report: the steps of its trace that were folded away.
    folded: Vec<usize>,
    /// How many it has been given, repeats included.
    pub offered: usize,
}

impl Reports {
    /// One place is reported once, however often it runs.
    pub fn add(&mut self, report: Diagnostic) {
        self.offered += 1;
        let is_same = |other: &Diagnostic| other.label.span == report.label.span && other.code == report.code;
        let is_repeat = self.list.iter().any(|other| is_same(other) && other.quote == report.quote);
        let alike = self.list.iter().filter(|other| other.severity == report.severity).count();
        if !is_repeat && alike < MOST_REPORTS {
            self.list.push(report);
            self.folded.push(0);
        }
    }

    pub fn has_errors(&self) -> bool {
        self.list.iter().any(Diagnostic::is_error)
    }

    pub fn is_full(&self) -> bool {
        self.list.iter().filter(|report| report.is_error()).count() >= MOST_REPORTS
    }

    /// Adds a step to the trace of each report from `first` on.
    #[cold]
    pub fn trace(&mut self, first: usize, span: Span, text: impl Fn() -> String) {
        for (report, folded) in self.list.iter_mut().zip(&mut self.folded).skip(first) {
            if report.trace.len() == 2 * TRACE_ENDS {
                report.trace.remove(TRACE_ENDS);
                *folded += 1;
            }
            report.trace.push(Label { span, text: text() });
        }
    }

    pub fn finish(mut self, sources: &Sources) -> Vec<Diagnostic> {
        for (report, folded) in self.list.iter_mut().zip(self.folded).filter(|(_, folded)| *folded > 0) {
            report.trace[TRACE_ENDS - 1].text +=
                &format!(" (and {} more)", crate::language::diag::words::grouped(folded as u64));
        }
        self.list.iter_mut().for_each(|report| report.move_spans(|span| sources.plain(span)));
        self.list.sort_by_key(|report| (!report.is_error(), report.label.span));
        self.list
    }
}

/// A word that is not among `known`: suggests the nearest, else lists them after `lead`.
pub fn misspelt(code: Code, message: String, word: &str, span: Span, known: &[&str], lead: &str) -> Diagnostic {
    let mistake = Diagnostic::error(code, message, format!("{lead} {}", listing(known, "and"))).at(span);
    match nearest(word, known.iter().copied()) {
        Some(meant) => mistake.suggesting(meant),
        None => mistake,
    }
}

pub fn missing_field(kind: &Kind, is_given: impl Fn(usize) -> bool) -> Option<Diagnostic> {
    let (_, field) = kind.fields.iter().enumerate().find(|(index, field)| field.is_required() && !is_given(*index))?;
    let message = format!("`{}` needs the field `{}`", kind.name, field.name);
    Some(Diagnostic::error(
        Code::MissingField,
        message,
        format!("add it, as in `{}: {}`", field.name, field.ty.example()),
    ))
}

pub fn slice_assigned() -> Diagnostic {
    let help =
        "make the whole anew, as in `v = [..v[..1], 0, 0, ..v[3..]]`; or assign one item at a time, as in `v[i] = 0`";
    Diagnostic::error(Code::BadIndex, "a slice cannot be assigned", help)
}

/// `span` is where the path is written.
pub fn unreadable(written: &str, error: &FileError, span: Span) -> Diagnostic {
    let shown = if written.len() > 300 { excerpt(written) } else { written.into() };
    let message = format!("`{shown}` cannot be read: {}", error.reason);
    let folder = &written[..written.rfind(['/', '\\']).map_or(0, |slash| slash + 1)];
    let help = error.meant.as_ref().map_or(error.help.clone(), |name| format!("did you mean `\"{folder}{name}\"`?"));
    Diagnostic { quote: error.quote.clone(), ..Diagnostic::error(Code::Unreadable, message, help).at(span) }
}
