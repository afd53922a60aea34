//! The disk: the host that reads a scene's files, and the one way to replace a file.

mod destination;
pub mod draft;
mod frozen;
pub mod guard;
mod host;
mod output;
mod reading;
mod rescue;
mod search;

pub use destination::{Destination, Refused, usage};
pub use frozen::Frozen;
pub use host::Disk;
pub use output::Output;
pub use reading::{hash, read, scripts_in};
pub use rescue::Unwritten;

/// What went wrong, without the system's number for it.
pub fn reason(error: &std::io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_lowercase()
}
