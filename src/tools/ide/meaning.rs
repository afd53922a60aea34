//! What a word stands for.

use super::definitions::Role;
use super::{Files, Sketch};
use crate::language::library::{self, Constant};
use crate::language::source::{Source, Span};
use crate::language::syntax::scan::Class;
use crate::language::value::{Field, Function, Kind};
use std::sync::Arc;

/// `a.b.c` is followed through at most this many names.
const LONGEST_PATH: usize = 8;

#[derive(Clone)]
pub enum Meaning {
    Defined(Arc<Sketch>, usize),
    /// The path of an import, or its `scene`.
    File(Arc<Sketch>),
    Kind(&'static Kind),
    /// A field or a parameter, with the name of its kind or function.
    Field(&'static str, &'static Field),
    Function(&'static Function),
    Constant(&'static Constant),
}

/// A file, and a span within it.
pub struct Place {
    pub source: Arc<Source>,
    pub span: Span,
}

/// Where the name or import at an offset is defined.
pub fn definition(files: &dyn Files, sketch: &Arc<Sketch>, offset: u32) -> Option<Place> {
    match sketch.meaning(files, sketch.word_at(offset)?)? {
        Meaning::Defined(home, index) => Some(home.place(home.definitions[index].word)),
        Meaning::File(file) => Some(Place { source: file.source.clone(), span: Span::default() }),
        _ => None,
    }
}

impl Sketch {
    pub(super) fn place(&self, word: usize) -> Place {
        Place { source: self.source.clone(), span: self.words[word].span }
    }

    pub(super) fn meaning(self: &Arc<Self>, files: &dyn Files, word: usize) -> Option<Meaning> {
        let (name, level) = (self.text(word), self.words[word].level);
        if self.text_before(word) == "import" {
            self.imported(files, word).map(Meaning::File)
        } else if !self.is_name(word) {
            None
        } else if let Some(index) = self.defined_by(word) {
            Some(Meaning::Defined(self.clone(), index))
        } else if self.is_label(word) {
            self.label(files, level, name)
        } else if self.node_named(word).is_some() {
            library::kind(name).map(Meaning::Kind)
        } else {
            self.value(files, word, LONGEST_PATH)
        }
    }

    /// What `name:` is in a node or a call.
    fn label(self: &Arc<Self>, files: &dyn Files, level: usize, name: &str) -> Option<Meaning> {
        let among = |owner, fields: &'static [Field]| {
            fields.iter().find(|field| field.name == name).map(|field| Meaning::Field(owner, field))
        };
        if let Some(kind) = self.kind_of(level) {
            return among(kind.name, kind.fields);
        }
        match self.callee(files, level)?.0 {
            Meaning::Function(function) => among(function.name, function.parameters),
            Meaning::Defined(home, index) => {
                let parameter = home.entry_named(home.parameters_of(index)?, name)?;
                Some(Meaning::Defined(home, parameter))
            }
            _ => None,
        }
    }

    /// What a level holds the arguments of, and whether its first argument stands before a `.`.
    pub(super) fn callee(self: &Arc<Self>, files: &dyn Files, level: usize) -> Option<(Meaning, bool)> {
        let name = self.levels[level].open?.checked_sub(1)?;
        if !self.is_name(name) || !self.is_called(name) || self.defined_by(name).is_some() {
            return None;
        }
        let is_method = self.is_member(name) && self.part(files, name, LONGEST_PATH).is_none();
        Some((self.value(files, name, LONGEST_PATH)?, is_method))
    }

    fn value(self: &Arc<Self>, files: &dyn Files, word: usize, budget: usize) -> Option<Meaning> {
        let (name, is_called) = (self.text(word), self.is_called(word));
        if self.is_member(word) {
            match self.part(files, word, budget) {
                None if is_called => {}
                part => return part,
            }
        }
        let function = library::function(name);
        let seen = self.sight.meanings(name, self.words[word].span.start);
        let usable = seen.iter().filter(|seen| !is_called || !seen.is_out_of_reach);
        let mut visible = usable.filter_map(|seen| self.definition_at(files, seen.span, name));
        // A call skips names that hold no function. Where the text does not tell, a built-in of that name is the likelier.
        let fits = |(home, index): &(Arc<Sketch>, usize)| {
            !is_called || home.holds_function(*index).unwrap_or(function.is_none())
        };
        let own = visible.find(fits).map(|(home, index)| Meaning::Defined(home, index));
        let constant = library::constant(name).filter(|_| !is_called);
        own.or(constant.map(Meaning::Constant)).or(function.map(Meaning::Function))
    }

    /// The definition that the name before the `.` at `dot` stands for.
    pub(super) fn owner(self: &Arc<Self>, files: &dyn Files, dot: usize) -> Option<(Arc<Sketch>, usize)> {
        self.owner_within(files, dot, LONGEST_PATH)
    }

    fn owner_within(self: &Arc<Self>, files: &dyn Files, dot: usize, budget: usize) -> Option<(Arc<Sketch>, usize)> {
        let name = dot.checked_sub(1).filter(|name| self.is_name(*name))?;
        let Meaning::Defined(home, index) = self.value(files, name, budget.checked_sub(1)?)? else { return None };
        Some((home, index))
    }

    /// `owner.word`, where that is a name of an import or a field of a node.
    fn part(self: &Arc<Self>, files: &dyn Files, word: usize, budget: usize) -> Option<Meaning> {
        let (name, (home, index)) = (self.text(word), self.owner_within(files, word - 1, budget)?);
        if let Some(file) = home.module(files, index) {
            let export = file.export(name).map(|export| Meaning::Defined(file.clone(), export));
            return export.or((name == "scene").then_some(Meaning::File(file)));
        }
        let node = home.node_of(index)?;
        let field = home.entry_named(node, name).map(|field| Meaning::Defined(home.clone(), field));
        field.or_else(|| home.label(files, node, name).filter(|_| !self.is_called(word)))
    }

    /// The file that an `as` names.
    pub(super) fn module(&self, files: &dyn Files, index: usize) -> Option<Arc<Sketch>> {
        let definition = Some(&self.definitions[index]).filter(|definition| definition.role == Role::Module)?;
        self.imported(files, definition.word - 2)
    }

    pub(super) fn imported(&self, files: &dyn Files, path: usize) -> Option<Arc<Sketch>> {
        let is_text = self.words[path].class == Class::Text;
        files.sketch(&self.source.resolve(is_text.then(|| self.text(path).trim_matches('"'))?))
    }

    /// The definition that is written at a span, or that the import there brings under a name.
    fn definition_at(self: &Arc<Self>, files: &dyn Files, span: Span, name: &str) -> Option<(Arc<Sketch>, usize)> {
        let word = self.word_of(span);
        if let Some(index) = self.defined_by(word) {
            return Some((self.clone(), index));
        }
        let file = self.imported(files, word)?;
        file.export(name).map(|index| (file, index))
    }

    /// `None` if only running the script can tell.
    fn holds_function(&self, index: usize) -> Option<bool> {
        match self.definitions[index].role {
            Role::Fn => return Some(true),
            Role::Module => return Some(false),
            _ => {}
        }
        let first = self.value_of(index)?.start;
        match self.words[first].class {
            _ if matches!(self.text(first), "|" | "||") => Some(true),
            Class::Number | Class::Text | Class::Color => Some(false),
            _ => self.node_of(index).map(|_| false),
        }
    }
}
