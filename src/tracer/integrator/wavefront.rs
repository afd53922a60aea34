//! One thread's work: from requests for samples, through the stages, to the sums of a tile.

use super::antialias::Antialiasing;
use super::boundary::Inspector;
use super::caustics::{Caustics, PhotonMap, Volley};
use super::following::Follower;
use super::guiding::{Beacons, Segment};
use super::intersect::Intersections;
use super::medium::{Media, Medium};
use super::path::Waiting;
use super::recorded::Processor;
use super::sample_buffer::SampleBuffer;
use super::shadow::ShadowQueue;
use super::specks::Specks;
use super::survey::Focus;
use super::{Lens, Method, Shot, antialias};
use crate::tracer::film::{Guide, TILE, Tile};
use crate::tracer::lanes::{WAVE, Wide};
use crate::tracer::lights::{SkyMap, Suns};
use crate::tracer::math::Rgb;
use crate::tracer::world::{PixelCone, Traversal};
use glam::Vec4;
use rayon::prelude::*;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The most requests that are served together. Several waves' worth keeps the waves full as paths end.
const MOST_REQUESTS: usize = 4096;
/// The most samples of a pixel that go side by side, where that makes no difference to them. Their rays are much alike.
pub const ABREAST: u32 = 16;

/// One sample of one pixel. The pixel may lie just outside the picture.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Request {
    pub x: i32,
    pub y: i32,
    pub index: u32,
    /// For whoever asked: where the sample goes.
    pub place: u32,
}

impl Request {
    #[inline(always)]
    pub fn words(self) -> [u32; 4] {
        [self.x as u32, self.y as u32, self.index, self.place]
    }

    /// The first sample of each pixel of a rectangle, whose place is that in the rectangle, row by row.
    ///
    /// They come in blocks of four by four, half a block after half a block, so that the rays of a batch are neighbours.
    pub fn covering(left: i32, top: i32, width: u32, height: u32) -> Vec<Self> {
        const BLOCK: u32 = 4;
        let mut requests = Vec::with_capacity((width * height) as usize);
        for (block_top, block_left) in
            (0..height).step_by(BLOCK as usize).flat_map(|y| (0..width).step_by(BLOCK as usize).map(move |x| (y, x)))
        {
            for y in block_top..height.min(block_top + BLOCK) {
                for x in block_left..width.min(block_left + BLOCK) {
                    requests.push(Self { x: left + x as i32, y: top + y as i32, index: 0, place: y * width + x });
                }
            }
        }
        requests
    }
}

/// What all the threads work out once.
pub struct Setup<'w> {
    pub lens: Lens,
    /// Whether the background gives any light.
    pub has_sky: bool,
    pub ambient: Rgb,
    /// Where the background is sampled as a light.
    pub sky_map: Option<&'w SkyMap>,
    /// Where the background's suns are among the lights.
    pub suns: Option<&'w Suns>,
    /// Whether any lamp has a place.
    pub has_near_lamps: bool,
    pub has_suns: bool,
    pub deepest: u32,
    pub cone: PixelCone,
    /// If pixels may get fewer samples where the picture is calm.
    pub specks: Option<Specks>,
}

impl<'w> Setup<'w> {
    pub fn new(shot: &Shot<'w>) -> Self {
        let (mean, sky_map) = shot.world.background.survey();
        let settings = shot.settings;
        let lamps = &shot.world.lamps;
        let suns = shot.world.background.suns().filter(|_| !shot.world.lamps.lights.of_sky.is_empty());
        // A sky with a sun is meant to light the scene, so the rest of it counts in full, as it does under `path`.
        let of_sunless = if shot.world.background.sun().is_some() { mean } else { mean / 4.0 };
        let ambient = suns.map_or(of_sunless, |suns| (mean - suns.mean()).max(Rgb::ZERO));
        Self {
            lens: shot.camera.lens(shot.image.width, shot.image.height),
            has_sky: mean != Rgb::ZERO,
            ambient: settings.ambient.unwrap_or(ambient),
            sky_map: sky_map.filter(|_| settings.method == Method::Path),
            suns,
            has_near_lamps: !lamps.emitters.all.is_empty() || lamps.lights.all.iter().any(|light| !light.is_sun.get()),
            has_suns: lamps.lights.all.iter().any(|light| light.is_sun.get()),
            deepest: settings.depth(),
            cone: shot.pixel_cone(),
            specks: (settings.may_spare() && settings.samples() == antialias::MANY).then(|| Specks::of(shot)),
        }
    }
}

