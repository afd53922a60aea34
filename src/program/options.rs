//! The options that several commands share, and that jobs go by.

use super::device::DeviceOption;
use super::failure::{Done, Failure};
use super::movie::Movie;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};
use glam::DVec3;
use rts::disk::Destination;
use rts::language::diag::Code;
use rts::language::eval::Options;
use rts::language::formats::Format;
use rts::language::value::{Animation, Limits};
use rts::tracer::film::Pass;
use rts::tracer::integrator::{Method, RenderSettings, Viewpoint};
use std::ops::Range;
use std::path::PathBuf;

/// How a script is run.
#[derive(Args, Clone)]
pub struct ScriptOptions {
    /// Give a `param` another value
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub set: Vec<(String, String)>,
    /// Which frame of a film, from 0
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..i64::from(Animation::MOST_FRAMES)))]
    pub frame: Option<u32>,
    /// The most steps that the script may take, in millions
    #[arg(long, value_name = "MILLIONS", help_heading = "Limits", default_value_t = Limits::default().steps / MILLION)]
    max_steps: u64,
    /// The most shapes that one group or top-level statement may place, in millions
    #[arg(long, value_name = "MILLIONS", help_heading = "Limits", default_value_t = Limits::default().shapes / MILLION)]
    max_shapes: u64,
    /// The most memory that the script may take, in megabytes
    #[arg(long, value_name = "MB", help_heading = "Limits", default_value_t = Limits::default().memory / MILLION)]
    max_memory: u64,
    /// The most pixels that the picture may have, in millions
    #[arg(long, value_name = "MILLIONS", help_heading = "Limits", default_value_t = Limits::default().pixels / MILLION)]
    max_pixels: u64,
}

const MILLION: u64 = 1_000_000;

impl ScriptOptions {
    pub fn options(&self) -> Options {
        let [steps, shapes, memory, pixels] = [self.max_steps, self.max_shapes, self.max_memory, self.max_pixels]
            .map(|millions| millions.saturating_mul(MILLION));
        let limits = Limits { steps, shapes, memory, pixels };
        Options { set: self.set.clone(), frame: self.frame.unwrap_or(0), limits, ..Options::default() }
    }
}

/// What makes a picture, and where it goes.
#[derive(Args, Clone)]
pub struct PictureOptions {
    /// The script
    pub scene: PathBuf,
    /// Where to write: .ppm, .png, .jpg, .pfm or .exr, or `-` for PPM on standard output [default: the scene's name, .ppm]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Write PPM as text (P3)
    #[arg(long)]
    pub plain: bool,
    /// Add layers of data to an EXR file
    #[arg(long, value_name = "LIST", value_delimiter = ',', ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(Pass::NAMES).try_map(pass))]
    passes: Vec<Pass>,
    /// The picture's size, in pixels
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = size)]
    size: Option<(u32, u32)>,
    /// Rays for each pixel
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(RenderSettings::MOST_SAMPLES)))]
    samples: Option<u32>,
    /// Stop each part of the picture once its error is this share of white, as in 0.01; --samples is then the most
    #[arg(long, value_name = "SHARE", value_parser = noise)]
    noise: Option<f32>,
    /// How the picture is worked out
    #[arg(long, ignore_case = true, value_parser = PossibleValuesParser::new(Method::NAMES).try_map(method))]
    pub method: Option<Method>,
    /// Stand here, in place of the scene's camera
    #[arg(long, value_name = "X,Y,Z", help_heading = "Camera", allow_hyphen_values = true, value_parser = point)]
    pub position: Option<DVec3>,
    /// Look at this point
    #[arg(long, value_name = "X,Y,Z", help_heading = "Camera", allow_hyphen_values = true, value_parser = point)]
    pub look_at: Option<DVec3>,
    /// The height of an orthographic view
    #[arg(long, value_name = "LENGTH", help_heading = "Camera", value_parser = length)]
    pub view_height: Option<f64>,
    /// Another seed gives other noise
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// Smooth the noise away, keeping edges and patterns
    #[arg(long)]
    denoise: bool,
    /// How many threads render [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=4096))]
    pub threads: Option<u16>,
    #[command(flatten)]
    pub device: DeviceOption,
    /// Print the time that each phase took, the number of shapes, and rays a second
    #[arg(long)]
    pub stats: bool,
    /// Print nothing but reports
    #[arg(short, long)]
    pub quiet: bool,
    #[command(flatten)]
    pub script: ScriptOptions,
}

