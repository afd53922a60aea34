//! Writes MP4 and WebM, through `ffmpeg`.

use rts::disk::{Refused, usage};
use rts::tracer::film::{ImageSettings, Picture};
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Child, Command, Stdio};
use tempfile::NamedTempFile;

/// Players want even sides and BT.709 with the colours at half size. Left alone, `ffmpeg` would convert by BT.601.
const FILTERS: &str = "pad=ceil(iw/2)*2:ceil(ih/2)*2,fillborders=right={right}:bottom={bottom}:mode=smear,\
                       scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd+full_chroma_int,format=yuv420p,\
                       setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv";
const TAGS: &str = "-colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Codec {
    Mp4,
    Webm,
}

impl Codec {
    /// Without `bitexact`, a WebM file gets random identifiers, and so other bytes on every run.
    fn options(self) -> &'static str {
        match self {
            Self::Mp4 => "-c:v libx264 -crf 16 -movflags +faststart -f mp4",
            Self::Webm => "-c:v libvpx-vp9 -crf 20 -b:v 0 -row-mt 1 -cpu-used 2 -fflags +bitexact -f webm",
        }
    }

    /// Finds out before any frame is rendered whether they can be encoded.
    pub fn approve(self) -> Refused {
        let (format, encoder) = if self == Self::Mp4 { ("MP4", "libx264") } else { ("WebM", "libvpx-vp9") };
        let help = "install a full `ffmpeg`, or write `-o film.gif`, `-o film.apng` or `-o frame-###.png`";
        match Command::new("ffmpeg").args(["-v", "error", "-encoders"]).stdin(Stdio::null()).output() {
            Ok(listing) if String::from_utf8_lossy(&listing.stdout).contains(encoder) => Ok(()),
            Ok(_) => Err(usage(format!("{format} needs the encoder {encoder}, which this `ffmpeg` lacks"), help)),
            Err(_) => Err(usage(format!("{format} is written through `ffmpeg`, which is not on the path"), help)),
        }
    }
}

pub struct Video<W: Write> {
    out: W,
    ffmpeg: Running,
    /// `ffmpeg` goes back to finish a film's header, so it needs a file of its own.
    encoded: NamedTempFile,
    complaints: File,
}

/// Ends with the film, finished or not.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

impl<W: Write> Video<W> {
    pub fn new(out: W, codec: Codec, look: &ImageSettings, fps: f64) -> io::Result<Self> {
        let encoded = NamedTempFile::new()?;
        let complaints = tempfile::tempfile()?;
        let filters = FILTERS
            .replace("{right}", &(look.width % 2).to_string())
            .replace("{bottom}", &(look.height % 2).to_string());
        let mut command = Command::new("ffmpeg");
        command.args("-v error -y -f rawvideo -pixel_format rgb24".split(' '));
        command.args(["-video_size", &format!("{}x{}", look.width, look.height), "-framerate", &fps.to_string()]);
        command.args(["-i", "-", "-vf", &filters]).args(TAGS.split(' ')).args(codec.options().split(' '));
        command.arg(std::path::absolute(encoded.path())?);
        // Ctrl-C is for rts, which then ends it.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let ffmpeg = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(complaints.try_clone()?).spawn()?;
        Ok(Self { out, ffmpeg: Running(ffmpeg), encoded, complaints })
    }

    pub fn add(&mut self, picture: &Picture) -> io::Result<()> {
        let sent = self.ffmpeg.0.stdin.as_mut().map_or(Ok(()), |pipe| pipe.write_all(&picture.to_rgb8()));
        // If the pipe has broken, `ffmpeg` knows why.
        sent.or_else(|error| self.wait().and(Err(error)))
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.wait()?;
        io::copy(&mut self.encoded.reopen()?, &mut self.out).map(drop)
    }

    fn wait(&mut self) -> io::Result<()> {
        let status = self.ffmpeg.0.wait()?;
        if status.success() {
            return Ok(());
        }
        let mut said = Vec::new();
        self.complaints.rewind().and_then(|()| self.complaints.read_to_end(&mut said))?;
        let first = String::from_utf8_lossy(&said).lines().next().map_or(status.to_string(), str::to_owned);
        Err(io::Error::other(format!("`ffmpeg` failed: {first}")))
    }
}
