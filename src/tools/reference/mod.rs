//! What `rts doc` and the reference page say, worked out from the declarations.

pub mod hit;
pub mod keywords;
mod page;
mod terminal;

pub use page::page;
pub use terminal::{about, index};

use crate::language::diag::words::{hex, number};
use crate::language::library;
use crate::language::value::{Field, Function, Kind, Preset};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Kind,
    /// What a function of the script's is given.
    Argument,
    Function,
    Constant,
    Keyword,
}

pub struct Entry {
    pub class: Class,
    pub heading: &'static str,
    pub name: &'static str,
    /// As it is written: `sphere { … }`, `mix(a, b, t)`.
    pub form: String,
    /// Markdown, with code spans only.
    pub doc: String,
    pub fields: &'static [Field],
    /// What can be read from it and not given, each with its meaning.
    pub parts: &'static [(&'static str, &'static str)],
    pub example: Option<&'static str>,
}

/// Every name, in the order of the page.
pub fn entries() -> Vec<Entry> {
    let kinds = library::KINDS.iter().flat_map(|(heading, kinds)| kinds.iter().map(|one| kind(heading, one)));
    let functions = library::FUNCTIONS.iter().flat_map(|(heading, all)| all.iter().map(|one| function(heading, one)));
    let constants = library::CONSTANTS.iter().map(constant);
    kinds.chain([hit::entry()]).chain(functions).chain(constants).chain(keywords::entries()).collect()
}

fn kind(heading: &'static str, kind: &Kind) -> Entry {
    let Kind { name, doc, example, fields, .. } = *kind;
    let form = format!("{name} {{ … }}");
    Entry { class: Class::Kind, heading, name, form, doc: doc.into(), fields, parts: &[], example: Some(example) }
}

fn function(heading: &'static str, function: &Function) -> Entry {
    let Function { name, doc, example, parameters: fields, .. } = *function;
    let form = function.signature();
    Entry { class: Class::Function, heading, name, form, doc: doc.into(), fields, parts: &[], example: Some(example) }
}

fn constant(constant: &library::Constant) -> Entry {
    let library::Constant { name, doc, .. } = *constant;
    let form = form_of(constant);
    Entry {
        class: Class::Constant,
        heading: "Constants",
        name,
        form,
        doc: doc.into(),
        fields: &[],
        parts: &[],
        example: None,
    }
}

/// As `red = #ff0000`, or just the name if its value is not fixed.
pub(super) fn form_of(constant: &library::Constant) -> String {
    let name = constant.name;
    match constant.meaning {
        library::Meaning::Number(value) => format!("{name} = {}", number(value)),
        library::Meaning::Srgb(bytes) => format!("{name} = {}", hex(bytes)),
        _ => name.into(),
    }
}

/// As "a colour, or a function that gives one".
pub(super) fn takes(field: &Field) -> String {
    field.ty.describe() + if field.varies { ", or a function that gives one" } else { "" }
}

/// There is none for a field that must be given.
pub(super) fn default(field: &Field) -> Option<String> {
    match field.preset {
        Preset::Auto(text) => Some(text.into()),
        preset => preset.value().map(|value| format!("`{}`", value.show())),
    }
}
