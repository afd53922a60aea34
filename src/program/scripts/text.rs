//! A script's text, read so that it can be written back in the encoding that it had.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use rts::disk::{read, reason};
use rts::language::value::{FileError, Limits};
use std::io::Read;
use std::path::Path;

pub struct Text {
    /// The text, without the byte-order mark.
    pub content: String,
    mark: Vec<u8>,
    encoding: &'static Encoding,
}

impl Text {
    pub fn open(path: &Path) -> Result<Self, FileError> {
        Self::decode(&read(path, Limits::SCRIPT_BYTES)?)
    }

    pub fn from_stdin() -> Result<Self, FileError> {
        let mut bytes = Vec::new();
        let outcome = std::io::stdin().take(Limits::SCRIPT_BYTES + 1).read_to_end(&mut bytes);
        outcome.map_err(|error| FileError::new(reason(&error), "name a file"))?;
        if bytes.len() as u64 > Limits::SCRIPT_BYTES {
            let limit = format!("it is larger than the limit of {} MB", Limits::SCRIPT_BYTES / 1_000_000);
            return Err(FileError::new(limit, "make it smaller, or split it"));
        }
        Self::decode(&bytes)
    }

    /// Refuses bytes that would be lost on the way back.
    fn decode(bytes: &[u8]) -> Result<Self, FileError> {
        let (encoding, length) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
        let (mark, rest) = bytes.split_at(length);
        let content = encoding.decode_without_bom_handling_and_without_replacement(rest);
        let content = content
            .ok_or_else(|| FileError::new(format!("it is not valid {}", encoding.name()), "save it as UTF-8"))?;
        Ok(Self { content: content.into_owned(), mark: mark.to_vec(), encoding })
    }

    /// Another text, as this one was stored.
    pub fn encode(&self, text: &str) -> Vec<u8> {
        let mut bytes = self.mark.clone();
        if self.encoding == UTF_16LE {
            bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
        } else if self.encoding == UTF_16BE {
            bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
        } else {
            bytes.extend_from_slice(text.as_bytes());
        }
        bytes
    }
}