impl PictureOptions {
    pub fn destination(&self) -> Done<Destination> {
        self.check_passes()?;
        Ok(Destination::new(&self.scene, self.output.as_deref(), self.plain)?)
    }

    /// Without an output, a film goes to numbered files beside the scene.
    pub fn movie(&self, is_film: bool) -> Done<Movie> {
        self.check_passes()?;
        let mut name = self.scene.file_stem().unwrap_or_default().to_owned();
        name.push(if is_film { "-####.ppm" } else { ".ppm" });
        let path = self.output.clone().unwrap_or_else(|| self.scene.with_file_name(name));
        Ok(Movie::new(&self.scene, &path, self.plain, is_film)?)
    }

    /// Each once, and in one order however they were typed, so that shards agree.
    pub fn passes(&self) -> Vec<Pass> {
        Pass::ALL.iter().copied().filter(|pass| self.passes.contains(pass)).collect()
    }

    fn check_passes(&self) -> Done {
        if self.passes.is_empty() || self.output.as_deref().and_then(Format::of) == Some(Format::Exr) {
            return Ok(());
        }
        let help = "end the output in `.exr`; `--method` renders albedo, normals or depth to any file";
        Err(Failure::new(Code::Usage, "only an EXR file holds `--passes`", help))
    }

    /// The options, for another `rts render`: all but the scene, the output and the frame.
    pub fn words(&self) -> Vec<String> {
        let ScriptOptions { set, frame: _, max_steps, max_shapes, max_memory, max_pixels } = &self.script;
        let Self {
            passes,
            size,
            samples,
            noise,
            method,
            position,
            look_at,
            view_height,
            seed,
            denoise,
            threads,
            device,
            stats,
            quiet,
            scene: _,
            output: _,
            plain: _,
            script: _,
        } = self;
        let usual = Limits::default();
        let limits = [
            ("steps", max_steps, usual.steps),
            ("shapes", max_shapes, usual.shapes),
            ("memory", max_memory, usual.memory),
            ("pixels", max_pixels, usual.pixels),
        ];
        let limits = limits.into_iter().filter(|(_, given, usual)| **given != usual / MILLION);
        let passes: Vec<&str> = passes.iter().map(|pass| pass.name()).collect();
        let given = [
            (!passes.is_empty()).then(|| format!("--passes={}", passes.join(","))),
            size.map(|(width, height)| format!("--size={width}x{height}")),
            samples.map(|samples| format!("--samples={samples}")),
            noise.map(|noise| format!("--noise={noise}")),
            method.map(|method| format!("--method={}", method.name())),
            position.map(|DVec3 { x, y, z }| format!("--position={x},{y},{z}")),
            look_at.map(|DVec3 { x, y, z }| format!("--look-at={x},{y},{z}")),
            view_height.map(|height| format!("--view-height={height}")),
            seed.map(|seed| format!("--seed={seed}")),
            threads.map(|threads| format!("--threads={threads}")),
            device.device.as_ref().map(|device| format!("--device={device}")),
            denoise.then(|| "--denoise".into()),
            stats.then(|| "--stats".into()),
            quiet.then(|| "--quiet".into()),
        ];
        let words = given.into_iter().flatten().chain(limits.map(|(name, given, _)| format!("--max-{name}={given}")));
        words.chain(set.iter().map(|(name, value)| format!("--set={name}={value}"))).collect()
    }

