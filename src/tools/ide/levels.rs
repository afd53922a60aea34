//! Sorts the tokens of any text into brackets, and each bracket's into statements or items.

use crate::language::source::Span;
use crate::language::syntax::scan::{self, Class, Token};
use std::ops::Range;

/// The bars round a closure's parameters count as brackets.
const OPENERS: &str = "([{|";
const CLOSERS: &str = ")]}|";

/// A token that is no comment and no line end. A bracket belongs to the level round it.
pub struct Word {
    pub class: Class,
    pub span: Span,
    pub level: usize,
    /// Which of its level's entries it is in. A separator is in none.
    pub entry: Option<usize>,
    /// The level that it opens or closes.
    pub inner: Option<usize>,
}

/// What a pair of brackets holds. Level 0 is the file.
#[derive(Default)]
pub struct Level {
    pub bracket: char,
    /// The word that opens it.
    pub open: Option<usize>,
    /// If it is never closed, this ends where the indentation falls back.
    pub inside: Span,
    /// The words of each statement, field or item.
    pub entries: Vec<Range<usize>>,
    /// The first word past it and its closing bracket.
    pub after: usize,
    /// Whether the word before it is the name of a kind.
    pub is_node: bool,
}

struct Open {
    level: usize,
    family: usize,
    /// That of the line that it is on.
    indent: u32,
    /// It is in the head of an `if`, `for` or `while`, so the next `{` starts a block.
    in_head: bool,
    in_entry: bool,
}

#[derive(Default)]
pub struct Layout {
    pub words: Vec<Word>,
    pub levels: Vec<Level>,
    pub comments: Vec<Span>,
    open: Vec<Open>,
    /// By family: how many more are opened than closed in the file, less those that have been given up.
    surplus: [isize; 4],
}

impl Layout {
    pub fn of(text: &str) -> Self {
        let mut layout = Self::default();
        layout.levels.push(Level { bracket: '{', ..Level::default() });
        layout.open.push(Open { level: 0, family: 2, indent: 0, in_head: false, in_entry: false });
        let mut tokens = Vec::new();
        for token in scan::tokens(text, 0) {
            match token.class {
                Class::Comment => layout.comments.push(token.span),
                Class::Open => layout.surplus[family(&token)] += 1,
                Class::Close => layout.surplus[family(&token)] -= 1,
                _ => {}
            }
            tokens.extend((token.class != Class::Comment).then_some(token));
        }
        let (mut line_start, mut indent, mut previous) = (Some(0), 0, None);
        for (index, token) in tokens.iter().enumerate() {
            if token.class == Class::LineEnd {
                line_start = Some(token.span.end);
                continue;
            }
            if let Some(start) = line_start.take() {
                indent = token.span.start - start;
                let depth = layout.open.len();
                layout.start_line(token, indent, previous);
                // A sign in a bracket that has just been given up asks nothing of this line.
                let is_awaited = layout.open.len() == depth && previous.is_some_and(Token::wants_more);
                let is_own_block = token.text == "{" && previous.is_some_and(|previous| previous.text == "}");
                let goes_on = is_awaited || token.continues(&text[token.span.end as usize..]) && !is_own_block;
                if layout.top().family == 2 && (!goes_on || must_lead(token, tokens.get(index + 1))) {
                    layout.top().in_entry = false;
                }
            }
            layout.take(token, indent, previous);
            previous = Some(token);
        }
        while !layout.open.is_empty() {
            layout.end(text.len() as u32);
        }
        layout
    }

    fn top(&mut self) -> &mut Open {
        self.open.last_mut().expect("the file is open until its end")
    }

    fn end(&mut self, at: u32) {
        let Some(open) = self.open.pop() else { return };
        (self.levels[open.level].inside.end, self.levels[open.level].after) = (at, self.words.len());
        let outer = self.open.last().and_then(|outer| self.levels[outer.level].entries.last_mut());
        outer.into_iter().for_each(|entry| entry.end = self.words.len());
    }

    /// Gives up the innermost brackets while `is_past` holds and the file lacks closers for them.
    fn give_up(&mut self, at: u32, is_past: impl Fn(&Open) -> bool) {
        while let [_, .., top] = &self.open[..]
            && (top.family == 3 || self.surplus[top.family] > 0)
            && is_past(top)
        {
            self.surplus[top.family] -= 1;
            self.end(at);
        }
    }

    fn start_line(&mut self, token: &Token, indent: u32, previous: Option<&Token>) {
        let closes = token.class == Class::Close;
        let lists_more = token.text == "|" || previous.is_some_and(|previous| previous.text == ",");
        self.give_up(token.span.start, |open| match open.family {
            3 => !lists_more,
            _ => indent < open.indent || indent == open.indent && !closes,
        });
    }

    fn take(&mut self, token: &Token, indent: u32, previous: Option<&Token>) {
        let closes = token.class == Class::Close || token.text == "|" && self.top().family == 3;
        let mut inner = None;
        if closes {
            self.give_up(token.span.start, |open| open.family != family(token));
            if self.open.len() > 1 && self.top().family == family(token) {
                let level = self.top().level;
                self.end(token.span.start);
                self.levels[level].after += 1;
                inner = Some(level);
            }
        }
        let (index, separates) = (self.words.len(), matches!(token.text, "," | ";"));
        let top = self.open.last_mut().expect("the file is open until its end");
        let (level, entries) = (top.level, &mut self.levels[top.level].entries);
        match entries.last_mut() {
            _ if separates => {}
            Some(entry) if top.in_entry => entry.end = index + 1,
            _ => {
                entries.push(index..index + 1);
                top.in_head = false;
            }
        }
        top.in_entry = !separates;
        let entry = (!separates).then(|| entries.len() - 1);
        // In a list, `for` and the `if` after a value are clauses, which have no block.
        let starts_value =
            previous.is_none_or(|word| matches!(word.class, Class::Open | Class::Sign) || word.is_keyword());
        top.in_head |= matches!(token.text, "if" | "for" | "while") && (top.family != 1 || starts_value);
        if token.class == Class::Open || token.text == "|" && !closes {
            let is_node = token.text == "{"
                && !std::mem::take(&mut top.in_head)
                && previous.is_some_and(|word| word.class == Class::Name && !word.is_keyword());
            let (bracket, inside) = (char::from(token.text.as_bytes()[0]), Span { start: token.span.end, end: 0 });
            inner = Some(self.levels.len());
            self.open.push(Open {
                level: self.levels.len(),
                family: family(token),
                indent,
                in_head: false,
                in_entry: false,
            });
            self.levels.push(Level { bracket, open: Some(index), inside, is_node, ..Level::default() });
        }
        self.words.push(Word { class: token.class, span: token.span, level, entry, inner });
    }
}

fn family(bracket: &Token) -> usize {
    OPENERS.find(bracket.text).or(CLOSERS.find(bracket.text)).unwrap_or(0)
}

/// Whether a line starts a statement or a field even though the line before is unfinished.
fn must_lead(token: &Token, next: Option<&Token>) -> bool {
    matches!(token.text, "let" | "var" | "fn" | "for" | "while" | "import" | "return" | "break" | "continue")
        || next.is_some_and(|next| next.text == ":" || token.text == "param" && next.class == Class::Name)
}
