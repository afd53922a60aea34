//! Scripts as text to write back, for `rts new` and `rts fmt`.

mod text;
mod writing;

pub use text::Text;
pub use writing::{create, rewrite};
