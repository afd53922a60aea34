//! The stages that every device shares, and the queues that each has of its own.

use super::Method;
use super::Shot;
use super::catching::CatcherSlots;
use super::medium::{AIR, Medium};
use super::path::Path;
use super::shadow::Shadow;
use super::surface::Vertex;
use super::wavefront::{Foresight, Setup, Task, Wavefront};
use crate::tracer::lanes::{Color, Double, Float, Lanes, Mask, Ray, Vector, Wide, Word, branch, kernel};
use crate::tracer::shapes::Search;
use crate::tracer::world::{Hit, Parts, Sweeper};

/// Where the stages leave what they find: light in the slots of samples, and rays to be traced. Only the lanes that are
/// on in a mask count.
pub trait Queues<L: Lanes>: Sweeper<L> {
    /// Adds light to slots, and `cover` to the share of their samples that hit something.
    fn add_covering(&mut self, slots: Word<L>, light: Color<L>, cover: Float<L>, mask: Mask<L>);

    #[inline(always)]
    fn add(&mut self, slots: Word<L>, light: Color<L>, mask: Mask<L>) {
        self.add_covering(slots, light, light.lanes().float(0.0), mask);
    }

    /// Counts a light that is seen in a mirror as a part of the albedo behind it.
    fn note_glint(&mut self, slots: Word<L>, light: Color<L>, mask: Mask<L>);

    /// Gives the albedo, the normal and the distance of a surface to the slots that have none yet.
    fn note_guide(&mut self, slots: Word<L>, guide: (Color<L>, Vector<L>, Float<L>), mask: Mask<L>);

    /// Counts one more ray for each slot, and gives those that have not had too many.
    fn spend(&mut self, slots: Word<L>, mask: Mask<L>) -> Mask<L>;

    /// Which slots are the first of their samples.
    fn is_request(&self, slots: Word<L>) -> Mask<L>;

    fn catcher_slots(&self, requests: Word<L>) -> CatcherSlots<Word<L>>;

    /// Which paths have met nothing since they left the camera.
    #[inline(always)]
    fn is_from_camera(&self, path: &Path<L>) -> Mask<L> {
        path.depth.eq(0)
    }

    /// New slots, for second paths of the same samples.
    fn fork(&mut self, slots: Word<L>, mask: Mask<L>) -> Word<L>;

    fn push(&mut self, ray: &Ray<L>, path: &Path<L>, mask: Mask<L>);

    /// With the probe that goes on if the filter notes glass and the ray meets any.
    fn cast_shadows(
        &mut self,
        ray: Ray<L>,
        far: Double<L>,
        filter: Word<L>,
        shadow_and_probe: (Shadow<L>, Option<&Path<L>>),
        mask: Mask<L>,
    );

    fn medium(&self, medium: Word<L>, mask: Mask<L>) -> Medium<L>;

    /// Whether any medium may absorb.
    fn absorbs(&self) -> bool;

    /// What is left of some light after a distance.
    #[inline(always)]
    fn attenuate(&self, light: Color<L>, medium: Word<L>, distance: Double<L>, mask: Mask<L>) -> Color<L> {
        if !self.absorbs() {
            return light;
        }
        let is_in_glass = mask & medium.ne(AIR);
        branch!(is_in_glass, light, light * self.medium(medium, is_in_glass).transmittance(distance))
    }

    /// The media beyond a surface of a glass.
    fn cross(&mut self, from: Word<L>, glass: Medium<L>, is_entering: Mask<L>, mask: Mask<L>) -> Word<L>;

    #[inline(always)]
    fn carries_photons(&self) -> bool {
        false
    }

    /// Takes a vertex away from the later stages, if its paths are photons. Gives whether they are.
    #[inline(always)]
    fn divert(&mut self, _vertex: &mut Vertex<L>, _hit: &Hit<L>) -> bool {
        false
    }

    /// Where the way through a gap adds to [`super::path::Origin::behind`].
    #[inline(always)]
    fn counts_way(&self, path: &Path<L>) -> Mask<L> {
        path.slot.lanes().mask(true)
    }

    /// Says whether the paths that come next are the first that their rays have led to.
    #[inline(always)]
    fn expect_paths(&mut self, _are_first: bool) {}

    /// Is shown each bounce under `path`, and gives the slots that the paths go on with.
    #[inline(always)]
    fn note_bounce(&mut self, _ray: &Ray<L>, path: &Path<L>, _mask: Mask<L>) -> Word<L> {
        path.slot
    }
}

/// The stages from a hit or a miss to the next rays. Their methods are in the files that are named after them.
pub struct Stages<'q, 'w, L, Q> {
    pub lanes: L,
    pub shot: &'w Shot<'w>,
    pub setup: &'w Setup<'w>,
    pub foresight: Foresight<'w>,
    pub queues: &'q mut Q,
}

