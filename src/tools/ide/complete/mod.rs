//! What may be typed at the cursor.

mod members;
mod offers;
mod paths;

use super::{Files, Role, Sketch, signature};
use crate::language::source::Span;
use crate::language::syntax::scan::Class;
use crate::language::value::{Field, Type};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Kind,
    Field,
    Choice,
    Function,
    Constant,
    Color,
    Keyword,
    Defined(Role),
    File,
    Folder,
}

pub struct Offer {
    pub label: String,
    pub sort: Sort,
    pub detail: String,
    /// In Markdown.
    pub doc: String,
    /// What is typed, and the same with places to fill in, as `${1:this}`.
    pub plain: String,
    pub snippet: Option<String>,
    /// The lower, the likelier.
    pub tier: u8,
}

/// The text that an offer replaces, and the offers, the likeliest first. The editor sifts them by what has been typed.
/// `by_sign` says that nobody asked: a `.`, `"` or `/` was typed, which may as well end a string or divide.
pub fn complete(files: &dyn Files, sketch: &Arc<Sketch>, offset: u32, by_sign: bool) -> (Span, Vec<Offer>) {
    let level = sketch.level_at(offset);
    let mut cursor =
        Cursor { files, sketch, offset, level, replaced: Span { start: offset, end: offset }, offers: vec![] };
    if !sketch.is_in_comment(offset) {
        cursor.offer(by_sign);
    }
    cursor.offers.sort_by_key(|offer| offer.tier);
    (cursor.replaced, cursor.offers)
}

struct Cursor<'a> {
    files: &'a dyn Files,
    sketch: &'a Arc<Sketch>,
    offset: u32,
    level: usize,
    replaced: Span,
    offers: Vec<Offer>,
}

