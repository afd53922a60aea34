//! The one way in which a scene reads files. It remembers what was read, and what could not be.

use super::frozen::{Frozen, Searches};
use super::reading::{Stamp, hash, read};
use super::search::look_for;
use crate::language::value::{Decoded, Decoder, FileError, Host};
use crate::sync::lock;
use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

/// How many bytes of files stay loaded in a film though the last frame did not use them.
const IDLE_BYTES: u64 = 32_000_000;

/// How a file was when it was read.
#[derive(Clone, Copy, Default)]
struct Seen {
    /// The hash of its bytes, unless it could not be read.
    hash: Option<u64>,
    /// While this stays the same, so do the bytes.
    stamp: Option<Stamp>,
    /// The limit on its size.
    most: u64,
    length: u64,
}

#[derive(Default)]
struct Memory {
    read: BTreeMap<PathBuf, Seen>,
    /// What was made of each file, and from which bytes.
    loaded: HashMap<(PathBuf, TypeId), (Seen, Decoded)>,
    /// The files that were asked for since [`Disk::next_frame`].
    lately: BTreeSet<PathBuf>,
    /// The paths whose identity was asked for, and the searches that were made.
    identified: BTreeSet<PathBuf>,
    searches: Searches,
}

type Hook<T> = Option<Box<dyn Fn(&T) + Send + Sync>>;

#[derive(Default)]
pub struct Disk {
    /// Set to end the evaluation.
    pub cancel: Arc<AtomicBool>,
    /// Takes what the scene prints.
    pub on_print: Hook<str>,
    /// Is told of a file just before it is read.
    pub on_read: Hook<Path>,
    /// What relative paths start from. It is named, so that it can be replaced while rts runs.
    folder: PathBuf,
    /// If there is one, it lies in `folder`, and no other file is read.
    frozen: Option<Frozen>,
    memory: Mutex<Memory>,
}

impl Disk {
    pub fn new(cancel: Arc<AtomicBool>) -> Self {
        Self { cancel, folder: std::env::current_dir().unwrap_or_default(), ..Self::default() }
    }

    pub fn locate(&self, path: &Path) -> PathBuf {
        self.folder.join(self.frozen.as_ref().map_or(path, |frozen| Path::new(frozen.copy_of(path))))
    }

    /// From now on, reads the copies in a folder that [`Frozen::make`] wrote.
    pub fn thaw(&mut self, folder: &Path) -> std::io::Result<()> {
        (self.frozen, self.folder) = (Some(Frozen::open(folder)?), self.folder.join(folder));
        Ok(())
    }

    pub(super) fn lookups(&self) -> (BTreeSet<PathBuf>, Searches) {
        let memory = lock(&self.memory);
        (memory.identified.clone(), memory.searches.clone())
    }

    /// As [`Self::reading`], for the files that were asked for since the last call. Lets go of the others, but for a few.
    pub fn next_frame(&self) -> BTreeMap<PathBuf, Option<u64>> {
        let Memory { read, loaded, lately, .. } = &mut *lock(&self.memory);
        let mut idle = 0;
        loaded.retain(|(path, _), (seen, _)| {
            idle += if lately.contains(path) { 0 } else { seen.length };
            lately.contains(path) || idle <= IDLE_BYTES
        });
        std::mem::take(lately).into_iter().map(|path| (path.clone(), read.get(&path).and_then(|it| it.hash))).collect()
    }

    /// The files that were asked for, each with a hash of its bytes unless it could not be read.
    pub fn reading(&self) -> BTreeMap<PathBuf, Option<u64>> {
        lock(&self.memory).read.iter().map(|(path, seen)| (path.clone(), seen.hash)).collect()
    }

