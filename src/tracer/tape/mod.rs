//! Functions that are compiled before a render.
//!
//! Built-ins compute on [`Term`]s, which record a formula where a number is not yet known. A [`Tape`] is such formulas
//! as a list of steps. It runs on a point, on intervals, and with gradients. As a [`Program`] it runs on sixteen
//! points at once, and it can be [`recorded`] as lines of a shader.

mod binary64;
mod build;
mod centered;
mod compiled;
mod dissect;
mod interval;
mod jet;
mod jumps;
mod lanes;
mod multiple;
mod noise;
mod op;
mod program;
mod prune;
mod recorded;
mod series;
mod spread;
mod term;
mod texture;

pub use centered::Centered;
pub use compiled::Compiled;
pub use interval::Interval;
pub use jet::{Jet, Number};
pub use lanes::{HALF, LANES, LaneSet, Lanes, Registers, each_lane, first_lanes, halves, to_lanes, to_mask};
pub use op::{Channel, Op};
pub use program::Program;
pub use term::{Formula, Term};
pub use texture::{ALPHA, Bitmap, CHANNELS, Reading, Sampler, Texels, Texture};

use smallvec::SmallVec;
use std::hash::{Hash, Hasher};

/// Each value has a slot: first the inputs, then the constants, then the result of each step.
#[derive(Clone)]
pub struct Tape {
    inputs: usize,
    /// The first is 0, which stands for the operands that a step does not take.
    constants: Vec<f64>,
    steps: Vec<Step>,
    outputs: SmallVec<[u32; 3]>,
    textures: Vec<Texture>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Step {
    op: Op,
    operands: [u32; 3],
}

impl Step {
    /// The texture that it reads, if it does, and where.
    fn lookup(&self) -> Option<(u16, [u32; 3])> {
        if let Op::Texel(Channel { texture, .. }) = self.op { Some((texture, self.operands)) } else { None }
    }
}

impl Tape {
    pub const MOST_STEPS: usize = 500_000;

    pub fn size(&self) -> usize {
        self.steps.len()
    }

    pub fn count(&self, wanted: impl Fn(Op) -> bool) -> usize {
        self.steps.iter().filter(|step| wanted(step.op)).count()
    }

    pub fn reads(&self, input: usize) -> bool {
        self.steps.iter().flat_map(|step| &step.operands).chain(&self.outputs).any(|slot| *slot as usize == input)
    }

    /// The value of a slot that holds a constant.
    fn constant(&self, slot: u32) -> Option<f64> {
        self.constants.get((slot as usize).checked_sub(self.inputs)?).copied()
    }

    /// The step that fills a slot, if one does.
    fn step_of(&self, slot: u32) -> Option<Step> {
        Some(self.steps[(slot as usize).checked_sub(self.inputs + self.constants.len())?])
    }

    pub fn textures(&self) -> &[Texture] {
        &self.textures
    }

    /// Fills `slots`, and gives the first output. Textures are read with no footprint.
    pub fn run<T: Number>(&self, inputs: &[T], slots: &mut Vec<T>) -> T {
        self.run_adjusted(inputs, slots, |_, _, value| value)
    }

    /// As [`Self::run`]. `adjust` takes each step's operation, the slot of its first operand and its result, and gives
    /// what to go on with.
    #[inline(always)]
    pub fn run_adjusted<T: Number>(
        &self,
        inputs: &[T],
        slots: &mut Vec<T>,
        mut adjust: impl FnMut(Op, usize, T) -> T,
    ) -> T {
        slots.clear();
        slots.extend(&inputs[..self.inputs]);
        slots.extend(self.constants.iter().map(|constant| T::real(*constant)));
        for step in &self.steps {
            let [a, b, c] = step.operands;
            let (a, b, c) = (slots[a as usize], slots[b as usize], slots[c as usize]);
            let value = match step.op {
                Op::Texel(Channel { texture, channel }) => {
                    T::texel((&self.textures[usize::from(texture)], channel.into()), a, b)
                }
                op => T::apply(op, a, b, c),
            };
            slots.push(adjust(step.op, step.operands[0] as usize, value));
        }
        slots[self.outputs[0] as usize]
    }

    /// All the outputs, from the slots that a run has filled.
    pub fn outputs<T: Copy>(&self, slots: &[T]) -> impl Iterator<Item = T> {
        self.outputs.iter().map(|slot| slots[*slot as usize])
    }
}

/// Equal tapes give equal values: their constants have the same bits, and their textures are the very same.
impl PartialEq for Tape {
    fn eq(&self, other: &Self) -> bool {
        self.inputs == other.inputs
            && self.steps == other.steps
            && self.outputs == other.outputs
            && self.constants.iter().map(|x| x.to_bits()).eq(other.constants.iter().map(|x| x.to_bits()))
            && self.textures == other.textures
    }
}

impl Eq for Tape {}

impl Hash for Tape {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.steps.hash(state);
        self.constants.iter().for_each(|constant| constant.to_bits().hash(state));
    }
}

#[cfg(test)]
mod tests;
