//! Direct light, mirrors and refraction.

use super::tracer::{Landing, Path, Shadow, Tracer};
use crate::math::Rgb;
use crate::shading::{Finish, Phong, optics};

use glam::DVec3;

/// A branch whose share of the pixel is below this is not followed: a tenth of the smallest step of sRGB.
const FAINT: f32 = 3e-5;
/// The most surfaces shaded for one sample. Mirrors that give more than they get would double the work at each depth.
const MOST_SURFACES: u32 = 4096;

impl Tracer<'_> {
    pub(super) fn whitted(&mut self, landings: &mut [Landing], finishes: &[Finish]) -> Option<()> {
        for (landing, finish) in landings.iter().zip(finishes) {
            let Landing { path, normal, entering, .. } = landing;
            match finish {
                Finish::Unlit(color) => self.add(path, *color),
                Finish::Matte(color) => self.add(path, *color * self.ambient),
                Finish::Phong(phong) => {
                    self.add(path, phong.ambient);
                    if phong.reflect != Rgb::ZERO || phong.refract != Rgb::ZERO {
                        for (share, direction) in onward(phong, path.ray.direction, *normal, *entering) {
                            self.follow(landing, share, direction);
                        }
                    }
                }
            }
        }
        for light in &self.shot.world.lights {
            for (landing @ Landing { path, surface, normal, .. }, finish) in landings.iter().zip(finishes) {
                let reach = light.reach(surface.position);
                let facing = reach.direction.dot(*normal) as f32;
                let response = match finish {
                    _ if facing <= 0.0 => continue,
                    Finish::Unlit(_) => continue,
                    Finish::Matte(color) => *color * facing,
                    Finish::Phong(phong) => {
                        phong.response(facing, path.ray.direction.reflect(*normal).dot(reach.direction) as f32)
                    }
                };
                // A light that sits on a surface, as on a ceiling, is not behind it.
                let (value, far) = (path.weight * reach.value * response, reach.distance * (1.0 - 1e-7));
                if value != Rgb::ZERO {
                    self.shadows.push(Shadow { ray: landing.back(reach.direction), far, value, slot: path.slot });
                }
            }
            self.test_shadows();
            self.go_on()?;
        }
        Some(())
    }

    #[inline]
    fn follow(&mut self, from: &Landing, share: Rgb, direction: DVec3) {
        let weight = from.path.weight * share;
        if weight.max_element() < FAINT {
            return;
        }
        let path = Path { ray: from.surface.spawn(direction), weight, depth: from.path.depth + 1, ..from.path };
        let spent = &mut self.spent[usize::from(path.slot)];
        *spent += 1;
        if u32::from(path.depth) < self.shot.settings.depth() && *spent < MOST_SURFACES {
            self.waiting.push(path);
        } else {
            self.escaped.push((direction, weight, path.slot));
        }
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
