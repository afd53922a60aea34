//! Tells whether one function is another, scaled.

use super::{Op, Step, Tape};
use rustc_hash::FxHashMap;

/// How a slot gets its value. A step's operands are numbers that a [`Numbering`] has given.
#[derive(PartialEq, Eq, Hash)]
enum Origin {
    Input(usize),
    Constant(u64),
    Step(Step),
}

/// Gives equal formulas the same number, whichever tape they are on.
#[derive(Default)]
struct Numbering(FxHashMap<Origin, u32>);

impl Numbering {
    fn number(&mut self, origin: Origin) -> u32 {
        let next = self.0.len() as u32;
        *self.0.entry(origin).or_insert(next)
    }

    /// A number for each slot.
    fn of(&mut self, tape: &Tape) -> Vec<u32> {
        let constants = tape.constants.iter().map(|constant| Origin::Constant(constant.to_bits()));
        let given = (0..tape.inputs).map(Origin::Input).chain(constants);
        let mut numbers: Vec<u32> = given.map(|origin| self.number(origin)).collect();
        for step in &tape.steps {
            let mut operands = step.operands.map(|slot| numbers[slot as usize]);
            if matches!(step.op, Op::Add | Op::Mul) {
                operands[..2].sort_unstable();
            }
            numbers.push(self.number(Origin::Step(Step { op: step.op, operands })));
        }
        numbers
    }
}

impl Tape {
    /// What the first three outputs of `other` must be multiplied by to give its own, if the steps show that.
    pub fn multiple_of(&self, other: &Self) -> Option<[f64; 3]> {
        if self.textures != other.textures {
            return None;
        }
        let mut numbering = Numbering::default();
        let [own, others] = [self, other].map(|tape| {
            let numbers = numbering.of(tape);
            let factored = tape.outputs.iter().map(|slot| tape.factored(*slot));
            factored.map(|(factor, rest)| (factor, rest.map(|slot| numbers[slot as usize]))).collect::<Vec<_>>()
        });
        let ratio = |output: usize| {
            let ((factor, rest), (base, other_rest)) = (*own.get(output)?, *others.get(output)?);
            (rest == other_rest).then(|| if factor == base { 1.0 } else { factor / base })
        };
        Some([ratio(0)?, ratio(1)?, ratio(2)?])
    }

    /// A slot's value as a constant times another slot's, or as a constant alone.
    fn factored(&self, mut slot: u32) -> (f64, Option<u32>) {
        let mut factor = 1.0;
        while let Some(Step { op: Op::Mul, operands: [a, b, _] }) = self.step_of(slot) {
            (factor, slot) = match (self.constant(a), self.constant(b)) {
                (Some(constant), _) => (factor * constant, b),
                (_, Some(constant)) => (factor * constant, a),
                (None, None) => break,
            };
        }
        self.constant(slot).map_or((factor, Some(slot)), |constant| (factor * constant, None))
    }
}
