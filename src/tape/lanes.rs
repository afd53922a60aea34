//! Runs a tape on eight points at once: one generic kernel for every instruction set.

use super::{Op, Step, Tape, noise, series};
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
                match together(simd, step, slots) {
                    Some(result) => result.store_array(&mut slots[slot].0),
                    None => self.one_by_one(step, slots, slot),
                }
            }
            slots[self.outputs[0] as usize]
        })
    }

    #[inline(never)]
    fn one_by_one(&self, step: &Step, slots: &mut [Lanes], slot: usize) {
        let [a, b, c] = step.operands.map(|slot| slots[slot as usize].0);
        let channel = (step.op == Op::Texel).then(|| self.channel(step));
        slots[slot].0 = std::array::from_fn(|i| {
            channel.map_or_else(
                || step.op.apply(a[i], b[i], c[i]),
                |(texture, channel)| texture.sample(channel, a[i], b[i]).0,
            )
        });
    }
}

#[inline(always)]
fn together<S: Simd>(simd: S, step: &Step, slots: &[Lanes]) -> Option<f64x8<S>> {
    macro_rules! operand {
        ($index:literal) => {
            f64x8::load_array_ref(simd, &slots[step.operands[$index] as usize].0)
        };
    }
    let (a, zero, one) = (operand!(0), f64x8::splat(simd, 0.0), f64x8::splat(simd, 1.0));
    Some(match step.op {
        Op::Neg => -a,
        Op::Abs => a.abs(),
        Op::Sign => a.simd_gt(zero).select(one, zero) - a.simd_lt(zero).select(one, zero),
        Op::Floor => a.floor(),
        Op::Ceil => a.ceil(),
        Op::Round => a.round(),
        Op::Fract => a - a.floor(),
        Op::Square => a * a,
        Op::Sqrt => a.sqrt(),
        Op::Exp => series::exp(a)?,
        Op::Log => series::log(a)?,
        Op::Sin => series::sine(a, 0.0)?,
        Op::Cos => series::sine(a, 0.5)?,
        Op::Asin => series::atan2(a, ((one - a) * (one + a)).sqrt())?,
        Op::Acos => series::atan2(((one - a) * (one + a)).sqrt(), a)?,
        Op::Atan => series::atan2(a, one)?,
        Op::Add => a + operand!(1),
        Op::Sub => a - operand!(1),
        Op::Mul => a * operand!(1),
        Op::Div => a / operand!(1),
        Op::Mod => a - operand!(1) * (a / operand!(1)).floor(),
        Op::Pow => series::exp(series::log(a)? * operand!(1))?,
        Op::Min => a.min_precise(operand!(1)),
        Op::Max => a.max_precise(operand!(1)),
        Op::Atan2 => series::atan2(a, operand!(1))?,
        Op::Less => a.simd_lt(operand!(1)).select(one, zero),
        Op::AtMost => a.simd_le(operand!(1)).select(one, zero),
        Op::Equal => a.simd_eq(operand!(1)).select(one, zero),
        Op::Select => a.simd_eq(zero).select(operand!(2), operand!(1)),
        Op::Length => (a * a + operand!(1) * operand!(1) + operand!(2) * operand!(2)).sqrt(),
        Op::SmoothMin => {
            let overlap = (operand!(2) - (a - operand!(1)).abs()).max_precise(0.0);
            a.min_precise(operand!(1)) - overlap * (overlap * (one / (operand!(2) * 4.0).max(f64::MIN_POSITIVE)))
        }
        Op::Noise => simd.vectorize(
            #[inline(always)]
            || noise::together(a, operand!(1), operand!(2)),
        ),
        Op::Tan | Op::Hash | Op::Blend | Op::Fade | Op::Voronoi | Op::Texel => return None,
    })
}
