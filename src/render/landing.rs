//! From eight traced paths to the surfaces that they meet, ready to be shaded.

use super::Method;
use super::film::Guide;
use super::media::{AIR, is_pane};
use super::paths::{Path, Paths, Start};
use super::tracer::{Traced, Tracer};
use crate::math::wide::{
    self, Colors, Either, Floats, LANES, Mask, Points, Rows, Vectors, Words, by_lane, each, kernel,
};
use crate::math::{Rays, sampling::share};
use crate::shading::{Bounce, Facing, Finish, Finishes, Material, Pattern, pattern::HitInputs};
use crate::world::Surfaces;
use arrayvec::ArrayVec;
use fearless_simd::prelude::*;

/// Eight paths that have met surfaces.
pub struct Landing<'a, 'w, S: Simd> {
    pub traced: Traced<'a, 'w>,
    pub rows: &'a Rows,
    /// The lanes that are being shaded.
    pub live: Mask<S>,
    pub path: Path<S>,
    pub surfaces: &'a Surfaces<'w, S>,
    pub facing: Facing<S>,
    /// From the surface to just clear of it, on the side that the path came from.
    pub offset: Points<S>,
    /// From there to where a shadow ray starts, on facets that stand for a curve.
    pub lift: Option<&'a Vectors<S>>,
    /// The glasses on the far side.
    pub beyond: Words<S>,
}

impl<S: Simd> Landing<'_, '_, S> {
    /// Just clear of the surface: on the side that the path came from, or on the other.
    #[inline(always)]
    pub fn clear(&self, is_beyond: Mask<S>) -> Points<S> {
        self.surfaces.position
            + self.offset
                * wide::widen(
                    Floats::splat(is_beyond.token(), 1.0)
                        .copysign(Floats::from_bits(is_beyond.to_vector().cast_unsigned())),
                )
    }

    /// The normal by which lamps are picked.
    #[inline(always)]
    pub fn horizon(&self, finishes: &Finishes<S>) -> Vectors<S> {
        if let Finishes::Glass(_) = finishes { Vectors::splat(self.live.token(), [0.0; 3]) } else { self.facing.normal }
    }

    #[inline(always)]
    pub fn onward(&self, finishes: &Finishes<S>, bounce: &Bounce<S>) -> (Start<S>, Path<S>) {
        let (path, is_beyond) = (&self.path, bounce.direction.dot(self.facing.normal).simd_lt(0.0));
        let rays = Rays { origin: self.clear(is_beyond), direction: bounce.direction.widen() };
        let path = Path {
            weight: path.weight * bounce.weight,
            within: is_beyond.select(self.beyond, path.within),
            depth: path.depth + 1,
            is_sharp: path.is_sharp & bounce.pdf.simd_eq(0.0),
            sees_lights: self.live,
            ..*path
        };
        let is_specular = bounce.pdf.simd_eq(0.0);
        let fresh = Start {
            rays,
            horizon: self.horizon(finishes),
            pdf: bounce.pdf,
            behind: Floats::splat(self.live.token(), 0.0),
        };
        if (is_specular & self.live).all_false() {
            return (fresh, path);
        }
        let is_through = is_specular & is_beyond;
        let is_glass = Mask::splat(self.live.token(), matches!(finishes, Finishes::Glass(_)));
        let carried = self.carry_on(rays, self.facing.ratio.or(1.0, is_through), is_through & is_glass);
        // A mirror that the camera sees is itself the surface that is lit, as a rough one is.
        let carries_on = is_through | is_specular & !self.path.is_sharp;
        let start = Start {
            rays,
            horizon: carried.horizon.or(fresh.horizon, carries_on),
            pdf: carries_on.select(carried.pdf, fresh.pdf),
            behind: carries_on.select(carried.behind, fresh.behind),
        };
        (start, path)
    }

