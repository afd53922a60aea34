//! What may follow a `.`.

use super::{Cursor, Offer, Sort};
use crate::language::library;
use crate::language::syntax::scan::Class;
use crate::language::value::Build;
use crate::tools::ide::meaning::Meaning;
use crate::tools::ide::{Role, Sketch};
use crate::tools::reference::hit;
use std::sync::Arc;

impl Cursor<'_> {
    pub(super) fn members(&mut self, dot: usize) {
        let sketch = self.sketch;
        let owner = sketch.owner(self.files, dot);
        if let Some((home, index)) =
            owner.as_ref().filter(|(home, index)| home.definitions[*index].role == Role::Module)
        {
            if let Some(file) = home.module(self.files, *index) {
                self.offers.extend(file.exports().map(|index| Offer::of_definition(&file, index, false, 0)));
                let scene = Offer { doc: "What the file places.".into(), ..Offer::new("scene", Sort::Field, 1) };
                self.offers.extend(file.export("scene").is_none().then_some(scene));
            }
            return;
        }
        let closed = dot.checked_sub(1).map(|word| &sketch.words[word]).filter(|word| word.class == Class::Close);
        let written = closed.and_then(|word| word.inner).filter(|level| sketch.levels[*level].is_node);
        let named = owner.as_ref().and_then(|(home, index)| Some((home, home.node_of(*index)?)));
        let node = written.map(|level| (sketch, level)).or(named);
        match (node, &owner) {
            (Some((home, level)), _) => self.fields_of(home, level),
            (_, Some((home, index))) if self.is_hit(home, *index) => {
                let offer = |&(name, doc): &(&str, &str)| Offer { doc: doc.into(), ..Offer::new(name, Sort::Field, 0) };
                return self.offers.extend(hit::PARTS.iter().map(offer));
            }
            _ => self
                .offers
                .extend(["x", "y", "z", "xy", "xz", "yz", "r", "g", "b"].map(|name| Offer::new(name, Sort::Field, 3))),
        }
        self.own_names(
            |home, index| home.parameters_of(index).is_some_and(|list| !home.levels[list].entries.is_empty()),
            true,
        );
        for (group, functions) in library::FUNCTIONS {
            let tier = match (*group == "Transforms", node) {
                (true, _) => 0,
                (false, None) => 4,
                (false, Some(_)) => continue,
            };
            let methods = functions.iter().filter(|function| !function.parameters.is_empty());
            self.offers.extend(methods.map(|function| Offer::of_function(function, true, tier)));
        }
    }

    fn fields_of(&mut self, home: &Arc<Sketch>, node: usize) {
        let own = home.levels[node].entries.iter().filter_map(|entry| home.defined_by(entry.start));
        self.offers.extend(own.map(|index| Offer::of_definition(home, index, false, 0)));
        let Some(kind) = home.kind_of(node) else { return };
        for field in kind.fields {
            self.offers.push(Offer::new(field.name, Sort::Field, 1).about(&Meaning::Field(kind.name, field)));
        }
    }

    /// Whether this is the parameter of a function in a field of a material or a shape, or one that is called `hit`.
    fn is_hit(&self, home: &Arc<Sketch>, index: usize) -> bool {
        let definition = &home.definitions[index];
        let label =
            || home.levels[home.words[definition.word].level].open?.checked_sub(2).filter(|word| home.is_label(*word));
        let takes_hit = |label: usize| {
            let is_setting =
                home.kind_of(home.words[label].level).is_none_or(|kind| matches!(kind.build, Build::Setting(_)));
            !is_setting && matches!(home.meaning(self.files, label), Some(Meaning::Field(_, field)) if field.varies)
        };
        definition.role == Role::Parameter && (home.text(definition.word) == "hit" || label().is_some_and(takes_hit))
    }
}
