//! A small, forgiving scanner. It serves recovery and the editor; the grammar alone says what is valid.

use crate::language::source::Span;

pub const KEYWORDS: [&str; 14] =
    ["let", "var", "fn", "for", "in", "if", "else", "while", "break", "continue", "return", "import", "true", "false"];
pub(super) const HOLE: char = '\u{1a}';

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Keywords too.
    Name,
    Number,
    Text,
    /// `#` and a word.
    Color,
    Open,
    Close,
    Sign,
    LineEnd,
    Comment,
    Hole,
    /// Has no place in the language, or is never closed.
    Stray,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'t> {
    pub class: Class,
    pub text: &'t str,
    pub span: Span,
}

impl Token<'_> {
    pub fn is_keyword(&self) -> bool {
        KEYWORDS.contains(&self.text)
    }

    /// Whether a line that ends in this goes on.
    pub fn wants_more(&self) -> bool {
        self.class == Class::Sign && !matches!(self.text, "," | ";" | "++" | "--")
    }

    /// Whether a line that starts with this belongs to the one before. `rest` is the text after it.
    pub fn continues(&self, rest: &str) -> bool {
        match self.text {
            "{" | "else" | "." => true,
            "-" | ".." => rest.starts_with(char::is_whitespace),
            sign => super::ast::Operator::from_sign(sign).is_some(),
        }
    }
}

/// Whether the grammar takes all of a text as one name.
pub fn is_name(text: &str) -> bool {
    let starts_name = |c: char| c.is_ascii_alphabetic() || c == '_' || !c.is_ascii() && pest::unicode::XID_START(c);
    text.starts_with(starts_name) && text.chars().all(is_in_name) && !KEYWORDS.contains(&text)
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || !c.is_ascii() && pest::unicode::XID_CONTINUE(c)
}

/// The sRGB bytes of `#f80` or `#ff8800`. Any other text has none.
pub fn color(text: &str) -> Option<[u8; 3]> {
    let digit = |c: char| c.to_digit(16).map(|digit| digit as u8);
    let digits: Vec<u8> = text.strip_prefix('#')?.chars().map(digit).collect::<Option<_>>()?;
    match digits[..] {
        [r, g, b] => Some([r, g, b].map(|digit| 17 * digit)),
        [_, _, _, _, _, _] => Some([0, 2, 4].map(|high| 16 * digits[high] + digits[high + 1])),
        _ => None,
    }
}

/// The tokens from byte `start` on.
pub fn tokens(text: &str, mut start: usize) -> impl Iterator<Item = Token<'_>> + Clone {
    std::iter::from_fn(move || {
        let rest = text[start..].trim_start_matches([' ', '\t', '\u{a0}', '\u{feff}']);
        let (class, length) = first_token(rest)?;
        start = text.len() - rest.len() + length;
        Some(Token { class, text: &rest[..length], span: Span::new(start - length, start) })
    })
}

fn first_token(text: &str) -> Option<(Class, usize)> {
    let first = text.chars().next()?;
    let after = first.len_utf8();
    let until = |ends: &dyn Fn(char) -> bool| text[after..].find(ends).map_or(text.len(), |length| after + length);
    let line = || until(&|c| c == '\n' || c == '\r');
    let digit_next = text[after..].starts_with(|c: char| c.is_ascii_digit());
    Some(match first {
        '\n' | '\r' => (Class::LineEnd, if text.starts_with("\r\n") { 2 } else { 1 }),
        '(' | '[' | '{' => (Class::Open, 1),
        ')' | ']' | '}' => (Class::Close, 1),
        ',' | ';' | ':' => (Class::Sign, 1),
        '0'..='9' => (Class::Number, number_length(text)),
        '.' if digit_next => (Class::Number, number_length(text)),
        '/' if text.starts_with("//") => (Class::Comment, line()),
        '/' if text.starts_with("/*") => {
            text[2..].find("*/").map_or((Class::Stray, text.len()), |n| (Class::Comment, n + 4))
        }
        '"' if text.starts_with(r#"""""#) => (Class::Stray, text[3..].find(r#"""""#).map_or(line(), |n| n + 6)),
        '`' if text.starts_with("```") => (Class::Stray, line()),
        '\x1b' if text[after..].starts_with('[') => (Class::Stray, escape_length(text)),
        '"' | '\'' | '“' | '”' | '„' | '‘' | '’' | '«' => {
            let closes = |c: char| match first {
                '"' => c == '"',
                '\'' | '‘' | '’' => "'‘’".contains(c),
                _ => "\"“”»".contains(c),
            };
            let end = until(&|c| closes(c) || c == '\n' || c == '\r');
            match text[end..].chars().next().filter(|c| closes(*c)) {
                Some(last) => (if first == '"' { Class::Text } else { Class::Stray }, end + last.len_utf8()),
                // What follows the text on its line is probably code.
                None => (Class::Stray, text[..until(&|c| ",)]}\r\n".contains(c))].trim_end().len()),
            }
        }
        '#' => match until(&|c| !is_in_name(c)) {
            1 => (Class::Stray, line()),
            length => (Class::Color, length),
        },
        HOLE => (Class::Hole, until(&|c| c != HOLE)),
        '+' | '-' | '*' | '/' | '%' | '^' | '<' | '>' | '=' | '!' | '&' | '|' | '.' | '?' => {
            const LONG: [&str; 16] =
                ["..=", "..", "==", "!=", "<=", ">=", "&&", "||", "+=", "-=", "*=", "/=", "**", "++", "=>", "->"];
            (Class::Sign, LONG.iter().find(|sign| text.starts_with(**sign)).map_or(1, |sign| sign.len()))
        }
        _ if is_in_name(first) => (Class::Name, until(&|c| !is_in_name(c))),
        _ => (Class::Stray, after),
    })
}

/// A terminal's `ESC [`, its numbers and its letter.
fn escape_length(text: &str) -> usize {
    let rest = text[2..].trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
    text.len() - rest.len() + usize::from(rest.starts_with(|c: char| c.is_ascii_alphabetic()))
}

/// With whatever letters touch it, so that `2px` is one token.
fn number_length(text: &str) -> usize {
    let mut previous = ' ';
    let ends = |&(i, c): &(usize, char)| {
        let next = text[i + c.len_utf8()..].chars().next().unwrap_or(' ');
        let point = c == '.' && next != '.' && (next.is_ascii_digit() || !is_in_name(next));
        let exponent = matches!(c, '+' | '-') && matches!(previous, 'e' | 'E') && next.is_ascii_digit();
        previous = c;
        !(is_in_name(c) || point || exponent)
    };
    text.char_indices().find(ends).map_or(text.len(), |(i, _)| i)
}
