//! After pest fails: finds the statement or field that it failed in, and writes a hole over it.

use super::draft::Draft;
use super::explain::{Place, explain};
use super::scan::{self, Class, Token};
use crate::language::source::Span;

/// An open bracket, or the file.
struct Level {
    bracket: char,
    /// The index of the first token of the statement or item that is being read.
    entry: usize,
}

/// `start` is where the top-level statement begins, and `at` is where the grammar got stuck.
pub fn patch(draft: &mut Draft, start: usize, at: usize) {
    let text = &*draft.text;
    let (mut tokens, mut levels) = (Vec::<Token>::new(), vec![Level { bracket: '{', entry: 0 }]);
    // The index of the token at `at`, of the first token of its statement, its bracket, and its statement's level.
    let mut found: Option<(usize, usize, char, usize)> = None;
    let (mut new_line, mut in_parameters, mut next) = (false, false, None);
    for token in scan::tokens(text, start).filter(|token| token.class != Class::Comment) {
        if token.class == Class::LineEnd {
            new_line = true;
            continue;
        }
        let depth = levels.len() - 1;
        let goes_on = tokens.last().is_some_and(Token::wants_more) || token.continues(&text[token.span.end as usize..]);
        let leads = std::mem::take(&mut new_line) && levels[depth].bracket == '{';
        let is_stuck = found.is_none() && token.span.end as usize > at;
        if is_stuck {
            let block = levels.iter().rposition(|level| level.bracket == '{').unwrap_or(0);
            found = Some((tokens.len(), levels[block].entry, levels[depth].bracket, block));
            next = Some(token);
        }
        in_parameters ^= token.text == "|";
        let in_loop_head = is_loop_and_names(&tokens[levels[depth].entry.min(tokens.len())..]);
        let separates = matches!(token.text, "," | ";") && !in_parameters && !in_loop_head;
        // Stuck at the start of a line, either the line before is unfinished or this one starts badly.
        let unfinished = is_stuck && leads && is_unfinished(&tokens[levels[depth].entry.min(tokens.len())..]);
        let ends_entry = separates || token.text == "}" || leads && !goes_on || unfinished;
        match &mut found {
            Some((stuck, first, _, block)) if depth == *block && ends_entry => {
                if *first < tokens.len() && (!is_stuck || unfinished || !leads) {
                    break;
                }
                (*stuck, *first) = (tokens.len(), tokens.len());
            }
            None if ends_entry && token.text != "}" => levels[depth].entry = tokens.len() + usize::from(separates),
            _ => {}
        }
        tokens.push(token);
        match token.class {
            Class::Open => {
                levels.push(Level { bracket: token.text.chars().next().unwrap_or('{'), entry: tokens.len() })
            }
            Class::Close if depth > 0 => drop(levels.pop()),
            _ => {}
        }
    }
    let (stuck, first, bracket, _) = found.unwrap_or((tokens.len(), levels[0].entry, '{', 0));
    let entry = &tokens[first.min(tokens.len())..];
    let (Some(head), Some(last)) = (entry.first(), entry.last()) else {
        return draft.punch(Span::new(start, text.len()));
    };
    let place = Place { text, entry, stuck: stuck - first, next, bracket };
    let reported = entry.iter().any(|token| token.class == Class::Hole && token.span.start as usize <= at + 1);
    let mistake = (!reported).then(|| explain(&place));
    let value = entry.get(kept_start(&entry[..place.stuck])).filter(|value| value.class != Class::Hole);
    let mut hole = value.unwrap_or(head).span.to(last.span);
    if entry.len() == 1 && head.class == Class::Hole {
        // Patching again would change nothing, so what surrounds it goes too.
        hole = Span::new(start, text[hole.end as usize..].find('\n').map_or(text.len(), |n| n + hole.end as usize));
    }
    draft.mistakes.extend(mistake);
    draft.punch(hole);
}

/// Whether these start Python's `for i, x in …`, whose commas end no statement.
fn is_loop_and_names(entry: &[Token]) -> bool {
    const MOST_TOKENS: usize = 8;
    let is_listed = |token: &Token| token.text == "," || token.class == Class::Name && !token.is_keyword();
    matches!(entry, [first, names @ ..] if first.text == "for" && names.len() < MOST_TOKENS && names.iter().all(is_listed))
}

/// Whether a statement with these tokens cannot end here.
fn is_unfinished(entry: &[Token]) -> bool {
    let has = |text: &str| entry.iter().any(|token| token.text == text);
    entry.last().is_some_and(|last| last.wants_more() || matches!(last.text, "else" | "in"))
        || ["if", "for", "while", "fn"].iter().any(|word| has(word)) && !has("{") && !has("[")
        || entry.first().is_some_and(|first| matches!(first.text, "for" | "while" | "fn" | "if")) && !has("{")
}

/// How many tokens of `let x =` or `radius:` stand before the mistake. Keeping them keeps the name known.
fn kept_start(before: &[Token]) -> usize {
    match before {
        [name, colon, ..] if name.class == Class::Name && !name.is_keyword() && colon.text == ":" => 2,
        [word, _, equals, ..] if matches!(word.text, "let" | "var" | "param") && equals.text == "=" => 3,
        _ => 0,
    }
}
