//! From a wave of rays to the surfaces that they meet, ready to be shaded.

use super::Method;
use super::media::{AIR, Within, is_pane};
use super::tracer::{Path, Tracer};
use crate::math::{Ray, Rgb, classes, sampling::share};
use crate::shading::{Bounce, Facing, Finish, Material, Pattern, Reach, pattern::HitInputs};
use crate::world::{Hit, MISS, Surface, Wave, lamps::Site};
use glam::{DVec3, Vec3A};

const IN_TURN: [u16; Wave::MOST] = {
    let (mut all, mut at) = ([0; Wave::MOST], 0);
    while at < Wave::MOST {
        (all[at], at) = (at as u16, at + 1);
    }
    all
};

/// A path that has met a surface.
pub struct Landing<'w> {
    pub path: Path,
    pub surface: Surface<'w>,
    pub facing: Facing,
    /// The glasses on the far side.
    pub beyond: Within,
}

/// A wave of paths that has been traced.
#[derive(Default)]
pub struct Traced<'w> {
    paths: Vec<Path>,
    wave: Wave<'w>,
    /// Those that hit something, like with like.
    pub order: Vec<u16>,
}

/// The landings that are shaded together, and the finish of each, with some to spare.
#[derive(Default)]
pub struct Landed<'w> {
    pub landings: Vec<Landing<'w>>,
    pub finishes: Vec<Finish>,
    /// Room for the steps of shading, each of which goes through all the landings.
    pub draws: Vec<glam::Vec4>,
    pub bounces: Vec<Bounce>,
    pub picks: Vec<super::direct::Pick>,
    pub reaches: Vec<Reach>,

    /// Landings whose finish is yet to be worked out.
    patterned: Vec<(usize, HitInputs)>,
}

impl Landing<'_> {
    /// Just clear of the surface: on the side that the path came from, or on the other.
    #[inline(always)]
    pub fn clear(&self, is_beyond: bool) -> DVec3 {
        let error = self.surface.error;
        self.surface.position
            + self.surface.normal
                * f64::from_bits(error.to_bits() | u64::from(self.facing.is_outside == is_beyond) << 63)
    }

    /// The normal by which lamps are picked.
    #[inline(always)]
    pub fn horizon(&self, finish: &Finish) -> Vec3A {
        if let Finish::Glass(_) = finish { Vec3A::ZERO } else { self.facing.normal }
    }

    #[inline(always)]
    pub fn onward(&self, finish: &Finish, bounce: &Bounce) -> Path {
        let (path, is_beyond) = (&self.path, bounce.direction.dot(self.facing.normal) < 0.0);
        Path {
            ray: Ray::new(self.clear(is_beyond), bounce.direction.as_dvec3()),
            weight: path.weight * bounce.weight,
            horizon: self.horizon(finish),
            pdf: bounce.pdf,
            within: std::hint::select_unpredictable(is_beyond, self.beyond, path.within),
            depth: path.depth + 1,
            is_sharp: path.is_sharp & (bounce.pdf == 0.0),
            sees_lights: true,
            ..*path
        }
    }
}

impl Path {
    /// Where it set out from, as the lamps saw that.
    #[inline]
    pub fn site(&self) -> Site {
        Site { position: self.ray.origin, normal: self.horizon }
    }
}

impl<'w> Tracer<'w> {
    /// Traces the newest wave of the waiting paths, and lets those that miss escape.
    pub(super) fn trace(&mut self, Traced { paths, wave, order }: &mut Traced<'w>) {
        let far = self.shot.camera.settings.far;
        paths.clear();
        if self.waiting.len() <= Wave::MOST {
            std::mem::swap(paths, &mut self.waiting);
        } else {
            paths.extend(self.waiting.drain(self.waiting.len() - Wave::MOST..));
        }
        self.rays += paths.len() as u64;
        wave.clear();
        wave.rays.extend(paths.iter().map(|path| path.ray));
        wave.fars.extend(paths.iter().map(|path| std::hint::select_unpredictable(path.depth == 0, far, f64::INFINITY)));
        self.shot.world.hit_wave(wave);
        order.clear();
        classes::sort_into(&IN_TURN[..paths.len()], |at| wave.class(usize::from(*at)), order);
        let hits = order.partition_point(|at| wave.class(usize::from(*at)) != MISS);
        order.drain(hits..).for_each(|at| self.escape(&paths[usize::from(at)]));
    }

