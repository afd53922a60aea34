//! A glTF file's structure, and its buffers.

use super::links::{self, Link};
use super::scene::Batches;
use super::{EXPORT_AGAIN, follow};
use crate::language::diag::words::excerpt;
use crate::language::formats::models::words::{FETCH_AGAIN, Read, flaw};
use crate::language::value::{Decode, FileError, Host, Limits, load};
use crate::sync::lock;
use crate::tracer::tape::Bitmap;
use gltf::json::Root;
use serde_json::Value;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

/// The extensions that a file may require. The last few change nothing that rts shows.
const KNOWN: [&str; 20] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_transform",
    "KHR_lights_punctual",
    "KHR_materials_variants",
    "KHR_xmp_json_ld",
];

pub(super) const DRACO: &str = "KHR_draco_mesh_compression";

const THROUGH_BLENDER: &str = "import it into Blender, and export it from there as glTF";

pub struct Document {
    json: Arc<Json>,
    /// By buffer: its bytes, unless they are in a file of their own.
    embedded: Vec<Option<Arc<Buffer>>>,
    /// It is kept while the files of its buffers stay the same.
    last: Mutex<Option<Arc<Asset>>>,
}

pub(super) struct Json {
    pub root: Root,
    /// They are kept as they are written, since most of their fields lie in extensions.
    pub materials: Vec<Value>,
}

#[derive(Default)]
pub(super) struct Buffer {
    bytes: Vec<u8>,
    /// Which of those are its own.
    range: Range<usize>,
}

/// A document with its buffers, and what has been made of those.
pub struct Asset {
    pub(super) json: Arc<Json>,
    pub(super) buffers: Vec<Arc<Buffer>>,
    /// By buffer view, for those that are compressed.
    pub(super) unpacked: Vec<OnceLock<Read<Vec<u8>>>>,
    /// By image, for those that are embedded.
    pub(super) images: Vec<Mutex<Option<Arc<Bitmap>>>>,
    pub(super) batches: Mutex<Batches>,
}

impl Buffer {
    fn whole(bytes: Vec<u8>) -> Self {
        Self { range: 0..bytes.len(), bytes }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes[self.range.clone()]
    }
}

impl Decode for Buffer {
    const MOST_BYTES: u64 = Limits::FILE_BYTES;

    fn decode(bytes: Vec<u8>, _: &Path) -> Result<Self, FileError> {
        Ok(Self::whole(bytes))
    }
}

impl Document {
    pub fn read(bytes: Vec<u8>) -> Read<Self> {
        let (text, chunk) = if bytes.starts_with(b"glTF") { chunks(&bytes)? } else { (0..bytes.len(), None) };
        let json = Json::read(&bytes[text])?;
        let mut chunk = chunk.map(|range| Buffer { bytes, range });
        let embedded = json.root.buffers.iter().map(|buffer| match &buffer.uri {
            // Only the first can be a GLB's chunk. A later one stands in for data that is compressed.
            None => Ok(Some(Arc::new(chunk.take().unwrap_or_default()))),
            Some(_) if is_stand_in(buffer) => Ok(Some(Arc::default())),
            Some(uri) => Ok(links::embedded(uri)?.map(|bytes| Arc::new(Buffer::whole(bytes)))),
        });
        Ok(Self { embedded: embedded.collect::<Read<_>>()?, json: Arc::new(json), last: Mutex::default() })
    }

    /// `path` is its own.
    pub fn with_buffers(&self, host: &dyn Host, path: &Path) -> Read<Arc<Asset>> {
        let root = &self.json.root;
        let buffer = |(embedded, buffer): (&Option<Arc<Buffer>>, &gltf::json::Buffer)| match embedded {
            Some(embedded) => Ok(embedded.clone()),
            None => {
                let uri = buffer.uri.as_deref().unwrap_or_default();
                let loaded = links::locate(host, path, uri, Link::Buffer).and_then(|path| load(host, &path));
                loaded.map_err(|error| Box::new(links::blame("buffer", uri, error)))
            }
        };
        let buffers: Vec<Arc<Buffer>> = self.embedded.iter().zip(&root.buffers).map(buffer).collect::<Read<_>>()?;
        let is_same = |last: &Arc<Asset>| last.buffers.iter().zip(&buffers).all(|(a, b)| Arc::ptr_eq(a, b));
        let mut last = lock(&self.last);
        let kept = last.take().filter(is_same);
        let asset = kept.unwrap_or_else(|| {
            Arc::new(Asset {
                json: self.json.clone(),
                buffers,
                unpacked: root.buffer_views.iter().map(|_| OnceLock::new()).collect(),
                images: root.images.iter().map(|_| Mutex::default()).collect(),
                batches: Mutex::default(),
            })
        });
        Ok(last.insert(asset).clone())
    }
}

fn is_stand_in(buffer: &gltf::json::Buffer) -> bool {
    buffer.extensions.iter().flat_map(|all| all.others.values()).any(|extension| extension["fallback"] == true)
}

