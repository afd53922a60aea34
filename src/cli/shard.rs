//! `rts render --shard`.

use super::arguments::{Frames, PictureOptions};
use super::failure::{Done, Failure};
use super::partial;
use super::sequence::{Sequence, Take, settle};
use crate::diag::Code;
use crate::diag::words::duration;
use crate::eval::Options;
use crate::files::part::{Frame, Header, Part};
use crate::files::{Format, Journal, Movie, Output};
use crate::render::Shard;
use crate::report::say;
use std::path::PathBuf;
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
    if Format::of(&path).is_some() || Movie::is_implied_by(&path) {
        let help = format!("write `-o {}.part`; `rts merge *.part -o {}` joins the parts", shard.which, path.display());
        return Err(Failure::new(Code::Usage, "a shard is a part, not a picture", help));
    }
    let (output, alpha) = (Output::new(&path), arguments.alpha);
    let sequence = Sequence::new(picture, frames, alpha == Some(false), arguments.frozen.as_deref())?;
    let own: Vec<u32> = shard.frames(&sequence.frames).collect();
    let job = Job { sequence, shard, alpha, journal: partial::journal_for(&picture.scene, &output), resumes };
    let outcome = job.sequence.follow(own.len(), || {
        output.try_write(|out, unwritable| {
            let (mut out, mut part) = (Some(out), None);
            for frame in &own {
                let take = job.sequence.take(*frame)?;
                output.approve(&job.sequence.disk)?;
                let header = job.header(own.len());
                if let Some(out) = out.take() {
                    part = Some(Part::create(out, &header).map_err(unwritable)?);
                }
                for one in job.frames(&take, &header)? {
                    part.iter_mut().try_for_each(|part| part.add(&one)).map_err(unwritable)?;
                }
            }
            Ok(())
        })
    });
    settle(outcome, &job.journal, own)?;
    if !picture.quiet && !matches!(output, Output::Stdout) {
        let Shard { which, of } = shard;
        say(format!("wrote {} (shard {which} of {of}) in {}", path.display(), duration(start.elapsed())));
    }
    Ok(())
}

impl Job<'_> {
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
        let (number, mut shot) = (take.scene.frame, take.scene.shot());
        let (source, has_twin) =
            (format!("{} {header:?}", take.source), shot.image.transparent && self.alpha.is_none());
        let kept = self.resumes.then(|| self.journal.recall(number, &source)).flatten().and_then(|bytes| {
            let (mut part, _) = Part::open(&bytes[..]).ok()?;
            (0..=u8::from(has_twin)).map(|_| part.frame().ok()).collect()
        });
        if let Some(frames) = kept {
            return Ok(frames);
        }
        let mut frames = Vec::new();
        for is_twin in [false, true].into_iter().take(1 + usize::from(has_twin)) {
            shot.image.transparent &= !is_twin;
            let (has_twin, inputs) = (has_twin && !is_twin, take.inputs.clone());
            let mut frame = Frame { has_twin, inputs, ..Frame::of(&shot, number) };
            self.shard.cut(&self.sequence.frames, number, &mut frame.film);
            self.sequence.expose(take, &shot, &mut frame.film)?;
            if header.fps.is_some() && !frame.denoise {
                frame.film.tiles.iter_mut().for_each(|tile| tile.guides = Vec::new());
            }
            frames.push(frame);
        }
        if header.count > 1 {
            let mut bytes = Vec::new();
            let packed =
                Part::create(&mut bytes, header).and_then(|mut part| frames.iter().try_for_each(|it| part.add(it)));
            // The part can be finished without its journal.
            let _ = packed.and_then(|()| self.journal.keep(number, &source, &bytes));
        }
        Ok(frames)
    }
}
