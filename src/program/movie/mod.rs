//! Where the frames of a film go: to numbered files, into one moving picture, or down a stream.

mod apng;
mod gif;
mod video;

use self::apng::Apng;
use self::gif::Gif;
use self::video::{Codec, Video};
use rts::disk::{Destination, Output, Refused, usage};
use rts::language::formats::Format;
use rts::tracer::film::{ImageSettings, Picture};
use std::collections::HashSet;
use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Container {
    Gif,
    Apng,
    Video(Codec),
    /// One picture after another. A file takes only one.
    Pictures(Format),
}

impl Container {
    fn moving(path: &Path) -> Option<Self> {
        let extension = path.extension()?.to_ascii_lowercase();
        let all = [
            ("gif", Self::Gif),
            ("apng", Self::Apng),
            ("mp4", Self::Video(Codec::Mp4)),
            ("webm", Self::Video(Codec::Webm)),
        ];
        all.into_iter().find(|(name, _)| extension == *name).map(|(_, it)| it)
    }
}

pub struct Movie {
    pub output: Output,
    pub container: Container,
    /// The file's name before and after its last run of `#`, and the length of that.
    numbering: Option<(String, usize, String)>,
}

fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// Whether the name leaves no doubt that it wants a frame's number.
fn is_numbered(path: &Path) -> bool {
    name_of(path).contains("##")
}

impl Movie {
    /// Whether the name alone asks for a film.
    pub fn is_implied_by(path: &Path) -> bool {
        Container::moving(path).is_some() || is_numbered(path)
    }

    /// One `#` is a number only in a film.
    pub fn new(scene: &Path, path: &Path, plain: bool, is_film: bool) -> Refused<Self> {
        if let Some(container) = Container::moving(path).filter(|_| !plain) {
            if is_numbered(path) {
                let message = format!("`{}` holds the whole film, so its `##` numbers nothing", path.display());
                return Err(usage(message, "leave the `##` out, or number pictures, as in `-o frame-###.png`"));
            }
            if let Container::Video(codec) = container {
                codec.approve()?;
            }
            let output = Output::new(path);
            return output.spare(scene).map(|()| Self { output, container, numbering: None });
        }
        let Destination { output, format } = Destination::new(scene, Some(path), plain)?;
        let numbering = name_of(path).rsplit_once('#').filter(|_| is_film || is_numbered(path));
        let numbering = numbering.map(|(head, tail)| {
            let stem = head.trim_end_matches('#');
            (stem.into(), head.len() - stem.len() + 1, tail.into())
        });
        Ok(Self { output, container: Container::Pictures(format), numbering })
    }

    pub fn has_alpha(&self) -> bool {
        matches!(self.container, Container::Pictures(format) if format.has_alpha()) || self.container == Container::Apng
    }

    /// Where a frame goes, if each has a file of its own.
    pub fn numbered(&self, frame: u32) -> Option<Destination> {
        let ((head, digits, tail), Container::Pictures(format)) = (self.numbering.as_ref()?, self.container) else {
            return None;
        };
        let path: PathBuf = self.output.path().with_file_name(format!("{head}{frame:0digits$}{tail}"));
        Some(Destination { output: Output::new(&path), format })
    }

    /// Where a frame goes, if it fills a file alone.
    fn still(&self, frame: u32) -> Option<Destination> {
        match (&self.output, self.container, &self.numbering) {
            (Output::File { .. }, Container::Pictures(format), None) => {
                Some(Destination { output: self.output.clone(), format })
            }
            _ => self.numbered(frame),
        }
    }

    /// All that these frames are written to.
    pub fn outputs(&self, frames: Range<u32>) -> impl Iterator<Item = Output> {
        let single = self.numbering.is_none().then(|| self.output.clone());
        frames.map_while(|frame| self.numbered(frame)).map(|file| file.output).chain(single)
    }

