//! Hosts that stand between a run and the real one: to note what it asks for, or to keep it quiet.

use crate::language::syntax::Script;
use crate::language::value::{Decoded, Decoder, FileError, Host};
use crate::sync::lock;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

/// A question to the host, and its answer.
#[derive(Clone)]
pub enum Lookup {
    /// A file that could not be used has the reason.
    Read(PathBuf, Decoder, Result<Decoded, String>),
    Find {
        naming: PathBuf,
        written: String,
        found: PathBuf,
    },
}

impl Lookup {
    /// A host gives the same object for as long as a file's bytes are the same. Asking also tells it to watch the file.
    pub fn still_holds(&self, host: &dyn Host) -> bool {
        match self {
            Self::Find { naming, written, found } => host.find(naming, written) == *found,
            Self::Read(path, decoder, before) => match (host.read(path, *decoder), before) {
                (Ok(now), Ok(before)) => Arc::ptr_eq(&now, before),
                (Err(now), Err(before)) => now.reason == *before,
                _ => false,
            },
        }
    }

    fn path(&self) -> &Path {
        let (Self::Read(path, ..) | Self::Find { found: path, .. }) = self;
        path
    }

    fn is_like(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Read(_, own, _), Self::Read(_, theirs, _)) if own.makes == theirs.makes)
            && self.path() == other.path()
    }
}

pub struct Relay<'h> {
    inner: &'h dyn Host,
    is_silent: bool,
    /// If it takes any: the lookups, and the lines that were printed.
    notes: Option<Mutex<(Vec<Lookup>, Vec<String>)>>,
}

impl<'h> Relay<'h> {
    /// For trial runs. It shows nothing that they print.
    pub fn silent(inner: &'h dyn Host) -> Self {
        Self { inner, is_silent: true, notes: None }
    }

    pub(super) fn new(inner: &'h dyn Host, takes_notes: bool) -> Self {
        Self { inner, is_silent: false, notes: takes_notes.then(Mutex::default) }
    }

    pub(super) fn inner(&self) -> &'h dyn Host {
        self.inner
    }

    /// Those since the last call.
    pub(super) fn take_notes(&self) -> (Vec<Lookup>, Vec<String>) {
        self.notes.as_ref().map(|notes| std::mem::take(&mut *lock(notes))).unwrap_or_default()
    }

    /// Gives the lookups that some work makes, so that they can be noted again wherever its result is used.
    pub(super) fn noting<T>(&self, work: impl FnOnce(&dyn Host) -> T) -> (T, Vec<Lookup>) {
        let own = Relay::new(self, self.notes.is_some());
        let result = work(&own);
        (result, own.take_notes().0)
    }

    pub(super) fn note(&self, lookup: impl FnOnce() -> Lookup) {
        // A loop may name a few files over and over.
        const RECENT: usize = 16;
        let Some(notes) = &self.notes else { return };
        let (lookups, _) = &mut *lock(notes);
        let lookup = lookup();
        if !lookups.iter().rev().take(RECENT).any(|other| other.is_like(&lookup)) {
            lookups.push(lookup);
        }
    }
}

impl Host for Relay<'_> {
    fn script(&self, path: &Path) -> Result<Arc<Script>, FileError> {
        self.inner.script(path)
    }

    fn read(&self, path: &Path, decoder: Decoder) -> Result<Decoded, FileError> {
        let result = self.inner.read(path, decoder);
        self.note(|| Lookup::Read(path.into(), decoder, result.clone().map_err(|error| error.reason)));
        result
    }

    fn find(&self, naming: &Path, written: &str) -> PathBuf {
        let found = self.inner.find(naming, written);
        self.note(|| Lookup::Find { naming: naming.into(), written: written.into(), found: found.clone() });
        found
    }

    fn identity(&self, path: &Path) -> PathBuf {
        self.inner.identity(path)
    }

    fn print(&self, line: &str) {
        self.notes.iter().for_each(|notes| lock(notes).1.push(line.into()));
        if !self.is_silent {
            self.inner.print(line);
        }
    }

    fn memory_used(&self) -> u64 {
        self.inner.memory_used()
    }

    fn is_cancelled(&self) -> bool {
        self.inner.is_cancelled()
    }
}
