//! Pairs the brackets before pest runs, and refuses nesting that would overflow the stack.

use super::ahead::STRETCH;
use super::draft::Draft;
use super::scan::{self, Class, Token};
use crate::language::diag::{Code, Diagnostic, words::grouped};
use crate::language::source::Span;

pub const MOST_NESTING: usize = 1_000;
/// Operators, calls and branches in one expression, with those of the expressions round it.
pub const LONGEST_CHAIN: usize = 10_000;

const PAIRS: [(&str, &str); 3] = [("(", ")"), ("[", "]"), ("{", "}")];

fn family(bracket: &str) -> usize {
    PAIRS.iter().position(|(open, close)| *open == bracket || *close == bracket).unwrap_or(0)
}

struct Open {
    span: Span,
    family: usize,
    /// That of the line that it is on.
    indent: usize,
    /// The length of the chain that it is part of.
    chain: usize,
}

struct Matcher<'t> {
    text: &'t str,
    open: Vec<Open>,
    /// By family: how many more are opened than closed in the file, less those that have been blamed.
    surplus: [isize; 3],
    repairs: Vec<(Diagnostic, Span, Option<char>)>,
    long_pairs: Vec<Span>,
}

/// Reports and writes over brackets that have no partner. Gives false if the file is past a limit.
pub fn balance(draft: &mut Draft) -> bool {
    let mut matcher =
        Matcher { text: &draft.text, open: Vec::new(), surplus: [0; 3], repairs: Vec::new(), long_pairs: Vec::new() };
    for token in scan::tokens(matcher.text, 0).filter(|token| matches!(token.class, Class::Open | Class::Close)) {
        matcher.surplus[family(token.text)] += if token.class == Class::Open { 1 } else { -1 };
    }
    if let Err(mistake) = matcher.run() {
        draft.mistakes.push(*mistake);
        return false;
    }
    draft.long_pairs = matcher.long_pairs;
    let swept = draft.holes.clone();
    for (mistake, span, filler) in matcher.repairs {
        // A bracket whose partner went into a hole has been reported with that.
        if !swept.iter().any(|hole| span.covers(*hole) && draft.original[hole.range()].contains([')', ']', '}'])) {
            draft.mistakes.push(mistake);
        }
        match filler {
            Some(filler) => draft.fill(span, filler),
            None => draft.punch(span),
        }
    }
    true
}

