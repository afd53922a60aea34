//! From what a model says of its looks, through its MTL files and textures, to materials.

use super::contents::{Look, Looks};
use super::mtl::{Entry, Library, Map};
use super::words::Mention;
use crate::language::diag::words::{excerpt, nearest};
use crate::language::diag::{Code, Diagnostic, MOST_REPORTS, Quote};
use crate::language::value::{FileError, Host, load};
use crate::tracer::materials::pattern::{HIT_INPUTS, UV};
use crate::tracer::materials::{self, Material, MaterialKind, Varying};
use crate::tracer::math::Rgb;
use crate::tracer::tape::{Compiled, Tape, Term, Texture};
use glam::DVec2;
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// What programs write in `usemtl` for no material.
const NO_MATERIAL: [&str; 5] = ["", "(null)", "None", "default", "Default"];

/// One for each of the model's looks, and the reports that hold if they are used.
pub fn materials(host: &dyn Host, model: &Path, looks: &Looks) -> (Vec<Option<Material>>, Vec<Diagnostic>) {
    let mut finder =
        Finder { host, model, looks, libraries: Vec::new(), textures: Default::default(), caveats: vec![] };
    let materials = looks.list.iter().map(|look| finder.material(look)).collect();
    (materials, finder.caveats)
}

/// The nearest material to an MTL's. `colors` gives the texture of a map, times a colour.
fn nearest_material(entry: &Entry, mut colors: impl FnMut(&Map, Rgb) -> Option<Arc<Compiled>>) -> Material {
    let shininess = entry.shininess.unwrap_or(50.0);
    let has_highlight = shininess >= 1.0 && entry.model.is_none_or(|model| model >= 2.0);
    let mut fields = [Rgb::ZERO; 2];
    fields[0] = entry.diffuse.unwrap_or(Rgb::splat(0.8));
    fields[1] = entry.specular.filter(|_| has_highlight).unwrap_or_default();
    let maps = [
        (entry.diffuse_map.as_ref(), entry.diffuse),
        (entry.specular_map.as_ref().filter(|_| has_highlight), entry.specular),
    ];
    let mut varying = Vec::new();
    for (field, (map, tint)) in maps.into_iter().enumerate() {
        // Some programs write black for a colour that a map replaces.
        let tint = tint.filter(|tint| *tint != Rgb::ZERO).unwrap_or(Rgb::ONE);
        if let Some(function) = map.and_then(|map| colors(map, tint)) {
            varying.push(Varying { field, function, range: [0.0, 1e30] });
            fields[field] = Rgb::ONE;
        }
    }
    let [diffuse, specular] = fields;
    if specular == Rgb::ZERO {
        return Material::new(MaterialKind::Matte, &[diffuse], varying, None);
    }
    // A phong has its ambient colour in front of these two.
    varying.iter_mut().for_each(|varying| varying.field += 1);
    let none = Rgb::ZERO;
    Material::new(
        MaterialKind::Phong,
        &[none, diffuse, specular, Rgb::splat(shininess), none, none, Rgb::ONE],
        varying,
        None,
    )
}

/// The function of a hit that looks a map up.
fn look_up(texture: &Arc<Texture>, map: &Map, tint: Rgb) -> Option<Arc<Compiled>> {
    let [u, v] = [(0, texture.width), (1, texture.height)].map(|(axis, side)| {
        let at = Term::input(UV.start + axis) * map.scale[axis] + map.offset[axis];
        let edge = 0.5 / side as f64;
        if map.clamps { at.max(edge).min(1.0 - edge) } else { at }
    });
    let texel = materials::look_up(texture, &u, &v);
    let color = [0, 1, 2].map(|channel| (&texel[channel] * map.gain + map.base) * f64::from(tint[channel]));
    Tape::new(HIT_INPUTS, &color).map(Compiled::new)
}

struct Finder<'a> {
    host: &'a dyn Host,
    model: &'a Path,
    looks: &'a Looks,
    /// The first of [`Looks::libraries`], as far as they have been needed.
    libraries: Vec<(PathBuf, Result<Arc<Library>, FileError>)>,
    /// By the file that names it, and its name there.
    textures: FxHashMap<(PathBuf, String), Option<Arc<Texture>>>,
    caveats: Vec<Diagnostic>,
}

