//! `rts new`.

use crate::program::failure::{Done, Failure};
use crate::program::scripts;
use rts::disk::{Output, guard, reason};
use rts::language::diag::Code;
use rts::language::diag::words::{excerpt, listing, nearest};
use rts::stderr::say;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A name ending in .rts for a starter, or the name of an example
    #[arg(default_value = "scene.rts", long_help = format!("A name ending in .rts for a starter, or one of the examples: {}", names().join(", ")))]
    name: PathBuf,
    /// Where to write [default: the name, .rts]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

macro_rules! examples {
    ($($name:ident)*) => { &[$((stringify!($name), include_str!(concat!("../../../examples/", stringify!($name), ".rts")))),*] };
}

/// The first is what a newcomer starts from.
const EXAMPLES: &[(&str, &str)] = examples!(
    starter candle caustic chart chess cloud cornell engraving first flange foliage forest mandelbulb patterns pendulums
    plant plot pool prism protein shafts shell studio sunroom terrain wheel
);

/// An example, the name of the file that it reads, and that file's text.
const DATA: &[(&str, &str, &str)] = &[
    ("plot", "plot.csv", include_str!("../../../examples/plot.csv")),
    ("protein", "protein.pdb", include_str!("../../../examples/protein.pdb")),
];

fn names() -> Vec<&'static str> {
    EXAMPLES.iter().map(|(name, _)| *name).collect()
}

pub fn run(Arguments { name, output }: &Arguments) -> Done {
    let word = name.to_string_lossy();
    let (example, text) = match EXAMPLES.iter().find(|(example, _)| example.eq_ignore_ascii_case(&word)) {
        Some(example) => example,
        None if guard::is_script(name) => &EXAMPLES[0],
        None => {
            let help = match nearest(&word, names()) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!(
                    "for a starter of that name, end it in `.rts`; the examples are {}",
                    listing(names(), "and")
                ),
            };
            return Err(Failure::new(Code::Usage, format!("there is no example `{}`", excerpt(&word)), help));
        }
    };
    let path = output.clone().unwrap_or_else(|| name.with_extension("rts"));
    let output = Output::new(&path);
    if !matches!(output, Output::File { .. }) {
        return output.write(|out| out.write_all(text.as_bytes())).map_err(|error| output.unwritable(&error).into());
    }
    scripts::create(&path, text.as_bytes()).map_err(|error| output.unwritable(&error))?;
    if let Some((_, file, data)) = DATA.iter().find(|(owner, ..)| owner == example) {
        let beside = path.with_file_name(file);
        // Reading a pipe would wait.
        if !(beside.is_file() && std::fs::read(&beside).is_ok_and(|found| found == data.as_bytes())) {
            scripts::create(&beside, data.as_bytes()).map_err(|error| {
                // The script is of no use without its data.
                drop(std::fs::remove_file(&path));
                let message = format!("`{}` cannot be written: {}", beside.display(), reason(&error));
                Failure::new(Code::Unwritable, message, "the example reads it; name a file in another folder with `-o`")
            })?;
            say(format!("wrote {}", beside.display()));
        }
    }
    say(format!("wrote {0}; next, `rts watch {0}`", path.display()));
    Ok(())
}