impl<L: Lanes, Q> Stages<'_, '_, L, Q> {
    #[inline(always)]
    pub fn is_path(&self) -> bool {
        self.shot.settings.method == Method::Path
    }

    /// The most surfaces that a path is shaded at.
    #[inline(always)]
    pub fn deepest(&self) -> Word<L> {
        self.lanes.given(self.setup.deepest)
    }
}

impl<'w, L: Wide> Wavefront<'w, L> {
    #[inline(always)]
    pub fn stages(&mut self) -> Stages<'_, 'w, L, Self> {
        Stages { lanes: self.lanes, shot: self.shot, setup: self.setup, foresight: self.foresight, queues: self }
    }
}

impl<L: Wide> Sweeper<L> for Wavefront<'_, L> {
    #[inline(always)]
    fn sweep(&mut self, parts: &Parts, solids: Word<L>, search: &Search<L>) -> (Double<L>, Mask<L>) {
        self.traversal.sweep(parts, solids, search)
    }
}

impl<L: Wide> Queues<L> for Wavefront<'_, L> {
    #[inline(always)]
    fn add_covering(&mut self, slots: Word<L>, light: Color<L>, cover: Float<L>, mask: Mask<L>) {
        self.buffer.add_covering(slots, light, cover, mask);
    }

    #[inline(always)]
    fn note_glint(&mut self, slots: Word<L>, light: Color<L>, mask: Mask<L>) {
        self.buffer.note_glint(slots, light, mask);
    }

    #[inline(always)]
    fn note_guide(&mut self, slots: Word<L>, guide: (Color<L>, Vector<L>, Float<L>), mask: Mask<L>) {
        self.buffer.note_guide(slots, guide, mask);
    }

    #[inline(always)]
    fn spend(&mut self, slots: Word<L>, mask: Mask<L>) -> Mask<L> {
        self.buffer.spend(slots, mask)
    }

    #[inline(always)]
    fn is_request(&self, slots: Word<L>) -> Mask<L> {
        self.buffer.is_request(slots)
    }

    #[inline(always)]
    fn catcher_slots(&self, requests: Word<L>) -> CatcherSlots<Word<L>> {
        self.buffer.catcher_slots(requests)
    }

    /// A trial has no slots for a catcher, and learns nothing from one.
    #[inline(always)]
    fn is_from_camera(&self, path: &Path<L>) -> Mask<L> {
        path.depth.eq(0) & self.lanes.mask(matches!(self.task, Task::Picture))
    }

    #[inline(always)]
    fn fork(&mut self, slots: Word<L>, mask: Mask<L>) -> Word<L> {
        self.buffer.fork(slots, mask)
    }

    #[inline(always)]
    fn push(&mut self, ray: &Ray<L>, path: &Path<L>, mask: Mask<L>) {
        self.waiting.push(ray, path, mask);
    }

    #[inline(always)]
    fn cast_shadows(
        &mut self,
        ray: Ray<L>,
        far: Double<L>,
        filter: Word<L>,
        shadow_and_probe: (Shadow<L>, Option<&Path<L>>),
        mask: Mask<L>,
    ) {
        self.queue_shadows(ray, far, filter, shadow_and_probe, mask);
    }

    #[inline(always)]
    fn medium(&self, medium: Word<L>, mask: Mask<L>) -> Medium<L> {
        self.media.get(medium, mask)
    }

    #[inline(always)]
    fn absorbs(&self) -> bool {
        self.media.absorbs
    }

    #[inline(always)]
    fn cross(&mut self, from: Word<L>, glass: Medium<L>, is_entering: Mask<L>, mask: Mask<L>) -> Word<L> {
        self.media.cross_batch(from, glass, is_entering, mask)
    }

    #[inline(always)]
    fn carries_photons(&self) -> bool {
        matches!(self.task, Task::Photons(_))
    }

    #[inline(always)]
    fn divert(&mut self, vertex: &mut Vertex<L>, hit: &Hit<L>) -> bool {
        let are_photons = self.carries_photons();
        if are_photons {
            kernel!(self.lanes, self.carry_photons(vertex, hit));
        }
        are_photons
    }

    /// A photon counts its way only until its light is spread.
    #[inline(always)]
    fn counts_way(&self, path: &Path<L>) -> Mask<L> {
        path.origin.pdf.eq(0.0) | self.lanes.mask(!self.carries_photons())
    }

    #[inline(always)]
    fn note_bounce(&mut self, ray: &Ray<L>, path: &Path<L>, mask: Mask<L>) -> Word<L> {
        let Task::Trial(..) = self.task else { return path.slot };
        kernel!(self.lanes, self.note_bounces(ray, path, mask))
    }
}
