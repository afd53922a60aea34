//! The steps that several commands share: reading a scene, and choosing and writing the output.

use super::arguments::PictureOptions;
use super::console::{self, Done, Failure, usage};
use crate::diag::{Code, words::listing};
use crate::eval::Evaluation;
use crate::files::{Disk, Format, Output, reason};
use crate::render::Picture;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub fn failure_of(evaluation: &Evaluation) -> Failure {
    match evaluation.reports.iter().find(|report| report.is_error()) {
        None => Failure::Interrupted,
        Some(report) if report.code == Code::BadSet => Failure::Usage,
        Some(_) => Failure::Mistake,
    }
}

/// A flag that Ctrl-C sets. A second one ends the program at once.
pub fn interruption(also: impl Fn() + Send + 'static) -> Arc<AtomicBool> {
    let flag = Arc::new(AtomicBool::new(false));
    let set = flag.clone();
    // Without a handler, Ctrl-C still ends the program.
    let _ = ctrlc::set_handler(move || {
        if set.swap(true, Relaxed) {
            std::process::exit(130);
        }
        also();
    });
    flag
}

pub fn start_threads(count: Option<u16>) -> Done {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(count.unwrap_or(0).into()).stack_size(64 << 20);
    pool.build_global()
        .map_err(|error| usage(format!("the threads cannot be started: {error}"), "give fewer with `--threads`"))
}

pub struct Destination {
    pub output: Output,
    pub format: Format,
}

impl Destination {
    pub fn new(options: &PictureOptions) -> Done<Self> {
        let output = Output::new(&options.output.clone().unwrap_or_else(|| options.scene.with_extension("ppm")));
        if output.is_same_file(&options.scene) {
            return Err(overwrites(&output));
        }
        let format = match (&output, Format::of(output.path()), options.plain) {
            (Output::File(path), None, _) => {
                let known = listing(Format::EXTENSIONS.map(|extension| format!(".{extension}")), "or");
                return Err(usage(
                    format!("`{}` names no format that rts writes", path.display()),
                    format!("end it in {known}"),
                ));
            }
            (_, None | Some(Format::Ppm), true) => Format::PlainPpm,
            (_, Some(_), true) => {
                return Err(usage("`--plain` is for PPM only", "leave it out, or end the output in `.ppm`"));
            }
            (_, format, false) => format.unwrap_or(Format::Ppm),
        };
        Ok(Self { output, format })
    }

    pub fn write(&self, picture: &Picture) -> Done {
        self.output.write(|out| self.format.write(picture, out)).map_err(|error| unwritable(&self.output, &error))
    }
}

/// Refuses an output that cannot be written, or that the scene read.
pub fn approve(output: &Output, disk: &Disk) -> Done {
    if disk.reading().keys().any(|input| output.is_same_file(input)) {
        return Err(overwrites(output));
    }
    output.probe().map_err(|error| unwritable(output, &error))
}

fn overwrites(output: &Output) -> Failure {
    usage(
        format!("`{}` is an input of the scene, so it is not written over", output.path().display()),
        "name another file with `-o`",
    )
}

pub fn unwritable(output: &Output, error: &std::io::Error) -> Failure {
    if error.kind() == std::io::ErrorKind::BrokenPipe {
        console::say("the output was closed before all of it was written");
        return Failure::Mistake;
    }
    let message = format!("`{}` cannot be written: {}", output.path().display(), reason(error));
    Failure::Mistake.because(Code::Unwritable, message, "name another file with `-o`")
}

pub fn found(scripts: Vec<std::path::PathBuf>) -> Done<Vec<std::path::PathBuf>> {
    if scripts.is_empty() {
        return Err(Failure::Mistake.because(
            Code::Unreadable,
            "there is no `.rts` file there",
            "name a script, or a folder of them",
        ));
    }
    Ok(scripts)
}
