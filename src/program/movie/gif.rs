//! Writes GIF films, one frame at a time.
//!
//! A frame holds only the pixels that changed, and has a palette made for those. What stands still cannot flicker.

use color_quant::NeuQuant;
use rayon::prelude::*;
use rts::tracer::film::Picture;
use std::collections::BTreeSet;
use std::io::{self, Write};

type Color = [u8; 3];

/// The index of a pixel that is left as it was. The others are colours.
const KEEP: u8 = 255;
/// How many pixels a palette is learnt from.
const LESSONS: usize = 60_000;
/// Browsers slow a frame that lasts under this many hundredths of a second down to ten.
const BRIEFEST: f64 = 2.0;
const BAYER: [[i32; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];

pub struct Gif<W: Write> {
    encoder: ::gif::Encoder<W>,
    fps: f64,
    frames: u32,
    /// How long the frames so far play for, in hundredths of a second.
    played: f64,
    shown: Vec<Color>,
}

impl<W: Write> Gif<W> {
    pub fn new(out: W, width: u32, height: u32, fps: f64) -> io::Result<Self> {
        let mut encoder = ::gif::Encoder::new(out, width as u16, height as u16, &[]).map_err(io::Error::other)?;
        encoder.set_repeat(::gif::Repeat::Infinite).map_err(io::Error::other)?;
        Ok(Self { encoder, fps, frames: 0, played: 0.0, shown: Vec::new() })
    }

    /// Rounding never adds up. Above 50 frames a second, some are left out so that the film keeps its speed.
    pub fn add(&mut self, picture: &Picture) -> io::Result<()> {
        self.frames += 1;
        let delay = (f64::from(self.frames) * 100.0 / self.fps).round() - self.played;
        if delay < 1.0 && self.frames > 1 {
            return Ok(());
        }
        let delay = delay.max(BRIEFEST);
        self.played += delay;

        let width = picture.look.width as usize;
        let pixels = picture.to_rgb8().as_chunks().0.to_vec();
        let has_changed = |at: &usize| self.shown.get(*at) != Some(&pixels[*at]);
        let palette = Palette::of(&(0..pixels.len()).filter(has_changed).map(|at| pixels[at]).collect::<Vec<_>>());
        let index = |at: usize| match has_changed(&at) {
            true => palette.index(pixels[at], BAYER[at / width % 4][at % width % 4]),
            false => KEEP,
        };
        let mut colors = palette.colors.clone();
        colors.resize(256, [0; 3]);
        let frame = ::gif::Frame {
            delay: delay as u16,
            dispose: ::gif::DisposalMethod::Keep,
            transparent: (!self.shown.is_empty()).then_some(KEEP),
            width: width as u16,
            height: picture.look.height as u16,
            palette: Some(colors.into_flattened()),
            buffer: (0..pixels.len()).into_par_iter().map(index).collect::<Vec<_>>().into(),
            ..Default::default()
        };
        self.shown = pixels;
        self.encoder.write_frame(&frame).map_err(io::Error::other)
    }

    pub fn finish(self) -> io::Result<()> {
        self.encoder.into_inner().map(drop).map_err(io::Error::other)
    }
}

struct Palette {
    colors: Vec<Color>,
    /// There is none if every colour has a place. They are then in order.
    learnt: Option<NeuQuant>,
}

impl Palette {
    fn of(pixels: &[Color]) -> Self {
        let mut distinct = BTreeSet::new();
        if pixels.iter().all(|color| !distinct.insert(*color) || distinct.len() <= KEEP.into()) {
            return Self { colors: distinct.into_iter().collect(), learnt: None };
        }
        // A flat area counts for little, since one entry serves all of it.
        let pixels: Vec<Color> =
            pixels.chunk_by(|a, b| a == b).flat_map(|run| run.iter().step_by(32)).copied().collect();
        let lessons = (0..LESSONS).map(|i| pixels[i * pixels.len() / LESSONS]).flat_map(|[r, g, b]| [r, g, b, 255]);
        let learnt = NeuQuant::new(1, KEEP.into(), &lessons.collect::<Vec<_>>());
        Self { colors: learnt.color_map_rgb().as_chunks().0.to_vec(), learnt: Some(learnt) }
    }

    /// One of the two entries that the colour lies between, by a threshold from 0 to 15. A fixed pattern of thresholds
    /// hides bands, and does not crawl from frame to frame as diffused errors do.
    fn index(&self, color: Color, threshold: i32) -> u8 {
        let Some(learnt) = &self.learnt else { return self.colors.partition_point(|other| *other < color) as u8 };
        let nearest = |wanted: glam::IVec3| {
            let index = learnt.index_of(&wanted.extend(255).to_array().map(|level| level.clamp(0, 255) as u8));
            (index as u8, glam::IVec3::from(self.colors[index].map(i32::from)))
        };
        let wanted = glam::IVec3::from(color.map(i32::from));
        let (first, near) = nearest(wanted);
        let (second, far) = nearest(wanted + (wanted - near) * 3);
        let way = far - near;
        if 32 * (wanted - near).dot(way) > (2 * threshold + 1) * way.length_squared() { second } else { first }
    }
}
