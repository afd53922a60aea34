//! The finished frames of a film that is not finished, for `--resume`: a folder with a file for each.

use super::reading::hash;
use std::io;
use std::path::PathBuf;

pub struct Journal {
    pub folder: PathBuf,
}

impl Journal {
    fn entry(&self, frame: u32) -> PathBuf {
        self.folder.join(format!("{frame}.frame"))
    }

    /// An entry starts with a hash of its content and of what that was made from. One that is stale or torn fails it.
    fn seal(source: &str, content: &[u8]) -> [u8; 8] {
        xxhash_rust::xxh3::xxh3_64_with_seed(content, hash(source.as_bytes())).to_le_bytes()
    }

    pub fn keep(&self, frame: u32, source: &str, content: &[u8]) -> io::Result<()> {
        std::fs::create_dir_all(&self.folder)?;
        std::fs::write(self.entry(frame), [&Self::seal(source, content), content].concat())
    }

    pub fn recall(&self, frame: u32, source: &str) -> Option<Vec<u8>> {
        let bytes = super::reading::read(&self.entry(frame), u64::MAX).ok()?;
        let (seal, content) = bytes.split_first_chunk()?;
        (*seal == Self::seal(source, content)).then(|| content.to_vec())
    }

    /// Another run may be at work on other frames, so the folder goes only if it is empty. What stays does no harm.
    pub fn close(&self, frames: impl IntoIterator<Item = u32>) {
        frames.into_iter().for_each(|frame| drop(std::fs::remove_file(self.entry(frame))));
        let _ = std::fs::remove_dir(&self.folder);
    }
}
