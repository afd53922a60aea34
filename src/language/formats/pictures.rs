//! Writes pictures.

use crate::tracer::film::{Encoding, ImageSettings, Picture, Tonemap};
use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, WritableImage};
use image::codecs::jpeg::JpegEncoder;
use image::{ExtendedColorType, ImageEncoder, ImageError};
use std::io::{self, Cursor, Write};
use std::path::Path;

const JPEG_QUALITY: u8 = 92;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Ppm,
    /// PPM as text.
    PlainPpm,
    Png,
    Jpeg,
    Pfm,
    Exr,
}

impl Format {
    pub const EXTENSIONS: [&str; 6] = ["ppm", "png", "jpg", "jpeg", "pfm", "exr"];

    pub fn of(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        let index = Self::EXTENSIONS.iter().position(|known| extension.eq_ignore_ascii_case(known))?;
        Some([Self::Ppm, Self::Png, Self::Jpeg, Self::Jpeg, Self::Pfm, Self::Exr][index])
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Ppm | Self::PlainPpm => "ppm",
            Self::Png => "png",
            Self::Jpeg => "jpg",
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
            Self::Png => {
                let mut encoder = png_encoder(out, &picture.look);
                encoder.set_compression(png::Compression::Fast);
                let mut writer = encoder.write_header()?;
                writer.write_image_data(&png_pixels(picture))?;
                Ok(writer.finish()?)
            }
            Self::Jpeg => JpegEncoder::new_with_quality(out, JPEG_QUALITY)
                .write_image(&picture.to_rgb8(), width, height, ExtendedColorType::Rgb8)
                .map_err(|error| if let ImageError::IoError(error) = error { error } else { io::Error::other(error) }),
            Self::Pfm => {
                // The negative scale means little-endian, and the rows run from the bottom.
                write!(out, "PF\n{width} {height}\n-1.0\n")?;
                let values =
                    (0..height).rev().flat_map(|y| picture.row(y)).flat_map(|pixel| pixel.truncate().to_array());
                out.write_all(&values.flat_map(f32::to_le_bytes).collect::<Vec<u8>>())
            }
            Self::Exr => out.write_all(&exr_of(picture).map_err(io::Error::other)?),
        }
    }
}

/// The layers are channels with names such as `albedo.R`, in the picture's own part, where every reader looks for them.
fn exr_of(picture: &Picture) -> exr::error::Result<Vec<u8>> {
    let names = ["R", "G", "B", "A"].into_iter().take(if picture.look.transparent { 4 } else { 3 });
    let own =
        names.enumerate().map(|(index, name)| (name.into(), picture.pixels().map(|pixel| pixel[index]).collect()));
    let of_layers = picture.layers.iter().flat_map(|layer| {
        let names = layer.pass.channels().iter().map(|name| format!("{}.{name}", layer.pass.name()));
        names.enumerate().map(|(index, name)| (name, layer.channel(index).collect()))
    });
    let channel = |(name, values): (String, Vec<f32>)| AnyChannel::new(&*name, FlatSamples::F32(values));
    let channels = AnyChannels::sort(own.chain(of_layers).map(channel).collect());
    let size = (picture.look.width as usize, picture.look.height as usize);
    let mut file = Cursor::new(Vec::new());
    exr::image::Image::from_channels(size, channels).write().non_parallel().to_unbuffered(&mut file)?;
    Ok(file.into_inner())
}

/// An encoder for pictures with this look, whose file says which encoding they have.
pub fn png_encoder<W: Write>(out: W, look: &ImageSettings) -> png::Encoder<'static, W> {
    let mut encoder = png::Encoder::new(out, look.width, look.height);
    encoder.set_color(if look.transparent { png::ColorType::Rgba } else { png::ColorType::Rgb });
    match look.encoding {
        Encoding::Srgb => encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual),
        Encoding::Linear => encoder.set_source_gamma(png::ScaledFloat::new(1.0)),
    }
    encoder
}

/// What a [`png_encoder`] takes.
pub fn png_pixels(picture: &Picture) -> Vec<u8> {
    if picture.look.transparent { picture.to_rgba8() } else { picture.to_rgb8() }
}

/// A picture whose encoding and eight-bit values are exactly those of a PNG that rts wrote.
pub fn from_png(bytes: &[u8]) -> Option<Picture> {
    let is_srgb = png::Decoder::new(Cursor::new(bytes)).read_info().ok()?.info().srgb.is_some();
    let image = image::load_from_memory(bytes).ok()?;
    let look = ImageSettings {
        width: image.width(),
        height: image.height(),
        exposure: 0.0,
        tonemap: Tonemap::Clamp,
        encoding: if is_srgb { Encoding::Srgb } else { Encoding::Linear },
        transparent: image.color().has_alpha(),
        dither: false,
    };
    let pixel = |&image::Rgba([r, g, b, alpha]): &image::Rgba<u8>| {
        let color = glam::Vec3::from([r, g, b].map(|byte| look.encoding.decode(byte)));
        // A clear pixel keeps its colour in a coverage that rounds to nothing.
        color.extend(1.0) * (f32::from(alpha) / 255.0).max(1e-4)
    };
    let image = image.into_rgba8();
    Some(Picture::from_fn(look, |x, y| pixel(image.get_pixel(x, y))))
}
