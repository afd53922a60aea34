//! Tells which of the values that can be tuned a save has edited. It goes by the text, so it also knows of a save that
//! has a mistake elsewhere, and of a `param` that this run did not come to.

use crate::language::syntax::Script;
use crate::language::syntax::ast::{Pattern, StmtKind};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;
use xxhash_rust::xxh3::Xxh3;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Tunable {
    Param(String),
    Position,
    LookAt,
    Height,
    Method,
}

impl Tunable {
    pub fn of_field(kind: &str, field: &str) -> Option<Self> {
        match (kind, field) {
            ("camera", "position") => Some(Self::Position),
            ("camera", "look_at") => Some(Self::LookAt),
            ("camera", "height") => Some(Self::Height),
            ("render", "method") => Some(Self::Method),
            _ => None,
        }
    }
}

/// For each value: a hash of how it is written, and of the `let`s and `fn`s that it names. Another `param` that it names is
/// no part of that, since that has a control of its own.
pub type Signatures = FxHashMap<Tunable, u64>;

/// `written` has the text of each place that gives a value.
pub fn signatures(written: &[(Tunable, &str)], scripts: &[Arc<Script>]) -> Signatures {
    let mut definitions = FxHashMap::<&str, Vec<&str>>::default();
    for script in scripts {
        let text = &script.source.text;
        for statement in &script.file.statements {
            if let StmtKind::Define { pattern: Pattern::Name(name), .. } | StmtKind::Function { name, .. } =
                &statement.kind
            {
                definitions.entry(&text[name.range()]).or_default().push(&text[statement.span.range()]);
            }
        }
    }
    let mut hashes = FxHashMap::<Tunable, Xxh3>::default();
    for (tunable, text) in written {
        let hash = hashes.entry(tunable.clone()).or_default();
        let mut named = FxHashSet::default();
        let mut waiting = vec![*text];
        while let Some(text) = waiting.pop() {
            // Formatting a file edits no value, and the spaces in a string are not the formatter's.
            for (number, piece) in text.split('"').enumerate() {
                if number % 2 == 1 {
                    hash.update(piece.as_bytes());
                    continue;
                }
                piece.split_whitespace().for_each(|word| hash.update(word.as_bytes()));
                let names = piece.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
                waiting.extend(
                    names.filter(|name| named.insert(*name)).filter_map(|name| definitions.get(name)).flatten(),
                );
            }
        }
    }
    hashes.into_iter().map(|(tunable, hash)| (tunable, hash.digest())).collect()
}
