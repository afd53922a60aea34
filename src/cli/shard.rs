//! `rts render --shard`.

use super::arguments::{Frames, PictureOptions};
use super::failure::{Done, Failure};
use super::frame_in_hand::FrameInHand;
use super::partial;
use super::sequence::{Sequence, Take, settle};
use crate::diag::Code;
use crate::diag::words::duration;
use crate::eval::Options;
use crate::files::part::{self, Frame, Header, Part};
use crate::files::{Entry, Format, Journal, Movie, Output, guard};
use crate::render::Shard;
use crate::report::say;
use std::path::{Path, PathBuf};
use std::time::Instant;

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// Render one of N shares of the work, counted from 1, to a part for `rts merge`
    #[arg(long, value_name = "I/N", value_parser = shard, requires = "output", conflicts_with = "plain")]
    pub shard: Option<Shard>,
    /// Whether the merged output will have alpha. Without this, a `transparent` scene is rendered both ways
    #[arg(long, requires = "shard", value_name = "true|false", hide_possible_values = true)]
    alpha: Option<bool>,
    /// Read the scene's files from the copy that `rts farm` made
    #[arg(long, requires = "shard", value_name = "FOLDER")]
    frozen: Option<PathBuf>,
}

fn shard(text: &str) -> Result<Shard, String> {
    let numbers = text.split_once('/').and_then(|(which, of)| which.trim().parse().ok().zip(of.trim().parse().ok()));
    let shard = numbers.map(|(which, of)| Shard { which, of });
    shard.filter(|shard| (1..=shard.of).contains(&shard.which) && shard.of <= Shard::MOST).ok_or_else(|| {
        format!("write which share, from 1, and of how many, up to {}, as in `--shard 3/8`", Shard::MOST)
    })
}

struct Job<'a> {
    sequence: Sequence<'a>,
    shard: Shard,
    alpha: Option<bool>,
    journal: Journal,
    resumes: bool,
}

pub fn run(
    picture: &PictureOptions,
    frames: Option<Frames>,
    arguments: &Arguments,
    shard: Shard,
    resumes: bool,
) -> Done {
    let (start, path) = (Instant::now(), picture.output.clone().unwrap_or_default());
    check_name(&path, shard)?;
    let (output, alpha) = (Output::new(&path), arguments.alpha);
    let sequence = Sequence::new(picture, frames, alpha == Some(false), arguments.frozen.as_deref())?;
    let own: Vec<u32> = shard.frames(&sequence.frames).collect();
    let job = Job { sequence, shard, alpha, journal: partial::journal_for(&picture.scene, &output), resumes };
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
    let (name, which) = (path.display(), shard.which);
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
            let (mut out, mut part) = (Some(out), None);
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
        Ok((header, frames))
    }

    fn header(&self, count: usize) -> Header {
        let Sequence { options, frames, reel_hash, disk, .. } = &self.sequence;
        let settings = (Options { reel: None, limits: Default::default(), ..options.clone() }, frames, self.alpha);
        Header {
            release: env!("CARGO_PKG_VERSION").into(),
            scene: reel_hash.clone().unwrap_or_else(|| partial::scene_hash(disk)),
            settings: partial::hash(format!("{settings:?} {}", options.reel.is_some())),
            shard: [self.shard.which, self.shard.of],
            count: count as u32,
            frames: Some([frames.start, frames.end]),
            fps: options.reel.map(|reel| reel.fps().to_string()),
        }
    }

    /// This shard's tiles of a frame, and of its twin if it has one.
    fn frames(&self, take: &Take, header: &Header) -> Done<Vec<Frame>> {
        let (number, shot) = (take.scene.frame, take.scene.shot());
        let source = format!("{} {header:?}", take.source);
        let mut shots = vec![shot];
        if shot.image.transparent && self.alpha.is_none() {
            let mut twin = shot;
            twin.image.transparent = false;
            shots.push(twin);
        }
        let kept = self.resumes.then(|| self.journal.recall(Entry::Finished(number), &source)).flatten();
        if let Some(frames) = kept.and_then(|bytes| part::unpack(&bytes, shots.len()).ok()) {
            return Ok(frames);
        }

        let blank = |shot| Frame { inputs: take.inputs.clone(), ..Frame::of(shot, number) };
        let mut frames: Vec<Frame> = shots.iter().map(blank).collect();
        frames[0].has_twin = shots.len() > 1;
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
