//! PLY, as text and in both binary orders.

mod faces;
mod header;
mod rows;
mod vertices;

use super::contents::{Contents, check_size, make_linear, white_of};
use super::words::{Read, Words, flaw};
use crate::language::diag::words::{excerpt, grouped};
use crate::language::value::text_of;
use glam::Vec3;
use header::{Element, Format, Header, Scalar};
use rows::{Bytes, Row, Rows};

pub fn read(bytes: &[u8]) -> Read<Contents> {
    let (head, body) = bytes.split_at(header_length(bytes).unwrap_or(bytes.len()));
    let text = text_of(head);
    let header = Header::read(&mut Words::new(&text))?;
    match header.format {
        Format::LittleEndian => elements(&header, Bytes::<false>(body)),
        Format::BigEndian => elements(&header, Bytes::<true>(body)),
        Format::Text => {
            let text = text_of(bytes);
            let mut words = Words::new(&text);
            elements(&Header::read(&mut words)?, words)
        }
    }
}

/// Up to the end of the line `end_header`. The data may begin with what looks like more of a line's end.
fn header_length(bytes: &[u8]) -> Option<usize> {
    let starts_line =
        |at: &usize| matches!(bytes[..*at].iter().rfind(|byte| !b" \t".contains(byte)), Some(b'\n' | b'\r'));
    let word = memchr::memmem::find_iter(bytes, "end_header").find(starts_line)?;
    let end = word + memchr::memchr2(b'\n', b'\r', &bytes[word..])?;
    Some(end + if bytes[end..].starts_with(b"\r\n") && bytes[word - 1] != b'\r' { 2 } else { 1 })
}

fn elements<R: Rows>(header: &Header, mut rows: R) -> Read<Contents> {
    check_counts::<R>(header, rows.left())?;
    let is_cloud = header.elements.iter().all(|it| it.count == 0 || !matches!(it.name, "face" | "tristrips"));
    let mut data = None;
    let mut faces = faces::Faces::default();
    // Faces that come before the vertices are read after them.
    let mut early = Vec::new();
    for element in header.elements.iter().filter(|element| element.count > 0 && !element.properties.is_empty()) {
        match (element.name, &mut data) {
            ("vertex", None) => data = Some(vertices::read(element, &mut rows, is_cloud)?),
            ("face" | "tristrips", Some(data)) => faces.read(element, &mut rows, data)?,
            (name, _) => {
                if matches!(name, "face" | "tristrips") {
                    early.push((element, rows.clone()));
                }
                skip(element, &mut rows)?;
            }
        }
    }
    rows.end()?;
    let mut data =
        data.ok_or_else(|| flaw("it has no `vertex` element", "check that the export included the model"))?;
    early.into_iter().try_for_each(|(element, mut rows)| faces.read(element, &mut rows, &mut data))?;
    Ok(faces.finish(data, &header.textures))
}

/// Refuses a count that the rest of the file could not hold, before any room is made for it.
fn check_counts<R: Rows>(header: &Header, mut left: usize) -> Read {
    for element in &header.elements {
        let size: usize = element.properties.iter().map(|it| R::least_size(it.length.unwrap_or(it.scalar))).sum();
        left = left.checked_sub(size.saturating_mul(element.count)).ok_or_else(|| {
            let count = grouped(element.count as u64);
            let name = excerpt(element.name);
            let room = grouped((left / size) as u64);
            let reason = format!("the header counts {count} of `{name}`, but the file has room for at most {room}");
            element
                .quote
                .clone()
                .flaw(reason, "the count is wrong or the file is cut short: download or export it again")
        })?;
        if matches!(element.name, "vertex" | "face") {
            check_size(element.count)?;
        }
    }
    Ok(())
}

fn skip(element: &Element, rows: &mut impl Rows) -> Read {
    (0..element.count).map(|index| Row(element, index)).try_for_each(|row| {
        rows.begin_row(row)?;
        element.properties.iter().try_for_each(|property| rows.skip(property, row))?;
        rows.end_row(row)
    })
}

/// Which channel of a colour a property is.
fn channel(name: &str) -> Option<usize> {
    let name = name.strip_prefix("diffuse_").unwrap_or(name);
    [["red", "r"], ["green", "g"], ["blue", "b"]].iter().position(|names| names.contains(&name))
}

/// From the sRGB values of an element's colours, whose type says what white is.
fn finish_colors(element: &Element, colors: &mut [Vec3]) {
    let red = element.properties.iter().find(|property| channel(property.name).is_some());
    let white = match red.map(|property| property.scalar) {
        Some(Scalar::F32 | Scalar::F64) => white_of(colors),
        Some(Scalar::U16) => 65535.0,
        _ => 255.0,
    };
    make_linear(colors, white);
}
