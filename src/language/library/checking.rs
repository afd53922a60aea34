use super::{field, native, strings::plain, takes};
use crate::language::diag::Code;
use crate::language::value::{Function, Preset, Run, Type::*, Value};

pub const FUNCTIONS: &[Function] = &[
    Function {
        name: "print",
        doc: "Shows its arguments on one line of standard error.",
        example: "print(\"radius:\", 0.5)",
        parameters: &[field("values", Any, Preset::Auto("an empty line"), "")],
        run: Run::Variadic(|call| {
            let line = call.given.iter().map(|given| plain(&given.value)).collect::<Vec<_>>().join(" ");
            call.engine.spend(2000 + 20 * line.len() as u64)?;
            call.engine.print(&line)?;
            Ok(Value::Nothing)
        }),
    },
    native(
        "assert",
        &[takes("condition", Bool), field("message", Text, Preset::Auto("none"), "")],
        "Stops with a report unless the condition holds.",
        "assert(1 < 2, \"numbers are in order\")",
        |call| {
            let [condition, message] = call.args();
            if condition.flag() {
                return Ok(Value::Nothing);
            }
            let told = message.given().map_or(String::new(), |message| format!(": {}", message.text()));
            let help = "`print(…)` before it shows the values that it tests";
            Err(condition.refuse(Code::Assertion, format!("an assertion failed{told}"), help))
        },
    ),
];
