//! Goes through a text file word by word, and knows where it is for a report.

use crate::language::diag::{Quote, words::excerpt};
use crate::language::value::{FileError, Limits};
use glam::DVec3;

pub type Read<T = ()> = Result<T, Box<FileError>>;

pub const EXPORT_AGAIN: &str = "correct the file, or export the model again";
pub const FETCH_AGAIN: &str = "the file may be cut short: download or export it again";

pub fn flaw(reason: impl Into<String>, help: impl Into<String>) -> Box<FileError> {
    Box::new(FileError::new(reason, help))
}

/// Some programs put a backslash before each space in a name.
pub fn unescaped(name: &str) -> String {
    name.replace("\\ ", " ")
}

/// A name that a file gives, and where.
#[derive(Clone)]
pub struct Mention {
    pub name: String,
    pub quote: Quote,
}

#[derive(Clone)]
pub struct Words<'a> {
    text: &'a str,
    /// Whether a backslash at the end of a line joins the next to it.
    joins_lines: bool,
    /// The last word runs from `start` to `at`.
    start: usize,
    at: usize,
    line: usize,
    line_start: usize,
}

impl<'a> Words<'a> {
    pub fn new(text: &'a str) -> Self {
        // Some programs write the mark that ends a string in C, or a file in DOS.
        let text = text.strip_suffix(['\0', '\x1a']).unwrap_or(text);
        Self { text, joins_lines: false, start: 0, at: 0, line: 1, line_start: 0 }
    }

    pub fn joining_lines(self) -> Self {
        Self { joins_lines: true, ..self }
    }

    /// The bytes that are still to come.
    pub fn left(&self) -> usize {
        self.text.len() - self.at
    }

