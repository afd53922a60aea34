//! A place in the text that moves on as the tree is walked, so that no comment is passed by.

use super::gap::{Gap, blanks};
use crate::language::source::Span;
use crate::language::syntax::scan::Class;
use pretty::{Arena, DocAllocator, DocBuilder};
use std::borrow::Cow;

pub type Doc<'a> = DocBuilder<'a, Arena<'a>>;

const INDENT: isize = 4;
/// Deeper levels are not indented further, or a deep file would grow by thousands of spaces for each item.
const MOST_LEVELS: usize = 24;

pub struct Printer<'a> {
    pub arena: &'a Arena<'a>,
    pub source: &'a str,
    at: usize,
    depth: usize,
}

impl<'a> Printer<'a> {
    pub fn new(arena: &'a Arena<'a>, source: &'a str, at: usize) -> Self {
        Self { arena, source, at, depth: 0 }
    }

    pub fn text(&self, text: impl Into<Cow<'a, str>>) -> Doc<'a> {
        self.arena.text(text)
    }

    /// Text that takes no room on its line.
    fn weightless(&self, text: impl Into<Box<str>>) -> Doc<'a> {
        let text = self.arena.alloc(pretty::Doc::OwnedText(text.into()));
        DocBuilder(self.arena, pretty::Doc::RenderLen(0, text).into())
    }

    /// `pretty` indents a new line as whatever follows it, so here something always does.
    pub fn new_line(&self) -> Doc<'a> {
        self.arena.hardline() + self.weightless("")
    }

    pub fn indented(&mut self, inner: impl FnOnce(&mut Self) -> Doc<'a>) -> Doc<'a> {
        self.depth += 1;
        let doc = inner(self);
        self.depth -= 1;
        doc.nest(if self.depth < MOST_LEVELS { INDENT } else { 0 })
    }

    /// Moves past a name or a literal.
    pub fn copy(&mut self, span: Span) -> Doc<'a> {
        self.skip(span);
        self.text(&self.source[span.range()])
    }

    pub fn skip(&mut self, span: Span) {
        self.at = span.end as usize;
    }

    /// Moves past a sign or a keyword, which comes next but for spaces.
    pub fn word(&mut self, word: &'a str) -> Doc<'a> {
        self.at = self.source[self.at..].find(word).map_or(self.at, |ahead| self.at + ahead + word.len());
        self.text(word)
    }

    pub fn has_comment_at(&self, at: u32) -> bool {
        blanks(self.source, at as usize).any(|token| token.class == Class::Comment)
    }

    /// Moves past the blanks within a statement, and gives `usual` if they hold no comment. A line ends beside a comment
    /// only where the author ended it, so the grammar allows it there.
    pub fn blank(&mut self, usual: Doc<'a>) -> Doc<'a> {
        let (mut doc, mut ended) = (None, false);
        let before = |printer: &Self, ended| if ended { printer.new_line() } else { printer.arena.space() };
        for token in blanks(self.source, self.at) {
            self.skip(token.span);
            if token.class == Class::Comment {
                doc = Some(self.arena.nil() + doc + before(self, ended) + self.comment(token.text));
            }
            ended = token.class == Class::LineEnd;
        }
        doc.map_or(usual, |doc| doc + before(self, ended))
    }

    /// A space, after which a new line would be indented.
    pub fn space(&mut self) -> Doc<'a> {
        self.indented(|printer| printer.blank(printer.arena.space()))
    }

    /// A sign or a keyword between spaces.
    pub fn spaced(&mut self, word: &'a str) -> Doc<'a> {
        self.space() + self.word(word) + self.space()
    }

    /// Moves past what separates two items.
    pub fn gap(&mut self, is_first: bool, is_last: bool) -> Gap<'a> {
        let gap = Gap::read(self.source, self.at, is_first, is_last);
        self.at = gap.end;
        gap
    }

    /// A comment that ends its line never makes the code before it break.
    fn comment(&self, text: &'a str) -> Doc<'a> {
        if text.starts_with("//") || text.contains(['\r', '\n']) {
            self.weightless(text.trim_end().replace("\r\n", "\n").replace('\r', "\n"))
        } else {
            self.text(text)
        }
    }

    pub fn comments(&self, comments: &[&'a str]) -> Doc<'a> {
        self.arena.intersperse(comments.iter().map(|comment| self.comment(comment)), " ")
    }

    pub fn leading(&self, gap: &Gap<'a>) -> Doc<'a> {
        self.arena.concat(gap.leading.iter().map(|comment| self.comment(comment) + " "))
    }

    /// What follows an item, up to the line end before the next.
    pub fn ending(&self, gap: &Gap<'a>, separator: Doc<'a>) -> Doc<'a> {
        let beside = |comments: &[&'a str]| {
            let space = |comment: &str| if comment.starts_with("//") { self.weightless(" ") } else { self.text(" ") };
            self.arena.concat(comments.iter().map(|comment| space(comment) + self.comment(comment)))
        };
        // A blank line has no indentation.
        let line = |line: &Vec<_>| match line.is_empty() {
            true => self.weightless("\n"),
            false => self.new_line() + self.comments(line),
        };
        beside(&gap.attached) + separator + beside(&gap.trailing) + self.arena.concat(gap.lines.iter().map(line))
    }
}
