//! Standard error, and the ways in which a command fails.

use crate::diag::{Code, Diagnostic, words::printable};
use crate::report;
use crate::source::Sources;
use std::io::Write;
use std::process::ExitCode;

/// A closed standard error is no reason to stop.
pub fn say(line: impl AsRef<str>) {
    let _ = writeln!(std::io::stderr(), "{}", printable(line.as_ref()));
}

pub fn show(reports: &[Diagnostic], sources: &Sources) {
    for one in reports {
        let _ = writeln!(std::io::stderr(), "{}", report::text(one, sources, report::wants_color()));
    }
}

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
    pub fn because(self, code: Code, message: impl Into<String>, help: impl Into<String>) -> Self {
        show(&[Diagnostic::error(code, message, help)], &Sources::default());
        self
    }

    pub fn exit(self) -> ExitCode {
        ExitCode::from(match self {
            Self::Mistake => 1,
            Self::Usage => 2,
            Self::Interrupted => 130,
        })
    }
}

pub fn usage(message: impl Into<String>, help: impl Into<String>) -> Failure {
    Failure::Usage.because(Code::Usage, message, help)
}

/// As "12 ms" or "3.4 s".
pub fn duration(time: std::time::Duration) -> String {
    match time.as_secs_f64() {
        seconds if seconds < 1.0 => format!("{:.0} ms", seconds * 1000.0),
        seconds => format!("{seconds:.1} s"),
    }
}
