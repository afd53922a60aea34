//! What happens to a path between two surfaces: in fog, in volumes, and under the skin of wax.
//!
//! A path that the camera sees sharply goes both ways: on to its surface, dimmed, and from a collision. Thin fog would
//! otherwise be met by few samples, and be noisy. Any other path goes one way, by chance. `whitted` always goes both, and
//! ends at the collision.

use super::medium::AIR;
use super::path::Path;
use super::sampler::Sampler;
use super::scatter::FAINT;
use super::shadow::{SKY, Shadow};
use super::stages::{Queues, Stages};
use super::surface::Vertex;
use crate::tracer::lanes::series::exp2;
use crate::tracer::lanes::{Color, Double, Float, Lanes, Mask, Point, Ray, branch, by_axis, kernel, record, when};
use crate::tracer::materials::{AnyBsdf, Frame, Phase};
use crate::tracer::shapes::Device;
use crate::tracer::world::{Dice, Hit, NONE, Passage, RayKind, SurfaceHit, Tracking, depth_of};
use std::f32::consts::LOG2_E;

/// Under `path`, the way on to a surface is given up by chance where less than this gets through.
const DIM: f32 = 0.2;
/// Likewise a collision behind glass or in a mirror, where it has less than this share of the pixel.
const WISP: f32 = 0.01;
const LEAST_CHANCE: f32 = 0.03;
/// Under a skin, a lamp that lies deeper than this is not worth a ray.
const OPAQUE: f32 = 14.0;

record! {
    /// A path at a collision.
    pub struct Scattering {
        /// The ray that has led there, and how far.
        pub ray: Ray<L>,
        pub t: Double<L>,
        pub path: Path<L>,
        pub phase: Phase<L>,
        pub haze: Haze<L>,
    }

    /// What a vertex in a medium has beside a surface's.
    pub struct Haze {
        /// The medium's density, where [`super::halo`] shares the light of near lamps; and elsewhere 0.
        pub density: Float<L>,
        /// Where it is the halo's own vertex.
        pub is_halo: Mask<L>,
        /// Where [`super::shafts`] has taken the light of the suns.
        pub has_shafts: Mask<L>,
        /// Where it is a step of a walk under a skin, which no light from outside reaches straight.
        pub is_buried: Mask<L>,
    }
}

/// What a flight has made of some paths.
pub struct Outcome<L: Lanes> {
    /// The paths that go on to their hits, or escape.
    pub goes_on: Mask<L>,
    pub scattering: Scattering<L>,
    pub scatters: Mask<L>,
}

record! {
    /// What the throughput is multiplied by on each of the two ways.
    struct Ways {
        onward: Color<L>,
        scattered: Color<L>,
        t: Double<L>,
        phase: Phase<L>,
        haze: Haze<L>,
    }
}

impl<L: Lanes> Haze<L> {
    /// That of a collision in the air which takes all the light itself.
    #[inline(always)]
    pub(super) fn plain(lanes: L) -> Self {
        let no = lanes.mask(false);
        Self { density: lanes.float(0.0), is_halo: no, has_shafts: no, is_buried: no }
    }
}

impl<L: Device, Q: Queues<L>> Stages<'_, '_, L, Q> {
    #[inline(always)]
    pub(super) fn has_media(&self) -> bool {
        let world = self.shot.world;
        !self.shot.settings.method.is_data() && (world.has_air() || world.parts.has_turbid && self.is_path())
    }

    /// Takes the live paths as far as their hits, or to a collision before those.
    #[inline(always)]
    pub(super) fn fly(&mut self, ray: &Ray<L>, path: &mut Path<L>, hit: &Hit<L>, live: Mask<L>) -> Outcome<L> {
        let lanes = self.lanes;
        let world = self.shot.world;
        // A ray that is traced again has come this way already.
        let active = live & path.ceiling.eq(Hit::NO_CEILING);
        let far = hit.t.min(path.reach(lanes.given(self.shot.camera.settings.far)));
        let u = path.sampler.draw(active);
        let white = Color::even(lanes.float(1.0));
        let zero = lanes.float(0.0);
        let mut ways = Ways {
            onward: white,
            scattered: white * zero,
            t: far,
            phase: Phase::of(white, zero),
            haze: Haze::plain(lanes),
        };
        let mut is_buried = lanes.mask(false);
        let mut glass = lanes.word(NONE);
        if world.parts.has_glass {
            let medium = self.queues.medium(path.medium, active);
            glass = medium.owner;
            is_buried = active & medium.scattering.is_any() & (hit.exists() | medium.is_endless);
            is_buried = is_buried & lanes.mask(world.parts.has_turbid);
            when!(is_buried, &mut ways, |ways| {
                *ways = is_buried.select(ways.under_skin(medium.scattering, path.throughput, [u[0], u[1]]), *ways);
            });
        }
        let is_in_air = active & !is_buried & lanes.mask(world.has_air());
        when!(is_in_air, &mut ways, |ways| kernel!(lanes, {
            let kind = if self.queues.carries_photons() { lanes.word(RayKind::LIGHT) } else { path.ray_kind() };
            let passage = Passage::new(*ray, far, kind, glass);
            *ways = is_in_air.select(self.through_air(&passage, path, hit, u, is_in_air), *ways);
        }));

        let scatters = active & ways.scattered.is_any();
        let throughput = self.queues.attenuate(path.throughput * ways.scattered, path.medium, ways.t, scatters);
        let scattering = Scattering {
            ray: *ray,
            t: ways.t,
            path: Path { throughput, sampler: ways.onward.is_any().select(path.sampler.fork(), path.sampler), ..*path },
            phase: ways.phase,
            haze: Haze { is_buried, ..ways.haze },
        };
        path.throughput = path.throughput * ways.onward;
        Outcome { goes_on: live & ways.onward.is_any(), scattering, scatters }
    }

