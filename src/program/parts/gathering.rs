//! The parts of one job: checks that they belong together, and puts their frames together.

use super::bookmark::{self, Bookmark, unreadable};
use rts::language::diag::{Code, Diagnostic, words::counted};
use rts::language::formats::part::{Frame, Header, Inputs};
use rts::tracer::film::{Layer, Pass, Shard};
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

/// What a part has of its next frame, and then of each pass. Of twins, it gives the one with alpha or the one without.
fn read_pieces(place: &mut Bookmark, passes: usize, has_alpha: bool) -> io::Result<Vec<Frame>> {
    let mut piece = place.frame()?;
    if piece.has_twin {
        let twin = place.frame()?;
        piece = if has_alpha { piece } else { twin };
    }
    std::iter::once(Ok(piece)).chain((0..passes).map(|_| place.frame())).collect()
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
        if header.passes.iter().any(|name| Pass::named(name).is_none()) {
            return Err(io::Error::other("it is from a later version of rts"));
        }
        let mut place = start.clone();
        let mut inputs = BTreeMap::new();
        for _ in 0..header.count {
            inputs.append(&mut read_pieces(&mut place, header.passes.len(), true)?[0].inputs);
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
    passes: Vec<Pass>,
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
            let job = (&header.release, &header.scene, &header.settings, &header.passes, header.shard[1]);
            votes.entry(job).or_insert((0, header)).0 += 1;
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
        let passes = job.passes.iter().filter_map(|name| Pass::named(name)).collect();
        let gathering = Self { frames: first..end, fps, inputs, passes, places: places.into_values().collect() };
        if mistakes.is_empty() { Ok(gathering) } else { Err(mistakes) }
    }

    /// The whole of the next frame, which is `number`, and its passes. Of twins, it takes the one that suits the output.
    pub fn frame(&mut self, number: u32, has_alpha: bool) -> Result<(Frame, Vec<Layer>), Box<Diagnostic>> {
        let mut wholes: Vec<Frame> = Vec::new();
        for which in Shard::sharing(self.places.len() as u32, &self.frames, number) {
            let place = &mut self.places[which as usize - 1];
            let pieces = read_pieces(place, self.passes.len(), has_alpha);
            let pieces = pieces.map_err(|error| unreadable(&place.path, &error))?;
            let name = place.path.display();
            if pieces[0].look.transparent && !has_alpha {
                let help = "merge to `.png`, `.apng` or `.exr`, or render the shards without `--alpha true`";
                return Err(mismatch(format!("`{name}` is for an output with alpha"), help).into());
            }
            let looks_alike = wholes.iter().zip(&pieces).all(|(whole, piece)| whole.look == piece.look);
            if pieces[0].number != number || !looks_alike {
                return Err(mismatch(format!("`{name}` does not fit frame {number}"), "render that part again").into());
            }
            if wholes.is_empty() {
                wholes = pieces;
                continue;
            }
            for (whole, piece) in wholes.iter_mut().zip(pieces) {
                let pairs = whole.film.tiles.iter_mut().zip(piece.film.tiles);
                pairs.filter(|(_, tile)| tile.samples > 0).for_each(|(place, tile)| *place = tile);
            }
        }
        if !wholes.iter().all(Frame::is_whole) {
            return Err(mismatch(format!("the parts leave holes in frame {number}"), "render them again").into());
        }
        let frame = wholes.remove(0);
        let layer = |(&pass, data): (&Pass, Frame)| Layer { pass, picture: data.film.develop(data.look, false) };
        Ok((frame, self.passes.iter().zip(wholes).map(layer).collect()))
    }
}
