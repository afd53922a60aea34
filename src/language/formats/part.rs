//! Partial renders: the sums of samples for any set of pixels. docs/parts.md gives the format.

use crate::language::value::Limits;
use crate::tracer::film::{Encoding, Film, Guide, ImageSettings, Tile, Tonemap};
use crate::tracer::integrator::Shot;
use glam::Vec4;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::io::{self, BufRead, Read, Write};
use xxhash_rust::xxh3::Xxh3;

pub const MAGIC: &str = "rts part ";
const VERSION: &str = "1";

/// The files that a frame read: a hash of the bytes of each, by a hash of its name.
pub type Inputs = BTreeMap<String, String>;

/// What the samples are of. Only those of parts with no [`Self::difference`] may be mixed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Header {
    pub release: String,
    /// Hashes: of the files that the scene read, and of the options.
    pub scene: String,
    pub settings: String,
    /// Which shard of how many, from 1.
    pub shard: [u32; 2],
    /// How many frames follow.
    pub count: u32,
    /// A shard names the frames of the whole job, from the first to just past the last.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub frames: Option<[u32; 2]>,
    /// A film gives its frames a second as text, which keeps every bit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fps: Option<String>,
    /// The names of the passes. In a shard, a frame of each follows every frame and its twin.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub passes: Vec<String>,
    /// Those that made the samples. A part that names none was made by the processor.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub devices: Vec<String>,
}

impl Header {
    /// How the other's samples differ from this one's, as "another scene".
    pub fn difference(&self, other: &Self) -> Option<String> {
        if self.release != other.release {
            Some(format!("another version of rts, {}", crate::language::diag::words::excerpt(&other.release)))
        } else if self.settings != other.settings || self.passes != other.passes {
            Some("other settings".into())
        } else {
            (self.scene != other.scene).then(|| "another scene, or another state of its files".into())
        }
    }
}

pub struct Frame {
    pub number: u32,
    pub look: ImageSettings,
    /// How many samples a finished pixel has.
    pub samples: u32,
    /// With this, a finished pixel may have fewer.
    pub noise: Option<f32>,
    pub denoise: bool,
    pub film: Film,
    /// Whether the same frame follows once more, for outputs without alpha.
    pub has_twin: bool,
    pub inputs: Inputs,
}

impl Frame {
    /// A frame for a shot, with no sample yet.
    pub fn of(shot: &Shot, number: u32) -> Self {
        Self {
            number,
            look: shot.look(),
            samples: shot.settings.samples(),
            noise: shot.settings.noise(),
            denoise: shot.settings.denoise,
            film: Film::new(shot.image.width, shot.image.height),
            has_twin: false,
            inputs: Inputs::new(),
        }
    }

    /// Whether every tile has as many samples as a finished one may have.
    pub fn is_whole(&self) -> bool {
        let least = if self.noise.is_some() { 1 } else { self.samples };
        self.film.tiles.iter().all(|tile| (least..=self.samples).contains(&tile.samples))
    }
}

#[derive(Serialize, Deserialize)]
struct Heading {
    frame: u32,
    width: u32,
    height: u32,
    exposure: f32,
    tonemap: String,
    srgb: bool,
    transparent: bool,
    samples: u32,
    denoise: bool,
    guides: bool,
    tiles: usize,
    #[serde(default)]
    dither: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    noise: Option<f32>,
    #[serde(default)]
    twin: bool,
    #[serde(default)]
    inputs: Inputs,
}

/// A file, and the hash of all its bytes so far.
pub struct Part<T> {
    pub file: T,
    pub hash: Xxh3,
}

impl<W: Write> Part<W> {
    pub fn create(file: W, header: &Header) -> io::Result<Self> {
        let mut part = Self { file, hash: Xxh3::new() };
        part.put(format!("{MAGIC}{VERSION}\n{}\n", serde_json::to_string(header)?).as_bytes()).map(|()| part)
    }

    fn put(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.hash.update(bytes);
        self.file.write_all(bytes)
    }

    pub fn add(
        &mut self,
        Frame { number, look, samples, noise, denoise, film, has_twin, inputs }: &Frame,
    ) -> io::Result<()> {
        let tiles: Vec<&Tile> = film.tiles.iter().filter(|tile| tile.samples > 0).collect();
        let heading = Heading {
            frame: *number,
            width: film.width,
            height: film.height,
            exposure: look.exposure,
            tonemap: look.tonemap.name().into(),
            srgb: look.encoding == Encoding::Srgb,
            transparent: look.transparent,
            samples: *samples,
            denoise: *denoise,
            guides: tiles.iter().any(|tile| !tile.guides.is_empty()),
            tiles: tiles.len(),
            dither: look.dither,
            noise: *noise,
            twin: *has_twin,
            inputs: inputs.clone(),
        };
        self.put((serde_json::to_string(&heading)? + "\n").as_bytes())?;
        for tile in tiles {
            let vectors =
                tile.sums.iter().copied().chain(tile.guides.iter().flat_map(|guide| [guide.albedo, guide.normal]));
            let words = [tile.left, tile.top, tile.width, tile.height, tile.samples]
                .into_iter()
                .chain(vectors.flat_map(|vector| vector.to_array().map(f32::to_bits)));
            self.put(words.map(u32::to_le_bytes).collect::<Vec<_>>().as_flattened())?;
        }
        self.put(&self.hash.digest().to_le_bytes())
    }
}

