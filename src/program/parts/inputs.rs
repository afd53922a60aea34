//! The files that a frame read, as a part lists them: a hash of the bytes by a hash of the name.

use super::fingerprint::hex;
use rts::disk::{Output, Refused, hash};
use rts::language::formats::part::Inputs;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

fn key(name: &Path) -> String {
    hex(hash(name.as_os_str().as_encoded_bytes()))
}

/// Names count from the scene's folder, so that a copy of it elsewhere gives the same list.
pub fn list(scene: &Path, read: BTreeMap<PathBuf, Option<u64>>) -> Inputs {
    let folder = scene.parent().unwrap_or(Path::new(""));
    let listed = |(path, bytes): (PathBuf, Option<u64>)| {
        (key(path.strip_prefix(folder).unwrap_or(&path)), bytes.map(hex).unwrap_or_default())
    };
    read.into_iter().map(listed).collect()
}

/// The ways in which a scene in any folder might have named a file.
fn spellings(whole: &Path) -> Vec<PathBuf> {
    let tails = whole.ancestors().skip(1).filter_map(|folder| whole.strip_prefix(folder).ok());
    let starts = ["", ".", "..", "../..", "../../..", "../../../.."].map(Path::new);
    tails.flat_map(|tail| starts.map(|start| start.join(tail))).chain([whole.into()]).collect()
}

/// Refuses a file that has the name and the bytes of an input. A part does not say where its scene was.
pub fn spare_listed(output: &Output, inputs: &Inputs) -> Refused {
    let Output::File { path, .. } = output else { return Ok(()) };
    let Ok(real) = path.canonicalize() else { return Ok(()) };
    let names = [spellings(path), spellings(&real)].concat();
    let listed: Vec<&String> = names.iter().filter_map(|name| inputs.get(&key(name))).collect();
    let is_input = !listed.is_empty() && std::fs::read(path).is_ok_and(|bytes| listed.contains(&&hex(hash(&bytes))));
    if is_input { Err(output.is_an_input()) } else { Ok(()) }
}
