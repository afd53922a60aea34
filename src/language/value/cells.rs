//! What to say when a string that may be a table's cell stands where a number is due.

use super::Value;

pub const READ_IT: &str = "`number(s)` reads a number from a string; if a table marks its gaps, write `csv(file, missing: \"NA\")` to get numbers";

pub fn is_number(text: &str) -> bool {
    text.trim().parse().is_ok_and(f64::is_finite)
}

/// Whether tables commonly write this for no value.
pub fn marks_a_gap(text: &str) -> bool {
    ["NA", "N/A", "#N/A", "NaN", "null", "None"].iter().any(|mark| mark.eq_ignore_ascii_case(text))
}

/// There is none for a string that has nothing to do with numbers.
pub fn advice(text: &str) -> Option<String> {
    if text.is_empty() {
        Some("if it is an empty cell, leave its row out: `[row for row in rows if row.x != \"\"]`".into())
    } else if marks_a_gap(text) {
        Some(format!("`csv(file, missing: \"{text}\")` reads such cells as empty, and the rest as numbers"))
    } else {
        is_number(text).then(|| READ_IT.into())
    }
}

/// For a string, or for the first among the parts of a vector.
pub fn advice_in(value: &Value) -> Option<String> {
    match value.as_str() {
        Some(text) => advice(text),
        None => value.items()?.iter().take(3).find_map(|part| advice(part.as_str()?)),
    }
}
