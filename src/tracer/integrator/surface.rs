//! What paths meet at a surface: its shape, its BSDF, the medium behind it, and its own light.

use super::Method;
use super::free_flight::Haze;
use super::path::{Claim, Origin, Path};
use super::stages::{Queues, Stages};
use crate::tracer::film::Pass;
use crate::tracer::lanes::{Color, Float, Lanes, Mask, Point, Ray, Vector, Word, branch, kernel, record, when};
use crate::tracer::materials::{AnyBsdf, Flags, Frame, MaterialId};
use crate::tracer::sampling::stir;
use crate::tracer::shapes::Device;
use crate::tracer::world::{Hit, Sight, SurfaceHit, tie};

/// From this depth on, a ray that a bent normal keeps inside glass may be going round in circles.
const TRAPPED: u32 = 8;
/// The footprint of a ray from a matte surface, in those of a pixel's first ray.
const DIFFUSE_FOOTPRINT: f32 = 8.0;

record! {
    /// A path that has hit something.
    pub struct Arrival {
        pub ray: Ray<L>,
        pub path: Path<L>,
        pub hit: Hit<L>,
        pub material: Word<L>,
        /// The medium on the far side of the surface.
        pub beyond: Word<L>,
    }
}

/// Room for what is worked out at a batch of hits.
pub struct Shading<L: Lanes> {
    surface: SurfaceHit<L>,
    bsdf: AnyBsdf<L>,
}

impl<L: Lanes> Shading<L> {
    #[inline(always)]
    pub fn blank(lanes: L) -> Self {
        Self { surface: SurfaceHit::blank(lanes), bsdf: AnyBsdf::blank(lanes) }
    }
}

/// A batch of paths at surfaces whose materials are of one kind.
pub struct Vertex<'a, L: Lanes> {
    pub ray: &'a Ray<L>,
    pub path: &'a mut Path<L>,
    pub surface: &'a SurfaceHit<L>,
    pub bsdf: &'a AnyBsdf<L>,
    pub flags: Flags,
    pub frame: Frame<L>,
    /// From the surface to just clear of it, on the side that the path came from.
    pub offset: Point<L>,
    pub beyond: Word<L>,
    pub live: Mask<L>,
    /// At a shadow catcher: the slots that take the lights' samples as if nothing were in their way.
    pub unshadowed: Option<Word<L>>,
    /// If it is a collision in a medium, and no surface.
    pub haze: Option<Haze<L>>,
}

impl<L: Lanes> Vertex<'_, L> {
    /// Where a ray starts: just clear of the surface, on the side that the path came from or on the other.
    #[inline(always)]
    pub fn start(&self, is_beyond: Mask<L>) -> Point<L> {
        self.surface.position + is_beyond.select(-self.offset, self.offset)
    }

    /// The ray that leaves in a sampled direction. A smoothed or bumped normal may send it to the wrong side of the true
    /// surface. It is then mirrored in that, so that its light is neither lost nor let through.
    #[inline(always)]
    pub fn leaving(&self, direction: Vector<L>, is_beyond: Mask<L>) -> Ray<L> {
        let direction = branch!(self.surface.is_bent, direction, {
            let normal = self.surface.normal.narrow();
            let normal = (self.frame.is_outside ^ is_beyond).select(normal, -normal);
            direction - normal * (2.0 * direction.dot(normal).min(0.0))
        });
        Ray { origin: self.start(is_beyond), direction: direction.widen() }
    }

    /// Bent normals can focus rays into orbits of total reflection, whose light would be lost. A true sphere has such
    /// orbits too. So the two normals take turns by chance, and neither's orbits last.
    #[inline(always)]
    pub(super) fn free_trapped(&mut self) {
        let Frame { normal, view, ior_ratio, is_outside, .. } = self.frame;
        let is_total = (ior_ratio.square() * (1.0 - self.frame.cosine().square())).ge(1.0);
        let is_trapped = self.surface.is_bent & is_total & !self.path.depth.lt(TRAPPED);
        self.frame.normal = branch!(is_trapped, normal, {
            let outward = self.surface.normal.narrow();
            let is_true = stir(view.x.to_bits() + self.path.depth).has(1);
            is_true.select(is_outside.select(outward, -outward), normal)
        });
    }

    /// Where it only passes caustics on to an earlier surface, which has gathered them from the photons.
    #[inline(always)]
    pub fn relays_caustics(&self) -> Mask<L> {
        self.path.has_caustics() & self.bsdf.is_polished(self.live.lanes())
    }

    /// The normal by which lamps are picked.
    #[inline(always)]
    pub fn horizon(&self) -> Vector<L> {
        self.live.lanes().mask(!self.flags.is_two_sided).select(self.frame.normal, 0.0)
    }

    /// The origin of rays that go on gathering light for an earlier surface. By the ratio of the indices of refraction,
    /// that surface appears nearer or farther.
    #[inline(always)]
    pub fn earlier_origin(&self, ior_ratio: Float<L>, is_through_glass: Mask<L>) -> Origin<L> {
        let Origin { horizon, pdf, behind } = self.path.origin;
        // Under `whitted` a lamp's own samples come through glass too, so the two still share its light.
        let is_shared = is_through_glass & self.live.lanes().mask(!self.frame.follows_diffuse);
        let behind = (behind + self.surface.distance.narrow()) / ior_ratio;
        Origin { horizon, pdf: is_shared.select(pdf, 0.0), behind: self.path.depth.ne(0).select(behind, 0.0) }
    }
}

