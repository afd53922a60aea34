//! Phrases of other languages that span several tokens. The advice is built from the user's own words.

use super::explain::{Place, foreign};
use super::ranges::Counting;
use super::scan::{Class, Token};
use crate::language::diag::words::excerpt;
use crate::language::diag::{Code, Diagnostic};

/// How many tokens come before the first outside all brackets that `is_end` holds for, or before the bracket round them
/// all. `opens` is the class that leads into a bracket in the direction of reading.
fn reach<'a>(tokens: impl Iterator<Item = &'a Token<'a>>, opens: Class, is_end: impl Fn(&Token) -> bool) -> usize {
    let mut depth = 0;
    let goes_on = |token: &&Token| {
        if depth == 0 && is_end(token) {
            return false;
        }
        if matches!(token.class, Class::Open | Class::Close) {
            depth += if token.class == opens { 1 } else { -1 };
        }
        depth >= 0
    };
    tokens.take_while(goes_on).count()
}

/// Splits what a bracket holds, which `tokens` start with, at each `separator` that is in no inner bracket.
fn parts<'a>(mut tokens: &'a [Token<'a>], separator: &str) -> Vec<&'a [Token<'a>]> {
    let mut parts = Vec::new();
    loop {
        let (part, rest) = tokens.split_at(reach(tokens.iter(), Class::Open, |token| token.text == separator));
        parts.push(part);
        match rest {
            [next, rest @ ..] if next.text == separator => tokens = rest,
            _ => return parts,
        }
    }
}

fn ends_an_operand(token: &Token) -> bool {
    let is_word = token.is_keyword() && !matches!(token.text, "true" | "false");
    is_word || matches!(token.text, "," | ";" | ":" | "=" | "|" | "&&" | "||" | "and" | "or" | "{" | "}")
}

impl<'a> Place<'a> {
    pub(super) fn idiom(&self) -> Option<Diagnostic> {
        let checks = [Self::loop_in_parentheses, Self::colons, Self::membership, Self::step, Self::prefix];
        checks.iter().find_map(|check| check(self))
    }

    fn source(&self, tokens: &[Token]) -> Option<&'a str> {
        Some(&self.text[tokens.first()?.span.to(tokens.last()?.span).range()])
    }

    /// The tokens of the value that ends at the place.
    fn value_before(&self) -> &'a [Token<'a>] {
        let read = &self.entry[..self.stuck];
        &read[read.len() - reach(read.iter().rev(), Class::Close, ends_an_operand)..]
    }

    fn value_from(&self, index: usize) -> &'a [Token<'a>] {
        let rest = self.entry.get(index..).unwrap_or_default();
        &rest[..reach(rest.iter(), Class::Open, ends_an_operand)]
    }

    /// OpenSCAD's `start:end` or `start:step:end`, which `inside` starts with.
    fn colon_range(&self, inside: &'a [Token<'a>]) -> Option<String> {
        let (start, step, end) = match parts(inside, ":")[..] {
            [start, end] => (start, None, end),
            [start, step, end] => (start, Some(self.source(step)?), end),
            _ => return None,
        };
        Some(Counting { start: self.source(start)?, step, end: self.source(end)?, includes_end: true }.written())
    }

    /// `for (…)`, as a statement or at the start of a list.
    fn loop_in_parentheses(&self) -> Option<Diagnostic> {
        let starts_list = self.word(self.stuck) == "for" && self.before(1)?.text == "[";
        let keyword = if starts_list { self.stuck } else { 0 };
        if self.word(keyword) != "for" || self.word(keyword + 1) != "(" {
            return None;
        }
        let head = self.loop_head(&self.entry[keyword + 2..]);
        let (message, help) = match (starts_list, head) {
            (true, head) => (
                "in a list, the value comes before its `for`",
                format!("write `[value for {}]`", head.as_deref().unwrap_or("x in list")),
            ),
            (false, Some(head)) => ("a `for` has no parentheses", format!("write `for {head} {{ … }}`")),
            (false, None) => (
                "a `for` has no parentheses",
                "`for i in 0..10 { … }` counts from 0 to 9, `for [a, b] in pairs { … }` takes each item apart, and \
                 `while condition { … }` does the rest"
                    .into(),
            ),
        };
        Some(Diagnostic::error(Code::OtherLanguage, message, help).at(self.entry[keyword + 1].span))
    }

    /// As `i in 0..10`, for what stands in the parentheses of a `for`.
    fn loop_head(&self, inside: &'a [Token<'a>]) -> Option<String> {
        let (name, over) = match parts(inside, ";")[..] {
            [[.., name, equals, start], [_, sign, end @ ..], advance] if equals.text == "=" => {
                let step = match advance {
                    [one, other] if one.text == "++" || other.text == "++" => None,
                    [_, sign, step @ ..] if sign.text == "+=" => Some(self.source(step)?),
                    _ => return None,
                };
                let includes_end = matches!(sign.text, "<" | "<=").then_some(sign.text == "<=")?;
                (name, Counting { start: start.text, step, end: self.source(end)?, includes_end }.written())
            }
            [whole @ [name, sign, over @ ..]]
                if matches!(sign.text, "=" | "in" | "of") && parts(whole, ",").len() == 1 =>
            {
                let range = over.split_first().and_then(|(_, inside)| self.colon_range(inside));
                (name, range.or_else(|| self.source(over).map(excerpt))?)
            }
            _ => return None,
        };
        Some(format!("{} in {over}", excerpt(name.text)))
    }

    /// A `:` in square brackets: a range, or one of Python's slices.
    fn colons(&self) -> Option<Diagnostic> {
        let colon = self.entry.get(self.stuck).filter(|token| token.text == ":" && self.bracket == '[')?;
        let first = self.stuck - reach(self.entry[..self.stuck].iter().rev(), Class::Close, |_| false);
        let (ahead, inside) = self.entry.split_at(first);
        let [ahead @ .., open] = ahead else { return None };
        let is_indexed =
            |last: &Token| last.span.end == open.span.start && matches!(last.class, Class::Name | Class::Close);
        if ahead.last().is_some_and(is_indexed) {
            let list = Place { stuck: ahead.len(), ..*self }.value_before();
            // Of `a + v[1:]`, only `v` is sliced.
            let length =
                reach(list.iter().rev(), Class::Close, |token| token.class == Class::Sign && token.text != ".");
            let help = self.slice(&excerpt(self.source(&list[list.len() - length..])?), inside);
            return Some(foreign(colon.span, "slices with `:`", help));
        }
        let is_table = parts(inside, ",").len() > 1 || inside[0].class == Class::Text;
        Some(match self.colon_range(inside) {
            _ if is_table => foreign(colon.span, "names in a list", "write `record { name: value }`"),
            Some(range) => {
                foreign(colon.span, "ranges with `:`", format!("write `{range}`, in place of the brackets too"))
            }
            None => foreign(colon.span, "ranges with `:`", "write `0..10`, or `0..=10` to include the end"),
        })
    }

    fn slice(&self, list: &str, inside: &'a [Token<'a>]) -> String {
        let parts = parts(inside, ":");
        let part = |index: usize| self.source(parts.get(index)?).map(excerpt);
        let stretch = format!("{list}[{}..{}]", part(0).unwrap_or("0".into()), part(1).unwrap_or_default());
        match part(2) {
            None => format!("write `{stretch}`"),
            Some(step) if step.starts_with('-') => format!("`reverse({list})` gives the items from last to first"),
            Some(step) => format!("write `[x for [i, x] in enumerate({stretch}) if i % {step} == 0]`"),
        }
    }

    /// `x in list` and `x not in list`.
    fn membership(&self) -> Option<Diagnostic> {
        let is_negated = self.word(self.stuck) == "not";
        let word = self.stuck + usize::from(is_negated);
        let is_definition = self.stuck == 2 && matches!(self.word(0), "let" | "var" | "param");
        if self.word(word) != "in" || is_definition {
            return None;
        }
        let item = excerpt(self.source(self.value_before())?);
        let list = excerpt(self.source(self.value_from(word + 1))?);
        let help = format!("write `{}contains({list}, {item})`", if is_negated { "!" } else { "" });
        Some(foreign(self.entry[word].span, "`in` that tests a list", help))
    }

    /// `0..10 step 2`.
    fn step(&self) -> Option<Diagnostic> {
        let word = self.entry.get(self.stuck).filter(|token| matches!(token.text, "step" | "by"))?;
        let range = self.value_before();
        let sign = range.iter().position(|token| matches!(token.text, ".." | "..="))?;
        let counting = Counting {
            start: self.source(&range[..sign])?,
            step: Some(self.source(self.value_from(self.stuck + 1))?),
            end: self.source(&range[sign + 1..])?,
            includes_end: range[sign].text == "..=",
        };
        Some(foreign(word.span, "ranges with a step", format!("write `{}`", counting.written())))
    }

    /// OpenSCAD's `operation(…) shape` and `operation(…) { shapes }`.
    fn prefix(&self) -> Option<Diagnostic> {
        let next = self.entry.get(self.stuck).filter(|token| token.text == "{" || token.class == Class::Name)?;
        let Some([name, open, ..]) =
            Some(self.value_before()).filter(|_| self.before(1).is_some_and(|last| last.text == ")"))
        else {
            return None;
        };
        if open.text != "(" || next.is_keyword() {
            return None;
        }
        let transform = "transforms in front of a shape";
        let (what, help) = match name.text {
            "union" | "difference" | "intersection" | "group" => {
                let parentheses = open.span.to(self.before(1)?.span);
                let mistake =
                    foreign(parentheses, "parentheses after a kind", format!("write `{} {{ … }}`", name.text));
                return Some(if next.text == "{" { mistake.replaced_by("") } else { mistake });
            }
            "translate" => (transform, "the shape comes first: `sphere {}.translate([1, 0, 0])`"),
            "rotate" => (transform, "the shape comes first, and each axis has its function: `box {}.rotate_y(45deg)`"),
            "scale" | "resize" => (transform, "the shape comes first: `sphere {}.scale([2, 1, 1])`"),
            "mirror" => (transform, "the shape comes first: `shape.mirror([1, 0, 0])`"),
            "color" => ("colours in front of a shape", "write `sphere { color: red }`, or `group { …, color: red }`"),
            "linear_extrude" => ("`linear_extrude`", "write `prism { outline: [[x, z], …], height: 1 }`"),
            "rotate_extrude" => ("`rotate_extrude`", "write `lathe { profile: [[radius, y], …] }`"),
            "hull" | "minkowski" | "offset" => {
                let help = "rounded and blended solids are written as distances, in an `sdf`";
                return Some(foreign(name.span, &format!("`{}`", name.text), help));
            }
            _ => return None,
        };
        Some(foreign(name.span, what, help))
    }
}