impl Matcher<'_> {
    fn run(&mut self) -> Result<(), Box<Diagnostic>> {
        let (mut line_start, mut indent, mut chain) = (Some(0), 0, 0);
        let (mut dangling, mut in_parameters) = (false, false);
        for token in scan::tokens(self.text, 0).filter(|token| token.class != Class::Comment) {
            if token.class == Class::LineEnd {
                line_start = Some(token.span.end);
                continue;
            }
            let leads = line_start.take().inspect(|start| indent = (token.span.start - start) as usize).is_some();
            let in_block = self.open.last().is_none_or(|open| open.family == 2);
            let new_statement =
                leads && in_block && !dangling && !token.continues(&self.text[token.span.end as usize..]);
            in_parameters ^= token.text == "|";
            if (new_statement || matches!(token.text, "," | ";")) && !in_parameters {
                chain = self.open.last().map_or(0, |open| open.chain);
            }
            dangling = token.wants_more() || matches!(token.text, "if" | "else");
            chain += if token.text == "**" || token.text == "||" {
                2
            } else {
                usize::from(dangling || token.class == Class::Open)
            };
            match token.class {
                Class::Open => self.open.push(Open { span: token.span, family: family(token.text), indent, chain }),
                Class::Close => chain = self.close(token, leads.then_some(indent)).unwrap_or(chain),
                _ => {}
            }
            self.check_limits(token, chain)?;
            if self.repairs.len() > crate::language::diag::MOST_REPORTS {
                return Ok(());
            }
        }
        while !self.open.is_empty() && self.repairs.len() <= crate::language::diag::MOST_REPORTS {
            self.abandon(self.text.len() as u32);
        }
        Ok(())
    }

    fn check_limits(&self, token: Token, chain: usize) -> Result<(), Box<Diagnostic>> {
        let message = if self.open.len() > MOST_NESTING {
            format!("brackets nest deeper than the limit of {}", grouped(MOST_NESTING as u64))
        } else if chain > LONGEST_CHAIN {
            format!("this expression is longer than the limit of {} operators", grouped(LONGEST_CHAIN as u64))
        } else {
            return Ok(());
        };
        let help = "give its parts names with `let`, or put them in a list and loop over it";
        Err(Box::new(Diagnostic::error(Code::Limit, message, help).at(token.span)))
    }

    /// `indent` is given if the bracket leads its line. Gives the chain that goes on after it.
    fn close(&mut self, token: Token, indent: Option<usize>) -> Option<usize> {
        let closing = family(token.text);
        while let Some(top) = self.open.last() {
            let outer_fits = |indent: usize| {
                let outer = self.open.iter().rev().skip(1).find(|outer| outer.family == closing);
                indent < top.indent && outer.is_some_and(|outer| outer.indent >= indent)
            };
            let (lacking, extra) = (self.surplus[top.family] > 0, self.surplus[closing] < 0);
            if top.family == closing && !(lacking && indent.is_some_and(outer_fits)) {
                let pair = top.span.to(token.span);
                self.long_pairs.extend((self.open.len() == 1 && pair.range().len() > STRETCH).then_some(pair));
                return self.open.pop().map(|open| open.chain);
            }
            if top.family != closing && lacking == extra && (extra || !self.open.iter().any(|o| o.family == closing)) {
                let (opener, closer) = PAIRS[top.family];
                let message = format!("`{opener}` is closed by `{}`", token.text);
                let mistake =
                    Diagnostic::error(Code::StrayBracket, message, format!("write `{closer}`")).at(token.span);
                let mistake = mistake.also(top.span, "opened here").replaced_by(closer);
                self.repairs.push((mistake, token.span, closer.chars().next()));
                self.surplus[top.family] -= 1;
                self.surplus[closing] += 1;
                return self.open.pop().map(|open| open.chain);
            }
            if extra {
                break;
            }
            self.abandon(token.span.start);
        }
        let help = format!("remove it, or add the `{}` that it belongs to", PAIRS[closing].0);
        let mistake = Diagnostic::error(Code::StrayBracket, format!("this `{}` closes nothing", token.text), help);
        self.repairs.push((mistake.at(token.span), token.span, None));
        self.surplus[closing] += 1;
        None
    }

    /// Blames the innermost open bracket. What it holds ends where the indentation falls back, or at `limit`.
    fn abandon(&mut self, limit: u32) {
        let Some(open) = self.open.pop() else { return };
        let (mut last, mut line_start, mut depth) = (open.span, None, 0);
        for token in scan::tokens(self.text, open.span.end as usize).take_while(|token| token.span.start < limit) {
            match token.class {
                Class::LineEnd => line_start = Some(token.span.end),
                Class::Comment => {}
                class => {
                    let falls_back =
                        line_start.take().is_some_and(|start| (token.span.start - start) as usize <= open.indent);
                    let mended =
                        self.repairs.iter().any(|(_, span, filler)| filler.is_none() && span.start == token.span.start);
                    if falls_back && depth <= 0 {
                        break;
                    }
                    depth += i32::from(class == Class::Open && !mended) - i32::from(class == Class::Close);
                    last = token.span;
                }
            }
        }
        let (opener, closer) = PAIRS[open.family];
        let message = format!("this `{opener}` is never closed");
        let mut mistake = Diagnostic::error(Code::Unclosed, message, format!("add `{closer}` where it should end"));
        if last != open.span {
            mistake = mistake.also(last, format!("`{closer}` may belong after this"));
        }
        self.repairs.push((mistake.at(open.span).labelled("opened here"), open.span.to(last), None));
        self.surplus[open.family] -= 1;
    }
}
