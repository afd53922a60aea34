//! Writes pictures.

use crate::tracer::film::{Encoding, ImageSettings, Picture, Tonemap};
use image::codecs::{openexr::OpenExrEncoder, png::PngEncoder};
use image::{ExtendedColorType, ImageEncoder};
use std::io::{self, Cursor, Write};
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Ppm,
    /// PPM as text.
    PlainPpm,
    Png,
    Pfm,
    Exr,
}

impl Format {
    pub const EXTENSIONS: [&str; 4] = ["ppm", "png", "pfm", "exr"];

    pub fn of(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        let index = Self::EXTENSIONS.iter().position(|known| extension.eq_ignore_ascii_case(known))?;
        Some([Self::Ppm, Self::Png, Self::Pfm, Self::Exr][index])
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Ppm | Self::PlainPpm => "ppm",
            Self::Png => "png",
            Self::Pfm => "pfm",
            Self::Exr => "exr",
        }
    }

    pub fn has_alpha(self) -> bool {
        matches!(self, Self::Png | Self::Exr)
    }

    pub fn write(self, picture: &Picture, out: &mut dyn Write) -> io::Result<()> {
        let (width, height) = (picture.look.width, picture.look.height);
        match self {
            Self::Ppm => write!(out, "P6\n{width} {height}\n255\n").and_then(|()| out.write_all(&picture.to_rgb8())),
            Self::PlainPpm => {
                write!(out, "P3\n{width} {height}\n255\n")?;
                picture
                    .to_rgb8()
                    .chunks(3)
                    .try_for_each(|pixel| writeln!(out, "{} {} {}", pixel[0], pixel[1], pixel[2]))
            }
            Self::Png if picture.look.transparent => PngEncoder::new(out)
                .write_image(&picture.to_rgba8(), width, height, ExtendedColorType::Rgba8)
                .map_err(io::Error::other),
            Self::Png => PngEncoder::new(out)
                .write_image(&picture.to_rgb8(), width, height, ExtendedColorType::Rgb8)
                .map_err(io::Error::other),
            Self::Pfm => {
                // The negative scale means little-endian, and the rows run from the bottom.
                write!(out, "PF\n{width} {height}\n-1.0\n")?;
                let values =
                    (0..height).rev().flat_map(|y| picture.row(y)).flat_map(|pixel| pixel.truncate().to_array());
                out.write_all(&values.flat_map(f32::to_le_bytes).collect::<Vec<u8>>())
            }
            Self::Exr => {
                let kind =
                    if picture.look.transparent { ExtendedColorType::Rgba32F } else { ExtendedColorType::Rgb32F };
                let values =
                    picture.pixels().flat_map(|pixel| pixel.to_array().into_iter().take(kind.channel_count().into()));
                let bytes = values.flat_map(f32::to_ne_bytes).collect::<Vec<u8>>();
                let mut file = Cursor::new(Vec::new());
                OpenExrEncoder::new(&mut file).write_image(&bytes, width, height, kind).map_err(io::Error::other)?;
                out.write_all(file.get_ref())
            }
        }
    }
}

/// A picture whose eight-bit values are exactly those of a PNG.
pub fn from_png(bytes: &[u8]) -> Option<Picture> {
    let image = image::load_from_memory(bytes).ok()?;
    let width = image.width();
    let height = image.height();
    let transparent = image.color().has_alpha();
    let look = ImageSettings {
        width,
        height,
        exposure: 0.0,
        tonemap: Tonemap::Clamp,
        encoding: Encoding::Linear,
        transparent,
    };
    let pixel = |pixel: &image::Rgba<u8>| {
        let value = glam::Vec4::from(pixel.0.map(f32::from)) / 255.0;
        // A clear pixel keeps its colour in a coverage that rounds to nothing.
        value.with_w(1.0) * value.w.max(1e-4)
    };
    let image = image.into_rgba8();
    Some(Picture::from_fn(look, |x, y| pixel(image.get_pixel(x, y))))
}
