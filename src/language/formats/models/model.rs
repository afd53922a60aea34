//! A model's file with its materials, and the shapes that a scene makes of it.

use super::contents::{Contents, Look};
use super::gltf::{Asset, Document};
use super::{is_gltf, looks, read};
use crate::language::diag::words::{excerpt, nearest, number, series};
use crate::language::diag::{Code, Diagnostic};
use crate::language::source::Span;
use crate::language::value::{self, Decode, FileError, Host, Key, Limits, ModelUse, Record, Value};
use crate::sync::lock;
use crate::tracer::materials::Material;
use crate::tracer::shapes::Shape;
use crate::tracer::shapes::cloud::{Cloud, Points};
use crate::tracer::shapes::mesh::{Mesh, MeshData, Triangles};
use crate::tracer::world::Body;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use std::path::Path;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

/// Making one of a model's materials or nodes costs about as much as this many steps of a script.
const STEPS_EACH: u64 = 10;

/// What a model's own file gives. Its materials depend on other files too, so they are no part of this.
enum ModelFile {
    Plain(Arc<PlainFile>),
    Gltf(Box<Document>),
}

/// A file of any format but glTF: one mesh, which does not move.
pub struct PlainFile {
    geometry: Geometry,
    pub(super) looks: super::contents::Looks,
    /// Those that have been asked for.
    parts: Mutex<FxHashMap<String, Geometry>>,
}

#[derive(Clone)]
pub(super) enum Geometry {
    Faces(Arc<Triangles>),
    Points(Arc<Points>),
}

pub struct Model {
    source: Source,
    /// Each of the file's materials, and its name if it has one.
    materials: Vec<(Option<String>, Option<Material>)>,
}

enum Source {
    Plain(Arc<PlainFile>),
    Gltf(Arc<Asset>),
}

/// Why a model cannot be made as a scene asks.
pub enum Misfit {
    File(FileError),
    Field(Asked, Box<Diagnostic>),
}

/// The places of some fields among those of `mesh`.
#[derive(Clone, Copy)]
pub enum Asked {
    Part = 4,
    Materials,
    Animation,
    PointRadius,
}

impl Decode for ModelFile {
    const MOST_BYTES: u64 = Limits::FILE_BYTES;
    const IS_SHARED: bool = true;

    fn decode(bytes: Vec<u8>, path: &Path) -> Result<Self, FileError> {
        if is_gltf(&bytes, path) {
            return Document::read(bytes).map(|document| Self::Gltf(document.into())).map_err(|error| *error);
        }
        let Contents { data, looks } = read(&bytes, path).map_err(|error| error.within(path))?;
        // The bytes and the tree of a large model need not be in memory together.
        drop(bytes);
        Ok(Self::Plain(Arc::new(PlainFile { geometry: Geometry::new(data), looks, parts: Mutex::default() })))
    }
}

impl Geometry {
    pub fn new(data: MeshData) -> Self {
        if data.triangles.is_empty() {
            Self::Points(Arc::new(Points::new(data.origin, data.positions, data.colors)))
        } else {
            Self::Faces(Arc::new(Triangles::new(data)))
        }
    }

    pub fn shape(&self, how: &ModelUse, materials: &[Option<Material>]) -> Shape {
        match self {
            Self::Faces(triangles) => Mesh::new(triangles.clone(), how.smooth, materials).into(),
            Self::Points(points) => Cloud::new(points.clone(), how.point_radius).into(),
        }
    }
}

impl PlainFile {
    pub(super) fn data(&self) -> Option<&MeshData> {
        if let Geometry::Faces(triangles) = &self.geometry { Some(triangles.data()) } else { None }
    }

    fn part(&self, name: &str) -> Result<Geometry, Misfit> {
        let (Some(ranges), Some(data)) = (self.looks.parts.get(name), self.data()) else {
            return Err(Misfit::unknown(Asked::Part, name, self.looks.parts.keys().map(String::as_str)));
        };
        let known = lock(&self.parts).get(name).cloned();
        let part = known.unwrap_or_else(|| Geometry::new(data.select(ranges.iter().cloned().flatten())));
        lock(&self.parts).insert(name.to_owned(), part.clone());
        Ok(part)
    }
}

impl Model {
    /// Also gives what is wrong with its materials. Those reports have yet to be given their place in the scene.
    pub fn open(host: &dyn Host, path: &Path, how: &ModelUse) -> Result<(Self, Vec<Diagnostic>), FileError> {
        let is_wanted =
            |name: Option<&str>| how.with_materials && how.replaced.iter().all(|(own, _)| Some(&**own) != name);
        let (source, names, (materials, caveats)): (_, Vec<Option<String>>, _) = match &*value::load(host, path)? {
            ModelFile::Plain(file) => {
                let list = if how.with_materials { &file.looks.list[..] } else { &[] };
                let names = list.iter().map(|look| Look::name(look).map(String::from)).collect();
                (Source::Plain(file.clone()), names, looks::materials(host, path, file, list, &is_wanted))
            }
            ModelFile::Gltf(document) => {
                let asset = document.with_buffers(host, path).map_err(|error| *error)?;
                (Source::Gltf(asset.clone()), asset.material_names(), asset.materials(host, path, &is_wanted))
            }
        };
        Ok((Self { source, materials: names.into_iter().zip(materials).collect() }, caveats))
    }