    #[inline(always)]
    fn through_air(
        &mut self,
        passage: &Passage<L>,
        path: &Path<L>,
        hit: &Hit<L>,
        u: [Float<L>; 4],
        active: Mask<L>,
    ) -> Ways<L> {
        let lanes = self.lanes;
        let world = self.shot.world;
        // Photons and probes are only dimmed. What they would scatter is found from the camera's side.
        let may_scatter = !path.is_probe() & lanes.mask(!self.queues.carries_photons());
        let splits = may_scatter & (path.is_sharp | lanes.mask(!self.is_path()));
        let tracking = Tracking { wants_collision: true, is_analog: may_scatter & !splits, is_fine: !self.is_path() };
        let flight = world.fly(self.queues, passage, (tracking, Dice::new([u[0], u[1]])), active);
        // What the camera sees straight is always worth its shadow rays, but a short way within glass seldom is.
        let worth = flight.opacity * path.throughput.max_element() * WISP.recip();
        let chance = (splits & path.depth.ne(0)).select(worth.clamp(LEAST_CHANCE, 1.0), 1.0);
        let is_lit = active & may_scatter & flight.extent.enter.lt(flight.extent.exit) & u[2].lt(chance);
        let collides = is_lit & flight.opacity.gt(0.0);
        let phase = world.phase_at(passage, &flight.collision, collides);
        if world.volumes.has_glow {
            when!(
                active & may_scatter,
                kernel!(lanes, self.add_glow((passage, &flight), path, u[2], active & may_scatter))
            );
        }
        // A flight through a function may have missed what a halo's own point finds.
        let has_halos = is_lit & splits & path.depth.lt(self.deepest()) & lanes.mask(self.setup.has_near_lamps);
        when!(
            has_halos,
            kernel!(lanes, {
                let path = Path { throughput: path.throughput * chance.recip(), ..*path };
                self.add_halos((passage, &flight), &path, has_halos)
            })
        );
        let has_shafts = collides & splits & path.depth.eq(0) & lanes.mask(self.has_shafts());
        when!(has_shafts, kernel!(lanes, self.add_shafts(passage, path, [u[0], u[1]], has_shafts)));

        let mut onward = flight.transmittance;
        if self.is_path() {
            let chance = (onward * DIM.recip()).min(1.0);
            onward = u[3].lt(chance).select(onward / chance, 0.0);
        } else {
            onward = (onward * path.throughput.max_element()).ge(FAINT).select(onward, 0.0);
        }
        if self.shot.settings.is_guided() {
            let is_seen = collides & path.is_sharp;
            self.queues.note_glint(path.slot, path.throughput * phase.color * flight.opacity, is_seen);
            // With no surface to go by, the denoiser would take the noise for a pattern.
            let guide = (phase.color * 0.0, -passage.ray.direction.narrow(), flight.extent.enter.narrow() + 1.0);
            self.queues.note_guide(path.slot, guide, is_seen & (onward.eq(0.0) | !hit.exists()));
        }
        Ways {
            onward: Color::even(onward),
            scattered: Color::even(collides.select(flight.opacity / chance, 0.0)),
            t: flight.collision.t,
            phase,
            haze: Haze { density: has_halos.select(flight.collision.density, 0.0), has_shafts, ..Haze::plain(lanes) },
        }
    }

    /// Samples the lights and the phase function at some collisions.
    #[inline(always)]
    pub(super) fn scatter_in_medium(&mut self, scattering: &Scattering<L>, live: Mask<L>) {
        self.pass_lights(&scattering.ray, &scattering.path, scattering.t, live);
        let bsdf = AnyBsdf::Phase(scattering.phase);
        let live = live & scattering.path.depth.lt(self.deepest()) & scattering.phase.color.is_any();
        when!(live, {
            let mut own = *scattering;
            let mut surface = SurfaceHit::blank(self.lanes);
            self.scatter(&mut own.vertex((&mut surface, &bsdf), self.is_path(), live));
        });
    }

