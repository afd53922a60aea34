//! Finds a file that a model names, though the name was written on another computer.

use super::Disk;
use crate::language::value::text_of;
use encoding_rs::{BIG5, EUC_KR, Encoding, GBK, SHIFT_JIS, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// How many of the last parts of a path are tried beside the file that names it.
const TAIL: usize = 4;
/// What programs on Windows write names in.
const OLDER_ENCODINGS: [&Encoding; 7] = [WINDOWS_1252, WINDOWS_1250, WINDOWS_1251, SHIFT_JIS, GBK, BIG5, EUC_KR];

/// Tries the path as it is written and then ever shorter ends of it, in any letter case. If none is there, gives the
/// one at which the file is awaited.
pub fn look_for(disk: &Disk, naming: &Path, written: &str) -> PathBuf {
    let folder = naming.parent().unwrap_or(Path::new(""));
    let written = written.replace('\\', "/");
    let parts: Vec<&str> = written.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    let is_absolute = written.starts_with('/') || parts.first().is_some_and(|drive| drive.ends_with(':'));
    // To look at `//host/share` is to call that host.
    if !written.starts_with("//") && disk.locate(&folder.join(&written)).is_file() {
        return folder.join(written);
    }
    let whole = (!is_absolute).then_some(0);
    let mut starts = whole.into_iter().chain(parts.len().saturating_sub(TAIL)..parts.len());
    let follow = |start: usize| parts[start..].iter().try_fold(folder.to_owned(), |at, part| child(disk, &at, part));
    starts
        .find_map(|start| follow(start).filter(|path| disk.locate(path).is_file()))
        .unwrap_or_else(|| folder.join(if is_absolute { parts.last().copied().unwrap_or_default() } else { &written }))
}

fn child(disk: &Disk, folder: &Path, name: &str) -> Option<PathBuf> {
    if disk.locate(&folder.join(name)).exists() {
        return Some(folder.join(name));
    }
    let entries = std::fs::read_dir(disk.locate(&folder.join("."))).ok()?;
    let names = entries.filter_map(|entry| Some(entry.ok()?.file_name()));
    names.filter(|other| may_be_written(other, name)).min().map(|other| folder.join(other))
}

/// Whether a file's name may come out as `written`, in some letter case and some encoding.
fn may_be_written(name: &OsStr, written: &str) -> bool {
    let is_same = |bytes: &[u8]| text_of(bytes).to_lowercase() == written.to_lowercase();
    let in_older = |name: &str| OLDER_ENCODINGS.iter().any(|encoding| is_same(&encoding.encode(name).0));
    is_same(name.as_encoded_bytes()) || !written.is_ascii() && name.to_str().is_some_and(in_older)
}