impl<L: Device, Q: Queues<L>> Stages<'_, '_, L, Q> {
    /// Takes the live lanes, whose materials are of one class, through the stages that follow a hit.
    #[inline(always)]
    pub(super) fn shade(&mut self, class: u32, arrival: &mut Arrival<L>, live: Mask<L>, room: &mut Shading<L>) {
        kernel!(self.lanes, {
            self.arrive(arrival, &mut room.surface, live);
            let room = (&mut room.surface, &mut room.bsdf);
            if MaterialId::kind_of(class).flags().is_mix {
                kernel!(self.lanes, self.respond_by_layers(arrival, room, live));
            } else {
                self.respond(class, arrival, room, live);
            }
        })
    }

    /// Does what is the same for every material: works out the surface, and what has happened on the way there.
    #[inline(always)]
    pub(super) fn arrive(
        &mut self,
        Arrival { ray, path, hit, .. }: &mut Arrival<L>,
        surface: &mut SurfaceHit<L>,
        live: Mask<L>,
    ) {
        let parts = &self.shot.world.parts;
        let method = self.shot.settings.method;
        if method != Method::Data(Pass::Depth) || parts.has_veils || parts.materials.most_layers > 1 {
            parts.find_surface(surface, ray, hit, live);
        }
        surface.distance = hit.t;
        let mut is_new = live;
        if parts.has_veils || parts.has_catchers {
            surface.distance = hit.t + path.depth.eq(0).select(path.origin.behind, 0.0).widen();
        }
        if parts.has_veils {
            // A ray that is traced again has come this way already.
            is_new = live & path.ceiling.eq(Hit::NO_CEILING);
            path.ceiling = self.lanes.word(Hit::NO_CEILING);
        }
        if !method.is_data() {
            self.pass_lights(ray, path, hit.t, is_new);
            path.throughput = self.queues.attenuate(path.throughput, path.medium, hit.t, is_new);
        }
    }

    /// Does the rest, for materials of one class that are no mixes.
    #[inline(always)]
    pub(super) fn respond(
        &mut self,
        class: u32,
        arrival: &mut Arrival<L>,
        (surface, bsdf): (&mut SurfaceHit<L>, &mut AnyBsdf<L>),
        live: Mask<L>,
    ) {
        if MaterialId::kind_of(class).flags().is_gap {
            self.pass_gap(arrival, surface, live);
        } else if let Method::Data(pass) = self.shot.settings.method {
            self.measure(pass, class, arrival, surface, live);
        } else {
            kernel!(self.lanes, self.light_and_scatter(class, arrival, (surface, bsdf), live));
        }
    }

