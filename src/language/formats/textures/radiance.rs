//! Radiance's HDR. The decoder takes only one of its signatures and one of its eight orientations, so it is given a header
//! with those.

use super::{Image, broken, damaged, read_from};
use crate::language::value::FileError;
use image::codecs::hdr::HdrDecoder;
use image::metadata::Orientation;
use std::io::Read;

pub fn read(bytes: &[u8]) -> Result<Image, FileError> {
    let bad_header = || damaged("its header has no size");
    let after_header = memchr::memmem::find(bytes, b"\n\n").ok_or_else(bad_header)? + 2;
    let (header, rest) = bytes.split_at(after_header);
    let (size, pixels) = rest.split_at(memchr::memchr(b'\n', rest).ok_or_else(bad_header)?);
    let size = String::from_utf8_lossy(size);
    let [down, rows, across, columns] = size.split_whitespace().collect::<Vec<_>>()[..] else {
        return Err(bad_header());
    };
    let orientation = match (down, across) {
        ("-Y", "+X") => Orientation::NoTransforms,
        ("-Y", "-X") => Orientation::FlipHorizontal,
        ("+Y", "+X") => Orientation::FlipVertical,
        ("+Y", "-X") => Orientation::Rotate180,
        ("+X", "-Y") => Orientation::Rotate90FlipH,
        ("+X", "+Y") => Orientation::Rotate270,
        ("-X", "-Y") => Orientation::Rotate90,
        ("-X", "+Y") => Orientation::Rotate270FlipH,
        _ => return Err(bad_header()),
    };
    let size = format!("-Y {rows} +X {columns}");
    let after_signature = &header[memchr::memchr(b'\n', header).unwrap_or_default()..];
    let plain = b"#?RADIANCE".chain(after_signature).chain(size.as_bytes()).chain(pixels);
    let mut image = read_from(HdrDecoder::new(plain).map_err(broken)?)?;
    image.pixels.apply_orientation(orientation);
    Ok(image)
}
