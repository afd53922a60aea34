//! JSON. Its objects keep their order.

use super::{check_count, plain_text};
use crate::language::diag::Quote;
use crate::language::source::Span;
use crate::language::value::{Decode, FileError, Host, Key, Keys, Limits, Record, Value, load};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use std::path::Path;
use std::rc::Rc;

enum Json {
    Bool(bool),
    Number(f64),
    Text(Box<str>),
    List(Box<[Json]>),
    /// Its names differ.
    Object(Box<[(Box<str>, Json)]>),
}

pub fn json(host: &dyn Host, path: &Path, written: Span) -> Result<Value, FileError> {
    Ok(load::<Json>(host, path)?.value(written, &mut FxHashMap::default()))
}

impl Json {
    /// Objects with the same names share their keys.
    fn value<'j>(&'j self, written: Span, known: &mut FxHashMap<Vec<&'j str>, Rc<Keys>>) -> Value {
        match self {
            Self::Bool(truth) => Value::Bool(*truth),
            Self::Number(number) => Value::Number(*number),
            Self::Text(text) => Value::text(&**text, written),
            Self::List(items) => items.iter().map(|item| item.value(written, known)).collect(),
            Self::Object(fields) => {
                let keys = known.entry(fields.iter().map(|(name, _)| &**name).collect());
                let keys = keys.or_insert_with_key(|names| {
                    Rc::new(names.iter().map(|it| Key(Value::text(*it, written))).collect())
                });
                Record::new(keys.clone(), fields.iter().map(|(_, own)| own.value(written, known)).collect()).into()
            }
        }
    }

    fn count(&self) -> usize {
        match self {
            Self::List(items) => 1 + items.iter().map(Self::count).sum::<usize>(),
            Self::Object(fields) => 1 + fields.iter().map(|(_, own)| own.count()).sum::<usize>(),
            _ => 1,
        }
    }
}

impl Decode for Json {
    const MOST_BYTES: u64 = Limits::DATA_BYTES;

    fn decode(bytes: Vec<u8>, path: &Path) -> Result<Self, FileError> {
        let text = plain_text(&bytes)?;
        let json: Self = serde_json::from_str(&text).map_err(|error| explain(&text, &error).within(path))?;
        check_count(json.count()).map(|()| json)
    }
}

fn explain(text: &str, error: &serde_json::Error) -> FileError {
    let line_start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let at = text.floor_char_boundary(line_start + error.column().saturating_sub(1));
    let message = error.to_string();
    let cause = message.split(" at line ").next().unwrap_or_default();
    let help = match &text[at..] {
        _ if error.is_eof() => "the file may be cut short: download or write it again",
        rest if rest.starts_with("NaN") || rest.starts_with("Infinity") => "JSON has no such number: write `null`",
        _ if cause == "trailing characters" => "a file holds one value: put them in a list, with commas between",
        _ => "correct the file; JSON has double quotes, no comments, and no comma after a last item",
    };
    *Quote::within(text, at..text.ceil_char_boundary(at + 1)).flaw(format!("it is not JSON ({cause})"), help)
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Reader)
    }
}

struct Reader;

impl<'de> Visitor<'de> for Reader {
    type Value = Json;

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Json, E> {
        Ok(Json::Text("".into()))
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Json, E> {
        Ok(Json::Bool(truth))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Json, E> {
        Ok(Json::Number(number as f64))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Json, E> {
        Ok(Json::Number(number as f64))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Json, E> {
        Ok(Json::Number(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Json, E> {
        Ok(Json::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Json, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Json::List)
    }

    /// Of two fields with one name the later counts, as in JavaScript and Python.
    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Json, A::Error> {
        let all: IndexMap<Box<str>, Json, FxBuildHasher> =
            std::iter::from_fn(|| fields.next_entry().transpose()).collect::<Result<_, _>>()?;
        Ok(Json::Object(all.into_iter().collect()))
    }
}
