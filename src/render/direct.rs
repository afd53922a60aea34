//! Light that comes straight from a lamp: sampled from the surface, or met by a bounce. Each gets its share.

use super::landing::Landing;
use super::paths::{Path, Paths};
use super::sampler::Sampler;
use super::shadows::{SKY, Shadow, THROUGH_GLASS};
use super::tracer::Tracer;
use crate::math::wide::{self, Colors, Either, Floats, LANES, Mask, Words, each, kernel};
use crate::math::{Rays, Rgb, sampling::share};
use crate::shading::{Finishes, Reach, Reaches};
use crate::world::lamps::{Choice, Emitter, Sites};
use fearless_simd::prelude::*;
use glam::Vec2;

/// Landings that take light.
struct Lit<'a, 'w, S: Simd> {
    landing: &'a Landing<'a, 'w, S>,
    finishes: &'a Finishes<'a, S>,
    sites: Sites<S>,
    lanes: Mask<S>,
}

/// A lamp for some of the lanes, and how often each is sampled on average.
#[derive(Clone, Copy, Default)]
struct Picks {
    lamps: [usize; LANES],
    chances: [f32; LANES],
    lanes: u64,
}

impl<S: Simd> Lit<'_, '_, S> {
    /// Draws lamps from a tree, and two numbers to sample them by.
    #[inline(always)]
    fn pick(&self, choice: &Choice, sampler: &mut Sampler<S>) -> ([Picks; Choice::MOST_PICKS], [Floats<S>; 2]) {
        let ([which, u @ .., _], mut all) = (sampler.draw(self.lanes), [Picks::default(); Choice::MOST_PICKS]);
        for lane in each(self.lanes) {
            let mut next = all.iter_mut();
            choice.draw(
                &self.sites.lane(lane),
                choice.picks(self.landing.path.depth[lane]),
                which[lane],
                |lamp, chance| {
                    if let Some(picks) = next.next() {
                        (picks.lamps[lane], picks.chances[lane], picks.lanes) = (lamp, chance, picks.lanes | 1 << lane);
                    }
                },
            );
        }
        (all, u)
    }
}

impl<'w> Tracer<'w> {
    /// Samples the lamps from every lane that takes light.
    #[inline(always)]
    pub(super) fn direct<S: Simd>(&mut self, landing: &mut Landing<'_, 'w, S>, finishes: &Finishes<S>) -> Option<()> {
        let lanes =
            landing.live & finishes.take_light(&landing.facing) & landing.path.depth.simd_lt(self.setup.deepest);
        if lanes.all_false() {
            return Some(());
        }
        let (simd, lamps, mut sampler) = (lanes.token(), &self.shot.world.lamps, landing.path.sampler);
        let mut position = landing.surfaces.position + landing.offset;
        if let Some(lift) = landing.lift.filter(|_| !matches!(finishes, Finishes::Glass(_))) {
            position = position + lift.widen();
        }
        let lit = Lit { landing, finishes, sites: Sites { position, normal: landing.horizon(finishes) }, lanes };
        if !lamps.lights.is_empty() {
            kernel!(simd, self.sample_lights(&lit, &mut sampler))?;
        }
        if !lamps.emitters.is_empty() {
            kernel!(simd, self.sample_emitters(&lit, &mut sampler))?;
        }
        if self.setup.sky.is_some() {
            kernel!(simd, self.sample_sky(&lit, &mut sampler))?;
        }
        landing.path.sampler = sampler;
        Some(())
    }

    #[inline(always)]
    fn sample_lights<S: Simd>(&mut self, lit: &Lit<S>, sampler: &mut Sampler<S>) -> Option<()> {
        let (simd, lamps, is_path) = (lit.lanes.token(), &self.shot.world.lamps, lit.landing.facing.follows_all);
        let (choice, once) = (&lamps.among_lights, Floats::splat(simd, 1.0));
        for index in 0..if is_path { choice.always.len() } else { lamps.lights.len() } {
            let light = &lamps.lights[if is_path { choice.always[index] } else { index }];
            let [u @ .., _, _] = if light.has_size() { sampler.draw(lit.lanes) } else { [once; 4] };
            self.receive(lit, &light.reaches(&lit.sites.position, &u), (once, lit.lanes), 0)?;
        }
        if is_path && choice.picks(0) > 0 {
            let (all, u) = lit.pick(choice, sampler);
            for Picks { lamps: picked, chances, lanes } in all.into_iter().filter(|picks| picks.lanes != 0) {
                let mut reaches = Reaches::splat(simd, &Reach::NONE);
                for lane in wide::each_bit(lanes) {
                    let u = Vec2::new(u[0][lane], u[1][lane]);
                    reaches.set(lane, &lamps.lights[picked[lane]].reach(lit.sites.position.lane(lane), u));
                }
                self.receive(lit, &reaches, (Floats::load_array(simd, chances), Mask::from_bitmask(simd, lanes)), 0)?;
            }
        }
        Some(())
    }

    #[inline(always)]
    fn sample_emitters<S: Simd>(&mut self, lit: &Lit<S>, sampler: &mut Sampler<S>) -> Option<()> {
        let (simd, lamps) = (lit.lanes.token(), &self.shot.world.lamps);
        let choice = &lamps.among_emitters;
        for &lamp in &choice.always {
            for _ in 0..choice.tries(lamp) {
                let [u @ .., _, _] = sampler.draw(lit.lanes);
                let reaches = Emitter::reaches(&[&lamps.emitters[lamp]; LANES], &lit.sites, &u, lit.lanes);
                self.receive(lit, &reaches, (Floats::splat(simd, choice.tries(lamp) as f32), lit.lanes), 0)?;
            }
        }
        if choice.picks(0) > 0 {
            let (all, u) = lit.pick(choice, sampler);
            for picks in all.iter().filter(|picks| picks.lanes != 0) {
                let (emitters, lanes) =
                    (picks.lamps.map(|lamp| &lamps.emitters[lamp]), Mask::from_bitmask(simd, picks.lanes));
                let reaches = Emitter::reaches(&emitters, &lit.sites, &u, lanes);
                self.receive(lit, &reaches, (Floats::load_array(simd, picks.chances), lanes), 0)?;
            }
        }
        Some(())
    }

