//! Reads models: glTF, OBJ with its MTL, PLY and STL.

mod contents;
mod formulas;
mod gltf;
mod looks;
mod model;
mod mtl;
mod mtl_material;
mod obj;
mod ply;
mod stl;
mod words;

pub use contents::Contents;
pub use model::{Misfit, Model, animations};
pub use mtl::Library;

use crate::language::diag::words::listing;
use crate::language::value::{Decode, FileError, FileKind, Limits, text_of};
use std::path::Path;
use words::flaw;

pub const MODELS: FileKind = FileKind { what: "a model", extensions: &["glb", "gltf", "obj", "ply", "stl"] };

/// The advice for a model in any other format.
pub const CONVERT: &str = "export the model as glTF, OBJ, PLY or STL";

/// What is said of a coordinate that is past [`Limits::COORDINATE`].
const UNFIT: &str = "is not finite, or is too large for a coordinate";

impl Decode for Library {
    const MOST_BYTES: u64 = Limits::SCRIPT_BYTES;

    fn decode(bytes: Vec<u8>, path: &Path) -> Result<Self, FileError> {
        Self::read(&bytes).map_err(|error| error.within(path))
    }
}

fn is_gltf(bytes: &[u8], path: &Path) -> bool {
    let is_json = text_of(&bytes[..bytes.len().min(512)]).trim_start().starts_with('{');
    bytes.starts_with(b"glTF") || is_json && path.extension().is_none_or(|it| !it.eq_ignore_ascii_case("stl"))
}

/// For all but glTF. The format is told from the bytes where they show it, and else from the extension.
pub fn read(bytes: &[u8], path: &Path) -> Result<Contents, FileError> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let head = text_of(&bytes[..bytes.len().min(512)]).trim_start().to_ascii_lowercase();
    let contents = match (head.split_ascii_whitespace().next(), extension.to_str()) {
        _ if stl::is_whole_binary(bytes) => stl::binary(bytes),
        (Some("ply"), _) => ply::read(bytes),
        (Some(word), _) if word.starts_with("solid") && !head.contains('\0') => stl::text(&text_of(bytes)),
        (None, _) if bytes.len() < 512 => Err(flaw("it is empty", words::FETCH_AGAIN)),
        _ if let Some((what, help)) = stranger(&head) => Err(flaw(format!("it is {what}"), help)),
        (_, Some("obj")) => obj::read(&text_of(bytes)),
        (_, Some("ply")) => ply::read(bytes),
        (_, Some("stl")) if head.starts_with("facet") => stl::text(&text_of(bytes)),
        (_, Some("stl")) => stl::binary(bytes),
        (_, Some("mtl")) => Err(flaw("it holds materials, and no shape", "name the OBJ file that goes with it")),
        (_, Some("gltf" | "glb")) => Err(flaw("it does not begin as a glTF file does", "download or export it again")),
        _ => {
            let known = listing(MODELS.extensions.iter().map(|own| format!(".{own}")), "or");
            Err(flaw(format!("its name does not end in {known}"), CONVERT))
        }
    };
    contents.and_then(Contents::finish).map_err(|error| *error)
}

/// What people have in place of a model, by how it begins.
fn stranger(head: &str) -> Option<(&'static str, &'static str)> {
    let begins = |starts: &[&str]| starts.iter().any(|start| head.starts_with(start));
    Some(match () {
        () if begins(&["<!doctype html", "<html"]) => ("a web page", "download the file itself, not the page about it"),
        () if begins(&["version https://git-lfs"]) => ("a Git LFS pointer", "fetch the file with `git lfs pull`"),
        () if begins(&["pk\x03\x04", "\x1f\u{8b}\x08"]) => ("a compressed archive", "unpack it first"),
        () if begins(&["kaydara fbx", "; fbx"]) => ("an FBX file, which rts does not read", CONVERT),
        () => return None,
    })
}

#[cfg(test)]
mod tests;
