//! The files that nodes and functions name.

use super::Machine;
use crate::language::eval::unreadable;
use crate::language::formats::models;
use crate::language::source::Span;
use crate::language::value::{Caveats, Engine, FileError, Host, Model, ModelUse, Outcome, Value};
use crate::tracer::shapes::{Shape, mesh::Mesh};
use rustc_hash::FxHashMap;
use std::path::Path;

/// Making one of a model's materials costs about as much as this many steps.
const MATERIAL_COST: u64 = 10;

type Named = (Shape, Option<Caveats>);

#[derive(Default)]
pub struct Models {
    /// By how each is used, where its path is written, and that path. A loop that names one makes one mesh.
    named: FxHashMap<(ModelUse, Span), FxHashMap<String, Named>>,
    /// For the node that is being built.
    pub caveats: Option<Caveats>,
}

/// A path, and where it is written.
fn spelling(path: &Value) -> (&str, Span) {
    if let Value::Text(text) = path { (&text.text, text.written) } else { Default::default() }
}

impl Machine<'_> {
    /// `path` is a string, which is relative to the file that it was written in.
    pub(super) fn read<T>(
        &mut self,
        path: &Value,
        load: impl FnOnce(&dyn Host, &Path) -> Result<T, FileError>,
    ) -> Outcome<T> {
        let (text, written) = spelling(path);
        self.steps += 200;
        load(self.host, &self.sources.locate(written).0.resolve(text))
            .map_err(|error| unreadable(text, &error, Default::default()).into())
    }

    pub(super) fn mesh_of(&mut self, path: &Value, how: ModelUse) -> Outcome<Shape> {
        let (text, written) = spelling(path);
        let known = self.models.named.get(&(how, written)).and_then(|by_path| by_path.get(text)).cloned();
        let (shape, caveats) = match known {
            Some(named) => named,
            None => {
                let Model { triangles, materials, caveats } =
                    self.read(path, |host, path| models::load(host, path, how.with_materials))?;
                self.spend(MATERIAL_COST * materials.len() as u64)?;
                let caveats: Vec<_> = caveats.into_iter().map(|caveat| caveat.at(how.span)).collect();
                let shape = Mesh::new(triangles, how.smooth, materials).into();
                let named: Named = (shape, (!caveats.is_empty()).then(|| caveats.into()));
                self.models.named.entry((how, written)).or_default().insert(text.into(), named.clone());
                named
            }
        };
        self.models.caveats = caveats;
        Ok(shape)
    }
}
