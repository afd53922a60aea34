//! Work that is not yet a picture, on the disk: shards, unfinished stills, and the journals of films.

pub mod bookmark;
pub mod fingerprint;
pub mod gathering;
pub mod inputs;
mod journal;
mod keeper;

pub use journal::{Entry, Journal};
pub use keeper::Keeper;

use rts::disk::Output;
use std::path::{Path, PathBuf};

/// Where an unfinished still is kept: the output's name with `.part` added, or for a stream, the scene's.
pub fn path_for(scene: &Path, output: &Output) -> PathBuf {
    if let Output::File { name, .. } = output {
        name.with_added_extension("part")
    } else {
        scene.with_added_extension("part")
    }
}

/// The journal of a film or a shard, whose folder has `.resume` where a still's part has `.part`.
pub fn journal_for(scene: &Path, output: &Output) -> Journal {
    Journal::new(path_for(scene, output).with_extension("resume"))
}
