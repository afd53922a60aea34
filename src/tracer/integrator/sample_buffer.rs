//! The light that the samples which are being traced have gathered so far.
//!
//! Sums of floats depend on their order. A path's probes share its slot, and under `whitted` so do all its branches. Their
//! order changes with the number of lanes and with the other paths of the wave, so the sums are taken in 64 bits, whose
//! rounding is far below what a sample keeps.

use super::catching::{CatcherSlots, caught};
use crate::tracer::film::Guide;
use crate::tracer::lanes::{Color, Float, Lanes, Mask, One, Vector, Wide, Word};
use crate::tracer::math::Rgb;
use glam::{DVec4, Vec4, Vec4Swizzles};

/// The most surfaces shaded for one sample. Mirrors that give more than they get would double the work at each depth.
pub const MOST_SURFACES: u32 = 65_536;

/// Its lists go by slot: one for each request, then three for each if there are catchers, and then one for each fork.
#[derive(Default)]
pub struct SampleBuffer {
    requests: usize,
    /// The colour, and 1 if the camera's ray hit something.
    sums: Vec<DVec4>,
    /// The finished sum of each request.
    pub samples: Vec<Vec4>,
    /// Empty unless the film takes them.
    pub guides: Vec<Guide>,
    /// How many rays each has had.
    spent: Vec<u32>,
    /// The request that each fork is of.
    forks: Vec<u32>,
    /// Whether any sample has had too many rays.
    pub is_overspent: bool,
}

impl SampleBuffer {
    pub fn reset(&mut self, requests: usize, is_guided: bool, has_catchers: bool) {
        fn fill<T: Clone>(list: &mut Vec<T>, length: usize, value: T) {
            list.clear();
            list.resize(length, value);
        }
        let slots = if has_catchers { 4 * requests } else { requests };
        self.requests = requests;
        fill(&mut self.sums, requests, DVec4::W);
        self.sums.resize(slots, DVec4::ZERO);
        self.forks.clear();
        fill(&mut self.spent, slots, 0);
        fill(&mut self.guides, if is_guided { slots } else { 0 }, Guide::default());
    }

    /// The sum of the channels in a slot, or 0 if that is not finite.
    pub fn brightness(&self, slot: u32) -> f32 {
        Some(self.sums[slot as usize].as_vec4().xyz().element_sum()).filter(|sum| sum.is_finite()).unwrap_or(0.0)
    }

    #[inline(always)]
    pub fn is_request<L: Lanes>(&self, slots: Word<L>) -> Mask<L> {
        slots.lt(self.requests as u32)
    }

    #[inline(always)]
    pub fn catcher_slots<L: Lanes>(&self, requests: Word<L>) -> CatcherSlots<Word<L>> {
        let count = self.requests as u32;
        CatcherSlots { arrived: requests + count, unshadowed: requests + 2 * count, behind: requests + 3 * count }
    }

    /// A new slot for each lane that is on, for a second path of its request.
    #[inline(always)]
    pub fn fork<L: Wide>(&mut self, slots: Word<L>, mask: Mask<L>) -> Word<L> {
        let mut slots = slots.to_array();
        for lane in mask.each() {
            let request = std::mem::replace(&mut slots[lane], self.sums.len() as u32);
            self.forks.push(request);
            self.sums.push(DVec4::ZERO);
            self.spent.push(0);
            // A fork of a path that has its surface already looks for no other.
            if let Some(&guide) = self.guides.get(request as usize) {
                self.guides.push(Guide { albedo: Vec4::ZERO, ..guide });
            }
        }
        mask.lanes().load_words(&slots)
    }

    #[inline(always)]
    pub fn add<L: Wide>(&mut self, slots: Word<L>, light: Color<L>, mask: Mask<L>) {
        self.add_covering(slots, light, light.lanes().float(0.0), mask);
    }

    /// Also adds to the share of the sample that is covered.
    #[inline(always)]
    pub fn add_covering<L: Wide>(&mut self, slots: Word<L>, light: Color<L>, cover: Float<L>, mask: Mask<L>) {
        if mask.any() {
            let values = L::to_fours([light.x, light.y, light.z, cover]);
            let slots = slots.to_array();
            let sums = &mut self.sums[..];
            for lane in mask.each() {
                sums[slots[lane] as usize] += Vec4::from(values[lane]).as_dvec4();
            }
        }
    }

