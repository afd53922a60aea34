//! Arithmetic that is written once, for real numbers and for those that are not known until a ray hits.

mod op;
mod term;

pub use op::Op;
pub use term::{Formula, Term};
