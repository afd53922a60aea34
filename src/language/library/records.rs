use super::{native, takes};
use crate::language::diag::Code;
use crate::language::value::{Arg, Call, Field, Function, Key, Outcome, Record, Type, Value};
use std::rc::Rc;

const RECORD: Field = takes("record", Type::Record);

pub const FUNCTIONS: &[Function] = &[
    native(
        "keys",
        &[RECORD],
        "A record's keys, in the order added.",
        "keys(record { b: 1, a: 2 }) == [\"b\", \"a\"]",
        |call| Ok(record(call.arg(0)).entries().map(|(key, _)| key.clone()).collect()),
    ),
    native(
        "values",
        &[RECORD],
        "A record's values, in the order added.",
        "values(record { b: 1, a: 2 }) == [1, 2]",
        |call| Ok(record(call.arg(0)).values().iter().cloned().collect()),
    ),
    native(
        "get",
        &[RECORD, takes("key", Type::Any), takes("default", Type::Any)],
        "`record[key]`, or `default` if it has no such key.",
        "get(record { C: 12 }, \"N\", 0) == 0",
        |call| {
            let [table, wanted, default] = call.args();
            let wanted = key(call, wanted)?;
            Ok(record(table).at(&wanted).map_or_else(|| default.value(), Value::clone))
        },
    ),
];

fn record(arg: Arg) -> Rc<Record> {
    if let Value::Record(record) = arg.value() { record } else { Rc::default() }
}

/// An argument that is to be looked up, once hashing it has been counted.
pub fn key(call: &mut Call, arg: Arg) -> Outcome {
    let key = arg.value();
    call.engine.spend(2 * key.weight())?;
    if Key::admits(&key) {
        return Ok(key);
    }
    Err(arg.refuse(Code::WrongType, format!("{}, but this is {}", Key::RULE, key.describe()), Key::ADVICE))
}
