use super::{field, native, path};
use crate::language::formats::{data, models};
use crate::language::value::{Arg, Call, Field, FileKind, Function, Outcome, Preset, ReadData, Type, Value};

const fn file(files: &'static FileKind) -> Field {
    path("file", files, Preset::Required, "")
}

pub const FUNCTIONS: &[Function] = &[
    native(
        "csv",
        &[
            file(&data::TABLES),
            field("header", Type::Bool, Preset::Bool(true), ""),
            field(
                "missing",
                Type::Lines,
                Preset::Auto("none"),
                "What the table writes for no value, such as `\"NA\"`, or a list of those. Such cells are read as empty.",
            ),
        ],
        "A record for each row of a table, keyed by its header; with `header: false`, a list. A column whose filled cells are \
         all numbers gives numbers, and an empty cell is `\"\"`.",
        "csv(\"planets.csv\")[0].name == \"Mercury\"",
        csv,
    ),
    native(
        "json",
        &[file(&data::JSON)],
        "The value in a JSON file. Objects are records, and `null` is `\"\"`.",
        "json(\"planets.json\")[0].name == \"Mercury\"",
        |call| read(call, "json", &data::json),
    ),
    native(
        "lines",
        &[file(&data::TEXTS)],
        "The lines of a text file, without their ends.",
        "len(lines(\"planets.csv\")) > 1",
        |call| read(call, "lines", &data::lines),
    ),
    native(
        "animations",
        &[file(&models::MODELS)],
        "A record of a model's animations, with the length of each in seconds.",
        "animations(\"robot.glb\").Walk > 0",
        |call| read(call, "animations", &models::animations),
    ),
];

fn csv(call: &mut Call) -> Outcome {
    let [_, header, missing] = call.args();
    let marks = missing.given().map(Arg::lines).unwrap_or_default();
    let marks: Vec<&str> = marks.iter().filter_map(Value::as_str).collect();
    let form = format!("csv {} {marks:?}", header.flag());
    call.engine.spend(form.len() as u64)?;
    let table = if header.flag() { data::table::<true> } else { data::table::<false> };
    read(call, &form, &|host, path, written| table(host, path, written, &marks))
}

fn read(call: &mut Call, form: &str, reader: ReadData) -> Outcome {
    call.engine.data(&call.arg(0).value(), form, reader).map_err(|fault| fault.about(0))
}