    /// What [`Self::body`] costs, in steps of a script.
    pub fn cost(&self, how: &ModelUse) -> u64 {
        let own = if let Source::Gltf(asset) = &self.source { asset.size(how.animation.is_some()) } else { 0 };
        STEPS_EACH * (self.materials.len() + own) as u64
    }

    pub fn body(&self, how: &ModelUse) -> Result<Body, Misfit> {
        let names = || self.materials.iter().filter_map(|(name, _)| name.as_deref());
        if let Some((unknown, _)) = how.replaced.iter().find(|(wanted, _)| names().all(|name| name != &**wanted)) {
            return Err(Misfit::unknown(Asked::Materials, unknown, names()));
        }
        let chosen = |(name, own): &(Option<String>, Option<Material>)| {
            let replacement = how.replaced.iter().find(|(wanted, _)| Some(&**wanted) == name.as_deref());
            replacement.map(|(_, material)| material).or(own.as_ref()).cloned()
        };
        let materials: Vec<Option<Material>> = self.materials.iter().map(chosen).collect();
        let file = match &self.source {
            Source::Gltf(asset) => return asset.body(how, &materials),
            Source::Plain(file) => file,
        };
        if let Some((animation, _)) = &how.animation {
            return Err(Misfit::unknown(Asked::Animation, animation, std::iter::empty()));
        }
        let geometry = how.part.as_ref().map_or_else(|| Ok(file.geometry.clone()), |name| file.part(name))?;
        Misfit::check_points(how, matches!(geometry, Geometry::Points(_)))?;
        Ok(Body::Shape(geometry.shape(how, &materials)))
    }
}

/// A record of the seconds that each of a model's animations takes.
pub fn animations(host: &dyn Host, path: &Path, written: Span) -> Result<Value, FileError> {
    let lengths = match &*value::load(host, path)? {
        ModelFile::Plain(_) => Default::default(),
        ModelFile::Gltf(document) => {
            document.with_buffers(host, path).and_then(|asset| asset.animation_lengths()).map_err(|error| *error)?
        }
    };
    let keys = lengths.keys().map(|name| Key(Value::text(name, written))).collect();
    Ok(Record::new(Rc::new(keys), lengths.into_values().map(Value::Number).collect()).into())
}

impl Misfit {
    /// For a name that is none of the file's.
    pub(super) fn unknown<'a>(field: Asked, wanted: &str, known: impl Iterator<Item = &'a str>) -> Self {
        Self::unknown_with_notes(field, wanted, known, |_| String::new())
    }

    pub(super) fn unknown_animation(wanted: &str, lengths: &IndexMap<String, f64>) -> Self {
        let length = |name: &str| format!(" ({} s)", number((lengths[name] * 1000.0).round() / 1000.0));
        Self::unknown_with_notes(Asked::Animation, wanted, lengths.keys().map(String::as_str), length)
    }

    /// `note` gives what follows a name where they are listed.
    fn unknown_with_notes<'a>(
        field: Asked,
        wanted: &str,
        known: impl Iterator<Item = &'a str>,
        note: impl Fn(&str) -> String,
    ) -> Self {
        let what = match field {
            Asked::Materials => "material",
            Asked::Animation => "animation",
            Asked::Part | Asked::PointRadius => "part",
        };
        let mut known: Vec<&str> = known.collect();
        known.sort_unstable();
        known.dedup();
        let noted = known.iter().map(|name| format!("`\"{}\"`{}", excerpt(name), note(name)));
        let help = match nearest(wanted, known.iter().copied()) {
            Some(meant) => format!("did you mean `\"{}\"`?", excerpt(meant)),
            None if known.is_empty() => format!("the file names no {what}: remove this"),
            None => format!("it has {}", series(noted, "and")),
        };
        let shown = if matches!(field, Asked::Part) { " with a mesh in it" } else { "" };
        let message = format!("the model has no {what} `{}`{shown}", excerpt(wanted));
        Self::Field(field, Diagnostic::error(Code::UnknownName, message, help).into())
    }

    pub(super) fn check_points(how: &ModelUse, has_points: bool) -> Result<(), Self> {
        if has_points || how.point_radius.is_none() {
            return Ok(());
        }
        let message = "`point_radius` is for points with no faces, and the model has none";
        Err(Self::Field(Asked::PointRadius, Diagnostic::error(Code::BadShape, message, "remove it").into()))
    }
}

impl From<Box<FileError>> for Misfit {
    fn from(error: Box<FileError>) -> Self {
        Self::File(*error)
    }
}
