//! `rts lsp`.

use crate::program::failure::{Done, Failure};
use crate::program::session;
use rts::language::diag::Code;

#[derive(clap::Args)]
pub struct Arguments {
    /// Changes nothing; some editors always pass it
    #[arg(long)]
    stdio: bool,
}

pub fn run() -> Done {
    session::start_threads(None)?;
    crate::program::lsp::serve().map_err(|reason| {
        let message = format!("the language server stopped: {reason}");
        Failure::new(Code::Unreadable, message, "`rts lsp` is for an editor to start, and speaks only its protocol")
    })
}
