//! The files that nodes and functions name.

use super::Machine;
use crate::language::eval::notes::Lookup;
use crate::language::eval::unreadable;
use crate::language::formats::models::{Misfit, Model};
use crate::language::source::Span;
use crate::language::value::{Caveats, Engine, Fault, FileError, Host, ModelUse, Outcome, ReadData, Value};
use crate::tracer::world::Body;
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// A model's file as one place in the script opens it.
struct Opened {
    model: Model,
    caveats: Option<Caveats>,
    /// What was last made of it. A loop that names one file makes one mesh.
    last: Option<(ModelUse, Body)>,
    lookups: Vec<Lookup>,
}

/// Where the file is given, where its path is written, that path, and which of its materials are read.
type Opening = (Span, Span, String, Option<Vec<Rc<str>>>);

#[derive(Default)]
pub struct Models {
    opened: FxHashMap<Opening, Opened>,
    /// For the node that is being built.
    pub caveats: Option<Caveats>,
}

/// By the file, and how it is read.
pub type Data = FxHashMap<(PathBuf, String), (Value, Vec<Lookup>)>;

/// A path, and where it is written.
fn spelling(path: &Value) -> (&str, Span) {
    if let Value::Text(text) = path { (text, text.written) } else { Default::default() }
}

impl Machine<'_> {
    /// `path` is a string, which is relative to the file that it was written in. It also gives the lookups that were made.
    pub(super) fn read_file<T>(
        &mut self,
        path: &Value,
        load: impl FnOnce(&dyn Host, &Path) -> Result<T, FileError>,
    ) -> Outcome<(T, Vec<Lookup>)> {
        let (text, written) = spelling(path);
        self.steps += 200;
        let (loaded, lookups) = self.host.noting(|host| load(host, &self.sources.locate(written).0.resolve(text)));
        Ok((loaded.map_err(|error| unreadable(text, &error, Default::default()))?, lookups))
    }

    /// A statement that uses what an earlier one has read depends on the same files.
    fn depend_on(&self, lookups: &[Lookup]) {
        lookups.iter().for_each(|lookup| self.host.note(|| lookup.clone()));
    }

    pub(super) fn data_of(&mut self, path: &Value, form: &str, read: ReadData) -> Outcome {
        let (text, written) = spelling(path);
        let key = (self.sources.locate(written).0.resolve(text), form.to_owned());
        self.spend(200)?;
        if !self.data.contains_key(&key) {
            let (value, lookups) = self.read_file(path, |host, path| read(host, path, written))?;
            self.spend(4 * value.weight())?;
            self.data.insert(key.clone(), (value, lookups));
        }
        let (value, lookups) = &self.data[&key];
        self.depend_on(lookups);
        Ok(value.clone())
    }

    pub(super) fn model_of(&mut self, path: &Value, how: &ModelUse) -> Outcome<Body> {
        let (text, written) = spelling(path);
        let replaced = how.with_materials.then(|| how.replaced.iter().map(|(name, _)| name.clone()).collect());
        let key = (how.span, written, text.to_owned(), replaced);
        let mut opened = match self.models.opened.remove(&key) {
            Some(opened) => opened,
            None => {
                let ((model, caveats), lookups) = self.read_file(path, |host, path| Model::open(host, path, how))?;
                let caveats: Vec<_> = caveats.into_iter().map(|caveat| caveat.at(how.span)).collect();
                Opened { model, caveats: (!caveats.is_empty()).then(|| caveats.into()), last: None, lookups }
            }
        };
        self.depend_on(&opened.lookups);
        let body = match &opened.last {
            Some((last, body)) if last.is_like(how) => body.clone(),
            _ => {
                self.spend(opened.model.cost(how))?;
                let body = opened.model.body(how).map_err(|misfit| match misfit {
                    Misfit::File(error) => Fault::from(unreadable(text, &error, Default::default())),
                    Misfit::Field(field, mistake) => Fault::from(*mistake).about(field as usize),
                })?;
                opened.last.insert((how.clone(), body)).1.clone()
            }
        };
        self.models.caveats = opened.caveats.clone();
        self.models.opened.insert(key, opened);
        Ok(body)
    }
}
