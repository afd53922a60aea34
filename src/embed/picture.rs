//! What a render gives.

use super::Error;
use crate::disk::Destination;
use crate::language::source::Sources;
use crate::tracer::film;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A rendered picture.
pub struct Picture {
    pub(super) picture: film::Picture,
    pub(super) is_finished: bool,
    /// The files that its scene read.
    pub(super) inputs: Arc<[PathBuf]>,
}

impl Picture {
    /// The width and the height, in pixels.
    pub fn size(&self) -> (u32, u32) {
        (self.picture.look.width, self.picture.look.height)
    }

    /// One that was cancelled has fewer samples, and is black where it has none.
    pub fn is_finished(&self) -> bool {
        self.is_finished
    }

    /// Three bytes a pixel, row by row from the top, tone-mapped and encoded.
    pub fn to_rgb8(&self) -> Vec<u8> {
        self.picture.to_rgb8()
    }

    /// Likewise with a fourth for alpha, by which the colour is not multiplied.
    pub fn to_rgba8(&self) -> Vec<u8> {
        self.picture.to_rgba8()
    }

    /// The linear colour of each pixel, row by row from the top.
    pub fn linear(&self) -> impl Iterator<Item = [f32; 3]> {
        self.picture.pixels().map(|pixel| pixel.truncate().into())
    }

    /// Writes a `.ppm`, `.png`, `.jpg`, `.pfm` or `.exr` file, whole or not at all. It refuses a file that is read-only, or
    /// that the scene read.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let written = Destination::new(Path::new(""), Some(path.as_ref()), false).and_then(|file| {
            file.output.approve_beside(&self.inputs)?;
            file.write(&self.picture)
        });
        written.map_err(|mistake| Error::of(&[*mistake], &Sources::default()))
    }
}