    /// Where the files that were asked for are.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.reading().keys().map(|path| self.locate(path)).collect()
    }

    /// Until this is called, a file is read once and taken not to change.
    pub fn start_over(&self) {
        let memory = &mut *lock(&self.memory);
        *memory = Memory { loaded: std::mem::take(&mut memory.loaded), ..Memory::default() };
    }

    /// Lets go of the files that were not asked for since [`Self::start_over`].
    pub fn forget_the_rest(&self) {
        let Memory { read, loaded, .. } = &mut *lock(&self.memory);
        loaded.retain(|(path, _), _| read.contains_key(path));
    }

    /// The files whose bytes are no longer those that were read.
    pub fn changed(&self) -> Vec<PathBuf> {
        let mut memory = lock(&self.memory);
        let has_changed = |(path, seen): (&PathBuf, &mut Seen)| {
            let full = self.locate(path);
            let stamp = Stamp::of(&full);
            if stamp.is_none() || stamp != seen.stamp {
                if read(&full, seen.most).ok().map(|bytes| hash(&bytes)) != seen.hash {
                    return Some(path.clone());
                }
                seen.stamp = stamp;
            }
            None
        };
        let mut changed: Vec<PathBuf> = memory.read.iter_mut().filter_map(has_changed).collect();
        changed.extend(self.turned_up(&memory.searches));
        changed
    }

    /// The files that a model awaits, which are now there under another path or in another letter case.
    fn turned_up(&self, searches: &Searches) -> Vec<PathBuf> {
        let all = searches.iter().flat_map(|(naming, own)| own.iter().map(move |search| (naming, search)));
        let awaited = all.filter(|(_, (_, found))| !self.locate(found).exists());
        let again = awaited.map(|(naming, (written, _))| look_for(self, naming, written));
        again.filter(|path| self.locate(path).is_file()).collect()
    }

    /// What a decoder made of the same bytes under another name.
    fn twin(&self, hash: Option<u64>, decoder: Decoder) -> Option<Decoded> {
        let memory = lock(&self.memory);
        let twin = memory.loaded.iter().find(|((_, made), (seen, _))| *made == decoder.makes && seen.hash == hash);
        twin.map(|(_, (_, decoded))| decoded.clone())
    }
}

impl Host for Disk {
    fn read(&self, path: &Path, decoder: Decoder) -> Result<Decoded, FileError> {
        let key = (path.to_owned(), decoder.makes);
        let full = self.locate(path);
        lock(&self.memory).lately.insert(path.to_owned());
        let kept = lock(&self.memory).loaded.get(&key).cloned();
        if let Some((was, loaded)) = &kept
            && lock(&self.memory).read.get(path).is_some_and(|seen| seen.hash == was.hash)
        {
            return Ok(loaded.clone());
        }
        self.on_read.iter().for_each(|hook| hook(&full));
        // Held while reading, so that `changed` never looks between the reading and the record of it.
        let mut memory = lock(&self.memory);
        let stamp = Stamp::of(&full);
        if let Some((was, loaded)) = kept.clone().filter(|(was, _)| stamp.is_some() && was.stamp == stamp) {
            memory.read.insert(path.to_owned(), was);
            return Ok(loaded);
        }
        let most = decoder.most_bytes;
        let bytes = read(&full, most);
        let length = bytes.as_ref().map_or(0, |bytes| bytes.len() as u64);
        let seen = Seen { hash: bytes.as_ref().ok().map(|bytes| hash(bytes)), stamp, most, length };
        memory.read.insert(path.to_owned(), seen);
        memory.loaded.remove(&key);
        drop(memory);
        let unchanged = kept.filter(|(was, _)| was.hash == seen.hash).map(|(_, loaded)| loaded);
        let loaded = match unchanged.or_else(|| decoder.is_shared.then(|| self.twin(seen.hash, decoder))?) {
            Some(loaded) => loaded,
            None => (decoder.decode)(bytes?, path)?,
        };
        lock(&self.memory).loaded.insert(key, (seen, loaded.clone()));
        Ok(loaded)
    }

    fn find(&self, naming: &Path, written: &str) -> PathBuf {
        let frozen = self.frozen.as_ref().and_then(|frozen| frozen.found(naming, written));
        let found = frozen.unwrap_or_else(|| look_for(self, naming, written));
        lock(&self.memory).searches.entry(naming.into()).or_default().insert(written.into(), found.clone());
        found
    }

    fn identity(&self, path: &Path) -> PathBuf {
        lock(&self.memory).identified.insert(path.to_owned());
        self.locate(path).canonicalize().unwrap_or_else(|_| path.to_owned())
    }

    fn print(&self, line: &str) {
        self.on_print.iter().for_each(|hook| hook(line));
    }

    fn memory_used(&self) -> u64 {
        memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem as u64)
    }

    fn is_cancelled(&self) -> bool {
        self.cancel.load(Relaxed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_parsed_again_only_when_its_bytes_change() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.rts");
        let disk = Disk::default();
        let save = |text: &str| std::fs::write(&path, text).map(|()| disk.changed().len()).unwrap();
        save("let a = 1");
        let first = disk.script(&path).unwrap();
        assert_eq!(save("let a = 1"), 0);
        disk.start_over();
        assert!(Arc::ptr_eq(&first, &disk.script(&path).unwrap()));
        assert_eq!(save("let a = 2"), 1);
        disk.start_over();
        assert_eq!(disk.script(&path).unwrap().source.text, "let a = 2");
    }
}
