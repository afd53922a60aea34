//! The one way in which a scene reads files. It remembers what was read, and what could not be.

use super::reason;
use crate::diag::words::{grouped, nearest, printable};
use crate::source::Source;
use crate::syntax::Script;
use crate::value::{FileError, Host, Limits};
use std::any::{Any, TypeId};
use std::collections::{BTreeMap, HashMap};
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};

/// The files that were asked for, each with a hash of its bytes unless it could not be read.
pub type Reading = BTreeMap<PathBuf, Option<u64>>;

type Loaded = Arc<dyn Any + Send + Sync>;

#[derive(Default)]
struct Memory {
    read: Reading,
    /// What was made of each file, and the hash of the bytes that it was made from.
    loaded: HashMap<(PathBuf, TypeId), (u64, Loaded)>,
}

#[derive(Default)]
pub struct Disk {
    /// Set to end the evaluation.
    pub cancel: Arc<AtomicBool>,
    /// Drops what the scene prints.
    pub silent: bool,
    memory: Mutex<Memory>,
}

impl Disk {
    pub fn new(cancel: Arc<AtomicBool>, silent: bool) -> Self {
        Self { cancel, silent, memory: Mutex::default() }
    }

    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    pub fn reading(&self) -> Reading {
        self.memory().read.clone()
    }

    /// What `make` makes of a file's bytes. That is kept, and used again while the bytes stay the same.
    pub(super) fn load<T: Any + Send + Sync>(
        &self,
        path: &Path,
        most: u64,
        make: impl FnOnce(Vec<u8>) -> Result<T, FileError>,
    ) -> Result<Arc<T>, FileError> {
        let key = (path.to_owned(), TypeId::of::<T>());
        let kept = |hash: Option<u64>| {
            let (was, loaded) = self.memory().loaded.get(&key)?.clone();
            loaded.downcast::<T>().ok().filter(|_| Some(was) == hash)
        };
        let seen = self.memory().read.get(path).copied().flatten();
        if let Some(loaded) = kept(seen) {
            return Ok(loaded);
        }
        let bytes = read(path, most);
        let hash = bytes.as_ref().ok().map(|bytes| xxhash_rust::xxh3::xxh3_64(bytes));
        self.memory().read.insert(path.to_owned(), hash);
        if let Some(loaded) = kept(hash) {
            return Ok(loaded);
        }
        self.memory().loaded.remove(&key);
        let loaded = Arc::new(make(bytes?)?);
        self.memory().loaded.insert(key, (hash.unwrap_or_default(), loaded.clone()));
        Ok(loaded)
    }
}

/// Only an ordinary file is opened, since a pipe or a device might never end.
fn read(path: &Path, most: u64) -> Result<Vec<u8>, FileError> {
    let failed = |error: std::io::Error| match error.kind() {
        ErrorKind::NotFound => FileError {
            meant: neighbour(path),
            ..FileError::new(
                "it does not exist",
                "check the spelling; a path in a scene is relative to the file that holds it",
            )
        },
        _ => FileError::new(reason(&error), "check the path and the file's permissions"),
    };
    let about = std::fs::metadata(path).map_err(failed)?;
    if !about.is_file() {
        let what = if about.is_dir() { "it is a folder" } else { "it is a pipe or a device" };
        return Err(FileError::new(what, "name an ordinary file"));
    }
    if about.len() > most {
        let limit = format!("it is larger than the limit of {} MB", grouped(most / 1_000_000));
        return Err(FileError::new(limit, "make it smaller, or split it"));
    }
    let mut bytes = Vec::with_capacity(about.len() as usize);
    std::fs::File::open(path).and_then(|file| file.take(about.len()).read_to_end(&mut bytes)).map_err(failed)?;
    Ok(bytes)
}

/// The file beside a missing one that has nearly its name.
fn neighbour(path: &Path) -> Option<String> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let names: Vec<String> =
        std::fs::read_dir(folder).ok()?.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect();
    let wanted = path.file_name()?.to_str()?;
    let with_extension =
        names.iter().map(String::as_str).filter(|name| Path::new(name).file_stem().is_some_and(|stem| stem == wanted));
    with_extension.min().or(nearest(wanted, names.iter().map(String::as_str))).map(str::to_owned)
}

impl Host for Disk {
    fn script(&self, path: &Path) -> Result<Arc<Script>, FileError> {
        self.load(path, Limits::SCRIPT_BYTES, |bytes| {
            Ok(Script::new(Source::new(path, encoding_rs::UTF_8.decode(&bytes).0)))
        })
    }

    fn identity(&self, path: &Path) -> PathBuf {
        path.canonicalize().unwrap_or_else(|_| path.to_owned())
    }

    fn print(&self, line: &str) {
        if !self.silent {
            // A closed standard error is no reason to lose the picture.
            let _ = std::io::stderr().write_all((printable(line) + "\n").as_bytes());
        }
    }

    fn memory_used(&self) -> u64 {
        memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem as u64)
    }

    fn is_cancelled(&self) -> bool {
        self.cancel.load(Relaxed)
    }
}

/// Each path that is no folder, and the `.rts` files under each that is, leaving out hidden folders and `target`.
pub fn scripts_in(paths: &[PathBuf]) -> Vec<PathBuf> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !name.starts_with('.') && name != "target" && name != "node_modules"
    };
    let is_script = |path: &PathBuf| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rts"));
    let under = |path: &PathBuf| -> Vec<PathBuf> {
        let entries = walkdir::WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_wanted);
        entries.flatten().map(walkdir::DirEntry::into_path).filter(is_script).collect()
    };
    paths.iter().flat_map(|path| if path.is_dir() { under(path) } else { vec![path.clone()] }).collect()
}
