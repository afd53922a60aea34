//! `rts doc`.

use crate::program::failure::Done;
use crate::program::session;
use rts::tools::reference;

#[derive(clap::Args)]
pub struct Arguments {
    /// A kind, a function, a constant, a keyword, or a field such as `sphere.radius` [default: list them all]
    name: Option<String>,
}

pub fn run(arguments: &Arguments) -> Done {
    let width = console::Term::stdout().size_checked().map_or(100, |(_, columns)| columns.clamp(40, 100)).into();
    let text =
        arguments.name.as_ref().map_or_else(|| Ok(reference::index(width)), |name| reference::about(name, width))?;
    session::print(text)
}
