//! Takes a tape apart, for those who reason about its function.

use super::{Op, Tape};
use rustc_hash::FxHashSet;

impl Tape {
    /// The operation that gives the first output, and a tape for each of its operands.
    pub fn last_step(&self) -> Option<(Op, [Self; 3])> {
        let step = self.step_of(self.outputs[0])?;
        Some((step.op, step.operands.map(|slot| self.leading_to(&[slot], |_| None))))
    }

    /// The slots of which both the sine and the cosine are taken, as they are to turn a point.
    pub fn angles(&self) -> Vec<usize> {
        let operands = |op: Op| self.steps.iter().filter(move |step| step.op == op).map(|step| step.operands[0]);
        let of_sines: FxHashSet<u32> = operands(Op::Sin).collect();
        operands(Op::Cos).filter(|slot| of_sines.contains(slot)).map(|slot| slot as usize).collect()
    }
}
