//! From a world to a picture.

mod antialias;
mod camera;
mod denoise;
mod direct;
mod film;
mod framing;
mod landing;
mod media;
mod path;
mod paths;
mod picture;
mod sampler;
mod settings;
mod shadows;
mod share;
mod tally;
mod tracer;
mod whitted;

pub use camera::{Camera, CameraSettings, Projection};
pub use film::{Film, Guide, Tile};
pub use framing::subject;
pub use media::{MOST_CROSSINGS, MOST_ENDLESS_CROSSINGS};
pub use picture::Picture;
pub use settings::{Encoding, ImageSettings, Method, RenderSettings, Tonemap};
pub use share::Shard;
pub use tally::MOST_SURFACES;

use crate::math::wide::{Doubles, Floats};
use crate::math::{Ray, Rays, simd};
use crate::world::World;
use fearless_simd::{dispatch, prelude::*};
use glam::DVec2;
use rayon::prelude::*;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Instant;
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
    /// No tile is begun after `until`. Gives whether all are finished.
    pub fn expose(&self, film: &mut Film, samples: u32, progress: &Progress, until: Option<Instant>) -> bool {
        let setup = tracer::Setup::new(self);
        let unfinished = Mutex::new(film.tiles.iter_mut().filter(|tile| tile.samples < samples));
        let is_in_time = || until.is_none_or(|until| Instant::now() < until);
        // A tracer takes much room, so each thread has one, and takes tile after tile.
        (0..rayon::current_num_threads()).into_par_iter().with_max_len(1).for_each(|_| {
            let (mut tracer, next) = (None, || unfinished.lock().ok()?.next().filter(|_| is_in_time()));
            while let Some(tile) = next() {
                let (tracer, added) =
                    (tracer.get_or_insert_with(|| Tracer::new(self, &setup, &progress.stop)), samples - tile.samples);
                let Some(()) = tracer.expose(tile, samples) else { break };
                progress.rays.fetch_add(std::mem::take(&mut tracer.rays), Relaxed);
                progress.samples.fetch_add(u64::from(added) * tile.sums.len() as u64, Relaxed);
            }
        });
        film.tiles.iter().all(|tile| tile.samples >= samples)
    }

    /// As [`Self::expose`] up to the shot's samples, pass by pass, so that the whole picture improves together.
    /// The passes make no difference to the finished film.
    pub fn refine(&self, film: &mut Film, progress: &Progress, until: Option<Instant>) -> bool {
        while let Some(samples) = self.next_pass(film, until.is_some()) {
            if !self.expose(film, samples, progress, until) {
                return false;
            }
        }
        true
    }

    /// The samples that the next pass brings the film to, unless it is finished.
    pub fn next_pass(&self, film: &Film, has_deadline: bool) -> Option<u32> {
        let wanted = self.settings.samples();
        let least = film.tiles.iter().map(|tile| tile.samples).min().filter(|least| *least < wanted)?;
        // With a deadline the passes stay short, so that no part of the picture is far behind.
        let more = if has_deadline { (least / 4).max(1) } else { (3 * least).max(4) };
        Some(if self.settings.may_spare() { wanted } else { wanted.min(least + more.min(64)) })
    }

    /// The ray through a point of the picture, given in pixels from its top left corner.
    pub fn ray(&self, DVec2 { x, y }: DVec2) -> Ray {
        dispatch!(simd::level(), simd => {
            self.rays(&[Doubles::splat(simd, x), Doubles::splat(simd, y)], &[Floats::splat(simd, 0.0); 2]).lane(0)
        })
    }

    /// Likewise eight, from the points of the lens that two numbers in [0, 1) pick.
    #[inline(always)]
    fn rays<S: Simd>(&self, [x, y]: &[Doubles<S>; 2], lens: &[Floats<S>; 2]) -> Rays<S> {
        let (width, height) = (f64::from(self.image.width), f64::from(self.image.height));
        self.camera.rays([(*x - width / 2.0) * height.recip(), (*y - height / 2.0) * -height.recip()], lens)
    }

    /// The same view with at most this many pixels on its longer side.
    pub fn within(mut self, side: u32) -> Self {
        let longest = self.image.width.max(self.image.height).max(side);
        let shrink = |length: u32| ((u64::from(length) * u64::from(side) / u64::from(longest)) as u32).max(1);
        (self.image.width, self.image.height) = (shrink(self.image.width), shrink(self.image.height));
        self
    }

    /// Renders the whole picture.
    pub fn render(&self) -> Picture {
        let mut film = Film::new(self.image.width, self.image.height);
        self.expose(&mut film, self.settings.samples(), &Progress::default(), None);
        self.develop(&film)
    }

    pub fn develop(&self, film: &Film) -> Picture {
        film.develop(self.look(), self.settings.denoise)
    }

    /// How its light becomes pixel values.
    pub fn look(&self) -> ImageSettings {
        self.settings.method.look(self.image)
    }
}
