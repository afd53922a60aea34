//! The solid where a function of a point is negative. The function need not be a distance.
//!
//! Interval arithmetic finds the solid's box ([`extent`]), and the cells of a coarse octree that its surface may pass
//! through ([`cell`]). Each cell keeps the tape as pruned for it, and bounds on the slope. Equal functions share all of
//! that ([`field`]). Up to sixteen rays then step through their cells together, with one run of the tape for a step of
//! them all ([`march`]), and close in on their roots together ([`root`]). What a ray finds depends on that ray alone.

mod cell;
mod extent;
mod field;
mod march;
mod normal;
mod probe;
mod recorded;
mod root;
mod sampler;
mod slope;
#[cfg(test)]
mod tests;
mod turning;
mod walk;

use super::{Crossing, Patch, Search, Spot};
use crate::tracer::lanes::{Lanes, Mask, Point};
use crate::tracer::math::{Bounds, Ray, simd};
use crate::tracer::tape::{Compiled, LANES, Registers};
use fearless_simd::dispatch;
use field::Field;
use glam::DVec3;
use std::sync::Arc;

/// An endless solid is followed this far from its origin.
const REACH: f64 = (1u64 << 30) as f64;
/// The part that is the function's own surface. The faces of the box that cuts it come before: a face's number is twice
/// its axis, and one more for the high side.
pub const SURFACE: u32 = 6;

pub struct Sdf {
    function: Arc<Compiled>,
    field: Arc<Field>,
}

/// How a form of lanes searches a field. The methods are those of [`super::Formulas`].
pub trait Marches: Lanes {
    fn cross(sdf: &Sdf, search: &Search<Self>) -> Crossing<Self>;
    fn contains(sdf: &Sdf, point: Point<Self>, active: Mask<Self>) -> Mask<Self>;
    fn patch(sdf: &Sdf, spot: &Spot<Self>) -> Patch<Self>;
}

/// A ray in the field's own space, and the distances strictly between which a crossing counts.
#[derive(Clone, Copy, Debug)]
pub struct Query {
    pub ray: Ray,
    pub near: f64,
    pub far: f64,
}

impl Sdf {
    pub fn new(function: Arc<Compiled>, cut: Option<Bounds>) -> Self {
        Self { field: Field::shared(&function.tape, cut), function }
    }

    pub fn bounds(&self) -> Bounds {
        self.field.bounds
    }

    /// Whether the function is sure never to go below zero, though it may reach it.
    pub fn is_unsigned(&self) -> bool {
        let bounds = self.bounds();
        !bounds.is_empty() && self.field.whole.tape.run(&extent::ranges(bounds), &mut Vec::new()).low == 0.0
    }

    /// Whether its function is of the kind that makes dust.
    pub fn may_scatter(&self) -> bool {
        self.function.tape.may_speckle()
    }

    pub fn contains(&self, point: DVec3) -> bool {
        self.bounds().holds(point)
            && self.field.variant_at(point).tape.run(&point.to_array(), &mut Vec::with_capacity(64)) < 0.0
    }

    /// The distance and the part of the first crossing of each of up to [`LANES`] queries. Unless `is_exact`, only whether
    /// there is one can be relied on.
    pub fn cross_all(&self, queries: &[Query], is_exact: bool, found: &mut [Option<(f64, u32)>]) {
        assert!(queries.len() <= LANES && queries.len() <= found.len());
        if self.field.reach.is_empty() {
            return found[..queries.len()].fill(None);
        }
        Registers::with(
            |registers| dispatch!(simd::level(), simd => march::cross_all(simd, self, queries, is_exact, registers, found)),
        );
    }

    /// For each of up to [`LANES`] points on a part: the outward unit normal, and how far off the surface it may be.
    pub fn normals(&self, points: &[(DVec3, u32)], found: &mut [(DVec3, f64)]) {
        Registers::with(
            |registers| dispatch!(simd::level(), simd => normal::find_all(simd, self, points, registers, &mut found[..points.len()])),
        );
    }
}
