//! Runs a tape on eight points at once: one generic kernel for every instruction set.

use super::{Op, Step, Tape, noise, series};
use crate::math::wide::each_bit;
use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use std::cell::Cell;

pub const LANES: usize = 8;

#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub struct Lanes(pub [f64; LANES]);

/// Lends the thread's room for the slots of a tape.
#[inline]
pub fn with_slots<T>(work: impl FnOnce(&mut Vec<Lanes>) -> T) -> T {
    thread_local!(static SLOTS: Cell<Vec<Lanes>> = const { Cell::new(Vec::new()) });
    let mut slots = SLOTS.take();
    let result = work(&mut slots);
    SLOTS.set(slots);
    result
}

impl Tape {
    /// Fills `slots`, and gives the first output.
    pub fn run_lanes(&self, level: Level, inputs: &[Lanes], slots: &mut Vec<Lanes>) -> Lanes {
        let first = self.inputs + self.constants.len();
        if slots.len() < first + self.steps.len() {
            slots.resize(first + self.steps.len(), Lanes::default());
        }
        let slots = &mut slots[..];
        dispatch!(level, simd => {
            for (slot, input) in slots.iter_mut().zip(inputs) {
                *slot = *input;
            }
            for (slot, constant) in slots[self.inputs..].iter_mut().zip(&self.constants) {
                slot.0 = [*constant; LANES];
            }
            for (step, slot) in self.steps.iter().zip(first..) {
                let (values, left) = together(simd, step, slots);
                values.store_array(&mut slots[slot].0);
                if left != 0 {
                    self.one_by_one(step, slots, slot, left);
                }
            }
            slots[self.outputs[0] as usize]
        })
    }

    /// Works out the lanes whose bits are set, as the script would.
    #[inline(never)]
    fn one_by_one(&self, step: &Step, slots: &mut [Lanes], slot: usize, lanes: u64) {
        let [a, b, c] = step.operands.map(|slot| slots[slot as usize].0);
        let channel = (step.op == Op::Texel).then(|| self.channel(step));
        for lane in each_bit(lanes) {
            slots[slot].0[lane] = match channel {
                Some((texture, channel)) => texture.sample(channel, a[lane], b[lane]).0,
                None => step.op.apply(a[lane], b[lane], c[lane]),
            };
        }
    }
}

/// The results of a step, and a bit for each lane that is left to be worked out by itself.
#[inline(always)]
fn together<S: Simd>(simd: S, step: &Step, slots: &[Lanes]) -> (f64x8<S>, u64) {
    macro_rules! operand {
        ($index:literal) => {
            f64x8::load_array_ref(simd, &slots[step.operands[$index] as usize].0)
        };
    }
    let (a, zero, one) = (operand!(0), f64x8::splat(simd, 0.0), f64x8::splat(simd, 1.0));
    let values = match step.op {
        Op::Neg => -a,
        Op::Abs => a.abs(),
        Op::Sign => a.simd_gt(zero).select(one, zero) - a.simd_lt(zero).select(one, zero),
        Op::Floor => a.floor(),
        Op::Ceil => a.ceil(),
        Op::Round => a.round(),
        Op::Fract => a - a.floor(),
        Op::Square => a * a,
        Op::Sqrt => a.sqrt(),
        Op::Exp => return sifted(series::exp(a)),
        Op::Log => return sifted(series::log(a)),
        Op::Sin => return sifted(series::sine(a, 0.0)),
        Op::Cos => return sifted(series::sine(a, 0.5)),
        Op::Asin => return sifted(series::asin(a)),
        Op::Acos => return sifted(series::acos(a)),
        Op::Atan => return sifted(series::atan2(a, one)),
        Op::Add => a + operand!(1),
        Op::Sub => a - operand!(1),
        Op::Mul => a * operand!(1),
        Op::Div => a / operand!(1),
        Op::Mod => a - operand!(1) * (a / operand!(1)).floor(),
        Op::Pow => return sifted(series::power(a, operand!(1))),
        Op::Min => a.min_precise(operand!(1)),
        Op::Max => a.max_precise(operand!(1)),
        Op::Atan2 => return sifted(series::atan2(a, operand!(1))),
        Op::Less => a.simd_lt(operand!(1)).select(one, zero),
        Op::AtMost => a.simd_le(operand!(1)).select(one, zero),
        Op::Equal => a.simd_eq(operand!(1)).select(one, zero),
        Op::Select => a.simd_eq(zero).select(operand!(2), operand!(1)),
        Op::Length => (a * a + operand!(1) * operand!(1) + operand!(2) * operand!(2)).sqrt(),
        Op::SmoothMin => {
            let overlap = (operand!(2) - (a - operand!(1)).abs()).max_precise(0.0);
            a.min_precise(operand!(1)) - overlap * overlap / (operand!(2) * 4.0).max(f64::MIN_POSITIVE)
        }
        Op::Noise => simd.vectorize(
            #[inline(always)]
            || noise::together(a, operand!(1), operand!(2)),
        ),
        Op::Tan | Op::Hash | Op::Blend | Op::Fade | Op::Voronoi | Op::Texel => return (zero, (1 << LANES) - 1),
    };
    (values, 0)
}

#[inline(always)]
fn sifted<S: Simd>(estimate: series::Estimate<S>) -> (f64x8<S>, u64) {
    (estimate.values, estimate.doubtful.to_bitmask())
}