    /// Counts a light that is seen in a mirror as a part of the albedo behind it.
    #[inline(always)]
    pub fn note_glint<L: Wide>(&mut self, slots: Word<L>, light: Color<L>, mask: Mask<L>) {
        if mask.any() {
            let values = L::to_fours([light.x, light.y, light.z, light.lanes().float(0.0)]);
            let slots = slots.to_array();
            for lane in mask.each() {
                self.guides[slots[lane] as usize].albedo += Vec4::from(values[lane]);
            }
        }
    }

    /// Gives an albedo, a normal and a distance to the slots that have none yet.
    #[inline(always)]
    pub fn note_guide<L: Wide>(
        &mut self,
        slots: Word<L>,
        (albedo, normal, distance): (Color<L>, Vector<L>, Float<L>),
        mask: Mask<L>,
    ) {
        let albedos = L::to_fours([albedo.x, albedo.y, albedo.z, distance.constant(0.0)]);
        let normals = L::to_fours([normal.x, normal.y, normal.z, distance]);
        let slots = slots.to_array();
        for lane in mask.each() {
            let guide = &mut self.guides[slots[lane] as usize];
            if guide.normal.w == 0.0 {
                *guide = Guide { albedo: guide.albedo + Vec4::from(albedos[lane]), normal: normals[lane].into() };
            }
        }
    }

    /// Counts one more ray for each lane that is on, and gives those whose sample has not had too many.
    #[inline(always)]
    pub fn spend<L: Wide>(&mut self, slots: Word<L>, mask: Mask<L>) -> Mask<L> {
        let slots = slots.to_array();
        let mut refused = 0;
        for lane in mask.each() {
            let spent = &mut self.spent[slots[lane] as usize];
            *spent += 1;
            refused |= u32::from(*spent >= MOST_SURFACES) << lane;
        }
        self.is_overspent |= refused != 0;
        mask & !mask.lanes().mask_of(refused)
    }

    fn add_caught(&mut self, request: usize) {
        let CatcherSlots { arrived, unshadowed, behind } = self.catcher_slots(One.word(request as u32));
        let [arrived, unshadowed, behind] =
            [arrived, unshadowed, behind].map(|slot| self.sums[slot.get() as usize].as_vec4());
        let light = |sum: Vec4| Rgb::from_vec4(sum).into();
        let (light, cover) = caught::<One>([light(arrived), light(unshadowed)], (light(behind), behind.w.into()));
        self.sums[request] += light.get().extend(cover.get()).as_dvec4();
    }

    /// Adds the forks to their requests, takes out what is not finite, and dims the samples that are brighter than `most`.
    pub fn finish(&mut self, most: Option<f32>) {
        let count = self.requests;
        let first_fork = self.sums.len() - self.forks.len();
        if first_fork > count {
            (0..count).for_each(|request| self.add_caught(request));
        }
        for (request, fork) in self.forks.drain(..).map(|request| request as usize).zip(first_fork..) {
            let light = self.sums[fork];
            if let Some(&theirs) = self.guides.get(fork) {
                let own = &mut self.guides[request];
                own.albedo = own.albedo_or(self.sums[request].as_vec4()) + theirs.albedo_or(light.as_vec4());
                own.normal = if own.normal.w == 0.0 { theirs.normal } else { own.normal };
            }
            self.sums[request] += light;
        }
        self.guides.truncate(count);
        let finite = |sample: Vec4| Vec4::select(sample.is_finite_mask(), sample, Vec4::ZERO);
        self.samples.clear();
        self.samples.extend(self.sums[..count].iter().map(|sum| finite(sum.as_vec4())));
        if let Some(most) = most {
            for sample in &mut self.samples {
                *sample *= Rgb::splat(most / sample.xyz().max_element().max(most)).extend(1.0);
            }
            for guide in &mut self.guides {
                guide.albedo = guide.albedo.min(Vec4::splat(most.max(1.0)));
            }
        }
    }
}
