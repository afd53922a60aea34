//! The files as one request sees them: the open texts, and the disk behind those.

use super::buffers::{Buffers, identity, tidy};
use rts::disk::{Disk, scripts_in};
use rts::tools::ide::{Files, Sketch};
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct Workspace<'a> {
    buffers: &'a Buffers,
    disk: &'a Disk,
    roots: &'a [PathBuf],
    /// The sketches that this request has used, each under its path and under its identity.
    seen: RefCell<HashMap<PathBuf, Option<Arc<Sketch>>>>,
}

impl<'a> Workspace<'a> {
    pub fn new(buffers: &'a Buffers, disk: &'a Disk, roots: &'a [PathBuf]) -> Self {
        disk.start_over();
        Self { buffers, disk, roots, seen: RefCell::default() }
    }
}

impl Files for Workspace<'_> {
    fn sketch(&self, path: &Path) -> Option<Arc<Sketch>> {
        let mut seen = self.seen.borrow_mut();
        if let Some(known) = seen.get(path) {
            return known.clone();
        }
        let saved = || rts::language::value::load(self.disk, &tidy(path)).ok();
        let load = || self.buffers.get(path).map(|buffer| buffer.sketch()).or_else(saved);
        let sketch = seen.entry(identity(path)).or_insert_with(load).clone();
        seen.insert(path.into(), sketch.clone());
        sketch
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        let name = |entry: std::fs::DirEntry| {
            Some(entry.file_name().into_string().ok()? + if entry.path().is_dir() { "/" } else { "" })
        };
        let mut names: Vec<_> = folder.read_dir().into_iter().flatten().flatten().filter_map(name).collect();
        names.sort();
        names
    }

    /// The scripts that are open, those in the editor's folders, and those beside it.
    fn neighbours(&self, path: &Path) -> Vec<Arc<Sketch>> {
        let folder = path.parent().unwrap_or(path);
        let beside = self.list(folder).into_iter().filter(|name| name.ends_with(".rts")).map(|name| folder.join(name));
        let paths = scripts_in(self.roots).into_iter().chain(beside).chain(self.buffers.0.keys().cloned());
        paths.filter_map(|path| self.sketch(&path)).collect()
    }
}
