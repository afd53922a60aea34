//! Parses a long file on all cores, from places that look like the starts of statements.
//!
//! A guess may be wrong, as within a comment or a group. What follows it is used only once the parser, coming from the start of
//! the file, has ended a statement where the first one after the guess ends.

use super::ast::Stmt;
use super::statement_at;
use crate::language::source::Span;
use rayon::prelude::*;
use std::collections::VecDeque;

/// The bytes between two guesses.
pub const STRETCH: usize = 1 << 19;
/// Room for the deepest nesting that the limits allow.
const STACK: usize = 64 << 20;

/// Runs of statements with no mistake, in the order of the text.
#[derive(Default)]
pub struct Ahead(VecDeque<Vec<Stmt>>);

impl Ahead {
    /// No guess within the `long_pairs` of brackets could be right.
    pub fn of(text: &str, long_pairs: &[Span]) -> Self {
        let threads = rayon::current_num_threads();
        let pool =
            (text.len() > 2 * STRETCH && threads > 1).then(|| rayon::ThreadPoolBuilder::new().num_threads(threads));
        let Some(pool) = pool.and_then(|pool| pool.stack_size(STACK).build().ok()) else { return Self::default() };
        let run_from = |first: usize| {
            let stretch = &text.as_bytes()[first..text.len().min(first + STRETCH)];
            let line = stretch.array_windows().position(|[end, next]| *end == b'\n' && next.is_ascii_alphabetic());
            let mut start = if first == 0 { 0 } else { first + line? + 1 };
            let mut run = Vec::new();
            let mut mistakes = Vec::new();
            // A statement that is cut off here fails, or seems whole and so must be dropped.
            let reach = &text[..text.floor_char_boundary(first + 2 * STRETCH)];
            while start < first + STRETCH
                && let Ok(Some(statement)) = statement_at(reach, start, &mut mistakes)
                && mistakes.is_empty()
            {
                start = statement.span.end as usize;
                run.push(statement);
            }
            run.pop();
            Some(run).filter(|run| !run.is_empty())
        };
        let is_free = |first: &usize| !long_pairs.iter().any(|pair| pair.range().contains(first));
        let firsts: Vec<usize> = (0..text.len()).step_by(STRETCH).filter(is_free).collect();
        Self(pool.install(|| firsts.into_par_iter().filter_map(run_from).collect()))
    }

    /// The statements that are known to follow one which ends here.
    pub fn after(&mut self, end: u32) -> impl Iterator<Item = Stmt> + use<> {
        self.discard_before(end);
        self.0.pop_front_if(|run| run[0].span.end == end).into_iter().flatten().skip(1)
    }

    /// Gives up the runs whose first statements end before a place.
    pub fn discard_before(&mut self, place: u32) {
        while self.0.pop_front_if(|run| run[0].span.end < place).is_some() {}
    }
}
