//! Runs a program on sixteen points at once: one generic kernel for every instruction set.
//!
//! A point's result never depends on the points beside it.

use super::program::{Instruction, Operand, Program};
use super::{Channel, Op, Texture, noise, series};
use crate::tracer::lanes::{Native, Wide, kernel};
use fearless_simd::{Level, dispatch, f64x8, mask64x8, prelude::*};
use std::cell::Cell;
use std::ops::{Index, IndexMut};

pub const LANES: usize = 16;
/// The lanes of one vector.
pub const HALF: usize = LANES / 2;

/// A number for each point. It is two vectors, whose work the processor overlaps.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub struct Lanes([[f64; HALF]; 2]);

impl Lanes {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, half: usize) -> f64x8<S> {
        f64x8::load_array_ref(simd, &self.0[half])
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, half: usize, values: f64x8<S>) {
        values.store_array(&mut self.0[half]);
    }

    #[inline(always)]
    pub fn as_slice(&self) -> &[f64] {
        self.0.as_flattened()
    }

    #[inline(always)]
    pub fn as_mut_slice(&mut self) -> &mut [f64] {
        self.0.as_flattened_mut()
    }
}

impl Index<usize> for Lanes {
    type Output = f64;

    #[inline(always)]
    fn index(&self, lane: usize) -> &f64 {
        &self.as_slice()[lane]
    }
}

impl IndexMut<usize> for Lanes {
    #[inline(always)]
    fn index_mut(&mut self, lane: usize) -> &mut f64 {
        &mut self.as_mut_slice()[lane]
    }
}

/// Some of the lanes, with a bit for each.
pub type LaneSet = u16;

/// The lanes before `count`.
#[inline(always)]
pub fn first_lanes(count: usize) -> LaneSet {
    ((1u32 << count) - 1) as LaneSet
}

#[inline(always)]
pub fn each_lane(mut lanes: LaneSet) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (lanes != 0).then(|| lanes.trailing_zeros() as usize % LANES);
        lanes &= lanes.wrapping_sub(1);
        lane
    })
}

/// The halves that hold any of some lanes.
#[inline(always)]
pub fn halves(lanes: LaneSet) -> std::ops::Range<usize> {
    usize::from(lanes as u8 == 0)..1 + usize::from(lanes >> HALF != 0)
}

/// The lanes of one half that are in a set.
#[inline(always)]
pub fn to_mask<S: Simd>(simd: S, lanes: LaneSet, half: usize) -> mask64x8<S> {
    mask64x8::from_bitmask(simd, u64::from((lanes >> (half * HALF)) as u8))
}

#[inline(always)]
pub fn to_lanes<S: Simd>(mask: mask64x8<S>, half: usize) -> LaneSet {
    (mask.to_bitmask() as LaneSet) << (half * HALF)
}

/// What programs work in.
#[derive(Default)]
pub struct Registers(Vec<Lanes>);

impl Registers {
    /// Lends the thread's own.
    #[inline(always)]
    pub fn with<T>(work: impl FnOnce(&mut Self) -> T) -> T {
        thread_local!(static REGISTERS: Cell<Registers> = const { Cell::new(Registers(Vec::new())) });
        let mut registers = REGISTERS.take();
        let result = work(&mut registers);
        REGISTERS.set(registers);
        result
    }

    /// The first `count`, which are where a program's inputs go.
    #[inline(always)]
    pub fn first(&mut self, count: usize) -> &mut [Lanes] {
        if self.0.len() < count {
            self.grow(count);
        }
        &mut self.0[..count]
    }

    #[cold]
    fn grow(&mut self, count: usize) {
        self.0.resize(count, Lanes::default());
    }
}

impl Operand {
    #[inline(always)]
    fn read<S: Simd>(&self, simd: S, registers: &[Lanes], half: usize) -> f64x8<S> {
        registers[self.register as usize].load(simd, half) * self.scale + self.shift
    }
}

impl Program {
    /// Works out the `wanted` lanes, from the inputs that are in the first registers. The other lanes may hold anything.
    #[inline(never)]
    pub fn run(&self, level: Level, registers: &mut Registers, wanted: LaneSet) {
        let registers = registers.first(self.registers);
        dispatch!(level, simd => {
            registers[self.inputs] = Lanes::default();
            for instruction in &self.instructions {
                self.execute(simd, instruction, registers, wanted);
            }
        })
    }

