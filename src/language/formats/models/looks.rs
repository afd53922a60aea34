//! From what a model says of its looks, through its MTL files and textures, to materials.

use super::contents::{Look, Looks};
use super::model::PlainFile;
use super::mtl::{Entry, Library, Map, Property};
use super::mtl_material::Conversion;
use super::words::Mention;
use crate::language::diag::words::{excerpt, nearest};
use crate::language::diag::{Code, Diagnostic, MOST_REPORTS, Quote};
use crate::language::formats::textures::ModelTexture;
use crate::language::value::{FileError, Host, load};
use crate::tracer::materials::Material;
use crate::tracer::shapes::mesh::MeshData;
use crate::tracer::tape::Bitmap;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// What programs write in `usemtl` for no material.
const NO_MATERIAL: [&str; 5] = ["", "(null)", "None", "default", "Default"];

/// One for each of some of a model's looks, and the reports that hold if they are used. `model` is the file's path.
pub fn materials(
    host: &dyn Host,
    model: &Path,
    file: &PlainFile,
    looks: &[Look],
    is_wanted: &dyn Fn(Option<&str>) -> bool,
) -> (Vec<Option<Material>>, Vec<Diagnostic>) {
    let Some(data) = file.data() else { return Default::default() };
    let mut finder = Finder {
        host,
        model,
        data,
        looks: &file.looks,
        uv_length: &OnceCell::new(),
        libraries: Vec::new(),
        textures: Default::default(),
        caveats: vec![],
    };
    finder.read_ahead(looks.iter().filter_map(Look::name).filter(|name| is_wanted(Some(name))));
    let materials = looks.iter().map(|look| is_wanted(look.name()).then(|| finder.material(look))?).collect();
    (materials, finder.caveats)
}

/// `naming` is the file that holds the map.
fn picture(host: &dyn Host, naming: &Path, map: &Map) -> Result<Arc<Bitmap>, FileError> {
    Ok(load::<ModelTexture>(host, &host.find(naming, &map.file.name))?.0.clone())
}

struct Finder<'a> {
    host: &'a dyn Host,
    model: &'a Path,
    data: &'a MeshData,
    looks: &'a Looks,
    uv_length: &'a OnceCell<f64>,
    /// The first of [`Looks::libraries`], as far as they have been needed.
    libraries: Vec<(PathBuf, Result<Arc<Library>, FileError>)>,
    /// By the file that names it, and its name there.
    textures: FxHashMap<(PathBuf, String), Option<Arc<Bitmap>>>,
    caveats: Vec<Diagnostic>,
}

impl Finder<'_> {
    /// Has the host decode the textures of some materials side by side. What goes wrong is reported when each is needed.
    fn read_ahead<'n>(&mut self, names: impl Iterator<Item = &'n str>) {
        let names = names.filter(|_| !self.data.uvs.values.is_empty()).collect::<Vec<_>>();
        let found: Vec<_> = names.into_iter().filter_map(|name| Some((self.library_with(name)?, name))).collect();
        let maps = found
            .iter()
            .flat_map(|((path, library), name)| library.entries[*name].shown_maps().map(move |map| (path, map)));
        let by_file: FxHashMap<_, _> = maps.map(|(path, map)| ((path, &map.file.name), map)).collect();
        let host = self.host;
        by_file.into_par_iter().for_each(|((path, _), map)| drop(picture(host, path, map)));
    }

    fn material(&mut self, look: &Look) -> Option<Material> {
        match look {
            Look::Unsaid => None,
            Look::Color(color) => Some(Material::Matte(*color)),
            Look::Picture(file) => {
                let map = Map::new(Mention::clone(file));
                self.bitmap(self.model, &map)?;
                let mut entry = Entry::default();
                entry.maps.push((Property::Diffuse, map));
                Some(self.convert(&entry, self.model))
            }
            Look::Named(wanted) => {
                let Some((path, library)) = self.library_with(&wanted.name) else {
                    self.explain_missing(wanted);
                    return None;
                };
                Some(self.convert(&library.entries[&wanted.name], &path))
            }
        }
    }

    /// `naming` is the file that holds the entry.
    fn convert(&mut self, entry: &Entry, naming: &Path) -> Material {
        let Self { data, uv_length, .. } = *self;
        Conversion {
            entry,
            bitmap: &mut |map| self.bitmap(naming, map),
            has_vertex_colors: !data.colors.is_empty(),
            uv_length: &|| *uv_length.get_or_init(|| data.uv_length()),
        }
        .material()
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
    fn bitmap(&mut self, naming: &Path, map: &Map) -> Option<Arc<Bitmap>> {
        if self.data.uvs.values.is_empty() {
            return None;
        }
        let key = (naming.to_owned(), map.file.name.clone());
        if !self.textures.contains_key(&key) {
            let texture = picture(self.host, naming, map);
            let texture = texture.map_err(|error| self.unreadable("texture", error, naming, &map.file)).ok();
            self.textures.insert(key.clone(), texture);
        }
        self.textures[&key].clone()
    }

    /// A wrong line or a damaged picture is an error. The model can do without a file that is missing.
    fn unreadable(&mut self, what: &str, error: FileError, naming: &Path, file: &Mention) {
        let message = format!("the model's {what} `{}` cannot be read: {}", excerpt(&file.name), error.reason);
        if error.quote.is_some() || error.is_damaged {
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
