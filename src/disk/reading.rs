//! Reading one file safely, and finding scripts.

use super::draft::folder_of;
use super::guard::is_script;
use super::reason;
use crate::language::diag::words::{grouped, nearest};
use crate::language::value::FileError;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

pub use xxhash_rust::xxh3::xxh3_64 as hash;

/// What the file system says of a file, which changes when it is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Stamp {
    length: u64,
    modified: SystemTime,
    /// Where there are such things: its number, and when that last changed, which no program can set back.
    node: (u64, i64, i64),
}

impl Stamp {
    /// There is none for a file so fresh that it could be written again within one tick of the file system's clock.
    pub fn of(path: &Path) -> Option<Self> {
        let about = path.metadata().ok()?;
        #[cfg(unix)]
        let node = {
            use std::os::unix::fs::MetadataExt;
            (about.ino(), about.ctime(), about.ctime_nsec())
        };
        #[cfg(not(unix))]
        let node = (0, 0, 0);
        let modified = about.modified().ok()?;
        (modified.elapsed().ok()? > Duration::from_secs(3)).then_some(Self { length: about.len(), modified, node })
    }
}

/// Only an ordinary file is opened, since a pipe or a device might never end.
pub fn read(path: &Path, most: u64) -> Result<Vec<u8>, FileError> {
    let failed = |error: std::io::Error| match error.kind() {
        ErrorKind::NotFound => FileError {
            meant: neighbour(path),
            is_missing: true,
            ..FileError::new(
                "it does not exist",
                "check the spelling; a path in a scene is relative to the file that holds it",
            )
        },
        _ => FileError::new(reason(&error), "check the path and the file's permissions"),
    };
    let about = std::fs::metadata(path).map_err(failed)?;
    if !about.is_file() {
        let what = if about.is_dir() { "it is a folder" } else { "it is a pipe or a device" };
        return Err(FileError::new(what, "name an ordinary file"));
    }
    if about.len() > most {
        let limit = format!("it is larger than the limit of {} MB", grouped(most / 1_000_000));
        return Err(FileError::new(limit, "make it smaller, or split it"));
    }
    let mut bytes = Vec::with_capacity(about.len() as usize);
    std::fs::File::open(path).and_then(|file| file.take(about.len()).read_to_end(&mut bytes)).map_err(failed)?;
    Ok(bytes)
}

/// The file beside a missing one that has nearly its name.
fn neighbour(path: &Path) -> Option<String> {
    let folder = folder_of(path);
    let names: Vec<String> =
        std::fs::read_dir(folder).ok()?.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect();
    let wanted = path.file_name()?.to_str()?;
    let with_extension =
        names.iter().map(String::as_str).filter(|name| Path::new(name).file_stem().is_some_and(|stem| stem == wanted));
    with_extension.min().or(nearest(wanted, names.iter().map(String::as_str))).map(str::to_owned)
}

/// Each path that is no folder, and the `.rts` files under each that is, leaving out hidden folders and `target`.
pub fn scripts_in(paths: &[PathBuf]) -> Vec<PathBuf> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !name.starts_with('.') && name != "target" && name != "node_modules"
    };
    let under = |path: &PathBuf| -> Vec<PathBuf> {
        let entries = walkdir::WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_wanted);
        entries.flatten().map(walkdir::DirEntry::into_path).filter(|path| is_script(path)).collect()
    };
    paths.iter().flat_map(|path| if path.is_dir() { under(path) } else { vec![path.clone()] }).collect()
}