    /// The start of rays that go on gathering light for an earlier surface. `ratio` is that of the indices of
    /// refraction, by which that surface appears nearer or farther.
    #[inline(always)]
    fn carry_on(&self, rays: Rays<S>, ratio: Floats<S>, is_through_glass: Mask<S>) -> Start<S> {
        let simd = self.live.token();
        let before = self.traced.paths.starts(simd, self.rows);
        let behind = (before.behind + wide::narrow(self.surfaces.distance)) / ratio;
        // Under `whitted` a lamp's own samples come through glass too, so the two still share its light.
        let is_shared = is_through_glass & Mask::splat(simd, !self.facing.follows_all);
        Start {
            rays,
            horizon: before.horizon,
            pdf: before.pdf.or(0.0, is_shared),
            behind: behind.or(0.0, self.path.depth.simd_gt(0)),
        }
    }
}

/// What only some surfaces have.
struct Details<S: Simd> {
    /// The outward normal that light is worked out with.
    shading: Vectors<S>,
    lift: Vectors<S>,
    beyond: Words<S>,
}

impl<'w> Tracer<'w> {
    /// Shades hits of one class. `own` is room for the finishes that are not stored.
    #[inline(always)]
    pub(super) fn land<S: Simd>(
        &mut self,
        traced: Traced<'_, 'w>,
        rows: &Rows,
        live: Mask<S>,
        own: &mut [Finish; LANES],
    ) -> Option<()> {
        let (simd, method) = (live.token(), self.shot.settings.method);
        let (rays, mut path) = (traced.paths.rays.gather(simd, rows), traced.paths.gather(simd, rows));
        let mut surfaces = traced.wave.surfaces(rows, &rays);
        let mut details =
            Details { shading: surfaces.normal.narrow(), lift: Vectors::splat(simd, [0.0; 3]), beyond: path.within };
        let unknown = surfaces.unknown & live;
        if unknown.any_true() {
            self.detail(traced, rows, unknown.to_bitmask(), (&mut surfaces, &mut details), own);
        }
        if method.is_data() {
            let (normal, half) = (details.shading + Vectors::splat(simd, [1.0; 3]), Floats::splat(simd, 0.5));
            let value =
                if method == Method::Depth { Colors::even(wide::narrow(surfaces.distance)) } else { normal * half };
            self.tally.add(path.slot, value, live);
            return Some(());
        }
        if self.shot.world.lamps.has_sized_lights() {
            for lane in each(live & path.sees_lights) {
                self.pass_lights(traced.paths, rows.of(lane), (&path, lane), surfaces.distance[lane]);
            }
        }
        for lane in each(live & path.within.simd_ne(AIR)) {
            path.weight.set(
                lane,
                path.weight.lane::<glam::Vec3A>(lane) * self.media.left(path.within[lane], surfaces.distance[lane]),
            );
        }

        let (slope, view, one) =
            (rays.direction.dot(surfaces.normal), -rays.direction.narrow(), Floats::splat(simd, 1.0));
        let side = one.copysign(-wide::narrow(slope));
        let mut normal = details.shading * side;
        if unknown.any_true() {
            // A smoothed or bumped normal may turn away from the viewer. This tips it back until it does not.
            let cosine = normal.dot(view);
            normal = (normal + view * (0.01 - cosine)).normalize().or(normal, cosine.simd_lt(0.0) & unknown);
        }
        let mut landing = Landing {
            traced,
            rows,
            live,
            path,
            facing: Facing {
                normal,
                view,
                ratio: one,
                gain: one,
                is_outside: side.simd_gt(0.0),
                follows_all: method == Method::Path,
            },
            offset: surfaces.normal * surfaces.error.copysign(-slope),
            surfaces: &surfaces,
            lift: unknown.any_true().then_some(&details.lift),
            beyond: details.beyond,
        };
        let matte =
            |lane: usize| if let Material::Matte(color) = surfaces.materials[lane] { Some(color) } else { None };
        if let Some((colors, 0xff)) = wide::some(matte) {
            return self.shade(&mut landing, &Finishes::Matte(Colors::gather(simd, |lane| (*colors[lane]).into())));
        }
        (0..LANES)
            .for_each(|lane| matte(lane).into_iter().for_each(|color| own[lane] = Finish::Matte((*color).into())));
        let all = std::array::from_fn(|lane| {
            if let Material::Plain(plain) = surfaces.materials[lane] { &**plain } else { &own[lane] }
        });
        let mut left = live.to_bitmask();
        while let Some(lane) = wide::each_bit(left).next() {
            let (finishes, like) = Finishes::like(lane % LANES, &all, landing.facing.is_outside);
            (landing.live, left) = (Mask::from_bitmask(simd, like & left), left & !like);
            self.shade(&mut landing, &finishes)?;
        }
        Some(())
    }

