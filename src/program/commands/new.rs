//! `rts new`.

use crate::program::failure::{Done, Failure};
use crate::program::scripts;
use rts::disk::{Output, guard};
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
    starter blobs caustic chart chess classic cornell first flake flange foliage forest lens mandelbulb marbles marching
    molecule normals patterns pendulums phong pool shadow shell studio sunroom terrain
);

fn names() -> Vec<&'static str> {
    EXAMPLES.iter().map(|(name, _)| *name).collect()
}

pub fn run(Arguments { name, output }: &Arguments) -> Done {
    let word = name.to_string_lossy();
    let (_, text) = match EXAMPLES.iter().find(|(example, _)| example.eq_ignore_ascii_case(&word)) {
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
    let written = match Output::new(&path) {
        Output::File { .. } => scripts::create(&path, text.as_bytes()),
        stream => {
            return stream
                .write(|out| out.write_all(text.as_bytes()))
                .map_err(|error| stream.unwritable(&error).into());
        }
    };
    written.map_err(|error| Output::new(&path).unwritable(&error))?;
    say(format!("wrote {0}; next, `rts watch {0}`", path.display()));
    Ok(())
}
