//! What a glTF file's URIs may lead to: data within them, and files beside it. Never to a network.

use super::EXPORT_AGAIN;
use crate::language::diag::words::excerpt;
use crate::language::formats::models::words::{Read, flaw};
use crate::language::value::{FileError, Host, text_of};
use std::path::{Path, PathBuf};

/// How many of the last parts of an absolute path are looked for beside the model.
const TAIL: usize = 4;

#[derive(PartialEq, Eq)]
pub enum Link {
    /// Any bytes would do as one, so it must not lie outside the model's folder, where a stranger's model has no business.
    Buffer,
    Image,
}

/// The bytes of a `data:` URI. There are none for any other.
pub fn embedded(uri: &str) -> Read<Option<Vec<u8>>> {
    let Ok(url) = data_url::DataUrl::process(uri) else { return Ok(None) };
    let (bytes, _) = url.decode_to_vec().map_err(|_| flaw("some of its embedded data is not base64", EXPORT_AGAIN))?;
    Ok(Some(bytes))
}

pub fn locate(host: &dyn Host, model: &Path, uri: &str, link: Link) -> Result<PathBuf, FileError> {
    let decoded: Vec<u8> = percent_encoding::percent_decode_str(uri).collect();
    let written = text_of(&decoded).replace('\\', "/");
    // A single letter is a drive.
    let scheme = written.split_once("://").map(|(scheme, _)| scheme).filter(|scheme| scheme.len() > 1);
    if written.starts_with("//") || scheme.is_some_and(|scheme| !scheme.eq_ignore_ascii_case("file")) {
        let help = "download that file, put it beside the model, and write its name in the model's `uri`";
        return Err(FileError::new("it is a network address, and rts reads only files", help));
    }
    let parts: Vec<&str> = written.split('/').filter(|part| !part.is_empty()).collect();
    let after_drive = parts.iter().rposition(|part| part.contains(':')).map(|last| last + 1);
    let is_absolute = after_drive.is_some() || written.starts_with('/');
    let first = if is_absolute { after_drive.unwrap_or(0).max(parts.len().saturating_sub(TAIL)) } else { 0 };
    if link == Link::Buffer && parts.contains(&"..") {
        return Err(FileError::new(
            "it lies outside the model's folder",
            "put it beside the model, and write its name in the model's `uri`",
        ));
    }
    Ok(host.find(model, &parts[first..].join("/")))
}

/// The model's error, from that of a file which it names.
pub fn blame(what: &str, uri: &str, error: FileError) -> FileError {
    let help = match error.meant {
        Some(meant) => format!("`{meant}` is there: rename it"),
        None if error.is_missing => "put it beside the model: a `.gltf` needs all the files that came with it".into(),
        None => error.help,
    };
    let reason = format!("its {what} `{}` cannot be read: {}", excerpt(uri), error.reason);
    FileError { is_missing: error.is_missing, ..FileError::new(reason, help) }
}
