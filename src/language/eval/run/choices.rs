//! The choices of a `param`. Each goes by the way it is written, since materials and functions have no literal and no `==`.

use super::param::{LONGEST, overriding};
use crate::language::diag::words::{excerpt, listing, nearest};
use crate::language::diag::{Code, Diagnostic};
use crate::language::library::nearest_hex;
use crate::language::value::{Value, arithmetic::is_equal};

/// A report lists so many.
const LISTED: usize = 12;

pub struct Choices {
    pub labels: Vec<String>,
    pub values: Vec<Value>,
}

impl Choices {
    /// There are none unless it is a list with items. `written` has their texts, if the list is written out.
    pub fn of(list: &Value, written: &[&str]) -> Option<Self> {
        let values: Vec<Value> = list.items().filter(|_| list.is_list())?.iter().collect();
        let label = |(index, value): (usize, &Value)| match (value, written.get(index)) {
            // An axis is a colour too, by chance.
            (Value::Vector(vector), None)
                if *vector != vector.round()
                    && let (hex, true) = nearest_hex(*vector) =>
            {
                hex
            }
            (Value::Text(_), _) | (_, None) => value.show_within(LONGEST),
            (_, Some(text)) => text.split_whitespace().collect::<Vec<_>>().join(" "),
        };
        let labels: Vec<String> = values.iter().enumerate().map(label).collect();
        (!labels.is_empty()).then_some(Self { labels, values })
    }

    fn labelled(&self, text: &str) -> Option<usize> {
        self.labels.iter().position(|label| label == text)
    }

    /// The one that a script's default is.
    pub fn holding(&self, default: &Value, written: &str) -> Option<usize> {
        self.values.iter().position(|value| is_equal(value, default)).or_else(|| self.labelled(written))
    }

    /// The one that a user means by a text: its label, or a literal of its value.
    pub fn named(&self, text: &str) -> Option<usize> {
        let is_meant = |value: &Value| overriding(text, value).is_some_and(|meant| is_equal(&meant, value));
        self.labelled(text).or_else(|| self.values.iter().position(is_meant))
    }

    /// For a `param` that is given something else.
    pub fn refusal(&self, code: Code, name: &str, given: &str) -> Diagnostic {
        let bare = || self.labels.iter().map(|label| label.trim_matches('"'));
        let help = match nearest(given.trim_matches('"'), bare()).and_then(|meant| bare().position(|own| own == meant))
        {
            Some(meant) => format!("did you mean `{}`?", self.labels[meant]),
            None if self.labels.len() > LISTED => format!("give one of them, such as `{}`", excerpt(&self.labels[0])),
            None => format!("give {}", listing(self.labels.iter().map(|label| excerpt(label)), "or")),
        };
        Diagnostic::error(code, format!("`{name}` is {given}, which is none of its choices"), help)
    }
}
