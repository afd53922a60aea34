//! The definitions and nodes of a script, as a tree.

use super::{Role, Sketch};
use crate::language::diag::words::excerpt;
use crate::language::source::Span;

/// What lies deeper is left out, since editors refuse messages that nest too far.
const DEEPEST: usize = 24;

pub struct Symbol {
    pub name: String,
    pub detail: String,
    /// A node has none.
    pub role: Option<Role>,
    pub span: Span,
    pub name_span: Span,
    pub children: Vec<Symbol>,
}

pub fn outline(sketch: &Sketch) -> Vec<Symbol> {
    let mut symbols = (0..sketch.words.len()).filter_map(|word| symbol(sketch, word)).peekable();
    nest(&mut symbols, Span::new(0, sketch.source.text.len()), 0)
}

fn nest(symbols: &mut std::iter::Peekable<impl Iterator<Item = Symbol>>, within: Span, depth: usize) -> Vec<Symbol> {
    let mut nested = Vec::new();
    while let Some(symbol) = symbols.next_if(|symbol| within.covers(symbol.span)) {
        if depth < DEEPEST {
            nested.push(Symbol { children: nest(symbols, symbol.span, depth + 1), ..symbol });
        }
    }
    nested
}

fn symbol(sketch: &Sketch, word: usize) -> Option<Symbol> {
    let quote = |words| excerpt(&sketch.source.text[sketch.span_of(words).range()]);
    let (role, words, detail) = if let Some(index) = sketch.defined_by(word) {
        let definition = &sketch.definitions[index];
        let detail = match (definition.role, sketch.parameters_of(index)) {
            (Role::Parameter | Role::Each, _) => return None,
            (Role::Module, _) => Some(quote(word - 2..word - 1)),
            (Role::Fn, Some(parameters)) => Some(quote(word + 1..sketch.levels[parameters].after)),
            _ => sketch.value_of(index).map(quote),
        };
        let is_unpacked = sketch.words[word].level != sketch.words[definition.entry.start].level;
        (Some(definition.role), if is_unpacked { word..word + 1 } else { definition.entry.clone() }, detail)
    } else {
        let node = &sketch.levels[sketch.node_named(word)?];
        // A node that is the value of a name or a field is shown by that name, or by the node that has the field.
        if matches!(sketch.text_before(word), "=" | ":") {
            return None;
        }
        let first = node.entries.first().filter(|entry| sketch.is_label(entry.start));
        (None, word..node.after, first.cloned().map(quote))
    };
    let (name, detail, name_span) = (sketch.text(word).into(), detail.unwrap_or_default(), sketch.words[word].span);
    Some(Symbol { name, detail, role, span: sketch.span_of(words), name_span, children: Vec::new() })
}
