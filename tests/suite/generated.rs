//! What is generated from the declarations is not stale. With `RTS_UPDATE=1`, these tests write it.

use rts::language::formats::models::MODELS;
use rts::language::syntax::scan::KEYWORDS;
use rts::language::value::Type;
use rts::tools::reference::{Class, entries, page};
use std::collections::BTreeSet;

fn read(path: &str) -> String {
    std::fs::read_to_string(path).unwrap_or_default().replace("\r\n", "\n")
}

#[track_caller]
fn keep(path: &str, fresh: &str) {
    if read(path) != fresh {
        let is_updating = std::env::var_os("RTS_UPDATE").is_some();
        assert!(is_updating, "{path} is stale: run `RTS_UPDATE=1 cargo test --test suite generated`");
        std::fs::write(path, fresh).unwrap();
    }
}

fn names(class: Class) -> Vec<&'static str> {
    entries().iter().filter(|entry| entry.class == class).map(|entry| entry.name).collect()
}

/// Those that are never names, and no values.
fn keywords() -> Vec<&'static str> {
    KEYWORDS.into_iter().filter(|word| !matches!(*word, "true" | "false")).collect()
}

/// A file with each list put between its opening text and the next `end`.
fn filled(path: &str, separator: &str, end: &str, lists: &[(&str, Vec<&str>)]) -> String {
    let mut text = read(path);
    for (opening, words) in lists {
        let start = text.find(opening).unwrap_or_else(|| panic!("{path} has no {opening}")) + opening.len();
        text.replace_range(start..start + text[start..].find(end).unwrap(), &words.join(separator));
    }
    text
}

#[test]
fn the_reference_page() {
    keep("docs/reference.md", &page());
}

#[test]
fn the_words_of_vs_code() {
    let path = "editors/vscode/rts.tmLanguage.json";
    let lists = [
        ("(?#keywords)(", keywords()),
        ("(?#kinds)(", names(Class::Kind)),
        ("(?#functions)(", names(Class::Function)),
        ("(?#constants)(", names(Class::Constant)),
    ];
    keep(path, &filled(path, "|", ")", &lists));
}

#[test]
fn the_words_of_vim() {
    let path = "editors/vim/syntax/rts.vim";
    let lists = [
        (r"rtsKeyword /\v<(", keywords()),
        (r"rtsKind /\v<(", names(Class::Kind)),
        (r"rtsFunction /\v<(", names(Class::Function)),
        (r"rtsConstant /\v([^.]\.)@2<!<(", names(Class::Constant)),
    ];
    keep(path, &filled(path, "|", ")", &lists));
}

#[test]
fn the_words_of_tree_sitter_and_helix() {
    let path = "editors/tree-sitter/queries/highlights.scm";
    let lists = [
        ("; Keywords\n[\"", [keywords(), vec!["param", "as"]].concat()),
        ("#any-of? @type.builtin \"", names(Class::Kind)),
        ("#any-of? @function.builtin \"", names(Class::Function)),
        ("#any-of? @constant.builtin \"", names(Class::Constant)),
    ];
    let queries = filled(path, "\" \"", "\"\n", &lists);
    keep(path, &queries);
    let renamed = [
        ("@number", "@constant.numeric"),
        ("@boolean", "@constant.builtin.boolean"),
        ("@property", "@variable.other.member"),
        ("@module", "@namespace"),
    ];
    let body = queries.split_once('\n').unwrap().1.to_owned();
    let body = renamed.iter().fold(body, |text, (usual, helix)| text.replace(usual, helix));
    keep("editors/helix/queries/rts/highlights.scm", &format!("; Generated from {path}, with Helix's names.\n{body}"));
}

#[test]
fn the_models_that_the_playground_opens() {
    let path = "editors/playground/src/site/workspace.js";
    keep(path, &filled(path, "|", ")", &[(r"const MODEL = /\.(", MODELS.extensions.to_vec())]));
}

#[test]
fn the_words_of_the_fuzzer() {
    const MARK: &str = "# The rest is generated from the declarations.\n";
    let mut words: BTreeSet<String> = KEYWORDS.into_iter().map(String::from).collect();
    for entry in entries() {
        words.insert(entry.name.into());
        for field in entry.fields {
            words.insert(format!("{}: ", field.name));
            if let Type::Choice(choices) = field.ty {
                words.extend(choices.iter().map(|choice| format!("\"{choice}\"")));
            }
        }
    }
    let path = "fuzz/script.dict";
    let text = read(path);
    let (written, _) = text.split_once(MARK).unwrap();
    let generated: String = words.iter().map(|word| format!("{word:?}\n")).collect();
    keep(path, &format!("{written}{MARK}{generated}"));
}
