//! The files that a script reads as values: lines of text, JSON and tables.

mod dialect;
mod json;
mod numerals;
mod table;

pub use json::json;
pub use table::table;

use crate::language::source::Span;
use crate::language::value::{Decode, FileError, FileKind, Host, Limits, Value, load, text_of};
use std::path::Path;

pub const TABLES: FileKind = FileKind { what: "a table", extensions: &["csv", "tsv", "txt", "dat"] };
pub const JSON: FileKind = FileKind { what: "data", extensions: &["json", "geojson"] };
pub const TEXTS: FileKind = FileKind { what: "text", extensions: &[] };

const TOO_MANY: &str = "keep only the rows and columns that the scene needs";

struct Lines(String);

impl Decode for Lines {
    const MOST_BYTES: u64 = Limits::DATA_BYTES;

    fn decode(bytes: Vec<u8>, _: &Path) -> Result<Self, FileError> {
        let text = plain_text(&bytes)?.replace("\r\n", "\n").replace('\r', "\n");
        check_count(text.lines().count())?;
        Ok(Self(text))
    }
}

pub fn lines(host: &dyn Host, path: &Path, written: Span) -> Result<Value, FileError> {
    Ok(load::<Lines>(host, path)?.0.lines().map(|line| Value::text(line, written)).collect())
}

fn plain_text(bytes: &[u8]) -> Result<std::borrow::Cow<'_, str>, FileError> {
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        return Err(FileError::new("it is a spreadsheet or an archive, and not text", "save it as CSV, or unpack it"));
    }
    let text = text_of(bytes);
    if text.contains('\0') { Err(FileError::new("it is not text", "save it as UTF-8")) } else { Ok(text) }
}

fn check_count(values: usize) -> Result<(), FileError> {
    if values as u64 <= Limits::ITEMS {
        return Ok(());
    }
    let most = crate::language::diag::words::grouped(Limits::ITEMS);
    Err(FileError::new(format!("it has more than the limit of {most} values"), TOO_MANY))
}
