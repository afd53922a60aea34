//! What no writer may replace. Every file that rts writes over goes through these checks.

use crate::language::formats::part;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// Where a chain of symbolic links ends, whether or not there is a file.
pub fn target_of(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MOST_LINKS + 1).last().unwrap_or_default()
}

pub fn is_script(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rts"))
}

/// Refuses all but an ordinary file that may be written. A rename would replace the others without complaint.
pub fn check_writable(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(about) if about.is_symlink() => Err(io::Error::other("it is a symbolic link")),
        Ok(about) if about.is_dir() => Err(io::Error::other("it is a folder")),
        Ok(about) if !about.is_file() => Err(io::Error::other("it is a pipe or a device")),
        Ok(about) if about.permissions().readonly() => Err(io::Error::other("it is read-only")),
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => Ok(()),
    }
}

/// Checks an output that the user may have named, and gives the file to replace: a link stays, and its target changes.
pub fn check_output(path: &Path) -> io::Result<PathBuf> {
    let target = target_of(path);
    check_writable(&target)?;
    if is_script(path) || is_script(&target) {
        return Err(io::Error::other("it is a script"));
    }
    if !target.extension().unwrap_or_default().eq_ignore_ascii_case(path.extension().unwrap_or_default())
        && holds_other_work(&target)
    {
        return Err(io::Error::other("it is a link to another kind of file"));
    }
    Ok(target)
}

/// Makes a folder whose name rts chose. A link there could lead anywhere, as in a project that someone else made.
pub fn make_own_folder(folder: &Path) -> io::Result<()> {
    if folder.is_symlink() {
        return Err(io::Error::other("its folder is a symbolic link"));
    }
    std::fs::create_dir_all(folder)
}

/// Whether there is a file that holds something, and that is neither a picture nor a part.
pub fn holds_other_work(path: &Path) -> bool {
    if !path.is_file() {
        return false;
    }
    let mut start = Vec::new();
    let is_read = File::open(path).and_then(|file| file.take(32).read_to_end(&mut start)).is_ok();
    let is_picture = image::guess_format(&start).is_ok() || start.starts_with(b"PF\n");
    !(is_read && (start.is_empty() || is_picture || start.starts_with(part::MAGIC.as_bytes())))
}
