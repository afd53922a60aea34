//! Where a result goes. A file is replaced whole or not at all.

use super::draft::{Draft, folder_of};
use super::guard;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

#[derive(Clone, Debug)]
pub enum Output {
    Stdout,
    /// A pipe or a device, which cannot be replaced.
    Stream(PathBuf),
    /// `path` is absolute, so it stays right if the working folder is replaced.
    File {
        name: PathBuf,
        path: PathBuf,
    },
}

impl Output {
    pub fn new(path: &Path) -> Self {
        let is_special = path.metadata().is_ok_and(|about| !about.is_file() && !about.is_dir());
        match path.to_str() {
            Some("-" | "/dev/stdout") => Self::Stdout,
            _ if is_special || path.starts_with("/dev/fd") => Self::Stream(path.to_owned()),
            _ => Self::File { name: path.to_owned(), path: std::path::absolute(path).unwrap_or(path.to_owned()) },
        }
    }

    pub fn path(&self) -> &Path {
        match self {
            Self::Stdout => Path::new("standard output"),
            Self::Stream(name) | Self::File { name, .. } => name,
        }
    }

    /// Finds out now whether it can be written later, and leaves no trace.
    pub fn probe(&self) -> io::Result<()> {
        let Self::File { path, .. } = self else { return Ok(()) };
        Draft::new(&guard::check_output(path)?).map(drop)
    }

    pub fn is_same_file(&self, other: &Path) -> bool {
        // Comparing opens both, and opening a pipe would wait.
        matches!(self, Self::File { path, .. } if other.is_file() && same_file::is_same_file(path, other).unwrap_or(false))
    }

    pub fn write(&self, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        match self {
            Self::Stdout => buffered(&mut io::stdout().lock(), content),
            Self::Stream(path) => buffered(&mut std::fs::OpenOptions::new().append(true).open(path)?, content),
            Self::File { path, .. } => {
                let mut draft = Draft::new(&guard::check_output(path)?)?;
                buffered(&mut draft.file, content)?;
                // A film takes hours, in which the old file may have been protected.
                guard::check_output(path)?;
                draft.commit()
            }
        }
    }

    /// Readies a file whose name and folder rts chose. The user asked for no link there, so none is followed.
    pub fn own(path: &Path) -> io::Result<Self> {
        guard::make_own_folder(folder_of(path))?;
        guard::check_writable(path)?;
        Ok(Self::new(path))
    }
}

pub(super) fn buffered(sink: &mut dyn Write, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut buffer = BufWriter::with_capacity(1 << 16, sink);
    content(&mut buffer)?;
    buffer.flush()
}