/// Where a GLB has its JSON, and its binary chunk.
fn chunks(bytes: &[u8]) -> Read<(Range<usize>, Option<Range<usize>>)> {
    const HEADER: usize = 12;
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    if word(4) == Some(1) {
        return Err(is_old());
    }
    let Some(length) = word(8).filter(|length| (HEADER..=bytes.len()).contains(length)) else {
        return Err(flaw("it is cut short, or its header is damaged", FETCH_AGAIN));
    };
    let glb = gltf::Glb::from_slice(&bytes[..length])
        .map_err(|error| flaw(format!("it is damaged ({error})"), EXPORT_AGAIN))?;
    // Each chunk has eight bytes before it.
    let json = HEADER + 8..HEADER + 8 + glb.json.len();
    Ok((json.clone(), glb.bin.map(|bin| json.end + 8..json.end + 8 + bin.len())))
}

fn is_old() -> Box<FileError> {
    flaw("it is glTF 1.0, and rts reads glTF 2.0", "convert it with `npx gltf-pipeline -i in.gltf -o out.glb`")
}

impl Json {
    fn read(bytes: &[u8]) -> Read<Self> {
        let text = encoding_rs::UTF_8.decode(bytes).0;
        let mut json: Value = serde_json::from_str(text.trim_end_matches('\0')).map_err(|error| {
            flaw(format!("its JSON is damaged: {error}"), if error.is_eof() { FETCH_AGAIN } else { EXPORT_AGAIN })
        })?;
        match &json["asset"]["version"] {
            Value::String(version) if version.starts_with("2.") || version == "2" => {}
            _ if json["meshes"].is_object() => return Err(is_old()),
            Value::String(version) => {
                return Err(flaw(format!("it is glTF {}, and rts reads 2.0", excerpt(version)), THROUGH_BLENDER));
            }
            _ => return Err(flaw("it is JSON, but not glTF", super::super::CONVERT)),
        }
        check_extensions(&json["extensionsRequired"])?;
        let materials = json.as_object_mut().and_then(|all| all.remove("materials"));
        let materials = if let Some(Value::Array(materials)) = materials { materials } else { Vec::new() };
        drop_what_is_not_shown(&mut json);
        let root = serde_path_to_error::deserialize(json).map_err(|error| {
            flaw(
                format!("`{}` is wrong: {}", excerpt(&error.path().to_string()), excerpt(&error.inner().to_string())),
                EXPORT_AGAIN,
            )
        })?;
        Ok(Self { root, materials })
    }
}

fn check_extensions(required: &Value) -> Read {
    let mut names = required.as_array().into_iter().flatten().filter_map(Value::as_str);
    names.find(|name| !KNOWN.contains(name)).map_or(Ok(()), |lacking| Err(lacks(lacking)))
}

pub(super) fn lacks(lacking: &str) -> Box<FileError> {
    let help = match lacking {
        DRACO => "convert it with `npx @gltf-transform/cli copy in.glb out.glb`",
        "KHR_texture_basisu" => "convert it with `npx @gltf-transform/cli ktxdecompress in.glb out.glb`",
        "EXT_texture_avif" => "convert it with `npx @gltf-transform/cli png in.glb out.glb --formats \"*\"`",
        _ => "convert it: import it into Blender, and export it from there as glTF without that extension",
    };
    flaw(format!("it requires the extension `{}`, which rts lacks", excerpt(lacking)), help)
}

/// The crate refuses some things that the specification allows, and there is no need to refuse a file for its cameras.
fn drop_what_is_not_shown(json: &mut Value) {
    fn each<'a>(json: &'a mut Value, name: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
        json.get_mut(name).and_then(Value::as_array_mut).into_iter().flatten()
    }
    json.as_object_mut().map(|all| all.remove("cameras"));
    for scene in each(json, "scenes").filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    for channels in each(json, "animations").filter_map(|animation| animation.get_mut("channels")?.as_array_mut()) {
        channels.retain(|channel| channel["target"].get("node").is_some());
    }
}

impl Asset {
    /// The bytes of a buffer view, and the stride that it gives.
    pub(super) fn view(&self, index: gltf::json::Index<gltf::json::buffer::View>) -> Read<(&[u8], Option<usize>)> {
        let view = follow(&self.json.root.buffer_views, index, "buffer view")?;
        let stride = view.byte_stride.map(|stride| stride.0).filter(|stride| *stride > 0);
        let extensions = view.extensions.iter().flat_map(|all| &all.others);
        if let Some((_, packed)) = extensions.into_iter().find(|(name, _)| name.ends_with("_meshopt_compression")) {
            let unpacked = self.unpacked[index.value()].get_or_init(|| self.unpack(packed));
            return Ok((unpacked.as_ref().map_err(Clone::clone)?, stride));
        }
        let start = view.byte_offset.map_or(0, |offset| offset.0);
        Ok((self.bytes(view.buffer.value(), start, view.byte_length.0)?, stride))
    }

    pub(super) fn bytes(&self, buffer: usize, start: u64, length: u64) -> Read<&[u8]> {
        let all = super::numbered(&self.buffers, buffer, "buffer")?.bytes();
        let range = usize::try_from(start).ok().zip(usize::try_from(start.saturating_add(length)).ok());
        let own = range.and_then(|(start, end)| all.get(start..end));
        own.ok_or_else(|| flaw(format!("its buffer {buffer} is shorter than its views of it"), FETCH_AGAIN))
    }
}
