//! Where a result goes. A file is replaced whole or not at all.

use atomic_write_file::AtomicWriteFile;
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
        match path.metadata() {
            Ok(about) if about.is_dir() => Err(io::Error::other("it is a folder")),
            Ok(about) if about.permissions().readonly() => Err(io::Error::other("it is read-only")),
            _ => open(path)?.discard(),
        }
    }

    pub fn is_same_file(&self, other: &Path) -> bool {
        // Comparing opens both, and opening a pipe would wait.
        matches!(self, Self::File { path, .. } if other.is_file() && same_file::is_same_file(path, other).unwrap_or(false))
    }

    pub fn write(&self, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        let buffered = |sink: &mut dyn Write| {
            let mut buffer = BufWriter::with_capacity(1 << 16, sink);
            content(&mut buffer).and_then(|()| buffer.flush())
        };
        match self {
            Self::Stdout => buffered(&mut io::stdout().lock()),
            Self::Stream(path) => buffered(&mut std::fs::OpenOptions::new().append(true).open(path)?),
            Self::File { path, .. } => {
                let mut file = open(path)?;
                buffered(&mut file)?;
                file.commit()
            }
        }
    }
}

/// Follows symbolic links, so that the file is replaced and not the link to it.
fn open(path: &Path) -> io::Result<AtomicWriteFile> {
    let next = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let target = std::iter::successors(Some(path.to_owned()), next).take(40).last().unwrap_or_default();
    AtomicWriteFile::open(target).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => io::Error::other("its folder does not exist"),
        _ => error,
    })
}
