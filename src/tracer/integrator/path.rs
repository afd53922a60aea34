//! What a path carries from surface to surface, and the queues in which paths wait.

use super::sampler::Sampler;
use crate::tracer::bvh::Packet;
use crate::tracer::lanes::{
    Color, Columns, Double, Float, Lanes, Mask, Point, Ray, Vector, WAVE, Wide, Word, branch, kernel, record,
};
use crate::tracer::lights::{Emitters, Site};
use crate::tracer::sampling::mis_weight;
use crate::tracer::world::{Hit, RayKind};

record! {
    pub struct Path {
        /// The share of the light along it that reaches the pixel.
        pub throughput: Color<L>,
        /// What that is multiplied by at the next surface that takes light, and at the one after. Until then, a path shares
        /// what it finds with the scouts of [`super::guiding`]; and a scout, for which one of these is 0, ends there.
        pub boosts: [Float<L>; 2],
        pub sampler: Sampler<L>,
        /// The glasses that it is in, as [`super::medium::Media`] numbers them.
        pub medium: Word<L>,
        /// Where in the sample buffer its light goes.
        pub slot: Word<L>,
        /// How many surfaces were shaded before it.
        pub depth: Word<L>,
        /// Whether all of those were perfect mirrors or clear glass.
        pub is_sharp: Mask<L>,
        /// Whether lights that have a size show to it. A probe sees no lamp until it has come through glass.
        pub sees_lights: Mask<L>,
        /// Whether it was mirrored by a surface that has shown the lights as highlights.
        pub is_highlighted: Mask<L>,
        /// A [`Claim`].
        pub claim: Word<L>,
        pub origin: Origin<L>,
        /// If its ray is traced again for what lies under a gap: the rank of that gap.
        pub ceiling: Word<L>,
        /// Once glass has split it into one wavelength: as [`crate::tracer::materials::dispersion::wavelength`] gives. It is 0
        /// while it is white.
        pub shift: Float<L>,
    }

    /// The surface that a ray gathers light for. MIS needs it, to tell how likely the lights' own samples were to find
    /// what the ray does.
    pub struct Origin {
        /// The normal by which lamps were picked there.
        pub horizon: Vector<L>,
        /// The density with which the direction was drawn, or 0 if no lamp's sample could have found that.
        pub pdf: Float<L>,
        /// How far behind the ray's start the surface appears, through glass, mirrors and gaps.
        pub behind: Float<L>,
    }
}

/// Which light a path may take, where [`super::caustics`] are found in other ways. A probe's claim names its one lamp: the
/// sky, a light, or else the owner of an emitter.
pub struct Claim;

impl Claim {
    /// All that it finds.
    pub const FREE: u32 = u32::MAX;
    /// All but what small lamps give it through glass or off mirrors, which its last surface has gathered already.
    pub const NO_CAUSTICS: u32 = u32::MAX - 1;
    /// Likewise, once it has come off a polished surface that is no delta.
    pub const IN_CAUSTIC: u32 = u32::MAX - 2;
    /// As `NO_CAUSTICS`, but for the light that comes by delta lobes alone. A polished surface gathers no other, since it
    /// would show the photons of a broad caustic as blotches.
    pub const NO_SHARP_CAUSTICS: u32 = u32::MAX - 3;
    pub const SKY: u32 = u32::MAX - 4;
    /// Is added to the index of a light.
    pub const LIGHT: u32 = 1 << 31;
}

impl<L: Lanes> Path<L> {
    /// One that has met nothing yet.
    #[inline(always)]
    pub fn new(sampler: Sampler<L>, slot: Word<L>, medium: Word<L>) -> Self {
        let lanes = slot.lanes();
        Self {
            throughput: Color::even(lanes.float(1.0)),
            boosts: [lanes.float(1.0); 2],
            sampler,
            medium,
            slot,
            depth: lanes.word(0),
            is_sharp: lanes.mask(true),
            sees_lights: lanes.mask(false),
            is_highlighted: lanes.mask(false),
            claim: lanes.word(Claim::FREE),
            origin: Origin::none(lanes),
            ceiling: lanes.word(Hit::NO_CEILING),
            shift: lanes.float(0.0),
        }
    }

    /// How far its ray looks, if those of the camera end at `far`.
    #[inline(always)]
    pub fn reach(&self, far: Double<L>) -> Double<L> {
        self.depth.eq(0).select(far - self.origin.behind.widen(), f64::INFINITY)
    }

    /// The [`RayKind`] of its ray. A narrow lobe shows things as a mirror does, and a broad one only gathers their light.
    #[inline(always)]
    pub fn ray_kind(&self) -> Word<L> {
        let lanes = self.slot.lanes();
        let is_gathering = self.is_probe() | !self.is_sharp & self.origin.pdf.lt(1.0);
        let later = is_gathering.select(lanes.word(RayKind::LIGHT), RayKind::PLAIN);
        self.depth.eq(0).select(lanes.word(RayKind::CAMERA), later)
    }

