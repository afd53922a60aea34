//! A copy of the files that a scene read, which stands in for them under the names that the scene uses.

use super::Disk;
use super::reading::{hash, read};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

const INDEX: &str = "index.json";

#[derive(Default, Serialize, Deserialize)]
pub struct Frozen {
    /// The name of the copy for each path that was asked for. All paths to one file have one copy.
    copies: BTreeMap<PathBuf, String>,
    /// Where the search ended for each file that a model names: by the naming file, and the name.
    found: Searches,
}

pub(super) type Searches = BTreeMap<PathBuf, BTreeMap<String, PathBuf>>;

impl Frozen {
    /// Copies all that `disk` has read into `folder`.
    pub fn make(disk: &Disk, folder: &Path) -> io::Result<()> {
        std::fs::create_dir_all(folder)?;
        let (aliases, found) = disk.lookups();
        let mut frozen = Self { found, ..Self::default() };
        let mut by_identity = BTreeMap::new();
        for (path, seen) in disk.reading().into_iter().filter_map(|(path, seen)| Some((path, seen?))) {
            let changed = || io::Error::other(format!("`{}` changed while it was being copied", path.display()));
            let identity = disk.locate(&path).canonicalize().map_err(|_| changed())?;
            if !by_identity.contains_key(&identity) {
                let bytes = read(&identity, u64::MAX).ok().filter(|bytes| hash(bytes) == seen).ok_or_else(changed)?;
                let extension = path.extension().unwrap_or_default().to_string_lossy();
                let name = format!("{}.{extension}", by_identity.len());
                std::fs::write(folder.join(&name), bytes)?;
                by_identity.insert(identity.clone(), name);
            }
            frozen.copies.insert(path, by_identity[&identity].clone());
        }
        let copy_of = |path: &Path| by_identity.get(&disk.locate(path).canonicalize().ok()?).cloned();
        frozen.copies.extend(aliases.into_iter().filter_map(|path| copy_of(&path).map(|copy| (path, copy))));
        std::fs::write(folder.join(INDEX), serde_json::to_vec_pretty(&frozen)?)
    }

    pub fn open(folder: &Path) -> io::Result<Self> {
        let bytes = read(&folder.join(INDEX), u64::MAX).map_err(|error| io::Error::other(error.reason))?;
        Ok(serde_json::from_slice(&bytes)?)
    }

    /// The name of a file's copy. A file that was missing has a name that stays so.
    pub(super) fn copy_of(&self, path: &Path) -> &str {
        self.copies.get(path).map_or("missing", String::as_str)
    }

    pub(super) fn found(&self, naming: &Path, written: &str) -> Option<PathBuf> {
        self.found.get(naming)?.get(written).cloned()
    }
}
