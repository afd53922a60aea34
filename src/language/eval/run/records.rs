//! Making records, and looking into them by key.

use super::{Flow, Machine};
use crate::language::diag::words::{excerpt, listing, nearest};
use crate::language::diag::{Code, Diagnostic};
use crate::language::eval::code::{Expr, Form};
use crate::language::source::Span;
use crate::language::syntax::scan::is_name;
use crate::language::value::{Key, Record, Stop, Value};

/// So many of a record's keys are looked through for the one that was meant.
const CONSIDERED: usize = 10_000;

impl Machine<'_> {
    pub(super) fn record(&mut self, operands: u32, expr: &Expr) -> Flow {
        let (Form::Record(written), span) = (&expr.form, expr.span) else { unreachable!("it is a record") };
        self.steps += 16;
        let mut values = Vec::with_capacity(written.keys.len());
        let mut bases = Vec::new();
        for (item, place) in written.entries.iter().zip(operands as usize..) {
            match self.read(self.code.operands[place], &item.value)? {
                value if !item.spread => values.push(value),
                Value::Record(base) => bases.push(base),
                other => {
                    return Err(self.wrong_type(
                        "`..` takes the fields of another record",
                        &other,
                        &item.value,
                        "remove it",
                    ));
                }
            }
        }
        let mut record = Record::new(written.keys.clone(), values);
        for (key, value) in bases.iter().rev().flat_map(|base| base.entries()) {
            self.tick(8, span)?;
            if record.place_of(key).is_none() {
                record.push(key.clone(), value.clone());
            }
        }
        self.within_limits(record.into(), span)
    }

    /// Refuses what cannot be a key.
    pub(super) fn place_in(&mut self, record: &Record, key: &Value, expr: &Expr) -> Flow<Option<usize>> {
        if !Key::admits(key) {
            return Err(self.wrong_type(Key::RULE, key, expr, Key::ADVICE));
        }
        // A large table does not fit in the processor's cache.
        let search = if record.values().len() > 100_000 { 40 } else { 4 };
        self.tick(search + 2 * key.weight(), expr.span)?;
        Ok(record.place_of(key))
    }

    #[cold]
    pub(super) fn lacks_key(&mut self, record: &Record, key: &Value, expr: &Expr) -> Stop {
        let help = match key.as_str().and_then(|name| meant_name(record, name)) {
            Some(meant) => format!("did you mean `\"{}\"`?", excerpt(meant)),
            None => format!("it has {}; `get(record, key, default)` allows for a missing one", some_keys(record)),
        };
        let message = format!("this record has no key {}", key.show());
        self.fail_at(Diagnostic::error(Code::UnknownField, message, help), expr)
    }
}

/// A column's name often goes on with its unit.
fn meant_name<'r>(record: &'r Record, name: &str) -> Option<&'r str> {
    let bare = |name: &str| {
        let stem = name.split(['(', '[', '/']).next().unwrap_or(name);
        stem.chars().filter(|letter| letter.is_alphanumeric()).collect::<String>().to_lowercase()
    };
    let names = || record.names().take(CONSIDERED);
    let wanted = bare(name);
    names().find(|other| bare(other) == wanted).or_else(|| nearest(name, names()))
}

fn some_keys(record: &Record) -> String {
    listing(record.entries().map(|(key, _)| key.as_str().map_or_else(|| key.show(), excerpt)), "and")
}

/// For `.name`, which is written at `span`.
#[cold]
pub(super) fn lacks_field(record: &Record, name: &str, span: Span) -> Diagnostic {
    let message = format!("this record has no field `{name}`");
    let mistake = Diagnostic::error(Code::UnknownField, message, format!("it has {}", some_keys(record))).at(span);
    match meant_name(record, name) {
        Some(meant) if is_name(meant) => mistake.suggesting(meant),
        Some(meant) => mistake.helped(format!("did you mean `[\"{}\"]`, in place of `.{name}`?", excerpt(meant))),
        None => mistake,
    }
}
