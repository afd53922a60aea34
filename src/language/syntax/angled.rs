//! POV-Ray's `<0, 1, 0>`. The grammar reads much of it as comparisons, so it would fail late, and many times.

use super::draft::Draft;
use super::scan::{self, Class, Token};
use crate::language::diag::{Code, Diagnostic, words::excerpt};
use crate::language::source::Span;

/// The most tokens that such a vector is thought to have.
const LONGEST: usize = 60;

/// If the grammar got stuck at `at` because of such a vector, reports it and writes over it.
pub fn patch(draft: &mut Draft, start: usize, at: usize) -> bool {
    let Some((mistake, hole)) = find(&draft.text, start, at) else { return false };
    draft.mistakes.push(mistake);
    draft.punch(hole);
    true
}

fn find(text: &str, start: usize, at: usize) -> Option<(Diagnostic, Span)> {
    let line = text[..at].trim_end().rfind(['\n', '\r']).map_or(start, |end| end.max(start));
    if !text[line..].lines().take(2).any(|line| line.contains('<')) {
        return None;
    }
    let (mut opened, mut previous) = (Vec::<Token>::new(), "");
    for token in scan::tokens(text, start).take_while(|token| token.span.start as usize <= at) {
        match token.class {
            Class::Open => opened.push(token),
            Class::Close => drop(opened.pop()),
            _ => {}
        }
        let is_behind = |vector: &Span| (vector.end as usize) < at && !text[vector.end as usize..at].trim().is_empty();
        if let Some(vector) = vector_from(text, token).filter(|vector| !is_behind(vector)) {
            let meant = format!("[{}]", &text[vector.start as usize + 1..vector.end as usize - 1]);
            let error = |help: String| Diagnostic::error(Code::OtherLanguage, "rts has no vectors in `< >`", help);
            // Where a value is not due, the whole node is written as in POV-Ray.
            let is_value = matches!(previous, ":" | "=");
            return Some(match opened.last().filter(|open| open.text == "{" && !is_value) {
                Some(open) => {
                    let help = "a node's values have names, and a vector has square brackets, as in \
                                `sphere { center: [0, 1, 0], radius: 2 }`";
                    let first = scan::tokens(text, open.span.end as usize).find_map(|token| vector_from(text, token));
                    (error(help.into()).at(first.unwrap_or(vector)), inside(text, open.span))
                }
                None => {
                    let help = format!("use square brackets: `{}`", excerpt(&meant));
                    (error(help).at(vector).replaced_by(meant), vector)
                }
            });
        }
        previous = token.text;
    }
    None
}

/// From a `<` to its `>`, if they stand on one line with a comma between them.
fn vector_from(text: &str, open: Token) -> Option<Span> {
    if open.text != "<" {
        return None;
    }
    let (mut depth, mut has_comma) = (0, false);
    for token in scan::tokens(text, open.span.end as usize).take(LONGEST) {
        match (token.class, token.text) {
            (_, ">") if depth == 0 && has_comma => return Some(open.span.to(token.span)),
            (_, ",") => has_comma |= depth == 0,
            (_, "(") => depth += 1,
            (_, ")") if depth > 0 => depth -= 1,
            (Class::Number | Class::Name, _) | (_, "+" | "-" | "*" | "/" | ".") => {}
            _ => break,
        }
    }
    None
}

/// What a bracket holds.
fn inside(text: &str, open: Span) -> Span {
    let mut depth = 1;
    let close = scan::tokens(text, open.end as usize).find(|token| {
        depth += i32::from(token.class == Class::Open) - i32::from(token.class == Class::Close);
        depth == 0
    });
    Span::new(open.end as usize, close.map_or(text.len(), |close| close.span.start as usize))
}