    /// Makes landings of some of a wave's hits.
    pub(super) fn land(&mut self, Traced { paths, wave, .. }: &Traced<'w>, hits: &[u16], landed: &mut Landed<'w>) {
        let (world, follows_all) = (self.shot.world, self.shot.settings.method == Method::Path);
        let Landed { landings, finishes, patterned, .. } = landed;
        landings.clear();
        landings.extend(hits.iter().map(
            #[inline(always)]
            |at| {
                wave.facet(
                    usize::from(*at),
                    #[inline(always)]
                    |surface| {
                        let path = &paths[usize::from(*at)];
                        let (slope, view) = (path.ray.direction.dot(surface.normal), -path.ray.direction.as_vec3a());
                        let (normal, is_outside) =
                            (surface.normal.as_vec3a() * 1f32.copysign(-slope as f32), slope.is_sign_negative());
                        Landing {
                            path: *path,
                            surface,
                            facing: Facing { normal, view, ratio: 1.0, gain: 1.0, is_outside, follows_all },
                            beyond: path.within,
                        }
                    },
                )
            },
        ));
        for (index, (at, landing)) in hits.iter().map(|at| usize::from(*at)).zip(&mut *landings).enumerate() {
            if !wave.is_plain(at) || matches!(landing.surface.material, Material::Pattern(_)) {
                wave.with_hit(at, |hit| self.detail(hit, landing, index, patterned));
            }
            if world.lamps.has_sized_lights() && landing.path.sees_lights {
                self.pass_lights(&landing.path, landing.surface.distance);
            }
            self.samples[landing.path.slot as usize].w = 1.0;
        }
        finishes.resize(finishes.len().max(hits.len()), Finish::Matte(Rgb::ZERO));
        for (finish, landing) in finishes.iter_mut().zip(&*landings) {
            match landing.surface.material {
                Material::Matte(color) => *finish = Finish::Matte((*color).into()),
                Material::Plain(plain) => *finish = **plain,
                // It is worked out below.
                Material::Pattern(_) => {}
            }
        }
        let pattern_of = |(at, _): &(usize, HitInputs)| -> Option<&Pattern> {
            if let Material::Pattern(pattern) = landings[*at].surface.material { Some(pattern) } else { None }
        };
        for run in
            patterned.chunk_by(|a, b| pattern_of(a).map(std::ptr::from_ref) == pattern_of(b).map(std::ptr::from_ref))
        {
            pattern_of(&run[0])
                .into_iter()
                .for_each(|pattern| pattern.finishes(run, |at, finish| finishes[at] = finish));
        }
        patterned.clear();
        if world.lamps.has_glass && !self.shot.settings.method.is_data() {
            landings.iter_mut().zip(finishes).for_each(|(landing, finish)| self.cross_glass(landing, finish));
        }
    }

    /// What only some surfaces have: a curve, a pattern, a bump, or other glass in the same place.
    #[inline(never)]
    fn detail(&mut self, all: &Hit<'w>, landing: &mut Landing<'w>, at: usize, patterned: &mut Vec<(usize, HitInputs)>) {
        let (hit, Landing { path: Path { ray, .. }, surface, facing, beyond }) = (all.shown(), landing);
        hit.round(ray, surface);
        if let Material::Pattern(pattern) = surface.material {
            let inputs = hit.inputs(ray, surface, pattern);
            surface.shading = pattern.bump.as_ref().map_or(surface.shading, |height| hit.bumped(height, &inputs));
            patterned.push((at, inputs));
        }
        if surface.shading != surface.normal {
            facing.normal =
                towards(surface.shading.as_vec3a() * if facing.is_outside { 1.0 } else { -1.0 }, facing.view);
        }
        for rival in all.rivals() {
            if let (other, Finish::Glass(glass)) = rival.finished(ray) {
                *beyond = self.media.cross(*beyond, &other, &glass, ray.direction.dot(other.normal) < 0.0);
            }
        }
    }

    /// Works out what lies on the two sides of a glass surface. If that is the same, the path goes straight on.
    #[inline]
    fn cross_glass(&mut self, landing: &mut Landing, finish: &mut Finish) {
        landing.path.weight *= self.media.left(landing.path.within, landing.surface.distance);
        let (Finish::Glass(glass), Landing { path, surface, facing, beyond }) = (&*finish, &mut *landing) else {
            return;
        };
        let crossed = self.media.cross(*beyond, surface, glass, facing.is_outside);
        let was_unknown = crossed == *beyond && !facing.is_outside && path.within == AIR;
        (*beyond, facing.ratio) =
            (crossed, if was_unknown { glass.ior } else { self.media.ior(path.within) } / self.media.ior(crossed));
        // Without the light that is mirrored back inside, which only bounces find, the gain would leave things too dark.
        facing.gain = if facing.follows_all && !is_pane(surface) { facing.ratio * facing.ratio } else { 1.0 };
        if !was_unknown && self.media.is_same(path.within, crossed) {
            let straight = Path { ray: surface.spawn(path.ray.direction), within: crossed, pdf: 0.0, ..*path };
            if self.may_spend(path.slot) {
                self.waiting.push(straight);
            }
            (*finish, landing.path.is_sharp) = (Finish::Unlit(Rgb::ZERO), false);
        }
    }

    /// A path that meets no surface.
    #[inline]
    fn escape(&mut self, path: &Path) {
        if path.sees_lights && self.shot.world.lamps.has_sized_lights() {
            self.pass_lights(path, f64::INFINITY);
        }
        if self.shot.settings.method != Method::Depth && (path.depth > 0 || !self.shot.image.transparent) {
            let own =
                self.sky.filter(|_| path.pdf > 0.0).map_or(1.0, |sky| share(path.pdf, sky.pdf(path.ray.direction)));
            self.escaped.push((
                path.ray.direction,
                path.weight * self.media.left(path.within, f64::INFINITY) * own,
                path.slot,
            ));
        }
    }
}

/// A smoothed or bumped normal may turn away from the viewer. This tips it back until it does not.
#[inline(always)]
fn towards(normal: Vec3A, view: Vec3A) -> Vec3A {
    let cosine = normal.dot(view);
    if cosine >= 0.0 { normal } else { (normal + view * (0.01 - cosine)).normalize() }
}