/// What a [`super::survey`] has found, as far as it is known yet.
#[derive(Clone, Copy, Default)]
pub struct Foresight<'w> {
    pub beacons: Option<&'w Beacons>,
    pub caustics: Option<&'w Caustics>,
    pub photons: Option<&'w PhotonMap>,
}

/// What the paths are traced for.
#[derive(Default)]
pub enum Task {
    #[default]
    Picture,
    Trial(Focus, Vec<Segment>),
    Photons(Volley),
}

/// All that the threads need to make their wavefronts.
#[derive(Clone, Copy)]
pub struct Crew<'w, L> {
    pub lanes: L,
    pub shot: &'w Shot<'w>,
    pub setup: &'w Setup<'w>,
    pub foresight: Foresight<'w>,
    pub stop: &'w AtomicBool,
}

impl<'w, L: Wide> Crew<'w, L> {
    /// Does each job on some thread, and gives the results in the order of the jobs; or `None`, once one of them has.
    pub fn map<J: Send, T: Send>(
        self,
        jobs: impl Iterator<Item = J> + Send,
        work: impl Fn(&mut Wavefront<'w, L>, J) -> Option<T> + Sync,
    ) -> Option<Vec<T>> {
        let jobs = Mutex::new(jobs.enumerate());
        let next = || jobs.lock().ok()?.next();
        // The queues take much room, so each thread has one set, and takes job after job.
        let of_thread = |_| {
            let mut wavefront = None;
            let own = std::iter::from_fn(next);
            own.map(|(index, job)| Some((index, work(wavefront.get_or_insert_with(|| Wavefront::new(self)), job)?)))
                .collect::<Option<Vec<_>>>()
        };
        let threads = (0..rayon::current_num_threads()).into_par_iter().with_max_len(1);
        let mut results: Vec<_> = threads.map(of_thread).collect::<Option<Vec<_>>>()?.into_iter().flatten().collect();
        results.sort_unstable_by_key(|(index, _)| *index);
        Some(results.into_iter().map(|(_, result)| result).collect())
    }
}

impl<L: Wide> Processor for Crew<'_, L> {
    fn serve(&self, requests: &[Request], shift: f64) -> Option<Vec<Vec4>> {
        let mut setup = Setup { specks: None, ..*self.setup };
        setup.lens.middle = setup.lens.middle.map(|middle| middle + shift);
        Some(Crew { setup: &setup, ..*self }.map(requests.chunks(WAVE / 4), Wavefront::serve)?.concat())
    }

    fn first_media(&self) -> (Vec<Medium>, u32) {
        let wavefront = Wavefront::new(*self);
        (wavefront.media.iter().collect(), wavefront.camera_medium)
    }
}

/// The queues of all the stages.
pub struct Wavefront<'w, L: Wide> {
    pub lanes: L,
    pub shot: &'w Shot<'w>,
    pub setup: &'w Setup<'w>,
    pub foresight: Foresight<'w>,
    pub task: Task,
    pub traversal: Traversal<L>,
    pub waiting: Waiting,
    /// These three are taken out while their stages run.
    pub intersections: Option<Box<Intersections>>,
    pub inspector: Option<Box<Inspector>>,
    pub follower: Option<Box<Follower>>,
    pub shadows: ShadowQueue,
    pub media: Media,
    pub camera_medium: u32,
    pub buffer: SampleBuffer,
    /// How many it has traced.
    pub rays: u64,
    stop: &'w AtomicBool,
}

impl<'w, L: Wide> Wavefront<'w, L> {
    fn new(Crew { lanes, shot, setup, foresight, stop }: Crew<'w, L>) -> Self {
        let mut wavefront = Self {
            lanes,
            shot,
            setup,
            foresight,
            task: Task::Picture,
            traversal: Traversal::new(lanes),
            waiting: Waiting::default(),
            intersections: None,
            inspector: None,
            follower: None,
            shadows: ShadowQueue::default(),
            media: Media::default(),
            camera_medium: super::medium::AIR,
            buffer: SampleBuffer::default(),
            rays: 0,
            stop,
        };
        if shot.world.parts.has_glass {
            wavefront.camera_medium = wavefront.media_at(&[shot.camera.position])[0];
            wavefront.media.keep_all();
        }
        wavefront
    }

