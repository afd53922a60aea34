//! Direct light, mirrors and refraction.

use super::tracer::Tracer;
use crate::math::{Ray, Rgb};
use crate::shading::{Finish, Phong, optics};
use crate::world::Surface;
use glam::DVec3;

/// A branch whose share of the pixel is below this is not followed: a tenth of the smallest step of sRGB.
const FAINT: f32 = 3e-5;
/// The most surfaces shaded for one sample. Mirrors that give more than they get would double the work at each depth.
const MOST_SURFACES: u32 = 4096;

/// How far a path has come.
#[derive(Clone, Copy)]
struct Branch {
    /// Surfaces that it may still shade.
    depth: u32,
    /// The most that it adds to the pixel, for each unit of light.
    weight: f32,
}

impl Tracer<'_> {
    #[inline]
    pub(super) fn whitted(&mut self, ray: &Ray, surface: &Surface) -> Rgb {
        let branch = Branch { depth: self.shot.settings.depth(), weight: 1.0 };
        self.shade(ray, surface, branch, &mut { MOST_SURFACES })
    }

    fn shade(&mut self, ray: &Ray, surface: &Surface, branch: Branch, budget: &mut u32) -> Rgb {
        let entering = ray.direction.dot(surface.normal) < 0.0;
        let normal = if entering { surface.normal } else { -surface.normal };
        match surface.material.finish() {
            Finish::Unlit(color) => color,
            Finish::Matte(color) => {
                color * (self.ambient + self.direct(surface, normal, |_, facing| Rgb::splat(facing)))
            }
            Finish::Phong(phong) => {
                let mirrored = ray.direction.reflect(normal);
                let lit = self
                    .direct(surface, normal, |to_light, facing| phong.response(facing, mirrored.dot(to_light) as f32));
                let mut color = phong.ambient + lit;
                if phong.reflect != Rgb::ZERO || phong.refract != Rgb::ZERO {
                    for (share, direction) in onward(&phong, ray.direction, normal, entering) {
                        color += self.follow(&surface.spawn(direction), share, branch, budget);
                    }
                }
                color
            }
        }
    }

    /// The sum over the lights that reach the surface. `response` takes the direction to one, and its cosine.
    #[inline(always)]
    fn direct(&mut self, surface: &Surface, normal: DVec3, response: impl Fn(DVec3, f32) -> Rgb) -> Rgb {
        let mut sum = Rgb::ZERO;
        for light in &self.shot.world.lights {
            let reach = light.reach(surface.position);
            let facing = reach.direction.dot(normal);
            if facing > 0.0 {
                let value = reach.value * response(reach.direction, facing as f32);
                // A light that sits on a surface, as on a ceiling, is not behind it.
                let far = reach.distance * (1.0 - 1e-7);
                if value != Rgb::ZERO && !self.is_blocked(&surface.spawn(reach.direction), far) {
                    sum += value;
                }
            }
        }
        sum
    }

    fn follow(&mut self, ray: &Ray, share: Rgb, from: Branch, budget: &mut u32) -> Rgb {
        let branch = Branch { depth: from.depth - 1, weight: from.weight * share.abs().max_element() };
        if branch.weight < FAINT {
            return Rgb::ZERO;
        }
        let surface = if branch.depth > 0 && *budget > 0 { self.trace(ray, f64::INFINITY) } else { None };
        *budget = budget.saturating_sub(1);
        share * surface.map_or(self.shot.world.background, |surface| self.shade(ray, &surface, branch, budget))
    }
}

/// The mirrored and the bent ray, each with its share.
fn onward(phong: &Phong, direction: DVec3, normal: DVec3, entering: bool) -> [(Rgb, DVec3); 2] {
    let mirrored = direction.reflect(normal);
    if !phong.fresnel && phong.refract == Rgb::ZERO {
        return [(phong.reflect, mirrored), (Rgb::ZERO, mirrored)];
    }
    let (cos_in, ior) = (-direction.dot(normal), f64::from(phong.ior));
    let ratio = if entering { ior.recip() } else { ior };
    let (reflectance, cos_out) = optics::fresnel(cos_in, ratio);
    let (kr, kt) = if phong.fresnel { (reflectance as f32, 1.0 - reflectance as f32) } else { (1.0, 1.0) };
    if cos_out == 0.0 {
        return [(phong.reflect * kr + phong.refract * kt, mirrored), (Rgb::ZERO, mirrored)];
    }
    [(phong.refract * kt, direction * ratio + normal * (ratio * cos_in - cos_out)), (phong.reflect * kr, mirrored)]
}
