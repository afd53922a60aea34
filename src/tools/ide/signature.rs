//! The call or node that the cursor is in, and the parameter or field that it is at.

use super::meaning::Meaning;
use super::{Files, Sketch, describe};
use crate::language::value::{Field, Run};
use std::ops::Range;
use std::sync::Arc;

pub struct Signature {
    /// What stands before the parameters, and after them.
    pub ends: (String, &'static str),
    pub doc: String,
    pub parameters: Vec<Parameter>,
    pub active: Option<usize>,
    /// How many parameters have their values by position, up to the cursor.
    pub(super) passed: usize,
}

pub struct Parameter {
    pub name: String,
    /// With its default.
    pub label: String,
    pub doc: String,
    pub(super) field: Option<&'static Field>,
}

impl Signature {
    /// The whole of it, and the bytes of each parameter in that.
    pub fn label(&self) -> (String, Vec<Range<usize>>) {
        let (mut label, mut ranges) = (self.ends.0.clone(), Vec::new());
        for parameter in &self.parameters {
            label += if ranges.is_empty() { "" } else { ", " };
            ranges.push(label.len()..label.len() + parameter.label.len());
            label += &parameter.label;
        }
        (label + self.ends.1, ranges)
    }
}

/// That of the innermost call or node round an offset, within its statement.
pub fn signature(files: &dyn Files, sketch: &Arc<Sketch>, offset: u32) -> Option<Signature> {
    let is_block = |level: usize| sketch.levels[level].bracket == '{' && !sketch.levels[level].is_node;
    let mut levels = sketch.outwards(sketch.level_at(offset)).take_while(|level| !is_block(*level));
    levels.find_map(|level| of_level(files, sketch, level, offset)).filter(|found| !found.parameters.is_empty())
}

pub(super) fn of_level(files: &dyn Files, sketch: &Arc<Sketch>, level: usize, offset: u32) -> Option<Signature> {
    let declared = |fields: &'static [Field]| {
        let parameter = |field: &'static Field| Parameter {
            name: field.name.into(),
            label: describe::with_default(field),
            doc: describe::field(field),
            field: Some(field),
        };
        fields.iter().map(parameter).collect::<Vec<_>>()
    };
    let kind = sketch.kind_of(level).map(|kind| (Meaning::Kind(kind), false));
    let (meaning, is_method) = kind.or_else(|| sketch.callee(files, level))?;
    let is_variadic = matches!(meaning, Meaning::Function(function) if matches!(function.run, Run::Variadic(_)));
    let (ends, doc, parameters) = match &meaning {
        Meaning::Kind(kind) => ((format!("{} {{ ", kind.name), " }"), kind.doc.into(), declared(kind.fields)),
        Meaning::Function(function) => {
            let ends = (format!("{}(", function.name), if is_variadic { ", …)" } else { ")" });
            (ends, function.doc.into(), declared(function.parameters))
        }
        Meaning::Defined(home, index) => {
            let parameter = |entry: &Range<usize>| Parameter {
                name: home.text(entry.start).into(),
                label: home.source.text[home.span_of(entry.clone()).range()].into(),
                doc: String::new(),
                field: None,
            };
            let parameters = home.levels[home.parameters_of(*index)?].entries.iter().map(parameter).collect();
            ((format!("{}(", home.text(home.definitions[*index].word)), ")"), meaning.text(), parameters)
        }
        _ => return None,
    };
    let entries = &sketch.levels[level].entries;
    let is_done = |entry: &&Range<usize>| {
        let ends_line = || {
            let gap = sketch.source.text.get(sketch.reach((*entry).clone()) as usize..offset as usize);
            sketch.levels[level].is_node && gap.is_some_and(|gap| gap.contains('\n'))
        };
        matches!(sketch.text(entry.end), "," | ";") && sketch.words[entry.end].span.end <= offset || ends_line()
    };
    let current = sketch.entry_before(level, offset).filter(|entry| !is_done(&entry));
    let earlier = entries.iter().take_while(|entry| sketch.words[entry.start].span.start <= offset).count();
    let earlier = &entries[..earlier - usize::from(current.is_some())];
    let passed = usize::from(is_method) + earlier.iter().filter(|entry| !sketch.is_label(entry.start)).count();
    let active = match current.filter(|entry| sketch.is_label(entry.start)) {
        Some(entry) => parameters.iter().position(|parameter| parameter.name == sketch.text(entry.start)),
        None if sketch.levels[level].is_node || earlier.iter().any(|entry| sketch.is_label(entry.start)) => None,
        None if is_variadic => parameters.len().checked_sub(1).map(|last| passed.min(last)),
        None => Some(passed).filter(|index| *index < parameters.len()),
    };
    Some(Signature { ends, doc, parameters, active, passed })
}
