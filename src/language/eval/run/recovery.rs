//! What follows a mistake: its trace, and what still runs.
//!
//! After a statement fails, the names that it sets are marked as broken, and the rest of its block runs for the sake of its
//! own mistakes. The block then fails in turn, as it is left.

use super::{Flow, Machine};
use crate::language::diag::{Diagnostic, words::counted};
use crate::language::eval::bytecode::{Loop, NONE, Pc, RegionKind};
use crate::language::source::Span;
use crate::language::value::{Stop, Value};
use std::ops::Range;

/// A block in which a statement has failed.
pub struct Failing {
    /// How many frames there are, up to its own.
    pub depth: usize,
    region: u32,
    instructions: Range<Pc>,
}

/// Something that running is in the middle of.
enum Level<'p> {
    /// With the place in the stack that counts its turns.
    Loop(Loop<'p>, usize),
    /// With its function.
    Call(Span, u32),
    Import(Span),
}

impl<'p> Machine<'p> {
    /// From the innermost.
    fn levels(&self) -> Vec<Level<'p>> {
        let mut levels = Vec::new();
        let mut importers = self.importers.iter().rev();
        let mut next = self.pc;
        for frame in self.frames.iter().rev() {
            for region in (next != NONE).then(|| self.code.regions_round(next - 1)).into_iter().flatten() {
                if let RegionKind::Loop(kind, turns) = region.kind {
                    levels.push(Level::Loop(kind, (frame.base + turns) as usize));
                }
            }
            match frame.code {
                NONE => levels.extend(importers.next().map(|span| Level::Import(*span))),
                code => levels.push(Level::Call(frame.called, code)),
            }
            next = frame.back;
        }
        levels
    }

    /// Adds a report, with the calls and imports that led to it. An error is told the turns of its loops too.
    #[cold]
    pub(super) fn report(&mut self, report: Diagnostic) {
        let first = self.reports.list.len();
        let is_error = report.is_error();
        self.reports.add(report);
        if self.reports.list.len() == first {
            return;
        }
        for level in self.levels() {
            let (span, text) = match level {
                Level::Loop(kind, turns) if is_error => (kind.head(), self.turn_of(kind, turns)),
                Level::Loop(..) => continue,
                Level::Import(span) => (span, "in the file imported here".into()),
                Level::Call(span, code) => match &self.program.functions[code as usize].name {
                    Some(name) => (span, format!("in this call of `{name}`")),
                    None => (span, "in a function called here".into()),
                },
            };
            self.reports.trace(first, span, || text.clone());
        }
    }

    fn turn_of(&self, kind: Loop, place: usize) -> String {
        let turns = self.turns_in(place);
        let item = || self.stack[place - 1].value.item(turns.saturating_sub(1)).show();
        match kind {
            Loop::While(..) => format!("in turn {turns} of this loop"),
            Loop::Clause(_) => format!("for the item {}", item()),
            Loop::For(whole, over) => {
                let names = self.sources.text(Span { end: over.span.start, ..whole })["for".len()..].trim_end();
                format!("in the turn where `{}` is {}", names.trim_end_matches("in").trim(), item())
            }
        }
    }

    /// A spent budget is blamed on the loop that has made the most turns.
    #[cold]
    pub(super) fn blame_loop(&self, mut mistake: Diagnostic) -> Diagnostic {
        let loops = self.levels().into_iter().rev().filter_map(|level| match level {
            Level::Loop(kind, place) => Some((self.turns_in(place), kind)),
            _ => None,
        });
        if let Some((turns, kind)) = loops.max_by_key(|(turns, _)| *turns).filter(|(turns, _)| *turns > 0) {
            mistake.label.span = kind.head();
            mistake.label.text = format!("this loop has made {}", counted(turns, "turn"));
        }
        mistake
    }

    /// How many more turns the innermost loop over a sequence has, once it has made so many.
    pub(super) fn turns_left_after(&self, least: usize) -> usize {
        let left = self.levels().into_iter().find_map(|level| match level {
            Level::Loop(Loop::For(..), place) => Some((self.turns_in(place), self.stack[place - 1].value.count()?)),
            _ => None,
        });
        left.filter(|(turns, _)| *turns >= least).map_or(0, |(turns, count)| count - turns)
    }

    /// Fails if running has just left a block in which a statement failed.
    pub(super) fn end_failing_block(&mut self) -> Flow<()> {
        match self.failing.last() {
            Some(block) if block.depth == self.frames.len() && !block.instructions.contains(&self.pc) => {
                // The failure is that of the block, and not of the statement which left it.
                self.failed_region = Some(block.region);
                Err(Stop::Failed)
            }
            _ => Ok(()),
        }
    }

    /// Finds where to go on, in the frames from the `own`th on. If there is no such place, it leaves those that are calls.
    #[cold]
    pub(super) fn recover(&mut self, stop: Stop, own: usize) -> Flow<()> {
        loop {
            let depth = self.frames.len();
            self.forks.abandon(depth);
            if stop == Stop::Failed && self.recover_in_frame() {
                return Ok(());
            }
            while self.failing.pop_if(|block| block.depth == depth).is_some() {}
            self.discard_placed(0);
            if self.frame().code != NONE {
                self.pop_frame();
            }
            if depth == own {
                return Err(stop);
            }
        }
    }

    fn recover_in_frame(&mut self) -> bool {
        let depth = self.frames.len();
        let mut next = self.failed_region.take().unwrap_or_else(|| self.code.region_of[self.pc as usize - 1]);
        while let Some(region) = self.code.regions.get(next as usize) {
            let (kind, end, outer) = (region.kind, region.end, region.outer);
            self.steps += 4;
            match kind {
                RegionKind::Part(register, level) => {
                    self.register(register).value = Value::Broken;
                    self.discard_placed(level + 1);
                    self.pc = end;
                    return true;
                }
                RegionKind::Statement(statement, level) if !statement.guards => {
                    statement.sets.iter().for_each(|name| self.set(*name, Value::Broken, statement.span));
                    self.discard_placed(level + 1);
                    let instructions = self.code.regions[outer as usize].as_block().unwrap_or_default();
                    if end < instructions.end {
                        self.failing.pop_if(|block| block.depth == depth && block.region == outer);
                        self.failing.push(Failing { depth, region: outer, instructions });
                        self.pc = end;
                        return true;
                    }
                }
                _ => _ = self.failing.pop_if(|block| block.depth == depth && block.region == next),
            }
            next = outer;
        }
        false
    }
}
