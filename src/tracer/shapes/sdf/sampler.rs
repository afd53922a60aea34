//! Samples a function at one point for each lane, each with the tape of its own cell.

use super::field::Variant;
use crate::tracer::math::simd;
use crate::tracer::tape::{Compiled, LANES, LaneSet, Lanes, Registers, halves, to_lanes, to_mask};
use fearless_simd::{f64x8, prelude::*};

/// Stands for minus infinity, which arithmetic would soon turn into NaN.
const DEEPEST: f64 = -1e150;

pub struct Sampler<'a> {
    /// What was found last. It is NaN where the function is not finite, which counts as outside.
    pub values: Lanes,
    pub variants: [&'a Variant; LANES],
    function: &'a Compiled,
    registers: &'a mut Registers,
}

impl<'a> Sampler<'a> {
    #[inline(always)]
    pub fn new(function: &'a Compiled, whole: &'a Variant, registers: &'a mut Registers) -> Self {
        Self { values: Lanes::default(), variants: [whole; LANES], function, registers }
    }

    /// The coordinates of the points to sample next.
    #[inline(always)]
    pub fn points(&mut self) -> &mut [Lanes] {
        self.registers.first(3)
    }

    #[inline(always)]
    pub fn sample<S: Simd>(&mut self, simd: S, mut lanes: LaneSet) {
        while lanes != 0 {
            let variant = self.variants[lanes.trailing_zeros() as usize % LANES];
            let mut alike = 0;
            for lane in 0..LANES {
                alike |= LaneSet::from(std::ptr::eq(self.variants[lane], variant)) << lane;
            }
            alike &= lanes;
            lanes &= !alike;
            let program = variant.program();
            program.run(simd::level(), self.registers, alike);
            for half in halves(alike) {
                let mut values = program.output(simd, self.registers, 0, half);
                if to_lanes(!values.abs().simd_lt(-DEEPEST), half) & alike != 0 {
                    if to_lanes(values.is_nan(), half) & alike != 0 {
                        self.function.misfire();
                    }
                    values = values.simd_lt(-DEEPEST).select(values.max(DEEPEST), f64x8::splat(simd, f64::NAN));
                }
                self.values.store(half, to_mask(simd, alike, half).select(values, self.values.load(simd, half)));
            }
        }
    }
}
