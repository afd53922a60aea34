//! The library's public face.

use crate::disk::{Destination, Disk};
use crate::language::diag::Diagnostic;
use crate::language::eval::{self, Options};
use crate::language::source::{Source, Sources};
use crate::language::syntax::Script;
use crate::language::value::{Decoded, Decoder, FileError, Host};
use crate::report;
use crate::stderr;
use crate::tracer::film;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A script that has been run, ready to be rendered.
pub struct Scene {
    scene: eval::Scene,
    warnings: String,
    /// The files that it read.
    inputs: Arc<[PathBuf]>,
}

/// A rendered picture.
pub struct Picture {
    picture: film::Picture,
    /// The files that its scene read.
    inputs: Arc<[PathBuf]>,
}

/// What went wrong, as the reports that the `rts` command would print.
pub struct Error(String);

impl Scene {
    /// Runs a script. The paths in it are relative to the working folder.
    pub fn from_script(text: &str) -> Result<Self, Error> {
        let path = Path::new("<script>");
        let script = eval::with_deep_stack(|| Arc::new(Script::new(Source::new(path, text))));
        let given = Given { script, disk: Disk::new(Default::default()) };
        Self::run(path, &given, &given.disk)
    }

    /// Runs the script in a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let disk = Disk::new(Default::default());
        Self::run(path.as_ref(), &disk, &disk)
    }

    /// `host` reads its files through `disk`.
    fn run(path: &Path, host: &dyn Host, disk: &Disk) -> Result<Self, Error> {
        let evaluation = eval::evaluate(path, host, &Options::default());
        let Error(said) = Error::of(&evaluation.reports, &evaluation.sources);
        match evaluation.scene {
            Some(scene) => Ok(Self { scene, warnings: said, inputs: disk.inputs().into() }),
            None => Err(Error(said)),
        }
    }

    /// The warnings that the script raised, as text.
    pub fn warnings(&self) -> &str {
        &self.warnings
    }

    /// Renders with the script's own settings, on rayon's current threads.
    pub fn render(&self) -> Picture {
        Picture { picture: self.scene.shot().render(), inputs: self.inputs.clone() }
    }
}

impl Picture {
    /// The width and the height, in pixels.
    pub fn size(&self) -> (u32, u32) {
        (self.picture.look.width, self.picture.look.height)
    }

    /// Three bytes a pixel, row by row from the top, tone-mapped and encoded.
    pub fn to_rgb8(&self) -> Vec<u8> {
        self.picture.to_rgb8()
    }

    /// The linear colour of each pixel, row by row from the top.
    pub fn linear(&self) -> impl Iterator<Item = [f32; 3]> {
        self.picture.pixels().map(|pixel| pixel.truncate().into())
    }

    /// Writes a `.ppm`, `.png`, `.jpg`, `.pfm` or `.exr` file, whole or not at all. It refuses a file that is read-only, or
    /// that the scene read.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let written = Destination::new(Path::new(""), Some(path.as_ref()), false).and_then(|file| {
            file.output.approve_beside(&self.inputs)?;
            file.write(&self.picture)
        });
        written.map_err(|mistake| Error::of(&[*mistake], &Sources::default()))
    }
}

impl Error {
    fn of(reports: &[Diagnostic], sources: &Sources) -> Self {
        Self(reports.iter().map(|one| report::text(one, sources, false)).collect())
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

/// As it is displayed, so that `main` and `unwrap` show a readable report.
impl std::fmt::Debug for Error {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// The disk, and one script that is not on it.
struct Given {
    script: Arc<Script>,
    disk: Disk,
}

impl Host for Given {
    fn script(&self, path: &Path) -> Result<Arc<Script>, FileError> {
        if path == self.script.source.path { Ok(self.script.clone()) } else { self.disk.script(path) }
    }

    fn read(&self, path: &Path, decoder: Decoder) -> Result<Decoded, FileError> {
        self.disk.read(path, decoder)
    }

    fn find(&self, naming: &Path, written: &str) -> PathBuf {
        self.disk.find(naming, written)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        self.disk.identity(path)
    }

    fn print(&self, line: &str) {
        stderr::say(line)
    }

    fn memory_used(&self) -> u64 {
        self.disk.memory_used()
    }

    fn is_cancelled(&self) -> bool {
        false
    }
}
