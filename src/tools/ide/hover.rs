//! What is shown over a word.

use super::describe::{code, keyword};
use super::meaning::Meaning;
use super::{Files, Place, Sketch};
use crate::language::library;
use crate::language::source::Span;
use crate::language::value::Value;
use std::sync::Arc;

/// About so many characters of a value are shown.
const LONGEST_VALUE: usize = 240;

/// A name's value as it is shown, if it has one to show.
pub fn shown(value: &Value) -> Option<String> {
    let is_data = !matches!(value, Value::Unset | Value::Broken | Value::Closure(_) | Value::Painter(_));
    is_data.then(|| value.show_within(LONGEST_VALUE).chars().take(2 * LONGEST_VALUE).collect())
}

/// The word at an offset, and Markdown on it. `value_of` gives what a defined name held when the script ran.
pub fn hover(
    files: &dyn Files,
    sketch: &Arc<Sketch>,
    offset: u32,
    value_of: impl Fn(&Place) -> Option<String>,
) -> Option<(Span, String)> {
    let word = sketch.word_at(offset)?;
    let unfinished = || library::kind(sketch.text(word)).filter(|_| !sketch.is_member(word) && !sketch.is_label(word));
    let Some(meaning) = sketch.meaning(files, word).or_else(|| unfinished().map(Meaning::Kind)) else {
        return Some((sketch.words[word].span, keyword(sketch.text(word))?));
    };
    let mut parts = match &meaning {
        Meaning::Defined(home, index) => {
            let (quote, value) = (home.quote(*index), value_of(&home.place(home.definitions[*index].word)));
            let value = value.filter(|value| !quote.ends_with(&format!("= {value}")));
            vec![code(&quote), value.map(|value| format!("Value: `{value}`")).unwrap_or_default()]
        }
        Meaning::Field(owner, _) => vec![code(&format!("{} // of {owner}", meaning.heading()))],
        Meaning::File(_) => vec![format!("`{}`", meaning.heading())],
        _ => vec![code(&meaning.heading())],
    };
    parts.push(meaning.text());
    parts.retain(|part| !part.is_empty());
    Some((sketch.words[word].span, parts.join("\n\n")))
}
