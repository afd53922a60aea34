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

    /// Where a ray meets nothing, it is 0.
    fn layer(&self, pass: Pass, progress: &Progress) -> Option<Layer> {
        let method = match pass {
            Pass::Albedo => Method::Albedo,
            Pass::Normals => Method::Normals,
            Pass::Depth => Method::Depth,
            Pass::Shape => Method::Shape,
        };
        let samples = self.settings.samples.map(|samples| samples.min(MANY));
        let settings = RenderSettings { method, samples, noise: None, denoise: false, backdrop: None, ..self.settings };
        let image = ImageSettings { exposure: 0.0, transparent: true, ..self.image };
        let shutter = if method.is_of_one_surface() { Shutter::Still } else { self.shutter };
        let shot = Shot { settings, image, shutter, ..*self };
        let mut film = Film::new(image.width, image.height);
        shot.expose(&mut film, settings.samples(), progress, None).then(|| Layer { pass, picture: shot.develop(&film) })
    }
}
