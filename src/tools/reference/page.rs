//! The reference as one page of Markdown.

use super::{Class, Entry, default, entries, takes};

const OPENING: &str = "# Reference

Every kind, function, constant and keyword. `rts doc NAME` shows one in the terminal, and the [guide](guide.md) explains
the language. This page is generated from `src/language/library` and `src/tools/reference` by
`RTS_UPDATE=1 cargo test --test suite generated`.
";

pub fn page() -> String {
    let entries = entries();
    let sections = || entries.chunk_by(|a, b| a.heading == b.heading);
    let contents = sections().map(|section| {
        let heading = section[0].heading;
        let names: Vec<String> = section.iter().map(|entry| format!("`{}`", entry.name)).collect();
        [format!("[{heading}](#{})", heading.to_lowercase().replace(' ', "-")), names.join(" ")]
    });
    let contents = table(["Section", "Names"], contents);
    OPENING.to_owned() + &contents + &sections().map(section).collect::<String>()
}

fn section(entries: &[Entry]) -> String {
    let body = match entries[0].class {
        Class::Kind | Class::Argument | Class::Keyword => entries.iter().map(article).collect(),
        Class::Function => table(["Function", "Gives", "Example"], entries.iter().map(function)),
        Class::Constant => table(["Name", "Meaning"], entries.iter().map(|one| [code(&one.form), one.doc.clone()])),
    };
    format!("\n## {}\n{body}", entries[0].heading)
}

fn article(entry: &Entry) -> String {
    let title = if entry.class == Class::Keyword { &entry.form } else { entry.name };
    let mut text = format!("\n### `{title}`\n\n{}\n", entry.doc);
    if !entry.fields.is_empty() {
        let rows = entry.fields.iter().map(|field| {
            [code(field.name), takes(field), default(field).unwrap_or("required".into()), field.doc.into()]
        });
        text += &table(["Field", "Takes", "Default", "Meaning"], rows);
    }
    if !entry.parts.is_empty() {
        text += &table(["Field", "Meaning"], entry.parts.iter().map(|&(name, doc)| [code(name), doc.into()]));
    }
    text + &entry.example.map(|example| format!("\n```rts\n{example}\n```\n")).unwrap_or_default()
}

fn function(entry: &Entry) -> [String; 3] {
    let notes = entry.fields.iter().filter(|field| !field.doc.is_empty());
    let notes: String = notes.map(|field| format!(" `{}`: {}", field.name, field.doc)).collect();
    let example: Vec<String> = entry.example.unwrap_or_default().lines().map(code).collect();
    [code(&entry.form), entry.doc.clone() + &notes, example.join("<br>")]
}

fn code(text: &str) -> String {
    format!("`{text}`")
}

fn table<const N: usize>(head: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let line = |cells: [String; N]| format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "));
    format!("\n{}{}|\n{}", line(head.map(String::from)), "|---".repeat(N), rows.map(line).collect::<String>())
}
