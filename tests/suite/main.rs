//! Tests of the whole: through the library, and through the real program.

mod command;
mod language;
mod layers;
mod library;
mod limits;
mod mistakes;
mod mutations;
mod reports;
mod shading;
mod support;
mod trial;
mod warnings;
#[cfg(unix)]
mod watch;
