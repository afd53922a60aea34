//! From the world into eight objects' own spaces, and back.

use super::Object;
use crate::geometry::Patches;
use crate::math::wide::{self, Affines, Either, LANES, Mask, Points};
use crate::math::{ROUNDING, Rays};
use fearless_simd::{mask64x8, prelude::*};
use glam::DAffine3;

/// The lanes whose objects have no transform are left as they are. Even the identity would change the sign of a zero,
/// and with that a ray's fate would depend on its neighbours.
pub(super) struct Spaces<S: Simd> {
    to_local: Affines<S>,
    is_moved: mask64x8<S>,
}

impl<S: Simd> Spaces<S> {
    /// `None` if no object has a transform.
    #[inline(always)]
    pub fn of(simd: S, objects: &[&Object; LANES]) -> Option<Self> {
        if objects.iter().fold(true, |all, object| all & object.to_local.is_none()) {
            return None;
        }
        let all = std::array::from_fn(|lane| objects[lane].to_local.as_deref().unwrap_or(&DAffine3::IDENTITY));
        let is_moved = Mask::from_bitmask(simd, wide::bits_where(|lane| objects[lane].to_local.is_some()));
        Some(Self { to_local: Affines::gather(simd, &all), is_moved: wide::widen_mask(is_moved) })
    }

    #[inline(always)]
    pub fn points(&self, points: Points<S>) -> Points<S> {
        self.to_local.points(points).or(points, self.is_moved)
    }

    #[inline(always)]
    pub fn rays(&self, rays: &Rays<S>) -> Rays<S> {
        let Rays { origin, direction } = rays.transformed(&self.to_local);
        Rays { origin: origin.or(rays.origin, self.is_moved), direction: direction.or(rays.direction, self.is_moved) }
    }

    /// Takes the patches at some local points into the world.
    #[inline(always)]
    pub fn back(&self, Patches { normal, error }: Patches<S>, points: Points<S>) -> Patches<S> {
        let turned = self.to_local.normals_back(normal);
        let stretch = turned.length_squared().sqrt().recip().or(1.0, self.is_moved);
        Patches {
            normal: (turned * stretch).or(normal, self.is_moved),
            error: (error + (points.magnitude() * ROUNDING).or(0.0, self.is_moved)) * stretch,
        }
    }
}
