//! The work so far on a film or a shard, for `--resume`: a folder with a file for each frame.

use rts::disk::draft::{Draft, folder_of};
use rts::disk::{guard, hash, read};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub struct Journal {
    folder: PathBuf,
    /// Takes what `folder` cannot, as on a full disk. Its name follows from that one's, so a later run finds it.
    spare: PathBuf,
}

/// What is kept of the frame of some number.
#[derive(Clone, Copy)]
pub enum Entry {
    Finished(u32),
    Unfinished(u32),
}

impl Entry {
    fn name(self) -> String {
        match self {
            Self::Finished(frame) => format!("{frame}.frame"),
            Self::Unfinished(frame) => format!("{frame}.unfinished"),
        }
    }
}

impl Journal {
    pub fn new(folder: PathBuf) -> Self {
        // However the output's path is spelt, it has one spare folder.
        let parent = folder_of(&folder).canonicalize().unwrap_or_default();
        let whole = parent.join(folder.file_name().unwrap_or_default());
        let key = hash(whole.as_os_str().as_encoded_bytes());
        Self { folder, spare: std::env::temp_dir().join(format!("rts-{key:016x}.resume")) }
    }

    /// An entry starts with a hash of its content and of what that was made from. One that is stale or torn fails it.
    fn seal(source: &str, content: &[u8]) -> [u8; 8] {
        xxhash_rust::xxh3::xxh3_64_with_seed(content, hash(source.as_bytes())).to_le_bytes()
    }

    /// The folders of the journal that are there, and are its own.
    fn folders(&self) -> impl Iterator<Item = &Path> {
        let usual = Some(&self.folder).filter(|folder| folder.is_dir() && !folder.is_symlink());
        let spare = Some(&self.spare).filter(|folder| is_private(folder));
        usual.into_iter().chain(spare).map(PathBuf::as_path)
    }

    /// The folders that hold some work.
    pub fn places(&self) -> Vec<&Path> {
        self.folders().filter(|folder| folder.read_dir().is_ok_and(|mut files| files.next().is_some())).collect()
    }

    pub fn keep(&self, entry: Entry, source: &str, content: &[u8]) -> io::Result<()> {
        let write_in = |folder: &Path| {
            let path = folder.join(entry.name());
            guard::check_writable(&path)?;
            let mut draft = Draft::new(&path)?;
            draft.file.write_all(&Self::seal(source, content))?;
            draft.file.write_all(content)?;
            match entry {
                // Frames may come many times a second, and one that a power cut tears is only rendered again.
                Entry::Finished(_) => draft.commit_without_waiting(),
                Entry::Unfinished(_) => draft.commit(),
            }?;
            io::Result::Ok(path)
        };
        let kept = guard::make_own_folder(&self.folder)
            .and_then(|()| write_in(&self.folder))
            .or_else(|_| make_private(&self.spare).and_then(|()| write_in(&self.spare)))?;
        let (Entry::Finished(frame) | Entry::Unfinished(frame)) = entry;
        let outdated = self.folders().map(|folder| folder.join(Entry::Unfinished(frame).name()));
        outdated.filter(|path| *path != kept).for_each(|path| drop(std::fs::remove_file(path)));
        Ok(())
    }

    pub fn recall(&self, entry: Entry, source: &str) -> Option<Vec<u8>> {
        self.folders().find_map(|folder| {
            let bytes = read(&folder.join(entry.name()), u64::MAX).ok()?;
            let (seal, content) = bytes.split_first_chunk()?;
            (*seal == Self::seal(source, content)).then(|| content.to_vec())
        })
    }

    /// Another run may be at work on other frames, so a folder goes only if it is empty. What stays does no harm.
    pub fn close(&self, frames: impl IntoIterator<Item = u32>) {
        let folders: Vec<&Path> = self.folders().collect();
        for entry in frames.into_iter().flat_map(|frame| [Entry::Finished(frame), Entry::Unfinished(frame)]) {
            folders.iter().for_each(|folder| drop(std::fs::remove_file(folder.join(entry.name()))));
        }
        folders.iter().for_each(|folder| drop(std::fs::remove_dir(folder)));
    }
}

/// Anyone can foresee the spare folder's name, so it counts only if it belongs to this user alone.
fn is_private(folder: &Path) -> bool {
    let Ok(about) = folder.symlink_metadata() else { return false };
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        if about.uid() != rustix::process::geteuid().as_raw() || about.mode() & 0o077 != 0 {
            return false;
        }
    }
    about.is_dir()
}

fn make_private(folder: &Path) -> io::Result<()> {
    let builder = &mut std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(builder, 0o700);
    builder.create(folder).or_else(|error| if is_private(folder) { Ok(()) } else { Err(error) })
}
