//! From text to an AST. A broken file gives a tree too, with holes where its mistakes are.

mod angled;
pub mod ast;
mod brackets;
mod build;
mod draft;
mod explain;
mod idioms;
mod ranges;
mod recover;
pub mod scan;
mod slips;
mod strays;

pub use brackets::{LONGEST_CHAIN, MOST_NESTING};

use crate::language::diag::MOST_REPORTS;
use crate::language::source::Source;
use draft::Draft;
use pest::Parser;
use std::sync::Arc;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/rts.pest"]
struct Grammar;

/// Each mistake has its whole statement read again. Past this many bytes of that, rts stops looking for more.
const MOST_REREAD: usize = 5_000_000;

/// A file of rts and its tree.
pub struct Script {
    pub source: Arc<Source>,
    pub file: ast::File,
}

impl Script {
    pub fn new(source: Source) -> Self {
        Self { file: parse(&source.text), source: Arc::new(source) }
    }
}

/// Parses one statement at a time, which keeps pest's memory small. A statement that fails is reported, patched with a
/// hole, and parsed again.
pub fn parse(text: &str) -> ast::File {
    let mut draft = Draft::new(text);
    let comments = strays::sweep(&mut draft);
    let readable = !draft.has_lost_brackets && !draft.is_hopeless() && brackets::balance(&mut draft);
    let (mut statements, mut start, mut patches, mut reread) = (Vec::new(), 0, 0, 0);
    loop {
        if !readable || draft.is_hopeless() || patches >= 4 * MOST_REPORTS || reread > MOST_REREAD {
            // The rest of the file is unread, so whatever it defines would be reported as missing.
            statements.clear();
            break;
        }
        match Grammar::parse(Rule::next, &draft.text[start..]) {
            Ok(mut pairs) => {
                let Some(pair) = pairs.next().filter(|pair| pair.as_rule() != Rule::EOI) else { break };
                let statement = build::Builder { base: start, mistakes: &mut draft.mistakes }.statement(pair);
                start = statement.span.end as usize;
                statements.push(statement);
            }
            Err(error) => {
                let (pest::error::InputLocation::Pos(at) | pest::error::InputLocation::Span((at, _))) = error.location;
                if !angled::patch(&mut draft, start, start + at) {
                    recover::patch(&mut draft, start, start + at);
                }
                (patches, reread) = (patches + 1, reread + at);
            }
        }
    }
    slips::find(text, &mut statements, &mut draft.mistakes);
    draft.mistakes.sort_by_key(|mistake| mistake.label.span);
    draft.mistakes.truncate(MOST_REPORTS);
    ast::File { statements, comments, holes: draft.holes, mistakes: draft.mistakes }
}
