//! Writes animated PNG, one frame at a time.

use rts::language::formats::{png_encoder, png_pixels};
use rts::tracer::film::{ImageSettings, Picture};
use std::io::{self, Write};

pub struct Apng<W: Write>(png::Writer<W>);

impl<W: Write> Apng<W> {
    pub fn new(out: W, look: &ImageSettings, count: u32, fps: f64) -> io::Result<Self> {
        let mut encoder = png_encoder(out, look);
        encoder.set_animated(count, 0)?;
        let (numerator, denominator) = fraction(1.0 / fps);
        encoder.set_frame_delay(numerator, denominator)?;
        Ok(Self(encoder.write_header()?))
    }

    pub fn add(&mut self, picture: &Picture) -> io::Result<()> {
        Ok(self.0.write_image_data(&png_pixels(picture))?)
    }

    pub fn finish(self) -> io::Result<()> {
        Ok(self.0.finish()?)
    }
}

/// The nearest fraction of two 16-bit numbers.
fn fraction(seconds: f64) -> (u16, u16) {
    let fractions = (1..=u16::MAX).map(|below| ((seconds * f64::from(below)).round() as u16, below));
    let error = |(above, below): &(u16, u16)| (f64::from(*above) / f64::from(*below) - seconds).abs();
    fractions.min_by(|a, b| error(a).total_cmp(&error(b))).unwrap_or((1, 1))
}
