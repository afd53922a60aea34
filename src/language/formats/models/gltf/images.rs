//! The pictures of a file's textures, and how each is sampled.

use super::links::{self, Link};
use super::{Asset, numbered, whole};
use crate::language::formats::textures::GltfTexture;
use crate::language::value::{FileError, Host, load};
use crate::sync::lock;
use crate::tracer::materials::{Lookup, Wrap};
use crate::tracer::tape::{Bitmap, Reading};
use gltf::json::texture::{MagFilter, WrappingMode};
use gltf::json::validation::Checked::Valid;
use std::path::Path;
use std::sync::Arc;

impl Asset {
    /// The number of a texture's image, unless it has none.
    pub(super) fn image_of(&self, texture: usize) -> Option<usize> {
        let texture = self.json.root.textures.get(texture)?;
        let webp = texture.extensions.as_ref().and_then(|all| whole(&all.others.get("EXT_texture_webp")?["source"]));
        webp.or(Some(texture.source.value()).filter(|source| *source != u32::MAX as usize))
    }

    /// `path` is the model's own.
    pub(super) fn bitmap(&self, host: &dyn Host, path: &Path, index: usize) -> Result<Arc<Bitmap>, FileError> {
        let image = numbered(&self.json.root.images, index, "image").map_err(|error| *error)?;
        if let Some(known) = &*lock(&self.images[index]) {
            return Ok(known.clone());
        }
        let uri = image.uri.as_deref().unwrap_or_default();
        let decoded = match (image.buffer_view, links::embedded(uri).map_err(|error| *error)?) {
            (Some(view), _) => GltfTexture::read(self.view(view).map_err(|error| *error)?.0, Path::new("")),
            (None, Some(bytes)) => GltfTexture::read(&bytes, Path::new("")),
            (None, None) => {
                let file =
                    links::locate(host, path, uri, Link::Image).and_then(|path| load::<GltfTexture>(host, &path));
                return file.map(|file| file.0.clone()).map_err(|error| links::blame("texture", uri, error));
            }
        };
        let name = image.name.clone().unwrap_or_else(|| index.to_string());
        let bitmap = decoded.map_err(|error| links::blame("texture", &name, error))?.0;
        Ok(lock(&self.images[index]).insert(bitmap).clone())
    }

    pub(super) fn lookup(&self, texture: usize, bitmap: Arc<Bitmap>, reading: Reading) -> Lookup {
        let root = &self.json.root;
        // Blender blends the stored values, so that is the look which the model's maker saw.
        let plain = Lookup { minds_ends: false, blends_stored: true, ..Lookup::new(bitmap, reading, Wrap::Repeat) };
        let Some(sampler) = root.textures[texture].sampler.and_then(|index| root.samplers.get(index.value())) else {
            return plain;
        };
        let wraps = [sampler.wrap_s, sampler.wrap_t].map(|wrap| match wrap {
            Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
            Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        Lookup { wraps, is_pixelated: sampler.mag_filter == Some(Valid(MagFilter::Nearest)), ..plain }
    }
}
