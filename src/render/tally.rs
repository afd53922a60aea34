//! What the requests that are being served have gathered so far.

use super::film::Guide;
use crate::math::Rgb;
use crate::math::wide::{Colors, Floats, Mask, Points, Words, by_lane, each};
use crate::shading::Background;
use fearless_simd::prelude::*;
use glam::{DVec3, Vec4, Vec4Swizzles};

/// The most surfaces shaded for one sample. Mirrors that give more than they get would double the work at each depth.
pub const MOST_SURFACES: u32 = 65_536;

/// Its lists go by slot: one for each request, and then one for each branch.
#[derive(Default)]
pub struct Tally {
    /// The colour, and 1 if the camera's ray hit something.
    pub samples: Vec<Vec4>,
    /// Empty unless the film takes them.
    pub guides: Vec<Guide>,
    /// How many rays each has had.
    spent: Vec<u32>,
    /// The request that each branch is of.
    branches: Vec<u32>,
    /// The direction, weight and slot of rays that show a sky, which is worked out for many at once.
    skyward: Vec<(DVec3, Rgb, u32)>,
}

impl Tally {
    pub fn reset(&mut self, requests: usize, is_guided: bool) {
        fn fill<T: Clone>(list: &mut Vec<T>, length: usize, value: T) {
            list.clear();
            list.resize(length, value);
        }
        fill(&mut self.samples, requests, Vec4::W);
        fill(&mut self.spent, requests, 0);
        fill(&mut self.guides, if is_guided { requests } else { 0 }, Guide::default());
    }

    /// Which slots are not those of branches.
    #[inline(always)]
    pub fn is_request<S: Simd>(&self, slots: Words<S>) -> Mask<S> {
        slots.simd_lt((self.samples.len() - self.branches.len()) as u32)
    }

    /// A slot for a second path of a request. In one slot, their light would add up in an order that depends on other rays.
    #[inline]
    pub fn branch(&mut self, request: u32) -> u32 {
        self.branches.push(request);
        self.samples.push(Vec4::ZERO);
        self.spent.push(0);
        if !self.guides.is_empty() {
            self.guides.push(Guide::default());
        }
        self.samples.len() as u32 - 1
    }

    /// Every lane's slot must be in use, even where the mask is off.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, slots: Words<S>, light: Colors<S>, mask: Mask<S>) {
        let Colors { x, y, z } = light.only(mask);
        for (slot, light) in slots.to_array().into_iter().zip(by_lane([x, y, z, Floats::splat(mask.token(), 0.0)])) {
            self.samples[slot as usize] += Vec4::from(light);
        }
    }

    /// Adds a share of the background in each direction, by the next [`Self::settle`].
    #[inline(always)]
    pub fn add_background<S: Simd>(
        &mut self,
        background: &Background,
        (slots, directions, shares): (Words<S>, Points<S>, Colors<S>),
        mask: Mask<S>,
    ) {
        match background {
            Background::Plain(color) if *color == Rgb::ZERO => {}
            Background::Plain(color) => self.add(slots, shares * Colors::splat(mask.token(), *color), mask),
            Background::Sky(_) => {
                self.skyward.extend(each(mask).map(|lane| (directions.lane(lane), shares.lane(lane), slots[lane])));
            }
        }
    }

    pub fn settle(&mut self, background: &Background) {
        background.for_each(
            &self.skyward,
            |(direction, ..)| *direction,
            |(_, share, slot), color| self.samples[*slot as usize] += (*share * color).extend(0.0),
        );
        self.skyward.clear();
    }

    /// Counts one more ray for each lane that is on, and gives those whose request has not had too many.
    #[inline(always)]
    pub fn spend<S: Simd>(&mut self, slots: Words<S>, mask: Mask<S>) -> Mask<S> {
        let (wanted, mut allowed) = (mask.to_bitmask(), 0);
        for (lane, slot) in slots.to_array().into_iter().enumerate() {
            self.spent[slot as usize] += (wanted >> lane & 1) as u32;
            allowed |= u64::from(self.spent[slot as usize] < MOST_SURFACES) << lane;
        }
        mask & Mask::from_bitmask(mask.token(), allowed)
    }

    /// Whether any request has had too many.
    pub fn is_overspent(&self) -> bool {
        self.spent.iter().fold(0, |most, spent| most.max(*spent)) >= MOST_SURFACES
    }

    /// Adds the branches to their requests, takes out what is not finite, and dims the samples that are brighter than `most`.
    pub fn finish(&mut self, most: Option<f32>) {
        let count = self.samples.len() - self.branches.len();
        for (request, branch) in self.branches.drain(..).map(|request| request as usize).zip(count..) {
            let light = self.samples[branch];
            self.samples[request] += light;
            if let Some(&Guide { albedo, .. }) = self.guides.get(branch) {
                self.guides[request].albedo += albedo;
            }
        }
        self.samples.truncate(count);
        self.guides.truncate(count);
        for sample in &mut self.samples {
            *sample = Vec4::select(sample.is_finite_mask(), *sample, Vec4::ZERO);
            if let Some(most) = most {
                *sample *= Rgb::splat(most / sample.xyz().max_element().max(most)).extend(1.0);
            }
        }
    }
}
