//! The preview page, as far as it does not depend on what feeds it.
//!
//! The state has one home, a [`Tuning`]. The page sends it [`Action`]s and draws what it is told, and remembers nothing.

mod control;
mod edits;
mod picking;
mod printed;
pub mod rewriting;
pub mod sketching;
mod steering;
mod tuning;
mod usage;

pub use picking::pick;
pub use printed::{Printed, shortened};
pub use tuning::{Action, Inputs, Tuning};
pub use usage::Usage;

macro_rules! files {
    ($($name:literal)*) => { &[$((concat!("preview/page/", $name), include_str!(concat!("page/", $name)))),*] };
}

/// The view's files by their paths under `src`. `view.js` is where it starts.
pub const PAGE: &[(&str, &str)] =
    files!("view.js" "view.css" "dom.js" "layout.js" "stage.js" "gestures.js" "params.js" "reports.js");
