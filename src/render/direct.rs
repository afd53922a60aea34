//! Light that comes straight from a lamp: sampled from the surface, or met by a bounce. Each gets its share.

use super::Method;
use super::landing::{Landed, Landing};
use super::tracer::{Path, Tracer, WAVE};
use crate::math::{Ray, Rgb, sampling::share};
use crate::shading::{Finish, Reach};
use crate::world::lamps::{Choice, Site};
use glam::{Vec2, Vec4Swizzles};

/// Light that shows unless something is in its way.
pub struct Shadow {
    ray: Ray,
    far: f64,
    value: Rgb,
    slot: u16,
    lamp: Lamp,
}

#[derive(Clone, Copy, PartialEq)]
enum Lamp {
    /// Its light comes through glass as if that did not bend it.
    ThroughGlass,
    Plain,
    /// The value is yet to be multiplied by the background.
    Sky,
}

/// The most glass surfaces that a shadow ray crosses.
const MOST_CROSSINGS: usize = 256;

impl<'w> Tracer<'w> {
    /// Samples the lamps from every landing that takes light.
    pub(super) fn direct(&mut self, landed: &mut Landed) -> Option<()> {
        let (lamps, deepest) = (&self.shot.world.lamps, self.shot.settings.depth());
        let mut lit = std::mem::take(&mut self.lit);
        lit.clear();
        for (at, (landing, finish)) in landed.landings.iter().zip(&landed.finishes).enumerate() {
            if finish.takes_light(&landing.facing) && u32::from(landing.path.depth) < deepest {
                let lift =
                    if let Finish::Glass(_) = finish { glam::DVec3::ZERO } else { landing.surface.lift.as_dvec3() };
                lit.push((at, Site { position: landing.clear(false) + lift, normal: landing.horizon(finish) }));
            }
        }
        if self.shot.settings.method == Method::Path {
            self.sample_among(&lamps.among_lights, &lit, landed, |index, site, u| {
                Some(lamps.lights[index].reach(site.position, u))
            })?;
        } else {
            for light in &lamps.lights {
                self.sample_one(
                    &lit,
                    landed,
                    light.has_size(),
                    #[inline(always)]
                    |site, u| Some(light.reach(site.position, u)),
                )?;
            }
        }
        self.sample_among(
            &lamps.among_emitters,
            &lit,
            landed,
            #[inline(always)]
            |index, site, u| lamps.emitters[index].reach(site, u),
        )?;
        if let Some(sky) = self.sky {
            for (at, site) in &lit {
                let (direction, pdf) = sky.sample(landed.landings[*at].path.sampler.draw().xy());
                let reach = Reach {
                    direction,
                    distance: f64::INFINITY,
                    value: Rgb::splat(std::f32::consts::FRAC_1_PI / pdf),
                    pdf,
                };
                self.receive(&landed.landings[*at], &landed.finishes[*at], site, &reach, 1.0, Lamp::Sky);
            }
            self.test_shadows()?;
        }
        self.lit = lit;
        Some(())
    }

    #[inline(always)]
    fn sample_one(
        &mut self,
        lit: &[(usize, Site)],
        landed: &mut Landed,
        has_size: bool,
        reach: impl Fn(&Site, Vec2) -> Option<Reach>,
    ) -> Option<()> {
        for (at, site) in lit {
            let landing = &mut landed.landings[*at];
            if let Some(reach) = reach(site, if has_size { landing.path.sampler.draw().xy() } else { Vec2::ZERO }) {
                self.receive(landing, &landed.finishes[*at], site, &reach, 1.0, Lamp::Plain);
            }
        }
        self.test_shadows()
    }

    #[inline(always)]
    fn sample_among(
        &mut self,
        choice: &Choice,
        lit: &[(usize, Site)],
        landed: &mut Landed,
        reach: impl Fn(usize, &Site, Vec2) -> Option<Reach>,
    ) -> Option<()> {
        for lamp in &choice.always {
            self.sample_one(
                lit,
                landed,
                true,
                #[inline(always)]
                |site, u| reach(*lamp, site, u),
            )?;
        }
        for (at, site) in if choice.picks(0) > 0 { lit } else { &[] } {
            let (landing, finish) = (&mut landed.landings[*at], &landed.finishes[*at]);
            let u = landing.path.sampler.draw();
            choice.draw(site, choice.picks(landing.path.depth), u.x, |lamp, chance| {
                reach(lamp, site, u.yz())
                    .into_iter()
                    .for_each(|reach| self.receive(landing, finish, site, &reach, chance, Lamp::Plain));
            });
            if self.shadows.len() >= WAVE {
                self.test_shadows()?;
            }
        }
        self.test_shadows()
    }

