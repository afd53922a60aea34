//! Lists, strings and records as data, and the files that they come from.

mod in_place;
mod tables;
mod values;

use crate::support::{Folder, shown};
use rts::language::eval::Options;

/// The script's assertions must hold.
#[track_caller]
fn holds(script: &str) {
    Folder::with(format!("{script}\nsphere {{}}")).scene();
}

#[track_caller]
fn assert_refused(folder: &Folder, words: &[&str]) {
    let evaluation = folder.evaluate(&Options::default());
    let said = shown(&evaluation).split_whitespace().filter(|word| *word != "│").collect::<Vec<_>>().join(" ");
    assert!(evaluation.scene.is_none() && words.iter().all(|word| said.contains(word)), "{words:?}\n{said}");
}