    /// Once it is, the stages hurry to their end, and their results are of no use.
    #[inline(always)]
    pub fn is_stopped(&self) -> bool {
        self.stop.load(Relaxed)
    }

    /// Adds samples until the tile has `samples`. If the render is stopped, it leaves the tile as it was and gives `None`,
    /// and is of no more use.
    pub fn expose(&mut self, tile: &mut Tile, samples: u32) -> Option<()> {
        if let Some(specks) = self.setup.specks.as_ref().filter(|_| tile.samples == 0 && samples == antialias::MANY) {
            let mut antialiasing = Antialiasing::new(self.shot, tile, specks);
            while !antialiasing.requests.is_empty() {
                antialiasing.take(&self.serve(&antialiasing.requests)?);
            }
            tile.sums = antialiasing.sums(tile).into();
            tile.samples = samples;
            return Some(());
        }
        let pixels = Request::covering(tile.left as i32, tile.top as i32, tile.width, tile.height);
        let mut sums = tile.sums.to_vec();
        let mut guides = tile.guides.clone();
        sums.resize(pixels.len(), Vec4::ZERO);
        guides.resize(if self.shot.settings.is_guided() { pixels.len() } else { 0 }, Guide::default());
        // Under `whitted`, a sample's sum depends on which are traced with it. Those of one index are always the same.
        const { assert!((TILE * TILE) as usize <= MOST_REQUESTS) };
        let abreast = if self.shot.settings.method == Method::Path { ABREAST } else { 1 };
        let mut requests = Vec::new();
        for first in (tile.samples..samples).step_by(abreast as usize) {
            let indices = first..samples.min(first + abreast);
            for pixels in pixels.chunks(MOST_REQUESTS / indices.len()) {
                requests.clear();
                for pixel in pixels {
                    requests.extend(indices.clone().map(|index| Request { index, ..*pixel }));
                }
                self.serve_together(&requests)?;
                let taken = self.buffer.samples.chunks_exact(indices.len());
                for (pixel, samples) in pixels.iter().zip(taken.clone()) {
                    let sum = &mut sums[pixel.place as usize];
                    *sum = samples.iter().fold(*sum, |sum, sample| sum + *sample);
                }
                for ((pixel, own), samples) in
                    pixels.iter().zip(self.buffer.guides.chunks_exact(indices.len())).zip(taken)
                {
                    let sum = &mut guides[pixel.place as usize];
                    *sum = own.iter().zip(samples).fold(*sum, |sum, (guide, sample)| sum.with(guide, *sample));
                }
            }
        }
        tile.samples = samples;
        tile.sums = sums.into();
        tile.guides = guides;
        Some(())
    }

    /// A sample for each request, unless the render is stopped.
    pub fn serve(&mut self, requests: &[Request]) -> Option<Vec<Vec4>> {
        let mut samples = Vec::with_capacity(requests.len());
        for requests in requests.chunks(MOST_REQUESTS) {
            self.serve_together(requests)?;
            samples.extend(&self.buffer.samples);
        }
        Some(samples)
    }

    /// Leaves a sample for each request in the buffer.
    fn serve_together(&mut self, requests: &[Request]) -> Option<()> {
        let settings = self.shot.settings;
        self.buffer.reset(requests.len(), settings.is_guided(), self.shot.world.parts.has_catchers);
        self.media.forget();
        self.trace_paths(requests)?;
        self.buffer.finish(settings.clamp.filter(|_| !settings.method.is_data()));
        Some(())
    }

    /// Takes the waiting paths, and a new one for each request, through the stages to their ends.
    pub(super) fn trace_paths(&mut self, requests: &[Request]) -> Option<()> {
        let mut fresh = requests.chunks(WAVE).zip((0..).step_by(WAVE));
        loop {
            let mut wave = match self.waiting.take_full() {
                Some(full) => full,
                None if let Some((requests, first_slot)) = fresh.next() => {
                    let mut wave = self.waiting.take_empty();
                    self.start_paths(requests, first_slot, &mut wave);
                    wave
                }
                None => self.waiting.take_open(),
            };
            let is_over = wave.count == 0;
            if !is_over {
                self.intersect(&mut wave);
                self.trace_shadows();
            }
            self.waiting.give_back(wave);
            if self.is_stopped() {
                return None;
            }
            if is_over {
                break;
            }
        }
        if self.buffer.is_overspent {
            self.shot.world.parts.overruns.surfaces.store(true, Relaxed);
        }
        Some(())
    }
}
