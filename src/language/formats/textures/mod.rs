//! Reads pictures as textures.

mod jpeg;
mod openexr;
mod profile;
mod radiance;

use crate::language::diag::words::grouped;
use crate::language::value::{Decode, FileError, FileKind, Limits};
use crate::tracer::tape::{Bitmap, Texels};
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};
use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

pub const PICTURES: FileKind = FileKind {
    what: "a picture",
    extensions: &["png", "jpg", "jpeg", "webp", "tif", "tiff", "tga", "bmp", "gif", "hdr", "exr", "ppm", "pgm", "pnm"],
};

/// A picture's file, as far as its orientation tag and its colour space count.
pub struct TextureFile<const IS_TURNED: bool, const IS_MANAGED: bool>(pub Arc<Bitmap>);

/// A picture that a scene names looks as it does in a viewer.
pub type SceneTexture = TextureFile<true, true>;
/// A model's uv are laid out on the stored pixels.
pub type ModelTexture = TextureFile<false, true>;
/// glTF's specification rules out colour profiles as well.
pub type GltfTexture = TextureFile<false, false>;

impl<const IS_TURNED: bool, const IS_MANAGED: bool> Decode for TextureFile<IS_TURNED, IS_MANAGED> {
    const MOST_BYTES: u64 = Limits::FILE_BYTES;

    fn decode(bytes: Vec<u8>, path: &Path) -> Result<Self, FileError> {
        Self::read(&bytes, path)
    }
}

impl<const IS_TURNED: bool, const IS_MANAGED: bool> TextureFile<IS_TURNED, IS_MANAGED> {
    pub fn read(bytes: &[u8], path: &Path) -> Result<Self, FileError> {
        let Image { mut pixels, tag, space } = decode(bytes, path)?;
        if IS_TURNED {
            pixels.apply_orientation(tag);
        }
        let (width, height) = (pixels.width() as usize, pixels.height() as usize);
        let stored = texels(pixels);
        let converted = space.filter(|_| IS_MANAGED).and_then(|space| space.to_srgb(&stored));
        Ok(Self(Arc::new(Bitmap::new(width, height, stored, converted))))
    }
}

struct Image {
    pixels: DynamicImage,
    /// How a camera says that it was held.
    tag: Orientation,
    space: Option<profile::ColorSpace>,
}

/// The format is told from the bytes, but for TGA, which has no signature.
fn decode(bytes: &[u8], path: &Path) -> Result<Image, FileError> {
    if bytes.starts_with(b"#?") {
        return radiance::read(bytes);
    }
    if bytes.starts_with(b"\xabKTX") {
        let help = "save it as PNG; for a glTF file, run `npx @gltf-transform/cli ktxdecompress in.glb out.glb`";
        return Err(FileError::new("it is a KTX texture, which rts does not read", help));
    }
    let is_tga = ImageFormat::from_path(path).is_ok_and(|format| format == ImageFormat::Tga);
    let format = match image::guess_format(bytes) {
        Ok(ImageFormat::OpenExr) => return openexr::read(bytes),
        Ok(ImageFormat::Jpeg) if jpeg::is_cut_short(bytes) => return Err(damaged("the picture has no end")),
        Ok(ImageFormat::Ico) | Err(_) if is_tga => ImageFormat::Tga,
        guessed => guessed.map_err(broken)?,
    };
    read_as(bytes, format)
}

fn read_as(bytes: &[u8], format: ImageFormat) -> Result<Image, FileError> {
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(16 * Limits::TEXELS);
    reader.limits(limits);
    read_from(reader.into_decoder().map_err(broken)?)
}

fn read_from(mut decoder: impl ImageDecoder) -> Result<Image, FileError> {
    let (width, height) = decoder.dimensions();
    check_size(width.into(), height.into())?;
    let tag = decoder.orientation().map_err(broken)?;
    // As in a browser, a profile that is damaged counts as none.
    let space = decoder.icc_profile().ok().flatten().map(profile::ColorSpace::Icc);
    Ok(Image { pixels: DynamicImage::from_decoder(decoder).map_err(broken)?, tag, space })
}

fn check_size(width: u64, height: u64) -> Result<(), FileError> {
    if width.max(height) <= Bitmap::LONGEST.into() && (1..=Limits::TEXELS).contains(&(width * height)) {
        return Ok(());
    }
    let (most, longest) = (grouped(Limits::TEXELS), grouped(Bitmap::LONGEST.into()));
    let reason =
        format!("it is {width} by {height}, and a texture has from 1 to {most} pixels, and up to {longest} a side");
    Err(FileError::new(reason, "scale it down"))
}

fn texels(pixels: DynamicImage) -> Texels {
    match pixels.color().bytes_per_pixel() / pixels.color().channel_count() {
        1 => Texels::Bytes(pixels.into_rgba8().into_raw()),
        2 => Texels::Shorts(pixels.into_rgba16().into_raw()),
        _ => {
            let mut floats = pixels.into_rgba32f().into_raw();
            floats.iter_mut().for_each(|value| *value = if *value > 0.0 { value.min(1e20) } else { 0.0 });
            Texels::Floats(floats)
        }
    }
}

const SAVE_AGAIN: &str = "save it again as PNG, JPEG, WebP, TIFF, TGA, BMP, GIF, PPM, HDR or EXR";

fn broken(error: ImageError) -> FileError {
    match error {
        ImageError::Unsupported(_) => FileError::new("it is not a picture that rts reads", SAVE_AGAIN),
        other => damaged(other),
    }
}

fn damaged(cause: impl ToString) -> FileError {
    let reason = format!("it is damaged or cut short ({})", cause.to_string().trim());
    FileError { is_damaged: true, ..FileError::new(reason, "download or save it again") }
}
