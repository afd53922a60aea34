//! Follows one ray through the octrees, from cell to cell.
//!
//! The ray's place is counted in the smallest cells that an octree can have, so that its bits spell the way down.

use super::cell::{Cell, DEPTH};
use super::field::Field;
use crate::tracer::math::{Bounds, Ray};
use glam::{DVec3, UVec3};

/// How many of the smallest possible cells span an octree.
const GRID: u32 = 1 << DEPTH;
/// Every walk ends here at the latest, even that of a ray with no direction.
pub const FARTHEST: f64 = 1e150;

#[derive(Clone, Copy, Default)]
pub struct Walk {
    origin: DVec3,
    /// Of the direction. It is kept finite, so that a ray within a plane gives 0 there and not NaN.
    inverse: DVec3,
    /// A bit for each axis along which the ray runs backwards.
    backwards: u32,
    /// The octree that the ray is in, and up to which distance.
    cube: usize,
    cube_end: f64,
    /// The ray in that octree's grid, mirrored so that it runs forwards along each axis.
    grid_origin: DVec3,
    grid_direction: DVec3,
    grid_inverse: DVec3,
    place: UVec3,
}

impl Walk {
    #[inline(always)]
    pub fn new(ray: &Ray) -> Self {
        let inverse = ray.direction.recip().clamp(DVec3::splat(-1e200), DVec3::splat(1e200));
        let backwards = inverse.is_negative_bitmask();
        Self { origin: ray.origin, inverse, backwards, cube_end: f64::NEG_INFINITY, ..Self::default() }
    }

    /// The distances at which the ray's line passes the three faces of a box that it meets first, and the other three.
    #[inline(always)]
    fn passes(&self, bounds: Bounds) -> [DVec3; 2] {
        let low = (bounds.min - self.origin) * self.inverse;
        let high = (bounds.max - self.origin) * self.inverse;
        [low.min(high), low.max(high)]
    }

    /// Where the ray's line enters a box, and where it leaves. If it misses, the second is the smaller.
    #[inline(always)]
    pub fn span(&self, bounds: Bounds) -> [f64; 2] {
        let [first, last] = self.passes(bounds);
        [first.max_element(), last.min_element()]
    }

    /// The face by which the ray enters or leaves a field's box, unless the solid is endless on that side.
    pub fn face(&self, field: &Field, is_leaving: bool) -> Option<u32> {
        let [first, last] = self.passes(field.reach);
        let axis = if is_leaving { last.min_position() } else { first.max_position() };
        let is_high = (self.backwards >> axis & 1 == 1) != is_leaving;
        let corner = if is_high { field.bounds.max } else { field.bounds.min };
        corner[axis].is_finite().then_some(2 * axis as u32 + u32::from(is_high))
    }

    /// The cell that the ray is in at distance `t`, which is no fork, and the distance at which it leaves. Each call
    /// must start where the last one ended.
    #[inline(always)]
    pub fn next_cell<'a>(&mut self, field: &'a Field, ray: &Ray, t: f64) -> (&'a Cell, f64) {
        if t >= self.cube_end {
            self.enter_cube(field, ray, t);
        }
        // Rounding must not take the ray back into a cell that it has left.
        let position = (self.grid_direction * t + self.grid_origin).min(DVec3::splat(f64::from(GRID - 1)));
        self.place = self.place.max(position.as_uvec3());

        let mut cell = field.root(self.cube);
        let mut level = DEPTH;
        while let Cell::Fork(fork) = cell {
            level -= 1;
            let side = (self.place >> level) & 1;
            cell = fork.child(field, (side.x | side.y << 1 | side.z << 2) ^ self.backwards);
        }

        let beyond = (self.place | ((1 << level) - 1)) + 1;
        let passes = (beyond.as_dvec3() - self.grid_origin) * self.grid_inverse;
        // The cube's own faces are left to `cube_end`.
        let passes = DVec3::select(beyond.cmplt(UVec3::splat(GRID)), passes, DVec3::splat(f64::INFINITY));
        let exit = passes.min_element().min(self.cube_end);
        self.place = UVec3::select(passes.cmple(DVec3::splat(exit)), beyond, self.place);
        (cell, exit.max(t))
    }

    /// Finds the smallest cube that holds the ray at distance `t`.
    #[inline(always)]
    fn enter_cube(&mut self, field: &Field, ray: &Ray, t: f64) {
        self.cube = field.cubes.len() - 1;
        self.cube_end = FARTHEST;
        for (cube, (half, _)) in field.cubes[..self.cube].iter().enumerate() {
            let [enter, leave] = self.span(Bounds::around(field.center, DVec3::splat(*half)));
            if enter <= t && t < leave {
                self.cube = cube;
                self.cube_end = self.cube_end.min(leave);
                break;
            }
            if t < enter && enter < leave {
                self.cube_end = self.cube_end.min(enter);
            }
        }
        let middle = f64::from(GRID / 2);
        let half = field.cubes[self.cube].0;
        self.grid_origin = (ray.origin - field.center) * DVec3::splat(middle / half).copysign(self.inverse) + middle;
        self.grid_direction = ray.direction.abs() * (middle / half);
        self.grid_inverse = self.inverse.abs() * (half / middle);
        self.place = UVec3::ZERO;
    }
}
