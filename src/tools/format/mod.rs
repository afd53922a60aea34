//! The one style in which scripts are laid out. Only white space and separators change.

mod chain;
mod expr;
mod gap;
mod printer;
mod sequence;
mod statement;

use crate::language::syntax::{self, ast::Stmt};
use gap::Gap;
use pretty::Arena;
use printer::Printer;

const WIDTH: usize = 120;
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Gives `None` for a file with a mistake of syntax. Every line ends as the first one does.
pub fn format(text: &str) -> Option<String> {
    let body = crate::language::eval::with_deep_stack(|| {
        let file = syntax::parse(text);
        (file.mistakes.is_empty() && file.holes.is_empty()).then(|| lay_out(text, &file.statements))?
    })?;
    let mark = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { "" };
    Some(mark.to_owned() + &body.replace('\n', line_end(text)))
}

fn line_end(text: &str) -> &'static str {
    let rest = text.find(['\r', '\n']).map_or("", |at| &text[at..]);
    ["\r\n", "\r"].into_iter().find(|end| rest.starts_with(end)).unwrap_or("\n")
}

/// One statement at a time, so that a long file takes little memory.
fn lay_out(text: &str, statements: &[Stmt]) -> Option<String> {
    let mut out = String::with_capacity(text.len());
    let mut gap = Gap::at_start(text, statements.is_empty());
    for line in &gap.lines {
        let arena = Arena::new();
        Printer::new(&arena, text, 0).comments(line).render_fmt(WIDTH, &mut out).ok()?;
        out.push('\n');
    }
    for (index, statement) in statements.iter().enumerate() {
        let arena = Arena::new();
        let mut printer = Printer::new(&arena, text, gap.end);
        let doc = printer.leading(&gap) + printer.statement(statement);
        let next = statements.get(index + 1);
        gap = Gap::read(text, statement.span.end as usize, false, next.is_none());
        let end = if next.is_some_and(|next| printer.would_run_on(&gap, next)) { ";" } else { "" };
        (doc + printer.ending(&gap, printer.text(end))).render_fmt(WIDTH, &mut out).ok()?;
        out.push('\n');
    }
    Some(out)
}