    /// Refuses the whole film if any of its files cannot be written, or is one of `inputs`.
    pub fn approve(&self, frames: Range<u32>, inputs: &[PathBuf]) -> Refused {
        // There may be thousands of both, so they are not compared in pairs.
        let inputs: HashSet<PathBuf> = inputs.iter().filter_map(|path| path.canonicalize().ok()).collect();
        for (index, output) in self.outputs(frames).enumerate() {
            let Output::File { path, .. } = &output else { continue };
            if path.canonicalize().is_ok_and(|path| inputs.contains(&path)) {
                return Err(output.is_an_input());
            }
            // The files that are not there yet share a folder, so one stands for all.
            if index == 0 || path.symlink_metadata().is_ok() {
                output.approve_beside(&[])?;
            }
        }
        Ok(())
    }

    /// Refuses a file that holds one picture, if there are more.
    pub fn has_room_for(&self, count: usize) -> Refused {
        match (&self.output, self.container, &self.numbering) {
            (Output::File { name, .. }, Container::Pictures(_), None) if count > 1 => Err(usage(
                format!("`{}` holds one picture, but there are {count} frames", name.display()),
                "number the files, as in `-o frame-###.png`, or write `-o film.mp4`, `-o film.gif` or `-o film.apng`",
            )),
            _ => Ok(()),
        }
    }

    /// Writes pictures as they come. `next` gives each of `frames` in turn, or `None` for a numbered file that is there.
    /// `written` is told when a numbered file is out. If `next` fails, a single file stays as it was.
    pub fn write<E: From<Box<rts::language::diag::Diagnostic>>>(
        &self,
        frames: Range<u32>,
        fps: f64,
        mut next: impl FnMut(u32) -> Result<Option<Picture>, E>,
        mut written: impl FnMut(u32),
    ) -> Result<(), E> {
        if self.still(frames.start).is_some() {
            return frames.into_iter().try_for_each(|frame| {
                if let Some((picture, file)) = next(frame)?.zip(self.still(frame)) {
                    file.write_or_rescue(&picture).map_err(|unwritten| unwritten.report)?;
                }
                written(frame);
                Ok(())
            });
        }
        self.output.try_write(|out, unwritable| {
            let mut writer = Writer::Unopened(out);
            let mut first: Option<ImageSettings> = None;
            for frame in frames.clone() {
                let Some(picture) = next(frame)? else { continue };
                let shape = |look: &ImageSettings| (look.width, look.height, look.transparent);
                if shape(first.get_or_insert(picture.look)) != shape(&picture.look) {
                    let message = format!("frame {frame} differs from frame {} in size or transparency", frames.start);
                    return Err(usage(message, "keep `image` the same in every frame, or write numbered files").into());
                }
                writer = writer.add(&picture, self.container, frames.len() as u32, fps).map_err(unwritable)?;
            }
            writer.finish().map_err(unwritable)
        })
    }
}

enum Writer<W: Write> {
    Unopened(W),
    Gif(Gif<W>),
    Apng(Box<Apng<W>>),
    Video(Video<W>),
}

impl<W: Write> Writer<W> {
    fn add(self, picture: &Picture, container: Container, count: u32, fps: f64) -> io::Result<Self> {
        let look = &picture.look;
        let mut writer = match (self, container) {
            (Self::Unopened(out), Container::Gif) => Self::Gif(Gif::new(out, look.width, look.height, fps)?),
            (Self::Unopened(out), Container::Apng) => Self::Apng(Box::new(Apng::new(out, look, count, fps)?)),
            (Self::Unopened(out), Container::Video(codec)) => Self::Video(Video::new(out, codec, look, fps)?),
            (Self::Unopened(mut out), Container::Pictures(format)) => {
                return format.write(picture, &mut out).and_then(|()| out.flush()).map(|()| Self::Unopened(out));
            }
            (open, _) => open,
        };
        match &mut writer {
            Self::Gif(gif) => gif.add(picture)?,
            Self::Apng(apng) => apng.add(picture)?,
            Self::Video(video) => video.add(picture)?,
            Self::Unopened(_) => {}
        }
        Ok(writer)
    }

    fn finish(self) -> io::Result<()> {
        match self {
            Self::Gif(gif) => gif.finish(),
            Self::Apng(apng) => apng.finish(),
            Self::Video(video) => video.finish(),
            Self::Unopened(_) => Ok(()),
        }
    }
}
