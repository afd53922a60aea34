//! Rays that have yet to be traced, and how each came to be.

use super::sampler::{POINTS, Sampler};
use crate::math::wide::{Colors, Column, Either, Floats, Mask, Rows, Triple, Vectors, Words};
use crate::math::{RayList, Rays};
use crate::world::lamps::Site;
use fearless_simd::prelude::*;

/// What eight paths carry from surface to surface.
#[derive(Clone, Copy)]
pub struct Path<S: Simd> {
    /// The share of the light along it that reaches the pixel.
    pub weight: Colors<S>,
    pub sampler: Sampler<S>,
    /// Which glasses it is in.
    pub within: Words<S>,
    /// Where in the tally its light goes.
    pub slot: Words<S>,
    /// How many surfaces were shaded before it.
    pub depth: Words<S>,
    /// Whether all of those were perfect mirrors or clear glass.
    pub is_sharp: Mask<S>,
    pub sees_lights: Mask<S>,
}

/// How eight paths leave a surface.
pub struct Start<S: Simd> {
    pub rays: Rays<S>,
    /// The normal by which lamps were picked there.
    pub horizon: Vectors<S>,
    /// The density with which the direction was drawn, or 0 if no lamp's sample could have found that.
    pub pdf: Floats<S>,
    /// How far behind the ray's origin the surface that it gathers light for appears, through glass and mirrors.
    pub behind: Floats<S>,
}

/// A wave of paths.
#[derive(Default)]
pub struct Paths {
    pub rays: RayList,
    pub pdfs: Column<f32>,
    pub behinds: Column<f32>,
    weights: Triple<Column<f32>>,
    horizons: Triple<Column<f32>>,
    states: Column<u32>,
    withins: Column<u32>,
    slots: Column<u32>,
    /// The depth in the low half, then the sampler's point, and the two flags on top.
    marks: Column<u32>,
}

const DEPTH: u32 = 0xffff;
const IS_SHARP: u32 = 1 << 30;
const SEES_LIGHTS: u32 = 1 << 31;

impl Paths {
    #[inline(always)]
    pub fn gather<S: Simd>(&self, simd: S, rows: &Rows) -> Path<S> {
        let marks: Words<S> = self.marks.gather(simd, rows);
        Path {
            weight: self.weights.pick(simd, rows),
            sampler: Sampler { point: (marks >> 16u32) & (POINTS - 1), state: self.states.gather(simd, rows) },
            within: self.withins.gather(simd, rows),
            slot: self.slots.gather(simd, rows),
            depth: marks & DEPTH,
            is_sharp: (marks & IS_SHARP).simd_ne(0),
            sees_lights: (marks & SEES_LIGHTS).simd_ne(0),
        }
    }

    /// Adds the lanes that are on. The wave must not be full.
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, start: &Start<S>, path: &Path<S>, mask: Mask<S>) {
        let (packing, zero) = (self.rays.pack(&start.rays, mask), Words::splat(mask.token(), 0));
        let flags = zero.or(IS_SHARP, !path.is_sharp) | zero.or(SEES_LIGHTS, !path.sees_lights);
        packing.put_vectors(path.weight, &mut self.weights);
        packing.put_vectors(start.horizon, &mut self.horizons);
        packing.put(start.pdf, &mut self.pdfs);
        packing.put(start.behind, &mut self.behinds);
        packing.put(path.sampler.state, &mut self.states);
        packing.put(path.within, &mut self.withins);
        packing.put(path.slot, &mut self.slots);
        packing.put(path.depth | path.sampler.point << 16u32 | flags, &mut self.marks);
    }

    #[inline(always)]
    pub fn depth(&self, row: usize) -> u32 {
        self.marks[row] & DEPTH
    }

    /// How paths set out.
    #[inline(always)]
    pub fn starts<S: Simd>(&self, simd: S, rows: &Rows) -> Start<S> {
        Start {
            rays: self.rays.gather(simd, rows),
            horizon: self.horizons.pick(simd, rows),
            pdf: self.pdfs.gather(simd, rows),
            behind: self.behinds.gather(simd, rows),
        }
    }

    /// Where a path set out from, as the lamps saw that.
    #[inline]
    pub fn site(&self, row: usize) -> Site {
        Site { position: self.rays.get(row).at(-f64::from(self.behinds[row])), normal: self.horizons.at(row) }
    }
}

/// The paths that wait their turn, in waves.
#[derive(Default)]
pub struct Waiting {
    open: Box<Paths>,
    full: Vec<Box<Paths>>,
    spare: Vec<Box<Paths>>,
}

impl Waiting {
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, start: &Start<S>, path: &Path<S>, mask: Mask<S>) {
        self.open.push(start, path, mask);
        if self.open.rays.is_full() {
            let full = self.take_open();
            self.full.push(full);
        }
    }

    /// The newest full wave. Taking that first keeps the branches of many mirrors from piling up.
    pub fn take_full(&mut self) -> Option<Box<Paths>> {
        self.full.pop()
    }

    /// The wave that is being filled, which may be empty.
    #[inline(never)]
    pub fn take_open(&mut self) -> Box<Paths> {
        let empty = self.take_empty();
        std::mem::replace(&mut self.open, empty)
    }

    pub fn take_empty(&mut self) -> Box<Paths> {
        self.spare.pop().unwrap_or_default()
    }

    pub fn give_back(&mut self, mut paths: Box<Paths>) {
        paths.rays.count = 0;
        self.spare.push(paths);
    }
}
