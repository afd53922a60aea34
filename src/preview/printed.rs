//! What a script has printed, as far as a preview shows it.

use crate::language::diag::words::printable;
use std::collections::VecDeque;

/// The most lines of a run that are kept, which are the last; and the most characters of each.
const LINES: usize = 200;
const LONGEST: usize = 500;

pub fn shortened(line: &str) -> String {
    printable(&line.chars().take(LONGEST).collect::<String>())
}

#[derive(Default)]
pub struct Printed(VecDeque<String>);

impl Printed {
    pub fn push(&mut self, line: &str) {
        if self.0.len() == LINES {
            self.0.pop_front();
        }
        self.0.push_back(shortened(line));
    }

    pub fn into_lines(self) -> Vec<String> {
        self.0.into()
    }
}
