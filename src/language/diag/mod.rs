//! Mistakes as data.

mod code;
pub mod words;

pub use code::Code;

use crate::language::source::Span;
use std::path::PathBuf;

/// After this many mistakes, rts stops looking for more.
pub const MOST_REPORTS: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug)]
pub struct Label {
    pub span: Span,
    pub text: String,
}

/// An edit that is certain to be what was meant.
#[derive(Clone, Debug)]
pub struct Fix {
    pub span: Span,
    pub text: String,
}

/// A piece of one line of a file that is no script, and may be too large to keep.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Quote {
    pub path: PathBuf,
    /// Where `marked` starts, both from 1.
    pub line: usize,
    pub column: usize,
    pub before: String,
    pub marked: String,
    pub after: String,
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: Code,
    pub message: String,
    /// The smallest thing that is wrong.
    pub label: Label,
    /// What to type.
    pub help: String,
    /// Other places that explain it.
    pub related: Vec<Label>,
    /// The calls, loops and imports that led here, the innermost first.
    pub trace: Vec<Label>,
    pub fix: Option<Fix>,
    /// The place in the file that the label names.
    pub quote: Option<Box<Quote>>,
}

impl Diagnostic {
    /// A mistake that has yet to be given its place.
    pub fn error(code: Code, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            code,
            message: message.into(),
            label: Label { span: Span::default(), text: String::new() },
            help: help.into(),
            related: Vec::new(),
            trace: Vec::new(),
            fix: None,
            quote: None,
        }
    }

    pub fn warning(code: Code, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, message, help) }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub fn at(mut self, span: Span) -> Self {
        self.label.span = span;
        self
    }

    pub fn helped(mut self, help: impl Into<String>) -> Self {
        self.help = help.into();
        self
    }

    /// Offers a word in place of the one that the label points at.
    pub fn suggesting(self, meant: &str) -> Self {
        self.helped(format!("did you mean `{meant}`?")).replaced_by(meant)
    }

    pub fn labelled(mut self, text: impl Into<String>) -> Self {
        self.label.text = text.into();
        self
    }

    pub fn also(mut self, span: Span, text: impl Into<String>) -> Self {
        self.related.push(Label { span, text: text.into() });
        self
    }

    pub fn fixed_by(mut self, span: Span, text: impl Into<String>) -> Self {
        self.fix = Some(Fix { span, text: text.into() });
        self
    }

    /// A fix that replaces what the label points at.
    pub fn replaced_by(self, text: impl Into<String>) -> Self {
        let span = self.label.span;
        self.fixed_by(span, text)
    }

    /// Moves every place from within one file to within all the sources.
    pub fn shifted(mut self, by: u32) -> Self {
        self.move_spans(|span| span.shifted(by));
        self
    }

    pub fn move_spans(&mut self, moved: impl Fn(Span) -> Span) {
        let labels = std::iter::once(&mut self.label).chain(&mut self.related).chain(&mut self.trace);
        labels.map(|label| &mut label.span).chain(self.fix.as_mut().map(|fix| &mut fix.span)).for_each(|span| {
            *span = moved(*span);
        });
    }
}
