//! The ways in which a command fails.

use rts::language::diag::{Code, Diagnostic};
use rts::language::eval::Evaluation;
use rts::language::source::Sources;
use rts::stderr;

/// What went wrong has been shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    Mistake,
    Usage,
    Interrupted,
}

pub type Done<T = ()> = Result<T, Failure>;

impl Failure {
    /// Shows a report that has no place in a scene.
    pub fn new(code: Code, message: impl Into<String>, help: impl Into<String>) -> Self {
        Box::new(Diagnostic::error(code, message, help)).into()
    }

    /// Why an evaluation gave no scene.
    pub fn of(evaluation: &Evaluation) -> Self {
        evaluation.reports.iter().find(|report| report.is_error()).map_or(Self::Interrupted, Self::caused_by)
    }

    fn caused_by(report: &Diagnostic) -> Self {
        if matches!(report.code, Code::BadSet | Code::Usage) { Self::Usage } else { Self::Mistake }
    }

    pub fn status(self) -> u8 {
        match self {
            Self::Mistake => 1,
            Self::Usage => 2,
            Self::Interrupted => 130,
        }
    }
}

impl From<Box<Diagnostic>> for Failure {
    fn from(mistake: Box<Diagnostic>) -> Self {
        stderr::show(std::slice::from_ref(&mistake), &Sources::default());
        Self::caused_by(&mistake)
    }
}
