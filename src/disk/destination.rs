//! An output and its format, and the reports for one that will not do.

use super::{Disk, Output, Unwritten, reason};
use crate::language::diag::{Code, Diagnostic, words::listing};
use crate::language::formats::Format;
use crate::tracer::film::Picture;
use std::path::{Path, PathBuf};

pub struct Destination {
    pub output: Output,
    pub format: Format,
}

pub type Refused<T = ()> = Result<T, Box<Diagnostic>>;

pub fn usage(message: impl Into<String>, help: impl Into<String>) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(Code::Usage, message, help))
}

impl Destination {
    /// Without a path, the picture goes beside the scene, as `.ppm`.
    pub fn new(scene: &Path, path: Option<&Path>, plain: bool) -> Refused<Self> {
        let output = Output::new(
            path.unwrap_or(&scene.with_file_name(scene.file_name().unwrap_or("scene".as_ref())).with_extension("ppm")),
        );
        output.spare(scene)?;
        let format = match (&output, Format::of(output.path()), plain) {
            (Output::File { name, .. }, None, false) => {
                let known =
                    listing(Format::EXTENSIONS.iter().filter(|own| **own != "jpeg").map(|own| format!(".{own}")), "or");
                return Err(usage(
                    format!("`{}` names no format that rts writes", name.display()),
                    format!("end it in {known}; `rts render` also writes films as `.mp4`, `.webm`, `.gif` or `.apng`"),
                ));
            }
            (Output::Stdout | Output::Stream(_), None, true) | (_, Some(Format::Ppm), true) => Format::PlainPpm,
            (_, _, true) => {
                return Err(usage("`--plain` is for PPM only", "leave it out, or end the output in `.ppm`"));
            }
            (_, format, false) => format.unwrap_or(Format::Ppm),
        };
        Ok(Self { output, format })
    }

    pub fn write(&self, picture: &Picture) -> Refused {
        self.output.write(|out| self.format.write(picture, out)).map_err(|error| self.output.unwritable(&error))
    }

    /// As [`Self::write`], for a picture that would otherwise be lost.
    pub fn write_or_rescue(&self, picture: &Picture) -> Result<(), Unwritten> {
        self.output.write_or_rescue(self.format.extension(), |out| self.format.write(picture, out))
    }
}

impl Output {
    /// Refuses an output that cannot be written, or that the scene read.
    pub fn approve(&self, disk: &Disk) -> Refused {
        self.approve_beside(&disk.inputs())
    }

    /// Refuses an output that cannot be written, or that is one of `inputs`.
    pub fn approve_beside(&self, inputs: &[PathBuf]) -> Refused {
        inputs.iter().try_for_each(|input| self.spare(input))?;
        self.probe().map_err(|error| self.unwritable(&error))
    }

    pub fn spare(&self, input: &Path) -> Refused {
        if self.is_same_file(input) { Err(self.is_an_input()) } else { Ok(()) }
    }

    pub fn is_an_input(&self) -> Box<Diagnostic> {
        let message = format!("`{}` is an input of the scene, so it is not written over", self.path().display());
        usage(message, "name another file with `-o`")
    }

    /// As [`Self::write`], for content that may fail in ways of its own. It is given the way to tell of a failed write.
    pub fn try_write<E: From<Box<Diagnostic>>>(
        &self,
        content: impl FnOnce(&mut dyn std::io::Write, &dyn Fn(std::io::Error) -> E) -> Result<(), E>,
    ) -> Result<(), E> {
        let unwritable = |error: std::io::Error| E::from(self.unwritable(&error));
        let mut failure = None;
        let outcome = self.write(|out| {
            failure = content(out, &unwritable).err();
            if failure.is_some() { Err(std::io::ErrorKind::Other.into()) } else { Ok(()) }
        });
        outcome.map_err(|error| failure.unwrap_or_else(|| unwritable(error)))
    }

    pub fn unwritable(&self, error: &std::io::Error) -> Box<Diagnostic> {
        let message = format!("`{}` cannot be written: {}", self.path().display(), reason(error));
        let help = match error.kind() {
            std::io::ErrorKind::StorageFull | std::io::ErrorKind::QuotaExceeded => "make room on that disk",
            _ => "name another file with `-o`",
        };
        Box::new(Diagnostic::error(Code::Unwritable, message, help))
    }
}