/// Writes a whole part.
pub fn write(out: &mut dyn Write, header: &Header, frames: &[Frame]) -> io::Result<()> {
    let mut part = Part::create(out, header)?;
    frames.iter().try_for_each(|frame| part.add(frame))
}

/// A whole part, in memory.
pub fn pack(header: &Header, frames: &[Frame]) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    write(&mut bytes, header, frames).map(|()| bytes)
}

/// The first `count` frames of a part in memory.
pub fn unpack(bytes: &[u8], count: usize) -> io::Result<Vec<Frame>> {
    let (mut part, _) = Part::open(bytes)?;
    (0..count).map(|_| part.frame()).collect()
}

fn damaged() -> io::Error {
    io::Error::other("it is damaged")
}

fn cut_short() -> io::Error {
    io::Error::other("it is cut short")
}

impl<R: BufRead> Part<R> {
    pub fn open(file: R) -> io::Result<(Self, Header)> {
        let mut part = Self { file, hash: Xxh3::new() };
        let first = part.line()?;
        match String::from_utf8_lossy(&first).trim_end().strip_prefix(MAGIC) {
            Some(VERSION) => {}
            Some(_) => return Err(io::Error::other("it is from a later version of rts")),
            None if MAGIC.as_bytes().starts_with(&first) => return Err(cut_short()),
            None => return Err(io::Error::other("it is not a partial render")),
        }
        part.json().map(|header| (part, header))
    }

    fn line(&mut self) -> io::Result<Vec<u8>> {
        let mut line = Vec::new();
        (&mut self.file).take(1 << 24).read_until(b'\n', &mut line)?;
        self.hash.update(&line);
        Ok(line)
    }

    fn json<T: serde::de::DeserializeOwned>(&mut self) -> io::Result<T> {
        let line = self.line()?;
        serde_json::from_slice(&line).map_err(|_| if line.ends_with(b"\n") { damaged() } else { cut_short() })
    }

    fn words(&mut self, count: usize) -> io::Result<Vec<u32>> {
        let mut words = vec![[0; 4]; count];
        self.file
            .read_exact(words.as_flattened_mut())
            .map_err(|error| if error.kind() == io::ErrorKind::UnexpectedEof { cut_short() } else { error })?;
        self.hash.update(words.as_flattened());
        Ok(words.into_iter().map(u32::from_le_bytes).collect())
    }

    pub fn frame(&mut self) -> io::Result<Frame> {
        let Heading {
            frame,
            width,
            height,
            exposure,
            tonemap,
            srgb,
            transparent,
            samples,
            denoise,
            guides,
            tiles,
            dither,
            noise,
            twin,
            inputs,
        } = self.json()?;
        let is_sized = [width, height].iter().all(|side| (1..=Limits::SIDE).contains(side));
        let tonemap = Tonemap::named(&tonemap).filter(|_| is_sized).ok_or_else(damaged)?;
        let mut film = Film::new(width, height);
        for _ in 0..tiles {
            let place = self.words(5)?;
            let tile = film
                .tile_at(place[0], place[1])
                .filter(|tile| [tile.left, tile.top, tile.width, tile.height] == place[..4])
                .ok_or_else(damaged)?;
            let pixels = (tile.width * tile.height) as usize;
            let words = self.words(4 * pixels * if guides { 3 } else { 1 })?;
            let vectors: Vec<Vec4> =
                words.as_chunks().0.iter().map(|words: &[u32; 4]| words.map(f32::from_bits).into()).collect();
            tile.guides =
                vectors[pixels..].as_chunks().0.iter().map(|&[albedo, normal]| Guide { albedo, normal }).collect();
            (tile.samples, tile.sums) = (place[4], vectors[..pixels].into());
        }
        let hash = self.hash.digest();
        if self.words(2)? != [hash as u32, (hash >> 32) as u32] {
            return Err(damaged());
        }
        let look = ImageSettings {
            width,
            height,
            exposure,
            tonemap,
            encoding: if srgb { Encoding::Srgb } else { Encoding::Linear },
            transparent,
            dither,
        };
        Ok(Frame { number: frame, look, samples, noise, denoise, film, has_twin: twin, inputs })
    }
}
