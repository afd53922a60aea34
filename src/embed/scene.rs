//! Running a script, and rendering it.

use super::{Error, Options, Picture};
use crate::disk::Disk;
use crate::language::eval;
use crate::language::source::Source;
use crate::language::syntax::Script;
use crate::language::value::{Decoded, Decoder, FileError, Host};
use crate::stderr;
use crate::tracer::film::Film;
use crate::tracer::integrator::Shot;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A script that has been run, ready to be rendered.
pub struct Scene {
    scene: eval::Scene,
    options: Options,
    warnings: String,
    /// The files that it read.
    inputs: Arc<[PathBuf]>,
}

impl Scene {
    /// Runs a script. The paths in it are relative to the working folder.
    pub fn from_script(text: &str) -> Result<Self, Error> {
        Self::from_script_with(text, &Options::new())
    }

    /// Likewise, with options.
    pub fn from_script_with(text: &str, options: &Options) -> Result<Self, Error> {
        let path = Path::new("<script>");
        let script = eval::with_deep_stack(|| Arc::new(Script::new(Source::new(path, text))));
        let given = Given { script, disk: disk_for(options) };
        Self::run(path, &given, &given.disk, options)
    }

    /// Runs the script in a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_with(path, &Options::new())
    }

    /// Likewise, with options.
    pub fn open_with(path: impl AsRef<Path>, options: &Options) -> Result<Self, Error> {
        let disk = disk_for(options);
        Self::run(path.as_ref(), &disk, &disk, options)
    }

    /// `host` reads its files through `disk`.
    fn run(path: &Path, host: &dyn Host, disk: &Disk, options: &Options) -> Result<Self, Error> {
        let evaluation = eval::evaluate(path, host, options.checked()?);
        let Error(said) = Error::of(&evaluation.reports, &evaluation.sources);
        match evaluation.scene {
            Some(scene) => Ok(Self { scene, options: options.clone(), warnings: said, inputs: disk.inputs().into() }),
            None if disk.is_cancelled() => Err(Error("the script was cancelled\n".into())),
            None => Err(Error(said)),
        }
    }

    /// The warnings that the script raised, as text.
    pub fn warnings(&self) -> &str {
        &self.warnings
    }

    /// The names of its `param`s, in the order in which they ran.
    pub fn params(&self) -> impl Iterator<Item = &str> {
        self.scene.params.iter().map(|param| param.name.as_str())
    }

    /// How many frames its `animation` has, and how many of those a second.
    pub fn animation(&self) -> Option<(u32, f64)> {
        self.scene.reel.animation.map(|animation| (animation.frames, animation.fps))
    }

    /// Renders on rayon's current threads, or on the options' GPU. If that is cancelled, it gives the picture so far.
    pub fn render(&self) -> Picture {
        let shot = Shot { accelerator: self.options.accelerator(), ..self.scene.shot() };
        let mut film = Film::new(shot.image.width, shot.image.height);
        let progress = self.options.progress.begin(&shot);
        let is_exposed = shot.refine(&mut film, &progress, None);
        let developed = film.develop_unless(&progress.stop, shot.look(), shot.settings.denoise);
        let is_finished = is_exposed && developed.is_some();
        let picture = developed.unwrap_or_else(|| film.develop(shot.look(), false));
        Picture { picture, is_finished, inputs: self.inputs.clone() }
    }
}

fn disk_for(options: &Options) -> Disk {
    let mut disk = Disk::new(options.progress.stop());
    disk.on_print = Some(Box::new(|line| stderr::say(line)));
    disk
}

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
        self.disk.print(line)
    }

    fn memory_used(&self) -> u64 {
        self.disk.memory_used()
    }

    fn is_cancelled(&self) -> bool {
        self.disk.is_cancelled()
    }
}
