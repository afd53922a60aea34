//! What one ray meets, for picking, warnings and tests. It goes the way of every other ray, in a wave of its own.

use super::{Dice, Goal, Hit, NONE, Passage, RayKind, ShadowFilter, Sight, SurfaceHit, Tracking, Traversal, World};
use crate::tracer::bvh::Packet;
use crate::tracer::lanes::{self, Columns, One, Wide, kernel, with_wide};
use crate::tracer::materials::{AnyBsdf, Frame, MaterialId};
use crate::tracer::math::{Ray, Rgb};
use glam::DVec3;

/// Where a ray has landed, in world space.
pub struct Surface {
    pub distance: f64,
    pub position: DVec3,
    /// Outward, of length 1.
    pub normal: DVec3,
    /// How far `position` may be from the true surface.
    pub error: f64,
    /// With 1 for each field that varies.
    pub material: AnyBsdf<One>,
    /// What it shows to the ray with no light at all.
    pub emission: Rgb,
    /// Which of all the placed shapes and solids this is; a later one has a higher number.
    pub owner: u32,
    pub tag: u32,
}

impl Surface {
    /// A ray that starts just clear of the surface, on the side that it heads for.
    pub fn spawn(&self, direction: DVec3) -> Ray {
        Ray::new(self.position + self.normal * self.error.copysign(direction.dot(self.normal)), direction)
    }

    /// Whether any light comes out of it or through it.
    pub fn lets_light_out(&self) -> bool {
        let flags = self.material.kind().flags();
        let glows = flags.emits && self.material.emission(true.into()).is_some_and(|glow| glow.is_any().get());
        let head_on = Frame::plain(glam::Vec3A::Z.into());
        let refracts = self.material.delta_lobes(&head_on).is_some_and(|lobes| lobes.refracted.weight.is_any().get());
        glows || flags.is_two_sided || flags.is_mix || flags.is_gap || refracts
    }
}

impl World {
    /// The first surface that a ray from the camera meets before `far`.
    pub fn trace(&self, ray: &Ray, far: f64) -> Option<Surface> {
        self.trace_as(RayKind::CAMERA, ray, far)
    }

    /// Likewise for any [`RayKind`].
    pub fn trace_as(&self, kind: u32, ray: &Ray, far: f64) -> Option<Surface> {
        let mut hits = Columns::default();
        with_wide!(lanes => {
            self.trace_one(lanes, (kind, ray), far, Goal::Closest { hits: &mut hits, ceilings: None });
            hits.get(0).exists().get().then(|| self.surface_of(lanes, ray, hits.get(0)))
        })
    }

    /// The tag of the volume that hides most of what lies at `far` from the camera, if any does, and a point within that.
    pub fn volume_before(&self, ray: &Ray, far: f64) -> Option<(u32, DVec3)> {
        let clear_air = Self { fog: None, ..self.relit(&[], self.background.clone()) };
        with_wide!(lanes => clear_air.middle_collision(lanes, ray, far))
            .map(|(volume, t)| (self.volumes.tags[volume as usize], ray.origin + ray.direction * t))
    }

    /// The volume and the distance of the median collision.
    fn middle_collision<L: Wide>(&self, lanes: L, ray: &Ray, far: f64) -> Option<(u32, f64)> {
        let ray = lanes.splat(lanes::Ray::new(ray.origin, ray.direction));
        let passage = Passage::new(ray, lanes.double(far), lanes.word(RayKind::CAMERA), lanes.word(NONE));
        let tracking = Tracking { wants_collision: true, is_analog: lanes.mask(false), is_fine: true };
        let dice = Dice::new([lanes.float(0.5); 2]);
        let flight = self.fly(&mut Traversal::new(lanes), &passage, (tracking, dice), lanes.first(1));
        let collision = L::lane(flight.collision, 0);
        // With nothing behind it, the faintest wisp is what was meant.
        let least = if far.is_finite() { 0.5 } else { 0.0 };
        L::lane(flight.opacity, 0).gt(least).get().then(|| (collision.volume.get(), collision.t.get()))
    }

    /// Whether a shadow ray meets anything before `far`.
    pub fn is_blocked(&self, ray: &Ray, far: f64) -> bool {
        let mut filters = Columns::default();
        filters.set(0, ShadowFilter::STOPPED_BY_ALL.into());
        with_wide!(lanes => self.trace_one(lanes, (RayKind::SHADOW, ray), far, Goal::Any { filters: &mut filters }) < 0.0)
    }

    /// Gives the distance that the ray is left with.
    fn trace_one<L: Wide>(&self, lanes: L, (kind, ray): (u32, &Ray), far: f64, goal: Goal) -> f64 {
        let mut rays = Columns::default();
        let mut fars = Columns::default();
        rays.set(0, lanes::Ray::new(ray.origin, ray.direction));
        fars.set(0, far.into());
        Traversal::new(lanes).trace(self, &rays, &[(kind, &[Packet::new(0, 1)])], &mut fars, goal);
        fars.get(0).get()
    }

    fn surface_of<L: Wide>(&self, lanes: L, ray: &Ray, single: Hit) -> Surface {
        kernel!(lanes, {
            let hit: Hit<L> = lanes.splat(single);
            let ray: lanes::Ray<L> = lanes.splat(lanes::Ray::new(ray.origin, ray.direction));
            let materials = self.parts.materials_of(&hit, lanes.first(1));
            let material = MaterialId(materials.to_array()[0]);
            let mut surface = SurfaceHit::blank(lanes);
            self.parts.find_surface(&mut surface, &ray, &hit, lanes.first(1));
            let is_outside = ray.direction.dot(surface.normal).lt(0.0);
            let is_lamp = MaterialId::kind_of(material.class()).flags().emits;
            let emission = if is_lamp {
                let mut bsdf = AnyBsdf::blank(lanes);
                self.parts.find_bsdf(
                    &mut bsdf,
                    (material.class(), materials, lanes.first(1)),
                    Sight::unfiltered(&ray),
                    &surface,
                );
                bsdf.emission(is_outside)
            } else {
                None
            };
            Surface {
                distance: single.t.get(),
                position: L::lane(surface.position, 0).get(),
                normal: L::lane(surface.normal, 0).get(),
                error: L::lane(surface.error, 0).get(),
                material: self.parts.materials.typical(material),
                emission: emission.map_or(Rgb::ZERO, |emission| L::lane(emission, 0).get()),
                owner: L::lane(surface.owner(), 0).get(),
                tag: self.parts.tags[single.primitive.get() as usize],
            }
        })
    }
}
