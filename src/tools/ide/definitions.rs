//! The names that a script defines, and where each can be seen. The rules are those of `eval/resolve/scope.rs`.

use super::Sketch;
use crate::language::source::Span;
use crate::language::syntax::scan::Class;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Let,
    Var,
    Param,
    Fn,
    /// Of a `fn` or a closure.
    Parameter,
    /// The variable of a `for`.
    Each,
    /// The name after `as`.
    Module,
    /// Of a record.
    Field,
}

pub struct Definition {
    pub word: usize,
    pub role: Role,
    /// The words of its statement, parameter or field.
    pub entry: Range<usize>,
    /// It can be seen here, with both ends, but for `hidden`.
    pub scope: Span,
    pub hidden: Option<Span>,
}

/// Of the definitions of a name that can be seen, the one with the greatest is meant.
pub type Rank = (u32, i64);

/// The definitions, and the paths of the imports that have no `as`.
pub fn find(sketch: &Sketch) -> (Vec<Definition>, Vec<usize>) {
    let mut finder = Finder { sketch, found: Vec::new(), imports: Vec::new() };
    (0..sketch.words.len()).for_each(|word| finder.look_at(word));
    finder.found.sort_by_key(|definition| definition.word);
    finder.found.dedup_by_key(|definition| definition.word);
    (finder.found, finder.imports)
}

struct Finder<'s> {
    sketch: &'s Sketch,
    found: Vec<Definition>,
    imports: Vec<usize>,
}

impl Finder<'_> {
    fn look_at(&mut self, word: usize) {
        let sketch = self.sketch;
        let (entry, level) = (sketch.entry_of(word), &sketch.levels[sketch.words[word].level]);
        let from_its_end = || Some(Span { start: level.inside.start, end: sketch.reach(entry.clone()) });
        let leads = entry.start == word && entry.len() > 1;
        match sketch.text(word) {
            "let" if leads => self.pattern(word + 1, Role::Let, &entry, level.inside, from_its_end()),
            "var" if leads => self.pattern(word + 1, Role::Var, &entry, level.inside, from_its_end()),
            "param" if leads && sketch.is_name(word + 1) => {
                self.pattern(word + 1, Role::Param, &entry, level.inside, from_its_end())
            }
            "fn" if leads && sketch.is_name(word + 1) => {
                self.pattern(word + 1, Role::Fn, &entry, level.inside, None);
                self.parameters(word + 2, &entry);
            }
            "|" => self.parameters(word, &entry),
            "import" if leads && sketch.words[word + 1].class == Class::Text => match entry.len() {
                4.. if sketch.text(word + 2) == "as" => {
                    self.pattern(word + 3, Role::Module, &entry, level.inside, from_its_end())
                }
                _ => self.imports.push(word + 1),
            },
            "for" if word + 1 < entry.end => self.each(word, &entry),
            _ if leads
                && sketch.is_label(word)
                && sketch.kind_of(sketch.words[word].level).is_some_and(|kind| kind.name == "record") =>
            {
                self.pattern(word, Role::Field, &entry, Span::default(), None)
            }
            _ => {}
        }
    }

    /// A name, or the names in a list.
    fn pattern(&mut self, first: usize, role: Role, entry: &Range<usize>, scope: Span, hidden: Option<Span>) {
        let sketch = self.sketch;
        let list = sketch.opened_by(first).filter(|_| sketch.text(first) == "[");
        let words = first..list.map_or(first + 1, |list| sketch.levels[list].after);
        let names = words.take_while(|word| sketch.is_name(*word) || matches!(sketch.text(*word), "[" | "]" | ","));
        let define = |word| Definition { word, role, entry: entry.clone(), scope, hidden };
        self.found.extend(names.filter(|word| sketch.is_name(*word)).map(define));
    }

    /// `owner` is the entry that the function ends with.
    fn parameters(&mut self, open: usize, owner: &Range<usize>) {
        let sketch = self.sketch;
        let Some(list) = sketch.opened_by(open).map(|list| &sketch.levels[list]) else { return };
        let scope = Span { start: list.inside.start, end: sketch.reach(owner.clone()) };
        for entry in list.entries.iter().filter(|_| list.bracket != '{') {
            let hidden = scope.to(sketch.span_of(entry.clone()));
            self.pattern(entry.start, Role::Parameter, entry, scope, Some(hidden));
        }
    }

    fn each(&mut self, word: usize, entry: &Range<usize>) {
        let sketch = self.sketch;
        let (level, mut rest) = (&sketch.levels[sketch.words[word].level], sketch.outermost(word + 1..entry.end));
        if level.bracket == '[' {
            // It is seen by the value in front, and by the clauses after its own.
            let first = sketch.outermost(entry.clone()).find(|word| sketch.text(*word) == "for").unwrap_or(word);
            let next = rest.find(|word| matches!(sketch.text(*word), "for" | "if")).unwrap_or(entry.end);
            let hidden = sketch.span_of(first..next);
            self.pattern(word + 1, Role::Each, &(word..next), level.inside, Some(hidden));
        } else {
            let body = rest.find(|word| sketch.text(*word) == "{");
            let scope =
                body.and_then(|body| Some(sketch.words[body].span.to(sketch.levels[sketch.opened_by(body)?].inside)));
            self.pattern(word + 1, Role::Each, &(word..body.unwrap_or(entry.end)), scope.unwrap_or_default(), None);
        }
    }
}

