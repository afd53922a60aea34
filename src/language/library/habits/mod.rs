//! The words that people bring from POV-Ray, OpenSCAD, GLSL, Python and other renderers.
//!
//! A word is offered in place of another only if swapping them gives what was meant. Where the value would have to
//! change too, a sentence of advice says how.

mod fields;
mod kinds;
mod names;

pub use fields::{field, instead_of_field};
pub use kinds::{instead_of_group, instead_of_kind, kind};
pub use names::{constant, function, instead_of_call, instead_of_function, instead_of_value};

/// Each row: the words that people write, and what they should write.
type Table = &'static [(&'static str, &'static str)];

const MIRROR: &str = "give the mirror's normal: `.mirror([1, 0, 0])` mirrors x";

fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|other| other.eq_ignore_ascii_case(word))
}

fn look_up(table: Table, word: &str) -> Option<&'static str> {
    table.iter().find(|(others, _)| is_among(word, others)).map(|(_, meant)| *meant)
}
