//! Reads pictures as textures.

use crate::language::diag::words::grouped;
use crate::language::value::{Decode, FileError, Limits};
use crate::tracer::math::color::srgb_to_linear;
use crate::tracer::tape::{Texels, Texture};
use image::{DynamicImage, ImageDecoder, ImageError, ImageReader};
use std::path::Path;

impl Decode for Texture {
    const MOST_BYTES: u64 = Limits::FILE_BYTES;

    fn decode(bytes: Vec<u8>, _: &Path) -> Result<Self, FileError> {
        decode(&bytes)
    }
}

/// The format is told from the bytes. Whole numbers are sRGB, and floats are linear.
fn decode(bytes: &[u8]) -> Result<Texture, FileError> {
    let broken = |error: ImageError| {
        let reason = match error {
            ImageError::Unsupported(_) => "it is not a picture that rts reads".into(),
            other => format!("it is damaged or cut short ({})", other.to_string().trim()),
        };
        FileError::new(reason, "save it again as PNG, JPEG, PPM, HDR or EXR")
    };
    let mut reader =
        ImageReader::new(std::io::Cursor::new(bytes)).with_guessed_format().map_err(|error| broken(error.into()))?;
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(16 * Limits::TEXELS);
    reader.limits(limits);
    let mut decoder = reader.into_decoder().map_err(broken)?;
    let (width, height) = decoder.dimensions();
    if !(1..=Limits::TEXELS).contains(&(u64::from(width) * u64::from(height))) {
        let reason =
            format!("it is {width} by {height}, and a texture has from 1 to {} pixels", grouped(Limits::TEXELS));
        return Err(FileError::new(reason, "scale it down"));
    }
    let orientation = decoder.orientation().map_err(broken)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(broken)?;
    image.apply_orientation(orientation);
    let (width, height) = (image.width() as usize, image.height() as usize);
    let texels = match image.color().bytes_per_pixel() / image.color().channel_count() {
        1 => Texels::Srgb(image.into_rgb8().into_raw()),
        2 => Texels::Linear(
            image.into_rgb16().iter().map(|value| srgb_to_linear(f64::from(*value) / 65535.0) as f32).collect(),
        ),
        _ => Texels::Linear(
            image
                .into_rgb32f()
                .into_raw()
                .into_iter()
                .map(|value| if value > 0.0 { value.min(1e20) } else { 0.0 })
                .collect(),
        ),
    };
    Ok(Texture::new(width, height, texels))
}