    /// The next word of this line. A `#` starts a comment.
    #[inline]
    pub fn word(&mut self) -> Option<&'a str> {
        let bytes = self.text.as_bytes();
        let mut at = self.at;
        loop {
            match bytes.get(at) {
                Some(b' ' | b'\t' | b'\x0b' | b'\x0c') => at += 1,
                Some(b'\\') if self.is_joint(at) => {
                    self.pass_line_end(self.line_end(at));
                    at = self.at;
                }
                None | Some(b'\n' | b'\r' | b'#') => {
                    (self.start, self.at) = (at, at);
                    return None;
                }
                _ => break,
            }
        }
        self.start = at;
        loop {
            at += 1;
            match bytes.get(at) {
                Some(b'$'..=b'[') => {}
                None | Some(b' ' | b'\t'..=b'\r') => break,
                // Windows writes what is not a number as `-1.#IND`.
                Some(b'#') if bytes[at - 1] != b'.' => break,
                Some(b'\\') if self.is_joint(at) => break,
                _ => {}
            }
        }
        self.at = at;
        Some(&self.text[self.start..at])
    }

    /// The next word, on this line or a later one.
    #[inline]
    pub fn any_word(&mut self) -> Option<&'a str> {
        loop {
            match self.word() {
                None if self.left() > 0 => self.skip_line(),
                word => return word,
            }
        }
    }

    /// Moves to the start of the next line.
    #[inline]
    pub fn skip_line(&mut self) {
        loop {
            let end = self.line_end(self.at);
            let rest = self.text.as_bytes()[self.at..end].trim_ascii_end();
            let is_joined = self.joins_lines && rest.ends_with(b"\\") && !rest.contains(&b'#');
            self.pass_line_end(end);
            if !is_joined {
                return;
            }
        }
    }

    /// The rest of the line, without quotes round it. It may hold spaces, and a `#` that does not stand alone.
    pub fn name(&mut self) -> &'a str {
        self.word();
        let rest = &self.text[self.start..self.line_end(self.start)];
        let name = rest.split(" # ").next().unwrap_or(rest).trim_ascii_end();
        self.at = self.start + name.len();
        name.strip_prefix('"')
            .and_then(|name| name.strip_suffix('"'))
            .filter(|name| !name.contains('"'))
            .unwrap_or(name)
    }

    /// Of the last word.
    pub fn mention(&self, name: &str) -> Mention {
        Mention { name: unescaped(name), quote: self.quote() }
    }

    /// The next word as a number, which need not be finite.
    #[inline]
    pub fn number(&mut self) -> Read<Option<f64>> {
        self.word().map(|word| word.parse().or_else(|_| self.odd_number(word))).transpose()
    }

    /// Three finite numbers.
    #[inline]
    pub fn point(&mut self) -> Read<DVec3> {
        let mut coordinate = || match self.number()? {
            Some(value) if value.abs() <= Limits::COORDINATE => Ok(value),
            Some(_) => Err(self.flaw(format!("`{}` {}", self.last(), super::UNFIT), EXPORT_AGAIN)),
            None => Err(self.lacks("a vertex has fewer than 3 coordinates")),
        };
        Ok(DVec3::new(coordinate()?, coordinate()?, coordinate()?))
    }

    /// The last word, short enough to quote.
    pub fn last(&self) -> String {
        excerpt(&self.text[self.start..self.at])
    }

    /// A mistake at the last word.
    #[cold]
    pub fn flaw(&self, reason: impl AsRef<str>, help: impl Into<String>) -> Box<FileError> {
        self.quote().flaw(reason, help)
    }

    /// The line, or the file, ends too early.
    #[cold]
    pub fn lacks(&self, reason: impl AsRef<str>) -> Box<FileError> {
        if !self.text[self.at..].trim_ascii().is_empty() {
            return self.flaw(reason, EXPORT_AGAIN);
        }
        let mut last = Self::new(self.text.trim_ascii_end());
        while last.line_end(last.at) < last.text.len() {
            last.skip_line();
        }
        (last.start, last.at) = (last.text.len(), last.text.len());
        last.flaw(format!("where the file ends, {}", reason.as_ref()), FETCH_AGAIN)
    }

    pub fn quote(&self) -> Quote {
        Quote::of(self.text, (self.line, self.line_start), self.start..self.at)
    }

    #[cold]
    fn odd_number(&self, word: &str) -> Read<f64> {
        let lower = word.to_ascii_lowercase();
        if ["1.#ind", "1.#inf", "1.#qnan", "nan("].iter().any(|odd| lower.trim_start_matches('-').starts_with(odd)) {
            Ok(f64::NAN)
        } else if word.ends_with([',', ';']) {
            Err(self.flaw(format!("`{}` is not a number", self.last()), "separate the numbers with spaces only"))
        } else if word.replacen(',', ".", 1).parse::<f64>().is_ok() {
            let help = format!("write `{}`, or export it again with a decimal point", self.last().replace(',', "."));
            Err(self.flaw(format!("`{}` has a decimal comma", self.last()), help))
        } else {
            let help = if self.left() == 0 { FETCH_AGAIN } else { EXPORT_AGAIN };
            Err(self.flaw(format!("`{}` is not a number", self.last()), help))
        }
    }

    /// Whether the backslash at `at` joins two lines.
    fn is_joint(&self, at: usize) -> bool {
        let next = self.text.as_bytes()[at + 1..].iter().find(|byte| !matches!(byte, b' ' | b'\t'));
        self.joins_lines && matches!(next, None | Some(b'\n' | b'\r'))
    }

    #[inline]
    fn line_end(&self, from: usize) -> usize {
        match &self.text.as_bytes()[from..] {
            [b'\n' | b'\r', ..] => from,
            rest => from + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()),
        }
    }

    #[inline]
    fn pass_line_end(&mut self, end: usize) {
        self.at = end;
        if end < self.text.len() {
            self.at += if self.text.as_bytes()[end..].starts_with(b"\r\n") { 2 } else { 1 };
            (self.line, self.line_start) = (self.line + 1, self.at);
        }
        self.start = self.at;
    }
}