impl Finder<'_> {
    fn material(&mut self, look: &Look) -> Option<Material> {
        match look {
            Look::Unsaid => None,
            Look::Color(color) => Some(Material::Matte(*color)),
            Look::Picture(file) => {
                let file = Mention::clone(file);
                let scale = DVec2::ONE;
                let offset = DVec2::ZERO;
                let map = Map { file, scale, offset, clamps: false, base: 0.0, gain: 1.0 };
                let function = self.colors(self.model, &map, Rgb::ONE)?;
                let entry = Entry { diffuse_map: Some(map), ..Entry::default() };
                Some(nearest_material(&entry, |_, _| Some(function.clone())))
            }
            Look::Named(wanted) => {
                let Some((path, library)) = self.library_with(&wanted.name) else {
                    self.explain_missing(wanted);
                    return None;
                };
                let entry = &library.entries[&wanted.name];
                if entry.has_namesake && wanted.name.contains(char::REPLACEMENT_CHARACTER) {
                    let message = "the names of some materials are not UTF-8, and cannot be told apart";
                    self.warn(message.into(), "save the model and its MTL file as UTF-8".into(), self.model, wanted);
                }
                Some(nearest_material(entry, |map, tint| self.colors(&path, map, tint)))
            }
        }
    }

    fn library_with(&mut self, name: &str) -> Option<(PathBuf, Arc<Library>)> {
        self.looks.libraries.iter().enumerate().find_map(|(index, file)| {
            if index == self.libraries.len() {
                let path = self.host.find(self.model, &file.name);
                let library = load(self.host, &path);
                self.libraries.push((path, library));
            }
            let (path, library) = &self.libraries[index];
            library.as_ref().ok().filter(|it| it.entries.contains_key(name)).map(|it| (path.clone(), it.clone()))
        })
    }

    /// Blames the libraries that cannot be read, or else the name. A model that names no library lacks nothing.
    fn explain_missing(&mut self, wanted: &Mention) {
        if self.libraries.is_empty() || NO_MATERIAL.contains(&&*wanted.name) || self.caveats.len() >= MOST_REPORTS {
            return;
        }
        let files = self.looks.libraries.iter().zip(&self.libraries);
        let failed: Vec<_> = files.filter_map(|(file, (_, read))| Some((file, read.as_ref().err()?.clone()))).collect();
        if failed.is_empty() {
            let names = self.libraries.iter().flat_map(|(_, read)| read).flat_map(|library| library.entries.keys());
            let help = match nearest(&wanted.name, names.map(String::as_str)) {
                Some(meant) => format!("did you mean `{}`?", excerpt(meant)),
                None => "add it with `newmtl`, or give the mesh a `material`".into(),
            };
            let message = format!("the model's MTL file has no material `{}`", excerpt(&wanted.name));
            self.warn(message, help, self.model, wanted);
        }
        failed.into_iter().for_each(|(file, error)| self.unreadable("MTL file", error, self.model, file));
    }

    /// `naming` is the file that holds the map.
    fn colors(&mut self, naming: &Path, map: &Map, tint: Rgb) -> Option<Arc<Compiled>> {
        if !self.looks.has_uvs {
            return None;
        }
        let key = (naming.to_owned(), map.file.name.clone());
        if !self.textures.contains_key(&key) {
            let texture = load(self.host, &self.host.find(naming, &map.file.name));
            let texture = texture.map_err(|error| self.unreadable("texture", error, naming, &map.file)).ok();
            self.textures.insert(key.clone(), texture);
        }
        look_up(self.textures[&key].as_ref()?, map, tint)
    }

    /// A wrong line in a file is an error. The model can do without a file that is missing.
    fn unreadable(&mut self, what: &str, error: FileError, naming: &Path, file: &Mention) {
        let message = format!("the model's {what} `{}` cannot be read: {}", excerpt(&file.name), error.reason);
        if error.quote.is_some() {
            return self
                .add(Diagnostic { quote: error.quote, ..Diagnostic::error(Code::Unreadable, message, error.help) });
        }
        let help = match error.meant {
            Some(meant) => format!("`{meant}` is there: rename it, or give the mesh a `material`"),
            None if error.is_missing => "put it beside the file that names it, or give the mesh a `material`".into(),
            None => error.help,
        };
        self.warn(message, help, naming, file);
    }

    fn warn(&mut self, message: String, help: String, file: &Path, at: &Mention) {
        let quote = Some(Box::new(Quote { path: file.into(), ..at.quote.clone() }));
        self.add(Diagnostic { quote, ..Diagnostic::warning(Code::Unreadable, message, help) });
    }

    fn add(&mut self, caveat: Diagnostic) {
        if self.caveats.len() < MOST_REPORTS && self.caveats.iter().all(|other| other.message != caveat.message) {
            self.caveats.push(caveat);
        }
    }
}
