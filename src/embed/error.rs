//! Reports as a Rust error.

use crate::language::diag::{Code, Diagnostic};
use crate::language::source::Sources;
use crate::report;

/// What went wrong, as the reports that the `rts` command would print.
pub struct Error(pub(super) String);

impl Error {
    /// For a mistake of the caller's, which has no place in a script.
    pub(super) fn usage(message: impl Into<String>, help: &str) -> Self {
        Self::of(&[Diagnostic::error(Code::Usage, message, help)], &Sources::default())
    }

    pub(super) fn of(reports: &[Diagnostic], sources: &Sources) -> Self {
        Self(reports.iter().map(|one| report::text(one, sources, false)).collect())
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

/// As it is displayed, so that `main` and `unwrap` show a readable report.
impl std::fmt::Debug for Error {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
