//! What a caller says over a script.

use super::{Error, Progress};
use crate::language::diag::words::grouped;
use crate::language::eval;
use crate::language::value::{Animation, Limits};
use crate::tracer::integrator::{Accelerator, RenderSettings};
use std::sync::Arc;

/// What the command's options say over a script. Whatever is left out is the script's own.
#[derive(Clone, Default)]
#[must_use]
pub struct Options {
    script: eval::Options,
    pub(super) progress: Progress,
    pub(super) accelerator: Option<Arc<dyn Accelerator + Send>>,
}

impl Options {
    /// They change nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives a `param` a value, written as `--set` takes it: `12`, `"40deg"`, `"#ff8800"`, `"[1, 2, 3]"` or `"oak"`.
    pub fn param(mut self, name: &str, value: impl ToString) -> Self {
        self.script.set.push((name.into(), value.to_string()));
        self
    }

    /// A frame of the `animation`, from 0.
    pub fn frame(mut self, frame: u32) -> Self {
        self.script.frame = frame;
        self
    }

    /// In pixels.
    pub fn size(mut self, width: u32, height: u32) -> Self {
        self.script.size = Some((width, height));
        self
    }

    /// For each pixel.
    pub fn samples(mut self, samples: u32) -> Self {
        self.script.samples = Some(samples);
        self
    }

    /// As `--denoise`.
    pub fn denoise(mut self, is_on: bool) -> Self {
        self.script.denoise = is_on;
        self
    }

    /// Lets another thread follow the render, and cancel it or the script.
    pub fn progress(mut self, progress: &Progress) -> Self {
        self.progress = progress.clone();
        self
    }

    pub(super) fn accelerator(&self) -> Option<&dyn Accelerator> {
        Some(self.accelerator.as_deref()?)
    }

    pub(super) fn checked(&self) -> Result<&eval::Options, Error> {
        let eval::Options { size, samples, frame, .. } = self.script;
        let ranges = [
            ("width", size.map(|size| size.0), 1, Limits::SIDE),
            ("height", size.map(|size| size.1), 1, Limits::SIDE),
            ("samples", samples, 1, RenderSettings::MOST_SAMPLES),
            ("frame", Some(frame), 0, Animation::MOST_FRAMES - 1),
        ];
        for (name, value, least, most) in ranges {
            if let Some(value) = value.filter(|value| !(least..=most).contains(value)) {
                let help = format!("give from {least} to {}", grouped(most.into()));
                return Err(Error::usage(format!("the options give {value} for the {name}"), &help));
            }
        }
        Ok(&self.script)
    }
}