impl Sketch {
    pub(super) fn defined_by(&self, word: usize) -> Option<usize> {
        self.definitions.binary_search_by_key(&word, |definition| definition.word).ok()
    }

    /// There is none if it cannot be seen from the offset.
    pub(super) fn rank(&self, definition: &Definition, offset: u32) -> Option<Rank> {
        let holds = |span: Span| (span.start..=span.end).contains(&offset);
        if definition.scope == Span::default() || !holds(definition.scope) {
            return None;
        }
        let order = match definition.hidden {
            None => 0,
            Some(hidden) if !holds(hidden) => hidden.end.into(),
            Some(_) if matches!(definition.role, Role::Parameter | Role::Each) => return None,
            Some(hidden) => self.early(definition.entry.start, hidden.end, offset)?,
        };
        Some((definition.scope.start, order))
    }

    /// The rank of what an import without `as` brings.
    pub(super) fn import_rank(&self, path: usize, offset: u32) -> Option<Rank> {
        let end = self.words[path].span.end;
        Some((0, if offset > end { end.into() } else { self.early(path, end, offset)? }))
    }

    /// A `fn`, and a field of a group, also see the statements of their block that come after them.
    fn early(&self, word: usize, end: u32, offset: u32) -> Option<i64> {
        let seer =
            self.entry_before(self.words[word].level, offset).filter(|seer| offset <= self.reach(seer.clone()))?;
        let end = i64::from(end);
        (self.text(seer.start) == "fn").then_some(-end).or(self.is_label(seer.start).then_some(end))
    }

    /// What an import of this file gets under a name.
    pub(super) fn export(&self, name: &str) -> Option<usize> {
        let exported = self.by_name.get(name)?.iter().copied().filter(|index| self.is_exported(*index));
        exported.max_by_key(|index| self.definitions[*index].role != Role::Fn)
    }

    pub(super) fn is_exported(&self, index: usize) -> bool {
        let Definition { role, entry, .. } = &self.definitions[index];
        matches!(role, Role::Let | Role::Param | Role::Fn) && self.words[entry.start].level == 0
    }

    /// The words after the `=` or `:` that follows a defined name.
    pub(super) fn value_of(&self, index: usize) -> Option<Range<usize>> {
        let Definition { word, entry, role, .. } = &self.definitions[index];
        let has_one = *role != Role::Parameter && matches!(self.text(word + 1), "=" | ":") && word + 2 < entry.end;
        has_one.then(|| word + 2..entry.end)
    }

    /// The level of the parameters, if this is a `fn` or is defined as a closure.
    pub(super) fn parameters_of(&self, index: usize) -> Option<usize> {
        match self.definitions[index] {
            Definition { role: Role::Fn, word, .. } => self.opened_by(word + 1),
            _ => self.opened_by(self.value_of(index).filter(|value| self.text(value.start) == "|")?.start),
        }
    }

    /// The level of the node that this is defined as.
    pub(super) fn node_of(&self, index: usize) -> Option<usize> {
        self.node_named(self.value_of(index)?.start)
    }

    /// The definition that an entry of a level starts with: a parameter, or a field of a record.
    pub(super) fn entry_named(&self, level: usize, name: &str) -> Option<usize> {
        self.defined_by(self.levels[level].entries.iter().find(|entry| self.text(entry.start) == name)?.start)
    }
}