    /// Half of an output of the run that has just been made.
    #[inline(always)]
    pub fn output<S: Simd>(&self, simd: S, registers: &Registers, index: usize, half: usize) -> f64x8<S> {
        self.outputs[index].read(simd, &registers.0, half)
    }

    #[inline(always)]
    fn execute<S: Simd>(&self, simd: S, instruction: &Instruction, registers: &mut [Lanes], wanted: LaneSet) {
        let Instruction { op, target, operands, is_repeat } = instruction;
        let zero = f64x8::splat(simd, 0.0);
        let one = f64x8::splat(simd, 1.0);
        macro_rules! read {
            ($half:expr, $($name:ident),+) => {
                let mut next = operands.iter();
                $(let $name = next.next().expect("there are three operands").read(simd, registers, $half);)+
            };
        }
        // For a few instructions of the processor, it is quicker to do the low half than to ask whether it is wanted.
        // The high half is never wanted where batches are narrow, so that question is well predicted.
        macro_rules! cheap {
            (|$($name:ident),+| $value:expr) => {{
                let low = { read!(0, $($name),+); $value };
                if wanted >> HALF != 0 {
                    let high = { read!(1, $($name),+); $value };
                    registers[*target as usize].store(1, high);
                }
                registers[*target as usize].store(0, low);
            }};
        }
        macro_rules! costly {
            (|$($name:ident),+| $value:expr) => {
                for half in halves(wanted) {
                    read!(half, $($name),+);
                    registers[*target as usize].store(half, $value);
                }
            };
        }
        macro_rules! series {
            (|$($name:ident),+| $estimate:expr) => {
                for half in halves(wanted) {
                    read!(half, $($name),+);
                    let series::Estimate { mut values, out_of_range, doubtful } = $estimate;
                    let mut left = if self.is_loose { out_of_range } else { doubtful };
                    if left.any_true() && self.is_loose {
                        // The orbit of a fractal goes on with NaN long after it has escaped.
                        let is_nan = $($name.is_nan())|+;
                        values = is_nan.select(f64x8::splat(simd, f64::NAN), values);
                        left &= !is_nan;
                    }
                    if left.any_true() {
                        one_by_one(instruction, registers, half, values.to_array(), to_lanes(left, half) & wanted);
                    } else {
                        registers[*target as usize].store(half, values);
                    }
                }
            };
        }
        match op {
            Op::Neg => cheap!(|a| -a),
            Op::Abs => cheap!(|a| a.abs()),
            Op::Sign => cheap!(|a| a.simd_gt(zero).select(one, zero) - a.simd_lt(zero).select(one, zero)),
            Op::Floor => cheap!(|a| a.floor()),
            Op::Ceil => cheap!(|a| a.ceil()),
            Op::Round => cheap!(|a| a.round()),
            Op::Fract => cheap!(|a| a - a.floor()),
            Op::Square => cheap!(|a| a * a),
            Op::Sqrt => cheap!(|a| a.sqrt()),
            Op::Add => cheap!(|a, b| a + b),
            Op::Sub => cheap!(|a, b| a - b),
            Op::Mul => cheap!(|a, b| a * b),
            Op::Div => cheap!(|a, b| a / b),
            Op::Mod => cheap!(|a, b| a - b * (a / b).floor()),
            Op::Min => cheap!(|a, b| a.min_precise(b)),
            Op::Max => cheap!(|a, b| a.max_precise(b)),
            Op::Less => cheap!(|a, b| a.simd_lt(b).select(one, zero)),
            Op::AtMost => cheap!(|a, b| a.simd_le(b).select(one, zero)),
            Op::Equal => cheap!(|a, b| a.simd_eq(b).select(one, zero)),
            Op::Select => cheap!(|a, b, c| a.simd_eq(zero).select(c, b)),
            Op::Length => cheap!(|a, b, c| (a * a + b * b + c * c).sqrt()),
            // A long blend is one chain of these, and the reciprocal keeps the slow division out of it.
            Op::SmoothMin if self.is_loose => cheap!(|a, b, width| {
                let overlap = (width - (a - b).abs()).max_precise(0.0);
                (overlap * (-one / (width * 4.0).max(f64::MIN_POSITIVE))).mul_add(overlap, a.min_precise(b))
            }),
            Op::SmoothMin => cheap!(|a, b, width| {
                let overlap = (width - (a - b).abs()).max_precise(0.0);
                a.min_precise(b) - overlap * overlap / (width * 4.0).max(f64::MIN_POSITIVE)
            }),
            Op::Blend => cheap!(|a, b, c| c + a * (b - c)),
            Op::Fade => cheap!(|a| a * a * a * (a * (a * 6.0 - 15.0) + 10.0)),
            Op::Exp => series!(|a| series::exp(a)),
            Op::Log => series!(|a| series::log(a)),
            Op::Sin => series!(|a| series::sine(a, 0.0)),
            Op::Cos => series!(|a| series::sine(a, 0.5)),
            Op::Asin => series!(|a| series::asin(a)),
            Op::Acos => series!(|a| series::acos(a)),
            Op::Atan => series!(|a| series::atan2(a, one)),
            Op::Atan2 => series!(|a, b| series::atan2(a, b)),
            Op::Pow => series!(|a, b| series::power(a, b)),
            Op::Noise => costly!(|x, y, z| noise::noise_in_lanes([x, y, z])),
            Op::Voronoi => costly!(|x, y, z| noise::voronoi_in_lanes([x, y, z])),
            Op::Hash => costly!(|a, b, c| {
                // The compiler makes vector instructions of this loop.
                let mut values = zero;
                for lane in 0..HALF {
                    values[lane] = Op::Hash.apply(a[lane], b[lane], c[lane]);
                }
                values
            }),
            Op::Texel(Channel { texture, channel }) => {
                let channels = self.inputs + 1;
                if !is_repeat {
                    let mut given = [Lanes::default(); 3];
                    for (given, operand) in given.iter_mut().zip(operands) {
                        (0..2).for_each(|half| given.store(half, operand.read(simd, registers, half)));
                    }
                    look_up(
                        Native(simd),
                        &self.textures[usize::from(*texture)],
                        &given,
                        wanted,
                        &mut registers[channels..],
                    );
                }
                registers[*target as usize] = registers[channels + usize::from(*channel)];
            }
            Op::Tan => {
                for half in halves(wanted) {
                    one_by_one(instruction, registers, half, [0.0; HALF], wanted);
                }
            }
        }
    }
}