    /// Changes the live lanes of the landing alone.
    fn shade<S: Simd>(&mut self, landing: &mut Landing<'_, 'w, S>, finishes: &Finishes<S>) -> Option<()> {
        kernel!(landing.live.token(), {
            if let Finishes::Glass(_) = finishes {
                kernel!(landing.live.token(), self.cross_glass(landing, finishes));
            }
            if self.shot.settings.is_guided() && (landing.live & landing.path.is_sharp).any_true() {
                self.note_guides(landing, finishes);
            }
            if landing.facing.follows_all { self.path(landing, finishes) } else { self.whitted(landing, finishes) }
        })
    }

    /// Fills in the lanes that have a rare shape, a curve, a pattern, a bump, or other glass in the same place.
    #[inline(never)]
    fn detail<S: Simd>(
        &mut self,
        Traced { paths, wave }: Traced<'_, 'w>,
        rows: &Rows,
        lanes: u64,
        (surfaces, details): (&mut Surfaces<'w, S>, &mut Details<S>),
        own: &mut [Finish; LANES],
    ) {
        let mut patterned = ArrayVec::<(usize, HitInputs), LANES>::new();
        for lane in wide::each_bit(lanes) {
            wave.with_hit(rows.of(lane), |all| {
                let (hit, ray) = (all.shown(), &paths.rays.get(rows.of(lane)));
                let mut surface = hit.surface(ray);
                if let Material::Pattern(pattern) = surface.material {
                    let inputs = hit.inputs(ray, &surface, pattern);
                    surface.shading =
                        pattern.bump.as_ref().map_or(surface.shading, |height| hit.bumped(height, &inputs));
                    patterned.push((lane, inputs));
                }
                surfaces.set(lane, &surface);
                details.shading.set(lane, surface.shading.as_vec3());
                details.lift.set(lane, surface.lift);
                if all.rivals().next().is_some() {
                    details.beyond[lane] = self.media.cross_all(details.beyond[lane], ray, all.rivals()).0;
                }
            });
        }
        let pattern_of = |(lane, _): &(usize, HitInputs)| -> Option<&Pattern> {
            if let Material::Pattern(pattern) = surfaces.materials[*lane] { Some(pattern) } else { None }
        };
        for run in
            patterned.chunk_by(|a, b| pattern_of(a).map(std::ptr::from_ref) == pattern_of(b).map(std::ptr::from_ref))
        {
            pattern_of(&run[0])
                .into_iter()
                .for_each(|pattern| pattern.finishes(run, |lane, finish| own[lane] = finish));
        }
    }

    /// Works out what lies on the two sides of a glass surface. If that is the same, the path goes straight on.
    #[inline(always)]
    fn cross_glass<S: Simd>(&mut self, landing: &mut Landing<'_, 'w, S>, finishes: &Finishes<S>) {
        let (Finishes::Glass(glasses), mut straight) = (finishes, 0) else { return };
        let Landing { traced, rows, path, facing, beyond, .. } = landing;
        let (simd, outside) = (facing.gain.simd, facing.is_outside.to_bitmask());
        for lane in each(landing.live) {
            let (glass, within, is_outside) = (glasses.lane(lane), path.within[lane], outside >> lane & 1 == 1);
            let owner = traced.wave.with_hit(rows.of(lane), |hit| hit.shown().owner());
            let crossed = self.media.cross(beyond[lane], owner, glass, is_outside);
            let was_unknown = crossed == beyond[lane] && !is_outside && within == AIR;
            let ratio = if was_unknown { glass.ior } else { self.media.ior(within) } / self.media.ior(crossed);
            // Without the light that is mirrored back inside, which only bounces find, the gain would leave things too dark.
            let gain = if facing.follows_all && !is_pane(owner) { ratio * ratio } else { 1.0 };
            (beyond[lane], facing.ratio[lane], facing.gain[lane]) = (crossed, ratio, gain);
            straight |= u64::from(!was_unknown && self.media.is_same(within, crossed)) << lane;
        }
        if straight != 0 {
            let straight = Mask::from_bitmask(simd, straight);
            let rays = Rays { origin: landing.clear(straight), ..landing.traced.paths.rays.gather(simd, landing.rows) };
            let (path, going) =
                (Path { within: landing.beyond, ..landing.path }, self.tally.spend(landing.path.slot, straight));
            self.waiting.push(&landing.carry_on(rays, Floats::splat(simd, 1.0), straight), &path, going);
            landing.live &= !straight;
        }
    }

    /// The guides are those of the first surface that is no mirror or clear glass.
    #[inline(always)]
    fn note_guides<S: Simd>(
        &mut self,
        Landing { live, path, surfaces, facing, .. }: &Landing<S>,
        finishes: &Finishes<S>,
    ) {
        let ((albedo, has_one), normal) = (finishes.albedo(facing), facing.normal);
        let Colors { x, y, z } = albedo * path.weight;
        let albedos = by_lane([x, y, z, Floats::splat(live.token(), 0.0)]);
        let normals = by_lane([normal.x, normal.y, normal.z, wide::narrow(surfaces.distance)]);
        for lane in each(*live & path.is_sharp & has_one) {
            let guide = &mut self.tally.guides[path.slot[lane] as usize];
            if guide.normal.w == 0.0 {
                *guide = Guide { albedo: albedos[lane].into(), normal: normals[lane].into() };
            }
        }
    }

    /// Paths that meet no surface.
    #[inline(always)]
    pub(super) fn escape<S: Simd>(&mut self, paths: &Paths, rows: &Rows, live: Mask<S>) {
        let (Self { shot, setup, .. }, simd) = (&*self, live.token());
        let (shot, sky, path) = (*shot, setup.sky, paths.gather(simd, rows));
        let (from_camera, mut weight) = (live & path.depth.simd_eq(0), path.weight);
        each(from_camera).for_each(|lane| self.tally.samples[path.slot[lane] as usize].w = 0.0);
        if shot.world.lamps.has_sized_lights() {
            for lane in each(live & path.sees_lights) {
                self.pass_lights(paths, rows.of(lane), (&path, lane), f64::INFINITY);
            }
        }
        for lane in each(if sky.is_some() { live } else { live & path.within.simd_ne(AIR) }) {
            let (pdf, direction) = (paths.pdfs[rows.of(lane)], paths.rays.get(rows.of(lane)).direction);
            let own = sky.filter(|_| pdf > 0.0).map_or(1.0, |sky| share(pdf, sky.pdf(direction)));
            weight
                .set(lane, weight.lane::<glam::Vec3A>(lane) * self.media.left(path.within[lane], f64::INFINITY) * own);
        }
        if shot.settings.method != Method::Depth {
            let shown = if shot.image.transparent { live & !from_camera } else { live };
            self.tally.add_background(
                &shot.world.background,
                (path.slot, paths.rays.gather(simd, rows).direction, weight),
                shown,
            );
        }
    }
}
