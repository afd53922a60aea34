//! Estimates how steep and how crooked a function is in a box, from its values round a few points.

use crate::tracer::math::{Bounds, random::Sequence, simd};
use crate::tracer::tape::{LANES, Lanes, Program, Registers, first_lanes};
use fearless_simd::dispatch;
use glam::DVec3;

pub struct Probes {
    /// At each point, and 0 where the function is not finite.
    slopes: [DVec3; LANES],
    /// How fast the slope changes there.
    bends: [f64; LANES],
}

impl Probes {
    pub fn new(program: &Program, region: Bounds) -> Self {
        let mut random = Sequence::default();
        let points = [(); LANES].map(|_| region.center() + region.size() * 0.5 * random.point());
        let step = region.size().max_element() * 1e-4;
        let values_at = |offset: DVec3| {
            Registers::with(|registers| {
                for (axis, input) in registers.first(3).iter_mut().enumerate() {
                    (0..LANES).for_each(|lane| input[lane] = points[lane][axis] + offset[axis]);
                }
                program.run(simd::level(), registers, first_lanes(LANES));
                let mut values = Lanes::default();
                dispatch!(simd::level(), simd => {
                    for half in 0..2 {
                        values.store(half, program.output(simd, registers, 0, half));
                    }
                });
                values
            })
        };
        let middle = values_at(DVec3::ZERO);
        let before = DVec3::AXES.map(|axis| values_at(-axis * step));
        let after = DVec3::AXES.map(|axis| values_at(axis * step));
        let mut probes = Self { slopes: [DVec3::ZERO; LANES], bends: [0.0; LANES] };
        for lane in 0..LANES {
            let before = DVec3::from(before.each_ref().map(|values| values[lane]));
            let after = DVec3::from(after.each_ref().map(|values| values[lane]));
            let slope = (after - before) / (2.0 * step);
            let bend = (after + before - 2.0 * middle[lane]).length() / (step * step);
            if slope.is_finite() && bend.is_finite() {
                probes.slopes[lane] = slope;
                probes.bends[lane] = bend;
            }
        }
        probes
    }

    /// The steepest slope, counting each axis by its weight.
    pub fn steepest(&self, weights: DVec3) -> f64 {
        typical_most(self.slopes.map(|slope| (slope * weights).length()))
    }

    /// How far the slopes lie from `middle` at most, counted in `spread` along each axis.
    pub fn farthest(&self, middle: DVec3, spread: DVec3) -> f64 {
        let weights =
            DVec3::select(spread.cmpgt(DVec3::splat(1e-3 * spread.max_element())), spread.recip(), DVec3::ZERO);
        self.slopes.iter().map(|slope| ((slope - middle) * weights).length()).fold(0.0, f64::max)
    }

    /// Whether the slope hardly changes across the region at half of the points or more.
    pub fn is_mostly_smooth(&self, region: Bounds) -> bool {
        let is_smooth = |(bend, slope): &(&f64, &DVec3)| **bend * region.size().max_element() <= 0.1 * slope.length();
        2 * self.bends.iter().zip(&self.slopes).filter(is_smooth).count() >= LANES
    }

    /// The way within which the slope may turn round: the size of the function's finest features.
    pub fn grain(&self) -> f64 {
        let bend = typical_most(self.bends);
        if bend > 0.0 { self.steepest(DVec3::ONE) / bend } else { f64::INFINITY }
    }
}

/// The greatest, but for those that are far above the rest, which have met a crease, a jump or a fractal's chaos.
fn typical_most(mut values: [f64; LANES]) -> f64 {
    let usual = *values.select_nth_unstable_by(LANES * 3 / 4, f64::total_cmp).1;
    values.into_iter().fold(0.0, f64::max).min(3.0 * usual)
}