    /// What the media leave of a shadow ray, which is given with its length and with whether it crosses glass.
    #[inline(always)]
    pub(super) fn dimmed(
        &mut self,
        mut shadow: Shadow<L>,
        (ray, far, crosses_glass): (&Ray<L>, Double<L>, Mask<L>),
        sampler: Sampler<L>,
        active: Mask<L>,
    ) -> Shadow<L> {
        let lanes = self.lanes;
        let world = self.shot.world;
        // One that has yet to find its lamp is dimmed as it is followed.
        let mut is_in_air = active & (far.is_finite() | !shadow.target.lt(SKY)) & lanes.mask(world.has_air());
        let mut glass = lanes.word(NONE);
        if world.parts.has_glass {
            let medium = self.queues.medium(shadow.medium, active);
            glass = crosses_glass.select(lanes.word(Passage::ANY_GLASS), medium.owner);
            let is_buried = active & medium.scattering.is_any() & lanes.mask(world.parts.has_turbid);
            shadow = branch!(is_buried, shadow, {
                let depth = (medium.absorption + medium.scattering) * far.narrow().min(1e30);
                let left = by_axis!(depth = depth => depth.lt(OPAQUE).select(exp2(depth * -LOG2_E), 0.0));
                Shadow { value: shadow.value * left, medium: lanes.word(AIR), ..shadow }
            });
            is_in_air = is_in_air & !is_buried;
        }
        let left = branch!(
            is_in_air,
            lanes.float(1.0),
            self.transmittance(&Passage::of_shadow(*ray, far, glass), sampler, is_in_air)
        );
        Shadow { value: shadow.value * left, ..shadow }
    }

    /// The share of light that the media leave along a passage.
    #[inline(always)]
    pub(super) fn transmittance(&mut self, passage: &Passage<L>, sampler: Sampler<L>, active: Mask<L>) -> Float<L> {
        let tracking = Tracking { wants_collision: false, is_analog: self.lanes.mask(false), is_fine: !self.is_path() };
        let [u @ .., _, _] = sampler.fork().draw(active & self.lanes.mask(self.shot.world.volumes.has_functions()));
        self.shot.world.fly(self.queues, passage, (tracking, Dice::new(u)), active).transmittance
    }
}

impl<L: Lanes> Ways<L> {
    /// A step of a walk, which `t` ends. Each channel scatters at its own rate, so one is drawn to set the length, and MIS
    /// weighs the others. What is absorbed is taken off elsewhere, as in any glass.
    #[inline(always)]
    fn under_skin(&self, rates: Color<L>, throughput: Color<L>, [u, which]: [Float<L>; 2]) -> Self {
        let chances = throughput * throughput.element_sum().max(1e-30).recip();
        let rate = which.lt(chances.x).select(rates.x, which.lt(chances.x + chances.y).select(rates.y, rates.z));
        let way = depth_of(u) / rate;
        let collides = way.widen().lt(self.t);
        let way = collides.select(way, self.t.narrow());
        let left = by_axis!(rate = rates => exp2(rate * way * -LOG2_E));
        let densities = collides.select(left * rates, left);
        let weight = densities * densities.dot(chances).max(1e-30).recip();
        Self {
            onward: (!collides).select(weight, 0.0),
            scattered: collides.select(weight, 0.0),
            t: way.widen(),
            ..*self
        }
    }
}

impl<L: Lanes> Vertex<'_, L> {
    #[inline(always)]
    pub(super) fn is_buried(&self) -> Mask<L> {
        self.haze.map_or(self.live.lanes().mask(false), |haze| haze.is_buried)
    }
}

impl<L: Lanes> Scattering<L> {
    /// It looks to the later stages like a surface that has no side and no thickness.
    #[inline(always)]
    pub(super) fn vertex<'a>(
        &'a mut self,
        (surface, bsdf): (&'a mut SurfaceHit<L>, &'a AnyBsdf<L>),
        follows_diffuse: bool,
        live: Mask<L>,
    ) -> Vertex<'a, L> {
        let lanes = live.lanes();
        let view = -self.ray.direction.narrow();
        let one = lanes.float(1.0);
        surface.position = self.ray.at(self.t);
        surface.distance = self.t;
        Vertex {
            ray: &self.ray,
            beyond: self.path.medium,
            path: &mut self.path,
            surface,
            bsdf,
            flags: bsdf.kind().flags(),
            frame: Frame {
                normal: view,
                view,
                ior_ratio: one,
                gain: one,
                is_outside: lanes.mask(true),
                follows_diffuse,
            },
            offset: Point::even(lanes.double(0.0)),
            live,
            unshadowed: None,
            haze: Some(self.haze),
        }
    }
}
