//! The texts that the editor has open, which stand in for their files.

use super::positions;
use gen_lsp_types::{Location, Uri};
use rts::language::source::{Source, Span};
use rts::language::syntax::Script;
use rts::tools::ide::Sketch;
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// One version of a text.
pub struct Buffer {
    pub uri: Uri,
    pub version: i32,
    pub source: Arc<Source>,
    script: OnceLock<Arc<Script>>,
    sketch: OnceLock<Arc<Sketch>>,
}

impl Buffer {
    pub fn new(uri: Uri, version: i32, source: Arc<Source>) -> Arc<Self> {
        Arc::new(Self { uri, version, source, script: OnceLock::new(), sketch: OnceLock::new() })
    }

    /// Parses the text, which needs a deep stack.
    pub fn script(&self) -> Arc<Script> {
        let parse = || Script { source: self.source.clone(), file: rts::language::syntax::parse(&self.source.text) };
        self.script.get_or_init(|| Arc::new(parse())).clone()
    }

    pub fn sketch(&self) -> Arc<Sketch> {
        self.sketch.get_or_init(|| Arc::new(Sketch::new(self.source.clone()))).clone()
    }
}

/// The open texts, by the [`identity`] of their paths.
#[derive(Clone, Default)]
pub struct Buffers(pub HashMap<PathBuf, Arc<Buffer>>);

impl Buffers {
    pub fn get(&self, path: &Path) -> Option<&Arc<Buffer>> {
        self.0.get(&identity(path))
    }

    /// That of an open file is the editor's own.
    pub fn uri(&self, path: &Path) -> Option<Uri> {
        self.get(path).map(|buffer| buffer.uri.clone()).or_else(|| Uri::from_file_path(tidy(path)).ok())
    }

    pub fn location(&self, source: &Source, span: Span) -> Option<Location> {
        Some(Location { uri: self.uri(&source.path)?, range: positions::range(source, span) })
    }
}

/// A text that is no file is taken to be in the current folder.
pub fn path_of(uri: &Uri) -> PathBuf {
    let file = (uri.scheme() == "file").then(|| uri.to_file_path().ok()).flatten();
    file.unwrap_or_else(|| std::env::current_dir().unwrap_or_default().join(uri.as_str().replace(['/', '\\'], "-")))
}

/// The same for every path that leads to one file, even to one that has yet to be saved.
pub fn identity(path: &Path) -> PathBuf {
    let unsaved = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(unsaved).unwrap_or_else(|| without_steps_back(path))
}

/// Without `..`, but through the same links where that leads to the same file: an editor tells files by their paths.
pub fn tidy(path: &Path) -> PathBuf {
    let short = without_steps_back(path);
    let real = identity(path);
    if identity(&short) == real { short } else { real }
}

fn without_steps_back(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut short, component| {
        match component {
            Component::ParentDir => drop(short.pop()),
            _ => short.push(component),
        }
        short
    })
}