/// Writes the channels of a texture to the first registers, from the operands of [`Op::Texel`].
#[inline(always)]
fn look_up<L: Wide>(lanes: L, texture: &Texture, operands: &[Lanes; 3], wanted: LaneSet, channels: &mut [Lanes]) {
    kernel!(lanes, {
        for first in (0..LANES).step_by(L::WIDTH) {
            let [u, v, footprint] = operands;
            let at = [lanes.load_doubles(&u.as_slice()[first..]), lanes.load_doubles(&v.as_slice()[first..])];
            let active = lanes.mask_of(u32::from(wanted) >> first & !(!0 << L::WIDTH));
            let values = texture.sample(at, lanes.load_doubles(&footprint.as_slice()[first..]), active);
            for (channel, value) in channels.iter_mut().zip(values) {
                L::store_doubles(value, &mut channel.as_mut_slice()[first..]);
            }
        }
    })
}

/// Writes half of an instruction's result: for some lanes as the script would work it out, and for the rest `values`.
#[cold]
#[inline(never)]
fn one_by_one(
    instruction: &Instruction,
    registers: &mut [Lanes],
    half: usize,
    mut values: [f64; HALF],
    lanes: LaneSet,
) {
    for lane in each_lane(lanes).filter(|lane| lane / HALF == half) {
        let read = |operand: Operand| registers[operand.register as usize][lane] * operand.scale + operand.shift;
        let [a, b, c] = instruction.operands.map(read);
        values[lane % HALF] = instruction.op.apply(a, b, c);
    }
    registers[instruction.target as usize].0[half] = values;
}
