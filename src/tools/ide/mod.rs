//! What an editor asks of a script. Places are byte offsets, and files come through [`Files`].
//!
//! The parser writes a hole over a statement that is being typed, and that is where the cursor is. So the answers come
//! from a [`Sketch`], which is made of tokens and brackets and has a place for every word of any text.

pub mod colors;
pub mod complete;
mod definitions;
mod describe;
pub mod hover;
mod levels;
mod meaning;
pub mod outline;
pub mod rename;
pub mod signature;
mod skeleton;
mod sketch;

pub use definitions::Role;
pub use meaning::{Place, definition};
pub use sketch::Sketch;

use std::path::Path;
use std::sync::Arc;

pub trait Files {
    /// Every path that leads to one file gives the same `Arc`.
    fn sketch(&self, path: &Path) -> Option<Arc<Sketch>>;

    /// The names in a folder. Those of folders end in `/`.
    fn list(&self, folder: &Path) -> Vec<String>;

    /// The scripts that may import this one.
    fn neighbours(&self, path: &Path) -> Vec<Arc<Sketch>>;
}
