//! The text at the top of a PLY file, which says what follows.

use crate::language::diag::Quote;
use crate::language::formats::models::words::{EXPORT_AGAIN, Mention, Read, Words};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Text,
    LittleEndian,
    BigEndian,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

impl Scalar {
    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }
}

pub struct Property<'a> {
    pub name: &'a str,
    pub scalar: Scalar,
    /// If it is a list, the type of its length.
    pub length: Option<Scalar>,
}

pub struct Element<'a> {
    pub name: &'a str,
    pub count: usize,
    pub properties: Vec<Property<'a>>,
    /// Of its count.
    pub quote: Quote,
}

pub struct Header<'a> {
    pub format: Format,
    pub elements: Vec<Element<'a>>,
    /// From `comment TextureFile`.
    pub textures: Vec<Mention>,
}

impl<'a> Header<'a> {
    /// Leaves `words` on the line after `end_header`.
    pub fn read(words: &mut Words<'a>) -> Read<Self> {
        if !words.any_word().is_some_and(|word| word.eq_ignore_ascii_case("ply")) {
            return Err(words.flaw("it does not begin with `ply`", "check that it is a PLY file"));
        }
        let mut format = None;
        let mut elements = Vec::<Element>::new();
        let mut textures = Vec::new();
        loop {
            words.skip_line();
            match words.any_word().ok_or_else(|| words.lacks("`end_header` is missing"))? {
                "format" => format = Some(read_format(words)?),
                "element" => elements.push(element(words)?),
                "property" => match elements.last_mut() {
                    Some(element) => element.properties.push(property(words)?),
                    None => return Err(words.flaw("a property comes before any element", EXPORT_AGAIN)),
                },
                "comment" if words.word().is_some_and(|word| word.eq_ignore_ascii_case("TextureFile")) => {
                    let name = words.name();
                    textures.push(words.mention(name));
                }
                "end_header" => break,
                // Some programs write remarks with no `comment` before them.
                word if word.starts_with(|first: char| first.is_ascii_alphabetic()) => {}
                _ => return Err(words.flaw("the data begins, but `end_header` is missing", EXPORT_AGAIN)),
            }
        }
        let format = format.ok_or_else(|| words.flaw("the header ends with no `format`", EXPORT_AGAIN))?;
        words.skip_line();
        Ok(Self { format, elements, textures })
    }
}

fn read_format(words: &mut Words) -> Read<Format> {
    match words.word() {
        Some("ascii") => Ok(Format::Text),
        Some("binary_little_endian") => Ok(Format::LittleEndian),
        Some("binary_big_endian") => Ok(Format::BigEndian),
        _ => Err(words.flaw(
            format!("`{}` is not a format", words.last()),
            "PLY has `ascii`, `binary_little_endian` and `binary_big_endian`",
        )),
    }
}

fn element<'a>(words: &mut Words<'a>) -> Read<Element<'a>> {
    let (Some(name), Some(count)) = (words.word(), words.word()) else {
        return Err(words.lacks("an element lacks its name or its count"));
    };
    let count = count.parse().map_err(|_| words.flaw(format!("`{}` is not a count", words.last()), EXPORT_AGAIN))?;
    Ok(Element { name, count, properties: Vec::new(), quote: words.quote() })
}

fn property<'a>(words: &mut Words<'a>) -> Read<Property<'a>> {
    let mut length = None;
    if words.clone().word() == Some("list") {
        words.word();
        length = Some(scalar(words)?);
    }
    let scalar = scalar(words)?;
    Ok(Property { name: words.word().ok_or_else(|| words.lacks("a property has no name"))?, scalar, length })
}

fn scalar(words: &mut Words) -> Read<Scalar> {
    Ok(match words.word().ok_or_else(|| words.lacks("a property has no type"))? {
        "char" | "int8" => Scalar::I8,
        "uchar" | "uint8" => Scalar::U8,
        "short" | "int16" => Scalar::I16,
        "ushort" | "uint16" => Scalar::U16,
        "int" | "int32" => Scalar::I32,
        "uint" | "uint32" => Scalar::U32,
        "int64" => Scalar::I64,
        "uint64" => Scalar::U64,
        "float" | "float32" => Scalar::F32,
        "double" | "float64" => Scalar::F64,
        _ => {
            let help = "PLY has `char`, `uchar`, `short`, `ushort`, `int`, `uint`, `float` and `double`";
            return Err(words.flaw(format!("`{}` is not a type", words.last()), help));
        }
    })
}