    /// `chance` is how often the lamp is sampled on average.
    #[inline(always)]
    fn receive(&mut self, landing: &Landing, finish: &Finish, site: &Site, reach: &Reach, chance: f32, mut lamp: Lamp) {
        let (facing, direction) = (&landing.facing, reach.direction.as_vec3a());
        let response = finish.respond(facing, direction);
        let mut value = response.matte + response.gloss;
        if !value.cmpgt(Rgb::ZERO).any() {
            return;
        }
        if reach.pdf > 0.0 {
            let own = share(reach.pdf * chance, response.pdf);
            value = if facing.follows_all { value * own } else { response.matte + response.gloss * own };
        }
        let is_beyond = direction.dot(facing.normal) < 0.0;
        if reach.pdf == 0.0 || !facing.follows_all {
            lamp = Lamp::ThroughGlass;
        } else {
            value *= self.media.left(if is_beyond { landing.beyond } else { landing.path.within }, reach.distance);
        }
        let (value, origin) = (
            value * landing.path.weight * reach.value * chance.recip(),
            if is_beyond { landing.clear(true) } else { site.position },
        );
        if value.cmpgt(Rgb::ZERO).any() {
            // A lamp that lies on a surface, as on a ceiling, is not behind it.
            let far = reach.distance * (1.0 - 1e-6) - 4.0 * landing.surface.error;
            self.shadows.push(Shadow {
                ray: Ray::new(origin, reach.direction),
                far,
                value,
                slot: landing.path.slot,
                lamp,
            });
        }
    }

    #[inline(never)]
    fn test_shadows(&mut self) -> Option<()> {
        self.rays += self.shadows.len() as u64;
        let (world, samples, escaped) = (self.shot.world, &mut self.samples, &mut self.escaped);
        world.block_each(
            &self.shadows,
            |shadow| (&shadow.ray, shadow.far),
            #[inline(always)]
            |shadow, is_blocked| match (is_blocked, shadow.lamp) {
                (false, Lamp::Sky) => escaped.push((shadow.ray.direction, shadow.value, shadow.slot)),
                (false, _) => samples[usize::from(shadow.slot)] += shadow.value.extend(0.0),
                (true, Lamp::ThroughGlass) if world.lamps.has_glass => {
                    samples[usize::from(shadow.slot)] += (shadow.value * through_glass(world, shadow)).extend(0.0)
                }
                (true, _) => {}
            },
        );
        self.shadows.clear();
        self.go_on()
    }

    /// Adds what a surface shows by itself.
    #[inline(always)]
    pub(super) fn glow(&mut self, Landing { path, surface, facing, .. }: &Landing, finish: &Finish) {
        let (lamps, mut glow) = (&self.shot.world.lamps, finish.glow(facing.is_outside));
        if let Finish::Emissive(..) = finish
            && path.pdf > 0.0
            && let Some(index) = lamps.emitter_of(surface.order)
        {
            let (site, among) = (path.site(), &lamps.among_emitters);
            glow *= share(
                path.pdf,
                lamps.emitters[index].pdf(&site, path.ray.direction, surface)
                    * among.chance(&site, among.picks(path.depth - 1), index),
            );
        }
        self.add(path, glow);
    }

    /// Adds the lights with a size that a path passes through.
    #[inline(never)]
    pub(super) fn pass_lights(&mut self, path: &Path, far: f64) {
        let (lamps, is_path) = (&self.shot.world.lamps, self.shot.settings.method == Method::Path);
        lamps.along(&path.ray, far, |index| {
            if let Some((radiance, pdf)) = lamps.lights[index].seen(&path.ray, far) {
                let chance = if is_path {
                    lamps.among_lights.chance(&path.site(), lamps.among_lights.picks(path.depth - 1), index)
                } else {
                    1.0
                };
                self.add(path, radiance * if path.pdf > 0.0 { share(path.pdf, pdf * chance) } else { 1.0 });
            }
        });
    }
}

/// The share of a light that comes through all that is in its way.
#[inline(never)]
fn through_glass(world: &crate::world::World, shadow: &Shadow) -> Rgb {
    let (mut ray, mut travelled) = (shadow.ray, 0.0);
    // What is absorbed on the whole way, and in a unit of length where the ray now is.
    let (mut tint, mut absorbed, mut rate) = (Rgb::ONE, Rgb::ZERO, Rgb::ZERO);
    for _ in 0..MOST_CROSSINGS {
        let Some(all) = world.hit(&ray, shadow.far - travelled) else {
            return tint * (-absorbed - rate * (shadow.far - travelled).min(1e30) as f32).exp();
        };
        let (first, _) = all.finished(&ray);
        (travelled, absorbed) = (travelled + first.distance, absorbed + rate * first.distance as f32);
        for hit in std::iter::once(&all).chain(all.rivals()) {
            let (surface, Finish::Glass(glass)) = hit.finished(&ray) else { return Rgb::ZERO };
            rate += glass.absorption * -surface.normal.dot(ray.direction).signum() as f32;
            // Leaving a glass that was not entered, the ray has been in it from the start.
            (tint, absorbed, rate) =
                (tint * glass.tint, absorbed - rate.min(Rgb::ZERO) * travelled as f32, rate.max(Rgb::ZERO));
        }
        ray = first.spawn(ray.direction);
    }
    Rgb::ZERO
}