    /// What is seen by way of a rough surface gains nothing from fine detail, which is slow to read.
    #[inline(always)]
    fn sight<'r>(&'r self, ray: &'r Ray<L>, path: &Path<L>) -> Sight<'r, L> {
        let is_diffuse = path.origin.pdf.gt(0.0) & path.origin.pdf.lt(1.0);
        let rough = is_diffuse.select(self.lanes.float(DIFFUSE_FOOTPRINT.powi(-2)), 1.0);
        Sight { ray, cone: &self.setup.cone, samples: path.is_sharp.select(path.sampler.point.to_float() + 1.0, rough) }
    }

    /// Adds what a pass shows of a surface.
    #[inline(always)]
    fn measure(
        &mut self,
        pass: Pass,
        class: u32,
        Arrival { ray, path, material, hit, .. }: &Arrival<L>,
        surface: &SurfaceHit<L>,
        live: Mask<L>,
    ) {
        kernel!(self.lanes, {
            let value = match pass {
                Pass::Depth => Color::even(surface.distance.narrow()),
                Pass::Shape => {
                    let earlier_links = self.shot.world.parts.places.gather(hit.primitive, live);
                    Color::even((surface.owner() - earlier_links + 1).to_float())
                }
                Pass::Albedo | Pass::Normals => {
                    let (color, normal) =
                        self.shot.world.parts.find_color((class, *material, live), self.sight(ray, path), surface);
                    if pass == Pass::Albedo { color } else { (normal + 1.0) * 0.5 }
                }
            };
            self.queues.add(path.slot, value * path.throughput, live);
        })
    }

    #[inline(always)]
    fn light_and_scatter(
        &mut self,
        class: u32,
        Arrival { ray, path, hit, material, beyond }: &mut Arrival<L>,
        (surface, bsdf): (&mut SurfaceHit<L>, &mut AnyBsdf<L>),
        live: Mask<L>,
    ) {
        let lanes = self.lanes;
        let method = self.shot.settings.method;
        (surface.shading, surface.is_bent) =
            self.shot.world.parts.find_bsdf(bsdf, (class, *material, live), self.sight(ray, path), surface);
        let slope = ray.direction.dot(surface.normal);
        let mut vertex = Vertex {
            frame: frame(surface, bsdf, -ray.direction.narrow(), slope.narrow(), method == Method::Path),
            offset: clearance(ray, surface),
            flags: bsdf.kind().flags(),
            ray,
            path,
            surface,
            bsdf,
            beyond: *beyond,
            live,
            unshadowed: None,
            haze: None,
        };
        if let Some(interior) = bsdf.interior() {
            kernel!(lanes, self.cross_boundary(&mut vertex, hit, &interior));
        }
        if self.queues.divert(&mut vertex, hit) {
            return;
        }
        if vertex.flags.catches_shadows {
            self.catch_shadows(&mut vertex);
        }
        if self.shot.settings.is_guided() {
            when!(vertex.live & vertex.path.is_sharp, kernel!(lanes, self.note_guides(&vertex)));
        }
        if vertex.flags.glows {
            kernel!(lanes, self.add_emission(&vertex));
        }
        vertex.live = vertex.live & vertex.path.depth.lt(self.deepest());
        let probes = vertex.live & vertex.path.is_probe() & lanes.mask(self.foresight.caustics.is_some());
        if vertex.flags.transmits {
            when!(probes, kernel!(lanes, self.refract_probes(&vertex, probes)));
        }
        vertex.live = vertex.live & !probes;
        if vertex.flags.scatters {
            when!(vertex.live, self.scatter(&mut vertex));
        }
    }

