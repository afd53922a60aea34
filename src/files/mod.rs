//! The disk, and the formats of files. No module above this one touches the disk or the terminal.

mod apng;
mod destination;
mod disk;
mod draft;
mod frozen;
mod gif;
pub mod guard;
pub mod inputs;
mod journal;
pub mod models;
mod movie;
mod output;
pub mod part;
mod pictures;
mod reading;
mod rescue;
pub mod scripts;
pub mod shards;
mod text;
mod textures;

pub use destination::Destination;
pub use disk::Disk;
pub use frozen::Frozen;
pub use journal::{Entry, Journal};
pub use movie::{Container, Movie};
pub use output::Output;
pub use pictures::{Format, from_png};
pub use reading::{hash, scripts_in};
pub use rescue::Unwritten;
pub use text::Text;

/// What went wrong, without the system's number for it.
pub fn reason(error: &std::io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_lowercase()
}

/// Takes a lock. What the locks here guard is whole after every step, so another thread's panic does not spoil it.
pub fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
