//! Keeping an unfinished render, and going on with it.

use super::failure::{Done, Failure};
use crate::diag::{Code, Diagnostic};
use crate::eval::Options;
use crate::files::part::{self, Frame, Header};
use crate::files::{Disk, Journal, Output, Unwritten, guard, shards};
use crate::render::Shot;
use crate::report::say;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// In hexadecimal, as headers and plans hold it.
pub fn hash(text: String) -> String {
    format!("{:016x}", crate::files::hash(text.as_bytes()))
}

/// Of the files read so far. It goes by content alone, so that a copy of the scene in another folder is the same scene.
pub fn scene_hash(disk: &Disk) -> String {
    hash(format!("{:?}", disk.reading().into_values().collect::<BTreeSet<_>>()))
}

/// Of a whole still. More samples may be asked for later, so their number is no part of it.
pub fn header(disk: &Disk, options: &Options, shot: &Shot) -> Header {
    let Options { set, frame, .. } = options;
    Header {
        release: env!("CARGO_PKG_VERSION").into(),
        scene: scene_hash(disk),
        settings: hash(format!(
            "{set:?} {frame} {:?} {:?}",
            options.size,
            (options.method, options.seed, shot.image.transparent, shot.settings.sampling())
        )),
        shard: [1, 1],
        count: 1,
        frames: None,
        fps: None,
    }
}

/// The output's name with `.part` added; for a stream, the scene's.
pub fn path_for(scene: &Path, output: &Output) -> PathBuf {
    if let Output::File { name, .. } = output {
        name.with_added_extension("part")
    } else {
        scene.with_added_extension("part")
    }
}

/// Likewise with `.resume`.
pub fn journal_for(scene: &Path, output: &Output) -> Journal {
    Journal::new(path_for(scene, output).with_extension("resume"))
}

/// The usual path, or one beside it if that holds another render's work.
fn unused(usual: &Path) -> PathBuf {
    let numbered = (2..).map(|number| usual.with_extension(format!("{number}.part")));
    let is_free = |path: &PathBuf| path.symlink_metadata().is_err();
    std::iter::once(usual.into()).chain(numbered).find(is_free).unwrap_or(usual.into())
}

/// The files that have a name which [`unused`] gives, the usual one first.
fn earlier_parts(usual: &Path) -> Vec<PathBuf> {
    let number_of = |name: &Path| name.file_stem().map(Path::new)?.extension()?.to_str()?.parse::<u32>().ok();
    let neighbours = Path::new(".").join(usual).parent().and_then(|folder| folder.read_dir().ok());
    let names = neighbours.into_iter().flatten().flatten().map(|entry| entry.file_name());
    let numbers: BTreeSet<u32> = names.filter_map(|name| number_of(name.as_ref())).collect();
    let numbered = numbers.into_iter().map(|number| usual.with_extension(format!("{number}.part")));
    std::iter::once(usual.into()).chain(numbered).filter(|path| path.exists()).collect()
}

pub fn unreadable(path: &Path, error: &std::io::Error) -> Failure {
    Box::new(shards::unreadable(path, error)).into()
}

fn open(path: &Path, header: &Header) -> Done<Frame> {
    let (mut part, kept) = part::open(path).map_err(|error| unreadable(path, &error))?;
    if let Some(difference) = header.difference(&kept) {
        let help = format!(
            "leave out `--resume` to start afresh; `rts merge {} -o old.png` shows what it holds",
            path.display()
        );
        return Err(Failure::new(
            Code::Mismatch,
            format!("`{}` cannot be resumed: it is of {difference}", path.display()),
            help,
        ));
    }
    part.frame().map_err(|error| unreadable(path, &error))
}

/// The part of one render of a still. It never writes over another render's.
pub struct Keeper {
    header: Header,
    usual: PathBuf,
    /// The files that hold this render's work, the latest last. There are several if a disk has filled up.
    paths: Vec<PathBuf>,
    has_warned: bool,
}

impl Keeper {
    pub fn new(usual: PathBuf, header: Header) -> Self {
        Self { header, usual, paths: Vec::new(), has_warned: false }
    }

    /// Takes over the part that is named, or else the output's part of this scene that has come furthest.
    pub fn resume(&mut self, named: Option<&Path>, output: &Output) -> Done<Frame> {
        let path = named.map_or_else(|| self.furthest(), Path::to_owned);
        output.spare(&path)?;
        let frame = open(&path, &self.header)?;
        self.paths.push(path);
        Ok(frame)
    }

    /// If no part fits, it gives the one to complain of.
    fn furthest(&self) -> PathBuf {
        let parts = earlier_parts(&self.usual);
        let samples_in = |path: &PathBuf| {
            let (mut part, header) = part::open(path).ok()?;
            self.header.difference(&header).is_none().then(|| part.frame().ok())?.map(|frame| frame.film.samples())
        };
        let best = match &parts[..] {
            [only] => Some(only),
            _ => {
                let fitting = parts.iter().filter_map(|path| Some((samples_in(path)?, path)));
                fitting.max_by(|(a, _), (b, _)| a.total_cmp(b)).map(|(_, path)| path)
            }
        };
        best.or(parts.first()).unwrap_or(&self.usual).clone()
    }

    pub fn has_part(&self) -> bool {
        !self.paths.is_empty()
    }

    /// Gives where the part went, and why if that is not where it was meant to.
    fn write(&mut self, frame: &Frame) -> Result<(PathBuf, Option<String>), Box<Diagnostic>> {
        let meant = self.paths.last().cloned().unwrap_or_else(|| unused(&self.usual));
        let content = |out: &mut dyn std::io::Write| part::write(out, &self.header, std::slice::from_ref(frame));
        let (path, trouble) = match Output::new(&meant).write_or_rescue("part", content) {
            Ok(()) => (meant, None),
            Err(Unwritten { report, rescued: Some(path) }) => (path, Some(report.message)),
            Err(Unwritten { report, rescued: None }) => return Err(report),
        };
        if self.paths.last() != Some(&path) {
            self.paths.push(path.clone());
        }
        Ok((path, trouble))
    }

    /// Brings the part up to date while the render goes on, which a failure here does not stop.
    pub fn update(&mut self, frame: &Frame) {
        match self.write(frame) {
            Ok((_, None)) => {}
            Ok((path, Some(trouble))) => say(format!("{trouble}; the work so far is kept in {}", path.display())),
            Err(report) if !std::mem::replace(&mut self.has_warned, true) => {
                say(format!("{}; the work so far is not kept", report.message));
            }
            Err(_) => {}
        }
    }

    /// Writes the part for the last time, and tells how to go on.
    pub fn keep(&mut self, frame: &Frame) -> Done {
        let (path, trouble) = self.write(frame)?;
        trouble.into_iter().for_each(say);
        let option = if path == self.usual { "--resume".into() } else { format!("--resume={}", path.display()) };
        say(format!("kept {:.0} samples in {}; add `{option}` to go on", frame.film.samples(), path.display()));
        Ok(())
    }

    /// For when its work is in a picture. A part that cannot be removed does no harm.
    pub fn discard(self) {
        let unprotected = self.paths.iter().filter(|path| guard::check_writable(&guard::target_of(path)).is_ok());
        unprotected.for_each(|path| drop(std::fs::remove_file(path)));
    }
}