    /// The denoiser's guides are those of the first surface that is no mirror or clear glass.
    #[inline(always)]
    fn note_guides(&mut self, Vertex { path, surface, bsdf, frame, live, .. }: &Vertex<L>) {
        let (albedo, has_one) = bsdf.albedo(frame);
        let guide = (albedo * path.throughput, frame.normal, surface.distance.narrow());
        self.queues.note_guide(path.slot, guide, *live & path.is_sharp & has_one);
    }

    /// Adds what the surfaces show by themselves. A lamp shares that with its own samples from the surface before.
    #[inline(always)]
    fn add_emission(&mut self, Vertex { ray, path, surface, bsdf, flags, frame, live, .. }: &Vertex<L>) {
        let Some(emission) = bsdf.emission(frame.is_outside) else { return };
        // A lamp that the last bounce finds belongs to the direct light of the last surface that is shaded.
        let is_shown = self.lanes.mask(flags.emits) | path.depth.lt(self.deepest());
        let mut active = *live & is_shown & emission.is_any();
        if !active.may_be_any() {
            return;
        }
        let in_doubt = active & (path.is_probe() | path.leaves_caustics());
        if let Some(caustics) = self.foresight.caustics.filter(|_| in_doubt.may_be_any()) {
            let emitters = &self.shot.world.lamps.emitters;
            let (index, is_lamp) = emitters.of_owners(surface.owner(), in_doubt & self.lanes.mask(flags.emits));
            let lamp = caustics.of_emitter(&self.lanes.gather(&emitters.all, index, is_lamp));
            active = active & caustics.admits(path, ray, is_lamp.select(lamp, Claim::FREE));
        }
        let mut light = path.throughput * emission;
        if flags.emits {
            light = light
                * path.share_of_emitter(
                    &self.shot.world.lamps.emitters,
                    ray,
                    (surface.owner(), surface.normal, surface.distance),
                    active,
                );
        }
        self.queues.add(path.slot, light, active);
    }
}

/// From a surface to just clear of it, on the side that the ray came from.
#[inline(always)]
pub(super) fn clearance<L: Lanes>(ray: &Ray<L>, surface: &SurfaceHit<L>) -> Point<L> {
    surface.normal * surface.error.copysign(-ray.direction.dot(surface.normal)) - retreat(ray, surface)
}

/// In 32 bits, a hit in a corner often lies behind the other wall, where a step along its own normal would leave it. The way
/// that the ray came is clear of both.
#[inline(always)]
fn retreat<L: Lanes>(ray: &Ray<L>, surface: &SurfaceHit<L>) -> Point<L> {
    if !L::IS_NARROW {
        return Point::even(surface.distance.constant(0.0));
    }
    let doubt = surface.distance * (2.0 * tie::<L>()) + ray.origin.magnitude() * L::ROUNDING;
    ray.direction * doubt.min(surface.distance * 0.5)
}

/// `slope` is the dot product of the ray's direction and the true normal.
#[inline(always)]
fn frame<L: Lanes>(
    surface: &SurfaceHit<L>,
    bsdf: &AnyBsdf<L>,
    view: Vector<L>,
    slope: Float<L>,
    follows_diffuse: bool,
) -> Frame<L> {
    let side = -slope.sign();
    let normal = surface.shading * side;
    // A smoothed or bumped normal may turn away from the viewer, and is tipped back. At about half of the true cosine, the
    // mirrored ray just clears the true surface.
    let flags = bsdf.kind().flags();
    let least = if flags.has_fresnel { slope.abs() * 0.5 } else { slope.abs().min(0.01) };
    let cosine = normal.dot(view);
    let normal = branch!(surface.is_bent & cosine.lt(least), normal, {
        let sideways = (normal - view * cosine).normalize_or(view);
        // In glass a ray that only just cleared the surface would creep along it for good, so it is tipped as far again.
        let cosine = if flags.transmits { (2.0 * least - cosine).min(1.0) } else { least };
        (sideways * (1.0 - cosine.square()).sqrt() + view * cosine).normalize()
    });
    let one = side.constant(1.0);
    Frame { normal, view, ior_ratio: one, gain: one, is_outside: side.gt(0.0), follows_diffuse }
}
