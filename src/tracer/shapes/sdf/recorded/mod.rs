//! A field in a shader.

mod cells;
mod march;

use super::{Marches, SURFACE, Sdf};
use crate::tracer::lanes::{Double, Lanes, Mask, Point, Vec3, Wgsl, Word, branch, count_to};
use crate::tracer::math::Bounds;
use crate::tracer::shapes::{Crossing, Patch, Search, Spot};
use glam::DVec3;

type Real = Double<Wgsl>;

/// The share of a field's size over which a normal is taken: far above the rounding of its points, and below what can be seen.
const NORMAL_STEP: f64 = 1e-4;

impl Sdf {
    fn value_at(&self, Vec3 { x, y, z }: Point<Wgsl>) -> Real {
        let value = self.field.whole.tape.record(&[x, y, z])[0];
        // What is no number counts as outside. Its bits tell, since a driver may take every number to be one.
        let is_number = (value.narrow().to_bits() << 1).lt(0xff00_0001);
        is_number.select(value.clamp(-1e30, 1e30), 1e30)
    }

    /// As [`super::field::Field::size_at`].
    fn size_at(&self, point: Point<Wgsl>) -> Real {
        let unit = Wgsl.given(self.field.size_at(DVec3::ZERO));
        if self.bounds().is_finite() { unit } else { unit.max(point.magnitude()) }
    }
}

/// The normal of a box's face.
fn outward(face: Word<Wgsl>) -> Point<Wgsl> {
    let along = |axis: u32| (face >> 1).eq(axis).select(face.has(1).select(Wgsl.double(1.0), -1.0), 0.0);
    Vec3::new(along(0), along(1), along(2))
}

impl Marches for Wgsl {
    fn cross(sdf: &Sdf, search: &Search<Self>) -> Crossing<Self> {
        march::cross(sdf, search)
    }

    fn contains(sdf: &Sdf, point: Point<Self>, active: Mask<Self>) -> Mask<Self> {
        let Bounds { min, max } = sdf.bounds();
        let is_within = (point - Self.given(min)).min_element().min((Self.given(max) - point).min_element()).ge(0.0);
        branch!(active & is_within, Self.mask(false), sdf.value_at(point).lt(0.0))
    }

    /// By central differences. The step is far larger than the processor's, and a tetrahedron's error would grow with it.
    fn patch(sdf: &Sdf, &Spot { point, part, .. }: &Spot<Self>) -> Patch<Self> {
        let size = sdf.size_at(point);
        let scale = point.magnitude() + size;
        let least_scale = if sdf.bounds().is_finite() { 0.0 } else { 1.0 };
        // Far from the origin, the points need a few digits to tell them apart, and can spare no more.
        let step = (size.max(least_scale) * NORMAL_STEP).max(scale * (NORMAL_STEP / 4.0));
        let mut sums = (Point::even(Self.double(0.0)), Self.double(0.0));
        count_to!(Self.word(6), &mut sums, |(rise, total), face| {
            let way = outward(face);
            let value = sdf.value_at(point + way * step);
            (*rise, *total) = (*rise + way * value, *total + value);
        });
        let (rise, total) = sums;
        let shrinking = rise.magnitude().recip();
        let distance = total.abs() * shrinking * step * (1.0 / 3.0);
        let on_surface = Patch {
            normal: (rise * shrinking).normalize_or(Point::splat(Self, DVec3::Y)),
            error: (distance * 4.0).min(step) + scale.max(least_scale) * (2.0 * Self::ROUNDING),
        };
        let on_face = Patch { normal: outward(part), error: scale * Self::ROUNDING };
        part.eq(SURFACE).select(on_surface, on_face)
    }
}
