//! From a world to a picture.

mod camera;
mod film;
mod framing;
mod picture;
mod sampler;
mod settings;
mod tracer;
mod whitted;

pub use camera::{Camera, CameraSettings};
pub use film::Film;
pub use framing::subject;
pub use picture::Picture;
pub use settings::{Encoding, ImageSettings, Method, RenderSettings, Tonemap};

use crate::world::World;
use rayon::prelude::*;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use tracer::Tracer;

/// All that a picture depends on.
#[derive(Clone, Copy)]
pub struct Shot<'w> {
    pub world: &'w World,
    pub camera: Camera,
    pub image: ImageSettings,
    pub settings: RenderSettings,
}

/// Lets other threads follow a render, and stop it.
#[derive(Default)]
pub struct Progress {
    pub samples: AtomicU64,
    pub rays: AtomicU64,
    pub stop: Arc<AtomicBool>,
}

impl Shot<'_> {
    /// Brings every tile of the film to `samples` rays a pixel. After a stop, each tile is as it was, or finished.
    pub fn expose(&self, film: &mut Film, samples: u32, progress: &Progress) {
        film.tiles.par_iter_mut().with_max_len(4).for_each(|tile| {
            let mut tracer = Tracer::new(self, &progress.stop);
            if tracer.expose(tile, samples) {
                progress.rays.fetch_add(tracer.rays, Relaxed);
                progress.samples.fetch_add(tracer.samples, Relaxed);
            }
        });
    }

    /// Renders the whole picture.
    pub fn render(&self) -> Picture {
        let mut film = Film::new(self.image.width, self.image.height);
        self.expose(&mut film, self.settings.samples(), &Progress::default());
        self.develop(&film)
    }

    pub fn develop(&self, film: &Film) -> Picture {
        Picture::develop(film, self.settings.method.look(self.image))
    }
}
