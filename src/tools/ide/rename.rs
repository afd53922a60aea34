//! The uses of a name, and changing it in all of them.

use super::definitions::Definition;
use super::meaning::Meaning;
use super::{Files, Place, Role, Sketch};
use crate::language::diag::words::excerpt;
use crate::language::source::{Source, Span};
use crate::language::syntax::scan;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The same for the same meaning, also once names have been changed.
#[derive(PartialEq, Eq)]
enum Identity {
    Defined(PathBuf, usize),
    File(PathBuf),
    Declared(*const ()),
}

fn identity(files: &dyn Files, sketch: &Arc<Sketch>, word: usize) -> Option<Identity> {
    Some(match sketch.meaning(files, word)? {
        Meaning::Defined(home, index) => Identity::Defined(home.source.path.clone(), index),
        Meaning::File(file) => Identity::File(file.source.path.clone()),
        Meaning::Kind(kind) => Identity::Declared(std::ptr::from_ref(kind).cast()),
        Meaning::Field(_, field) => Identity::Declared(std::ptr::from_ref(field).cast()),
        Meaning::Function(function) => Identity::Declared(std::ptr::from_ref(function).cast()),
        Meaning::Constant(constant) => Identity::Declared(std::ptr::from_ref(constant).cast()),
    })
}

/// Each file that could use what a word means, with the words in it that do.
fn uses(files: &dyn Files, sketch: &Arc<Sketch>, word: usize, everywhere: bool) -> Vec<(Arc<Sketch>, Vec<usize>)> {
    let Some(wanted) = identity(files, sketch, word) else { return Vec::new() };
    let mut searched = vec![sketch.clone()];
    if everywhere && let Some(Meaning::Defined(home, index)) = sketch.meaning(files, word) {
        if home.is_exported(index) || matches!(home.definitions[index].role, Role::Parameter | Role::Field) {
            searched.extend(files.neighbours(&home.source.path));
        }
        searched.push(home);
    }
    searched.sort_by(|a, b| a.source.path.cmp(&b.source.path));
    searched.dedup_by(|a, b| Arc::ptr_eq(a, b));
    let within = |file: Arc<Sketch>| {
        let spelt_alike = (0..file.words.len()).filter(|other| file.text(*other) == sketch.text(word));
        let words = spelt_alike.filter(|other| identity(files, &file, *other).as_ref() == Some(&wanted)).collect();
        (file, words)
    };
    searched.into_iter().map(within).collect()
}

/// Each use of the name at an offset, and whether it is the definition. Without `everywhere`, only those in this file.
pub fn references(files: &dyn Files, sketch: &Arc<Sketch>, offset: u32, everywhere: bool) -> Vec<(Place, bool)> {
    let found = sketch.word_at(offset).map(|word| uses(files, sketch, word, everywhere)).unwrap_or_default();
    let places = found.iter().flat_map(|(file, words)| words.iter().map(move |word| (file, *word)));
    places.map(|(file, word)| (file.place(word), file.defined_by(word).is_some())).collect()
}

/// The name at an offset, or why it cannot be changed.
pub fn renameable(files: &dyn Files, sketch: &Arc<Sketch>, offset: u32) -> Result<Span, String> {
    word_to_rename(files, sketch, offset).map(|word| sketch.words[word].span)
}

fn word_to_rename(files: &dyn Files, sketch: &Arc<Sketch>, offset: u32) -> Result<usize, String> {
    let word = sketch.word_at(offset).filter(|word| sketch.is_name(*word)).ok_or("there is no name here")?;
    let name = excerpt(sketch.text(word));
    match sketch.meaning(files, word) {
        Some(Meaning::Defined(home, index)) if home.definitions[index].role == Role::Field => {
            Err(format!("`{name}` is a field of a record, and only running the script shows all that read it"))
        }
        Some(Meaning::Defined(..)) => Ok(word),
        Some(_) => Err(format!("`{name}` is predefined, so it cannot be renamed")),
        None => Err(format!("the definition of `{name}` is not known")),
    }
}

/// The places at which to write `name`. It is refused if any word would then mean something else.
pub fn rename(files: &dyn Files, sketch: &Arc<Sketch>, offset: u32, name: &str) -> Result<Vec<Place>, String> {
    let word = word_to_rename(files, sketch, offset)?;
    if !scan::is_name(name) {
        return Err(format!("`{}` cannot be a name: use letters, digits and `_`, and no keyword", excerpt(name)));
    }
    let found = uses(files, sketch, word, true);
    let renamed = Renamed { files, changed: found.iter().map(|(file, words)| with_name(file, words, name)).collect() };
    for ((before, words), after) in found.iter().zip(&renamed.changed) {
        let mut touched = (0..after.words.len()).filter(|other| after.text(*other) == name);
        let differs = |other: &usize| identity(files, before, *other) != identity(&renamed, after, *other);
        let twin = || words.iter().copied().find(|word| after.has_twin(*word));
        if let Some(clash) = touched.find(differs).or_else(twin) {
            let (source, start) = (&before.source, before.words[clash].span.start);
            let file = source.path.file_name().unwrap_or_default().display();
            return Err(format!(
                "`{name}` would clash with another of that name at {file}:{}",
                source.line_of(start) + 1
            ));
        }
    }
    Ok(found.iter().flat_map(|(file, words)| words.iter().map(|word| file.place(*word))).collect())
}

fn with_name(file: &Arc<Sketch>, words: &[usize], name: &str) -> Arc<Sketch> {
    if words.is_empty() {
        return file.clone();
    }
    let (mut text, mut copied) = (String::new(), 0);
    for span in words.iter().map(|word| file.words[*word].span.range()) {
        text.extend([&file.source.text[copied..span.start], name]);
        copied = span.end;
    }
    Arc::new(Sketch::new(Arc::new(Source::new(&file.source.path, text + &file.source.text[copied..]))))
}

impl Sketch {
    /// Whether a word defines one of two `fn`s, or of two parameters, that may not share a name.
    fn has_twin(&self, word: usize) -> bool {
        let Some(this) = self.defined_by(word).map(|index| &self.definitions[index]) else { return false };
        let level = |definition: &Definition| self.words[definition.entry.start].level;
        let is_twin = |other: &Definition| {
            other.word != word
                && other.role == this.role
                && level(other) == level(this)
                && self.text(other.word) == self.text(word)
        };
        matches!(this.role, Role::Fn | Role::Parameter) && self.definitions.iter().any(is_twin)
    }
}

/// The files as they would be.
struct Renamed<'f> {
    files: &'f dyn Files,
    changed: Vec<Arc<Sketch>>,
}

impl Files for Renamed<'_> {
    fn sketch(&self, path: &Path) -> Option<Arc<Sketch>> {
        let before = self.files.sketch(path)?;
        Some(self.changed.iter().find(|after| after.source.path == before.source.path).cloned().unwrap_or(before))
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        self.files.list(folder)
    }

    fn neighbours(&self, path: &Path) -> Vec<Arc<Sketch>> {
        self.files.neighbours(path).iter().filter_map(|before| self.sketch(&before.source.path)).collect()
    }
}
