//! The stages as one shader, in which an invocation takes some samples of one pixel, path after path.
//!
//! A turn of its loop traces a ray, shades the hit and traces the shadow rays from there. When a sample has no path left,
//! the next one begins in the next turn, so that the invocations of a group stay busy though their paths differ in length.
//! Nothing is shared between invocations, so the sums are the same on every run.

mod batches;
mod lists;
mod media;
mod sample;
mod shadows;

pub use batches::{Dispatcher, Run};
pub use lists::Capacities;

use super::boundary::Boundary;
use super::medium::Medium;
use super::path::Path;
use super::stages::{Queues, Stages};
use super::surface::Arrival;
use super::wavefront::{Foresight, Request, Setup};
use super::{Projection, Shot};
use crate::tracer::lanes::{Heap, Lanes, Obstacle, Ray, Recording, Terms, Variable, Wgsl, Word, until_none, when};
use crate::tracer::materials::AnyBsdf;
use crate::tracer::world::{Hit, Quest, SurfaceHit};
use glam::Vec4;
use lists::Lists;

/// A shot, with all that is known for one epoch of its samples.
pub struct Pass<'w> {
    pub shot: &'w Shot<'w>,
    pub(super) setup: &'w Setup<'w>,
    pub(super) foresight: Foresight<'w>,
    /// The first sample of the epoch.
    pub epoch: u32,
    pub(super) processor: &'w dyn Processor,
}

/// What the processor does for a pass that is rendered elsewhere.
pub trait Processor {
    /// A sample for each request, of a picture that is shifted by so many pixels; unless the render is stopped.
    fn serve(&self, requests: &[Request], shift: f64) -> Option<Vec<Vec4>>;

    /// The media that every sample starts with, and the number of the camera's.
    fn first_media(&self) -> (Vec<Medium>, u32);
}

impl Pass<'_> {
    /// The outputs of an invocation: the sum of its samples and, if the film takes them, the two sums of the guides.
    pub fn outputs(&self) -> usize {
        if self.shot.settings.is_guided() { 3 } else { 1 }
    }

    /// The processor's own values of the first samples of some runs, as [`Processor::serve`] gives them.
    pub fn on_processor(&self, runs: &[Run], shift: f64) -> Option<Vec<Vec4>> {
        let request = |&[x, y, index, _]: &Run| Request { x: x as i32, y: y as i32, index, place: 0 };
        self.processor.serve(&runs.iter().map(request).collect::<Vec<_>>(), shift)
    }

    /// The shader whose invocations each take a [`Run`], and add its samples to their outputs, as [`Wgsl::record`] gives it.
    pub fn record(
        &self,
        heap: &mut Heap,
        capacities: Capacities,
        terms: &Terms,
    ) -> Result<Option<Recording>, Obstacle> {
        let (media, camera_medium) = self.processor.first_media();
        Wgsl::record(heap, capacities.stack, terms, || {
            let mut lists = Lists::new(self, capacities, &media);
            let Self { shot, setup, foresight, .. } = *self;
            Stages { lanes: Wgsl, shot, setup, foresight, queues: &mut lists }
                .run(camera_medium, self.outputs() as u32);
        })
    }
}

impl Stages<'_, '_, Wgsl, Lists> {
    fn run(&mut self, camera_medium: u32, outputs: u32) {
        let [x, y, first, count]: [Word<Wgsl>; 4] = Wgsl.input();
        let totals = sample::Totals::load(outputs);
        let index = Variable::new(first);
        let is_idle = Variable::new(Wgsl.mask(true));
        until_none!(count.ne(0), &mut (), |(), _| {
            when!(is_idle.get(), self.begin_sample([x, y, index.get()], camera_medium));
            let (ray, path) = self.queues.take_path();
            self.follow_path(ray, path);
            self.trace_shadows();
            is_idle.set(!self.queues.bring_up_path());
            when!(is_idle.get(), {
                totals.add(&self.queues.sample, self.shot.settings);
                index.update(|index| index + 1);
            });
            index.get().ne(first + count)
        });
        totals.store();
    }

    fn begin_sample(&mut self, request: [Word<Wgsl>; 3], camera_medium: u32) {
        self.queues.begin_sample();
        let (ray, mut path) = self.start_path(request, Wgsl.word(0), Wgsl.given(camera_medium));
        if self.shot.camera.settings.projection == Projection::Orthographic && self.shot.world.parts.has_glass {
            path.medium = self.medium_at(ray.origin);
        }
        self.queues.push(&ray, &path, Wgsl.mask(true));
    }

    fn follow_path(&mut self, ray: Ray<Wgsl>, mut path: Path<Wgsl>) {
        let parts = &self.shot.world.parts;
        let yes = Wgsl.mask(true);
        let (hit, beyond) = self.intersect(ray, &path);
        let mut goes_on = yes;
        if self.has_media() {
            let outcome = self.fly(&ray, &mut path, &hit, yes);
            when!(outcome.scatters, self.scatter_in_medium(&outcome.scattering, yes));
            goes_on = outcome.goes_on;
        }
        when!(goes_on & !hit.exists(), self.escape(&ray, &path, yes));
        when!(goes_on & hit.exists(), {
            let mut arrival = Arrival { ray, path, hit, material: parts.materials_of(&hit, yes), beyond };
            let mut surface = SurfaceHit::blank(Wgsl);
            self.arrive(&mut arrival, &mut surface, yes);
            self.respond_by_layers(&mut arrival, (&mut surface, &mut AnyBsdf::blank(Wgsl)), yes);
        });
    }

    /// The hit that shows, and the medium behind its rivals.
    fn intersect(&mut self, ray: Ray<Wgsl>, path: &Path<Wgsl>) -> (Hit<Wgsl>, Word<Wgsl>) {
        let parts = &self.shot.world.parts;
        let mut quest = Quest::closest(path.reach(Wgsl.given(self.shot.camera.settings.far)));
        quest.kind = path.ray_kind();
        if parts.has_veils {
            quest.word = path.ceiling;
        }
        if !parts.has_glass {
            return (self.shot.world.trace_recorded(ray, quest).hit, path.medium);
        }
        let mut state = (quest, Hit::none(Wgsl), path.medium);
        until_none!(Wgsl.mask(true), &mut state, |(quest, shown, beyond), _| {
            let hit = self.shot.world.trace_recorded(ray, *quest).hit;
            when!(shown.exists() & hit.exists(), beyond, |beyond| {
                *beyond = self.cross_boundary_of(*beyond, &Boundary::of(parts, &ray, &hit, Wgsl.mask(true)));
            });
            *shown = shown.exists().select(*shown, hit);
            *quest = Quest::rival_of(&ray, &hit);
            hit.is_tied_glass()
        });
        (state.1, state.2)
    }

    fn cross_boundary_of(&mut self, from: Word<Wgsl>, boundary: &Boundary<Wgsl>) -> Word<Wgsl> {
        self.queues.cross(from, boundary.glass(), boundary.is_entering, boundary.has_inside())
    }
}
