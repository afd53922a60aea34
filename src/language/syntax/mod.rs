//! From text to an AST. A broken file gives a tree too, with holes where its mistakes are.

mod ahead;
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

use crate::language::diag::{Diagnostic, MOST_REPORTS};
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

/// The next statement from `start` on, if there is one; or else how far past `start` the grammar got stuck.
fn statement_at(text: &str, start: usize, mistakes: &mut Vec<Diagnostic>) -> Result<Option<ast::Stmt>, usize> {
    let mut pairs = Grammar::parse(Rule::next, &text[start..]).map_err(|error| {
        let (pest::error::InputLocation::Pos(at) | pest::error::InputLocation::Span((at, _))) = error.location;
        at
    })?;
    let pair = pairs.next().filter(|pair| pair.as_rule() != Rule::EOI);
    Ok(pair.map(|pair| build::Builder { base: start, mistakes }.statement(pair)))
}

/// Parses one statement at a time, which keeps pest's memory small. A statement that fails is reported, patched with a
/// hole, and parsed again.
pub fn parse(text: &str) -> ast::File {
    let mut draft = Draft::new(text);
    strays::sweep(&mut draft);
    let readable = !draft.has_lost_brackets && !draft.is_hopeless() && brackets::balance(&mut draft);
    let (mut statements, mut start, mut patches, mut reread) = (Vec::new(), 0, 0, 0);
    let mut ahead = if readable { ahead::Ahead::of(&draft.text, &draft.long_pairs) } else { Default::default() };
    loop {
        if !readable || draft.is_hopeless() || patches >= 4 * MOST_REPORTS || reread > MOST_REREAD {
            // The rest of the file is unread, so whatever it defines would be reported as missing.
            statements.clear();
            break;
        }
        match statement_at(&draft.text, start, &mut draft.mistakes) {
            Ok(None) => break,
            Ok(Some(statement)) => {
                let following = ahead.after(statement.span.end);
                statements.push(statement);
                statements.extend(following);
                start = statements[statements.len() - 1].span.end as usize;
            }
            Err(at) => {
                let patched = draft.holes.len();
                if !angled::patch(&mut draft, start, start + at) {
                    recover::patch(&mut draft, start, start + at);
                }
                draft.holes[patched..].iter().for_each(|hole| ahead.discard_before(hole.end));
                (patches, reread) = (patches + 1, reread + at);
            }
        }
    }
    slips::find(text, &mut statements, &mut draft.mistakes);
    draft.mistakes.sort_by_key(|mistake| mistake.label.span);
    draft.mistakes.truncate(MOST_REPORTS);
    ast::File { statements, holes: draft.holes, mistakes: draft.mistakes }
}
