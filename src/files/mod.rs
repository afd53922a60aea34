//! The disk, and the formats of files. No module above this one touches the disk or the terminal.

mod disk;
mod output;
mod pictures;

pub use disk::{Disk, Reading, scripts_in};
pub use output::Output;
pub use pictures::Format;

/// What went wrong, without the system's number for it.
pub fn reason(error: &std::io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_lowercase()
}
