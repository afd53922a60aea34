//! Shortens a tape for a region, by dropping the branches that lose everywhere in it.

use super::{Interval, Op, Step, Tape};

impl Tape {
    /// `range` gives what each slot may hold in the region. Gives `None` if every choice is still open.
    pub fn pruned(&self, range: impl Fn(usize) -> Interval) -> Option<Self> {
        let winner = |&Step { op, operands: [a, b, c] }: &Step| {
            let below = |low: u32, high: u32, by: f64| range(low as usize).high + by < range(high as usize).low;
            match op {
                Op::Min | Op::SmoothMin => {
                    let by = range(c as usize).high.max(0.0);
                    if below(a, b, by) { Some(a) } else { below(b, a, by).then_some(b) }
                }
                Op::Max => {
                    if below(a, b, 0.0) {
                        Some(b)
                    } else {
                        below(b, a, 0.0).then_some(a)
                    }
                }
                Op::Select => range(a as usize).point().map(|truth| if truth != 0.0 { b } else { c }),
                _ => None,
            }
        };
        self.steps.iter().any(|step| winner(step).is_some()).then(|| self.leading_to(&self.outputs, winner))
    }

    /// The tape with `min` and `max` for each `if a < b { a } else { b }` and its like. Intervals are far tighter on those,
    /// and show that they do not jump. The values differ only where an operand is no number.
    pub fn with_extremes(&self) -> Self {
        let mut tape = self.clone();
        for step in tape.steps.iter_mut().filter(|step| step.op == Op::Select) {
            let [truth, yes, no] = step.operands;
            let test = self.step_of(truth);
            let Some(Step { op: Op::Less | Op::AtMost, operands: [low, high, zero] }) = test else { continue };
            if [yes, no] == [low, high] {
                *step = Step { op: Op::Min, operands: [yes, no, zero] };
            } else if [yes, no] == [high, low] {
                *step = Step { op: Op::Max, operands: [yes, no, zero] };
            }
        }
        tape.leading_to(&tape.outputs, |_| None)
    }

    /// The steps that some slots need. `winner` gives the operand that takes a step's place, if one does.
    pub(super) fn leading_to(&self, outputs: &[u32], winner: impl Fn(&Step) -> Option<u32>) -> Self {
        let first = self.inputs + self.constants.len();
        let mut is_live = vec![false; first + self.steps.len()];
        outputs.iter().for_each(|slot| is_live[*slot as usize] = true);
        is_live[self.inputs] = true;
        for (index, step) in self.steps.iter().enumerate().rev() {
            if is_live[first + index] {
                let needed = winner(step).map_or(step.operands, |winner| [winner; 3]);
                needed.iter().for_each(|slot| is_live[*slot as usize] = true);
            }
        }
        let mut moved: Vec<u32> = (0..is_live.len() as u32).collect();
        let (mut constants, mut steps) = (Vec::new(), Vec::new());
        for slot in (self.inputs..is_live.len()).filter(|slot| is_live[*slot]) {
            moved[slot] = (self.inputs + constants.len() + steps.len()) as u32;
            match slot.checked_sub(first).map(|index| &self.steps[index]) {
                None => constants.push(self.constants[slot - self.inputs]),
                Some(step) if let Some(winner) = winner(step) => moved[slot] = moved[winner as usize],
                Some(step) => {
                    steps.push(Step { op: step.op, operands: step.operands.map(|slot| moved[slot as usize]) })
                }
            }
        }
        let outputs = outputs.iter().map(|slot| moved[*slot as usize]).collect();
        steps.shrink_to_fit();
        Self { inputs: self.inputs, constants, steps, outputs, textures: self.textures.clone() }
    }
}
