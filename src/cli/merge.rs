//! `rts merge`.

use super::failure::Done;
use super::{partial, session};
use crate::files::{Destination, part};
use crate::report::say;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A partial render
    part: PathBuf,
    /// Where to write: .ppm, .png, .pfm or .exr, or `-` for PPM on standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Smooth the noise away, keeping edges and patterns
    #[arg(long)]
    denoise: bool,
}

pub fn run(arguments: &Arguments) -> Done {
    session::start_threads(None)?;
    let destination = Destination::new(&arguments.part, Some(&arguments.output), false)?;
    let frame = part::open(&arguments.part)
        .and_then(|(mut part, _)| part.frame())
        .map_err(|error| partial::unreadable(&arguments.part, &error))?;
    destination.write(&frame.film.develop(frame.look, frame.denoise || arguments.denoise))?;
    say(format!(
        "wrote {} with {:.0} of {} samples",
        destination.output.path().display(),
        frame.film.samples(),
        frame.samples
    ));
    Ok(())
}
