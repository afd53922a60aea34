//! The parts of one job: checks that they belong together, and puts their frames together.

use super::bookmark::{self, Bookmark, unreadable};
use rts::language::diag::{Code, Diagnostic, words::counted};
use rts::language::formats::part::{Frame, Header, Inputs};
use rts::tracer::film::Shard;
use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// A shard's part that has been read to its end.
pub struct Checked {
    pub header: Header,
    start: Bookmark,
    inputs: Inputs,
}

fn mismatch(message: String, help: &str) -> Diagnostic {
    Diagnostic::error(Code::Mismatch, message, help)
}

/// Writes numbers that are in order as "3, 5-9".
pub fn runs(numbers: &[u32], separator: &str) -> String {
    let run = |run: &[u32]| if let [first, .., last] = run { format!("{first}-{last}") } else { run[0].to_string() };
    numbers.chunk_by(|a, b| a + 1 == *b).map(run).collect::<Vec<_>>().join(separator)
}

impl Checked {
    pub fn open(path: &Path) -> io::Result<Self> {
        let (start, header) = bookmark::open(path)?;
        let [which, of] = header.shard;
        let [first, end] = header.frames.unwrap_or_default();
        let is_sane = (1..=of).contains(&which) && of <= Shard::MOST && first < end && header.count > 0;
        match header.frames {
            None => return Err(io::Error::other("it is an interrupted render, not a shard, so it is merged alone")),
            Some(_) if !is_sane => return Err(io::Error::other("it is damaged")),
            Some(_) => {}
        }
        let mut place = start.clone();
        let mut inputs = BTreeMap::new();
        for _ in 0..header.count {
            let frame = place.frame()?;
            if frame.has_twin {
                place.frame()?;
            }
            inputs.extend(frame.inputs);
        }
        Ok(Self { header, start, inputs })
    }
}

/// All the parts of one job, each read up to the same frame.
pub struct Gathering {
    pub frames: Range<u32>,
    /// The frames a second of a film. A still has none.
    pub fps: Option<f64>,
    /// The files that any frame read.
    pub inputs: Inputs,
    /// Where each part's next frame is, in the order of the shards.
    places: Vec<Bookmark>,
}

impl Gathering {
    /// Names all that is wrong. Where parts disagree, the job is the one that most of them are of.
    pub fn open(paths: &[PathBuf]) -> Result<Self, Vec<Diagnostic>> {
        let mut mistakes = Vec::new();
        let mut parts = Vec::new();
        for path in paths {
            match Checked::open(path) {
                Ok(part) => parts.push(part),
                Err(error) => mistakes.push(unreadable(path, &error)),
            }
        }
        let mut votes = BTreeMap::<_, (usize, &Header)>::new();
        for Checked { header, .. } in &parts {
            votes
                .entry((&header.release, &header.scene, &header.settings, header.shard[1]))
                .or_insert((0, header))
                .0 += 1;
        }
        let Some(job) = votes.into_values().max_by_key(|(count, _)| *count).map(|(_, header)| header.clone()) else {
            return Err(mistakes);
        };
        let of = job.shard[1];
        let mut places = BTreeMap::<u32, Bookmark>::new();
        let mut inputs = BTreeMap::new();
        for Checked { header, start, inputs: own } in parts {
            let name = start.path.display();
            let [which, among] = header.shard;
            let clash = || {
                let (_, other) =
                    own.iter().find_map(|(file, bytes)| inputs.get(file).filter(|(seen, _)| seen != bytes))?;
                Some(format!("another state of the scene's files than `{other}`"))
            };
            let split = || (among != of).then(|| format!("a job of {}, not of {of}", counted(among as usize, "shard")));
            if let Some(difference) = job.difference(&header).or_else(split).or_else(clash) {
                let help = "leave it out, or render it again as the other parts were";
                mistakes.push(mismatch(format!("`{name}` is of {difference}"), help));
            } else if let Some(first) = places.get(&which) {
                let message = format!("shard {which} of {of} is doubled: `{}` and `{name}`", first.path.display());
                mistakes.push(mismatch(message, "leave one of them out"));
            } else {
                inputs.extend(own.into_iter().map(|(file, bytes)| (file, (bytes, name.to_string()))));
                places.insert(which, start);
            }
        }
        let missing: Vec<u32> = (1..=of).filter(|which| !places.contains_key(which)).collect();
        if let Some(first) = missing.first() {
            let (noun, verb) = if missing.len() == 1 { ("shard", "is") } else { ("shards", "are") };
            let message = format!("{noun} {} of {of} {verb} missing", runs(&missing, ", "));
            mistakes.push(mismatch(message, &format!("render what is missing, as with `--shard {first}/{of}`")));
        }
        let [first, end] = job.frames.unwrap_or_default();
        let fps = job.fps.and_then(|fps| fps.parse().ok());
        let inputs = inputs.into_iter().map(|(file, (bytes, _))| (file, bytes)).collect();
        let gathering = Self { frames: first..end, fps, inputs, places: places.into_values().collect() };
        if mistakes.is_empty() { Ok(gathering) } else { Err(mistakes) }
    }

    /// The whole of the next frame, which is `number`. Of twins, it takes the one that suits the output.
    pub fn frame(&mut self, number: u32, has_alpha: bool) -> Result<Frame, Box<Diagnostic>> {
        let mut whole: Option<Frame> = None;
        for which in Shard::sharing(self.places.len() as u32, &self.frames, number) {
            let place = &mut self.places[which as usize - 1];
            let mut read = || place.frame().map_err(|error| Box::new(unreadable(&place.path, &error)));
            let mut piece = read()?;
            if piece.has_twin {
                let twin = read()?;
                piece = if has_alpha { piece } else { twin };
            }
            let name = place.path.display();
            if piece.look.transparent && !has_alpha {
                let help = "merge to `.png`, `.apng` or `.exr`, or render the shards without `--alpha true`";
                return Err(mismatch(format!("`{name}` is for an output with alpha"), help).into());
            } else if piece.number != number || whole.as_ref().is_some_and(|whole| whole.look != piece.look) {
                return Err(mismatch(format!("`{name}` does not fit frame {number}"), "render that part again").into());
            }
            match &mut whole {
                None => whole = Some(piece),
                Some(whole) => {
                    let pairs = whole.film.tiles.iter_mut().zip(piece.film.tiles);
                    pairs.filter(|(_, tile)| tile.samples > 0).for_each(|(place, tile)| *place = tile);
                }
            }
        }
        let incomplete = || mismatch(format!("the parts leave holes in frame {number}"), "render them again").into();
        whole.filter(Frame::is_whole).ok_or_else(incomplete)
    }
}
