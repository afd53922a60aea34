//! Writes scripts, which only `rts new` and `rts fmt` do.

use rts::disk::draft::{Draft, folder_of};
use rts::disk::{guard, reason};
use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::Path;

/// Writes a new script, never over a file. If it fails, there is no file.
pub fn create(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::create_new(path)?;
    let outcome = file.write_all(bytes).and_then(|()| file.sync_all());
    drop(file);
    // The failure of the write is the one to tell of.
    outcome.inspect_err(|_| drop(std::fs::remove_file(path)))
}

/// Gives a script new bytes under all of its names, whole or not at all.
pub fn rewrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let target = guard::target_of(path);
    guard::check_writable(&target)?;
    if has_other_names(&target)? {
        return rewrite_in_place(&target, bytes);
    }
    let mut draft = Draft::new(&target)?;
    draft.file.write_all(bytes)?;
    draft.commit()
}

#[cfg(unix)]
fn has_other_names(path: &Path) -> io::Result<bool> {
    Ok(std::os::unix::fs::MetadataExt::nlink(&path.metadata()?) > 1)
}

/// The standard library cannot count hard links here, so there may be some.
#[cfg(not(unix))]
fn has_other_names(_path: &Path) -> io::Result<bool> {
    Ok(true)
}

/// A rename would part hard links. Writing in place is not one step, so a copy stands by until it is done.
fn rewrite_in_place(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = std::fs::read(path)?;
    let mut file = File::options().write(true).open(path)?;
    let mut backup = tempfile::Builder::new().prefix("rts-fmt-").suffix(".bak").tempfile_in(folder_of(path))?;
    backup.as_file_mut().write_all(&old)?;
    backup.as_file().sync_all()?;

    let mut overwrite = |bytes: &[u8]| {
        file.rewind()?;
        file.write_all(bytes)?;
        file.set_len(bytes.len() as u64)?;
        file.sync_all()
    };
    let Err(error) = overwrite(bytes) else { return Ok(()) };
    if overwrite(&old).is_ok() {
        return Err(error);
    }
    let (_, kept) = backup.keep()?;
    Err(io::Error::other(format!("{}; its old text is in `{}`", reason(&error), kept.display())))
}
