//! Takes what a script prints.

use super::Board;
use rts::language::diag::words::printable;
use rts::sync::lock;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

/// The most lines of a run that are kept, which are the last; and the most characters of each.
const LINES: usize = 200;
const LONGEST: usize = 500;

pub fn shortened(line: &str) -> String {
    printable(&line.chars().take(LONGEST).collect::<String>())
}

#[derive(Default)]
struct Run {
    lines: VecDeque<String>,
    is_aloud: bool,
}

pub struct Printer {
    board: Arc<Board>,
    run: Mutex<Run>,
}

impl Printer {
    pub fn new(board: Arc<Board>) -> Self {
        Self { board, run: Mutex::default() }
    }

    /// Gives what some work printed. If that is aloud, the terminal gets it as it comes. A drag would flood it.
    pub fn during<T>(&self, is_aloud: bool, work: impl FnOnce() -> T) -> (T, Vec<String>) {
        *lock(&self.run) = Run { lines: VecDeque::new(), is_aloud };
        let result = work();
        (result, std::mem::take(&mut *lock(&self.run)).lines.into())
    }

    pub fn print(&self, line: &str) {
        let mut run = lock(&self.run);
        if run.is_aloud {
            self.board.print(line);
        }
        if run.lines.len() == LINES {
            run.lines.pop_front();
        }
        run.lines.push_back(shortened(line));
    }
}
