//! Values as text.

use super::{Made, Unit, Value};
use crate::language::diag::words::{counted, excerpt, number};
use crate::language::syntax::scan::is_name;

/// `show` stops adding items at about this length.
const SHORT: usize = 60;

impl Value {
    /// As it would be typed, cut short if it is long.
    pub fn show(&self) -> String {
        self.show_within(SHORT)
    }

    pub fn show_within(&self, most: usize) -> String {
        let mut text = String::new();
        self.write(&mut text, most);
        text
    }

    fn write(&self, out: &mut String, most: usize) {
        let mut several = |open: &str, close: &str, parts: &mut dyn Iterator<Item = (String, Value)>| {
            out.push_str(open);
            for (index, (name, value)) in parts.enumerate() {
                out.push_str(if index == 0 { "" } else { ", " });
                if out.len() > most {
                    out.push('…');
                    break;
                }
                out.extend(if name.is_empty() { ["", ""] } else { [&name, ": "] });
                value.write(out, most);
            }
            out.push_str(close);
        };
        let text = match self {
            Self::Nothing | Self::Unset | Self::Broken | Self::Turns(_) => "nothing".into(),
            Self::Bool(value) => value.to_string(),
            Self::Number(value) => number(*value),
            Self::Angle(value) => number(*value) + "deg",
            Self::Range(start, count) => format!("{}..{}", number(*start), number(start + *count as f64)),
            Self::Text(text) if most <= SHORT => format!("\"{}\"", excerpt(text)),
            Self::Text(text) => format!("\"{}\"", &***text),
            Self::Unknown(..) => "?".into(),
            Self::Builtin(function) => function.name.into(),
            Self::Closure(_) | Self::Painter(_) => "|…| …".into(),
            Self::Vector(_) | Self::List(_) => {
                return several(
                    "[",
                    "]",
                    &mut self.items().into_iter().flat_map(|items| items.iter()).map(|item| (String::new(), item)),
                );
            }
            Self::Record(record) => {
                let name = |key: &Self| {
                    key.as_str().filter(|it| is_name(it)).map_or_else(|| key.show_within(most), Into::into)
                };
                return several(
                    "record { ",
                    " }",
                    &mut record.entries().map(|(key, value)| (name(key), value.clone())),
                );
            }
            Self::Moved(moved) => return Self::Node(moved.node.clone()).write(out, most),
            Self::Node(node) if node.kind.holds_statements() => format!("{} {{ … }}", node.kind.name),
            Self::Node(node) if node.given.is_empty() => format!("{} {{}}", node.kind.name),
            Self::Node(node) => {
                let mut fields =
                    node.given.iter().map(|given| (node.kind.fields[given.index].name.into(), given.value.clone()));
                return several(&format!("{} {{ ", node.kind.name), " }", &mut fields);
            }
        };
        out.push_str(&text);
    }

    /// As "the number 2", for a report.
    pub fn describe(&self) -> String {
        match self {
            Self::Nothing | Self::Unset | Self::Broken | Self::Turns(_) => "nothing".into(),
            Self::Bool(value) => format!("`{value}`"),
            Self::Number(_) => format!("the number {}", self.show()),
            Self::Angle(_) => format!("the angle {}", self.show()),
            Self::Range(..) => format!("the range {}", self.show()),
            Self::Text(_) => format!("the string {}", self.show()),
            Self::Unknown(unit, _) => {
                let what = match unit {
                    Unit::Number => "a number",
                    Unit::Angle => "an angle",
                    Unit::Truth => "a condition",
                };
                format!("{what} that differs from point to point")
            }
            Self::Builtin(function) => format!("the function `{}`", function.name),
            Self::Closure(_) | Self::Painter(_) => "a function".into(),
            Self::Vector(_) => format!("the vector {}", self.show()),
            Self::List(_) => {
                format!("a list of {}, {}", counted(self.items().map_or(0, |items| items.len()), "item"), self.show())
            }
            Self::Record(_) => "a record".into(),
            Self::Moved(moved) => Self::Node(moved.node.clone()).describe(),
            Self::Node(node) if matches!(node.made, Made::Material(_)) => format!("the material `{}`", node.kind.name),
            Self::Node(node) => {
                format!("{} `{}`", if node.kind.name.starts_with(['a', 'i']) { "an" } else { "a" }, node.kind.name)
            }
        }
    }
}
