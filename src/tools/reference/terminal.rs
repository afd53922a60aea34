//! The reference as plain text, in lines of a given width.

use super::{Class, Entry, default, entries, takes};
use crate::language::diag::words::{excerpt, listing, nearest};
use crate::language::diag::{Code, Diagnostic};
use crate::language::library::habits;
use crate::language::value::Field;

/// Every name, under its heading.
pub fn index(width: usize) -> String {
    let entries = entries();
    let sections = entries
        .chunk_by(|a, b| a.heading == b.heading)
        .map(|section| (section[0].heading, section.iter().map(|entry| entry.name).collect::<Vec<_>>().join(" ")));
    columns(sections.collect(), "", width) + "\n`rts doc NAME` explains one.\n"
}

/// All that goes by a name. `sphere.radius` is one field.
pub fn about(name: &str, width: usize) -> Result<String, Box<Diagnostic>> {
    let entries = entries();
    let (owner, field) = name.split_once('.').map_or((name, None), |(owner, field)| (owner, Some(field)));
    let found: Vec<&Entry> = entries.iter().filter(|entry| entry.name == owner).collect();
    if found.is_empty() {
        return Err(unknown(name, suggestion(owner, &entries)));
    }
    let Some(wanted) = field else {
        return Ok(found.iter().map(|entry| article(entry, width)).collect::<Vec<_>>().join("\n"));
    };
    let fields: Vec<_> = found.into_iter().flat_map(fields_of).collect();
    let meant = nearest(wanted, fields.iter().map(|(name, _)| *name));
    let (_, text) = fields.into_iter().find(|(name, _)| *name == wanted).ok_or_else(|| {
        let help = meant.map_or(format!("try `rts doc {owner}`"), |meant| format!("did you mean `{owner}.{meant}`?"));
        unknown(name, help)
    })?;
    Ok(columns(vec![(name, text)], "", width))
}

fn unknown(name: &str, help: String) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(Code::UnknownName, format!("the reference has no entry for `{}`", excerpt(name)), help))
}

fn suggestion(word: &str, entries: &[Entry]) -> String {
    let names = || entries.iter().map(|entry| entry.name);
    let has_field =
        |entry: &&Entry| entry.class != Class::Function && fields_of(entry).iter().any(|(name, _)| *name == word);
    let owners: Vec<&str> = entries.iter().filter(has_field).map(|entry| entry.name).collect();
    let longer: Vec<&str> = names().filter(|name| word.len() > 1 && name.contains(word)).collect();
    let synonym = habits::kind(word).map(|kind| kind.name).or(habits::function(word)).or(habits::constant(word));
    let advice = habits::instead_of_function(word).or(habits::instead_of_value(word)).or(habits::instead_of_kind(word));
    if let Some(first) = owners.first() {
        format!("it is a field of {}: try `rts doc {first}.{word}`", listing(&owners, "and"))
    } else if let Some(meant) = synonym {
        format!("did you mean `{meant}`?")
    } else if let Some(advice) = advice {
        advice.into()
    } else if !longer.is_empty() {
        format!("did you mean {}?", listing(longer, "or"))
    } else if let Some(meant) = nearest(word, names()) {
        format!("did you mean `{meant}`?")
    } else {
        "`rts doc` lists every name".into()
    }
}

fn article(entry: &Entry, width: usize) -> String {
    let mut text = format!("{}\n\n{}\n", entry.form, textwrap::fill(&entry.doc, wrapping(width)));
    let fields = fields_of(entry);
    if !fields.is_empty() {
        text += "\n";
        text += &columns(fields, "  ", width);
    }
    if let Some(example) = entry.example {
        text += &format!("\nExample:\n{}\n", textwrap::indent(example, "  "));
    }
    text
}

/// Each name with its text.
fn fields_of(entry: &Entry) -> Vec<(&'static str, String)> {
    let parts = entry.parts.iter().map(|&(name, doc)| (name, doc.into()));
    entry.fields.iter().map(|field| (field.name, explain(field))).chain(parts).collect()
}

fn explain(field: &Field) -> String {
    let default = default(field).map_or("Required".into(), |default| format!("Default: {default}"));
    format!("{}\nTakes {}. {default}.", field.doc, takes(field)).trim_start().into()
}

/// Names, each with its text beside it.
fn columns(rows: Vec<(&str, String)>, margin: &str, width: usize) -> String {
    let widest = rows.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    let row = |(name, text): &(&str, String)| {
        let first = format!("{margin}{name:widest$}  ");
        let rest = " ".repeat(first.len());
        textwrap::fill(text, wrapping(width).initial_indent(&first).subsequent_indent(&rest)) + "\n"
    };
    rows.iter().map(row).collect()
}

/// Lines break at spaces only, so that a name can be copied.
fn wrapping<'a>(width: usize) -> textwrap::Options<'a> {
    let options = textwrap::Options::new(width).break_words(false);
    options.word_separator(textwrap::WordSeparator::AsciiSpace).word_splitter(textwrap::WordSplitter::NoHyphenation)
}
