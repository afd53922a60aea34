//! All that a scene can ask of the world outside. It can read, and never write or run.

use crate::language::diag::Quote;
use crate::language::source::Source;
use crate::language::syntax::Script;
use std::any::{Any, TypeId};
use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Why a file cannot be used.
#[derive(Clone, Debug)]
pub struct FileError {
    /// As "it does not exist".
    pub reason: String,
    pub help: String,
    /// The name of a file beside it that was probably meant.
    pub meant: Option<String>,
    pub is_missing: bool,
    /// It is of a format that rts reads, but not whole.
    pub is_damaged: bool,
    /// The line of it that is wrong.
    pub quote: Option<Box<Quote>>,
}

impl FileError {
    pub fn new(reason: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            reason: reason.into(),
            help: help.into(),
            meant: None,
            is_missing: false,
            is_damaged: false,
            quote: None,
        }
    }

    /// Says which file the quote is from.
    pub fn within(mut self, path: &Path) -> Self {
        self.quote.iter_mut().for_each(|quote| quote.path = path.into());
        self
    }
}

/// What a file's bytes become. Decoding is pure, so a host may keep the result while the bytes stay the same.
pub trait Decode: Any + Send + Sync + Sized {
    /// A larger file is refused before it is read.
    const MOST_BYTES: u64;
    /// Whether files with the same bytes may have one result between them, whatever their names.
    const IS_SHARED: bool = false;

    fn decode(bytes: Vec<u8>, path: &Path) -> Result<Self, FileError>;
}

impl Decode for Script {
    const MOST_BYTES: u64 = Limits::SCRIPT_BYTES;

    fn decode(bytes: Vec<u8>, path: &Path) -> Result<Self, FileError> {
        Ok(Self::new(source_of(&bytes, path)))
    }
}

/// The text of a script's file, which is UTF-8 unless a byte-order mark says otherwise.
pub fn source_of(bytes: &[u8], path: &Path) -> Source {
    Source::new(path, encoding_rs::UTF_8.decode(bytes).0)
}

/// The text of a model's file or of a name in it. A byte that is no part of UTF-8 stands for the character of that number,
/// so that names in any older encoding stay distinct, and those in Latin-1 read right.
pub fn text_of(bytes: &[u8]) -> Cow<'_, str> {
    match encoding_rs::UTF_8.decode(bytes) {
        (_, encoding, true) if encoding == encoding_rs::UTF_8 => {
            let chunks = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).utf8_chunks();
            chunks
                .flat_map(|chunk| [chunk.valid().into(), encoding_rs::mem::decode_latin1(chunk.invalid())])
                .collect::<String>()
                .into()
        }
        (text, ..) => text,
    }
}

/// What a [`Decoder`] has made.
pub type Decoded = Arc<dyn Any + Send + Sync>;

/// A [`Decode`] with its type erased, so that a host need know no format.
#[derive(Clone, Copy)]
pub struct Decoder {
    pub makes: TypeId,
    pub most_bytes: u64,
    pub is_shared: bool,
    pub decode: fn(Vec<u8>, &Path) -> Result<Decoded, FileError>,
}

impl Decoder {
    /// What `read` gives for the decoder of a type.
    pub(super) fn run<T: Decode, E>(read: impl FnOnce(Self) -> Result<Decoded, E>) -> Result<Arc<T>, E> {
        let decoder = Self {
            makes: TypeId::of::<T>(),
            most_bytes: T::MOST_BYTES,
            is_shared: T::IS_SHARED,
            decode: |bytes, path| Ok(Arc::new(T::decode(bytes, path)?)),
        };
        Ok(read(decoder)?.downcast().expect("a host gives back what the decoder made"))
    }
}

/// What the bytes of the file at `path` decode to.
pub fn load<T: Decode>(host: &(impl Host + ?Sized), path: &Path) -> Result<Arc<T>, FileError> {
    Decoder::run(|decoder| host.read(path, decoder))
}

pub trait Host: Sync {
    /// Gives a file's bytes to `decoder`, unless it still has what that made of them before.
    fn read(&self, path: &Path, decoder: Decoder) -> Result<Decoded, FileError>;

    /// A host overrides this if it holds scripts that are in no file, as an editor's are.
    fn script(&self, path: &Path) -> Result<Arc<Script>, FileError> {
        load(self, path)
    }

    /// Where the file is that the model or MTL file at `naming` calls `written`, or else where it is awaited.
    fn find(&self, naming: &Path, written: &str) -> PathBuf;

    /// The same for every path that leads to one file.
    fn identity(&self, path: &Path) -> PathBuf;

    /// Shows a line from `print`.
    fn print(&self, line: &str);

    /// The bytes that the process holds.
    fn memory_used(&self) -> u64;

    /// Whether the result is no longer wanted.
    fn is_cancelled(&self) -> bool;
}

/// The budgets that a flag can raise. The constants are limits that none can.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub steps: u64,
    pub shapes: u64,
    /// In bytes.
    pub memory: u64,
    pub pixels: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { steps: 2_400_000_000, shapes: 20_000_000, memory: 3_000_000_000, pixels: 150_000_000 }
    }
}

impl Limits {
    /// Shapes counted through instancing. They are numbered in 32 bits.
    pub const INSTANCES: u64 = 1_000_000_000;
    pub const LIGHTS: usize = 100_000;
    /// Texts that face the camera, counted through instancing.
    pub const BILLBOARDS: u64 = 1_000_000;
    /// The characters of one `text` that is flat, and of one with depth.
    pub const LETTERS: [usize; 2] = [20_000, 4_000];
    /// The cells of one `surface`.
    pub const CELLS: u64 = 17_000_000;
    pub const CALLS: usize = 10_000;
    /// Lists, groups and functions inside one another.
    pub const DEPTH: u32 = 20_000;
    /// Counted through nesting; a vector of three is one.
    pub const ITEMS: u64 = 25_000_000;
    pub const TEXT: usize = 100_000_000;
    /// A list that is written out ends at about so many bytes.
    pub const SHOWN: usize = 10_000_000;
    pub const SCRIPT_BYTES: u64 = 128_000_000;
    /// A file of data that a script reads.
    pub const DATA_BYTES: u64 = 500_000_000;
    pub const FILE_BYTES: u64 = 2_000_000_000;
    /// The pixels of one texture.
    pub const TEXELS: u64 = 140_000_000;
    /// The triangles of one model, and its vertices too.
    pub const TRIANGLES: usize = 100_000_000;
    /// How far from zero a mesh's vertex may be.
    pub const COORDINATE: f64 = 1e16;
    /// The steps that compiling one function may take.
    pub const COMPILING: u64 = 6_000_000;
    /// The longest side of a picture.
    pub const SIDE: u32 = 65_535;
}
