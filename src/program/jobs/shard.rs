//! Renders one shard of a still or a film, to a part.

use super::frame_in_hand::FrameInHand;
use super::sequence::{Sequence, Take, settle};
use crate::program::device;
use crate::program::failure::{Done, Failure};
use crate::program::movie::Movie;
use crate::program::options::{Frames, PictureOptions};
use crate::program::parts::{self, Entry, Journal, fingerprint};
use rts::disk::{Output, guard};
use rts::language::diag::Code;
use rts::language::diag::words::duration;
use rts::language::eval::Options;
use rts::language::formats::Format;
use rts::language::formats::part::{self, Frame, Header, Part};
use rts::stderr::say;
use rts::tracer::film::{Pass, Shard};
use std::path::Path;
use std::time::Instant;

pub struct Request<'a> {
    pub picture: &'a PictureOptions,
    /// The frames of the whole film. A still has none.
    pub frames: Option<Frames>,
    pub shard: Shard,
    /// Whether the merged output will have alpha, if that is known.
    pub alpha: Option<bool>,
    /// The folder of copies that stand in for the scene's files.
    pub frozen: Option<&'a Path>,
    pub resumes: bool,
}

struct Job<'a> {
    sequence: Sequence<'a>,
    shard: Shard,
    alpha: Option<bool>,
    passes: Vec<Pass>,
    journal: Journal,
    resumes: bool,
}

pub fn run(Request { picture, frames, shard, alpha, frozen, resumes }: Request) -> Done {
    let start = Instant::now();
    let path = picture.output.clone().unwrap_or_default();
    check_name(&path, shard)?;
    let output = Output::new(&path);
    let sequence = Sequence::new(picture, frames, alpha == Some(false), frozen)?;
    let own: Vec<u32> = shard.frames(&sequence.frames).collect();
    let journal = parts::journal_for(&picture.scene, &output);
    let job = Job { sequence, shard, alpha, passes: picture.passes(), journal, resumes };
    let outcome = job.sequence.follow(own.len(), || match own[..] {
        [frame] => job.write_one(frame, &output),
        _ => job.write_many(&own, &output),
    });
    settle(outcome, &job.journal, own)?;
    if !picture.quiet && !matches!(output, Output::Stdout) {
        let Shard { which, of } = shard;
        say(format!("wrote {} (shard {which} of {of}) in {}", path.display(), duration(start.elapsed())));
    }
    Ok(())
}

/// A part may have any name, so a slip could replace any file.
fn check_name(path: &Path, shard: Shard) -> Done {
    let name = path.display();
    let which = shard.which;
    if Format::of(path).is_some() || Movie::is_implied_by(path) {
        let help = format!("write `-o {which}.part`; `rts merge *.part -o {name}` joins the parts");
        return Err(Failure::new(Code::Usage, "a shard is a part, not a picture", help));
    }
    let is_named_part = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("part"));
    let message = if guard::is_script(path) {
        "a shard is a part, not a script".into()
    } else if !is_named_part && matches!(Output::new(path), Output::File { .. }) && guard::holds_other_work(path) {
        format!("`{name}` is not a part, so it is not written over")
    } else {
        return Ok(());
    };
    Err(Failure::new(Code::Usage, message, format!("write `-o {which}.part`")))
}

impl Job<'_> {
    /// A lone frame is in memory until it is written, so it can go elsewhere if that fails.
    fn write_one(&self, frame: u32, output: &Output) -> Done {
        let (header, frames) = self.render(frame, 1, output)?;
        let written = output.write_or_rescue("part", |out| part::write(out, &header, &frames));
        written.map_err(|unwritten| unwritten.report.into())
    }

    /// Frames are written as they come. If that fails, the journal has them.
    fn write_many(&self, own: &[u32], output: &Output) -> Done {
        output.try_write(|out, unwritable| {
            let mut out = Some(out);
            let mut part = None;
            for frame in own {
                let (header, frames) = self.render(*frame, own.len(), output)?;
                if let Some(out) = out.take() {
                    part = Some(Part::create(out, &header).map_err(unwritable)?);
                }
                for one in frames {
                    part.iter_mut().try_for_each(|part| part.add(&one)).map_err(unwritable)?;
                }
            }
            Ok(())
        })
    }

    /// One of this shard's `count` frames.
    fn render(&self, frame: u32, count: usize, output: &Output) -> Done<(Header, Vec<Frame>)> {
        let take = self.sequence.take(frame)?;
        output.approve(&self.sequence.disk)?;
        let header = self.header(count);
        let frames = self.frames(&take, &header)?;
        Ok((Header { devices: device::used(), ..header }, frames))
    }

    fn header(&self, count: usize) -> Header {
        let Sequence { options, frames, reel_hash, disk, .. } = &self.sequence;
        let settings = (Options { reel: None, limits: Default::default(), ..options.clone() }, frames, self.alpha);
        Header {
            release: env!("CARGO_PKG_VERSION").into(),
            scene: reel_hash.clone().unwrap_or_else(|| fingerprint::scene_hash(disk)),
            settings: fingerprint::hash(format!("{settings:?} {}", options.reel.is_some())),
            shard: [self.shard.which, self.shard.of],
            count: count as u32,
            frames: Some([frames.start, frames.end]),
            fps: options.reel.map(|reel| reel.fps().to_string()),
            passes: self.passes.iter().map(|pass| pass.name().into()).collect(),
            devices: Vec::new(),
        }
    }

    /// This shard's tiles of a frame, of its twin if it has one, and of its passes.
    fn frames(&self, take: &Take, header: &Header) -> Done<Vec<Frame>> {
        let number = take.scene.frame;
        let shot = device::shot(&take.scene);
        let source = format!("{} {header:?}", take.source);
        let mut shots = vec![shot];
        let has_twin = shot.image.transparent && self.alpha.is_none();
        if has_twin {
            let mut twin = shot;
            twin.image.transparent = false;
            shots.push(twin);
        }
        shots.extend(self.passes.iter().map(|pass| shot.of_pass(*pass)));
        let kept = self.resumes.then(|| self.journal.recall(Entry::Finished(number), &source)).flatten();
        if let Some(frames) = kept.and_then(|bytes| part::unpack(&bytes, shots.len()).ok()) {
            return Ok(frames);
        }

        let mut frames: Vec<Frame> = shots.iter().map(|shot| Frame::of(shot, number)).collect();
        frames[0].has_twin = has_twin;
        frames[0].inputs = take.inputs.clone();
        let mut in_hand = FrameInHand::new(frames, &self.journal, &source, self.resumes)?;
        for frame in &mut in_hand.frames {
            self.shard.cut(&self.sequence.frames, number, &mut frame.film);
        }
        self.sequence.expose(take, &shots, &mut in_hand)?;
        let mut frames = in_hand.frames;
        for frame in frames.iter_mut().filter(|frame| header.fps.is_some() && !frame.denoise) {
            frame.film.tiles.iter_mut().for_each(|tile| tile.guides = Vec::new());
        }
        if header.count > 1 {
            // The part can be finished without its journal.
            let _ = part::pack(header, &frames)
                .and_then(|bytes| self.journal.keep(Entry::Finished(number), &source, &bytes));
        }
        Ok(frames)
    }
}
