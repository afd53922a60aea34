//! Reads parts from their files.

use rts::disk::reason;
use rts::language::diag::{Code, Diagnostic};
use rts::language::formats::part::{Frame, Header, Part};
use std::io::{self, Seek};
use std::path::{Path, PathBuf};
use xxhash_rust::xxh3::Xxh3;

/// Only an ordinary file is opened, since a pipe might never end.
pub fn open(path: &Path) -> io::Result<(Bookmark, Header)> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not an ordinary file"));
    }
    let (mut part, header) = Part::open(io::BufReader::new(std::fs::File::open(path)?))?;
    Ok((Bookmark { path: path.into(), offset: part.file.stream_position()?, hash: part.hash }, header))
}

/// A place in a part. It holds no file open, since there may be more parts than the system allows open files.
#[derive(Clone)]
pub struct Bookmark {
    pub path: PathBuf,
    offset: u64,
    hash: Xxh3,
}

impl Bookmark {
    /// Reads the frame there, and moves past it.
    pub fn frame(&mut self) -> io::Result<Frame> {
        let mut part = Part { file: io::BufReader::new(std::fs::File::open(&self.path)?), hash: self.hash.clone() };
        part.file.seek(io::SeekFrom::Start(self.offset))?;
        let frame = part.frame()?;
        (self.offset, self.hash) = (part.file.stream_position()?, part.hash);
        Ok(frame)
    }
}

pub fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    let message = format!("`{}` cannot be read: {}", path.display(), reason(error));
    Diagnostic::error(Code::Unreadable, message, "check the name, or render that part again")
}
