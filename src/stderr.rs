//! Messages and reports on standard error.

use crate::language::diag::Diagnostic;
use crate::language::diag::words::printable;
use crate::language::source::Sources;
use crate::report::text;
use std::io::{IsTerminal, Write};

/// Whether standard error is a terminal that wants colour.
pub fn wants_color() -> bool {
    let unset = |name: &str| std::env::var_os(name).is_none_or(|value| value.is_empty());
    std::io::stderr().is_terminal() && unset("NO_COLOR") && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

/// A line on standard error. If that is closed, it is no reason to stop.
pub fn say(line: impl AsRef<str>) {
    let _ = std::io::stderr().write_all((printable(line.as_ref()) + "\n").as_bytes());
}

pub fn show(reports: &[Diagnostic], sources: &Sources) {
    for one in reports {
        let _ = std::io::stderr().write_all((text(one, sources, wants_color()) + "\n").as_bytes());
    }
}
