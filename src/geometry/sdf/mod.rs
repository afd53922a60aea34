//! The solid where a function of a point is negative. The function need not be a distance.
//!
//! Interval arithmetic finds the solid's box, and the cells of an octree that its surface may pass through. Each cell
//! keeps the tape as pruned for it, and bounds on the slope. A ray samples the function in those cells, and looks closer
//! wherever the slope leaves room for a root between two samples.

mod cell;
mod extent;
mod march;
mod search;
mod turning;

use super::{Crossing, Patch, Primitive, cuboid};
use crate::math::{Bounds, Ray, magnitude};
use crate::tape::{Compiled, Jet, Tape};
use cell::Cell;
use glam::{DVec2, DVec3};
use std::sync::{Arc, OnceLock};

/// An endless solid is followed this far from its origin.
const REACH: f64 = (1u64 << 30) as f64;
/// The part that is the function's own surface. The faces of the box that cuts it come before.
const SURFACE: u32 = 6;

pub struct Sdf {
    function: Arc<Compiled>,
    /// Holds the solid, and cuts it where the function is negative on a face.
    bounds: Bounds,
    center: DVec3,
    /// Octrees round `center`, by half of their side, the smallest first. Each serves only outside the one before.
    /// A solid with an end has one.
    cubes: Vec<(f64, OnceLock<Cell>)>,
}

impl Sdf {
    pub fn new(function: Arc<Compiled>, cut: Option<Bounds>) -> Self {
        let bounds = extent::of(&function.tape, cut);
        let (center, halves) = match bounds.is_finite() {
            true => (bounds.center(), vec![bounds.size().max_element() * 0.501]),
            false => (DVec3::ZERO, (0..10).rev().map(|ring| REACH / 16f64.powi(ring)).collect()),
        };
        Self { function, bounds, center, cubes: halves.into_iter().map(|half| (half, OnceLock::new())).collect() }
    }

    /// Whether the function is sure never to go below zero, though it may reach it.
    pub fn is_unsigned(&self) -> bool {
        !self.bounds.is_empty() && self.function.tape.run(&extent::ranges(self.bounds), &mut Vec::new()).low == 0.0
    }

    /// Half of its longest side, if it has an end.
    fn radius(&self) -> Option<f64> {
        if let [(half, _)] = self.cubes[..] { Some(half) } else { None }
    }

    #[inline]
    fn root(&self, cube: usize) -> &Cell {
        self.cubes[cube].1.get_or_init(|| Cell::root(self, self.cubes[cube].0))
    }

    fn tape_at(&self, point: DVec3) -> &Tape {
        let cube = self
            .cubes
            .iter()
            .position(|(half, _)| magnitude(point - self.center) <= *half)
            .filter(|_| self.bounds.holds(point));
        cube.and_then(|cube| self.root(cube).tape_at(self, point)).unwrap_or(&self.function.tape)
    }
}

impl Primitive for Sdf {
    #[inline(never)]
    fn cross(&self, ray: &Ray, near: f64, far: f64) -> Option<Crossing> {
        march::first_crossing(self, ray, near, far, true)
    }

    #[inline(never)]
    fn blocks(&self, ray: &Ray, far: f64) -> bool {
        march::first_crossing(self, ray, 0.0, far, false).is_some()
    }

    #[inline(never)]
    fn patch(&self, point: DVec3, part: u32) -> Patch {
        let scale = magnitude(point) + self.radius().unwrap_or(0.0);
        if part != SURFACE {
            return Patch::new(cuboid::normal(part), scale * 1e-12);
        }
        let tape = self.tape_at(point);
        let Jet { value, slope } =
            tape.run(&Jet::point(point.to_array()), &mut Vec::with_capacity(2 * tape.size() + 4));
        // What is left of the value tells how far off the point is, unless the function jumps here.
        let slope = DVec3::from(slope);
        Patch::new(slope.normalize_or(DVec3::Y), (2.0 * value.abs() / slope.length()).min(scale * 1e-5) + scale * 1e-10)
    }

    fn uv(&self, point: DVec3, _part: u32) -> DVec2 {
        if self.bounds.is_finite() {
            super::sphere::globe(point - self.bounds.center())
        } else {
            DVec2::new(point.x, -point.z)
        }
    }

    fn uv_ends(&self, _part: u32) -> [bool; 2] {
        [false, self.bounds.is_finite()]
    }

    fn anchor(&self, _point: DVec3, part: u32) -> Option<DVec3> {
        let corner = if part & 1 == 0 { self.bounds.min } else { self.bounds.max };
        (part != SURFACE).then(|| DVec3::AXES[part as usize / 2] * corner[part as usize / 2])
    }

    fn contains(&self, point: DVec3) -> bool {
        self.bounds.holds(point) && self.tape_at(point).run(&point.to_array(), &mut Vec::with_capacity(64)) < 0.0
    }

    fn bounds(&self) -> Bounds {
        self.bounds
    }
}
