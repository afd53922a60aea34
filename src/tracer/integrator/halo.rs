//! The halo round a lamp and the cone of a spot: the light that a medium scatters near a lamp, where few collisions fall.
//!
//! For each such lamp, a point of the ray is drawn evenly by the angle at which the lamp sees it (Kulla and Fajardo's
//! equi-angular sampling). That point takes the lamp's light within about a mean free path of it, and the collision the rest.

use super::free_flight::{Haze, Scattering};
use super::next_event::{Draw, LampList};
use super::path::Path;
use super::sampler::Sampler;
use super::stages::{Queues, Stages};
use crate::tracer::lanes::series::{atan2, cos_sin};
use crate::tracer::lanes::{Double, Float, Lanes, Mask, Point, Ray, Word, branch, count_to, kernel, when};
use crate::tracer::lights::{Emitter, Luminaire, Site};
use crate::tracer::materials::AnyBsdf;
use crate::tracer::shapes::{Device, Span};
use crate::tracer::world::{Dice, Flight, Passage, SurfaceHit};

impl<L: Lanes> Haze<L> {
    /// The share of a lamp's light that this vertex takes, where that has come so far.
    #[inline(always)]
    pub fn share_of(&self, distance: Double<L>, has_halo: Mask<L>) -> Float<L> {
        let depth = self.density * distance.narrow().min(1e18);
        let of_halo =
            (has_halo & self.density.gt(0.0) & distance.is_finite()).select((depth.square() + 1.0).recip(), 0.0);
        self.is_halo.select(of_halo, 1.0 - of_halo)
    }
}

/// A distance within a range of a ray, and its density, which falls with the square of the distance to a centre. That counts
/// as no nearer than `least`.
#[inline(always)]
pub(super) fn equi_angular<L: Lanes>(
    (ray, range): (&Ray<L>, Span<L>),
    (center, least): (Point<L>, Double<L>),
    u: Float<L>,
) -> (Double<L>, Float<L>) {
    let offset = center - ray.origin;
    let abreast = offset.dot(ray.direction);
    let gap = (offset - ray.direction * abreast).length().max(least).max(abreast.abs() * 1e-5 + 1e-20);
    let first = atan2(range.enter - abreast, gap);
    let sweep = atan2(range.exit - abreast, gap) - first;
    let [cosine, sine] = cos_sin(first + sweep * u.widen());
    let t = (abreast + gap * sine / cosine).clamp(range.enter, range.exit);
    (t, (gap / (sweep * (gap.square() + (t - abreast).square()))).narrow())
}

impl<L: Device, Q: Queues<L>> Stages<'_, '_, L, Q> {
    #[inline(always)]
    pub(super) fn add_halos(&mut self, way: (&Passage<L>, &Flight<L>), path: &Path<L>, active: Mask<L>) {
        let lanes = self.lanes;
        let world = self.shot.world;
        let mut sampler = path.sampler.fork().fork();
        let families = [(LampList::Lights, &world.lamps.lights.tree), (LampList::Emitters, &world.lamps.emitters.tree)];
        for (family, tree) in families.into_iter().filter(|(_, tree)| tree.has_choice() || !tree.always.is_empty()) {
            // The last turn is for the lamp that the tree picks.
            let always = lanes.given(tree.always.len() as u32);
            count_to!(always + u32::from(tree.has_choice()), &mut sampler, |sampler, place| {
                let is_picked = place.eq(always) & lanes.mask(tree.has_choice());
                let [which, u @ ..] = sampler.draw(active);
                let [listed, _]: [Word<L>; 2] = lanes.gather(&tree.always, place, !is_picked);
                let (lamp, chance) = branch!(is_picked, (listed, lanes.float(1.0)), {
                    let pick = tree.seen_along(&way.0.ray, way.1.extent).pick(which, active);
                    (pick.lamp, pick.chance)
                });
                let draw = Draw { lamp, u: [u[0], u[1]], frequency: chance, active: active & chance.gt(0.0) };
                kernel!(lanes, self.add_halo(way, (path, *sampler), family, (&draw, u[2])));
            });
        }
    }

    /// `draw` has the chance of its lamp as its frequency.
    #[inline(always)]
    fn add_halo(
        &mut self,
        (passage, flight): (&Passage<L>, &Flight<L>),
        (path, sampler): (&Path<L>, Sampler<L>),
        family: LampList,
        (draw, u): (&Draw<L>, Float<L>),
    ) {
        let lanes = self.lanes;
        let world = self.shot.world;
        let ray = &passage.ray;
        let (range, ball, has_halo, tree) = match family {
            LampList::Lights => {
                let light: Luminaire<L> = lanes.gather(&world.lamps.lights.all, draw.lamp, draw.active);
                // A light that does not fall off is as bright all along its beam.
                let free_path = flight.collision.density.max(1e-15).recip().widen();
                let least = light.falls_off.select(light.radius, free_path);
                (
                    light.lit_part(ray, flight.extent),
                    (light.position, least),
                    light.has_halo(),
                    &world.lamps.lights.tree,
                )
            }
            LampList::Emitters => {
                let emitter: Emitter<L> = lanes.gather(&world.lamps.emitters.all, draw.lamp, draw.active);
                (
                    flight.extent,
                    (emitter.ball.center, emitter.ball.radius),
                    emitter.has_halo(),
                    &world.lamps.emitters.tree,
                )
            }
        };
        let active = draw.active & has_halo & range.enter.lt(range.exit);
        when!(active, {
            let (t, pdf) = equi_angular((ray, range), ball, u);
            let (density, collision) =
                world.collide_at(self.queues, (passage, t), Dice::new([draw.u[0], u]).skipped(), active);
            let active = active & density.gt(0.0) & pdf.gt(0.0) & pdf.lt(1e30);
            when!(active, {
                let site = Site { position: ray.at(t), normal: ray.direction.narrow() * 0.0 };
                // MIS goes by how often a collision in this place would sample the lamp.
                let frequency = match family == LampList::Lights && !self.is_path() {
                    true => lanes.float(1.0),
                    false => tree.frequency(draw.lamp, &site, path.depth, active),
                };
                let before = Passage { range: Span { exit: t, ..passage.range }, ..*passage };
                let weight =
                    self.transmittance(&before, sampler, active) * density * frequency / (pdf * draw.frequency);
                let throughput = self.queues.attenuate(path.throughput * weight, path.medium, t, active);
                let mut scattering = Scattering {
                    ray: *ray,
                    t,
                    path: Path { throughput, sampler: sampler.fork(), ..*path },
                    phase: world.phase_at(passage, &collision, active),
                    haze: Haze { density: collision.density, is_halo: lanes.mask(true), ..Haze::plain(lanes) },
                };
                let bsdf = AnyBsdf::Phase(scattering.phase);
                let mut surface = SurfaceHit::blank(lanes);
                let vertex = scattering.vertex((&mut surface, &bsdf), self.is_path(), active);
                self.sample_one_lamp(&vertex, family, &Draw { frequency, active, ..*draw });
            });
        });
    }
}
