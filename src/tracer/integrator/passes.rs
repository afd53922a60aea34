//! Pictures of data that go with a picture of light.

use super::antialias::MANY;
use super::{Method, Progress, RenderSettings, Shot, Shutter};
use crate::tracer::film::{Film, ImageSettings, Layer, Pass, Picture};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

impl Shot<'_> {
    /// Adds passes to its picture, unless that is stopped.
    pub fn with_layers(&self, mut picture: Picture, passes: &[Pass], stop: &Arc<AtomicBool>) -> Option<Picture> {
        let progress = Progress { stop: stop.clone(), ..Progress::default() };
        picture.layers = passes.iter().map(|pass| self.layer(*pass, &progress)).collect::<Option<_>>()?;
        Some(picture)
    }

    fn layer(&self, pass: Pass, progress: &Progress) -> Option<Layer> {
        let shot = self.of_pass(pass);
        let mut film = Film::new(shot.image.width, shot.image.height);
        let is_finished = shot.expose(&mut film, shot.settings.samples(), progress, None);
        is_finished.then(|| Layer { pass, picture: shot.develop(&film) })
    }

    /// The same view, showing a pass. Where a ray meets nothing, that is 0.
    pub fn of_pass(&self, pass: Pass) -> Self {
        let method = Method::Data(pass);
        let samples = self.settings.samples.map(|samples| samples.min(MANY));
        let settings = RenderSettings { method, samples, noise: None, denoise: false, backdrop: None, ..self.settings };
        let image = ImageSettings { exposure: 0.0, transparent: true, ..self.image };
        let shutter = if pass.is_of_one_surface() { Shutter::Still } else { self.shutter };
        Shot { settings, image, shutter, ..*self }
    }
}
