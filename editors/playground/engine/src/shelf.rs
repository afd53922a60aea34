//! All that a script can read: itself, and the files that were dropped beside it.

use rts::language::diag::words::{grouped, listing, nearest};
use rts::language::formats::font::Font;
use rts::language::source::Source;
use rts::language::syntax::Script;
use rts::language::value::{Decoded, Decoder, FileError, Host, load};
use rts::preview::Printed;
use rts::sync::lock;
use serde::Deserialize;
use std::any::TypeId;
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};
use wasm_bindgen::prelude::*;

/// The name of the script in the editor. No dropped file has it.
pub const MAIN: &str = "script";
/// The id of the built-in font, which the worker fetches from the site.
const FONT: &str = "font";

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = rtsWorker, js_name = readFile, catch)]
    fn read_file(id: &str) -> Result<Vec<u8>, JsValue>;
}

/// A dropped file. Its bytes stay with the browser until a script names it.
#[derive(Clone, Deserialize, PartialEq)]
pub struct File {
    /// With the folders that were dropped round it.
    path: String,
    /// Other bytes have another.
    id: String,
    size: u64,
}

#[derive(Default)]
pub struct Shelf {
    main: Option<Arc<Script>>,
    files: Vec<File>,
    /// What was made of each file, by its id.
    loaded: Mutex<HashMap<(String, TypeId), Decoded>>,
    printed: Mutex<Printed>,
}

impl Shelf {
    pub fn set_files(&mut self, files: &[File]) {
        lock(&self.loaded).retain(|(id, _), _| id == FONT || files.iter().any(|file| file.id == *id));
        self.files = files.into();
    }

    /// The same text keeps its parsed form.
    pub fn set_script(&mut self, text: &str) -> Arc<Script> {
        self.main.take_if(|main| main.source.text != text);
        self.main.get_or_insert_with(|| Arc::new(Script::new(Source::new(MAIN, text)))).clone()
    }

    pub fn take_printed(&self) -> Vec<String> {
        std::mem::take(&mut *lock(&self.printed)).into_lines()
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| file.path.as_str())
    }

    /// The files that a path may mean. They are dropped with or without their folders, so the best are those whose paths end
    /// most like it, and among those, any in the same letter case.
    fn candidates(&self, path: &Path) -> Vec<&File> {
        let wanted = names_in(path);
        let likeness = |file: &File| {
            let own = names_in(Path::new(&file.path));
            let pairs = own.iter().rev().zip(wanted.iter().rev());
            let shared = pairs.take_while(|(own, wanted)| own.to_lowercase() == wanted.to_lowercase()).count();
            (shared, shared == own.len(), own.last() == wanted.last())
        };
        let best = self.files.iter().map(likeness).max().filter(|(shared, ..)| *shared > 0);
        self.files.iter().filter(|file| Some(likeness(file)) == best).collect()
    }

    /// The name of a file of the same kind that has nearly that of a missing one.
    fn meant_by(&self, path: &Path) -> Option<&str> {
        let alike = self.paths().map(Path::new).filter(|own| own.extension() == path.extension());
        nearest(path.file_name()?.to_str()?, alike.filter_map(|own| own.file_name()?.to_str()))
    }

    fn file(&self, path: &Path) -> Result<&File, FileError> {
        match self.candidates(path)[..] {
            [file] => Ok(file),
            [] => Err(FileError {
                meant: self.meant_by(path).map(str::to_owned),
                is_missing: true,
                ..FileError::new("it has not been dropped here", "drop it on the page, or choose it with “Add files”")
            }),
            ref several => {
                let paths = listing(several.iter().map(|file| &file.path), "or");
                Err(FileError::new(format!("it may be {paths}"), "write its folder too, or remove the others"))
            }
        }
    }
}

/// The folders and the file that a path leads to, without `.` and `..`.
fn names_in(path: &Path) -> Vec<&str> {
    let mut names = Vec::new();
    for component in path.components() {
        match component {
            Component::Normal(name) => names.extend(name.to_str()),
            Component::ParentDir => drop(names.pop()),
            _ => {}
        }
    }
    names
}

impl Host for Shelf {
    fn read(&self, path: &Path, decoder: Decoder) -> Result<Decoded, FileError> {
        let font = File { path: Font::BUILT_IN.into(), id: FONT.into(), size: 0 };
        let file = if path.ends_with(Font::BUILT_IN) { &font } else { self.file(path)? };
        let key = (file.id.clone(), decoder.makes);
        if let Some(loaded) = lock(&self.loaded).get(&key) {
            return Ok(loaded.clone());
        }
        if file.size > decoder.most_bytes {
            let limit = format!("it is larger than the limit of {} MB", grouped(decoder.most_bytes / 1_000_000));
            return Err(FileError::new(limit, "make it smaller, or split it"));
        }
        let bytes = read_file(&file.id)
            .map_err(|_| FileError::new("the browser cannot read it", "drop it again, or reload the page"))?;
        let loaded = (decoder.decode)(bytes, Path::new(&file.path))?;
        lock(&self.loaded).insert(key, loaded.clone());
        Ok(loaded)
    }

    fn script(&self, path: &Path) -> Result<Arc<Script>, FileError> {
        self.main.clone().filter(|_| path == Path::new(MAIN)).map_or_else(|| load(self, path), Ok)
    }

    fn find(&self, naming: &Path, written: &str) -> PathBuf {
        self.identity(&self.identity(naming).with_file_name(written.replace('\\', "/")))
    }

    fn identity(&self, path: &Path) -> PathBuf {
        if let [file] = self.candidates(path)[..] { file.path.clone().into() } else { path.into() }
    }

    fn print(&self, line: &str) {
        lock(&self.printed).push(line);
    }

    fn memory_used(&self) -> u64 {
        crate::ALLOCATOR.allocated() as u64
    }

    /// A worker hears nothing while it runs, so the page ends one whose work is no longer wanted.
    fn is_cancelled(&self) -> bool {
        false
    }
}
