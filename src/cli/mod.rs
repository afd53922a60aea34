//! The `rts` command.

mod arguments;
mod check;
mod checkpoint;
mod doc;
mod failure;
mod farm;
mod film;
mod fmt;
mod frame_in_hand;
mod lsp;
mod merge;
mod new;
mod partial;
mod progress;
mod render;
mod sequence;
mod session;
mod shard;
mod signals;
mod test;
mod watch;

use arguments::Command;
use failure::Failure;
use std::process::ExitCode;

pub fn main() -> ExitCode {
    signals::survive_size_limit();
    let outcome = match arguments::parse() {
        Command::Render(arguments) => render::run(&arguments),
        Command::Watch(arguments) => watch::run(&arguments),
        Command::Merge(arguments) => merge::run(&arguments),
        Command::Farm(arguments) => farm::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Fmt(arguments) => fmt::run(&arguments),
        Command::Doc(arguments) => doc::run(&arguments),
        Command::New(arguments) => new::run(&arguments),
        Command::Completions { shell } => arguments::complete(shell),
        Command::Lsp(_) => lsp::run(),
        Command::Test(arguments) => test::run(&arguments),
    };
    outcome.map_or_else(Failure::exit, |()| ExitCode::SUCCESS)
}
