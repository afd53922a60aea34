//! Tests of the whole: through the library, and through the real program.

mod command;
mod functions;
mod geometry;
mod language;
mod layers;
mod library;
mod models;
mod shading;
mod support;
#[cfg(unix)]
mod watch;
