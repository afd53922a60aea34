//! The `rts` command.

mod arguments;
mod check;
mod console;
mod progress;
mod render;
mod session;
mod test;

use arguments::Command;
use console::Failure;
use std::process::ExitCode;

pub fn main() -> ExitCode {
    let outcome = match arguments::parse() {
        Command::Render(arguments) => render::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Test(arguments) => test::run(&arguments),
    };
    outcome.map_or_else(Failure::exit, |()| ExitCode::SUCCESS)
}
