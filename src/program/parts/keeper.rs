//! Keeping an unfinished render, and going on with it.

use super::bookmark::{self, unreadable};
use crate::program::device;
use crate::program::failure::Done;
use rts::disk::{Output, Unwritten, guard};
use rts::language::diag::{Code, Diagnostic};
use rts::language::formats::part::{self, Frame, Header, Inputs};
use rts::stderr::say;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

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

/// The part of one render of a still. It never writes over another render's.
pub struct Keeper {
    header: Header,
    inputs: Inputs,
    usual: PathBuf,
    /// The files that hold this render's work, the latest last. There are several if a disk has filled up.
    paths: Vec<PathBuf>,
    has_warned: bool,
}

impl Keeper {
    pub fn new(usual: PathBuf, header: Header, inputs: Inputs) -> Self {
        Self { header, inputs, usual, paths: Vec::new(), has_warned: false }
    }

    /// Takes over the part that is named, or else the output's part of this scene that has come furthest.
    pub fn resume(&mut self, named: Option<&Path>, output: &Output) -> Done<Frame> {
        let path = named.map_or_else(|| self.furthest(), Path::to_owned);
        output.spare(&path)?;
        let (kept, frame) = self.open(&path)?;
        self.header.devices = kept.devices;
        self.paths.push(path);
        Ok(frame)
    }

    /// Reads a part, if it is of this render.
    fn open(&self, path: &Path) -> Result<(Header, Frame), Box<Diagnostic>> {
        let name = path.display();
        let refusal = |difference: &str| {
            let message = format!("`{name}` cannot be resumed: it is of {difference}");
            let help =
                format!("leave out `--resume` to start afresh; `rts merge {name} -o old.png` shows what it holds");
            Box::new(Diagnostic::error(Code::Mismatch, message, help))
        };
        let (mut part, header) = bookmark::open(path).map_err(|error| unreadable(path, &error))?;
        if let Some(difference) = self.header.difference(&header) {
            return Err(refusal(&difference));
        }
        let frame = part.frame().map_err(|error| unreadable(path, &error))?;
        // The header's hash knows no names, so it misses files that have changed places.
        if frame.inputs.iter().any(|(file, bytes)| self.inputs.get(file).is_some_and(|own| own != bytes)) {
            return Err(refusal("another state of the scene's files"));
        }
        Ok((header, frame))
    }

    /// The fitting part that has the most samples. If none fits, it gives the one to complain of.
    fn furthest(&self) -> PathBuf {
        let parts = earlier_parts(&self.usual);
        let samples_in = |path: &PathBuf| self.open(path).ok().map(|(_, frame)| frame.film.samples());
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
        let new: Vec<String> = device::used().into_iter().filter(|name| !self.header.devices.contains(name)).collect();
        self.header.devices.extend(new);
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

    /// Removes the part, once its work is in a picture. One that cannot be removed does no harm.
    pub fn discard(self) {
        let unprotected = self.paths.iter().filter(|path| guard::check_writable(&guard::target_of(path)).is_ok());
        unprotected.for_each(|path| drop(std::fs::remove_file(path)));
    }
}
