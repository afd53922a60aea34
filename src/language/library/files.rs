use super::{field, native, path};
use crate::language::formats::data;
use crate::language::value::{Call, Field, FileKind, Function, Outcome, Preset, ReadData, Type};

const fn file(files: &'static FileKind) -> Field {
    path("file", files, Preset::Required, "")
}

pub const FUNCTIONS: &[Function] = &[
    native(
        "csv",
        &[file(&data::TABLES), field("header", Type::Bool, Preset::Bool(true), "")],
        "A record for each row of a table, keyed by its header; with `header: false`, a list. A column whose filled cells are \
         all numbers gives numbers, and an empty cell is `\"\"`.",
        "csv(\"planets.csv\")[0].name == \"Mercury\"",
        |call| match call.arg(1).flag() {
            true => read(call, "records", data::table::<true>),
            false => read(call, "lists", data::table::<false>),
        },
    ),
    native(
        "json",
        &[file(&data::JSON)],
        "The value in a JSON file. Objects are records, and `null` is `\"\"`.",
        "json(\"planets.json\")[0].name == \"Mercury\"",
        |call| read(call, "json", data::json),
    ),
    native(
        "lines",
        &[file(&data::TEXTS)],
        "The lines of a text file, without their ends.",
        "len(lines(\"planets.csv\")) > 1",
        |call| read(call, "lines", data::lines),
    ),
];

fn read(call: &mut Call, form: &'static str, reader: ReadData) -> Outcome {
    call.engine.data(&call.arg(0).value(), form, reader).map_err(|fault| fault.about(0))
}