impl Cursor<'_> {
    fn offer(&mut self, by_sign: bool) {
        let (sketch, mut previous) = (self.sketch, self.sketch.word_before(self.offset));
        let mut typed = None;
        if let Some(word) = previous.filter(|word| self.offset <= sketch.words[*word].span.end) {
            let span = sketch.words[word].span;
            match sketch.words[word].class {
                Class::Text if self.offset < span.end => return self.in_string(word, span.end - 1),
                Class::Stray if sketch.text(word).starts_with('"') => return self.in_string(word, self.offset),
                Class::Name => (self.replaced, typed, previous) = (span, Some(word), word.checked_sub(1)),
                Class::Open | Class::Close | Class::Sign => {}
                _ => return,
            }
        }
        match previous.map(|word| (word, sketch.text(word))) {
            _ if typed.and_then(|word| sketch.defined_by(word)).is_some() => {}
            Some((dot, ".")) if sketch.words[dot].span.end == self.replaced.start => self.members(dot),
            _ if by_sign => {}
            Some((word, "import")) if self.is_on_line_of(word) => self.paths("", paths::SCRIPTS, "\""),
            Some((word, "let" | "var" | "fn" | "for" | "param" | "as")) if self.is_on_line_of(word) => {}
            _ => self.in_code(previous),
        }
        // What would come with the word is there already.
        if typed
            .is_some_and(|word| sketch.is_label(word) || sketch.is_called(word) || sketch.node_named(word).is_some())
        {
            self.offers.iter_mut().for_each(|offer| (offer.plain, offer.snippet) = (offer.label.clone(), None));
        }
    }

    fn is_on_line_of(&self, word: usize) -> bool {
        self.sketch.source.line_of(self.sketch.words[word].span.start) == self.sketch.source.line_of(self.offset)
    }

    /// The declared field or parameter that the cursor gives a value to.
    fn wanted(&self) -> Option<&'static Field> {
        let mut signature = signature::signature(self.files, self.sketch, self.offset)?;
        signature.parameters.swap_remove(signature.active?).field
    }

    fn files_wanted(&self) -> Option<&'static [&'static str]> {
        Some(self.wanted()?.files?.extensions)
    }

    /// `end` is where the text of the string ends.
    fn in_string(&mut self, word: usize, end: u32) {
        let (sketch, start) = (self.sketch, self.sketch.words[word].span.start + 1);
        let closer = if sketch.words[word].class == Class::Text { "" } else { "\"" };
        self.replaced = Span { start, end };
        let extensions = if sketch.text_before(word) == "import" { Some(paths::SCRIPTS) } else { self.files_wanted() };
        if let Some(extensions) = extensions {
            let typed = &sketch.source.text[start as usize..self.offset as usize];
            let folder = &typed[..typed.rfind(['/', '\\']).map_or(0, |slash| slash + 1)];
            self.replaced.start += folder.len() as u32;
            self.paths(folder, extensions, "");
        } else if let Some(field) = self.wanted() {
            self.choices(field, "");
        }
        self.offers.iter_mut().filter(|offer| offer.sort != Sort::Folder).for_each(|offer| offer.plain += closer);
    }

    fn in_code(&mut self, previous: Option<usize>) {
        let (sketch, level) = (self.sketch, &self.sketch.levels[self.level]);
        let leads = previous.is_none_or(|word| {
            let ends_line = level.bracket == '{' && !self.is_on_line_of(word) && !sketch.wants_more(word);
            level.open == Some(word) || matches!(sketch.text(word), "," | ";") || ends_line
        });
        let names_parameters =
            level.bracket == '|' || level.open.is_some_and(|open| sketch.text(open.wrapping_sub(2)) == "fn");
        if leads && names_parameters {
            return;
        }
        if leads {
            self.labels();
            if sketch.kind_of(self.level).is_some_and(|kind| !kind.holds_statements()) {
                return;
            }
        } else if let Some(word) = previous.filter(|word| self.ends_value(*word)) {
            return self.joining_keywords(word);
        }
        let is_statement = leads && level.bracket == '{';
        let starts_value = previous.is_some_and(|word| matches!(sketch.text(word), ":" | "(" | ","));
        let wanted = self.wanted().filter(|field| !is_statement && (starts_value || matches!(field.ty, Type::Color)));
        match (wanted, self.files_wanted()) {
            (Some(_), Some(extensions)) => self.paths("", extensions, "\""),
            (Some(field), _) => self.choices(field, "\""),
            _ => {}
        }
        self.own_names(|_, _| true, false);
        if !wanted.is_some_and(|field| matches!(field.ty, Type::Choice(_) | Type::Text)) {
            self.predefined(is_statement, wanted);
            self.keywords(is_statement, wanted);
        }
    }

    fn ends_value(&self, word: usize) -> bool {
        let class = self.sketch.words[word].class;
        matches!(class, Class::Number | Class::Text | Class::Color | Class::Close) || self.sketch.is_name(word)
    }

    /// The fields of this node, or the parameters of this call, that have no value yet.
    fn labels(&mut self) {
        let (sketch, level) = (self.sketch, &self.sketch.levels[self.level]);
        let Some(signature) = signature::of_level(self.files, sketch, self.level, self.offset) else { return };
        let labels = level.entries.iter().map(|entry| entry.start).filter(|word| sketch.is_label(*word));
        let given: Vec<&str> =
            labels.filter(|word| sketch.words[*word].span != self.replaced).map(|word| sketch.text(word)).collect();
        for parameter in signature.parameters.into_iter().skip(if level.is_node { 0 } else { signature.passed }) {
            if !given.contains(&&*parameter.name) && parameter.name != "[" {
                let tier = match parameter.field {
                    Some(field) if level.is_node => u8::from(!field.is_required()),
                    _ => 3,
                };
                let snippet = parameter.field.map(|field| offers::field_snippet(field, 1));
                let (detail, doc, plain) = (parameter.label, parameter.doc, format!("{}: ", parameter.name));
                self.offers.push(Offer {
                    detail,
                    doc,
                    plain,
                    snippet,
                    ..Offer::new(parameter.name, Sort::Field, tier)
                });
            }
        }
    }
}
