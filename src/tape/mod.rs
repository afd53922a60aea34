//! Functions that are compiled before a render.
//!
//! Built-ins compute on [`Term`]s, which record a formula where a number is not yet known. A [`Tape`] is such formulas
//! as a list of steps. It runs on eight points at once, on intervals, and with gradients.

mod build;
mod centered;
mod dissect;
mod interval;
mod jet;
mod lanes;
mod noise;
mod op;
mod prune;
mod series;
mod term;
mod texture;

pub use centered::Centered;
pub use interval::Interval;
pub use jet::{Jet, Number};
pub use lanes::{LANES, Lanes};
pub use op::Op;
pub use term::{Formula, Term};
pub use texture::{Texels, Texture};

use smallvec::SmallVec;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Each value has a slot: first the inputs, then the constants, then the result of each step.
#[derive(Clone)]
pub struct Tape {
    inputs: usize,
    /// The first is 0, which stands for the operands that a step does not take.
    constants: Vec<f64>,
    steps: Vec<Step>,
    outputs: SmallVec<[u32; 3]>,
    textures: Vec<Arc<Texture>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Step {
    op: Op,
    operands: [u32; 3],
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

    /// The texture and channel that the last operand of [`Op::Texel`] names.
    fn channel(&self, step: &Step) -> (&Texture, usize) {
        let index = self.constants[step.operands[2] as usize - self.inputs] as usize;
        (&self.textures[index / 3], index % 3)
    }

    /// Fills `slots`, and gives the first output.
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
            let value =
                if step.op == Op::Texel { T::texel(self.channel(step), a, b) } else { T::apply(step.op, a, b, c) };
            slots.push(adjust(step.op, step.operands[0] as usize, value));
        }
        slots[self.outputs[0] as usize]
    }

    /// All the outputs, from the slots that a run has filled.
    pub fn outputs<T: Copy>(&self, slots: &[T]) -> impl Iterator<Item = T> {
        self.outputs.iter().map(|slot| slots[*slot as usize])
    }
}

/// A scene's function, which remembers what went wrong while it was rendered.
pub struct Compiled {
    pub tape: Tape,
    /// Whether it ever gave a value that was not finite.
    misfired: AtomicBool,
    /// Whether a ray ever gave up the search for its roots.
    pub exhausted: AtomicBool,
}

impl Compiled {
    pub fn new(tape: Tape) -> Arc<Self> {
        Arc::new(Self { tape, misfired: AtomicBool::new(false), exhausted: AtomicBool::new(false) })
    }

    #[cold]
    pub fn misfire(&self) {
        if !self.has_misfired() {
            self.misfired.store(true, Relaxed);
        }
    }

    pub fn has_misfired(&self) -> bool {
        self.misfired.load(Relaxed)
    }

    /// Evaluates a function with three outputs for each item. What is not finite becomes 0.
    pub fn for_each<T, const N: usize>(
        &self,
        items: &[T],
        inputs: impl Fn(&T) -> [f64; N],
        mut take: impl FnMut(&T, glam::Vec3A),
    ) {
        lanes::with_slots(|slots| {
            for batch in items.chunks(LANES) {
                let mut given = [Lanes::default(); N];
                for lane in 0..LANES {
                    let values = inputs(&batch[lane.min(batch.len() - 1)]);
                    given.iter_mut().zip(values).for_each(|(lanes, value)| lanes.0[lane] = value);
                }
                self.tape.run_lanes(crate::math::simd::level(), &given, slots);
                for (lane, item) in batch.iter().enumerate() {
                    let output = |index: usize| slots[self.tape.outputs[index] as usize].0[lane] as f32;
                    let value = glam::Vec3A::new(output(0), output(1), output(2));
                    take(
                        item,
                        if value.is_finite() {
                            value
                        } else {
                            self.misfire();
                            glam::Vec3A::ZERO
                        },
                    );
                }
            }
        })
    }
}

pub use lanes::with_slots;

#[cfg(test)]
mod tests;
