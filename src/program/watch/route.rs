//! Which entries of which folders a path depends on.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

const MOST_LINKS: usize = 40;

/// Every entry that the system passes on its way to an absolute path, through symbolic links, up to the first that is
/// missing. Each is named through real folders. If one of them changes, the path may lead to other bytes.
pub fn entries(path: &Path) -> BTreeSet<PathBuf> {
    let mut entries = BTreeSet::new();
    let mut rest = path.to_owned();
    'links: for _ in 0..MOST_LINKS {
        let mut reached = PathBuf::new();
        let mut components = rest.components();
        while let Some(component) = components.next() {
            match component {
                Component::ParentDir => drop(reached.pop()),
                Component::CurDir => {}
                _ => reached.push(component),
            }
            // The folders at the top of the file system are not replaced, and are busy.
            if reached.components().count() > 3 || components.clone().count() < 2 || reached.is_symlink() {
                entries.insert(reached.clone());
            }
            if let Ok(target) = reached.read_link() {
                rest = reached.with_file_name("").join(target).join(components.as_path());
                continue 'links;
            }
            if !reached.exists() {
                entries.insert(reached);
                break;
            }
        }
        break;
    }
    entries
}
