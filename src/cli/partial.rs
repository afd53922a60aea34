//! Keeping an unfinished render, and going on with it.

use super::failure::{Done, Failure};
use crate::diag::Code;
use crate::eval::Options;
use crate::files::part::{self, Frame, Header, Part};
use crate::files::{Disk, Journal, Output, shards};
use crate::render::Shot;
use std::path::{Path, PathBuf};

/// In hexadecimal, as headers and plans hold it.
pub fn hash(text: String) -> String {
    format!("{:016x}", crate::files::hash(text.as_bytes()))
}

/// Of the files read so far. It goes by content alone, so that a copy of the scene in another folder is the same scene.
pub fn scene_hash(disk: &Disk) -> String {
    hash(format!("{:?}", disk.reading().into_values().collect::<std::collections::BTreeSet<_>>()))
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
    Journal { folder: path_for(scene, output).with_extension("resume") }
}

/// The path, or one beside it if that holds another render's work.
pub fn unused(path: PathBuf) -> PathBuf {
    let numbered = (2..).map(|number| path.with_extension(format!("{number}.part")));
    std::iter::once(path.clone()).chain(numbered).find(|path| !path.exists()).unwrap_or(path)
}

pub fn unreadable(path: &Path, error: &std::io::Error) -> Failure {
    Box::new(shards::unreadable(path, error)).into()
}

pub fn resume(path: &Path, header: &Header) -> Done<Frame> {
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

pub fn keep(path: &Path, header: &Header, frame: &Frame) -> Done {
    let output = Output::new(path);
    output.write(|out| Part::create(out, header)?.add(frame)).map_err(|error| output.unwritable(&error).into())
}
