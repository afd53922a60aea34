//! Rays, each with an item that it may hit.

use crate::math::wide::{self, Column, Either, LANES, Mask, Rows, WAVE, Words};
use fearless_simd::prelude::*;
use std::ops::Range;

/// Up to [`WAVE`] pairs.
#[derive(Default)]
pub struct PairList {
    pub rays: Column<u32>,
    pub items: Column<u32>,
    pub count: usize,
}

/// Some of a list's pairs.
#[derive(Clone)]
pub struct Pairs<'a> {
    list: &'a PairList,
    range: Range<usize>,
}

/// Up to eight pairs. The first stands in for those that are missing.
pub struct Batch {
    pub rows: Rows,
    pub items: [u32; LANES],
    pub count: usize,
}

impl Batch {
    /// A bit for each lane that counts.
    #[inline(always)]
    pub fn lanes(&self) -> u64 {
        !(!0 << self.count)
    }
}

impl PairList {
    #[inline(always)]
    pub fn all(&self) -> Pairs<'_> {
        Pairs { list: self, range: 0..self.count }
    }

    /// Adds the first `count` lanes.
    #[inline(always)]
    pub fn extend<S: Simd>(&mut self, rays: Words<S>, items: Words<S>, count: usize) {
        self.rays.store(self.count % WAVE, rays);
        self.items.store(self.count % WAVE, items);
        self.count += count;
    }

    /// Adds the lanes that are on.
    #[inline(always)]
    pub fn pack<S: Simd>(&mut self, rays: Words<S>, items: Words<S>, mask: Mask<S>) {
        if self.count < WAVE {
            self.extend(rays.compress(mask), items.compress(mask), mask.to_bitmask().count_ones() as usize);
        }
    }
}

impl<'a> Pairs<'a> {
    #[inline(always)]
    pub fn rays(&self) -> &'a [u32] {
        &self.list.rays[self.range.clone()]
    }

    #[inline(always)]
    pub fn items(&self) -> &'a [u32] {
        &self.list.items[self.range.clone()]
    }

    /// Splits the first so many off.
    #[inline]
    pub fn take(&mut self, count: usize) -> Self {
        self.range.start += count;
        Self { list: self.list, range: self.range.start - count..self.range.start }
    }

    #[inline(always)]
    pub fn batches<S: Simd>(&self, simd: S) -> Batches<'a, S> {
        Batches { simd, left: self.clone() }
    }
}

pub struct Batches<'a, S> {
    simd: S,
    left: Pairs<'a>,
}

impl<S: Simd> Iterator for Batches<'_, S> {
    type Item = Batch;

    #[inline(always)]
    fn next(&mut self) -> Option<Batch> {
        let (Pairs { list, range }, simd) = (&mut self.left, self.simd);
        let (first, count) = (range.start % WAVE, range.len().min(LANES));
        range.start += count;
        if count == 0 {
            return None;
        }
        let (rays, items): (Words<S>, Words<S>) = (list.rays.load(simd, first), list.items.load(simd, first));
        let (rays, items) = (
            rays.or(list.rays[first], wide::first(simd, count)),
            items.or(list.items[first], wide::first(simd, count)),
        );
        Some(Batch { rows: Rows(rays.to_array()), items: items.to_array(), count })
    }
}
