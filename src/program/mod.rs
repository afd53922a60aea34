//! The command, and all that only it needs.

use failure::Failure;
use std::process::ExitCode;

// A module uses only those that are listed above it here.

mod failure;

mod signals;

mod progress;

mod device;

mod session;

mod scripts;

mod movie;

mod parts;

mod options;

mod golden;

mod watch;

mod lsp;

mod jobs;

mod commands;

pub fn main() -> ExitCode {
    signals::survive_size_limit();
    let status = commands::run().map_or_else(Failure::status, |()| 0);
    if device::is_compiling() {
        signals::leave_at_once(status);
    }
    status.into()
}