    #[inline(always)]
    pub fn is_probe(&self) -> Mask<L> {
        self.claim.lt(Claim::NO_SHARP_CAUSTICS)
    }

    #[inline(always)]
    pub fn is_scout(&self) -> Mask<L> {
        self.boosts[0].min(self.boosts[1]).eq(0.0)
    }

    /// The brightest channel of its throughput, once it shares nothing with scouts.
    #[inline(always)]
    pub fn promise(&self) -> Float<L> {
        self.throughput.max_element() * self.boosts[0] * self.boosts[1]
    }

    /// The MIS weight of an emitter that its ray has found, beside that emitter's own samples from the vertex before. The
    /// emitter is given by its owner, with its normal and its distance along the ray.
    #[inline(always)]
    pub fn share_of_emitter(
        &self,
        emitters: &Emitters,
        ray: &Ray<L>,
        (owner, normal, distance): (Word<L>, Point<L>, Double<L>),
        active: Mask<L>,
    ) -> Float<L> {
        let (emitter, is_shared) = emitters.of_owners(owner, active & self.origin.pdf.gt(0.0));
        branch!(is_shared, active.lanes().float(1.0), {
            let site = self.origin.site(ray);
            let distance = distance + self.origin.behind.widen();
            let pdf = emitters.pdf(emitter, &site, [ray.direction, normal], distance, is_shared);
            mis_weight(self.origin.pdf, pdf * emitters.tree.frequency(emitter, &site, self.depth - 1, is_shared))
        })
    }

    /// Whether the light of a small lamp at the end of its ray would be a caustic that has been gathered already.
    #[inline(always)]
    pub fn leaves_caustics(&self) -> Mask<L> {
        let has_gathered = self.claim.eq(Claim::NO_CAUSTICS) | self.claim.eq(Claim::NO_SHARP_CAUSTICS);
        self.claim.eq(Claim::IN_CAUSTIC) | has_gathered & self.origin.pdf.eq(0.0)
    }

    /// Whether an earlier surface has gathered all the caustics that come along its ray.
    #[inline(always)]
    pub fn has_caustics(&self) -> Mask<L> {
        self.claim.eq(Claim::IN_CAUSTIC) | self.claim.eq(Claim::NO_CAUSTICS)
    }
}

impl<L: Lanes> Origin<L> {
    /// That of a ray from the camera.
    #[inline(always)]
    pub fn none(lanes: L) -> Self {
        let zero = lanes.float(0.0);
        Self { horizon: Vector::even(zero), pdf: zero, behind: zero }
    }

    /// The surface, as the lamps saw it.
    #[inline(always)]
    pub fn site(&self, ray: &Ray<L>) -> Site<L> {
        Site { position: ray.at(-self.behind.widen()), normal: self.horizon }
    }
}

/// A wave of paths, each with its next ray.
#[derive(Default)]
pub struct PathQueue {
    pub rays: Columns<Ray>,
    pub paths: Columns<Path>,
    pub count: usize,
}

impl PathQueue {
    /// Adds the lanes that are on. They must fit.
    #[inline(always)]
    pub fn push<L: Wide>(&mut self, ray: &Ray<L>, path: &Path<L>, mask: Mask<L>) {
        kernel!(mask.lanes(), {
            self.rays.pack(self.count, *ray, mask);
            self.paths.pack(self.count, *path, mask);
            self.count += mask.count();
        });
    }

    pub fn packets<L: Wide>(&self) -> Vec<Packet> {
        Packet::covering::<L>(self.count).collect()
    }
}

/// The paths that wait their turn, in waves.
#[derive(Default)]
pub struct Waiting {
    open: PathQueue,
    full: Vec<PathQueue>,
    spare: Vec<PathQueue>,
}

impl Waiting {
    #[inline(always)]
    pub fn push<L: Wide>(&mut self, ray: &Ray<L>, path: &Path<L>, mask: Mask<L>) {
        if !mask.any() {
            return;
        }
        if self.open.count + mask.count() > WAVE {
            let full = self.take_open();
            self.full.push(full);
        }
        self.open.push(ray, path, mask);
    }

    /// The newest full wave. Taking that first keeps the branches of many mirrors from piling up.
    pub fn take_full(&mut self) -> Option<PathQueue> {
        self.full.pop()
    }

    /// The wave that is being filled, which may be empty.
    #[inline(never)]
    pub fn take_open(&mut self) -> PathQueue {
        let empty = self.take_empty();
        std::mem::replace(&mut self.open, empty)
    }

    pub fn take_empty(&mut self) -> PathQueue {
        self.spare.pop().unwrap_or_default()
    }

    pub fn give_back(&mut self, queue: PathQueue) {
        self.spare.push(PathQueue { count: 0, ..queue });
    }
}
