//! Takes what a script prints.

use super::Board;
use rts::preview::Printed;
use rts::sync::lock;
use std::sync::{Arc, Mutex};

#[derive(Default)]
struct Run {
    lines: Printed,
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
        *lock(&self.run) = Run { lines: Printed::default(), is_aloud };
        let result = work();
        (result, std::mem::take(&mut *lock(&self.run)).lines.into_lines())
    }

    pub fn print(&self, line: &str) {
        let mut run = lock(&self.run);
        if run.is_aloud {
            self.board.print(line);
        }
        run.lines.push(line);
    }
}