    pub fn options(&self) -> Options {
        Options {
            size: self.size,
            samples: self.samples,
            noise: self.noise,
            method: self.method,
            viewpoint: Viewpoint { position: self.position, look_at: self.look_at, height: self.view_height },
            seed: self.seed,
            denoise: self.denoise,
            opaque: !self.output.as_deref().and_then(Format::of).is_some_and(Format::has_alpha),
            ..self.script.options()
        }
    }
}

#[derive(Clone, PartialEq)]
pub enum Frames {
    Range(Range<u32>),
    All,
    /// The output is a film's: the frame that `--frame` names, else all, else the one that a still has.
    Implied,
}

#[derive(Args)]
pub struct FilmOptions {
    /// Render a film: A..B (without B), A..=B or `all`, to frame-###.png, film.mp4, .webm, .gif, .apng or `-`
    #[arg(long, value_name = "A..B", value_parser = frames, conflicts_with = "frame")]
    frames: Option<Frames>,
}

impl FilmOptions {
    /// The frames that are asked for. A still has none.
    pub fn frames(&self, picture: &PictureOptions) -> Option<Frames> {
        self.frames.clone().or(picture.output.as_deref().is_some_and(Movie::is_implied_by).then_some(Frames::Implied))
    }
}

fn frames(text: &str) -> Result<Frames, String> {
    let range = text.split_once("..").and_then(|(start, end)| {
        let (end, more) = end.strip_prefix('=').map_or((end, 0), |end| (end, 1));
        Some(start.trim().parse().ok()?..end.trim().parse::<u32>().ok()?.checked_add(more)?)
    });
    match range {
        None if text == "all" => Ok(Frames::All),
        None => Err("write `all`, or a range as in `--frames 0..48`; `--frame` takes one number".into()),
        Some(range) if range.is_empty() => Err("that holds no frame: `A..B` ends just before B".into()),
        Some(range) if range.end > Animation::MOST_FRAMES => {
            Err(format!("a film has at most {} frames", Animation::MOST_FRAMES))
        }
        Some(range) => Ok(Frames::Range(range)),
    }
}

fn method(name: String) -> Result<Method, &'static str> {
    Method::named(&name.to_lowercase()).ok_or("there is no such method")
}

fn pass(name: String) -> Result<Pass, &'static str> {
    Pass::named(&name.to_lowercase()).ok_or("there is no such pass")
}

fn noise(text: &str) -> Result<f32, String> {
    let [least, most] = RenderSettings::NOISES;
    let share = text.trim().parse().ok().filter(|share| (least..=most).contains(share));
    share
        .map(|share| share as f32)
        .ok_or_else(|| format!("write a number from {least} to {most}, as in `--noise 0.01`"))
}

fn point(text: &str) -> Result<DVec3, &'static str> {
    let parts = text.trim().trim_start_matches('[').trim_end_matches(']').split(',');
    let numbers: Option<Vec<f64>> = parts.map(|part| part.trim().parse().ok()).collect();
    let point = numbers.and_then(|numbers| <[f64; 3]>::try_from(numbers).ok()).map(DVec3::from);
    point.filter(|point| point.length_squared().is_finite()).ok_or("write three numbers with commas, as in `0,2.5,-7`")
}

fn length(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().ok().filter(|length: &f64| length.is_normal() && *length > 0.0).ok_or("write a number above 0")
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) =
        text.split_once('=').ok_or("write a name, `=` and a value with no spaces, as in `--set size=2`")?;
    Ok((name.trim().into(), value.into()))
}

fn size(text: &str) -> Result<(u32, u32), String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=Limits::SIDE).contains(side));
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| side(width).zip(side(height)));
    sides.ok_or_else(|| {
        format!("write the width and the height, each from 1 to {}, as in `--size 640x480`", Limits::SIDE)
    })
}