    #[inline(always)]
    fn sample_sky<S: Simd>(&mut self, lit: &Lit<S>, sampler: &mut Sampler<S>) -> Option<()> {
        let (simd, sky, u) = (lit.lanes.token(), self.setup.sky?, sampler.draw(lit.lanes));
        let mut reaches = Reaches::splat(simd, &Reach::NONE);
        for lane in each(lit.lanes) {
            let (direction, pdf) = sky.sample(Vec2::new(u[0][lane], u[1][lane]));
            let value = Rgb::splat(std::f32::consts::FRAC_1_PI / pdf);
            reaches.set(lane, &Reach { direction, distance: f64::INFINITY, value, pdf });
        }
        self.receive(lit, &reaches, (Floats::splat(simd, 1.0), lit.lanes & reaches.pdf.simd_gt(0.0)), SKY)
    }

    /// `chance` is how often the lamp is sampled on average, and `mark` goes on the shadow rays.
    #[inline(always)]
    fn receive<S: Simd>(
        &mut self,
        lit: &Lit<S>,
        reach: &Reaches<S>,
        (chance, lanes): (Floats<S>, Mask<S>),
        mark: u32,
    ) -> Option<()> {
        kernel!(lanes.token(), {
            let (Lit { landing, finishes, sites, .. }, direction) = (lit, reach.direction.narrow());
            let (Landing { facing, path, .. }, has_size) = (landing, reach.pdf.simd_gt(0.0));
            let response = finishes.respond(facing, &direction);
            let own = share(reach.pdf * chance, response.pdf).or(1.0, has_size);
            let value = if facing.follows_all {
                (response.matte + response.gloss) * own
            } else {
                response.matte + response.gloss * own
            };
            let through = Words::splat(lanes.token(), THROUGH_GLASS)
                .or(0, !has_size | Mask::splat(lanes.token(), !facing.follows_all));
            let mut shadow = Shadow {
                rays: Rays { origin: sites.position, direction: reach.direction },
                // A lamp that lies on a surface, as on a ceiling, is not behind it.
                far: (reach.distance * (1.0 - 1e-6) - 4.0 * landing.surfaces.error).abs(),
                value: value * path.weight * reach.value * chance.recip(),
                mark: path.slot | through | mark,
                within: path.within,
            };
            if let Finishes::Glass(_) = finishes {
                let is_beyond = direction.dot(facing.normal).simd_lt(0.0);
                (shadow.rays.origin, shadow.within) =
                    (landing.clear(is_beyond), is_beyond.select(landing.beyond, path.within));
            }
            self.cast(&shadow, lanes & shadow.value.is_any())
        })
    }

    /// Adds what the surfaces in some lanes show by themselves.
    #[inline(always)]
    pub(super) fn glow<S: Simd>(&mut self, landing: &Landing<S>, finishes: &Finishes<S>, lanes: Mask<S>) {
        let Some(glow): Option<Colors<S>> = finishes.glow() else { return };
        let (Landing { traced, rows, path, surfaces, .. }, lamps) = (landing, &self.shot.world.lamps);
        let (lanes, mut own) = (lanes & glow.is_any(), Floats::splat(lanes.token(), 1.0));
        if let Finishes::Emissive(_) = finishes {
            for (lane, row) in
                each(lanes).map(|lane| (lane, rows.of(lane))).filter(|(_, row)| traced.paths.pdfs[*row] > 0.0)
            {
                let Some(index) = lamps.emitter_of(traced.wave.with_hit(row, |hit| hit.shown().owner().order)) else {
                    continue;
                };
                let (site, among, direction) =
                    (traced.paths.site(row), &lamps.among_emitters, traced.paths.rays.get(row).direction);
                let distance = surfaces.distance[lane] + f64::from(traced.paths.behinds[row]);
                let pdf = lamps.emitters[index].pdf(&site, direction, distance, surfaces.normal.lane(lane));
                own[lane] = share(
                    traced.paths.pdfs[row],
                    pdf as f32 * among.chance(&site, among.picks(path.depth[lane] - 1), index),
                );
            }
        }
        if lanes.any_true() {
            self.tally.add(path.slot, path.weight * (glow * own), lanes);
        }
    }

    /// Adds the lights with a size that a path passes through: the one in a row of the wave, and in a lane of `path`.
    #[inline(never)]
    pub(super) fn pass_lights<S: Simd>(
        &mut self,
        paths: &Paths,
        row: usize,
        (path, lane): (&Path<S>, usize),
        far: f64,
    ) {
        let (lamps, is_path) = (&self.shot.world.lamps, self.shot.settings.method == super::Method::Path);
        let (ray, own, among) = (paths.rays.get(row), paths.pdfs[row], &lamps.among_lights);
        lamps.along(&ray, far, |index| {
            if let Some((radiance, pdf)) = lamps.lights[index].seen(&ray, paths.behinds[row].into(), far) {
                let chance = if is_path {
                    among.chance(&paths.site(row), among.picks(path.depth[lane] - 1), index)
                } else {
                    1.0
                };
                let light =
                    path.weight.lane::<Rgb>(lane) * radiance * if own > 0.0 { share(own, pdf * chance) } else { 1.0 };
                self.tally.samples[path.slot[lane] as usize] += light.extend(0.0);
            }
        });
    }
}
