//! Light that comes straight from a lamp: sampled from the surface, or met by a bounce. Each gets its share.

use super::Method;
use super::landing::{Landed, Landing};
use super::media::Within;
use super::tracer::{Path, Tracer};
use crate::math::{Ray, Rgb, sampling::share};
use crate::shading::{Finish, Reach};
use crate::world::Wave;
use crate::world::lamps::{Choice, Site};
use glam::{Vec2, Vec4Swizzles};

/// Light that shows unless something is in its way.
pub struct Shadow {
    far: f64,
    value: Rgb,
    slot: u32,
    within: Within,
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

/// A lamp that is to be sampled from one of the lit landings.
pub struct Pick {
    lit: usize,
    lamp: usize,
    /// How often it is sampled on average.
    chance: f32,
    u: Vec2,
}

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
            self.sample_among(
                &lamps.among_lights,
                &lit,
                landed,
                #[inline(always)]
                |index, site, u| lamps.lights[index].reach(site.position, u),
            )?;
        } else {
            for light in &lamps.lights {
                self.sample_one(
                    &lit,
                    landed,
                    light.has_size(),
                    1.0,
                    #[inline(always)]
                    |site, u| light.reach(site.position, u),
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
            self.make_room(lit.len())?;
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
        tries: f32,
        reach: impl Fn(&Site, Vec2) -> Reach,
    ) -> Option<()> {
        self.make_room(lit.len())?;
        landed.reaches.clear();
        landed.reaches.extend(lit.iter().map(
            #[inline(always)]
            |(at, site)| reach(site, if has_size { landed.landings[*at].path.sampler.draw().xy() } else { Vec2::ZERO }),
        ));
        for ((at, site), reach) in lit.iter().zip(&landed.reaches) {
            self.receive(&landed.landings[*at], &landed.finishes[*at], site, reach, tries, Lamp::Plain);
        }
        Some(())
    }

    #[inline(always)]
    fn sample_among(
        &mut self,
        choice: &Choice,
        lit: &[(usize, Site)],
        landed: &mut Landed,
        reach: impl Fn(usize, &Site, Vec2) -> Reach,
    ) -> Option<()> {
        for lamp in choice.always.iter().flat_map(|lamp| std::iter::repeat_n(lamp, choice.tries(*lamp) as usize)) {
            self.sample_one(
                lit,
                landed,
                true,
                choice.tries(*lamp) as f32,
                #[inline(always)]
                |site, u| reach(*lamp, site, u),
            )?;
        }
        let Landed { landings, finishes, picks, reaches, .. } = landed;
        picks.clear();
        for (index, (at, site)) in if choice.picks(0) > 0 { lit } else { &[] }.iter().enumerate() {
            let path = &mut landings[*at].path;
            let u = path.sampler.draw();
            choice.draw(site, choice.picks(path.depth), u.x, |lamp, chance| {
                picks.push(Pick { lit: index, lamp, chance, u: u.yz() })
            });
        }
        for picks in picks.chunks(Wave::MOST) {
            self.make_room(picks.len())?;
            reaches.clear();
            reaches.extend(picks.iter().map(
                #[inline(always)]
                |pick| reach(pick.lamp, &lit[pick.lit].1, pick.u),
            ));
            for (pick, reach) in picks.iter().zip(&*reaches) {
                let (at, site) = &lit[pick.lit];
                self.receive(&landings[*at], &finishes[*at], site, reach, pick.chance, Lamp::Plain);
            }
        }
        Some(())
    }

    /// `chance` is how often the lamp is sampled on average.
    #[inline(always)]
    fn receive(&mut self, landing: &Landing, finish: &Finish, site: &Site, reach: &Reach, chance: f32, mut lamp: Lamp) {
        let (facing, direction) = (&landing.facing, reach.direction.as_vec3a());
        let response = finish.respond(facing, direction);
        let mut value = response.matte + response.gloss;
        if reach.pdf > 0.0 {
            let own = share(reach.pdf * chance, response.pdf);
            value = if facing.follows_all { value * own } else { response.matte + response.gloss * own };
        }
        let is_beyond = matches!(finish, Finish::Glass(_)) && direction.dot(facing.normal) < 0.0;
        if reach.pdf == 0.0 || !facing.follows_all {
            lamp = Lamp::ThroughGlass;
        }
        let within = if is_beyond { landing.beyond } else { landing.path.within };
        let (value, origin) = (
            value * landing.path.weight * reach.value * chance.recip(),
            if is_beyond { landing.clear(true) } else { site.position },
        );
        // A lamp that lies on a surface, as on a ceiling, is not behind it.
        let far = reach.distance * (1.0 - 1e-6) - 4.0 * landing.surface.error;
        let (Wave { rays, fars, .. }, kept) =
            (&mut self.shadow_wave, self.shadows.len() + usize::from(value.cmpgt(Rgb::ZERO).any()));
        rays.push(Ray::new(origin, reach.direction));
        fars.push(far.abs());
        self.shadows.push(Shadow { far, value, slot: landing.path.slot, within, lamp });
        // Taking back what adds nothing is quicker than a branch that cannot be guessed.
        rays.truncate(kept);
        fars.truncate(kept);
        self.shadows.truncate(kept);
    }

    /// For so many more shadow rays in the wave.
    #[inline]
    fn make_room(&mut self, count: usize) -> Option<()> {
        if self.shadows.len() + count > Wave::MOST { self.test_shadows() } else { Some(()) }
    }

    /// Gives `None` if the render is stopped.
    #[inline(never)]
    pub(super) fn test_shadows(&mut self) -> Option<()> {
        self.rays += self.shadows.len() as u64;
        let (world, wave) = (self.shot.world, &mut self.shadow_wave);
        world.block_wave(wave);
        for ((shadow, ray), far) in self.shadows.iter().zip(&wave.rays).zip(&wave.fars) {
            let mut value = shadow.value * f32::from(far.is_sign_positive());
            if world.lamps.has_glass {
                value = match far.is_sign_negative() && shadow.lamp == Lamp::ThroughGlass {
                    true => shadow.value * self.media.through(world, *ray, shadow.far, shadow.within),
                    false => value * self.media.left(shadow.within, shadow.far),
                };
            }
            if shadow.lamp == Lamp::Sky {
                self.escaped.push((ray.direction, std::mem::take(&mut value), shadow.slot));
            }
            self.samples[shadow.slot as usize] += value.extend(0.0);
        }
        wave.clear();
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
