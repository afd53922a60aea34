//! Reads models: OBJ with its MTL, PLY and STL.

mod contents;
mod looks;
mod mtl;
mod obj;
mod ply;
mod stl;
mod words;

pub use contents::Contents;
pub use mtl::Library;

use crate::language::value::{self, Decode, FileError, Host, Limits, Model};
use crate::tracer::shapes::mesh::Triangles;
use contents::Looks;
use std::path::Path;
use std::sync::Arc;
use words::flaw;

/// What is said of a coordinate that is past [`Limits::COORDINATE`].
const UNFIT: &str = "is not finite, or is too large for a coordinate";

/// What a model's own file gives. Its materials depend on other files too, so they are no part of this.
struct ModelFile {
    triangles: Arc<Triangles>,
    looks: Looks,
}

impl Decode for ModelFile {
    const MOST_BYTES: u64 = Limits::FILE_BYTES;
    const IS_SHARED: bool = true;

    fn decode(bytes: Vec<u8>, path: &Path) -> Result<Self, FileError> {
        let Contents { data, looks } = read(&bytes, path).map_err(|error| error.within(path))?;
        // The bytes and the tree of a large model need not be in memory together.
        drop(bytes);
        Ok(Self { triangles: Arc::new(Triangles::new(data)), looks })
    }
}

impl Decode for Library {
    const MOST_BYTES: u64 = Limits::SCRIPT_BYTES;

    fn decode(bytes: Vec<u8>, path: &Path) -> Result<Self, FileError> {
        Self::read(&bytes).map_err(|error| error.within(path))
    }
}

/// Without `with_materials`, the model's MTL files and textures are not read.
pub fn load(host: &dyn Host, path: &Path, with_materials: bool) -> Result<Model, FileError> {
    let file = value::load::<ModelFile>(host, path)?;
    let (materials, caveats) =
        if with_materials { looks::materials(host, path, &file.looks) } else { Default::default() };
    Ok(Model { triangles: file.triangles.clone(), materials, caveats })
}

/// The format is told from the bytes where they show it, and else from the extension.
pub fn read(bytes: &[u8], path: &Path) -> Result<Contents, FileError> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let head = words::decode(&bytes[..bytes.len().min(512)]).trim_start().to_ascii_lowercase();
    let contents = match (head.split_ascii_whitespace().next(), extension.to_str()) {
        _ if stl::is_whole_binary(bytes) => stl::binary(bytes),
        (Some("ply"), _) => ply::read(bytes),
        (Some(word), _) if word.starts_with("solid") && !head.contains('\0') => stl::text(&words::decode(bytes)),
        (None, _) if bytes.len() < 512 => Err(flaw("it is empty", words::FETCH_AGAIN)),
        _ if let Some((what, help)) = stranger(&head) => Err(flaw(format!("it is {what}"), help)),
        (_, Some("obj")) => obj::read(&words::decode(bytes)),
        (_, Some("ply")) => ply::read(bytes),
        (_, Some("stl")) if head.starts_with("facet") => stl::text(&words::decode(bytes)),
        (_, Some("stl")) => stl::binary(bytes),
        (_, Some("mtl")) => Err(flaw("it holds materials, and no shape", "name the OBJ file that goes with it")),
        _ => Err(flaw("its name does not end in `.obj`, `.ply` or `.stl`", CONVERT)),
    };
    contents.and_then(Contents::finish).map_err(|error| *error)
}

const CONVERT: &str = "export the model as OBJ, PLY or STL";

/// What people have in place of a model, by how it begins.
fn stranger(head: &str) -> Option<(&'static str, &'static str)> {
    let begins = |starts: &[&str]| starts.iter().any(|start| head.starts_with(start));
    Some(match () {
        () if begins(&["<!doctype html", "<html"]) => ("a web page", "download the file itself, not the page about it"),
        () if begins(&["version https://git-lfs"]) => ("a Git LFS pointer", "fetch the file with `git lfs pull`"),
        () if begins(&["pk\x03\x04", "\x1f\u{fffd}\x08"]) => ("a compressed archive", "unpack it first"),
        () if begins(&["gltf\x02"]) => ("a glTF file, which rts does not read", CONVERT),
        () if begins(&["kaydara fbx", "; fbx"]) => ("an FBX file, which rts does not read", CONVERT),
        () => return None,
    })
}

#[cfg(test)]
mod tests;
