//! The next content of a file, which takes the file's place in one step or not at all.
//!
//! A draft leaves nothing behind for good, however the program ends. On Linux it has no name until it is complete.
//! Elsewhere, and on file systems such as NFS, it has a hidden name that follows from the file's, and is locked while
//! it is in use. The next draft of the same file removes those that nobody holds.

use super::reading::hash;
use same_file::Handle;
use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// How many runs may write one file at the same time.
const MOST_DRAFTS: usize = 1000;
/// How many of their names are looked at for leftovers. Listing the folder for each frame of a film would be quadratic.
const SWEPT_DRAFTS: usize = 8;

pub struct Draft {
    pub file: File,
    target: PathBuf,
    /// The hidden name, while it has one.
    name: Option<PathBuf>,
}

impl Draft {
    /// No link is followed: it is `target` itself that will be replaced.
    pub fn new(target: &Path) -> io::Result<Self> {
        hidden_names(target).take(SWEPT_DRAFTS).for_each(|name| drop(remove_if_abandoned(&name)));
        let draft = match unnamed::create(folder_of(target)) {
            Ok(file) => Self { file, target: target.into(), name: None },
            Err(_) => Self::named(target).map_err(|error| match error.kind() {
                ErrorKind::NotFound => io::Error::other("its folder does not exist"),
                _ => error,
            })?,
        };
        draft.inherit_permissions()?;
        Ok(draft)
    }

    fn named(target: &Path) -> io::Result<Self> {
        let (file, name) = claim_name(target, |name| {
            let file = File::create_new(name)?;
            // Until it is locked, another run may take it for a leftover.
            let is_ours = !matches!(file.try_lock(), Err(TryLockError::WouldBlock)) && is_named(&file, name);
            if is_ours { Ok(file) } else { Err(ErrorKind::AlreadyExists.into()) }
        })?;
        Ok(Self { file, target: target.into(), name: Some(name) })
    }

    fn inherit_permissions(&self) -> io::Result<()> {
        let Some(old) = self.target.symlink_metadata().ok().filter(|old| old.is_file()) else { return Ok(()) };
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away, but anyone may keep a group that they belong to.
            let _ = fchown(&self.file, Some(old.uid()), Some(old.gid()))
                .or_else(|_| fchown(&self.file, None, Some(old.gid())));
        }
        if self.file.metadata()?.permissions() == old.permissions() {
            return Ok(());
        }
        self.file.set_permissions(old.permissions())
    }

    /// Replaces the file, in a way that outlasts a power cut.
    pub fn commit(self) -> io::Result<()> {
        let folder = folder_of(&self.target).to_owned();
        self.file.sync_all()?;
        self.commit_without_waiting()?;
        // Not every system can flush a folder, and the file is in place by now.
        let _ = File::open(folder).and_then(|folder| folder.sync_all());
        Ok(())
    }

    /// Replaces the file, though after a power cut it may be torn.
    pub fn commit_without_waiting(mut self) -> io::Result<()> {
        let name = match &self.name {
            Some(name) if is_named(&self.file, name) => name,
            Some(_) => return Err(io::Error::other("its temporary file was removed")),
            None => {
                // Where there are no locks, nothing is taken for a leftover either.
                let _ = self.file.try_lock();
                let ((), name) = claim_name(&self.target, |name| unnamed::link(&self.file, name))?;
                self.name.insert(name)
            }
        };
        std::fs::rename(name, &self.target)?;
        self.name = None;
        Ok(())
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if let Some(name) = self.name.as_ref().filter(|name| is_named(&self.file, name)) {
            // If this fails, the next draft of the file tries again.
            let _ = std::fs::remove_file(name);
        }
    }
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The names that a file's drafts may have. They hold a hash of its name, since that may be as long as a name can be.
fn hidden_names(target: &Path) -> impl Iterator<Item = PathBuf> {
    let key = hash(target.file_name().unwrap_or_default().as_encoded_bytes());
    (0..MOST_DRAFTS).map(move |slot| target.with_file_name(format!(".rts-{key:016x}-{slot}.tmp")))
}

/// Offers `create` one hidden name after another, until one is free.
fn claim_name<T>(target: &Path, create: impl Fn(&Path) -> io::Result<T>) -> io::Result<(T, PathBuf)> {
    for name in hidden_names(target) {
        match create(&name) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => continue,
            outcome => return outcome.map(|created| (created, name)),
        }
    }
    Err(io::Error::other("too many runs are writing it"))
}

fn remove_if_abandoned(name: &Path) -> io::Result<()> {
    if name.symlink_metadata()?.is_file() {
        // NFS locks only a file that is open for writing.
        let file = File::options().write(true).open(name)?;
        if file.try_lock().is_ok() && is_named(&file, name) {
            std::fs::remove_file(name)?;
        }
    }
    Ok(())
}

fn is_named(file: &File, name: &Path) -> bool {
    let compare = || io::Result::Ok(Handle::from_file(file.try_clone()?)? == Handle::from_path(name)?);
    compare().unwrap_or(false)
}

#[cfg(target_os = "linux")]
mod unnamed {
    use rustix::fs::{AtFlags, CWD, Mode, OFlags};
    use std::os::fd::AsRawFd;
    use std::{fs::File, io, path::Path};

    pub fn create(folder: &Path) -> io::Result<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666))?);
        // Without /proc, as in some containers, it could never be given a name.
        std::fs::metadata(path_of(&file))?;
        Ok(file)
    }

    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, path_of(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn path_of(file: &File) -> String {
        format!("/proc/self/fd/{}", file.as_raw_fd())
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use std::{fs::File, io, path::Path};

    pub fn create(_folder: &Path) -> io::Result<File> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn link(_file: &File, _name: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::Write;

    #[test]
    fn a_named_draft_is_swept_away_once_nobody_holds_it() {
        let folder = tempfile::tempdir().unwrap();
        let target = folder.path().join("a.gif");
        let count = || folder.path().read_dir().unwrap().count();
        let mut live = Draft::named(&target).unwrap();
        let mut killed = Draft::named(&target).unwrap();
        killed.name = None;
        drop(killed);
        assert_eq!(count(), 2);

        drop(Draft::new(&target).unwrap());
        assert_eq!(count(), 1);
        live.file.write_all(b"whole").unwrap();
        live.commit().unwrap();
        assert_eq!((std::fs::read(&target).unwrap(), count()), (b"whole".into(), 1));
    }
}
