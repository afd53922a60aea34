//! glTF 2.0, as `.gltf` and as `.glb`.
//!
//! ```text
//! bytes ─ document ─ buffers ─ Asset ┬ materials ─ images
//!                                    └ scene ─ pose ─ baking ─ accessors
//! ```
//!
//! The crate `gltf` gives the file's structure. Its readers take neither quantised nor compressed data, and trust every
//! index, so all that is read here.

mod accessors;
mod baking;
mod document;
mod images;
mod links;
mod materials;
mod meshopt;
mod pose;
mod scene;

pub use document::{Asset, Document};

use super::words::{Read, flaw};
use gltf::json::Index;

const EXPORT_AGAIN: &str = "the file is damaged: download or export it again";

/// What an index leads to. `what` is the name of one such thing.
fn follow<'a, T>(list: &'a [T], index: Index<T>, what: &str) -> Read<&'a T> {
    numbered(list, index.value(), what)
}

fn numbered<'a, T>(list: &'a [T], number: usize, what: &str) -> Read<&'a T> {
    list.get(number)
        .ok_or_else(|| flaw(format!("it refers to {what} {number}, but has only {}", list.len()), EXPORT_AGAIN))
}

/// A whole number in an extension's JSON.
fn whole(json: &serde_json::Value) -> Option<usize> {
    json.as_u64()?.try_into().ok()
}
